from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from regretlab.errors import RegretlabError
from regretlab.lms.formats import read_sheet
from regretlab.lms.tables.table import csv_text
from support.lms import CANVAS, GERMAN, MOODLE, cells, write_sheet


@pytest.fixture
def read(tmp_path):
    return lambda text: read_sheet(write_sheet(tmp_path / "sheet.csv", text))


@pytest.mark.parametrize("text", [CANVAS, MOODLE, GERMAN], ids=["Canvas", "Moodle", "German"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda rows: "\ufeff" + csv_text(rows, ";"),
        lambda rows: csv_text([[f" {cell.upper()} " for cell in rows[0]], *rows[1:]]),
    ],
    ids=["semicolons", "padded headers"],
)
def test_a_resaved_sheet_reads_the_same_and_is_written_back_as_it_came(read, text, resave):
    clean, resaved = read(text), read(resave(cells(text)))

    assert resaved.people == clean.people
    assert resaved.column("tiny", None).index == clean.column("tiny", None).index
    assert resaved.table.to_text() == resave(cells(text))


def test_canvas_may_split_names_into_two_columns(read):
    sheet = read("LastName,FirstName,ID,SIS Login ID,Section,Tiny (7)\nLi,Wei,103,wli,A,\n")
    assert (sheet.people["103"].name, sheet.people["103"].handles) == ("Li, Wei", ("wli",))


@pytest.mark.parametrize("title", ["Quiz (70)", "quiz", "70"])
def test_a_canvas_column_is_found_by_header_title_or_number(read, title):
    assert read(CANVAS).column("tiny", title).points == "10.00"


def test_a_translated_grade_column_is_found_when_everyone_has_full_marks(read):
    assert (
        read(GERMAN.replace(',,"15,00"', ',"15,00","15,00"')).column("", None).title == "Bewertung"
    )


@pytest.mark.parametrize(
    "time",
    [
        "Friday, March 6, 2026, 3:59 PM",
        "vendredi 6 mars 2026, 15:59",
        "viernes, 6 de marzo de 2026, 15:59",
        "2026年 03月 6日(金曜日) 15:59",
    ],
)
def test_times_are_read_in_other_languages_and_past_a_workflow_column(read, time):
    text = GERMAN.replace("Freitag, 6. März 2026, 15:59", time).replace(",Ja,", ",Offen,Ja,")
    sheet = read(text.replace("Bestwertung,", "Bestwertung,Workflow,"))
    assert sheet.submission_times(ZoneInfo("Asia/Tokyo"))["11"] == datetime(2026, 3, 6, 6, 59)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b,c\n1,2,3\n", "neither like a Canvas"),
        (CANVAS.replace(",101,", ",1.01E+15,"), "line 4: the ID of 'Núñez, Ana' is '1.01E"),
        (CANVAS.replace(",104,", ",103,"), "line 7: .* on line 6 too"),
        (CANVAS.replace('"Núñez, Ana"', "Núñez, Ana"), "line 4: there are more cells"),
        (CANVAS.replace("Quiz (70)", "tiny (70)"), "Choose one with --column"),
        (CANVAS.replace("Tiny", "Homework"), "out of: 'Quiz .70.', 'Homework .71.'"),
        (CANVAS[: CANVAS.index("Ana")], "not valid CSV"),
        (MOODLE.splitlines()[0], "lists no students"),
        (MOODLE.replace("15.00", '"Fail\nPass"'), "Point, not Scale"),
        (GERMAN.replace("15,00", "Nein\nJa"), "type Point"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_sheet_that_cannot_be_trusted_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(RegretlabError, match=cause):
        read(text).column("tiny", None)
