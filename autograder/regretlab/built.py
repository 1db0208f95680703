"""What a build keeps back from a release, in autograder/built/ASSIGNMENT/.

An exercise that is written in the master has its reference and its tests there, as modules. A
notebook with test cells has a file of those cells.
"""

from pathlib import Path
from typing import Any

import msgspec

from regretlab import stored
from regretlab.course import Course

MASTER_PREFIX = "master_"
_NBGRADER_SECONDS, _NO_TIMEOUT_SECONDS = 30, 3600


class Withheld(msgspec.Struct, kw_only=True):
    """One notebook's part."""

    locked: dict[str, str]  # by id, each read-only or test cell with its hidden tests
    master: list[tuple[str, str]]  # each of the master's code cells: its id, if any, and its text
    seconds: float  # for one cell
    own_files: list[str]  # the released files that students are meant to edit

    @classmethod
    def of(
        cls, locked: dict[str, str], master: list[tuple[str, str]], config: Any, assignment: str
    ) -> "Withheld":
        """With what nbgrader's `config` says of running it."""
        seconds = _NBGRADER_SECONDS
        for section in (config.ExecutePreprocessor, config.Execute, config.Autograde.Execute):
            seconds = section.get("timeout", seconds)
        seconds = seconds if seconds and seconds > 0 else _NO_TIMEOUT_SECONDS
        own = config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
        return cls(locked=locked, master=master, seconds=seconds, own_files=list(own))


def withheld_file(course: Course, assignment: str, notebook: str) -> Path:
    return course.built(assignment) / f"{notebook}.json"


def read_withheld(course: Course, assignment: str, notebook: str) -> Withheld | None:
    return stored.read(withheld_file(course, assignment, notebook), Withheld)


def reference_file(course: Course, assignment: str, exercise: str) -> Path:
    return course.built(assignment) / f"{MASTER_PREFIX}{exercise}.py"


def test_files(course: Course, assignment: str, exercise: str) -> list[Path]:
    """Its tests in the suite and those in the master, which add to each other."""
    folders = course.suites / assignment, course.built(assignment)
    return [path for folder in folders if (path := folder / f"test_{exercise}.py").is_file()]
