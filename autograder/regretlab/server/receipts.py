"""The page that a student gets for each submission. Nothing from a hidden test may reach it."""

import hashlib
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Literal

from regretkit.reading.layout import Layout
from regretkit.reading.loose import may_be_in
from regretlab.classroom.exchange import feedback_name
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE
from regretlab.intake.folder import Submission
from regretlab.pages.templating import render
from regretlab.result.record import ExerciseResult, Result, Review
from regretlab.server.inbound import Address, opened

_MARK = b"<!-- regretlab receipt -->\n"

State = Literal["checked", "unchecked", "unusable", "passed over", "refused"]


@dataclass
class File:
    name: str
    size: int
    sha256: str


@dataclass
class Receipt:
    """`redated` says that `time` is the time of arrival, and not the one that was claimed."""

    assignment: str
    state: State
    student: str = ""
    time: datetime | None = None
    due: datetime | None = None
    zone: tzinfo = UTC
    redated: bool = False
    notes: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    exercises: list[ExerciseResult] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    blank: dict[str, str] = field(default_factory=dict)  # each such question's title, by its name
    advice: dict[str, str] = field(default_factory=dict)  # where else an answer may be, by task

    def list_files(self, submission: Submission) -> None:
        self.files = [
            File(name, len(content), hashlib.sha256(content).hexdigest())
            for name, content in submission.files.items()
            if name not in (TIMESTAMP_FILE, SECRET_FILE)
        ]

    def add_public_run(self, result: Result, layouts: list[Layout]) -> None:
        """Never a full run's result: there the student's code has seen hidden inputs."""
        if result.status == "error":
            return  # the grader's own fault may quote the suite
        self.state = "checked" if result.status == "graded" else "unusable"
        self.notes = [*self.notes, *result.notes]
        self.exercises = result.exercises if result.status == "graded" else []
        self.review = result.review
        blank = {(each.notebook, each.name) for each in result.written if not each.digest}
        self.advice = {task: may_be_in(labels) for task, labels in result.elsewhere.items()}
        self.blank = {
            slot.name: layout.title(slot)
            for layout in layouts
            for slot in layout.having("written")
            if (layout.name, slot.name) in blank and slot.points
        }


def deliver(feedback: int, address: Address, receipt: Receipt) -> None:
    """Leave the receipt for `nbgrader fetch_feedback`, unless released feedback is there."""
    page = _MARK + render("receipt.html", receipt=receipt).encode()
    for notebook in address.notebooks:
        name = feedback_name(address.secret, notebook)
        # Written in place: release_feedback renames its page over this one, and so wins any race.
        try:
            with opened(name, feedback, os.O_RDWR | os.O_CREAT) as descriptor:
                if _MARK.startswith(os.pread(descriptor, len(_MARK), 0)):
                    os.fchmod(descriptor, 0o644)
                    with os.fdopen(descriptor, "wb", closefd=False) as file:
                        file.write(page)
                        file.truncate()
        except PermissionError:
            if not os.access(name, os.F_OK, dir_fd=feedback):  # released pages may be read-only
                raise
