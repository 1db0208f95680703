"""Commands run in this process, and the tiny assignment under other names."""

import csv
import io
import shlex
import shutil
from contextlib import chdir

from typer.testing import CliRunner

from regretlab.cli import app
from regretlab.record.opening import standings


def regretlab(course, command):
    """What it printed. A refusal raises RegretlabError."""
    with chdir(course.root):
        done = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def exported(course, options=""):
    """The rows of `regretlab export`."""
    regretlab(course, f"export {options} --to rows.csv")
    text = (course.root / "rows.csv").read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def copy_tiny(course, name):
    """Another built assignment, without the cost of building it."""
    shutil.copytree(course.suites / "tiny", course.suites / name)
    for folder in (course.source, course.release):
        shutil.copytree(folder("tiny"), folder(name))
        (folder(name) / "tiny.ipynb").rename(folder(name) / f"{name}.ipynb")


def write(course, name, text):
    (course.root / name).write_text(text, encoding="utf-8")


def scores(course, assignment="tiny"):
    """Each student's final mark, or None."""
    return {id_: each.score() for id_, each in standings(course, assignment).students.items()}


def waits(course, assignment="tiny"):
    """The students who are held, by reason."""
    return {w.reason: w.everyone for w in standings(course, assignment).waiting if w.holds}
