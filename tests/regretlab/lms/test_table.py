import sys
from datetime import date, datetime, time

import pytest
from openpyxl import Workbook

from regretlab.errors import RegretlabError
from regretlab.lms.formats import read_sheet
from regretlab.lms.tables.numbers import number
from regretlab.lms.tables.table import MAX_COLUMNS, MAX_ROWS, Row, Table, csv_text
from support.lms import CANVAS, GERMAN, MOODLE, cells, write_zip

TITLE = [["RL, spring term"], ["Exported", "6 March"], []]
SAVED = {
    "Windows-1252": lambda rows: csv_text(rows).encode("cp1252"),
    "UTF-16 with tabs": lambda rows: csv_text(rows, "\t").encode("utf-16"),
    "sep=;": lambda rows: ("sep=;\r\n" + csv_text(rows, ";")).encode(),
    "title rows": lambda rows: csv_text(TITLE + rows).encode(),
    "totals": lambda rows: csv_text([*rows, [], ["Total", "410", "", "=SUM(D1:D9)"]]).encode(),
    "empty rows": lambda rows: csv_text([*rows, [""] * 30, []]).encode(),
    "no empty last cells": lambda rows: csv_text(r if r[-1] else r[:-1] for r in rows).encode(),
    "an old Mac's line ends": lambda rows: csv_text(rows).replace("\r\n", "\r").encode(),
}


@pytest.fixture
def uncapped(monkeypatch):
    """Saves starting a process."""
    monkeypatch.setattr("regretlab.lms.tables.table.capped", lambda call: call())


def workbook(path, *sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def table(tmp_path, text, *titles):
    (tmp_path / "list.csv").write_text(text)
    return Table.read(tmp_path / "list.csv", titles)


@pytest.mark.parametrize("text", [CANVAS, MOODLE, GERMAN], ids=["Canvas", "Moodle", "German"])
@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved_a_sheet_comes_back_as_the_lms_wrote_it(tmp_path, text, form):
    (tmp_path / "sheet.csv").write_bytes(SAVED[form](cells(text)))
    written = read_sheet(tmp_path / "sheet.csv").table.to_text()
    assert cells(written, ";" if form == "sep=;" else ",") == cells(text)


def test_a_workbook_gives_the_sheet_that_has_the_students(tmp_path, uncapped):
    rows = [[int(c) if c[:2] == "10" and c.isdigit() else c for c in r] for r in cells(CANVAS)]
    rows[4][0] = "Bo"  # Excel has worked out the formula
    sheet = read_sheet(workbook(tmp_path / "marks.XLSX", [["Notes"]], TITLE + rows))
    assert cells(sheet.table.to_text()) == [list(map(str, row)) for row in rows]
    assert sheet.rows["101"].line == 7


def test_a_workbooks_values_are_unambiguous_text(tmp_path, uncapped):
    values = {
        "20260001": 20260001,
        "0.3": 0.1 + 0.2,
        "1.23456789012346E+18": 1234567890123456789,
        "2026-03-06 16:05:00": datetime(2026, 3, 6, 16, 5),
        "2026-03-06": date(2026, 3, 6),
        "16:05:00": time(16, 5),
        "TRUE": True,
        "#DIV/0!": "#DIV/0!",
    }
    read = Table.read(workbook(tmp_path / "list.xlsx", [["id"], [*values.values()]]), ["id"])
    assert read.filled[1].cells == list(values)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Class list\nid\nana\nbo\n", [["id"], ["ana"], ["bo"]]),
        ("id;days\nana;1,5\n", [["id", "days"], ["ana", "1,5"]]),
        ("id,,\nana,x,y\n", [["id", "", ""], ["ana", "x", "y"]]),
        ("id,name\nmean,Mo Ean\n", [["id", "name"], ["mean", "Mo Ean"]]),
    ],
)
def test_a_short_list_is_found_by_its_titles(tmp_path, text, rows):
    assert [row.cells for row in table(tmp_path, text, "id").filled] == rows


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("15", 15), ("7,50", 7.5), (".5", 0.5), ("0,125", 0.125), ("1\u202f000,5", 1000.5)],
        *[("1,000.25", 1000.25), ("1.000,25", 1000.25), ("1,000,000", 1e6), ("1.5E+01", 15)],
        *[("B+", None), ("1.2.3", None), ("1,2.5", None), ("", None), ("nan", None)],
    ],
)
def test_numbers_take_either_decimal_mark(cell, value):
    assert number(cell) == value


def test_an_id_loses_added_decimals_and_is_dropped_once_rounded():
    row = Row(1, ["20260004.0", '="007"', "2.026E+07", "ana.0"])
    assert list(map(row.identifier, range(4))) == ["20260004", "007", "", "ana.0"]


def test_only_the_sheets_other_numbers_decide_what_1000_with_a_comma_is(tmp_path):
    assert table(tmp_path, "a;b\n1,000;8.50\n", "a").number("1,000") == 1000
    assert table(tmp_path, "a;b\n1,000;8,50\n", "a").number("1,000") == 1
    for others in ("8", "8,50;8.50"):
        with pytest.raises(RegretlabError, match="In list.csv, '1,000' could be 1 or 1000"):
            table(tmp_path, f"a;b;c\n1,000;{others}\n", "a").number("1,000")


def saved(tmp_path, content, name="list.csv"):
    (tmp_path / name).write_bytes(content)
    return Table.read(tmp_path / name, ["name"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_guessed_at(tmp_path, encoding):
    names = ["name", *(f"Student {i}" for i in range(100)), "李伟", "JosÃ©"]
    read = saved(tmp_path, "\n".join(names).encode(encoding))
    assert [row.cells[0] for row in read.filled] == names


def test_western_names_and_signs_are_read_from_windows_1252(tmp_path):
    text = (
        "O’Brien Müller-Núñez Conceição Søren Hafþór Määttä Lætitia Miloš MacÉinrí Gal·la Mª "
        "Nº 1º 20°C 5\xa0€ – “café” good—but ¿Qué? R² ½ µs"
    )
    assert saved(tmp_path, f"name\n{text}".encode("cp1252")).filled[1].cells == [text]


@pytest.mark.parametrize(
    "name",
    [
        *(name.encode("cp1250") for name in ("Michał", "Dvořák", "Gergő", "Babić", "Ştefan")),
        *("Иван".encode("cp1251"), "Ayşe".encode("cp1254"), "José".encode("mac_roman")),
        *("佐藤".encode("shift_jis"), "李".encode("gbk"), "Özil caf".encode() + b"\xe9"),
    ],
)
def test_a_word_that_would_be_garbled_is_named(tmp_path, name):
    with pytest.raises(RegretlabError, match="line 3: '.+' looks garbled.*CSV UTF-8"):
        saved(tmp_path, b"name\r\nAna\r\n" + name)


def test_a_stated_separator_is_obeyed(tmp_path):
    read = table(tmp_path, "sep=;\nLast, first\nLi, Wei\n")
    assert read.filled == [Row(2, ["Last, first"]), Row(3, ["Li, Wei"])]


def test_the_content_says_what_a_file_is_and_not_the_suffix(tmp_path, uncapped):
    assert Table.read(workbook(tmp_path / "book.csv", [["name"]])).header == ["name"]
    assert saved(tmp_path, b"name\nAna\n", "list.xls").header == ["name"]


REFUSED = {
    "is empty": b"",
    "is not text": bytes(range(256)),
    "no byte order mark": "name\nAna\n".encode("utf-16-le"),
    "is a web page": b"\n<HTML><table><tr><td>name",
    r"as a workbook \(File is not a zip": b"PK\x03\x04",
    "limit of 5 MB": b"PK\x03\x04" + bytes(6_000_000),
    "limit of 20,000 rows": b"a\n" * (MAX_ROWS + 1),
    "cell ALM1 is above the limit of 1,000 columns": b"a," * (MAX_COLUMNS + 1),
    "cell ALL1, is above the limit of 1,000,000 cells": b"a," * 999 + b"\na" * 1600,
    "limit of 1 MB in a row": b"a\n" + (b"a" * 1000 + b',"\n",') * 1100,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_no_sheet_is_refused(tmp_path, cause):
    with pytest.raises(RegretlabError, match=cause):
        saved(tmp_path, REFUSED[cause])


def test_empty_columns_past_the_limit_are_left_out(tmp_path):
    assert len(table(tmp_path, "a,b" + "," * 16_382).header) == MAX_COLUMNS


def test_a_column_is_found_after_others_are_dropped(tmp_path):
    read = table(tmp_path, "a,b\n")
    read.drop_columns({read.column("a")})
    assert read.column("b") == 0


def test_a_small_workbook_that_unpacks_to_a_great_one_is_refused_unread(tmp_path, uncapped):
    path = write_zip(tmp_path / "marks.xlsx", {"xl/worksheets/sheet1.xml": bytes(60_000_000)})
    with pytest.raises(RegretlabError, match="limit of 50 MB unpacked"):
        Table.read(path)


def test_far_cells_that_are_only_styled_or_blank_are_left_out(tmp_path, uncapped):
    book = Workbook()
    book.active["C2"], book.active["D3"], book.active["XFD4"] = "name", "x", " "
    book.active["XFD60000"].number_format = "0.00"
    book.save(tmp_path / "list.xlsx")
    read = Table.read(tmp_path / "list.xlsx")
    assert read.filled == [Row(2, ["name", ""]), Row(3, ["", "x"])]


def test_a_stray_cell_far_out_on_any_tab_is_named(tmp_path):
    book = Workbook()
    book.active["A1"] = "name"
    book.create_sheet("Notes")["XFD6000"] = " "
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(RegretlabError, match="tab 'Notes'.* XFD6000"):
        Table.read(tmp_path / "list.xlsx")


def repeated_cell(path, text, rows, columns):
    content = (
        f'<table:table table:name="Marks"><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return write_zip(path, {"mimetype": kind, "META-INF/manifest.xml": "", "content.xml": content})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the cap")
def test_a_workbook_is_stopped_at_the_cap(tmp_path):
    with pytest.raises(RegretlabError, match="takes over 220 MB"):
        Table.read(repeated_cell(tmp_path / "list.ods", "a", 10_000, 1000))


def test_a_text_that_many_cells_share_counts_each_time(tmp_path, uncapped):
    with pytest.raises(RegretlabError, match="limit of 12 MB of text"):
        Table.read(repeated_cell(tmp_path / "list.ods", "a" * 1000, 1400, 10))
