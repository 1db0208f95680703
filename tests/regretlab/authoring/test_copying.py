"""A course is copied, or put back together from git and a backup."""

import shutil
import subprocess
from datetime import timedelta

import pytest

from regretlab.authoring.init import init_course
from regretlab.authoring.origin import read_origin
from regretlab.course import Course
from regretlab.record.waits import Reason
from regretlab.times import stamp
from support.courses import copy_course, results, solved, submit
from support.git import PERSONAL, git, staged
from support.lms import DUE
from support.marking import set_mark
from support.term import exported, regretlab, waits, write

pytestmark = pytest.mark.xdist_group("copying")
BACKED_UP = ("gradebook.db", "record", "submitted")


@pytest.fixture(scope="module")
def in_term(tmp_path_factory):
    """ana's work lies under a second id, bo is excused, and cy's wrong answer shows an input."""
    course = init_course(tmp_path_factory.mktemp("copying") / "course", print, empty=True)
    write(course, "roster.csv", "student_id\nana\nbo\ncy\n")
    for command in ("new hw1", "build hw1", f"due hw1 {DUE}", "roster roster.csv"):
        regretlab(course, command)
    wrong = "def spread(values):\n    return np.ptp(values) + (values[0] % 0.25 > 0)"
    on_time = stamp(DUE - timedelta(days=1))
    submit(course, "ana.old", solved(course, "hw1"), "hw1", on_time)
    submit(course, "cy", solved(course, "hw1", spread=wrong), "hw1", on_time)
    for command in ("roster --merge ana.old ana", "extend hw1 bo --excuse", "grade hw1 --jobs 1"):
        regretlab(course, command)
    for student in ("ana", "cy"):
        set_mark(course, "hw1", student, "effect_of_a_shift", 1.5)
    for command in ("feedback hw1", "report hw1", "solutions hw1", "export", "export --log"):
        regretlab(course, command)
    return course


def assert_same_course(original, copy):
    totals = exported(original, "--totals")
    assert [row["hw1"] for row in totals][:2] == ["9.5", "EX"]
    assert exported(copy, "--totals") == totals
    regretlab(copy, "grade hw1 --force --jobs 1")
    assert results(copy, "cy", "hw1") == results(original, "cy", "hw1")
    assert (copy.seed, waits(copy, "hw1")) == (original.seed, {})
    assert exported(copy, "--totals") == totals
    assert read_origin(copy) == read_origin(original)


def test_a_copy_without_its_hidden_files_is_the_same_course(in_term, tmp_path):
    subprocess.run(["cp", "-r", *in_term.root.glob("[!.]*"), tmp_path], check=True)
    copy = Course(tmp_path)

    assert_same_course(in_term, copy)

    assert "Its files are up to date." in regretlab(copy, "upgrade")
    assert not [name for name in staged(copy) if PERSONAL.search(name)]


@pytest.mark.parametrize("first", [pytest.param("nothing", marks=pytest.mark.slow), "build"])
def test_a_clone_needs_only_what_the_manual_says_to_back_up(in_term, tmp_path, first):
    original = copy_course(in_term.root, tmp_path / "original")
    staged(original)
    git(original.root, "commit", "-m", "The course")
    git(tmp_path, "clone", original.root, "clone")
    clone = Course(tmp_path / "clone")
    if first != "nothing":
        regretlab(clone, first)

    subprocess.run(["cp", "-r", *BACKED_UP, clone.root], cwd=original.root, check=True)

    assert_same_course(original, clone)


def test_deleting_the_seed_draws_another_though_the_record_has_a_copy(in_term, tmp_path):
    course = copy_course(in_term.root, tmp_path / "course")
    (course.state / "seed").unlink()
    assert waits(course, "hw1") == {Reason.OUT_OF_DATE: ["ana", "cy"]}
    regretlab(course, "grade hw1 --jobs 1")
    assert in_term.seed != course.seed == (course.record / "seed").read_text().strip()


def test_git_takes_the_course_and_nothing_personal(in_term, tmp_path):
    course = copy_course(in_term.root, tmp_path / "course")
    for name in ("canvas.csv", "Grades.xlsx", "submissions.zip", "mailed.ipynb"):
        write(course, name, "ana")
    write(course, "source/hw1/data.csv", "1,2")
    shutil.copytree(course.root / "submitted/cy/hw1", course.root / "Cy_7_assignsubmission_file")

    names = staged(course)

    assert {"source/hw1/hw1.ipynb", "source/hw1/data.csv", "release/hw1/hw1.ipynb"} <= names
    assert not [name for name in names if PERSONAL.search(name)]
