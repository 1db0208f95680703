"""A course that 0.1.0 stored opens whole, and `upgrade` carries it over."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from regretlab.authoring.moving import move_to_subject
from regretlab.authoring.origin import origin_of, packaged_course, read_origin
from regretlab.course import Course
from regretlab.files import built_course_files, tree
from regretlab.record import backups
from regretlab.record.tasks import released_tasks
from support.courses import CHECKOUT, cell, run, solved, submit
from support.git import PERSONAL, staged
from support.marking import set_mark
from support.released import FIRST, kill_migration, on_disk, rows, unpack

pytestmark = pytest.mark.xdist_group("first release")
ASSIGNMENTS = ["ps1_bandits", "ps2_mdps", "ps3_sample_complexity", "ps4_beyond_ucb", "own"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """As it was stored. No test changes it."""
    return unpack(FIRST, tmp_path_factory.mktemp("recorded"))


@pytest.fixture
def course(tmp_path):
    return unpack(FIRST, tmp_path) / "course"


def marks(course):
    stored = {path.parts[-3:-1]: path for path in course.glob("autograded/*/*/results.json")}
    results = {key: json.loads(path.read_bytes()) for key, path in stored.items()}
    return {
        key: (one["format"], one["status"], {e["name"]: e["score"] for e in one["exercises"]})
        for key, one in results.items()
    }


def by_hand(course):
    queries = (
        "select id, manual_score, extra_credit, needs_manual_grade from grade "
        "where manual_score is not null",
        "select id, manual_comment from comment where manual_comment is not null",
        "select id, extension from submitted_assignment where extension is not null",
        "select id, first_name, last_name, lms_user_id from student",
    )
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return [sorted(database.execute(query)) for query in queries]


def assert_same_export(recorded, course):
    run(course, "regretlab", "export", "--partial", "--to", "now.csv")
    then, now = rows(recorded / "plain.csv"), rows(course / "now.csv")
    now = [row for row in now if row["assignment"] in {old["assignment"] for old in then}]
    assert [{column: row[column] for column in then[0]} for row in now] == then


def assert_says_to_upgrade(course, *command):
    done = run(course, "regretlab", *command, check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode and line.endswith("Run `regretlab upgrade`.")


def edit_cell(notebook, name, change):
    content = json.loads(notebook.read_bytes())
    cell(content, name)["source"] = change("".join(cell(content, name)["source"]))
    notebook.write_text(json.dumps(content))


def test_stored_marks_open_without_grading(recorded, course):
    assert_same_export(recorded, course)
    run(course, "regretlab", "export", "own", "--sheet", "canvas.csv", "--to", "filled.csv")
    assert rows(course / "filled.csv") == rows(recorded / "canvas.csv")
    run(course, "regretlab", "feedback", "own", "--student", "ana")
    assert "très bien" in (course / "feedback/ana/own/own.html").read_text(encoding="utf-8")
    run(course, "regretlab", "feedback", "ps1_bandits", "--student", "slips")
    assert "gap_free_bound" in run(course, "regretlab", "explain", "ps1_bandits", "slips").stdout
    assert marks(course) == marks(recorded / "course")


def test_grading_again_gives_the_same_marks_or_says_to_upgrade(recorded, course):
    run(course, "regretlab", "grade", "own", "--force", "--jobs", 1)
    for command in ("grade ps1_bandits --force", "build ps2_mdps", "audit ps4_beyond_ucb"):
        assert_says_to_upgrade(course, *command.split())
    assert len(marks(course)) == 11
    assert marks(course) == marks(recorded / "course")
    assert all(by_hand(course)) and by_hand(course) == by_hand(recorded / "course")
    assert_same_export(recorded, course)


@pytest.mark.slow
def test_an_instructors_own_assignment_still_builds_and_imports(recorded, course):
    run(course, "regretlab", "build", "own")
    run(course, "regretlab", "audit", "own", "--seeds", 1, "--jobs", 1)
    again = run(course, "regretlab", "import", "own", "canvas.zip", "--sheet", "canvas.csv")
    assert "2 unchanged" in again.stdout
    run(course, "nbgrader", "collect", "own")
    run(course, "regretlab", "grade", "own", "--jobs", 1)
    seed = ".regretlab/seed"
    assert (course / seed).read_text() == (recorded / "course" / seed).read_text()
    assert by_hand(course) == by_hand(recorded / "course")
    assert_same_export(recorded, course)


@pytest.mark.slow
def test_a_migration_that_is_killed_starts_again(recorded, course):
    for function, call in (("record.store.keep", 9), ("record.copies.refresh", 5)):
        kill_migration(course, function, call)
    assert_same_export(recorded, course)
    assert by_hand(course) == by_hand(recorded / "course")
    assert tree(course / "feedback") == tree(recorded / "course/feedback")


def test_the_copy_from_before_the_move_gives_its_marks_again(recorded, course):
    set_mark(Course(course), "own", "ana", "effect_of_a_shift", 0, "A slip.")
    run(course, "regretlab", "restore", backups.copies(Course(course))[0].name)
    assert_same_export(recorded, course)
    assert by_hand(course) == by_hand(recorded / "course")


def test_the_record_of_the_first_release_is_what_it_shipped(recorded):
    course = Course(recorded / "course")
    shipped = origin_of(built_course_files(course.root)).files
    assert shipped.items() >= read_origin(course).files.items() > {}.items()


@pytest.mark.slow
def test_an_upgrade_keeps_every_mark_and_task_in_use_and_brings_the_rest(
    recorded, course, tmp_path
):
    def behind(root):
        masters = (path.relative_to(CHECKOUT) for path in CHECKOUT.glob("source/*/*.ipynb"))
        return {m.stem for m in masters if (root / m).read_bytes() != (CHECKOUT / m).read_bytes()}

    before, old = on_disk(course), Course(course)
    in_use = {name: released_tasks(old.release(name)) for name in ASSIGNMENTS if name != "own"}
    assert "No mark moves." in run(course, "regretlab", "upgrade", "--dry-run").stdout
    assert on_disk(course) == before
    said = run(course, "regretlab", "upgrade").stdout
    assert "Conflict" not in said and set(re.findall(r"Held back (\w+)", said)) == in_use.keys()
    for assignment in ASSIGNMENTS:
        run(course, "regretlab", "grade", assignment, "--force", "--jobs", 1)
    assert behind(course) == in_use.keys()
    assert {name: released_tasks(old.release(name)) for name in in_use} == in_use
    assert all(map(old.released, Course(CHECKOUT).assignments()))
    run(course, "regretlab", "new-term", tmp_path / "next")
    assert "Held back" not in run(tmp_path / "next", "regretlab", "upgrade").stdout
    assert behind(tmp_path / "next") == set()
    assert marks(course) == marks(recorded / "course")
    assert by_hand(course) == by_hand(recorded / "course")
    assert_same_export(recorded, course)
    assert tree(course / "submitted") == tree(recorded / "course/submitted")
    assert not [name for name in staged(Course(course)) if PERSONAL.search(name)]


USES_THE_FIRST_KIT = """
import regretkit.sim.generative
from regretkit import sim
from regretkit.sim.riverswim import riverswim

def spread(values):
    assert riverswim and regretkit.sim.generative.hard_chain and sim.generative
    return float(values.max() - values.min())
"""


def test_work_that_uses_the_first_kit_gets_no_result_until_the_upgrade(course):
    old = Course(course)
    submit(old, "late", solved(old, "own", spread=USES_THE_FIRST_KIT), "own")
    assert_says_to_upgrade(course, "grade", "own", "--student", "late")
    assert not old.autograded("late", "own").exists()


@pytest.mark.slow
def test_an_upgrade_moves_edited_held_back_and_own_assignments_and_old_work(
    recorded, course, tmp_path
):
    old = Course(course)
    from_old_handout = solved(old, "own", spread=USES_THE_FIRST_KIT)
    run(course, "regretlab", "build", "own")  # so that only its history knows what students hold
    own_import = "\nfrom regretkit import (\n    progress,  # ours\n    sim as models,\n)"
    edit_cell(course / "source/own/own.ipynb", "setup", lambda code: code + own_import)
    with (course / "solutions/own.py").open("a") as module:
        module.write("\nfrom regretkit.sim.mdps import random_mdp\n")
    edit_cell(
        course / "source/ps1_bandits/ps1_bandits.ipynb", "setup", lambda code: code + "\nK = 3"
    )
    breaks_the_build = course / "source/ps2_mdps/ps2_mdps.ipynb"
    edit_cell(breaks_the_build, "setup", lambda code: code + "\nimport no_such_library")

    said = run(course, "regretlab", "upgrade").stdout

    assert "Held back ps2_mdps" in said and "Conflict in source/ps1_bandits" in said
    for name, content in built_course_files(course).items():
        assert not re.search(rb"regretkit[./](sim|plots)", name.encode() + content), name
    submit(old, "late", from_old_handout, "own")
    run(course, "regretlab", "build", "own")
    for assignment in ("own", "ps1_bandits", "ps2_mdps"):
        run(course, "regretlab", "grade", assignment, "--force", "--jobs", 1)
    late = {("late", "own"): (1, "graded", {"spread": 5})}
    assert marks(course) == marks(recorded / "course") | late
    run(old.release("ps2_mdps"), "python", "-c", "import subject.plots.mdps, regretkit.student")

    # The move is not taken for the instructor's edit, so a held-back assignment catches up.
    edit_cell(breaks_the_build, "setup", lambda code: code.replace("\nimport no_such_library", ""))
    run(course, "regretlab", "new-term", tmp_path / "next")
    said = run(tmp_path / "next", "regretlab", "upgrade").stdout
    assert "Release ps2_mdps again" in said and "Conflict in autograder" not in said


def test_old_work_keeps_the_names_that_its_own_set_up_cell_gave_it(course):
    old = Course(course)
    plain_import = "\nimport regretkit.sim.mdps"
    for side in ("source", "release"):
        edit_cell(course / side / "own/own.ipynb", "setup", lambda code: code + plain_import)
    answer = "def spread(values):\n    return np.ptp(values) if regretkit.sim.mdps.Task else 0"
    submit(old, "late", solved(old, "own", spread=answer), "own")

    assert "source/own/own.ipynb" in move_to_subject(old, packaged_course())

    assert move_to_subject(old, packaged_course()) == []
    assert "import regretkit, subject.sim.mdps" in (course / "source/own/own.ipynb").read_text()
    run(course, "regretlab", "grade", "own", "--student", "late")
    assert marks(course)["late", "own"] == (1, "graded", {"spread": 5})
