"""How late a student's work is, and how many of their free days are left for it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from regretlab.record.counting import counted, is_on_time
from regretlab.record.facts import Assignment
from regretlab.record.versions import Version
from regretlab.record.waits import Reason, Wait
from regretlab.record.whereabouts import doubts_about_work
from regretlab.times import started_days

_LONGEST_POSTPONEMENT = timedelta(days=14)  # of the due date here, past Canvas's


@dataclass
class Lateness:
    """The least that is certain, with any doubt that could cost marks."""

    by: timedelta = timedelta()
    days: int = 0  # that have started
    waits: list[Wait] = field(default_factory=list)


def lateness(assignment: Assignment, student: str) -> Lateness:
    facts, version = assignment.facts, counted(assignment, student).version
    due, found = assignment.due_for(student), Lateness()
    if not version:
        return found
    time, corrected, doubt = assignment.time_of(version), assignment.correction(version), None
    is_final = corrected and corrected.overrules_lms
    conflict = "" if is_final else _conflict_with_canvas(assignment, version)
    if due and is_on_time(assignment, version, due) and not conflict:
        return found
    if not due:
        detail = f"Canvas has it as late, but {assignment.name} has no due date here."
        doubt = (Reason.TIME_UNKNOWN, detail) if version.late and not corrected else None
    elif conflict:
        doubt = Reason.TIME_UNKNOWN, conflict
    elif time:
        found.by, found.days = time - due, started_days(due, time, facts.zone)
        claimed = None if corrected else version.claimed
        recorded = corrected.at if corrected else version.seen  # a script's rows have no such time
        if recorded > datetime.min and started_days(due, recorded, facts.zone) < found.days:
            detail = f"Its time, {facts.shown(time)}, was still to come when it was recorded."
            doubt = Reason.TIME_UNKNOWN, detail
        elif claimed and started_days(due, claimed, facts.zone) != found.days:
            detail = f"It gives {facts.shown(claimed)}, and {facts.shown(time)} was recorded."
            doubt = Reason.TIME_DISPUTED, detail
        elif (longer := assignment.longest_from_lms(student)) > due:
            detail = f"An import has cut their extension, which ran to {facts.shown(longer)}."
            is_alike = started_days(longer, time, facts.zone) == found.days
            doubt = None if is_alike else (Reason.EXTENSION_CUT, detail)
    elif version.late:
        found.by, found.days = timedelta(seconds=1), 1
        doubt = Reason.TIME_UNKNOWN, "Canvas has it as late, but does not say by how much."
    else:
        unclear = f"Its timestamp.txt holds {version.stamp!r}, which is not a clear time."
        doubt = Reason.TIME_UNKNOWN, unclear if version.stamp else "It has no time of submission."
    if doubt and facts.policy.penalises:
        found.waits.append(Wait(*doubt, version.moment))
    return found


def _conflict_with_canvas(assignment: Assignment, version: Version) -> str:
    """Why the time can hardly be right, for work that Canvas has as late."""
    if not (version.late and assignment.due and (time := assignment.time_of(version))):
        return ""
    before = (v for v in assignment.shelf(version.owner).live if 0 < v.serial < version.serial)
    if any(then and time <= then for then in map(assignment.time_of, before)):
        return "Its time is that of an earlier upload. Is the list an old one?"
    if time < assignment.due - _LONGEST_POSTPONEMENT:
        return f"Canvas has it as late, but its time is {assignment.facts.shown(time)}."
    return ""


def free_days_left(assignment: Assignment, student: str) -> tuple[int, list[Wait]]:
    """They are spent in the order in which assignments fall due, on those that have a weight."""
    facts, unsure = assignment.facts, []
    left = facts.policy.free_days if facts.totals.counts(assignment.name) else 0
    for name in facts.assignments if left else ():
        if (earlier := facts[name]) is assignment:
            break
        if earlier.due and facts.totals.counts(name) and not earlier.is_excused(student):
            late = lateness(earlier, student)
            waits = earlier.unsettled(student, late.waits + doubts_about_work(earlier, student))
            if any(w.holds and w.reason != Reason.UNKNOWN_STUDENT for w in waits):
                unsure.append(name)  # settling it may give back the days that it seems to spend
            else:
                left -= late.days
    detail = f"Their free days depend on {', '.join(unsure)}, which waits."
    return max(left, 0), [Wait(Reason.FREE_DAYS, detail)] if unsure and left > 0 else []
