"""What a worker needs to know before its first submission."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from regretlab.course import Course
from regretlab.first_kit import require_moved
from regretlab.intake.folder import Submission
from regretlab.limits import Limits
from regretlab.result.store import Graded
from regretlab.sandbox import Confinement


@dataclass(frozen=True)
class Setup:
    """`handout` is the folder of pristine notebooks: the release, or one that is being built."""

    course: Course
    assignment: str
    handout: Path
    seed: str
    limits: Limits
    confinement: Confinement

    @classmethod
    def of(cls, course: Course, assignment: str, confinement: Confinement) -> "Setup":
        require_moved(course, assignment)
        handout = course.release(assignment)
        confinement = "none" if course.is_unconfined(assignment) else confinement
        return cls(course, assignment, handout, course.seed, course.limits, confinement)


# Takes submissions lazily, and gives their results in any order.
Graders = Callable[[Setup, Iterable[Submission]], AbstractContextManager[Iterator[Graded]]]
