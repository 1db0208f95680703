import pytest
from bs4 import BeautifulSoup

from regretlab.record.decisions import Printed
from regretlab.record.opening import changing
from regretlab.record.standing import Standing
from regretlab.term.figures import signs
from support.browser import chromium, new_tab
from support.courses import solved, submit
from support.lms import worth
from support.term import regretlab, write

pytestmark = pytest.mark.xdist_group("term-report")


@pytest.fixture(scope="module")
def report(course):
    """Of 15 points, Ana has 10 and Bo 8. Cy waits for a marker, and Dee handed in nothing."""
    write(course, "class.csv", "student,name\nana,Ana\nbo,Bo\ncy,Cy\ndee,$Dee$ & co\neve,Eve\n")
    regretlab(course, "roster class.csv")
    regretlab(course, "roster --drop eve")
    regretlab(course, "due tiny 2026-02-01")
    for student, points in (("ana", 10), ("bo", 8)):
        submit(course, student, worth(course, points).encode())
    submit(course, "cy", solved(course))
    regretlab(course, "grade tiny")
    with changing(course) as change:
        change.decide(Printed(assignment="quiz1", on=["tiny"], asked=[]))
    write(course, "marks.csv", "student,mark\nana,5\nbo,2\ncy,4\ndee,EX\n")
    regretlab(course, "record quiz1 marks.csv --out-of 5")
    assert "reports/the-term.html" in regretlab(course, "report")
    return course.root / "reports" / "the-term.html"


def rows(report, section):
    found = BeautifulSoup(report.read_text(), "html.parser").select(f"#{section} tbody tr")
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in found]


def test_each_student_has_a_row_and_no_figure_includes_a_mark_that_waits(report):
    assert rows(report, "students") == [
        ["$Dee$ & co dee", "none", "EX", "0.0"],
        ["Ana ana", "67", "100", "75.0"],
        ["Bo bo", "53", "40", "50.0"],
        ["Cy cy", "waits", "80", "80.0*"],
    ]
    assert rows(report, "waits") == [["tiny", "unmarked", "1 student cy"]]


def test_a_topic_is_a_section_of_the_notebook(report):
    assert [(row[1], *row[3:]) for row in rows(report, "topics")] == [
        ("Write average", "83%", "0 of 3"),
        ("Write centred", "100%", "0 of 3"),
        ("Write largest", "58%", "2 of 3"),
    ]


def test_homework_stands_beside_its_quiz_and_names_nobody(report):
    assert rows(report, "quizzes") == [["under 70%", "2", "70%"]]
    assert "Bo" not in BeautifulSoup(report.read_text(), "html.parser").select_one("#quizzes").text


def test_only_those_who_are_behind_are_listed(report):
    told = "Nothing is in for tiny. Their total is 0%, and the median is 62%."
    assert rows(report, "behind") == [["$Dee$ & co dee", told]]


def test_a_fall_needs_four_marks():
    def fell(*marks):
        return list(signs([Standing("hw", "ana", recorded=m, out_of=100) for m in marks], 80, 80))

    assert fell(90, 90, 70, 70) == [
        "Their last 2 assignments average 70%, and the earlier ones 90%."
    ]
    assert not fell(90, 90, 70, 72) and not fell(90, 10, 10)


def test_it_fetches_nothing_and_fits_a_phone(report):
    with chromium() as browser, new_tab(browser, viewport={"width": 380, "height": 700}) as tab:
        assert tab.show(report).evaluate("document.documentElement.scrollWidth") <= 380
        assert not tab.complaints and tab.requests == [report.as_uri()]
