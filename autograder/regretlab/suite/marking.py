"""Mark every exercise of one notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated

import msgspec

from regretkit.diagnosing.diagnosis import with_diagnosis
from regretkit.diagnosing.patterns import Merit
from regretkit.reading.layout import Layout
from regretkit.reading.program import Program
from regretlab.errors import GraderError
from regretlab.result.record import ExerciseResult, Review, TestResult
from regretlab.sandbox.budget import Allowances
from regretlab.sandbox.proof import import_failures
from regretlab.sandbox.session import Notebook, Sandbox
from regretlab.suite import catalogue
from regretlab.suite.attempt import Attempt
from regretlab.suite.hints import Diagnosis, Hints
from regretlab.suite.host import Suite, Test
from regretlab.suite.reach import Reach
from regretlab.suite.reference_runner import ReferenceRunner
from regretlab.suite.retry import Lender, Memory
from regretlab.suite.student import Wrong
from regretlab.suite.tries import Tries, Try

_LONGEST_CALL = 20_000
Share = Annotated[float, msgspec.Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class Credit:
    """[credit] in regretlab.toml: the shares of a failed test's points that are still earned."""

    near_miss: Share = 0.5
    one_slip: Share = 0.0

    def __post_init__(self) -> None:
        if self.one_slip > self.near_miss:
            raise ValueError("one_slip must not be above near_miss")

    def share(self, test: Test, passed: bool, diagnosis: Diagnosis) -> float:
        share = 1.0 if passed else self._of_a_failed(test, diagnosis)
        # Where loose bounds earn a share, one that is not valid must not earn more.
        return min(share, self.one_slip) if diagnosis.overclaims and self.one_slip else share

    def _of_a_failed(self, test: Test, diagnosis: Diagnosis) -> float:
        if not (test.near_miss and (merit := diagnosis.merits.get(test))):
            return 0.0
        if diagnosis.share is not None:
            return diagnosis.share
        return self.near_miss if merit is Merit.NEAR_MISS else self.one_slip


@dataclass
class Marked:
    """`notes` name the statements that had to be skipped."""

    exercises: list[ExerciseResult] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Marker:
    def __init__(
        self,
        suite: Suite,
        sandbox: Sandbox,
        runner: ReferenceRunner,
        hints: Hints,
        credit: Credit | None,
    ) -> None:
        self._credit = credit
        self.slowest: dict[str, float] = {}  # each exercise's seconds, over all answers so far
        self._sound: set[str] = set()
        self._suite, self._sandbox, self._hints = suite, sandbox, hints
        self._lend = partial(Lender, runner, Memory())

    def mark(
        self,
        layout: Layout,
        program: Program,
        files: dict[str, bytes],
        allowances: Allowances,
        public_only: bool = False,
        passes: Sequence[ExerciseResult] = (),
    ) -> Marked:
        """An answer with the same reach as one of the `passes` is not tested again."""
        notebook = Notebook(self._sandbox, program, files, allowances)
        first = program.first_tries(layout.points)
        reach, earlier = Reach(program, files, first), {(e.name, e.reach): e for e in passes}
        kept = {s.name: e for s in first if (e := earlier.get((s.name, reach.of(s)))) and e.reach}
        tries = Tries(self._suite, notebook, public_only, kept).best(
            layout.points, first, self._lend
        )
        marked = Marked(notes=list(filter(None, notebook.notes.values())))
        shared = _shared_helpers(program, tries)
        for name, one in tries.items():
            if name in kept:
                marked.exercises.append(kept[name])
                continue
            self.slowest[name] = max(self.slowest.get(name, 0.0), one.seconds)
            if one.attempt.problem and one.crashed:
                self._rule_out_provided_modules(program, one)
            result = self._result(layout, one.attempt, one.borrowed, public_only)
            result.message += shared.get(name, "")
            if not (one.attempt.problem or one.borrowed or public_only):
                result.reach = reach.of(one.selection)
            if one.withheld:
                reason = f"It needs {' and '.join(one.withheld[:3])}."
                result.message += f"\n  {reason} A person will decide this mark."
                marked.review.append(Review(name, reason))
            marked.exercises.append(result)
        return marked

    def _rule_out_provided_modules(self, program: Program, one: Try) -> None:
        """If a released module that the answer uses is broken, that is the grader's error."""
        words = set(program.words([replace(one.selection, whole=False)]) or ())
        for path in self._sandbox.provided:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            if path.endswith(".py") and words.issuperset(parts) and path not in self._sound:
                for failure in import_failures(self._sandbox, [".".join(parts)]).values():
                    raise GraderError(f"The released {path} fails: {failure}. Mend it.")
                self._sound.add(path)

    def _result(
        self, layout: Layout, attempt: Attempt, helpers: list[str], public_only: bool
    ) -> ExerciseResult:
        trial, points = attempt.trial, layout.points[attempt.trial.name]
        found = self._hints.diagnose(trial) if attempt.problem and trial.attempted else Diagnosis()
        tests, earned = self._scored(attempt, points, found)
        passes = "passes its public tests." if public_only else "passes every test."
        message = f"{trial.name}: {attempt.problem or passes}"
        message = with_diagnosis(message, found.hint, found.pattern)
        message += _why_a_share(tests)
        if helpers:
            message += (
                f"\n  It was marked with correct values from {', '.join(helpers)}, "
                "so that a mistake there costs you only once."
            )
        first = next(filter(None, trial.failures.values()), None)
        call = first.code() if isinstance(first, Wrong) and trial.attempted else ""
        if not callable(catalogue.reference(trial.name)):
            call, message = "", message.replace(": returned ", ": is ", 1)
        return ExerciseResult(
            name=trial.name,
            score=points if attempt.share == 1 else _short_of(points, earned),
            max_score=points,
            message=message + trial.habits.warnings(trial.parameters),
            notebook=layout.name,
            attempted=trial.attempted,
            mistake=found.hint,
            pattern=found.pattern,
            behaviour=found.behaviour,
            borrowed=helpers,
            tests=tests,
            call=call if len(call) <= _LONGEST_CALL else "",
            curves=trial.curves,
        )

    def _scored(
        self, attempt: Attempt, points: float, found: Diagnosis
    ) -> tuple[list[TestResult], float]:
        """With their sum before rounding."""
        tests, scored, earned = self._suite.tests[attempt.trial.name], [], 0.0
        for test, result in zip(tests, attempt.results, strict=False):
            most = points * test.weight / sum(each.weight for each in tests)
            share = (
                self._credit.share(test, result.passed, found) if self._credit else result.passed
            )
            score = most * share
            scored.append(replace(result, score=round(score, 4), max_score=round(most, 4)))
            earned += score
        return scored, earned


def _short_of(points: float, earned: float) -> float:
    """Rounding never lifts a wrong answer to full marks."""
    return max(0.0, min(round(earned, 2), round(points - 0.01, 2)))


def _why_a_share(tests: list[TestResult]) -> str:
    if any(test.passed and test.score != test.max_score for test in tests):
        return "\n  A bound that is not always valid loses points even where it is right."
    if any(test.score for test in tests if not test.passed):
        return "\n  It earns partial credit on a test that it fails."
    return ""


def _shared_helpers(program: Program, tries: dict[str, Try]) -> dict[str, str]:
    """No reference can stand for the student's own function, so a slip there is only named."""
    users: dict[str, list[str]] = {}
    for name, one in tries.items():
        if one.attempt.problem and one.attempt.trial.attempted and not one.borrowed:
            own = {d for at in one.selection.needed for d in program.steps[at].statement.defines}
            for helper in sorted(own - tries.keys()):
                users.setdefault(helper, []).append(name)
    return {
        name: f"\n  {' and '.join(names)} share your own {helper[:80]}. If the slip is there, one "
        "change mends them together."
        for helper, names in users.items()
        for name in (names if names[1:] else [])
    }
