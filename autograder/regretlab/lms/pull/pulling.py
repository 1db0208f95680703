"""Bring one assignment from Canvas's API into the record. Nothing is written to Canvas."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.lms import excusals
from regretlab.lms.allowing import Said, news, not_assigned, own_date, usual_date
from regretlab.lms.arrivals import Report, refuse_another_assignment
from regretlab.lms.canvas import ONE_MARK_A_GROUP, TWO_PENALTIES
from regretlab.lms.grouping import last_said, regroup
from regretlab.lms.lists.roster import enrolled
from regretlab.lms.people import Person, with_own_handles
from regretlab.lms.pull.api import CanvasAssignment, CanvasCourse, CanvasSubmission, User
from regretlab.lms.pull.fetching import fetch, finish
from regretlab.lms.pull.session import CanvasSettings
from regretlab.lms.pull.uploads import Uploads
from regretlab.lms.tables.table import plain
from regretlab.plurals import counted, some
from regretlab.record.decisions import (
    CANVAS,
    Account,
    Decision,
    Due,
    Enrolled,
    Importing,
    InCanvas,
    Undated,
)
from regretlab.record.facts import Assignment
from regretlab.record.gradebook import Student
from regretlab.record.opening import changing, read
from regretlab.record.standing import Record
from regretlab.record.writing import Change
from regretlab.term.changes import MAX_DAYS, enrol
from regretlab.times import in_utc


def pull(
    course: Course,
    name: str,
    title: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    say: Callable[[str], None] = lambda line: None,
) -> Report:
    """Everything but the files is read before anything changes."""
    if not (settings := course.settings("canvas", CanvasSettings)):
        raise RegretlabError(
            'Add [canvas] to regretlab.toml, with site = "https://canvas.example.edu" and '
            "course = 1234, as in the address of your course."
        )
    with course.locked():
        found = _InCanvas(CanvasCourse(settings, say), read(course), name, title, say)
        with changing(course, name) as change:  # from here until the end, no mark is final
            earlier, change.backup = change.record[name], f"pull {name}"
            before = {owner: earlier.shelf(owner).in_inbox for owner in earlier.owners}
            report = Report(f"{found.title} in Canvas", change.record)
            found.decide(change, report.notes)
        fetch(change.record[name], found.uploads, progress)
        with changing(course, name) as change:
            brought = finish(change, name, found.uploads)
    report.record = change.record
    for owner, version in brought.items():
        report.add(earlier, before.get(owner), version)
    for parcel in (own[-1].parcel for own in found.uploads.of.values()):
        report.unplaced += [each for each in parcel.unplaced if each not in report.unplaced]
        report.notes += [each for each in parcel.notes if each not in report.notes]
    standings = report.record.standings(name).students.values()
    report.late = [s.student for s in standings if s.late and not (s.excused or s.dropped)]
    report.notes += found.differences(report.record[name])
    report.notes += _hazards(report.record[name], found.deducts)
    return report


class _InCanvas:
    """All that Canvas says of an assignment. `_students` are by their number there."""

    def __init__(
        self,
        canvas: CanvasCourse,
        record: Record,
        name: str,
        title: str | None,
        say: Callable[[str], None],
    ) -> None:
        self._name, self._asked_at, course_name = name, record.now, canvas.name()
        self._theirs = _assignment(canvas.assignments(), record[name], title)
        self.title = repr(self._theirs.name)
        say(f"Reading {self.title} in {course_name!r}.")
        users, submissions = canvas.students(), canvas.submissions(self._theirs)
        self._groups, self.deducts = canvas.groups(self._theirs), canvas.deducts_for_lateness()
        listed = {each.user_id: each for each in submissions}
        people = with_own_handles([_person(user, listed.get(user.id)) for user in users])
        self._roster = enrolled(record, name, CANVAS, people)
        self._people = {each.id: p for each, p in zip(self._roster, people, strict=True)}
        self._students = {int(person.id): id_ for id_, person in self._people.items()}
        self._submissions = {
            s: listed[user] for user, s in self._students.items() if user in listed
        }
        known = record.people.enrolled
        if not people or (known and known.isdisjoint(map(record.people.main, self._people))):
            raise RegretlabError(
                f"Nobody in {course_name!r} is on the roster here. Check [canvas] in "
                "regretlab.toml, or load that course's gradebook with `regretlab roster`."
            )
        self.uploads = Uploads(canvas.session)
        for student, last in self._submissions.items():
            self.uploads.add(student, self._people[student], last)
        members = ((user.id, group) for group in self._groups for user in group.users)
        self._teams = {self._students[id_]: g for id_, g in members if id_ in self._students}
        numbers = {student: str(group.id) for student, group in self._teams.items()}
        self.uploads.house(record[name], numbers, self._groups)
        names = (own[-1].parcel.attachments.values() for own in self.uploads.of.values())
        refuse_another_assignment(record.course, name, self.title, names)

    def decide(self, change: Change, notes: list[str]) -> None:
        assignment, theirs = change.record[self._name], self._theirs
        self._enrol(change, notes)
        accounts = {student: self._account(student) for student in self._people}
        for number, folder in self.uploads.folders.items():
            if name := self.uploads.group_names.get(number):
                accounts[folder] = Account(CANVAS, number, name, sent=True, group=True, team=name)
        as_one = bool(theirs.group_category_id and not theirs.grade_group_students_individually)
        start = Importing(
            assignment=self._name,
            name=self.title,
            downloaded=self._asked_at,
            owners=[*self.uploads.of],
            accounts={
                o: each for o, each in accounts.items() if each != assignment.accounts.get(o)
            },
            in_canvas=InCanvas(str(theirs.id), as_one, bool(self.deducts)),
        )
        allowed = news(assignment, CANVAS, self._allowances(change, notes))
        notes += excusals.note(assignment, allowed)
        change.decide(start, *allowed, *self._regroup(assignment))

    def _enrol(self, change: Change, notes: list[str]) -> None:
        """Whoever a person has added or dropped by name since the last sheet stays so."""
        people, by_name = change.record.people, dict[str, bool]()
        for each in change.record.log.of(Enrolled):
            if not each.is_roster:
                by_name |= dict.fromkeys(each.added, True) | dict.fromkeys(each.dropped, False)
            elif each.by != CANVAS:
                by_name = {}
        out = people.removed | {id_ for id_, is_in in by_name.items() if not is_in}
        listed = {each: own for each, own in self._roster.items() if each.id not in out}
        added = {id_ for id_, is_in in by_name.items() if is_in} - self._people.keys() - out
        listed |= {Student(id_): people.handles.get(id_, []) for id_ in sorted(added)}
        joined, dropped = enrol(change, listed, CANVAS)
        notes += [] if people.has_roster else [f"The roster has {counted(len(listed), 'student')}."]
        notes += [f"Joined: {some(joined)}."] if joined else []
        notes += [f"Dropped, with their work kept: {some(dropped)}."] if dropped else []

    def _account(self, student: str) -> Account:
        """Its team is today's, which is the one that gets their marks and comments."""
        person, own = self._people[student], self.uploads.of.get(student)
        account = Account(CANVAS, person.id, person.name, [*person.handles], bool(own), True)
        account.team = self._teams[student].name if student in self._teams else ""
        account.attachments = own[-1].parcel.attachments if own else {}
        return account

    def _regroup(self, assignment: Assignment) -> list[Decision]:
        """Work is that of the group which handed it in, wherever its members have moved since."""
        uploads, names, said = self.uploads, self.uploads.group_names, last_said(assignment, CANVAS)
        lasts = {names[each.group]: each for each in uploads if each.group}
        folders = {folder: names[id_] for id_, folder in uploads.folders.items() if id_ in names}
        own_lasts = ((student, own[-1]) for student, own in uploads.of.items() if own[-1].group)
        says = {s: names[last.group] for s, last in own_lasts if last is lasts[names[last.group]]}
        says |= folders
        for student, group in self._teams.items():
            own = uploads.of.get(student)
            if not own or not (own[-1].group or group.name in lasts):
                says[student] = group.name
        at_work = {team for student, team in says.items() if student in uploads.of}
        idle = (s for s in says.keys() - uploads.of.keys() - folders.keys() if says[s] in at_work)
        newcomers = frozenset(student for student in idle if said.get(student) != says[student])
        # Those who have left the course stay in their group, and so does their extension.
        renamed = {said[folder]: team for folder, team in folders.items() if folder in said}
        gone = {s: renamed.get(g, g) for s, g in said.items() if s not in self._submissions}
        return regroup(assignment, CANVAS, gone | says, folders, newcomers)

    def differences(self, assignment: Assignment) -> Iterator[str]:
        """Where a mark here does not follow Canvas."""
        excused = [s for s in self.uploads.of if assignment.is_excused(s)]
        if excused := [s for s in excused if not self._submissions[s].excused]:
            yield f"Excused here but not in Canvas, and they have work: {some(excused)}."
        lasts = {student: own[-1].copies.values() for student, own in self.uploads.of.items()}
        if mixed := [s for s, own in lasts.items() if len({c.late_policy_status for c in own}) > 1]:
            yield f"Partners' statuses differ in Canvas. The mildest counts for all: {some(mixed)}."

    def _allowances(self, change: Change, notes: list[str]) -> dict[str, Said]:
        assignment, theirs = change.record[self._name], self._theirs
        dates = {owner: _utc(each.cached_due_date) for owner, each in self._submissions.items()}
        usual, given = _utc(theirs.due_at), list(filter(None, dates.values()))
        if 2 * len(given) > len(dates) and (theirs.only_visible_to_overrides or usual not in given):
            usual = usual_date(given, None)  # each section has a date of its own
        never = usual and usual + timedelta(days=MAX_DAYS)
        notes += _take_due_date(change, assignment, usual)
        usual = min(filter(None, [usual, assignment.due]), default=None)
        said = {owner: not_assigned(assignment, owner) for owner in self._people}
        for owner, last in self._submissions.items():
            said[owner] = {"excused": bool(last.excused), "doubt": ""}
            said[owner] |= own_date(assignment, dates[owner] or never, usual)
        return said


def _assignment(
    theirs: list[CanvasAssignment], ours: Assignment, title: str | None
) -> CanvasAssignment:
    """By its title or number; or as in the last pull; or by the letters and digits of its name."""
    for wanted in [title] if title else [ours.in_canvas and ours.in_canvas.number, ours.name]:
        same = [each for each in theirs if wanted in (each.name, str(each.id))]
        found = same or [each for each in theirs if wanted and plain(each.name) == plain(wanted)]
        if len(found) == 1:
            return found[0]
    wanted = title or ours.name
    choices = some([f"{each.name!r} ({each.id})" for each in found or theirs]) or "it has none"
    guess = "" if found else nearest(wanted, [each.name for each in theirs])
    raise RegretlabError(
        f"Canvas has {len(found) or 'no'} assignments called {wanted!r}.{guess} Give --title, with "
        f"a title or a number: {choices}."
    )


def _person(user: User, submission: CanvasSubmission | None) -> Person:
    """The roster withholds the login of someone who has yet to accept their invitation."""
    fuller = user if user.login_id or not (submission and submission.user) else submission.user
    handles = (fuller.login_id, fuller.sis_user_id, user.email)
    return Person(str(user.id), user.sortable_name, tuple(dict.fromkeys(filter(None, handles))))


def _take_due_date(change: Change, assignment: Assignment, theirs: datetime | None) -> list[str]:
    """It follows Canvas's, unless a person has set another here."""
    record, name, ours = change.record, assignment.name, assignment.due
    given = sorted([*record.log.of(Due, name), *record.log.of(Undated, name)], key=lambda d: d.id)
    last = given[-1] if given else None
    follows = (isinstance(last, Due) and (last.by, last.time) == (CANVAS, ours)) or not (
        last or ours
    )
    if theirs and theirs != ours and follows:
        change.decide(Due(assignment=name, by=CANVAS, time=theirs))
        assignment.due = theirs  # each student's date is measured from it
        return [f"{name} is due at {record.shown(theirs)}, as in Canvas."]
    if not (ours and theirs) or record.shown(ours) == record.shown(theirs):
        return []
    both = f"{name} is due at {record.shown(ours)} here, and at {record.shown(theirs)} in Canvas."
    return [f"{both} The later counts."]


def _hazards(assignment: Assignment, deducts: bool | None) -> Iterator[str]:
    """What Canvas would do to marks that are uploaded."""
    policy, known = assignment.facts.policy, assignment.in_canvas
    if deducts and policy.penalises:
        yield TWO_PENALTIES
    elif deducts is None and policy.penalises:
        yield "The token may not read Canvas's late policy. See that it is off before you upload."
    accounts = {owner: each for owner, each in assignment.accounts.items() if each.team}
    teams = {(each.team, assignment.team(owner)[0]) for owner, each in accounts.items()}
    is_split = len(teams) > len({theirs for theirs, _ in teams})
    is_late = any(version.late for owner in accounts for version in assignment.shelf(owner).live)
    if known and known.marks_groups and (is_split or (policy.free_days and is_late)):
        yield f"Partners' marks may differ here. {ONE_MARK_A_GROUP}"


def _utc(time: datetime | None) -> datetime | None:
    return time and in_utc(time)
