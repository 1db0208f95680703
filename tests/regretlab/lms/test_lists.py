"""Rosters and lists of groups, extensions and times, as people make them."""

from datetime import datetime, timedelta

import openpyxl
import pytest

from regretlab.errors import RegretlabError
from regretlab.record.opening import read, standings
from regretlab.record.waits import Reason
from support.lms import CANVAS, DUE, set_due, write_zip
from support.term import copy_tiny, exported, regretlab, waits, write

CLASS = "student,name\nana,Ana Núñez\nbo,Bo Chen\ncy,Cy Rao\nnan,Nan Wu\n"


@pytest.fixture
def give(tiny):
    set_due(tiny)
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10")

    def give(command, text):
        write(tiny, "list.csv", text)
        return regretlab(tiny, f"{command} list.csv")

    return give


def zip_of(course, *starts):
    write_zip(course.root / "all.zip", {f"{each}_tiny.ipynb": each for each in starts})


def everyone(course):
    return standings(course, "tiny").students


@pytest.mark.parametrize(("first", "second"), [("0412345", "412345"), ("412345", "0412345")])
def test_an_id_that_has_lost_its_zero_is_the_same_student(tiny, give, first, second):
    give("roster", f"student_id\n{first}\n007\n7\n")
    zip_of(tiny, "ana_101_1", "bo_102_2", "cy_103_3")
    rows = f"Ana,101,{second},A\nBo,102,7,A\nCy,103,007,A\n"

    give("import tiny all.zip --sheet", f"Student,ID,SIS User ID,Section\n{rows}")
    give("roster", f"student_id\n{second}\n007\n7\n")
    give("extend tiny --csv", f"student,days\n{second},1\n")

    found = {id_: (each.owner, each.due) for id_, each in everyone(tiny).items()}
    assert found == {first: (first, DUE + timedelta(1)), "7": ("7", DUE), "007": ("007", DUE)}
    assert read(tiny)["tiny"].accounts["7"].id == "102"


@pytest.mark.parametrize("with_zip", [True, False])
def test_a_row_that_names_two_students_is_refused(tiny, give, with_zip):
    write(tiny, "canvas.csv", CANVAS)
    zip_of(tiny, "ana_LATE_101_1", "bo_LATE_102_2")
    bring = "import tiny all.zip --sheet canvas.csv"
    if not with_zip:
        regretlab(tiny, bring)
    with pytest.raises(RegretlabError, match="line 2: it could be ana or bo"):
        command = f"{bring if with_zip else 'import tiny'} --times"
        give(command, "login,user_id,submitted_at\nana,102,2026-03-09 10:00\n")


def test_a_column_of_canvass_numbers_is_not_read_as_ids(tiny, give):
    give("roster", "Student,ID,SIS Login ID,Section\nAna,101,102,A\nBo,102,555,A\n")
    give("extend tiny --csv", "user_id,days\n101,1\n102,2\n")
    assert {id_: (each.due - DUE).days for id_, each in everyone(tiny).items()} == {
        "102": 1,
        "555": 2,
    }
    with pytest.raises(RegretlabError, match="could be 102 or 555"):
        give("extend tiny --csv", "user_id,days\n102,3\n")


@pytest.mark.parametrize("start", [CLASS, "student\nana\nbo\ncy\nnan\n"], ids=["names", "ids"])
@pytest.mark.parametrize("end", ["Total: 4 students\n* auditing", "\n(as of 3 March)", "Total:"])
def test_a_footnote_is_no_student(tiny, give, start, end):
    give("roster", start + end)
    assert list(everyone(tiny)) == ["ana", "bo", "cy", "nan"]


@pytest.mark.parametrize(
    "rest", ["\nAuditors\ndi,Di Fox", "Section B\ndi,Di Fox", "di fox,Di Fox", "Total students,4"]
)
def test_a_row_that_may_be_no_student_is_queried(give, rest):
    with pytest.raises(RegretlabError, match="line [67]: is .* a student"):
        give("roster", CLASS + rest)


@pytest.mark.parametrize(
    "text",
    [
        "student,partner\nana,bo\nbo,ana\ncy,nan\nnan,cy\n",
        "login,Partner's login\nana,bo\ncy,nan\n* to be confirmed\n",
        "Student 1 name,Student 1 ID,Student 2 name,Student 2 ID\n,ana,Bo Chen,bo\n,cy,,nan\n",
        'Team,Members\n1,"ana, bo"\n2,Cy Rao & Nan Wu\n',
        'name,group\nAna Nunez,1\n"Chen, Bo",1\nCy Rao,2\nNan Wu,2\n',
        "Team lead,Partner A\nana,bo\ncy,nan\n",
        'Team,Members\n1,"Núñez, Ana; Chen, Bo"\n2,"cy\nnan"\n',
        "HW,student,group\nTINY,ana,1\ntiny,bo,1\ntiny,cy,2\ntiny,nan,2\nTotal,,4\n* a note\n",
        "Account,Team\nana,A\nbo,a\nAccount,Team\ncy,B\nnan,B\n",
    ],
)
def test_groups_are_read_however_they_are_laid_out(tiny, give, text):
    give("roster", CLASS)
    give("groups tiny", text)
    partners = {id_: each.partners for id_, each in everyone(tiny).items()}
    assert partners == {"ana": ["bo"], "bo": ["ana"], "cy": ["nan"], "nan": ["cy"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,partner\nana,bo\nbo,cy\n", "line 3: bo is in 'line 2' too"),
        ("student,group\nana,1\nbo,\ncy,2\nnan,\n", "If cells are merged"),
        ('student,group\nana,1\nbo,""""\n', "ditto"),
        ("student,group,team\nana,A,1\nbo,A,1\ncy,A,2\n", "under 'group' and 'team'"),
        ("student,section,group\nana,A,1\nbo,A,1\ncy,B,1\nnan,B,1\n", "several sections"),
        ("student,group\ntiny\nana,1\nbo,1\n", "line 2: it is a heading"),
        ("assignment,student,group\nother,ana,1\n,bo,1\n", "line 3: it names no assignment"),
    ],
)
def test_groups_that_could_be_read_two_ways_are_refused(tiny, give, text, cause):
    copy_tiny(tiny, "other")
    give("roster", CLASS)
    with pytest.raises(RegretlabError, match=cause):
        give("groups tiny", text)


def test_a_workbooks_tab_for_the_assignment_is_read_with_its_merged_cells(tiny, give):
    give("roster", CLASS)
    book = openpyxl.Workbook()
    for title, partner in (("Old", "nan"), ("Other", "cy"), ("Tiny", "bo")):
        tab = book.create_sheet(title)
        for row in (["student", "group"], ["ana", 1], [partner]):
            tab.append(row)
        tab.merge_cells("B2:B3")
    book["Old"].sheet_state = "hidden"
    book.save(tiny.root / "list.xlsx")

    regretlab(tiny, "groups tiny list.xlsx")

    assert everyone(tiny)["ana"].partners == ["bo"]
    with pytest.raises(RegretlabError, match="could be meant: 'Other', 'Tiny'\\. "):
        regretlab(tiny, "roster list.xlsx")


def test_a_forms_numbers_staff_and_refused_requests_are_left_out(tiny, give):
    rows = "1,ana,Ana,Núñez,Student\n2,bo*,Bo,Chen,Student\n3,tess,Tess,Lee,Instructor\n"
    assert "line 4 (Instructor)" in give("roster", f"ID,Student number,Name,Surname,Role\n{rows}")
    rows = "ana,10-Mar-26,09:00,Yes\nbo,10-Mar-26,09:00,No\n"
    give("extend tiny --csv", f"student,until,time,Approved?\n{rows}")
    found = {each.who: each.due for each in everyone(tiny).values()}
    assert found == {"Ana Núñez (ana)": datetime(2026, 3, 10, 9), "Bo Chen (bo)": DUE}


def test_one_date_that_shows_its_order_settles_the_others(tiny, give):
    give("roster", CLASS)
    text = "student,until,days\nana,3/9/2026 4:05 PM,\nbo,{},\ncy,,2 days\nnan,,\n"
    assert "rows are blank: nan" in give("extend tiny --csv", text.format("3/13/26"))
    due = [f"{each.due:%m-%d %H:%M}" for each in everyone(tiny).values()]
    assert due == ["03-09 16:05", "03-13 23:59", "03-08 15:00", "03-06 15:00"]
    with pytest.raises(RegretlabError, match="line 2: .* day or the month"):
        give("extend tiny --csv", text.format("3/12/2026"))


def test_canvass_seconds_late_count_from_the_students_own_date(tiny, give):
    zip_of(tiny, "ana_LATE_101_1", "bo_LATE_102_2")
    rows = "101,2026-03-09T16:00:00Z,3600\n102,2026-03-09T16:00:00Z,262800\n103,,999999\n"
    give("import tiny all.zip --times", f"user_id,submitted_at,seconds_late\n{rows}")
    assert [each.due for each in everyone(tiny).values()] == [datetime(2026, 3, 9, 15), DUE]


@pytest.mark.parametrize("command", ["roster", "import tiny all.zip --sheet", "export --sheet"])
def test_ex_in_canvass_sheet_excuses_whichever_command_sees_it(tiny, give, command):
    zip_of(tiny, "ana_101_1")
    give("roster", CANVAS)
    give("import tiny all.zip --sheet", CANVAS)
    excusing = CANVAS.replace("bo,A,,,", "bo,A,,EX,")

    assert "Excused from tiny, as in Canvas: bo." in give(command, excusing)

    marks = {row["student_id"]: row["tiny"] for row in exported(tiny, "--totals")}
    assert (marks["bo"], everyone(tiny)["wli2"].excused) == ("EX", False)
    regretlab(tiny, "extend tiny bo --days 0")
    give(command, excusing)
    assert not everyone(tiny)["bo"].excused


def test_an_ex_that_may_be_for_this_assignment_waits(tiny, give):
    copy_tiny(tiny, "quiz")  # so the EX of wli2 is accounted for
    zip_of(tiny, "ana_101_1")
    sheet, bring = CANVAS.replace("Tiny", "Homework 1"), "import tiny all.zip --sheet"
    give("roster", sheet)
    excusing = sheet.replace("bo,A,,,", "bo,A,,EX,")

    give(bring, excusing)
    assert waits(tiny)[Reason.MAYBE_EXCUSED] == ["bo"]
    give("import tiny all.zip --column 71 --sheet", excusing)
    assert everyone(tiny)["bo"].excused and Reason.MAYBE_EXCUSED not in waits(tiny)
    give(bring, sheet.replace("7.00,,", "7.00,N/A,"))  # which may be an older sheet
    assert waits(tiny)[Reason.MAYBE_EXCUSED] == ["bo", "wli"]
    regretlab(tiny, "accept tiny --waiting maybe-excused --as counts")
    assert Reason.MAYBE_EXCUSED not in waits(tiny) and not everyone(tiny)["bo"].excused
