"""Masters as an instructor who has only nbgrader writes them, and courses to put them in."""

import copy
import json
import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from regretlab.course import Course
from support.courses import CHECKOUT, SEED, cell, released
from support.tiny_master import nbgrader_cell

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def work(name, solution, before=""):
    indent = "    " * before.endswith(":")
    lines = ["### BEGIN SOLUTION", *solution.split("\n"), "### END SOLUTION"]
    source = "\n".join([*filter(None, [before]), *(indent + line for line in lines)])
    return nbgrader_cell(new_code_cell, name, source, solution=True)


def asserts(name, visible, hidden="", points=1):
    source = visible + f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" * bool(hidden)
    return nbgrader_cell(new_code_cell, name, source.lstrip("\n"), points=points)


def question(name, model, points=2, make=new_markdown_cell):
    return nbgrader_cell(make, name, model, points=points, solution=True)


def task(name, text, points=2):
    made = nbgrader_cell(new_markdown_cell, name, text, points=points)
    made.metadata["nbgrader"] |= {"grade": False, "task": True}
    return made


def lab():
    """`doubles` is worth 2 points, `totals` 3, and the written `why` 2."""
    return [
        new_markdown_cell("# Lab", id="title"),
        new_code_cell("%matplotlib inline\n%autosave 0\nimport numpy as np", id="imports"),
        work("double", "return 2 * x", before="def double(x):"),
        asserts("doubles", "assert double(2) == 4", "assert double(31) == 62, 'Try more.'", 2),
        work("total", "total = sum(map(double, range(4)))"),
        asserts("totals", "", "assert total == 12", 3),
        new_markdown_cell("## Why?\n\nSay why.", id="asked"),
        question("why", "Because it adds."),
    ]


def write_master(course, cells, assignment="lab", notebook=None, kernel=KERNEL):
    course.source(assignment).mkdir(parents=True, exist_ok=True)
    path = course.source(assignment) / f"{notebook or assignment}.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def empty_course(root):
    course = Course(root.resolve())
    course.suites.mkdir(parents=True)
    shutil.copy(CHECKOUT / "nbgrader_config.py", root)
    (course.state / "seed").write_text(SEED)
    return course


def answered(course, assignment="lab", notebook=None, **answers):
    """The release with these cells filled in, and the others as in the master."""
    own = released(course, assignment, notebook)
    path = course.source(assignment) / f"{notebook or assignment}.ipynb"
    master = json.loads(path.read_bytes())
    for each in own["cells"]:
        entry = each["metadata"].get("nbgrader", {})
        if entry.get("solution"):
            text = "".join(cell(master, entry["grade_id"])["source"])
            each["source"] = text.partition("=== BEGIN MARK")[0]
    for name, source in answers.items():
        cell(own, name)["source"] = source
    return own


def with_cell(notebook, below, added):
    notebook = copy.deepcopy(notebook)
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, below)) + 1, added)
    return notebook
