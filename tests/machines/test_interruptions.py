"""Each command that writes is cut off at seeded points, and the next run must finish the job.

The course lies at a path that would break a glob or a database URL.
"""

import io
import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import traceback
from contextlib import closing
from datetime import timedelta

import pytest

from regretlab import cli
from regretlab.files import tree
from regretlab.grading.batch import grade_assignment
from regretlab.lms.importing import import_download
from regretlab.record import backups
from regretlab.record.gradebook import Gradebook
from regretlab.record.opening import read
from regretlab.record.versions import Shelf, content_of, submission
from support.canvas_site import CanvasSite
from support.courses import copy_course, solved, submit
from support.exchange import Classroom
from support.lms import CANVAS, DUE, set_due, write_sheet, write_zip
from support.marking import HALF_RIGHT, set_mark
from support.quizzes import ask_about_code
from support.term import write

pytestmark = pytest.mark.slow
CUTS = int(os.environ.get("REGRETLAB_CUTS", 2))  # of each kind, for each command
PLACE = "RL [spring] 50%25 done? $HOME::é"
COMMANDS = [
    "grade tiny --jobs 1",
    "watch --once --jobs 1",
    "build tiny",
    "new extra",
    "new-term ../next",
    "handout tiny",
    "solutions tiny",
    "gradescope tiny",
    "import tiny again.zip --sheet canvas.csv",
    "pull tiny",
    "roster canvas.csv",
    "groups tiny groups.csv",
    "extend tiny wli --days 2",
    "due tiny 2026-03-09 17:00",
    "accept tiny ana 1",
    "accept tiny --waiting two-versions --as old",
    "mark tiny wli why_centre 4",
    "feedback tiny --zip --partial",
    "report tiny",
    "quiz quiz1 --on tiny",
    "record exam marks.csv --out-of 5",
    "export tiny --sheet canvas.csv",
    "restore",
]
_CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink", "sqlite3.connect"}
_MARKS = """
    select student_id, cell_id, auto_score, manual_score, needs_manual_grade, extension from grade
    join submitted_notebook n on n.id = grade.notebook_id
    join submitted_assignment a on a.id = n.assignment_id order by 1, 2
"""


@pytest.fixture(scope="module")
def site():
    with CanvasSite() as site:
        yield site


@pytest.fixture(scope="module")
def in_mid_term(tiny_original, tmp_path_factory, site):
    """Three students are graded, one is marked, and more work waits in each place."""
    folder = tmp_path_factory.mktemp("term")
    course = copy_course(tiny_original.root, folder / "course")
    work, draft = json.dumps(solved(course)), json.dumps(solved(course, average=HALF_RIGHT))
    first = {"núñezana_101_1_tiny.ipynb": draft, "liwei_LATE_103_2_tiny.ipynb": work}
    second = {"núñezana_101_3_tiny.ipynb": work}
    again = {"núñezana_101_5_tiny.ipynb": work + "\n", "liwei_104_4_tiny.ipynb": work}
    set_due(course)
    sheet = write_sheet(course.root / "canvas.csv", CANVAS)
    write_sheet(course.root / "groups.csv", "student,group\nana,1\nbo,1\n")
    write_sheet(course.root / "marks.csv", "student,mark\nana,4\n")
    ask_about_code(course)
    write_zip(course.root / "again.zip", again)
    for entries in (first, second):
        import_download(course, "tiny", write_zip(folder / "all.zip", entries), sheet)
        grade_assignment(course, "tiny", jobs=1)
    for text in (draft, work):  # with no times, so one waits
        entries = {"Cy Rao_7_assignsubmission_file/tiny.ipynb": text}
        import_download(course, "tiny", write_zip(folder / "all.zip", entries))
    grade_assignment(course, "tiny", jobs=1)
    set_mark(course, "tiny", "ana", "why_centre", 3.5)
    submit(course, "newcomer", solved(course))
    tiny = site.assignment("Tiny", DUE, groups={"Red": [102, 104]})
    for number, login in enumerate(["ana", "bo", "wli", "wli2"], start=101):
        site.enrol(number, login, login)
        tiny.submit(
            number, {"tiny.ipynb": (work + " " * number).encode()}, DUE + timedelta(number - 102)
        )
    write(course, "regretlab.toml", f'[canvas]\nsite = "{site.url}"\ncourse = {site.course_id}')
    (course.root / ".gitignore").touch()
    return course


def fresh(original, folder, command):
    shutil.rmtree(folder, ignore_errors=True)
    course = copy_course(original.root, folder / PLACE)
    if command == "restore":
        (course.root / "gradebook.db").write_text("damaged")
    elif command.startswith("watch"):
        room = Classroom(course, folder)
        room.configure("c.ExchangeCollect.check_time = False")
        room.drop("ana", solved(course), DUE.replace(year=2027))
    return course


def regretlab(course, command, at=-1, cut=None):
    """Run it in a fork, calling `cut` before its change number `at`. Returns (status, changes)."""
    changes = multiprocessing.Value("i", 0, lock=False)

    def change(*_):
        changes.value += 1
        if changes.value == at:
            cut()

    def audit(name, arguments):
        if name in _CHANGES or (name == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            path = arguments[0]
            if not str(path).endswith((".lock", "/.regretlab")):
                change()

    def sql(book, statement, *values, run=Gradebook.sql):
        if statement == "commit":
            change()
        return run(book, statement, *values)

    def main():
        os.chdir(course.root)
        os.environ["JUPYTER_DATA_DIR"] = str(course.root.parents[1] / "jupyter")
        os.environ["PYTHONDONTWRITEBYTECODE"], sys.dont_write_bytecode = "1", True
        sys.argv, sys.stdout = ["regretlab", *command.split()], io.StringIO()
        sys.stderr = io.StringIO() if cut else sys.stderr
        Gradebook.sql = sql
        sys.addaudithook(audit)
        try:
            cli.main()
        except Exception:
            resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
            os.write(2, traceback.format_exc().encode())
            os._exit(70)  # a traceback, where there should be one line

    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    child.join(600)
    child.kill()
    return child.exitcode, changes.value


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    """From now on a write is cut short, and then fails."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, resource.RLIM_INFINITY))


def state(course):
    """What a user has afterwards. Files that hold times, paths or secrets count by name."""
    varying = (".html", ".zip", "results.json", "secret.txt", "gradebook.db", "config.py")
    files = {
        name: name.endswith(varying) or "/feedback/" in name or content
        for name, content in tree(course.root.parent).items()
        if not name.startswith(("exchange/", f"{PLACE}/record/")) and "set-aside" not in name
    }
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        marks = database.execute(_MARKS).fetchall()
        students = sorted(database.execute("select id, last_name from student"))
    assert not backups.fault(course, course.root / "gradebook.db", thoroughly=True)
    return files | {"marks": marks, "students": students, "standings": standings(course)}


def standings(course):
    """Every version that is on record must also come whole out of the store."""
    record = read(course)
    for owner in record["tiny"].owners:
        for version in Shelf.load(course, "tiny", owner).versions:
            assert content_of(submission(course, version)) == version.content
    return {
        student: (
            *(each.summary, each.waits, each.due, each.time, each.partners, each.working),
            [(version.key, version == each.version) for version in each.work.versions],
        )
        for student, each in record.standings("tiny").students.items()
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_the_next_run_finishes_the_job(in_mid_term, tmp_path, monkeypatch, command):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.setenv("CANVAS_TOKEN", CanvasSite.token)
    course = fresh(in_mid_term, tmp_path / "home", command)
    status, changes = regretlab(course, command)
    assert status == 0 and changes
    assert not list(course.root.rglob("*.pyc"))  # which a full disk could cut short
    expected, points = state(course), random.Random(command)

    for cut, statuses in ((kill, (0, -signal.SIGKILL)), (fill_the_disk, (0, 1))):
        for at in points.sample(range(1, changes + 1), min(CUTS, changes)):
            course = fresh(in_mid_term, tmp_path / "home", command)
            status = regretlab(course, command, at, cut)[0]
            assert status in statuses, (cut, at)
            # These two refuse to run again if the cut came after their last change.
            once = command == "new extra" or "--waiting" in command
            assert status == 0 or regretlab(course, command)[0] == 0 or once
            assert state(course) == expected, (cut, at)
