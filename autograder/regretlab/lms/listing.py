"""A list that an instructor has made, with its columns found by their titles."""

from collections.abc import Sequence
from pathlib import Path

from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.lms.naming import Naming
from regretlab.lms.table import Row, Table
from regretlab.lms.titles import STUDENT, WHO, ZONE


class Listing:
    def __init__(self, path: Path, titles: Sequence[str] = ()) -> None:
        """`titles` are those that it should have, besides the student's."""
        self.table = Table.read(path, (*WHO, *titles))
        self.rows = [row for row in self.table.filled[1:] if not self.table.repeats_header(row)]
        self._columns: dict[Sequence[str], list[int]] = {}
        if not self.rows:
            raise RegretlabError(f"{path.name} has a header, but no rows. Fill it in.")

    def columns(self, titles: Sequence[str]) -> list[int]:
        if titles not in self._columns:
            self._columns[titles] = [i for i in map(self.table.column, titles) if i is not None]
        return self._columns[titles]

    def cell(self, row: Row, titles: Sequence[str]) -> str:
        """The first that is filled, of the columns with these titles."""
        return next(filter(None, map(row.text, self.columns(titles))), "")

    def time(self, row: Row, titles: Sequence[str]) -> str:
        """With its zone, if that has a column of its own."""
        return (text := self.cell(row, titles)) and f"{text} {self.cell(row, ZONE)}".strip()

    def about(self, course: Course, assignment: str) -> list[Row]:
        """Its rows, without those that name another assignment."""
        names = {"": assignment, assignment: assignment}
        for row in self.rows:
            if (name := self.cell(row, ("assignment",))) not in names:
                with self.table.at(row):
                    names[name] = course.assignment(name)
        rows = [row for row in self.rows if names[self.cell(row, ("assignment",))] == assignment]
        self.table.require_a_class(len(rows))
        return rows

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
