"""Our own CSV files: by assignment, by question, the term's totals, and the log."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from regretlab.lms.tables.table import BOM, as_text, csv_text
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record, Standing, Standings
from regretlab.record.totals import Totals
from regretlab.record.waits import Status
from regretlab.term.log import lines

Cell = str | float | datetime | None
_WHO = ("student_id", "last_name", "first_name", "email")
BY_ASSIGNMENT = (
    *(*_WHO, "assignment", "status", "score", "max_score", "late_penalty"),
    *("submitted_utc", "due_utc", "free_days", "late_working", "partners", "waiting"),
)
BY_QUESTION = (
    *_WHO,
    "assignment",
    "status",
    "task",
    "score",
    "max_score",
    "by_hand",
    "comment",
    "waiting",
)
TOTALS = ("total", "max_total", "percent", "dropped_lowest", "free_days_used", "status", "waiting")
LOG = (
    "time_utc",
    "by",
    "assignment",
    "submission",
    "task",
    "before",
    "after",
    "why",
    "comment",
    "change",
)


def by_assignment(record: Record, assignments: list[Standings], partial: bool) -> str:
    def row(student: Student, standings: Standings) -> list[Cell]:
        standing = standings.of(student.id)
        score = standing.score(partial)
        penalty, working = (None, "") if score is None else (standing.penalty, standing.working)
        return [
            *_who(student),
            *(standings.assignment, standing.status, score, standings.max_score, penalty),
            *(standing.time if standing.marks else None, standing.due, standing.free_days or None),
            *(working, "; ".join(standing.partners), standing.reasons),
        ]

    return _csv(BY_ASSIGNMENT, (row(s, each) for s in _class(record) for each in assignments))


def by_question(record: Record, assignments: list[Standings], partial: bool) -> str:
    def rows(student: Student, standings: Standings) -> Iterator[list[Cell]]:
        standing = standings.of(student.id)
        start: list[Cell] = [*_who(student), standings.assignment, standing.status]
        if standing.recorded is not None and not standing.held_by:
            yield [*start, "", standing.recorded, standing.out_of, "yes", "", ""]
        elif not standing.marks:
            yield [*start, *[None] * 5, standing.reasons]
        whole = [wait for wait in standing.held_by if not wait.task]
        for mark in standing.marks:
            task, by_hand = mark.task, "yes" if mark.given.by_hand else "no"
            score = None if whole or (mark.waits and not partial) else mark.score
            reasons = "; ".join(dict.fromkeys(wait.reason for wait in whole + mark.waits))
            yield [*start, task.name, score, task.points, by_hand, mark.given.comment, reasons]

    return _csv(BY_QUESTION, (r for s in _class(record) for a in assignments for r in rows(s, a)))


def by_student(record: Record, totals: Totals, partial: bool) -> str:
    def row(student: Student) -> list[Cell]:
        total, own = totals.of(student.id), [each.of(student.id) for each in totals.assignments]
        figures: list[Cell] = [None] * 4
        shares: list[float | None] = [None] * len(groups)
        status = f"waiting for {'; '.join(total.waiting)}" if total.waiting else "complete"
        if total.not_due and not total.waiting:
            status = f"not yet due: {'; '.join(total.not_due)}"
        waiting = "; ".join(f"{name} ({reasons})" for name, reasons in total.waiting.items())
        if student.id in record.people.dropped:
            status = Status.DROPPED
        elif total.parts and (partial or not total.waiting):
            figures = [
                sum(part.score for part in total.parts),
                sum(part.max_score for part in total.parts),
                round(total.percent, 2),
                "; ".join(part.assignment for part in total.dropped),
            ]
            shares = list(map(total.percent_in, groups))
        marks = (_mark(standing, partial) for standing in own)
        return [
            *_who(student),
            *marks,
            *figures,
            sum(each.free_days for each in own),
            status,
            waiting,
            *(share and round(share, 2) for share in shares),
        ]

    names, groups = (each.assignment for each in totals.assignments), list(record.totals.groups)
    header = (*_WHO, *names, *TOTALS, *(f"{group}_percent" for group in groups))
    return _csv(header, map(row, _class(record)))


def log(record: Record, assignment: str | None) -> str:
    """Each decision, oldest first. An empty mark leaves the tests' score."""
    rows: list[list[Cell]] = [
        [e.at, e.by, e.assignment, e.whom, e.task, e.before, e.after, e.why, e.comment, e.change]
        for e in lines(record, assignment)
    ]
    return _csv(LOG, rows)


def _mark(standing: Standing, partial: bool) -> Cell:
    return "EX" if standing.excused else standing.score(partial)


def _class(record: Record) -> list[Student]:
    return [student for _, student in sorted(record.people.students.items())]


def _who(student: Student) -> list[Cell]:
    return [student.id, student.last_name, student.first_name, student.email]


def _csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """It starts with a byte-order mark, without which Excel misreads accents."""
    return BOM + csv_text([*map(_text, row)] for row in [header, *rows])


def _text(cell: Cell) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds")
    if isinstance(cell, int | float):
        return f"{cell:.6f}".rstrip("0").rstrip(".")
    return as_text(cell or "")
