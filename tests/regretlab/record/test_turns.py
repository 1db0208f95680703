"""Ordinary turns of a term. After each, a final mark is right, or it waits for a named reason."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from regretlab.record import backups
from regretlab.record.opening import read, refresh, standings
from regretlab.record.versions import submission
from regretlab.record.waits import Reason, Status
from regretlab.times import stamp
from support.courses import cell, copy_course, gradebook, released, run, solved, submit
from support.lms import DUE, snapshot
from support.marking import in_the_formgrader, mark_of, photo, with_photo
from support.term import copy_tiny, exported, regretlab, scores, waits, write

pytestmark = pytest.mark.xdist_group("turns")
DAY, RULES = timedelta(days=1), "[late]\npercent_per_day = 10\n"
ON_TIME, LATE = stamp(DUE - DAY), stamp(DUE + DAY)
WRONG = "def largest(values):\n    return -1"


def work(course, token, assignment="tiny", **answers):
    """10 of 15 from the tests, or 7 with `largest=WRONG`. The token says whose it is."""
    blank = cell(released(course, assignment), "why_centre")["source"]
    average = f"def average(values):\n    return float(np.mean(values))  # {token}"
    return solved(course, assignment, **{"why_centre": blank, "average": average} | answers)


@pytest.fixture(scope="module")
def graded(tiny_original, tmp_path_factory):
    """ana has 7 and bo 10, both on time. cy has handed in nothing."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("turns") / "course")
    write(course, "regretlab.toml", RULES)
    regretlab(course, f"due tiny {DUE}")
    regretlab(course, "roster --add cy")
    submit(course, "ana", work(course, "by-ana", largest=WRONG), timestamp=ON_TIME)
    submit(course, "bo", work(course, "by-bo"), timestamp=ON_TIME)
    grade(course)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return copy_course(graded.root, tmp_path / "course")


def grade(course, assignment="tiny"):
    return regretlab(course, f"grade {assignment} --jobs 1")


def page(course, student):
    path = course.feedback(student, "tiny") / "tiny.html"
    return path.read_text(encoding="utf-8") if path.exists() else None


def totals(course):
    return {row["student_id"]: row for row in exported(course, "--totals")}


def group(course, **members):
    write(
        course, "groups.csv", "student,group\n" + "".join(f"{s},{g}\n" for s, g in members.items())
    )
    return regretlab(course, "groups tiny groups.csv")


def test_nothing_unusual_leaves_nothing_waiting(course):
    assert standings(course, "tiny").waiting == []
    assert scores(course) == {"ana": 7, "bo": 10, "cy": None}
    assert (totals(course)["cy"]["percent"], totals(course)["cy"]["status"]) == ("0", "complete")


def test_a_file_that_is_moved_to_the_right_folder_takes_its_mark_along(course):
    misfiled = submit(course, "cy", work(course, "by-dee"), timestamp=ON_TIME)
    grade(course)
    regretlab(course, "feedback tiny")
    assert "by-dee" in page(course, "cy")
    right = submit(course, "dee", b"", timestamp=ON_TIME)
    (misfiled / "tiny.ipynb").replace(right / "tiny.ipynb")
    assert standings(course, "tiny").of("cy").status is Status.ABSENT

    grade(course)

    assert (scores(course)["cy"], scores(course)["dee"], page(course, "cy")) == (None, 10, None)
    assert not course.autograded("cy", "tiny").exists()
    with gradebook(course) as book:
        assert {each.student_id for each in book.assignment_submissions("tiny")} == {
            "ana",
            "bo",
            "dee",
        }


def test_a_file_misfiled_over_other_work_loses_nothing(course):
    submit(course, "ana", work(course, "by-cy"), timestamp=ON_TIME)
    grade(course)
    shutil.move(course.submitted("ana", "tiny"), course.root / "submitted" / "cy" / "tiny")
    grade(course)
    assert waits(course) == {Reason.WITHDRAWN: ["ana"]}

    regretlab(course, "accept tiny --waiting withdrawn --as back")

    assert scores(course) == {"ana": 7, "bo": 10, "cy": 10}
    assert "by-ana" in (course.submitted("ana", "tiny") / "tiny.ipynb").read_text()


def test_a_misfiled_page_does_not_keep_out_the_students_real_work(course):
    submit(course, "cy", work(course, "by-dee"), timestamp=None)
    regretlab(course, "accept tiny --waiting time-unknown")
    grade(course)
    regretlab(course, "feedback tiny")
    submit(course, "dee", work(course, "by-dee"), timestamp=ON_TIME)
    submit(course, "cy", work(course, "by-cy", largest=WRONG), timestamp=None)
    grade(course)
    assert (waits(course), page(course, "cy")) == ({Reason.AFTER_FEEDBACK: ["cy"]}, None)


def test_when_most_folders_vanish_nobody_gets_a_zero(course):
    shutil.rmtree(course.root / "submitted")
    grade(course)
    assert waits(course) == {Reason.WITHDRAWN: ["ana", "bo"]}
    regretlab(course, "accept tiny ana --waiting withdrawn --as gone")
    regretlab(course, "accept tiny --waiting withdrawn --as back")
    assert (scores(course), waits(course)) == ({"ana": None, "bo": 10, "cy": None}, {})


@pytest.mark.parametrize(
    "place",
    [
        "cy/tinny/a.ipynb",
        "cy/a.ipynb",
        "cyy/tiny/a.ipynb",
        "cy_tiny.ipynb",
        "tiny/cy/a.ipynb",
        "a.ipynb",
    ],
)
def test_work_in_a_misnamed_folder_is_no_zero(course, place):
    write(course, "class.csv", "student\nana\nbo\ncy\n")
    regretlab(course, "roster class.csv")
    path = course.root / "submitted" / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(work(course, "by-cy")))
    assert waits(course)[Reason.UNCLAIMED_WORK] == ["cy"]
    assert (totals(course)["cy"]["percent"], totals(course)["cy"]["waiting"]) == (
        "",
        "tiny (unclaimed-work)",
    )


@pytest.mark.parametrize("place", ["ana/TINY/tiny.ipynb", "ana/tiny/tiny (1).ipynb"])
def test_a_resubmission_that_is_saved_beside_the_first_is_not_passed_over(course, place):
    path = course.root / "submitted" / place
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(work(course, "mailed")))
    grade(course)
    assert waits(course)[Reason.UNCLAIMED_WORK] == ["ana"]
    path.replace(course.submitted("ana", "tiny") / "tiny.ipynb")
    shutil.rmtree(course.submitted("ana", "TINY"), ignore_errors=True)
    grade(course)
    assert scores(course)["ana"] == 10


def test_a_notebook_that_is_put_beside_ungraded_work_waits_through_later_changes(course):
    folder = submit(course, "cy", work(course, "by-cy", largest=WRONG), timestamp=LATE)
    refresh(course, "tiny")
    (folder / "tiny (1).ipynb").write_text(json.dumps(work(course, "mailed")))
    grade(course)
    assert waits(course) == {Reason.UNCLAIMED_WORK: ["cy"], Reason.ELSEWHERE: ["cy"]}
    (folder / "timestamp.txt").write_text(ON_TIME)
    grade(course)
    assert waits(course) == {Reason.UNCLAIMED_WORK: ["cy"], Reason.ELSEWHERE: ["cy"]}


def test_joining_two_ids_keeps_the_longer_extension_until_a_new_one_is_given(course):
    submit(course, "cy2", work(course, "by-cy"), timestamp=stamp(DUE + 3 * DAY))
    grade(course)
    for command in ("extend tiny cy --days 5", "extend tiny cy2 --days 1", "roster --merge cy2 cy"):
        regretlab(course, command)
    assert scores(course)["cy"] == 10
    regretlab(course, "extend tiny cy2 --days 0")
    assert scores(course)["cy"] == 7


def test_a_restore_puts_the_version_that_counts_back_in_the_folder(course):
    folder = submit(course, "ana", work(course, "second"), timestamp=stamp(DUE))
    grade(course)
    copy = backups.copies(course)[-1].name
    backups.keep(course, course.root / "gradebook.db", "the slip")
    regretlab(course, "accept tiny ana 1")
    assert "by-ana" in (folder / "tiny.ipynb").read_text()
    regretlab(course, f"restore {copy}")
    assert (scores(course)["ana"], "second" in (folder / "tiny.ipynb").read_text()) == (10, True)


def test_an_excuse_says_which_later_mark_its_free_day_moves(course):
    write(course, "regretlab.toml", RULES + "free_days = 1")
    copy_tiny(course, "next")
    regretlab(course, f"due next {DUE + DAY}")
    for name, days in (("tiny", 1), ("next", 2)):
        submit(course, "cy", work(course, "by-cy", name), name, timestamp=stamp(DUE + days * DAY))
        grade(course, name)
    assert "Marks moved in next: cy 9 -> 10" in regretlab(course, "extend tiny cy --excuse")


def test_the_working_does_not_call_late_work_that_earned_nothing_free(course):
    submit(course, "cy", released(course), timestamp=LATE)
    grade(course)
    assert "takes 10% of 0 points" in standings(course, "tiny").of("cy").working


def test_a_restore_says_what_it_takes_back(course):
    write(course, "excused.csv", "student,excused\ncy,yes\n")
    regretlab(course, "extend tiny --csv excused.csv")
    copies = regretlab(course, "restore").splitlines()
    copy = next(line.split()[0] for line in copies if "before extend" in line)
    assert "cy excused -> no submission" in regretlab(course, f"restore {copy}")


def test_a_list_of_groups_says_whose_mark_it_takes_away(course):
    group(course, bo="red", cy="red")
    said = group(course, ana="blue")
    assert "now work alone: bo; cy" in said and "cy 10 -> no submission" in said


def test_a_new_due_date_says_whose_marks_it_moves(course):
    assert "ana 7 -> 0; bo 10 -> 0" in regretlab(course, f"due tiny {DUE - 365 * DAY}")


def test_older_work_that_is_copied_back_waits(course):
    submit(course, "bo", work(course, "draft", largest=WRONG), timestamp=stamp(DUE - 3 * DAY))
    grade(course)
    assert waits(course) == {Reason.TWO_VERSIONS: ["bo"]}
    regretlab(course, "accept tiny --waiting two-versions --as old")
    assert scores(course)["bo"] == 10


def test_every_version_is_kept_and_an_unchanged_file_only_once(course):
    picture = photo("red", (900, 900)) + bytes(range(256)) * 4000
    for number in range(3):
        folder = submit(
            course, "ana", work(course, number, why_centre="![](p.png)"), timestamp=ON_TIME
        )
        (folder / "p.png").write_bytes(picture)
        before = sum(path.stat().st_size for path in course.record.rglob("*") if path.is_file())
        grade(course)
    added = sum(path.stat().st_size for path in course.record.rglob("*") if path.is_file()) - before
    assert 0 < added < len(picture) / 20
    kept = [
        submission(course, each).files
        for each in read(course).standing("tiny", "ana").work.versions
    ]
    assert [b"# by-ana" in files["tiny.ipynb"] for files in kept] == [True, False, False, False]
    assert [files.get("p.png") for files in kept[1:]] == [picture] * 3


def test_accepting_a_version_keeps_what_no_version_could_hold(course):
    folder = submit(course, "ana", work(course, "second"), timestamp=ON_TIME)
    (folder / ".notes").write_text("hidden")
    regretlab(course, "accept tiny ana 1")
    assert scores(course)["ana"] == 7
    assert [path.read_text() for path in course.record.rglob(".notes")] == ["hidden"]


def test_a_comment_goes_with_its_answer_and_a_mark_waits(course):
    regretlab(course, "mark tiny ana largest auto --comment 'Not the last.'")
    regretlab(course, "mark tiny ana average 3")
    submit(course, "ana", work(course, "again"), timestamp=ON_TIME)
    grade(course)
    assert mark_of(course, "ana", "largest").given.comment == ""
    assert waits(course) == {Reason.ANSWER_CHANGED: ["ana"]}
    regretlab(course, "accept tiny ana 1")
    assert (scores(course)["ana"], mark_of(course, "ana", "largest").given.comment) == (
        6,
        "Not the last.",
    )


def test_a_mark_in_nbgraders_rows_names_the_answer_that_was_shown(course):
    submit(
        course,
        "ana",
        with_photo(work(course, "x", why_centre="![](attachment:proof.png)"), photo("red")),
        timestamp=ON_TIME,
    )
    grade(course)
    submit(
        course,
        "ana",
        with_photo(work(course, "x", why_centre="![](attachment:proof.png)"), photo("blue")),
        timestamp=ON_TIME,
    )
    in_the_formgrader(course, "ana", "why_centre", 5)
    grade(course)
    assert waits(course) == {Reason.ANSWER_CHANGED: ["ana"]}
    regretlab(course, "accept tiny --waiting answer-changed --as keep")
    assert scores(course)["ana"] == 15


@pytest.mark.parametrize(("choice", "score"), [("tests", 10), ("keep", 8)])
def test_a_mended_suite_holds_the_mark_that_overruled_it(course, choice, score):
    regretlab(course, "mark tiny ana largest 1")
    suite = course.suites / "tiny" / "test_largest.py"
    suite.write_text(suite.read_text() + "\n# mended\n")
    assert waits(course) == {Reason.OUT_OF_DATE: ["ana", "bo"]}
    grade(course)
    assert scores(course)["ana"] == 8
    suite.write_text(LENIENT)
    assert "tests-changed: ana" in grade(course)
    assert scores(course)["ana"] is None
    regretlab(course, f"accept tiny --waiting tests-changed --as {choice}")
    assert scores(course)["ana"] == score


LENIENT = '''\
from regretlab.suite import Between, hidden, public


@public
def test_example():
    """Gives a number."""
    return [Between(([1.0, 3.0],), at_least=-1)]


@hidden()
def test_any(rng):
    """Gives a number for any values."""
    return [Between(([1.0, 3.0, 2.0],), at_least=-1)]
'''


@pytest.mark.parametrize("returned", ["feedback", "solutions"])
def test_work_after_feedback_or_solutions_counts_once_it_is_accepted(course, returned):
    regretlab(course, f"{returned} tiny")
    submit(course, "ana", work(course, "copied"), timestamp=LATE)
    assert "after-feedback (the mark stands): ana" in grade(course)
    assert (scores(course)["ana"], waits(course)) == (7, {})
    regretlab(course, "accept tiny ana 2")
    assert (scores(course)["ana"], page(course, "ana")) == (9, None)
    assert standings(course, "tiny").waiting == []


def test_on_time_work_after_early_feedback_waits_unless_the_course_allows_it(course):
    regretlab(course, "feedback tiny")
    submit(course, "ana", work(course, "revised"), timestamp=stamp(DUE))
    grade(course)
    assert waits(course) == {Reason.AFTER_FEEDBACK: ["ana"]}
    write(course, "regretlab.toml", "[term]\naccept_after_feedback = true")
    assert scores(course)["ana"] == 10


@pytest.mark.parametrize("time", [stamp(DUE - 2 * DAY), None])
def test_a_partners_earlier_work_that_turns_up_after_feedback_waits(course, time):
    group(course, ana="red", cy="red")
    regretlab(course, "feedback tiny")
    submit(course, "cy", work(course, "by-cy"), timestamp=time)
    grade(course)
    assert waits(course) == {Reason.DIFFERENT_WORK: ["ana", "cy"]}
    regretlab(course, "accept tiny --waiting different-work --as latest")
    assert (scores(course)["cy"], waits(course)) == (7, {})


def test_each_printed_command_settles_its_own_row(course):
    regretlab(course, "feedback tiny")
    submit(course, "ana", work(course, "revised"), timestamp=stamp(DUE))
    submit(course, "bo", work(course, "copied", largest=WRONG), timestamp=LATE)
    grade(course)
    for row, expected in ((1, (None, 6.3)), (0, (10, 6.3))):
        command = standings(course, "tiny").waiting[row].remedies[1].partition("#")[0]
        regretlab(course, command.removeprefix("regretlab "))
        assert (scores(course)["ana"], scores(course)["bo"]) == expected


def test_first_work_after_the_solutions_waits(course):
    regretlab(course, "solutions tiny")
    submit(course, "cy", work(course, "copied"), timestamp=None)
    grade(course)
    assert waits(course)[Reason.AFTER_FEEDBACK] == ["cy"]
    regretlab(course, "accept tiny --waiting after-feedback --as old")
    assert standings(course, "tiny").of("cy").status is Status.ABSENT


@pytest.mark.parametrize("name", ["solo", "0", "TBD", "red"])
def test_members_with_different_work_wait_and_see_none_of_it(course, name):
    regretlab(course, "feedback tiny")
    assert "different-work: ana; bo; cy" in group(course, ana=name, bo=name, cy=name)
    assert set(scores(course).values()) == {None}
    assert not list(course.root.glob("feedback/*/tiny/*"))
    assert {row["score"] for row in exported(course, "--partial")} == {""}
    regretlab(course, "accept tiny --waiting different-work --as alone")
    assert scores(course) == {"ana": 7, "bo": 10, "cy": None}


def test_a_group_called_solo_shares_nothing_even_with_one_submission(course):
    group(course, bo="Solo", cy="solo")
    assert waits(course) == {Reason.DIFFERENT_WORK: ["bo", "cy"]}


def test_a_mended_list_of_groups_removes_the_page(course):
    group(course, bo="red", cy="red")
    regretlab(course, "feedback tiny")
    assert "by-bo" in page(course, "cy")
    group(course, ana="red", cy="red")
    assert page(course, "cy") is None


def test_a_dropped_partners_late_blank_waits(course):
    group(course, bo="red", cy="red")
    regretlab(course, "roster --drop cy")
    submit(course, "cy", released(course), timestamp=LATE)
    grade(course)
    assert waits(course) == {Reason.DIFFERENT_WORK: ["bo", "cy"]}
    assert "counts" in regretlab(course, "accept tiny bo")
    regretlab(course, "accept tiny bo 1")
    assert scores(course)["bo"] == 10


def test_one_mailed_notebook_does_not_make_zeros_of_the_rest_of_the_class(course):
    others = ["bo", "cy", *(f"s{number}" for number in range(7))]
    for student in others[2:]:
        regretlab(course, f"roster --add {student}")
    copy_tiny(course, "next")
    regretlab(course, f"due next {DUE}")
    submit(course, "ana", work(course, "mailed", "next"), "next", timestamp=ON_TIME)
    grade(course, "next")
    assert waits(course, "next") == {Reason.NOT_COLLECTED: others}
    assert [totals(course)[each]["total"] for each in ("ana", "bo")] == ["17", ""]
    regretlab(course, "accept next --waiting not-collected")
    assert totals(course)["bo"]["total"] == "10"


@pytest.mark.parametrize("route", ["timestamp.txt", "accept", "a list"])
def test_a_time_that_is_still_to_come_costs_nothing_until_it_is_mended(course, route):
    mistyped = DUE.replace(year=2620)
    if route == "timestamp.txt":
        (course.submitted("bo", "tiny") / route).write_text(stamp(mistyped))
    elif route == "accept":
        regretlab(course, f"accept tiny bo --time '{mistyped}'")
    else:
        write(course, "times.csv", f"student,submitted_at\nbo,{mistyped}\n")
        regretlab(course, "import tiny --times times.csv")
    assert waits(course) == {Reason.TIME_UNKNOWN: ["bo"]}
    regretlab(course, f"accept tiny bo --time '{LATE}'")
    assert scores(course)["bo"] == 9


def test_missing_work_is_a_zero_only_once_it_is_due_and_collected(course):
    copy_tiny(course, "next")
    regretlab(course, f"due next {DUE + DAY}")
    assert waits(course, "next") == {Reason.NOT_COLLECTED: ["ana", "bo", "cy"]}
    with gradebook(course) as book:
        book.update_or_create_assignment("next", duedate=None)
    submit(course, "ana", work(course, "early", "next"), "next")
    grade(course, "next")
    assert [totals(course)["bo"][key] for key in ("percent", "status")] == [
        "66.67",
        "not yet due: next",
    ]
    regretlab(course, f"due next {DUE + DAY}")
    assert [totals(course)["bo"][key] for key in ("percent", "status")] == ["33.33", "complete"]


def test_an_extension_of_a_day_keeps_its_hour_when_the_clocks_go_back(course):
    write(course, "regretlab.toml", f'{RULES}[term]\ntimezone = "America/New_York"')
    said = regretlab(course, "due tiny 2026-10-31 11:59 PM")
    assert "Saturday, 2026-10-31 23:59 EDT, which is 2026-11-01 03:59 UTC" in said
    regretlab(course, "accept tiny bo --time '2026-11-01 23:30'")
    assert scores(course)["bo"] == 9
    assert "2026-11-01 23:59 EST" in regretlab(course, "extend tiny bo --days 1")
    assert scores(course)["bo"] == 10
    regretlab(course, "feedback tiny")
    assert "01 Nov 2026, 23:30 EST" in page(course, "bo")


def test_free_days_go_only_to_work_that_counts_and_wait_for_its_time(course):
    copy_tiny(course, "practice")
    regretlab(course, f"due practice {DUE - 7 * DAY}")
    submit(course, "bo", work(course, "by-bo", "practice"), "practice", timestamp=None)
    regretlab(course, f"accept tiny bo --time '{LATE}'")
    write(course, "regretlab.toml", f"{RULES}free_days = 1")
    assert waits(course) == {Reason.FREE_DAYS: ["bo"]}
    regretlab(course, f"accept practice bo --time '{ON_TIME}'")
    assert scores(course)["bo"] == 9
    write(course, "regretlab.toml", f"{RULES}free_days = 1\n[totals]\nweights = {{tiny = 1}}")
    assert scores(course)["bo"] == 10


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("2026-03-06 15:30:00.000000 CET", 7),
        ("2026-03-06 16:30 CET", 6.3),
        ("noon", None),
        (None, None),
    ],
)
def test_a_timestamp_is_read_in_its_zone_or_the_mark_waits(course, text, score):
    (course.submitted("ana", "tiny") / "timestamp.txt").unlink()
    submit(course, "ana", work(course, "by-ana", largest=WRONG), timestamp=text)
    assert scores(course)["ana"] == score
    if score is None:
        assert waits(course) == {Reason.TIME_UNKNOWN: ["ana"]}
        regretlab(course, "accept tiny --waiting time-unknown")
        assert scores(course)["ana"] == 7


def test_an_excused_students_page_says_that_its_mark_does_not_count(course):
    regretlab(course, "extend tiny ana --excuse")
    regretlab(course, "feedback tiny")
    assert ["You are excused" in page(course, each) for each in ("ana", "bo")] == [True, False]


def test_a_removed_student_does_not_come_back_by_themselves(course):
    with gradebook(course) as book:
        book.remove_student("ana")
    grade(course)
    assert "ana" not in totals(course)
    with gradebook(course) as book:
        assert "ana" not in {each.id for each in book.students}
    regretlab(course, "roster --add ana")
    assert scores(course)["ana"] == 7


def test_the_log_has_each_decision_and_cannot_be_rewritten(course):
    regretlab(course, "extend tiny ana --days 2 --why Illness")
    regretlab(course, "roster --merge bo cy")
    with gradebook(course) as book:
        book.grant_extension("tiny", "ana", days=3)
    rows = [(row["submission"], row["change"], row["why"]) for row in exported(course, "--log")]
    assert rows[-3:] == [
        ("ana", "extended by 2 days", "Illness"),
        ("bo", "made it a second id of cy", ""),
        ("ana", "extended by 3 days", ""),
    ]
    database = sqlite3.connect(course.root / "gradebook.db")
    with closing(database), pytest.raises(sqlite3.IntegrityError):
        database.execute("delete from regretlab_decisions")


def test_triggers_that_were_dropped_are_made_again(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.execute("drop trigger regretlab_points")
    regretlab(course, "overview")
    in_the_formgrader(course, "ana", "check_largest", 2)
    assert scores(course)["ana"] == 9


def test_every_command_shows_the_same_list(course):
    submit(course, "cy", work(course, "by-cy", why_centre="They cancel."), timestamp=None)
    listing = grade(course).partition("\n")[2]
    assert "time-unknown: cy" in listing and "unmarked: cy" in listing
    for command in ("overview", "export", "export --totals", "feedback tiny", "accept tiny cy"):
        assert listing in regretlab(course, command), command
    assert exported(course)[-1]["waiting"] == "time-unknown; unmarked"


@pytest.mark.parametrize("command", ["overview", "explain tiny ana", "export --totals --to -"])
def test_reading_writes_nothing_and_needs_no_nbgrader(course, command):
    submit(course, "cy", work(course, "unseen"), timestamp=LATE)
    regretlab(course, "extend tiny bo --days 1")
    in_the_formgrader(course, "ana", "check_largest", 2)
    submit(course, "bo", work(course, "changed"), timestamp=LATE)

    def state():
        return snapshot(course.root), {p: p.stat().st_mtime_ns for p in course.root.rglob("*")}

    before, script = (
        state(),
        "import sys; sys.modules['nbgrader'] = None; import regretlab.cli as c",
    )
    said = run(course, "python", "-c", f"{script}; c.main()", *command.split()).stdout
    assert state() == before
    assert "not-graded" in said or "9 of 15" in said
