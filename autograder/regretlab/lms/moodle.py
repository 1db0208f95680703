"""Moodle's grading worksheet, in any language."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from functools import cached_property

from regretlab.errors import RegretlabError
from regretlab.lms.moodle_names import DEFAULT_GROUP, folder_name
from regretlab.lms.people import Person
from regretlab.lms.sheet import Column, Sheet
from regretlab.lms.tables.numbers import readings
from regretlab.lms.tables.table import Table, plain
from regretlab.lms.tables.timing import read_all
from regretlab.record.counting import NO_GROUP
from regretlab.record.decisions import MOODLE
from regretlab.times import YEAR, read_time

_IDENTIFIER = re.compile(r"[^0-9]+([0-9]+)")  # "Participant 12", "Teilnehmer/in12"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
# The last part of a status: "Submitted for grading - Extension granted until: Monday, 9 March..."
_EXTENSION = re.compile(r"(?:^| - )[^0-9:：]+[:：] ?(?P<time>[^:：]*[0-9]{4}.*?)(?= -(?: |$)|$)")
_DATE = re.compile(r"[0-9]{4}.*[0-9]:[0-9]{2}")
# English, German, French and Spanish.
_STATUS = ("Status", "Statut", "Estado")
_GRADE = ("Bewertung", "Note", "Calificación")
_DRAFT = re.compile(r"(Draft|Entwurf|Brouillon|Borrador)( \(|$)")
_NO_DRAFT = re.compile("Submitted|Reopened|Zur Bewertung|Erneut|Remis|Rouvert|Enviado|Reabierto")
_NOTHING = re.compile("No submission|Keine Abgabe|Pas de travail remis|Sin entrega")
_LATE = re.compile(r" - (?:En retard de [^-]+|[^-:]+ (?:late|zu spät|después))")
_UNITS = {"days": "day|Tag|jour|día", "hours": "hour|Stunde|heure|hora", "minutes": "[Mm]in"}
_HANDLES = ("Username", "ID number")
_MOST_COLUMNS = 30  # before the grade


def is_worksheet(table: Table) -> bool:
    first_cells = (row.text(0) for row in table.filled[1:2])
    return table.column("Identifier") is not None or any(map(_IDENTIFIER.fullmatch, first_cells))


class MoodleWorksheet(Sheet):
    """Its headers are translated, but the order of its columns is fixed.

    They are: identifier, name, the site's identity fields, status; three dates, if anyone has an
    override; group; marker; grade, maximum, workflow, "can be changed", time of submission, and
    more. An English header is trusted over the order.
    """

    lms = MOODLE

    def __init__(self, table: Table) -> None:
        self._ids = table.column("Identifier") or 0
        table.end_after(lambda row: row.texts[1:] and _IDENTIFIER.fullmatch(row.text(self._ids)))
        self._body = table.filled[1:]
        self.table, self.name = table, table.path.name
        self._english = table.column("Identifier") is not None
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

    def decimal_mark(self, column: Column) -> str:
        """In English, Moodle reads 12,5 as 12."""
        return "." if self._english else super().decimal_mark(column)

    def teams(self, folders: Collection[Person]) -> tuple[dict[str, str], dict[Person, str]]:
        """In a group assignment, each participant's group, and that of each group's own folder.

        A folder's is empty if its name could be several groups'. Before Moodle 4.1 a group had no
        folder: each member had a copy, called "Group-Member".
        """
        for column in [self.table.column("Group")] if self._english else self._before_grade:
            cells = {id_: row.text(column) for id_, row in self.rows.items() if row.text(column)}
            spelled = defaultdict(set)
            for name in set(cells.values()):
                for spelling in (name, html.escape(name, quote=False)):  # R&D becomes Ramp;D
                    spelled[folder_name(spelling)].add(name)
            own = {p: folder_name(p.name) for p in folders if not self._is_copy(p, cells)}
            if not (self._english and cells) and own and spelled.keys().isdisjoint(own.values()):
                continue
            uses = Counter(own.values())
            known = {n: min(spelled[n]) for n in uses if uses[n] == len(spelled.get(n, ())) == 1}
            default = {known.get(own[p]): NO_GROUP for p in own if p.id == DEFAULT_GROUP}
            names = {p: known.get(own[p], "") for p in own}
            return (
                {id_: default.get(name, name) for id_, name in cells.items()},
                {p: default.get(name, name) for p, name in names.items()},
            )
        return {}, {}

    def _is_copy(self, folder: Person, groups: dict[str, str]) -> bool:
        if not (member := self.people.get(folder.id)):
            return False
        return folder_name(f"{groups.get(folder.id)}-{member.name}") == folder_name(folder.name)

    def due_dates(self, zone: tzinfo) -> dict[str, datetime]:
        """By participant. Once anyone has an override, every row has its date."""
        column = self.table.column("Due date") if self._english else self._due_index()
        cells = {id_: row.text(column) for id_, row in self.rows.items()}
        return self._times({id_: text for id_, text in cells.items() if text.strip("'-")}, zone)

    def extensions(self, zone: tzinfo) -> dict[str, datetime]:
        found = {id_: _EXTENSION.search(status) for id_, status in self._statuses.items()}
        return self._times({id_: each["time"] for id_, each in found.items() if each}, zone)

    def lateness(self) -> dict[str, timedelta]:
        """As the status words it, for work that is less than a year late."""
        found = {}
        for id_, status in self._statuses.items():
            if (late := _LATE.search(status)) and not re.search("year|Jahr|\\ban|año", late[0]):
                counts = {
                    u: re.search(f"([0-9]{{1,3}}) (?:{w})", late[0]) for u, w in _UNITS.items()
                }
                found[id_] = timedelta(**{unit: int(n[1]) for unit, n in counts.items() if n})
        return found

    def groups(self) -> dict[str, set[str]]:
        """By participant, each cell that could be the name of their group."""
        columns = [self.table.column("Group")] if self._english else self._before_grade
        return {id_: set(map(row.text, columns)) for id_, row in self.rows.items()}

    def drafts(self) -> set[str]:
        """In a language that is not known here, whatever differs from most submissions."""
        states = {id_: status.partition(" -")[0] for id_, status in self._statuses.items()}
        sent = Counter(states[id_] for id_ in self._submitted)
        usual = max(sent, key=sent.__getitem__, default="")
        odd = {each for each in sent if each != usual and not _NO_DRAFT.match(each)}
        return {id_ for id_, state in states.items() if _DRAFT.match(state) or state in odd}

    def senders(self) -> list[Person]:
        """Those who have handed something in."""
        return [self.people[id_] for id_ in self._submitted]

    def submission_times(self, zone: tzinfo) -> dict[str, datetime]:
        """In UTC, by participant. Moodle writes them in the zone of whoever downloads the file."""
        return self._times(self._submitted, zone)

    @cached_property
    def _submitted(self) -> dict[str, str]:
        index = self.table.column("Last modified (submission)")
        if index is None and not self._english and self._grade_places:
            maximum = self.column("", None).index + 1
            index = maximum + 2 + self._has_workflow_after(maximum)
        cells = {id_: row.text(index) for id_, row in self.rows.items()}
        sent = {id_: text for id_, text in cells.items() if text.lstrip("'") not in ("", "-")}
        return {id_: text for id_, text in sent.items() if not _NOTHING.match(self._statuses[id_])}

    @cached_property
    def _before_grade(self) -> range:
        return range(2, min([*self._grade_places, len(self.table.header), _MOST_COLUMNS]))

    @cached_property
    def _status_index(self) -> int | None:
        """By its title. Or else the first with a status of several parts, or of several words."""
        if titled := self.table.columns(_STATUS):
            return titled[0]
        cells = {i: {row.text(i) for row in self._body} for i in self._before_grade}
        parted = [i for i in cells if any(" - " in text for text in cells[i])]
        worded = [i for i in cells if all(" " in t and not _DATE.search(t) for t in cells[i])]
        return next(iter(parted or worded), None)

    @cached_property
    def _statuses(self) -> dict[str, str]:
        return {id_: row.text(self._status_index)[:500] for id_, row in self.rows.items()}

    def _due_index(self) -> int | None:
        """The middle one of the three dates."""
        status, places = self._status_index, self._before_grade
        dated = {i for i in places if any(_DATE.search(row.text(i)[:100]) for row in self._body)}
        if dated <= {status}:
            return None
        if status is None or status + 3 not in places or not dated <= {*range(status, status + 4)}:
            raise RegretlabError(
                f"It is not clear which column of {self.name} has the due dates. Use the worksheet "
                "as Moodle wrote it, or download it in English."
            )
        return status + 2

    def _has_workflow_after(self, maximum: int) -> bool:
        """With a marking workflow, its state comes between the maximum and the time."""
        return not any(YEAR.search(row.text(maximum + 2)) for row in self._body)

    def _times(self, cells: dict[str, str], zone: tzinfo) -> dict[str, datetime]:
        rows = [(self.rows[id_], text) for id_, text in cells.items()]
        times = read_all(self.table, rows, lambda _, text: read_time(text, zone))
        return dict(zip(cells, times, strict=True))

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
            for index in range(2, min(len(self.table.header) - 2, _MOST_COLUMNS))
            if self._is_one_number(index + 1)
            and all(not row.text(index) or readings(row.text(index)) for row in self._body)
            and all(row.text(index + 2) and not readings(row.text(index + 2)) for row in self._body)
        ]

    def _grade_index(self) -> int:
        found = self._grade_places
        if len(found) != 1 or found[0] not in (self.table.columns(_GRADE) or found):
            raise RegretlabError(
                f"{self.name} has no column of grades followed by their maximum. Use Moodle's "
                "grading worksheet as downloaded, for a grade of type Point, or name the --column."
            )
        return found[0]

    def _is_one_number(self, index: int) -> bool:
        values = set(map(_values, {row.text(index) for row in self._body}))
        return len(values) == 1 and all(values)


def _email_column(table: Table) -> int | None:
    if (titled := table.column("Email address")) is not None:
        return titled
    body = table.filled[1:]
    for index in range(2, min(len(table.header), _MOST_COLUMNS)):
        if sum(bool(_EMAIL.fullmatch(row.text(index))) for row in body) > len(body) / 2:
            return index
    return None


def _words(name: str) -> set[str]:
    words = re.sub("[0-9]", " ", unicodedata.normalize("NFC", name)).split()
    return set(map(plain, words)) - {""}


def _values(cell: str) -> frozenset[float]:
    return frozenset(readings(cell).values())
