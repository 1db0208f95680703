"""Read a sheet of marks: a quiz's key, one's own list, or Gradescope's, Canvas's or Moodle's."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.lms import canvas
from regretlab.lms.lists.mark_columns import Columns
from regretlab.lms.lists.naming import Naming
from regretlab.lms.lists.titles import WHO
from regretlab.lms.tables.numbers import readings
from regretlab.lms.tables.table import Row, Table, plain
from regretlab.record.standing import Record

_BLANK = ("", "na", "abs", "absent", "missing", "notyetgraded")
_EXCUSED = ("ex", "exc", "excused")
_PAPER = re.compile(r"(\S+) #[0-9A-F]{4}-[0-9A-F]{4}")
_SUMMARY = re.compile(
    "(?:class|overall|group)?(?:average|mean|median)|max|min|minimum|highest|lowest|count|total"
    "|stdd?ev|standarddeviation"
)
_LARGEST_SHARE = 1.5  # with extra credit
_FAULTS_SHOWN = 10


@dataclass
class Marks:
    column: str  # its title
    out_of: float
    given: dict[str, float | None] = field(default_factory=dict)  # None excuses
    blank: set[str] = field(default_factory=set)
    passed_over: list[str] = field(default_factory=list)  # rows of nobody in the class


def read_marks(
    record: Record, name: str, path: Path, out_of: float | None, title: str | None = None
) -> Marks:
    """Every row is taken, or none. With no `out_of`, it is the sheet's, or the exam's so far."""
    table = Table.read(path, WHO, name)
    who = Naming(table, record.people)
    if not who.columns:
        raise RegretlabError(
            f"{path.name} has no column called 'student'. Its first row must name the columns, and "
            f"has: {', '.join(map(repr, table.filled[0].texts))}."
        )
    columns, exam = Columns(table, who), record.exams.get(name)
    others = [*record.names, *record.exams.keys() - {name}]
    table.require_a_class(len(columns.rows))
    column = columns.titled(title) if title else columns.of_exam(name, others)
    # Gradescope gives the points so far of a script whose marking is not finished.
    status = table.column("Status")
    cells = [
        (row, "" if row.text(status) == "Ungraded" else row.text(column)) for row in columns.rows
    ]
    figures = [min(values.values()) for _, cell in cells if (values := readings(cell))]
    boxes = _boxes(table, name)
    is_by_box = boxes and not (exam and exam.out_of) and max(figures, default=0) <= boxes
    stated = columns.maximum(column) or (boxes if is_by_box else None)
    if out_of and stated and out_of != stated:
        other_way = f" For another scale, call that column 'mark /{out_of:g}'." if boxes else ""
        raise RegretlabError(
            f"In {path.name}, {columns.header[column]!r} is out of {stated:g}, and not {out_of:g}. "
            f"Give --out-of {stated:g}; its weight is set in regretlab.toml.{other_way}"
        )
    if not (out_of := out_of or stated or (exam and exam.out_of) or None):
        raise RegretlabError(f"{path.name} does not say what its marks are out of. Give --out-of.")
    if table.may_hide_shares and out_of > 1 and any(0 < each <= _LARGEST_SHARE for each in figures):
        raise RegretlabError(
            f"{path.name} may have marks such as 85% or 17/20, which a workbook holds as 0.85. "
            "Save it as a CSV file, which has the cells as they are shown."
        )
    marks = Marks(columns.header[column], out_of)
    _take(marks, table, who, cells, columns.is_percent(column))
    return marks


def _take(
    marks: Marks, table: Table, who: Naming, cells: list[tuple[Row, str]], in_percent: bool
) -> None:
    faults, lines = [], dict[str, int]()
    for row, cell in cells:
        try:
            if _has_no_mark(row, cell, who):
                if student := who.known(row):
                    marks.blank.add(student)
                elif who.label(row):
                    marks.passed_over.append(who.label(row))
            elif who.label(row) or readings(cell):
                student, mark = who.student(row), _mark(cell, marks.out_of, in_percent)
                if marks.given.setdefault(student, mark) != mark:
                    raise RegretlabError(f"{student} has another mark on line {lines[student]}.")
                lines[student] = row.line
        except RegretlabError as fault:
            faults.append(str(table.fault(row, str(fault))))
            if len(faults) == _FAULTS_SHOWN:
                break
    if faults:
        raise RegretlabError("Nothing was recorded. " + "\n  ".join(faults))
    if not marks.given:
        raise RegretlabError(f"{table.path.name} has no marks in {marks.column!r}. Fill them in.")
    marks.blank -= marks.given.keys()


def _has_no_mark(row: Row, cell: str, who: Naming) -> bool:
    if plain(cell) in _BLANK and not cell.startswith(("#", "?")):
        return True
    is_summary = _SUMMARY.fullmatch(plain(row.texts[0])) and not who.known(row)
    return bool(is_summary) or canvas.TEST_STUDENT in row.texts


def _mark(cell: str, out_of: float, in_percent: bool) -> float | None:
    if plain(cell) in _EXCUSED:
        return None
    figure, _, most = cell.partition("/")
    scale = out_of / 100 if cell.endswith("%") or (in_percent and not most) else 1
    values = {value * scale for value in readings(figure.removesuffix("%").lstrip("-−")).values()}
    if not values or (most and out_of not in readings(most).values()):
        raise RegretlabError(
            f"{cell!r} is not a mark out of {out_of:g}. Write a number, EX to excuse, or nothing."
        )
    # Of the two readings of 1,250, only one is likely to be in range.
    fitting = [value for value in values if round(value, 6) <= out_of]
    if not fitting or cell.startswith(("-", "−")):
        raise RegretlabError(f"{cell} is not between 0 and {out_of / scale:g}.")
    if len(fitting) > 1:
        raise RegretlabError(f"{cell} could be {min(fitting):g} or {max(fitting):g}. Write which.")
    return round(fitting[0], 6)


def _boxes(table: Table, name: str) -> int:
    """How many questions it has, if it is a quiz's key. Each is worth a point."""
    paper = table.column("paper")
    quizzes = {key[1] for row in table.filled[1:] if (key := _PAPER.fullmatch(row.text(paper)))}
    if others := quizzes - {name}:
        raise RegretlabError(f"{table.path.name} is the key of {min(others)}. Record it as that.")
    return sum(title.startswith("box ") for title in table.header) if quizzes else 0
