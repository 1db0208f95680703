"""Build a release beside the last one, and swap it in only if it passes the gate."""

import shutil
from dataclasses import replace
from pathlib import Path

from regretkit.reading.layout import (
    ASSERTS,
    CASES_FILE,
    EXERCISE,
    HANDOUT_FILE,
    WRITTEN,
    notebook_layouts,
)
from regretlab.authoring.leaks import answers_given_away, leaks
from regretlab.authoring.shipping import put_in_place
from regretlab.authoring.structure import structure_problems, structure_remarks
from regretlab.authoring.trial_run import trial
from regretlab.classroom.exchange import exchange_folder
from regretlab.classroom.release import generate_release
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import tree, write_whole
from regretlab.first_kit import require_moved
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.history import remember
from regretlab.plurals import counted
from regretlab.questions.posed import Posed, read_questions
from regretlab.record.opening import changing
from regretlab.record.standing import Record
from regretlab.record.tasks import released_tasks
from regretlab.record.writing import register
from regretlab.sandbox import Confinement
from regretlab.term.overview import outdated_in_exchange

_NOUNS = {EXERCISE: "exercise", ASSERTS: "test cell", WRITTEN: "written question"}
_NOUNS |= dict.fromkeys(("number", "formula", "choice", "order"), "short question")
_NOUNS |= {"proof": "checked proof"}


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
        before, asked = tasks(release), read_questions(course, assignment)
        remember(course, assignment, notebook_layouts(release))
        try:
            draft, remarks = _gated_draft(course, assignment, confinement, staging)
            changed = tree(draft) != tree(release)
            record = install_release(course, assignment, draft)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    summary = _summary(course, assignment, changed) + _who_is_affected(record, assignment, before)
    summary += _reworded(record, assignment, asked)
    handed_out = _handed_out(record, assignment, changed and bool(before))
    remarks += [*structure_remarks(course, assignment), *answers_given_away(course, assignment)]
    return "\n".join(filter(None, [summary, handed_out, *remarks]))


def install_release(course: Course, assignment: str, draft: Path) -> Record:
    """`draft` has passed the gate, and lies in a folder that the caller then deletes."""
    if (draft / HANDOUT_FILE).exists():
        write_whole(course.source(assignment) / CASES_FILE, (draft / CASES_FILE).read_bytes())
    with changing(course, assignment) as change:
        register(change.record, assignment, draft)
        put_in_place(course, draft, course.release(assignment))
        change.read_again()
    return change.record


def tasks(release: Path) -> dict[str, float]:
    return {task.name: task.points for task in released_tasks(release)}


def _gated_draft(
    course: Course, assignment: str, confinement: Confinement, staging: Path
) -> tuple[Path, list[str]]:
    """With remarks. Every check that can run does, so that one build shows every fault."""
    drafted, remarks = course.with_release_in(staging / assignment), list[str]()
    problems = list(structure_problems(drafted, assignment))
    malformed = bool(problems)
    try:
        draft = generate_release(course, assignment, staging)
        problems += leaks(drafted, assignment, draft)
        with Worker(replace(Setup.of(drafted, assignment, confinement), handout=draft)) as worker:
            in_trial, remarks = worker.run(trial)
        problems += in_trial
    except RegretlabError as error:
        problems += [] if malformed else [str(error)]  # it would only repeat them, less clearly
    if problems:
        raise NotReleased(assignment, problems)
    return draft, remarks


def _who_is_affected(record: Record, assignment: str, before: dict[str, float]) -> str:
    added = [task.name for task in record[assignment].tasks if task.name not in before]
    owners = record[assignment].owners
    if not (before and added and owners):
        return ""
    return (
        f"\nThis adds {', '.join(added)}. Work that lacks that will wait for you to say what it "
        f"earns there. So far {counted(len(owners), 'student')} handed in: {', '.join(owners)}."
    )


def _reworded(record: Record, assignment: str, before: dict[str, Posed]) -> str:
    now = read_questions(record.course, assignment)
    names = [name for name in now if name in before and now[name].asked != before[name].asked]
    if not (names and record[assignment].owners):
        return ""
    return (
        f"\nThis rewords {', '.join(names)}. An answer to the earlier wording will wait as "
        "`reworded`, unless it is still right."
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
    every = [task for layout in layouts for task in layout.tasks]
    points: dict[str, list[float]] = {} if every else {_NOUNS[WRITTEN]: []}
    for task in sorted(every, key=lambda t: (t.is_optional, not t.by_machine, not t.is_code)):
        noun = "optional question" if task.is_optional else _NOUNS.get(task.kind)
        points.setdefault(noun or f"{task.kind} question", []).append(task.points)
    parts = [
        f"{counted(len(own), noun)} ({counted(sum(own), 'point')})" for noun, own in points.items()
    ]
    line = (
        f"Released {assignment}: {' and '.join(filter(None, [', '.join(parts[:-1]), parts[-1]]))}."
    )
    tested = {
        path.stem.removeprefix("test_") for path in (course.suites / assignment).glob("test_*.py")
    }
    if unused := sorted(tested - {task.name for task in every}):
        line += f" No notebook has {', '.join(unused)}, so those tests are ignored."
    if changed and course.students(assignment):
        line += f" Run `regretlab grade {assignment}` to bring the marks up to date."
    return line
