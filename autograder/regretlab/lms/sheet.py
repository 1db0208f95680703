"""What a Canvas gradebook and a Moodle worksheet have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace

from regretlab.errors import RegretlabError
from regretlab.lms.people import Person
from regretlab.lms.table import Row, Table
from regretlab.record.decisions import Lms


@dataclass(frozen=True)
class Column:
    """Where an assignment's marks go. `points` is the maximum as written; it may be empty."""

    index: int
    title: str
    points: str


class Sheet(ABC):
    lms: Lms

    def __init__(self, table: Table, entries: list[tuple[Person, Row]]) -> None:
        self.table, self.name = table, table.path.name
        if not entries:
            raise RegretlabError(f"{self.name} lists no students. Download it again, unfiltered.")
        self.rows: dict[str, Row] = {}
        self.people: dict[str, Person] = {}
        uses = Counter(h for person, _ in entries for h in set(map(str.casefold, person.handles)))
        for person, row in entries:
            if earlier := self.rows.get(person.id):
                raise table.fault(row, f"{person} is on line {earlier.line} too. Keep one row.")
            # An address that two accounts share identifies neither.
            own = tuple(h for h in person.handles if h and uses[h.casefold()] == 1)
            self.rows[person.id], self.people[person.id] = row, replace(person, handles=own)

    @abstractmethod
    def column(self, assignment: str, title: str | None) -> Column:
        """The assignment's column, or the one with this title."""

    def could_be(self, person_id: str, name: str) -> bool:
        """Whether the row with this id can belong to someone that a zip calls `name`."""
        return person_id in self.rows

    def is_locked(self, person_id: str) -> bool:
        """Whether the LMS will pass over this row."""
        return False
