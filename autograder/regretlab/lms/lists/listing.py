"""A list that an instructor has made, with its columns found by their titles."""

from collections.abc import Sequence
from pathlib import Path

from regretlab.errors import RegretlabError, nearest
from regretlab.lms.lists.naming import Naming
from regretlab.lms.lists.titles import GROUP, STUDENT, WHO, ZONE
from regretlab.lms.tables.table import Row, Table, plain
from regretlab.plurals import some
from regretlab.record.facts import Assignment

_VERDICT = ("role", "status", "enrollment status", "approved", "decision")
_LEFT_OUT = {
    *("teacher", "instructor", "ta", "teachingassistant", "staff", "observer"),
    *("dropped", "withdrawn", "waitlist", "waitlisted", "denied", "rejected", "declined", "no"),
}


class Listing:
    """`rows` are those that count, and are about the `assignment`, if one is named."""

    def __init__(
        self,
        path: Path,
        notes: list[str],
        titles: Sequence[str] = (),
        assignment: Assignment | None = None,
    ) -> None:
        """`titles` are those that it should have, besides the student's."""
        self.table = Table.read(path, (*WHO, *titles), assignment.name if assignment else "")
        self.rows = [row for row in self.table.filled[1:] if not self.table.repeats_header(row)]
        self._columns: dict[Sequence[str], list[int]] = {}
        if not self.rows:
            raise RegretlabError(f"{path.name} has a header, but no rows. Fill it in.")
        if assignment:
            self.rows = self._about(assignment)
        self.table.require_a_class(len(self.rows))
        verdicts = self.table.columns(_VERDICT)[:5]
        out = {
            r.line: r.text(i) for r in self.rows for i in verdicts if plain(r.text(i)) in _LEFT_OUT
        }
        self.rows = [row for row in self.rows if row.line not in out]
        notes += (
            [f"Left out: {some([f'line {n} ({why})' for n, why in out.items()])}."] if out else []
        )

    def columns(self, titles: Sequence[str]) -> list[int]:
        if titles not in self._columns:
            self._columns[titles] = [i for i in map(self.table.column, titles) if i is not None]
        return self._columns[titles]

    def cell(self, row: Row, titles: Sequence[str]) -> str:
        """The first that is filled, of the columns with these titles."""
        return next(filter(None, map(row.text, self.columns(titles))), "")

    def time(self, row: Row, titles: Sequence[str]) -> str:
        """With its hour and its zone, if those have columns of their own."""
        text = self.cell(row, titles)
        hour = "" if ":" in text else self.cell(row, ("time",))
        return text and " ".join(
            filter(None, [text, hour if hour != text else "", self.cell(row, ZONE)])
        )

    def _about(self, assignment: Assignment) -> list[Row]:
        """By the column that names assignments, whatever its title."""
        course, ours = assignment.facts.course, assignment.name
        names = {plain(name): name for name in assignment.facts.names} | {plain(ours): ours}
        if (column := self.table.column("assignment")) is None:
            sample = self.rows[:20]
            others = set(range(len(self.table.header))) - {*self.table.columns((*WHO, *GROUP))}
            named = (i for i in others if any(plain(row.text(i)) in names for row in sample))
            column = min(named, default=None)
        found = []
        for row in self.rows:
            with self.table.at(row):
                if plain(row.text(0)) in names and len(row.texts) == 1:
                    raise RegretlabError("it is a heading. Name each row's assignment in a column.")
                text = row.text(column) if any(map(str.strip, row.cells[1:])) else ""  # a footnote
                found.append(text and (names.get(plain(text)) or course.assignment(text)))
        pairs = list(zip(self.rows, found, strict=True))
        unclear = (row for row, name in pairs if not name and len(row.texts) > 1)
        if {*found} - {"", ours} and (blank := next(unclear, None)):
            raise self.table.fault(blank, "it names no assignment, as other rows do. Fill it in.")
        return [row for row, name in pairs if name in ("", ours)]

    def require(self, titles: Sequence[str]) -> None:
        if not self.columns(titles):
            header = [each for each in self.table.header if each]
            guess = nearest(titles[0], header).replace("Did you mean", "Is it")
            raise RegretlabError(
                f"{self.table.path.name} has no column called {titles[0]!r}.{guess} Its first row "
                f"must name the columns, and has: {', '.join(map(repr, header))}."
            )

    def require_students(self, who: Naming) -> None:
        if not who.columns:
            self.require(STUDENT)
