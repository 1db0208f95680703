"""The conventions of nbgrader's own exchange. Reading them needs no import of nbgrader."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from fnmatch import fnmatchcase
from pathlib import Path

from traitlets.config import Config

from regretlab.times import read_stamp

_DEFAULT_ROOT = "/usr/local/share/nbgrader/exchange"
# A plus after a space begins a time zone, such as +03.
_RANDOM_PART = re.compile(r"(?<! )\+[^+ ]*\Z")
_DATED = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2} ")


@dataclass(frozen=True)
class Entry:
    """What a folder's name, student+assignment+timestamp[+random], claims."""

    name: str
    student: str
    stamp: str
    claimed: datetime | None  # None where its zone could be one of several

    @classmethod
    def parse(cls, name: str, assignment: str, zone: tzinfo) -> "Entry | None":
        student, _, rest = name.partition(f"+{assignment}+")
        stamp = _RANDOM_PART.sub("", rest)
        # The student's id becomes a folder of submitted/.
        usable = name.isprintable() and student.strip() and not student.startswith(".")
        if not (usable and _DATED.match(stamp)):
            return None
        return cls(name, student, stamp, read_stamp(stamp, zone))


def names_for(names: Iterable[str], assignment: str, students: str = "*") -> list[str]:
    """Those that claim this assignment. `students` is a glob, as everywhere in nbgrader."""
    parts = ((name, *name.partition(f"+{assignment}+")) for name in names)
    return [name for name, student, found, _ in parts if found and fnmatchcase(student, students)]


def exchange_folder(config: Config) -> Path | None:
    """The course's part of it. None under another exchange, such as ngshare."""
    submit = config.ExchangeFactory.get("submit", "nbgrader.")
    course_id = config.CourseDirectory.get("course_id")
    if not (course_id and getattr(submit, "__module__", submit).startswith("nbgrader.")):
        return None
    return Path(config.CourseDirectory.root, config.Exchange.get("root", _DEFAULT_ROOT), course_id)


def feedback_name(secret: str, notebook: str) -> str:
    """The file that `nbgrader fetch_feedback` looks for."""
    return f"{hashlib.md5((secret + notebook).encode(), usedforsecurity=False).hexdigest()}.html"
