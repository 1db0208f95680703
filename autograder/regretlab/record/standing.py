"""Where each student stands in an assignment: a pure function of the facts. It writes nothing.

Every command, page and export asks here. A standing is final, or it waits, and says for what.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from regretlab import times
from regretlab.intake.folder import is_clutter, printable
from regretlab.record.counting import Counted, counted, is_on_time
from regretlab.record.decisions import Due, Importing
from regretlab.record.facts import Assignment, Facts
from regretlab.record.marks import Mark, doubts, marks_of
from regretlab.record.tasks import Task
from regretlab.record.versions import Outcome, Version
from regretlab.record.waits import Reason, Status, Wait, Waiting, listed

_OF_VERSIONS = (Reason.DIFFERENT_WORK, Reason.TWO_VERSIONS, Reason.AFTER_FEEDBACK)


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

    @property
    def version(self) -> Version | None:
        return self.work.version

    @property
    def owner(self) -> str:
        """The id under which the work lies: their own, a second one, or a partner's."""
        return self.version.owner if self.version else ""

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
    def status(self) -> Status:
        if self.excused:
            return Status.EXCUSED
        if held := self.held_by:
            return held[0].status
        return Status.GRADED if self.version else Status.DROPPED if self.dropped else Status.ABSENT

    @property
    def earned(self) -> float:
        return round(sum(mark.score for mark in self.marks), 6)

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
        return f"{round(score, 2):g} of {round(sum(m.task.points for m in self.marks), 6):g}{waits}"

    def mark(self, task: Task) -> Mark | None:
        return next((mark for mark in self.marks if mark.task.key == task.key), None)


@dataclass
class Standings:
    assignment: str
    max_score: float
    due: datetime | None  # before any extension
    students: dict[str, Standing]
    strangers: list[tuple[str, Wait]]  # what concerns nobody in the class
    is_plain: bool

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

    @cached_property
    def waiting(self) -> list[Waiting]:
        everyone = (each for each in self.students.values() if not each.excused)
        waits = [(each.student, wait) for each in everyone for wait in each.waits]
        return listed(self.assignment, waits + self.strangers, self.is_plain)


class Record(Facts):
    """The course at one moment. Read it again to see a change."""

    def standings(self, name: str, only: Collection[str] | None = None) -> Standings:
        """`only` has ids of any kind. Nobody but those and their partners is then looked at."""
        assignment, students = self[name], set(self.people.students)
        if only is not None:
            students &= {s for id_ in only for s in assignment.team(self.people.main(id_))[1]}
        found = {student: self._standing(assignment, student) for student in sorted(students)}
        strangers = list(self._strangers(assignment)) if only is None else []
        return Standings(
            name, assignment.max_score, assignment.due, found, strangers, name in self.plain
        )

    def standing(self, name: str, who: str) -> Standing:
        """`who` is as the instructor typed it. A group's folder stands for its first member."""
        members = [each for each in self[name].team(who)[1] if each in self.people.students]
        student = members[0] if members and who not in members else self.people.find(who)
        return self._standing(self[name], student)

    def work(self, assignment: Assignment, student: str) -> Counted:
        key = assignment.name, assignment.team(student)[1][0]
        if key not in self._works:
            self._works[key] = counted(assignment, student)
        return self._works[key]

    def free_days_left(self, student: str, name: str) -> tuple[int, list[str]]:
        """Before this assignment, and the earlier ones that may yet spend more of them."""
        left, unsure = self.policy.free_days, []
        for earlier in map(self.__getitem__, self.assignments if left else ()):
            if earlier.name == name:
                break
            due = earlier.due_for(student)
            if due and self.totals.counts(earlier.name) and not earlier.is_excused(student):
                work = self.work(earlier, student)
                late, waits = self._lateness(earlier, work.version, due)
                left -= times.started_days(due, due + late, self.zone)
                waits += [wait for wait in work.waits if wait.reason in _OF_VERSIONS]
                waits += self._not_yet_in(earlier, student, work)
                unsure += [earlier.name] * any(w.holds for w in earlier.unsettled(student, waits))
        return max(left, 0), unsure if left > 0 else []

    @cached_property
    def _works(self) -> dict[tuple[str, str], Counted]:
        return {}

    def _standing(self, assignment: Assignment, student: str) -> Standing:
        people, due = self.people, assignment.due_for(student)
        standing = Standing(
            assignment.name,
            student,
            people.students[student].name,
            partners=[
                s for s in assignment.team(student)[1] if s != student and s in people.students
            ],
            work=self.work(assignment, student),
            excused=assignment.is_excused(student),
            dropped=student in people.dropped,
            due=due,
            is_overdue=due < self.now if due else self._needs_no_date(assignment),
        )
        waits = standing.work.waits + self._not_yet_in(assignment, student, standing.work)
        if standing.version:
            waits += self._add_marks(standing, assignment, standing.version)
            waits += self._add_lateness(standing, assignment, standing.version)
            waits += self._of_identity(student)
        elif not standing.dropped:
            waits += dict.fromkeys(self._of_absence(assignment, standing))
        waits = assignment.unsettled(student, waits)
        standing.waits = sorted(waits, key=lambda wait: wait.rank)
        for mark in standing.marks if waits else ():
            mark.waits = [wait for wait in waits if wait.holds and wait.task == mark.task.key]
        return standing

    def _add_marks(
        self, standing: Standing, assignment: Assignment, version: Version
    ) -> list[Wait]:
        if not (outcome := assignment.outcome(version)):
            return [Wait(Reason.NOT_GRADED, "The work is new, or has changed.")]
        standing.outcome, waits = outcome, []
        if outcome.basis != assignment.basis and version.is_kept and outcome.status == "graded":
            waits.append(
                Wait(Reason.OUT_OF_DATE, "The assignment has changed since it was graded.")
            )
        if outcome.status != "graded":
            waits.append(Wait(Reason(outcome.status), outcome.cause, version.key))
            if assignment.unsettled(standing.student, waits):
                return waits
        standing.marks = marks_of(assignment, version, outcome, standing.work.owners)
        return waits + [wait for mark in standing.marks for wait in doubts(assignment, mark)]

    def _add_lateness(
        self, standing: Standing, assignment: Assignment, version: Version
    ) -> list[Wait]:
        standing.time, due, student = assignment.time_of(version), standing.due, standing.student
        if not due:
            detail = f"Canvas has it as late, but {assignment.name} has no due date here."
            unknown = version.late and self.policy.penalises and not assignment.correction(version)
            return [Wait(Reason.TIME_UNKNOWN, detail, version.key)] if unknown else []
        standing.late, waits = self._lateness(assignment, version, due)
        if not standing.late or standing.excused:
            return waits
        days, left = times.started_days(due, due + standing.late, self.zone), 0
        if self.totals.counts(assignment.name):
            left, unsure = self.free_days_left(student, assignment.name)
            detail = f"Their free days depend on {', '.join(unsure)}, which waits."
            waits += [Wait(Reason.FREE_DAYS, detail)] if unsure else []
        standing.free_days = free = min(left, days)
        if standing.marks:
            earned = dict.fromkeys((mark.task.notebook for mark in standing.marks), 0.0)
            for mark in standing.marks:
                earned[mark.task.notebook] += mark.score
            given = None if self.policy.ours else assignment.given_penalties(version.owner)
            standing.penalties = given or self.policy.penalties(
                student, earned, standing.late, days - free
            )
            totals = standing.earned, standing.penalty
            if not any(w.holds for w in assignment.unsettled(student, waits)):
                standing.working = self.policy.working(*totals, days, free, left - free)
        return waits

    def _lateness(
        self, assignment: Assignment, version: Version | None, due: datetime
    ) -> tuple[timedelta, list[Wait]]:
        """How late it is at the least, and any doubt about that which could cost marks."""
        if not version or (on_time := is_on_time(assignment, version, due)):
            return timedelta(), []
        time, waits = assignment.time_of(version), []
        if on_time is None:
            detail = "It has no time of submission."
            if version.stamp:
                detail = f"Its timestamp.txt holds {version.stamp!r}, which is not a clear time."
            elif version.late:
                detail = "Canvas has it as late, but does not say by how much."
            waits.append(Wait(Reason.TIME_UNKNOWN, detail, version.moment))
        elif time and (claimed := version.claimed) and not assignment.correction(version):
            days = {times.started_days(due, each, self.zone) for each in (time, claimed)}
            detail = f"It gives {self.shown(claimed)}, and {self.shown(time)} was recorded."
            waits += [Wait(Reason.TIME_DISPUTED, detail, version.moment)] if len(days) > 1 else []
        late = time - due if time else timedelta(seconds=bool(version.late))
        return late, waits if self.policy.penalises else []

    def _not_yet_in(self, assignment: Assignment, student: str, work: Counted) -> list[Wait]:
        waits = []
        if started := assignment.unfinished_import:
            detail = f"The import of {started.name} was cut short."
            waits.append(Wait(Reason.IMPORT_UNFINISHED, detail, str(started.id)))
        for member in assignment.team(student)[1]:
            for entry in assignment.inbound.get(member, ()):
                own = [each for each in work.versions if each.owner == entry.student]
                newest = max(
                    (times.read_stamp(each.stamp, self.zone) or datetime.min for each in own),
                    default=datetime.min,
                )
                if (entry.claimed or datetime.max) > newest and all(
                    each.origin != entry.name for each in own
                ):
                    detail = "The exchange has a submission that was not collected, or was refused."
                    waits.append(Wait(Reason.NOT_COLLECTED, detail, entry.name))
        return waits[-1:] if not started else waits[:1]

    def _of_identity(self, student: str) -> list[Wait]:
        if self.people.is_stranger(student):
            return [Wait(Reason.UNKNOWN_STUDENT, "They have work, and are not on the roster.")]
        return []

    def _of_absence(self, assignment: Assignment, standing: Standing) -> Iterator[Wait]:
        """No submission becomes a 0, so look for where their work might be instead."""
        student, people, owners = standing.student, self.people, assignment.owners_of
        if not owners and standing.due and standing.is_overdue:
            yield Wait(Reason.NOT_COLLECTED, "It is due, and nobody's work has been brought in.")
        unclaimed = [
            other
            for other in sorted(people.might_be(student) & owners.keys() | assignment.orphans)
            if self.work(assignment, other).version and not assignment.is_excused(other)
        ]
        if unclaimed:
            detail = f"The work under {', '.join(unclaimed)} might be theirs."
            yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(unclaimed))
        for each in self.log.of(Importing, assignment.name):
            if student in map(people.main, each.lacking):
                detail = "Moodle has a submission of theirs, which no import has placed."
                yield Wait(Reason.NOT_COLLECTED, detail, "Moodle")
            elif each.unplaced:
                detail = f"{each.name} has work that could not be placed: {each.unplaced[0]}."
                yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(each.unplaced))
        with suppress(OSError):
            names = os.listdir(self.course.root / "submitted" / student)  # noqa: PTH208
            for name in sorted(map(printable, names)):
                if owners and name not in self.names and not is_clutter(name):
                    detail = f"submitted/{student}/{name} is in no assignment's folder."
                    yield Wait(Reason.UNCLAIMED_WORK, detail, name)

    def _strangers(self, assignment: Assignment) -> Iterator[tuple[str, Wait]]:
        known = self.people.students.keys() | self.people.removed
        for student, given in assignment.extensions.items():
            if student not in known and any(not e.from_lms and (e.days or e.until) for e in given):
                detail = "They have an extension, and are not known here."
                yield student, Wait(Reason.UNKNOWN_STUDENT, detail, holds=False)
        for student in assignment.inbound.keys() - known:
            detail = "The exchange has a submission that was not collected, or was refused."
            wait = Wait(Reason.NOT_COLLECTED, detail, assignment.inbound[student][-1].name)
            yield from ((student, each) for each in assignment.unsettled(student, [wait]))

    def _needs_no_date(self, assignment: Assignment) -> bool:
        return any(each.time is None for each in self.log.of(Due, assignment.name))
