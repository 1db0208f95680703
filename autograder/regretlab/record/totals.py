"""Each student's total for the term, by the [totals] table of regretlab.toml."""

from dataclasses import dataclass, field

from regretlab.errors import RegretlabError, nearest
from regretlab.record.standing import Record, Standings
from regretlab.record.waits import Status


@dataclass
class Part:
    assignment: str
    score: float
    max_score: float
    weight: float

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
        weighted = sum(part.weight * part.share for part in self.parts)
        return 100 * weighted / sum(part.weight for part in self.parts)


class Totals:
    """`assignments` are those under way: handed in by someone, or past their due date."""

    def __init__(self, record: Record, only: str | None = None) -> None:
        self._rules, weights = record.totals, record.totals.weights
        if strange := sorted(weights.keys() - record.names):
            raise RegretlabError(
                f"regretlab.toml, [totals]: there is no assignment {strange[0]!r}."
                f"{nearest(strange[0], record.names)}"
            )
        self.assignments = [
            each
            for each in map(record.standings, [only] if only else sorted(record.assignments))
            if each.works or each.waiting or (each.due and each.due < record.now)
        ]
        names = {each.assignment for each in self.assignments}
        self.notes = [
            *(
                f"{name} is not under way, so it does not count yet."
                for name in sorted(weights.keys() - names)
                if not only
            ),
            *(
                f"{name} has no weight, so it does not count."
                for name in sorted(names - weights.keys())
                if weights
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

    def of(self, student: str) -> Total:
        """The total so far. Missing work is 0 once it is due; ungraded work is never 0."""
        total = Total()
        for standings in self.assignments:
            standing, weight = standings.of(student), self._weight(standings)
            score = standing.score(partial=True)
            if not weight or standing.status in (Status.EXCUSED, Status.DROPPED):
                continue
            if standing.held_by:
                total.waiting[standings.assignment] = standing.reasons
            elif standing.status is Status.ABSENT and standing.is_overdue:
                score = 0
            elif standing.status is Status.ABSENT:
                total.not_due.append(standings.assignment)
            if score is not None:
                total.parts.append(Part(standings.assignment, score, standings.max_score, weight))
        total.parts.sort(key=lambda part: (part.share, -part.weight))
        lowest = max(0, min(self._rules.drop_lowest, len(total.parts) - 1))
        total.dropped, total.parts = total.parts[:lowest], total.parts[lowest:]
        return total

    def _weight(self, standings: Standings) -> float:
        if standings.max_score and self._rules.weights:
            return self._rules.weights.get(standings.assignment, 0)
        return standings.max_score
