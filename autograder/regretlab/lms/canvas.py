"""Canvas's file names and its gradebook export."""

import math
import re
import unicodedata
from collections.abc import Container
from pathlib import PurePosixPath
from statistics import median

from regretlab.errors import RegretlabError
from regretlab.lms.people import Person, Upload
from regretlab.lms.sheet import Column, Sheet
from regretlab.lms.tables.table import Row, Table, plain
from regretlab.record.decisions import CANVAS

# What follows the name, which is in lower case. A typed answer has no attachment number.
_AFTER_NAME = re.compile(
    r"_(?=(?P<late>LATE_|late_)?(?P<id>[0-9]{1,20})_"
    r"(?:(?P<attachment>[0-9]{1,18})_(?P<file>.+)|(?P<page>(?:text|link)\.html))\Z)"
)
_ANONYMOUS = re.compile(r"(LATE_)?anon_[0-9A-Za-z]{5}_")
_ASSIGNMENT_TITLE = re.compile(r"(?P<title>.*) \((?P<id>[0-9]+)\)")
TEST_STUDENT = "Student, Test"  # the account behind Student View
TWO_PENALTIES = (
    "Canvas has a late policy too, and would take its penalty off marks that have ours already. "
    "Turn one off before you upload them: Canvas's is under Grades, Settings, Late Policies."
)
ONE_MARK_A_GROUP = (
    "In a group assignment Canvas gives one member's mark to all, unless it has \"Assign Grades to "
    'Each Student Individually". Tick that before you upload.'
)


def uploads(path: PurePosixPath) -> list[Upload]:
    """Each way to read the name: `bo_2_101_9_a.py` is user 2's 9_a.py, or user 101's a.py."""
    readings, end = list[Upload](), 0
    for match in [] if is_anonymous(path) else _AFTER_NAME.finditer(path.name):
        name = path.name[: match.start()]
        # Canvas keeps _12_ out of a name, so only its last part can be a number.
        if re.search("[A-Z]", name) or (readings and match.start() != end):
            break
        person, file = Person(match["id"], name), match["file"] or match["page"]
        number = int(match["attachment"] or 0)
        readings.append(Upload(CANVAS, person, file, bool(match["late"]), number))
        end = 0 if readings[1:] or match["late"] else match.end("id")
    return readings


def likeliest(entries: list[list[Upload]], users: Container[str]) -> list[Upload]:
    """For each entry, the reading with a known user, or else with numbers like the others'."""
    sure = [readings[0] for readings in entries if not readings[1:]]
    seen = {each.person for each in sure}
    usual = [median(sizes) for sizes in zip(*map(_magnitudes, sure), strict=True)]

    def doubt(upload: Upload) -> tuple[bool, bool, float]:
        distance = math.dist(_magnitudes(upload), usual) if sure else 0
        return upload.person not in seen, upload.person.id not in users, distance

    return [min(readings, key=doubt) for readings in entries]


def _magnitudes(upload: Upload) -> tuple[float, float]:
    return math.log1p(int(upload.person.id)), math.log1p(upload.attachment)


def is_anonymous(path: PurePosixPath) -> bool:
    return bool(_ANONYMOUS.match(path.name))


def is_gradebook(table: Table) -> bool:
    return bool({"student", "lastname"} & set(map(plain, table.header)))


def is_assignment(title: str) -> bool:
    return bool(_ASSIGNMENT_TITLE.fullmatch(title))


class CanvasGradebook(Sheet):
    """Canvas leaves these headers and "Points Possible" in English, whatever the language."""

    lms = CANVAS

    def __init__(self, table: Table) -> None:
        ids = table.column("ID")
        if ids is None:
            raise RegretlabError(
                f"{table.path.name} has no ID column. Export it from Canvas again."
            )
        names = [table.column(title) for title in ("Student", "LastName", "FirstName")]
        handles = [table.column(title) for title in ("SIS Login ID", "SIS User ID")]
        self._points = Row(0, [])
        entries = []
        table.end_after(lambda row: row.text(ids))
        for row in table.filled[1:]:
            name = ", ".join(filter(None, map(row.text, names)))
            if re.fullmatch("[0-9]+", user := row.identifier(ids)):
                row.put(ids, user)  # Canvas does not know 101.0
                entries.append((Person(user, name, tuple(map(row.identifier, handles))), row))
            elif plain(name) == "pointspossible":
                self._points = row
            elif name or row.text(ids):  # the "Manual Posting" row has neither
                problem = f"the ID of {name!r} is {row.text(ids)!r}, not a whole number."
                raise table.fault(row, f"{problem} Use the file as Canvas exported it.")
        super().__init__(table, entries)

    def column(self, assignment: str, title: str | None) -> Column:
        if found := self.find_column(title or assignment):
            return found
        raise self.no_column(title or assignment)

    def keep_only(self, columns: list[int]) -> None:
        """Canvas reads every assignment's column, and an old one would undo later changes."""
        titled = (i for i, each in enumerate(self.table.header) if is_assignment(each) or not each)
        self.table.drop_columns(set(titled) - set(columns))

    def no_column(self, title: str) -> RegretlabError:
        titles = [repr(each) for each in self.table.header if is_assignment(each)]
        return RegretlabError(
            f"{self.name} has no column called {title!r}. Name an assignment and "
            f"its --column, out of: {', '.join(titles or map(repr, self.table.header))}."
        )

    def columns_called(self, title: str) -> list[int]:
        """By the whole header, by its title, or by Canvas's number for the assignment."""
        header = list(enumerate(self.table.header))
        same = [i for i, each in header if each == title]
        return same or [i for i, each in header if plain(title) in _spellings(each)]

    def number_of(self, column: int) -> str:
        """Canvas's, for the assignment."""
        match = _ASSIGNMENT_TITLE.fullmatch(title := self.table.header[column])
        return match["id"] if match else title

    def find_column(self, title: str) -> Column | None:
        header, found = self.table.header, self.columns_called(title)
        if len(found) > 1:
            titles = " or ".join(repr(header[index]) for index in found)
            raise RegretlabError(f"{title} could be {titles}. Choose one with --column.")
        return Column(found[0], header[found[0]], self._points.text(found[0])) if found else None


def _spellings(header: str) -> set[str]:
    match = _ASSIGNMENT_TITLE.fullmatch(unicodedata.normalize("NFKC", header))
    return {plain(header), *(map(plain, match.groups()) if match else ())} - {""}
