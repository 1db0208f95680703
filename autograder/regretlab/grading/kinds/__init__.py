"""The kinds of task. Each is a module here with a class `Kind`, and has a namesake in the kit.

The kit's finds the answer and checks it for the student. This one says what a master must have,
keeps the secrets out of the release, and marks the answer.
"""

import importlib
from collections.abc import Iterator
from typing import Any

from regretkit.reading.layout import ASSERTS, EXERCISE, Layout
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.grading.bench import Bench, Job, Notebook
from regretlab.result.record import Result


class BaseKind:
    """A worker has one of each that the assignment uses."""

    @classmethod
    def problems(cls, course: Course, assignment: str, master: Layout) -> Iterator[str]:
        """What is missing or misplaced in a master. Nothing is run, and nothing is built yet."""
        yield from ()

    @staticmethod
    def keep_back(course: Course, assignment: str, master: Layout, cells: Any, config: Any) -> None:
        """Write what grading needs to `course.built`, and take any secret out of the `cells`."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def public(self) -> dict[str, bytes]:
        """Files for the release."""
        return {}

    def prepare(self) -> None:
        """Before the first submission. A GraderError here stops the batch."""

    def mark(self, notebook: Notebook, job: Job) -> None:
        """Add to `job.result`. What a page shows of each answer is in `notebook.work.answers`."""
        raise NotImplementedError

    def gate(self, master: Result, stubs: Result) -> tuple[list[str], list[str]]:
        """From the marks of the master and of a blank: what stops the release, and remarks."""
        return [], []


def kinds_for(layout: Layout) -> dict[str, type[BaseKind]]:
    """A notebook without the kit is run even if it has no test cell, for its markers to see."""
    names = {task.kind for task in layout.tasks} | (set() if layout.uses_kit else {ASSERTS})
    names |= {EXERCISE} if layout.points else set()  # an answer may lack its check as yet
    return {name: kind_of(name) for name in sorted(names)}


def kind_of(name: str) -> type[BaseKind]:
    try:
        return importlib.import_module(f"{__name__}.{name}").Kind
    except ModuleNotFoundError:
        raise RegretlabError(
            f"A cell has the tag kind:{name}, and there is no such kind. Use kind:number, "
            "kind:formula, kind:choice, kind:order or kind:proof."
        ) from None
