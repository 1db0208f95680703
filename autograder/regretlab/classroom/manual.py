"""Marks and comments that a person gives. Each is tied to its answer, and logged.

The log is a table in nbgrader's gradebook, so a mark and its entry are written in one transaction
and are copied and restored together.
"""

import getpass
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from nbgrader import api
from sqlalchemy import Select, and_, select

from regretkit.reading.layout import CHECK_PREFIX
from regretkit.reading.pictures import Answer
from regretlab import stored
from regretlab.classroom.gradebook import LOG, Gradebook, marks_locked, open_gradebook
from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.files import digest
from regretlab.plurals import counted
from regretlab.result.answers import graded_answers, load_answers
from regretlab.result.record import Result
from regretlab.result.store import Graded

LONGEST_COMMENT = 20_000  # characters
_PICTURE = re.compile(r"!\[[^\]]*\]\(picture-\d+\)")
_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__


class Refused(RegretlabError):
    """This mark cannot be given, however often it is tried."""


class Overtaken(Refused):
    """The mark or the answer has changed since the marker saw it."""


@dataclass(frozen=True)
class Task:
    """An exercise or a question. nbgrader keeps an exercise's mark on its check cell."""

    notebook: str
    name: str
    points: float
    is_exercise: bool
    grade_cell: str
    comment_cell: str | None


class Applied(msgspec.Struct, frozen=True):
    """A rubric item as it stood when it was applied. `text` is Markdown."""

    text: str
    points: float
    key: str = ""


class Decision(msgspec.Struct, kw_only=True):
    """`points` of None takes the manual mark away. `adjustment` is the part that no item gave.

    `offered` has a key for each item that the rubric then had, to follow them when it changes.
    """

    points: float | None
    comment: str = ""
    items: list[Applied] = []
    adjustment: float = 0.0
    offered: list[str] = []


class _Before(msgspec.Struct):
    points: float | None
    comment: str
    pending: bool
    entry: int


class Entry(Decision, kw_only=True):
    """A line of the log. `answer` is the fingerprint of the answer that the mark is for.

    `outdated` says that the student has replaced that answer, whose automatic score was `auto`.
    Entries that share an `action` were made together, and are undone together. An entry that only
    carries an earlier mark forward says when that was `first_given`.
    """

    student: str
    notebook: str
    task: str
    by: str
    at: datetime
    why: str = ""
    answer: str = ""
    auto: float | None = None
    outdated: bool = False
    action: str = ""
    before: _Before | None = None
    first_given: datetime | None = None

    @property
    def given(self) -> datetime:
        return self.first_given or self.at

    def carried_forward(self, comment: str, why: str = "") -> "Entry":
        return replace(self, comment=comment, why=why, at=_now(), first_given=self.given)


@dataclass
class Mark:
    """What the gradebook holds. `entry` is None if it was last set in the formgrader, or never."""

    student: str
    auto: float | None
    points: float | None
    extra: float
    comment: str
    pending: bool
    entry: Entry | None
    entry_id: int
    notebook_row: str

    @property
    def by_hand(self) -> bool:
        return self.points is not None or bool(self.extra)


def set_mark(
    course: Course,
    assignment: str,
    student: str,
    task: str,
    points: float | None,
    comment: str | None = None,
    *,
    by: str = "",
    why: str = "",
) -> Mark:
    """Returns the mark that it replaced. A `comment` of None keeps the one that is there."""
    with open_markbook(course, assignment) as book, marks_locked(course):
        found = book.task(task)
        old = book.mark(found, student)
        decision = Decision(points=points, comment=old.comment if comment is None else comment)
        book.give(found, {student: decision}, by=by or getpass.getuser(), why=why)
        return old


@contextmanager
def open_markbook(course: Course, assignment: str) -> Iterator["Markbook"]:
    with open_gradebook(course) as gradebook:
        yield Markbook(course, gradebook, assignment)


def fingerprint(answer: Answer) -> str:
    """Of the words and the pictures: not of spacing, nor of where the pictures are stored."""
    words = " ".join(_PICTURE.sub("", answer.text).split())
    parts = [("words", words), *(("picture", uri) for uri in answer.pictures.values())]
    return digest((kind, part.encode(errors="replace")) for kind, part in parts)[:24]


class Markbook:
    """One assignment's manual marks. Students are named by the id under which their work lies."""

    def __init__(self, course: Course, gradebook: Gradebook, assignment: str) -> None:
        self.course, self.assignment, self._db = course, assignment, gradebook.api.db
        self.tasks = list(self._read_tasks())

    def task(self, name: str) -> Task:
        """By its name, its check cell's, or NOTEBOOK/NAME where two notebooks share one."""
        found = [
            task
            for task in self.tasks
            if name in (task.name, f"{task.notebook}/{task.name}")
            or (task.is_exercise and name == CHECK_PREFIX + task.name)
        ]
        if not found:
            names = [task.name for task in self.tasks]
            remedy = nearest(name, names) or f" It has: {', '.join(names) or 'none'}."
            raise Refused(f"{self.assignment} has no task {name!r}.{remedy}")
        if found[1:]:
            raise Refused(f"Two notebooks have {name}. Write {found[0].notebook}/{name}.")
        return found[0]

    def marks(self, task: Task, students: Collection[str] | None = None) -> dict[str, Mark]:
        """Of everyone who is graded, or of these students, each of whom must be."""
        submissions, notebooks = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
        commented = and_(
            _COMMENTS.c.notebook_id == notebooks.c.id, _COMMENTS.c.cell_id == task.comment_cell
        )
        grade = _GRADES.c[
            "notebook_id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
        ]
        rows = (
            select(submissions.c.student_id, *grade, _COMMENTS.c.manual_comment)
            .select_from(submissions.join(notebooks).join(_GRADES).outerjoin(_COMMENTS, commented))
            .where(_GRADES.c.cell_id == task.grade_cell)
        )
        log = self._log(None, task).with_only_columns(*LOG.c["student", "id", "entry"])
        if students is not None:
            rows = rows.where(submissions.c.student_id.in_(students))
            log = log.where(LOG.c.student.in_(students))
        latest = {who: (number, entry) for who, number, entry in self._db.execute(log).all()}
        found = {
            row[0]: _mark(task, row, latest.get(row[0])) for row in self._db.execute(rows).all()
        }
        if ungraded := set(students or ()) - found.keys():
            raise Refused(
                f"{min(ungraded)!r} has no graded answer to {task.name}. "
                f"Run `regretlab grade {self.assignment}` once their work is in."
            )
        return found

    def mark(self, task: Task, student: str) -> Mark:
        return self.marks(task, [student])[student]

    def history(self, student: str | None = None, task: Task | None = None) -> list[Entry]:
        """Oldest first."""
        return [_decode(row.entry) for row in self._db.execute(self._log(student, task))]

    def applied(self) -> dict[tuple[str, str, str], Entry]:
        """By (student, notebook, task): the entries whose rubric items make up today's marks."""
        return {
            (student, task.notebook, task.name): mark.entry
            for task in self.tasks
            for student, mark in self.marks(task).items()
            if mark.entry and mark.entry.items and not mark.pending
        }

    def answer(self, task: Task, student: str) -> Answer:
        answers = load_answers(self.course, student, self.assignment, task.notebook)
        return answers.get(task.name, Answer())

    def replaced_answer(self, entry: Entry) -> Answer | None:
        """The answer that an outdated entry's mark was given for."""
        return stored.read(self._kept(entry.answer), Answer) if entry.answer else None

    def give(
        self, task: Task, decisions: Mapping[str, Decision], *, by: str, why: str, action: str = ""
    ) -> None:
        """All or nothing. Giving again under one `action` amends its entry, and adds none."""
        for decision in decisions.values():
            _check(task, decision)
        with self._writing():
            marks = self.marks(task, list(decisions))
            for student, decision in decisions.items():
                mark = marks[student]
                entry = self._entry(task, mark, decision, by, why)
                entry.answer, entry.action = fingerprint(self.answer(task, student)), action
                if action and mark.entry and mark.entry.action == action:
                    entry.before = mark.entry.before
                    self._db.execute(LOG.delete().where(LOG.c.id == mark.entry_id))
                self._write(task, mark, entry, decision.points is None and mark.auto is None)

    def undo(self, task: Task, action: str, by: str) -> list[str]:
        """Put back what an action replaced, wherever it still stands. Returns the students."""
        with self._writing():
            undone = []
            for mark in self.marks(task).values():
                if mark.entry and mark.entry.action == action and (old := mark.entry.before):
                    state = Decision(points=old.points, comment=old.comment)
                    entry = self._entry(task, mark, state, by, f"{by} undid the last change.")
                    if earlier := self._db.scalar(select(LOG.c.entry).where(LOG.c.id == old.entry)):
                        entry = _decode(earlier).carried_forward(old.comment, entry.why)
                    self._write(task, mark, entry, old.pending)
                    undone.append(mark.student)
        if not undone:
            raise Overtaken("That mark or its answer has changed since, so it was not undone.")
        return undone

    @contextmanager
    def replacing(self, graded: Graded, previous: Result | None) -> Iterator[list[str]]:
        """Record and save a result inside this. Yields the tasks that it sends back to a marker."""
        result = graded.result
        same_work = previous and previous.submission_hash == result.submission_hash
        with marks_locked(self.course):
            yield [] if same_work or result.status != "graded" else self._flag_changed(graded)

    def _flag_changed(self, graded: Graded) -> list[str]:
        """Flag each mark whose answer is about to be replaced, and keep that answer.

        The mark stays until a person looks again. An exercise has also changed if other code of
        the student's has moved its score. Handing in the marked answer again restores its mark.
        """
        result, flagged = graded.result, []
        scores = {(each.notebook, each.name): each.score for each in result.exercises}
        with self._writing():
            for task in self._marked_tasks(result.student):
                mark, answers = (
                    self.mark(task, result.student),
                    graded_answers(graded, task.notebook),
                )
                waits_anyway = mark.pending and not (mark.entry and mark.entry.outdated)
                if waits_anyway or task.name not in answers:  # nbgrader's tasks have no answer
                    continue
                auto = scores.get((task.notebook, task.name))
                entry, old = self._for_marked_answer(task, mark)
                same = entry.answer == fingerprint(answers[task.name]) and entry.auto == auto
                if entry.outdated and same:
                    entry.why, entry.outdated = "The marked answer was handed in again.", False
                    self._write(task, mark, entry, pending=False)
                elif not (entry.outdated or same):
                    if old:
                        stored.write(self._kept(entry.answer), old)
                    entry.why, entry.outdated = "The answer changed after this was given.", True
                    self._write(task, mark, entry, pending=True)
                    flagged.append(task.name)
        return flagged

    def _for_marked_answer(self, task: Task, mark: Mark) -> tuple[Entry, Answer | None]:
        """A new entry for the mark as it stands, and the stored answer if it is the one marked."""
        if mark.entry:
            entry = mark.entry.carried_forward(mark.comment)
        else:
            state = Decision(points=mark.points, comment=mark.comment)
            entry = self._entry(task, mark, state, by="the formgrader", why="")
        entry.action, entry.before = "", None
        if entry.outdated:
            return entry, None
        entry.auto = mark.auto if task.is_exercise else None
        answers = load_answers(self.course, mark.student, self.assignment, task.notebook)
        if old := answers.get(task.name):
            entry.answer = fingerprint(old)
        return entry, old

    def _marked_tasks(self, student: str) -> list[Task]:
        submissions, notebooks = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
        tasks = {task.grade_cell: task for task in self.tasks}
        cells = self._db.scalars(
            select(_GRADES.c.cell_id)
            .select_from(submissions.join(notebooks).join(_GRADES))
            .where(submissions.c.student_id == student, _GRADES.c.cell_id.in_(tasks))
            .where(_GRADES.c.manual_score.is_not(None) | (_GRADES.c.extra_credit != 0))
        )
        return [tasks[cell] for cell in cells]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with marks_locked(self.course):
            try:
                yield
                self._db.commit()
            finally:
                self._db.rollback()

    def _entry(self, task: Task, mark: Mark, decision: Decision, by: str, why: str) -> Entry:
        return Entry(
            **msgspec.structs.asdict(decision),
            student=mark.student,
            notebook=task.notebook,
            task=task.name,
            by=by,
            at=_now(),
            why=why,
            before=_Before(mark.points, mark.comment, mark.pending, mark.entry_id),
        )

    def _write(self, task: Task, mark: Mark, entry: Entry, pending: bool) -> None:
        for table, cell, values in (
            (
                _GRADES,
                task.grade_cell,
                {"manual_score": entry.points, "needs_manual_grade": pending},
            ),
            (_COMMENTS, task.comment_cell, {"manual_comment": entry.comment or None}),
        ):
            row = (table.c.cell_id == cell, table.c.notebook_id == mark.notebook_row)
            self._db.execute(table.update().where(*row).values(values))
        where = {"assignment": self.assignment, "notebook": task.notebook, "task": task.name}
        text = msgspec.json.encode(entry).decode()
        self._db.execute(LOG.insert(), {**where, "student": mark.student, "entry": text})

    def _log(self, student: str | None, task: Task | None) -> Select[Any]:
        rows = LOG.select().where(LOG.c.assignment == self.assignment).order_by(LOG.c.id)
        if task:
            rows = rows.where(LOG.c.notebook == task.notebook, LOG.c.task == task.name)
        return rows if student is None else rows.where(LOG.c.student == student)

    def _kept(self, answer: str) -> Path:
        return self.course.state / "replaced" / self.assignment / f"{answer}.json"

    def _read_tasks(self) -> Iterable[Task]:
        cells, notebooks = api.BaseCell.__table__, api.Notebook.__table__
        graded, tasks = api.GradeCell.__table__, api.TaskCell.__table__
        rows = self._db.execute(
            select(cells, notebooks.c.name.label("notebook"), graded.c.max_score)
            .add_columns(tasks.c.max_score.label("task_score"))
            .select_from(cells.join(notebooks).join(api.Assignment.__table__))
            .outerjoin(graded, graded.c.id == cells.c.id)
            .outerjoin(tasks, tasks.c.id == cells.c.id)
            .where(api.Assignment.__table__.c.name == self.assignment)
            .order_by(notebooks.c.name, cells.c.name)
        ).all()
        commented = {(row.notebook, row.name): row.id for row in rows if row.max_score is None}
        for row in rows:
            if (points := row.task_score if row.max_score is None else row.max_score) is not None:
                name = row.name
                if (row.notebook, name) not in commented:
                    name = name.removeprefix(CHECK_PREFIX)
                comment_cell = commented.get((row.notebook, name))
                yield Task(row.notebook, name, points, name != row.name, row.id, comment_cell)


def _mark(task: Task, row: Any, logged: tuple[int, str] | None) -> Mark:
    student, notebook_row, auto, points, extra, flagged, comment = row
    pending = flagged or (points or 0) > task.points
    entry = _decode(logged[1]) if logged else None
    if entry and (entry.points != points or (entry.outdated and not pending)):
        entry = None
    return Mark(
        student=student,
        auto=auto,
        points=points,
        extra=extra or 0.0,
        comment=comment or "",
        pending=pending,
        entry=entry,
        entry_id=logged[0] if logged and entry else 0,
        notebook_row=notebook_row,
    )


def _check(task: Task, decision: Decision) -> None:
    points = decision.points
    if points is not None and not (math.isfinite(points) and 0 <= points <= task.points):
        raise Refused(
            f"{points:g} is out of range: {task.name} takes 0 to {counted(task.points, 'point')}."
        )
    if decision.comment and not task.comment_cell:
        raise Refused(f"nbgrader keeps no comment on {task.name}: it is not an answer cell.")
    if len(decision.comment) > LONGEST_COMMENT:
        raise Refused(f"A comment can have {LONGEST_COMMENT:,} characters. Shorten this one.")


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


_decode = msgspec.json.Decoder(Entry).decode
