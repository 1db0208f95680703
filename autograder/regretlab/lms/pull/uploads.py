"""The attempts that Canvas lists, each once, and the folders in which they belong."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from regretkit.intake.folder import printable
from regretlab.lms.identity import name_and_number
from regretlab.lms.parcels import Entry, Parcel
from regretlab.lms.people import Person
from regretlab.lms.pull.api import Attachment, Attempt, CanvasSubmission, Group
from regretlab.lms.pull.session import Session, Withheld
from regretlab.record.decisions import CANVAS
from regretlab.record.facts import Assignment
from regretlab.record.versions import Version
from regretlab.times import in_utc, stamp


@dataclass
class CanvasUpload:
    """One attempt. Canvas gives each member of a group a copy, with a verdict of their own."""

    time: datetime
    parcel: Parcel
    has_lost_files: bool  # as it may for a student who has changed groups
    copies: dict[str, Attempt] = field(default_factory=dict)
    late_times: list[datetime | None] = field(default_factory=list)  # None for one who is on time
    group: str = ""  # by Canvas's number for it
    owners: list[str] = field(default_factory=list)

    @property
    def serial(self) -> int:
        return self.parcel.serial

    @property
    def is_late(self) -> bool:
        """A group has the longest of its members' extensions."""
        return bool(self.late_times) and all(self.late_times)

    @property
    def counted_time(self) -> datetime:
        """Where a teacher has set how late it is, the time that is that late."""
        return min(filter(None, self.late_times)) if self.is_late else self.time

    def version(self, assignment: Assignment, owner: str) -> Version | None:
        """From an earlier pull, or from a zip, which has no times."""
        own = [v for v in reversed(assignment.shelf(owner).versions) if v.source == CANVAS]
        timed = (v for v in own if v.origin == stamp(self.time) and self.serial in (0, v.serial))
        zipped = (
            version
            for version in own
            if not version.origin and version.serial == self.serial
            if {each.time for each in assignment.corrections(version) if each.by == CANVAS}
            <= {self.time, self.counted_time}
        )
        return next(timed, None) or next(zipped, None)


class Uploads:
    """`of` has each student's, oldest first. `folders` has each group's own, by its number."""

    def __init__(self, session: Session) -> None:
        self._session, self._all = session, dict[tuple[object, ...], CanvasUpload]()
        self.of: dict[str, list[CanvasUpload]] = defaultdict(list)
        self.folders: dict[str, str] = {}
        self.group_names: dict[str, str] = {}

    def __iter__(self) -> Iterator[CanvasUpload]:
        return iter(sorted(self._all.values(), key=lambda each: each.time))

    def add(self, student: str, person: Person, last: CanvasSubmission) -> None:
        older = (each for each in last.submission_history if each.submitted_at != last.submitted_at)
        for attempt in [*older, last]:
            if not attempt.submitted_at:
                continue
            parcel, time = self._parcel(person, attempt), in_utc(attempt.submitted_at)
            is_lost = attempt.submission_type == "online_upload" and not parcel.entries
            key = (time, attempt.body, attempt.url, *parcel.attachments, is_lost and student)
            if not (parcel.attachments or attempt.group_number):
                key += (student,)  # two students may type the same words in the same second
            upload = self._all.setdefault(key, CanvasUpload(time, parcel, is_lost))
            upload.copies[student] = attempt
            if attempt.late_policy_status == "late" and last.cached_due_date:
                time = in_utc(last.cached_due_date) + timedelta(seconds=attempt.seconds_late or 0)
            if not last.excused:
                upload.late_times.append(time if attempt.late else None)
            if attempt.group and attempt.group_number:
                self.group_names[attempt.group_number] = attempt.group.name or ""
            self.of[student].append(upload)

    def house(self, assignment: Assignment, groups: dict[str, str], today: list[Group]) -> None:
        """A group's work has one folder, so its marks stay with it whoever comes or goes.

        `groups` has the number of each student's present group.
        """
        self.group_names |= {str(each.id): each.name for each in today}
        self.folders = {a.id: owner for owner, a in assignment.accounts.items() if a.group}
        self._rejoin(assignment)
        self._find_groups(assignment, groups)
        of_group: dict[str, list[CanvasUpload]] = defaultdict(list)
        for upload in self:
            of_group[upload.group].append(upload)
        for upload in of_group.pop("", []):
            upload.owners = list(upload.copies)
        for group, uploads in of_group.items():
            folder = name_and_number(Person(group, self.group_names.get(group, "")))
            folder = self.folders.setdefault(group, folder)
            for upload in uploads:
                # Someone whose group has gone on without them keeps the work that they did.
                left = (s for s in upload.copies if self.of[s][-1] is upload is not uploads[-1])
                members = sorted({m for s in upload.copies for m in [s, *assignment.members(s)]})
                kept = (each for each in members if upload.version(assignment, each))
                upload.owners = list(dict.fromkeys([*kept, folder, *left]))

    def _rejoin(self, assignment: Assignment) -> None:
        """A copy that has lost its files is that of a known partner, from the same second."""
        for key, lost in [pair for pair in self._all.items() if pair[1].has_lost_files]:
            ((student, attempt),) = lost.copies.items()
            theirs = (u for each in assignment.members(student) for u in self.of.get(each, ()))
            if same := next((u for u in theirs if u.time == lost.time and u.serial), None):
                same.copies[student] = attempt
                same.late_times += lost.late_times
                self.of[student] = [same if each is lost else each for each in self.of[student]]
                del self._all[key]

    def _find_groups(self, assignment: Assignment, groups: dict[str, str]) -> None:
        sizes, last = Counter(groups.values()), dict[str, str]()
        on_record = {
            (version.origin, version.serial): group
            for group, folder in self.folders.items()
            for version in assignment.shelf(folder).versions
        }
        for upload in self:
            named = Counter(filter(None, (each.group_number for each in upload.copies.values())))
            inside = Counter(groups.get(student) for student in upload.copies)
            # Those who name the group, less those of its members who have no copy.
            support = {group: named[group] + inside[group] - sizes[group] for group in named}
            likeliest = max(support, key=support.__getitem__, default="")
            is_shared = len(upload.copies) > 1 or likeliest in map(last.get, upload.copies)
            upload.group = on_record.get((stamp(upload.time), upload.serial)) or (
                likeliest if is_shared or support.get(likeliest, 0) > 0 else ""
            )
            last |= dict.fromkeys(upload.copies, upload.group)
        for student, uploads in self.of.items():  # what they sent before they had a group
            for upload in uploads:
                upload.group = upload.group or last[student]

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
