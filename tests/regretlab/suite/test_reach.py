"""A pass stands in a resubmission until something that the answer can use has changed."""

import json
from dataclasses import replace

import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.grading.workers import local_graders
from regretlab.intake.folder import Submission
from support.courses import results, solved, submit
from support.grading import average_after, scores, worker_for

pytestmark = pytest.mark.xdist_group("reach")

WITH_HELPER = "SCALE = 1\ndef total(v):\n    return SCALE * v.sum()\n" + (
    "def average(values):\n    return total(values) / len(values)"
)
NOT_LARGEST = "def largest(values):\n    return -7"


@pytest.fixture(scope="module")
def worker(course):
    with worker_for(course) as running:
        yield running


@pytest.fixture
def graded(course, worker):
    def graded(passes=(), beside=None, public_only=False, **cells):
        files = {"tiny.ipynb": json.dumps(solved(course, **cells)).encode(), **(beside or {})}
        return worker.grade(Submission("s1", files, passes=list(passes)), public_only).result

    return graded


def kept(graded, before, after):
    """The exercises that were not tested again. The result must be a fresh grading's."""
    earlier, fresh = graded(**before).exercises, graded(**after)
    assert graded(earlier, **after) == fresh
    flagged = [replace(each, message="kept") for each in earlier]
    return [each.name for each in graded(flagged, **after).exercises if each.message == "kept"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"why_centre": "Other words."}, ["average", "centred", "largest"]),
        ({"largest": NOT_LARGEST}, {}, ["average", "centred"]),
        ({}, {"largest": NOT_LARGEST}, ["average", "centred"]),
        ({"largest": NOT_LARGEST}, {"largest": NOT_LARGEST}, ["average", "centred"]),
        ({}, {"average": "def average(values):\n    return 7 + values.mean()"}, ["largest"]),
        ({"average": WITH_HELPER}, {"average": WITH_HELPER.replace("1", "2")}, ["largest"]),
        ({"beside": {"data.txt": b"1"}}, {"beside": {"data.txt": b"2"}}, []),
        ({"public_only": True}, {}, []),
        ({}, {"public_only": True}, []),
    ],
    ids=[
        *("only prose", "mended", "broken", "still wrong", "its helper", "a constant", "a file"),
        *("from a receipt", "for a receipt"),
    ],
)
def test_only_what_a_change_can_reach_is_tested_again(graded, before, after, expected):
    assert kept(graded, before, after) == expected


def test_an_answer_with_state_of_its_own_is_always_tested(graded):
    cells = {"average": "seen = []\n" + average_after("seen.append(1)")}
    assert kept(graded, cells, cells) == ["largest"]


def test_no_pass_stands_beside_code_that_could_change_it_unseen(graded):
    cells = {"largest": "def largest(values):\n    np.mean = None\n    return values.argmax()"}
    assert kept(graded, {}, cells) == []


def test_a_kept_helper_is_still_lent_to_a_caller_that_its_type_breaks(graded):
    cells = {
        "average": "def average(values):\n    return float(values.mean())",
        "centred": "def centred(values):\n    return values - average(values).item()",
    }
    assert graded(**cells).exercises[1].borrowed == ["average"]
    assert kept(graded, cells, cells) == ["average", "largest"]


def test_what_a_test_draws_leaves_the_notebooks_generators_as_they_were(graded):
    """Otherwise a mark could turn on whether an earlier answer was tested."""
    draws = "np.random.rand(), random.random(), np.random.default_rng().random()"
    shown = f"import random\ndef largest(values):\n    raise ValueError({draws})"
    quiet = graded(largest=shown)
    drawing = graded(average=f"import random\n{average_after(draws)}", largest=shown)
    assert scores(drawing) == [4, 3, 0]
    assert drawing.exercises[2].message == quiet.exercises[2].message


def test_a_batch_offers_only_a_students_own_passes_on_the_same_suite(tiny):
    def offered(**options):
        found = {}

        def noting(work):
            found[work.student] = [each.name for each in work.passes]
            return work

        def graders(setup, submissions):
            return local_graders(1)(setup, map(noting, submissions))

        grade_assignment(tiny, "tiny", graders=graders, **options)
        return found

    submit(tiny, "s1", solved(tiny, largest=NOT_LARGEST))
    assert offered() == {"s1": []}
    for student in ("s1", "s2"):
        submit(tiny, student, solved(tiny))
    assert offered() == {"s1": ["average", "centred"], "s2": []}
    assert results(tiny, "s1")["exercises"] == results(tiny, "s2")["exercises"]
    assert offered(force=True) == {"s1": [], "s2": []}
    suite = tiny.suites / "tiny" / "test_average.py"
    suite.write_text(f"{suite.read_text()}\n# changed\n")
    assert offered() == {"s1": [], "s2": []}
