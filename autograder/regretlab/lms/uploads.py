"""Make a version of each attempt that Canvas lists, fetching only those that are not on record."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from multiprocessing.pool import ThreadPool

from regretkit.intake.folder import printable
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.intake.folder import Submission
from regretlab.limits import MB
from regretlab.lms.canvas_api import Attachment, Attempt
from regretlab.lms.canvas_session import Session, Withheld
from regretlab.lms.parcels import Entry, Parcel
from regretlab.lms.people import Person
from regretlab.record.decisions import CANVAS
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing
from regretlab.record.versions import Version, submission
from regretlab.times import in_utc, stamp

_AT_ONCE = 4  # downloads; Canvas throttles many more
_BATCH, _BATCH_BYTES = 40, 20 * MB  # what is held in memory, and lost if the pull is cut short


@dataclass
class Upload:
    """One attempt. Canvas gives each member of a group a copy."""

    attempt: Attempt
    time: datetime
    parcel: Parcel
    verdicts: dict[str, bool | None] = field(default_factory=dict)  # by owner; None if excused

    @property
    def serial(self) -> int:
        return max(self.parcel.attachments, default=0)

    @property
    def is_late(self) -> bool:
        """A group has the longest of its members' extensions."""
        verdicts = [late for late in self.verdicts.values() if late is not None]
        return bool(verdicts) and all(verdicts)

    def version(self, assignment: Assignment, owner: str) -> Version | None:
        """From an earlier pull, or from a zip, which has no times."""
        own = [v for v in reversed(assignment.shelf(owner).versions) if v.source == CANVAS]
        timed = (v for v in own if v.origin == stamp(self.time))
        zipped = (
            v
            for v in own
            if not v.origin and v.serial == self.serial
            if all(
                each.time == self.time for each in assignment.corrections(v) if each.by == CANVAS
            )
        )
        return next(timed, None) or next(zipped, None)


class Uploads:
    def __init__(self, session: Session) -> None:
        self._session, self._all = session, dict[tuple[object, ...], Upload]()
        self.of: dict[str, list[Upload]] = defaultdict(list)  # by owner, oldest first

    def __iter__(self) -> Iterator[Upload]:
        return iter(sorted(self._all.values(), key=lambda each: each.time))

    def add(self, owner: str, person: Person, attempt: Attempt, is_excused: bool) -> None:
        assert attempt.submitted_at
        parcel, time = self._parcel(person, attempt), in_utc(attempt.submitted_at)
        key = (time, attempt.body, attempt.url, *parcel.attachments)
        upload = self._all.setdefault(key, Upload(attempt, time, parcel))
        upload.verdicts[owner] = None if is_excused else attempt.late
        self.of[owner].append(upload)

    def bring_in(self, assignment: Assignment, progress: Callable[[int, int], None]) -> None:
        """Each batch is kept as it comes, and nobody who is marking waits for a download."""
        course, name, done = assignment.facts.course, assignment.name, 0
        wanted = [(each, owners) for each in self if (owners := _lacking(assignment, each))]
        with ThreadPool(_AT_ONCE) as pool:  # which Ctrl-C does not wait for
            for batch in _batches(wanted):
                kept = [(each, _on_record(assignment, each)) for each, _ in batch]
                fetched = []
                for files in pool.imap(lambda pair: _files(course, *pair), kept):
                    fetched.append(files)
                    progress(done := done + 1, len(wanted))
                with changing(course) as change:
                    change.copies_at_once = False
                    for (upload, owners), files in zip(batch, fetched, strict=True):
                        for owner in owners if files else ():
                            _receive(change.record[name], upload, Submission(owner, files))
                    change.record[name].inbox.flush()

    def _parcel(self, person: Person, attempt: Attempt) -> Parcel:
        """Named as in Canvas's zip. A link's attachment is only Canvas's picture of the page."""
        parcel = Parcel(person)
        if attempt.submission_type == "online_upload":
            for file in attempt.attachments:
                parcel.attachments[file.id] = name = _as_in_zip(file.display_name)
                read = partial(self._read, file)
                parcel.entries.append(Entry(name, f"{name} of {person}", file.size or 0, read))
        elif typed := attempt.body or html.escape(attempt.url or ""):
            name, page = (
                "text.html" if attempt.body else "link.html",
                typed.encode(errors="replace"),
            )
            parcel.entries.append(Entry(name, f"{name} of {person}", len(page), lambda _: page))
        return parcel

    def _read(self, file: Attachment, most: int) -> bytes:
        if not file.url or file.size is None:
            raise Withheld
        return self._session.download(file.url, file.size, most or file.size)


def _as_in_zip(name: str) -> str:
    return re.sub(r'[\0/\\:*?"<>|]+', "_", unicodedata.normalize("NFC", printable(name)))


def _lacking(assignment: Assignment, upload: Upload) -> list[str]:
    """Those who have no version of it, or only one that Canvas then had as late."""
    versions = {owner: upload.version(assignment, owner) for owner in upload.verdicts}
    return [owner for owner, v in versions.items() if not v or (v.late and not upload.is_late)]


def _on_record(assignment: Assignment, upload: Upload) -> Version | None:
    versions = (upload.version(assignment, owner) for owner in upload.verdicts)
    return next(filter(None, versions), None)


def _batches(wanted: list[tuple[Upload, list[str]]]) -> Iterator[list[tuple[Upload, list[str]]]]:
    batch: list[tuple[Upload, list[str]]] = []
    for each in wanted:
        batch.append(each)
        size = sum(entry.size for upload, _ in batch for entry in upload.parcel.entries)
        if len(batch) == _BATCH or size > _BATCH_BYTES or each is wanted[-1]:
            yield batch
            batch = []


def _files(course: Course, upload: Upload, kept: Version | None) -> dict[str, bytes]:
    """Empty if Canvas withholds them, as it may from a student who has changed groups."""
    if kept:
        return submission(course, kept).files
    try:
        if upload.attempt.submission_type == "online_upload" and not upload.parcel.entries:
            raise Withheld
        return upload.parcel.files(course.limits)
    except Withheld:
        return {}


def _receive(assignment: Assignment, upload: Upload, work: Submission) -> None:
    work.files = work.files | {TIMESTAMP_FILE: stamp(upload.time).encode()}
    # If only Canvas's verdict has changed, a time that a person has corrected still holds.
    same = {"moment": old.moment} if (old := upload.version(assignment, work.student)) else {}
    details = {"serial": upload.serial, "late": upload.is_late, "origin": stamp(upload.time)}
    assignment.inbox.receive(work, CANVAS, **details, **same)
