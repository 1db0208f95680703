"""Say what a wrong answer does: a known mistake, a general pattern, or a likeness with one slip."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from regretkit.checks.verdict import Verdict
from regretkit.diagnosing.diagnosis import LEAST_AGREEMENT, agreement, matching_mistake
from regretkit.diagnosing.patterns import Merit, Pattern, find_pattern
from regretlab.sandbox.process import Stopped
from regretlab.suite.known import Known, inherited_mistakes, own_mistakes
from regretlab.suite.likeness import Likeness, says_enough
from regretlab.suite.reference_runner import ReferenceRunner
from regretlab.suite.student import Table, Trial

Judgements = dict[Known, list[Verdict]]


@dataclass
class Diagnosis:
    """What a wrong answer does, and what each test that it fails is still worth."""

    hint: str = ""
    pattern: str = ""
    behaviour: str = ""  # equal for wrong answers that behave alike, whether or not they are named
    merits: dict[object, Merit] = field(default_factory=dict)  # by test
    share: float | None = None  # the known mistake's own, for the tests that have any merit
    overclaims: bool = False  # it is a bound, and not a valid one


class Hints:
    """What it works out about the course's own functions is kept for the whole class."""

    def __init__(self, runner: ReferenceRunner, exercises: Collection[str]) -> None:
        self._likeness, self._exercises = Likeness(runner), exercises
        self._judgements: dict[tuple[Table, ...], Judgements] = {}

    def hint_for(self, trial: Trial) -> str:
        tables = [judged.table for judged in trial.judged.values()]
        return matching_mistake(trial.cases, trial.verdicts, self.verdicts(trial.name, tables))

    def diagnose(self, trial: Trial) -> Diagnosis:
        cases, outcomes, verdicts = trial.cases, trial.outcomes, trial.verdicts
        if not any(verdict.problem for verdict in verdicts):
            return Diagnosis(behaviour=_behaviour(trial))
        hint = self.hint_for(trial)
        pattern = find_pattern(trial.parameters, cases, outcomes, verdicts, only_exact=bool(hint))
        if not hint and not pattern.exact and (slip := self._likeness.one_slip(trial)):
            pattern = find_pattern(trial.parameters, cases, outcomes, verdicts, known=slip)
        if not (hint or pattern.text):
            pattern = replace(pattern, text=_where_it_is_right(trial), exact=False)
        name = hint or pattern.exact and pattern.text
        behaviour = _digest(name) if name else _behaviour(trial)
        found = Diagnosis(hint, pattern.text, behaviour, dict(_merits(trial, pattern)))
        for known in self._judged(trial.name, [each.table for each in trial.judged.values()]):
            if known.hint == hint:
                self._credit(known, trial, found, pattern)
        # A mistake's own share is its author's word on what it is worth.
        found.overclaims = not found.share and any(verdict.overclaims for verdict in verdicts)
        return found

    def verdicts(self, name: str, tables: Sequence[Table]) -> dict[str, list[Verdict]]:
        """How each known mistake does on these tables, by hint."""
        return {known.hint: verdicts for known, verdicts in self._judged(name, tables).items()}

    def _judged(self, name: str, tables: Sequence[Table]) -> Judgements:
        if (key := tuple(tables)) not in self._judgements:
            found = self._judgements[key] = dict(self._that_end(own_mistakes(name), tables))
            cases = [case for table in tables for case in table.cases]
            inherited = inherited_mistakes(name, self._exercises)
            # A crash so far from the slip could have any cause.
            for known, verdicts in self._that_end(inherited, tables, may_crash=False):
                alike = (agreement(cases, verdicts, other) for other in found.values())
                if max(alike, default=0) < LEAST_AGREEMENT:
                    found[known] = verdicts
        return self._judgements[key]

    def _that_end(
        self, mistakes: Iterable[Known], tables: Sequence[Table], may_crash: bool = True
    ) -> Iterator[tuple[Known, list[Verdict]]]:
        for known in mistakes:
            judged = (v for table in tables for v in self._likeness.judge(known.code, table))
            with suppress(Stopped):
                sound = list(takewhile(lambda v: may_crash or type(v.evidence) is not str, judged))
                if len(sound) == sum(len(table.cases) for table in tables):
                    yield known, sound

    def _credit(self, known: Known, trial: Trial, found: Diagnosis, pattern: Pattern) -> None:
        """A test that the answer also fails in some other way gains nothing by the match."""
        if known.share is not None:
            found.merits, found.share = {}, known.share
        elif not says_enough(trial) or (pattern.exact and not pattern.has_merit):
            return  # a lazy answer could match too
        for test, (table, _, verdicts) in trial.judged.items():
            if agreement(table.cases, verdicts, self._likeness.judge(known.code, table)) == 1:
                found.merits[test] = max(found.merits.get(test, Merit.NONE), Merit.ONE_SLIP)


def _where_it_is_right(trial: Trial) -> str:
    """The last resort. A hidden test's title says which behaviour it tries."""
    right = [
        f'"{judged.table.title.rstrip(".")}"'
        for judged in trial.judged.values()
        if not (judged.table.public or any(verdict.problem for verdict in judged.verdicts))
    ]
    text = f"it is right on all the inputs of {' and of '.join(right)}"
    return f"{text}. Look at what the other tests add." if right else ""


def _merits(trial: Trial, pattern: Pattern) -> Iterator[tuple[object, Merit]]:
    """A test is worth what the worst of its wrong results is."""
    start = 0
    for test, judged in trial.judged.items():
        yield test, pattern.merit(start + n for n, v in enumerate(judged.verdicts) if v.problem)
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
