"""Have `nbgrader autograde`, `generate_feedback` and `generate_assignment` do as regretlab does.

Each deletes its last output before it starts, and again if it fails. No preprocessor runs early
enough to stop that, but the exporter is made first. So these exporters wrap the converter's loop.
"""

import fnmatch
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, HTMLExporter, NotebookExporter
from nbgrader.converters import BaseConverter, NbGraderException

from regretlab.authoring.shipping import put_in_place, ship
from regretlab.bridge.exchange import chosen
from regretlab.classroom.cells import register_release
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.grading.batch import grade_assignment
from regretlab.pages.feedback import write_feedback
from regretlab.record.gradebook import explained
from regretlab.record.opening import read
from regretlab.record.standing import Standing
from regretlab.term.worked import still_open


class _AroundConversion(Exporter):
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
        raise NotImplementedError


class _ByStudent(_AroundConversion):
    """Asks the record whose work there is, not the folders."""

    def convert(self, converter: Any) -> None:
        course, directory = self.course, converter.coursedir
        names = fnmatch.filter(course.assignments(), directory.assignment_id)
        for name in names:
            record = read(course)
            found = record.standings(name).each_of(chosen(record, name, directory))
            if standings := [each for each in found if each.owner]:
                converter.run_pre_convert_hook()
                self.serve(converter, course.released(name), standings)
                converter.run_post_convert_hook()
            elif name == directory.assignment_id:
                raise RegretlabError(f"{name} has no work of {directory.student_id!r} that counts.")
        if not names:
            course.assignment(directory.assignment_id)  # which says what the course has

    def serve(self, converter: Any, name: str, standings: list[Standing]) -> None:
        raise NotImplementedError


def _unless_everyone(converter: Any, ids: list[str]) -> list[str] | None:
    """Only a run for the whole class sees to those who have withdrawn their work."""
    directory = converter.coursedir
    return ids if directory.student_id_exclude or directory.student_id not in ("", "*") else None


class GradeAsRegretlab(_ByStudent, NotebookExporter):
    def serve(self, converter: Any, name: str, standings: list[Standing]) -> None:
        owners, log = sorted({o for each in standings for o in each.work.owners}), converter.log
        only = _unless_everyone(converter, owners)
        done = grade_assignment(self.course, name, students=only, force=converter.force)
        log.info("%s: %d graded, %d unchanged.", name, len(done.graded), len(done.unchanged))
        for student, standing in done.record.standings(name, owners).students.items():
            for wait in standing.waits:
                log.warning("%s waits (%s): %r", student, wait.reason, wait.detail)


class FeedbackAsRegretlab(_ByStudent, HTMLExporter):
    def serve(self, converter: Any, name: str, standings: list[Standing]) -> None:
        only = _unless_everyone(converter, [each.student for each in standings])
        done = write_feedback(self.course, name, only)
        for each in done.written:
            converter.log.info("Wrote the page of %s: %s.", each.student, each.summary)
        for each in done.held:
            converter.log.warning("%s has no page, and waits: %s.", each.student, each.reasons)
        if not done.written:
            raise RegretlabError(f"No page was written. See `regretlab overview {name}`.")
        if notes := list(still_open(done.record, name)):
            converter.log.warning("Others could still use these pages. %s", " ".join(notes))


class KeepLastRelease(_AroundConversion, NotebookExporter):
    """nbgrader works on a copy of each release, which takes its place only if all goes well."""

    draft: Course
    has_drafted: bool  # not so if nbgrader has left a release alone, for want of --force

    def convert(self, converter: Any) -> None:
        directory, staging = converter.coursedir, self.course.state / "generate"
        releases = directory.release_directory
        with self.course.locked():
            for source, notebooks in sorted(converter.assignments.items()):
                name = Path(source).name
                release = Path(directory.format_path(releases, ".", name))
                built = self.course.with_release_in(release).built(name)
                self.draft, self.has_drafted = self.course.with_release_in(staging / name), False
                shutil.rmtree(staging, ignore_errors=True)
                if release.is_dir():
                    shutil.copytree(release, staging / name)
                if built.is_dir() and directory.notebook_id != "*":
                    shutil.copytree(built, self.draft.built(name))
                converter.assignments = {source: notebooks}
                directory.release_directory = str(staging.relative_to(self.course.root))
                try:
                    self._stock()
                    if self.has_drafted:
                        self._finish(converter, staging / name, release)
                finally:
                    directory.release_directory = releases
                    shutil.rmtree(staging, ignore_errors=True)

    def _finish(self, converter: Any, draft: Path, release: Path) -> None:
        ship(self.draft, draft.name, draft)
        if not converter.no_database:
            with explained():
                register_release(self.draft, converter.config, draft.name, draft)
        put_in_place(self.course, draft, release)


def _find_notebooks_later(converter: Any) -> None:
    if not issubclass(converter.exporter_class, _ByStudent):
        _find_notebooks(converter)


# Before it makes the exporter, nbgrader gives up on a student with no notebook, such as a partner.
_find_notebooks, BaseConverter.init_notebooks = BaseConverter.init_notebooks, _find_notebooks_later
