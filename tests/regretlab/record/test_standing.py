"""Lateness, extensions, groups, second ids and totals, on one small graded class."""

import shutil
from datetime import datetime, timedelta

import pytest
from nbgrader.utils import notebook_hash

from regretlab.errors import RegretlabError
from regretlab.grading.batch import grade_assignment
from regretlab.record.opening import read, standings
from regretlab.record.waits import Reason, Status
from regretlab.times import now, stamp
from support.courses import cell, copy_course, gradebook, released, solved, submit
from support.lms import DUE, set_due, snapshot
from support.term import copy_tiny, exported, regretlab, scores, waits, write

pytestmark = pytest.mark.xdist_group("term-standing")
SECOND, DAY = timedelta(seconds=1), timedelta(days=1)
LATE_BY = {"ab12": 0 * DAY, "second": SECOND, "day": DAY, "days": DAY + SECOND, "month": 30 * DAY}
RULES = "[late]\npercent_per_day = 10\n"
PLUGIN = """
from nbgrader.plugins import BasePlugin

class Flat(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1.5
"""


@pytest.fixture(scope="module")
def graded(tiny_original, tmp_path_factory):
    """Everyone has 10 of 15 in tiny. `days` also has 7 in `early`, which was due a week before."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("standing") / "course")
    copy_tiny(course, "early")
    blank = cell(released(course), "why_centre")["source"]
    for student, late in LATE_BY.items():
        submit(course, student, solved(course, why_centre=blank), timestamp=stamp(DUE + late))
    slip = solved(course, "early", why_centre=blank, largest="def largest(values):\n    return -1")
    submit(course, "days", slip, "early", stamp(DUE - 7 * DAY + SECOND))
    for name in ("tiny", "early"):
        grade_assignment(course, name, jobs=1)
    with gradebook(course) as book:
        book.update_or_create_assignment("early", duedate=DUE - 7 * DAY)
    write(course, "regretlab.toml", RULES)
    regretlab(course, f"due tiny {DUE}")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return copy_course(graded.root, tmp_path / "course")


def totals(course, options=""):
    return {row["student_id"]: row for row in exported(course, f"--totals {options}")}


def test_each_started_day_costs_a_share_of_the_total_with_manual_marks(course):
    assert scores(course) == {"ab12": 10, "second": 9, "day": 9, "days": 8, "month": 0}
    regretlab(course, "mark tiny days why_centre 5")
    grade_assignment(course, "tiny", jobs=1)
    with gradebook(course) as book:
        assert book.find_submission("tiny", "days").late_submission_penalty == 3
    assert scores(course)["days"] == 12


def test_free_days_go_to_the_assignment_that_was_due_first(course):
    write(course, "regretlab.toml", RULES + "free_days = 2")
    assert (scores(course, "early")["days"], scores(course)["days"]) == (7, 9)
    regretlab(course, "extend early days --excuse")
    assert scores(course)["days"] == 10


def test_an_extension_replaces_the_last_and_can_be_taken_back(course):
    for days, score in ((1, 9), (1, 9), (2, 10), (0, 8)):
        regretlab(course, f"extend tiny days --days {days}")
        assert scores(course)["days"] == score


def test_with_no_roster_an_extension_waits_for_its_student(course):
    assert "not known yet" in regretlab(course, "extend tiny newcomer --until 2026-03-09")
    assert read(course)["tiny"].due_for("newcomer") == datetime(2026, 3, 9, 23, 59, 59)
    assert "newcomer" not in scores(course)
    submit(course, "Newcomer", solved(course))
    assert standings(course, "tiny").of("Newcomer").due.day == 9


def test_a_plugin_in_the_course_folder_works_but_not_beside_late(course):
    write(course, "flat_penalty.py", PLUGIN)
    with course.config_file.open("a") as config:
        config.write('\nc.AssignLatePenalties.plugin_class = "flat_penalty.Flat"\n')
    with pytest.raises(RegretlabError, match="penalised twice"):
        scores(course)
    write(course, "regretlab.toml", "")
    assert scores(course) == dict.fromkeys(LATE_BY, 8.5) | {"ab12": 10}


def test_the_rosters_spelling_of_an_id_is_the_same_student(course):
    write(course, "class.csv", 'id,name\nAB12,"Bell, Ada"\nabsent,\n')
    assert "not in the sheet; --merge or --drop them: day;" in regretlab(course, "roster class.csv")
    found = standings(course, "tiny").students
    assert "ab12" not in found
    assert (found["AB12"].who, found["AB12"].score()) == ("Ada Bell (AB12)", 10)
    assert waits(course)[Reason.UNCLAIMED_WORK] == ["absent"]
    regretlab(course, "accept tiny --waiting unknown-student")
    assert standings(course, "tiny").of("absent").status is Status.ABSENT


def test_a_new_roster_corrects_a_name_but_keeps_how_it_is_split(course):
    for name, last in (('"Bel, Ada"', "Bel"), ('"Bell, Ada"', "Bell"), ("Ada Bell", "Bell")):
        write(course, "class.csv", f"id,name\nab12,{name}\n")
        regretlab(course, "roster class.csv")
        assert (totals(course)["ab12"]["last_name"], scores(course)["ab12"]) == (last, 10)


def test_a_student_who_leaves_the_sheet_has_dropped_and_can_come_back(course):
    for listed, status in (("day days", "complete"), ("day", "dropped"), ("day days", "complete")):
        write(course, "class.csv", "\n".join(["student", *listed.split()]))
        regretlab(course, "roster class.csv")
        assert (totals(course)["days"]["status"], scores(course)["days"]) == (status, 8)


def test_of_two_ids_the_last_work_counts_or_its_first_copy(course):
    regretlab(course, "roster --merge day ab12")
    assert (scores(course)["ab12"], "day" in scores(course)) == (10, False)
    submit(course, "day", b"newer work", timestamp=stamp(DUE + DAY))
    assert standings(course, "tiny").of("ab12").owner == "day"
    regretlab(course, "roster --split day")
    assert (scores(course)["ab12"], scores(course)["day"]) == (10, None)


def test_a_group_is_marked_once_and_each_member_gets_a_page(course):
    write(course, "groups.csv", "student,partner\nnobody,days\n")
    regretlab(course, "groups tiny groups.csv")
    regretlab(course, "extend tiny nobody --days 2")
    regretlab(course, "mark tiny nobody why_centre 4 --comment '=1+1 <b>'")
    regretlab(course, "feedback tiny --student nobody")

    assert (scores(course)["nobody"], scores(course)["days"]) == (14, 14)
    assert len(standings(course, "tiny").works) == len(LATE_BY)
    assert "days" in (course.feedback("nobody", "tiny") / "tiny.html").read_text(encoding="utf-8")
    rows = exported(course, "tiny --by-question")
    assert {row["student_id"]: row["comment"] for row in rows if row["comment"]} == {
        "days": "'=1+1 <b>",
        "nobody": "'=1+1 <b>",
    }


def test_a_groups_name_ignores_case_and_a_group_of_one_is_pointed_out(course):
    write(course, "groups.csv", "student,group\nday,Red 1\ndays,red １\nmonth,rde 1\n")
    output = regretlab(course, "groups tiny groups.csv")
    assert "day, days: the work" in output and "Alone in their group: month (rde 1)." in output


@pytest.mark.parametrize(
    ("rules", "days", "day"),
    [
        ("", "47.67", "30"),
        ("weights = {early = 3, tiny = 1}", "44.83", "15"),
        ("weights = {tiny = 1}", "53.33", "60"),
        ("drop_lowest = 1", "53.33", "60"),
        ("drop_lowest = 5", "53.33", "60"),
    ],
)
def test_totals_weigh_shares_and_count_missing_work_as_nothing(course, rules, days, day):
    write(course, "regretlab.toml", f"{RULES}[totals]\n{rules}")
    for name in ("tiny", "early"):
        regretlab(course, f"extend {name} month --excuse")
    found = totals(course)
    assert (found["days"]["percent"], found["day"]["percent"]) == (days, day)
    assert (found["month"]["tiny"], found["month"]["percent"]) == ("EX", "")


def test_ungraded_work_is_never_a_zero_in_the_total(course):
    submit(course, "days", b"newer work")
    assert [totals(course)["days"][key] for key in ("percent", "status")] == [
        "",
        "waiting for tiny",
    ]
    assert totals(course, "--partial")["days"]["percent"] == "42"


def test_solutions_are_refused_until_the_last_extension_has_passed(course):
    set_due(course, now() - DAY)
    regretlab(course, "extend tiny day --days 0.5")
    regretlab(course, "extend tiny newcomer --days 2")
    with pytest.raises(RegretlabError, match="^newcomer has an extension until"):
        regretlab(course, "solutions tiny")
    assert not (course.root / "worked").exists()
    assert "newcomer has an extension" in regretlab(course, "solutions tiny --early")


def test_solutions_are_refused_while_an_absent_student_has_free_days(course):
    set_due(course, now() - 1.5 * DAY)
    regretlab(course, "roster --add absent")
    write(course, "regretlab.toml", f"{RULES}free_days = 2")
    with pytest.raises(RegretlabError, match="may still use free days, until .*: absent"):
        regretlab(course, "solutions tiny")
    write(course, "regretlab.toml", f"{RULES}free_days = 1")
    assert "Wrote" in regretlab(course, "solutions tiny")


def test_unreadable_work_is_marked_by_hand_once_it_is_accepted(course):
    submit(course, "paper", b"%PDF", timestamp=stamp(DUE))
    grade_assignment(course, "tiny", jobs=1)
    with pytest.raises(RegretlabError, match="has no marks"):
        regretlab(course, "mark tiny paper why_centre 4")
    regretlab(course, "accept tiny paper --waiting unreadable")
    regretlab(course, "mark tiny paper why_centre 4")
    assert scores(course)["paper"] == 4
    assert "why_centre: 4 of 5" in regretlab(course, "explain tiny paper")
    regretlab(course, "feedback tiny --student paper")


def test_the_log_has_every_change_in_order(course):
    regretlab(course, "mark tiny day centred 1 --by Sam --why '=Appeal'")
    regretlab(course, "mark tiny day centred auto --by Kim")
    rows = [[row[k] for k in ("by", "before", "after", "why")] for row in exported(course, "--log")]
    assert rows[-2:] == [["Sam", "", "1", "'=Appeal"], ["Kim", "1", "", ""]]


def test_an_assignment_that_is_not_under_way_comes_last_and_misses_nobody(course):
    copy_tiny(course, "ahead")
    rows = [line.split() for line in regretlab(course, "overview").splitlines()[1:]]
    assert [row[0] for row in rows] == ["early", "tiny", "ahead"]
    assert rows[-1][1:4] == ["-", "0", "0"]


def test_feedback_is_returned_once_it_is_in_the_exchange(course, tmp_path):
    with course.config_file.open("a") as config:
        config.write(f"\nc.Exchange.root = {str(tmp_path)!r}\n")
    regretlab(course, "feedback tiny")
    folder, outbox = course.feedback("day", "tiny"), tmp_path / "regretlab" / "feedback"
    secret = (folder / "submission_secret.txt").read_text()
    outbox.mkdir(parents=True)
    shutil.copy(
        folder / "tiny.html", outbox / f"{notebook_hash(secret=secret, notebook_id='tiny')}.html"
    )
    row = regretlab(course, "overview").splitlines()[-1].split()
    assert row[3:] == ["5", "0", "5", "0", "1", "nbgrader", "release_feedback", "tiny"]


def test_work_that_was_copied_in_is_not_sent_to_the_exchange(tiny):
    submit(tiny, "ana", solved(tiny), timestamp=None)
    regretlab(tiny, "grade tiny --jobs 1")
    regretlab(tiny, "mark tiny ana why_centre 4")

    assert "send each student their page yourself" in regretlab(tiny, "feedback tiny")
    assert regretlab(tiny, "overview").rstrip().endswith("regretlab export tiny")


def test_a_slip_gets_the_nearest_match_and_changes_nothing(course):
    lists = {
        "class.csv": "\n".join(["student", *LATE_BY]),
        "stranger.csv": "student,days\nday,1\nmonht,2",
        "twice.csv": "student,days\nday,1\nDAY,2",
        "soon.csv": "student,days\nday,soon",
        "header.csv": "student,gruop\nday,a",
        "torn.csv": "student,group\nday,a\nday,b",
        "times.csv": "student,submitted_at\nday,2026-03-06 10:00\ndays,03/06/2026 10:00",
        "escape.csv": "student\n../elsewhere",
    }
    for name, text in lists.items():
        write(course, name, text)
    regretlab(course, "roster class.csv")
    scores(course)
    before = snapshot(course.root)
    for command, cause in [
        ("extend tniy day --days 1", "Did you mean 'tiny'"),
        ("extend tiny monht --days 1", "Did you mean 'month'"),
        ("extend tiny day", "Give one of"),
        ("extend tiny day --days nan", "0 to 366 days"),
        ("extend tiny day --until 2026-13-01", "not a date and time"),
        ("extend tiny day --until 2025-03-09", "not within the year after"),
        ("extend tiny --csv stranger.csv", "line 3: .* Did you mean 'month'"),
        ("extend tiny --csv twice.csv", "line 3: day has another extension"),
        ("extend tiny --csv soon.csv", "not a number of days"),
        ("extend tiny --csv strangre.csv", "Did you mean 'stranger.csv'"),
        ("groups tiny header.csv", "no column called 'group'. Is it 'gruop'"),
        ("groups tiny torn.csv", "day is in 'a' too"),
        ("import tiny --times times.csv", "line 3: .* day or the month"),
        ("import tiny time.zip", "There is no file 'time.zip'"),
        ("roster escape.csv", "a student. Give their id"),
        ("roster --drop day --drop monht", "Did you mean 'month'"),
        ("mark tiny day centered 1", "Did you mean 'centred'"),
        ("mark tiny day centred 3.5", "0 to 3 points"),
        ("mark tiny day centred full", "not a mark"),
        ("mark early day centred 1", "no submission"),
        ("explain tiny day averge", "Did you mean 'average'"),
        ("explain tiny day average --script", "No failing call"),
        ("due tiny 03/06/2026 10:00", "day or the month"),
        ("accept tiny day 2", "has 1 version"),
        ("accept tiny --waiting tiem-unknown", "Did you mean 'time-unknown'"),
        ("accept tiny --waiting time-unknown", "Nobody waits"),
        ("accept tiny --waiting different-work", "give --as latest"),
        ("accept tiny --waiting unmarked", "regretlab desk"),
        ("accept tiny day --time tomorrow", "not a date and time"),
        ("feedback tiny --zip", "not imported from Canvas or Moodle"),
    ]:
        with pytest.raises(RegretlabError, match=cause):
            regretlab(course, command)
    assert snapshot(course.root) == before


def test_a_student_may_have_an_assignment_s_name(tiny):
    submit(tiny, "tiny", solved(tiny))
    assert list(read(tiny).standings("tiny").students) == ["tiny"]
