"""Read a submission's folder into memory, trusting none of it."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from regretkit.reading.cells import is_notebook
from regretkit.reading.pictures import how_to_shrink
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE
from regretlab.files import digest
from regretlab.limits import MB, Limits

_CLUTTER = {"__MACOSX", "__pycache__", "regretkit", "feedback", "site-packages", "node_modules"}
_MAX_DEPTH = 8
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Refused(Exception):
    """The submission is past a limit. The message names it."""


@dataclass
class Submission:
    """Everything a grading job needs to know about one student's work."""

    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    refusal: str = ""

    @property
    def hash(self) -> str:
        remarks = "\n".join([self.refusal, *self.notes]).encode()
        return digest([*self.files.items(), ("", remarks)])

    @property
    def timestamp(self) -> str:
        return self.files.get(TIMESTAMP_FILE, b"")[:100].decode("utf-8-sig", "replace").strip()


class Allowance:
    """Counts files and bytes against the limits, for a folder and for the zips in it."""

    def __init__(self, limits: Limits, notes: list[str]) -> None:
        self._limits, self._notes = limits, notes
        self._files = self._bytes = 0
        self._largest: list[tuple[int, str]] = []

    @property
    def files_left(self) -> int:
        return int(self._limits.files) - self._files

    def count(self, files: int = 1) -> None:
        self._files += files
        if self._files > self._limits.files:
            raise Refused(
                f"The submission has more than the limit of {self._limits.files:g} files."
            )

    def admits(
        self, name: str, size: int, start: Callable[[int], bytes] = lambda most: b""
    ) -> bool:
        """`start` reads the file's first bytes, so that a refusal can say what fills it."""
        if size > self._limits.file_mb * MB:
            problem = f"{name} is larger than the limit of {self._limits.file_mb:g} MB for a file"
            if is_notebook(name) or is_zip(name):
                seen = start(int(self._limits.file_mb * MB)) if is_notebook(name) else b""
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


def read_submission(folder: Path, student: str, limits: Limits) -> Submission:
    submission = Submission(student)
    try:
        if folder.is_symlink() or not folder.is_dir():
            raise Refused("The submission is a link or a file, where a folder must be.")
        _read(folder, "", submission, Allowance(limits, submission.notes))
    except Refused as refusal:
        return Submission(student, _receipt(folder), refusal=str(refusal))
    except OSError as error:
        name = file_name(Path(error.filename or folder).name)
        cause = f"{name} could not be read: {error.strerror}."
        return Submission(student, _receipt(folder), refusal=cause)
    return submission


def _receipt(folder: Path) -> dict[str, bytes]:
    """When a refused submission came, and which one it was: its result still records both."""
    files = {}
    for name in () if folder.is_symlink() else (TIMESTAMP_FILE, SECRET_FILE):
        with suppress(OSError):
            if stat.S_ISREG((folder / name).lstat().st_mode):
                files[name] = _content(str(folder / name), 1000)
    return files


def _read(folder: Path, prefix: str, submission: Submission, allowance: Allowance) -> None:
    with os.scandir(folder) as listing:
        entries = list(islice(listing, allowance.files_left + 1))
    allowance.count(len(entries))
    for entry in sorted(entries, key=lambda entry: entry.name):
        name = prefix + file_name(entry.name)
        if is_clutter(name):
            continue
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            _read(Path(entry.path), f"{name}/", submission, allowance)
        elif not stat.S_ISREG(status.st_mode):
            submission.notes.append(f"{name} is a link or a special file, and was ignored.")
        elif allowance.admits(name, status.st_size, partial(_content, entry.path)):
            submission.files[name] = _content(entry.path, status.st_size)


def _content(path: str, size: int) -> bytes:
    with open(path, "rb", opener=_without_following) as file:
        return file.read(size) or b""


def _without_following(path: str, flags: int) -> int:
    """In case the file was swapped for a link or a FIFO since it was examined."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))
