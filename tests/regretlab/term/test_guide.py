"""Run "Running a term" from top to bottom, on a generated class, and compare what it shows."""

import doctest
import json
import re
import shlex
import shutil
import zipfile

import nbformat
import pytest

from regretlab.course import Course
from regretlab.files import tree
from support.courses import CHECKOUT, cell, copy_course, gradebook, released, run, solved, submit
from support.lms import canvas_reupload, cells, write_zip
from support.term import copy_tiny, exported, regretlab, write

pytestmark = pytest.mark.xdist_group("term-guide")
GUIDE = (CHECKOUT / "docs" / "term.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"^```(toml|csv|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NAMES = ["Núñez, Ana", "Chen, Bo", "Okafor, Cy", "Rao, Dee", "Smith, Eve", "Ito, Flo", "Berg, Gus"]
SHEET = "Student,ID,SIS Login ID,Section,HW1 (71),HW2 (72)\nPoints Possible,,,,15,15\n" + "".join(
    f'"{name}",{number},{name.split()[1].lower()},A,,\n' for number, name in enumerate(NAMES, 101)
)
MEDIAN = "def centred(values):\n    return np.asarray(values) - np.median(values)"
HELPER = "from mytools import top\n\n\ndef largest(values):\n    return top(values)"
WITHHELD = "import torch\n\n\ndef average(values):\n    return float(torch.tensor(values).mean())"
OWN_MEAN = "def centred(values):\n    return np.asarray(values) - np.mean(values)"


def generate_class(course):
    for name in ("hw1", "hw2"):
        copy_tiny(course, name)
    for folder in (course.source("tiny"), course.release("tiny"), course.suites / "tiny"):
        shutil.rmtree(folder)
    blank = cell(released(course, "hw1"), "why_centre")["source"]

    def work(name, **answers):
        return json.dumps(solved(course, name, **{"why_centre": blank} | answers))

    write(course, "canvas.csv", SHEET)
    first = {
        "núñezana_101_9001_hw1.ipynb": json.dumps(solved(course, "hw1")),
        "chenbo_102_9002_hw1.ipynb": work("hw1", centred=MEDIAN),
        "okaforcy_LATE_103_9003_hw1.ipynb": work("hw1", why_centre="They cancel."),
        "raodee_LATE_104_9004_hw1.ipynb": work("hw1", largest=HELPER),
        "raodee_LATE_104_9005_mytools-2.py": "def top(v):\n    return list(v).index(max(v))\n",
        "itoflo_106_9006_hw1.ipynb": work("hw1", average=WITHHELD, centred=OWN_MEAN),
    }
    write_zip(course.root / "hw1.zip", first)
    pairs = {"red_101_9101_hw2.ipynb": work("hw2"), "blue_104_9102_hw2.ipynb": work("hw2")}
    write_zip(course.root / "hw2.zip", pairs)
    return work("hw2").encode()


def perform(course, command):
    command, _, target = command.partition(" > ")
    program, *arguments = shlex.split(command)
    if program == "regretlab":
        output = regretlab(course, shlex.join(arguments))
    else:
        output = run(course, program, *arguments).stdout
    if target:
        write(course, target, output)
    return "" if target else output.removeprefix("\ufeff")


@pytest.fixture(scope="module")
def term(tiny_original, tmp_path_factory):
    """The course at the end of the guide, and (command, shown, printed) for each step."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("term") / "course")
    by_exchange, steps = generate_class(course), []
    for block in BLOCK.finditer(GUIDE):
        kind, text = block.groups()
        if kind == "toml":
            write(course, "regretlab.toml", text)
        elif kind == "csv":
            write(course, re.findall(r"`(\w+\.csv)`", GUIDE[: block.start()])[-1], text)
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            if "--merge" in command:
                submit(course, "f.ito", by_exchange, "hw2", "2025-03-20 09:00:00 UTC")
            steps.append((command, shown, perform(course, command)))
            if "--zip" in command:
                shutil.copy(course.root / "feedback-hw1.zip", course.root / "uploaded.zip")
    return course, steps


def test_every_command_prints_what_the_guide_shows(term):
    check, loosely = doctest.OutputChecker().check_output, doctest.NORMALIZE_WHITESPACE
    wrong = [step for step in term[1] if not check(*step[1:], doctest.ELLIPSIS | loosely)]
    assert len(term[1]) > 25
    assert not wrong, "\n".join(f"$ {command}\n{printed}" for command, _, printed in wrong)


def test_the_gradebook_the_sheet_and_the_exports_agree(term):
    course, _ = term
    sheet = cells((course.root / "grades-hw1-canvas.csv").read_text(encoding="utf-8"))
    assert [row[4] for row in sheet[2:]] == ["15.00", "7.00", "11.20", "10.00", "", "10.00", ""]
    with gradebook(course) as book:
        assert book.find_submission("hw1", "cy").late_submission_penalty == 2.8
    late = next(row for row in exported(course, "hw1") if row["student_id"] == "cy")
    page = (course.feedback("cy", "hw1") / "hw1.html").read_text(encoding="utf-8")
    assert late["late_working"] and late["late_working"] in page
    tasks = [row for row in exported(course, "hw1 --by-question") if row["student_id"] == "bo"]
    assert [(row["task"], row["score"], row["comment"]) for row in tasks] == [
        ("average", "4", ""),
        ("centred", "1", "The median is a fair reading."),
        ("largest", "3", ""),
        ("why_centre", "0", ""),
    ]


def test_canvas_would_give_each_page_to_its_student_as_a_notebook(term):
    uploads = {101: 9001, 102: 9002, 103: 9003, 104: 9004, 106: 9006}
    with zipfile.ZipFile(term[0].root / "uploaded.zip") as archive:
        delivered = {canvas_reupload(name): archive.read(name) for name in archive.namelist()}
    assert delivered.keys() == uploads.items()
    for (user, _), content in delivered.items():
        notebook = nbformat.reads(content.decode(), as_version=4)
        nbformat.validate(notebook)
        page = notebook.cells[0].outputs[0].data["text/html"]
        named = [name for name in NAMES if " ".join(name.split(", ")[::-1]) in page]
        assert named == [NAMES[user - 101]]


def test_a_changed_mark_is_no_longer_returned(term):
    first = regretlab(term[0], "overview").splitlines()[1]
    assert first.split()[-5:] == ["4", "regretlab", "feedback", "hw1", "--zip"]
    assert not term[0].feedback("bo", "hw1").exists()
    assert not (term[0].root / "feedback-hw1.zip").exists()


def test_the_exported_code_is_only_the_students_own(term):
    files = tree(term[0].root / "code" / "hw1")
    assert [name for name in files if name.startswith("dee/")] == [
        "dee/hw1_notebook.py",
        "dee/mytools.py",
    ]
    assert MEDIAN.encode() in files["bo/hw1_notebook.py"]
    assert not re.search(rb"regretkit|check\(|ready\(", b"".join(files.values()))


def test_the_worked_solutions_pass_the_public_checks(term):
    folder = term[0].root / "worked" / "hw1"
    notebook = nbformat.read(folder / "hw1.ipynb", as_version=4)
    assert "SOLUTION" not in str(notebook)
    assert "n times the mean" in cell(notebook, "why_centre").source
    assert "3 passed" in run(folder, "pytest", "-q", "-p", "no:xdist", "-k", "not written").stdout


def test_next_year_has_the_course_and_none_of_the_class(term):
    course, following = term[0], Course(term[0].root.parent / "next-year")
    assert following.seed != course.seed
    assert following.config_file.read_text() == course.config_file.read_text()  # no exchange
    for part in ("source", "solutions", "release"):
        assert tree(following.root / part) == tree(course.root / part)
    stored = b"".join(path.read_bytes() for path in following.root.rglob("*") if path.is_file())
    assert b"percent_per_day = 10" in stored
    assert b"Okafor" not in stored and b"f.ito" not in stored
    assert exported(following) == []
