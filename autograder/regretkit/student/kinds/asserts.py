"""A test cell of an ordinary nbgrader assignment. A student checks it by running it."""

from collections import Counter

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.matching import Matched
from regretkit.student.kinds import BaseKind


class Kind(BaseKind):
    def find(self, layout: Layout, matched: list[Matched]) -> dict[str, list[Cell]]:
        """The student's code since the last test cell. Tests in a row share it."""
        found, own, is_tested = {}, list[Cell](), False
        has_begun = not layout.having("work")  # a header may ask for the student's name
        for item in with_every_test(layout, matched):
            role = item.slot.role if item.slot else ""
            if role == "test" and item.slot:
                found[item.slot.name], is_tested = list(own), True
                continue
            if role in ("work", "written") and is_tested and is_code(item):
                own, is_tested = [], False
            has_begun |= role in ("work", "written") or (not role and item.cell.kind == "code")
            if has_begun and item.edited and is_code(item) and item.cell.source.strip():
                own.append(item.cell)
        return found


def is_code(item: Matched) -> bool:
    """An answer's cell runs as code, though it was saved as text."""
    is_for_code = item.slot and item.slot.role in ("work", "test") and item.slot.kind == "code"
    return item.cell.kind == "code" or bool(is_for_code)


def with_every_test(layout: Layout, matched: list[Matched]) -> list[Matched]:
    """The student's cells, with each test cell once. One that they deleted is put back."""
    copies = Counter(layout.slots)
    place = {slot: at for at, slot in enumerate(layout.slots) if copies[slot] == 1}
    last = {item.slot: item for item in matched if item.slot and item.slot.role == "test"}
    items = [
        Matched(item.cell, None, []) if last.get(item.slot, item) is not item else item  # type: ignore[arg-type]
        for item in matched
    ]
    for slot in (slot for slot in layout.having("test") if slot not in last):
        places = [place.get(item.slot, -1) if item.slot else -1 for item in items]
        above = max((n for n, at in enumerate(places) if 0 <= at < place[slot]), default=-1)
        below = (n for n, at in enumerate(places) if n > above and at > place[slot])
        cell = Cell(0, slot.kind, slot.source, slot.id, slot.grade_id)
        items.insert(next(below, len(items)), Matched(cell, slot, []))
    return items
