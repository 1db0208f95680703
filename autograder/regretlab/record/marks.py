"""One task's mark: what the tests gave, what a person gave for that answer, and what waits."""

import math
from dataclasses import dataclass, field

from msgspec import UNSET
from msgspec.structs import replace

from regretkit.reading.loose import places_of
from regretlab.plurals import counted
from regretlab.record import breakdown
from regretlab.record.breakdown import Line
from regretlab.record.decisions import Marked
from regretlab.record.editions import Editions
from regretlab.record.facts import Assignment
from regretlab.record.rubric import Rubric
from regretlab.record.tasks import Refused, Task
from regretlab.record.versions import Found, Outcome, Version
from regretlab.record.waits import Reason, Wait

LONGEST_COMMENT = 20_000  # characters


@dataclass(slots=True)
class Given:
    """What people have given one answer, all told."""

    stored: Marked = field(default_factory=Marked)  # the decision that set its points
    last: Marked = field(default_factory=Marked)  # the same, after the rubric's edits since
    points: float | None = None
    extra: float = 0.0
    comment: str = ""
    assigned: list[str] = field(default_factory=list)  # the loose pieces that are the answer
    rows: list[int] = field(default_factory=list)
    action: str = ""  # of the latest decision
    changed_by: str = ""

    @property
    def by_hand(self) -> bool:
        return self.points is not None or bool(self.extra)

    def add(self, decision: Marked, editions: Editions) -> None:
        if decision.points is not UNSET:
            self.stored, self.last = decision, editions.followed(decision)
            self.points = None if self.last.points is UNSET else self.last.points
        if decision.extra is not UNSET:
            self.extra = decision.extra or 0.0
        if decision.comment is not UNSET:
            self.comment = decision.comment or ""
        if decision.assigned is not UNSET:
            self.assigned = decision.assigned
        self.rows.append(decision.id)
        self.action, self.changed_by = decision.action, decision.by


_NOTHING = Given()  # shared by most of a class's marks, so never added to


@dataclass(slots=True)
class Mark:
    assignment: str
    owner: str
    task: Task
    found: Found
    rubric: Rubric  # today's
    given: Given  # for this answer
    earlier: Given | None = None  # for another, if this one has had no mark since
    waits: list[Wait] = field(default_factory=list)  # those that hold it

    @property
    def score(self) -> float:
        """So far, if it waits."""
        points = self.found.auto if self.given.points is None else self.given.points
        return (points or 0.0) + self.given.extra

    @property
    def lost(self) -> float:
        return 0.0 if self.waits else max(round(self.task.points - self.score, 6), 0.0)

    @property
    def items(self) -> list[Line]:
        """What the student is told of a person's mark. The lines add up to the score."""
        given, rubric = self.given, self.rubric
        last, points = given.last, given.points
        if self.waits or points is None:
            return []
        if last.is_itemised and rubric.items and not rubric.doubts(last, given.stored):
            lines = breakdown.itemised(rubric, last, points)
        elif last.items:
            lines = breakdown.as_applied(last, points)
        elif self.task.by_machine:
            return []
        else:
            lines = breakdown.as_a_whole(rubric, points)
        return [*lines, Line("Extra credit", given.extra)] if given.extra else list(lines)

    @property
    def points(self) -> str:
        """Such as "2 of 3". An answer that nobody has read is not 0."""
        if self.task.is_optional and not self.score:
            return "optional"
        unread = self.given.points is None and self.found.auto is None
        return f"{'unmarked,' if unread else f'{round(self.score, 2):g}'} of {self.task.points:g}"

    def waits_for(self, *reasons: Reason) -> bool:
        return any(wait.reason in reasons for wait in self.waits)

    def decision(self, judgement: Marked) -> Marked:
        """The judgement, tied to this answer."""
        task, points = self.task, judgement.points
        stands = (self.earlier or self.given).last.adjustment
        if points and judgement.items and judgement.adjustment == stands:
            points = self.rubric.within_range(points)  # only a figure that is typed now is refused
        if points and not (math.isfinite(points) and 0 <= points <= task.points):
            most = counted(task.points, "point")
            raise Refused(f"{points:g} is out of range: {task.name} takes 0 to {most}.")
        if len(judgement.comment or "") > LONGEST_COMMENT:
            raise Refused(f"A comment can have {LONGEST_COMMENT:,} characters. Shorten this one.")
        return replace(
            judgement,
            points=points,
            assignment=self.assignment,
            owner=self.owner,
            notebook=task.notebook,
            task=task.name,
            answer=self.found.answer,
            work="",
            auto=self.found.auto,
            out_of=task.points,
        )

    def again(self, points: float | None, scale: float = 1.0) -> Marked:
        """A judgement that gives these points, by the items last given if those still give them."""
        last = (self.earlier or self.given).last
        last = replace(last, points=points, adjustment=round(last.adjustment * scale, 6))
        is_itemised = points is not None and last.is_itemised and self.rubric.items
        if not is_itemised or self.rubric.doubts(last):
            return Marked(points=points)
        return replace(self.rubric.decide(self.rubric.chosen(last), last.adjustment), points=points)


def marks_of(
    assignment: Assignment, version: Version, outcome: Outcome, owners: list[str]
) -> list[Mark]:
    """`owners` are all of the group's: a mark under another of them is an earlier one."""
    by_name: dict[str, list[Marked]] = {}
    for decision in sorted((d for o in owners for d in assignment.marks(o)), key=lambda d: d.id):
        by_name.setdefault(decision.task, []).append(decision)
    marks, keys = [], {key for _, key, _ in assignment.rubrics}
    for task, key, rubric in assignment.rubrics:
        found = outcome.tasks.get(key) or _unseen(task, version, outcome)
        given, earlier = _NOTHING, None
        if task.name in by_name:
            # A task keeps its marks if it moves to another notebook.
            own = [
                each
                for each in by_name[task.name]
                if each.notebook == task.notebook or f"{each.notebook}/{each.task}" not in keys
            ]
            given, earlier = _given(own, found, version, assignment.scheme.editions[task.name])
        marks.append(Mark(assignment.name, version.owner, task, found, rubric, given, earlier))
    return marks


def doubts(assignment: Assignment, mark: Mark) -> list[Wait]:
    task, found, given, last = mark.task, mark.found, mark.given, mark.given.last

    def wait(reason: Reason, detail: str) -> Wait:
        return Wait(reason, f"{task.name}: {detail}", f"{found.answer} {found.auto}", task.key)

    latest = mark.earlier or given
    if task.is_optional and not (latest.points or latest.extra):
        return []
    if mark.earlier:
        return [wait(Reason.ANSWER_CHANGED, "The answer has changed since a person marked it.")]
    if given.points is None:
        waits = [] if given.extra else [wait(Reason.REVIEW, reason) for reason in found.review]
        falls_short = found.blank or (found.auto is not None and found.auto < task.points)
        if found.missing and falls_short and task.key in assignment.added_tasks:
            waits.append(wait(Reason.NEW_TASK, "It was added later, and their notebook lacks it."))
        if found.reworded:
            waits.append(wait(Reason.REWORDED, "Their notebook does not have today's question."))
        if found.auto is None:
            waits.append(wait(Reason.UNMARKED, "It awaits a marker."))
        elif found.loose and not given.extra:
            places = places_of(found.loose.values())
            waits.append(wait(Reason.ELSEWHERE, f"The answer may be in {places}."))
        return waits
    # 0 is 0 out of any points, unless there were none to give.
    resized = (given.points or last.out_of == 0) and last.out_of not in (None, task.points)
    if resized or not 0 <= given.points <= task.points:
        then = f" of {last.out_of:g}" if resized else ""
        detail = f"It was given {given.points:g}{then}, and is worth {task.points:g}."
        return [wait(Reason.POINTS_CHANGED, detail)]
    if task.by_machine and found.auto not in (last.auto, given.points):
        detail = f"A person gave {given.points:g} when the tests gave {last.auto or 0:g}."
        return [wait(Reason.TESTS_CHANGED, f"{detail} They now give {found.auto or 0:g}.")]
    if changes := mark.rubric.doubts(last, given.stored):
        about = f"{last.id} {mark.rubric.follow(given.stored).points}"
        return [Wait(Reason.RUBRIC_CHANGED, f"{task.name}: {' '.join(changes)}", about, task.key)]
    return []


def _unseen(task: Task, version: Version, outcome: Outcome) -> Found:
    """An answer that the grader did not find, as in unreadable work, is the whole work."""
    if outcome.status != "graded":
        return Found(version.content[:24], auto=0.0, blank=True)
    return Found(version.content[:24])


def _given(
    decisions: list[Marked], found: Found, version: Version, editions: Editions
) -> tuple[Given, Given | None]:
    here = version.owner, found.answer
    given, latest = {here: Given()}, here
    for decision in decisions:
        same_work = decision.work == version.content and decision.owner == version.owner
        answer = here if same_work else (decision.owner, decision.answer)
        given.setdefault(answer, Given(decision, decision)).add(decision, editions)
        if decision.points is not UNSET or decision.extra is not UNSET:
            latest = answer
    changed = latest != here and given[latest].by_hand and not given[here].by_hand
    return given[here], given[latest] if changed else None
