"""Read a sheet of marks: a quiz's key, one's own list, or Gradescope's, Canvas's or Moodle's."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.lms import canvas, naming
from regretlab.lms.table import Row, Table, plain, readings
from regretlab.record.standing import Record

_WORDS = ("marks", "mark", "score", "grade", "points", "total", "result")
_MOST = ("max points", "max score", "maximum grade", "maximum", "out of")
_BLANK = ("", "na", "abs", "absent", "missing", "notyetgraded")
_EXCUSED = ("ex", "exc", "excused")
_TITLE = re.compile(
    r"(?:(?:Quiz|Assignment): )?(?P<title>.*?)\s*(?: \((?:[0-9]+|Real)\)"
    r"|\(?(?:/|\bout of|\bmax\.?) ?(?P<most>[0-9.,]+)\)?|\((?P<points>[0-9.,]+) (?:points|pts)\))?",
    re.IGNORECASE,
)
_FAULTS_SHOWN = 10


@dataclass
class Marks:
    column: str  # its title
    out_of: float
    given: dict[str, float | None] = field(default_factory=dict)  # None excuses
    blank: set[str] = field(default_factory=set)
    passed_over: list[str] = field(default_factory=list)  # rows with no mark, of nobody here


def read_marks(
    record: Record, name: str, path: Path, out_of: float | None, title: str | None = None
) -> Marks:
    """Every row is taken, or none. With no `out_of`, it is the sheet's, or the exam's so far."""
    table = Table.read(path, (*naming.TITLES, *_WORDS, name, *filter(None, [title])))
    who = naming.Naming(table, record.people)
    if not who.columns:
        raise RegretlabError(
            f"{path.name} has no column called 'student'. Its first row must name the columns, and "
            f"has: {', '.join(map(repr, table.filled[0].texts))}."
        )
    _refuse_another_key(table, name)
    points = [row for row in table.filled[1:] if "pointspossible" in map(plain, row.texts)]
    rows = [row for row in table.filled[1:] if row not in points]
    titles = {i: own for i, own in enumerate(table.header) if plain(own) and i not in who.columns}
    if points or {"id", "section"} <= set(map(plain, table.header)):
        # Canvas's other columns are totals, such as "Final Score".
        titles = {i: own for i, own in titles.items() if canvas.is_assignment(own)} or titles
    others = [*record.names, *record.exams.keys() - {name}]
    column = _column(table, rows, titles, name, title, others)
    exam = record.exams.get(name)
    stated = _maximum(table, column, points, rows)
    if out_of and stated and out_of != stated:
        raise RegretlabError(
            f"{path.name} says that {table.header[column]!r} is out of {stated:g}, and not "
            f"{out_of:g}. Give --out-of {stated:g}; its weight is set in regretlab.toml."
        )
    if not (out_of := out_of or stated or (exam and exam.out_of) or None):
        raise RegretlabError(
            f"{path.name} does not say what the marks are out of. Give --out-of N."
        )
    marks, faults, lines = Marks(table.header[column], out_of), [], dict[str, int]()
    status = table.column("Status")
    for row in rows:
        # Gradescope gives the points so far of a script whose marking is not finished.
        cell = "" if row.text(status) == "Ungraded" else row.text(column)
        try:
            if _is_blank(cell) or canvas.TEST_STUDENT in row.texts:
                _note_blank(marks, who, row)
            elif who.label(row) or readings(cell):
                student, mark = who.student(row), _mark(cell, out_of)
                if marks.given.setdefault(student, mark) != mark:
                    raise RegretlabError(f"{student} has another mark on line {lines[student]}.")
                lines[student] = row.line
        except RegretlabError as fault:
            faults.append(str(table.fault(row, str(fault))))
    if faults:
        many = f"{len(faults)} rows can't be taken, such as these.\n  " * (len(faults) > 1)
        raise RegretlabError(f"Nothing was recorded. {many}" + "\n  ".join(faults[:_FAULTS_SHOWN]))
    if not marks.given:
        raise RegretlabError(f"{path.name} has no marks in {marks.column!r}. Fill them in.")
    marks.blank -= marks.given.keys()
    return marks


def _is_blank(cell: str) -> bool:
    return plain(cell) in _BLANK and not cell.startswith(("#", "?"))


def _note_blank(marks: Marks, who: naming.Naming, row: Row) -> None:
    try:
        marks.blank.add(who.student(row))
    except RegretlabError:
        marks.passed_over += filter(None, [who.label(row)])


def _mark(cell: str, out_of: float) -> float | None:
    if plain(cell) in _EXCUSED:
        return None
    figure, _, most = cell.partition("/")
    scale = out_of / 100 if cell.endswith("%") else 1
    values = {value * scale for value in readings(figure.removesuffix("%").lstrip("-−")).values()}
    if not values or (most and out_of not in readings(most).values()):
        raise RegretlabError(
            f"{cell!r} is not a mark out of {out_of:g}. Write a number, EX to excuse, or nothing."
        )
    # Of the two readings of 1,250, only one is likely to be in range.
    fitting = [value for value in values if round(value, 6) <= out_of]
    if not fitting or cell.startswith(("-", "−")):
        raise RegretlabError(f"{cell} is not between 0 and {out_of:g}.")
    if len(fitting) > 1:
        raise RegretlabError(f"{cell} could be {min(fitting):g} or {max(fitting):g}. Write which.")
    return round(fitting[0], 6)


def _column(
    table: Table,
    rows: list[Row],
    header: dict[int, str],
    name: str,
    title: str | None,
    others: list[str],
) -> int:
    """The one with that title, the exam's name or a word such as "mark"; or else the only one."""

    def subject(text: str) -> str:
        return re.sub("|".join(_WORDS), "", plain(_parts(text)["title"]))

    if title:
        tiers = [
            [i for i, own in enumerate(table.header) if own == title],
            [
                i
                for i in header
                if plain(title) in (plain(header[i]), plain(_parts(header[i])["title"]))
            ],
        ]
    else:
        strange = set(map(subject, others))
        tiers = [[i for i in header if subject(header[i]) == own] for own in (subject(name), "")]
        tiers.append([i for i in header if len(header) == 1 and subject(header[i]) not in strange])
    filled = {i for i in range(len(table.header)) if not all(_is_blank(r.text(i)) for r in rows)}
    found = next(filter(None, [*(filled.intersection(each) for each in tiers), *tiers]), ())
    if len(found) != 1:
        numeric = [i for i in header if any(readings(row.text(i)) for row in rows)]
        titles = ", ".join(repr(table.header[i]) for i in sorted(found or numeric or header))
        raise RegretlabError(
            f"Which column of {table.path.name} has the marks of {name}? Name it with --column, "
            f"out of: {titles or 'none'}."
        )
    return min(found)


def _maximum(table: Table, column: int, points: list[Row], rows: list[Row]) -> float | None:
    """What the sheet says that the column is out of."""
    title, parts = table.header[column], _parts(table.header[column])
    named = [plain(prefix + each) for prefix in (title, "") for each in _MOST]
    beside = [i for each in named for i, own in enumerate(table.header) if plain(own) == each][:1]
    cells = [parts["most"], parts["points"], *(row.text(column) for row in points)]
    cells += [row.text(i) for i in beside for row in rows]
    stated = {min(readings(cell).values()) for cell in set(cells) if cell and readings(cell)}
    if len(stated) > 1:
        raise RegretlabError(
            f"In {table.path.name}, marks are out of both {min(stated):g} and {max(stated):g}. "
            "Put them all on one scale."
        )
    return stated.pop() if stated else None


def _parts(title: str) -> dict[str, str]:
    match = _TITLE.fullmatch(title)
    assert match
    return match.groupdict("")


def _refuse_another_key(table: Table, name: str) -> None:
    paper = table.column("paper")
    for row in table.filled[1:]:
        if (key := re.fullmatch(r"(\S+) #[0-9A-F]{4}", row.text(paper))) and key[1] != name:
            raise RegretlabError(f"{table.path.name} is the key of {key[1]}. Record it as that.")
