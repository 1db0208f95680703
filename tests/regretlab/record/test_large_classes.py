"""A command about one student reads nobody else's work, and still leaves their copies right."""

import os
import shutil
from datetime import timedelta

import pytest

from regretlab import markdown
from regretlab.dependencies import Dependencies
from regretlab.grading.batch import grade_assignment
from regretlab.record import backups
from regretlab.record.opening import read
from regretlab.record.versions import Shelf
from regretlab.record.waits import Reason
from regretlab.times import stamp
from support.courses import cell, copy_course, gradebook, released, solved, submit
from support.lms import DUE
from support.term import copy_tiny, regretlab, scores, waits, write

pytestmark = pytest.mark.xdist_group("large-classes")
CLASS, DAY = ["ana", "bo", "cy", "dee"], timedelta(days=1)


@pytest.fixture(scope="module")
def graded(tiny_original, tmp_path_factory):
    """Everyone has 10 points in `early` and in tiny, each an hour late, and one free day."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("large") / "course")
    copy_tiny(course, "early")
    write(course, "regretlab.toml", "[late]\npercent_per_day = 10\nfree_days = 1\n")
    blank = cell(released(course), "why_centre")["source"]
    for name, due in (("early", DUE - 7 * DAY), ("tiny", DUE)):
        for student in CLASS:
            work = solved(course, name, why_centre=blank)
            submit(course, student, work, name, stamp(due + DAY / 24))
        grade_assignment(course, name, jobs=1)
        regretlab(course, f"due {name} {due}")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return copy_course(graded.root, tmp_path / "course")


@pytest.fixture
def looked_at(monkeypatch):
    """The students whose shelf is read, or whose folder is listed."""
    seen, load = set(), Shelf.load

    def noting(list_):
        def listing(path="."):
            seen.update(set(CLASS).intersection(str(getattr(path, "path", path)).split("/")))
            return list_(path)

        return listing

    monkeypatch.setattr(Shelf, "load", lambda *which: seen.add(which[-1]) or load(*which))
    monkeypatch.setattr(os, "scandir", noting(os.scandir))
    monkeypatch.setattr(os, "listdir", noting(os.listdir))
    return seen


@pytest.mark.parametrize(
    "command",
    [
        "explain tiny ana",
        "mark tiny ana average 1",
        "extend tiny ana --days 2",
        "accept tiny ana",
        "accept tiny ana 1",
        "accept tiny ana --time '2020-01-01 10:00'",
        "grade tiny --student ana",
        "feedback tiny --student ana",
    ],
)
def test_a_command_about_one_student_looks_at_nobody_else(course, looked_at, command):
    regretlab(course, command)
    assert looked_at == {"ana"}


def test_one_students_new_work_is_graded_and_others_still_wait(course, looked_at):
    for student in ("ana", "bo"):
        submit(course, student, released(course), timestamp=stamp(DUE + DAY / 12))
    made = [copy.why for copy in backups.copies(course) if copy.why != backups.ROLLING]

    assert "1 graded" in regretlab(course, "grade tiny --student ana --jobs 1")

    assert looked_at == {"ana"}
    assert [copy.why for copy in backups.copies(course) if copy.why != backups.ROLLING] == made
    assert scores(course) == {"ana": 0, "bo": None, "cy": 9, "dee": 9}
    with gradebook(course) as book:
        assert book.find_submission("tiny", "ana").score == 0


def test_a_free_day_that_is_given_back_reaches_the_partners_next_assignment(course):
    write(course, "groups.csv", "student,group\nana,one\nbo,one\n")
    regretlab(course, "groups early groups.csv")
    regretlab(course, "feedback tiny")

    regretlab(course, "extend early ana --days 1")

    assert scores(course) == {"ana": 10, "bo": 10, "cy": 9, "dee": 9}
    assert [each for each in CLASS if course.feedback(each, "tiny").exists()] == ["cy", "dee"]
    with gradebook(course) as book:
        penalties = [book.find_submission("tiny", each).late_submission_penalty for each in CLASS]
    assert penalties == [0, 0, 1, 1]


def test_putting_back_one_of_many_lost_folders_withdraws_none_of_the_others(course):
    for student in CLASS[:3]:
        shutil.rmtree(course.submitted(student, "tiny"))

    regretlab(course, "accept tiny ana --waiting withdrawn --as back")

    assert waits(course) == {Reason.WITHDRAWN: ["bo", "cy"]}


def test_a_stray_file_is_seen_from_one_students_standing(course):
    write(course, "submitted/ana_tiny.ipynb", "{}")
    write(course, "submitted/bo/ana_tiny.ipynb", "{}")
    for student, path in (("ana", "ana_tiny.ipynb"), ("bo", "bo/ana_tiny.ipynb")):
        (wait,) = read(course).standing("tiny", student).waits
        assert (wait.reason, wait.about) == (Reason.UNCLAIMED_WORK, path)


def test_the_suites_fingerprint_is_not_worked_out_for_each_student(course, monkeypatch):
    calls, work_out = [], Dependencies.fingerprint.fget
    counting = property(lambda needs: calls.append(1) or work_out(needs))
    monkeypatch.setattr(Dependencies, "fingerprint", counting)
    assert grade_assignment(course, "tiny").unchanged == CLASS
    assert len(calls) == 1


def test_what_every_page_says_is_typeset_once(course, monkeypatch):
    regretlab(course, "report tiny")
    monkeypatch.setattr(markdown, "_rendered", lambda text, *_: pytest.fail(f"Again: {text}"))
    regretlab(course, "report tiny")
