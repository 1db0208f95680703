"""Say what a wrong answer does: a known mistake, a general pattern, or an argument misread."""

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from regretkit.checks.calls import Call
from regretkit.checks.cases import Choice, Value
from regretkit.checks.verdict import Verdict
from regretkit.diagnosing.diagnosis import agreement, matching_mistake
from regretkit.diagnosing.patterns import Pattern, find_pattern
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.process import Stopped
from regretlab.suite import catalogue
from regretlab.suite.reference_runner import ReferenceRunner
from regretlab.suite.slips import Slip, slips
from regretlab.suite.student import Table, Trial

_MISTAKE_CPU_SECONDS = 1.0
# Dozens of slips are tried, so one of them could share a few wrong results by chance.
_LEAST_WRONG_FOR_A_SLIP = 4


@dataclass
class Diagnosis:
    """`near` holds the failed tests that are near misses. `share` is the known mistake's own.

    `behaviour` is equal for wrong answers that behave alike, whether or not they are named.
    """

    hint: str = ""
    pattern: str = ""
    behaviour: str = ""
    near: set[object] = field(default_factory=set)
    share: float | None = None


class Hints:
    """What it works out about the course's own functions is kept for the whole class."""

    def __init__(self, runner: ReferenceRunner) -> None:
        self._runner = runner
        self._endless: set[object] = set()

    def hint_for(self, trial: Trial) -> str:
        tables = [judged.table for judged in trial.judged.values()]
        return matching_mistake(trial.cases, trial.verdicts, self.verdicts(trial.name, tables))

    def diagnose(self, trial: Trial) -> Diagnosis:
        cases, outcomes, verdicts = trial.cases, trial.outcomes, trial.verdicts
        if not any(verdict.problem for verdict in verdicts):
            return Diagnosis(behaviour=_behaviour(trial))
        hint = self.hint_for(trial)
        pattern = find_pattern(trial.parameters, cases, outcomes, verdicts, only_exact=bool(hint))
        if not hint and not pattern.exact:
            pattern = self._misreading(trial) or pattern
        name = hint or pattern.exact and pattern.text
        behaviour = _digest(name) if name else _behaviour(trial)
        found = Diagnosis(hint, pattern.text, behaviour, set(_near_tests(trial, pattern)))
        for mistake, share in catalogue.shares(trial.name).items():
            if catalogue.hint(mistake) == hint:
                found.near, found.share = set(self._explained_by(mistake, trial)), share
        return found

    def verdicts(self, name: str, tables: Sequence[Table]) -> dict[str, list[Verdict]]:
        """How each mistake does on these tables, by hint. One that never ends is left out."""
        known = {}
        for mistake in catalogue.entries("mistakes", name):
            with suppress(Stopped):
                judged = [self._judge(mistake, table) for table in tables]
                known[catalogue.hint(mistake)] = [v for verdicts in judged for v in verdicts]
        return known

    def _explained_by(self, mistake: catalogue.Function, trial: Trial) -> Iterator[object]:
        """A test that the answer also fails in some other way is no near miss."""
        for test, (table, _, verdicts) in trial.judged.items():
            if agreement(table.cases, verdicts, self._judge(mistake, table)) == 1:
                yield test

    def _misreading(self, trial: Trial) -> Pattern | None:
        reference, cases, verdicts = catalogue.reference(trial.name), trial.cases, trial.verdicts
        wrong = [n for n, verdict in enumerate(verdicts) if verdict.problem]
        if (
            inspect.isclass(reference)
            or not callable(reference)
            or not all(isinstance(case, (Value, Choice)) for case in cases)
            or sum(isinstance(verdicts[n].evidence, np.ndarray) for n in wrong)
            < _LEAST_WRONG_FOR_A_SLIP
        ):
            return None
        tried = {slip.text: slip for slip in slips(reference, cases)}.values()
        found = [slip for slip in tried if self._behaves_as(slip, trial)]
        # If several fit, the cases are too coarse to tell. Two arguments may play one part, though.
        if not 1 <= len(found) == len({slip.argument for slip in found}) <= 2:
            return None
        text = f"it does what a right answer would if {', or if '.join(s.text for s in found)}."
        return Pattern(text, True, frozenset(wrong if all(slip.near for slip in found) else ()))

    def _behaves_as(self, slip: Slip, trial: Trial) -> bool:
        reference = catalogue.reference(trial.name)
        # A table that the answer fails rules out nearly every slip, so those go first.
        failed_first = sorted(trial.judged.items(), key=lambda pair: not trial.failures[pair[0]])
        for _, (table, _, verdicts) in failed_first:
            calls = (Call(slip.misread(reference, case)) for case in table.cases)
            try:
                theirs = self._run(reference, slip.text, table, calls)
            except Stopped:
                return False
            differ = any(verdict.problem for verdict in (*verdicts, *theirs))
            if differ and agreement(table.cases, verdicts, theirs) < 1:
                return False
        return True

    def _judge(self, mistake: catalogue.Function, table: Table) -> list[Verdict]:
        return self._run(mistake, mistake.__name__, table, (case.call for case in table.cases))

    def _run(
        self, function: catalogue.Function, key: str, table: Table, calls: Iterator[Call]
    ) -> list[Verdict]:
        if (function, key) in self._endless:
            raise Stopped("never ends.")
        if key not in table.mistakes:
            budget = Budget("mistake", _MISTAKE_CPU_SECONDS, self._runner.limits)
            try:
                table.mistakes[key] = table.judge(self._runner.call(function, list(calls), budget))
            except Stopped:
                self._endless.add((function, key))
                raise
        return table.mistakes[key]


def _near_tests(trial: Trial, pattern: Pattern) -> Iterator[object]:
    """The tests in which the pattern allowances for every wrong result."""
    start = 0
    for test, judged in trial.judged.items():
        wrong = {start + n for n, verdict in enumerate(judged.verdicts) if verdict.problem}
        if wrong and wrong <= pattern.near:
            yield test
        start += len(judged.verdicts)


def _behaviour(trial: Trial) -> str:
    """Which tests failed and how, and what each wrong result was to about four digits."""
    failures = [type(failure).__name__ for failure in trial.failures.values()]
    results = [
        (n, case.repeats or _roughly(verdict.evidence))  # random draws never come out the same
        for n, (case, verdict) in enumerate(zip(trial.cases, trial.verdicts, strict=True))
        if verdict.problem
    ]
    return _digest(repr((failures, results)))


def _roughly(evidence: object) -> object:
    if not isinstance(evidence, np.ndarray):
        return evidence
    # Through a function with no round values, so that decimals don't lie on a rounding boundary.
    steps = np.arcsinh(1000 * np.nan_to_num(evidence.astype(float), nan=-1e99).clip(-1e99, 1e99))
    return hashlib.sha256(np.round(1000 * steps).astype(np.int64).tobytes()).digest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
