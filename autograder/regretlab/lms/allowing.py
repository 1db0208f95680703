"""What the LMS allows each student: a due date of their own, or an excuse."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from regretlab.record.decisions import Extended, Lms
from regretlab.record.facts import Assignment
from regretlab.times import local

Said = dict[str, Any]  # some of the fields of `Extended`
_MINUTE = timedelta(minutes=1)  # 23:59 and 23:59:59 are the same date to a person


def news(assignment: Assignment, lms: Lms, said: dict[str, Said]) -> list[Extended]:
    """Only what the LMS has changed, so that a person's word since then stands."""
    main, last, found = assignment.facts.people.main, last_words(assignment), []
    for student, fields in said.items():
        old = last.get(main(student)) or Extended(assignment=assignment.name, from_lms=True)
        if (new := replace(old, **fields)) != old:
            found.append(replace(new, student=student, by=lms, at=datetime.min, why="", id=0))
    return found


def usual_date(dates: Collection[datetime], ours: datetime | None) -> datetime | None:
    """The class's, among everyone's: ours if anyone has that, or else the commonest."""
    uses = Counter(dates)
    same = [date for date in uses if ours and abs(date - ours) < _MINUTE]
    return min(same or uses, key=lambda date: (-uses[date], date), default=None)


def own_date(assignment: Assignment, date: datetime | None, usual: datetime | None) -> Said:
    """A date before the class's keeps its distance, should the class's be moved here."""
    if date and (not usual or date - usual >= _MINUTE):
        return {"until": date, "days": 0}
    if not (date and usual) or (first := min(usual, assignment.due or usual)) - date < _MINUTE:
        return {"until": None, "days": 0}
    zone = assignment.facts.zone
    return {"until": None, "days": (local(date, zone) - local(first, zone)) / timedelta(days=1)}


def not_assigned(assignment: Assignment, student: str) -> Said:
    has_work = any(assignment.owners_of(member) for member in assignment.team(student)[1])
    return {"doubt": "" if has_work else "Canvas has not assigned it to them."}


def last_words(assignment: Assignment) -> dict[str, Extended]:
    log, main = assignment.facts.log.of(Extended, assignment.name), assignment.facts.people.main
    return {main(each.student): each for each in log if each.from_lms}
