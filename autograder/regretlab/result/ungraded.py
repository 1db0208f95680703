"""The result of a submission that a person must look at."""

from regretkit.reading.layout import Layout
from regretlab.result.record import ExerciseResult, Result, Status
from regretlab.result.store import Graded


def ungraded(
    layouts: list[Layout], student: str, assignment: str, status: Status, cause: str
) -> Graded:
    """It has no score, so that nothing can mistake it for a zero."""
    exercises = [
        ExerciseResult(task.name, None, task.points, f"{task.name}: not graded.", layout.name)
        for layout in layouts
        for task in layout.tasks
        if task.by_machine
    ]
    max_score = round(sum(exercise.max_score for exercise in exercises), 6)
    return Graded(Result(student, assignment, status, None, max_score, [cause], exercises))
