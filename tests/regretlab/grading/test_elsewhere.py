"""Work in the wrong place is graded, or waits for a marker. It is never a final 0."""

import io
import json
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from PIL import Image

from regretlab.authoring.build import build
from regretlab.errors import RegretlabError
from regretlab.files import write_tree, zipped
from regretlab.grading.batch import grade_assignment
from regretlab.record.opening import read
from regretlab.record.results import pieces_for
from regretlab.record.waits import Reason
from support.courses import cell, code_cell, copy_course, released, results, solved, submit
from support.marking import HALF_RIGHT, mark_of, set_mark
from support.term import regretlab, scores, waits

STUB = "YOUR ANSWER HERE"
TOOLS = "def size(values):\n    return len(values)\n"
OWN_TOOLS = f"{TOOLS}\ndef top(values):\n    return int(values.argmax())\n"


def scan(*colours):
    first, *rest = (Image.new("RGB", (200, 300), colour) for colour in colours)
    first.save(content := io.BytesIO(), "pdf", save_all=True, append_images=rest)
    return content.getvalue()


def hand_in(course, student, files):
    as_bytes = {
        name: json.dumps(each).encode() if isinstance(each, dict) else each
        for name, each in files.items()
    }
    write_tree(course.submitted(student, "tiny"), as_bytes)


def pieces(course, student, task):
    standing = read(course).standing("tiny", student)
    return pieces_for(course, standing.outcome, mark_of(course, student, task).task)


def test_a_scan_holds_a_blank_answer_until_a_marker_has_seen_that_scan(tiny):
    blank = solved(tiny, why_centre=STUB)
    submit(tiny, "bo", blank)
    hand_in(tiny, "ana", {"tiny.ipynb": blank, "proof.pdf": scan("red", "blue")})
    grade_assignment(tiny, "tiny", jobs=1)
    assert (scores(tiny), waits(tiny)) == ({"ana": None, "bo": 10}, {Reason.ELSEWHERE: ["ana"]})
    pages = pieces(tiny, "ana", "why_centre")
    assert [(each.label, len(each.shown.pictures)) for each in pages] == [
        ("proof.pdf, page 1", 1),
        ("proof.pdf, page 2", 1),
    ]

    set_mark(tiny, "tiny", "ana", "why_centre", 4)
    blank["cells"].insert(0, code_cell("import math"))
    hand_in(tiny, "ana", {"tiny.ipynb": blank})
    grade_assignment(tiny, "tiny", jobs=1)
    assert scores(tiny)["ana"] == 14

    hand_in(tiny, "ana", {"proof.pdf": scan("red", "green")})
    grade_assignment(tiny, "tiny", jobs=1)
    assert waits(tiny) == {Reason.ANSWER_CHANGED: ["ana"]}


def test_one_command_says_that_none_of_it_is_an_answer_until_more_comes(tiny):
    hand_in(tiny, "ana", {"tiny.ipynb": solved(tiny, why_centre=STUB), "a.pdf": scan("red")})
    grade_assignment(tiny, "tiny", jobs=1)
    regretlab(tiny, "accept tiny --waiting elsewhere --as none")
    assert scores(tiny) == {"ana": 10}

    hand_in(tiny, "ana", {"b.pdf": scan("blue")})
    grade_assignment(tiny, "tiny", jobs=1)
    assert scores(tiny) == {"ana": None}


def test_other_code_waits_only_where_it_earns_more(tiny):
    worse, right = solved(tiny, average=HALF_RIGHT), solved(tiny)
    script = b"def largest(values):\n    return int(np.argmax(values))"
    stub = "".join(cell(released(tiny), "largest")["source"])
    hand_in(tiny, "final", {"tiny.ipynb": worse, "tiny_final.ipynb": right})
    hand_in(tiny, "script", {"tiny.ipynb": solved(tiny, largest=stub), "mine.py": script})
    older = solved(tiny, average="def average(values):\n    return 0.0")
    hand_in(tiny, "old", {"tiny.ipynb": worse, "tiny_old.ipynb": older})
    grade_assignment(tiny, "tiny", jobs=1)

    assert waits(tiny)[Reason.ELSEWHERE] == ["final", "script"]
    assert [each.score for each in pieces(tiny, "final", "average")] == [4]
    assert [each.score for each in pieces(tiny, "script", "largest")] == [3]
    assert results(tiny, "final")["elsewhere"] == {"average": ["average in tiny_final.ipynb"]}
    regretlab(tiny, "accept tiny --waiting elsewhere --as best")
    assert mark_of(tiny, "final", "average").score == 4


def test_a_word_file_shows_its_text_and_a_flood_of_cells_is_cut_short(tiny):
    with zipfile.ZipFile(word := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w:p><w:t>They cancel &amp; so on.</w:t></w:p>")
    blank = solved(tiny, why_centre=STUB)
    hand_in(tiny, "word", {"tiny.ipynb": blank, "a.docx": word.getvalue()})
    blank["cells"] += [code_cell(f"# Q1: thought number {n}") for n in range(500)]
    submit(tiny, "flood", blank)
    grade_assignment(tiny, "tiny", jobs=1)

    (piece,) = pieces(tiny, "word", "why_centre")
    assert (piece.file, "They cancel & so on." in piece.shown.text) == ("a.docx", True)
    assert pieces(tiny, "flood", "why_centre")[100].label.startswith("400 more places")


@pytest.fixture(scope="module")
def two_notebooks(tiny_original, tmp_path_factory):
    """`more` has `largest` and the question. The set-up imports the released tools.py."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("two") / "course")
    source = course.source("tiny")
    master = nbformat.read(source / "tiny.ipynb", 4)
    cell(master, "setup").source = cell(master, "setup").source.replace(
        "np\n", "np\nimport tools\n"
    )
    cells, at = master.cells, master.cells.index(cell(master, "about-largest"))
    halves = {"tiny": cells[:at], "more": [*cells[:2], *cells[at : at + 3], *cells[at + 4 :]]}
    for name, own in halves.items():
        nbformat.write(nbformat.from_dict(master | {"cells": own}), source / f"{name}.ipynb")
    (source / "tools.py").write_text(TOOLS)
    build(course, "tiny", "landlock")

    first, second = solved(course), solved(course, notebook="more")
    merged = first | {"cells": first["cells"] + second["cells"]}
    page = HTMLExporter().from_notebook_node(nbformat.reads(json.dumps(second), 4))[0]

    def largest(body, above=""):
        notebook = solved(course, notebook="more", largest=f"def largest(values):\n    {body}")
        notebook["cells"].insert(2, code_cell(above))
        return {"tiny.ipynb": first, "more.ipynb": notebook}

    runs = largest("return int(np.argmax(centred(values)))", "%run tiny.ipynb")
    students = {
        "merged": {"merged.ipynb": merged},
        "runs": runs,
        "runs a lost file": largest("return top(values)", "%run other.ipynb"),
        "page": {"tiny.ipynb": first, "more.html": page.encode()},
        "printed": {"tiny.ipynb": first, "more.pdf": scan("red")},
        "helper": largest("return tools.top(values)") | {"tools.py": OWN_TOOLS.encode()},
        "idle helper": largest("return tools.size(values)") | {"tools.py": OWN_TOOLS.encode()},
        "broken helper": largest("return tools.top(values)") | {"tools.py": b"def top(:"},
    }
    for student, files in students.items():
        hand_in(course, student, files)
    grade_assignment(course, "tiny", jobs=1)
    return course


@pytest.mark.parametrize(
    ("student", "tests_gave", "reasons", "would_earn"),
    [
        ("merged", 3, [], []),
        ("runs", 3, [], []),
        ("runs a lost file", 0, [Reason.REVIEW], []),
        ("page", 0, [Reason.NEW_TASK, Reason.ELSEWHERE], [3]),
        ("printed", 0, [Reason.NEW_TASK, Reason.ELSEWHERE], [None]),  # the first release had one
        ("helper", 0, [Reason.ELSEWHERE], [3]),
        ("idle helper", 0, [], []),
        ("broken helper", 0, [Reason.ELSEWHERE], [None]),
    ],
)
def test_code_in_the_other_notebook_or_in_an_edited_helper(
    two_notebooks, student, tests_gave, reasons, would_earn
):
    mark = mark_of(two_notebooks, student, "largest")
    assert (mark.score, [wait.reason for wait in mark.waits]) == (tests_gave, reasons)
    assert [each.score for each in pieces(two_notebooks, student, "largest")] == would_earn
    assert mark_of(two_notebooks, student, "average").score == 4
    assert mark_of(two_notebooks, student, "why_centre").waits


def test_a_merged_notebook_has_nothing_loose(two_notebooks):
    assert results(two_notebooks, "merged")["elsewhere"] == {}


@pytest.mark.parametrize("order", [1, -1])
def test_settling_one_of_a_tasks_two_doubts_leaves_the_other(tiny, order):
    needs = "def largest(values):\n    import absent_library\n    return absent_library.top(values)"
    script = b"def largest(values):\n    return int(np.argmax(values))"
    notebook = solved(tiny, largest=needs, why_centre=STUB)
    hand_in(tiny, "ana", {"tiny.ipynb": notebook, "mine.py": script})
    grade_assignment(tiny, "tiny", jobs=1)
    first, second = [(Reason.ELSEWHERE, "none"), (Reason.REVIEW, "tests")][::order]

    regretlab(tiny, "accept tiny --waiting {} --as {}".format(*first))
    assert waits(tiny) == {second[0]: ["ana"]}
    regretlab(tiny, "accept tiny --waiting {} --as {}".format(*second))
    assert scores(tiny) == {"ana": 7}


def test_the_best_code_settles_no_scan_and_feedback_shows_what_was_taken(tiny):
    stub = "".join(cell(released(tiny), "largest")["source"])
    script = b"def largest(values):\n    return int(np.argmax(values))  # <mine>"
    notebook = solved(tiny, largest=stub, why_centre=STUB)
    hand_in(tiny, "ana", {"tiny.ipynb": notebook, "mine.py": script, "q1.pdf": scan("red", "blue")})
    grade_assignment(tiny, "tiny", jobs=1)

    regretlab(tiny, "accept tiny --waiting elsewhere --as best")
    assert (mark_of(tiny, "ana", "largest").score, scores(tiny)) == (3, {"ana": None})
    with pytest.raises(RegretlabError, match="No other code"):
        regretlab(tiny, "accept tiny --waiting elsewhere --as best")
    set_mark(
        tiny, "tiny", "ana", "why_centre", 4, assigned=[pieces(tiny, "ana", "why_centre")[1].id]
    )
    regretlab(tiny, "feedback tiny")

    page = BeautifulSoup((tiny.feedback("ana", "tiny") / "tiny.html").read_text(), "html.parser")
    assert [each.text for each in page.select(".place")] == ["q1.pdf, page 2", "largest in mine.py"]
    assert len(page.select("#question-1 img")) == 1 and "# <mine>" in page.text
    assert "q1.pdf, page 1" in page.select_one("#question-1 .elsewhere").text
    assert "No answer was found" not in page.text and "not attempted" not in page.text.lower()
    assert "Taken as the answer, from q1.pdf, page 2" in regretlab(
        tiny, "explain tiny ana why_centre"
    )


def test_what_calls_an_exercise_that_is_elsewhere_waits_with_it(tiny):
    notebook = solved(tiny, average="".join(cell(released(tiny), "average")["source"]))
    script = b"def average(values):\n    return values.mean()"
    hand_in(tiny, "script", {"tiny.ipynb": notebook, "mine.py": script})
    hand_in(tiny, "photo", {"tiny.ipynb": notebook, "code.pdf": scan("red")})
    grade_assignment(tiny, "tiny", jobs=1)

    regretlab(tiny, "accept tiny --waiting elsewhere --as best")

    assert [mark_of(tiny, "script", task).score for task in ("average", "centred")] == [4, 3]
    assert mark_of(tiny, "photo", "centred").waits_for(Reason.ELSEWHERE)
    assert not mark_of(tiny, "photo", "largest").waits


def test_a_word_file_may_correct_code_and_never_misquotes_a_formula(tiny):
    fraction = "<m:oMath><m:f><m:t>t</m:t><m:t>10</m:t></m:f></m:oMath>"
    body = f"<w:p>def average(values):</w:p><w:p>It is {fraction}.</w:p>"
    files = {"fix.docx": zipped({"word/document.xml": body.encode()}), "q1.pdf": scan("red")}
    hand_in(tiny, "ana", {"tiny.ipynb": solved(tiny, average=HALF_RIGHT), **files})
    grade_assignment(tiny, "tiny", jobs=1)

    (piece,) = pieces(tiny, "ana", "average")
    assert "It is [formula]." in piece.shown.text
    assert [each.label for each in pieces(tiny, "ana", "why_centre")] == ["q1.pdf", "fix.docx"]
