import csv
import io
import json
from datetime import timedelta

import pytest

from regretlab.errors import RegretlabError
from regretlab.grading.batch import grade_assignment
from regretlab.lms.exporting import export_plain, export_sheet
from regretlab.lms.importing import import_download
from support.courses import copy_course, gradebook, released, run, solved, submit
from support.lms import (
    CANVAS,
    DUE,
    GERMAN,
    MOODLE,
    cells,
    mark_written,
    set_due,
    write_sheet,
    write_zip,
)
from support.marking import set_mark
from support.term import regretlab

TINY = 5  # the column in a filled copy of CANVAS


def zero_when_late(course):
    set_due(course)
    with course.config_file.open("a") as config:
        config.write('\nc.LateSubmissionPlugin.penalty_method = "zero"\n')


@pytest.fixture(scope="module")
def graded_original(tiny_original, tmp_path_factory):
    """ana has 13.5 of 15, bo is unreadable, wli is late with 15, and wli2 awaits marking."""
    folder = tmp_path_factory.mktemp("lms")
    course = copy_course(tiny_original.root, folder / "course")
    zero_when_late(course)
    work = json.dumps(solved(course))
    entries = {
        "núñezana_101_1_tiny.ipynb": work,
        "11bo_102_2_tiny.ipynb": work[:99],
        "liwei_LATE_103_3_tiny-1.ipynb": work,
        "liwei_104_4_tiny.ipynb": work,
    }
    sheet = write_sheet(folder / "canvas.csv", CANVAS)
    times = write_sheet(folder / "times.csv", "student,time\nwli,2026-03-06 16:00\n")
    archive = write_zip(folder / "submissions.zip", entries)
    import_download(course, "tiny", archive, sheet, times_path=times)
    grade_assignment(course, "tiny", jobs=1)
    mark_written(course, "ana", 3.5)
    set_mark(course, "tiny", "wli", "why_centre", 5)
    return course


@pytest.fixture
def course(graded_original, tmp_path):
    return copy_course(graded_original.root, tmp_path / "course")


@pytest.fixture
def fill(course, tmp_path):
    def fill(text, assignment="tiny", **options):
        return export_sheet(course, write_sheet(tmp_path / "s.csv", text), assignment, **options)

    return fill


def records(text):
    return {row["student_id"]: row for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))}


def scores(course, **options):
    rows = records(export_plain(course, **options).text)
    return {who: (row["status"], row["score"]) for who, row in rows.items()}


def marks(export):
    return [row[TINY] for row in cells(export.text)[3:]]


def test_totals_count_manual_marks_and_penalties_and_ungraded_is_blank(course):
    with gradebook(course) as book:
        book.add_student("absent")

    assert scores(course) == {
        "absent": ("no submission", ""),
        "ana": ("graded", "13.5"),
        "bo": ("unreadable", ""),
        "wli": ("graded", "0"),
        "wli2": ("awaiting marking", ""),
    }
    assert scores(course, partial=True)["wli2"] == ("awaiting marking", "10")
    rows = records(export_plain(course, "tiny").text)
    assert (rows["wli"]["late_penalty"], rows["wli"]["max_score"]) == ("15", "15")
    assert (rows["ana"]["last_name"], rows["bo"]["last_name"]) == ("Núñez", "'=1+1")


def test_an_extension_counts_without_grading_again(course):
    with gradebook(course) as book:
        book.find_submission("tiny", "wli").extension = timedelta(days=1)
        book.db.commit()
    assert scores(course)["wli"] == ("graded", "15")


def test_a_due_date_moved_after_the_import_counts(course):
    set_due(course, DUE + timedelta(days=1))
    assert scores(course)["wli"] == ("graded", "15")


def test_an_old_mark_never_stands_in_for_newer_work(course):
    submit(course, "ana", b"cut short")
    assert scores(course)["ana"] == ("not graded", "")
    grade_assignment(course, "tiny", jobs=1)
    assert scores(course)["ana"] == ("unreadable", "")


def test_a_canvas_gradebook_gets_the_assignments_cells_and_no_other_assignments_column(fill):
    expected = CANVAS.replace("8.50,,", "8.50,13.50,").replace("7.00,,", "7.00,0.00,")
    without_the_quiz = [row[:5] + row[6:] for row in cells(expected)]
    assert cells(fill(CANVAS).text) == cells(fill(CANVAS, None).text) == without_the_quiz


def test_what_the_sheet_already_holds_is_kept_or_reported(fill):
    text = CANVAS.replace("8.50,,", "8.50,9.00,").replace("7.00,,", "7.00,EX,")

    export = fill(text.replace("bo,A,,,", "bo,A,,4.00,").replace(",104,010,wli2", ",105,011,new"))

    assert marks(export) == ["13.50", "4.00", "EX", ""]
    assert export.filled[0].notes == [
        "ana had 9.00 in the sheet, and now has 13.5.",
        "Excused from tiny, as in Canvas: wli.",
    ]
    assert export.filled[0].not_current == {"bo": "4.00 (unreadable)"}
    assert export.filled[0].blank["no row in the sheet"] == ["wli2"]


@pytest.mark.parametrize("can_be_changed", ["Yes", "No"])
def test_an_earlier_figure_is_named_when_the_student_now_waits(course, can_be_changed):
    with gradebook(course) as book:
        book.update_or_create_student("ana", email="ana@example.edu")
    uploaded = MOODLE.replace(",,15.00,Yes", f",13.50,15.00,{can_be_changed}", 1)
    write_sheet(course.root / "sheet.csv", uploaded)
    assert "Not current" not in regretlab(course, "export tiny --sheet sheet.csv")
    submit(course, "ana", solved(course, why_centre="Second thoughts."))

    output = regretlab(course, "export tiny --sheet sheet.csv")

    assert "Not current: ana has no final mark, and the sheet keeps its earlier 13.50" in output


def test_other_points_possible_need_a_choice(fill):
    out_of_100 = CANVAS.replace("15.00", '"100,00"')
    with pytest.raises(RegretlabError, match="out of 15, but .* out of 100. Give --scale"):
        fill(out_of_100)
    assert marks(fill(out_of_100, scale=True, partial=True)) == ["90,00", "", "0,00", "66,67"]
    assert marks(fill(out_of_100, scale=False))[0] == "13,50"
    with pytest.raises(RegretlabError, match="Set them in Canvas"):
        fill(CANVAS.replace("15.00", "0.00"), scale=True)


def test_work_that_was_never_imported_is_matched_by_address(course, fill):
    with pytest.raises(RegretlabError, match="Nobody who handed in tiny"):
        fill(MOODLE)
    with gradebook(course) as book:
        book.update_or_create_student("ana", email="Ana@example.edu")
    mark_written(course, "ana", 5, extra=2)

    export = fill(MOODLE)

    assert [row[4] for row in cells(export.text)[1:]] == ["15.00", "", ""]
    assert export.filled[0].notes[0] == "ana earned 17, but Moodle takes 15 at most."


def test_a_groups_mark_never_goes_to_the_participant_with_its_number(course, fill, tmp_path):
    work = json.dumps(solved(course))
    entries = {f"{n}_assignsubmission_file/tiny.ipynb": work for n in ("Team_11", "Wei Li_12")}
    import_download(course, "tiny", write_zip(tmp_path / "all.zip", entries))
    grade_assignment(course, "tiny", jobs=1)
    regretlab(course, "accept tiny --waiting time-unknown")

    export = fill(MOODLE, partial=True)

    assert [row[4] for row in cells(export.text)[1:]] == ["", "10.00", ""]
    assert "11 was 'Team' in the zip, but is 'Ana Núñez'" in export.filled[0].notes[0]


def test_from_a_german_moodle_to_its_worksheet_by_the_command_line(tiny):
    zero_when_late(tiny)
    work = json.dumps(solved(tiny, why_centre=released(tiny)["cells"][-2]["source"]))
    entries = {
        f"{who}_assignsubmission_file/tiny.ipynb": work for who in ("Ana Núñez_11", "Wei Li_12")
    }
    write_zip(tiny.root / "all.zip", entries | {"\x1b[2J\nstray": ""})
    sheet = write_sheet(tiny.root / "sheet.csv", GERMAN)

    output = regretlab(tiny, "import tiny all.zip --sheet sheet.csv --timezone Europe/Berlin")
    assert "2 new, 0 replaced, 0 unchanged; 1 not placed.\nNot placed: ?[2J?stray: " in output
    grade_assignment(tiny, "tiny", jobs=1)
    assert "2 filled in 'Bewertung'" in regretlab(tiny, "export tiny --sheet sheet.csv")

    filled = GERMAN.replace("Abgegeben,,", 'Abgegeben,"10,00",', 1)
    filled = filled.replace("Abgegeben,,", 'Abgegeben,"0,00",')
    assert (tiny.root / "grades-tiny-moodle.csv").read_bytes() == filled.encode()
    write_sheet(tiny.root / "other.csv", GERMAN.replace("in1", "in2"))
    for command, cause in [
        ("export tiny --sheet sheet.csv --to ./sheet.csv", "your own sheet"),
        ("export tiny --to gradebook.db", "not a .csv file"),
        ("export tiny --sheet other.csv", "worksheet of another assignment"),
        ("export --sheet sheet.csv", "Name the assignment"),
    ]:
        with pytest.raises(RegretlabError, match=cause):
            regretlab(tiny, command)
    assert sheet.read_bytes() == GERMAN.encode()
    assert (tiny.root / "grades-tiny-moodle.csv").read_bytes() == filled.encode()


def test_nbgraders_own_export_quotes_names_and_gives_no_figure_that_is_not_final(course):
    with gradebook(course) as book:
        book.add_student("absent", last_name="King, Jr.")
    submit(course, "fresh", solved(course))

    run(course, "nbgrader", "export")
    run(course, "nbgrader", "export", "--exporter=nbgrader.plugins.CsvExportPlugin", "--to=its.csv")

    ours, its = (records((course.root / name).read_text()) for name in ("grades.csv", "its.csv"))
    figures = ("raw_score", "late_submission_penalty", "score")
    assert {who: [row[key] for key in (*figures, "waiting")] for who, row in ours.items()} == {
        "absent": ["0.0", "0.0", "0.0", ""],
        "ana": ["13.5", "0.0", "13.5", ""],
        "bo": ["", "", "", "unreadable"],
        "fresh": ["", "", "", "not-graded"],
        "wli": ["15.0", "15.0", "0.0", ""],
        "wli2": ["", "", "", "unmarked"],
    }
    assert (ours["absent"]["last_name"], ours["bo"]["last_name"]) == ("King, Jr.", "'=1+1")
    assert list(ours["wli"].items())[:-1] == list(its["wli"].items())
