"""record/files/: content under its hash, so that what does not change is kept once."""

import hashlib
import re
from pathlib import Path

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import write_whole

_PICTURE = re.compile(rb";base64,[A-Za-z0-9+/=]{4096,}")


def address(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def keep(course: Course, content: bytes) -> str:
    path = _path(course, address(content))
    if not path.exists():
        write_whole(path, content, durable=True)
    return path.name


def keep_in_pieces(course: Course, content: bytes) -> str:
    """For what the grader makes, in which a student's photos recur with every version."""
    edges = [0, *(edge for found in _PICTURE.finditer(content) for edge in found.span())]
    pieces = zip(edges, [*edges[1:], len(content)], strict=True)
    return " ".join(keep(course, content[start:end]) for start, end in pieces)


def fetch(course: Course, kept: str) -> bytes:
    pieces = []
    for name in kept.split():
        path = _path(course, name)
        pieces.append(path.read_bytes() if path.exists() else b"missing")
        if address(pieces[-1]) != name:
            raise RegretlabError(f"{path} is missing or damaged. Restore it from your backup.")
    return b"".join(pieces)


def _path(course: Course, name: str) -> Path:
    return course.record / f"files/{name[:2]}/{name}"
