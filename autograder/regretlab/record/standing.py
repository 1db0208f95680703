"""Where each student stands in an assignment: a pure function of the facts. It writes nothing.

Every command, page and export asks here. A standing is final, or it waits, and says for what.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from regretlab.record.counting import Counted, counted
from regretlab.record.exams import Exam
from regretlab.record.facts import Assignment, Facts
from regretlab.record.lateness import free_days_left, lateness
from regretlab.record.marks import Mark, doubts, marks_of
from regretlab.record.tasks import Task
from regretlab.record.versions import Outcome, Version
from regretlab.record.waits import Reason, Status, Wait, Waiting, listed
from regretlab.record.whereabouts import doubts_about_work, strangers


@dataclass
class Standing:
    assignment: str
    student: str
    name: str = ""
    partners: list[str] = field(default_factory=list)
    work: Counted = field(default_factory=lambda: Counted([], []))
    outcome: Outcome | None = None
    marks: list[Mark] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    excused: bool = False
    dropped: bool = False
    due: datetime | None = None  # with any extension
    is_overdue: bool = False  # whether missing work is 0 by now
    time: datetime | None = None  # when the work was handed in
    late: timedelta = timedelta()
    free_days: int = 0  # those that this work spends
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    working: str = ""  # explains them
    recorded: float | None = None  # in an exam, the mark
    out_of: float = 0.0

    @property
    def version(self) -> Version | None:
        return self.work.version

    @property
    def owner(self) -> str:
        """The id under which the work lies: their own, a second one, or a partner's."""
        return self.version.owner if self.version else ""

    @property
    def took_part(self) -> bool:
        return bool(self.version) or self.recorded is not None

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    @property
    def doubts(self) -> list[Wait]:
        """What keeps the work from having a final mark."""
        return [wait for wait in self.waits if wait.holds]

    @property
    def held_by(self) -> list[Wait]:
        """Someone who is excused needs no mark, so nothing holds them."""
        return [] if self.excused else self.doubts

    @property
    def reasons(self) -> str:
        return "; ".join(dict.fromkeys(wait.reason for wait in self.held_by))

    @property
    def listed(self) -> list[str]:
        """The doubts in spite of which the mark stands."""
        return [f"{wait.detail} The mark stands." for wait in self.waits if not wait.holds]

    @property
    def status(self) -> Status:
        if self.excused:
            return Status.EXCUSED
        if held := self.held_by:
            return held[0].status
        return (
            Status.GRADED if self.took_part else Status.DROPPED if self.dropped else Status.ABSENT
        )

    @property
    def earned(self) -> float:
        return round(self.recorded or sum(mark.score for mark in self.marks), 6)

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

    @property
    def total(self) -> float:
        """So far. Only `score` says whether it counts."""
        return round(max(0.0, self.earned - self.penalty), 6)

    def score(self, partial: bool = False) -> float | None:
        """With `partial`, the total so far, where only marking is left."""
        counts = self.status is Status.GRADED or (partial and self.status is Status.AWAITING)
        return self.total if counts else None

    @property
    def summary(self) -> str:
        """Such as "7.5 of 15 so far, awaiting marking"."""
        if (score := self.score(partial=True)) is None:
            return f"waiting ({self.reasons})" if self.status is Status.WAITING else self.status
        waits = f" so far, {self.status}" if self.held_by else ""
        return f"{round(score, 2):g} of {self.out_of:g}{waits}"

    def mark(self, task: Task) -> Mark | None:
        return next((mark for mark in self.marks if mark.task.key == task.key), None)


@dataclass
class Standings:
    assignment: str
    max_score: float
    due: datetime | None  # before any extension
    students: dict[str, Standing]
    strangers: list[tuple[str, Wait]]  # what concerns nobody in the class

    def of(self, student: str) -> Standing:
        return self.students.get(student) or Standing(self.assignment, student)

    def each_of(self, students: list[str]) -> list[Standing]:
        return [self.of(student) for student in students]

    @cached_property
    def works(self) -> list[Standing]:
        """One for each piece of work that counts, so a group appears once."""
        handed_in = [each for each in self.students.values() if each.owner]
        # The last to be sorted speaks for the work: its owner, unless they are excused.
        handed_in.sort(key=lambda s: (not s.excused, s.student == s.owner))
        once = {each.owner: each for each in handed_in}
        return [once[owner] for owner in sorted(once)]

    @property
    def waits(self) -> list[tuple[str, Wait]]:
        everyone = (each for each in self.students.values() if not each.excused)
        return [(each.student, wait) for each in everyone for wait in each.waits] + self.strangers

    @cached_property
    def waiting(self) -> list[Waiting]:
        return listed(self.assignment, self.waits)


class Record(Facts):
    """The course at one moment. Read it again to see a change."""

    def standings(self, name: str, only: Collection[str] | None = None) -> Standings:
        """`only` has ids of any kind. Nobody but those and their partners is then looked at."""
        assignment, students = self[name], set(self.people.students)
        if only is not None:
            students &= assignment.with_partners(only)
        found = {student: _standing(assignment, student) for student in sorted(students)}
        if exam := self.exams.get(name):
            return Standings(name, exam.out_of, None, found, [])
        others = list(strangers(assignment)) if only is None else []
        return Standings(name, assignment.max_score, assignment.due, found, others)

    def standing(self, name: str, who: str) -> Standing:
        """`who` is as the instructor typed it. A group's folder stands for its first member."""
        members = [each for each in self[name].team(who)[1] if each in self.people.students]
        student = members[0] if members and who not in members else self.people.find(who)
        return _standing(self[name], student)


def _standing(assignment: Assignment, student: str) -> Standing:
    people, team = assignment.facts.people, assignment.team(student)[1]
    standing = Standing(
        assignment.name,
        student,
        people.students[student].name,
        partners=[each for each in team if each != student and each in people.students],
        excused=assignment.is_excused(student),
        dropped=student in people.dropped,
        due=assignment.due_for(student),
        is_overdue=assignment.is_overdue(student),
        out_of=assignment.max_score,
    )
    if exam := assignment.facts.exams.get(assignment.name):
        return _in_exam(standing, exam)
    standing.work, waits = counted(assignment, student), doubts_about_work(assignment, student)
    if version := standing.version:
        waits += _add_marks(standing, assignment, version)
        waits += _add_penalty(standing, assignment, version)
    standing.waits = sorted(assignment.unsettled(student, waits), key=lambda wait: wait.rank)
    marks = {mark.task.key: mark for mark in standing.marks}
    for wait in (each for each in standing.doubts if each.task in marks):
        marks[wait.task].waits.append(wait)
    return standing


def _in_exam(standing: Standing, exam: Exam) -> Standing:
    marks, standing.out_of = exam.marks(standing.student), exam.out_of
    if len(marks) > 1:
        standing.waits = [Wait(Reason.TWO_MARKS, "Their two ids have different marks.")]
    elif marks:
        standing.recorded = marks.pop()
        standing.excused |= standing.recorded is None
        if exam.is_by_an_old_key(standing.student):
            standing.waits = [
                Wait(Reason.KEY_CHANGED, "The key was mended after they were marked.")
            ]
    elif exam.recorded and not standing.dropped:
        standing.waits = [Wait(Reason.NO_MARK, "No sheet has a mark for them.")]
    return standing


def _add_marks(standing: Standing, assignment: Assignment, version: Version) -> list[Wait]:
    if not (outcome := assignment.outcome(version)):
        return [Wait(Reason.NOT_GRADED, "The work is new, or has changed.")]
    standing.outcome, waits = outcome, []
    if outcome.status != "graded":
        waits.append(Wait(Reason(outcome.status), outcome.cause, version.key))
        if assignment.unsettled(standing.student, waits):
            return waits
    elif version.is_kept and outcome.basis != assignment.basis:
        detail = "The assignment has changed since it was graded."
        waits.append(Wait(Reason.OUT_OF_DATE, detail, f"{outcome.result} {assignment.basis}"))
    standing.marks = marks_of(assignment, version, outcome, standing.work.owners)
    return waits + [wait for mark in standing.marks for wait in doubts(assignment, mark)]


def _add_penalty(standing: Standing, assignment: Assignment, version: Version) -> list[Wait]:
    student, policy = standing.student, assignment.facts.policy
    late = lateness(assignment, student)
    standing.time, standing.late = assignment.time_of(version), late.by
    if not late.days or standing.excused:
        return late.waits
    left, waits = free_days_left(assignment, student)
    standing.free_days = free = min(left, late.days)
    earned: dict[str, float] = {}
    for mark in standing.marks:
        earned[mark.task.notebook] = earned.get(mark.task.notebook, 0.0) + mark.score
    outcome = standing.outcome
    if outcome and outcome.penalised_from == standing.due and not policy.ours:
        standing.penalties = {n: min(outcome.penalties.get(n, 0), earned[n]) for n in earned}
    else:
        standing.penalties = policy.penalties(student, earned, late.by, late.days - free)
    if earned and not any(wait.holds for wait in assignment.unsettled(student, late.waits + waits)):
        standing.working = policy.working(
            standing.earned, standing.penalty, late.days, free, left - free
        )
    return late.waits + waits
