"""What a marker can ask of the desk. Each request is typed, and each reply is JSON."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from regretkit.reading.layout import notebook_layouts
from regretlab import markdown
from regretlab.classroom.config import gradebook_file, load_config
from regretlab.course import Course, marks_locked
from regretlab.desk import drafts, queue, revising, views
from regretlab.desk.classes import Class
from regretlab.desk.drafts import Json
from regretlab.desk.queue import Claim, Claims, Pile, alias
from regretlab.desk.requests import Request
from regretlab.desk.revising import Revise
from regretlab.files import digest
from regretlab.record import backups
from regretlab.record.decisions import Marked, Reversed
from regretlab.record.marks import Mark
from regretlab.record.opening import changing
from regretlab.record.settling import settle_all
from regretlab.record.tasks import Overtaken, Refused, Task, find_task
from regretlab.record.waits import Reason
from regretlab.record.writing import Change

_MOST_COMMENTS = 200
Seen = tuple[str, str, str]  # the versions of an answer, of the tests' score and of its mark


class Show(Request):
    """The answer of `student` (an id or an alias), or the one that lies a `step` from it.

    Without a student, or with `to_mark`, it is the next that is open, free and in the marker's
    `share`: (2, 3) is the second third of the class. `alone` takes a student out of their pile.
    With `only`, it is that student's answer or none.
    """

    student: str = ""
    step: int = 0
    to_mark: bool = False
    alone: bool = False
    only: bool = False
    share: tuple[int, int] = (1, 1)


class Hold(Request):
    students: list[str]


class Undo(Request):
    action: str


class Save(Request):
    """`seen` has what was shown of each student. With None for `items`, the points stay.

    `number` rises with each save of one action.
    """

    action: str
    seen: dict[str, Seen]
    rubric: str
    items: list[int] | None
    adjustment: float | None
    comment: str
    assigned: list[str] = []
    number: int = 0


class Settle(Request):
    """`seen` is the cases that were shown, as `Waiting.students`. `only` is one of those."""

    reason: Reason
    choice: str
    seen: dict[str, list[str]]
    only: str = ""


class Desk:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._classes: dict[str, Class] = {}
        self._latest: dict[str, float] = {}  # the number of each action's last save

    def assignments(self) -> list[str]:
        """Those with any work."""
        places = ("record/work/*", "submitted/*/*")
        used = {path.name for place in places for path in self.course.root.glob(place)}
        return [name for name in self.course.assignments() if name in used]

    def overview(self, request: Request) -> Json:
        """One assignment's questions, with how many answers are left, and all that waits."""
        titles = views.titles(notebook_layouts(self.course.release(request.assignment)))
        # Asked from within a question, it only has to find the next one.
        with self._class(request, afresh=not request.task) as group:
            rows = [
                _heading(task, titles[task.notebook, task.name])
                | queue.progress(queue.piles(marks.values()))
                | {"outOfStep": len(revising.revalued(group.assignment.scheme.rubric(task), marks))}
                for task in group.assignment.tasks
                for marks in [group.marks(task)]
            ]
        waiting = list(map(views.waiting, group.standings.waiting))
        return {"tasks": rows, "graded": len(group.works), "waiting": waiting}

    def question(self, request: Request) -> Json:
        layouts = notebook_layouts(self.course.release(request.assignment))
        with self._class(request) as group:
            task, scheme = group.task(request.task), group.assignment.scheme
            out_of_step = revising.revalued(scheme.rubric(task), group.marks(task))
        layout = next(each for each in layouts if each.name == task.notebook)
        return {
            **_heading(task, views.titles([layout])[task.notebook, task.name]),
            **views.question(self.course, request.assignment, layout, task),
            "preamble": markdown.render("" if task.by_machine else scheme.preamble),
            "outOfStep": len(out_of_step),
        }

    def show(self, request: Show) -> Json:
        """One pile, which this page now holds. `pile` is None when nothing is left for it."""
        with self._class(request) as group:
            task = group.task(request.task)
            rubric, marks = group.assignment.scheme.rubric(task), group.marks(task)
            piles = queue.piles(marks.values())
            taken = Claims.load(self.course).of_others(request.page, _question(request))
            pile, student = _choose(request, piles, taken)
            view, held = None, []
            if pile:
                held = [student] if request.alone else pile.students
                view = {
                    "kind": pile.kind,
                    "number": pile.number,
                    "of": sum(each.kind is pile.kind for each in piles),
                    "members": pile.students,
                    "seen": {each: _versions(marks[each]) for each in held},
                    "heldBy": sorted({taken[each] for each in held if each in taken}),
                    **views.work(group, marks[student]),
                }
            self._hold(request, held)
            if len(held) > 1:
                group.keep_copy_before_groups(task)
        return {
            "pile": view,
            "progress": queue.progress(piles),
            "others": sorted(set(taken.values())),
            "rubric": drafts.rubric(rubric),
            "comments": _reusable(marks),
        }

    def everyone(self, request: Request) -> Json:
        with self._class(request) as group:
            rows = [
                {
                    "student": pile.students[0],
                    "who": [group.who(student) for student in pile.students],
                    "kind": pile.kind,
                    "number": pile.number,
                    "waits": pile.waits,
                    **views.given(pile.marks[0]),
                }
                for pile in queue.piles(group.marks(group.task(request.task)).values())
            ]
        return {"piles": rows}

    def hold(self, request: Hold) -> Json:
        self._hold(request, request.students)
        return {}

    def save(self, request: Save) -> Json:
        """Safe to send twice. Refused if it would replace what the marker has not seen."""
        _require_name(request)
        with marks_locked(self.course):
            if request.number < self._latest.get(request.action, 0):
                raise Overtaken("A later change of yours has replaced this one.")
            try:
                with changing(self.course) as change:
                    change.copies_at_once = False
                    _decide(change, request)
            except Overtaken:
                self._classes.pop(request.assignment, None)  # it may not know of the cause
                raise
            self._latest[request.action] = request.number
            with self._class(request) as group:
                marks = group.marks(group.task(request.task))
        mark = marks[next(iter(request.seen))]
        return {
            "given": views.given(mark),
            "waits": bool(mark.waits),
            "progress": queue.progress(queue.piles(marks.values())),
        }

    def keep_latest(self) -> None:
        """A save leaves the gradebook's rolling copy until this is called, when nobody waits."""
        with marks_locked(self.course):
            backups.keep_latest(self.course, gradebook_file(load_config(self.course)))

    def undo(self, request: Undo) -> Json:
        """Put back what an action replaced, wherever it still stands."""
        _require_name(request)
        with changing(self.course) as change:
            _, marks = _marks_now(change, request)
            undone = [owner for owner in marks if marks[owner].given.action == request.action]
            if not undone:
                raise Overtaken("That mark or its answer has changed since, so it was not undone.")
            log, name = change.record.log, request.assignment
            rows = [m.id for o in undone for m in log.marks(name, o) if m.action == request.action]
            why = f"{request.marker} undid the last change."
            change.decisions.append(
                Reversed(assignment=name, by=request.marker, why=why, rows=rows)
            )
            change.touch(name, undone)
            self._latest[request.action] = math.inf
        return {"students": undone}

    def revise(self, request: Revise) -> Json:
        _require_name(request)
        with self._class(request) as group:
            return revising.revise(group, request)

    def settle(self, request: Settle) -> Json:
        """For those who were shown, and nobody who has come to wait since."""
        _require_name(request)
        name, shown = request.assignment, (request.reason, request.seen)
        with changing(self.course, name) as change:
            waiting = change.record.standings(name).waiting
            if not (row := next((w for w in waiting if (w.reason, w.students) == shown), None)):
                raise Overtaken("What waits has changed since you saw it, so nothing was settled.")
            whom = [request.only] if request.only else row.everyone
            students = settle_all(change, name, request.reason, request.choice, whom)
            for decision in change.decisions:
                decision.by = request.marker
        return {"students": students}

    @contextmanager
    def _class(self, request: Request, afresh: bool = False) -> Iterator[Class]:
        """A change to submitted/ or to the settings shows once it is read `afresh`."""
        with marks_locked(self.course):
            known = None if afresh else self._classes.get(request.assignment)
            group = known.renewed() if known else Class(self.course, request.assignment)
            self._classes[request.assignment] = group
            yield group

    def _hold(self, request: Request, students: list[str]) -> None:
        claim = Claim(request.marker, _question(request), students) if students else None
        Claims.set(self.course, request.page, claim)


READING = {call.__name__: call for call in (Desk.overview, Desk.question, Desk.everyone)}
WRITING = {
    call.__name__: call
    for call in (Desk.show, Desk.hold, Desk.save, Desk.undo, Desk.revise, Desk.settle)
}


def _question(request: Request) -> str:
    return f"{request.assignment}/{request.task}"


def _heading(task: Task, title: str) -> Json:
    path = f"{task.notebook}/{task.name}"
    kind = {"byMachine": task.by_machine, "isOptional": task.is_optional}
    return {"task": path, "title": title, "points": task.points, **kind}


def _choose(request: Show, piles: list[Pile], taken: dict[str, str]) -> tuple[Pile | None, str]:
    """The pile to show, and the student whose answer stands for it."""
    places = {student: n for n, pile in enumerate(piles) for student in pile.students}
    student = request.student
    if student and student not in places:
        student = next((s for s in places if alias(request.assignment, s) == student), "")
    if student and not (request.to_mark or request.step):
        return piles[places[student]], student
    if request.only:
        return None, ""
    here = places.get(student, -1 if request.step >= 0 else 0)
    found: Iterable[Pile]
    if request.step:
        found = [piles[(here + request.step) % len(piles)]] if piles else []
    else:
        part, parts = request.share
        # What was passed over comes round again, unless it was only an invitation.
        onward = [*piles[here + 1 :], *(pile for pile in piles[: here + 1] if pile.waits)]
        found = (
            pile
            for pile in onward
            if pile.open and taken.keys().isdisjoint(pile.students)
            if int(alias(request.assignment, pile.students[0]), 16) % parts == part - 1
        )
    return next(((pile, pile.students[0]) for pile in found), (None, ""))


def _require_name(request: Request) -> None:
    if not request.marker:
        raise Refused("Say who is marking first: the log keeps a name with each change.")


def _decide(change: Change, request: Save) -> None:
    task, marks = _marks_now(change, request, request.seen)
    judgement = Marked()
    if request.items is not None:
        rubric = revising.rubric_as_seen(change, request, task, request.rubric)
        judgement = rubric.decide(request.items, request.adjustment)
    judgement.comment, judgement.action = request.comment.strip(), request.action
    judgement.by = request.marker
    if len(request.seen) > 1:
        judgement.why = f"One decision for {len(request.seen)} answers that are alike."
    for student, seen in request.seen.items():
        mark = _as_seen(marks.get(student), seen, request.action)
        decision = mark.decision(judgement)
        if mark.found.loose:
            decision.assigned = [id_ for id_ in mark.found.loose if id_ in request.assigned]
        if mark.earlier and mark.earlier.points == decision.points:
            decision.extra = mark.earlier.extra
        change.decide(decision)


def _marks_now(
    change: Change, request: Request, owners: Iterable[str] | None = None
) -> tuple[Task, dict[str, Mark]]:
    record, name = change.record, request.assignment
    task = find_task(record[name].tasks, name, request.task)
    works = record.standings(name, None if owners is None else list(owners)).works
    marks = (each.mark(task) for each in works if not each.excused)
    return task, {mark.owner: mark for mark in marks if mark}


def _versions(mark: Mark) -> Seen:
    rows = repr(mark.given.rows).encode()
    return mark.found.answer, str(mark.found.auto), digest([("", rows)])[:16]


def _as_seen(mark: Mark | None, seen: Seen, action: str) -> Mark:
    if not mark or _versions(mark)[0] != seen[0]:
        raise Overtaken("This student has handed in new work since you opened it.")
    if _versions(mark)[1] != seen[1]:
        raise Overtaken("This answer has been graded again, and the tests now give another score.")
    if _versions(mark) != seen and mark.given.action != action:
        raise Overtaken(f"This was marked by {mark.given.changed_by or 'someone'} meanwhile.")
    return mark


def _reusable(marks: dict[str, Mark]) -> list[str]:
    """The paragraphs of this question's comments, commonest first."""
    comments = (mark.given.comment for mark in marks.values())
    paragraphs = (part.strip() for comment in comments for part in comment.split("\n\n"))
    return [text for text, _ in Counter(filter(None, paragraphs)).most_common(_MOST_COMMENTS)]
