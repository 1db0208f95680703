"""Grade the versions that have no current result, and keep what comes back in the record."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from regretlab.course import Course, marks_locked
from regretlab.dependencies import basis, dependencies
from regretlab.errors import RegretlabError
from regretlab.grading.setup import Graders, Setup
from regretlab.intake.folder import Submission
from regretlab.record.counting import counted
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing, refresh
from regretlab.record.results import keep_result, result_of
from regretlab.record.standing import Record
from regretlab.record.versions import BY_NBGRADER, Outcome, Shelf, Version, submission
from regretlab.result.record import ExerciseResult
from regretlab.sandbox import Confinement

_COPY_EVERY = 3  # seconds, so that the formgrader keeps up with a long batch


@dataclass
class Summary:
    record: Record  # as it is afterwards
    graded: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    moved: list[tuple[str, float, float]] = field(default_factory=list)  # owner, before, after
    errors: list[str] = field(default_factory=list)  # the grader's own


def grade_assignment(
    course: Course,
    assignment: str,
    *,
    students: list[str] | None = None,
    force: bool = False,
    confinement: Confinement = "landlock",
    jobs: int | None = None,
    graders: Graders | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """`students` are the ids under which their work lies."""
    with course.locked():
        setup = Setup.of(course, assignment, confinement)
        with changing(course) as change:
            facts = change.record[assignment]
            fingerprint = dependencies(course, assignment).fingerprint
            if unknown := [each for each in students or [] if not facts.inbox.has(each)]:
                raise RegretlabError(
                    f"There is no submitted/{min(unknown)}/{assignment}. Collect or import it."
                )
            facts.inbox.keep(facts.owners_with(students))
            versions = [*_that_may_count(change.record, assignment, students)]
            stale = [
                each
                for each in versions
                if force or not _is_current(facts.outcome(each), fingerprint, facts, setup)
            ]
            is_bulk = students is None or len(students) > 1
            change.backup = f"grade {assignment}" if stale and is_bulk else ""
        summary = Summary(change.record)
        if stale:
            from regretlab.grading.workers import local_graders  # slow, so only if there is work

            _grade(setup, stale, graders or local_graders(jobs), summary, progress, force)
        summary.unchanged = sorted({each.owner for each in versions} - set(summary.graded))
        summary.record = refresh(course, assignment, only=students)
        return summary


def _that_may_count(record: Record, name: str, owners: list[str] | None) -> Iterator[Version]:
    """What is in each folder, what counts, and any version that a person may yet prefer."""
    assignment, people = record[name], record.people
    for owner in assignment.owners if owners is None else dict.fromkeys(owners):
        work = counted(assignment, people.main(owner))
        rivals = [each for pair in work.rivals.values() for each in pair]
        found = filter(None, [assignment.shelf(owner).in_inbox, work.version, *rivals])
        if not people.removed.issuperset(assignment.team(people.main(owner))[1]):
            own = (each for each in found if each.owner == owner and each.is_kept)
            yield from {each.content: each for each in own}.values()


def _is_current(outcome: Outcome | None, fingerprint: str, facts: Assignment, setup: Setup) -> bool:
    if outcome and outcome.suite_hash == BY_NBGRADER:  # it stands until the assignment changes
        return outcome.basis == facts.basis
    if not outcome or outcome.status == "error" or outcome.suite_hash != fingerprint:
        return False
    return outcome.confinement != "none" or setup.confinement == "none"


def _grade(
    setup: Setup,
    versions: list[Version],
    graders: Graders,
    summary: Summary,
    progress: Callable[[int, int], None],
    force: bool,
) -> None:
    course, name = setup.course, setup.assignment
    suite_hash, graded_on = dependencies(course, name).fingerprint, basis(course, name)
    sent: dict[tuple[str, str], Version] = {}
    owners, uncopied, copied_at = set[str](), list[str](), time.monotonic()

    def submissions() -> Iterator[Submission]:
        for version in versions:
            work = submission(course, version)
            work.passes = [] if force else _passes(setup, version.owner, suite_hash)
            sent[version.owner, work.hash] = version
            yield work

    with graders(setup, submissions()) as outcomes:
        for done, graded in enumerate(outcomes, start=1):
            result, owner = graded.result, graded.result.student
            # A worker that died knows no hash.
            key = (owner, result.submission_hash)
            version = sent.pop(key if key in sent else next(k for k in sent if k[0] == owner))
            result.suite_hash = suite_hash
            with marks_locked(course):
                shelf = Shelf.load(course, name, owner)
                before = shelf.outcomes.get(version.content)
                shelf.outcomes[version.content] = after = keep_result(course, graded, graded_on)
                if before:
                    after.penalties, after.penalised_from = before.penalties, before.penalised_from
                shelf.save(course)
            summary.graded += [] if owner in owners else [owner]
            owners.add(owner)
            summary.errors += [after.cause] if after.status == "error" else []
            if before and before.tasks and after.tasks and _scores(before) != _scores(after):
                then, now = (sum(_scores(each).values()) for each in (before, after))
                summary.moved.append((owner, then, now))
            uncopied.append(owner)
            if time.monotonic() > copied_at + _COPY_EVERY:
                with changing(course) as change:
                    change.touch(name, uncopied)
                uncopied, copied_at = [], time.monotonic()
            progress(done, len(versions))


def _passes(setup: Setup, owner: str, suite_hash: str) -> list[ExerciseResult]:
    """From the owner's last result on this very suite. A damaged one only costs time."""
    wanted = ("graded", suite_hash, setup.confinement)
    for outcome in reversed(Shelf.load(setup.course, setup.assignment, owner).outcomes.values()):
        if (outcome.status, outcome.suite_hash, outcome.confinement) == wanted:
            with suppress(RegretlabError):
                return [each for each in result_of(setup.course, outcome).exercises if each.reach]
    return []


def _scores(outcome: Outcome) -> dict[str, float]:
    return {key.partition("/")[2]: found.auto for key, found in outcome.tasks.items() if found.auto}
