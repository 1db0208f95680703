"""gradebook.db: our log, and nbgrader's names and due dates. Plain SQL, so it opens at once."""

import os
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

import msgspec

from regretkit.reading.layout import ASSERTS, WRITTEN, Task
from regretlab.errors import RegretlabError
from regretlab.record.decisions import Decision, Marked, Reversed, Revised, decode

Kind = TypeVar("Kind", bound=Decision)
FORMGRADER = "nbgrader"  # who is logged for a change that was made straight in its tables
_LOG = "regretlab_decisions"
_SIGNED = f"'by', '{FORMGRADER}', 'at', strftime('%Y-%m-%dT%H:%M:%f', 'now')"
_BY_OTHERS = "not exists (select 1 from regretlab_copying)"
_STUDENTS = """select ifnull(id, ''), ifnull(last_name, ''), ifnull(first_name, ''),
    ifnull(email, ''), ifnull(lms_user_id, '') from student"""
_NUMBER = "max(min(NEW.{}, 1e9), -1e9)"  # JSON has no infinity
# `regretlab_shown` says which answer each of nbgrader's cells holds, so that a mark names it.
_CAPTURE = f"""after update of {{column}} on {{table}}
    when OLD.{{column}} is not NEW.{{column}} and {_BY_OTHERS} begin
    insert into {_LOG} (assignment, owner, entry)
    select shown.assignment, shown.owner, json_set(cell.value, '$.{{field}}', {{value}},
        '$.by', '{FORMGRADER}', '$.at', strftime('%Y-%m-%dT%H:%M:%f', 'now'))
    from submitted_notebook notebook, regretlab_shown shown, json_each(shown.cells) cell
    where notebook.id = NEW.notebook_id and shown.submission = notebook.assignment_id
        and cell.key = NEW.cell_id; end"""
_SCHEMA = {
    _LOG: "table {} (id integer primary key autoincrement, assignment text not null, "
    "owner text not null, entry text not null)",
    "regretlab_by_owner": f"index {{}} on {_LOG} (owner, assignment)",
    "regretlab_copying": "table {} (now integer)",
    "regretlab_shown": "table {} (submission text primary key, assignment text, owner text, "
    "cells text)",
    **{
        f"regretlab_no_{change}": f"trigger {{}} before {change} on {_LOG} "
        "begin select raise(abort, 'The log of decisions is only added to.'); end"
        for change in ("update", "delete")
    },
    **{
        f"regretlab_{field}": "trigger {} "
        + _CAPTURE.format(table=table, column=column, field=field, value=value.format(column))
        for table, column, field, value in (
            ("grade", "manual_score", "points", _NUMBER),
            ("grade", "extra_credit", "extra", _NUMBER),
            ("comment", "manual_comment", "comment", "NEW.{}"),
        )
    },
    "regretlab_extension": f"""trigger {{}} after update of extension on submitted_assignment
        when OLD.extension is not NEW.extension and {_BY_OTHERS} begin
        insert into {_LOG} (assignment, owner, entry)
        select name, '', json_object('kind', 'extended', 'assignment', name, {_SIGNED}, 'student',
            NEW.student_id, 'days', coalesce(strftime('%s', NEW.extension), 0) / 86400.0)
        from assignment where id = NEW.assignment_id; end""",
    "regretlab_removal": f"""trigger {{}} after delete on student begin
        insert into {_LOG} (assignment, owner, entry)
        values ('', '', json_object('kind', 'removed', 'student', OLD.id, {_SIGNED})); end""",
}


@dataclass(frozen=True)
class Student:
    id: str
    last_name: str = ""
    first_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.last_name]))

    @property
    def place(self) -> tuple[str, str]:
        """In a list by last name."""
        return normalize(
            "NFKD", f"{self.last_name or self.id} {self.first_name}".casefold()
        ), self.id


class Gradebook:
    """A missing file, or one with no log yet, reads as empty."""

    def __init__(self, file: Path) -> None:
        self.file = file
        there = file.exists() and file.stat().st_size
        self._db = sqlite3.connect(file if there else ":memory:", check_same_thread=False)
        self._db.isolation_level = None
        weakref.finalize(self, self._db.close)
        self.parts = {name for (name,) in self.sql("select name from sqlite_master")}

    def sql(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.DatabaseError:
            with explained():  # only now, since it costs more than most statements
                raise

    def sql_for_each(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with explained():
            self._db.executemany(statement, rows)

    @property
    def has_log(self) -> bool:
        return _LOG in self.parts

    @property
    def is_complete(self) -> bool:
        """A change to nbgrader's tables, as by `nbgrader db upgrade`, drops our triggers."""
        return self.parts >= _SCHEMA.keys()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, in which the triggers keep still."""
        self.sql("begin immediate")
        try:
            lacking = [name for name in _SCHEMA if name not in self.parts]
            for name in lacking:
                self.sql(f"create {_SCHEMA[name].format(f'if not exists {name}')}")
            self.parts.update(lacking)
            self.sql("insert into regretlab_copying values (1)")
            before = self._db.total_changes
            yield
            if lacking or self._db.total_changes > before:  # or the file is left as it was
                self.sql("delete from regretlab_copying")
                self.sql("commit")
        finally:
            self._db.rollback()

    def append(self, decisions: Iterable[Decision]) -> None:
        for each in decisions:
            owner = each.owner if isinstance(each, Marked) else ""
            entry = msgspec.json.encode(msgspec.structs.replace(each, id=0)).decode()
            self.sql(f"insert into {_LOG} values (null, ?, ?, ?)", each.assignment, owner, entry)

    def decisions(self, where: str = "1", *values: Any) -> list[Decision]:
        """Oldest first, with those that were reversed."""
        query = f"select id, entry from {_LOG} where {where} order by id"
        return [decode(*row) for row in self.sql(query, *values)] if self.has_log else []

    @property
    def last_row(self) -> int:
        return self.sql(f"select coalesce(max(id), 0) from {_LOG}")[0][0] if self.has_log else 0

    def students(self) -> list[Student]:
        return [Student(*row) for row in self.sql(_STUDENTS)] if "student" in self.parts else []

    def add_students(self, students: Iterable[Student], correct: bool = False) -> None:
        """Fill in what is missing. With `correct`, also take over a changed name or address."""
        for student in students:
            self.sql("insert or ignore into student (id) values (?)", student.id)
            old = Student(*self.sql(f"{_STUDENTS} where id = ?", student.id)[0])
            new = {key: text for key, text in asdict(student).items() if not getattr(old, key)}
            known = set(old.name.split())  # a name that is split another way has no part missing
            new = {
                key: text
                for key, text in new.items()
                if text and not (key.endswith("_name") and known >= set(text.split()))
            }
            # The same words, split another way, are no change.
            if correct and student.name and {*student.name.split()} != {*old.name.split()}:
                new |= {"last_name": student.last_name, "first_name": student.first_name}
            if correct and student.email not in ("", old.email):
                new["email"] = student.email
            for key, text in new.items():
                self.sql(f"update student set {key} = ? where id = ?", text, student.id)

    def due_dates(self) -> dict[str, datetime | None]:
        query = "select name, duedate from assignment"
        rows = self.sql(query) if "assignment" in self.parts else []
        return {name: from_sql(due) for name, due in rows}

    def set_due(self, assignment: str, due: datetime | None) -> None:
        self.sql(
            "insert into assignment (id, name, duedate, course_id) "
            "select ?, ?, ?, id from course where true limit 1 "
            "on conflict (name) do update set duedate = excluded.duedate",
            *(new_id(), assignment, to_sql(due)),
        )

    def cells(self, assignment: str) -> list[tuple[str, str, str, str, float | None]]:
        """(Notebook's id, its name, cell's id, its name, points). An answer cell has no points."""
        query = """select n.id, n.name, c.id, c.name, coalesce(g.max_score, t.max_score)
            from assignment a join notebook n on n.assignment_id = a.id
            join base_cell c on c.notebook_id = n.id left join grade_cells g on g.id = c.id
            left join task_cells t on t.id = c.id where a.name = ? order by n.name, c.name"""
        return self.sql(query, assignment) if "base_cell" in self.parts else []

    def tasks(self, assignment: str) -> list[Task]:
        """As nbgrader has them, for an assignment that came without its release."""
        cells = self.cells(assignment)
        by_hand = {(book, name) for _, book, _, name, most in cells if most is None}
        tasks = {id_ for (id_,) in self.sql("select id from task_cells")} if cells else set()
        return [
            Task(book, name, most, WRITTEN if id_ in tasks or (book, name) in by_hand else ASSERTS)
            for _, book, id_, name, most in cells
            if most is not None
        ]


class Log:
    """The decisions that stand, as of one moment. Marks are read for one owner at a time."""

    def __init__(self, gradebook: Gradebook) -> None:
        self._gradebook, self.last_row = gradebook, gradebook.last_row
        self.reversed: set[int] = set()
        self.reversals: list[Reversed] = []  # those that were themselves reversed too
        self.revisions: list[Revised] = []  # likewise
        self._standing: dict[tuple[type, str], list[Any]] = defaultdict(list)
        for each in reversed(gradebook.decisions("owner = '' and id <= ?", self.last_row)):
            self.reversals += [each] if isinstance(each, Reversed) else []
            self.revisions += [each] if isinstance(each, Revised) else []
            if each.id not in self.reversed:
                self.reversed.update(each.rows if isinstance(each, Reversed) else ())
                self._standing[type(each), each.assignment].append(each)
        for decisions in self._standing.values():
            decisions.reverse()

    def catch_up(self) -> bool:
        """Take in the marks that were given since. False if anything else was decided too."""
        if self._gradebook.decisions("owner = '' and id > ?", self.last_row):
            return False
        self.last_row = self._gradebook.last_row
        return True

    def of(self, kind: type[Kind], assignment: str = "") -> list[Kind]:
        """Oldest first."""
        return self._standing.get((kind, assignment), [])

    def names(self, *kinds: type[Decision]) -> list[str]:
        """The assignments or exams that have such a decision, by when they first had one."""
        own = [found[0] for (kind, _), found in self._standing.items() if kind in kinds]
        return list(dict.fromkeys(each.assignment for each in sorted(own, key=lambda d: d.id)))

    def marks(self, assignment: str, owner: str, reversed_too: bool = False) -> list[Marked]:
        where = "owner = ? and assignment = ? and id <= ?"
        found: list[Any] = self._gradebook.decisions(where, owner, assignment, self.last_row)
        return [each for each in found if reversed_too or each.id not in self.reversed]

    @cached_property
    def everything(self) -> list[Decision]:
        """With those that were reversed."""
        return self._gradebook.decisions("id <= ?", self.last_row)


class Unusable(RegretlabError):
    """The gradebook is locked, or the disk is full."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Unusable(
            f"The gradebook cannot be used: {error}. Close whatever holds it or free some space, "
            "then run this again; no mark is lost."
        ) from None
    except sqlite3.DatabaseError as error:
        raise RegretlabError(
            f"The gradebook is damaged: {error}. See `regretlab restore`."
        ) from None


def new_id() -> str:
    return os.urandom(16).hex()


def to_sql(time: datetime | None) -> str | None:
    return time.isoformat(" ", "microseconds") if time else None


def from_sql(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
