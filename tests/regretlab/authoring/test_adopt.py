"""`init` on a course that stock nbgrader has run: nbgrader's own example."""

import json
import shutil
import sqlite3
from contextlib import chdir, closing
from datetime import datetime
from pathlib import Path

import nbgrader
import pytest
from nbgrader.api import Gradebook

from regretlab.authoring import adopt as adopting
from regretlab.authoring.adopt import adopt
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.record import copies
from regretlab.record.opening import read, standings
from regretlab.record.waits import Reason
from support.courses import results, run
from support.ordinary import lab, write_master
from support.term import regretlab, scores, waits

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("adoption")]
EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
CONFIG = """\
c.CourseDirectory.ignore = ["*.key", ".ipynb_checkpoints", "feedback"]
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.LateSubmissionPlugin.penalty_method = "zero"
"""
TWO_SCHEMAS_BACK = """
    alter table student drop column lms_user_id;
    create table old (id varchar(32) primary key, name varchar(128) unique, duedate datetime);
    insert into old select id, name, duedate from assignment;
    drop table assignment; drop table course; alter table old rename to assignment;
    update alembic_version set version_num = '167914646830';
"""


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """Graded, marked by hand and returned. `late` sent bitdiddle's work after the deadline."""
    root = tmp_path_factory.mktemp("stock")
    shutil.copytree(EXAMPLE / "source", root / "source")
    shutil.copy(EXAMPLE / "autotests.yml", root)
    for student, work in (("bitdiddle", "bitdiddle"), ("hacker", "hacker"), ("late", "bitdiddle")):
        shutil.copytree(EXAMPLE / "submitted" / work / "ps1", root / "submitted" / student / "ps1")
    (root / "submitted/late/ps1/timestamp.txt").write_text("2016-01-01 00:00:00 UTC")
    (root / "nbgrader_config.py").write_text(CONFIG)
    run(root, "nbgrader", "generate_assignment", "ps1")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        book.update_or_create_assignment("ps1", duedate=datetime(2015, 3, 1))
    run(root, "nbgrader", "autograde", "ps1")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        for student in book.students:
            for notebook in book.find_submission("ps1", student.id).notebooks:
                for grade in (each for each in notebook.grades if each.needs_manual_grade):
                    grade.manual_score, grade.needs_manual_grade = 0.5, False
        book.find_grade("correct_squares", "problem1", "ps1", "bitdiddle").manual_score = 0.25
        book.find_comment("squares", "problem1", "ps1", "bitdiddle").manual_comment = "Off by one."
        book.find_grade("part-a", "problem2", "ps1", "hacker").manual_score = 1.5  # of 1
        book.db.commit()
    run(root, "nbgrader", "generate_feedback", "ps1")
    return root


@pytest.fixture
def course(stock, tmp_path):
    return Course(shutil.copytree(stock, tmp_path / "course").resolve())


def totals(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        notebooks = {s.id: book.find_submission("ps1", s.id).notebooks for s in book.students}
        return {
            student: sum(max(0, n.score - (n.late_submission_penalty or 0)) for n in own)
            for student, own in notebooks.items()
        }


def assert_adopted(stock, course):
    assert scores(course, "ps1") == totals(stock) == totals(course.root)
    marks = {m.task.name: m for m in standings(course, "ps1").of("bitdiddle").marks}
    assert marks["correct_squares"].given.comment == "Off by one."
    for folder in ("source", "submitted", "feedback"):
        assert tree(course.root / folder) == tree(stock / folder)


def test_its_marks_comments_and_feedback_come_along_and_grading_again_moves_none(stock, course):
    said = run(course.root.parent, "regretlab", "init", "course").stdout

    assert "Adopted ps1, with 3 graded submissions.\nNot released yet: ps1_autotest" in said
    assert_adopted(stock, course)
    assert 0 < totals(stock)["late"] < totals(stock)["bitdiddle"]  # penalised before it was marked
    assert totals(course.state / "before-adoption") == totals(stock)
    assert "0 graded, 3 unchanged" in regretlab(course, "grade ps1")
    assert "moved" not in regretlab(course, "grade ps1 --force")
    assert scores(course, "ps1") == totals(stock)
    assert results(course, "hacker", "ps1")["confinement"] == "landlock"
    regretlab(course, "feedback ps1")
    assert "Off by one." in (course.feedback("bitdiddle", "ps1") / "problem1.html").read_text()


def test_autotest_builds_and_the_configs_own_ignore_list_still_holds(course):
    adopt(course.root, print)
    (course.source("ps1_autotest") / "answers.key").write_text("42")
    regretlab(course, "build ps1_autotest")
    for student, folder in (("right", course.source), ("blank", course.release)):
        shutil.copytree(folder("ps1_autotest"), course.submitted(student, "ps1_autotest"))

    regretlab(course, "grade ps1_autotest")

    assert [results(course, each, "ps1_autotest")["score"] for each in ("right", "blank")] == [3, 0]
    assert "answers.key" not in tree(course.release("ps1_autotest"))


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (adopting, "_upgrade_schema"),
        (adopting, "record_origin"),
        (copies, "refresh"),
        (adopting, "_summary"),
    ],
)
def test_it_may_be_cut_off_anywhere(stock, course, monkeypatch, module, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupt)
        adopt(course.root, print)
    with chdir(course.root), pytest.raises(RegretlabError, match="regretlab init"):
        Course.here()

    run(course.root, "regretlab", "init", ".")

    assert_adopted(stock, course)
    assert (course.state / "before-adoption/nbgrader_config.py").read_text() == CONFIG
    assert course.config_file.read_text().count("configure(c)") == 1


def test_work_that_was_replaced_since_it_was_graded_waits(course):
    path = course.submitted("hacker", "ps1") / "problem1.ipynb"
    path.write_text(path.read_text().replace("n + 1", "n + 2").replace("n+1", "n+2"))
    adopt(course.root, print)
    assert waits(course, "ps1")[Reason.NOT_GRADED] == ["hacker"]


def test_a_course_with_other_folders_no_release_and_an_old_gradebook(stock, course):
    course.source("").rename(course.root / "masters")
    shutil.rmtree(course.release(""))
    course.config_file.write_text(f"{CONFIG}c.CourseDirectory.source_directory = 'masters'")
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.executescript(TWO_SCHEMAS_BACK)

    adopt(course.root, print)

    assert_adopted(stock, course)
    assert tree(course.release("ps1")) == tree(stock / "release/ps1")


def test_a_master_with_an_old_schema_is_released_and_left_as_it_is(tmp_path):
    course = Course(tmp_path)
    path = write_master(course, lab())
    master = json.loads(path.read_bytes())
    for entry in (each["metadata"].get("nbgrader", {}) for each in master["cells"]):
        entry.pop("schema_version", None), entry.pop("task", None)
    path.write_text(before := json.dumps(master))

    adopt(course.root, print)
    regretlab(course, "build")

    assert [task.points for task in read(course)["lab"].tasks] == [2, 3, 2]
    assert path.read_text() == before
