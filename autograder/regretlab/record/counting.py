"""Which version of a student's or a group's work counts, and what is in doubt about that."""

from dataclasses import dataclass, field
from datetime import datetime

from regretlab.record.decisions import CANVAS, MOODLE, Accepted, Collecting, Published
from regretlab.record.facts import Assignment
from regretlab.record.versions import BY_HAND, Version
from regretlab.record.waits import Reason, Wait
from regretlab.times import read_stamp

NO_GROUP = "no group"  # in Moodle, those in no group or in several share one submission
# What people write in a list of groups for those who work alone.
NO_REAL_GROUP = {"0", "?", "tbd", "tba", "solo", "alone", "individual", "single", "self", "no"}
NO_REAL_GROUP |= {NO_GROUP, "no partner", "unassigned", "ungrouped", "not assigned"}


@dataclass
class Counted:
    """While something waits, `version` is the likelier one."""

    owners: list[str]
    versions: list[Version]  # all of them, the withdrawn too, as they came
    version: Version | None = None
    waits: list[Wait] = field(default_factory=list)
    # For a doubt between two versions: the old one, and the new.
    rivals: dict[Reason, tuple[Version | None, Version]] = field(default_factory=dict)

    def number(self, version: Version) -> int:
        """As `accept` lists it."""
        return self.versions.index(version) + 1


def counted(assignment: Assignment, student: str) -> Counted:
    first = (team := assignment.team(student)[1])[0]
    if first not in assignment.counted:
        owners = [owner for member in team for owner in assignment.owners_of(member)]
        found = _Count(assignment, student, owners).result() if owners else Counted([], [])
        assignment.counted[first] = found
    return assignment.counted[first]


def version_for_folder(assignment: Assignment, owner: str) -> Version | None:
    """The one that counts, if that is this owner's; otherwise their latest."""
    student = assignment.facts.people.main(owner)
    work = counted(assignment, student)
    if work.version and work.version.owner == owner:
        return work.version
    return _Count(assignment, student, work.owners).best(None, assignment.shelf(owner).live, [])


def is_on_time(assignment: Assignment, version: Version, due: datetime) -> bool | None:
    """None if nothing tells. Canvas knows of extensions that we don't, so its word is taken."""
    time, corrected = assignment.time_of(version), assignment.correction(version)
    if (
        corrected
        and not time
        or version.late is False
        and not (corrected and corrected.overrules_lms)
    ):
        return True
    if time:
        return time <= due
    return True if version.seen <= due and not version.late else None


class _Count:
    def __init__(self, assignment: Assignment, student: str, owners: list[str]) -> None:
        self._assignment, self._log = assignment, assignment.facts.log
        self._group, self._team = assignment.team(student)
        self._shelves = {owner: assignment.shelf(owner) for owner in owners}
        versions = [each for shelf in self._shelves.values() for each in shelf.versions]
        self._found = Counted(owners, sorted(versions, key=lambda v: (v.seen, v.owner, v.number)))
        self._due = assignment.due_for(student)

    def result(self) -> Counted:
        found = self._found
        live = [v for v in found.versions if v.number not in self._shelves[v.owner].withdrawn]
        accepted, fresh = self._since_accepted(live)
        cutoff = self._cutoff(live)
        version = self.best(accepted, [each for each in fresh if each.seen <= cutoff], found.waits)
        if later := [each for each in fresh if each.seen > cutoff]:
            version = self._after_feedback(version, later, cutoff)
        found.version = version
        if not version:
            return found
        if not self._shelves[version.owner].inbox:
            place = f"submitted/{version.owner}/{self._assignment.name}"
            detail = f"{place} is gone, but version {found.number(version)} is on record."
            found.waits.append(Wait(Reason.WITHDRAWN, detail, version.key))
        if version.draft and version != accepted:
            found.waits.append(Wait(Reason.DRAFT, "Moodle has it as a draft.", version.key))
        members = self._assignment.members(self._team[0])
        doubtful = self._group in NO_REAL_GROUP and len(members) > len(found.owners)
        if (
            doubtful
            and not accepted
            and all(w.reason != Reason.DIFFERENT_WORK for w in found.waits)
        ):
            detail = f"They share this work as {self._group!r}, but not all of them handed it in."
            found.waits.append(Wait(Reason.DIFFERENT_WORK, detail, version.key))
        return found

    def _since_accepted(self, live: list[Version]) -> tuple[Version | None, list[Version]]:
        """The version that a person last chose, and those that they had not seen."""
        by_key = {each.key: each for each in live}
        for decision in reversed(self._log.of(Accepted, self._assignment.name)):
            if decision.owner in self._shelves and decision.version in ("", *by_key):
                accepted = by_key.get(decision.version)
                if accepted and decision.over in by_key:
                    self._list_after_feedback(by_key[decision.over], accepted, holds=False)
                return accepted, [v for v in live if v.key not in decision.seen]
        return None, live

    def _cutoff(self, live: list[Version]) -> datetime:
        """When they could first read the hidden tests' results on this work, or the solutions."""
        if self._assignment.facts.rules.accept_after_feedback:
            return datetime.max
        contents = {each.content for each in live}
        ids = {*self._team, *self._shelves}
        pages = [
            p for id_ in ids for p in self._assignment.pages.get(id_, ()) if p.work in contents
        ]
        solutions = self._log.of(Published, self._assignment.name)
        return min((each.at for each in [*pages, *solutions]), default=datetime.max)

    def _after_feedback(
        self, old: Version | None, later: list[Version], cutoff: datetime
    ) -> Version | None:
        found, doubts = self._found, list[Wait]()
        new = self.best(old, later, doubts)
        if not new or (old and new.content == old.content):
            found.waits += doubts
            return new if new and new.source == BY_HAND else old  # a person has corrected its time
        if not old and self._handed_in_by(new) <= cutoff:  # it was only collected late
            found.waits += doubts
            return new
        # Someone whose work was on time has a claim to it. So has one who was shown another's.
        in_time = self._due and not new.repairs and is_on_time(self._assignment, new, self._due)
        # What a person puts back owes nothing to the feedback, which may have been on a slip.
        earlier = {each.content for each in found.versions if each.seen <= cutoff}
        is_back = new.source == BY_HAND and new.content in earlier
        holds = not old or bool(in_time) or is_back or self._has_moved(old)
        self._list_after_feedback(old, new, holds)
        return old or new

    def _list_after_feedback(self, old: Version | None, new: Version, holds: bool) -> None:
        found = self._found
        detail = f"Version {found.number(new)} came after the feedback or the solutions."
        found.waits.append(Wait(Reason.AFTER_FEEDBACK, detail, new.key, holds=holds))
        found.rivals[Reason.AFTER_FEEDBACK] = old, new

    def _handed_in_by(self, version: Version) -> datetime:
        on_time = self._due if version.late is False else None
        return self._assignment.time_of(version) or on_time or version.seen

    def _has_moved(self, version: Version) -> bool:
        """Whether it was put in the wrong folder, and is now in someone else's."""
        others = (o for o in self._assignment.owners if o not in self._shelves)
        return version.source == BY_HAND and any(
            each.content == version.content and each.seen > version.seen
            for owner in others
            for each in self._assignment.shelf(owner).live
        )

    def best(
        self, base: Version | None, versions: list[Version], waits: list[Wait]
    ) -> Version | None:
        latest, doubts = {base.owner: base} if base else {}, dict[str, tuple[Version, Version]]()
        for version in self._as_handed_in(versions):
            old = latest.get(version.owner)
            if not old or (newer := self._replaces(version, old)):
                latest[version.owner] = version
                pair = doubts.pop(version.owner, None)
                if pair and not self._replaces(version, pair[0]):  # it inherits the doubt
                    doubts[version.owner] = pair[0], version
            elif newer is None:
                latest[version.owner], doubts[version.owner] = version, (old, version)
        if not latest:
            return None
        by_time = sorted(latest.values(), key=self._order)
        first_copy = next(each for each in by_time if each.content == by_time[-1].content)
        # Canvas gives each member a copy, which the group's later work replaces too.
        replaced = {each.serial for each in self._shelves[by_time[-1].owner].versions} - {0}
        others = [
            each
            for each in by_time
            if each.content != first_copy.content
            and not (each.source == CANVAS and each.serial in replaced)
        ]
        main, about = self._assignment.facts.people.main, " ".join(each.key for each in by_time)
        if others and len({main(each.owner) for each in by_time}) > 1:
            detail = f"{' and '.join(sorted(latest))} handed in different work."
            waits.append(Wait(Reason.DIFFERENT_WORK, detail, about))
        elif others and self._is_later(by_time[-1], others[-1]) is None:  # two ids of one student
            doubts[first_copy.owner] = others[-1], first_copy
        if (pair := doubts.get(first_copy.owner)) and (detail := self._doubt(*pair)):
            waits.append(Wait(Reason.TWO_VERSIONS, detail, about))
            self._found.rivals[Reason.TWO_VERSIONS] = pair
        return first_copy

    def _as_handed_in(self, versions: list[Version]) -> list[Version]:
        """An older download takes its place in time. What a person put in the folder stays put."""
        ordered: list[Version] = []
        for new in versions:
            place = len(ordered)
            for at in reversed([n for n, old in enumerate(ordered) if old.owner == new.owner]):
                old = ordered[at]
                if BY_HAND in (old.source, new.source) or self._is_later(new, old) is not False:
                    break
                place = at
            ordered.insert(place, new)
        return ordered

    def _doubt(self, old: Version, new: Version) -> str:
        """What is unclear about the two, if it could change the mark."""
        numbers = f"{self._found.number(old)} and {self._found.number(new)}"
        if old.content != new.content:
            return f"It is not clear which of versions {numbers} was handed in later."
        if self._assignment.facts.policy.penalises:
            return f"Versions {numbers} are the same work, but other work may have come between."
        return ""

    def _replaces(self, new: Version, old: Version) -> bool | None:
        """`new` came into the same folder's record after `old`. None if nothing tells."""
        assignment = self._assignment
        if new.source == BY_HAND:  # unless it is old work, copied back by a slip
            is_older = new.content != old.content and self._is_later(new, old) is False
            return None if is_older else True
        if self._due and any(
            c.before_duedate for c in self._log.of(Collecting, assignment.name)[-1:]
        ):
            then, now = (is_on_time(assignment, each, self._due) for each in (old, new))
            if then != now and None not in (then, now):
                return now
        later, sent = self._is_later(new, old), self._sent(new)
        mailed = assignment.time_of(old) if old.source == BY_HAND else None
        if later and mailed and sent and mailed > sent and new.content != old.content:
            return None  # a person has dated the work in the folder after this
        if later and new.has_the_work_of(old) and new.source != MOODLE and self._due:
            return bool(is_on_time(assignment, new, self._due))  # pressing Submit again is free
        if later is not None:
            return later
        if new.content == old.content:
            return bool(assignment.time_of(new) or not assignment.time_of(old))
        if (
            old.source == BY_HAND
            and (new.stamp or new.serial)
            and self._when(new) == self._when(old)
        ):
            return False  # it is the original, which a person has repaired
        outcome = assignment.outcome(old)
        return True if outcome and outcome.status in ("unreadable", "refused") else None

    def _is_later(self, new: Version, old: Version) -> bool | None:
        # A file can be handed in again under its old number, so Canvas's own times come first.
        if (
            new.serial
            and old.serial
            and new.serial != old.serial
            and not (new.origin and old.origin)
        ):
            return new.serial > old.serial
        time, then = self._sent(new), self._sent(old)
        if time and not then:
            return time > old.seen or None
        if not (time and then) or time == then:
            return None
        as_claimed = (new.claimed or time) > (old.claimed or then)
        return as_claimed if as_claimed == (time > then) else None

    def _order(self, version: Version) -> tuple[datetime, int, bool]:
        """A repair of a Canvas upload comes after a partner's copy of that."""
        return *self._when(version), bool(version.serial and version.source == BY_HAND)

    def _when(self, version: Version) -> tuple[datetime, int]:
        return self._sent(version) or datetime.min, version.serial

    def _sent(self, version: Version) -> datetime | None:
        """Its place among the versions. A time that forgives lateness does not move it there."""
        assignment = self._assignment
        for each in reversed(assignment.corrections(version)):
            if each.time and (each.by == MOODLE or each.time == version.claimed):
                return each.time
        return read_stamp(version.stamp, assignment.facts.zone) or assignment.time_of(version)
