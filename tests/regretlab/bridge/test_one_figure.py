"""What the formgrader shows, what its buttons release and what we export are one figure."""

import shutil
from datetime import datetime

import pytest
from bs4 import BeautifulSoup

from regretlab.course import Course
from regretlab.record.decisions import Marked
from regretlab.record.opening import changing, read
from regretlab.record.waits import Reason
from support.browser import chromium, jupyter_server, new_tab
from support.courses import copy_course, gradebook, solved, submit
from support.marking import mark_of, set_mark
from support.ordinary import answered, lab, work, write_master
from support.term import exported, regretlab, scores, waits

pytestmark = pytest.mark.xdist_group("one-figure")
ON_TIME = "2026-01-09 13:00:00 UTC"


@pytest.fixture(scope="module")
def server(term_original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served").resolve()
    course = copy_course(term_original.root, folder / "course")
    with jupyter_server(course.root, folder / "home") as (address, token), chromium() as browser:
        yield course.root, address, token, browser


@pytest.fixture
def course(server, term_original):
    """The server's course, as it was at the start."""
    for path in server[0].iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(term_original.root, server[0], dirs_exist_ok=True)
    return Course(server[0])


@pytest.fixture
def page(server, course):
    _, address, token, browser = server
    with new_tab(browser, base_url=f"{address}/formgrader/") as tab:
        errors = []
        tab.page.on("pageerror", lambda error: errors.append(error))
        tab.page.goto(f"manage_assignments?token={token}")
        yield tab.page
        tab.page.wait_for_load_state("networkidle")  # or a request would meet the next test's files
        assert errors == []


def open_work(page, course, student, name="tiny"):
    with gradebook(course) as book:
        submission = book.find_submission_notebook(name, name, student).id
    page.goto(f"submissions/{submission}/")
    wait_for_boxes(page)


def wait_for_boxes(page):
    page.wait_for_function("formgrader.grades?.loaded && formgrader.comments.loaded")
    page.wait_for_function("!window.MathJax || MathJax.loaded")  # it then moves the cursor


def enter(page, box, text):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill(box, text)
        page.locator(box).blur()


def go_on_from(page, box):
    page.focus(box)
    with page.expect_navigation():
        page.keyboard.press("Control+.")


def press(page, address, button, student=""):
    """The id of the dialog that the button brings up, and its text."""
    page.goto(address)
    page.locator(
        f"tr:has(td:text-is('{student}')) {button} a" if student else f"{button} a"
    ).click()
    dialog = page.locator(".modal.in")
    return dialog.get_attribute("id"), dialog.inner_text()


def listed(page, address, key):
    page.goto(address)
    page.wait_for_function("models?.loaded")
    rows = page.locator("#main-table tr").all()
    return {row.locator(key).text_content(): row.locator(".score").inner_text() for row in rows}


def set_due(page, time=None, zone=None):
    page.goto("manage_assignments")
    page.click(".edit a")
    for box, text in ((".modal-duedate", time), (".modal-timezone", zone)):
        if text:
            page.fill(box, text)
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.click(".modal.in .save")


def released(course):
    return [path.read_text() for path in course.root.glob("exchange/*/feedback/*.html")]


def resubmit(course, student, notebook):
    submit(course, student, notebook, timestamp=ON_TIME)
    regretlab(course, "grade tiny --jobs 1")


def test_every_list_has_the_exported_figure_for_a_late_pair(page, course):
    assert scores(course) == {"ana": 12.6, "bo": 12.6, "cy": None}

    for address, key, names in (
        ("manage_submissions/tiny", ".student-id", ["ana", "bo"]),
        ("manage_students", ".id", ["ana", "bo"]),
        ("manage_students/bo", ".name", ["tiny"]),
        ("manage_students/bo/tiny", ".name", ["tiny"]),
        ("gradebook/tiny/tiny", ".name .name-shown", ["ana"]),
    ):
        rows = listed(page, address, key)
        assert {rows[name].split("\n")[0] for name in names} == {"12.6 / 15"}, address
    assert Reason.UNMARKED in rows["cy"]
    assert listed(page, "gradebook", ".name") == {"tiny": "11.73 / 15"}


def test_the_buttons_release_only_what_is_exported(page, course):
    assert press(page, "manage_assignments", ".generate-feedback")[0] == "success-modal"
    open_work(page, course, "ana")
    enter(page, "#why_centre", "5")
    set_due(page, "2026-01-10T23:59")

    _, said = press(page, "manage_assignments", ".release-feedback")
    assert "ana has no page" in said and "bo has no page" in said
    assert not any("By ana" in each for each in released(course))

    for button in (".generate-feedback", ".release-feedback"):
        assert press(page, "manage_submissions/tiny", button, "bo")[0] == "success-modal"
    [theirs] = [each for each in released(course) if "By ana" in each]
    regretlab(course, "feedback tiny")
    assert theirs == (course.feedback("bo", "tiny") / "tiny.html").read_text()
    assert "15 / 15" in BeautifulSoup(theirs, "html.parser").text
    assert {row["student_id"]: row["score"] for row in exported(course, "tiny")}["bo"] == "15"


def test_a_reload_shows_a_mark_from_the_desk_and_going_on_keeps_it(page, course):
    open_work(page, course, "ana")
    set_mark(course, "tiny", "ana", "why_centre", 2, "From the desk.")
    page.reload()
    wait_for_boxes(page)

    assert page.input_value("#why_centre") == "2"
    assert page.input_value("#why_centre-comment") == "From the desk."
    before = read(course).log.last_row
    go_on_from(page, "#why_centre")
    assert read(course).log.last_row == before


@pytest.mark.parametrize("change", ["mark", "answer"])
def test_a_stale_tab_is_refused_in_words(page, course, change):
    open_work(page, course, "cy")
    if change == "mark":
        set_mark(course, "tiny", "cy", "why_centre", 2)
    else:
        resubmit(course, "cy", solved(course, why_centre="Another."))

    enter(page, "#why_centre", "5")

    assert "has changed since you opened it" in page.inner_text("#failure")
    assert mark_of(course, "cy", "why_centre").given.points == (2 if change == "mark" else None)


def test_a_changed_answer_is_said_and_waits_until_it_is_marked(page, course):
    set_mark(course, "tiny", "cy", "why_centre", 2)
    resubmit(course, "cy", solved(course, why_centre="Another."))

    open_work(page, course, "cy")
    note = page.inner_text(".nbgrader_cell:has(#why_centre) .standing")
    assert "answer has changed" in note and "had 2" in note
    go_on_from(page, "#why_centre")
    assert waits(course) == {Reason.ANSWER_CHANGED: ["cy"]}

    open_work(page, course, "cy")
    page.fill("#why_centre", "2")
    go_on_from(page, "#why_centre")
    assert scores(course)["cy"] == 12


@pytest.mark.slow
def test_passing_through_a_review_leaves_it_open(page, course):
    withheld = (
        "def largest(values):\n    import torch\n    return int(torch.tensor(values).argmax())"
    )
    resubmit(course, "cy", solved(course, largest=withheld))
    assert waits(course)[Reason.REVIEW] == ["cy"]

    open_work(page, course, "cy")
    go_on_from(page, "#check_largest")

    assert waits(course)[Reason.REVIEW] == ["cy"]
    assert Reason.REVIEW in listed(page, "manage_submissions/tiny", ".student-id")["cy"]
    assert press(page, "manage_submissions/tiny", ".generate-feedback", "cy")[0] == "error-modal"
    assert not course.feedback("cy", "tiny").exists()


@pytest.mark.slow
def test_only_resolve_confirms_a_mark_that_waits(page, course):
    with changing(course) as change:
        judgement = mark_of(course, "cy", "average").decision(Marked(points=3))
        judgement.auto = 2.5  # as if the suite had been mended since
        change.decide(judgement)
    open_work(page, course, "cy")
    go_on_from(page, "#check_average")
    assert waits(course)[Reason.TESTS_CHANGED] == ["cy"]

    open_work(page, course, "cy")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.click(".mark-graded:visible")

    assert Reason.TESTS_CHANGED not in waits(course)
    assert mark_of(course, "cy", "average").score == 3


@pytest.mark.slow
def test_rubric_items_stay_until_the_points_change(page, course):
    (course.solutions / "marking").mkdir(exist_ok=True)
    scheme = "## why_centre\n\n- 3 pt: The sum\n- 2 pt: The mean\n"
    (course.solutions / "marking" / "tiny.md").write_text(scheme)
    with changing(course) as change:
        mark = mark_of(course, "cy", "why_centre")
        change.decide(mark.decision(change.record["tiny"].scheme.rubric(mark.task).decide([0], 0)))
    open_work(page, course, "cy")

    enter(page, "#why_centre_extra_credit", "0.5")
    enter(page, "#why_centre-comment", "Neat.")
    mark = mark_of(course, "cy", "why_centre")
    assert ([i.text for i in mark.given.last.items], mark.score, mark.given.comment) == (
        ["The sum"],
        3.5,
        "Neat.",
    )

    enter(page, "#why_centre", "4")
    mark = mark_of(course, "cy", "why_centre")
    assert (mark.given.last.items, mark.score, mark.given.changed_by) == ([], 4.5, "nbgrader")


def test_a_failed_save_is_said_and_going_on_tries_it_again(page, course):
    open_work(page, course, "cy")
    enter(page, "#why_centre", "35")
    assert "out of range" in page.inner_text("#failure")

    page.route("**/api/grade/*", lambda route: route.abort())
    page.fill("#why_centre", "3.5")
    page.keyboard.press("Control+.")
    page.get_by_text("why_centre was not saved. The server did not answer.").wait_for()
    assert scores(course)["cy"] is None

    page.unroute("**/api/grade/*")
    go_on_from(page, "#why_centre")
    assert scores(course)["cy"] == 13.5


def test_autograde_on_a_damaged_file_gives_the_standing(page, course):
    submit(course, "cy", b'{"cells": [', timestamp=ON_TIME)

    dialog, said = press(page, "manage_submissions/tiny", ".autograde", "cy")

    assert dialog == "error-modal" and "cy: unreadable" in said
    assert listed(page, "manage_submissions/tiny", ".student-id")["cy"] == "waits: unreadable"
    open_work(page, course, "cy")
    enter(page, "#why_centre", "5")
    assert "unreadable" in page.inner_text("#failure")


@pytest.mark.slow
def test_the_due_dates_box_is_read_rightly_or_refused(page, course):
    for time, zone, utc in (
        ("2026-07-01T23:59", "", "2026-07-02 03:59"),
        ("2026-02-01T23:59", "EST", "2026-02-02 04:59"),
        ("2026-02-02T23:59", "UTC-5", "2026-02-03 04:59"),
        ("2026-11-01T01:30", "-0500", "2026-11-01 06:30"),  # that hour comes twice
    ):
        set_due(page, time, zone)
        assert read(course)["tiny"].due == datetime.fromisoformat(utc)
        set_due(page)
        assert read(course)["tiny"].due == datetime.fromisoformat(utc)

    set_due(page, "2026-07-01T23:59", "EST")
    assert "has EDT, not EST" in page.inner_text("#failure")
    assert read(course)["tiny"].due == datetime.fromisoformat(utc)


def save_form(page):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.click(".modal.in .save")
    return saved.value.status


def test_a_stale_list_does_not_put_back_an_old_due_date(page, course):
    page.click(".edit a")
    regretlab(course, "due tiny 2026-01-10 23:59")

    assert save_form(page) == 409

    assert "Reload" in page.inner_text("#failure")
    assert scores(course)["ana"] == 14


def test_one_page_saves_a_due_date_twice_and_taking_it_away_is_logged(page, course):
    for time in ("2026-01-10T23:59", ""):
        page.click(".edit a")
        page.fill(".modal.in .modal-duedate", time)
        assert save_form(page) == 200
        page.locator(".modal").wait_for(state="detached")
    assert read(course)["tiny"].due is None
    assert "took the due date away" in regretlab(course, "export --log --to -")


@pytest.mark.parametrize(
    ("kind", "box", "old"), [("assignment", ".name", "tiny"), ("student", ".id", "ana")]
)
def test_adding_a_name_that_is_there_already_erases_nothing(page, course, kind, box, old):
    with gradebook(course) as book:
        book.update_or_create_student("ana", first_name="Ana")
    before = read(course)
    for name, status in ((old, 409), ("another", 200)):
        page.goto(f"manage_{kind}s")
        page.get_by_role("link", name=f"Add new {kind}").click()
        page.fill(f".modal.in {box}", name)
        assert save_form(page) == status
    after = read(course)
    assert after["tiny"].due == before["tiny"].due
    assert after.people.students["ana"].first_name == "Ana"


def test_a_refusal_is_said_with_no_traceback(page, course):
    kind, said = press(page, "manage_assignments", ".release-feedback")
    assert (kind, "no page to release" in said) == ("error-modal", True)
    assert "Traceback" not in said and "DEBUG" not in said


def test_late_work_after_feedback_is_listed_and_holds_nothing(page, course):
    regretlab(course, "feedback tiny")
    submit(course, "ana", solved(course, why_centre="Copied."), timestamp="2026-03-01 00:00:00 UTC")
    regretlab(course, "grade tiny --jobs 1")
    row = listed(page, "manage_submissions/tiny", ".student-id")["ana"]
    open_work(page, course, "ana")
    for shown in (row, page.inner_text(".standing >> nth=0")):
        assert ("12.6" in shown, "The mark stands" in shown, "waits" in shown) == (
            True,
            True,
            False,
        )


@pytest.mark.slow
def test_a_test_cell_takes_a_mark_and_its_answers_cell_the_comment(page, course):
    write_master(course, [work("spare", "spare = 1"), *lab()])
    regretlab(course, "build lab")
    submit(course, "cy", answered(course, total="total = 11"), "lab")
    regretlab(course, "grade lab --jobs 1")
    open_work(page, course, "cy", "lab")

    for box, text in (("#totals", "1.5"), ("#total-comment", "One short."), ("#why", "2")):
        enter(page, box, text)

    assert scores(course, "lab")["cy"] == 5.5
    assert mark_of(course, "cy", "totals", "lab").given.comment == "One short."
    assert page.locator("#spare-comment").count() == 0


@pytest.mark.slow
def test_a_course_that_is_not_ours_keeps_the_stock_formgrader(page, course):
    other = course.root / "other"
    (other / "source" / "lab").mkdir(parents=True)
    (other / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(other)!r}")
    try:
        page.goto(f"?path={other}")
        page.get_by_role("link", name="lab").wait_for()
        assert page.evaluate("typeof regretlab") == "undefined"
    finally:
        page.goto(f"?path={course.root}")
    assert not Course(other).record.exists()
