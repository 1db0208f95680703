"""All that a standing depends on, as of one moment: versions, results, decisions and settings."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from traitlets.config import Config

from regretkit.intake.folder import is_clutter, printable
from regretlab import times
from regretlab.classroom.exchange import Entry, exchange_folder, names_for
from regretlab.course import Course
from regretlab.dependencies import basis
from regretlab.files import visible_entries
from regretlab.record.decisions import (
    CANVAS,
    Account,
    Due,
    Extended,
    Grouped,
    Imported,
    Importing,
    InCanvas,
    Marked,
    Merged,
    Printed,
    Recorded,
    Released,
    Returned,
    Settled,
    Timed,
)
from regretlab.record.exams import Exam
from regretlab.record.gradebook import Gradebook, Log
from regretlab.record.inbox import Folders, Inbox
from regretlab.record.people import People
from regretlab.record.rubric import Rubric
from regretlab.record.rules import Policy, TotalRules
from regretlab.record.scheme import Scheme
from regretlab.record.tasks import Task, released_tasks
from regretlab.record.versions import BY_HAND, Outcome, Shelf, Version
from regretlab.record.waits import Wait


class Facts:
    """Each is read when it is first needed. Nothing is written, unless the inbox is `keeping`."""

    def __init__(
        self, course: Course, config: Config, gradebook: Gradebook, keeping: bool = False
    ) -> None:
        self.course, self.config, self.gradebook, self.keeping = course, config, gradebook, keeping
        self.now, self.zone, self.log = times.now(), course.zone, Log(gradebook)
        self.due_dates, self.roster = gradebook.due_dates(), gradebook.students()
        self.policy, self.rules = Policy(course, config), course.term_rules
        self.totals = course.settings("totals", TotalRules) or TotalRules()
        self.names = course.assignments()
        self._assignments: dict[str, Assignment] = {}
        self._strays: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> "Assignment":
        if name not in self._assignments:
            self._assignments[name] = Assignment(self, name)
        return self._assignments[name]

    @cached_property
    def assignments(self) -> list[str]:
        """Those that are built."""
        built = (name for name in self.names if self[name].is_built)
        return sorted(built, key=lambda name: (self.due_dates.get(name) or datetime.max, name))

    @cached_property
    def folders(self) -> Folders:
        return {printable(e.name): e for e in visible_entries(self.course.root / "submitted")}

    @cached_property
    def folders_of(self) -> dict[str, list[str]]:
        return self.by_student(self.folders)

    def by_student(self, ids: Iterable[str]) -> dict[str, list[str]]:
        found, main = defaultdict(list), self.people.main
        for id_ in ids:
            found[main(id_)].append(id_)
        return dict(found)

    @cached_property
    def people(self) -> People:
        accounts = [each for name in self.names for each in self[name].accounts.items()]
        members = {member for name in self.names for member in self[name].groups}
        folders = {id_ for id_, entry in self.folders.items() if entry.is_dir()}
        return People(self.course, self.log, folders, self.roster, accounts, members)

    @cached_property
    def exams(self) -> dict[str, Exam]:
        """With quizzes that have no marks yet. One whose name an assignment has taken is hidden."""
        names = (name for name in self.log.names(Printed, Recorded) if name not in self.names)
        return {name: Exam(name, self.log, self.people) for name in names}

    @property
    def marked_exams(self) -> list[str]:
        return [name for name, exam in self.exams.items() if exam.recorded]

    def strays(self, student: str) -> list[str]:
        """The paths in submitted/ that are no submission's, and name them. "" is for nobody."""
        if student not in self._strays:
            own = self._strays_in(self.folders_of.get(student, ())).get(student, [])
            found = own + self._strays_of_others.get(student, [])
            self._strays[student] = sorted(found, key=lambda path: path.split("/"))
        return self._strays[student]

    @cached_property
    def _strays_of_others(self) -> dict[str, list[str]]:
        """A student's own folder names them first, so only these could name anyone else."""
        others = self.folders_of.keys() - self.people.students.keys()
        return self._strays_in(id_ for other in others for id_ in self.folders_of[other])

    def _strays_in(self, folders: Iterable[str]) -> dict[str, list[str]]:
        found, people = defaultdict(list), self.people
        for top in (self.folders[id_] for id_ in folders):
            inside = sorted(set(os.listdir(top)).difference(self.names)) if top.is_dir() else [""]  # noqa: PTH208
            for path in (printable(f"{top.name}/{name}").rstrip("/") for name in inside):
                words = map(people.main, [*path.split("/"), *re.split(r"[\W_]+", path)])
                if not is_clutter(path):
                    found[next((w for w in words if w in people.students), "")].append(path)
        return dict(found)

    def shown(self, time: datetime) -> str:
        return times.shown(time, self.zone)


class Assignment:
    """One assignment's facts."""

    def __init__(self, facts: Facts, name: str) -> None:
        self.facts, self.name, self.due = facts, name, facts.due_dates.get(name)
        self._course, self._log = facts.course, facts.log
        self.counted: dict[str, Any] = {}  # what counting.py has worked out, by group

    @cached_property
    def is_built(self) -> bool:
        notebooks = self._course.release(self.name).glob("[!.]*.ipynb")
        return bool(self._log.of(Released, self.name)) or any(notebooks)

    @cached_property
    def tasks(self) -> list[Task]:
        """Marks don't vanish with the release: without it, these are the last one's."""
        last = self._log.of(Released, self.name)[-1:]
        logged = [Task(*task) for each in last for task in each.tasks]
        released = released_tasks(self._course.release(self.name))
        return released or logged or self.facts.gradebook.tasks(self.name)

    @cached_property
    def added_tasks(self) -> set[str]:
        """Those that a student with an earlier handout does not have."""
        releases = (
            {Task(*t).key for t in each.tasks} for each in self._log.of(Released, self.name)
        )
        return {task.key for keys in releases for task in self.tasks if task.key not in keys}

    @cached_property
    def max_score(self) -> float:
        return round(sum(task.points for task in self.tasks), 6)

    @cached_property
    def basis(self) -> str:
        return basis(self._course, self.name)

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(self._course, self.name, self._log)

    @cached_property
    def rubrics(self) -> list[tuple[Task, str, Rubric]]:
        """Each task with its key and its rubric, which every standing needs."""
        return [(task, task.key, self.scheme.rubric(task)) for task in self.tasks]

    @cached_property
    def inbox(self) -> Inbox:
        facts = self.facts
        return Inbox(self._course, self.name, facts.folders, facts.now, facts.keeping)

    @cached_property
    def owners(self) -> list[str]:
        return self.inbox.owners

    def shelf(self, owner: str) -> Shelf:
        return self.inbox.shelf(owner)

    def copies(self, serial: int) -> list[Version]:
        """Of an upload that a pull has found to be a group's, by Canvas's number for it."""
        shelves = map(self.shelf, self._holders.get(serial, ()) if serial else ())
        return [each for shelf in shelves for each in shelf.versions if each.serial == serial]

    @cached_property
    def _holders(self) -> dict[int, list[str]]:
        """A change to a folder brings no new number, so only the holders' need be looked into."""
        found = defaultdict(list)
        for owner in self.owners if self.last_pull and self.groups else ():
            for serial in {each.serial for each in self.inbox.peek(owner).versions}:
                found[serial].append(owner)
        return dict(found)

    @property
    def is_entangled(self) -> bool:
        """Whether one student's work or extension can make someone outside their group wait."""
        return bool(self.moves or (self.last_pull and self.groups))

    def outcome(self, version: Version) -> Outcome | None:
        return self.shelf(version.owner).outcomes.get(version.content)

    def marks(self, owner: str) -> list[Marked]:
        return self._log.marks(self.name, owner)

    @cached_property
    def accounts(self) -> dict[str, Account]:
        """By owner."""
        imports = self._log.of(Importing, self.name)
        return {owner: account for each in imports for owner, account in each.accounts.items()}

    @property
    def in_canvas(self) -> InCanvas | None:
        imports = reversed(self._log.of(Importing, self.name))
        return next(filter(None, (each.in_canvas for each in imports)), None)

    @cached_property
    def last_pull(self) -> Imported | None:
        """Of those that finished."""
        return next(
            (e for e in reversed(self._log.of(Imported, self.name)) if e.by == CANVAS), None
        )

    @property
    def came_from_lms(self) -> bool:
        return any(account.sent for account in self.accounts.values())

    @cached_property
    def is_brought_in(self) -> bool:
        """Whether the class's work has come. A few pieces put in by hand may have been mailed."""
        work = filter(None, (self.shelf(owner).live for owner in self.owners))
        return any(
            pieces * 10 > len(self.facts.people.students) or any(v.source != BY_HAND for v in own)
            for pieces, own in enumerate(work, start=1)
        )

    @cached_property
    def in_worksheet(self) -> dict[str, str]:
        """Those whose work a worksheet had and its zip did not, with its time on Moodle's clock."""
        imports, main = self._log.of(Importing, self.name), self.facts.people.main
        return {
            main(s): clock
            for clock, s in sorted((c, s) for i in imports for s, c in i.lacking.items())
        }

    @cached_property
    def unfinished_import(self) -> Importing | None:
        ends = self._log.of(Imported, self.name)
        for start in self._log.of(Importing, self.name):
            if set(start.owners).difference(*(end.owners for end in ends if end.id > start.id)):
                return start
        return None

    @cached_property
    def groups(self) -> dict[str, str]:
        """As they were given: by any id of a student, or a group's own folder."""
        return next((each.groups for each in reversed(self._log.of(Grouped, self.name))), {})

    @cached_property
    def lacks_groups(self) -> bool:
        """Canvas's zip has each group's work under one member, and does not name the others."""
        in_groups = any(each.team and each.is_canvas_user for each in self.accounts.values())
        return in_groups and not self._log.of(Grouped, self.name)

    @cached_property
    def moves(self) -> dict[str, tuple[int, str, str]]:
        """The LMS's last move of each student: (row, from, to). It has only today's groups."""
        lists, main = self._log.of(Grouped, self.name), self.facts.people.main
        return {main(s): (each.id, *move) for each in lists for s, move in each.moved.items()}

    @cached_property
    def movers(self) -> dict[str, list[str]]:
        """By the group that they left or joined."""
        found = defaultdict(list)
        for student, (_, *groups) in self.moves.items():
            for group in filter(None, groups):
                found[group].append(student)
        return dict(found)

    @cached_property
    def _teams(self) -> dict[str, tuple[str, list[str]]]:
        groups = {self.facts.people.main(id_): group for id_, group in self.groups.items()}
        members = defaultdict(list)
        for student, group in sorted(groups.items()):
            members[group].append(student)
        return {student: (group, members[group]) for student, group in groups.items()}

    def team(self, student: str) -> tuple[str, list[str]]:
        """The name of their group, and all who are in it."""
        return self._teams.get(student) or ("", [student])

    def with_partners(self, ids: Iterable[str]) -> set[str]:
        """`ids` are of any kind."""
        return {each for id_ in ids for each in self.team(self.facts.people.main(id_))[1]}

    def members(self, student: str) -> list[str]:
        """As `team`, without a group's own folder."""
        return [each for each in self.team(student)[1] if each in self.facts.people.known]

    def owners_of(self, student: str) -> list[str]:
        """`student` may be a group's own folder."""
        ids = {*self.facts.folders_of.get(student, ()), *self._on_record.get(student, ())}
        return sorted(filter(self.inbox.has, ids))

    def owners_with(self, ids: Collection[str] | None) -> list[str]:
        """Those of these students' groups, or of the whole class."""
        if ids is None:
            return self.owners
        return sorted(
            owner for member in self.with_partners(ids) for owner in self.owners_of(member)
        )

    @cached_property
    def _on_record(self) -> dict[str, list[str]]:
        return self.facts.by_student(self.inbox.on_record)

    @cached_property
    def orphans(self) -> set[str]:
        """The folders of groups that have no members."""
        ids = {*self.facts.folders_of, *self._on_record} - self.facts.people.known
        return {id_ for id_ in ids if not self.members(id_) and self.owners_of(id_)}

    @cached_property
    def pages(self) -> dict[str, list[Returned]]:
        """The feedback that has been written, by student."""
        found = defaultdict(list)
        for each in self._log.of(Returned, self.name):
            found[each.student].append(each)
        return dict(found)

    @cached_property
    def extensions(self) -> dict[str, list[Extended]]:
        """A person's last word replaces all before it. What the LMS gives since can only add."""
        found: dict[str, list[Extended]] = defaultdict(list)
        joined = {each.other: each.id for each in self._log.of(Merged)}

        def replaces(new: Extended, old: Extended) -> bool:
            ids = {new.student, old.student}
            were_apart = len(ids) > 1 and any(new.id < joined.get(id_, 0) for id_ in ids)
            return not were_apart and (old.from_lms or not new.from_lms)

        for each in self._log.of(Extended, self.name):
            own = found[self.facts.people.main(each.student)]
            own[:] = [*(old for old in own if not replaces(each, old)), each]
        return dict(found)

    def is_excused(self, student: str) -> bool:
        return any(each.excused for each in self.extensions.get(student, ()))

    def due_for(self, student: str) -> datetime | None:
        """A group hands in one piece of work, so it has the longest of its members' extensions."""
        if not (due := self.due):
            return None

        def end(given: Extended) -> datetime:
            if given.days:
                return times.days_after(due, given.days, self.facts.zone)
            return max(given.until or due, due)

        def own(member: str) -> datetime:
            return max(map(end, self.extensions.get(member, ())), default=due)

        return max(map(own, self.members(student) or [student]))

    def longest_from_lms(self, student: str) -> datetime:
        """Of the extensions that it has given their group since a person's last word."""
        longest = (self._longest.get(member, datetime.min) for member in self.team(student)[1])
        return max(longest)

    @cached_property
    def _longest(self) -> dict[str, datetime]:
        longest: dict[str, datetime] = {}
        for each in self._log.of(Extended, self.name):
            student = self.facts.people.main(each.student)
            until = max(each.until or datetime.min, longest.get(student, datetime.min))
            longest[student] = until if each.from_lms else datetime.min
        return longest

    def is_overdue(self, student: str) -> bool:
        """Whether missing work is 0 by now."""
        if due := self.due_for(student):
            return due < self.facts.now
        return any(each.time is None for each in self._log.of(Due, self.name))

    @cached_property
    def _corrections(self) -> dict[tuple[str, str], list[Timed]]:
        found = defaultdict(list)
        for each in self._log.of(Timed, self.name):
            found[each.owner, each.moment].append(each)
        return dict(found)

    def corrections(self, version: Version) -> list[Timed]:
        """A repair has the original's, and then its own: it may be new work that was mailed."""
        own = self._corrections.get((version.owner, version.moment), [])
        if not version.repairs:
            return own
        return self.corrections(self.shelf(version.owner).versions[version.repairs - 1]) + own

    def correction(self, version: Version) -> Timed | None:
        return next(reversed(self.corrections(version)), None)

    def time_of(self, version: Version) -> datetime | None:
        if corrected := self.correction(version):
            return corrected.time
        return times.read_stamp(version.stamp, self.facts.zone)

    @cached_property
    def _settled(self) -> dict[tuple[str, str, str, str], bool]:
        main, settled = self.facts.people.main, self._log.of(Settled, self.name)
        return {(main(s.student), s.reason, s.task, s.about): s.listed for s in settled}

    def unsettled(self, student: str, waits: list[Wait]) -> list[Wait]:
        left = []
        for wait in waits:
            listed = self._settled.get((student, wait.reason, wait.task, wait.about))
            if listed is not False:
                left.append(replace(wait, holds=False) if listed else wait)
        return left

    @cached_property
    def inbound(self) -> dict[str, list[Entry]]:
        """What lies in nbgrader's exchange, by student."""
        found, exchange = defaultdict(list), exchange_folder(self.facts.config)
        with suppress(OSError):
            names = os.listdir(exchange / "inbound") if exchange else []  # noqa: PTH208
            for name in sorted(names_for(names, self.name)):
                if entry := Entry.parse(name, self.name, self.facts.zone):
                    found[self.facts.people.main(entry.student)].append(entry)
        return dict(found)
