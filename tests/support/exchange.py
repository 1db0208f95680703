"""A scratch exchange, with nbgrader's own exchange commands run in process."""

import json
import logging
import os
import secrets
from datetime import UTC, datetime, timedelta

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import notebook_hash
from traitlets.config import Config

from regretlab.classroom.config import load_config
from support.lms import set_due


class Lines(logging.Handler):
    def __init__(self):
        super().__init__()
        self.text = ""

    def emit(self, record):
        self.text += record.getMessage() + "\n"


def now(**offset):
    return datetime.now(UTC).replace(tzinfo=None) + timedelta(**offset)


def nbgrader(step, config, student="*", **options):
    """Run one of the exchange's commands on the tiny assignment, and return its log."""
    directory = CourseDirectory(config=config, assignment_id="tiny", student_id=student)
    log, lines = logging.Logger(step, logging.INFO), Lines()
    log.addHandler(lines)
    make = getattr(ExchangeFactory(config=config), step)
    authenticator = Authenticator(config=config)
    make(
        coursedir=directory, authenticator=authenticator, config=config, log=log, **options
    ).start()
    return lines.text


class Classroom:
    """The tiny course, released to an exchange in `folder`, where students' homes are too."""

    def __init__(self, course, folder, check_owner=False):
        self.course, self.folder = course, folder
        self.root = folder / "exchange"
        self.inbound = self.root / "regretlab" / "inbound"
        self.root.mkdir()
        self.configure(f"c.Exchange.root = {str(self.root)!r}")
        if not check_owner:
            self.configure("c.ExchangeCollect.check_owner = False")
        self.instructor("ReleaseAssignment")

    def configure(self, line):
        with self.course.config_file.open("a") as config:
            config.write(f"{line}\n")

    def set_due(self, due):
        set_due(self.course, due)

    def instructor(self, step, **options):
        return nbgrader(step, load_config(self.course), **options)

    def collect(self, **options):
        return self.instructor("Collect", **options)

    def collected(self, student, name="tiny.ipynb"):
        return (self.course.submitted(student, "tiny") / name).read_text()

    def as_student(self, student, step):
        """Students have the two settings that name the exchange, and nothing of regretlab."""
        home = self.folder / student
        exchange = {"root": self.root, "assignment_dir": home, "cache": home / ".cache"}
        config = Config({"CourseDirectory": {"course_id": "regretlab"}})
        config.Exchange = Config({key: str(path) for key, path in exchange.items()})
        return nbgrader(step, config, student)

    def submit(self, student, notebook, name="tiny.ipynb"):
        work = self.folder / student / "tiny"
        work.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(_text(notebook))
        self.as_student(student, "Submit")

    def fetch_feedback(self, student):
        """The pages of each of the student's submissions, oldest first."""
        self.as_student(student, "FetchFeedback")
        pages = sorted((self.folder / student).glob("tiny/feedback/*/*.html"))
        return [page.read_text() for page in pages]

    def drop(self, student, notebook="work", time=None, finished=True, zone="UTC"):
        """Write to inbound/ directly, as anyone may."""
        stamp = f"{time or now():%Y-%m-%d %H:%M:%S.%f} {zone}"
        folder = self.inbound / f"{student}+tiny+{stamp}+{secrets.token_urlsafe(9)}"
        folder.mkdir()
        (folder / "tiny.ipynb").write_text(_text(notebook))
        if finished:
            finish(folder)
        return folder

    def page_for(self, folder):
        secret = (folder / "submission_secret.txt").read_text()
        name = f"{notebook_hash(secret=secret, notebook_id='tiny')}.html"
        return (self.root / "regretlab" / "feedback" / name).read_text()


def finish(folder):
    (folder / "timestamp.txt").write_text(folder.name.split("+")[2])
    (folder / "submission_secret.txt").write_text(os.urandom(64).hex())
    folder.chmod(0o777)


def _text(notebook):
    return notebook if isinstance(notebook, str) else json.dumps(notebook)
