"""Read a sheet however it was saved, and write it as the CSV that Canvas and Moodle take."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_bytes
from python_calamine import CalamineError, load_workbook

from regretlab.errors import RegretlabError
from regretlab.limits import MB

MAX_MB, MAX_WORKBOOK_MB, MAX_UNPACKED_MB = 20, 5, 50
MAX_ROWS, MAX_COLUMNS = 100_000, 16_384
BOM = "\ufeff"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Offered every encoding, the library takes a few Western names for another alphabet's.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # rows
_SUMMARIES = ("total", "totals", "grandtotal", "average", "mean", "median", "count")
_NUMBERS = {  # by decimal mark
    ".": re.compile(r"([0-9]{0,15}|[1-9][0-9]{0,2}(?:[, '’][0-9]{3}){1,4})(?:\.([0-9]+))?"),
    ",": re.compile(r"([0-9]{0,15}|[1-9][0-9]{0,2}(?:[. '’][0-9]{3}){1,4})(?:,([0-9]+))?"),
}
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?E[+-][0-9]{2}")
# A format of percentages or fractions, in Excel's words and in LibreOffice's.
_SHARE_FORMAT = re.compile(
    rb'numFmtId="(?:9|10|12|13)"|formatCode="[^"]*(?:%|\?/)|"percentage"|<number:fraction'
)
_KEPT_AS_TEXT = re.compile(r'="(.*)"')  # how Canvas stops Excel from changing a cell


@dataclass
class Row:
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        """The cell with its spacing tidied; empty if there is no such column."""
        if column is None or column >= len(self.cells):
            return ""
        cell = " ".join(unicodedata.normalize("NFC", self.cells[column]).split())
        return match[1] if (match := _KEPT_AS_TEXT.fullmatch(cell)) else cell

    def identifier(self, column: int | None) -> str:
        """Without the decimals that a spreadsheet adds. Empty if it has rounded the digits away."""
        text = re.sub(r"^([0-9]+)[.,]0+$", r"\1", self.text(column))
        return "" if _SCIENTIFIC.fullmatch(text) else text

    def put(self, column: int, text: str) -> None:
        self.cells += [""] * (column + 1 - len(self.cells))
        self.cells[column] = text

    @property
    def texts(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, map(self.text, range(len(self.cells)))))


@dataclass
class Table:
    """`filled` is the header and the rows below it, without empty rows or totals."""

    path: Path
    filled: list[Row]
    separator: str = ","
    newline: str = "\r\n"
    bom: str = ""
    tabs: Sequence[str] = ()  # of a workbook: this one, and any with as likely a header
    may_hide_shares: bool = False  # whether a cell that is read as 0.85 may be shown as 85%

    @classmethod
    def read(cls, path: Path, titles: Sequence[str] = ()) -> "Table":
        """The header is the row with most of these `titles`, or else with most cells."""
        known = set(map(plain, titles))
        table = _workbook(path, known) if path.suffix.lower() in WORKBOOKS else _csv(path, known)
        if len(table.filled) > MAX_ROWS:
            raise RegretlabError(f"{path.name} is above the limit of {MAX_ROWS:,} rows.")
        if any(len(row.cells) > MAX_COLUMNS for row in table.filled):
            raise RegretlabError(f"{path.name} is above the limit of {MAX_COLUMNS:,} columns.")
        if not table.filled:
            raise RegretlabError(f"{path.name} is empty. Download it again.")
        del table.filled[: _header(table.filled, known)[1]]
        while table.filled[1:] and _is_summary(table.filled[-1]):
            table.filled.pop()
        for row in table.filled:
            if "".join(row.cells[len(table.header) :]).strip():
                raise table.fault(
                    row, "there are more cells than columns. Give each a title, or remove it."
                )
        return table

    @cached_property
    def header(self) -> list[str]:
        return list(map(self.filled[0].text, range(len(self.filled[0].cells))))

    def column(self, title: str) -> int | None:
        found = [i for i, ours in enumerate(self.header) if plain(ours) == plain(title)]
        if len(found) > 1:
            raise RegretlabError(f"{self.path.name} has two columns called {title!r}. Keep one.")
        return found[0] if found else None

    @cached_property
    def decimal_mark(self) -> str:
        """The one that its numbers use; empty if they show neither, or both."""
        cells = {cell for row in self.filled[1:] for cell in row.cells if len(cell) < 40}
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

    def end_after(self, is_entry: Callable[[Row], object]) -> None:
        """Drop the notes below the last entry."""
        last = max((i for i, row in enumerate(self.filled) if i and is_entry(row)), default=None)
        self.filled = self.filled[: last and last + 1]

    def drop_columns(self, columns: set[int]) -> None:
        for row in self.filled:
            row.cells = [cell for index, cell in enumerate(row.cells) if index not in columns]
        del self.header

    def fault(self, row: Row, problem: str) -> RegretlabError:
        return RegretlabError(f"{self.path.name}, line {row.line}: {problem}")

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


def number(cell: str) -> float | None:
    """With a decimal point or comma. One that could be read both ways is refused."""
    values = sorted(set(readings(cell).values()))
    if values[1:]:
        raise RegretlabError(
            f"{cell!r} could be {values[0]:g} or {values[1]:g}. Write it with no separator of "
            "thousands, and with at most two decimals."
        )
    return values[0] if values else None


def decimal_mark(cell: str) -> str:
    """Empty unless the cell is a number that shows which it uses."""
    marks = list(readings(cell))
    return marks[0] if len(marks) == 1 else ""


def readings(cell: str) -> dict[str, float]:
    """Its value under each decimal mark that fits. Empty if it is no number."""
    cell = " ".join(unicodedata.normalize("NFKC", cell).split())
    if _SCIENTIFIC.fullmatch(cell):
        return {"," if "," in cell else ".": float(cell.replace(",", "."))}
    matches = {mark: form.fullmatch(cell) for mark, form in _NUMBERS.items() if cell}
    return {
        mark: float(f"0{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}")
        for mark, match in matches.items()
        if match
    }


def _csv(path: Path, titles: set[str]) -> Table:
    content = _content(path, MAX_MB)
    decoded = from_bytes(content, cp_isolation=_ENCODINGS).best()
    if decoded is None:
        raise RegretlabError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as "
            '"CSV UTF-8", or as an .xlsx workbook.'
        )
    text = str(decoded)

    def likelihood(separator: str) -> tuple[tuple[int, int], int]:
        rows = _rows(path, text[:100_000], separator, strict=False)
        likeness, place = _header(list(islice(rows, _HEADER_WITHIN)), titles)
        return likeness, -place  # decimal commas split the rows below a header, but not that

    separator = max(_SEPARATORS, key=likelihood)
    rows = list(islice(_rows(path, text, separator, strict=True), MAX_ROWS + 1))
    bom = BOM if content.startswith(codecs.BOM_UTF8) else ""
    return Table(path, rows, separator, "\r\n" if "\r\n" in text else "\n", bom)


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)
    try:
        yield from (Row(reader.line_num, cells) for cells in reader if "".join(cells).strip())
    except csv.Error as error:
        raise RegretlabError(
            f"{path.name}, line {reader.line_num}: this is not valid CSV ({error}). Mend its "
            "quotation marks, or download it again."
        ) from None


def _workbook(path: Path, titles: set[str]) -> Table:
    """The sheet with the likeliest header."""
    content, may_hide_shares = _content(path, MAX_WORKBOOK_MB), True
    with suppress(BadZipFile), ZipFile(io.BytesIO(content)) as archive:  # .xls is not packed
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * MB:
            raise RegretlabError(
                f"{path.name} is above the limit of {MAX_UNPACKED_MB} MB unpacked. Save the one "
                "sheet as CSV."
            )
        styles = {"xl/styles.xml", "content.xml"}.intersection(archive.namelist())
        may_hide_shares = any(_SHARE_FORMAT.search(archive.read(name)) for name in styles)
    try:
        book = load_workbook(io.BytesIO(content))
        pages = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        sheets = {page.name: _sheet(page.iter_rows()) for page in pages}
    except CalamineError as error:
        raise RegretlabError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again, with no password."
        ) from None
    likeness = {name: _header(rows, titles)[0] for name, rows in sheets.items()}
    tabs = [name for name in sheets if likeness[name] == max(likeness.values())]
    return Table(path, sheets[tabs[0]] if tabs else [], tabs=tabs, may_hide_shares=may_hide_shares)


def _sheet(lines: Iterable[Sequence[object]]) -> list[Row]:
    def text(value: object) -> str:
        return f"{value:.15g}" if isinstance(value, float) else str(value)

    rows = (Row(line, list(map(text, values))) for line, values in enumerate(lines, start=1))
    return list(islice((row for row in rows if any(row.cells)), MAX_ROWS + 1))


def _content(path: Path, most_mb: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(most_mb * MB + 1)
    if len(content) > most_mb * MB:
        raise RegretlabError(f"{path.name} is above the limit of {most_mb} MB. Is it the sheet?")
    return content


def _header(rows: list[Row], titles: set[str]) -> tuple[tuple[int, int], int]:
    """How like a header the likeliest of the first rows is, and its place."""

    def likeness(row: Row) -> tuple[int, int]:
        known = len(titles & set(map(plain, row.texts)))
        # A student's row can be fuller than the header, and can say "student".
        return known, min(len(row.texts), 2) if known else len(row.texts)

    places = ((likeness(row), place) for place, row in enumerate(rows[:_HEADER_WITHIN]))
    return max(places, key=lambda found: found[0], default=((0, 0), 0))


def _is_summary(row: Row) -> bool:
    label, *rest = row.texts or [""]
    return plain(label) in (*_SUMMARIES, "") and all(readings(c) or c[0] in "=#" for c in rest)
