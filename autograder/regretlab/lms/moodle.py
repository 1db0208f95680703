"""Moodle's file names and its grading worksheet, in any language."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import PurePosixPath

from regretlab.errors import RegretlabError
from regretlab.lms.people import Person, Upload
from regretlab.lms.sheet import Column, Sheet
from regretlab.lms.table import Row, Table, plain, readings
from regretlab.times import YEAR, read_time

# Moodle turns a name's underscores into spaces. `file` is there in a download without folders.
_ENTRY = re.compile(
    r"(?P<name>[^_]*)_(?P<id>[0-9]{1,20})_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
_IDENTIFIER = re.compile(r"[^0-9]+([0-9]+)")  # "Participant 12", "Teilnehmer/in12"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
# The last part of a status: "Submitted for grading - Extension granted until: Monday, 9 March..."
_EXTENSION = re.compile(r"(?:^| - )[^0-9:：]+[:：] ?(?P<time>[^:：]*[0-9]{4}.*?)(?= - |$)")
_DRAFT = re.compile(r"(Draft|Entwurf|Brouillon|Borrador)( \(|$)")
_HANDLES = ("Username", "ID number")


def upload(path: PurePosixPath) -> Upload | None:
    for depth, part in enumerate(path.parts):
        if match := _ENTRY.fullmatch(part):
            own = "/".join(filter(None, [match["file"], *path.parts[depth + 1 :]]))
            return Upload("Moodle", Person(match["id"], match["name"]), own) if own else None
    return None


def is_worksheet(table: Table) -> bool:
    first_cells = (row.text(0) for row in table.filled[1:2])
    return table.column("Identifier") is not None or any(map(_IDENTIFIER.fullmatch, first_cells))


class MoodleWorksheet(Sheet):
    """Its headers are translated, but the order of its columns is fixed.

    They are: identifier, name, the site's identity fields, status and others, grade, maximum,
    "can be changed", time of submission, and more. An English header is trusted over the order.
    """

    lms = "Moodle"

    def __init__(self, table: Table) -> None:
        self._ids = table.column("Identifier") or 0
        table.end_after(lambda row: row.texts[1:] and _IDENTIFIER.fullmatch(row.text(self._ids)))
        self._body = table.filled[1:]
        self.table, self.name = table, table.path.name
        self._english = table.column("Identifier") is not None
        self._status_column = table.column("Status")
        names, handles = table.column("Full name"), self._handle_columns()
        if names is None and handles:  # with anonymous marking there is neither
            names = 1
        self._label = (self._ids, 1 if names is None else names)
        entries = []
        for row in self._body:
            if not (match := _IDENTIFIER.fullmatch(row.text(self._ids))):
                problem = f"{row.text(self._ids)!r} is not an identifier such as 'Participant 12'."
                raise table.fault(row, f"{problem} Use the file as Moodle wrote it.")
            entries.append(
                (Person(match[1], row.text(names), tuple(map(row.identifier, handles))), row)
            )
        super().__init__(table, entries)

    def could_be(self, person_id: str, name: str) -> bool:
        """A group's folder carries the group's number, which may be some participant's too."""
        row = self.rows.get(person_id)
        return bool(row and _words(name) & _words(" ".join(map(row.text, self._label))))

    def is_locked(self, person_id: str) -> bool:
        return plain(self.rows[person_id].text(self.table.column("Grade can be changed"))) == "no"

    def column(self, assignment: str, title: str | None) -> Column:
        index = self.table.column(title or "Grade")
        if index is None and title:
            raise RegretlabError(
                f"{self.name} has no column called {title!r}. It has: "
                f"{', '.join(map(repr, self.table.header))}."
            )
        index = self._grade_index() if index is None else index
        maximum = self.table.column("Maximum grade")
        maximum = index + 1 if maximum is None else maximum
        points = self._body[0].text(maximum)
        for row in self._body:
            if not _values(points) or _values(row.text(maximum)) != _values(points):
                raise self.table.fault(
                    row,
                    f"the maximum grade is {row.text(maximum)!r}, but must be the same number in "
                    "every row. Download it again, with the grade type Point, not Scale.",
                )
        return Column(index, self.table.header[index], points)

    def groups(self, folders: Iterable[Person]) -> dict[str, list[Person]]:
        """The members of each group that has a folder in the download, by `group_key`.

        Since Moodle 4.1 that is one folder with the group's name and number. Before, each member
        had a copy, called "Group-Member".
        """
        names = {id_: group_key(person.name) for id_, person in self.people.items()}
        keys = [(each.id, group_key(each.name)) for each in folders]
        uses = Counter(key for _, key in keys)  # two groups of one name cannot be told apart
        keys = [(id_, key) for id_, key in keys if key != names.get(id_) and uses[key] == 1]
        wanted = {key.removesuffix(f"-{names.get(id_)}") for id_, key in keys} - {""}
        titled = [self.table.column("Group")]
        for index in titled if self._english else range(2, len(self.table.header)):
            members, spellings = defaultdict(list), defaultdict(set)
            for id_, row in self.rows.items():
                members[group_key(row.text(index))].append(self.people[id_])
                spellings[group_key(row.text(index))].add(row.text(index))
            if found := {key: members[key] for key in sorted(wanted) if len(spellings[key]) == 1}:
                return found
        return {}

    def usual_due_date(self, zone: tzinfo, ours: datetime | None) -> datetime | None:
        """Once anyone has an override, every row has its date. Most have the class's."""
        dates = Counter(self._due_dates(zone).values())
        return ours if ours in dates else min(dates, key=lambda d: (-dates[d], d), default=None)

    def extensions(self, zone: tzinfo, usual: datetime | None) -> dict[str, datetime]:
        """By participant. The status names an extension, and a column an override."""
        dates = {id_: due for id_, due in self._due_dates(zone).items() if usual and due > usual}
        for id_, row in self.rows.items():
            if granted := next(filter(None, map(_EXTENSION.search, self._status(row))), None):
                dates[id_] = self._time(row, granted["time"], zone)
        return dates

    def is_draft(self, person_id: str) -> bool:
        return any(map(_DRAFT.match, self._status(self.rows[person_id])))

    def senders(self) -> list[Person]:
        """Those who have handed something in."""
        return [self.people[id_] for id_ in self._submitted()]

    def submission_times(self, zone: tzinfo) -> dict[str, datetime]:
        """In UTC, by participant. Moodle writes them in the zone of whoever downloads the file."""
        return {id_: self._time(self.rows[id_], t, zone) for id_, t in self._submitted().items()}

    def _submitted(self) -> dict[str, str]:
        index = self.table.column("Last modified (submission)")
        if index is None and not self._english and self._grade_places:
            maximum = self.column("", None).index + 1
            index = maximum + 2 + self._has_workflow_after(maximum)
        cells = {id_: row.text(index) for id_, row in self.rows.items()}
        return {id_: text for id_, text in cells.items() if text.lstrip("'") not in ("", "-")}

    def _due_dates(self, zone: tzinfo) -> dict[str, datetime]:
        column = self.table.column("Due date")
        rows = {id_: row for id_, row in self.rows.items() if YEAR.search(row.text(column))}
        return {id_: self._time(row, row.text(column), zone) for id_, row in rows.items()}

    def _status(self, row: Row) -> list[str]:
        """In translation, any cell between the name and the grade could be it."""
        places = range(2, min(self._grade_places, default=len(row.cells)))
        return [row.text(i)[:500] for i in ([self._status_column] if self._english else places)]

    def _has_workflow_after(self, maximum: int) -> bool:
        """With a marking workflow, its state comes between the maximum and the time."""
        return not any(YEAR.search(row.text(maximum + 2)) for row in self._body)

    def _time(self, row: Row, text: str, zone: tzinfo) -> datetime:
        try:
            return read_time(text, zone)
        except RegretlabError as error:
            raise self.table.fault(row, f"{error} Or download the worksheet in English.") from None

    def _handle_columns(self) -> list[int]:
        """Addresses first. In translation: the columns before the status that tell people apart."""
        emails = _email_column(self.table)
        found = [emails, *map(self.table.column, _HANDLES)]
        if not self._english and (places := self._grade_places):
            for index in range(2, places[0] - 1):
                values = [row.text(index) for row in self._body if row.text(index)]
                if len(values) != len(set(values)) or any(" " in value for value in values):
                    break
                found.append(index)
        return [index for index in dict.fromkeys(found) if index is not None]

    @cached_property
    def _grade_places(self) -> list[int]:
        """Numbers or blanks, followed by one number for all rows, followed by words."""
        return [
            index
            for index in range(2, len(self.table.header) - 2)
            if self._is_one_number(index + 1)
            and all(not row.text(index) or readings(row.text(index)) for row in self._body)
            and all(row.text(index + 2) and not readings(row.text(index + 2)) for row in self._body)
        ]

    def _grade_index(self) -> int:
        if len(found := self._grade_places) != 1:
            raise RegretlabError(
                f"{self.name} has no column of grades followed by their maximum. Use Moodle's "
                "grading worksheet as downloaded, for a grade of type Point, or name the --column."
            )
        return found[0]

    def _is_one_number(self, index: int) -> bool:
        values = {_values(row.text(index)) for row in self._body}
        return len(values) == 1 and all(values)


def group_key(name: str) -> str:
    """What a group's name and its folder's have in common."""
    return re.sub(r"[^\w.-]|_", "", unicodedata.normalize("NFC", name))


def _email_column(table: Table) -> int | None:
    if (titled := table.column("Email address")) is not None:
        return titled
    body = table.filled[1:]
    for index in range(2, len(table.header)):
        if sum(bool(_EMAIL.fullmatch(row.text(index))) for row in body) > len(body) / 2:
            return index
    return None


def _words(name: str) -> set[str]:
    words = re.sub("[0-9]", " ", unicodedata.normalize("NFC", name)).split()
    return set(map(plain, words)) - {""}


def _values(cell: str) -> frozenset[float]:
    return frozenset(readings(cell).values())
