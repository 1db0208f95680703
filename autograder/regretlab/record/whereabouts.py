"""Doubts about whether all of a student's work is in, and under their own id."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from regretlab.classroom.exchange import Entry
from regretlab.intake.folder import is_clutter, printable
from regretlab.record.counting import Counted, counted
from regretlab.record.decisions import Importing
from regretlab.record.facts import Assignment
from regretlab.record.waits import Reason, Wait
from regretlab.times import read_stamp

_IN_THE_EXCHANGE = "The exchange has a submission that was not collected, or was refused."


def doubts_about_work(assignment: Assignment, student: str) -> list[Wait]:
    """All that keeps it from being clear which work is theirs."""
    work, people = counted(assignment, student), assignment.facts.people
    waits = list(work.waits)
    if started := assignment.unfinished_import:
        detail = f"The import of {started.name} was cut short."
        waits.append(Wait(Reason.IMPORT_UNFINISHED, detail, str(started.id)))
    for member in assignment.team(student)[1]:
        entries = [e for e in assignment.inbound.get(member, ()) if _is_new(assignment, e, work)]
        waits += [Wait(Reason.NOT_COLLECTED, _IN_THE_EXCHANGE, each.name) for each in entries[-1:]]
    if work.version and people.is_stranger(student):
        waits.append(Wait(Reason.UNKNOWN_STUDENT, "They have work, and are not on the roster."))
    elif not work.version and student not in people.dropped:
        waits += dict.fromkeys(_elsewhere(assignment, student))
    return waits


def strangers(assignment: Assignment) -> Iterator[tuple[str, Wait]]:
    """What concerns an id that is not in the class."""
    people = assignment.facts.people
    known = people.students.keys() | people.removed
    for student, given in assignment.extensions.items():
        if student not in known and any(not e.from_lms and (e.days or e.until) for e in given):
            detail = "They have an extension, and are not known here."
            yield student, Wait(Reason.UNKNOWN_STUDENT, detail, holds=False)
    for student in assignment.inbound.keys() - known:
        wait = Wait(Reason.NOT_COLLECTED, _IN_THE_EXCHANGE, assignment.inbound[student][-1].name)
        yield from ((student, each) for each in assignment.unsettled(student, [wait]))


def _is_new(assignment: Assignment, entry: Entry, work: Counted) -> bool:
    own = [each for each in work.versions if each.owner == entry.student]
    if any(each.origin == entry.name for each in own):
        return False
    live = assignment.shelf(entry.student).live if own else []
    times = (read_stamp(each.stamp, assignment.facts.zone) or datetime.min for each in live)
    return (entry.claimed or datetime.max) > max(times, default=datetime.min)


def _elsewhere(assignment: Assignment, student: str) -> Iterator[Wait]:
    """No submission becomes a 0, so look for where their work might be instead."""
    facts, owners = assignment.facts, assignment.owners_of
    is_empty = not any(assignment.shelf(owner).live for owner in assignment.owners)
    if is_empty and assignment.due and assignment.is_overdue(student):
        yield Wait(Reason.NOT_COLLECTED, "It is due, and nobody's work has been brought in.")
    others = sorted(facts.people.might_be(student) & owners.keys() | assignment.orphans)
    if unclaimed := [other for other in others if counted(assignment, other).version]:
        detail = f"The work under {', '.join(unclaimed)} might be theirs."
        yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(unclaimed))
    for each in facts.log.of(Importing, assignment.name):
        if student in map(facts.people.main, each.lacking):
            detail = "Moodle has a submission of theirs, which no import has placed."
            yield Wait(Reason.NOT_COLLECTED, detail, "Moodle")
        elif each.unplaced:
            detail = f"{each.name} has work that could not be placed: {each.unplaced[0]}."
            yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(each.unplaced))
    with suppress(OSError):
        for path in sorted((facts.course.root / "submitted" / student).iterdir()) if owners else ():
            if (name := printable(path.name)) not in facts.names and not is_clutter(name):
                detail = f"submitted/{student}/{name} is in no assignment's folder."
                yield Wait(Reason.UNCLAIMED_WORK, detail, name)
