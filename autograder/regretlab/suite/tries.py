"""Test each answer of one notebook, and again wherever its surroundings may have cost it marks."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from regretkit.checks.calls import Raised
from regretkit.diagnosing.diagnosis import NOT_ATTEMPTED
from regretkit.reading.program import Selection, in_order
from regretkit.student.running import not_attempted
from regretlab.sandbox.session import Notebook, Session
from regretlab.suite.attempt import Attempt, known_to_pass, run_tests
from regretlab.suite.host import Suite
from regretlab.suite.retry import Lender, may_lend

Lend = Callable[[Collection[str]], Lender]


@dataclass
class Try:
    """`errors` are what the answer raised; `borrowed` the helpers that the reference stood for."""

    selection: Selection
    attempt: Attempt
    errors: set[Raised]
    seconds: float
    borrowed: list[str] = field(default_factory=list)

    @property
    def crashed(self) -> bool:
        return any(not error.at_stub for error in self.errors)

    @property
    def withheld(self) -> list[str]:
        """What the answer lost marks for want of."""
        lacking = {error.withheld for error in self.errors} - {""}
        return sorted(lacking) if self.attempt.problem else []

    def yields_to(self, second: "Try") -> bool:
        """Whether other surroundings have repaired it.

        Further down, they count only for right work, or for work that check() showed to be failing.
        Otherwise two half-right helpers would earn the better of their marks.
        """
        if not second.attempt.problem:
            return True
        gain = second.attempt.share - self.attempt.share
        fails_check = any(test.public and not test.passed for test in self.attempt.results)
        if second.selection.later and not fails_check:
            return False
        clearer = not second.crashed or bool(second.withheld and not self.withheld)
        return gain > 0 or (gain == 0 and self.crashed and clearer)


class Tries:
    """The answers in `passed` are known to pass, and are not tested."""

    def __init__(
        self, suite: Suite, notebook: Notebook, public_only: bool, passed: Collection[str]
    ) -> None:
        self._suite, self._notebook, self._public_only = suite, notebook, public_only
        self._program, self._passed = notebook.program, passed

    def best(self, names: Iterable[str], first: list[Selection], lend: Lend) -> dict[str, Try]:
        """Every answer has its first try before any has a second, so that time is shared fairly."""
        tried = {one.selection.name: one for one in self._run(first)}
        best = {name: tried[name] for name in names}
        again = in_order(
            selection
            for one in best.values()
            if one.attempt.problem
            for selection in self._program.second_tries(one.selection, one.crashed)
        )
        for second in self._run(again, best):
            if best[second.selection.name].yields_to(second):
                best[second.selection.name] = second
        if self._public_only:
            return best
        tries = list(best.values())
        return {name: self._retried(best[name], tries[:at], lend) for at, name in enumerate(best)}

    def _retried(self, one: Try, earlier: list[Try], lend: Lend) -> Try:
        if not (one.attempt.problem and one.attempt.trial.attempted):
            return one
        # A right helper may return a list, and so crash a caller that expects an array.
        suspects = {
            other.selection.name: bool(other.attempt.problem)
            for other in earlier
            if other.attempt.problem or one.crashed
            if may_lend(self._program, one.selection, other.attempt.trial)
        }
        if not suspects:
            return one
        lender = lend(suspects)
        (retry,) = self._run([one.selection], lender=lender)
        retry.borrowed = [name for name in suspects if name in lender.asked]
        gain = retry.attempt.share - one.attempt.share
        # On a tie, the retry's message is about this exercise's own mistake.
        clearer = any(map(suspects.get, retry.borrowed))
        clearer &= not self._notebook.allowances.answers.empty
        return retry if retry.borrowed and (gain > 0 or (gain == 0 and clearer)) else one

    def _run(
        self,
        selections: list[Selection],
        so_far: dict[str, Try] | None = None,
        lender: Lender | None = None,
    ) -> Iterator[Try]:
        with closing(Session(self._notebook, selections, lender)) as session:
            for selection in selections:
                name = selection.name
                if name in self._passed:
                    yield Try(selection, known_to_pass(name, session), set(), 0.0)
                elif not so_far or so_far[name].attempt.problem:
                    tests = [
                        t for t in self._suite.tests[name] if t.public or not self._public_only
                    ]
                    attempt = run_tests(self._suite, name, session, tests)
                    if attempt.problem == NOT_ATTEMPTED and (answer := self._program.answer(name)):
                        attempt.problem = not_attempted(answer.code)
                    yield Try(selection, attempt, session.errors, session.seconds)
                session.move_on()
