"""Generate a release with nbgrader, away from the current one and from the gradebook."""

import logging
import os
import sys
import warnings
from pathlib import Path

from nbformat.warnings import MissingIDFieldWarning
from nbgrader.converters import GenerateAssignment, NbGraderException

from regretlab.classroom.config import course_directory, load_config
from regretlab.course import Course
from regretlab.errors import RegretlabError


class _Errors(logging.Handler):
    """nbgrader logs the exception that matters, and then raises a vague one."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.lines: list[str] = []
        self.cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.cause is None:
            self.cause = sys.exception()
            self.lines.append(str(self.cause or record.getMessage()))


def generate_release(course: Course, assignment: str, into: Path) -> Path:
    config = load_config(course)
    config.CourseDirectory.release_directory = os.path.relpath(into, course.root)
    errors, log = _Errors(), logging.Logger("generate")
    log.addHandler(errors)
    directory = course_directory(config, assignment)
    converter = GenerateAssignment(directory, config=config, log=log, no_database=True, force=True)
    try:
        with warnings.catch_warnings(action="ignore", category=MissingIDFieldWarning):
            converter.start()
    except NbGraderException:
        if isinstance(errors.cause, (RegretlabError, OSError)):
            raise errors.cause from None
        problem = " ".join(" ".join(errors.lines).split())[:500]
        raise RegretlabError(f"nbgrader cannot release {assignment}: {problem}") from None
    return into / assignment
