"""Each student's total for the term, by the [totals] table of regretlab.toml."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from regretlab.errors import RegretlabError, nearest
from regretlab.record.decisions import Recorded
from regretlab.record.rules import Group, TotalRules
from regretlab.record.standing import Record
from regretlab.record.waits import Status


@dataclass
class Part:
    assignment: str
    score: float
    max_score: float
    weight: float
    group: str = ""

    @property
    def share(self) -> float:
        return self.score / self.max_score


@dataclass
class Total:
    parts: list[Part] = field(default_factory=list)
    dropped: list[Part] = field(default_factory=list)  # the lowest, which do not count
    waiting: dict[str, str] = field(default_factory=dict)  # the reasons, by assignment
    not_due: list[str] = field(default_factory=list)  # others have handed these in

    @property
    def percent(self) -> float:
        return _percent(self.parts)

    def percent_in(self, group: str) -> float | None:
        parts = [part for part in self.parts if part.group == group]
        return _percent(parts) if parts else None


def _percent(parts: list[Part]) -> float:
    return 100 * sum(part.weight * part.share for part in parts) / sum(p.weight for p in parts)


class Totals:
    """`assignments` are those under way: handed in by someone, past their due date, or recorded."""

    def __init__(self, record: Record, only: str | None = None) -> None:
        self._rules = rules = record.totals
        names = [only] if only else [*sorted(record.assignments), *record.marked_exams]
        self.assignments = [
            each
            for each in map(record.standings, names)
            if each.works
            or each.waiting
            or (each.due and each.due < record.now)
            or each.assignment in record.marked_exams
        ]
        under_way = [each.assignment for each in self.assignments]
        _require_clear(record, under_way)
        self._places = {
            each.assignment: (
                each.max_score and rules.weight(each.assignment, each.max_score),
                rules.group_of(each.assignment),
            )
            for each in self.assignments
        }
        awaited = {*_unmatched(rules, under_way), *filter(rules.counts, record.exams)}
        self.notes = [
            *(
                f"{name} is not under way, so it does not count yet."
                for name in sorted(awaited.difference(under_way))
                if not only
            ),
            *(
                f"{name} has no weight, so it does not count."
                for name in under_way
                if rules.weight(name, 1) is None
            ),
            *(
                f"{each.assignment} has no due date, so missing work does not count yet."
                for each in self.assignments
                if not each.due
                if any(
                    s.status is Status.ABSENT and not s.is_overdue for s in each.students.values()
                )
            ),
        ]

    def of(self, student: str, partial: bool = True) -> Total:
        """Missing work is 0 once it is due. Without `partial`, only final marks count."""
        total = Total()
        for standings in self.assignments:
            standing, (weight, group) = standings.of(student), self._places[standings.assignment]
            score = standing.score(partial)
            if not weight or standing.status in (Status.EXCUSED, Status.DROPPED):
                continue
            if standing.held_by:
                total.waiting[standings.assignment] = standing.reasons
            elif standing.status is Status.ABSENT and standing.is_overdue:
                score = 0
            elif standing.status is Status.ABSENT:
                total.not_due.append(standings.assignment)
            if score is not None:
                part = Part(standings.assignment, score, standings.max_score, weight, group)
                total.parts.append(part)
        total.parts.sort(key=lambda part: (part.share, -part.weight))
        ungrouped = Group([], drop_lowest=self._rules.drop_lowest)
        for name, rule in (self._rules.groups | {"": ungrouped}).items():
            parts = [part for part in total.parts if part.group == name]
            lowest = max(0, min(rule.drop_lowest, len(parts) - 1))
            total.dropped += parts[:lowest]
            points = sum(part.weight for part in parts[lowest:])
            for part in parts[lowest:] if rule.weight else ():
                part.weight *= (rule.weight or 0) / points
        total.parts = [part for part in total.parts if part not in total.dropped]
        return total


def _unmatched(rules: TotalRules, names: list[str]) -> list[str]:
    """What [totals] names, and is none of these."""
    named = [*rules.weights, *(each for group in rules.groups.values() for each in group.of)]
    return [each for each in named if not any(fnmatchcase(name, each) for name in names)]


def _require_clear(record: Record, under_way: list[str]) -> None:
    """A weight may be for an exam that is still to come, unless it could be a mistyped name."""
    rules, known = record.totals, [*record.names, *record.exams]
    if hidden := [name for name in record.log.names(Recorded) if name in record.names]:
        raise RegretlabError(
            f"{hidden[0]} is both an assignment and an exam. Rename the assignment, or run "
            f"`regretlab record {hidden[0]} --remove` and record it under another name."
        )
    if patterns := [name for name in rules.weights if "*" in name]:
        raise RegretlabError(f"regretlab.toml, [totals]: put {patterns[0]!r} in a group's `of`.")
    unweighted = [name for name in known if rules.weight(name, 1) is None]
    for strange in _unmatched(rules, known):
        guess = nearest(strange, unweighted)
        if left_out := [n for n in unweighted if n in under_way or repr(n) in guess]:
            raise RegretlabError(
                f"regretlab.toml, [totals]: there is no assignment {strange!r}.{guess} If it is "
                f"still to come, give {left_out[0]} a weight too, if only 0."
            )
