"""An assignment's tasks, and the ways in which a mark for one is refused."""

from pathlib import Path

from regretkit.reading.layout import Task as Task
from regretkit.reading.layout import notebook_layouts
from regretlab.errors import RegretlabError, nearest


class Refused(RegretlabError):
    """This mark cannot be given, however often it is tried."""


class Overtaken(Refused):
    """The mark or the answer has changed since the marker saw it."""


def released_tasks(release: Path) -> list[Task]:
    """In the order in which they are asked."""
    return [task for layout in notebook_layouts(release) for task in layout.tasks]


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
