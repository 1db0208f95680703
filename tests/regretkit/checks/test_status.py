"""status() and Validate judge the work in front of the student, or say that they can't."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from nbgrader.validator import Validator

from regretkit.checks.saved import check_saved
from support.courses import cell, code_cell, released, solved
from support.student import laptop, save, start_kernel

READY = "ready to submit"
SMALLEST = "def largest(values):\n    return values.argmin()"
IN_THE_KERNEL = "if 'In' in dir(): open('ran', 'w')"
ENDLESS = "def average(values):\n    while True:\n        pass"
AS_IN_PYODIDE = """
import numpy, signal, subprocess, sys, sysconfig, threading, time
def refuse(*args, **options): raise RuntimeError
del time.thread_time, signal.setitimer
sysconfig.get_paths()
sys.platform, subprocess.Popen, threading.Thread.start = "emscripten", refuse, refuse"""


@pytest.fixture
def folder(tiny_original, tmp_path):
    return shutil.copytree(tiny_original.release("tiny"), tmp_path / "Zoë's RL")


@pytest.fixture
def right(tiny_original):
    return solved(tiny_original)


def save_last(path, notebook):
    """Saves in one tick of the file system's clock would have no order."""
    save(path, notebook)
    os.utime(path, (time.time(), time.time()))


def test_a_renamed_copy_is_judged_and_an_unsaved_change_is_noticed(
    folder, right, tiny_original, tmp_path
):
    mine = folder / "mine.ipynb"
    wrong = solved(tiny_original, largest=SMALLEST)
    save(folder / "tiny.ipynb", right)
    save_last(mine, wrong)
    with start_kernel(folder, laptop(tmp_path / "site") | {"JPY_SESSION_NAME": str(mine)}) as run:
        after_a_restart = run(cell(wrong, "status")["source"])
        assert "Checking mine.ipynb" in after_a_restart and "✗ largest" in after_a_restart
        assert "the server will grade tiny.ipynb" in after_a_restart

        save(folder / "tiny.ipynb", released(tiny_original))
        helped = "def largest(values):\n    return (SIGN * values).argmax()"
        save_last(mine, solved(tiny_original, largest=f"SIGN = 1\n{helped}"))
        run(f"SIGN = 1\n{helped}\nprint('scratch')")
        assert READY in run("import os; os.chdir('..'); status()")

        run("SIGN = 2")
        assert "Not ready: the code of SIGN that last ran here is not" in run("status()")

        mine.unlink()  # renamed, which the kernel is not told
        save_last(folder / "final.ipynb", solved(tiny_original, largest=f"SIGN = 2\n{helped}"))
        assert "Checking final.ipynb" in (output := run("status()")) and READY in output

        other = solved(tiny_original, largest=f"SIGN = 2\n{helped}", why_centre="Unsure.")
        save_last(folder / "tiny.ipynb", other)
        output = run("status()")
        assert "can't tell whether you are in final.ipynb or tiny.ipynb" in output
        assert READY not in output


def test_blank_answers_and_pictures_that_will_not_arrive_are_listed(folder, tiny_original):
    assert check_saved(folder).written == {"Why centre?": False}
    (folder / "here.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    save(folder / "tiny.ipynb", solved(tiny_original, why_centre="![](here.png) ![](../gone.png)"))

    standing = check_saved(folder)

    assert (standing.written, standing.files) == ({"Why centre?": True}, ["here.png"])
    assert len(standing.problems) == 1 and "Why centre?: ../gone.png is" in standing.problems[0]


def give_seconds(folder, seconds):
    (layout,) = json.loads((folder / "handout.json").read_bytes())
    (folder / "handout.json").write_text(json.dumps([layout | {"seconds": seconds}]))


@pytest.mark.parametrize("system", ["Unix", "Windows"])
def test_an_endless_loop_is_named_and_the_other_exercises_are_still_checked(
    folder, tiny_original, monkeypatch, system
):
    if system == "Windows":
        monkeypatch.delattr(signal, "setitimer")
    give_seconds(folder, 1.2)
    save(folder / "tiny.ipynb", solved(tiny_original, average=ENDLESS))

    assert [report.message for report in check_saved(folder).reports.values()] == [
        "was stopped after 0.3 seconds. Does it have an endless loop?",
        "calls average, which does not finish.",
        "",
    ]


def test_status_gives_a_result_with_no_thread_alarm_or_process(folder, tiny_original, tmp_path):
    (folder / "mine.py").write_text("def mean(values): return values.mean()")
    own = "import mine\ndef average(values):\n    return mine.mean(values)"
    save(folder / "tiny.ipynb", solved(tiny_original, average=own))
    os.utime(folder / "tiny.ipynb", (315532800, 315532800))  # as a zip leaves it
    command = [sys.executable, "-c", f"{AS_IN_PYODIDE}\nimport mine, regretkit; regretkit.status()"]

    said = subprocess.check_output(command, cwd=folder, env=laptop(tmp_path / "site"), text=True)

    assert "saved before you got it." in said and f"{READY} with mine.py" in said


def test_a_notebook_that_is_run_supplies_its_code(folder, tiny_original):
    helper = code_cell("%matplotlib inline\ndef mean(values): return values.mean()")
    save(folder / "helpers.ipynb", {"cells": [helper, code_cell("while True: pass")]})
    own = "%run helpers.ipynb\ndef average(values):\n    return mean(values)"
    save(folder / "tiny.ipynb", solved(tiny_original, average=own))

    standing = check_saved(folder)

    assert (standing.fault("average"), standing.problems) == ("", [])
    assert standing.files == ["helpers.ipynb"]


def test_an_answer_that_works_here_but_needs_what_the_server_lacks_fails(folder, tiny_original):
    needs = "import yaml\ndef average(values):\n    return yaml.safe_load('0') + values.mean()"
    save(folder / "tiny.ipynb", solved(tiny_original, average=needs))
    assert "the library yaml" in check_saved(folder).reports["average"].message


def test_validate_agrees_with_status_and_runs_nothing_else(
    folder, right, tiny_original, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", laptop(tmp_path / "site")["PYTHONPATH"])
    save(folder / "tiny.ipynb", right)
    # Right as it runs from the top, but the server grades the last definition.
    mine = solved(tiny_original, centred="def centred(v):\n    return v - v.mean()", why_centre=" ")
    mine["cells"].insert(2, code_cell(IN_THE_KERNEL) | {"id": "scratch"})
    mine["cells"].append(code_cell(SMALLEST) | {"id": "again"})
    save(folder / "mine.ipynb", mine)

    (failed,) = Validator().validate(str(folder / "mine.ipynb"))["failed"]

    (folder / "tiny.ipynb").unlink()
    message = check_saved(folder).reports["largest"].message
    assert failed["raw_error"] == (
        f"largest: {message}\nWhy centre?: blank. Your answer may be elsewhere (Why centre? in "
        "tiny.ipynb). If so, move it to the notebook that is graded.\n"
        "Not ready: if you submit the whole folder, "
        "the server will grade tiny.ipynb. To have mine.ipynb graded, move the other copies out."
    )
    assert not (folder / "ran").exists()
