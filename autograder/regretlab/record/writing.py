"""The one way to change the record. Decisions, versions and every copy move together."""

import getpass
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from regretlab import times
from regretlab.files import side_by_side
from regretlab.record import backups, copies
from regretlab.record.counting import version_for_folder
from regretlab.record.decisions import (
    Accepted,
    Decision,
    Due,
    Extended,
    Marked,
    Printed,
    Recorded,
    Released,
    Settled,
    Timed,
)
from regretlab.record.gradebook import Student, explained
from regretlab.record.standing import Record
from regretlab.record.versions import Version


class Change:
    """`record` is the course before the change; and after it, once it has been made."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.decisions: list[Decision] = []
        self.students: list[Student] = []  # for nbgrader's list
        self.correct_names = False
        self.due_dates: dict[str, datetime | None] = {}
        self.placing: list[tuple[str, Version]] = []  # to put into submitted/
        self.arrivals: list[tuple[str, str]] = []  # owners whose folder gets the work that counts
        self.backup = ""  # names a change that moves many marks, to keep a copy before it
        self.copies_at_once = True  # else the caller sees to the rolling copy
        self._touched: dict[str, set[str] | None] = {}
        self._keeping: set[str] = set()  # assignments in which more than marks is touched

    def decide(self, *decisions: Decision) -> None:
        for each in decisions:
            self.decisions.append(each)
            if isinstance(each, Due) and each.time:
                self.due_dates[each.assignment] = each.time
            if isinstance(each, Marked):
                self.touch(each.assignment, [each.owner])
            elif isinstance(each, Printed | Recorded):
                pass  # nothing is a copy of these
            elif isinstance(each, Extended | Settled):
                self.touch_work(each.assignment, [each.student])
            elif isinstance(each, Timed) or (isinstance(each, Accepted) and each.version):
                self.touch_work(each.assignment, [each.owner])
            else:
                self.touch(each.assignment)

    def touch(self, assignment: str = "", only: Collection[str] | None = None) -> None:
        """Have its inbox kept and its copies refreshed: for the class, or `only` these ids."""
        if assignment in self.record.exams:
            return
        if only is not None:
            if (known := self._touched.setdefault(assignment, set())) is not None:
                known.update(only)
            return
        # Free days that one assignment spends are not there for the next.
        everywhere = not assignment or self.record.policy.free_days
        names = [*filter(None, [assignment]), *(self.record.assignments if everywhere else ())]
        self._touched |= dict.fromkeys(names)

    def touch_work(self, assignment: str, ids: Collection[str] | None) -> None:
        """As `touch` for the class, but for no more of it than these students' work can affect."""
        record = self.record
        if ids is None or assignment in record.exams or record[assignment].is_entangled:
            self.touch(assignment)
            return
        for name in [assignment, *(record.assignments if record.policy.free_days else ())]:
            self.touch(name, record[assignment].with_partners(ids))
            self._keeping.add(name)

    def read_again(self) -> Record:
        record = self.record
        self.record = Record(record.course, record.config, record.gradebook, keeping=True)
        return self.record

    def commit(self) -> None:
        course, book = self.record.course, self.record.gradebook
        for name, only in self._touched.items():
            if only is None or name in self._keeping:
                self._prepare(name, only)
        if self.backup:
            backups.keep(course, book.file, self.backup)
        with book.writing():
            self._write()
        if self.copies_at_once:
            backups.keep_latest(course, book.file)

    def _write(self) -> None:
        record, book, now = self.record, self.record.gradebook, times.now()
        for each in self.decisions:
            each.by, each.at = each.by or _login(), now if each.at == datetime.min else each.at
        book.append(self.decisions)
        book.add_students(self.students, self.correct_names)
        for name, due in self.due_dates.items():
            book.set_due(name, due)
        for name, version in self.placing:
            record[name].inbox.place(version)
        if self.arrivals:
            record = self.read_again()
            found = [(n, version_for_folder(record[n], owner)) for n, owner in {*self.arrivals}]
            placing = [(record[name].inbox, version) for name, version in found if version]
            side_by_side(lambda pair: pair[0].place(pair[1]), placing)
        only_marks = all(only is not None for only in self._touched.values())
        if not (only_marks and record.log.catch_up()):
            self.read_again()
        for name, only in self._touched.items():
            copies.refresh(self.record, name, only)

    def _prepare(self, name: str, only: set[str] | None) -> None:
        """Keep what is in its inbox, and note a change of its tasks."""
        record, assignment = self.record, self.record[name]
        course, tasks = record.course, assignment.tasks
        last = [each.tasks for each in record.log.of(Released, name)[-1:]]
        if is_new := bool(tasks) and last != [tasks]:
            self.decisions.append(Released(assignment=name, tasks=list(tasks)))
        cells = record.gradebook.cells(name)
        known = {(book, cell, most) for _, book, _, cell, most in cells if most is not None}
        lacking = {(task.notebook, task.cell, task.points) for task in tasks} - known
        is_unknown = lacking and course.release(name).is_dir()
        if is_new or is_unknown:  # that concerns everyone
            only = self._touched[name] = None
        assignment.inbox.keep(owners := assignment.owners_with(only))
        if is_unknown:
            register(record, name, course.release(name))
        if owners:
            course.keep_seed()


def register(record: Record, name: str, release: Path) -> None:
    """Tell nbgrader of a release's cells."""
    from regretlab.classroom.cells import register_release

    with explained():
        register_release(record.course.with_release_in(release), record.config, name, release)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a number that names nobody
        return "unknown"
