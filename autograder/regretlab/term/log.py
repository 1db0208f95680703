"""The log of decisions, as people read it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from msgspec import UNSET

from regretlab.record import decisions as kinds
from regretlab.record.decisions import Decision, Itemised, Marked, Reversed, Revised
from regretlab.record.editions import Editions
from regretlab.record.marks import Given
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
    found = [line for marks in by_task.values() for line in _history(record, marks)]
    found += _recorded(record, own)
    for each in own:
        for whom, change in _in_words(record, each):
            found.append(Line(each.at, each.by, each.assignment, whom, change, each.why))
    return sorted(found, key=lambda line: line.at)


def mark_history(record: Record, assignment: str, owner: str, task: Task) -> list[Line]:
    marks = record.log.marks(assignment, owner, reversed_too=True)
    return _history(record, [each for each in marks if each.task == task.name])


def _history(record: Record, marks: list[Marked]) -> list[Line]:
    """One line for each visit of a marker, and for each reversal or rubric that moved the mark."""
    if not marks:
        return []
    name, owner, task = marks[0].assignment, marks[0].owner, marks[0].task
    own = [each for each in record.log.revisions if (each.assignment, each.task) == (name, task)]
    decisions = sorted([*marks, *own, *record.log.reversals], key=lambda each: each.id)
    editions = record[name].scheme.editions[task].logged
    found, so_far, after = list[Line](), list[Decision](), Given()
    for _, together in groupby(decisions, lambda each: getattr(each, "action", "") or each.id):
        visit = list(together)
        so_far += visit
        before, after, last = after, _given(so_far, editions), visit[-1]
        gave = "took the mark away" if after.points is None else f"gave {after.points:g}"
        line = Line(
            last.at, last.by, name, owner, gave, last.why, task, before.points, after.points
        )
        if isinstance(last, Marked):
            _describe(record, line, [d for d in visit if isinstance(d, Marked)], before, after)
        elif before.points == after.points:
            continue
        elif isinstance(last, Revised):
            line.change, line.why = f"moved it to {after.points:g}", "The rubric changed."
        found.append(line)
    return found


def _describe(record: Record, line: Line, visit: list[Marked], before: Given, after: Given) -> None:
    """Say what a marker did at one visit, which may have been several saves."""
    did = []
    if scored := [each for each in visit if each.points is not UNSET]:
        last = scored[-1]
        adjusted = f" with an adjustment of {last.adjustment:+g}"
        did.append(line.change + (adjusted if last.items and last.adjustment else ""))
        line.why = "; ".join(filter(None, [line.why, *(item.text for item in last.items)]))
    elif any(each.extra is not UNSET for each in visit):
        did.append(f"gave {after.extra:g} extra")
    if after.assigned != before.assigned:
        outcomes = record[line.assignment].shelf(line.whom).outcomes.values()
        found = (each for outcome in outcomes for each in outcome.tasks.values())
        labels = {id_: label for each in found for id_, label in each.loose.items()}
        places = " and ".join(labels.get(id_, "other work") for id_ in after.assigned)
        did.append(f"took {places or 'nothing else'} as the answer")
    line.change = ", and ".join(did) or "commented"
    line.comment = after.comment if any(each.comment is not UNSET for each in visit) else ""


def _given(decisions: list[Decision], editions: list[Itemised]) -> Given:
    void, standing = set[int](), list[Decision]()
    for each in reversed(decisions):
        if each.id not in void:
            void.update(each.rows if isinstance(each, Reversed) else ())
            standing.insert(0, each)
    given, then = Given(), Editions(editions, [d for d in standing if isinstance(d, Revised)])
    for each in standing:
        if isinstance(each, Marked):
            given.add(each, then)
    return given


def _recorded(record: Record, decisions: list[Decision]) -> Iterator[Line]:
    earlier: dict[tuple[str, str], list[tuple[int, float | None]]] = defaultdict(list)
    for each in (each for each in decisions if isinstance(each, kinds.Recorded)):
        void = {row for d in record.log.reversals if d.id < each.id for row in d.rows}
        for student, mark in each.marks.items():
            own = earlier[each.assignment, student]
            before = next((given for row, given in reversed(own) if row not in void), None)
            change = "excused" if mark is None else f"recorded {mark:g} of {each.out_of:g}"
            yield Line(
                each.at, each.by, each.assignment, student, change, each.why, "", before, mark
            )
            own.append((each.id, mark))


def _in_words(record: Record, decision: Decision) -> Iterator[tuple[str, str]]:
    """(Whom it concerns, what was decided)."""
    match decision:
        case kinds.Extended(student=student, doubt=doubt) if doubt:
            yield student, f"may have excused them: {doubt}"
        case kinds.Extended(student=student, days=days, excused=False) if days < 0:
            yield student, f"made it due {-days:g} days before the class"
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
        case Revised(task=task, edition=edition, only=only):
            rubrics = record[decision.assignment].scheme.editions[task].rubrics
            items = _listed(f"{i.points:g} for {i.text}" for i in rubrics[edition - 1].items)
            yield ", ".join(only), f"applied a rubric to {task}: {items}"
        case kinds.Due(time=time) if time:
            yield "", f"set the due date to {record.shown(time)}"
        case kinds.Undated():
            yield "", "took the due date away"
        case kinds.Printed(on=on, is_mended=is_mended):
            yield "", "mended the key" if is_mended else f"wrote the papers, on {', '.join(on)}"
        case kinds.Published():
            yield "", "wrote the solutions"
        case Reversed(rows=rows) if decision.assignment not in record.names:
            yield "", f"reversed {len(rows)} decisions"


def _listed(parts: Iterable[str]) -> str:
    return "; ".join(parts) or "none"
