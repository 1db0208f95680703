"""Write one assignment's marks into the instructor's own sheet, and no other cell."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from regretlab.errors import RegretlabError
from regretlab.lms.canvas import ONE_MARK_A_GROUP, TEST_STUDENT, TWO_PENALTIES
from regretlab.lms.matching import handed_in, students_of
from regretlab.lms.sheet import Column, Sheet
from regretlab.lms.tables.numbers import readings
from regretlab.plurals import some
from regretlab.record.decisions import CANVAS, MOODLE, InCanvas
from regretlab.record.facts import Assignment
from regretlab.record.standing import Record, Standings
from regretlab.record.waits import Waiting

_NOT_TO_BE_GRADED = ("EX", "N/A")  # Canvas: excused, or not assigned to this student
_MOODLE_UPLOAD = [
    "If Moodle has a grade or a feedback file for any of them already, fill in a fresh worksheet, "
    'and tick "Allow updating records that have been modified more recently in Moodle" on the '
    "upload's page. Otherwise it may skip their rows in silence.",
    "On that page, choose the semicolon as the separator.",
]


@dataclass
class Filled:
    """What an export did with one assignment. `blank` lists students under the reason."""

    assignment: str
    place: str = ""
    written: int = 0
    blank: dict[str, list[str]] = field(default_factory=dict)
    not_current: dict[str, str] = field(default_factory=dict)  # figures that the sheet keeps
    notes: list[str] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)

    def leave_blank(self, student: str, reason: str) -> None:
        self.blank.setdefault(reason, []).append(student)


def fill(
    record: Record,
    sheet: Sheet,
    column: Column,
    standings: Standings,
    partial: bool,
    scale: bool | None,
) -> Filled:
    maximum = sheet.table.number(column.points)
    factor = _factor(sheet, column, standings, scale)
    point = sheet.decimal_mark(column)
    filled = Filled(standings.assignment, column.title, waiting=standings.waiting)
    students = students_of(record, sheet, standings, filled.notes)
    if factor != 1:
        filled.notes.append(f"Marks are scaled from {standings.max_score:g} to {maximum:g} points.")
    for person in (each for each in sheet.people.values() if each.name != TEST_STUDENT):
        row, student = sheet.rows[person.id], students.get(person.id, "")
        standing, before = standings.of(student), row.text(column.index)
        who, score = student or str(person), standing.score(partial)
        if before.upper() in _NOT_TO_BE_GRADED:
            filled.leave_blank(who, f"{before} in the sheet")
        elif sheet.is_locked(person.id):
            filled.leave_blank(who, f"locked in {sheet.lms}")
        elif standing.excused and sheet.lms == CANVAS:
            row.put(column.index, "EX")
            filled.written += 1
        elif score is None:
            filled.leave_blank(who, standing.status)
        else:
            mark = round(score * factor, 2)
            if sheet.lms == MOODLE and maximum is not None and mark > maximum:
                filled.notes.append(f"{who} earned {mark:g}, but Moodle takes {maximum:g} at most.")
                mark = maximum
            if before and mark not in readings(before).values():
                filled.notes.append(f"{who} had {before} in the sheet, and now has {mark:g}.")
            row.put(column.index, f"{mark:.2f}".replace(".", point))
            filled.written += 1
        if score is None and readings(row.text(column.index)):
            filled.not_current[who] = f"{before} ({standing.reasons or standing.status})"
    if sheet.lms == CANVAS:
        cells = {s: sheet.rows[id_].text(column.index) for id_, s in students.items()}
        filled.notes += _what_canvas_changes(record[standings.assignment], cells)
    else:
        filled.notes += _MOODLE_UPLOAD[: 2 if sheet.table.separator == ";" else 1]
    for student in sorted(handed_in(standings) - {*students.values()}):
        filled.leave_blank(student, "no row in the sheet")
    return filled


def _what_canvas_changes(assignment: Assignment, cells: dict[str, str]) -> Iterator[str]:
    """What it would do to these marks, by student, once they are uploaded."""
    known, teams = assignment.in_canvas or InCanvas(""), defaultdict[str, dict[str, str]](dict)
    if known.deducts and assignment.facts.policy.penalises:
        yield TWO_PENALTIES
    for student, cell in cells.items():
        account = assignment.accounts.get(student)
        team = account.team if known.marks_groups and account else assignment.team(student)[0]
        if team and known.marks_groups is not False and cell.upper() not in _NOT_TO_BE_GRADED:
            teams[team][student] = cell or "no mark"
    differing = [
        ", ".join(f"{student} {cell}" for student, cell in sorted(own.items()))
        for own in teams.values()
        if len(set(own.values())) > 1
    ]
    if differing:
        yield f"Partners' marks differ: {some(differing)}. {ONE_MARK_A_GROUP}"


def _factor(sheet: Sheet, column: Column, standings: Standings, scale: bool | None) -> float:
    theirs, ours = sheet.table.number(column.points), standings.max_score
    if scale is False or theirs == round(ours, 2):
        return 1
    if not theirs or not ours:
        raise RegretlabError(
            f"{standings.assignment} is out of {ours:g}, but the points possible for "
            f"{column.title!r} in {sheet.name} are {column.points or 'not given'}. Set them in "
            f"{sheet.lms}, or give --no-scale to write the points as they are."
        )
    if scale is None:
        raise RegretlabError(
            f"{standings.assignment} is out of {ours:g}, but {column.title!r} in {sheet.name} is "
            f"out of {theirs:g}. Give --scale to convert the marks, or --no-scale to leave them."
        )
    return theirs / ours
