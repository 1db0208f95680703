"""A manual mark is logged, and belongs to the answer that it was given for."""

import json

import nbformat
import pytest

from regretlab.authoring.build import build
from regretlab.course import Course
from regretlab.desk.marking import Desk, Save, Show, Undo
from regretlab.errors import RegretlabError
from regretlab.grading.batch import grade_assignment
from regretlab.record.opening import read, standings
from regretlab.record.tasks import Overtaken
from regretlab.record.waits import Reason
from regretlab.term import log
from support.courses import cell, copy_course, gradebook, solved, submit
from support.marking import HALF_RIGHT, in_the_formgrader, mark_of, photo, set_mark, with_photo
from support.released import FIRST, unpack
from support.term import regretlab, waits

pytestmark = pytest.mark.xdist_group("marks")
LATER = "2026-01-11 12:00:00.000000 UTC"
WITH_HELPER = "def average(values):\n    return helper(values)"


def first_versions(course):
    helped = solved(course, average=WITH_HELPER)
    cell(helped, "setup")["source"] += ["\nhelper = np.median"]
    return {
        "photo": with_photo(solved(course), photo("teal")),
        "file": solved(course, why_centre="![](proof.png)"),
        "code": solved(course, average=HALF_RIGHT),
        "helper": helped,
        "other": solved(course, average=HALF_RIGHT),
    }


@pytest.fixture(scope="module")
def graded(course):
    for student, notebook in first_versions(course).items():
        submit(course, student, notebook)
    (course.submitted("file", "tiny") / "proof.png").write_bytes(photo("teal"))
    grade_assignment(course, "tiny", jobs=1)
    return course


@pytest.fixture
def ours(graded, tmp_path):
    return copy_course(graded.root, tmp_path / "course")


def state(course, student, task):
    mark = mark_of(course, student, task)
    return mark.given.points, [wait.reason for wait in mark.waits]


def history(course, student):
    return [line for line in log.lines(read(course), "tiny") if line.whom == student]


def changed(course, assignment="tiny"):
    """(Student, task) for each answer that has changed since it was marked."""
    return [
        (each.student, mark.task.name)
        for each in standings(course, assignment).works
        for mark in each.marks
        if mark.waits_for(Reason.ANSWER_CHANGED)
    ]


def test_a_mark_reaches_nbgrader_and_the_log(ours):
    set_mark(ours, "tiny", "code", "average", 3, "Close.", by="Ana", why="An appeal.")
    set_mark(ours, "tiny", "code", "check_average", 3.5, by="Bo")

    with gradebook(ours) as book:
        assert book.find_grade("check_average", "tiny", "tiny", "code").score == 3.5
        assert book.find_comment("average", "tiny", "tiny", "code").comment == "Close."
    assert [(e.task, e.before, e.after, e.by, e.why) for e in history(ours, "code")] == [
        ("average", None, 3, "Ana", "An appeal."),
        ("average", 3, 3.5, "Bo", ""),
    ]


@pytest.mark.parametrize(
    ("student", "task", "points", "reason"),
    [
        ("code", "why_centre", 5.01, "5.01 is out of range: why_centre takes 0 to 5 points."),
        ("code", "why_centre", -1, "out of range"),
        ("code", "why_centre", float("nan"), "out of range"),
        ("code", "why_center", 1, "Did you mean 'why_centre'"),
        ("nobody", "why_centre", 1, "no student 'nobody'"),
    ],
)
def test_a_bad_mark_is_refused_with_the_reason(graded, student, task, points, reason):
    with pytest.raises(RegretlabError, match=reason):
        set_mark(graded, "tiny", student, task, points)
    assert state(graded, "code", "why_centre") == (None, [Reason.UNMARKED])


def test_undo_goes_back_one_action_at_a_time_and_spares_later_marks(ours):
    desk, place = Desk(ours), {"assignment": "tiny", "task": "average", "marker": "Ana"}
    for action, points in (("first", 1), ("second", 2), ("second", 3)):
        shown = desk.show(Show(**place, student="code"))
        seen, rubric = shown["pile"]["seen"], shown["rubric"]["version"]
        draft = {"items": [], "adjustment": points, "comment": ""}
        desk.save(Save(**place, action=action, seen=seen, rubric=rubric, **draft))
    first, second = history(ours, "code")
    assert (first.after, second.after) == (1, 3)
    set_mark(ours, "tiny", "other", "average", 4)

    assert desk.undo(Undo(**place, action="second")) == {"students": ["code"]}
    assert state(ours, "code", "average") == (1, [])
    assert mark_of(ours, "code", "average").given.last.at == first.at
    desk.undo(Undo(**place, action="first"))
    assert state(ours, "code", "average") == (None, [])
    assert state(ours, "other", "average") == (4, [])
    with pytest.raises(Overtaken):
        desk.undo(Undo(**place, action="first"))


def test_only_the_marks_whose_answers_changed_are_flagged(ours):
    notebooks = first_versions(ours)
    for student in notebooks:
        set_mark(ours, "tiny", student, "average", 3)
        in_the_formgrader(ours, student, "why_centre", 4)
    with_photo(notebooks["photo"], photo("red"))
    (ours.submitted("file", "tiny") / "proof.png").write_bytes(photo("red"))
    cell(notebooks["code"], "average")["source"] = HALF_RIGHT.replace("np.abs", "abs")
    cell(notebooks["helper"], "setup")["source"] += ["\nhelper = np.mean"]
    cell(notebooks["other"], "largest")["source"] = "def largest(values):\n    return 0"
    for student, notebook in notebooks.items():
        submit(ours, student, notebook, timestamp=LATER)

    grade_assignment(ours, "tiny", jobs=1)

    expected = {"code": "average", "file": "why_centre", "photo": "why_centre"}
    assert changed(ours) == list(expected.items())
    assert waits(ours) == {Reason.ANSWER_CHANGED: list(expected), Reason.TESTS_CHANGED: ["helper"]}
    shown = Desk(ours).show(Show(assignment="tiny", task="average", student="code"))
    assert shown["pile"]["isDifference"] and "np.abs" in shown["pile"]["answer"].striptags()

    submit(ours, "photo", first_versions(ours)["photo"])
    grade_assignment(ours, "tiny", jobs=1, force=True)
    assert state(ours, "photo", "why_centre") == (4, [])
    assert state(ours, "file", "why_centre") == (None, [Reason.ANSWER_CHANGED])
    assert mark_of(ours, "file", "why_centre").earlier.points == 4
    assert state(ours, "other", "average") == (3, [])


def test_marks_wait_when_the_maximum_is_lowered(ours):
    set_mark(ours, "tiny", "code", "why_centre", 5)
    set_mark(ours, "tiny", "other", "why_centre", 4)
    path = ours.source("tiny") / "tiny.ipynb"
    master = nbformat.read(path, 4)
    cell(master, "why_centre").metadata.nbgrader.points = 4
    nbformat.write(master, path)

    build(ours, "tiny", "landlock")

    with gradebook(ours) as book:
        assert book.find_grade("why_centre", "tiny", "tiny", "code").needs_manual_grade
    assert waits(ours)[Reason.POINTS_CHANGED] == ["code", "other"]


@pytest.mark.parametrize("picture", [False, True])
def test_a_mark_from_the_first_release_follows_its_answer(tmp_path, picture):
    course = Course(unpack(FIRST, tmp_path) / "course")
    question = next(task for task in read(course)["own"].tasks if not task.by_machine)
    assert mark_of(course, "ana", question.name, "own").given.by_hand
    path = next(course.submitted("ana", "own").glob("*.ipynb"))
    notebook = json.loads(path.read_bytes())
    if picture:
        with_photo(notebook, photo("red"), question.name)
    path.write_text(json.dumps(notebook, indent=3))

    summary = grade_assignment(course, "own", students=["ana"], jobs=1)
    regretlab(course, "accept own ana 2")  # she has had her feedback

    assert summary.graded == ["ana"]
    assert changed(course, "own") == ([("ana", question.name)] if picture else [])
