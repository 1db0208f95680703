"""nbgrader's own commands and API, in a course of ours."""

import json
import shutil
from datetime import datetime, timedelta

import pytest
from nbgrader.apps import NbGraderAPI

from regretlab import times
from regretlab.classroom.config import course_directory, load_config
from regretlab.files import tree, write_tree
from regretlab.record.opening import read, standings
from regretlab.record.waits import Status
from support.courses import gradebook, run, solved, submit
from support.lms import CANVAS, write_zip
from support.marking import mark_of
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


def send(course, student, time, **answers):
    """Straight into the exchange, where it has the teacher for its owner."""
    stamp = f"{time}:00.000000 UTC"
    folder = course.root / f"exchange/regretlab/inbound/{student}+tiny+{stamp}"
    write_tree(folder, {"timestamp.txt": stamp.encode()})
    (folder / "tiny.ipynb").write_text(json.dumps(solved(course, **answers)))
    return folder


def configure(course, line):
    with course.config_file.open("a") as config:
        config.write(f"{line}\n")


def test_another_collector_overwrites_nothing(term):
    def collect():
        assert api(term).collect("tiny")["success"]
        regretlab(term, "grade tiny --jobs 1")
        return standings(term, "tiny").of("dee")

    # Like ngshare's, nbgrader's own collector deletes a folder that it updates.
    configure(term, "c.ExchangeFactory.collect = 'nbgrader.exchange.default.ExchangeCollect'")
    write(term, "regretlab.toml", "[limits]\nfile_mb = 0.1\n")
    (send(term, "dee", "2026-01-09 14:00") / "big.csv").write_bytes(b"0" * 200_000)
    assert collect().status is Status.AWAITING

    shutil.rmtree(term.submitted("dee", "tiny"))
    submit(term, "dee", solved(term, why_centre="Mailed."), timestamp=None)
    assert collect().version.number == 2
    assert "Mailed." in (term.submitted("dee", "tiny") / "tiny.ipynb").read_text()

    send(term, "dee", f"{times.now() + timedelta(minutes=2):%Y-%m-%d %H:%M}", why_centre="Later.")
    assert collect().version.number == 3
    assert "Later." in (term.submitted("dee", "tiny") / "tiny.ipynb").read_text()


def test_a_removed_student_does_not_come_back(term):
    configure(term, "c.ExchangeCollect.check_owner = False")
    regretlab(term, "feedback tiny")

    run(term, "nbgrader", "db", "student", "remove", "cy", "--force")
    assert not term.feedback("cy", "tiny").exists()

    send(term, "cy", "2026-01-09 14:00")
    assert api(term).collect("tiny")["success"]
    assert api(term).autograde("tiny", "*")["success"]
    write(term, "sheet.csv", CANVAS.replace("009,wli,", "009,cy,"))
    write_zip(term.root / "canvas.zip", {"liwei_103_1_tiny.ipynb": json.dumps(solved(term))})
    regretlab(term, "import tiny canvas.zip --sheet sheet.csv")
    regretlab(term, "grade tiny --jobs 1")

    assert "cy" not in standings(term, "tiny").students
    with gradebook(term) as book:
        assert "cy" not in [student.id for student in book.students]


def test_removing_an_assignment_cannot_drop_its_penalties_and_leave_its_marks(term):
    done = run(term, "nbgrader", "db", "assignment", "remove", "tiny", "--force", check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert scores(term)["ana"] == 12.6
