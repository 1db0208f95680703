"""Which column of a sheet has an exam's marks, and what the sheet says that they are out of."""

import re
from collections.abc import Container, Iterable

from regretlab.errors import RegretlabError
from regretlab.lms import canvas
from regretlab.lms.table import Table, plain, readings

WORDS = ("marks", "mark", "score", "grade", "points", "total", "result", "percentage", "percent")
_MOST = ("max points", "max score", "maximum grade", "maximum", "out of")
_PERCENT = re.compile(r"%|percent", re.IGNORECASE)
_TITLE = re.compile(
    r"""(?: (?:Quiz|Assignment):[ ] )? (?P<title>.*?) \s*
    (?: \( (?:[0-9]+|Real|Percentage) \)
      | \(? (?:/|\bout[ ]of|\bmax\.?) [ ]? (?P<most>[0-9.,]+) \)?
      | \( (?P<points>[0-9.,]+) [ ] (?:points|pts) \) )?""",
    re.IGNORECASE | re.VERBOSE,
)


class Columns:
    """`rows` are those below the header, without Canvas's row of the points possible."""

    def __init__(self, table: Table, people: Container[int]) -> None:
        self._table, rows = table, table.filled[1:]
        self._points = [row for row in rows if "pointspossible" in map(plain, row.texts)]
        self.rows = [row for row in rows if row not in self._points]
        titles = {i: own for i, own in enumerate(table.header) if plain(own) and i not in people}
        if self._points or {"id", "section"} <= set(map(plain, table.header)):
            # Canvas's other columns are totals, such as "Final Score".
            titles = {i: own for i, own in titles.items() if canvas.is_assignment(own)} or titles
        self._titles = titles

    def titled(self, title: str) -> int:
        same = [i for i, own in enumerate(self._table.header) if own == title]
        near = [
            i
            for i, own in self._titles.items()
            if plain(title) in map(plain, (own, _parts(own)["title"]))
        ]
        return self._one(same or near, f"is called {title!r}")

    def of_exam(self, name: str, others: Iterable[str]) -> int:
        """The one with its name; or else with a word such as "mark"; or else the only one."""
        subjects = {i: _subject(own) for i, own in self._titles.items()}
        within = re.compile(rf"{re.escape(_subject(name))}(?![0-9])")
        likely = [i for i, own in subjects.items() if not own or within.search(own)]
        tiers = [[i for i, own in subjects.items() if own == _subject(name)]]
        if set(subjects.values()).isdisjoint(map(_subject, others)):  # or a total is the course's
            tiers += [likely, list(subjects) if len(subjects) == 1 else []]
        found = next(
            filter(None, [*([i for i in t if self._has_marks(i)] for t in tiers), *tiers]), []
        )
        in_points = [i for i in found if not self.is_percent(i)]
        return self._one(in_points or found, f"has the marks of {name}")

    def is_percent(self, column: int) -> bool:
        return bool(_PERCENT.search(self._table.header[column]))

    def maximum(self, column: int) -> float | None:
        header, parts = self._table.header, _parts(self._table.header[column])
        named = [plain(prefix + each) for prefix in (header[column], "") for each in _MOST]
        beside = [i for each in named for i, own in enumerate(header) if plain(own) == each][:1]
        cells = [parts["most"], parts["points"], *(row.text(column) for row in self._points)]
        cells += [row.text(i) for i in beside for row in self.rows]
        stated = {min(readings(cell).values()) for cell in set(cells) if readings(cell)}
        if len(stated) > 1:
            raise RegretlabError(
                f"In {self._table.path.name}, marks are out of both {min(stated):g} and "
                f"{max(stated):g}. Put them all on one scale."
            )
        return stated.pop() if stated else None

    def _has_marks(self, column: int) -> bool:
        return any(readings(re.split("[/%]", row.text(column))[0]) for row in self.rows)

    def _one(self, found: list[int], what: str) -> int:
        if len(found) == 1:
            return found[0]
        offered = found or list(filter(self._has_marks, self._titles)) or self._titles
        titles = ", ".join(repr(self._table.header[i]) for i in offered)
        raise RegretlabError(
            f"Which column of {self._table.path.name} {what}? Name it with --column, out of: "
            f"{titles or 'none'}."
        )


def _subject(title: str) -> str:
    """What is left of "Quiz 1 score (out of 5)" is "quiz1"."""
    return re.sub("|".join(WORDS), "", plain(_parts(title)["title"]))


def _parts(title: str) -> dict[str, str]:
    match = _TITLE.fullmatch(title)
    assert match
    return match.groupdict("")
