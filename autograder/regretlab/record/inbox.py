"""submitted/ is an inbox: a changed folder is a new version, and a removed one withdraws it."""

import os
import shutil
import time
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from regretkit.intake.folder import MAX_ENTRIES, is_clutter, printable
from regretlab import times
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.files import digest, side_by_side, visible_entries, write_folder
from regretlab.intake.folder import Submission, read_submission
from regretlab.limits import MB
from regretlab.record import store
from regretlab.record.versions import (
    BY_HAND,
    Shelf,
    Source,
    Version,
    addresses,
    content_of,
    keep_files,
    shelves_folder,
    submission,
)

_MOST_UNKEPT = 20 * MB
_SETTLED_NS = 2 * 10**9  # a file system's clock may be this coarse


class Inbox:
    """One assignment's. With `keeping`, what it notices is stored; hold the marks' lock then."""

    def __init__(self, course: Course, assignment: str, now: datetime, keeping: bool) -> None:
        self._course, self._assignment, self._now = course, assignment, now
        self._keeping, self._limits = keeping, course.limits
        self._shelves: dict[str, Shelf] = {}
        self._unsaved: dict[str, Shelf] = {}
        self._unkept: set[bytes] = set()

    @cached_property
    def _folders(self) -> dict[str, str]:
        entries = visible_entries(self._course.root / "submitted")
        paths = {printable(each.name): f"{each.path}/{self._assignment}" for each in entries}
        return {owner: path for owner, path in paths.items() if os.path.lexists(path)}

    @cached_property
    def owners(self) -> list[str]:
        """Those with a folder, or with work on record."""
        names = (e.name for e in visible_entries(shelves_folder(self._course, self._assignment)))
        kept = (name.removesuffix(".json") for name in names if name.endswith(".json"))
        return sorted({*self._folders, *kept})

    def shelf(self, owner: str) -> Shelf:
        if owner not in self._shelves:
            shelf = self._shelves[owner] = Shelf.load(self._course, self._assignment, owner)
            inbox, signature = shelf.inbox, shelf.signature
            self._notice(shelf)
            if self._keeping and shelf.inbox != inbox:
                shelf.save(self._course)
            elif shelf.signature != signature:
                self._unsaved[owner] = shelf
        return self._shelves[owner]

    def keep_all(self) -> None:
        for owner in self.owners:
            self.shelf(owner)
        self.flush()

    def receive(self, work: Submission, source: Source, **details: Any) -> Version:
        """A version from elsewhere. It is stored with the change, but not put in the folder."""
        shelf = self.shelf(work.student)
        version, self._unsaved[shelf.owner] = shelf.add(work, times.now(), source, **details), shelf
        self._unkept.update(work.files.values())
        if sum(map(len, self._unkept)) > _MOST_UNKEPT:
            self.flush()
        return version

    def flush(self) -> None:
        """Files go first, so that no version lacks them."""
        side_by_side(lambda content: store.keep(self._course, content), self._unkept)
        side_by_side(lambda shelf: shelf.save(self._course), self._unsaved.values())
        self._unkept, self._unsaved = set(), {}

    def reinstate(self, version: Version) -> None:
        shelf = self.shelf(version.owner)
        if version.number in shelf.withdrawn:
            shelf.reinstate(version)
            self._unsaved[shelf.owner] = shelf
            self.flush()

    def withdraw(self, owner: str) -> None:
        shelf = self.shelf(owner)
        shelf.withdrawn = [each.number for each in shelf.versions]
        shelf.save(self._course)

    def place(self, version: Version) -> None:
        """Put a version into its owner's folder. What is there has been kept."""
        course, shelf = self._course, self.shelf(version.owner)
        folder, there = course.submitted(version.owner, self._assignment), shelf.in_inbox
        self.reinstate(version)
        if there == version or not version.is_whole:
            return
        files = submission(course, version).files
        if shelf.inbox or shelf.signature:  # if this is cut short, nothing was withdrawn
            shelf.inbox, shelf.signature = 0, ""
            shelf.save(course)
        if os.path.lexists(folder) and not _holds_only(folder, there):
            parent = course.record / "set-aside" / self._assignment / version.owner
            aside = next(parent / str(n) for n in count(1) if not os.path.lexists(parent / str(n)))
            parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, aside)
        write_folder(folder, files)
        shelf.inbox = version.number
        shelf.save(course)

    def _notice(self, shelf: Shelf) -> None:
        work, signature = Submission(shelf.owner), ""
        if path := self._folders.get(shelf.owner):
            signature = self._signature(folder := Path(path))
            if signature and signature == shelf.signature:
                return
            work = read_submission(folder, shelf.owner, self._limits)
            if folder.parent.name != shelf.owner:
                work.refusal = "The name of its folder is not in UTF-8. Rename it."
        there, shelf.signature = shelf.in_inbox, signature
        if work.files.keys() - {TIMESTAMP_FILE, SECRET_FILE} or work.notes or work.refusal:
            shelf.inbox = self._version_of(work, shelf).number
        elif there:
            shelf.inbox = 0
            if not self._many_are_gone:
                shelf.withdrawn += [v.number for v in shelf.live if v.content == there.content]
        elif not shelf.versions:
            shelf.signature = ""

    def _version_of(self, work: Submission, shelf: Shelf) -> Version:
        there, files, content = shelf.in_inbox, addresses(work), content_of(work)
        same = [each for each in shelf.versions if (each.content, each.files) == (content, files)]
        if there and there in same:
            return there
        if same and not there:
            shelf.reinstate(same[-1])
            return same[-1]
        if self._keeping:
            keep_files(self._course, work)
        # Work that a person has repaired, or put back, was handed in when the original was.
        stamp = files.get(TIMESTAMP_FILE)
        repaired = there if there and stamp and stamp == there.files.get(TIMESTAMP_FILE) else None
        details: dict[str, Any] = {"serial": there.serial if there else 0}
        if original := same[-1] if same else repaired:
            kept = ("stamp", "claimed", "late")
            details |= {name: getattr(original, name) for name in kept}
            details["repairs"] = original.number
        return shelf.add(work, self._now, BY_HAND, **details)

    @cached_property
    def _many_are_gone(self) -> bool:
        """That is a lost disk or a slip of the hand, more likely than so many withdrawals."""
        if not (self._course.root / "submitted").exists():
            return True
        shelves = (Shelf.load(self._course, self._assignment, owner) for owner in self.owners)
        held = [shelf.owner for shelf in shelves if shelf.inbox]
        return sum(owner not in self._folders for owner in held) > max(1, len(held) / 2)

    def _signature(self, folder: Path) -> str:
        """Empty while a change could still go unnoticed."""
        seen, folders = [repr(self._limits)], [str(folder)]
        recent = time.time_ns() - _SETTLED_NS
        try:
            while folders and len(seen) <= MAX_ENTRIES:
                with os.scandir(folders.pop()) as listing:
                    for entry in (entry for entry in listing if not is_clutter(entry.name)):
                        status = entry.stat(follow_symlinks=False)
                        if status.st_ctime_ns > recent:
                            return ""
                        seen.append(f"{status.st_ino} {status.st_size} {status.st_ctime_ns}")
                        folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        except OSError:
            return ""
        return digest((line, b"") for line in seen)[:24]


def _holds_only(folder: Path, version: Version | None) -> bool:
    """Hidden files, and those past a limit, are in no version."""
    if folder.is_symlink() or not folder.is_dir():
        return False
    there = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir()}
    return there <= {*(version.files if version else ()), TIMESTAMP_FILE, SECRET_FILE}
