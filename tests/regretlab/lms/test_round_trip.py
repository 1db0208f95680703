"""Groups, real times and extensions on the way in, and feedback on the way back."""

import io
import zipfile
from datetime import datetime

import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.lms.importing import import_download
from regretlab.record.opening import standings
from support.courses import submit
from support.lms import (
    CANVAS,
    GERMAN,
    MOODLE,
    canvas_reupload,
    cells,
    moodle_reupload,
    set_due,
    worth,
    write_sheet,
    write_zip,
)
from support.term import copy_tiny, regretlab, write

TEAMS = """\
Identifier,Full name,Username,Status,Group,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade)
Participant 11,Ana Núñez,ana,Submitted,Team_A: 1,,15.00,Yes,"Friday, 6 March 2026, 4:01 PM",-
Participant 12,Wei Li,wli,Submitted,Team_A: 1,,15.00,Yes,"Friday, 6 March 2026, 4:01 PM",-
Participant 13,Bo Team,bo,No submission,Default group,,15.00,Yes,-,-
Participant 14,Cy Rao,cy,Submitted,Team_A: 1,,15.00,No,"Friday, 6 March 2026, 4:01 PM",-
"""
TRANSLATED_TEAMS = (
    "ID,Name,Anmeldename,Stand,Gruppe,Note,Bestnote,Änderbar,Abgabe,Bewertung\n"
    + (TEAMS.split("\n", 1)[1])
)


@pytest.fixture
def work(tiny):
    """Worth 10 of 15, with nothing to mark. A late day costs 1."""
    set_due(tiny)
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10")
    return worth(tiny, 10)


@pytest.fixture
def bring(tiny):
    def bring(entries, sheet=None, timezone=None, times=None):
        archive = write_zip(tiny.root / "all.zip", entries)
        sheet = sheet and write_sheet(tiny.root / "sheet.csv", sheet)
        times = times and write_sheet(tiny.root / "times.csv", times)
        return import_download(tiny, "tiny", archive, sheet, timezone, times)

    return bring


def returned(course):
    output = regretlab(course, "feedback tiny --zip")
    with zipfile.ZipFile(course.root / "feedback-tiny.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}, output


def test_a_moodle_groups_mark_and_page_reach_its_members_and_nobody_else(tiny, bring, work):
    entries = {"Team A 1_13_assignsubmission_file/tiny.ipynb": work}  # 13 is also Bo's number
    bring(entries)
    bring(entries, TEAMS, "Europe/Berlin")
    assert bring(entries).unchanged == tiny.students("tiny") == ["team-a-1_13"]
    grade_assignment(tiny, "tiny", jobs=1)

    assert "(locked in Moodle): cy" in regretlab(tiny, "export tiny --sheet sheet.csv")
    filled = cells((tiny.root / "grades-tiny-moodle.csv").read_text(encoding="utf-8"))
    assert [row[5] for row in filled[1:]] == ["9.00", "9.00", "", ""]
    pages = {moodle_reupload(name): page.decode() for name, page in returned(tiny)[0].items()}
    assert pages.keys() == {"13"}  # the group's, which is all that Moodle reads here
    assert "Ana Núñez, Cy Rao, Wei Li" in pages["13"]


@pytest.mark.parametrize(
    ("sheet", "folders"),
    [
        (TRANSLATED_TEAMS, ["Team A 1_5"]),
        (TEAMS, ["Team A 1-Ana Núñez_11", "Team A 1-Wei Li_12", "Team A 1-Cy Rao_14"]),
    ],
    ids=["translated", "a copy for each member"],
)
def test_moodles_other_forms_give_the_same_group(tiny, bring, sheet, folders):
    bring({f"{folder}_assignsubmission_file_/tiny.ipynb": "" for folder in folders}, sheet)
    (work,) = standings(tiny, "tiny").works
    assert {work.student, *work.partners} == {"ana", "wli", "cy"}


def test_a_number_that_the_worksheet_gives_to_someone_else_gets_no_page(tiny, bring, work):
    entries = {f"{who}_assignsubmission_file/tiny.ipynb": work for who in ("Team_11", "Wei Li_12")}
    bring(entries, MOODLE, "UTC")
    regretlab(tiny, "accept tiny --waiting time-unknown")
    grade_assignment(tiny, "tiny", jobs=1)
    pages, output = returned(tiny)
    assert list(map(moodle_reupload, pages)) == ["12"]
    assert "Not in the zip: team_11" in output


@pytest.mark.parametrize(
    "sheet",
    [
        MOODLE.replace(
            "No submission",
            '"No submission - Extension granted until: Monday, 9 March 2026, 5:00 PM"',
        ),
        GERMAN.replace(
            "Keine Abgabe", '"Keine Abgabe - Abgabe möglich bis: Montag, 9. März 2026, 17:00"'
        ),
    ],
    ids=["English", "German"],
)
def test_moodles_extension_is_kept_for_a_student_who_has_yet_to_submit(tiny, bring, work, sheet):
    bring({"Ana Núñez_11_assignsubmission_file/tiny.ipynb": ""}, sheet, "Europe/Berlin")
    bring({"Wei Li_13_assignsubmission_file/tiny.ipynb": ""}, sheet)
    found = standings(tiny, "tiny")
    assert found.of("wli2@example.edu").due == datetime(2026, 3, 9, 16, 0)
    assert found.of("ana@example.edu").due == found.due


def test_canvas_decides_who_is_late_and_the_times_by_how_much(tiny, bring, work):
    inner = io.BytesIO()
    write_zip(inner, {"tiny.ipynb": work})
    entries = {
        "núñezana_101_9001_tiny.ipynb": work,
        "bo_2_102_9002_work.zip": inner.getvalue(),
        "liwei_LATE_103_9003_tiny.ipynb": work,
        "liwei_LATE_103_9004_tiny.html": "",
    }
    times = "user_id,submitted_at\n101,2026-03-08T12:00:00Z\n103,2026-03-08 11:00-05:00\n104,\n"
    bring(entries, CANVAS, times=times)
    assert len(bring(entries).unchanged) == 3
    grade_assignment(tiny, "tiny", jobs=1)

    found = standings(tiny, "tiny").students
    assert {id_: each.score() for id_, each in found.items()} == {"ana": 10, "bo": 10, "wli": 7}
    assert not any(each.waits for each in found.values())
    starts = {canvas_reupload(name): page[:2] for name, page in returned(tiny)[0].items()}
    assert starts == {(101, 9001): b'{"', (102, 9002): b"PK", (103, 9004): b"<!"}


@pytest.mark.parametrize(
    ("entry", "student", "file"),
    [
        ("bo_2_102_9002_tiny.ipynb", "bo_2_102", "tiny.ipynb"),
        ("bo_2_LATE_102_9002_tiny.ipynb", "bo_2_102", "tiny.ipynb"),
        ("bo_102_9002_20260306_tiny.ipynb", "bo_102", "20260306_tiny.ipynb"),
        ("bo_102_9002_1_2_tiny.ipynb", "bo_102", "1_2_tiny.ipynb"),
    ],
)
def test_numbers_in_a_name_or_a_file_are_not_taken_for_canvass(tiny, bring, entry, student, file):
    bring({"ana_101_9001_tiny.ipynb": "", entry: "bo"})
    assert (tiny.submitted(student, "tiny") / file).read_text() == "bo"


def test_canvass_own_file_of_groups_is_read(tiny, bring):
    bring({"red_101_9001_tiny.ipynb": ""})
    write(
        tiny,
        "groups.csv",
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        "Ana,101,007,ana,A,Red,5,\nBo,102,008,bo,A,Red,5,\nCy,103,009,cy,A,,,\n",
    )
    regretlab(tiny, "groups tiny groups.csv")
    assert {id_: each.owner for id_, each in standings(tiny, "tiny").students.items()} == {
        "bo": "red_101",
        "red_101": "red_101",
    }


def test_a_groups_number_may_gain_a_decimal_and_a_failed_look_up_is_no_group(tiny):
    write(tiny, "groups.csv", "student,group\nana,1\nbo,1.0\ncy,#N/A\ndi,#N/A\n")
    regretlab(tiny, "groups tiny groups.csv")
    students = standings(tiny, "tiny").students
    assert {id_: list(each.partners) for id_, each in students.items()} == {
        "ana": ["bo"],
        "bo": ["ana"],
    }


@pytest.mark.parametrize("name", ["tiny.json", "tiny.txt", "tiny.ipynb.json"])
def test_a_notebook_under_another_suffix_is_graded_and_answered(tiny, bring, work, name):
    report = bring({f"ana_101_9001_{name}": work}, CANVAS)
    grade_assignment(tiny, "tiny", jobs=1)
    assert (standings(tiny, "tiny").of("ana").score(), report.notes) == (10, [])
    assert list(map(canvas_reupload, returned(tiny)[0])) == [(101, 9001)]


def test_partners_differing_marks_are_named_before_they_go_to_canvas(tiny, bring, work):
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10\nfree_days = 1")
    copy_tiny(tiny, "first")
    regretlab(tiny, "due first 2026-03-01")
    submit(tiny, "ana", b"", "first", "2026-03-02 09:00:00 UTC")  # which spends her free day
    write(tiny, "groups.csv", "student,partner\nana,bo\n")
    bring({"red_LATE_102_9001_tiny.ipynb": work}, CANVAS, times="id,time\n102,2026-03-07 09:00")
    for command in ("groups tiny groups.csv", "grade tiny --jobs 1"):
        regretlab(tiny, command)

    output = regretlab(tiny, "export tiny --sheet sheet.csv")

    assert "Partners' marks differ: ana 9.00, bo 10.00." in output
    pages, output = returned(tiny)
    assert "for 2 students" in output and list(map(canvas_reupload, pages)) == [(102, 9001)]
    assert b"before any penalty" in pages.popitem()[1]
