import nbformat
import pytest
from nbgrader.preprocessors import AssignLatePenalties

from regretlab.classroom.config import load_config
from regretlab.grading.batch import grade_assignment
from regretlab.record.waits import Reason
from support.courses import copy_course, gradebook, results, run, solved, submit
from support.term import regretlab, waits, write

POLICY = """
from nbgrader.plugins import BasePlugin

class PointAnHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600

c.AssignLatePenalties.plugin_class = PointAnHour
"""
HANDED_IN = {
    "on_time": "2026-01-10 11:00:00 UTC",
    "late": "2026-01-10 15:00:00 UTC",
    "very_late": "2026-02-10 12:00:00 UTC",
    "extended": "2026-01-10 15:00:00 UTC",
    "no_timestamp": None,
}


def totals(course):
    with gradebook(course) as book:
        submissions = book.assignment_submissions("tiny")
        return {s.student_id: s.score - s.late_submission_penalty for s in submissions}


@pytest.mark.slow
def test_both_routes_and_nbgraders_own_step_give_the_same_penalties(tiny, tmp_path):
    with tiny.config_file.open("a") as config:
        config.write(POLICY)
    with gradebook(tiny) as book:
        book.update_or_create_assignment("tiny", duedate="2026-01-10 12:00:00 UTC")
    for student, timestamp in HANDED_IN.items():
        submit(tiny, student, solved(tiny), timestamp=timestamp)
    grade_assignment(tiny, "tiny", jobs=1)
    assert totals(tiny)["extended"] == 7
    with gradebook(tiny) as book:
        book.grant_extension("tiny", "extended", hours=2)
    plain = copy_course(tiny.root, tmp_path / "plain")

    assert grade_assignment(tiny, "tiny", jobs=1).graded == []
    run(plain, "nbgrader", "autograde", "tiny", "--force")

    expected = {"on_time": 10, "late": 7, "very_late": 0, "extended": 9, "no_timestamp": 10}
    assert totals(tiny) == totals(plain) == expected
    stock = AssignLatePenalties(config=load_config(tiny))
    for student in HANDED_IN:
        ids = {"notebook": "tiny", "assignment": "tiny", "student": student}
        database = {"db_url": f"sqlite:///{tiny.root}/gradebook.db"}
        stock.preprocess(nbformat.v4.new_notebook(), {"nbgrader": ids | database})
    assert totals(tiny) == expected


def test_an_unreadable_timestamp_waits_only_under_a_late_rule(tiny):
    submit(tiny, "s1", solved(tiny), timestamp="last Tuesday")
    grade_assignment(tiny, "tiny", jobs=1)
    assert results(tiny, "s1")["score"] == 10
    regretlab(tiny, "due tiny 2026-01-10")
    assert Reason.TIME_UNKNOWN not in waits(tiny)
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10")
    assert waits(tiny)[Reason.TIME_UNKNOWN] == ["s1"]
