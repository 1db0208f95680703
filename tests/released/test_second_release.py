"""A course that 0.2.0 stored opens whole. record.py says what each student shows."""

import shutil
from collections import Counter

import pytest

from regretlab.authoring.origin import read_origin
from regretlab.course import Course
from regretlab.desk.marking import Desk, Show
from regretlab.files import tree
from regretlab.record import backups
from regretlab.record.opening import read
from regretlab.record.waits import Reason
from support.courses import run
from support.git import PERSONAL, staged
from support.marking import set_mark
from support.released import SECOND, kill_migration, on_disk, rows, unpack
from support.term import exported, regretlab, scores

pytestmark = pytest.mark.xdist_group("second release")
QUESTION = "effect_of_a_shift"
EXPORTS = {
    "export": "",
    "totals": "--totals",
    "by-question": "--by-question",
    "partial": "--partial",
    "by-question-partial": "--by-question --partial",
    "totals-partial": "--totals --partial",
    "hw3-canvas": "hw3 --sheet canvas.csv",
    "hw4-moodle": "hw4 --sheet hw4-worksheet.csv --scale",
    "hw6-moodle": "hw6 --sheet hw6-worksheet.csv --scale",
}
# Cells that differ on purpose, by export, student, assignment and column. A mark for an answer
# that was replaced is no part of the marks so far, and a time that 0.2.0 guessed is not shown.
CHANGED = {
    ("export", "canvas_late_untimed", "hw3", "submitted_utc"): "",
    ("partial", "canvas_late_untimed", "hw3", "submitted_utc"): "",
    ("partial", "replaced", "hw1", "score"): "5",
    ("by-question", "replaced", QUESTION, "by_hand"): "no",
    ("by-question-partial", "replaced", QUESTION, "by_hand"): "no",
    ("by-question-partial", "replaced", QUESTION, "score"): "0",
    ("totals-partial", "replaced", None, "hw1"): "5",
    ("totals-partial", "replaced", None, "total"): "5",
    ("totals-partial", "replaced", None, "percent"): "16.48",
}
HELD = {
    ("hw1", Reason.NOT_GRADED): ["ungraded"],
    ("hw1", Reason.UNREADABLE): ["unreadable"],
    ("hw1", Reason.REVIEW): ["review_open"],
    ("hw1", Reason.ANSWER_CHANGED): ["replaced"],
    ("hw1", Reason.UNMARKED): ["unmarked"],
    ("lab1", Reason.UNMARKED): ["plain_unmarked"],
}
LISTED = {
    ("hw2", Reason.WITHDRAWN): ["removed"],
    ("hw2", Reason.TIME_UNKNOWN): ["untimed"],
    ("hw2", Reason.TIME_DISPUTED): ["cest"],
    ("hw3", Reason.TIME_UNKNOWN): ["canvas_late_untimed"],
    ("hw5", Reason.DIFFERENT_WORK): ["solo_right", "solo_wrong"],
    ("hw7", Reason.AFTER_FEEDBACK): ["after_feedback"],
    ("hw8", Reason.TESTS_CHANGED): ["overruled"],
    ("hw8", Reason.RUBRIC_CHANGED): ["rubric_edited"],
    ("hw9", Reason.NEW_TASK): ["before_task"],
    ("hw10", Reason.OUT_OF_DATE): ["stale", "steady"],
}
# Two or three of the 63 have work on these, so the others' zeros are listed too.
SPARSE = ("hw7", "hw8", "hw9", "hw10", "lab1", "ps1_bandits")
OUTDATED_PAGES = ("after_feedback/hw7/", "replaced/hw1/")  # they mark an answer that is gone


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """As it was stored. No test changes it."""
    return unpack(SECOND, tmp_path_factory.mktemp("recorded"))


@pytest.fixture
def old(tmp_path):
    return Course(unpack(SECOND, tmp_path) / "course")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    course = Course(unpack(SECOND, tmp_path_factory.mktemp("opened")) / "course")
    read(course)
    return course


@pytest.fixture
def course(opened, tmp_path):
    return Course(shutil.copytree(opened.root, tmp_path / "course"))


def waiting(course, holds):
    record = read(course)
    found = (each for name in record.assignments for each in record.standings(name).waiting)
    return {(w.assignment, w.reason): w.everyone for w in found if w.holds == holds}


def listed(recorded):
    absent = [r for r in rows(recorded / "printed/export.csv") if r["status"] == "no submission"]
    zeros = {name: [r["student_id"] for r in absent if r["assignment"] == name] for name in SPARSE}
    return LISTED | {(name, Reason.NOT_COLLECTED): sorted(ids) for name, ids in zeros.items()}


def assert_same_exports(recorded, course, names=EXPORTS, but=()):
    """In the columns and assignments that there were, and for everyone `but` these students."""
    for name in names:
        then, now = rows(recorded / "printed" / f"{name}.csv"), exported(course, EXPORTS[name])
        for row in then:
            place = name, row.get("student_id"), row.get("task") or row.get("assignment")
            row.update({key[3]: text for key, text in CHANGED.items() if key[:3] == place})
        known = {row.get("assignment") for row in then}
        now = [{c: row[c] for c in then[0]} for row in now if row.get("assignment") in known]
        then, now = ([r for r in each if r.get("student_id") not in but] for each in (then, now))
        assert now == then, name


def assert_same_pages(recorded, course, but=()):
    then = tree(recorded / "course/feedback")
    kept = {name: page for name, page in then.items() if not name.startswith(OUTDATED_PAGES + but)}
    assert tree(course.root / "feedback") == kept


def assert_same_history(recorded, course):
    """The old log also had a line for each answer that changed, and none from nbgrader."""
    columns = ("time_utc", "by", "assignment", "submission", "task", "after", "why", "comment")
    then, now = (
        Counter(tuple(row[c] for c in columns) for row in log if row["task"])
        for log in (rows(recorded / "printed/log.csv"), exported(course, "--log"))
    )
    assert all(line[6].startswith("The answer changed") for line in then - now)
    assert [line[3] for line in now - then] == ["formgrader", "plain_marked", "steady"]


def assert_same_at_the_desk(course):
    def shown(student, assignment="hw1"):
        return Desk(course).show(Show(assignment=assignment, task=QUESTION, student=student))[
            "pile"
        ]

    drafts = {each: shown(each)["draft"] for each in ("items", "adjusted", "undone", "remarked")}
    assert {each: (d["items"], d["adjustment"]) for each, d in drafts.items()} == {
        "items": ([0], None),
        "adjusted": ([1], 0.25),
        "undone": ([1], None),
        "remarked": ([1], None),
    }
    assert drafts["items"]["comment"].endswith("Très bien.")
    replaced = shown("replaced")
    assert replaced["changed"] and replaced["draft"]["items"] == [0, 1]
    assert "It grows" in replaced["answer"] and "The constant cancels" in replaced["oldAnswer"]


def assert_as_stored(recorded, course):
    assert_same_exports(recorded, course)
    assert (waiting(course, holds=True), waiting(course, holds=False)) == (HELD, listed(recorded))
    assert_same_pages(recorded, course)
    assert_same_history(recorded, course)
    assert_same_at_the_desk(course)


def assert_as_regraded(recorded, course, exports=EXPORTS):
    """0.2.0 would have graded `ungraded` and moved `stale` too."""
    assert_same_exports(recorded, course, exports, but=("ungraded", "stale"))
    assert scores(course, "hw10")["stale"] == 7
    held = {key: students for key, students in HELD.items() if key[1] is not Reason.NOT_GRADED}
    assert waiting(course, True) == held | {("hw1", Reason.UNMARKED): ["ungraded", "unmarked"]}
    assert waiting(course, False) == {
        k: s for k, s in listed(recorded).items() if k != ("hw10", Reason.OUT_OF_DATE)
    }
    assert_same_pages(recorded, course, but=("canvas_repaired/",))  # it would now name their PDF
    assert_same_history(recorded, course)
    assert_same_at_the_desk(course)


def test_it_opens_whole(recorded, course):
    assert_as_stored(recorded, course)
    assert on_disk(course.root / "submitted") == on_disk(recorded / "course/submitted")
    assert regretlab(course, "roster") == (recorded / "printed/roster.txt").read_text()


@pytest.mark.slow
def test_grading_again_moves_no_mark(recorded, course):
    for name in course.assignments():
        regretlab(course, f"grade {name} --jobs 1")
    assert_as_regraded(recorded, course)


@pytest.mark.slow
def test_an_upgrade_moves_no_mark_and_its_dry_run_changes_nothing(recorded, old):
    with (old.root / ".gitignore").open("a") as own:
        own.write("notes.txt\n")
    before = on_disk(old.root)
    foretold = run(old, "regretlab", "upgrade", "--dry-run").stdout.splitlines()
    assert on_disk(old.root) == before

    said = run(old, "regretlab", "upgrade").stdout.splitlines()

    assert said[:-1] == foretold[:-1]
    assert [line.split(":")[1] for line in said if "moved" in line] == [" hw10, stale"]
    regretlab(old, "grade hw1 --jobs 1")
    assert_as_regraded(recorded, old)
    assert not [name for name in staged(old) if PERSONAL.search(name)]
    assert "notes.txt" in (old.root / ".gitignore").read_text()


@pytest.mark.slow
def test_the_same_downloads_and_exchange_change_nothing(recorded, course):
    for command in (
        "hw3 hw3-second.zip --sheet canvas.csv --times times.csv",
        "hw3 hw3-first.zip --sheet canvas.csv --times times.csv",
        "hw4 hw4.zip --sheet hw4-worksheet.csv --timezone Europe/Berlin",
        "hw6 hw6.zip --sheet hw6-worksheet.csv --timezone Europe/Berlin",
    ):
        regretlab(course, f"import {command}")
    for name in ("hw2", "hw7"):
        run(course, "nbgrader", "collect", name, "--update")
    assert_as_stored(recorded, course)
    assert tree(course.root / "submitted") == tree(recorded / "course/submitted")


@pytest.mark.slow
def test_a_migration_that_is_killed_starts_again(recorded, old):
    for function, call in (
        ("record.backups.keep", 1),
        ("record.store.keep", 40),
        ("stored.write", 30),
        ("record.copies.page_fingerprint", 3),
        ("record.copies.refresh", 11),
    ):
        kill_migration(old, function, call)
    assert_as_stored(recorded, old)


@pytest.mark.parametrize("gradebook", ["there", pytest.param("lost", marks=pytest.mark.slow)])
def test_the_copy_from_before_the_move_takes_back_all_since(recorded, course, gradebook):
    copy = next(each.name for each in backups.copies(course) if "the move" in each.why)
    for student in ("items", "formgrader", "replaced"):
        set_mark(course, "hw1", student, QUESTION, 0, "A slip.")
    for command in (
        "extend hw2 late --days 9",
        "accept hw5 --waiting different-work --as alone",
        "accept hw8 --waiting rubric-changed --as new",
        "accept hw7 --waiting after-feedback --as old",
    ):
        regretlab(course, command)
    if gradebook == "lost":
        (course.root / "gradebook.db").unlink()

    regretlab(course, f"restore {copy}")

    assert_same_exports(recorded, course)
    assert (waiting(course, holds=True), waiting(course, holds=False)) == (HELD, listed(recorded))
    assert_same_at_the_desk(course)


@pytest.mark.slow
def test_a_gradebook_that_was_lost_before_the_move_comes_back(recorded, old):
    (old.root / "gradebook.db").unlink()
    regretlab(old, "restore")
    assert_as_stored(recorded, old)


def test_a_copy_that_it_made_takes_back_only_what_came_after(recorded, course):
    copy = next(each for each in backups.copies(course) if each.why == "before grade hw10")

    regretlab(course, f"restore {copy.name}")

    later = {("hw10", Reason.UNMARKED): ["stale", "steady"]}
    later |= {("lab1", Reason.UNMARKED): ["plain_marked", "plain_unmarked", "steady"]}
    later |= {("ps1_bandits", Reason.UNMARKED): ["slips", "steady"]}
    assert (waiting(course, True), waiting(course, False)) == (HELD | later, listed(recorded))
    assert_same_exports(
        recorded, course, ["export"], but=("stale", "steady", "slips", "plain_marked")
    )


def test_a_listed_mark_is_settled_as_any_other_and_a_later_doubt_holds_it(course):
    for name, reason, choice, student, score in (
        ("hw8", Reason.TESTS_CHANGED, "tests", "overruled", 7),
        ("hw9", Reason.NEW_TASK, "full", "before_task", 10),
        ("hw2", Reason.TIME_DISPUTED, "claimed", "cest", 7),
    ):
        regretlab(course, f"accept {name} --waiting {reason} --as {choice}")
        assert scores(course, name)[student] == score
    regretlab(course, "accept hw7 --waiting after-feedback --as old")
    regretlab(course, "grade hw7 --jobs 1")
    assert scores(course, "hw7")["after_feedback"] == 2

    with (course.suites / "hw10/test_spread.py").open("a") as suite:
        suite.write("# changed again\n")
    assert waiting(course, holds=True)["hw10", Reason.OUT_OF_DATE] == ["stale", "steady"]


def test_a_doubt_holds_a_mark_that_was_not_final_yet(old):
    (old.submitted("unmarked", "hw1") / "timestamp.txt").unlink()
    regretlab(old, "grade hw1 --student unmarked --jobs 1")
    set_mark(old, "hw1", "unmarked", QUESTION, 2)
    assert waiting(old, holds=True)["hw1", Reason.TIME_UNKNOWN] == ["unmarked"]


@pytest.mark.slow
def test_once_opened_it_can_be_copied_without_its_hidden_files(recorded, course, tmp_path):
    copy = Course(tmp_path / "copy")
    copy.root.mkdir()
    run(course, shutil.which("cp"), "-r", *course.root.glob("[!.]*"), copy.root)
    assert_as_stored(recorded, copy)
    assert (copy.seed, read_origin(copy)) == (course.seed, read_origin(course))
