"""The desk as markers use it: `regretlab desk`, and a real browser.

With DESK_BROWSER=firefox, that is the browser.
"""

import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing
from itertools import cycle
from urllib.parse import urlsplit

import nbformat
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from regretlab.authoring.build import build
from regretlab.course import marks_locked
from regretlab.desk.marking import Desk, Save, Show, Undo
from regretlab.grading.batch import grade_assignment
from regretlab.record import backups
from regretlab.record.decisions import Timed
from regretlab.record.opening import read, standings
from regretlab.record.tasks import Overtaken, Refused
from regretlab.record.waits import Reason
from support import marking
from support.browser import PATIENCE, jupyter_server, new_tab
from support.courses import BIN, cell, copy_course, gradebook, results, solved, submit
from support.marker import Marker, launch
from support.marking import HALF_RIGHT, desk_server, in_the_formgrader, photo, set_mark, with_photo
from support.term import regretlab, waits, write
from support.tiny_master import second_question

pytestmark = pytest.mark.xdist_group("desk")

SCHEME = """\
## why_centre

- 3 pt: Removes $n$ times the mean
  - 1 pt: Only an example
- 40%: Says that this is the sum

Accept any sound argument.
"""
MARKUP = "<img src=planted onerror='window.ran=1'>"
HOSTILE = f"{MARKUP} <script>window.ran=1</script> ![](http://127.0.0.1/planted) $x^2$"
NEEDS_A_LIBRARY = (
    "def largest(values):\n    import absent_library\n    return absent_library.top(values)"
)
WRITTEN = {"ana": "ana says $a<b$", "bo": "bo says so", "cy": "cy says no", "eve": HOSTILE}


@pytest.fixture(scope="module")
def graded(course):
    (course.solutions / "marking" / "tiny.md").write_text(SCHEME)
    code = {
        "ana": {"average": HALF_RIGHT},
        "bo": {"average": HALF_RIGHT.replace("np.abs", "abs")},
        "cy": {"largest": NEEDS_A_LIBRARY},
        "eve": {"average": f"def average(values):\n    raise ValueError({MARKUP!r})"},
    }
    for student, text in WRITTEN.items():
        notebook = solved(course, why_centre=text, **code[student])
        submit(
            course, student, with_photo(notebook, photo("teal")) if student == "ana" else notebook
        )
    for student in ("blank1", "blank2"):
        submit(course, student, solved(course, why_centre=""))
    grade_assignment(course, "tiny", jobs=1)
    with gradebook(course) as book:
        book.update_or_create_student("eve", first_name=MARKUP, last_name="Eve")
    return course


@pytest.fixture(scope="module")
def shared(graded, tmp_path_factory):
    """One server for all tests. `ours` gives it a course with no marks."""
    course = copy_course(graded.root, tmp_path_factory.mktemp("desk") / "course")
    with desk_server(course) as desk:
        yield course, desk


@pytest.fixture
def ours(graded, shared):
    course = shared[0]
    with marks_locked(course):  # the server may be about to copy the last test's gradebook
        for folder in (course.record, course.root / "feedback", course.backups):
            shutil.rmtree(folder, ignore_errors=True)
        for path in (course.state / "claims.json", course.root / "regretlab.toml"):
            path.unlink(missing_ok=True)
        (course.root / "gradebook.db").rename(
            course.state / "used.db"
        )  # so that the new is another file
        shutil.copytree(graded.root, course.root, dirs_exist_ok=True, copy_function=shutil.copy)
    return course


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


@pytest.fixture
def marker(browser, shared, ours):
    with ExitStack() as stack:

        def new(name="Tam", address=shared[1].address):
            return Marker(stack.enter_context(new_tab(browser)), address, name)

        yield new


def mark_of(course, student, task="why_centre"):
    return marking.mark_of(course, student, task)


def given(course, student, task="why_centre"):
    return mark_of(course, student, task).given


def state(course, student, task="why_centre"):
    mark = mark_of(course, student, task)
    return mark.given.points, [wait.reason for wait in mark.waits]


def test_a_question_is_marked_by_keyboard_through_to_the_totals(marker, ours):
    tam = marker()
    expect(tam["tr:has-text('Why centre?')"]).to_contain_text("4 left")
    tam.open("why_centre")
    assert "Why do centred values sum to 0?" in tam["#asked"].inner_text()
    assert "removes n times the mean" in tam["#model"].inner_text()
    assert tam[".item b"].all_inner_texts() == ["+3", "+1", "+2"]
    order = []
    for keys in ("f", "23", "f2", "0"):
        order.append(tam.student)
        tam.press(*keys, "Enter")

    expect(tam["#finished"]).to_contain_text("This question is done")
    marks = [given(ours, student) for student in order]
    assert [(mark.points, mark.last.by) for mark in marks] == [(p, "Tam") for p in (5, 3, 3, 0)]
    assert [item.text for item in marks[1].last.items] == [
        "Only an example",
        "Says that this is the sum",
    ]
    with gradebook(ours) as book:
        assert book.find_grade("why_centre", "tiny", "tiny", order[0]).score == 5
    ana = standings(ours, "tiny").of("ana")
    assert ana.score() == pytest.approx(results(ours, "ana")["score"] + given(ours, "ana").points)
    assert not tam.tab.complaints

    deadline = time.monotonic() + PATIENCE
    while backups.copies(ours)[-1].manual_marks < 4:  # made once the marker rests
        assert time.monotonic() < deadline
        time.sleep(0.1)

    tam.press("u")
    assert (tam.student, state(ours, order[3])) == (order[3], (None, [Reason.UNMARKED]))


def test_comments_are_reused_and_a_bad_mark_is_refused(marker, ours):
    tam = marker().open("why_centre", "ana").press("1", "c")
    tam.page.keyboard.type("Say why $n$ cancels.")
    tam.press("Control+Enter", "Shift+Digit1", "f", "a")
    second = tam.student
    assert given(ours, second).comment == given(ours, "ana").comment == "Say why $n$ cancels."

    for typed, reason in (("1", "6 is out of range"), ("1-2", "is not a number")):
        tam["#adjustment"].fill(typed)
        tam["#adjustment"].press("Enter")
        assert (tam.stopped(reason).student, given(ours, second).points) == (second, 5)
    tam["#adjustment"].fill("-0,5")
    tam.press("Enter")
    assert (given(ours, second).points, tam["#trouble"].inner_text()) == (4.5, "")


@pytest.mark.slow
def test_two_markers_never_meet_and_never_overwrite(marker, ours):
    tam, uma = marker("Tam").open("why_centre"), marker("Uma").open("why_centre")
    seen = []
    for each in (tam, uma, tam):
        seen += [each.student]
        assert tam.student != uma.student
        each.press("f", "Enter")
    assert sorted([*seen, uma.student]) == sorted(WRITTEN)
    expect(tam["#finished"]).to_contain_text("Nothing is left for you here")

    last = uma.student
    expect(tam.open("why_centre", last)["#notices"]).to_contain_text("Uma has this open")
    uma.press("1")
    tam.press("f")
    expect(tam["#trouble"]).to_contain_text("marked by Uma meanwhile")
    expect(tam["#score"]).to_have_text("3 / 5")
    assert given(ours, last).last.by == "Uma"


@pytest.mark.slow
def test_shares_divide_the_class(marker):
    tam, seen = marker().open("why_centre"), []
    for part in ("1", "2"):
        tam["#marker"].click()
        for box, value in (("#parts", "2"), ("#part", part)):
            tam[box].press("Control+a")  # in Firefox, `fill` would add to a number
            tam[box].press(value)
        tam.press("Enter")
        tam["#work"].focus()
        while tam.press("n").student:
            seen.append((tam.student, part))
            tam.press("f")
    assert sorted(student for student, _ in seen) == sorted(WRITTEN)
    assert {part for _, part in seen} == {"1", "2"}


def test_a_changed_item_shows_its_effect_and_then_marks_everyone_again(marker, ours):
    tam = marker().open("why_centre", "ana").press("1").open("why_centre", "bo").press("3", "e")
    tam["#source"].fill(tam["#source"].input_value().replace("3 pt", "2.5 pt"))
    expect(tam["#effect"]).to_contain_text("3 → 2.5")
    expect(tam["#effect"]).to_contain_text("add up to 4.5, not 5")
    assert given(ours, "ana").points == 3

    tam["#apply"].click()
    expect(tam[".item b"].first).to_have_text("+2.5")
    path = ours.solutions / "marking" / "tiny.md"
    assert path.read_text() == SCHEME.replace("3 pt", "2.5 pt")
    assert (given(ours, "ana").points, given(ours, "bo").points) == (2.5, 2)
    assert "before changing the rubric of why_centre" in [c.why for c in backups.copies(ours)]

    path.write_text(SCHEME.replace("40%", "20%"))
    tam.page.reload()
    expect(tam["#out-of-step"]).to_contain_text("under 2 marks")
    tam.press().press("e")["#apply"].click()
    expect(tam["#score"]).to_have_text("1 / 5")


def test_prose_gets_a_points_box_and_the_formgraders_mark_shows(marker, ours):
    (ours.solutions / "marking" / "tiny.md").write_text("## why_centre\n\nUse your judgement.")
    in_the_formgrader(ours, "bo", "why_centre", 1.5)
    tam = marker().open("why_centre", "bo")
    assert tam["#notes"].inner_text() == "Use your judgement."
    assert tam["#adjustment"].input_value() == "1.5"
    assert tam["#given summary"].inner_text().startswith("By nbgrader, ")

    tam.press(*"2cok", "Escape")
    assert (given(ours, "bo").points, tam["#comment"].input_value()) == (2, "ok")
    tam.press(*"4.5", "Enter").open("why_centre", "blank1").press("1", "Enter")

    assert [given(ours, each).points for each in ("bo", "blank1", "blank2")] == [4.5, 1, 1]


def test_review_comes_first_and_one_decision_for_a_group_survives_a_regrade(marker, ours):
    tam = marker().open("largest")
    assert "absent_library" in tam["#notices"].inner_text()
    assert "import absent_library" in tam["#answer"].inner_text()
    tam.press("f").open("average")
    assert "2 answers behave alike" in tam["#notices"].inner_text()
    tam.press("3", "Tab")["#comment"].fill("Keep the signs.")
    tam["#comment"].press("Control+Enter")
    tam.press()

    grade_assignment(ours, "tiny", jobs=1, force=True)

    marks = [mark_of(ours, student, "average") for student in ("ana", "bo")]
    assert [(m.score, m.given.comment, m.waits) for m in marks] == [(3, "Keep the signs.", [])] * 2
    assert state(ours, "cy", "largest") == (3, [])
    tam.open("average", "bo")["#alone"].check()
    tam.press().press("f")
    assert [given(ours, student, "average").points for student in ("ana", "bo")] == [3, 4]


@pytest.mark.slow
def test_a_replaced_photo_returns_beside_the_old_one(marker, ours):
    tam = marker().open("why_centre", "ana").press("f")
    notebook = solved(ours, why_centre=WRITTEN["ana"], average=HALF_RIGHT)
    submit(ours, "ana", with_photo(notebook, photo("red", (400, 100))))
    grade_assignment(ours, "tiny", jobs=1)

    tam.press("2")
    tam.stopped("handed in new work")
    expect(tam["#notices"]).to_contain_text("changed after it was marked")
    assert tam["#work img"].evaluate_all("all => all.map(each => each.naturalWidth)") == [400, 300]
    canvas = tam.press().press("z")["canvas"]
    fitted = canvas.bounding_box()["width"]
    assert tam.press("+")["canvas"].bounding_box()["width"] > fitted
    assert tam.press("r")["canvas"].evaluate("each => [each.width, each.height]") == [100, 400]
    tam.press("Escape", "k")
    assert state(ours, "ana") == (5, [])


@pytest.mark.slow
def test_a_mark_outlasts_a_dropped_connection_and_a_reload(marker, ours):
    tam = marker().open("why_centre", "bo")
    tam.page.on("dialog", lambda dialog: dialog.accept())
    tam.page.route("**/api/save", lambda route: route.abort())
    tam.press("1", "Enter")
    expect(tam["#trouble"]).to_contain_text("Not saved yet")
    assert (tam.student, given(ours, "bo").points) == ("bo", None)

    tam.page.reload()
    expect(tam["#saved"]).to_have_text("Not saved")
    tam.page.unroute("**/api/save")
    expect(tam["#score"]).to_have_text("3 / 5")

    tam.press().press("c").page.keyboard.type("Half typed")
    tam.page.reload()
    expect(tam["#comment"]).to_have_value("Half typed")


@pytest.mark.slow
def test_a_mark_outlasts_a_killed_server_and_a_locked_gradebook(marker, graded, tmp_path):
    course = copy_course(graded.root, tmp_path / "course")
    with desk_server(course) as desk:
        tam = marker(address=desk.address).open("why_centre", "bo")
        with closing(sqlite3.connect(course.root / "gradebook.db")) as holder:
            holder.execute("begin exclusive")
            expect(tam.press("1")["#trouble"]).to_contain_text("gradebook cannot be used")
        expect(tam["#saved"]).to_have_text("Saved")
    expect(tam.press("3")["#saved"]).to_have_text("Not saved")
    with desk_server(course, urlsplit(desk.address).port):
        expect(tam["#saved"]).to_have_text("Saved")
    assert given(course, "bo").points == 5


@pytest.mark.slow
def test_marking_goes_on_while_the_class_is_graded_again(marker, ours):
    tam, pressed = marker().open("why_centre", "ana"), {}
    keys = cycle([("f", 5), ("0", 0), ("1", 3)])
    with subprocess.Popen([BIN / "regretlab", "grade", "tiny", "--force"], cwd=ours.root) as grade:
        while grade.poll() is None:
            key, points = next(keys)
            if (student := tam.press("ArrowRight").student) in WRITTEN:
                pressed[student] = points
                assert tam.press("0", key)["#saved"].inner_text() == "Saved"

    assert grade.returncode == 0 and pressed
    assert {student: given(ours, student).points for student in pressed} == pressed


def test_a_save_is_refused_if_the_rubric_the_tests_or_the_work_changed_under_it(marker, ours):
    tam = marker().open("why_centre", "bo")
    (ours.solutions / "marking" / "tiny.md").write_text(SCHEME.replace("3 pt", "2 pt"))
    tam.press("1").stopped("The rubric has changed")
    expect(tam[".item b"].first).to_have_text("+2")
    assert state(ours, "bo") == (None, [Reason.UNMARKED])

    grade_assignment(ours, "tiny", jobs=1, force=True, students=["bo"])
    assert tam.press().press("1")["#score"].inner_text() == "2 / 5"

    submit(ours, "bo", solved(ours, why_centre="Not graded yet."))
    tam.press("f").stopped("handed in new work").open("average", "ana")
    ease_the_tests(ours)
    expect(tam.press("f")["#trouble"]).to_contain_text("the tests now give another score")
    assert state(ours, "ana", "average") == (None, [])
    assert state(ours, "bo") == (None, [Reason.ANSWER_CHANGED])


def change_the_rubric(course):
    (course.solutions / "marking" / "tiny.md").write_text(SCHEME.replace("sound", "good"))


def test_after_a_refusal_no_key_acts_until_the_marker_goes_on(marker, ours):
    tam = marker().open("why_centre", "bo")
    change_the_rubric(ours)
    with tam.slow("save") as keyboard:
        for key in ("f", "3", "Enter"):
            keyboard.press(key)
    tam.press("3", "Enter", "Escape", "Control+Enter", "Shift+Enter", "Tab", " ", "Enter", "u", "1")

    assert (tam.student, state(ours, "bo")) == ("bo", (None, [Reason.UNMARKED]))
    assert tam["#halt samp"].inner_text().startswith("3 [Enter]")
    tam["#go-on"].click()
    assert tam.press("f", "3")["#score"].inner_text() == "3 / 5"

    set_mark(ours, "tiny", "bo", "why_centre", 4, by="Uma")
    tam.press("1", "3").stopped("marked by Uma")
    assert (tam["#score"].inner_text(), given(ours, "bo").points) == ("4 / 5", 4)


def test_a_refused_comment_stays_in_its_box_and_is_never_a_hot_key(marker, ours):
    tam = marker().open("why_centre", "bo")
    set_mark(ours, "tiny", "bo", "why_centre", 4, "Hers.", by="Uma")
    with tam.slow("show") as keyboard:
        with tam.page.expect_response("**/api/save"):
            keyboard.type("cOne half ")  # a pause saves it
        expect(tam["#halt"]).to_be_visible()
        keyboard.type("of 10 ")
    keyboard.type("is fine")

    assert tam["#comment"].input_value() == "One half of 10 is fine"
    assert "Hers." in tam["#unsaved"].inner_text()
    assert (given(ours, "bo").points, given(ours, "bo").comment) == (4, "Hers.")
    tam.stopped("marked by Uma").press(".", "Control+Enter")
    kept = given(ours, "bo")
    assert (kept.points, kept.last.by, kept.comment) == (4, "Uma", "One half of 10 is fine.")

    tam.open("why_centre", "cy").press("c")
    submit(ours, "cy", solved(ours, why_centre="Not graded yet."))
    keyboard.type("For cy")
    tam.stopped("handed in new work")
    assert (tam.student, tam["#comment"].input_value()) == ("cy", "For cy")
    assert tam.press("Control+Enter")["#comment"].input_value() == ""


def test_a_key_that_cannot_act_stops_the_desk_and_those_after_it(marker, ours):
    tam = marker().open("why_centre", "bo")
    with tam.slow("show") as keyboard:
        keyboard.type("1\nf")
    early = tam.press("3").student
    assert tam["#halt samp"].inner_text() == "f3"
    tam.stopped("before the screen was ready")

    keyboard.type("some fluff")  # a comment, with no C before it
    tam.stopped("nothing to do here")
    with tam.slow("show"):
        keyboard.press("ArrowRight")
        keyboard.press("ArrowLeft")
        tam[".item"].first.click()
    assert tam.stopped("[click]").student == early
    assert [given(ours, each).points for each in ("bo", early)] == [3, None]

    with tam.slow("everyone"):
        keyboard.type("lana\n")
    assert tam.press("z", "f")["#viewer"].is_hidden() and given(ours, "ana").points == 5


def test_a_save_that_was_held_up_replaces_neither_a_later_one_nor_an_undo(ours):
    desk, place = Desk(ours), {"assignment": "tiny", "task": "why_centre", "marker": "Tam"}
    shown = desk.show(Show(**place, student="bo"))
    seen = {"seen": shown["pile"]["seen"], "rubric": shown["rubric"]["version"]}
    first = Save(**place, **seen, action="a", number=1, items=[0], adjustment=None, comment="")
    second = replace(first, number=2, items=[2])

    with pytest.raises(Refused, match="who is marking"):
        desk.save(replace(first, marker=""))
    desk.save(second)
    with pytest.raises(Overtaken):
        desk.save(first)
    assert given(ours, "bo").points == 2
    desk.undo(Undo(**place, action="a"))
    with pytest.raises(Overtaken):
        desk.save(second)
    assert given(ours, "bo").points is None


def test_changed_code_is_one_listing_and_a_comment_does_not_confirm_its_old_mark(marker, ours):
    set_mark(ours, "tiny", "ana", "average", 3)
    submit(ours, "ana", solved(ours, average=HALF_RIGHT.replace("mean()", "max()  # <b>")))
    grade_assignment(ours, "tiny", jobs=1)
    tam = marker().open("average", "ana")

    assert tam["#answer del"].inner_text().strip() == "return np.abs(values).mean()"
    assert tam["#answer ins"].inner_text().strip() == "return np.abs(values).max()  # <b>"
    tam.press("c", "x", "Control+Enter").open("average", "ana")
    assert tam["#comment"].input_value() == "x"
    assert state(ours, "ana", "average") == (None, [Reason.ANSWER_CHANGED])


def test_no_name_no_marking_and_nothing_is_cut_off(marker, ours):
    tam = marker()
    tam["a:has-text('Why centre?')"].click()
    expect(tam["#name"]).to_be_focused()
    tam.page.keyboard.press("Enter")
    expect(tam.press("Escape", "f")["#home"]).to_be_visible()
    assert len(waits(ours)[Reason.UNMARKED]) == 4

    master = nbformat.read(path := ours.source("tiny") / "tiny.ipynb", 4)
    cell(master, "why_centre").source = "$$" + " + ".join(f"x_{n}" for n in range(10)) + " = 0$$"
    nbformat.write(master, path)
    tam.open("why_centre")
    fits = "all => all.map(each => each.scrollWidth <= each.clientWidth)"
    assert tam["#model .display"].evaluate_all(fits) == [True]
    tam[".item"].evaluate_all("all => all.forEach(each => (each.style.fontSize = '250%'))")
    assert tam[".item b"].evaluate_all(fits) == [True] * 3


def ease_the_tests(course):
    with (course.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write(
            "\ndef test_one(student):\n    'One.'\n    assert student.average([2.0]) == 2\n"
        )
    grade_assignment(course, "tiny", jobs=1)


def test_undo_takes_back_a_groups_decision_but_not_what_a_restore_took(marker, ours):
    tam = marker().open("why_centre", "bo").press("f", "Enter")
    tam.open("average", "ana").press("3", "Enter")
    set_mark(ours, "tiny", "bo", "average", 1)
    tam.press("u")
    assert [given(ours, each, "average").points for each in ("ana", "bo")] == [None, 1]

    tam.open("why_centre", "bo").press("0", "Enter")
    (before,) = [copy.name for copy in backups.copies(ours) if "marking groups" in copy.why]
    regretlab(ours, f"restore {before}")

    tam.press("u").stopped("was not undone")
    assert state(ours, "bo") == (5, [])
    assert tam.press("u").student == "bo"
    assert state(ours, "bo") == (None, [Reason.UNMARKED])


def test_k_keeps_the_points_that_are_shown_for_a_review_new_tests_or_a_new_rubric(marker, ours):
    tam = marker().open("why_centre", "bo").press("1").open("why_centre", "cy").press("3")
    (ours.solutions / "marking" / "tiny.md").write_text(SCHEME.replace("3 pt", "2.5 pt"))
    set_mark(ours, "tiny", "ana", "average", 3.5, "Close.")
    ease_the_tests(ours)
    tam.open("largest")

    for student, task, reason, notice, points in (
        ("bo", "why_centre", Reason.RUBRIC_CHANGED, "gave 3, and now give 2.5", 3),
        ("cy", "largest", Reason.REVIEW, "absent_library", 0),
        ("ana", "average", Reason.TESTS_CHANGED, "A person gave 3.5", 3.5),
    ):
        assert state(ours, student, task)[1] == [reason]
        assert notice in tam.open(task, student)["#notices"].inner_text()
        assert tam["#score"].inner_text().startswith(f"{points} /")
        tam.press("k", "k")
        assert state(ours, student, task) == (points, [])

    assert given(ours, "ana", "average").comment == "Close."
    tam.open("why_centre", "cy").press("k")
    assert [item.points for item in given(ours, "cy").last.items] == [2]
    tam.open("why_centre", "eve").press("k").stopped("nothing to do here")
    assert state(ours, "eve") == (None, [Reason.UNMARKED])
    assert tam.press("f", "k")["#score"].inner_text() == "4.5 / 5"  # all that the items give


def test_a_rubric_edit_does_not_settle_a_doubt_about_the_tests(marker, ours):
    (ours.solutions / "marking" / "tiny.md").write_text("## average\n\n- 1 pt: Takes a mean")
    tam = marker().open("average", "ana").press("1")
    ease_the_tests(ours)

    tam.press("e")["#source"].fill("- 2 pt: Takes a mean")
    expect(tam["#effect"]).to_contain_text("1 → 2")
    tam["#apply"].click()

    expect(tam["#score"]).to_have_text("2 / 4")
    assert state(ours, "ana", "average") == (2, [Reason.TESTS_CHANGED])


@pytest.mark.slow
def test_k_keeps_at_most_the_new_points_and_gives_0_for_a_task_that_was_added(marker, ours):
    set_mark(ours, "tiny", "bo", "why_centre", 5, "Good.")
    set_mark(ours, "tiny", "cy", "why_centre", 3)
    master = nbformat.read(path := ours.source("tiny") / "tiny.ipynb", 4)
    cell(master, "why_centre").metadata.nbgrader.points = 4
    master.cells[1:1] = second_question()
    nbformat.write(master, path)
    (ours.solutions / "marking" / "tiny.md").write_text(
        "## why_centre\n\nAny.\n\n## why_not\n\nAny."
    )
    build(ours, "tiny", "landlock")
    grade_assignment(ours, "tiny", jobs=1)
    assert waits(ours)[Reason.POINTS_CHANGED] == ["bo", "cy"]
    assert len(waits(ours)[Reason.NEW_TASK]) == 6

    tam = marker().open("why_centre", "bo")
    assert "keep 4" in tam["#notices"].inner_text()
    tam.press("k").open("why_centre", "cy").press("k").open("why_not", "blank1")
    assert "scores 0 by itself" not in tam["#notices"].inner_text()
    tam.press("k")

    assert [state(ours, student) for student in ("bo", "cy")] == [(4, []), (3, [])]
    assert given(ours, "bo").comment == "Good."
    assert state(ours, "blank2", "why_not") == (0, [])
    assert waits(ours)[Reason.NEW_TASK] == waits(ours)[Reason.ELSEWHERE]  # photos are no blanks


def lose_the_times(course, *students):
    write(course, "regretlab.toml", "[late]\npercent_per_day = 10")
    regretlab(course, "due tiny 2026-01-11 12:00")
    for student in students:
        (course.submitted(student, "tiny") / "timestamp.txt").write_text("last night")


def test_the_first_page_lists_what_waits_and_settles_it_only_when_that_is_confirmed(marker, ours):
    lose_the_times(ours, "ana", "bo", "cy")
    tam = marker()
    expect(tam[".waiting summary"]).to_have_text(
        ["time-unknown 3 students", "review 1 student", "unmarked 4 students"]
    )
    assert "'last night'" in tam.tab.text and "ana, bo, cy" in tam.tab.text
    choice = tam[".waiting button:has-text('no penalty')"]

    choice.click()
    tam["#name"].fill("Tam")
    tam.press("Enter")
    expect(tam["#settle"]).to_be_visible()
    tam.press("Enter")
    choice.dblclick()
    tam.press("Enter", "Escape")
    choice.click()
    tam["#confirm"].dispatch_event("click", {"detail": 2})
    assert tam.press()["#confirm"].inner_text() == "Settle for 3 students"
    assert waits(ours)[Reason.TIME_UNKNOWN] == ["ana", "bo", "cy"]

    tam["#whom"].select_option("bo")
    tam["#confirm"].click()
    expect(tam[".waiting summary"].first).to_have_text("time-unknown 2 students")
    lose_the_times(ours, "eve")
    choice.click()
    tam["#confirm"].click()
    tam.stopped("nothing was settled")
    assert waits(ours)[Reason.TIME_UNKNOWN] == ["ana", "cy", "eve"]

    choice.click()
    tam["#confirm"].click()
    expect(tam[".waiting summary"]).to_have_text(["review 1 student", "unmarked 4 students"])
    assert Reason.TIME_UNKNOWN not in waits(ours)
    assert {each.by for each in read(ours).log.of(Timed, "tiny")} == {"Tam"}


def test_a_button_settles_its_own_row_of_a_reason_that_has_two(marker, ours):
    regretlab(ours, "due tiny 2026-01-11 12:00")
    regretlab(ours, "feedback tiny")
    for student, day in (("ana", 11), ("bo", 20)):
        submit(ours, student, solved(ours), timestamp=f"2026-01-{day} 09:00:00 UTC")
    tam = marker().known()

    tam[".waiting:has-text('after-feedback 1 student') button:has-text('came last')"].click()
    tam["#confirm"].click()
    tam.press()

    found = standings(ours, "tiny")
    assert [found.of(student).version.number for student in ("ana", "bo")] == [2, 1]


def test_hidden_names_stay_hidden_in_what_waits(marker, ours):
    write(ours, "groups.csv", "student,group\nblank1,pair\neve,pair")
    regretlab(ours, "groups tiny groups.csv")
    lose_the_times(ours, "ana")
    tam = marker().known()
    expect(tam["#home"]).to_contain_text("blank1 and eve handed in different work")
    tam["details"].evaluate_all("all => all.forEach(each => (each.open = true))")

    tam.press("h")[".waiting button:has-text('each works alone')"].click()

    assert "different-work" in tam.tab.text and "Settle for 2 students" in tam.tab.text
    assert not re.findall(r"\b(?:ana|bo|cy|eve|blank1)\b", tam.tab.text, re.IGNORECASE)


def test_hostile_work_is_text_and_names_can_be_hidden(marker):
    tam = marker().open("average", "eve")
    assert MARKUP in tam["#message"].inner_text()
    tam.open("why_centre", "eve")
    assert MARKUP in tam["#who"].inner_text()
    assert tam["#answer math"].count() == 1
    assert MARKUP in tam.press("l")["#list"].inner_text()

    tam.press("Escape", "h")

    assert "eve" not in tam.page.url and "Eve" not in tam.tab.text
    assert tam.page.evaluate("window.ran") is None and not tam.tab.complaints
    assert not [address for address in tam.tab.requests if "/desk/" not in address]


def test_nothing_is_served_without_log_in_and_nothing_but_the_desk_with_it(browser, shared, marker):
    base = shared[1].base
    with new_tab(browser) as stranger:
        for path in ("", "evidence?assignment=tiny&student=ana", "api/overview?assignment=tiny"):
            assert stranger.page.request.get(base + path, max_redirects=0).status in (302, 403)
    tam = marker().open("why_centre", "ana")
    ask = tam.page.request
    assert ask.post(f"{base}api/show", data={"assignment": "tiny", "task": "average"}).status == 403
    assert ask.get(base.replace("desk/", "api/contents")).status == 403
    assert "np.abs" in ask.get(tam["#evidence"].evaluate("link => link.href")).text()


@pytest.mark.slow
def test_any_jupyter_server_in_the_course_has_the_desk_under_its_base_url(marker, ours, tmp_path):
    with jupyter_server(ours.root, tmp_path / "home", "--ServerApp.base_url=/a/b/") as (url, token):
        marker(address=f"{url}/a/b/desk/?token={token}").open("why_centre", "bo").press("f")
    assert given(ours, "bo").points == 5
