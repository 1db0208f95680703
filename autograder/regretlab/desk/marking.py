"""What a marker can ask of the desk. Each request is typed, and each reply is JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import msgspec

from regretkit.reading.layout import notebook_layouts
from regretlab import markdown
from regretlab.classroom import backups
from regretlab.classroom.gradebook import open_gradebook, reconnecting
from regretlab.classroom.manual import Decision, Mark, Markbook, Overtaken, Task
from regretlab.course import Course, marks_locked
from regretlab.desk import queue, views
from regretlab.desk.queue import Claim, Claims, Pile, Results, alias
from regretlab.desk.rubric import Rubric, Scheme
from regretlab.desk.views import Json
from regretlab.files import digest
from regretlab.result.record import Result
from regretlab.term.standing import Standing, Term, open_term

_MOST_COMMENTS = 200


class Request(msgspec.Struct, kw_only=True):
    """`page` tells one open page from another."""

    assignment: str
    task: str = ""
    page: str = ""
    marker: str = ""


class Show(Request):
    """The answer of `student` (an id or an alias), or the one that lies a `step` from it.

    Without a student, or with `to_mark`, it is the next that is open, free and in the marker's
    `share`: (2, 3) is the second third of the class. `alone` takes a student out of their pile.
    """

    student: str = ""
    step: int = 0
    to_mark: bool = False
    alone: bool = False
    share: tuple[int, int] = (1, 1)


class Hold(Request):
    students: list[str]


class Undo(Request):
    action: str


class Save(Request):
    """`seen` has, for each student, the versions of the work and the mark that were shown."""

    action: str
    seen: dict[str, tuple[str, str]]
    rubric: str
    items: list[int]
    adjustment: float | None
    comment: str


class Revise(Request):
    """Replace the rubric whose version is `rubric`. Without `apply`, only show the effect."""

    rubric: str
    source: str
    apply: bool = False


@dataclass
class _Class:
    """Whose work counts, by the id under which it lies. It is kept between requests."""

    results: Results
    names: dict[str, str] = field(default_factory=dict)
    late: dict[str, timedelta] = field(default_factory=dict)
    passed_over: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, term: Term, assignment: str, results: Results) -> "_Class":
        """Not from the standings, which read every submitted file to see if it has changed."""
        found = cls(results)
        for student, work in term.works(assignment).items():
            if work.owner and not work.excused and work.owner not in found.names:
                team = (Standing(s, term.people.students[s].name) for s in work.team or [student])
                found.names[work.owner] = " with ".join(each.who for each in team)
                found.late[work.owner] = work.late
        found.passed_over = results.now().keys() - found.names.keys()
        return found

    def counted(self) -> dict[str, Result]:
        return {s: result for s, result in self.results.now().items() if s not in self.passed_over}

    def who(self, student: str) -> str:
        return self.names.get(student, student)


class Desk:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._classes: dict[str, _Class] = {}
        self._connect = reconnecting()

    def assignments(self) -> list[str]:
        """Those with graded work."""
        graded = {path.name for path in self.course.root.glob("autograded/*/*")}
        return [name for name in self.course.assignments() if name in graded]

    def overview(self, request: Request) -> Json:
        """One assignment's questions, with how many answers are left."""
        group = self._class(request.assignment, afresh=True)
        results, scheme = group.counted(), Scheme(self.course, request.assignment)
        titles = views.titles(notebook_layouts(self.course.release(request.assignment)))
        with self._markbook(request) as book:
            tasks = {(task.notebook, task.name): task for task in book.tasks}
            rows = []
            for task, title in ((tasks[key], titles[key]) for key in titles if key in tasks):
                marks = book.marks(task)
                rows.append(
                    _heading(task, title)
                    | queue.progress(queue.piles(task, marks, results))
                    | {"outOfStep": len(_revalued(scheme.rubric(task), marks))}
                )
        ungraded = len(group.names.keys() - results.keys())
        return {"tasks": rows, "graded": len(results), "ungraded": ungraded}

    def question(self, request: Request) -> Json:
        self._class(request.assignment, afresh=True)
        scheme = Scheme(self.course, request.assignment)
        layouts = notebook_layouts(self.course.release(request.assignment))
        with self._markbook(request) as book:
            task = book.task(request.task)
            rubric, marks = scheme.rubric(task), book.marks(task)
        layout = next(each for each in layouts if each.name == task.notebook)
        return {
            **_heading(task, views.titles([layout])[task.notebook, task.name]),
            **views.question(self.course, request.assignment, layout, task),
            "preamble": markdown.render("" if task.is_exercise else scheme.preamble),
            "outOfStep": len(_revalued(rubric, marks)),
        }

    def show(self, request: Show) -> Json:
        """One pile, which this page now holds. `pile` is None when nothing is left for it."""
        group = self._class(request.assignment)
        group.counted()  # after a batch this is slow, and is better done outside the lock
        with self._markbook(request) as book, marks_locked(self.course):
            task = book.task(request.task)
            rubric = Scheme(self.course, request.assignment).rubric(task)
            results, marks = group.counted(), book.marks(task)
            piles = queue.piles(task, marks, results)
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
                    "seen": {each: _versions(marks[each], results[each]) for each in held},
                    "heldBy": sorted({taken[each] for each in held if each in taken}),
                    **self._answer(book, task, marks[student], results[student], rubric),
                }
            self._hold(request, held)
        return {
            "pile": view,
            "progress": queue.progress(piles),
            "others": sorted(set(taken.values())),
            "rubric": views.rubric(rubric),
            "comments": _reusable(marks),
        }

    def everyone(self, request: Request) -> Json:
        group = self._class(request.assignment)
        with self._markbook(request) as book:
            task = book.task(request.task)
            piles = queue.piles(task, book.marks(task), group.counted())
        rows = [
            {
                "student": pile.students[0],
                "who": [group.who(student) for student in pile.students],
                "kind": pile.kind,
                "number": pile.number,
                "waits": pile.waits,
                **views.given(pile.marks[0]),
            }
            for pile in piles
        ]
        return {"piles": rows}

    def hold(self, request: Hold) -> Json:
        self._hold(request, request.students)
        return {}

    def save(self, request: Save) -> Json:
        """Safe to send twice. Refused if it would replace what the marker has not seen."""
        group = self._class(request.assignment)
        with self._markbook(request) as book, marks_locked(self.course):
            task = book.task(request.task)
            rubric = self._rubric_as_seen(request, task)
            decision = rubric.decide(request.items, request.adjustment, request.comment.strip())
            results, marks = group.counted(), book.marks(task)
            for student, seen in request.seen.items():
                _require_as_seen(marks.get(student), results.get(student), seen, request.action)
            many, first = len(request.seen) > 1, marks[next(iter(request.seen))]
            if many and not (first.entry and first.entry.action == request.action):
                backups.keep(self.course, f"marking a group in {task.name}")
            why = f"One decision for {len(request.seen)} answers that are alike." if many else ""
            decisions = dict.fromkeys(request.seen, decision)
            book.give(task, decisions, by=request.marker, why=why, action=request.action)
            marks |= book.marks(task, list(decisions))
        return {
            "given": views.given(marks[first.student]),
            "progress": queue.progress(queue.piles(task, marks, results)),
        }

    def undo(self, request: Undo) -> Json:
        with self._markbook(request) as book:
            return {"students": book.undo(book.task(request.task), request.action, request.marker)}

    def revise(self, request: Revise) -> Json:
        """Change a rubric, and with it every mark that was made from its items."""
        group = self._class(request.assignment)
        with self._markbook(request) as book, marks_locked(self.course):
            task = book.task(request.task)
            old, marks = self._rubric_as_seen(request, task), book.marks(task)
            new = Rubric.parse(request.source.strip("\n"), task.points)
            decisions = _revalued(new, marks)
            if request.apply and new != old:
                Scheme(self.course, request.assignment).rewrite(task, new.source)
            if request.apply and decisions:
                backups.keep(self.course, f"changing the rubric of {task.name}")
                book.give(task, decisions, by=request.marker, why="The rubric changed.")
        moves: dict[tuple[float | None, float | None], list[str]] = {}
        for student, decision in decisions.items():
            if (before := marks[student].points) != decision.points:
                moves.setdefault((before, decision.points), []).append(group.who(student))
        return {
            "rubric": views.rubric(new),
            "moves": [{"from": a, "to": b, "who": who} for (a, b), who in sorted(moves.items())],
        }

    def _answer(
        self, book: Markbook, task: Task, mark: Mark, result: Result, rubric: Rubric
    ) -> Json:
        student, entry, group = mark.student, mark.entry, self._class(book.assignment)
        exercise = queue.exercise_of(result, task) if task.is_exercise else None
        old = book.replaced_answer(entry) if entry and entry.outdated else None
        above = (mark.points or 0) > task.points
        return {
            "student": student,
            "alias": alias(book.assignment, student),
            "who": group.who(student),
            "secondsLate": group.late.get(student, timedelta()).total_seconds(),
            "answer": views.answer(task, book.answer(task, student)),
            "changed": mark.pending and mark.by_hand and not above,
            "aboveMaximum": above,
            "oldAnswer": old and views.answer(task, old),
            "review": queue.reasons_for_review(result, task) if exercise else [],
            "message": exercise.message if exercise else "",
            "extra": mark.extra,
            "draft": views.draft(mark, rubric),
            "given": views.given(mark),
            "history": views.history(book.history(student, task)),
        }

    def _class(self, assignment: str, afresh: bool = False) -> _Class:
        """Work that is graded after this was read counts, until it is read `afresh`."""
        assignment = self.course.released(assignment)
        group = self._classes.get(assignment)
        if afresh or not group:
            results = group.results if group else Results(self.course, assignment)
            with open_term(self.course) as term:
                group = self._classes[assignment] = _Class.read(term, assignment, results)
        return group

    @contextmanager
    def _markbook(self, request: Request) -> Iterator[Markbook]:
        with open_gradebook(self.course, self._connect) as gradebook:
            yield Markbook(self.course, gradebook, request.assignment)

    def _rubric_as_seen(self, request: Save | Revise, task: Task) -> Rubric:
        rubric = Scheme(self.course, request.assignment).rubric(task)
        if rubric.version != request.rubric:
            raise Overtaken("The rubric has changed since you saw it.")
        return rubric

    def _hold(self, request: Request, students: list[str]) -> None:
        claim = Claim(request.marker, _question(request), students) if students else None
        Claims.set(self.course, request.page, claim)


def _question(request: Request) -> str:
    return f"{request.assignment}/{request.task}"


def _heading(task: Task, title: str) -> Json:
    path = f"{task.notebook}/{task.name}"
    return {"task": path, "title": title, "points": task.points, "isCode": task.is_exercise}


def _choose(request: Show, piles: list[Pile], taken: dict[str, str]) -> tuple[Pile | None, str]:
    """The pile to show, and the student whose answer stands for it."""
    places = {student: n for n, pile in enumerate(piles) for student in pile.students}
    student = request.student
    if student and student not in places:
        student = next((s for s in places if alias(request.assignment, s) == student), "")
    if student and not (request.to_mark or request.step):
        return piles[places[student]], student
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


def _versions(mark: Mark, result: Result) -> tuple[str, str]:
    state = repr((mark.entry_id, mark.points, mark.extra, mark.comment))
    return result.submission_hash[:16], digest([("", state.encode())])[:16]


def _require_as_seen(
    mark: Mark | None, result: Result | None, seen: tuple[str, str], action: str
) -> None:
    if not (mark and result) or _versions(mark, result)[0] != seen[0]:
        raise Overtaken("This student has handed in new work since you opened it.")
    entry = mark.entry if mark.entry and mark.entry.comment == mark.comment else None
    if _versions(mark, result) != seen and not (entry and entry.action == action):
        raise Overtaken(f"This was marked by {entry.by if entry else 'the formgrader'} meanwhile.")


def _revalued(rubric: Rubric, marks: dict[str, Mark]) -> dict[str, Decision]:
    """The new decision for each mark whose items are no longer as the rubric has them."""
    changed = {}
    for student, mark in marks.items():
        if (entry := mark.entry) and entry.items and not entry.outdated and rubric.items:
            new = rubric.redecide(entry, mark.comment)
            if (new.items, new.points) != (entry.items, entry.points):
                changed[student] = new
    return changed


def _reusable(marks: dict[str, Mark]) -> list[str]:
    """The paragraphs of this question's comments, commonest first."""
    paragraphs = (part.strip() for mark in marks.values() for part in mark.comment.split("\n\n"))
    return [text for text, _ in Counter(filter(None, paragraphs)).most_common(_MOST_COMMENTS)]
