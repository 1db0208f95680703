"""nbgrader's own commands and API, in a course of ours."""

import json
from datetime import datetime

import pytest
from nbgrader.apps import NbGraderAPI

from regretlab.classroom.config import course_directory, load_config
from regretlab.files import tree
from regretlab.record.opening import read, standings
from support.courses import gradebook, run, solved, submit
from support.marking import mark_of, set_mark
from support.term import regretlab, scores, write

pytestmark = pytest.mark.xdist_group("nbgrader-commands")


def api(course):
    config = load_config(course)
    return NbGraderAPI(course_directory(config), config=config)


def test_due_dates_as_people_type_them_are_right_or_refused(term):
    typed = ["23:59 EDT", "23:59 -0400", "11:59 PM", "23:59", "22:59 UTC-5"]
    rows = [f"hw{number},2026-07-01 {time}" for number, time in enumerate(typed)]
    write(term, "due.csv", "\n".join(["name,duedate", *rows, "tiny,2026-07-01 23:59 EST"]))

    refused = run(term, "nbgrader", "db", "assignment", "import", "due.csv", check=False)

    assert refused.returncode and "Traceback" not in refused.stderr
    assert "tiny" in refused.stderr.splitlines()[-1] and "has EDT, not EST" in refused.stderr
    assert read(term).due_dates == {
        "tiny": datetime(2026, 1, 10, 4, 59),
        **{f"hw{number}": datetime(2026, 7, 2, 3, 59) for number in range(len(typed))},
    }


def test_a_new_due_date_reaches_the_copies(term):
    regretlab(term, "feedback tiny")

    run(term, "nbgrader", "db", "assignment", "add", "tiny", "--duedate=2026-01-10 11:59 PM")

    assert not term.feedback("ana", "tiny").exists()
    with gradebook(term) as book:
        assert book.find_submission("tiny", "ana").late_submission_penalty == 0
    assert scores(term)["ana"] == 14


def test_generate_feedback_writes_our_pages(term):
    folder = submit(term, "renamed", solved(term))
    (folder / "tiny.ipynb").rename(folder / "tiny (1).ipynb")
    submit(term, "cy", b'{"cells": [')
    submit(term, "damaged", b"")
    regretlab(term, "grade tiny --jobs 1")

    def pages():
        found = tree(term.root / "feedback")
        return {name: page for name, page in found.items() if name.endswith(".html")}

    for student in ("bo", "damaged"):  # neither has a notebook in autograded/
        assert api(term).generate_feedback("tiny", student)["success"]
    assert sorted(pages()) == ["bo/tiny/tiny.html", "damaged/tiny/tiny.html"]
    run(term, "nbgrader", "generate_feedback", "tiny", "--force")
    theirs = pages()
    regretlab(term, "feedback tiny")

    assert theirs == pages()
    assert {"ana/tiny/tiny.html", "cy/tiny/tiny.html", "renamed/tiny/tiny (1).html"} <= {*theirs}


def test_release_feedback_holds_back_a_page_that_a_new_rule_made_untrue(term):
    regretlab(term, "feedback tiny")
    write(term, "regretlab.toml", "[late]\npercent_per_day = 20\n")

    said = run(term, "nbgrader", "release_feedback", "tiny").stderr

    assert "ana has no page" in said and "bo has no page" in said
    assert not any("By ana" in p.read_text() for p in term.root.glob("exchange/*/feedback/*"))
    assert not api(term).release_feedback("tiny", "ana")["success"]


def test_a_write_through_nbgraders_api_is_a_decision_that_a_regrade_keeps(term):
    with gradebook(term) as book:
        grade = book.find_grade("why_centre", "tiny", "tiny", "cy")
        grade.manual_score, grade.extra_credit = 3, 0.5
        book.find_comment("why_centre", "tiny", "tiny", "cy").manual_comment = "By script."
        book.db.commit()
        book.grant_extension("tiny", "ana", days=1)

    regretlab(term, "grade tiny --force --jobs 1")

    assert scores(term) == {"ana": 14, "bo": 14, "cy": 13.5}
    given = mark_of(term, "cy", "why_centre").given
    assert (given.comment, given.changed_by) == ("By script.", "nbgrader")


def test_a_removed_student_does_not_come_back(term, tmp_path):
    set_mark(term, "tiny", "cy", "why_centre", 4)
    regretlab(term, "feedback tiny")
    assert api(term).release_assignment("tiny")["success"]

    run(term, "nbgrader", "db", "student", "remove", "cy", "--force")
    assert not term.feedback("cy", "tiny").exists()

    inbound = term.root / "exchange/regretlab/inbound/cy+tiny+2026-01-09 14:00:00.000000 UTC"
    inbound.mkdir()
    (inbound / "timestamp.txt").write_text("2026-01-09 14:00:00.000000 UTC")
    (inbound / "tiny.ipynb").write_text(json.dumps(solved(term)))
    with term.config_file.open("a") as config:
        config.write("c.ExchangeCollect.check_owner = False\n")
    assert api(term).collect("tiny")["success"]
    assert api(term).autograde("tiny", "*")["success"]
    write(term, "times.csv", "student,time\ncy,2026-01-09 15:00\n")
    run(term, "regretlab", "import", "tiny", "--times", "times.csv", check=False)
    regretlab(term, "grade tiny --jobs 1")

    assert list(standings(term, "tiny").students) == ["ana", "bo"]
    with gradebook(term) as book:
        assert "cy" not in [student.id for student in book.students]
