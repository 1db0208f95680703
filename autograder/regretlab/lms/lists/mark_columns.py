"""Which column of a sheet has an exam's marks, and what the sheet says that they are out of."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from math import isclose

from regretlab.errors import RegretlabError
from regretlab.lms import canvas
from regretlab.lms.lists.naming import Naming
from regretlab.lms.tables.numbers import readings
from regretlab.lms.tables.table import Row, Table, plain

_WORDS = re.compile("marks?|score|grade|points|total|result|percent(?:age)?|overall|exam")
_MOST = ("pointspossible", "maxpoints", "maxscore", "maximumgrade", "maximum", "outof")
_ONE_TITLE_EACH = "Give each column a title of its own, and each student a row of their own."
_PERCENT = re.compile(r"%|percent", re.IGNORECASE)
_TITLE = re.compile(
    r"""(?: (?:Quiz|Assignment):[ ] )? (?P<title>.*?) \s*
    (?: \( (?:Real|Percentage) \)
      | [(\[]? (?:/|\bout[ ]of|\bmax\.?) [ ]? (?P<most>[0-9.,]+) [)\]]?
      | [(\[] (?P<bracketed>[0-9.,]+) (?:[ ]points|[ ]pts|[ ]marks)? [)\]] )?""",
    re.IGNORECASE | re.VERBOSE,
)
_STARTS_A_FIGURE = re.compile(r"[\s.,]*\d").match
_ENOUGH_ROWS = 100  # to tell that a column is the sum of the others


class Columns:
    """`rows` are those below the header, without a second line of it or a row of the maximums."""

    def __init__(self, table: Table, who: Naming) -> None:
        self._name, self.header, rows = table.path.name, list(table.header), table.filled[1:]
        self._is_canvas = {"id", "section"} <= set(map(plain, self.header))
        self._points = [r for r in rows if _is_of_maximums(r) and not who.known(r)]
        lines = {row.line for row in self._points}
        self.rows = [r for r in rows if r.line not in lines and not table.repeats_header(r)]
        if self.rows and not self._is_canvas and _is_second_line(self.rows[0], who):
            below, above = self.rows.pop(0), ""
            for i, title in enumerate(self.header):  # a title over several columns is merged
                above = title or above
                self.header[i] = f"{above} {below.text(i)}".strip() if below.text(i) else title
        self._offered = [i for i in range(len(self.header)) if i not in who.columns]
        if self._is_canvas:  # its other columns are totals, such as "Final Score"
            graded = [i for i in self._offered if canvas.is_assignment(self.header[i])]
            self._offered = graded or self._offered

    def titled(self, title: str) -> int:
        same = [i for i, own in enumerate(self.header) if own == title]
        near = [i for i in self._offered if plain(title) in (plain(self.header[i]), self._bare(i))]
        if len(found := same or near) != 1:
            raise self._ask(f"has {len(found) or 'no'} columns called {title!r}")
        return found[0]

    def of_exam(self, name: str, others: Iterable[str]) -> int:
        """The one with its name; or else one such as "mark", if nothing else could be meant."""
        named = [i for i in self._offered if self._bare(i) == plain(name)]
        likely = [i for i in self._offered if _subject(self._bare(i)) in ("", _subject(name))]
        likely = [i for i in likely if self._bare(i)]
        found = [i for i in named if i in self._figures] or [
            i for i in likely if i in self._figures
        ]
        found = [i for i in found if not self.is_percent(i)] or found or named or likely
        has_others = not {self._bare(i) for i in self._figures}.isdisjoint(map(plain, others))
        if len(found) == 1 and (found[0] in named or not has_others and self._is_clear(found[0])):
            return found[0]
        raise self._ask(f"does not make clear which column has the marks of {name}")

    def is_percent(self, column: int) -> bool:
        return bool(_PERCENT.search(self.header[column]))

    def maximum(self, column: int) -> float | None:
        title, parts = self.header[column], _parts(self.header[column])
        named = [plain(prefix) + each for prefix in (title, "") for each in _MOST]
        beside = [i for each in named for i, own in enumerate(self.header) if plain(own) == each]
        cells = [parts["most"], "" if self._is_canvas else parts["bracketed"]]
        cells += [row.text(column) for row in self._points]
        cells += [row.text(i) for i in beside[:1] for row in self.rows]
        stated = {min(readings(cell).values()) for cell in set(cells) if readings(cell)}
        if len(stated) > 1:
            raise RegretlabError(
                f"In {self._name}, marks are out of both {min(stated):g} and {max(stated):g}. Put "
                "them all on one scale."
            )
        return stated.pop() if stated else None

    @cached_property
    def _figures(self) -> list[int]:
        """The columns that have any."""

        def has_figure(column: int) -> bool:
            cells = {row.raw(column) for row in self.rows}
            return any(_figure(each) is not None for each in filter(_STARTS_A_FIGURE, cells))

        return list(filter(has_figure, self._offered))

    def _is_clear(self, column: int) -> bool:
        """It is alone, or the sum of the rest, or the one whose maximum the sheet states."""
        rest = [i for i in self._figures if i != column and not self.is_percent(i)]
        rest = [i for i in rest if plain(self.header[i]) not in _MOST]
        if not rest or column not in self._figures:
            return True
        rows = self.rows[:: len(self.rows) // _ENOUGH_ROWS + 1]
        figures = ([_figure(row.text(i)) or 0 for i in (column, *rest)] for row in rows)
        if all(isclose(total, sum(parts), abs_tol=0.02) for total, *parts in figures):
            return True
        return bool(self.maximum(column)) and not any(_WORDS.search(self._bare(i)) for i in rest)

    def _bare(self, column: int) -> str:
        return plain(_parts(self.header[column])["title"])

    def _ask(self, problem: str) -> RegretlabError:
        own = (self.header[i] for i in self._figures or self._offered)
        titles = [repr(title) for title in own if title and self.header.count(title) == 1]
        remedy = f"Name it with --column, out of: {', '.join(titles)}."
        return RegretlabError(f"{self._name} {problem}. {remedy if titles else _ONE_TITLE_EACH}")


def _is_of_maximums(row: Row) -> bool:
    return any(plain(cell) in _MOST for cell in islice(filter(str.strip, row.cells), 5))


def _is_second_line(row: Row, who: Naming) -> bool:
    return not who.label(row) and not any(map(readings, row.texts)) and len(row.texts) > 1


def _figure(cell: str) -> float | None:
    return min(readings(re.sub(r"/[^/]*$|%$", "", cell)).values(), default=None)


def _subject(title: str) -> str:
    """What is left of "Quiz 1 score" is "quiz1"."""
    return _WORDS.sub("", plain(title))


def _parts(title: str) -> dict[str, str]:
    match = _TITLE.fullmatch(title)
    assert match
    return match.groupdict("")
