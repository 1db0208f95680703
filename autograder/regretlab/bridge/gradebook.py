"""nbgrader's gradebook as `nbgrader db` and the formgrader use it: the record sees each change."""

from typing import Any

from nbgrader.api import Gradebook
from traitlets.log import get_logger

from regretlab import times
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.record.decisions import Due, Undated
from regretlab.record.opening import changing, read, refresh


class CourseGradebook(Gradebook):
    def __init__(self, course: Course, *arguments: Any) -> None:
        read(course)  # nbgrader would replace a lost gradebook with an empty one
        super().__init__(*arguments)
        self._course = course

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self.close()
        if isinstance(error, RegretlabError):  # `nbgrader db` would show a traceback
            raise SystemExit(str(error))

    def update_or_create_assignment(self, name: str, **details: Any) -> Any:
        """nbgrader takes a zone that it cannot read for UTC, and -0400 for 400 seconds."""
        zone = self._course.zone
        if due := details.get("duedate"):
            try:
                details["duedate"] = times.read_deadline(due, zone)
            except RegretlabError as error:
                raise RegretlabError(f"The due date of {name} is unchanged: {error}") from None
        with changing(self._course, name) as change:
            assignment = super().update_or_create_assignment(name, **details)
            if (due := assignment.duedate) != change.record[name].due:
                change.decide(Due(assignment=name, time=due) if due else Undated(assignment=name))
        said = assignment.duedate and f"is due at {times.shown(assignment.duedate, zone)}"
        get_logger().info("%s %s.", name, said or "has no due date")
        return assignment

    def remove_assignment(self, name: str) -> None:
        """Its marks would stay in the record, and lose their late penalties with the due date."""
        if name in self._course.assignments() and read(self._course)[name].owners:
            raise RegretlabError(f"{name} has students' work. First move source/{name} away.")
        super().remove_assignment(name)

    def remove_student(self, student_id: str) -> None:
        refresh(self._course)  # a removal is logged only once there is a log
        with changing(self._course) as change:
            super().remove_student(student_id)
            change.touch()
