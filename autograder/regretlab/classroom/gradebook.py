"""Write results into nbgrader's gradebook. Manual marks and comments are never touched."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.utils import parse_utc
from sqlalchemy import (
    Column,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    bindparam,
    inspect,
    select,
)
from sqlalchemy.exc import DatabaseError, OperationalError
from traitlets.config import Config

from regretkit.reading.layout import CHECK_PREFIX
from regretlab.classroom import backups
from regretlab.classroom.cells import register_release
from regretlab.classroom.config import course_directory, gradebook_file, late_plugin, load_config
from regretlab.course import Course, marks_locked
from regretlab.files import write_whole
from regretlab.result.record import Result

NO_RESPONSE = "No response."
BAD_TIMESTAMP = "timestamp.txt is not a date, so lateness is unknown. A person must check it."
# Plain tables: loading nbgrader's mapped objects runs a score subquery for every column.
_STUDENTS, _SUBMISSIONS, _NOTEBOOKS, _GRADES, _COMMENTS = (
    model.__table__
    for model in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )
)
# Our one table: who gave each manual mark, when and why. See classroom.manual.
LOG = Table(
    "regretlab_log",
    MetaData(),
    Column("id", Integer, primary_key=True),
    *(Column(name, String(128), index=name == "student") for name in ("assignment", "student")),
    *(Column(name, String(128)) for name in ("notebook", "task")),
    Column("entry", Text),
    sqlite_autoincrement=True,  # an entry's number is never used again
)

Connect = Callable[[str, str], api.Gradebook]


def reconnecting() -> Connect:
    """For a server, whose requests then share compiled statements. They must not nest."""
    return cache(api.Gradebook)  # closing one lets go of its file, and it can be used again


@contextmanager
def open_gradebook(course: Course, connect: Connect = api.Gradebook) -> Iterator["Gradebook"]:
    """Refuses one that is lost, and afterwards keeps a copy of one that has changed."""
    config = load_config(course)
    if file := gradebook_file(config):
        backups.require_sound(course, file)
    try:
        gradebook = Gradebook(course, config, connect)
        with gradebook.api:
            yield gradebook
    except DatabaseError as error:
        if file and not isinstance(error, OperationalError):
            backups.require_sound(course, file, thoroughly=True)
        raise backups.unusable(error.orig) from None
    except api.InvalidEntry as error:  # nbgrader's name for any failure to add a row
        if isinstance(error.__context__, OperationalError):
            raise backups.unusable(error.__context__.orig) from None
        raise
    if file:
        backups.keep_latest(course, file)


def accept_gradebook(course: Course) -> None:
    backups.accept(course, _empty(course_directory(load_config(course)).course_id))


class Gradebook:
    """`api` is nbgrader's own Gradebook. `file` is the database, if that is SQLite."""

    def __init__(self, course: Course, config: Config, connect: Connect) -> None:
        directory = course_directory(config)
        self.config, self.file = config, gradebook_file(config)
        if self.file and not self.file.exists():
            with marks_locked(course):
                if not self.file.exists():
                    write_whole(self.file, _empty(directory.course_id))
        self.api = connect(directory.db_url, directory.course_id)
        self._course, self._db_url = course, directory.db_url
        if not inspect(self.api.engine).has_table(LOG.name):
            with marks_locked(course):
                LOG.create(self.api.engine, checkfirst=True)

    def register(self, assignment: str, release: Path) -> "Ledger":
        register_release(self.api, self._db_url, assignment, release)
        return Ledger(self._course, self.api, self.api.find_assignment(assignment), self.config)


class Ledger:
    """One assignment's part of the gradebook."""

    def __init__(
        self, course: Course, gradebook: api.Gradebook, assignment: api.Assignment, config: Config
    ) -> None:
        self._course = course
        self._db, self._assignment_id, self._due = gradebook.db, assignment.id, assignment.duedate
        self._cells = {
            (notebook.id, notebook.name): (
                {c.id: (c.name, c.max_score) for c in notebook.grade_cells + notebook.task_cells},
                {cell.id: cell.name for cell in [*notebook.solution_cells, *notebook.task_cells]},
            )
            for notebook in assignment.notebooks
        }
        # A penalty under [late] depends on the whole term, so each student's standing writes it.
        self._late_policy = None if course.settings("late", dict) else late_plugin(config)

    def record(self, result: Result) -> None:
        """Write a graded result in one transaction. Writing it again changes nothing."""
        with marks_locked(self._course):  # a flag is read and written back
            self._record(result)

    def _record(self, result: Result) -> None:
        timestamp = _timestamp(result)
        self._row(_STUDENTS, id=result.student)
        submission = self._row(
            _SUBMISSIONS, assignment_id=self._assignment_id, student_id=result.student
        )
        self._db.execute(
            _update_row(_SUBMISSIONS), {"row": submission["id"], "timestamp": timestamp}
        )
        due = self._due and self._due + (submission.get("extension") or timedelta())
        late = (timestamp - due).total_seconds() if timestamp and due else 0.0
        for (notebook_id, name), (graded, commented) in self._cells.items():
            row = self._row(_NOTEBOOKS, assignment_id=submission["id"], notebook_id=notebook_id)
            self._record_grades(row["id"], name, graded, result)
            self._record_comments(row["id"], name, commented, result)
            if not self._late_policy:
                continue
            penalty = self._penalty(result.student, row["id"], late) if late > 0 else None
            self._db.execute(
                _update_row(_NOTEBOOKS), {"row": row["id"], "late_submission_penalty": penalty}
            )
        self._db.commit()

    def _record_grades(
        self, row: str, notebook: str, cells: dict[str, tuple[str, float]], result: Result
    ) -> None:
        scores = {
            CHECK_PREFIX + e.name: e.score for e in result.exercises if e.notebook == notebook
        }
        written = {w.name: w for w in result.written if w.notebook == notebook}
        scores |= {name: 0.0 for name, answer in written.items() if not answer.digest}
        stored, values = self._cell_rows(_GRADES, row, cells), {}
        in_review = {CHECK_PREFIX + each.exercise for each in result.review}
        for cell, (name, most) in cells.items():
            pending = name not in scores or name in in_review
            if (old := stored.get(cell)) and old.manual_score is not None:
                pending = old.needs_manual_grade or old.manual_score > most
            elif old and old.extra_credit:
                pending = old.needs_manual_grade or pending
            values[cell] = {"auto_score": scores.get(name), "needs_manual_grade": pending}
        self._write_cells(_GRADES, row, stored, values)

    def _record_comments(
        self, row: str, notebook: str, cells: dict[str, str], result: Result
    ) -> None:
        blank = {e.name for e in result.exercises if e.notebook == notebook and not e.attempted}
        blank |= {w.name for w in result.written if w.notebook == notebook and not w.digest}
        values = {
            cell: {"auto_comment": NO_RESPONSE if name in blank else None}
            for cell, name in cells.items()
        }
        self._write_cells(_COMMENTS, row, self._cell_rows(_COMMENTS, row, cells), values)

    def _penalty(self, student: str, row: str, seconds_late: float) -> float | None:
        assert self._late_policy
        notebooks = api.SubmittedNotebook
        score = self._db.scalar(select(notebooks.score).where(notebooks.id == row))
        penalty = self._late_policy.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else min(max(penalty, 0), score)

    def _row(self, table: Any, **key: str) -> dict[str, Any]:
        """The row with this key, made if need be."""
        if found := self._db.execute(_select_by(table, *key), key).mappings().first():
            return dict(found)
        return {"id": self._db.execute(table.insert(), key).inserted_primary_key[0]}

    def _cell_rows(self, table: Any, notebook_row: str, cells: Iterable[str]) -> dict[str, Any]:
        key = {"notebook_id": notebook_row, "cells": list(cells)}
        return {row.cell_id: row for row in self._db.execute(_select_cells(table), key)}

    def _write_cells(
        self, table: Any, notebook_row: str, stored: dict[str, Any], values: dict[str, Any]
    ) -> None:
        changed = [{"row": row.id} | values[cell] for cell, row in stored.items()]
        new = [
            {"notebook_id": notebook_row, "cell_id": cell} | values[cell]
            for cell in values.keys() - stored.keys()
        ]
        for statement, rows in ((_update_row(table), changed), (table.insert(), new)):
            if rows:
                self._db.execute(statement, rows)


# Each statement is built once, because building it takes longer than running it.
@cache
def _select_by(table: Any, *columns: str) -> Any:
    return table.select().where(*(table.c[column] == bindparam(column) for column in columns))


@cache
def _select_cells(table: Any) -> Any:
    """nbgrader's index starts with the cell, so without the cells this would read every row."""
    cells = table.c.cell_id.in_(bindparam("cells", expanding=True))
    return _select_by(table, "notebook_id").where(cells)


@cache
def _update_row(table: Any) -> Any:
    return table.update().where(table.c.id == bindparam("row"))


def _timestamp(result: Result) -> datetime | None:
    try:
        return parse_utc(result.timestamp) if result.timestamp else None
    except (ValueError, OverflowError, IndexError):
        if BAD_TIMESTAMP not in result.notes:
            result.notes.append(BAD_TIMESTAMP)
        return None


def _empty(course_id: str) -> bytes:
    """nbgrader makes a gradebook in many steps, and cannot open one that was cut short."""
    from alembic.script import ScriptDirectory

    with TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/new.db")) as database:
        # nbgrader would start a process to learn its schema's version, which takes seconds.
        version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        database.execute("create table alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.execute("insert into alembic_version values (?)", [version])
        database.commit()
        api.Gradebook(f"sqlite:///{folder}/new.db", course_id).close()
        backups.stamp_as_ours(database)
        return database.serialize()
