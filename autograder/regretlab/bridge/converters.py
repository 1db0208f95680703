"""Keep `nbgrader autograde` and `generate_assignment` from deleting what they cannot replace.

Both delete their last output before they start, and again if they fail. No preprocessor runs early
enough to stop that, but the exporter is made first. So these exporters wrap the converter's loop.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import replace_folder
from regretlab.grading.batch import grade_assignment


class _AroundConversion(NotebookExporter):
    def __init__(self, parent: Any, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        self.course = Course(Path(parent.coursedir.root).resolve())
        self._stock: Callable[[], None] = parent.convert_notebooks
        parent.convert_notebooks = lambda: self._convert(parent)

    def _convert(self, converter: Any) -> None:
        try:
            self.convert(converter)
        except (RegretlabError, OSError) as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def convert(self, converter: Any) -> None:
        """`converter.assignments` has the notebooks of each folder that it was asked for."""
        raise NotImplementedError


class GradeAsRegretlab(_AroundConversion):
    """Runs `regretlab grade`, which also finds a renamed notebook. Plain assignments are stock."""

    def convert(self, converter: Any) -> None:
        plain = self.course.plain_assignments()
        ours: dict[str, list[str]] = defaultdict(list)
        excluded = converter.coursedir.student_id_exclude.split(",")
        for folder in list(converter.assignments):
            student, assignment = Path(folder).parts[-2:]
            if assignment not in plain:
                del converter.assignments[folder]
                ours[assignment] += [] if student in excluded else [student]
        for assignment, students in ours.items():
            converter.run_pre_convert_hook()
            name, log = self.course.released(assignment), converter.log
            done = grade_assignment(self.course, name, students=students, force=converter.force)
            log.info("%s: %d graded, %d unchanged.", name, len(done.graded), len(done.unchanged))
            for student, standing in done.record.standings(name, students).students.items():
                for wait in standing.waits:
                    log.warning("%s waits (%s): %r", student, wait.reason, wait.detail)
            converter.run_post_convert_hook()
        self._stock()


class KeepLastRelease(_AroundConversion):
    """nbgrader works on a copy of each release, which takes its place only if all goes well."""

    def convert(self, converter: Any) -> None:
        directory, staging = converter.coursedir, self.course.state / "generate"
        releases = directory.release_directory
        with self.course.locked():
            for source, notebooks in sorted(converter.assignments.items()):
                name = Path(source).name
                release = Path(directory.format_path(releases, ".", name))
                shutil.rmtree(staging, ignore_errors=True)
                if release.is_dir():
                    shutil.copytree(release, staging / name)
                converter.assignments = {source: notebooks}
                directory.release_directory = str(staging.relative_to(self.course.root))
                try:
                    self._stock()
                    replace_folder(release, staging / name, staging / ".previous")
                finally:
                    directory.release_directory = releases
                    shutil.rmtree(staging, ignore_errors=True)
