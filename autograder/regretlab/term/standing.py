"""Where each student stands in an assignment. Feedback, the report, the desk and exports ask here.

Nothing here grades. Marks come from the gradebook, and count only for the work now in submitted/.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cache

from regretkit.reading.layout import CHECK_PREFIX
from regretlab.classroom.exchange import DueDates, parse_time
from regretlab.classroom.gradebook import Gradebook, open_gradebook
from regretlab.classroom.marks import Marks, read_marks
from regretlab.classroom.roster import Schedule, read_roster, read_schedule, store_lateness
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.grading.current import Current
from regretlab.intake.folder import Submission, printable, read_submission
from regretlab.result.record import Result, Review
from regretlab.result.store import load_result
from regretlab.term.late import DAY, Policy, import_warnings, started_days
from regretlab.term.people import People
from regretlab.term.records import Extension, Records, load_accounts


class Status(StrEnum):
    GRADED = "graded"
    AWAITING = "awaiting marking"
    NOT_GRADED = "not graded"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    ERROR = "error"
    ABSENT = "no submission"
    EXCUSED = "excused"
    DROPPED = "dropped"


@dataclass
class Standing:
    """`owner` is the id under which their work lies: their own, a second one or a partner's.

    `result` is the stored one, even if the work has `changed` since, or the suite has (`stale`).
    `marks` is None unless they count. `review` holds what no person has decided yet. `due`
    includes any extension, and `working` explains the penalty.
    """

    student: str
    name: str = ""
    status: Status = Status.ABSENT
    owner: str = ""
    partners: list[str] = field(default_factory=list)
    result: Result | None = None
    marks: Marks | None = None
    review: list[Review] = field(default_factory=list)
    due: datetime | None = None
    free_days: int = 0
    working: str = ""
    time_unknown: bool = False
    changed: bool = False
    stale: bool = False

    @property
    def copied_in(self) -> bool:
        """An exchange stamps all work with a time, so it cannot take this feedback back."""
        return bool(self.result and not self.result.timestamp)

    @property
    def penalty(self) -> float:
        return round(sum(self.marks.penalties.values()), 6) if self.marks else 0

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student

    def score(self, partial: bool = False) -> float | None:
        """With `partial`, the total so far, though something awaits a person."""
        counts = self.status is Status.GRADED or (partial and self.status is Status.AWAITING)
        return self.marks.total if self.marks and counts else None


@dataclass
class Standings:
    """`students` has the whole class. `due` is before any extension."""

    assignment: str
    max_score: float
    due: datetime | None
    students: dict[str, Standing]
    notes: list[str]

    def of(self, student: str) -> Standing:
        return self.students.get(student) or Standing(student)

    @property
    def works(self) -> list[Standing]:
        """One for each piece of work that counts, so a group appears once."""
        handed_in = [each for each in self.students.values() if each.owner]
        # The last to be sorted speaks for the work: its owner, unless they are excused.
        handed_in.sort(key=lambda s: (s.status is not Status.EXCUSED, s.student == s.owner))
        once = {each.owner: each for each in handed_in}
        return [once[owner] for owner in sorted(once)]


@dataclass
class Work:
    """A student's part in an assignment. `passed_over` are their group's other submissions."""

    owner: str
    team: list[str]
    passed_over: list[str]
    due: datetime | None
    late: timedelta
    excused: bool


def standings(course: Course, assignment: str) -> Standings:
    with open_term(course) as term:
        return term.standings(assignment)


def due_dates(course: Course, assignment: str) -> DueDates:
    """For every id that work may arrive under, even one that is not known yet."""
    with open_term(course) as term:
        common, main = term.schedule(assignment).due, term.people.main
        if not common:
            return DueDates()
        ids = {*term.people.ids, *term.records.of(assignment).extensions}
        dates = {id_: term.due(assignment, main(id_)) or common for id_ in ids}
        return DueDates(common, {id_: due - common for id_, due in dates.items() if due != common})


@contextmanager
def open_term(course: Course) -> Iterator["Term"]:
    with open_gradebook(course) as gradebook:
        yield Term(course, gradebook)


class Term:
    """The course at one moment. Open it again to see a change."""

    def __init__(self, course: Course, gradebook: Gradebook) -> None:
        self.course, self.gradebook, self.records = course, gradebook, Records.load(course)
        self.roster, self.policy = read_roster(gradebook), Policy(course, gradebook.config)
        self._limits, self._plain = course.limits, course.plain_assignments()
        self.schedule = cache(self._read_schedule)
        self.accounts = cache(lambda assignment: load_accounts(course, assignment))
        imported = [each for name in course.assignments() for each in self.accounts(name).items()]
        self.people = People(course, self.records, self.roster, imported)
        self.works, self._teams = cache(self._find_works), cache(self._find_teams)
        self.extensions = cache(self._find_extensions)
        self.assignments = cache(self._list_assignments)

    def _list_assignments(self) -> list[str]:
        """Those that are built, and the plain ones that the gradebook has."""
        course = self.course
        built = {
            name for name in course.assignments() if any(course.release(name).glob("[!.]*.ipynb"))
        }
        return sorted(built | {name for name in self._plain if self.schedule(name).notebooks})

    def came_from_lms(self, assignment: str) -> bool:
        return any(account.digest for account in self.accounts(assignment).values())

    def due(self, assignment: str, student: str) -> datetime | None:
        """A group hands in one piece of work, so it has the longest of its members' extensions."""
        extensions, common = self.extensions(assignment), self.schedule(assignment).due
        team = self._teams(assignment).get(student, [student])
        own = [extensions[member] for member in team if member in extensions]
        return common and max(
            (each.until or common + timedelta(days=each.days) for each in own), default=common
        )

    def standing(self, assignment: str, name: str) -> Standing:
        """`name` is as the instructor typed it. A group's folder stands for its first member."""
        team = self._teams(assignment).get(name, [])
        members = [each for each in team if each in self.people.students]
        student = members[0] if members and name not in members else self.people.find(name)
        return self.standings(assignment, only=student).of(student)

    def standings(self, assignment: str, only: str | None = None) -> Standings:
        """Also brings the gradebook's extensions and penalties up to date, for nbgrader's sake.

        With `only`, nobody but that student and their partners is looked at.
        """
        schedule, plain = self.schedule(assignment), assignment in self._plain
        all_marks = read_marks(self.gradebook, assignment) if schedule.submissions else {}
        current = Current(self.course, assignment)
        students = {}
        for student, work in self.works(assignment).items():
            if only and only not in work.team:
                continue
            name = self.people.students[student].name
            partners = [each for each in work.team if each != student]
            standing = Standing(student, name, owner=work.owner, partners=partners, due=work.due)
            if work.owner:
                marks = all_marks.get(work.owner)
                if not plain:
                    self._add_result(standing, assignment, current)
                if standing.status is Status.ABSENT and marks:
                    self._add_marks(standing, assignment, marks, work)
                elif standing.status is Status.ABSENT:
                    standing.status = Status.NOT_GRADED
            elif student in self.people.dropped:
                standing.status = Status.DROPPED
            if work.excused:
                standing.status = Status.EXCUSED
            students[student] = standing
        found = Standings(assignment, schedule.max_score, schedule.due, students, [])
        found.notes += self._notes(found)
        if not plain:
            self._store(found)
        return found

    def _read_schedule(self, assignment: str) -> Schedule:
        schedule = read_schedule(self.gradebook, assignment)
        release = self.course.release(assignment)
        if not schedule.notebooks and assignment not in self._plain and release.is_dir():
            self.gradebook.register(assignment, release)  # it was built with another gradebook
            return read_schedule(self.gradebook, assignment)
        return schedule

    def _find_teams(self, assignment: str) -> dict[str, list[str]]:
        groups = {self.people.main(s): g for s, g in self.records.of(assignment).groups.items()}
        members = defaultdict(list)
        for student, group in sorted(groups.items()):
            members[group].append(student)
        return {student: members[group] for student, group in groups.items()}

    def _find_extensions(self, assignment: str) -> dict[str, Extension]:
        """What `extend` gave overrules what Moodle did, and that what nbgrader did."""
        arranged, rows = self.records.of(assignment), self.schedule(assignment).submissions
        given = [
            *((s, Extension(row.extension / DAY)) for s, row in rows.items() if row.extension),
            *((student, Extension(until=due)) for student, due in arranged.moodle_due.items()),
            *arranged.extensions.items(),
        ]
        return {self.people.main(student): extension for student, extension in given}

    def _find_works(self, assignment: str) -> dict[str, Work]:
        rows, handed_in = self.schedule(assignment).submissions, defaultdict(list)
        for owner in sorted({*map(printable, self.course.students(assignment)), *rows}):
            handed_in[self.people.main(owner)].append(owner)
        works = {}
        for student in sorted(self.people.students):
            team = self._teams(assignment).get(student, [student])
            owners = [owner for member in team for owner in handed_in[member]]
            owner = self._latest(assignment, owners) if owners[1:] else "".join(owners)
            due, time = self.due(assignment, student), owner in rows and rows[owner].timestamp
            late = time - due if time and due else timedelta()
            if self._on_time_in_canvas(assignment, owner):
                late = timedelta()
            excused = self.extensions(assignment).get(student, Extension()).excused
            others = [each for each in owners if each != owner]
            members = [each for each in team if each in self.people.students]
            works[student] = Work(owner, members, others, due, max(late, timedelta()), excused)
        return works

    def _latest(self, assignment: str, owners: list[str]) -> str:
        """The last work to be handed in counts. If it came twice, its first copy does."""
        read = {owner: self._submission(assignment, owner) for owner in owners}

        def order(owner: str) -> tuple[datetime, int]:
            account = self.accounts(assignment).get(owner)
            time = read[owner].timestamp and parse_time(read[owner].timestamp)
            return time or datetime.min, max(account.attachments, default=0) if account else 0

        def content(owner: str) -> dict[str, bytes]:
            return read[owner].files | {TIMESTAMP_FILE: b"", SECRET_FILE: b""}

        last = content(max([each for each in owners if read[each].files] or owners, key=order))
        return min((owner for owner in owners if content(owner) == last), key=order)

    def _submission(self, assignment: str, owner: str) -> Submission:
        return read_submission(self.course.submitted(owner, assignment), owner, self._limits)

    def _on_time_in_canvas(self, assignment: str, owner: str) -> bool:
        """Canvas knows of extensions that we don't. It is not asked about work sent since."""
        account = self.accounts(assignment).get(owner)
        row = self.schedule(assignment).submissions.get(owner)
        if not (account and row and account.lms == "Canvas") or account.late:
            return False
        return row.timestamp == (parse_time(account.timestamp) if account.timestamp else None)

    def _add_result(self, standing: Standing, assignment: str, current: Current) -> None:
        standing.result = result = load_result(self.course, standing.owner, assignment)
        if result and self.course.submitted(standing.owner, assignment).exists():
            standing.changed = current.work_changed(result)
        if not result or standing.changed:
            standing.status = Status.NOT_GRADED
            return
        standing.stale = current.is_stale(result)
        if result.status != "graded":
            standing.status = Status(result.status)

    def _add_marks(self, standing: Standing, assignment: str, marks: Marks, work: Work) -> None:
        result = standing.result
        settled = {name for (_, name), c in marks.cells.items() if c.by_hand and not c.pending}
        doubts = result.review if result else []
        standing.review = [each for each in doubts if CHECK_PREFIX + each.exercise not in settled]
        earned = dict.fromkeys(marks.penalties, 0.0)
        for (notebook, _), cell in marks.cells.items():
            earned[notebook] += cell.score
        penalties = dict.fromkeys(earned, 0.0)
        if work.late and not work.excused:
            left = self.free_days_left(standing.student, assignment)
            standing.free_days = free = min(left, started_days(work.late))
            if result or self.policy.ours:
                penalties = self.policy.penalties(standing.student, earned, work.late, free)
            else:  # a plain assignment keeps what nbgrader gave it
                penalties = marks.penalties
            totals = sum(earned.values()), sum(penalties.values())
            standing.working = self.policy.working(*totals, work.late, free, left - free)
        standing.marks = replace(marks, due=work.due, penalties=penalties)
        standing.status = Status.AWAITING if marks.pending or standing.review else Status.GRADED
        standing.time_unknown = (
            not marks.timestamp
            and bool(work.due or (result and result.timestamp))
            and not self._on_time_in_canvas(assignment, work.owner)
        )

    def free_days_left(self, student: str, assignment: str) -> int:
        """Before this assignment. They are spent in the order in which assignments fall due."""
        if not (left := self.policy.free_days):
            return 0
        dates = {name: due for name in self.assignments() if (due := self.schedule(name).due)}
        for name in sorted(dates, key=dates.__getitem__):
            if name == assignment:
                break
            work = self.works(name)[student]
            left -= 0 if work.excused else started_days(work.late)
        return max(left, 0)

    def _notes(self, found: Standings) -> Iterator[str]:
        assignment, works = found.assignment, found.works
        if stale := sum(each.stale and bool(each.marks) for each in works):
            yield (
                f"{assignment} has changed since {stale} were graded, and their marks are as they "
                f"were then. `regretlab grade {assignment}` renews them."
            )
        for each in works:
            if each.time_unknown and found.due and each.result and each.result.timestamp:
                yield f"The timestamp.txt of {each.owner} is not a date; it counts as on time."
            time = each.marks.timestamp if each.marks else None
            past_due = time and each.due and time > each.due
            if past_due and self._on_time_in_canvas(assignment, each.owner):
                yield f"{each.owner} is past the due date, but Canvas has the work as on time."
            if others := self.works(assignment)[each.student].passed_over:
                yield f"The work of {each.owner} counts, and not that of {', '.join(others)}."
        yield from import_warnings(assignment, self.accounts(assignment), found.due, self.policy)
        for first, *others in self.people.twins:
            yield (
                f"{first} and {others[0]} count as two students. If they are one, run "
                f"`regretlab roster --merge {shlex.join([others[0], first])}`."
            )
        if strangers := self.extensions(assignment).keys() - self.people.students.keys():
            yield f"There is an extension for {', '.join(sorted(strangers))}, not yet known here."

    def _store(self, found: Standings) -> None:
        """Only what `extend` gave is stored, as that alone overrules the gradebook when read."""
        given = self.records.of(found.assignment).extensions
        own = {self.people.main(student): each for student, each in given.items()}
        schedule, rows = self.schedule(found.assignment), {}
        for standing in found.works:
            if standing.marks and (row := schedule.submissions.get(standing.owner)):
                if extension := own.get(self.people.main(standing.owner)):
                    days, until = timedelta(days=extension.days), extension.until
                    row = replace(row, extension=until - found.due if until and found.due else days)
                rows[standing.owner] = replace(row, penalties=standing.marks.penalties)
        store_lateness(self.gradebook, schedule, rows)
