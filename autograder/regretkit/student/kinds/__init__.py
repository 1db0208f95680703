"""The kinds of task, as a student meets them. Each is a module here, with a class `Kind`."""

import importlib
from typing import Any

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.matching import Matched, written_answers
from regretkit.student.checkup import Checkup, Saved


class BaseKind:
    def __init__(self, name: str) -> None:
        self.name = name

    def find(self, layout: Layout, matched: list[Matched]) -> dict[str, list[Cell]]:
        """The cells that answer each of its tasks. The server finds them with this too."""
        names = [task.name for task in layout.of_kind(self.name)]
        answers = written_answers(layout, matched, names)
        return {name: answers[name] for name in names}

    def check(self, task: str, answer: Any) -> None:
        """Print what `check()` says of an answer in this kernel."""
        print(f"{task}: it has no check, and is marked after you hand it in.")

    def check_saved(self, saved: Saved, checkup: Checkup) -> None:
        """Add where its tasks stand, for `status()`."""


def kind_named(name: str) -> BaseKind:
    return importlib.import_module(f"{__name__}.{name}").Kind(name)


def kinds_in(layout: Layout) -> list[BaseKind]:
    return [kind_named(name) for name in sorted({task.kind for task in layout.tasks})]
