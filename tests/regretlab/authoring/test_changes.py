"""An instructor changes an assignment that students have already submitted."""

import json
from functools import partial

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from regretlab.authoring.build import build
from regretlab.grading.batch import grade_assignment
from regretlab.record.waits import Reason
from support.courses import cell, copy_course, gradebook, released, results, run, solved, submit
from support.marking import mark_of, set_mark
from support.term import regretlab, scores, waits
from support.tiny_master import nbgrader_cell


@pytest.fixture
def marked(tiny):
    submit(tiny, "s1", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    with gradebook(tiny) as book:
        book.find_grade("why_centre", "tiny", "tiny", "s1").manual_score = 4
        book.db.commit()
    return tiny


def master_of(course):
    return nbformat.read(course.source("tiny") / "tiny.ipynb", 4)


def rebuild(course, **masters):
    for name, master in masters.items():
        nbformat.write(master, course.source("tiny") / f"{name}.ipynb")
    print(build(course, "tiny", "landlock"))
    grade_assignment(course, "tiny", jobs=1)
    with gradebook(course) as book:
        submission = book.find_submission("tiny", "s1")
        return submission.score, submission.max_score


def test_points_change_and_exercises_go_and_come_back_with_manual_marks_kept(marked, capsys):
    original, master = master_of(marked), master_of(marked)
    cell(master, "check_average").metadata.nbgrader.points = 10
    master.cells = [each for each in master.cells if not each.id.endswith("largest")]

    assert rebuild(marked, tiny=master) == (10 + 3 + 4, 10 + 3 + 5)
    assert "| `average` | code | 10 |" in (marked.release("tiny") / "tiny.ipynb").read_text()
    assert rebuild(marked, tiny=original) == (14, 15)
    added = capsys.readouterr().out.splitlines()[-1]
    assert added.startswith("This adds largest.") and added.endswith("handed in: s1.")


def test_an_earlier_wording_is_not_taken_for_the_students_own(marked):
    submit(marked, "blank", released(marked))
    master = master_of(marked)
    cell(master, "question").source = "### Why centre?\n\nWhy?"
    cell(master, "experiment").source += "  # try it"
    master.cells.remove(cell(master, "about-largest"))

    assert rebuild(marked, tiny=master) == (14, 15)

    assert "student's cell" not in (marked.autograded("s1", "tiny") / "tiny.ipynb").read_text()
    assert results(marked, "s1")["notes"] == []
    assert [answer["digest"] for answer in results(marked, "blank")["written"]] == [""]


def test_a_marked_question_can_be_dropped_and_its_mark_comes_back_with_it(marked):
    original, master = master_of(marked), master_of(marked)
    master.cells.remove(cell(master, "why_centre"))

    assert rebuild(marked, tiny=master) == (10, 10)
    assert rebuild(marked, tiny=original) == (14, 15)
    assert scores(marked) == {"s1": 14}


def with_question(course):
    """Its master, with a second question."""
    scheme, section = course.solutions / "marking/tiny.md", "\n## why_else\n\n- 100%: any reason.\n"
    scheme.write_text(scheme.read_text().removesuffix(section) + section)
    master = master_of(course)
    master.cells[-1:-1] = [
        new_markdown_cell("### Why else?", id="about-why_else"),
        nbgrader_cell(new_markdown_cell, "why_else", "For a reason.", points=2, solution=True),
    ]
    return master


def masters(course, **tasks):
    """The master, with a second question, divided so that each has only these tasks."""
    whole = with_question(course)
    cell(whole, "question").id, cell(whole, "experiment").id = "about-why_centre", "try-centred"
    shared = ("title", "setup", "status")
    return {
        name: nbformat.from_dict(
            whole | {"cells": [c for c in whole.cells if c.id.endswith((*shared, *own.split()))]}
        )
        for name, own in tasks.items()
    }


def replace_masters(course, notebooks):
    for old in course.source("tiny").glob("*.ipynb"):
        old.unlink()
    for name, master in notebooks.items():
        nbformat.write(master, course.source("tiny") / f"{name}.ipynb")
    build(course, "tiny", "landlock")


ALL = "average centred largest why_centre why_else"
HALVES = {"tiny": "average centred why_centre", "more": "largest why_else"}
slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(HALVES, {"tiny": ALL}, id="joined"),
        pytest.param({"tiny": ALL}, HALVES, id="split"),
        slow(HALVES, {"both": ALL}, id="joined under a new name"),
        slow({"tiny": ALL.removesuffix(" why_else"), "more": "why_else"}, {"tiny": ALL}, id="text"),
        slow({"tiny": ALL}, {"other": ALL}, id="renamed"),
        slow(HALVES, {"tiny": "average centred", "more": "largest why_centre why_else"}, id="move"),
    ],
)
def test_work_and_marks_follow_their_tasks_to_other_notebooks(tiny, before, after):
    before, after = masters(tiny, **before), masters(tiny, **after)
    replace_masters(tiny, before)
    for student in ("marked", "unmarked"):
        (folder := tiny.submitted(student, "tiny")).mkdir(parents=True)
        for name in before:
            (folder / f"{name}.ipynb").write_text(json.dumps(solved(tiny, notebook=name)))
    grade_assignment(tiny, "tiny", jobs=1)
    for task, points in {"why_centre": 4, "why_else": 1, "largest": 2}.items():
        set_mark(tiny, "tiny", "marked", task, points)

    replace_masters(tiny, after)
    assert scores(tiny) == {"marked": None, "unmarked": None}
    grade_assignment(tiny, "tiny", jobs=1)

    assert scores(tiny) == {"marked": 4 + 3 + 2 + 4 + 1, "unmarked": None}
    assert waits(tiny) == {Reason.UNMARKED: ["unmarked"]}
    for task in ("why_centre", "why_else"):
        set_mark(tiny, "tiny", "unmarked", task, 2)
        assert not mark_of(tiny, "unmarked", task).found.blank
    assert scores(tiny)["unmarked"] == 10 + 2 + 2


@pytest.mark.slow
def test_a_notebook_that_nbgrader_grades_may_be_one_of_several(tiny):
    replace_masters(tiny, masters(tiny, **HALVES))
    folder = submit(tiny, "s1", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    assert results(tiny, "s1")["score"] == 7
    assert "more.ipynb was not submitted." in results(tiny, "s1")["notes"]

    (folder / "more.ipynb").write_text(json.dumps(solved(tiny, notebook="more")))
    run(tiny, "nbgrader", "autograde", "tiny", "--force")
    assert results(tiny, "s1")["score"] == 10
    with gradebook(tiny) as book:
        assert book.find_submission("tiny", "s1").score == 10


def test_a_new_task_waits_for_one_decision_whenever_the_old_handout_comes_in(marked):
    old_handout = solved(marked)
    rebuild(marked, tiny=with_question(marked))
    submit(marked, "later", old_handout)
    submit(marked, "skipped", released(marked))
    grade_assignment(marked, "tiny", jobs=1)
    set_mark(marked, "tiny", "later", "why_centre", 5)

    assert waits(marked) == {Reason.NEW_TASK: ["later", "s1"]}
    regretlab(marked, "accept tiny --waiting new-task --as full")
    assert scores(marked) == {"s1": 16, "later": 17, "skipped": 0}


def test_a_mark_waits_once_its_task_is_worth_more_or_less(marked, tmp_path):
    master = master_of(marked)
    set_mark(marked, "tiny", "s1", "average", 3)
    cell(master, "why_centre").metadata.nbgrader.points = 10
    cell(master, "check_average").metadata.nbgrader.points = 2
    rebuild(marked, tiny=master)

    assert (waits(marked), scores(marked)) == ({Reason.POINTS_CHANGED: ["s1"]}, {"s1": None})
    for choice, score in {"scale": 1.5 + 6 + 8, "keep": 2 + 6 + 4}.items():
        course = copy_course(marked.root, tmp_path / choice)
        regretlab(course, f"accept tiny --waiting points-changed --as {choice}")
        assert scores(course) == {"s1": score}


def test_an_earlier_release_in_the_exchange_is_named_until_it_is_replaced(tiny, tmp_path):
    (tmp_path / "exchange").mkdir()
    with tiny.config_file.open("a") as config:
        config.write(f"\nc.Exchange.root = {str(tmp_path / 'exchange')!r}\n")
    run(tiny, "nbgrader", "release_assignment", "tiny")
    remedy = "nbgrader release_assignment tiny --force"
    assert remedy not in regretlab(tiny, "overview")
    nbformat.write(with_question(tiny), tiny.source("tiny") / "tiny.ipynb")

    for command in ("build tiny", "build tiny", "overview"):
        assert remedy in regretlab(tiny, command)

    run(tiny, *remedy.split())
    assert remedy not in regretlab(tiny, "overview")


def test_another_exchange_is_never_told_to_release_by_force(tiny):
    with tiny.config_file.open("a") as config:
        config.write("\nc.ExchangeFactory.submit = 'ngshare_exchange.ExchangeSubmit'\n")
    nbformat.write(with_question(tiny), tiny.source("tiny") / "tiny.ipynb")
    said = regretlab(tiny, "build tiny")
    assert "still fetch the earlier release" in said and "--force" not in said
