"""Whose each row of a sheet is, if it is the right sheet to fill in."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from regretlab.errors import RegretlabError
from regretlab.lms.identity import KnownIds
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.sheet import Sheet
from regretlab.lms.worksheet import ANY_ZONE
from regretlab.plurals import some
from regretlab.record.counting import NO_GROUP
from regretlab.record.decisions import MOODLE
from regretlab.record.facts import Assignment
from regretlab.record.standing import Record, Standings

_QUARTER = timedelta(minutes=15)  # any two zones are a multiple of this apart


def students_of(
    record: Record, sheet: Sheet, standings: Standings, notes: list[str]
) -> dict[str, str]:
    """The student for each row's id."""
    people = list(sheet.people.values())
    if isinstance(sheet, MoodleWorksheet):
        _refuse_another_worksheet(record, sheet, standings.assignment)
        _require_imported(record[standings.assignment], sheet)
    matched = KnownIds(record, standings.assignment, sheet.lms).match(people)
    students = {id_: record.people.main(student) for id_, student in matched.items()}
    for account in record[standings.assignment].accounts.values():
        row = (
            sheet.people.get(account.id) if account.lms == sheet.lms and not account.group else None
        )
        if (
            row
            and row.name
            and not (row.email in account.handles or sheet.could_be(row.id, account.name))
        ):
            students.pop(row.id, None)
            notes.append(
                f"Number {row.id} was {account.name!r} in the zip, but is {row.name!r} in the "
                "sheet. If that is one student, download the zip and import it again."
            )
    if (senders := handed_in(standings)) and senders.isdisjoint(students.values()):
        raise RegretlabError(
            f"Nobody who handed in {standings.assignment} is in {sheet.name}. Check that it is "
            "this class's, or load it with `regretlab roster` and join the ids with its --merge."
        )
    return students


def handed_in(standings: Standings) -> set[str]:
    return {student for student, standing in standings.students.items() if standing.took_part}


def _refuse_another_worksheet(record: Record, sheet: Sheet, assignment: str) -> None:
    """A worksheet does not name its assignment, but its participant numbers belong to one."""
    numbers = {
        name: {r.id for r in record[name].accounts.values() if r.lms == MOODLE and not r.group}
        for name in record.course.assignments()
    }
    owners = [name for name in numbers if numbers[name] & sheet.rows.keys()]
    if assignment not in owners and (owners or numbers[assignment]):
        raise RegretlabError(
            f"{sheet.name} is the worksheet of {owners[0] if owners else 'another assignment'}. "
            f"Download the one for {assignment}."
        )


def _require_imported(assignment: Assignment, sheet: MoodleWorksheet) -> None:
    """A fresh worksheet may show later work or other groups, and so that marks are out of date."""
    known = {each.id: (o, each) for o, each in assignment.accounts.items() if each.listed}
    if all(account.clock is None for _, account in known.values()):
        return
    times, groups, gaps, new = sheet.submission_times(UTC), sheet.groups(), {}, set()
    for id_, person in sheet.people.items():
        student, account = known.get(id_, (str(person), None))
        if id_ in times and (not account or account.clock == ""):
            new.add(student)
        elif account and account.clock and id_ in times:
            gaps[student] = times[id_] - datetime.fromisoformat(account.clock)
        if account and account.team not in ("", NO_GROUP, *groups[id_]):
            new.add(student)
    # It may have been downloaded in another zone, whose clocks change on other days.
    shifts = Counter(gap for gap in gaps.values() if abs(gap) <= ANY_ZONE and not gap % _QUARTER)
    shift = max(shifts, key=lambda gap: (shifts[gap], not gap), default=timedelta())
    new |= {s for s, gap in gaps.items() if gap > shift + timedelta(hours=bool(shift))}
    if new:
        raise RegretlabError(
            f"{sheet.name} has other work or groups than the last import, for {some(new)}. "
            "Download the zip too, and import both first."
        )
