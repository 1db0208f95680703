"""Every version of one owner's work on one assignment, and what the grader made of each.

An owner is the id under which work lies: a student's, a second one of theirs, or a group's.
"""

import re
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from regretlab import stored
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.files import digest
from regretlab.intake.folder import Submission
from regretlab.record import store
from regretlab.record.decisions import CANVAS
from regretlab.result.record import Status

Source = Literal["submitted/", "the exchange", "Canvas", "Moodle"]
BY_HAND: Source = "submitted/"
BY_NBGRADER = "nbgrader"  # the `suite_hash` of a result that came with an adopted course


class Version(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    owner: str
    number: int
    content: str  # a fingerprint of the work, without its time
    files: dict[str, str]  # each one's address in the store
    seen: datetime  # when it came into the record
    source: Source
    stamp: str = ""  # its time, as that was written
    moment: str = ""  # names that time for a correction
    origin: str = ""  # its folder in the exchange, or its time as the LMS itself gave it
    claimed: datetime | None = None  # the time that it gave, if that was not believed
    serial: int = 0  # Canvas's number for its last file
    late: bool | None = None  # Canvas's verdict
    draft: bool = False
    repairs: int = 0  # the version whose time it has, if it is that one changed by hand
    notes: list[str] = []
    refusal: str = ""

    @property
    def key(self) -> str:
        return f"{self.owner}/{self.number}/{self.content[:8]}"

    def has_the_work_of(self, other: "Version") -> bool:
        """Canvas calls a second hw1.ipynb hw1-1.ipynb."""

        def files(version: Version) -> list[tuple[str, str]]:
            own = (item for item in version.files.items() if item[0] != TIMESTAMP_FILE)
            return sorted((re.sub(r"-[0-9]+(?=\.|$)", "", name), kept) for name, kept in own)

        in_canvas = self.source == other.source == CANVAS
        return self.content == other.content or (in_canvas and files(self) == files(other))

    @property
    def is_kept(self) -> bool:
        """Not so for work that an earlier release graded, and whose files were gone by then."""
        return bool(self.files or self.notes or self.refusal)

    @property
    def is_whole(self) -> bool:
        return bool(self.files) and not (self.notes or self.refusal)


class Found(msgspec.Struct, omit_defaults=True):
    """What the grader found for one task."""

    answer: str  # its fingerprint
    auto: float | None = None  # None if only a person can mark it
    blank: bool = False
    missing: bool = False  # the notebook has no cell for it
    review: list[str] = []
    reworded: bool = False  # it may answer another wording of the question
    likeness: str = ""  # shared by wrong answers that behave alike
    loose: dict[str, str] = {}  # what else could be its answer: each piece's label, by its id


class Outcome(msgspec.Struct, kw_only=True, omit_defaults=True):
    """As much of a result as a standing needs. The whole of it is in the store."""

    status: Status
    tasks: dict[str, Found] = {}  # by NOTEBOOK/NAME
    cause: str = ""
    basis: str = ""  # the course's part in the marks: see dependencies.py
    suite_hash: str = ""
    confinement: str = ""
    result: str = ""
    files: dict[str, str] = {}
    # nbgrader's late penalties by notebook, if it graded this work, and the deadline they were for.
    penalties: dict[str, float] = {}
    penalised_from: datetime | None = None


class Shelf(msgspec.Struct, omit_defaults=True):
    assignment: str
    owner: str
    versions: list[Version] = []
    outcomes: dict[str, Outcome] = {}  # the latest for each content
    withdrawn: list[int] = []
    inbox: int = 0  # the version in submitted/, if there is one
    signature: str = ""  # of that folder, so that it need not be read again

    @classmethod
    def load(cls, course: Course, assignment: str, owner: str) -> "Shelf":
        shelf = stored.read(_path(course, assignment, owner), cls)
        return shelf if shelf and shelf.owner == owner else cls(assignment, owner)

    def save(self, course: Course) -> None:
        """Hold the marks' lock from loading until now."""
        stored.write(_path(course, self.assignment, self.owner), self, durable=True)

    @property
    def live(self) -> list[Version]:
        return [each for each in self.versions if each.number not in self.withdrawn]

    @property
    def in_inbox(self) -> Version | None:
        return self.versions[self.inbox - 1] if self.inbox else None

    def add(self, work: Submission, seen: datetime, source: Source, **details: Any) -> Version:
        """The caller keeps its files in the store before saving."""
        content, number = content_of(work), len(self.versions) + 1
        version = Version(
            **{"stamp": work.timestamp, "moment": f"{number}/{content[:8]}", **details},
            owner=self.owner,
            number=number,
            content=content,
            files=addresses(work),
            seen=seen,
            source=source,
            notes=work.notes,
            refusal=work.refusal,
        )
        self.versions.append(version)
        return version

    def reinstate(self, version: Version) -> None:
        self.withdrawn = [number for number in self.withdrawn if number != version.number]


def shelves_folder(course: Course, assignment: str) -> Path:
    return course.record / "work" / assignment


def addresses(work: Submission) -> dict[str, str]:
    return {name: store.address(content) for name, content in work.files.items()}


def content_of(work: Submission) -> str:
    own = [item for item in work.files.items() if item[0] not in (TIMESTAMP_FILE, SECRET_FILE)]
    remarks = "".join([work.refusal, *work.notes]).encode()
    return digest([*own, ("", remarks)] if remarks else own)


def keep_files(course: Course, work: Submission) -> None:
    for content in work.files.values():
        store.keep(course, content)


def submission(course: Course, version: Version) -> Submission:
    files = {name: store.fetch(course, kept) for name, kept in version.files.items()}
    return Submission(version.owner, files, list(version.notes), version.refusal)


def _path(course: Course, assignment: str, owner: str) -> Path:
    return shelves_folder(course, assignment) / f"{owner}.json"
