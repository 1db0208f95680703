"""Whom each row of a list is about: by any id, or else by a name that is theirs alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize

from regretlab.errors import RegretlabError
from regretlab.lms.lists.titles import (
    CANVAS_ID,
    EITHER_ID,
    FIRST_NAME,
    FULL_NAME,
    LAST_NAME,
    STUDENT,
)
from regretlab.lms.tables.table import Row, Table, plain
from regretlab.record.people import People

_SHORT_NUMBER = re.compile(r"[0-9]{1,3}")  # as likely a mark, or the number of a row
_SAMPLE, _MOST_COLUMNS = 100, 12  # rows that tell what a column holds, and columns that are read
_Finder = Callable[[str], str | None]


class Naming:
    """`columns` are those that say who someone is: by their titles, unless they are `given`.

    `handles`, in lower case, and Canvas's `numbers` are those that the course may not know yet.
    """

    def __init__(
        self,
        table: Table,
        people: People,
        given: Sequence[int] = (),
        handles: Mapping[str, str] = {},
        numbers: Mapping[str, str] = {},
    ) -> None:
        self._people, self._handles, self._numbers = people, handles, numbers
        self._header, rows = table.header, table.filled[1:]
        self._sample = rows[:: len(rows) // _SAMPLE + 1]
        self._parts = [] if given else table.columns([*FIRST_NAME, *LAST_NAME])[:_MOST_COLUMNS]
        titled = [*given] or table.columns([*STUDENT, *FULL_NAME])
        self._cells = titled[:_MOST_COLUMNS]
        if not given and not any(map(self._share, self._cells)):
            others = (i for i in range(len(table.header)) if i not in [*titled, *self._parts])
            self._cells += [i for i in others if self._share(i, True) > 0.5][:_MOST_COLUMNS]
        shares = {column: self._share(column) for column in self._cells}
        best = max(shares.values(), default=0)
        # In a column of something else, such as the rows' numbers, a cell may be an id by chance.
        ids = [i for i in self._cells if shares[i] * 2 >= best > 0]
        self._finders = {i: self._finders_for(i) for i in ids}
        vague = set(table.columns([*EITHER_ID, *FULL_NAME])) - set(ids)
        self._labels = sorted(self._cells, key=vague.__contains__)
        self.columns = {*self._cells, *self._parts}
        if any(self._owner(table.header[i]) for i in ids if i not in titled):
            self.columns = set()  # what was taken for the header is a student's row

    def label(self, row: Row) -> str:
        """Empty if it names nobody."""
        ids = map(row.identifier, self._labels)
        cells = [*(each for each in ids if " " not in each), *self._spellings(row)]
        return next(filter(None, cells), "")

    def known(self, row: Row) -> str:
        """Empty unless it is clear whom the row names."""
        found = self._candidates(row)
        return min(found) if len(found) == 1 else ""

    def student(self, row: Row, unknown: Callable[[str], str] | None = None) -> str:
        """As `known`, but it says what is unclear. `unknown` is asked about a stranger."""
        if len(found := self._candidates(row)) > 1:
            raise RegretlabError(
                f"it could be {' or '.join(sorted(found))}. Give ids and a name that agree."
            )
        if found:
            return min(found)
        if not (label := self.label(row)):
            raise RegretlabError("it names no student. Fill in their id, or remove the row.")
        # Someone who is known later is known by an id, and never by a name.
        if unknown and " " not in label and label in map(row.identifier, self._cells):
            return unknown(label)
        return self._people.find(label, self._handles.values())

    def _candidates(self, row: Row) -> set[str]:
        ids = {i: text for i in self._finders if (text := row.identifier(i))}
        by_id = {student for i, text in ids.items() for student in self._owners(i, text)}
        namesakes = _namesakes(self._people)
        named = (namesakes.get(_words(each), set()) for each in self._spellings(row) if each)
        by_name = next(filter(None, named), set())
        if by_id:
            return by_id | by_name if by_id.isdisjoint(by_name) else by_id
        # A name does not overrule an id that nobody has.
        return by_name if all(_words(each) in namesakes for each in ids.values()) else set()

    def _spellings(self, row: Row) -> list[str]:
        parts = " ".join(filter(None, map(row.text, self._parts)))
        return [parts, *(row.text(i) for i in self._cells if not self._owner(row.identifier(i)))]

    def _share(self, column: int, untitled: bool = False) -> float:
        """Of its filled cells, those that are someone's id."""
        cells = [text for row in self._sample if (text := row.identifier(column))]
        known = [
            c for c in cells if self._owner(c) and not (untitled and _SHORT_NUMBER.fullmatch(c))
        ]
        return len(known) / (len(self._sample) if untitled else len(cells)) if known else 0

    def _finders_for(self, column: int) -> list[_Finder]:
        """One student's number in Canvas may be another's id, so the whole column decides."""
        title, both = plain(self._header[column]), [self._by_handle, self._by_number]
        if title not in map(plain, EITHER_ID):
            return [self._by_number] if title in map(plain, CANVAS_ID) else []
        counts = [sum(bool(find(row.identifier(column))) for row in self._sample) for find in both]
        return [find for find, count in zip(both, counts, strict=True) if count == max(counts)]

    def _owners(self, column: int, text: str) -> set[str]:
        found = {student for find in self._finders[column] if (student := find(text))}
        return found or set(filter(None, [self._owner(text)]))

    def _by_handle(self, text: str) -> str | None:
        student = self._handles.get(text.casefold()) or self._people.with_handle([text])
        return student and self._people.main(student)

    def _by_number(self, text: str) -> str | None:
        student = self._numbers.get(text) or self._people.in_canvas(text)
        return student and self._people.main(student)

    def _owner(self, text: str) -> str:
        if not (bare := text.removeprefix("#")):  # Brightspace puts that before an id
            return ""
        found = self._by_handle(text) or self._by_handle(bare) or self._by_number(bare)
        found = found or self._people.but_for_zeros([bare])
        return found if found and found not in self._people.removed else ""


@lru_cache(1)
def _namesakes(people: People) -> dict[str, set[str]]:
    found = defaultdict(set)
    for id_, student in people.students.items():
        found[_words(student.name)].add(id_)
    return dict(found)


def _words(name: str) -> str:
    """The same for "Núñez, Ana" and "ana nunez"."""
    return " ".join(sorted(map(plain, normalize("NFKD", name[:200]).replace(",", " ").split())))
