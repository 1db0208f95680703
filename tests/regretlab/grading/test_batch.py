import json
import shutil

import nbformat
import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.record.waits import Reason
from support.courses import gradebook, released, results, run, solved, submit
from support.marking import mark_of
from support.term import waits

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"


def test_a_class_is_graded_through_to_nbgraders_own_commands(tiny):
    submit(tiny, "right", solved(tiny))
    submit(tiny, "partly", solved(tiny, average=HALF_RIGHT))
    submit(tiny, "blank", released(tiny))
    submit(tiny, "broken", b'{"cells": [')

    output = run(tiny, "regretlab", "grade", "tiny").stdout

    assert "4 graded, 0 unchanged" in output
    assert f"{Reason.UNREADABLE}: broken" in output
    scores = {name: results(tiny, name)["score"] for name in ("right", "partly", "blank", "broken")}
    assert scores == {"right": 10, "partly": 8, "blank": 0, "broken": None}
    record = results(tiny, "partly")
    assert (record["format"], record["status"], record["max_score"]) == (1, "graded", 10)
    assert [(e["name"], e["score"]) for e in record["exercises"]] == [
        ("average", 2),
        ("centred", 3),
        ("largest", 3),
    ]
    nbformat.validate(nbformat.read(tiny.autograded("partly", "tiny") / "tiny.ipynb", 4))
    with gradebook(tiny) as book:
        assert book.find_submission("tiny", "partly").score == 8
        assert book.find_submission("tiny", "right").needs_manual_grade
        assert not book.find_submission("tiny", "blank").needs_manual_grade
        assert book.find_comment("why_centre", "tiny", "tiny", "blank").comment == "No response."
    run(tiny, "nbgrader", "generate_feedback", "tiny")
    assert "dropping the signs" in (tiny.feedback("partly", "tiny") / "tiny.html").read_text()
    assert "0 graded, 4 unchanged" in run(tiny, "regretlab", "grade", "tiny").stdout


def test_plain_nbgrader_autograde_gives_the_same_marks_in_the_sandbox(tiny):
    thief = f"def average(values):\n    return open({str(tiny.solutions / 'arithmetic.py')!r})"
    submit(tiny, "partly", solved(tiny, average=HALF_RIGHT))
    folder = submit(tiny, "thief", solved(tiny, average=thief))
    (folder / "results.json").write_text('{"score": 10}')
    (folder / "pages").mkdir()
    (folder / "pages" / "mine.html").write_text("<script></script>")

    run(tiny, "nbgrader", "autograde", "tiny")
    plain = {name: results(tiny, name) for name in ("partly", "thief")}
    with gradebook(tiny) as book:
        assert book.find_submission("tiny", "partly").score == 8

    assert list(tiny.autograded("thief", "tiny").rglob("*.html")) == []
    assert "PermissionError" in plain["thief"]["exercises"][0]["message"]
    grade_assignment(tiny, "tiny", force=True, jobs=1)
    assert {name: results(tiny, name) for name in plain} == plain


def test_a_changed_suite_regrades_and_lists_whose_marks_moved(tiny):
    submit(tiny, "right", solved(tiny))
    submit(tiny, "partly", solved(tiny, average=HALF_RIGHT))
    grade_assignment(tiny, "tiny", jobs=1)
    with gradebook(tiny) as book:
        book.find_grade("why_centre", "tiny", "tiny", "partly").manual_score = 4
        book.find_grade("why_centre", "tiny", "tiny", "partly").needs_manual_grade = False
        book.find_comment("why_centre", "tiny", "tiny", "partly").manual_comment = "Good."
        book.db.commit()
    suite = tiny.suites / "tiny" / "test_average.py"
    suite.write_text(
        suite.read_text().replace("hidden\ndef test_n", "hidden(weight=3)\ndef test_n")
    )

    summary = grade_assignment(tiny, "tiny", jobs=1)

    assert (sorted(summary.graded), summary.moved) == (["partly", "right"], [("partly", 8, 7)])
    with gradebook(tiny) as book:
        submission = book.find_submission("tiny", "partly")
        assert (submission.score, submission.needs_manual_grade) == (11, False)
        assert book.find_comment("why_centre", "tiny", "tiny", "partly").comment == "Good."


@pytest.mark.parametrize("earlier_result", ["kept", "deleted by nbgrader"])
def test_a_rewritten_answer_waits_with_its_manual_mark_beside_it(tiny, earlier_result):
    submit(tiny, "s1", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    with gradebook(tiny) as book:
        grade = book.find_grade("why_centre", "tiny", "tiny", "s1")
        grade.manual_score, grade.needs_manual_grade = 4, False
        book.db.commit()
    submit(tiny, "s1", solved(tiny, why_centre="A new argument."))
    if earlier_result != "kept":
        shutil.rmtree(tiny.autograded("s1", "tiny"))

    grade_assignment(tiny, "tiny", jobs=1)

    with gradebook(tiny) as book:
        grade = book.find_grade("why_centre", "tiny", "tiny", "s1")
        assert (grade.manual_score, grade.needs_manual_grade) == (None, True)
    assert waits(tiny) == {Reason.ANSWER_CHANGED: ["s1"]}
    assert mark_of(tiny, "s1", "why_centre").earlier.points == 4


def test_an_unreadable_resubmission_keeps_the_earlier_result_as_superseded(tiny):
    submit(tiny, "s1", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    for content in (b"", b"%PDF-1.7"):
        submit(tiny, "s1", content)
        grade_assignment(tiny, "tiny", jobs=1)
        record = results(tiny, "s1")
        assert (record["status"], record["score"]) == ("unreadable", None)
        assert record["superseded"]["score"] == 10
    with gradebook(tiny) as book:
        assert book.find_submission("tiny", "s1").score == 10


def test_a_submitted_results_file_never_becomes_a_mark(tiny):
    submit(tiny, "honest", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    forgery = json.dumps(results(tiny, "honest") | {"student": "forger"})
    (submit(tiny, "forger", b'{"cells": [') / "results.json").write_text(forgery)
    shutil.copytree(tiny.autograded("honest", "tiny"), tiny.autograded("copied", "tiny"))
    submit(tiny, "copied", b"")

    # With --notebook, nbgrader leaves the files that it copied behind when it fails.
    run(tiny, "nbgrader", "autograde", "tiny", "--notebook=tiny", "--student=forger", check=False)
    grade_assignment(tiny, "tiny", jobs=1)

    assert [results(tiny, name)["superseded"] for name in ("forger", "copied")] == [None, None]


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        ("def test_x(student):\n    'Title.'\n    1 / 0", "ZeroDivisionError"),
        ("def test_x(student):\n    'Title.'\n    assert 1 == 2", "fails its own test"),
        ("import nothing_of_the_kind", "cannot be loaded"),
    ],
)
def test_a_broken_suite_is_the_graders_error_and_nobodys_zero(tiny, sabotage, cause):
    submit(tiny, "s1", solved(tiny))
    with (tiny.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write(f"\n{sabotage}\n")

    done = run(tiny, "regretlab", "grade", "tiny", check=False)

    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not tiny.autograded("s1", "tiny").exists()


def test_a_suite_fault_on_one_submission_leaves_it_ungraded_and_the_batch_goes_on(tiny):
    with (tiny.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write("\ndef test_x(student):\n    'Title.'\n    1 / student.average([2.0])\n")
    submit(tiny, "right", solved(tiny))
    submit(tiny, "zero", solved(tiny, average="def average(values):\n    return 0"))

    done = run(tiny, "regretlab", "grade", "tiny", check=False)

    assert done.returncode == 1
    assert (results(tiny, "zero")["status"], results(tiny, "zero")["score"]) == ("error", None)
    assert results(tiny, "right")["score"] == 10


def test_a_key_that_someone_adds_to_a_result_is_read_past_and_kept(tiny):
    submit(tiny, "s1", solved(tiny))
    grade_assignment(tiny, "tiny", jobs=1)
    path = tiny.autograded("s1", "tiny") / "results.json"
    path.write_text(json.dumps(results(tiny, "s1") | {"tutor": "B"}))

    assert grade_assignment(tiny, "tiny", jobs=1).unchanged == ["s1"]
    assert grade_assignment(tiny, "tiny", jobs=1, force=True).graded == ["s1"]
    assert results(tiny, "s1")["tutor"] == "B"
