"""The instructor's own lists: the roster, groups, extensions and times of submission."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.lms import canvas, moodle
from regretlab.lms.identity import KnownIds, details, plain_name
from regretlab.lms.sheet import Sheet
from regretlab.lms.table import Row, Table, number, plain
from regretlab.record.decisions import Extended
from regretlab.record.gradebook import Student
from regretlab.record.people import is_id
from regretlab.record.standing import Record
from regretlab.term.changes import extension
from regretlab.times import read_deadline, read_time

# Each column may have any of its titles. Letter case, spaces and punctuation are ignored.
EMAIL = ("email", "email address")
CANVAS_ID = ("canvas_user_id", "lms_user_id")
STUDENT = (
    *("student_id", "login_id", "SIS Login ID", "login", "username", "id", "student", "identifier"),
    *(*EMAIL, *CANVAS_ID, "user_id", "SIS User ID", "ID number"),
)
LAST_NAME, FIRST_NAME = ("last_name", "surname"), ("first_name", "given name")
NAME = ("name", "full name", "student name", "student")
GROUP = ("group", "group_name", "team", "pair")
DAYS, UNTIL = ("days", "extension"), ("until", "due", "due date", "deadline")
EXCUSED = ("excused", "excuse")
TIME = ("submitted_at", "submitted", "submitted_utc", "time", "timestamp", "submission time")
ZONE = ("timezone", "zone", "tz")
_MEMBERS = ("student", "member", "partner")
_YES, _NO = ("yes", "y", "true", "1", "x", "ex", "excused"), ("", "no", "n", "false", "0")
# What people and failed look-ups write for those who work alone. They must not share a mark.
_NO_GROUP = ("-", "–", "—", "none", "n/a", "#n/a", "na", "nan", "null", "#ref!", "#value!")


class _List:
    def __init__(self, path: Path) -> None:
        self.table = Table.read(path, (*STUDENT, *GROUP))
        self.header, self.rows = list(map(plain, self.table.header)), self.table.filled[1:]
        if not self.rows:
            raise RegretlabError(f"{path.name} has a header, but no rows. Fill it in.")

    def cell(self, row: Row, titles: Sequence[str]) -> str:
        """The first that is filled, of the columns with these titles."""
        return next(filter(None, (row.text(index) for index in self.columns(titles))), "")

    def time(self, row: Row, titles: Sequence[str]) -> str:
        """With its zone, if that has a column of its own."""
        return (text := self.cell(row, titles)) and f"{text} {self.cell(row, ZONE)}".strip()

    def is_about(self, row: Row, course: Course, assignment: str) -> bool:
        name = self.cell(row, ["assignment"])
        return name in ("", assignment) or course.assignment(name) == assignment

    def columns(self, titles: Sequence[str]) -> list[int]:
        wanted = map(plain, titles)
        return [i for title in wanted for i, own in enumerate(self.header) if own == title]

    def require(self, titles: Sequence[str]) -> None:
        if not self.columns(titles):
            header = [each for each in self.table.header if each]
            guess = nearest(titles[0], header).replace("Did you mean", "Is it")
            raise RegretlabError(
                f"{self.table.path.name} has no column called {titles[0]!r}.{guess} Its first row "
                f"must name the columns, and has: {', '.join(map(repr, header))}."
            )

    def student(self, row: Row, find: Callable[[str], str]) -> str:
        """By the first of the row's ids that is known."""
        names = list(filter(None, map(row.identifier, self.columns(STUDENT))))
        if not names:
            raise RegretlabError("it names no student. Fill it in, or remove the row.")
        errors = []
        for name in names:
            try:
                return find(name)
            except RegretlabError as error:
                errors.append(error)
        raise errors[0]

    @contextmanager
    def at(self, row: Row) -> Iterator[None]:
        try:
            yield
        except RegretlabError as error:
            raise self.table.fault(row, str(error)) from None


def read_times(
    course: Course, assignment: str, path: Path, zone: tzinfo | None, find: Callable[[str], str]
) -> dict[str, datetime]:
    """By student. Of several attempts, the last counts."""
    listing, times = _List(path), dict[str, datetime]()
    listing.require(STUDENT)
    listing.require(TIME)
    for row in listing.rows:
        with listing.at(row):
            if (text := listing.cell(row, TIME)) and listing.is_about(row, course, assignment):
                own = UTC if text == listing.cell(row, ["submitted_utc"]) else zone or course.zone
                student, time = listing.student(row, find), read_time(listing.time(row, TIME), own)
                times[student] = max(time, times.get(student, time))
    return times


def read_extensions(
    record: Record, assignment: str, path: Path, zone: tzinfo, notes: list[str]
) -> list[Extended]:
    listing, given = _List(path), dict[str, Extended]()
    listing.require(STUDENT)
    listing.require((*DAYS, *UNTIL, *EXCUSED))
    for row in listing.rows:
        with listing.at(row):
            if not listing.is_about(row, record.course, assignment):
                continue
            student = _expected(record, listing, row, notes)
            days, until = listing.cell(row, DAYS), listing.time(row, UNTIL)
            if (excused := listing.cell(row, EXCUSED).lower()) not in _YES + _NO:
                raise RegretlabError(f"excused is {excused!r}. Write yes, or leave it empty.")
            if days and number(days) is None:
                raise RegretlabError(f"{days!r} is not a number of days.")
            deadline = read_deadline(until, zone) if until else None
            own = extension(record, assignment, number(days), deadline, excused in _YES)
            own.student = student
            if given.setdefault(student, own) != own:
                raise RegretlabError(f"{student} has another extension above. Keep one row.")
    return list(given.values())


def read_groups(record: Record, assignment: str, path: Path, notes: list[str]) -> dict[str, str]:
    """Each student's group. A row has a student and their group, or all of a group's members."""
    listing, groups = _List(path), dict[str, str]()
    folders = {owner for owner, account in record[assignment].accounts.items() if account.group}
    members = [
        i for i, title in enumerate(listing.header) if title.rstrip("0123456789") in _MEMBERS
    ]
    if not members[1:]:
        listing.require(STUDENT)
        listing.require(GROUP)
    for row in listing.rows:
        with listing.at(row):
            group = unicodedata.normalize("NFKC", listing.cell(row, GROUP)).casefold()
            group = "" if group in _NO_GROUP else group.removesuffix(".0")
            if members[1:]:
                group = group or f"line {row.line}"
                names = filter(None, map(row.text, members))
                students = [n if n in folders else record.people.expect(n, notes) for n in names]
            elif (name := listing.cell(row, STUDENT)) in folders:
                students = [name] if group else []
            else:
                students = [_expected(record, listing, row, notes)] if group else []
            for student in students:
                if groups.setdefault(student, group) != group:
                    raise RegretlabError(f"{student} is in {groups[student]!r} too. Keep one.")
    for folder in sorted(folders - groups.keys()):  # a Moodle group's work goes with most of it
        former = [each for each in record[assignment].team(folder)[1] if each not in folders]
        votes = Counter(groups[each] for each in former if each in groups)
        if most := [group for group, count in votes.items() if count > len(former) / 2]:
            groups[folder] = most[0]
        else:
            notes.append(f"The work in submitted/{folder} is in no group. List it as a member.")
    sizes = Counter(groups.values())
    if alone := [f"{student} ({group})" for student, group in groups.items() if sizes[group] == 1]:
        notes.append(f"Alone in their group: {', '.join(alone)}. Is a group's name mistyped?")
    return groups


def _expected(record: Record, listing: _List, row: Row, notes: list[str]) -> str:
    try:
        return listing.student(row, record.people.find)
    except RegretlabError:
        return listing.student(row, lambda name: record.people.expect(name, notes))


def read_roster(record: Record, path: Path) -> dict[Student, list[str]]:
    """Its students, with their logins and addresses."""
    listing = _List(path)
    table = listing.table
    if canvas.is_gradebook(table) and listing.columns(["Section"]) and listing.columns(["ID"]):
        return _from_lms(record, canvas.CanvasGradebook(table))
    if moodle.is_worksheet(table) and not listing.columns(STUDENT[:1]) and len(table.header) > 6:
        return _from_lms(record, moodle.MoodleWorksheet(table))
    return _from_list(record, listing)


def _from_lms(record: Record, sheet: Sheet) -> dict[Student, list[str]]:
    people = [person for person in sheet.people.values() if person.name != canvas.TEST_STUDENT]
    imported = Counter(
        name
        for name in record.course.assignments()
        for account in record[name].accounts.values()
        if account.lms == "Moodle" and not account.group
        if sheet.could_be(account.id, account.name)
    )
    if sheet.lms == "Moodle" and not any(person.handles for person in people):
        raise RegretlabError(
            f"{sheet.name} has no addresses, usernames or ID numbers, and Moodle numbers students "
            "afresh in each assignment. Download the course's participants instead."
        )
    students = KnownIds(
        record, max(imported, key=imported.__getitem__, default=""), sheet.lms
    ).enrol(people)
    return {
        replace(
            details(students[person.id], person, sheet.lms),
            lms_user_id=person.id if sheet.lms == "Canvas" else "",
        ): list(person.handles)
        for person in people
    }


def _from_list(record: Record, listing: _List) -> dict[Student, list[str]]:
    listing.require(STUDENT)
    # "student" is the name if another column is the id, unless it has logins beside the names.
    is_login = listing.columns([*NAME[:-1], *LAST_NAME]) and not any(
        " " in listing.cell(row, ["student"]) for row in listing.rows
    )
    no_ids = CANVAS_ID if is_login else ("student", *CANVAS_ID)
    ids = listing.columns([each for each in STUDENT if each not in no_ids])
    names = NAME if ids and not is_login else NAME[:-1]
    rows = {
        row.line: [row.identifier(i) for i in ids or listing.columns(STUDENT)]
        for row in listing.rows
    }
    uses = Counter(handle for own in rows.values() for handle in set(map(str.casefold, own)))
    found, lines = {}, dict[str, int]()
    for row in listing.rows:
        with listing.at(row):
            first, *others = [each for each in rows[row.line] if each] or [""]
            if not is_id(first):
                raise RegretlabError(f"{first!r} cannot be a student's id. Mend the row.")
            # An address that two students share identifies neither.
            handles = [first, *(each for each in others if uses[each.casefold()] == 1)]
            number = listing.cell(row, CANVAS_ID)
            id_ = record.people.with_handle(handles) or record.people.in_canvas(number) or first
            id_ = first if id_.casefold() == first.casefold() else id_  # the roster's spelling
            if lines.setdefault(id_, row.line) != row.line:
                raise RegretlabError(f"{id_} is on line {lines[id_]} too. Keep one row.")
        last, first = (plain_name(listing.cell(row, each)) for each in (LAST_NAME, FIRST_NAME))
        if not (last or first):
            last, _, first = plain_name(listing.cell(row, names)).partition(", ")
        found[Student(id_, last, first, listing.cell(row, EMAIL)[:128], number)] = handles
    return found
