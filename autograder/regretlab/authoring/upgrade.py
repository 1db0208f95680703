"""Bring a course up to the installed version.

The merged course is first built in a copy. An assignment that fails there is held back, with
every file that it needs, so the real course only ever takes changes that are known to work.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field

from packaging.version import Version

from regretlab import stored
from regretlab.authoring.build import NotReleased, build, install_release
from regretlab.authoring.moving import move_to_subject
from regretlab.authoring.origin import (
    GITIGNORE,
    authored,
    extend_gitignore,
    packaged_course,
    read_origin,
    record_origin,
)
from regretlab.authoring.upgrade_plan import Plan
from regretlab.classroom.config import load_config, nbgrader_root
from regretlab.classroom.exchange import exchange_folder, names_for
from regretlab.course import Course, version
from regretlab.dependencies import dependencies
from regretlab.errors import RegretlabError
from regretlab.files import built_course_files, tree, visible_entries, write_tree, write_whole
from regretlab.grading.batch import grade_assignment
from regretlab.history import history_file
from regretlab.intake.folder import read_submission
from regretlab.plurals import counted
from regretlab.questions.posed import read_questions
from regretlab.record.opening import changing
from regretlab.record.tasks import released_tasks
from regretlab.record.versions import BY_NBGRADER, shelves_folder
from regretlab.result.record import Result
from regretlab.result.store import load_results
from regretlab.sandbox import Confinement
from regretlab.sandbox.proof import confinement_for_own_code

# For each assignment and student, the score of each exercise.
Scores = dict[str, dict[str, dict[str, float]]]


@dataclass
class _Journal:
    """What an interrupted upgrade could no longer work out from the course."""

    before: Scores
    rebuilt: list[str] = field(default_factory=list)


def upgrade(
    course: Course, confinement: Confinement, dry_run: bool, ours: dict[str, bytes] | None = None
) -> Iterator[str]:
    """Yields what to tell the instructor. `ours` is the course to bring in."""
    with course.locked():
        origin, copy = read_origin(course), Course(course.state / "upgrade")
        if Version(origin.version) > Version(version()):
            raise RegretlabError(f"This course is from regretlab {origin.version}. Install that.")
        yield f"This course is from regretlab {origin.version}, and {version()} is installed."
        if not dry_run:
            with changing(course) as change:
                change.touch()
                change.backup = "upgrade"
        journal = stored.read(course.upgrade_journal, _Journal) or _Journal(_scores(course))
        ours = ours or packaged_course()
        if extend_gitignore(course, ours.get(GITIGNORE, b""), dry_run):
            yield f"Add to {GITIGNORE}, so that git takes no class list or download"
        ours = authored(ours)
        try:
            _copy_course(course, copy)
            moved = move_to_subject(copy, ours)
            plan = Plan(copy, read_origin(copy), ours, journal.rebuilt)
            yield from _try_in_copy(course, copy, plan)
            yield from (f"Import from subject in {name}" for name in moved)
            yield from plan.described()
            if not dry_run:
                stored.write(course.upgrade_journal, _Journal(journal.before, plan.rebuilt))
                move_to_subject(course, ours)
                _apply(course, copy, plan)
            yield from _regrade(course, copy if dry_run else course, journal.before, confinement)
        finally:
            shutil.rmtree(copy.root, ignore_errors=True)
        if not dry_run:
            course.upgrade_journal.unlink()
    yield "That was a dry run, so nothing was changed." if dry_run else "The upgrade is finished."


def _try_in_copy(course: Course, copy: Course, plan: Plan) -> Iterator[str]:
    """Afterwards `copy` is the course as it will be, and `plan` holds only what works there."""
    releases = {name: tree(copy.release(name)) for name in plan.rebuilt}
    _change(copy, plan.changes)
    waiting = list(plan.rebuilt)
    while waiting:
        name = waiting.pop(0)
        yield f"Trying {name}..."
        if problem := _problem(course, copy, name):
            undone = plan.hold_back(name, problem)
            waiting += [
                other
                for other in plan.rebuilt
                if other not in waiting and dependencies(copy, other).files.keys() & undone.keys()
            ]
            _change(copy, undone)
            shutil.rmtree(copy.release(name), ignore_errors=True)
            write_tree(copy.release(name), releases[name])


def _problem(course: Course, copy: Course, name: str) -> str:
    try:
        build(copy, name, confinement_for_own_code())
    except NotReleased as refusal:
        return f"With your edits it would not build. {' '.join(refusal.problems)}"
    if _set_in(copy, name) != _set_in(course, name) and _has_work(course, name):
        return "It has submissions, and its tasks or points would change."
    return ""


def _set_in(course: Course, name: str) -> tuple[object, ...]:
    """The tasks, with what each short question or proof asks."""
    questions = read_questions(course, name).values()
    tasks = {task.name: (task.kind, task.points) for task in released_tasks(course.release(name))}
    return tasks, {each.name: (each.asked, each.form) for each in questions}


def _has_work(course: Course, name: str) -> bool:
    """Even if it is withdrawn, or still in the exchange. A dry run must not open the record."""
    exchange = exchange_folder(load_config(course))
    inbound = [each.name for each in visible_entries(exchange / "inbound")] if exchange else []
    on_record = visible_entries(shelves_folder(course, name))
    return bool(course.students(name) or on_record or names_for(inbound, name))


def _copy_course(course: Course, copy: Course) -> None:
    """It shares the submissions, and has a gradebook of its own."""
    files = built_course_files(course.root)
    for name in course.assignments():
        files |= dependencies(course, name).files
    database = f"sqlite:///{nbgrader_root(copy.root)}/gradebook.db"
    files[course.config_file.name] += f"\nc.CourseDirectory.db_url = {database!r}\n".encode()
    shutil.rmtree(copy.root, ignore_errors=True)
    write_tree(copy.root, files)
    record_origin(copy, read_origin(course))
    for history in course.state.glob("*.cells.json"):  # a dry run leaves it where 0.2.0 had it
        write_whole(copy.record / history.name, history.read_bytes())
    write_whole(copy.state / "seed", course.seed)
    if (submitted := course.root / "submitted").exists():
        (copy.root / submitted.name).symlink_to(submitted)


def _apply(course: Course, copy: Course, plan: Plan) -> None:
    _change(course, plan.changes | plan.beside)
    for name in plan.rebuilt:
        write_whole(history_file(course, name), history_file(copy, name).read_bytes())
        if copy.built(name).is_dir():
            kept = course.with_release_in(copy.release(name)).built(name)
            shutil.copytree(copy.built(name), kept, dirs_exist_ok=True)
        install_release(course, name, copy.release(name))
    record_origin(course, plan.origin)


def _change(course: Course, files: dict[str, bytes | None]) -> None:
    for name, content in files.items():
        if content is None:
            (course.root / name).unlink(missing_ok=True)
        else:
            write_whole(course.root / name, content)


def _scores(course: Course) -> Scores:
    """Of the work that is still as it was graded. What nbgrader graded stands."""
    scores: Scores = {}
    for name in course.assignments():
        for result in load_results(course, name):
            work = read_submission(course.submitted(result.student, name), "", course.limits)
            is_ours = result.status == "graded" and result.suite_hash != BY_NBGRADER
            if is_ours and result.submission_hash == work.hash:
                own = {exercise.name: exercise.score or 0.0 for exercise in result.exercises}
                scores.setdefault(name, {})[result.student] = own
    return scores


def _regrade(
    course: Course, upgraded: Course, before: Scores, confinement: Confinement
) -> Iterator[str]:
    for name, students in before.items():
        current = dependencies(upgraded, name).fingerprint
        stale = [each.student for each in load_results(course, name) if each.suite_hash != current]
        if chosen := sorted(students.keys() & stale):
            yield f"Grading {counted(len(chosen), 'submission')} of {name} again..."
            try:
                grade_assignment(upgraded, name, students=chosen, confinement=confinement)
            except RegretlabError as error:
                yield f"{name} could not be graded: {error} Then run `regretlab grade {name}`."
    moves = [
        move
        for name, students in before.items()
        for result in load_results(upgraded, name)
        if result.student in students and (move := _move(result, students[result.student]))
    ]
    yield from moves or ["No mark moves."]


def _move(result: Result, before: dict[str, float]) -> str:
    who = f"{result.assignment}, {result.student}"
    if result.score is None:
        return f"Needs a person: {who} ({result.status}): {result.notes[0]}"
    moved = ", ".join(
        f"{exercise.name} {before.get(exercise.name, 0):g} -> {exercise.score:g}"
        for exercise in result.exercises
        if exercise.score != before.get(exercise.name, 0)
    )
    return moved and f"Marks moved: {who}: {sum(before.values()):g} -> {result.score:g} ({moved})"
