"""Work follows its tasks, though the masters were joined or split after it was handed in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretkit.reading.copies import Found, choose
from regretkit.reading.layout import Layout, Slot
from regretkit.reading.matching import Matched, match_cells


def tasks_in(matched: list[Matched]) -> set[str]:
    slots = (item.slot for item in matched if item.slot)
    return {slot.name for slot in slots if slot.role in ("answer", "written")}


def choose_parts(
    name: str, copies: list[Found], strays: list[Found], notes: list[str]
) -> list[Found]:
    """The notebooks that hold one master's tasks. Those that share a task are rival copies.

    `strays` are more like another master, or like none. One counts only where no copy has work.
    """
    worked_on = {task for copy in copies if copy.work for task in tasks_in(copy.matched)}
    left = copies + [stray for stray in strays if worked_on.isdisjoint(tasks_in(stray.matched))]
    parts = []
    while left:
        most = max((tasks_in(each.matched) for each in left), key=len)
        apart = [each for each in left if (own := tasks_in(each.matched)) and most.isdisjoint(own)]
        parts.append(choose(name, [each for each in left if each not in apart], notes))
        left = apart
    return parts


def put_together(layout: Layout, parts: list[Found], others: Sequence[Slot]) -> Found:
    """As one notebook. `others` are the cells of earlier releases, and of the other masters."""
    matched = parts[0].matched
    if len(parts) > 1:
        place = {slot.name: index for index, slot in reversed(list(enumerate(layout.slots)))}
        parts = sorted(parts, key=lambda part: sorted(place[t] for t in tasks_in(part.matched)))
        cells = (item.cell for part in parts for item in part.matched)
        numbered = [replace(cell, number=number) for number, cell in enumerate(cells, start=1)]
        matched = match_cells(layout, numbered, others)
    elsewhere = {slot.grade_id for slot in others if slot.role == "written"}
    dropped = {slot.grade_id for slot in others if slot.form}
    matched = [item for item in matched if item.slot or item.cell.grade_id not in dropped]
    return Found(parts[0].path, list(_without_answers_to(elsewhere, matched)))


def _without_answers_to(questions: set[str], matched: list[Matched]) -> Iterator[Matched]:
    """The answer to a question that has moved or gone would be read as more of the one above."""
    inside = False
    for item in matched:
        inside = not item.slot and (inside or item.cell.grade_id in questions)
        if not inside or item.cell.kind == "code":
            yield item
