"""Grade one submission, from its files to its result. Nothing is stored, so it may run anywhere."""

import gc
from functools import cached_property
from pathlib import PurePosixPath

import msgspec

from regretkit.intake.archives import with_zips_opened
from regretkit.intake.companions import companions, edited_files
from regretkit.intake.folder import Refused
from regretkit.intake.notebooks import Unreadable, find_notebooks
from regretkit.intake.renamed import with_names_restored
from regretkit.reading.copies import Found
from regretkit.reading.layout import EXERCISE, Slot
from regretkit.reading.loose import outside_the_answers
from regretkit.reading.loose_files import Work
from regretkit.reading.matching import repairs
from regretlab.errors import GraderError, UpgradeNeeded
from regretlab.first_kit import require_provided
from regretlab.grading.bench import Bench, Job, Notebook
from regretlab.grading.elsewhere import Trial, gather
from regretlab.grading.kinds import BaseKind, exercise, kinds_for
from regretlab.history import earlier_cells
from regretlab.intake.folder import Submission
from regretlab.intake.pictures import Pictures
from regretlab.plurals import counted
from regretlab.result.annotated import annotated_notebook
from regretlab.result.answers import SUFFIX, Answers, written_out
from regretlab.result.loose import LOOSE_FILE, Piece
from regretlab.result.record import Result, Status
from regretlab.result.store import Graded
from regretlab.result.ungraded import ungraded
from regretlab.sandbox.budget import Allowances
from regretlab.sandbox.faults import machine_fault
from regretlab.sandbox.readable import is_library
from regretlab.suite.host import fault

_MAX_NOTES = 40


class Grader(Bench):
    """One for each worker."""

    @cached_property
    def kinds(self) -> dict[str, BaseKind]:
        found = {name: kind for layout in self.layouts for name, kind in kinds_for(layout).items()}
        return {name: kind(self) for name, kind in found.items()}

    @cached_property
    def earlier(self) -> list[Slot]:
        return earlier_cells(self.setup.course, self.setup.assignment, self.layouts)

    @cached_property
    def _prepared(self) -> bool:
        for kind in self.kinds.values():
            kind.prepare()
        gc.freeze()  # the suite and its cases stay, so no collection need look at them
        return True

    def grade(self, submission: Submission, public_only: bool = False) -> Graded:
        """With `public_only`, no hidden input reaches the student's code, and all scores are 0.

        A fault of the machine is raised, so that `Worker` can start again in a new process.
        """
        self._prepared  # noqa: B018  (a broken suite or sandbox stops the batch, not just this job)
        gc.collect()  # the last submission's failures hold its replies, in cycles
        assignment, notes = self.setup.assignment, list(submission.notes)
        try:
            if submission.refusal:
                raise Refused(submission.refusal)
            graded = self._mark(submission, notes, public_only)
        except (Refused, Unreadable) as problem:
            status: Status = "refused" if isinstance(problem, Refused) else "unreadable"
            graded = ungraded(self.layouts, submission.student, assignment, status, str(problem))
            graded.result.notes += notes
        except UpgradeNeeded:
            raise
        except Exception as error:
            if machine_fault(error):
                raise
            cause = str(error) if isinstance(error, GraderError) else fault(error)
            graded = ungraded(self.layouts, submission.student, assignment, "error", cause)
        result = graded.result
        if len(result.notes) > _MAX_NOTES:
            result.notes[_MAX_NOTES:] = [
                f"And {counted(len(result.notes) - _MAX_NOTES, 'more note')}."
            ]
        result.timestamp, result.submission_hash = submission.timestamp, submission.hash
        result.confinement = self.setup.confinement
        return graded

    def _mark(self, submission: Submission, notes: list[str], public_only: bool) -> Graded:
        setup, limits = self.setup, self.setup.limits
        files = with_zips_opened(submission.files, limits, notes)
        unopened = list(notes)  # so far, each is about something that was left out
        files = with_names_restored(files, notes)
        require_provided(setup.course, setup.assignment, self.provided, files.values())
        found = find_notebooks(files, self.layouts, limits, notes, self.earlier)
        result = Result(submission.student, setup.assignment, "graded", 0, 0, notes, [])
        passes = () if public_only else submission.passes
        job, notebooks = Job(result, files, public_only, Allowances(limits), passes), {}
        with Pictures(setup.course.root, setup.confinement, limits) as pictures:
            for layout in self.layouts:
                own = found.get(layout.name) or Found(PurePosixPath(), [])
                work = Answers(layout, own.matched, files, own.path, pictures.displayable)
                notebook = notebooks[layout.name] = Notebook(work)
                if own.matched:
                    notebook.beside = companions(
                        files, own.path, self.provided, limits, notes, is_library
                    )
                    notebook.edited = edited_files(files, own.path, self.provided)
                    notes += repairs(layout, own.matched)
                for name in kinds_for(layout):
                    self.kinds[name].mark(notebook, job)
                result.missing += work.missing()
                notes += work.lost_pictures()
            rest = Work(self.layouts, found, files, self.provided, self.earlier, unopened)
            pieces = gather(rest, notebooks, pictures, None if public_only else self._trial())
            _conclude(result, pieces)
            made = {LOOSE_FILE: msgspec.json.encode(pieces)} if pieces else {}
            for name, notebook in notebooks.items():
                made[f"{name}{SUFFIX}"] = written_out(notebook.work.answers)
                marks = [each for each in result.exercises if each.notebook == name]
                made[f"{name}.ipynb"] = annotated_notebook(
                    self.released[name], notebook.work, marks, result.notes[:_MAX_NOTES]
                )
        return Graded(result, made)

    def _trial(self) -> Trial:
        """Other code has time of its own, so that the graded code can't use it up."""
        allowances, exercises = Allowances(self.setup.limits), self.kinds.get(EXERCISE)
        if not isinstance(exercises, exercise.Kind):
            return None
        return lambda layout, code, files: (
            exercises.marker.mark(layout, code, files, allowances).exercises
        )


def _conclude(result: Result, pieces: list[Piece]) -> None:
    result.score = round(sum(each.score or 0 for each in result.exercises), 6)
    result.max_score = round(sum(each.max_score for each in result.exercises), 6)
    for piece in pieces:
        for key in piece.tasks:
            result.elsewhere.setdefault(key.rpartition("/")[2], []).append(piece.label)
    if places := outside_the_answers(piece.label for piece in pieces):
        result.notes.insert(0, f"Besides each answer's own cell, a marker sees {places}.")
    result.notes = list(dict.fromkeys(result.notes))
