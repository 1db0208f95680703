"""A student's marks, task by task: the exercises, and whatever a person marks."""

from dataclasses import dataclass

from regretkit.reading.layout import CHECK_PREFIX, notebook_layouts
from regretlab.classroom.marks import CellMark
from regretlab.course import Course
from regretlab.result.record import ExerciseResult
from regretlab.term.standing import Standing


@dataclass
class TaskMark:
    """`reviews` say why a person must decide."""

    name: str
    notebook: str
    mark: CellMark
    comment: str
    exercise: ExerciseResult | None
    reviews: list[str]

    @property
    def waiting(self) -> bool:
        return self.mark.pending or bool(self.reviews)

    @property
    def lost(self) -> float:
        return 0 if self.waiting else max(round(self.mark.max_score - self.mark.score, 2), 0)

    @property
    def points(self) -> str:
        """Such as "2 of 3". An answer that nobody has read is not 0."""
        mark = self.mark
        unread = mark.pending and not (mark.by_hand or self.exercise)
        return f"{'unmarked,' if unread else f'{round(mark.score, 2):g}'} of {mark.max_score:g}"


def task_order(course: Course, assignment: str) -> dict[tuple[str, str], int]:
    """Where each (notebook, cell id) stands in the release."""
    layouts = notebook_layouts(course.release(assignment))
    cells = [(layout.name, slot.grade_id) for layout in layouts for slot in layout.slots]
    return {cell: place for place, cell in enumerate(cells)}


def tasks(standing: Standing, order: dict[tuple[str, str], int]) -> list[TaskMark]:
    if not (marks := standing.marks):
        return []
    results = standing.result.exercises if standing.result else []
    exercises = {CHECK_PREFIX + each.name: each for each in results}
    found = []
    for notebook, cell in sorted(marks.cells, key=lambda key: (order.get(key, len(order)), key)):
        exercise = exercises.get(cell)
        name = exercise.name if exercise else cell
        reviews = [each.reason for each in standing.review if each.exercise == name]
        mark, comment = marks.cells[notebook, cell], marks.comments.get((notebook, name), "")
        found.append(TaskMark(name, notebook, mark, comment, exercise, reviews))
    return found
