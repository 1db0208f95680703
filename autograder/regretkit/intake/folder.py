"""Read a submission's folder into memory, trusting none of it."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from regretkit.intake.sizes import MB, Sizes
from regretkit.reading.cells import is_notebook
from regretkit.reading.pictures import how_to_shrink

TIMESTAMP_FILE = "timestamp.txt"
SECRET_FILE = "submission_secret.txt"
_CLUTTER = {"__MACOSX", "__pycache__", "regretkit", "feedback", "site-packages", "node_modules"}
MAX_ENTRIES = 100_000  # a zipped .venv has some 20,000
_MAX_DEPTH = 8
_LEAVE_OUT = "Leave out large data, and folders such as .git and .venv."
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Refused(Exception):
    """The submission is past a limit. The message names it."""


class Allowance:
    """Counts files and bytes against the limits, for a folder and for the zips in it.

    Folders and clutter are only entries: they cost no more than it takes to list them.
    """

    def __init__(self, limits: Sizes, notes: list[str]) -> None:
        self._limits, self._notes = limits, notes
        self._entries = self._files = self._bytes = 0
        self._largest: list[tuple[int, str]] = []

    def count_entries(self, entries: int) -> None:
        self._entries += entries
        if self._entries > MAX_ENTRIES:
            raise Refused(
                f"The submission has more than the limit of {MAX_ENTRIES:,} entries, counting "
                f"folders and hidden files. {_LEAVE_OUT} Then submit it again."
            )

    def names_in(self, listing: Iterable[os.DirEntry[str]]) -> list[str]:
        names = [entry.name for entry in islice(listing, MAX_ENTRIES + 1)]
        self.count_entries(len(names))
        return sorted(names)

    def count(self) -> None:
        self._files += 1
        if self._files > self._limits.files:
            raise Refused(
                f"The submission has more than the limit of {self._limits.files:g} files."
            )

    def admits(self, name: str, size: int, start: Callable[[int], bytes]) -> bool:
        """`start` reads the file's first bytes, so that a refusal can say what fills it."""
        if size > self._limits.file_mb * MB:
            problem = f"{name} is larger than the limit of {self._limits.file_mb:g} MB for a file"
            if is_zip(name):
                raise Refused(f"{problem}. {_LEAVE_OUT} Then submit it again.")
            if is_notebook(name):
                seen = start(int(self._limits.file_mb * MB))
                raise Refused(f"{problem}. {how_to_shrink(seen)} Then submit it again.")
            self._notes.append(f"{problem}, and was ignored.")
            return False
        self._bytes += size
        self._largest = sorted([*self._largest, (size, name)], reverse=True)[:3]
        if self._bytes > self._limits.submission_mb * MB:
            limit = self._limits.submission_mb
            largest = ", ".join(f"{name} ({size / MB:.3g} MB)" for size, name in self._largest)
            raise Refused(
                f"The submission is larger than the limit of {limit:g} MB in all. "
                f"Its large files include {largest}."
            )
        return True


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_clutter(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return len(parts) > _MAX_DEPTH or any(p.startswith(".") or p in _CLUTTER for p in parts)


def printable(name: str) -> str:
    """A file name as text, even if its bytes are not UTF-8."""
    return name.encode(errors="replace").decode()


def file_name(name: str) -> str:
    """As `printable`, and with nothing that breaks a line or steers a terminal."""
    return _CONTROL.sub("?", printable(name))


def read_folder(
    folder: Path,
    allowance: Allowance,
    notes: list[str],
    follow_links: bool = False,
    prefix: str = "",
) -> dict[str, bytes]:
    """Raises Refused or OSError. `prefix` starts each name."""
    files: dict[str, bytes] = {}
    with os.scandir(folder) as listing:
        entries = allowance.names_in(listing)
    for entry in entries:
        name = prefix + file_name(entry)
        if is_clutter(name):
            continue
        path = folder / entry
        path = path.resolve() if follow_links and path.exists() else path
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            files |= read_folder(path, allowance, notes, follow_links, f"{name}/")
            continue
        allowance.count()
        if not stat.S_ISREG(status.st_mode):
            notes.append(f"{name} is a link or a special file, and was ignored.")
        elif allowance.admits(name, status.st_size, partial(first_bytes, path)):
            files[name] = first_bytes(path, status.st_size)
    return files


def first_bytes(path: Path, size: int) -> bytes:
    with open(path, "rb", opener=_without_following) as file:
        return file.read(size) or b""


def _without_following(path: str, flags: int) -> int:
    """In case the file was swapped for a link or a FIFO since it was examined."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))
