"""What is only a copy of the standings: nbgrader's rows, autograded/ and the pages in feedback/."""

import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from regretlab import stored
from regretlab.classroom.exchange import exchange_folder, feedback_name
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.files import digest, write_whole
from regretlab.record import store
from regretlab.record.decisions import Returned
from regretlab.record.gradebook import Gradebook, new_id, to_sql
from regretlab.record.standing import Record, Standing
from regretlab.record.versions import Outcome, Version
from regretlab.record.waits import Reason
from regretlab.result.record import Result
from regretlab.result.store import RESULTS_FILE

NO_RESPONSE = "No response."
_Cell = tuple[str, str]  # the ids of a cell and of a submitted notebook
_COLUMNS = {
    "grade": ("auto_score", "manual_score", "extra_credit", "needs_manual_grade"),
    "comment": ("auto_comment", "manual_comment"),
}
_COPIED = ".copied"  # says what a folder of autograded/ holds


def refresh(record: Record, name: str, only: Collection[str] | None = None) -> None:
    """Bring every copy into line, for the class or `only` these ids. Call it in a transaction."""
    assignment, rows = record[name], _Rows(record.gradebook, name)
    folders = record.course.root.glob(f"feedback/*/{name}")
    with_pages = [folder.parent.name for folder in folders] if only is None else []
    if only is None and not (assignment.owners or rows.owners() or with_pages):
        return
    standings = record.standings(name, only)
    counting = {each.owner: each for each in standings.works}
    for owner in sorted({*assignment.owners_with(only), *(rows.owners() if only is None else ())}):
        standing, shelf = counting.get(owner), assignment.shelf(owner)
        # The notebook goes first: a mark that is given between the two then waits.
        version = standing.version if standing else shelf.in_inbox
        if not version:
            shutil.rmtree(record.course.autograded(owner, name), ignore_errors=True)
        elif outcome := assignment.outcome(version):
            _copy_result(record.course, name, version, outcome)
        if standing and owner not in record.people.removed:
            rows.write(standing, standings.due)
        else:
            rows.remove(owner)
    current = current_pages(record, name, standings.students.values())
    for student in with_pages if only is None else standings.students:
        if student not in current:
            _remove_pages(record, name, student)


def page_fingerprint(standing: Standing) -> str:
    """Of all that a feedback page says. A regrade that is due changes nothing until it does."""
    waits = [(w.reason, w.task) for w in standing.doubts if w.reason is not Reason.OUT_OF_DATE]
    marks = [(m.task, m.found, m.score, m.given.comment, m.items) for m in standing.marks]
    assigned = [(m.task, m.given.assigned) for m in standing.marks if m.given.assigned]
    lateness = standing.time, standing.working and (standing.due, standing.working)
    work = standing.owner, standing.version and standing.version.content, standing.partners
    said = [work, standing.excused, waits, marks, lateness, *assigned]
    return digest([("", ascii(said).encode())])[:16]


def current_pages(
    record: Record, name: str, standings: Collection[Standing]
) -> dict[str, Returned]:
    """For each student whose page is there, and says what their standing does."""
    return {
        each.student: page
        for each in standings
        for page in record[name].pages.get(each.student, [])[-1:]
        if page.page == page_fingerprint(each)
        if record.course.feedback(each.student, name).is_dir()
    }


def delivered(record: Record, name: str, student: str) -> list[Path]:
    """The copies of their pages that `nbgrader release_feedback` has put in the exchange."""
    folder, exchange = record.course.feedback(student, name), exchange_folder(record.config)
    found = []
    for page in folder.glob("*.html") if exchange else ():
        with suppress(OSError):
            copy = Path(str(exchange), "feedback")
            copy /= feedback_name((folder / SECRET_FILE).read_text(), page.stem)
            found += [copy] if copy.read_bytes() == page.read_bytes() else []
    return found


class _Rows:
    """One assignment's submissions in nbgrader's tables."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._book, self._sql, self._name = gradebook, gradebook.sql, assignment
        found = self._sql("select id from assignment where name = ?", assignment)
        self._id = found[0][0] if found else None
        cells = gradebook.cells(assignment)
        self._notebooks = {notebook: id_ for id_, notebook, *_ in cells}
        self._graded = {(book, name): id_ for _, book, id_, name, most in cells if most is not None}
        # An nbgrader task has no answer cell, and takes its comment itself.
        tasks = {id_ for (id_,) in self._sql("select id from task_cells")}
        self._commented = {(c[1], c[3]): c[2] for c in cells if c[4] is None or c[2] in tasks}

    def owners(self) -> list[str]:
        query = "select student_id from submitted_assignment where assignment_id = ?"
        return [owner for (owner,) in self._sql(query, self._id)]

    def write(self, standing: Standing, due: datetime | None) -> None:
        if not standing.marks:  # the last marks stay beside the last notebook, and are flagged
            for notebook in self._notebook_rows(standing.owner):
                for id_ in self._graded.values():
                    self._sql(
                        "update grade set needs_manual_grade = 1 where cell_id = ? and "
                        "notebook_id = ? and not needs_manual_grade",
                        *(id_, notebook),
                    )
            return
        if not self._id:
            return
        self._sql("insert or ignore into student (id) values (?)", standing.owner)
        longer = standing.due - due if standing.due and due else None
        submission = self._put(
            "submitted_assignment",
            {"assignment_id": self._id, "student_id": standing.owner},
            timestamp=to_sql(standing.time),
            extension=to_sql(datetime(1970, 1, 1) + longer) if longer else None,
        )
        notebooks = {
            name: self._put(
                "submitted_notebook",
                {"notebook_id": id_, "assignment_id": submission},
                late_submission_penalty=standing.penalties.get(name),
            )
            for name, id_ in self._notebooks.items()
        }
        grades, comments = dict[_Cell, tuple[Any, ...]](), dict[_Cell, tuple[Any, ...]]()
        shown, held = {}, any(not wait.task for wait in standing.doubts)
        for mark in standing.marks:
            task, given, found = mark.task, mark.given, mark.found
            about = {
                "kind": "marked",
                "assignment": self._name,
                "owner": mark.owner,
                "notebook": task.notebook,
                "task": task.name,
                "answer": found.answer,
                "auto": found.auto,
                "out_of": task.points,
            }
            if cell := self._graded.get((task.notebook, task.cell)):
                shown[cell] = about
                scores = found.auto, given.points, given.extra or None
                grades[cell, notebooks[task.notebook]] = *scores, held or bool(mark.waits)
            if cell := self._commented.get((task.notebook, task.commented or task.name)):
                shown[cell] = about
                said = NO_RESPONSE if found.blank and not found.loose else None
                comments[cell, notebooks[task.notebook]] = said, given.comment or None
        self._put_cells("grade", grades)
        self._put_cells("comment", comments)
        self._sql(
            "insert into regretlab_shown values (?, ?, ?, ?) on conflict do update "
            "set cells = excluded.cells where cells != excluded.cells",
            *(submission, self._name, standing.owner, json.dumps(shown)),
        )

    def remove(self, owner: str) -> None:
        for notebook in self._notebook_rows(owner):
            for table, cells in (("grade", self._graded), ("comment", self._commented)):
                for cell in cells.values():
                    query = f"delete from {table} where cell_id = ? and notebook_id = ?"
                    self._sql(query, cell, notebook)
            self._sql("delete from submitted_notebook where id = ?", notebook)
        query = "delete from submitted_assignment where assignment_id = ? and student_id = ?"
        self._sql(query, self._id, owner)

    def _notebook_rows(self, owner: str) -> list[str]:
        query = """select n.id from submitted_assignment s join submitted_notebook n
            on n.assignment_id = s.id where s.assignment_id = ? and s.student_id = ?
            and n.notebook_id = ?"""
        rows = (self._sql(query, self._id, owner, id_) for id_ in self._notebooks.values())
        return [id_ for found in rows for (id_,) in found]

    def _put_cells(self, table: str, wanted: dict[_Cell, tuple[Any, ...]]) -> None:
        """The values are those of `_COLUMNS`. Few have changed, so all are read at once."""
        if not wanted:
            return
        columns = ", ".join(_COLUMNS[table])
        ids = (json.dumps(list(set(each))) for each in zip(*wanted, strict=True))
        query = f"""select cell_id, notebook_id, id, {columns} from {table} where cell_id in
            (select value from json_each(?)) and notebook_id in (select value from json_each(?))"""
        there = {row[:2]: row[2:] for row in self._sql(query, *ids)}
        changed = [
            (there[at][0] if at in there else new_id(), *at, *values)
            for at, values in wanted.items()
            if at not in there or there[at][1:] != values
        ]
        if changed:
            places, new = ", ".join("?" * len(changed[0])), ", excluded.".join(_COLUMNS[table])
            self._book.sql_for_each(
                f"insert into {table} (id, cell_id, notebook_id, {columns}) values ({places}) "
                f"on conflict (id) do update set ({columns}) = (excluded.{new})",
                changed,
            )

    def _put(self, table: str, key: dict[str, Any], **values: Any) -> str:
        """The id of the row with this key, which now has these values."""
        where = " and ".join(f"{column} = ?" for column in key)
        rows = self._sql(
            f"select id, {', '.join(values)} from {table} where {where}", *key.values()
        )
        if not rows:
            row = {"id": new_id(), **key, **values}
            places = ", ".join("?" * len(row))
            self._sql(f"insert into {table} ({', '.join(row)}) values ({places})", *row.values())
            return row["id"]
        if rows[0][1:] != tuple(values.values()):
            changes = ", ".join(f"{column} = ?" for column in values)
            self._sql(f"update {table} set {changes} where id = ?", *values.values(), rows[0][0])
        return rows[0][0]


def _copy_result(course: Course, assignment: str, version: Version, outcome: Outcome) -> None:
    folder = course.autograded(version.owner, assignment)

    def state() -> str:
        sizes = [(folder / name).stat().st_size for name in [RESULTS_FILE, *outcome.files]]
        return f"{outcome.result} {version.key} {sizes}"

    with suppress(OSError):
        if (folder / _COPIED).read_text() == state():
            return
    for name, kept in outcome.files.items():
        write_whole(folder / name, store.fetch(course, kept))
    write_whole(folder / TIMESTAMP_FILE, version.stamp)
    result, there = json.loads(store.fetch(course, outcome.result)), {}
    with suppress(stored.Damaged):
        there = stored.read(folder / RESULTS_FILE, dict[str, Any]) or {}
    there = there if there.get("student") == version.owner else {}  # the folder may be a copy
    earlier = there if there.get("status") == "graded" else there.get("superseded")
    result |= {"timestamp": version.stamp, "superseded": None if outcome.tasks else earlier}
    # An instructor's script may have added keys of its own.
    own = {key: value for key, value in there.items() if key not in Result.__annotations__}
    write_whole(folder / RESULTS_FILE, json.dumps(own | result) + "\n")
    write_whole(folder / _COPIED, state())


def _remove_pages(record: Record, name: str, student: str) -> None:
    """From the exchange too, where it would give the old mark, or show misfiled work."""
    course = record.course
    if not course.feedback(student, name).is_dir():
        return
    for copy in delivered(record, name, student):
        copy.unlink()
    if any(each.zipped for each in record[name].pages.get(student, [])):
        (course.root / f"feedback-{name}.zip").unlink(missing_ok=True)
    shutil.rmtree(course.feedback(student, name))
