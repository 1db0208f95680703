"""A fault of the machine costs no mark. Only descendants of a test's own worker are signalled."""

import json
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.limits import MB
from regretlab.record.waits import Reason
from regretlab.remote.gradescope_results import report
from support.courses import BIN, cell, released, results, run, solved, submit
from support.grading import average_after, grade, scores, worker_for
from support.term import waits

pytestmark = pytest.mark.xdist_group("machine")

# Code that calls pause() waits there until the test has seen it, so a signal lands at that stage.
PAUSE = """
def pause(stage):
    import os, time
    if "REGRETKIT_GRADING" in os.environ and not os.path.exists("at-" + stage):
        open("at-" + stage, "w").close()
        while not os.path.getsize("at-" + stage):
            time.sleep(0.002)
"""
# A near miss with a hint, and a right caller that needs the borrowed helper.
ANSWERS = {
    "average": "scale = pause('statement') or 1\ndef average(values):\n    pause('test')\n"
    "    return scale * np.sum(values) / (len(values) - 1)",
    "centred": "def centred(values):\n    if average(np.ones(2)) == 1:\n        pause('retry')\n"
    "    return values - average(values)",
}


@pytest.fixture(scope="module")
def course(course):
    notebook = released(course)
    set_up = cell(notebook, "setup")
    set_up["source"] = "".join(set_up["source"]) + PAUSE + "pause('set-up')"
    (course.release("tiny") / "tiny.ipynb").write_text(json.dumps(notebook))
    (course.solutions / "pausing.py").write_text(PAUSE)
    importing = "from solutions.pausing import pause"
    for name, line, stage in (
        ("arithmetic.py", "return float(np.sum", "lending"),
        ("mistakes/average.py", "return np.sum", "hint"),
    ):
        path = course.solutions / name
        path.write_text(path.read_text().replace(line, f"pause({stage!r}); {line}") + importing)
    path.write_text(path.read_text() + "\nCREDIT = {one_short: 0.5}")
    (course.root / "regretlab.toml").write_text("[credit]\nnear_miss = 0.5")
    return course


def disturbed(course, job, stage="", act=None, times=1):
    """What `job` returns, with `act` done to the process that pauses at `stage`."""
    others = set(psutil.Process().children(recursive=True))
    for left in course.source("tiny").glob("at-*"):
        left.unlink()
    struck = set()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(job)
        while not running.done():
            time.sleep(0.01)
            for process in set(psutil.Process().children(recursive=True)) - others - struck:
                with suppress(psutil.Error, OSError):
                    for mark in [] if process.children() else Path(process.cwd()).glob("at-*"):
                        if mark.stat().st_size:
                            continue
                        if mark.name == f"at-{stage}" and len(struck) < times:
                            struck.add(process)
                            act(process)
                        mark.write_text("go on")
    assert struck or not act
    return running.result()


def graded(course, *how, **more):
    with worker_for(course) as worker:
        return disturbed(course, lambda: grade(worker, solved(course, **ANSWERS)), *how, **more)


@pytest.fixture(scope="module")
def undisturbed(course):
    result = graded(course)
    assert result.status == "graded", result.notes
    average, centred, _ = result.exercises
    assert "one less than the count" in average.mistake and 0 < average.score < 4
    assert (centred.score, centred.borrowed) == (3, ["average"])
    return result


@pytest.mark.parametrize(
    ("stage", "name"),
    [
        pytest.param("set-up", "SIGHUP", marks=pytest.mark.slow),
        pytest.param("statement", "SIGTERM", marks=pytest.mark.slow),
        ("test", "SIGKILL"),
        ("test", "SIGSTOP"),
        ("retry", "SIGINT"),
        pytest.param("lending", "SIGKILL", marks=pytest.mark.slow),
        ("hint", "SIGKILL"),
    ],
)
def test_a_signal_from_outside_changes_nothing(course, undisturbed, stage, name):
    assert graded(course, stage, lambda p: p.send_signal(signal.Signals[name])) == undisturbed


@pytest.mark.parametrize("name", ["SIGKILL", pytest.param("SIGSTOP", marks=pytest.mark.slow)])
def test_nor_does_one_to_the_fork_server(course, undisturbed, name):
    homes = []

    def act(child):
        homes.append(Path(child.cwd()).parent)
        child.parent().send_signal(signal.Signals[name])

    assert graded(course, "test", act) == undisturbed
    assert not homes[0].exists()


def test_nor_does_running_out_of_file_descriptors(course, undisturbed):
    def act(child):
        child.parent().parent().rlimit(resource.RLIMIT_NOFILE, (3, 3))

    assert graded(course, "test", act) == undisturbed


def test_a_fault_that_lasts_gives_no_score_and_the_next_run_tries_again(course, undisturbed):
    submit(course, "ana", solved(course, **ANSWERS))

    def batch():
        return grade_assignment(course, "tiny", jobs=1)

    summary = disturbed(course, batch, "test", psutil.Process.kill, times=99)
    (cause,) = summary.errors
    assert (waits(course), results(course, "ana")["score"]) == ({Reason.ERROR: ["ana"]}, None)
    assert "machine" in cause and "suite" not in cause
    assert disturbed(course, batch).graded == ["ana"]
    assert results(course, "ana")["score"] == undisturbed.score


@pytest.mark.slow
def test_gradescope_calls_such_work_not_graded(course, undisturbed):
    failed = graded(course, "test", psutil.Process.kill, times=99)
    for page in (report(failed, None), report(undisturbed, failed)):
        assert (page["tests"][-1]["name"], page["extra_data"]["status"]) == ("NOT GRADED", "error")


@pytest.mark.slow
def test_a_full_scratch_disk_is_not_blamed_on_an_answer_that_saves_a_file(
    tiny, tmp_path, monkeypatch
):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root")
    monkeypatch.setenv("TMPDIR", str(disk))
    saving = solved(tiny, average=average_after("np.save('table', np.zeros(200_000))"))
    try:
        with worker_for(tiny, disk_mb=4) as worker:
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - MB))
            result = grade(worker, saving)
            assert (result.status, result.score) == ("error", None)
            assert str(disk) in result.notes[0]
            (disk / "filler").unlink()
            assert grade(worker, saving).score == 10
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


OWN_ENDS = [
    "os.kill(os.getpid(), signal.SIGKILL)",
    "os.kill(os.getpid(), signal.SIGSTOP)",
    "signal.raise_signal(signal.SIGKILL)",
    "signal.setitimer(signal.ITIMER_REAL, 0.001); time.sleep(0.01)",
    "resource.setrlimit(resource.RLIMIT_CPU, (0, 0))",
    "os.abort()",
    "ctypes.string_at(0)",
    "os._exit(-9)",
    "os._exit(137)",
    "os.closerange(3, 64); time.sleep(60)",
    "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); open('big', 'wb').truncate(2**30)",
    "raise OSError(28, 'No space left on device')",
]


def test_an_answer_cannot_pass_its_own_end_off_as_the_machines(tiny):
    start = "import ctypes, os, resource, signal, time\n"
    with worker_for(tiny) as worker:
        for code in OWN_ENDS:
            result = grade(worker, solved(tiny, average=average_after(f"{start}{code}\nreturn 7")))
            assert (result.status, scores(result)[::2]) == ("graded", [0, 3]), code


# Runs a command on a machine that has no room for another fork. Threads and vfork still work.
NO_FORKS = """
import errno, os, sys, pyseccomp as seccomp
CLONE_VM = 0x100
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(errno.EAGAIN), "clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_VM, 0))
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.slow
def test_a_machine_that_cannot_fork_is_named(tiny):
    submit(tiny, "ana", solved(tiny))
    done = run(tiny, "python", "-c", NO_FORKS, BIN / "regretlab", "grade", "tiny", check=False)
    said = done.stdout + done.stderr
    assert "The machine" in said and "suite" not in said, said
    assert results(tiny, "ana")["score"] is None
    run(tiny, "regretlab", "grade", "tiny")
    assert results(tiny, "ana")["score"] == 10
