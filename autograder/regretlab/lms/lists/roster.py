"""The class, from Canvas's gradebook, Moodle's worksheet or participants, or any list."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.lms import canvas, excusals, moodle
from regretlab.lms.identity import KnownIds, details, plain_name
from regretlab.lms.lists.listing import Listing
from regretlab.lms.lists.titles import (
    ALL_GROUPS,
    CANVAS_ID,
    EMAIL,
    FIRST_NAME,
    FULL_NAME,
    LAST_NAME,
    NAME,
    STUDENT,
    WHO,
)
from regretlab.lms.people import Person
from regretlab.lms.sheet import Sheet
from regretlab.lms.tables.table import Row
from regretlab.record.decisions import CANVAS, MOODLE, Extended, Lms
from regretlab.record.gradebook import Student
from regretlab.record.people import is_id
from regretlab.record.standing import Record

Roster = dict[Student, list[str]]  # with their logins and addresses
_LIKE_AN_ID = re.compile(r"#?\w[\w.@+'’-]*")


def read_roster(record: Record, path: Path, notes: list[str]) -> tuple[Roster, list[Extended]]:
    """With the excusals that Canvas's gradebook has."""
    listing = Listing(path, notes)
    table = listing.table
    if canvas.is_gradebook(table) and len(listing.columns(("Section", "ID"))) == 2:
        book = canvas.CanvasGradebook(table)
        roster = _from_sheet(record, book)
        students = {each.lms_user_id: each.id for each in roster}
        return roster, list(excusals.in_all(record, book, students, {}, notes))
    if moodle.is_worksheet(table) and not listing.columns(STUDENT[:1]) and len(table.header) > 6:
        return _from_sheet(record, moodle.MoodleWorksheet(table)), []
    if listing.columns(ALL_GROUPS):
        notes.append("Moodle's participants include staff. Take each out with --drop.")
    return _from_list(record, listing, notes), []


def enrolled(record: Record, assignment: str, lms: Lms, people: list[Person]) -> Roster:
    """Each of the LMS's people as a student, in their order."""
    students = KnownIds(record, assignment, lms).enrol(people)
    return {
        replace(
            details(students[person.id], person, lms),
            lms_user_id=person.id if lms == CANVAS else "",
        ): list(person.handles)
        for person in people
    }


def _from_sheet(record: Record, sheet: Sheet) -> Roster:
    people = [person for person in sheet.people.values() if person.name != canvas.TEST_STUDENT]
    imported = Counter(
        name
        for name in record.course.assignments()
        for account in record[name].accounts.values()
        if account.lms == MOODLE and not account.group
        if sheet.could_be(account.id, account.name)
    )
    if sheet.lms == MOODLE and not any(person.handles for person in people):
        raise RegretlabError(
            f"{sheet.name} has no addresses, usernames or ID numbers, and Moodle numbers students "
            "afresh in each assignment. Download the course's participants instead."
        )
    return enrolled(record, max(imported, key=imported.__getitem__, default=""), sheet.lms, people)


def _from_list(record: Record, listing: Listing, notes: list[str]) -> Roster:
    listing.require(STUDENT)
    who = listing.columns(WHO)  # someone may have filled in a form twice
    rows = [*{tuple(map(r.text, who)): r for r in _without_remarks(listing, notes)}.values()]
    # "student" is the name if another column is the id, unless it has logins beside the names.
    is_login = listing.columns((*FULL_NAME, *LAST_NAME)) and not any(
        " " in listing.cell(row, ("student",)) for row in rows
    )
    no_ids = CANVAS_ID if is_login else ("student", *CANVAS_ID)
    ids = listing.columns(tuple(each for each in STUDENT if each not in no_ids))
    numbering = [str(place) for place in range(1, len(rows) + 1)]
    ids = [i for i in ids if [row.identifier(i) for row in rows] != numbering] or ids
    names = NAME if ids and not is_login else FULL_NAME
    cells = {row.line: [*map(row.identifier, ids or listing.columns(STUDENT))] for row in rows}
    uses = Counter(handle for own in cells.values() for handle in set(map(str.casefold, own)))
    people, found, lines = record.people, Roster(), dict[str, int]()
    listed = set(filter(None, (people.with_handle(filter(None, own)) for own in cells.values())))
    for row in rows:
        with listing.table.at(row):
            first, *others = [each for each in cells[row.line] if each] or [""]
            if not is_id(first):
                given = listing.cell(row, STUDENT)
                cause = "cannot be a student's id" if first else "has lost digits to a spreadsheet"
                raise RegretlabError(f"{given!r} {cause}. Mend the row.")
            # An address that two students share identifies neither.
            handles = [first, *(each for each in others if uses[each.casefold()] == 1)]
            number, alike = listing.cell(row, CANVAS_ID), people.but_for_zeros(handles)
            id_ = people.with_handle(handles) or people.in_canvas(number)
            id_ = id_ or (alike if alike and alike not in listed else first)
            id_ = first if id_.casefold() == first.casefold() else id_  # the roster's spelling
            if lines.setdefault(id_, row.line) != row.line:
                raise RegretlabError(f"{id_} is on line {lines[id_]} too. Keep one row.")
        last, first = (plain_name(listing.cell(row, each)) for each in (LAST_NAME, FIRST_NAME))
        if not (last or first):
            last, _, first = plain_name(listing.cell(row, names)).partition(", ")
        elif not (last and first):  # then "Name" is the other part, or the whole
            other = plain_name(listing.cell(row, ("name", "nom")))
            rest = " ".join(
                word for word in other.split() if word.strip(",") not in (last + first).split()
            )
            last, first = last or rest, first or rest
        found[Student(id_, last, first, listing.cell(row, EMAIL)[:128], number)] = handles
    return found


def _without_remarks(listing: Listing, notes: list[str]) -> list[Row]:
    """A footnote, a count or a heading has no id, or is a lone word among fuller rows."""
    rows, ids = listing.rows, listing.columns(STUDENT)
    has_id = [any(_LIKE_AN_ID.fullmatch(row.identifier(i)) for i in ids) for row in rows]
    sizes = [sum(map(bool, map(str.strip, row.cells))) for row in rows]
    if not any(has_id):  # its ids are names
        has_id = [not re.search(r"^\W|:", listing.cell(row, STUDENT)) for row in rows]
    are_full = sum(size > 1 for size in sizes) * 2 > len(rows)
    kept: list[Row] = []
    for place, row in enumerate(rows):
        is_apart = place > 0 and row.line > rows[place - 1].line + 1
        is_lone = are_full and sizes[place] == 1
        is_last = not any(has_id[place + 1 : place + 11])
        is_count = row is rows[-1] and row.texts == [str(len(kept))]
        if has_id[place] and not (is_lone and is_apart) and not is_count:
            kept.append(row)
        elif (
            kept and is_last and (sizes[place] == 1 or not any(map(row.text, ids[1:])) and is_apart)
        ):
            notes.append(f"Line {row.line} was left out, as a remark: {row.texts[0][:60]!r}.")
        else:
            raise listing.table.fault(
                row, f"is {' '.join(row.texts)[:60]!r} a student? Give their id, or remove the row."
            )
    return kept
