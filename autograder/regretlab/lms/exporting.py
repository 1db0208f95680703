"""Make the text of an export. Nothing here writes it."""

from dataclasses import dataclass
from pathlib import Path

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.lms import excusals, plain
from regretlab.lms.canvas import CanvasGradebook
from regretlab.lms.filling import Filled, fill
from regretlab.lms.formats import read_sheet
from regretlab.lms.identity import KnownIds
from regretlab.lms.sheet import Column, Sheet
from regretlab.record.decisions import CANVAS
from regretlab.record.opening import changing, read
from regretlab.record.standing import Record, Standings
from regretlab.record.totals import Totals


@dataclass
class Export:
    """`name` is the file's, unless the instructor chooses another."""

    name: str
    text: str
    filled: list[Filled]


def export_plain(
    course: Course, assignment: str | None = None, partial: bool = False, by_question: bool = False
) -> Export:
    record = read(course)
    found = list(map(record.standings, [assignment] if assignment else _built(record)))
    text = (plain.by_question if by_question else plain.by_assignment)(record, found, partial)
    name = _file_name(assignment, "by-question" if by_question else None)
    return Export(name, text, [_filled(each, partial) for each in found])


def export_totals(course: Course, assignment: str | None = None, partial: bool = False) -> Export:
    record = read(course)
    totals = Totals(record, assignment)
    text = plain.by_student(record, totals, partial)
    if not totals.assignments:
        raise RegretlabError("No assignment is under way. Import and grade some work first.")
    filled = [_filled(each, partial) for each in totals.assignments]
    filled[-1].notes += totals.notes
    return Export(_file_name(assignment, "totals"), text, filled)


def export_log(course: Course, assignment: str | None = None) -> Export:
    record = read(course)
    text = plain.log(record, assignment)
    return Export(_file_name(assignment, "log"), text, [])


def export_sheet(
    course: Course,
    path: Path,
    assignment: str | None = None,
    column: str | None = None,
    partial: bool = False,
    scale: bool | None = None,
) -> Export:
    sheet = read_sheet(path)
    columns: dict[str, Column | None]
    record = read(course)
    if assignment:
        columns = {
            assignment: sheet.column(assignment, column or _title(record, sheet, assignment))
        }
    elif column or not isinstance(sheet, CanvasGradebook):
        what = "--column" if column else "A Moodle worksheet"
        raise RegretlabError(f"{what} is for one assignment. Name the assignment too.")
    else:
        columns = _columns_by_title(record, sheet)
    notes: list[str] = []
    if isinstance(sheet, CanvasGradebook):
        record = _with_excusals(record, sheet, columns, notes)
    filled = [
        fill(record, sheet, place, record.standings(name), partial, scale)
        if place
        else Filled(name, notes=[f"No column is called {name}. Export it with --column."])
        for name, place in columns.items()
    ]
    filled[0].notes += notes
    if isinstance(sheet, CanvasGradebook):
        sheet.keep_only([place.index for place in columns.values() if place])
    return Export(_file_name(assignment, sheet.lms.lower()), sheet.table.to_text(), filled)


def _title(record: Record, sheet: Sheet, name: str) -> str | None:
    """That of the column which a pull or an import has found to be this assignment's."""
    column = excusals.column_of(record[name], sheet) if isinstance(sheet, CanvasGradebook) else None
    return None if column is None else sheet.table.header[column]


def _with_excusals(
    record: Record, sheet: CanvasGradebook, columns: dict[str, Column | None], notes: list[str]
) -> Record:
    """An EX stays in the sheet, so it has to count in the totals too."""
    students = KnownIds(record, "", CANVAS).match(sheet.people.values())
    places = {name: column.index for name, column in columns.items() if column}
    if not (given := list(excusals.in_all(record, sheet, students, places, notes))):
        return record
    with changing(record.course) as change:
        change.decide(*given)
    return change.record


def _columns_by_title(record: Record, sheet: CanvasGradebook) -> dict[str, Column | None]:
    """For each assignment that anyone has handed in."""
    names = [n for n in _built(record) if record[n].owners or n in record.exams]
    if not names:
        raise RegretlabError("There is nothing in submitted/. Import and grade some work first.")
    columns = {name: sheet.find_column(_title(record, sheet, name) or name) for name in names}
    if not any(columns.values()):
        raise sheet.no_column(names[0])
    return columns


def _built(record: Record) -> list[str]:
    if names := [*sorted(record.assignments), *record.marked_exams]:
        return names
    raise RegretlabError("No assignment has a release. Run `regretlab build`.")


def _filled(standings: Standings, partial: bool) -> Filled:
    filled = Filled(standings.assignment, waiting=standings.waiting)
    for student, standing in standings.students.items():
        if standing.score(partial) is not None:
            filled.written += 1
        elif standing.owner or standing.held_by:
            filled.leave_blank(student, standing.status)
    return filled


def _file_name(*parts: str | None) -> str:
    return "-".join(filter(None, ["grades", *parts])) + ".csv"
