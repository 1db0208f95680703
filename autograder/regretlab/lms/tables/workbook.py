"""The cells of an Excel or LibreOffice workbook, as text.

The library takes memory for every empty cell between filled ones, and aborts when there is none
left. So open a Workbook only in a `capped` process.
"""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZipFile

from python_calamine import CalamineError, CellError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from regretlab.errors import RegretlabError
from regretlab.limits import MB

MAX_UNPACKED_MB = 50
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_AREA = 5_000_000  # cells, empty or not, of 32 bytes each
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]*>(?!</c>)')
# A format of percentages or fractions, in Excel's words and in LibreOffice's.
_SHARE_FORMATS = {
    "xl/styles.xml": [rb'numFmtId="(?:9|10|12|13)"', rb'formatCode="[^"]*(?:%|\?/)'],
    "content.xml": [rb'"percentage"', rb"<number:fraction"],
}


class Workbook:
    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        self._archive = ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
        parts = self._archive.infolist() if self._archive else []
        self._is_ods = any(part.filename == "content.xml" for part in parts)
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MB * MB:
            raise RegretlabError(
                f"{path.name} is above the limit of {MAX_UNPACKED_MB} MB unpacked. Save the one "
                "sheet as CSV."
            )
        try:
            self._book = load_workbook(io.BytesIO(content))
        except CalamineError:
            self._book = load_workbook(path)  # only with a suffix to go by does it give the cause
        sheets = [t for t in self._book.sheets_metadata if t.typ == SheetTypeEnum.WorkSheet]
        self.tabs = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        for place, sheet in enumerate(sheets, start=1):
            if sheet.name in self.tabs:
                self._refuse_far_cells(sheet.name, self._part(f"xl/worksheets/sheet{place}.xml"))

    def rows(self, tab: str) -> Iterator[tuple[int, list[str]]]:
        """The number and the cells of each row that is not blank, from column A to its last."""
        sheet = self._book.get_sheet_by_name(tab, load_merged_cells=not self._is_ods)
        margin = [""] * (sheet.start[1] if sheet.start else 0)
        # A cell that is merged down a column stands in each of those rows.
        merged = () if self._is_ods else sheet.merged_cell_ranges or ()
        ends = {top: end[0] for top, end in merged if top[1] == end[1]}
        columns, above = {column for _, column in ends}, dict[int, tuple[int, str]]()
        lines: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for line, values in enumerate(lines):
            if values.count("") == len(values):
                continue
            cells = margin + list(map(_text, values))
            for column in columns.intersection(range(len(cells))) if columns else ():
                if (line, column) in ends:
                    above[column] = ends[line, column], cells[column]
                elif column in above and line <= above[column][0]:
                    cells[column] = above[column][1]
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield line + 1, cells

    def may_hide_shares(self) -> bool:
        """True too if its formats cannot be seen, as in .xls."""
        for name, formats in _SHARE_FORMATS.items():
            if styles := self._part(name):
                return any(re.search(each, styles) for each in formats)
        return True

    def _part(self, name: str) -> bytes:
        return (
            self._archive.read(name) if self._archive and name in self._archive.namelist() else b""
        )

    def _refuse_far_cells(self, tab: str, xml: bytes) -> None:
        """The cap would stop these too, but could not name them."""
        last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(xml)}
        cells = [(_column_number(column), int(row)) for column, row in last_rows.items()]
        rightmost = max(cells, default=(0, 0))
        lowest = max(cells, key=lambda cell: cell[::-1], default=(0, 0))
        if rightmost[0] * lowest[1] > _MAX_AREA:
            names = " and ".join(cell_name(*cell) for cell in sorted({lowest, rightmost}))
            raise RegretlabError(
                f"{self._path.name}, tab {tab!r}: there is something as far out as {names}, if "
                "only a space. Delete what is stray, or copy the table to a new workbook."
            )


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _XLS))


def cell_name(column: int, row: int) -> str:
    """A1 for (1, 1)."""
    letters = ""
    while column:
        column, place = divmod(column - 1, 26)
        letters = ascii_uppercase[place] + letters
    return f"{letters}{row}"


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15G}"
    if isinstance(value, bool):
        return str(value).upper()
    return value.value if isinstance(value, CellError) else str(value)
