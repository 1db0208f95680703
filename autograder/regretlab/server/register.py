"""Remember each accepted submission as it was first seen, and how far the server got with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from regretlab import stored
from regretlab.course import Course


@dataclass
class Sighting:
    """`arrived` is kept because a later chmod or a restored backup resets the file system's."""

    arrived: str
    digest: str
    notes: list[str]
    answered: bool = False
    graded: bool = False


Register = dict[str, Sighting]  # by the folder's name in inbound/


def read_register(course: Course, assignment: str) -> Register:
    return stored.read(_path(course, assignment), Register) or {}


@contextmanager
def open_register(course: Course, assignment: str) -> Iterator[Register]:
    """Changes are saved even if the work is interrupted."""
    with course.locked():
        course.make_record()
        register = read_register(course, assignment)
        before = deepcopy(register)
        try:
            yield register
        finally:
            if register != before:
                stored.write(_path(course, assignment), register)


def _path(course: Course, assignment: str) -> Path:
    return course.record / f"{assignment}.inbound.json"
