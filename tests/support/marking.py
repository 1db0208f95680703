"""Answers to mark, and marks made elsewhere."""

import base64
import io
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from PIL import Image

from regretlab.record.decisions import Marked
from regretlab.record.opening import changing, read
from regretlab.record.tasks import find_task
from support.courses import BIN, cell, gradebook

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"


def photo(colour, size=(300, 200)):
    picture = io.BytesIO()
    Image.new("RGB", size, colour).save(picture, "png")
    return picture.getvalue()


def with_photo(notebook, picture, question="why_centre"):
    """Attached under one name, so that a second photo changes none of the cell's text."""
    attached = {"image/png": base64.b64encode(picture).decode()}
    cell(notebook, question)["attachments"] = {"proof.png": attached}
    return notebook


def in_the_formgrader(course, student, grade_id, points):
    """What the formgrader's handler does with a score."""
    with gradebook(course) as book:
        grade = book.find_grade(grade_id, "tiny", "tiny", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


@dataclass
class RunningDesk:
    """`address` is the one that the command printed, with its token."""

    address: str
    process: subprocess.Popen

    @property
    def base(self):
        return self.address.partition("?")[0]


@contextmanager
def desk_server(course, port=0):
    """`regretlab desk` on loopback, with Jupyter's own files kept in the course."""
    home = course.state / "jupyter"
    with subprocess.Popen(
        [BIN / "regretlab", "desk", "--no-browser", f"--port={port}"],
        cwd=course.root,
        env={**os.environ, "JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield RunningDesk(process.stdout.readline().split()[-1], process)
        finally:
            process.kill()


def set_mark(course, assignment, student, task, points, comment=None, **details):
    """As `regretlab mark` does. `details` are more fields of the decision."""
    judgement = Marked(points=points, **details)
    if comment is not None:
        judgement.comment = comment
    with changing(course) as change:
        change.decide(_mark(change.record, assignment, student, task).decision(judgement))


def mark_of(course, student, task, assignment="tiny"):
    return _mark(read(course), assignment, student, task)


def _mark(record, assignment, student, task):
    found = find_task(record[assignment].tasks, assignment, task)
    return record.standing(assignment, student).mark(found)
