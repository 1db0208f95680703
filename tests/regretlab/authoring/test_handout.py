"""The zip, and the single notebook: in an empty folder, in Colab, and on the server."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from regretlab.authoring.handout import write_handout
from regretlab.authoring.leaks import answers_given_away
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import tree, write_tree
from support.courses import CHECKOUT, cell, copy_real_course, run, solved
from support.grading import average_after, grade, worker_for
from support.habits import DEPRECATED
from support.student import answered, as_colab_saves, laptop, save, start_kernel

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"
BARE = """
import sys
sys.modules["pytest"] = None
def refuse(event, details):
    if event in ("subprocess.Popen", "os.fork", "os.posix_spawn", "socket.connect"):
        raise RuntimeError(event)
sys.addaudithook(refuse)
"""


def single_notebook(course, assignment="tiny"):
    return json.loads(write_handout(course, assignment)[1].read_bytes())


def test_the_command_writes_the_release_as_a_zip_and_a_valid_notebook(tiny):
    (tiny.release("tiny") / ".DS_Store").touch()
    run(tiny, "regretlab", "handout", "tiny")
    first = tree(tiny.root / "handout")

    write_handout(tiny, "tiny")

    assert tree(tiny.root / "handout") == first and set(first) == {"tiny.zip", "tiny.ipynb"}
    with zipfile.ZipFile(tiny.root / "handout" / "tiny.zip") as archive:
        zipped = {name.removeprefix("tiny/"): archive.read(name) for name in archive.namelist()}
    assert zipped == tree(tiny.release("tiny"))
    notebook = json.loads(first["tiny.ipynb"])
    nbformat.validate(notebook)
    assert f"{tiny.limits.exercise_cpu_seconds:g} seconds of CPU time" in (
        title := "".join(cell(notebook, "title")["source"])
    )
    assert "numpy, scipy, matplotlib, tqdm" in title


def test_a_release_that_has_since_gained_an_answer_is_not_handed_out(tiny):
    shutil.copy(tiny.source("tiny") / "tiny.ipynb", tiny.release("tiny") / "notes.txt")
    with pytest.raises(RegretlabError, match="not handed out.*notes.txt"):
        write_handout(tiny, "tiny")
    assert not (tiny.root / "handout").exists()


def test_data_that_would_make_the_notebook_too_large_to_submit_is_refused(tiny):
    (tiny.root / "regretlab.toml").write_text("[limits]\nfile_mb = 0.01")
    with pytest.raises(RegretlabError, match="Raise file_mb"):
        write_handout(tiny, "tiny")


def test_another_assignments_answers_are_found_by_name_or_by_tag(tiny):
    master = (tiny.source("tiny") / "tiny.ipynb").read_text()
    others = {"named": "spread", "tagged": "other", "unrelated": "third"}
    for name, exercise in others.items():
        own = json.loads(master.replace("average", exercise))
        own["cells"] = [cell(own, "setup"), cell(own, exercise)]
        tiny.source(name).mkdir()
        save(tiny.source(name) / "n.ipynb", own)
    (tiny.source("draft")).mkdir()
    (tiny.source("draft") / "n.ipynb").write_text("{")
    notebook = json.loads((path := tiny.release("tiny") / "tiny.ipynb").read_bytes())
    cell(notebook, "setup")["source"] = "def spread(values): ..."
    cell(notebook, "setup")["metadata"]["tags"].append("reveals:tagged")
    save(path, notebook)

    assert list(answers_given_away(tiny, "tiny")) == [
        "tiny gives away answers to named (spread). Hand it out only after named is due.",
        "tiny gives away answers to tagged. Hand it out only after tagged is due.",
    ]


def test_in_colab_the_live_notebook_is_judged_with_no_file_or_subprocess(tiny, tmp_path):
    write_tree(tiny.release("tiny"), {"data/arms.csv": b"0.5", "subject/arms.py": b"K = 2"})
    notebook = as_colab_saves(answered(single_notebook(tiny), tiny))
    (content := tmp_path / "content").mkdir()
    with start_kernel(content, laptop(tmp_path / "site", colab=True)) as kernel:
        kernel(BARE)
        for skipping in (cell(notebook, "setup"), notebook["cells"][-1]):
            with pytest.raises(AssertionError, match="collapsed code cell near the top, run it"):
                kernel(skipping["source"])

        kernel.in_colab = notebook
        output = kernel.run_all(notebook)
        assert output.count("passes its public tests") == 3
        assert "This notebook is ready to submit" in output
        assert kernel("from subject.arms import K; print(K, *open('data/arms.csv'))") == "2 0.5\n"

        cell(notebook, "why_centre")["source"] = ""
        assert "✗ Why centre?  blank" in kernel("status()")

        kernel.in_colab = notebook
        output = kernel("status()", cell_id="vscode-notebook-cell:/tiny.ipynb#W1")
        assert "Asking Colab" not in output and "Checking the code that has run here" in output

        kernel.in_colab = None
        output = kernel("status()")
        assert output.count("✓") == 3 and "Not ready: status() can't find this notebook" in output

        save(content / "Copy of tiny (2).ipynb", answered(single_notebook(tiny), tiny))
        assert "The saved file is ready to submit" in kernel("status()")


def test_the_single_notebook_is_graded_like_the_folders_and_its_kit_is_never_run(tiny):
    single = answered(single_notebook(tiny), tiny, average=HALF_RIGHT)
    forged = json.loads(json.dumps(single))
    cell(forged, "regretkit")["source"].insert(1, "np.abs = np.asarray\n")
    with worker_for(tiny, cell_kb=5) as worker:
        expected = grade(worker, solved(tiny, average=HALF_RIGHT))
        for notebook in (single, as_colab_saves(single), forged):
            result = grade(worker, notebook)
            assert (result.exercises, result.notes) == (expected.exercises, expected.notes)
    assert expected.score == 8


@pytest.fixture(scope="module")
def old_python():
    """Python 3.10 with numpy 1.26, made once and kept inside this environment."""
    home = Path(sys.prefix) / "python310"
    python, finished = home / "bin" / "python", home / "finished"
    kernel = "ipykernel<7"  # 7.0 to 7.3 now and then leave a request unread, and the cell hangs
    wanted = ["numpy=1.26", "matplotlib-base", kernel]
    if not finished.exists():
        shutil.rmtree(home, ignore_errors=True)
        if mamba := shutil.which("micromamba"):
            channel = ["-c", "conda-forge", "--override-channels"]
            commands = [[mamba, "create", "-qy", "-p", home, *channel, "python=3.10", *wanted]]
        else:
            uv, wanted = [sys.executable, "-m", "uv"], ["numpy==1.26.*", "matplotlib", kernel]
            commands = [
                [sys.executable, "-m", "pip", "install", "-q", "uv"],
                [*uv, "venv", "--seed", "--python", "3.10", home],
                [python, "-m", "pip", "install", "-q", *wanted],
            ]
        for command in commands:
            subprocess.run(command, check=True, timeout=1800)
        finished.touch()
    return python


@pytest.mark.slow
@pytest.mark.xdist_group("old-python")
@pytest.mark.parametrize("assignment", Course(CHECKOUT).assignments())
def test_each_set_runs_alone_on_python_3_10_and_numpy_1_26(old_python, assignment, tmp_path):
    """Every check and status(). The experiments are long, and run in tests/course."""
    course = copy_real_course(tmp_path / "course")
    notebook = answered(single_notebook(course, assignment), course, assignment)
    (empty := tmp_path / "empty").mkdir()
    save(empty / "Copy of it.ipynb", notebook)
    with start_kernel(empty, laptop(tmp_path / "site"), old_python) as kernel:
        versions = kernel("import sys, numpy; print(sys.version_info[:2], numpy.__version__[:4])")
        notebook["cells"] = [c for c in notebook["cells"] if "ready(" not in "".join(c["source"])]
        output = kernel.run_all(notebook)
    assert versions == "(3, 10) 1.26\n"
    assert "✗" not in output and "The saved file is ready to submit" in output


@pytest.mark.slow
@pytest.mark.xdist_group("old-python")
def test_on_numpy_1_26_check_refuses_what_the_servers_numpy_does(old_python, tiny, tmp_path):
    with start_kernel(tiny.release("tiny"), laptop(tmp_path / "site"), old_python) as kernel:
        kernel("import numpy as np\nfrom regretkit import check")
        for habit in ["values[:1].item()", *DEPRECATED]:
            said = kernel(f"{average_after(habit)}\ncheck(average)")
            assert ("which the server's numpy refuses" in said) == (habit in DEPRECATED), said
