"""Work that lies outside its answer cell, as a marker meets it at the desk."""

import io
import zipfile
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from regretlab.authoring.build import build
from regretlab.files import zipped
from regretlab.grading.batch import grade_assignment
from regretlab.record.waits import Reason
from support.browser import new_tab
from support.courses import solved, submit
from support.marker import Marker, launch
from support.marking import desk_server, mark_of
from support.pictures import pdf
from support.tiny_master import second_question

pytestmark = pytest.mark.xdist_group("pieces")
WORDS = "Centred values sum to zero because subtracting the mean removes n times the mean."
LARGEST = "def largest(values):\n    return int(np.argmax(values))"


@pytest.fixture(scope="module")
def desk(course):
    master = nbformat.read(path := course.source("tiny") / "tiny.ipynb", 4)
    master.cells[-1:-1] = second_question()
    nbformat.write(master, path)
    (course.solutions / "marking" / "tiny.md").write_text(
        "## why_centre\n\n- 3 pt: Sums\n- 2 pt: Concludes\n\n## why_not\n\nAny."
    )
    build(course, "tiny", "landlock")
    blank = solved(course, why_centre="", why_not="")
    submit(course, "blank", blank)
    (submit(course, "ana", blank) / "Ana's answers.pdf").write_bytes(pdf("One", "Two"))
    word = zipped({"word/document.xml": f"<w:p>{WORDS}</w:p>".encode()})
    (submit(course, "bo", blank) / "bo.zip").write_bytes(zipped({"answers.docx": word}))
    wrong = solved(course, largest="def largest(values):\n    return -1")
    (submit(course, "cy", wrong) / "mine.py").write_text(LARGEST)
    (submit(course, "di", blank) / "scan.pdf").write_bytes(pdf("One", "Two"))
    submit(course, "eve", solved(course, why_centre="They cancel. It is so.", why_not=""))
    grade_assignment(course, "tiny", jobs=1)
    with desk_server(course) as running, launch() as browser:
        yield running, browser


@pytest.fixture
def tam(desk):
    with new_tab(desk[1]) as tab:
        yield Marker(tab, desk[0].address, "Tam")


def state(course, student, task="why_centre"):
    mark = mark_of(course, student, task)
    labels = [mark.found.loose[each].rpartition(", ")[2] for each in mark.given.assigned]
    return mark.given.points, labels, [wait.reason for wait in mark.waits]


def test_a_page_is_taken_as_the_answer_and_then_marked(tam, course):
    expect(tam["tr:has-text('Why centre?')"]).to_contain_text("1 blank")
    expect(tam["tr:has-text('Why centre?')"]).to_contain_text("5 left")
    tam.open("why_centre", "ana")
    assert tam[".piece img"].count() == 2 and "Ana's answers.pdf, page 2" in tam.tab.text
    assert "Ana" not in tam.press("h").tab.text

    tam.press("p", "g")
    assert state(course, "ana") == (None, ["page 2"], [Reason.ELSEWHERE])
    tam.press("Shift+P", "z", "r", "g", "z", "z", "g", "g")  # the viewer's page is the piece
    assert state(course, "ana")[1] == ["page 1", "page 2"]
    tam.press("u")
    assert state(course, "ana") == (None, [], [Reason.ELSEWHERE])
    tam.press("p", "g", "1", "Enter")
    assert state(course, "ana") == (3, ["page 2"], [])

    tam.open("why_not", "ana")
    assert tam[".piece .info"].all_inner_texts() == ["Taken as the answer to Why centre?"]
    tam.press("g", "k", "l")
    assert state(course, "ana", "why_not") == (0, [], [])
    assert "alike" not in tam["#list tr:has-text('ana')"].inner_text()


def test_other_code_brings_the_points_that_the_tests_give_it(tam, course):
    assert "The tests give this 3 of 3" in tam.open("largest")[".piece"].inner_text()
    tam.press("g")
    assert state(course, "cy", "largest") == (3, ["largest in mine.py"], [])
    tam.press("g")
    assert state(course, "cy", "largest") == (None, [], [Reason.ELSEWHERE])


def test_a_file_is_a_download_that_needs_the_log_in_and_tells_no_name(tam, desk):
    assert WORDS in tam.open("why_centre", "bo")[".piece"].inner_text()
    address = tam[".piece a"].evaluate("link => link.href")

    reply = tam.page.request.get(address)

    assert zipfile.ZipFile(io.BytesIO(reply.body())).namelist() == ["answers.docx"]
    assert reply.headers["content-type"] == "application/octet-stream"
    kind, _, name = reply.headers["content-disposition"].partition(";")
    assert (kind, Path(name).suffix, "bo" in name) == ("attachment", ".zip", False)
    assert tam.page.request.get(address.replace("piece=", "piece=x")).status == 404
    with new_tab(desk[1]) as stranger:
        assert stranger.page.request.get(address, max_redirects=0).status == 302


def test_a_page_that_was_taken_outlasts_a_change_to_the_others(tam, course):
    tam.open("why_centre", "di").press("p", "g", "1")
    (course.submitted("di", "tiny") / "scan.pdf").write_bytes(pdf("New", "Newer", "Two"))
    grade_assignment(course, "tiny", jobs=1)

    tam.open("why_not", "di").open("why_centre", "di")

    assert [each.count() for each in (tam[".piece .tag"], tam["#old-answer img"])] == [2, 1]
    tam.press("k")
    assert state(course, "di") == (3, ["page 3"], [])


def test_a_marker_can_go_from_an_answer_to_its_students_blank_question_alone(tam, course):
    tam.open("why_centre", "eve")["#blanks"].get_by_text("Why not?").click()
    expect(tam["#position"]).to_have_text("Blanks")
    tam.press().press("f")
    assert [state(course, each, "why_not")[0] for each in ("eve", "blank")] == [2, None]


@pytest.mark.parametrize("word", ["for", "false"])
def test_a_sentence_typed_outside_the_comment_stops_the_desk_and_owns_up(tam, word):
    tam.open("why_centre", "eve").page.keyboard.type(word)
    tam.stopped("F did change the mark")
