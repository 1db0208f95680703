"""The instructor's lists of extensions, and of times of submission."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.lms.allowing import Said, own_date, usual_date
from regretlab.lms.lists.listing import Listing
from regretlab.lms.lists.naming import Naming
from regretlab.lms.lists.titles import DAYS, EXCUSED, TIME, UNTIL
from regretlab.lms.tables.numbers import readings
from regretlab.lms.tables.table import Row
from regretlab.lms.tables.timing import read_all
from regretlab.plurals import some
from regretlab.record.decisions import Extended
from regretlab.record.facts import Assignment
from regretlab.record.standing import Record
from regretlab.term.changes import MAX_DAYS, extension
from regretlab.times import read_deadline, read_time

_YES, _NO = ("yes", "y", "true", "1", "x", "ex", "excused"), ("", "no", "n", "false", "0")
_NOTHING = ("", "-", "–", "—", "none", "null", "nan", "nat", "n/a")
_DUE, _SECONDS = ("cached_due_date",), ("seconds_late",)  # Canvas's


def read_times(
    assignment: Assignment,
    path: Path,
    zone: tzinfo | None,
    notes: list[str],
    handles: Mapping[str, str] = {},
    numbers: Mapping[str, str] = {},
) -> tuple[dict[str, datetime], dict[str, Said]]:
    """By student: the time of their last attempt, and whatever else it has from Canvas."""
    listing, record = Listing(path, notes, TIME, assignment), assignment.facts
    who = Naming(listing.table, record.people, handles=handles, numbers=numbers)
    listing.require_students(who)
    listing.require(TIME)
    rows, zone = listing.rows, zone or record.zone

    def read(row: Row, text: str) -> datetime:
        is_utc = listing.cell(row, TIME) == listing.cell(row, ("submitted_utc",))
        return read_time(text, UTC if is_utc else zone)

    times, due = _times(listing, TIME, read), _times(listing, _DUE, read)
    last: dict[str, Row] = {}
    for row in sorted(rows, key=lambda row: times.get(row.line, datetime.min)):
        with listing.table.at(row):  # Canvas lists its test student too, who has no time
            if student := who.student(row) if row.line in times else who.known(row):
                last[student] = row
    dates, said = dict[str, datetime](), dict[str, Said]()
    for student, row in last.items():
        with listing.table.at(row):
            late = timedelta(seconds=_late(listing, row) or 0) if row.line in times else None
            if row.line in due:
                dates[student] = due[row.line]
                if late and abs(due[row.line] + late - times[row.line]) > timedelta(minutes=1):
                    times[row.line] = due[row.line] + late  # a teacher has set it
            elif late:
                dates[student] = times[row.line] - late
            if listing.columns(_DUE + _SECONDS) and _is_excused(listing, row):
                said[student] = {"excused": True}
    # Without their due dates it tells only of the late, and most of those may have had longer.
    usual = usual_date(due.values() or sorted(dates.values())[:1], assignment.due)
    usual = min(filter(None, [usual, assignment.due]), default=None)
    for student, date in dates.items():
        said[student] = said.get(student, {}) | own_date(assignment, date, usual)
    return {s: times[row.line] for s, row in last.items() if row.line in times}, said


def read_extensions(
    record: Record, assignment: str, path: Path, zone: tzinfo, notes: list[str]
) -> list[Extended]:
    listing = Listing(path, notes, (*DAYS, *UNTIL, *EXCUSED), record[assignment])
    who, blank = Naming(listing.table, record.people), list[str]()
    listing.require_students(who)
    listing.require((*DAYS, *UNTIL, *EXCUSED))
    rows, given = listing.rows, dict[str, Extended]()
    deadlines = _times(listing, UNTIL, lambda _, text: read_deadline(text, zone))
    for row in rows:
        with listing.table.at(row):
            days, until = _days(listing, row), deadlines.get(row.line)
            if not ((excused := _is_excused(listing, row)) or until) and days is None:
                blank += filter(None, [who.known(row)])
                continue
            own = extension(record, assignment, days, until, excused)
            own.student = who.student(row, partial(record.people.expect, notes=notes))
            if given.setdefault(own.student, own) != own:
                raise RegretlabError(f"{own.student} has another extension above. Keep one row.")
    if not given and blank:
        raise RegretlabError(f"{path.name} gives no days, time or excuse to anyone. Fill it in.")
    notes += [f"Left as they were, as their rows are blank: {some(blank)}."] if blank else []
    return list(given.values())


def _times(
    listing: Listing, titles: tuple[str, ...], read: Callable[[Row, str], datetime]
) -> dict[int, datetime]:
    """By line."""
    filled = [row for row in listing.rows if listing.cell(row, titles).lower() not in _NOTHING]
    times = read_all(listing.table, [(row, listing.time(row, titles)) for row in filled], read)
    return {row.line: time for row, time in zip(filled, times, strict=True)}


def _days(listing: Listing, row: Row) -> float | None:
    if (text := listing.cell(row, DAYS)).lower() in _NOTHING:
        return None
    figure = text.lower().removeprefix("+").removesuffix("s").removesuffix("day")
    if (days := listing.table.number(figure)) is None:
        raise RegretlabError(f"{text!r} is not a number of days.")
    return days


def _late(listing: Listing, row: Row) -> float | None:
    if (text := listing.cell(row, _SECONDS)).lower() in _NOTHING:
        return None
    seconds = max(readings(text).values(), default=None)  # they are whole, so 3,600 is an hour
    if seconds is None or seconds > MAX_DAYS * 86_400:
        raise RegretlabError(f"seconds_late is {text!r}. Give Canvas's number, or nothing.")
    return seconds


def _is_excused(listing: Listing, row: Row) -> bool:
    if (text := listing.cell(row, EXCUSED).lower()) not in (*_YES, *_NO, *_NOTHING):
        raise RegretlabError(f"excused is {text!r}. Write yes, or leave it empty.")
    return text in _YES
