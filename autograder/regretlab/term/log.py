"""The log of decisions, as people read it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from msgspec import UNSET

from regretlab.record import decisions as kinds
from regretlab.record.decisions import Decision, Marked, Reversed
from regretlab.record.standing import Record
from regretlab.record.tasks import Task


@dataclass
class Line:
    at: datetime
    by: str
    assignment: str
    whom: str
    change: str  # in words
    why: str = ""
    task: str = ""
    before: float | None = None
    after: float | None = None
    comment: str = ""


def lines(record: Record, assignment: str | None = None) -> list[Line]:
    """Oldest first. An assignment's are without those of the whole course."""
    everything = record.log.everything
    own = [each for each in everything if assignment in (None, each.assignment)]
    by_task = defaultdict(list)
    for each in own:
        if isinstance(each, Marked):
            by_task[each.assignment, each.owner, each.task].append(each)
    found = [line for marks in by_task.values() for line in _history(marks, record.log.reversals)]
    for each in own:
        for whom, change in _in_words(record, each):
            found.append(Line(each.at, each.by, each.assignment, whom, change, each.why))
    return sorted(found, key=lambda line: line.at)


def mark_history(record: Record, assignment: str, owner: str, task: Task) -> list[Line]:
    marks = record.log.marks(assignment, owner, reversed_too=True)
    return _history([each for each in marks if each.task == task.name], record.log.reversals)


def _history(marks: list[Marked], reversals: list[Reversed]) -> list[Line]:
    """One line for each visit of a marker, and for each reversal that moved the mark."""
    found, so_far, action = list[Line](), list[Decision](), ""
    for each in sorted([*marks, *reversals], key=lambda each: each.id) if marks else ():
        before = _points(so_far)
        so_far.append(each)
        after, first = _points(so_far), marks[0]
        gave = "took the mark away" if after is None else f"gave {after:g}"
        line = Line(each.at, each.by, first.assignment, first.owner, gave, each.why, first.task)
        line.before, line.after = before, after
        if not isinstance(each, Marked):
            found += [line] if before != after else []
            action = ""
            continue
        if each.points is UNSET:
            line.change = "commented" if each.extra is UNSET else f"gave {each.extra or 0:g} extra"
        line.why = "; ".join(filter(None, [each.why, *(item.text for item in each.items)]))
        line.comment = each.comment or ""
        if action and each.action == action:
            line.before = found.pop().before
        found.append(line)
        action = each.action
    return found


def _points(decisions: list[Decision]) -> float | None:
    void: set[int] = set()
    for each in reversed(decisions):
        if isinstance(each, Reversed) and each.id not in void:
            void.update(each.rows)
        elif isinstance(each, Marked) and each.id not in void and each.points is not UNSET:
            return each.points
    return None


def _in_words(record: Record, decision: Decision) -> Iterator[tuple[str, str]]:
    """(Whom it concerns, what was decided)."""
    match decision:
        case kinds.Extended(student=student, days=days, until=until, excused=excused):
            longer = f"until {record.shown(until)}" if until else f"by {days:g} days"
            change = f"extended {longer}" if until or days else "took the extension back"
            yield student, "excused" if excused else change
        case kinds.Grouped(groups=groups):
            yield "", f"set the groups: {_listed(f'{s} in {g}' for s, g in groups.items())}"
        case kinds.Enrolled(added=added, dropped=dropped):
            yield from ((student, "enrolled") for student in added)
            yield from ((student, "dropped") for student in dropped)
        case kinds.Merged(other=other, student=student):
            yield other, f"made it a second id of {student}" if student else "split it off"
        case kinds.Removed(student=student):
            yield student, "removed"
        case kinds.Timed(owner=owner, time=time):
            yield owner, f"set the time to {record.shown(time)}" if time else "took it as on time"
        case kinds.Accepted(owner=owner, version=version):
            yield owner, f"accepted version {version.split('/')[-2] if version else 'none'}"
        case kinds.Settled(student=student, reason=reason):
            yield student, f"let the mark stand in spite of {reason}"
        case kinds.Due(time=time) if time:
            yield "", f"set the due date to {record.shown(time)}"
        case kinds.Undated():
            yield "", "took the due date away"
        case kinds.Published():
            yield "", "wrote the solutions"
        case Reversed(rows=rows) if not decision.assignment:
            yield "", f"reversed {len(rows)} decisions"


def _listed(parts: Iterable[str]) -> str:
    return "; ".join(parts) or "none"
