"""Decisions about the class: who is in it, who has longer, and their marks in an exam."""

from datetime import datetime

from regretlab.errors import RegretlabError, nearest
from regretlab.plurals import counted
from regretlab.record.decisions import (
    Decision,
    Enrolled,
    Extended,
    Merged,
    Printed,
    Recorded,
    Reversed,
)
from regretlab.record.exams import require_free
from regretlab.record.gradebook import Student
from regretlab.record.people import is_id
from regretlab.record.standing import Record
from regretlab.record.writing import Change
from regretlab.times import days_after

MAX_DAYS = 366


def extension(
    record: Record, assignment: str, days: float | None, until: datetime | None, excused: bool
) -> Extended:
    """The caller fills in the student."""
    if (days is not None) + bool(until) + excused != 1:
        raise RegretlabError("Give one of: a number of days, a time until which, or an excuse.")
    if days is not None and not 0 <= days <= MAX_DAYS:
        raise RegretlabError(f"An extension is of 0 to {MAX_DAYS} days, not {days:g}.")
    if assignment in record.exams and (days or until):
        raise RegretlabError(f"{assignment} has no due date. Record their mark once they have one.")
    due = record[assignment].due
    if until and due and not 0 <= (until - due).days <= MAX_DAYS:
        raise RegretlabError(
            f"{assignment} is due at {record.shown(due)}, so {record.shown(until)} "
            "is not within the year after it. Check the date."
        )
    return Extended(assignment=assignment, days=days or 0, until=until, excused=excused)


def require_longer(record: Record, given: Extended) -> None:
    """Days count from the class's date, and their section may have a later one."""
    assignment = record[given.assignment]
    own = assignment.extensions.get(given.student, [])
    theirs = max((each.until for each in own if each.from_lms and each.until), default=None)
    until = assignment.due and days_after(assignment.due, given.days, record.zone)
    if given.days and theirs and until and until <= theirs:
        raise RegretlabError(
            f"The LMS has {given.student} due at {record.shown(theirs)}, and days count from the "
            f"class's date, to {record.shown(until)}. Give the time with --until."
        )


def enrol(
    change: Change, listed: dict[Student, list[str]], by: str = ""
) -> tuple[list[str], list[str]]:
    """Make these the class. Returns who has joined and who has dropped since the last roster."""
    people, handles = change.record.people, {each.id: own for each, own in listed.items()}
    change.students, change.correct_names = list(listed), True
    added = {id_: own for id_, own in handles.items() if people.handles.get(id_) != own}
    gone = sorted(people.handles.keys() - handles.keys()) if people.has_roster else []
    if added or gone or not people.has_roster:
        change.decide(Enrolled(by=by, added=added, dropped=gone, is_roster=True))
    before, now = people.enrolled, set(map(people.main, handles))
    return sorted(now - before) if before else [], sorted(before - now)


def add(change: Change, name: str) -> str:
    people = change.record.people
    if not is_id(student := people.main(name)):
        raise RegretlabError(f"{student!r} cannot be a student's id. Give their login.")
    change.students.append(Student(student))
    change.decide(Enrolled(added={student: people.handles.get(student, [])}))
    return student


def drop(change: Change, name: str) -> str:
    people = change.record.people
    student = people.find(name)
    ids = {student, *(id_ for id_ in people.handles if people.main(id_) == student)}
    change.decide(Enrolled(dropped=sorted(ids)))
    return student


def merge(change: Change, other: str, name: str) -> str:
    """From now on `other` is a second id of the student. No folder or mark moves."""
    second, main = map(change.record.people.find, (other, name))
    if second != main:
        change.decide(Merged(other=second, student=main))
    return main


def split(change: Change, other: str) -> None:
    people = change.record.people
    if other in people.aliases:
        change.decide(Merged(other=other))
    elif people.find(other) != other:
        raise RegretlabError(f"{other!r} was not joined to anyone by --merge.")


def record_marks(change: Change, name: str, out_of: float, given: dict[str, float | None]) -> None:
    """Only what changes is logged. Whoever is not `given` a mark keeps the one that they have."""
    record = change.record
    require_free(name, record.names, record.exams)
    if (exam := record.exams.get(name)) and exam.out_of == out_of:
        given = {s: m for s, m in given.items() if exam.marks(s) != {m} or exam.is_by_an_old_key(s)}
    elif exam and (
        left := [s for s in record.people.students if any(exam.marks(s)) and s not in given]
    ):
        raise RegretlabError(
            f"{name} is out of {exam.out_of:g}, and this sheet has no new mark for "
            f"{counted(len(left), 'student')}, such as {min(left)}. Give --out-of {exam.out_of:g}, "
            "or a sheet with everyone's mark."
        )
    if given:
        change.decide(Recorded(assignment=name, out_of=out_of, marks=given))
        change.backup = f"record {name}"


def remove_exam(change: Change, name: str) -> None:
    record = change.record
    if name not in (names := record.log.names(Printed, Recorded)):
        raise RegretlabError(f"There is no quiz or exam {name!r}.{nearest(name, names)}")
    kinds: list[type[Decision]] = [Printed, Recorded, *[Extended] * (name in record.exams)]
    rows = [each.id for kind in kinds for each in record.log.of(kind, name)]
    change.decisions.append(Reversed(assignment=name, rows=rows))
    change.backup = f"record {name} --remove"
