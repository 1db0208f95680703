"""The instructor's list of groups: a row for each student, or for each group."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from regretlab.errors import RegretlabError
from regretlab.lms.grouping import MAX_MEMBERS, require_small
from regretlab.lms.lists.listing import Listing
from regretlab.lms.lists.naming import Naming
from regretlab.lms.lists.titles import ALL_GROUPS, FULL_NAME, GROUP, STUDENT
from regretlab.lms.tables.table import Row, Table, plain
from regretlab.plurals import some
from regretlab.record.counting import NO_REAL_GROUP
from regretlab.record.standing import Record

# "Student 2", "Partner's email": the same word and number are the same member.
_MEMBER = re.compile(
    r"(student|member(?!s)|partner|teammate|(?:team|group)?lead)(?:([a-e])$|\D*([0-9]*)\D*)"
)
_REMARK = re.compile(r"^[*(]|:")
_DITTO = ('"', "''", "”", "〃", "ditto")
_MEMBER_TITLES = ("members", "partner", "student 1", "student 2", "member 1", "member 2")
# What people and failed look-ups write for those who work alone. They must not share a mark.
_NOBODY: tuple[str, ...] = (
    "",
    "-",
    "–",
    "—",
    "none",
    "n/a",
    "#n/a",
    "na",
    "nan",
    "null",
    "#ref!",
    "#value!",
)
_NOBODY += ("no group", "keine gruppe", "aucun groupe", "sin grupo")  # in Moodle's overview


def read_groups(record: Record, assignment: str, path: Path, notes: list[str]) -> dict[str, str]:
    """Each student's group, and that of each folder that holds a group's work."""
    listing = Listing(path, notes, (*GROUP, *_MEMBER_TITLES), record[assignment])
    folders = {owner for owner, account in record[assignment].accounts.items() if account.group}
    reader = _Reader(record, listing, {each.casefold(): each for each in folders}, notes)
    groups: dict[str, str] = {}
    for row, group, members in reader.entries():
        listing.table.require_a_class(len(groups))
        for student in members:
            if groups.setdefault(student, group) != group:
                problem = f"{student} is in {groups[student]!r} too. Keep one."
                raise listing.table.fault(row, problem)
    if len(groups) == len({*groups.values()}) > 1 and reader.may_be_merged:
        raise RegretlabError(
            f"No group in {path.name} has two members. If cells are merged, give each student a "
            "row with their group. For no groups, give --clear."
        )
    if vague := sorted({*groups.values()} & NO_REAL_GROUP):
        notes.append(
            f"Those in {vague[0]!r} wait if their work differs. If they work alone, leave it blank."
        )
    for folder in sorted(folders - groups.keys()):  # a group's work goes with most of it
        former = record[assignment].members(folder)
        votes = Counter(groups[each] for each in former if each in groups)
        if most := [group for group, count in votes.items() if count > len(former) / 2]:
            groups[folder] = most[0]
        else:
            notes.append(f"The work in submitted/{folder} is in no group. List it as a member.")
    require_small(groups)
    sizes = Counter(groups.values())
    if alone := [f"{student} ({group})" for student, group in groups.items() if sizes[group] == 1]:
        notes.append(f"Alone in their group: {some(alone)}. Is a group's name mistyped?")
    return groups


class _Reader:
    def __init__(
        self, record: Record, listing: Listing, folders: dict[str, str], notes: list[str]
    ) -> None:
        self._people, self._listing, self._table = record.people, listing, listing.table
        self._folders, self._notes = folders, notes
        self.may_be_merged = (
            any(not self._group(row) for row in listing.rows) or "" in self._table.header
        )

    def entries(self) -> Iterator[tuple[Row, str, list[str]]]:
        """Each row that names a group, with that and its members."""
        places = self._places()
        if (together := self._table.column("members")) is not None and not places:
            places = self._spread(together)
        if len(places) > 1:
            return self._by_group([self._naming(each) for each in places])
        return self._by_student(self._naming([]))

    def _by_student(self, who: Naming) -> Iterator[tuple[Row, str, list[str]]]:
        listing = self._listing
        listing.require_students(who)
        listing.require(GROUP)
        self._refuse_several()
        self._refuse_two_meanings()
        for row in listing.rows:
            if group := self._group(row):
                yield row, group, [self._student(who, row)]

    def _by_group(self, places: list[Naming]) -> Iterator[tuple[Row, str, list[str]]]:
        first_lines: dict[frozenset[str], int] = {}  # partners may each have a row
        for row in self._listing.rows:
            named = [
                who for who in places if who.known(row) or who.label(row).lower() not in _NOBODY
            ]
            if len(named) == 1 and not named[0].known(row) and _REMARK.search(named[0].label(row)):
                self._notes.append(f"Line {row.line} names no student, and was left out.")
                continue
            members = [self._student(who, row) for who in named]
            line = first_lines.setdefault(frozenset(members), row.line)
            yield row, self._group(row) or f"line {line}", members

    def _places(self) -> list[list[int]]:
        """The columns of each member of a group."""
        places = defaultdict(list)
        for column, title in enumerate(self._table.header):
            if match := _MEMBER.fullmatch(plain(title)):
                places[match[1], match[2] or match[3]].append(column)
        if len(places) > MAX_MEMBERS:
            raise RegretlabError(
                f"{self._table.path.name} is above the limit of {MAX_MEMBERS} members in a row. "
                "Give each student a row, with their group."
            )
        if places.keys() & {("partner", ""), ("partner", "1"), ("teammate", ""), ("teammate", "1")}:
            places["student", ""] = self._table.columns([*STUDENT, *FULL_NAME])
        return list(filter(None, places.values()))

    def _spread(self, column: int) -> list[list[int]]:
        """Give a column of its own to each of the members that share a cell."""
        table, start = self._table, len(self._table.header)
        texts = [row.raw(column) for row in self._listing.rows]
        comma = "" if any(";" in text for text in texts) else ","  # or it is in "Núñez, Ana"
        cells = [re.split(rf"[;&/\n{comma}]| and ", text) for text in texts]
        if (width := max(2, *map(len, cells))) > MAX_MEMBERS:
            raise RegretlabError(f"{table.path.name}: give each member of so large a group a row.")
        header = Row(table.filled[0].line, table.header + ["member"] * width)
        for row, members in zip(self._listing.rows, cells, strict=True):
            row.cells[start:] = [""] * (start - len(row.cells)) + members
        self._table = Table(table.path, [header, *self._listing.rows])
        return [[start + place] for place in range(width)]

    def _naming(self, columns: list[int]) -> Naming:
        return Naming(self._table, self._people, columns, self._folders)

    def _student(self, who: Naming, row: Row) -> str:
        with self._table.at(row):
            return who.student(row, lambda name: self._people.expect(name, self._notes))

    def _group(self, row: Row) -> str:
        group = unicodedata.normalize("NFKC", self._listing.cell(row, GROUP)[:300]).casefold()
        if group in _DITTO:
            raise self._table.fault(row, "its group is a ditto mark. Write the group's name.")
        return "" if group in _NOBODY else re.sub(r"[.,]0+$", "", group)

    def _refuse_several(self) -> None:
        """Moodle's list of participants has all of a student's groups, of any assignment."""
        cells = {self._listing.cell(row, ALL_GROUPS): row for row in reversed(self._listing.rows)}
        uses = Counter(part for cell in cells for part in set(cell.split(", ")))
        for cell, row in reversed(cells.items()):
            if ", " in cell and any(uses[part] > 1 for part in cell.split(", ")):
                raise self._table.fault(
                    row, f"they are in several groups: {cell}. Keep the one for this assignment."
                )

    def _refuse_two_meanings(self) -> None:
        """A tutorial's group beside a project's, or each section's own group 1."""
        table, rows = self._table, [row for row in self._listing.rows if self._group(row)]
        columns = [i for i in self._listing.columns(GROUP) if any(row.text(i) for row in rows)]
        kinds = {len({row.text(i).casefold() for row in rows}) for i in columns}
        if len(kinds) > 1:
            titles = " and ".join(repr(table.header[i]) for i in columns)
            raise RegretlabError(f"{table.path.name} has groups under {titles}. Keep one column.")
        sizes = Counter((self._group(row), self._listing.cell(row, ("section",))) for row in rows)
        spans = Counter(group for (group, _), size in sizes.items() if size > 1)
        if 2 * sum(count > 1 for count in spans.values()) >= len(spans) > 0:
            raise RegretlabError(
                f"In {table.path.name}, several sections have groups of the same names. Give each "
                "group a name of its own; or remove the sections, if they work together."
            )
