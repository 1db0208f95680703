"""Who is excused, by the EX in Canvas's gradebook."""

from collections.abc import Iterator, Mapping

from regretlab.lms.allowing import Said, last_words, news, not_assigned
from regretlab.lms.canvas import CanvasGradebook, is_assignment
from regretlab.lms.tables.table import Row
from regretlab.record.decisions import CANVAS, Extended
from regretlab.record.facts import Assignment, Facts
from regretlab.record.standing import Record

_TAKEN_BACK = "Canvas had excused them, and the last sheet does not."


def of(
    assignment: Assignment, sheet: CanvasGradebook, column: int | None, students: dict[str, str]
) -> dict[str, Said]:
    """What the gradebook says of one assignment. `students` are by their number in Canvas."""
    last, said = last_words(assignment), dict[str, Said]()
    unknown = [] if column is not None else _unknown_columns(assignment.facts, sheet)
    for id_, row in sheet.rows.items():
        student = students[id_]
        old = last.get(assignment.facts.people.main(student))
        if titles := [sheet.table.header[i] for i in unknown if _is_excuse(row, i)]:
            said[student] = {
                "doubt": f"Canvas has EX for them in {titles[0]!r}, which may be this."
            }
        elif column is None:
            continue
        elif _is_excuse(row, column):
            said[student] = _excuse(assignment, old)
        elif row.text(column).upper() == "N/A":
            said[student] = not_assigned(assignment, student)
        elif old and (old.excused or old.doubt == _TAKEN_BACK):  # the sheet may be an old one
            said[student] = {"excused": False, "doubt": _TAKEN_BACK}
        else:
            said[student] = {"doubt": ""}
    return said


def in_all(
    record: Record,
    sheet: CanvasGradebook,
    students: dict[str, str],
    columns: Mapping[str, int | None],
    notes: list[str],
) -> Iterator[Extended]:
    """Each EX in a column that is an assignment's by its title, or by `columns`."""
    for name in [*record.assignments, *record.marked_exams]:
        column = columns.get(name, column_of(record[name], sheet))
        marked = [i for i, row in sheet.rows.items() if _is_excuse(row, column) and i in students]
        last, main = last_words(record[name]), record.people.main
        said = {students[i]: _excuse(record[name], last.get(main(students[i]))) for i in marked}
        found = news(record[name], CANVAS, said)
        notes += note(record[name], found)
        yield from found


def note(assignment: Assignment, given: list[Extended]) -> list[str]:
    new = [e.student for e in given if e.excused and not assignment.is_excused(e.student)]
    return [f"Excused from {assignment.name}, as in Canvas: {', '.join(new)}."] if new else []


def column_of(assignment: Assignment, sheet: CanvasGradebook) -> int | None:
    """By Canvas's number for it, if that is known, or else by its title."""
    known = [assignment.in_canvas.number] if assignment.in_canvas else []
    found = next(filter(None, map(sheet.columns_called, [*known, assignment.name])), [])
    return found[0] if len(found) == 1 else None


def _excuse(assignment: Assignment, last: Extended | None) -> Said:
    """A sheet may be older than the pull that took an excuse back."""
    if last and not last.excused and last.doubt != _TAKEN_BACK and assignment.last_pull:
        log = assignment.facts.log.of(Extended, assignment.name)
        if any(each.from_lms and each.excused and each.student == last.student for each in log):
            return {"doubt": "A sheet has EX for them, and a pull had taken that back."}
    return {"excused": True, "doubt": ""}


def _is_excuse(row: Row, column: int | None) -> bool:
    return row.raw(column).upper() == "EX"


def _unknown_columns(record: Facts, sheet: CanvasGradebook) -> list[int]:
    known = {column_of(record[name], sheet) for name in [*record.names, *record.exams]}
    return [
        i for i, title in enumerate(sheet.table.header) if is_assignment(title) and i not in known
    ]
