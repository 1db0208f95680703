"""An assignment's tasks: its exercises, and whatever a person marks."""

from pathlib import Path
from typing import NamedTuple

from regretkit.reading.layout import CHECK_PREFIX, notebook_layouts
from regretlab.errors import RegretlabError, nearest


class Refused(RegretlabError):
    """This mark cannot be given, however often it is tried."""


class Overtaken(Refused):
    """The mark or the answer has changed since the marker saw it."""


class Task(NamedTuple):
    notebook: str
    name: str
    points: float
    is_exercise: bool

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"

    @property
    def cell(self) -> str:
        """Where nbgrader keeps its mark."""
        return CHECK_PREFIX + self.name if self.is_exercise else self.name


def released_tasks(release: Path) -> list[Task]:
    """In the order in which they are asked. A cell that only has points is an nbgrader task."""
    return [
        Task(layout.name, slot.name or slot.grade_id, slot.points, slot.role == "check")
        for layout in notebook_layouts(release)
        for slot in layout.slots
        if slot.role in ("check", "written") or (slot.points and slot.grade_id)
    ]


def find_task(tasks: list[Task], assignment: str, name: str) -> Task:
    """By its name, its check cell's, or NOTEBOOK/NAME where two notebooks share one."""
    found = [task for task in tasks if name in (task.name, task.key, task.cell)]
    if not found:
        names = [task.name for task in tasks]
        remedy = nearest(name, names) or f" It has: {', '.join(names) or 'none'}."
        raise Refused(f"{assignment} has no task {name!r}.{remedy}")
    if len(found) > 1:
        raise Refused(f"Two notebooks have {name}. Write {found[0].key}.")
    return found[0]
