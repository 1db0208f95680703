"""Turn an exercise's verdicts into the one message that matters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from regretkit.checks.calls import WAITING, Call, Raised
from regretkit.checks.cases import Case
from regretkit.checks.verdict import Verdict

NOT_ATTEMPTED = "not attempted. It still raises NotImplementedError."
NO_VALUE = "not attempted. It has no value yet."
# Below one, because the student and the catalogue may break ties differently.
LEAST_AGREEMENT = 0.9


def is_stub(name: str, outcomes: Sequence[Any]) -> bool:
    """Whether every call ended at the stub's own `raise NotImplementedError()`."""
    return bool(outcomes) and all(
        isinstance(outcome, Raised) and outcome.at_stub and outcome.function == name
        for outcome in outcomes
    )


def smallest_failure(
    cases: Sequence[Case], verdicts: Sequence[Verdict]
) -> tuple[Case, Verdict] | None:
    failed = [pair for pair in zip(cases, verdicts, strict=True) if pair[1].problem]
    return min(failed, key=lambda pair: pair[0].size, default=None)


def explain(parameters: Sequence[str], cases: Sequence[Case], verdicts: Sequence[Verdict]) -> str:
    """The problem on the smallest input that has one, or nothing if all are right."""
    if not (failure := smallest_failure(cases, verdicts)):
        return ""
    case, verdict = failure
    if isinstance(verdict.evidence, str) and verdict.evidence == WAITING:
        return verdict.problem  # the input has nothing to do with it
    more = "  ->  ".join(filter(None, [case.describe(parameters, verdict), verdict.detail]))
    return f"{verdict.problem}\n  {more}".rstrip()


def watched(case: Case) -> Call:
    """The case's call, also asking about the answer's habits."""
    call = case.call
    return call._replace(watch=call.steps is None)


@dataclass
class Habits:
    """Risky things that an answer did. The docstrings don't forbid them, so they cost nothing."""

    changed: set[int] = field(default_factory=set)
    casts: bool = False

    def noted(self, call: Call, outcome: Any) -> Any:
        """The outcome of a watched call, without what it says about habits."""
        match outcome:
            case [value, list(positions), bool(casts)] if call.watch:
                self.changed.update(position for position in positions if type(position) is int)
                self.casts |= casts
                return value
        return outcome

    def warnings(self, parameters: Sequence[str]) -> str:
        lines = []
        if names := [name for position, name in enumerate(parameters) if position in self.changed]:
            lines.append(
                f"it changes the caller's {' and '.join(names)} in place, which can spoil an "
                "experiment. Work on a copy."
            )
        if self.casts:
            lines.append(
                "it casts inf or NaN to an integer, which gives different numbers on different "
                "machines. Keep such values as floats."
            )
        return "".join(f"\n  Warning, at no cost in marks: {line}" for line in lines)


def matching_mistake(
    cases: Sequence[Case], verdicts: Sequence[Verdict], known: Mapping[str, Sequence[Verdict]]
) -> str:
    """The key of the one known mistake that goes wrong where and how these verdicts do."""
    scores = {key: agreement(cases, verdicts, theirs) for key, theirs in known.items()}
    best = max(scores.values(), default=0.0)
    leaders = [key for key, score in scores.items() if score == best]
    return leaders[0] if best >= LEAST_AGREEMENT and len(leaders) == 1 else ""


def with_diagnosis(message: str, hint: str, pattern: str) -> str:
    message += f"\n  Across the tests, {pattern}" if pattern else ""
    return message + (f"\n  Your answers match a known mistake: {hint}" if hint else "")


def agreement(cases: Sequence[Case], ours: Sequence[Verdict], theirs: Sequence[Verdict]) -> float:
    """Among the cases that either gets wrong, the share on which both do the same."""
    disputed = [
        (case, mine.evidence, other.evidence)
        for case, mine, other in zip(cases, ours, theirs, strict=True)
        if mine.problem or other.problem
    ]
    misses = 0
    for case, first, second in disputed:
        misses += not _alike(case, first, second)
        if misses > (1 - LEAST_AGREEMENT) * len(disputed):
            return 0.0
    return 1 - misses / len(disputed) if disputed else 0.0


def _alike(case: Case, first: Any, second: Any) -> bool:
    if first is None or second is None:
        return False
    if isinstance(first, str) or isinstance(second, str):
        return type(first) is type(second) and first == second
    return first.shape == second.shape and case.alike(first, second)
