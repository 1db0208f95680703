"""What a Canvas gradebook and a Moodle worksheet have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from regretlab.errors import RegretlabError
from regretlab.lms.people import Person, with_own_handles
from regretlab.lms.tables.numbers import decimal_mark
from regretlab.lms.tables.table import Row, Table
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
        table.require_a_class(len(entries))
        self.rows: dict[str, Row] = {}
        for person, row in entries:
            if (earlier := self.rows.setdefault(person.id, row)) is not row:
                raise table.fault(row, f"{person} is on line {earlier.line} too. Keep one row.")
        self.people = {each.id: each for each in with_own_handles([p for p, _ in entries])}

    @abstractmethod
    def column(self, assignment: str, title: str | None) -> Column:
        """The assignment's column, or the one with this title."""

    def could_be(self, person_id: str, name: str) -> bool:
        """Whether the row with this id can belong to someone that a zip calls `name`."""
        return person_id in self.rows

    def is_locked(self, person_id: str) -> bool:
        """Whether the LMS will pass over this row."""
        return False

    def decimal_mark(self, column: Column) -> str:
        """The one with which to write marks."""
        return decimal_mark(column.points) or self.table.decimal_mark or "."
