"""Build a release beside the last one, and swap it in only if it passes the gate."""

import shutil
from dataclasses import replace
from pathlib import Path

from regretkit.reading.layout import notebook_layouts
from regretkit.student.public import CASES_FILE
from regretlab.authoring.leaks import answers_given_away, leaks
from regretlab.authoring.structure import structure_problems
from regretlab.authoring.trial_run import trial_problems
from regretlab.classroom import backups
from regretlab.classroom.gradebook import open_gradebook
from regretlab.classroom.release import generate_release
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import replace_folder, tree, write_whole
from regretlab.first_kit import require_moved
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.history import remember
from regretlab.intake.folder import printable
from regretlab.plurals import counted
from regretlab.sandbox import Confinement


class NotReleased(RegretlabError):
    def __init__(self, assignment: str, problems: list[str]) -> None:
        self.problems = list(dict.fromkeys(problems))
        between = "\n  " if self.problems[1:] else " "
        super().__init__(between.join([f"{assignment} was not released.", *self.problems]))


def build(course: Course, assignment: str, confinement: Confinement) -> str:
    """Returns what to tell the instructor."""
    staging, release = course.state / "build", course.release(assignment)
    require_moved(course, assignment)
    with course.locked():
        backups.keep(course, f"build {assignment}")
        shutil.rmtree(staging, ignore_errors=True)
        before = tasks(release)
        remember(course, assignment, notebook_layouts(release))
        try:
            draft = _gated_draft(course, assignment, confinement, staging)
            changed = tree(draft) != tree(release)
            install_release(course, assignment, draft)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    summary = _summary(course, assignment, changed) + _who_is_affected(course, assignment, before)
    return "\n".join([summary, *answers_given_away(course, assignment)])


def install_release(course: Course, assignment: str, draft: Path) -> None:
    """`draft` has passed the gate, and lies in a folder that the caller then deletes."""
    with open_gradebook(course) as gradebook:
        gradebook.register(assignment, draft)
    write_whole(course.source(assignment) / CASES_FILE, (draft / CASES_FILE).read_bytes())
    replace_folder(course.release(assignment), draft, draft.with_name(f".{assignment}.previous"))


def tasks(release: Path) -> dict[str, float]:
    """The points of each exercise and written question."""
    slots = (slot for layout in notebook_layouts(release) for slot in layout.slots)
    return {slot.name: slot.points for slot in slots if slot.role in ("check", "written")}


def _gated_draft(course: Course, assignment: str, confinement: Confinement, staging: Path) -> Path:
    """Every check that can run does, so that one build shows every fault."""
    problems = list(structure_problems(course, assignment))
    malformed = bool(problems)
    try:
        draft = generate_release(course, assignment, staging)
        problems += leaks(course, assignment, draft)
        with Worker(replace(Setup.of(course, assignment, confinement), handout=draft)) as worker:
            problems += worker.run(trial_problems)
    except RegretlabError as error:
        problems += [] if malformed else [str(error)]  # it would only repeat them, less clearly
    if problems:
        raise NotReleased(assignment, problems)
    return draft


def _who_is_affected(course: Course, assignment: str, before: dict[str, float]) -> str:
    added = [task for task in tasks(course.release(assignment)) if task not in before]
    students = course.students(assignment)
    if not (before and added and students):
        return ""
    return (
        f"\nThis adds {', '.join(added)}. Work that was already submitted lacks that, and earns 0 "
        f"there until it is submitted again. It affects {counted(len(students), 'student')}: "
        f"{', '.join(map(printable, students))}."
    )


def _summary(course: Course, assignment: str, changed: bool) -> str:
    layouts = notebook_layouts(course.release(assignment))
    points = {name: value for layout in layouts for name, value in layout.points.items()}
    written = [slot.points for layout in layouts for slot in layout.having("written")]
    line = (
        f"Released {assignment}: {counted(len(points), 'exercise')} "
        f"({counted(sum(points.values()), 'point')}) and "
        f"{counted(len(written), 'written question')} ({counted(sum(written), 'point')})."
    )
    tested = {
        path.stem.removeprefix("test_") for path in (course.suites / assignment).glob("test_*.py")
    }
    if unused := sorted(tested - points.keys()):
        line += f" No notebook has {', '.join(unused)}, so those tests are ignored."
    if changed and course.students(assignment):
        line += f" Run `regretlab grade {assignment}` to bring the marks up to date."
    return line
