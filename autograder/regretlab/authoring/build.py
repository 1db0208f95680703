"""Build a release beside the last one, and swap it in only if it passes the gate."""

import shutil
from dataclasses import replace
from pathlib import Path

from regretkit.reading.layout import CASES_FILE, notebook_layouts
from regretlab.authoring.leaks import answers_given_away, leaks
from regretlab.authoring.structure import structure_problems
from regretlab.authoring.trial_run import trial_problems
from regretlab.classroom.exchange import exchange_folder
from regretlab.classroom.release import generate_release
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import replace_folder, tree, write_whole
from regretlab.first_kit import require_moved
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.history import remember
from regretlab.plurals import counted
from regretlab.record.opening import changing
from regretlab.record.standing import Record
from regretlab.record.tasks import released_tasks
from regretlab.record.writing import register
from regretlab.sandbox import Confinement
from regretlab.term.overview import outdated_in_exchange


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
        with changing(course, assignment) as change:  # which notes the tasks as they were
            change.backup = f"build {assignment}"
        shutil.rmtree(staging, ignore_errors=True)
        before = tasks(release)
        remember(course, assignment, notebook_layouts(release))
        try:
            draft = _gated_draft(course, assignment, confinement, staging)
            changed = tree(draft) != tree(release)
            record = install_release(course, assignment, draft)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    summary = _summary(course, assignment, changed) + _who_is_affected(record, assignment, before)
    handed_out = _handed_out(record, assignment, changed and bool(before))
    return "\n".join(filter(None, [summary, handed_out, *answers_given_away(course, assignment)]))


def install_release(course: Course, assignment: str, draft: Path) -> Record:
    """`draft` has passed the gate, and lies in a folder that the caller then deletes."""
    write_whole(course.source(assignment) / CASES_FILE, (draft / CASES_FILE).read_bytes())
    with changing(course, assignment) as change:
        register(change.record, assignment, draft)
        previous = draft.with_name(f".{assignment}.previous")
        replace_folder(course.release(assignment), draft, previous)
        change.read_again()
    return change.record


def tasks(release: Path) -> dict[str, float]:
    return {task.name: task.points for task in released_tasks(release)}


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


def _who_is_affected(record: Record, assignment: str, before: dict[str, float]) -> str:
    added = [task.name for task in record[assignment].tasks if task.name not in before]
    owners = record[assignment].owners
    if not (before and added and owners):
        return ""
    return (
        f"\nThis adds {', '.join(added)}. Work that lacks that will wait for you to say what it "
        f"earns there. So far {counted(len(owners), 'student')} handed in: {', '.join(owners)}."
    )


def _handed_out(record: Record, assignment: str, changed: bool) -> str:
    if exchange_folder(record.config) or not changed:
        return outdated_in_exchange(record, assignment)
    return (
        "If you have handed it out, students still fetch the earlier release. Send them the new "
        "one yourself: releasing it again through ngshare deletes their submissions."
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
