"""The rules of docs/record.md and docs/term.md, as a model that shares no code with regretlab.

`Term.allowed` gives every outcome that the rules allow a student. That is nearly always one. Where
the manual leaves a case open, it is each reading that could be defended.
"""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")
ASSIGNMENTS = ("hw1", "hw2")
STUDENTS = ("ana", "bo", "cy", "dee")
SECOND_ID, ITS_STUDENT = "x.ito", "dee"
CODE, WRITTEN = "average", "why_centre"
OUT_OF = 9
TESTS_GIVE = {"strict": {"right": 4, "half": 2, "wrong": 0}}
TESTS_GIVE["lenient"] = TESTS_GIVE["strict"] | {"half": 4}
RUBRICS = ((3, 2), (4, 1), (2, 3))

WAITS, ABSENT, EXCUSED = ("waits", None), ("absent", None), ("excused", None)
FINAL, SO_FAR = "final", "so far"  # each comes with a score; the second lacks a written mark
ON_TIME, UNCHANGED = "on time", "unchanged"


def clock_time(time):
    return time.replace(tzinfo=UTC).astimezone(ZONE).replace(tzinfo=None)


def utc(clock):
    return clock.replace(tzinfo=ZONE).astimezone(UTC).replace(tzinfo=None)


def days_later(time, days):
    return utc(clock_time(time) + timedelta(days=days)) if days else time


@dataclass(frozen=True)
class Work:
    number: int
    code: str
    words: str  # a token that no other answer has, or nothing

    def answer(self, task):
        return self.code if task == CODE else self.words


@dataclass(eq=False)
class Version:
    owner: str
    work: Work
    route: str
    stamp: datetime | None
    arrived: datetime
    serial: int = 0
    late: bool | None = None  # Canvas's verdict
    repairs: "Version | None" = field(default=None, repr=False)
    withdrawn: bool = False
    kept: datetime = field(default=datetime.max, repr=False)  # by when a command had seen it

    def look_up(self, decided, default=None):
        """What was decided of this version, or else of the one that it repairs."""
        inherited = self.repairs.look_up(decided, default) if self.repairs else default
        return decided.get(self, inherited)


@dataclass(frozen=True)
class Mark:
    answer: str
    tests_gave: float | None
    points: float | str | None = UNCHANGED
    comment: str = UNCHANGED
    items: tuple = ()
    action: str = ""


@dataclass
class Decisions:
    """All that `restore` takes back. No value is changed in place, so a shallow copy is whole."""

    due: dict = field(default_factory=dict)
    extensions: dict = field(default_factory=dict)  # days, a time, or EXCUSED
    groups: dict = field(default_factory=dict)
    second_ids: dict = field(default_factory=dict)
    times: dict = field(default_factory=dict)  # (time or ON_TIME, whether it overrules Canvas)
    listed: dict = field(default_factory=dict)  # the last time that a list gave
    choices: list = field(default_factory=list)  # (assignment, owner, version, its rivals)
    marks: list = field(default_factory=list)  # (assignment, owner, task, mark)
    ignored: dict = field(default_factory=dict)

    def copy(self):
        return Decisions(**{name: copy(value) for name, value in vars(self).items()})


@dataclass
class Counting:
    """The versions that could count, where None is no submission."""

    versions: list
    must_wait: bool = False
    may_wait: bool = False


class Term:
    def __init__(self, now):
        self.now, self.decided = now, Decisions()
        self.percent_per_day = self.free_days = 0
        self.suite = dict.fromkeys(ASSIGNMENTS, "strict")
        self.rubric = dict.fromkeys(ASSIGNMENTS, RUBRICS[0])
        self.versions = {name: [] for name in ASSIGNMENTS}
        self.uncollected = {name: [] for name in ASSIGNMENTS}
        self.emptied = set()  # (assignment, owner) whose folder was removed
        self.graded = {}  # the suite, by (assignment, owner, work)
        self.pages = defaultdict(list)  # (time, work), by (assignment, student)
        self.solutions = {}
        self.imported = {}  # when the last download was, by assignment

    # What happens

    def put_in_folder(self, name, owner, work, stamp, there, repairs=None):
        late, serial = repairs.late if repairs else None, there.serial if there else 0
        self.versions[name].append(
            Version(owner, work, "folder", stamp, self.now, serial, late, repairs)
        )
        self.emptied.discard((name, owner))

    def remove_folder(self, name, owner, work):
        for each in self.own(name, owner):
            each.withdrawn |= each.work == work
        self.emptied.add((name, owner))

    def put_back(self, name, version):
        version.withdrawn = False
        self.emptied.discard((name, version.owner))

    def keep(self, name):
        for each in self.versions[name]:
            each.kept = min(each.kept, self.now)

    def bring(self, name, versions):
        """By an import or a collection. What is known already only refills an empty folder."""
        for each in versions:
            if each not in self.versions[name]:
                each.arrived = self.now
                self.versions[name].append(each)
            elif (name, each.owner) in self.emptied:
                each.withdrawn = False
        self.emptied -= {(name, each.owner) for each in versions}
        self.uncollected[name] = [each for each in self.uncollected[name] if each not in versions]

    def list_time(self, version, time):
        """A list that repeats itself undoes nothing."""
        if version.look_up(self.decided.listed) != time:
            self.decided.listed[version] = time
            self.decided.times[version] = time, False

    def accept(self, name, student, version, owner=""):
        """With no version, none of those so far counts, and `owner` says whose is meant."""
        owners = self.owners(name, student)
        seen = [each for each in self.versions[name] if each.owner in owners]
        self.decided.choices.append((name, version.owner if version else owner, version, seen))
        if version:
            self.put_back(name, version)

    def mark(self, name, owner, task, mark):
        self.decided.marks.append((name, owner, task, mark))

    def keep_mark(self, name, version, task):
        """A person's mark stands. One for an earlier answer brings its comment."""
        mark, comment, last = self.given(name, version, task)
        if not mark or mark.points is None:
            mark, owner = last, next(o for _, o, _, each in self.decided.marks if each is last)
            about = [m for *key, m in self.decided.marks if key == [name, owner, task]]
            comments = [m.comment for m in about if m.answer == last.answer]
            comment = ["", *(each for each in comments if each != UNCHANGED)][-1]
        items = mark.items if self.worth(name, mark.items) == mark.points else ()
        tests = self.tests_give(name, version, task)
        kept = Mark(version.work.answer(task), tests, mark.points, comment, items)
        self.mark(name, version.owner, task, kept)

    def worth(self, name, items):
        return sum(self.rubric[name][n] for n in items) if items else None

    def follow_the_rubric(self, name, only=None):
        """Every mark that was made of items does, even one for an answer that has been replaced."""
        for place, (assignment, owner, task, mark) in enumerate(self.decided.marks):
            if assignment == name and only in (None, owner) and mark.items:
                mark = replace(mark, points=self.worth(name, mark.items))
                self.decided.marks[place] = assignment, owner, task, mark

    def undo(self, action):
        self.decided.marks = [each for each in self.decided.marks if each[-1].action != action]

    # Who and when

    def own(self, name, owner):
        return [each for each in self.versions[name] if each.owner == owner]

    def team(self, name, student):
        groups = self.decided.groups.get(name, {})
        group = groups.get(student)
        return [each for each in groups if groups[each] == group] if group else [student]

    def owners(self, name, student):
        team = self.team(name, student)
        return team + [other for other, main in self.decided.second_ids.items() if main in team]

    def due_for(self, name, student):
        """The longest of the group's extensions."""
        if not (due := self.decided.due.get(name)):
            return None
        dates = [due]
        for member in self.team(name, student):
            given = self.decided.extensions.get((name, member))
            if given and given != EXCUSED:
                dates.append(given if isinstance(given, datetime) else days_later(due, given))
        return max(dates)

    def is_excused(self, name, student):
        return self.decided.extensions.get((name, student)) == EXCUSED

    def time_of(self, version):
        time, _ = version.look_up(self.decided.times, (version.stamp, False))
        return version.stamp if time == ON_TIME else time

    def sent(self, version):
        """A correction changes what lateness costs, and not the order of the versions."""
        return version.stamp or self.time_of(version)

    def days_late(self, name, student, version):
        """A set of readings, in which None is a time that nobody knows."""
        due = self.due_for(name, student)
        time, overrules = version.look_up(self.decided.times, (version.stamp, False))
        if not due and version.late and time != ON_TIME:
            return {0, None} if overrules else {None}
        if not due or time == ON_TIME or (version.late is False and not overrules):
            return {0}
        if not time:
            return {0, None} if version.arrived <= due else {None}
        days = {next(days for days in count() if time <= days_later(due, days))}
        # A listed time may be an earlier upload's.
        uploads = [v for v in self.own(name, version.owner) if 0 < v.serial < version.serial]
        stale = any(self.time_of(each) and self.time_of(each) >= time for each in uploads)
        return {*days, None} if stale and version.late and not overrules else days

    # Which version counts

    def later(self, old, new):
        """Whichever was handed in later, or both if nothing tells."""
        before, after = self.sent(old), self.sent(new)
        if new.route == "folder":  # unless it is older, and so may have been copied in by a slip
            if old.serial and new.serial and old.serial != new.serial:
                before, after = old.serial, new.serial
            return [old, new] if before and after and after < before else [new]
        dated = self.time_of(old) if old.route == "folder" and old.work != new.work else None
        if dated and after and dated > after and (after > before or 0 < old.serial < new.serial):
            return [old, new]
        if old.serial and new.serial:
            return [new if new.serial > old.serial else old]
        if before and after:
            return [old, new] if before == after else [new if after > before else old]
        if after and after > old.kept:
            return [new]
        return [old, new]

    def in_order(self, versions):
        """The order of the imports makes no difference, where the true one is known."""
        for n, (old, new) in enumerate(pairwise(versions)):
            if "folder" not in (old.route, new.route) and self.later(old, new) == [old]:
                return self.in_order([*versions[:n], new, old, *versions[n + 2 :]])
        return versions

    def last_of(self, name, student, versions):
        last = []
        for new in self.in_order(versions):
            pairs = [(old, each) for old in last for each in self.later(old, new)]
            is_late = name in self.decided.due and self.days_late(name, student, new) != {0}
            if new.route in ("Canvas", "exchange") and is_late:
                # The same work again, and late, costs nothing.
                again = [v for v in last if v.work == new.work and self.later(v, new) == [new]]
                pairs = [(old, old if old in again else each) for old, each in pairs]
            last = list({each: 0 for _, each in pairs}) or [new]
        return last

    def among(self, name, student, versions):
        by_owner = defaultdict(list)
        for each in versions:
            by_owner[each.owner].append(each)
        own = {owner: self.last_of(name, student, theirs) for owner, theirs in by_owner.items()}
        last = [each for theirs in own.values() for each in theirs]
        if len(last) <= 1:
            return Counting(last or [None])
        times = {each: self.sent(each) for each in last}
        clear = all(times.values()) and len(own) == len(last) == len(set(times.values()))
        if len({each.work for each in last}) == 1:
            # Whether other work came between one owner's copies decides whose time counts.
            between = len(own) < len(last) and len({each.work for each in versions}) > 1
            copies = [min(last, key=times.get)] if clear else last
            return Counting(copies, may_wait=between and bool(self.percent_per_day))
        if len({self.decided.second_ids.get(owner, owner) for owner in own}) == 1:
            by = {each: times[each] or each.arrived for each in last}
            latest = max(last, key=by.get)
            is_plain = len(own) == len(last) or not all(times.values())
            if is_plain and times[latest] and len(set(by.values())) == len(last):
                # That work with no time came earlier is known only if a command saw it then.
                unseen = any(not times[each] and each.kept >= times[latest] for each in last)
                return Counting([latest], may_wait=unseen or len(own) < len(last))
        return Counting(last, must_wait=True)

    def counting(self, name, student):
        owners = self.owners(name, student)
        live = [each for each in self.versions[name] if each.owner in owners and not each.withdrawn]
        rivals, chosen = live, None
        for where, owner, version, seen in self.decided.choices:
            if where == name and owner in owners and version in [*live, None]:
                chosen = version
                rivals = [version] * bool(version) + [each for each in live if each not in seen]
        found = self.after_feedback(name, student, rivals, chosen, {each.work for each in live})
        gone = [each for each in live if (name, each.owner) in self.emptied]
        found.may_wait |= bool(gone)
        if set(found.versions) <= set(gone):
            found = Counting([*live, None], must_wait=True)
        self.add_missing_work(name, student, found, live)
        return found

    def after_feedback(self, name, student, rivals, chosen, works):
        """A page closes the assignment if it is about one of `works`, and so was rightly theirs."""
        pages = [page for each in self.owners(name, student) for page in self.pages[name, each]]
        solutions = self.solutions.get(name, datetime.max)
        closed = min([solutions, *(time for time, work in pages if work in works)])
        new = [each for each in rivals if each.arrived > closed and each is not chosen]
        found = self.among(name, student, rivals)
        if not new:
            return found
        earlier = self.among(name, student, [each for each in rivals if each not in new])
        both = list(dict.fromkeys(earlier.versions + found.versions))
        winners = [each for each in found.versions if each in new]
        if earlier.versions == [None]:
            after = [(self.time_of(each) or each.arrived) > closed for each in winners]
            # Canvas's word that it was on time says only that it came by the due date.
            timed = all(self.time_of(each) or each.late is not False for each in winners)
            found.may_wait |= any(after) or not timed
            found.must_wait |= all(after) and timed
            return found
        if earlier.must_wait:
            return Counting(both, must_wait=True)
        if {each.work for each in both} == {both[0].work}:
            return Counting(both, may_wait=earlier.may_wait)
        works = {each.work for each in earlier.versions}
        if again := [each for each in winners if each.route == "folder" and each.work in works]:
            return Counting([*earlier.versions, *again], may_wait=True)  # with a new time
        if found.must_wait and any(each.work in works for each in found.versions):
            earlier.may_wait = True  # a partner's other work, which was handed in before it
        closed_on = {v.work for v in self.versions[name] if v.arrived <= closed}
        earlier.may_wait |= any(v.route == "folder" and v.work in closed_on for v in winners)
        # What replaces a folder's work and leaves its timestamp was not handed in at that time.
        lateness = [{None} if v.repairs else self.days_late(name, student, v) for v in winners]
        if name in self.decided.due and lateness and all(days == {0} for days in lateness):
            return Counting(both, must_wait=True)
        earlier.may_wait |= name in self.decided.due and any(0 in days for days in lateness)
        # The earlier work may have been misfiled, if someone else has it now.
        elsewhere = [v for v in self.versions[name] if v.owner not in self.owners(name, student)]
        earlier.may_wait |= any(v.work == old.work for v in elsewhere for old in earlier.versions)
        return earlier

    def add_missing_work(self, name, student, found, live):
        """Work that is not in the record, or is there under a stranger's id, might be theirs."""
        owners, due = self.owners(name, student), self.due_for(name, student)
        anyones = [each.owner for each in self.versions[name] if not each.withdrawn]
        missing = [each for each in self.uncollected[name] if each.owner in owners]
        if found.versions == [None] and not self.decided.second_ids and SECOND_ID in anyones:
            missing.append(SECOND_ID)
        if not anyones and due and due <= self.now:
            missing.append("everyone's")
        elif found.versions == [None] and due and self.imported.get(name, due) < due <= self.now:
            missing.append(due)  # the LMS may have work that came between the import and then
        repeats = [each for each in found.versions if each and self.may_be_an_old_zip(name, each)]
        found.may_wait |= bool(missing or repeats)
        missing += repeats if len(found.versions) == 1 else []
        superseded = [
            each
            for each in self.uncollected[name]
            if any(v.owner == each.owner and v.stamp and v.stamp > each.stamp for v in live)
        ]
        ignored = self.decided.ignored.get((name, student), ())
        found.must_wait |= bool(set(missing) - {*superseded, *ignored})

    def may_be_an_old_zip(self, name, version):
        """Moodle's sheet has a later time, and its zip has files that it gave before."""
        own = self.own(name, version.owner)
        before = [each for each in own[: own.index(version)] if each.work == version.work]
        return any(v.route == version.route == "Moodle" and v.stamp < version.stamp for v in before)

    def ignore_missing_work(self, name, student, reason):
        missing = [*self.uncollected[name], *self.counting(name, student).versions, "everyone's"]
        missing.append(self.due_for(name, student))
        missing = [SECOND_ID] if reason == "unclaimed-work" else missing
        ignored = self.decided.ignored
        ignored[name, student] = (*ignored.get((name, student), ()), *missing)

    # The mark

    def given(self, name, version, task):
        """The last mark and comment for this answer, and the last mark for any of the group's."""
        mark, comment, last = None, "", None
        owners = self.owners(name, self.decided.second_ids.get(version.owner, version.owner))
        for where, owner, what, each in self.decided.marks:
            if (where, what) != (name, task) or owner not in owners:
                continue
            same = (owner, each.answer) == (version.owner, version.work.answer(task))
            if each.points != UNCHANGED:
                mark, last = each if same else mark, each
            if same and each.comment != UNCHANGED:
                comment = each.comment
        return mark, comment, last

    def tests_give(self, name, version, task):
        if task == WRITTEN:
            return None if version.work.words else 0
        return TESTS_GIVE[self.graded[name, version.owner, version.work]][version.work.code]

    def points(self, name, version, task):
        """A set of readings: a number, None for an unmarked answer, or WAITS."""
        mark, _, last = self.given(name, version, task)
        tests = self.tests_give(name, version, task)
        if not mark or mark.points is None:
            return {WAITS if last and last.points is not None else tests}
        if mark.tests_gave != tests:
            return {WAITS, tests} if mark.points == tests else {WAITS}
        if mark.items and self.worth(name, mark.items) != mark.points:
            return {WAITS}
        return {mark.points}

    def free_days_left(self, name, student):
        """A set of readings, with None if they may wait for the other assignment."""
        other, due = next(each for each in ASSIGNMENTS if each != name), self.decided.due
        if not self.free_days or other not in due or self.is_excused(other, student):
            return {self.free_days}
        if (due[other], other) > (due[name], name):
            return {self.free_days}
        found = self.counting(other, student)
        spent = set()
        for each in found.versions:
            spent |= self.days_late(other, student, each) if each else {0}
        left = {None if days is None else max(self.free_days - days, 0) for days in spent}
        if found.must_wait:
            return {None, *left} if len(left) == 1 else {None}
        is_graded = all(self.is_graded(other, each) for each in filter(None, found.versions))
        return left if is_graded and not found.may_wait else {None, *left}

    def is_graded(self, name, version):
        return self.graded.get((name, version.owner, version.work)) == self.suite[name]

    def shares_kept(self, name, student, version):
        """What lateness leaves of the mark, or WAITS."""
        if not self.percent_per_day:
            return {1}
        shares = set()
        for days in self.days_late(name, student, version):
            for free in self.free_days_left(name, student) if days else {0}:
                if days is None or free is None:
                    shares.add(WAITS)
                else:
                    shares.add(max(0, 1 - max(days - free, 0) * self.percent_per_day / 100))
        return shares

    def outcomes(self, name, student, version):
        if not version:
            return {ABSENT}
        if not self.is_graded(name, version):
            return {WAITS}
        return {
            WAITS
            if WAITS in (code, written, share)
            else (
                SO_FAR if written is None else FINAL,
                round((code + (written or 0)) * share, 2),
            )
            for code in self.points(name, version, CODE)
            for written in self.points(name, version, WRITTEN)
            for share in self.shares_kept(name, student, version)
        }

    def allowed(self, name, student):
        if self.is_excused(name, student):
            return {EXCUSED}
        found = self.counting(name, student)
        if found.must_wait:
            return {WAITS}
        outcomes = {o for each in found.versions for o in self.outcomes(name, student, each)}
        return outcomes | {WAITS} if found.may_wait else outcomes

    def total(self, student, outcomes):
        """(Points, out of), from each assignment's outcome. Missing work is 0 once it is due."""
        scores = []
        for name, (kind, score) in outcomes.items():
            due = self.due_for(name, student)
            if kind in (WAITS[0], SO_FAR):
                return None, None
            if kind == FINAL or (kind == ABSENT[0] and due and due <= self.now):
                scores.append(score or 0)
        return (round(sum(scores), 2), OUT_OF * len(scores)) if scores else (None, None)
