"""Read a sheet however it was saved, and write it as the CSV that Canvas and Moodle take."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, starmap, takewhile
from operator import not_
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.limits import MB
from regretlab.lms.tables.capped import CPU_SECONDS, MEMORY_MB, Crashed, OverCap, capped
from regretlab.lms.tables.decoding import decode
from regretlab.lms.tables.numbers import SCIENTIFIC, decimal_mark, number, readings
from regretlab.lms.tables.workbook import Workbook, cell_name, is_workbook

MAX_MB, MAX_WORKBOOK_MB = 12, 5
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 20_000, 1_000, 1_000_000
MAX_STUDENTS = 3_000
BOM = "\ufeff"
_MAX_LINES = 2**20  # Excel may save every empty row that it has
_MAX_ROW_MB = 1
_LONGEST_NAME = 100  # normalising a longer cell can take quadratic time
_ENOUGH_VALUES = 20_000  # to tell a decimal mark by
_SEPARATORS = ",;\t|"
_HEADER_WITHIN, _SUMMARIES_WITHIN = 30, 10  # rows
_SUMMARIES = ("total", "totals", "grandtotal", "average", "mean", "median", "count")
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|style|body|div|table)", re.IGNORECASE)
_STATED_SEPARATOR = re.compile(rf"sep=([{_SEPARATORS}])(?=[\r\n])")  # a first line, for Excel
_KEPT_AS_TEXT = re.compile(r'="(.*)"')  # how Canvas stops Excel from changing a cell


@dataclass
class Row:
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        """The cell with its spacing tidied; empty if there is no such column."""
        if column is None or column >= len(self.cells):
            return ""
        cell = " ".join(self.cells[column].split())
        if len(cell) <= _LONGEST_NAME:
            cell = unicodedata.normalize("NFC", cell)
        return match[1] if (match := _KEPT_AS_TEXT.fullmatch(cell)) else cell

    def raw(self, column: int | None) -> str:
        """As `text`, but only trimmed: it keeps line breaks, and costs less in a wide sheet."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].strip()

    def identifier(self, column: int | None) -> str:
        """Without what a spreadsheet or a footnote adds. Empty if its digits are rounded away."""
        text = re.sub(r"^([0-9]+)[.,]0+$", r"\1", self.text(column).lstrip("'").rstrip("*†"))
        return "" if SCIENTIFIC.fullmatch(text) else text

    def put(self, column: int, text: str) -> None:
        self.cells += [""] * (column + 1 - len(self.cells))
        self.cells[column] = text

    @property
    def texts(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, (self.text(i) for i, cell in enumerate(self.cells) if cell)))


@dataclass
class Table:
    """`filled` is the header and the rows below it, without empty rows or totals."""

    path: Path
    filled: list[Row]
    separator: str = ","
    newline: str = "\r\n"
    bom: str = ""
    may_hide_shares: bool = False  # whether a cell that is read as 0.85 may be shown as 85%

    @classmethod
    def read(cls, path: Path, titles: Sequence[str] = (), tab: str = "") -> "Table":
        """The header is the row with most of these `titles`, or else with most cells.

        If several tabs of a workbook have such a header, one must be called `tab`.
        """
        known = set(map(plain, titles))
        with path.open("rb") as file:
            content = file.read(MAX_MB * MB + 1)
        most_mb = MAX_WORKBOOK_MB if is_workbook(content) else MAX_MB
        if len(content) > most_mb * MB:
            raise RegretlabError(
                f"{path.name} is above the limit of {most_mb} MB. Is it the sheet?"
            )
        table = (
            _workbook(path, content, known, tab)
            if is_workbook(content)
            else _csv(path, content, known)
        )
        if not table.filled:
            raise RegretlabError(f"{path.name} is empty. Download it again.")
        del table.filled[: _header(table.filled, known)[1]]
        for place in reversed(range(1, len(table.filled))[-_SUMMARIES_WITHIN:]):
            if _is_summary(table.filled[place]):
                del table.filled[place]
            elif len(table.filled[place].texts) > 1:  # a footnote may follow the totals
                break
        for row in table.filled:
            if "".join(row.cells[len(table.header) :]).strip():
                raise table.fault(
                    row, "there are more cells than columns. Give each a title, or remove it."
                )
        return table

    @cached_property
    def header(self) -> list[str]:
        return list(map(self.filled[0].text, range(len(self.filled[0].cells))))

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        """By plain title."""
        columns: dict[str, list[int]] = {}
        for index, title in enumerate(self.header):
            columns.setdefault(plain(title), []).append(index)
        return columns

    def column(self, title: str) -> int | None:
        found = self._columns.get(plain(title), [])
        if len(found) > 1:
            raise RegretlabError(f"{self.path.name} has two columns called {title!r}. Keep one.")
        return found[0] if found else None

    def columns(self, titles: Iterable[str]) -> list[int]:
        """All that have any of these titles, in the order of the titles."""
        return [index for title in titles for index in self._columns.get(plain(title), ())]

    @cached_property
    def decimal_mark(self) -> str:
        """The one that its numbers use; empty if they show neither, or both."""
        cells: set[str] = set()
        for row in self.filled[1:]:
            cells.update(row.cells)
            if len(cells) > _ENOUGH_VALUES:
                break
        marks = {mark for cell in cells if (mark := decimal_mark(cell))}
        return marks.pop() if len(marks) == 1 else ""

    def number(self, cell: str) -> float | None:
        """As `number`, but the sheet's other numbers may tell what 1,000 means."""
        try:
            return number(cell)
        except RegretlabError as doubt:
            if not self.decimal_mark:
                raise RegretlabError(f"In {self.path.name}, {doubt}") from None
            return readings(cell)[self.decimal_mark]

    def require_a_class(self, students: int) -> None:
        if students > MAX_STUDENTS + _SUMMARIES_WITHIN:  # a few rows are nobody's
            raise RegretlabError(
                f"{self.path.name} is above the limit of {MAX_STUDENTS:,} students, or rows for "
                "one assignment. Is it this class's alone?"
            )

    def repeats_header(self, row: Row) -> bool:
        """As where two sheets were pasted together."""
        return all(row.text(index) == title for index, title in enumerate(self.header))

    def end_after(self, is_entry: Callable[[Row], object]) -> None:
        """Drop the notes below the last entry."""
        last = max((i for i, row in enumerate(self.filled) if i and is_entry(row)), default=None)
        self.filled = self.filled[: last and last + 1]

    def drop_columns(self, columns: set[int]) -> None:
        for row in self.filled:
            row.cells = [cell for index, cell in enumerate(row.cells) if index not in columns]
        for cached in ("header", "_columns"):
            vars(self).pop(cached, None)

    def fault(self, row: Row, problem: str) -> RegretlabError:
        return RegretlabError(f"{self.path.name}, line {row.line}: {problem}")

    @contextmanager
    def at(self, row: Row) -> Iterator[None]:
        try:
            yield
        except RegretlabError as error:
            raise self.fault(row, str(error)) from None

    def to_text(self) -> str:
        width = len(self.header)
        rows = ((row.cells + [""] * width)[:width] for row in self.filled)
        separator = ";" if self.separator == ";" else ","  # the two that both take back
        return self.bom + csv_text(rows, separator, self.newline)


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",", newline: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()


def as_text(cell: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def plain(title: str) -> str:
    """Only the letters and digits, so that "PS1: Bandits" is ps1_bandits."""
    return "".join(filter(str.isalnum, title.casefold()))


def _csv(path: Path, content: bytes, titles: set[str]) -> Table:
    text, separators = decode(path, content), _SEPARATORS
    if _MARKUP.match(text):
        raise RegretlabError(
            f"{path.name} is a web page or XML, whatever its name says. If a spreadsheet opens it, "
            'save it from there as "CSV UTF-8". Otherwise download it again.'
        )
    if stated := _STATED_SEPARATOR.match(text):
        text, separators = text[stated.end() :], stated[1]

    def likelihood(separator: str) -> tuple[tuple[int, int], int]:
        rows = _rows(path, text[:100_000], separator, strict=False)
        likeness, place = _header(list(islice(rows, _HEADER_WITHIN)), titles)
        return likeness, -place  # decimal commas split the rows below a header, but not that

    separator = max(separators, key=likelihood)
    rows = _within_limits(path.name, _rows(path, text, separator, strict=True))
    bom = BOM if content.startswith(codecs.BOM_UTF8) else ""
    return Table(path, rows, separator, "\r\n" if "\r\n" in text else "\n", bom)


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    row_size = 0

    def lines() -> Iterator[str]:
        nonlocal row_size
        for count, line in enumerate(io.StringIO(text, newline=""), start=1):
            row_size += len(line)  # measured first, as its cells can take 30 times as much
            if row_size > _MAX_ROW_MB * MB:
                raise _above(f"{path.name}, line {count}", f"{_MAX_ROW_MB} MB in a row")
            if count > _MAX_LINES:
                raise _above(path.name, f"{_MAX_LINES:,} lines")
            yield line

    reader = csv.reader(lines(), delimiter=separator, strict=strict)
    try:
        for cells in reader:
            row_size = 0
            if "".join(cells).strip():
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise RegretlabError(
            f"{path.name}, line {reader.line_num}: this is not valid CSV ({error}). Mend its "
            "quotation marks, or download it again."
        ) from None


def _workbook(path: Path, content: bytes, titles: set[str], tab: str) -> Table:
    try:
        return capped(partial(_likeliest_tab, path, content, titles, tab))
    except OverCap:
        raise RegretlabError(
            f"{path.name} takes over {MEMORY_MB} MB or {CPU_SECONDS} seconds to read. The usual "
            "cause is a stray cell far out on some tab: Ctrl+End goes there. Delete it, or copy "
            "the table to a new workbook. Save a very large table as CSV."
        ) from None
    except Crashed as cause:
        raise RegretlabError(
            f"{path.name} cannot be read as a workbook ({cause}). Save the sheet as .xlsx with no "
            'password, or as "CSV UTF-8".'
        ) from None


def _likeliest_tab(path: Path, content: bytes, titles: set[str], wanted: str) -> Table:
    book = Workbook(path, content)
    likeness = {
        tab: _header(list(starmap(Row, islice(book.rows(tab), _HEADER_WITHIN))), titles)[0]
        for tab in book.tabs
    }
    best = max(likeness.values(), default=(0, 0))
    tabs = [t for t, own in likeness.items() if own == best or own[0] >= max(best[0] - 1, 2)]
    if not tabs or not best[1]:
        return Table(path, [])
    tabs = [tab for tab in tabs if plain(tab) == plain(wanted)][:1] or tabs
    if len(tabs) > 1:
        raise RegretlabError(
            f"{path.name} has several tabs that could be meant: {', '.join(map(repr, tabs))}. Put "
            "the rows that count on one, and save that alone."
        )
    rows = _within_limits(f"{path.name}, tab {tabs[0]!r}", starmap(Row, book.rows(tabs[0])))
    width = max((len(row.cells) for row in rows), default=0)
    margin = min((len(list(takewhile(not_, row.cells))) for row in rows), default=0)
    for row in rows:
        row.cells = row.cells[margin:] + [""] * (width - len(row.cells))
    return Table(path, rows, may_hide_shares=book.may_hide_shares())


def _within_limits(where: str, rows: Iterable[Row]) -> list[Row]:
    kept: list[Row] = []
    width = characters = 0
    for row in rows:
        if "".join(row.cells[MAX_COLUMNS:]).strip():
            column = max(i for i, cell in enumerate(row.cells, start=1) if cell.strip())
            raise _above(f"{where}, cell {cell_name(column, row.line)}", f"{MAX_COLUMNS:,} columns")
        row.cells = row.cells[:MAX_COLUMNS]
        kept.append(row)
        if len(row.cells) > width:
            width, widest = len(row.cells), row
        characters += len("".join(row.cells))
        if len(kept) > MAX_ROWS:
            raise _above(where, f"{MAX_ROWS:,} rows")
        if len(kept) * width > MAX_CELLS:
            rightmost = cell_name(width, widest.line)
            raise _above(f"{where}, which reaches cell {rightmost},", f"{MAX_CELLS:,} cells")
        if characters > MAX_MB * MB:  # a workbook keeps one copy of a text that many cells have
            raise _above(where, f"{MAX_MB} MB of text")
    return kept


def _above(what: str, limit: str) -> RegretlabError:
    return RegretlabError(f"{what} is above the limit of {limit}. Delete what is not needed.")


def _header(rows: list[Row], titles: set[str]) -> tuple[tuple[int, int], int]:
    """How like a header the likeliest of the first rows is, and its place."""

    def likeness(row: Row) -> tuple[int, int]:
        texts = row.texts
        known = len(titles & set(map(plain, texts)))
        # A student's row can be fuller than the header, and can say "student".
        return known, min(len(texts), 2) if known else len(texts)

    places = ((likeness(row), place) for place, row in enumerate(rows[:_HEADER_WITHIN]))
    return max(places, key=lambda found: found[0], default=((0, 0), 0))


def _is_summary(row: Row) -> bool:
    label, *rest = row.texts or [""]
    return plain(label) in (*_SUMMARIES, "") and all(readings(c) or c[0] in "=#" for c in rest)
