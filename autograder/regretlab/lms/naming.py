"""Whom each row of a sheet of marks is about: by any id, or else by a name that is theirs alone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from regretlab.errors import RegretlabError
from regretlab.lms.lists import FIRST_NAME, LAST_NAME, NAME, STUDENT
from regretlab.lms.table import Row, Table, plain
from regretlab.record.people import People

TITLES = (*STUDENT, "SID", "sis_id", *NAME, *FIRST_NAME, *LAST_NAME)
_SHORT_NUMBER = re.compile(r"[0-9]{1,3}")  # as likely a mark, or the number of a row


class Naming:
    """`columns` are those that say who someone is."""

    def __init__(self, table: Table, people: People) -> None:
        def titled(titles: Sequence[str]) -> list[int]:
            return [i for i, own in enumerate(table.header) if plain(own) in map(plain, titles)]

        self._people, rows = people, table.filled[1:]
        self._others: dict[str, set[str]] = defaultdict(set)
        for id_, student in people.students.items():
            self._others[_words(student.name)].add(id_)
            for handle in filter(str.isdigit, [id_, *people.handles.get(id_, [])]):
                self._others[handle.lstrip("0")].add(id_)  # as a spreadsheet saves it
        self._parts = titled([*FIRST_NAME, *LAST_NAME])
        self._cells = sorted(set(titled(TITLES)) - set(self._parts))
        if not any(self._owner(row.identifier(i)) for row in rows for i in self._cells):
            for column in set(range(len(table.header))) - {*self._cells, *self._parts}:
                cells = [row.identifier(column) for row in rows]
                known = [c for c in cells if self._owner(c) and not _SHORT_NUMBER.fullmatch(c)]
                self._cells += [column] * (2 * len(known) > len(cells))
        self._ids = [i for i in self._cells if any(self._owner(r.identifier(i)) for r in rows)]
        self.columns = {*self._cells, *self._parts}
        if any(self._owner(table.header[i]) for i in self._ids if i not in titled(TITLES)):
            self.columns = set()  # what was taken for the header is a student's row

    def label(self, row: Row) -> str:
        """Empty if it names nobody."""
        cells = [*map(row.text, self._ids), *self._spellings(row)]
        return next(filter(None, cells), "")

    def known(self, row: Row) -> str:
        """Empty unless it is clear whom the row names."""
        found = self._candidates(row)
        return min(found) if len(found) == 1 else ""

    def student(self, row: Row) -> str:
        """As `known`, but it says what is unclear."""
        if len(found := self._candidates(row)) > 1:
            raise RegretlabError(
                f"it could be {' or '.join(sorted(found))}. Give an id, and a name that matches."
            )
        if not (found or self.label(row)):
            raise RegretlabError("it has a mark, and names no student. Fill in their id.")
        return min(found) if found else self._people.find(self.label(row))

    def _candidates(self, row: Row) -> set[str]:
        ids = list(filter(None, map(row.identifier, self._ids)))
        by_id = set(filter(None, map(self._owner, ids)))
        named = (self._others.get(_words(each), set()) for each in self._spellings(row) if each)
        by_name = next(filter(None, named), set())
        if by_id:
            return by_id | by_name if by_id.isdisjoint(by_name) else by_id
        # A name does not overrule an id that nobody has.
        return by_name if all(self._others.get(_words(each)) for each in ids) else set()

    def _spellings(self, row: Row) -> list[str]:
        parts = " ".join(filter(None, map(row.text, self._parts)))
        return [parts, *(row.text(i) for i in self._cells if not self._owner(row.identifier(i)))]

    def _owner(self, handle: str) -> str:
        if not handle:
            return ""
        if (student := self._people.main(handle.removeprefix("#"))) in self._people.students:
            return student
        owners = self._others.get(handle, set()) if handle.isdigit() else set()
        return min(owners) if len(owners) == 1 else ""


def _words(name: str) -> str:
    """The same for "Núñez, Ana" and "ana nunez"."""
    return " ".join(sorted(map(plain, normalize("NFKD", name).replace(",", " ").split())))
