"""A result with its files, and the copy of it in autograded/STUDENT/ASSIGNMENT/."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from regretlab import stored
from regretlab.course import Course
from regretlab.result.record import FORMAT, Result

RESULTS_FILE = "results.json"


@dataclass
class Graded:
    """What a grading job returns: the result, and the files that go beside it."""

    result: Result
    files: dict[str, bytes] = field(default_factory=dict)


def load_results(course: Course, assignment: str) -> Iterator[Result]:
    """The whole ones. A folder that was renamed or copied holds somebody else's."""
    for path in sorted(course.root.glob(f"autograded/*/{assignment}/{RESULTS_FILE}")):
        with suppress(stored.Damaged):
            result = stored.read(path, Result, FORMAT)
            if result and (result.student, result.assignment) == path.parts[-3:-1]:
                yield result
