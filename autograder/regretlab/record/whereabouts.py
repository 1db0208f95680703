"""Doubts about whether all of a student's work is in, and under their own id."""

import re
from collections.abc import Iterator
from datetime import datetime

from msgspec import UNSET

from regretkit.reading.cells import is_notebook
from regretlab.classroom.exchange import Entry
from regretlab.record.counting import NO_GROUP, Counted, counted
from regretlab.record.decisions import CANVAS, MOODLE, Importing
from regretlab.record.facts import Assignment
from regretlab.record.versions import BY_HAND, Version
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
    if (clock := assignment.in_worksheet.get(student)) is not None:
        placed = [each.origin for each in work.versions if each.source == MOODLE and each.origin]
        if (placed and clock > max(placed)) or not (work.version or student in people.dropped):
            detail = "Moodle has work of theirs that no import has placed, or has reopened it."
            waits.append(Wait(Reason.NOT_COLLECTED, detail, f"Moodle {clock}"))
    waits += _unfetched(assignment, student, work)
    doubts = (each.doubt for each in assignment.extensions.get(student, ()) if each.doubt)
    waits += [Wait(Reason.MAYBE_EXCUSED, doubt, doubt) for doubt in doubts]
    waits += _moves(assignment, student)
    if work.version:
        waits += _unread(assignment, work.version)
        waits += dict.fromkeys(_other_copies(assignment, work.version, work.owners))
    if work.version or student not in people.dropped:
        waits += _strays(assignment, student, is_absent=not work.version)
    if work.version and people.is_stranger(student):
        waits.append(Wait(Reason.UNKNOWN_STUDENT, "They have work, and are not on the roster."))
    elif not work.version and student not in people.dropped:
        waits += dict.fromkeys(_elsewhere(assignment, student))
    return waits


def strangers(assignment: Assignment) -> Iterator[tuple[str, Wait]]:
    """What concerns an id that is not in the class."""
    known = assignment.facts.people.known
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


def _moves(assignment: Assignment, student: str) -> Iterator[Wait]:
    """An extension or a mark may go with a member, so both of their groups wait with them."""
    own_row = assignment.moves.get(student, (0, "", ""))[0]
    for mover in dict.fromkeys([student, *assignment.movers.get(assignment.team(student)[0], ())]):
        row, old, new = assignment.moves.get(mover, (0, "", ""))
        if not row or new != assignment.team(mover)[0] or assignment.is_excused(mover):
            continue
        detail = f"An import moved them from {old or NO_GROUP!r} to {new or NO_GROUP!r}."
        wait = Wait(Reason.REGROUPED, detail, str(row))
        if mover == student:
            yield wait
        elif old and row != own_row and assignment.unsettled(mover, [wait]):
            yield Wait(Reason.PARTNER_MOVED, f"It is in doubt whether {mover} is in their group.")


def _unfetched(assignment: Assignment, student: str, work: Counted) -> Iterator[Wait]:
    """What the last pull did not get, unless other work has been brought in since."""
    if not (pull := assignment.last_pull) or any(each.seen > pull.at for each in work.versions):
        return
    if work.version:
        yield from _too_early(assignment, student)
    for owner, time in pull.unfetched.items():
        if assignment.facts.people.main(owner) == student:
            detail = "Canvas did not give the files of their last upload."
            yield Wait(Reason.NOT_COLLECTED, detail, f"Canvas {time}")


def _other_copies(assignment: Assignment, version: Version, owners: list[str]) -> Iterator[Wait]:
    """What a person decided on the same upload in another folder, and which does not count here."""

    def points(copy: Version) -> dict[str, object]:
        outcome = assignment.outcome(copy)
        answers = {each.answer for each in outcome.tasks.values()} if outcome else set()
        given = (m for m in assignment.marks(copy.owner) if m.answer in answers)
        return {each.task: each.points for each in given if each.points is not UNSET}

    for copy in assignment.copies(version.serial):
        if copy.owner == version.owner:
            continue
        theirs, ours, timed = points(copy), points(version), assignment.correction(copy)
        if copy.owner in owners:  # a group shares its marks, and only one of two can count
            is_lost = any(ours.get(task, given) != given for task, given in theirs.items())
        else:
            is_changed = copy.source == BY_HAND or bool(timed and timed.by != CANVAS)
            is_lost = is_changed or any(task not in ours for task in theirs)
        if is_lost:
            detail = f"This work has another mark, time or repair in submitted/{copy.owner}."
            yield Wait(Reason.OTHER_COPY, detail, f"{copy.owner} {copy.serial}")


def _elsewhere(assignment: Assignment, student: str) -> Iterator[Wait]:
    """No submission becomes a 0, so look for where their work might be instead."""
    facts = assignment.facts
    imports, due = facts.log.of(Importing, assignment.name), assignment.due_for(student)
    if due and due < facts.now:
        if not assignment.is_brought_in:
            yield Wait(Reason.NOT_COLLECTED, "It is due, and the class's work is not in.")
        else:
            yield from _too_early(assignment, student)
    others = sorted(
        {*filter(assignment.owners_of, facts.people.might_be(student)), *assignment.orphans}
    )
    if unclaimed := [other for other in others if counted(assignment, other).version]:
        detail = f"The work under {', '.join(unclaimed)} might be theirs."
        yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(unclaimed))
    if assignment.lacks_groups:
        detail = "Canvas's zip has the work of groups. Give them with `regretlab groups`."
        yield Wait(Reason.UNCLAIMED_WORK, detail)
    for each in imports:
        if each.unplaced and student not in assignment.in_worksheet:
            detail = f"{each.name} has work that could not be placed: {each.unplaced[0]}."
            yield Wait(Reason.UNCLAIMED_WORK, detail, " ".join(each.unplaced))


def _too_early(assignment: Assignment, student: str) -> Iterator[Wait]:
    imports, due = assignment.facts.log.of(Importing, assignment.name), assignment.due_for(student)
    last = max((min(each.downloaded, each.at) for each in imports), default=datetime.max)
    if due and last < due < assignment.facts.now:
        detail = "They could still hand in work when the last download was made."
        yield Wait(Reason.NOT_COLLECTED, detail, f"by {due}")


def _strays(assignment: Assignment, student: str, is_absent: bool) -> Iterator[Wait]:
    """What lies in submitted/ outside any assignment's folder, and may be for this one."""
    facts = assignment.facts
    for path in facts.strays(student) + (facts.strays("") if is_absent else []):
        named = [
            n for n in facts.names if re.search(rf"{re.escape(n)}(?![0-9])", path, re.IGNORECASE)
        ]
        if assignment.name in named or (is_absent and assignment.owners and not named):
            yield Wait(
                Reason.UNCLAIMED_WORK, f"submitted/{path} is in no assignment's folder.", path
            )


def _unread(assignment: Assignment, version: Version) -> Iterator[Wait]:
    """Signs that newer work came, and that this version's mark is still that of the old."""
    before = assignment.shelf(version.owner).versions[: version.number - 1]
    if version.source == MOODLE and any(
        each.content == version.content and "" < each.origin < version.origin
        for each in before
        if not each.draft
    ):
        detail = "Moodle has a later submission, but the zip has the same files. Is it an old zip?"
        yield Wait(Reason.NOT_COLLECTED, detail, version.key)
    wanted, new = len({task.notebook for task in assignment.tasks}), _notebooks(version)
    for each in before if version.source == BY_HAND else ():
        outcome, old = assignment.outcome(each), _notebooks(each)
        if old < new and len(old) >= wanted and (not outcome or outcome.tasks):
            detail = f"{min(new - old)[0]} was put beside their notebook. Put it in its place."
            yield Wait(Reason.UNCLAIMED_WORK, detail, version.key)
            return


def _notebooks(version: Version) -> set[tuple[str, str]]:
    return {(name, kept) for name, kept in version.files.items() if is_notebook(name)}
