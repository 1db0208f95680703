"""submitted/ is an inbox: a changed folder is a new version, and a removed one withdraws it."""

import os
import shutil
import time
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from regretkit.intake.folder import MAX_ENTRIES, is_clutter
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
    shelves_folder,
    submission,
)

_MOST_UNKEPT = 20 * MB
_SETTLED_NS = 2 * 10**9  # a file system's clock may be this coarse
_is_clutter = lru_cache(maxsize=1000)(is_clutter)  # every student has the same names
Folders = dict[str, os.DirEntry[str]]  # what lies in submitted/, by the id that it names


class Inbox:
    """One assignment's. With `keeping`, what it notices is stored; hold the marks' lock then."""

    def __init__(
        self, course: Course, assignment: str, folders: Folders, now: datetime, keeping: bool
    ) -> None:
        self._course, self._assignment, self._folders, self._now = course, assignment, folders, now
        self._keeping, self._limits = keeping, course.limits
        self._limits_shown = repr(self._limits)
        self._shelves: dict[str, Shelf] = {}
        self._unsaved: dict[str, Shelf] = {}
        self._unkept: set[bytes] = set()

    @cached_property
    def on_record(self) -> set[str]:
        names = (e.name for e in visible_entries(shelves_folder(self._course, self._assignment)))
        return {name.removesuffix(".json") for name in names if name.endswith(".json")}

    def has(self, owner: str) -> bool:
        """Whether they have work on record, or a folder."""
        return owner in self.on_record or bool(self._folder(owner))

    @cached_property
    def owners(self) -> list[str]:
        return sorted(filter(self.has, self.on_record.union(self._folders)))

    def shelf(self, owner: str) -> Shelf:
        if owner not in self._shelves and self._read(owner) and self._keeping:
            self.keep([owner])
        return self._shelves[owner]

    def peek(self, owner: str) -> Shelf:
        """Without a look into their folder."""
        return self._shelves.get(owner) or Shelf.load(self._course, self._assignment, owner)

    def keep(self, owners: Iterable[str]) -> None:
        """Store what is in their folders. Many files at once share their waits for the disk."""
        for owner in [*owners, *self._gone.difference(self._shelves)]:
            is_new = owner not in self._shelves and self._read(owner)
            if is_new and sum(map(len, self._unkept)) > _MOST_UNKEPT:
                self.flush()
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

    @cached_property
    def _gone(self) -> set[str]:
        """They are noted together: one at a time, the last of many would pass for withdrawals."""
        return {owner for owner in self.on_record if not self._folder(owner)}

    def _folder(self, owner: str) -> str:
        path = f"{self._folders[owner].path}/{self._assignment}" if owner in self._folders else ""
        return path if path and os.path.lexists(path) else ""

    def _read(self, owner: str) -> bool:
        """Whether the folder holds another version than it did."""
        shelf = self._shelves[owner] = Shelf.load(self._course, self._assignment, owner)
        inbox, signature = shelf.inbox, shelf.signature
        self._notice(shelf)
        if (shelf.inbox, shelf.signature) != (inbox, signature):
            self._unsaved[owner] = shelf
        return shelf.inbox != inbox

    def _notice(self, shelf: Shelf) -> None:
        work, signature = Submission(shelf.owner), ""
        if path := self._folder(shelf.owner):
            signature = self._signature(path)
            if signature and signature == shelf.signature:
                return
            work = read_submission(folder := Path(path), shelf.owner, self._limits)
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
            self._unkept.update(work.files.values())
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
        return len(self._gone.intersection(held)) > max(1, len(held) / 2)

    def _signature(self, folder: str) -> str:
        """Empty while a change could still go unnoticed."""
        seen, folders = [self._limits_shown], [folder]
        recent = time.time_ns() - _SETTLED_NS
        try:
            while folders and len(seen) <= MAX_ENTRIES:
                with os.scandir(folders.pop()) as listing:
                    for entry in (entry for entry in listing if not _is_clutter(entry.name)):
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
