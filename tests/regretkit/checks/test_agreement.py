"""The same messy folders through status(), Validate and the grader, whose run makes the receipt."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from unittest.mock import patch

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.validator import Validator

from regretkit.reading.layout import notebook_layouts
from regretkit.student.exchange import submit_problems
from regretlab.authoring.handout import write_handout
from regretlab.files import write_tree, zipped
from regretlab.intake.folder import Submission, read_submission
from regretlab.pages.templating import render
from regretlab.releases import renew_copies
from regretlab.server.receipts import Receipt
from support.courses import cell, released, solved
from support.grading import worker_for
from support.marking import photo, with_photo
from support.student import answered, laptop, save, start_kernel

pytestmark = pytest.mark.xdist_group("agreement")
TOOLS = b"def total(values):\n    return values.sum()\n"
MEAN = b"def mean(values):\n    return values.mean()\n"
PROOF = "Each of the n terms loses the mean once, so the total loses n times the mean: all of it."
SCAN = photo("teal")
SMALLEST = "def largest(values):\n    return values.argmin()"


def average_from(module):
    return f"import {module}\ndef average(values):\n    return {module}.mean(values)"


def average_with(data):
    return f"ONE = np.loadtxt({data!r}, max_rows=1)\ndef average(v):\n    return ONE * v.mean()"


def with_proof_at_the_end(notebook):
    notebook["cells"].append(new_markdown_cell(f"Question 1\n\n{PROOF}"))
    return notebook


@dataclass
class Case:
    """`said` is in what status() and Validate say, and `server` in the receipt."""

    said: str
    server: str = ""
    cells: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # a dict stands for a notebook with those cells
    name: str = "tiny.ipynb"
    change: object = lambda notebook: notebook
    is_ready: bool = False


BLANK = {"why_centre": "YOUR ANSWER HERE"}
CASES = {
    "own module and picture": Case(
        "with mine.py and Scan.png, which you must hand in too",
        cells={"average": average_from("mine"), "why_centre": "![](Scan.png)"},
        files={
            "mine.py": MEAN,
            "photos/scan.png": SCAN,
            "tools.py": TOOLS.replace(b"\n", b"\r\n"),
        },
        is_ready=True,
    ),
    "clutter, and a copy without its suffix": Case(
        "ready to submit",
        files={"tiny.json": {}} | {f"._{number}": b"" for number in range(1001)},
        is_ready=True,
    ),
    "a copy, while another counts": Case(
        "the server will grade tiny.ipynb",
        "passes 0 of 1",
        files={"tiny.ipynb": {"largest": SMALLEST}},
        name="final.ipynb",
    ),
    "a copy that differs only in prose": Case(
        "Not ready", "with no answer", files={"tiny.ipynb": BLANK}, name="final.ipynb"
    ),
    "an old copy in a zip": Case(
        "unclear which to grade",
        "unclear which to grade",
        files={"old.zip": {"largest": SMALLEST}},
        name="final.ipynb",
    ),
    "too many photos": Case(
        "larger than the limit of 1 MB for a file",
        "larger than the limit of 1 MB for a file",
        change=lambda notebook: with_photo(notebook, SCAN + bytes(2**20)),
    ),
    "data that the server leaves out": Case(
        "use ones.txt, which the server won't give them",
        "ones.txt is larger than the limit",
        cells={"average": average_with("ones.txt")},
        files={"ones.txt": b"1\n" * 2**20},
    ),
    "data outside the folder": Case(
        "read ../ones.txt, a path that the server lacks",
        "passes 0 of 1",
        cells={"average": average_with("../ones.txt")},
        files={"../ones.txt": b"1\n"},
    ),
    "an edited helper": Case(
        "you have changed tools.py, but the server grades with the released one",
        "The released tools.py was used",
        cells={"average": average_from("tools")},
        files={"tools.py": TOOLS + MEAN},
    ),
    "an answer in another cell": Case(
        "blank. Your answer may be elsewhere (cell 16). If so, put it in its own cell.",
        "Your answer may be elsewhere (cell 16). If so, put it in its own cell.",
        cells=BLANK,
        change=with_proof_at_the_end,
    ),
    "an answer in a photo": Case(
        "blank. Your answer may be elsewhere (proof.png). If so, put it in its own cell.",
        "Your answer may be elsewhere (proof.png). If so, put it in its own cell.",
        cells=BLANK,
        files={"proof.png": SCAN},
    ),
    "the name of no file": Case(
        "q2.pdf is a file that does not come with the notebook",
        "q2.pdf is a file that does not come with the notebook",
        cells={"why_centre": "See attached q2.pdf."},
    ),
    "a link to the web": Case(
        "is on the web", "is on the web", cells={"why_centre": "[My proof](https://a.example/b)"}
    ),
    "a link to no file": Case(
        "q2.pdf is a file that does not come with the notebook",
        "q2.pdf is a file that does not come with the notebook",
        cells={"why_centre": "[q2.pdf](q2.pdf)"},
    ),
}
QUICK = ("an edited helper", "a copy, while another counts")


@pytest.fixture(scope="module")
def worker(course):
    (course.root / "regretlab.toml").write_text("[limits]\nfile_mb = 1")
    (course.release("tiny") / "tools.py").write_bytes(TOOLS)
    renew_copies(course, course.release("tiny"))
    with worker_for(course) as worker:
        yield worker


@pytest.fixture
def env(tmp_path):
    return laptop(tmp_path / "site")


def status_of(path, env):
    command = [sys.executable, "-c", "from regretkit import status; status()"]
    env = env | {"JPY_SESSION_NAME": str(path)}
    return subprocess.check_output(command, cwd=path.parent, env=env, text=True)


def validation_of(path, env):
    """Empty for "Success"."""
    with patch.dict(os.environ, env):
        found = Validator().validate(str(path))
    return "\n".join(each["raw_error"] for each in found.pop("failed", [])) + str(found or "")


def receipt_of(worker, submission):
    """Whether the server has all of the work, and what it tells the student."""
    receipt = Receipt("tiny", "unchecked")
    result = worker.grade(submission, public_only=True).result
    receipt.add_public_run(result, notebook_layouts(worker.setup.handout))
    passes = all(each.tests and all(t.passed for t in each.tests) for each in result.exercises)
    is_lost = any("did not arrive" in note for note in result.notes)
    is_whole = receipt.state == "checked" and passes and not (receipt.blank or is_lost)
    return is_whole, render("receipt.html", receipt=receipt)


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, id=n, marks=() if n in QUICK else pytest.mark.slow) for n, c in CASES.items()],
)
def test_all_three_give_one_verdict(case, course, worker, tmp_path, env):
    folder = shutil.copytree(course.release("tiny"), tmp_path / "work")
    for name, content in case.files.items():
        if isinstance(content, dict):
            content = json.dumps(solved(course, **content)).encode()
            content = zipped({"old.ipynb": content}) if name.endswith(".zip") else content
        write_tree(folder, {name: content})
    save(path := folder / case.name, case.change(solved(course, **case.cells)))

    status, validation = status_of(path, env), validation_of(path, env)
    is_whole, receipt = receipt_of(worker, read_submission(folder, "s1", worker.setup.limits))

    assert ["ready to submit" in status, not validation, is_whole] == [case.is_ready] * 3
    assert case.said in status and (case.is_ready or case.said in validation)
    assert case.server in receipt


@pytest.mark.slow
def test_the_single_notebook_names_just_the_files_that_the_server_needs_with_it(
    course, worker, tmp_path, env
):
    single = json.loads(write_handout(course, "tiny")[1].read_bytes())
    code = "import mine, tools\n" + average_with("ones.txt").replace("v.mean()", "mine.mean(v)")
    notebook = answered(single, course, average=code, why_centre="[My proof](proof.png)")
    needed = {"mine.py": MEAN, "ones.txt": b"1", "proof.png": SCAN}
    write_tree(downloads := tmp_path / "Downloads", needed | {"film.zip": bytes(2**21)})
    save(path := downloads / "tiny.ipynb", notebook)

    with start_kernel(downloads, env) as kernel:
        status = kernel.run_all(notebook)

    verdict = status.splitlines()[-1]
    assert verdict == validation_of(path, env) and verdict.startswith("Not ready")
    assert verdict.endswith("Hand in mine.py and ones.txt and proof.png with it.")
    alone = {"tiny.ipynb": path.read_bytes()}
    assert not receipt_of(worker, Submission("s1", alone))[0]
    assert receipt_of(worker, Submission("s1", alone | needed))[0]


@pytest.mark.parametrize(
    ("limits", "said"),
    [((100, 100), ".ipynb_checkpoints"), ((50, 200), "Submit leaves out"), ((200, 200), "")],
)
def test_status_knows_what_nbgraders_submit_would_refuse(tmp_path, monkeypatch, limits, said):
    """A notebook with three photos, and Jupyter's checkpoint of it."""
    write_tree(folder := tmp_path / "work", {"a.ipynb": b"", ".ipynb_checkpoints/a.ipynb": b""})
    for path in folder.rglob("*.ipynb"):
        os.truncate(path, 56_000_000)
    names = "c.CourseDirectory.max_file_size, c.CourseDirectory.max_dir_size"
    (tmp_path / "nbgrader_config.py").write_text(f"{names} = {[1000 * mb for mb in limits]}")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    monkeypatch.chdir(folder)

    assert [said in each for each in submit_problems(folder)] == ([True] if said else [])


def test_outside_its_folder_the_notebook_says_what_to_do(course, tmp_path, env):
    for name in ("setup", "status"):
        command = [sys.executable, "-c", "".join(cell(released(course), name)["source"])]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert "keep this notebook in the folder that it came in" in done.stderr.splitlines()[-1]
