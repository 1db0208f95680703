"""Downloads from real Moodle sites, from import to upload. Work is out of 7 here, and 100 there."""

import re
import shutil
import zipfile
from datetime import datetime
from functools import partial

import nbformat
import pytest

from regretlab.errors import RegretlabError
from regretlab.lms.tables.table import csv_text
from regretlab.record.opening import standings
from regretlab.record.waits import Reason
from support.courses import CHECKOUT, copy_course
from support.lms import cells, moodle_reupload
from support.term import exported, regretlab, waits, write

pytestmark = pytest.mark.xdist_group("real_moodle")
FILES = CHECKOUT / "tests" / "support" / "moodle"
SETTINGS = '[term]\ntimezone = "Europe/Berlin"\n[late]\npercent_per_day = 10\n'
WRITTEN = {"ana": 2, "sean": 2, "wli1": 1.5, "wli2": 1, "zoe": 1, "jose": 0.5, "dee": 0, "luk": 1.5}
# Who was in which group, by its number. A feedback file goes to those whose number it bears.
GROUPS = {"1": {"ana", "sean"}, "2": {"wli1", "wli2"}, "3": {"zoe", "jose"}, "4": {"eve", "luk"}}


@pytest.fixture(scope="module")
def built(tiny_original, tmp_path_factory):
    """What `regretlab new` writes, without the two tasks that these notebooks lack."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("moodle") / "course")
    for name, due in (("hw1", "2026-12-04 15:00Z"), ("hw2", "2026-12-18 15:00Z")):
        regretlab(course, f"new {name}")
        master = nbformat.read(path := course.source(name) / f"{name}.ipynb", 4)
        master.cells = [c for c in master.cells if not c.id.startswith(("scaled_", "prove_"))]
        nbformat.write(master, path)
        regretlab(course, f"build {name}")
        regretlab(course, f"due {name} {due!r}")
    write(course, "regretlab.toml", SETTINGS)
    for release in ("4.4", "4.5"):
        shutil.copytree(FILES / release, course.root, dirs_exist_ok=True)
    return course


@pytest.fixture
def course(built, tmp_path):
    return copy_course(built.root, tmp_path / "course")


def address(login):
    return f"{login}@example.edu"


def by_login(students):
    return {id_.partition("@")[0]: value for id_, value in students.items()}


def held(course, name):
    return {
        reason: set(by_login(dict.fromkeys(ids))) for reason, ids in waits(course, name).items()
    }


def grade(course, name, **written):
    regretlab(course, f"grade {name} --jobs 1")
    for login, points in written.items():
        regretlab(course, f"mark {name} {address(login)} effect_of_a_shift {points}")


def filled(course, name, sheet):
    """Its cells, and what `export` printed."""
    output = regretlab(course, f"export {name} --sheet {sheet} --scale --to filled.csv")
    return cells((course.root / "filled.csv").read_text(encoding="utf-8")), output


def grades(rows):
    return by_login({row[2]: row[rows[0].index("Grade")] for row in rows[1:]})


def returned(course, name):
    """Each page by the number that Moodle reads, and what `feedback` printed."""
    output = regretlab(course, f"feedback {name} --zip")
    with zipfile.ZipFile(course.root / f"feedback-{name}.zip") as archive:
        pages = {moodle_reupload(path): archive.read(path).decode() for path in archive.namelist()}
        assert len(pages) == len(archive.namelist())
    return pages, output


def author(course, name, login):
    owner = standings(course, name).of(address(login)).owner
    notebook = (course.submitted(owner, name) / f"{name}.ipynb").read_text(encoding="utf-8")
    return re.search(r"written by (\w+)", notebook)[1]


def test_individuals_get_moodles_grades_in_two_rounds_and_their_own_pages(course):
    assert "--drop" in regretlab(course, "roster participants.csv")
    regretlab(course, "import hw1 hw1-folders.zip --sheet hw1-worksheet.csv")
    assert "0 new, 0 replaced, 8 unchanged" in regretlab(
        course, "import hw1 hw1-flat.zip --sheet hw1-worksheet.csv"
    )
    grade(course, "hw1", **WRITTEN)
    assert held(course, "hw1") == {Reason.DRAFT: {"dee"}}
    regretlab(course, "accept hw1 --waiting draft --as submitted")

    graded = cells((course.root / "hw1-worksheet-graded.csv").read_text(encoding="utf-8"))
    assert grades(filled(course, "hw1", "hw1-worksheet.csv")[0]) == grades(graded)
    pages = returned(course, "hw1")[0]
    participants = {row[0].split()[1]: row[2] for row in graded[1:] if row[2] != address("eve")}
    assert pages.keys() == participants.keys()
    assert all(f"({participants[number]})" in page for number, page in pages.items())

    regretlab(course, f"mark hw1 {address('wli2')} spread 3")
    again = "--sheet hw1-worksheet-newyork.csv --timezone America/New_York"
    assert "8 unchanged" in regretlab(course, f"import hw1 hw1-flat.zip {again}")
    rows, output = filled(course, "hw1", "hw1-worksheet-graded.csv")
    second = cells((course.root / "hw1-worksheet-newyork.csv").read_text(encoding="utf-8"))
    assert grades(rows) == grades(second) != grades(graded)
    assert "Allow updating records that have been modified more recently" in output


def test_each_group_gets_its_grade_and_one_page_with_nothing_private(course):
    write(course, "regretlab.toml", SETTINGS + "free_days = 3")
    regretlab(course, "due hw1 2026-12-20")  # or their free days would depend on it
    regretlab(course, "import hw2 hw2-flat.zip --sheet hw2-worksheet.csv")
    assert "4 unchanged" in regretlab(
        course, "import hw2 hw2-folders.zip --sheet hw2-worksheet.csv"
    )
    grade(course, "hw2", ana=2, wli1=1, zoe=1.5, dee=0)
    regretlab(course, f"extend hw2 {address('sean')} --excuse")
    regretlab(course, "due hw2 '2026-12-18 11:30Z'")  # now Team_B is late

    assert held(course, "hw2") == {}
    assert grades(filled(course, "hw2", "hw2-worksheet.csv")[0]) == {
        **{"ana": "100.00", "sean": "", "wli1": "14.29", "wli2": "14.29", "zoe": "92.86"},
        **{"jose": "92.86", "dee": "71.43", "eve": "", "luk": ""},
    }
    assert all("@" in row["student_id"] for row in exported(course, "hw2"))  # no phantom
    pages, output = returned(course, "hw2")
    assert pages.keys() == {"1", "2", "3"}
    for number, page in pages.items():
        assert re.search(r"written by (\w+)", page)[1] in GROUPS[number]
        assert not re.search(r"excused|Your due date|[0-9] left", page)
    assert "before any penalty" in pages["2"] and "before any penalty" not in pages["3"]
    assert f"{address('dee')}: Moodle takes no file for a student who is in no group" in output

    write(course, "groups.csv", "student,group\nana@example.edu,a\nramp-d_1,a\n")
    regretlab(course, "groups hw2 groups.csv")
    regretlab(course, "accept hw2 --waiting unclaimed-work")
    with pytest.raises(RegretlabError, match=f"would show their page to {address('sean')}"):
        returned(course, "hw2")


def edited(course, name, *changes):
    """A later or narrower download of a worksheet. Each change is (pattern, replacement)."""
    text = (course.root / name).read_text(encoding="utf-8")
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text)
        assert count
    write(course, "edited.csv", text)
    return "edited.csv"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("hw1", ("Friday, 4 December 2026, 3:10 PM", "Friday, 4 December 2026, 3:40 PM")),
        ("hw2", ("(ana@.*)R&D", r"\1Quiet")),
    ],
    ids=["later work", "another group"],
)
def test_a_worksheet_with_news_is_not_filled_in_before_it_is_imported(course, name, change):
    regretlab(course, f"import {name} {name}-flat.zip --sheet {name}-worksheet.csv")
    fresh = edited(course, f"{name}-worksheet.csv", change)
    with pytest.raises(RegretlabError, match=f"than the last import, for {address('ana')}\\. "):
        filled(course, name, fresh)
    regretlab(course, f"import {name} {name}-flat.zip --sheet {fresh}")
    assert "Wrote" in filled(course, name, fresh)[1]


def test_those_whom_moodle_moves_wait_with_their_partners_and_an_old_sheet_moves_nobody(course):
    bring = "import hw2 hw2-flat.zip --sheet"
    regretlab(course, f"{bring} hw2-worksheet.csv")
    moves = ('(jose@.*)"Équipe 3"', r"\1Quiet"), ("(eve@.*)Quiet", r"\1Team_B")
    regretlab(course, f"{bring} {edited(course, 'hw2-worksheet.csv', *moves)}")
    found = held(course, "hw2")
    assert (found[Reason.REGROUPED], found[Reason.PARTNER_MOVED]) == ({"jose", "eve"}, {"zoe"})
    regretlab(course, "accept hw2 --waiting regrouped --as stays")

    assert "is older than one before it" in regretlab(course, f"{bring} hw2-worksheet.csv")

    grade(course, "hw2", ana=2, wli1=1, zoe=1.5, dee=0)
    pages, output = returned(course, "hw2")
    assert pages.keys() == {"1", "3"} and f"show their page to {address('eve')}" in output


def test_a_groups_work_does_not_go_to_the_member_who_was_taken_out(course):
    regretlab(course, bring := "import hw2 hw2-flat.zip --sheet hw2-worksheet.csv")
    write(course, "groups.csv", f"student,group\n{address('ana')},mine\n")
    regretlab(course, "groups hw2 groups.csv")
    regretlab(course, bring)
    assert held(course, "hw2")[Reason.UNCLAIMED_WORK] == {"ana", "sean"}


def test_one_sections_worksheet_does_not_move_the_classs_date(course):
    regretlab(course, "import hw1 solo-folders.zip --sheet solo-worksheet-en.csv")
    section = edited(course, "solo-worksheet-en.csv", (r'"Participant (?!15).*\n', ""))
    regretlab(course, f"import hw1 solo-folders.zip --sheet {section}")
    assert standings(course, "hw1").of(address("zoe")).due == datetime(2026, 12, 7, 15)


def test_moodles_own_words_for_lateness_show_a_forgotten_zone(course):
    write(course, "regretlab.toml", SETTINGS.replace("Europe/Berlin", "America/New_York"))
    with pytest.raises(RegretlabError, match="Give --timezone"):
        regretlab(course, "import hw2 hw2-flat.zip --sheet hw2-worksheet.csv")


def test_a_file_that_is_days_newer_than_its_row_has_no_time(course):
    with (
        zipfile.ZipFile(course.root / "hw2-flat.zip") as old,
        zipfile.ZipFile(course.root / "later.zip", "w") as new,
    ):
        for name in old.namelist():
            day = 22 if name.startswith("Team B") else 19
            new.writestr(zipfile.ZipInfo(name, (2026, 12, day, 9, 0, 0)), old.read(name))
    regretlab(course, "import hw2 later.zip --sheet hw2-worksheet.csv")
    assert held(course, "hw2")[Reason.TIME_UNKNOWN] == {"wli1", "wli2"}


@pytest.mark.parametrize("language", ["en", "de", "de-workflow", "fr", "es"])
def test_overrides_extensions_and_drafts_count_in_each_language(course, language):
    regretlab(course, f"import hw1 solo-folders.zip --sheet solo-worksheet-{language}.csv")

    found = by_login(standings(course, "hw1").students)
    due = {login: each.due.day for login, each in found.items()}
    assert due == {"ana": 4, "sean": 4, "wli": 2, "zoe": 7, "jose": 6, "dee": 4}
    late = {login: each.late.total_seconds() / 3600 for login, each in found.items() if each.late}
    assert late == {"sean": 26, "wli": 18}
    assert held(course, "hw1")[Reason.DRAFT] == {"dee"}


def test_a_worksheet_in_an_unknown_language_is_read_by_its_order_or_stops_the_import(course):
    rows = cells((course.root / "solo-worksheet-de.csv").read_text(encoding="utf-8"))
    rows[0] = [f"title {chr(97 + place)}" for place in range(len(rows[0]))]
    for row in rows[1:]:
        row[3] = row[3].replace("Zur Bewertung", "Til vurdering").replace("Entwurf", "Kladde")

    def bring(rows):
        write(course, "other.csv", csv_text(rows))
        regretlab(course, "import hw1 solo-folders.zip --sheet other.csv")

    with pytest.raises(RegretlabError, match="which column of other.csv has the due dates"):
        bring([row[:4] + row[5:] for row in rows])
    bring(rows)
    assert standings(course, "hw1").of(address("zoe")).due == datetime(2026, 12, 7, 15)
    assert held(course, "hw1")[Reason.DRAFT] == {"dee"}


@pytest.mark.parametrize(("archive", "language"), [("folders-en", "en"), ("flat-de", "de")])
def test_odd_groups_get_their_own_work_or_wait(course, archive, language):
    sheet = f"teams-worksheet-{language}.csv"
    output = regretlab(course, f"import hw1 teams-{archive}.zip --sheet {sheet}")

    uploaders = {"ana": "sean", "sean": "sean", "wli": "wli", "quin": "quin", "uma": "uma"}
    uploaders |= {"dee": "eve", "eve": "eve"}  # their group has Dee's name, and her number
    assert {login: author(course, "hw1", login) for login in uploaders} == uploaders
    found = held(course, "hw1")
    assert found[Reason.DIFFERENT_WORK] == {"nia", "omar", "max"}  # in no group, or in two
    assert found[Reason.NOT_COLLECTED] == {"zoe", "jose", "luk"}  # Team 1, and Team_1
    assert "rename one in Moodle" in output


def test_groups_of_one_name_are_told_apart_once_one_is_renamed(course):
    regretlab(course, "import hw1 teams-folders-en.zip --sheet teams-worksheet-en.csv")
    text = (course.root / "teams-worksheet-en.csv").read_text(encoding="utf-8")
    write(course, "renamed.csv", text.replace("Team_1", "Who?").replace("R&D", "Research"))
    with (
        zipfile.ZipFile(course.root / "teams-folders-en.zip") as old,
        zipfile.ZipFile(course.root / "renamed.zip", "w") as new,
    ):
        for name in old.namelist():
            renamed = name.replace("Team 1_4", "Who__4").replace("Ramp;D", "Research")
            new.writestr(renamed, old.read(name))

    assert "0 new, 0 replaced" in regretlab(course, "import hw1 renamed.zip --sheet renamed.csv")

    uploaders = list(map(partial(author, course, "hw1"), ["zoe", "luk", "ana"]))
    assert uploaders == ["jose", "luk", "sean"]
    assert held(course, "hw1").keys() == {Reason.NOT_GRADED, Reason.DIFFERENT_WORK}


def test_groups_that_are_marked_anonymously_get_their_grades(course):
    rows = cells((course.root / "hw2-worksheet.csv").read_text(encoding="utf-8"))
    write(course, "blind.csv", csv_text(row[:1] + row[3:] for row in rows))
    regretlab(course, "import hw2 hw2-flat.zip --sheet blind.csv")
    regretlab(course, "grade hw2 --jobs 1")
    regretlab(course, "mark hw2 student_18 effect_of_a_shift 2")
    assert [row[3] for row in filled(course, "hw2", "blind.csv")[0][1:4]] == [
        "100.00",
        "100.00",
        "",
    ]


def test_anonymous_marking_goes_by_the_participants_numbers(course):
    regretlab(course, "import hw1 blind-folders.zip --sheet blind-worksheet-en.csv")
    late = {id_: bool(each.late) for id_, each in standings(course, "hw1").students.items()}
    assert late == {"participant_22": False, "participant_23": False, "participant_24": True}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "ods"])
def test_the_participants_give_the_roster_and_the_groups(course, suffix):
    regretlab(course, f"roster participants.{suffix}")
    regretlab(course, f"groups hw2 participants.{suffix}")

    found = standings(course, "hw2").students
    teams = [set(by_login(dict.fromkeys([s, *found[s].partners]))) for s in found]
    assert {frozenset(each) for each in teams if len(each) > 1} == {
        *map(frozenset, GROUPS.values())
    }
    assert found[address("luk")].name == "Łukasz van der Berg"


@pytest.mark.parametrize("language", ["de", "fr", "es"])
def test_translated_participants_are_read_but_not_a_student_of_two_groups(course, language):
    regretlab(course, f"roster participants-{language}.csv")
    assert standings(course, "hw1").of(address("jose")).name == "José García-Peña"
    with pytest.raises(RegretlabError, match="line .*: they are in several groups: R&D, Team 1"):
        regretlab(course, f"groups hw1 participants-{language}.csv")
