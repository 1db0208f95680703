"""How far each assignment has come, from release to returned feedback, and what to do next."""

from dataclasses import dataclass, field
from datetime import datetime

from regretlab.classroom.exchange import exchange_folder
from regretlab.files import tree
from regretlab.record.copies import current_pages, delivered
from regretlab.record.decisions import CANVAS, MOODLE
from regretlab.record.standing import Record, Standing, Standings
from regretlab.record.waits import Reason, Status, Waiting


@dataclass
class Progress:
    """Counts of students, so each member of a group counts."""

    assignment: str
    next_step: str
    due: datetime | None = None
    submitted: int = 0
    missing: int = 0
    graded: int = 0
    waiting: int = 0
    returned: int = 0
    waits: list[Waiting] = field(default_factory=list)


def overview(record: Record, only: str | None = None) -> list[Progress]:
    """In the order in which assignments fall due."""
    unbuilt = [name for name in record.course.assignments() if name not in record.assignments]
    return [
        *(_progress(record, record.standings(n)) for n in record.assignments if only in (None, n)),
        *(_exam_progress(record, name) for name in record.exams if only in (None, name)),
        *(Progress(name, f"regretlab build {name}") for name in unbuilt if only in (None, name)),
    ]


def outdated_in_exchange(record: Record, assignment: str) -> str:
    """What to say while students fetch another release than the one that is graded."""
    exchange = exchange_folder(record.config)
    theirs = tree(exchange / "outbound" / assignment) if exchange else {}
    if not theirs or theirs == tree(record.course.release(assignment)):
        return ""
    return (
        f"Students still fetch an earlier release of {assignment}. Replace it with "
        f"`nbgrader release_assignment {assignment} --force`."
    )


def came_by_exchange(standing: Standing) -> bool:
    """Otherwise the exchange cannot take their feedback back."""
    return any(
        each.stamp and each.source not in (CANVAS, MOODLE) for each in standing.work.versions
    )


def _progress(record: Record, standings: Standings) -> Progress:
    name, everyone = standings.assignment, standings.students.values()
    handed_in = [each for each in everyone if each.owner]
    if not (handed_in or standings.due or standings.waiting):
        return Progress(name, "hand it out, and set its due date")
    pages, from_lms = current_pages(record, name, handed_in), record[name].came_from_lms
    sent = {s for s, page in pages.items() if page.zipped or delivered(record, name, s)}
    # A partner who uploaded nothing has nowhere of their own for a page to go.
    unreturned = [
        s for s in handed_in if s.student in pages and not sent & {s.student, *s.partners}
    ]
    to_release = exchange_folder(record.config) and any(map(came_by_exchange, unreturned))
    held = next((each for each in standings.waiting if each.holds), None)
    routine = held and held.reason in (Reason.NOT_GRADED, Reason.OUT_OF_DATE, Reason.UNMARKED)
    feedback = f"regretlab feedback {name}" + (" --zip" if from_lms else "")
    undated = not standings.due and any(s.status is Status.ABSENT for s in everyone)
    steps = [
        (not (handed_in or held), "wait for submissions"),
        (held, held and (held.command if routine else f"settle {held.reason}: see below")),
        (len(pages) < len(handed_in) or (from_lms and unreturned), feedback),
        (to_release, f"nbgrader release_feedback {name}"),
        (undated and not any(s.is_overdue for s in everyone), f"regretlab due {name} TIME"),
        (True, f"regretlab export {name}"),
    ]
    return Progress(
        name,
        next(str(step) for needed, step in steps if needed),
        standings.due,
        submitted=len(handed_in),
        missing=sum(not (each.owner or each.excused or each.dropped) for each in everyone),
        graded=sum(bool(each.marks) for each in handed_in),
        waiting=sum(bool(each.held_by) for each in everyone),
        returned=len(pages) - len(unreturned),
        waits=standings.waiting,
    )


def _exam_progress(record: Record, name: str) -> Progress:
    standings = record.standings(name)
    sat = sum(each.took_part for each in standings.students.values())
    held = sum(bool(each.held_by) for each in standings.students.values())
    step = (
        f"settle {standings.waiting[0].reason}: see below" if held else f"regretlab export {name}"
    )
    if not record.exams[name].recorded:
        step = f"regretlab record {name} quizzes/{name}/key.csv"
    return Progress(name, step, submitted=sat, graded=sat, waiting=held, waits=standings.waiting)
