"""Which tasks a student's other cells and files could answer, in a set of written questions."""

import json
from collections import Counter
from itertools import permutations
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pytest
from nbconvert import HTMLExporter
from nbformat import reads

from regretkit.reading.cells import read_cells
from regretkit.reading.copies import Found
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.loose_files import Work, loose_work
from regretkit.reading.matching import match_cells, written_answers
from regretlab.course import Course
from support.courses import CHECKOUT, cell, code_cell, released, solved
from support.released import SECOND, unpack
from support.scratch import FIGURE, messy_class

_UNPACKED = TemporaryDirectory()
# That release's first problem set has eight written questions.
COURSE, PS1 = Course(unpack(SECOND, Path(_UNPACKED.name)) / "course"), "ps1_bandits"
TODAYS = Course(CHECKOUT)
Q2, Q3, Q4, Q7 = "q2_who_wins", "q3_proof_contradiction", "q4_proof_union_bound", "q7_gap_scaling"
BLANK = {Q3, Q7, "ucb_index"}
PROOF = "Otherwise its index would top every other one, and that cannot be once G holds."
ESSAY = " ".join(f"Sentence {letter} adds some thought." for letter in "abcdefghij")
PHOTO = b"\xff\xd8\xff\xe0"


def text(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source, **more}


def shown(source, data):
    return code_cell(source) | {"outputs": [{"output_type": "display_data", "data": data}]}


@pytest.fixture
def notebook():
    stubs = released(COURSE, PS1)
    return solved(COURSE, PS1, **{name: "".join(cell(stubs, name)["source"]) for name in BLANK})


def put(notebook, after, *cells):
    """`after` is a cell's name with an offset, or None for the end."""
    name, offset = after or (None, 0)
    every = notebook["cells"]
    at = every.index(cell(notebook, name)) + 1 + offset if name else len(every)
    every[at:at] = cells


def seen(files, unanswered, assignment=PS1, course=COURSE, **more):
    """The tasks that a marker sees something for, by where it is; their own cells under ""."""
    (layout,) = layouts = notebook_layouts(course.release(assignment))
    path = PurePosixPath(f"{assignment}.ipynb")
    matched = match_cells(layout, read_cells(files[str(path)]))
    work = Work(layouts, {assignment: Found(path, matched)}, files, {}, **more)
    work.wrong = work.unanswered = unanswered
    found = {"": {name for name, cells in written_answers(layout, matched).items() if cells}}
    for _, piece in loose_work(work, lambda pdf: pdf.decode()):
        found.setdefault(piece.label, set()).update(piece.tasks)
    return found


def places(notebook, files=None, **more):
    files = {
        name: (json.dumps(content) if isinstance(content, dict) else content)
        for name, content in {f"{PS1}.ipynb": notebook, **(files or {})}.items()
    }
    files = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    return seen(files, ["ucb_index"], **more)


def waiting(notebook, files=None, **more):
    return BLANK & set().union(*places(notebook, files, **more).values())


CELLS = {
    "above the stub": ((Q3, -1), [text("By optimism.")], {Q3}),
    "above the question": ((Q3, -2), [text(PROOF)], {Q3, Q7}),
    "comments": ((Q3, 0), [code_cell("# By optimism, it stops.")], {Q3}),
    "printed": ((Q3, -1), [code_cell("print('By optimism, it stops.')")], {Q3}),
    "prose as code": (None, [code_cell(f"Q3: {PROOF}")], {Q3}),
    "a worked number": ((Q7, 0), [code_cell("8 * np.log(1000) / 0.1")], {Q7}),
    "a magic": (None, [code_cell("%%latex\nQ7: $1/x$")], {Q7}),
    "typeset output": (None, [shown("show(a)", {"text/markdown": "Q7: it cancels"})], {Q7}),
    "under a heading": (None, [text("## Question 3"), text("By optimism.")], {Q3}),
    "under its title": (None, [text("**The contradiction**"), text("By optimism.")], {Q3}),
    "a range": (None, [text("Q3-7: all follow at once")], {Q3, Q7}),
    "in German": (None, [text("Aufgabe 7: kürzt sich")], {Q7}),
    "in Chinese": (None, [text("第3题 反证法")], {Q3}),
    "only numbered": (None, [text("7b) it cancels")], {Q7}),
    "unlabelled, at the end": (None, [text(PROOF)], {Q3, Q7}),
    "unlabelled, far off": (("check_update_estimate", 0), [text(ESSAY)], {Q3, Q7}),
    "a pasted photo": (None, [text("", attachments={"a.png": {"image/png": ""}})], {Q3, Q7}),
    "a photo by code": ((Q3, 0), [shown("show()", {"image/jpeg": "x"})], {Q3, Q7}),
    "only maths, far off": (("check_update_estimate", 0), [text("$$R = 0.1 w$$")], {Q3, Q7}),
    "a few words at the end": (None, [text("Mostly the third treatment, I believe.")], {Q3, Q7}),
    "its parameters": (None, [code_cell("def mine(estimates, counts, t):\n    1")], {"ucb_index"}),
    "another name": (None, [code_cell("def ucb_indices(e):\n    return e")], {"ucb_index"}),
    "commented out": (None, [code_cell("# def ucb_index(e):\n#     return e")], {"ucb_index"}),
    "no def": (("ucb_index", 0), [code_cell("r = c / counts\nestimates + r * t")], {"ucb_index"}),
    "a name": (None, [text("Name: Generated Student\nWorked with nobody else on this set")], set()),
    "a list to do": (None, [text("TODO\n- finish Q3\n- and then look at Q7 again")], set()),
    "a heading alone": (None, [text("## Question 3")], set()),
    "a test call": (("check_ucb_index", 0), [code_cell("t = 3\nucb_index(e, counts, t)")], set()),
    "a test of it": (None, [code_cell("def test_ucb_index():\n    assert ucb_index(1)")], set()),
    "code as text": (None, [text(f"def update_estimate(a):\n    return {PROOF!r}")], set()),
    "and prose": (None, [text(f"def update_estimate(a):\n    pass\n\n{PROOF}")], {Q3, Q7}),
    "a plot": (None, [shown("plot()", {"image/png": "x", "text/plain": "<Figure size>"})], set()),
}


@pytest.mark.parametrize(("after", "cells", "expected"), CELLS.values(), ids=CELLS)
def test_an_added_cell_holds_up_the_blank_tasks_that_it_could_answer(
    notebook, after, cells, expected
):
    put(notebook, after, *cells)
    assert waiting(notebook) == expected


@pytest.mark.parametrize(
    ("name", "addition", "expected"),
    [
        (Q3, "\n\n(a)\n\n**(b)**", set()),
        (Q3, "\n\n**(a)** TODO\n\n**(b)** ...", set()),
        (Q3, " (b)", {Q3}),
        (Q2, f"\n\nQuestion 3: {PROOF}", {Q3}),
        (Q2, "\n\n(a) So.\n\n(a) And so.", {Q3}),
        (Q4, "\n\nBy Question 3, that is all.", set()),
        (Q4, "\n\n![](page.jpg)", {Q3}),
        ("ucb1_step", f"\n    # Q7: {PROOF}", {Q7}),
        ("good_event", f"\n    {ESSAY!r}", {Q3}),
        ("ucb_index", "\n    return estimates", {"ucb_index"}),
        ("ucb_index", "\n    # TODO", set()),
        (Q2, "\n\n```\ndef ucb_index(e):\n    return e\n```", {"ucb_index"}),
    ],
)
def test_so_does_an_addition_to_an_answers_cell(notebook, name, addition, expected):
    cell(notebook, name)["source"] += addition
    assert waiting(notebook) == expected


@pytest.mark.parametrize(
    ("above", "expected"), [("", set()), ("# def ucb_index(e):\n#     e + 1\n", {"ucb_index"})]
)
def test_a_stub_that_was_retyped_is_still_blank(notebook, above, expected):
    stub = "def ucb_index(estimates, counts, t, c=4):\n    raise NotImplementedError()"
    cell(notebook, "ucb_index")["source"] = above + stub
    assert waiting(notebook) == expected


def test_an_answer_in_the_wrong_questions_cell_is_mostly_known_by_its_words():
    """Each model answer in turn is moved to each other question's cell, with no label."""
    found = []
    for course, assignment in [(COURSE, PS1), *((TODAYS, name) for name in TODAYS.assignments())]:
        (layout,), right = notebook_layouts(course.release(assignment)), solved(course, assignment)
        for own, other in permutations(layout.of_kind("written"), 2):
            if own.points:
                cells = {own.name: "", other.name: cell(right, own.name)["source"]}
                files = {
                    f"{assignment}.ipynb": json.dumps(solved(course, assignment, **cells)).encode()
                }
                found.append(own.name in set().union(*seen(files, [], assignment, course).values()))
    print(f"{sum(found)} of {len(found)} are found.")
    assert sum(found) > 0.6 * len(found)


def test_an_answer_that_points_elsewhere_is_shown_what_it_may_mean(notebook):
    cell(notebook, "q5_proof_balance")["source"] = "See above."
    assert "q5_proof_balance" in places(notebook)["the answer to Question 4"]


def test_the_rest_of_an_answer_is_shown_with_it(notebook):
    put(notebook, (Q2, 0), code_cell('Image("q.png")'))
    put(notebook, None, text("Question 4, continued: so the sum is small."))
    found = places(notebook, {"q.png": PHOTO, "q2_b.pdf": "%PDF"})
    assert [Q2 in tasks for tasks in found.values()] == [True, True, False, True]
    assert [Q4 in tasks for tasks in found.values()] == [True, False, True, True]


FILES = {
    "a scan": ({"Scan.pdf": "%PDF"}, BLANK),
    "a typed PDF": ({"a.pdf": f"%PDF {ESSAY}"}, {Q3, Q7}),
    "a plot in a PDF": ({"a.pdf": "%PDF /Creator (Matplotlib 0 1 round regret"}, set()),
    "a proof that Matplotlib set": ({"a.pdf": f"%PDF /Creator (Matplotlib) {PROOF}"}, {Q3, Q7}),
    "a named photo": ({"hw/q3.heic": b"heic"}, BLANK),
    "a Word file": ({"a.docx": b"PK"}, BLANK),
    "text": ({"a.txt": "Q7\nIt cancels out."}, {Q7}),
    "text in UTF-16": ({"a.txt": "Q7\nIt cancels out.".encode("utf-16")}, {Q7}),
    "a script": ({"a.py": "def ucb_index(e):\n    return e"}, {"ucb_index"}),
    "a script, by a like name": ({"a.py": "def index_ucb(t, counts, c):\n    1"}, {"ucb_index"}),
    "a table of answers": ({"a.csv": f'Q3,"{PROOF}"'}, BLANK),
    "their own notebook": ({"a.ipynb": {"cells": [text("Q3"), text(PROOF)]}}, {Q3}),
    "a damaged notebook": ({"a.ipynb": "{"}, BLANK),
    "a later copy": ({"final.ipynb": solved(COURSE, PS1)}, BLANK),
    "an untouched copy": ({"old.ipynb": released(COURSE, PS1)}, set()),
    "what code saved": ({"a.png": FIGURE, "a.npy": b"1", "a.csv": "1,2", "empty.pdf": ""}, set()),
    "a module": ({"a.py": f'"""{PROOF}"""\ndef show(x):\n    print(x)'}, set()),
}


@pytest.mark.parametrize(("files", "expected"), FILES.values(), ids=FILES)
def test_a_file_holds_up_the_blank_tasks_that_it_could_answer(notebook, files, expected):
    assert waiting(notebook, files) == expected


def test_so_does_one_that_could_not_be_opened(notebook):
    assert waiting(notebook, unopened=["scans.zip is damaged."]) == BLANK


def test_an_export_counts_only_for_what_the_notebook_lacks(notebook):
    def exported(each):
        return {"a.html": HTMLExporter().from_notebook_node(reads(json.dumps(each), 4))[0]}

    assert places(notebook, exported(notebook)).keys() == {""}
    assert waiting(notebook, exported(solved(COURSE, PS1))) == BLANK


def test_few_blank_answers_wait_in_a_generated_messy_class():
    counts = Counter()
    for assignment in (PS1, "ps2_mdps", "ps3_sample_complexity", "ps5_ucbvi"):
        for files, blank in messy_class(TODAYS, assignment, 100):
            found = set().union(*seen(files, blank, assignment, TODAYS).values())
            counts.update(blank=len(blank), waiting=len(blank & found))
    print(f"{counts['waiting']} of {counts['blank']} blank answers wait.")
    assert counts["blank"] > 500
    assert counts["waiting"] < 0.05 * counts["blank"]
