"""`regretlab watch` as a service: a real process, real signals and separate Unix users."""

import multiprocessing
import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from nbgrader.exchange import ExchangeError

from regretlab.course import ENGINE
from regretlab.record.opening import standings
from support.courses import BIN, CHECKOUT, copy_course, results, run, solved
from support.exchange import Classroom

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"
INSTRUCTOR, ANA, EVE = "daemon", "bin", "nobody"  # accounts that every Linux has
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


@contextmanager
def watching(course, command=(BIN / "regretlab",), **options):
    """Yields a function that reads the log up to a phrase. SIGTERM must then stop everything."""
    arguments = [*command, "watch", "--interval", "0.2", "--jobs", "1"]
    process = psutil.Popen(arguments, cwd=course.root, stderr=subprocess.PIPE, text=True, **options)
    limit = threading.Timer(600, process.kill)
    limit.start()

    def until(phrase):
        log = ""
        while phrase not in log:
            assert (line := process.stderr.readline()), log
            assert " ERROR " not in line
            log += line
        return log

    try:
        yield until
        children = process.children(recursive=True)
        process.terminate()
        rest = process.communicate(timeout=120)[1]
        assert (process.returncode, "Traceback" in rest) == (0, False), rest
        assert "Stopped." in rest
        alive = psutil.wait_procs(children, timeout=30)[1]
        assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    finally:
        limit.cancel()
        if process.returncode is None:
            process.kill()
            process.communicate()


@pytest.mark.slow
def test_a_burst_of_300_is_finished_after_sigterm_and_a_restart(tiny, tmp_path):
    room = Classroom(tiny, tmp_path)
    notebooks = {10: solved(tiny), 8: solved(tiny, average=HALF_RIGHT)}
    expected = {f"s{number:03}": 8 if number % 3 else 10 for number in range(300)}
    sent = {name: room.drop(name, notebooks[score]) for name, score in expected.items()}

    (tiny.root / "gradebook.db").unlink()  # the server makes it, with the PATH that systemd gives

    with watching(tiny, env={**os.environ, "PATH": os.defpath}) as until:
        until("public tests of 50 of 300")
    with watching(tiny) as until:
        log = until("graded 50 of 300")
    assert "collected" not in log
    assert "public tests of 50 of 300" not in log
    expected["s001"], sent["s001"] = 10, room.drop("s001", notebooks[10])
    run(tiny, "regretlab", "watch", "--once")

    assert {name: results(tiny, name)["score"] for name in expected} == expected
    assert {name: s.total for name, s in standings(tiny, "tiny").students.items()} == expected
    for name, folder in sent.items():
        page = room.page_for(folder)
        assert (f"<bdi>{name}</bdi>" in page, page.count("passes 1 of 1")) == (True, 3)


STOPPED_IN_A_FINALIZER = """
import signal
from regretlab.cli import main
from regretlab.server.watcher import Watcher

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def look(watcher, look=Watcher.look):
    Watcher.look = look
    Garbage()
    return look(watcher)

Watcher.look = look
main()
"""


def test_sigterm_stops_the_watcher_even_while_it_frees_an_object(tiny, tmp_path):
    Classroom(tiny, tmp_path)
    command = [sys.executable, "-c", STOPPED_IN_A_FINALIZER, "watch"]

    done = subprocess.run(command, cwd=tiny.root, capture_output=True, text=True, timeout=60)

    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert "Stopped." in done.stderr


def as_user(name, action, *arguments):
    """In a fork, because this Python may be somewhere that other users cannot run it from."""
    account = pwd.getpwnam(name)

    def become():
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
        action(*arguments)

    child = multiprocessing.get_context("fork").Process(target=become)
    child.start()
    child.join()
    assert child.exitcode == 0


def give(folder, name):
    account = pwd.getpwnam(name)
    for path in (folder, *folder.rglob("*")):
        os.chown(path, account.pw_uid, account.pw_gid)


@pytest.fixture
def shared(tiny_original):
    """A machine set up as the manual says. pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="regretlab-test-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        room = Classroom(copy_course(tiny_original.root, folder / "course"), folder, True)
        room.root.chmod(0o1777)
        give(room.inbound.parent, INSTRUCTOR)
        for user in (INSTRUCTOR, ANA, EVE):
            (folder / user).mkdir(mode=0o700)
            give(folder / user, user)
        yield room


@needs_root
def test_owners_are_checked(shared):
    as_user(ANA, shared.submit, ANA, "real")
    as_user(EVE, shared.drop, ANA, "forged")
    mixed = shared.drop(EVE)
    give(mixed, EVE)
    give(mixed / "tiny.ipynb", ANA)
    shutil.chown(shared.inbound.parent, 0)
    shutil.chown(shared.inbound, 0)

    log = shared.collect()

    assert f"It names {ANA}, but belongs to {EVE}." in log
    assert "tiny.ipynb and its folder belong to different users." in log
    assert (shared.course.students("tiny"), shared.collected(ANA)) == ([ANA], "real")

    shutil.chown(shared.inbound, EVE)
    with pytest.raises(ExchangeError, match="inbound is a link or belongs to another user"):
        shared.collect()


def instructors_regretlab(home):
    """The command and options that run regretlab as the instructor."""
    account = pwd.getpwnam(INSTRUCTOR)
    path = os.pathsep.join([sysconfig.get_path("purelib"), str(ENGINE.parent)])
    options = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "umask": 0o077}
    options["env"] = {"PATH": os.defpath, "HOME": str(home), "PYTHONPATH": path}
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        try:
            subprocess.run(
                [python, "-c", "import regretlab, numpy"], cwd="/", check=True, **options
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        return [python, "-c", "from regretlab.cli import main; main()"], options
    pytest.skip("no Python here lets another user import regretlab")


@needs_root
@pytest.mark.slow
def test_an_instructor_and_two_students_as_three_users(shared):
    course = shared.course
    command, options = instructors_regretlab(shared.folder / INSTRUCTOR)
    right, partly = solved(course), solved(course, average=HALF_RIGHT)
    give(course.root, INSTRUCTOR)
    course.root.chmod(0o700)

    def steal():
        assert not os.access(course.config_file, os.R_OK)
        for folder in ("inbound", "feedback"):
            assert not os.access(shared.inbound.parent / folder, os.R_OK)
        shared.drop(ANA, "forged")
        (shared.drop(EVE) / "a.py").symlink_to(course.solutions / "arithmetic.py")
        shared.submit(EVE, partly)

    def check_receipts(student, count):
        pages = shared.fetch_feedback(student)
        assert [page.count("passes 1 of 1") for page in pages] == [3] * count

    with watching(course, command, **options) as until:
        as_user(ANA, shared.submit, ANA, partly)
        log = until("graded 1 of 1")
        assert results(course, ANA)["score"] == 8
        as_user(EVE, steal)
        log += until("graded 1 of 1")
        as_user(ANA, shared.submit, ANA, right)
        log += until("graded 1 of 1")

    assert f"It names {ANA}, but belongs to {EVE}." in log
    assert "Other users can enter" not in log
    assert (results(course, ANA)["score"], results(course, EVE)["score"]) == (10, 8)
    assert results(course, ANA)["confinement"] == "landlock"
    assert not list(course.root.glob("submitted/*/tiny/a.py"))
    as_user(ANA, check_receipts, ANA, 2)
    as_user(EVE, check_receipts, EVE, 1)


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    unit = (CHECKOUT / "docs" / "regretlab-watch.service").read_text()
    path = tmp_path / "regretlab-watch.service"
    path.write_text(unit.replace("/home/instructor/venv/bin", str(BIN)))

    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)

    assert (done.returncode, path.name in done.stderr) == (0, False), done.stderr
