"""Grade one submission, from its files to its result. Nothing is stored, so it may run anywhere."""

import gc
import json
from contextlib import ExitStack
from functools import cached_property
from pathlib import PurePosixPath

import msgspec

from regretkit.intake.archives import with_zips_opened
from regretkit.intake.companions import companions, edited_files, provided_files
from regretkit.intake.folder import Refused
from regretkit.intake.notebooks import Unreadable, find_notebooks
from regretkit.intake.renamed import with_names_restored
from regretkit.reading.copies import Found
from regretkit.reading.layout import Layout
from regretkit.reading.loose import outside_the_answers
from regretkit.reading.loose_files import Work
from regretkit.reading.matching import repairs
from regretkit.reading.program import program
from regretlab.errors import GraderError, UpgradeNeeded
from regretlab.files import digest, tree
from regretlab.first_kit import require_provided
from regretlab.grading.elsewhere import Notebook, Trial, gather
from regretlab.grading.setup import Setup
from regretlab.history import earlier_cells
from regretlab.intake.folder import Submission
from regretlab.intake.pictures import Pictures
from regretlab.plurals import counted
from regretlab.result.annotated import annotated_notebook
from regretlab.result.answers import SUFFIX, Answers, written_out
from regretlab.result.loose import LOOSE_FILE, Piece
from regretlab.result.record import ExerciseResult, Result, Status, WrittenResult
from regretlab.result.store import Graded
from regretlab.result.ungraded import ungraded
from regretlab.sandbox.budget import Allowances
from regretlab.sandbox.faults import machine_fault
from regretlab.sandbox.proof import prove, require
from regretlab.sandbox.readable import is_library
from regretlab.sandbox.session import Sandbox
from regretlab.suite.attempt import rehearse
from regretlab.suite.hints import Hints
from regretlab.suite.host import Suite, fault
from regretlab.suite.marking import Credit, Marker
from regretlab.suite.reference_runner import ReferenceRunner

_MAX_NOTES = 40


class Grader:
    """One for each worker. The sandbox starts when first needed, and `cleanup` closes it."""

    def __init__(
        self, setup: Setup, layouts: list[Layout], suite: Suite, cleanup: ExitStack
    ) -> None:
        self.setup, self.layouts, self.suite = setup, layouts, suite
        self.points = {name: points for layout in layouts for name, points in layout.points.items()}
        self.runner = ReferenceRunner(setup.course, setup.assignment, setup.limits)
        self.hints = Hints(self.runner)
        self._cleanup = cleanup
        cleanup.callback(self.runner.close)
        release = tree(setup.handout)
        self.provided = provided_files(release)
        self.earlier = earlier_cells(setup.course, setup.assignment, layouts)
        self.released = {one.name: json.loads(release[f"{one.name}.ipynb"]) for one in layouts}

    def grade(self, submission: Submission, public_only: bool = False) -> Graded:
        """With `public_only`, no hidden input reaches the student's code, and all scores are 0.

        A fault of the machine is raised, so that `Worker` can start again in a new process.
        """
        self.marker  # noqa: B018  (a broken suite or sandbox stops the batch, not just this job)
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
        allowances, notebooks = Allowances(limits), {}
        with Pictures(setup.course.root, setup.confinement, limits) as pictures:
            for layout in self.layouts:
                own = found.get(layout.name) or Found(PurePosixPath(), [])
                work = Answers(layout, own.matched, files, own.path, pictures.displayable)
                notebook = notebooks[layout.name] = Notebook(work, _not_submitted(layout))
                if own.matched:
                    notebook.beside = companions(
                        files, own.path, self.provided, limits, notes, is_library
                    )
                    notebook.edited = edited_files(files, own.path, self.provided)
                    self._run(notebook, result, allowances, public_only)
                result.exercises += notebook.marks
                result.written += _written(work)
                result.missing += work.missing()
                notes += work.lost_pictures()
            rest = Work(self.layouts, found, files, self.provided, self.earlier, unopened)
            pieces = gather(rest, notebooks, pictures, None if public_only else self._trial())
            _conclude(result, pieces)
            made = {LOOSE_FILE: msgspec.json.encode(pieces)} if pieces else {}
            for name, notebook in notebooks.items():
                made[f"{name}{SUFFIX}"] = written_out(notebook.work.answers)
                made[f"{name}.ipynb"] = annotated_notebook(
                    self.released[name], notebook.work, notebook.marks, result.notes[:_MAX_NOTES]
                )
        return Graded(result, made)

    def _run(
        self, notebook: Notebook, result: Result, allowances: Allowances, public_only: bool
    ) -> None:
        layout, matched = notebook.work.layout, notebook.work.matched
        notebook.code = code = program(layout, matched)
        marked = self.marker.mark(layout, code, notebook.beside, allowances, public_only)
        notebook.marks = marked.exercises
        result.notes += repairs(layout, matched) + code.notes + marked.notes
        result.review += marked.review

    def _trial(self) -> Trial:
        """Other code has time of its own, so that the graded code can't use it up."""
        allowances = Allowances(self.setup.limits)
        return lambda layout, code, files: (
            self.marker.mark(layout, code, files, allowances).exercises
        )

    @cached_property
    def sandbox(self) -> Sandbox:
        setup = self.setup
        require(setup.confinement)
        code = [slot.source for layout in self.layouts for slot in layout.having("setup")]
        sandbox = Sandbox(setup.course.root, setup.confinement, setup.limits, code, self.provided)
        self._cleanup.callback(sandbox.close)
        if setup.confinement != "none":
            prove(sandbox, setup.course)
        return sandbox

    @cached_property
    def marker(self) -> Marker:
        for name in self.points:
            rehearse(self.suite, name)
        gc.freeze()  # the suite and its cases stay, so no collection need look at them
        credit = self.setup.course.settings("credit", Credit)
        return Marker(self.suite, self.sandbox, self.runner, self.hints, credit)


def _not_submitted(layout: Layout) -> list[ExerciseResult]:
    problem = f"{layout.name}.ipynb was not submitted."
    return [
        ExerciseResult(name, 0.0, points, f"{name}: {problem}", layout.name)
        for name, points in layout.points.items()
    ]


def _written(work: Answers) -> list[WrittenResult]:
    texts = {
        name: "".join(cell.source or " " for cell in cells).encode()
        for name, cells in work.written.items()
    }
    return [
        WrittenResult(name, work.layout.name, digest([(name, text)])[:16] if text else "")
        for name, text in texts.items()
    ]


def _conclude(result: Result, pieces: list[Piece]) -> None:
    result.score = round(sum(exercise.score or 0 for exercise in result.exercises), 6)
    result.max_score = round(sum(exercise.max_score for exercise in result.exercises), 6)
    for piece in pieces:
        for key in piece.tasks:
            result.elsewhere.setdefault(key.rpartition("/")[2], []).append(piece.label)
    if places := outside_the_answers(piece.label for piece in pieces):
        result.notes.insert(0, f"Besides each answer's own cell, a marker sees {places}.")
    result.notes = list(dict.fromkeys(result.notes))
