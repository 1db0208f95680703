"""The tiny course stands for an older release, and a changed copy of it for the installed one."""

import json
import sqlite3
from contextlib import closing

import pytest

from regretlab.authoring import upgrade as upgrading
from regretlab.authoring.new import new_assignment
from regretlab.authoring.origin import Origin, origin_of, read_origin, record_origin
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import course_files, tree
from regretlab.grading.batch import grade_assignment
from support.courses import cell, copy_course, gradebook, released, results, solved, submit
from support.marking import in_the_formgrader

MASTER, TESTS = "source/tiny/tiny.ipynb", "autograder/suites/tiny/test_average.py"
STRICTER = b'''

@hidden
def test_long_lists():
    """Works on a thousand values."""
    yield Value.of(average, [float(n) for n in range(1000)])
'''


def edited(master, name, source=None, points=None):
    notebook = json.loads(master)
    if source:
        cell(notebook, name)["source"] = source
    if points:
        cell(notebook, name)["metadata"]["nbgrader"]["points"] = points
    return json.dumps(notebook).encode()


@pytest.fixture(scope="module")
def in_term(course):
    record_origin(course, origin_of(course_files(course.root)))
    submit(course, "right", solved(course))
    submit(course, "short", solved(course, average="def average(v):\n    return v[:500].mean()"))
    grade_assignment(course, "tiny", jobs=1)
    in_the_formgrader(course, "short", "why_centre", 4)
    return course


@pytest.fixture
def old(in_term, tmp_path):
    return copy_course(in_term.root, tmp_path / "old")


@pytest.fixture
def ours(in_term):
    files = course_files(in_term.root)
    files[MASTER] = edited(files[MASTER], "about-average", "## Write `average`, corrected")
    files[TESTS] += STRICTER
    return files


def upgrade(course, ours, dry_run=False):
    return "\n".join(upgrading.upgrade(course, "landlock", dry_run, ours))


def everything(course):
    """The gradebook counts by its rows, since keeping a copy stamps it, and record/ with it."""
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        files = tree(course.root) | {"gradebook.db": list(database.iterdump())}
    del files["record/edition.json"]
    for name in (name for name in files if name.startswith("record/work/")):
        files[name] = json.loads(files[name]) | {"signature": ""}  # only a cache
    return files, course.seed, read_origin(course)


def test_corrections_and_new_sets_arrive_and_edits_and_marks_stay(old, ours, tmp_path):
    (tmp_path / "next").mkdir()
    new_assignment(Course(tmp_path / "next"), "extra")
    ours |= tree(tmp_path / "next")
    ours[MASTER] = edited(ours[MASTER], "question", "### Why centre?\n\nOur wording.")
    ours["regretlab.toml"] = b"[credit]\n"
    master, seed = old.root / MASTER, old.seed
    master.write_bytes(edited(master.read_bytes(), "question", "### Why centre?\n\nMy wording."))

    said = upgrade(old, ours)

    assert "corrected" in "".join(cell(released(old), "about-average")["source"])
    assert "My wording" in "".join(cell(released(old), "question")["source"])
    assert f"Conflict in {MASTER}: both changed cell question." in said
    assert (old.root / f"{MASTER}.upgrade").read_bytes() == ours[MASTER]
    assert not list(old.release("tiny").glob("*.upgrade"))
    assert old.released("extra") and old.seed == seed
    assert not (old.root / "regretlab.toml").exists()
    assert [line for line in said.splitlines() if "moved" in line] == [
        f"Marks moved: tiny, short: 10 -> {results(old, 'short')['score']:g} "
        f"(average 4 -> {results(old, 'short')['exercises'][0]['score']:g})"
    ]
    with gradebook(old) as book:
        assert book.find_submission("tiny", "short").score == results(old, "short")["score"] + 4
    settled = everything(old)
    assert "up to date" in upgrade(old, ours)
    assert everything(old) == settled


def test_a_dry_run_lists_the_marks_that_would_move_and_changes_nothing(old, ours):
    before = everything(old)
    said = upgrade(old, ours, dry_run=True)
    assert f"Update {TESTS}" in said and "Marks moved: tiny, short" in said
    assert everything(old) == before


@pytest.mark.slow
def test_an_interrupted_upgrade_blocks_other_commands_and_is_finished_by_the_next(
    old, ours, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.chdir(old.root)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(upgrading, "install_release", interrupt)
        upgrade(old, ours)
    with pytest.raises(RegretlabError, match="upgrade is unfinished"):
        Course.here()

    assert "Marks moved: tiny, short" in upgrade(old, ours)
    assert "corrected" in "".join(cell(released(Course.here()), "about-average")["source"])


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["tasks or points would change", "would not build"])
def test_an_assignment_that_cannot_take_the_changes_stays_whole(old, ours, cause):
    if "points" in cause:
        ours[MASTER] = edited(ours[MASTER], "check_average", points=9)
    else:
        ours[TESTS] += b"\nfrom solutions.arithmetic import only_in_ours\n"
    before = everything(old)

    said = upgrade(old, ours)

    assert "Held back tiny" in said and cause in said
    assert everything(old) == before


def test_a_course_from_a_later_version_is_refused(old, ours):
    record_origin(old, Origin("99.0", {}))
    with pytest.raises(RegretlabError, match="from regretlab 99.0"):
        upgrade(old, ours)
