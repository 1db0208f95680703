"""What an assignment's earlier releases held. Students keep the one that they fetched."""

from dataclasses import dataclass
from pathlib import Path

from regretkit.reading.layout import Layout, Slot
from regretlab import stored
from regretlab.course import KIT, Course


@dataclass
class History:
    slots: list[Slot]
    first_kit: bool = False  # one of them had regretkit.sim and regretkit.plots


def history_file(course: Course, assignment: str) -> Path:
    return course.record / f"{assignment}.cells.json"


def read_history(course: Course, assignment: str) -> History:
    history = stored.read(history_file(course, assignment), History) or History([])
    history.first_kit |= (course.release(assignment) / KIT.name / "sim" / "__init__.py").exists()
    return history


def earlier_cells(course: Course, assignment: str, current: list[Layout]) -> list[Slot]:
    now = {slot for layout in current for slot in layout.slots}
    return [slot for slot in read_history(course, assignment).slots if slot not in now]


def remember(course: Course, assignment: str, layouts: list[Layout]) -> None:
    history = read_history(course, assignment)
    new = [slot for layout in layouts for slot in layout.slots if slot not in history.slots]
    if new or history.first_kit:
        history.slots += new
        stored.write(history_file(course, assignment), history)
