"""The cells of an assignment's earlier releases. Students keep the one that they fetched."""

from dataclasses import dataclass
from pathlib import Path

from regretkit.reading.layout import Layout, Slot
from regretlab import stored
from regretlab.course import Course


@dataclass
class _History:
    slots: list[Slot]


def history_file(course: Course, assignment: str) -> Path:
    return course.record / f"{assignment}.cells.json"


def released_cells(course: Course, assignment: str) -> list[Slot]:
    history = stored.read(history_file(course, assignment), _History)
    return history.slots if history else []


def earlier_cells(course: Course, assignment: str, current: list[Layout]) -> list[Slot]:
    now = {slot for layout in current for slot in layout.slots}
    return [slot for slot in released_cells(course, assignment) if slot not in now]


def remember(course: Course, assignment: str, layouts: list[Layout]) -> None:
    known = released_cells(course, assignment)
    if new := [slot for layout in layouts for slot in layout.slots if slot not in known]:
        stored.write(history_file(course, assignment), _History(known + new))
