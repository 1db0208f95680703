import re

import nbformat
import pytest

from regretlab.authoring.build import NotReleased, build
from regretlab.files import tree
from support.courses import cell, released
from support.tiny_master import MODEL_ANSWER, SOLUTIONS


def replacing(name, old, new):
    def edit(course, master):
        cell(master, name).source = cell(master, name).source.replace(old, new)

    return edit


def removing(name):
    return lambda course, master: master.cells.remove(cell(master, name))


def rename_centred(course, master):
    for name in ("centred", "check_centred"):
        renamed = cell(master, name)
        renamed.source = renamed.source.replace("centred", "shifted")
        renamed.metadata.nbgrader.grade_id = name.replace("centred", "shifted")


def shipping(name, content):
    return lambda course, master: (course.source("tiny") / name).write_text(content(course))


def untyping(course, master):
    cell(master, "why_centre").metadata = {}


def model_picture(course, master):
    cell(master, "why_centre").source += "\n\n![](proof.png)"
    (course.source("tiny") / "proof.png").write_bytes(b"picture")


def bad_import(course, master):
    (course.solutions / "mistakes/average.py").write_text("from solutions.gone import average")


ALONE = {
    "why_centre has a marking scheme but no cell": untyping,
    "mistakes/average.py cannot be imported": bad_import,
    "Cell largest has no points": removing("check_largest"),
    "Cell check_largest has points but no answer cell": removing("largest"),
    "Cell shifted has no tests": rename_centred,
    r"Cell largest must take \(values\)": replacing("largest", "(values):", "(values, k=1):"),
    "Cell largest needs its body between": replacing("largest", "### END SOLUTION", ""),
    "Cell setup has hidden tests": replacing(
        "setup", "import numpy", "### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS\nimport numpy"
    ),
    "Cell setup imports solutions": replacing("setup", "import numpy", "import solutions, numpy"),
}
TOGETHER = {
    "master's cell largest does not earn full marks": replacing("largest", "argmax", "argmin"),
    "stub in cell average passes a test": replacing(
        "average", "    ### BEGIN", "    return values.mean()\n    ### BEGIN"
    ),
    "proof.png is part of the model answer": model_picture,
    "tiny.bak holds a solution": shipping(
        "tiny.bak", lambda course: (course.source("tiny") / "tiny.ipynb").read_text()
    ),
    "Cell about-average gives away the solution of cell average": replacing(
        "about-average", "Write", SOLUTIONS["average"]
    ),
    "Cell question gives away the model answer": replacing("question", "Why do", MODEL_ANSWER),
    "notes.txt gives away the secret seed": shipping("notes.txt", lambda course: course.seed),
    "copy.py gives away average from arithmetic.py": shipping(
        "copy.py", lambda course: (course.solutions / "arithmetic.py").read_text()
    ),
    "old.txt gives away test_": shipping(
        "old.txt", lambda course: (course.suites / "tiny/test_average.py").read_text()
    ),
    "Cell why_centre has no marking scheme": lambda course, master: (
        course.solutions / "marking/tiny.md"
    ).unlink(),
}


def build_with(course, *faults):
    path = course.source("tiny") / "tiny.ipynb"
    master = nbformat.read(path, 4)
    for fault in faults:
        fault(course, master)
    nbformat.write(master, path)
    return build(course, "tiny", "landlock")


@pytest.mark.parametrize("messages", [*([message] for message in ALONE), [*TOGETHER]], ids=str)
def test_the_gate_names_every_fault_and_keeps_the_last_release(tiny, messages):
    before = tree(tiny.release("tiny"))

    with pytest.raises(NotReleased) as refusal:
        build_with(tiny, *((ALONE | TOGETHER)[message] for message in messages))

    assert [message for message in messages if not re.search(message, str(refusal.value))] == []
    assert tree(tiny.release("tiny")) == before


def test_only_pictures_that_students_should_see_are_released(tiny):
    def attach(course, master):
        for name in ("why_centre", "question"):
            cell(master, name).source += "\n\n![](attachment:my%20sketch.png)"
            cell(master, name).attachments = {"my sketch.png": {"image/png": "aGk="}}

    build_with(tiny, attach)

    assert [each["id"] for each in released(tiny)["cells"] if "attachments" in each] == ["question"]
