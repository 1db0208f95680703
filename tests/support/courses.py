"""Scratch courses, submissions and commands."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from nbgrader.api import Gradebook

from regretlab.course import Course
from regretlab.files import packaged_files, write_tree
from regretlab.questions.posed import read_questions
from regretlab.releases import complete_releases

CHECKOUT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
STAMP = "2026-01-10 12:00:00.000000 UTC"
SEED = "5eed" * 8
_CACHES = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")


def copy_course(origin, target):
    shutil.copytree(origin, target, ignore=_CACHES)
    return _seeded(target)


def copy_real_course(target):
    """The checkout's course, with its committed releases made whole."""
    course = clone_real_course(target)
    complete_releases(course)
    return course


def clone_real_course(target):
    """As git gives it: no release has its kit yet."""
    write_tree(target, packaged_files(CHECKOUT))
    for name in ("regretlab.toml", ".gitignore"):
        (target / name).unlink()
    return _seeded(target)


def _seeded(root):
    """A course would draw its own seed, and give a test other hidden inputs on every run."""
    course = Course(root.resolve())
    if not (path := course.state / "seed").exists():
        path.write_text(SEED)
    return course


def released(course, assignment="tiny", notebook=None):
    path = course.release(assignment) / f"{notebook or assignment}.ipynb"
    return json.loads(path.read_bytes())


def solved(course, assignment="tiny", notebook=None, **replacements):
    """The release with the master's answers, except for the cells named in `replacements`."""
    result = released(course, assignment, notebook)
    master = json.loads(
        (course.source(assignment) / f"{notebook or assignment}.ipynb").read_bytes()
    )
    questions = read_questions(course, assignment)
    for ours in result["cells"]:
        if (entry := ours["metadata"].get("nbgrader", {})).get("solution"):
            posed = questions.get(entry["grade_id"])
            model = cell(master, entry["grade_id"])["source"]
            ours["source"] = posed.cell(posed.right[0]) if posed else "".join(model)
    for grade_id, source in replacements.items():
        cell(result, grade_id)["source"] = source
    return result


def cell(notebook, name):
    """The cell with this nbgrader id or cell id."""
    return next(
        each
        for each in notebook["cells"]
        if name in (each["metadata"].get("nbgrader", {}).get("grade_id"), each.get("id"))
    )


def code_cell(source):
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {**empty, "source": source}


def submit(course, student, notebook, assignment="tiny", timestamp=STAMP):
    """Put a notebook (a dict, or raw bytes) in submitted/, and return its folder."""
    folder = course.submitted(student, assignment)
    folder.mkdir(parents=True, exist_ok=True)
    content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
    (folder / f"{assignment}.ipynb").write_bytes(content)
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp)
    return folder


def results(course, student, assignment="tiny"):
    return json.loads((course.autograded(student, assignment) / "results.json").read_bytes())


def gradebook(course):
    return Gradebook(f"sqlite:///{course.root}/gradebook.db", "regretlab")


def run(folder, program, *arguments, check=True, env=None, timeout=600):
    """Run `regretlab`, `nbgrader` or another program of this environment in a folder or course."""
    done = subprocess.run(
        [str(BIN / program), *map(str, arguments)],
        cwd=folder.root if isinstance(folder, Course) else folder,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done
