"""Work out which released cell each of a student's cells is, with or without metadata."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import dropwhile, pairwise, takewhile

from regretkit.reading.assigned import LONGEST, assigns
from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout, Slot

_DEFINITION = re.compile(r"^(?:def +(\w+) *\(|class +(\w+) *[(:]|(\w+) *= *lambda\b)", re.MULTILINE)
_FIXED = ("provided", "check", "test", "task")  # the roles of cells that are not for editing
_PLACEHOLDER = re.compile(r"[.…?*_#]{0,9}(?:todo[.!:*_]{0,5})?", re.IGNORECASE)
_UNFILLED = re.compile(r"todo|…|\.{3}|\?", re.IGNORECASE)
_PART_LABELS = re.compile(
    r"[*_#-]{0,5}(?:part)?\(?a[).:*]{1,5}(?:[*_#-]{0,5}(?:part)?\(?[b-h][).:*]{1,5}){1,7}", re.I
)


@dataclass
class Matched:
    """A student's cell. `slot` is None if they added it; `defines` lists its exercises.

    `earlier` is the slot's wording in an earlier release, if that is what the cell holds.
    """

    cell: Cell
    slot: Slot | None
    defines: list[str]
    earlier: str = ""

    @property
    def edited(self) -> bool:
        return self.slot is None or not _same_text(self.cell.source, self.released)

    @property
    def released(self) -> str:
        return self.earlier or (self.slot.source if self.slot else "")


def match_cells(layout: Layout, cells: list[Cell], earlier: Iterable[Slot] = ()) -> list[Matched]:
    """Identify cells by the function they define, then by id, then by text or position."""
    answers = {slot.name: slot for slot in layout.having("answer")}
    by_grade_id = {slot.grade_id: slot for slot in layout.slots if slot.grade_id}
    by_id = {slot.id: slot for slot in layout.slots if slot.id}
    by_text, as_released = _by_text(layout)
    reworded = {squeezed(old.source): old for old in earlier if old.role in _FIXED}
    matched: list[Matched] = []
    for cell in cells:
        alike = as_released.get(cell.source) or by_text.get(squeezed(cell.source))
        own = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        unedited = _one_of(layout, alike, own, matched) if alike else None
        if unedited and unedited.role not in ("answer", "work"):
            matched.append(Matched(cell, unedited, []))
            continue
        if reworded and not unedited and (old := reworded.get(squeezed(cell.source))):
            now = by_id.get(old.id) or by_grade_id.get(old.grade_id)
            if now and now.role == old.role:
                matched.append(Matched(cell, now, [], old.source))
                continue
            if cell.kind != "code":  # text that has since been taken out
                continue
        slot = own or unedited
        defines = [name for name in definitions(cell.source) if name in answers]
        if defines and cell.kind == "code":
            slot = answers[defines[0]]
        matched.append(Matched(cell, slot, defines))
    _match_answers_saved_as_text(answers, matched)
    _match_written_answers(layout, matched)
    return matched


def _by_text(layout: Layout) -> tuple[dict[str, list[Slot]], dict[str, list[Slot]]]:
    """The slots that each text could be: without its spacing, and with it."""
    by_text: dict[str, list[Slot]] = {}
    slots = [slot for slot in layout.slots if slot.role != "written"]
    for slot in slots:
        by_text.setdefault(_released_text(slot.source), []).append(slot)
    return by_text, {slot.source: by_text[_released_text(slot.source)] for slot in slots}


def _one_of(
    layout: Layout, alike: list[Slot], own: Slot | None, above: list[Matched]
) -> Slot | None:
    """Many cells of a plain assignment read the same, such as stubs and wholly hidden tests."""
    if own and (own in alike or own.role in ("work", "test", "written") and own.kind == "code"):
        return own if own in alike else None
    if not alike[0].source.strip():  # an empty cell says nothing of how far down it is
        return None
    last = next((item.slot for item in reversed(above) if item.slot and item.slot.grade_id), None)
    below = layout.slots[layout.slots.index(last) + 1 :] if last and alike[1:] else alike
    return next((slot for slot in below if slot in alike), alike[-1])


def definitions(source: str) -> list[str]:
    """The functions and classes defined at a text's left margin, even if it is not Python."""
    return list(dict.fromkeys("".join(groups) for groups in _DEFINITION.findall(source)))


def written_answers(
    layout: Layout, matched: list[Matched], only: Collection[str] | None = None
) -> dict[str, list[Cell]]:
    """Each written question's non-blank cells: its own, and text added straight above or below.

    Failing those, it is the question's cell if that has grown: the two cells were merged, or the
    answer was typed in the wrong one.
    """
    wanted = [slot for slot in layout.having("written") if only is None or slot.name in only]
    answers: dict[str, list[Cell]] = {slot.name: [] for slot in wanted}
    asked_by = {above: slot for above, slot in _questions(layout) if above.role == "provided"}
    current = None
    for item in matched:
        if item.slot:
            current = item.slot if item.slot.role == "written" else asked_by.get(item.slot)
        belongs = item.slot is current if item.slot else item.cell.kind != "code"
        if current and belongs and current.name in answers and not _is_blank(item.cell, current):
            answers[current.name].append(item.cell)
    code = [item for item in matched if item.cell.kind == "code"]
    for slot in (
        slot for slot in wanted if slot.form
    ):  # a variable is the answer wherever it is set
        named = [i.cell for i in code if slot.name in i.cell.source and i.slot is not slot]
        others = [c for c in named if assigns(c.source, slot.name) and not _is_blank(c, slot)]
        cells = {cell.number: cell for cell in (*answers[slot.name], *others)}
        answers[slot.name] = [cells[number] for number in sorted(cells)]
    for question, slot in _questions(layout):
        if answers.get(slot.name) == []:
            answers[slot.name] = [
                item.cell
                for item in matched
                if item.slot is question and item.edited
                if _has_grown(item.cell.source, question, slot)
            ]
    return answers | {slot.name: _below(slot, matched) for slot in layout.having("task")}


def _below(task: Slot, matched: list[Matched]) -> list[Cell]:
    """What the student wrote from the task's cell down to the next that has points."""

    def goes_on(item: Matched) -> bool:
        return not item.slot or item.slot is task or item.slot.role in ("provided", "work")

    part = takewhile(goes_on, dropwhile(lambda item: item.slot is not task, matched))
    return [item.cell for item in part if item.edited and item.cell.source.strip()]


def repairs(layout: Layout, matched: list[Matched]) -> list[str]:
    """A note for each way in which the notebook's structure had to be repaired."""
    notes = []
    if any(item.slot and item.slot.grade_id and not item.cell.grade_id for item in matched):
        notes.append("Some cells have no nbgrader metadata, so they were identified by content.")
    copies = Counter(name for item in matched if item.cell.kind == "code" for name in item.defines)
    notes += [
        f"{name} is defined in {count} cells. The last definition counts, as in Run All."
        for name, count in copies.items()
        if count > 1
    ]
    intact = {item.slot for item in matched if item.slot and not item.edited}
    if changed := [slot.name for slot in layout.having("check") if slot not in intact]:
        names = ", ".join(changed)
        notes.append(f"The check cell is missing or edited for {names}. That changes no mark.")
    position = {slot: index for index, slot in enumerate(layout.slots)}
    order = [position[item.slot] for item in matched if item.slot and item.slot.role == "answer"]
    if order != sorted(order):
        notes.append("The answer cells are not in the released order. They ran in yours.")
    grown = {item.cell.number for item in matched if item.slot and item.slot.role == "provided"}
    notes += [
        f"The answer to {name} was found in the question's own cell."
        for name, cells in written_answers(layout, matched).items()
        if cells and cells[0].number in grown
    ]
    return notes


def _match_answers_saved_as_text(answers: dict[str, Slot], matched: list[Matched]) -> None:
    """Text that defines an exercise is its answer, unless a code cell is: then it only quotes."""
    texts = [item for item in matched if item.defines and item.cell.kind != "code"]
    if not texts:
        return
    coded = {
        n for item in matched if item.cell.kind == "code" and item.edited for n in item.defines
    }
    for item in texts:
        slot = item.slot
        shown = definitions(slot.source) if slot and slot.role != "answer" else []
        item.defines = [name for name in item.defines if name not in coded and name not in shown]
        if slot and slot.role == "written":
            item.defines = []
        elif item.defines:
            item.slot = answers[item.defines[0]]


def _match_written_answers(layout: Layout, matched: list[Matched]) -> None:
    """Give a written answer that lost its ids the first added text below its question."""
    taken = {item.slot for item in matched}
    lost = {_heading(question): question for question, _ in _questions(layout)}
    lost = {heading: slot for heading, slot in lost.items() if heading and slot not in taken}
    for item in matched if lost else []:
        if item.slot is None and item.cell.kind != "code":
            item.slot = lost.pop(_heading(item.cell), None)
    for question, slot in _questions(layout):
        if slot in taken:
            continue
        asked_at = [index for index, item in enumerate(matched) if item.slot is question]
        for item in matched[asked_at[-1] + 1 :] if asked_at else []:
            if item.slot is not None:
                break
            if item.cell.kind != "code":
                item.slot = slot
                break


def _questions(layout: Layout) -> list[tuple[Slot, Slot]]:
    """Each written answer's cell, after the cell that asks for it."""
    return [pair for pair in pairwise(layout.slots) if pair[1].role == "written"]


def _is_blank(cell: Cell, stub: Slot) -> bool:
    """Also if all that was added is the labels of its parts. One alone could be a choice."""
    text, released = squeezed(cell.source), _released_text(stub.source)
    if cell.stored.get("attachments") and "attachment:" not in released:
        return False
    if stub.form and _is_untouched(cell.source, stub):
        return True
    rest = text.replace(released, "") if released else text
    is_skeleton = rest != text or "\n" in cell.source.strip()
    labels = _UNFILLED.sub("", rest)
    return bool(_PLACEHOLDER.fullmatch(rest) or is_skeleton and _PART_LABELS.fullmatch(labels))


def _is_untouched(source: str, stub: Slot) -> bool:
    """Whether it has only lines of the stub, with or without their comments, or no value."""
    lines = _lines_of_no_answer(stub.name, stub.source)
    parts = (part for line in source[:LONGEST].split("\n") for part in line.split("#"))
    return len(source) <= LONGEST and all(squeezed(part) in lines for part in parts if part.strip())


@cache
def _lines_of_no_answer(name: str, stub: str) -> set[str]:
    lines = {squeezed(part) for line in stub.split("\n") for part in (line, *line.split("#"))}
    return lines | {f"{name}={nothing}" for nothing in ("", "...", "None", '""', "''", "[]")}


def _has_grown(text: str, question: Slot, answer: Slot) -> bool:
    if question.role != "provided":
        return False
    unanswered = squeezed(text).removesuffix(squeezed(answer.source))
    return len(unanswered) > len(squeezed(question.source))


def _heading(cell: Cell | Slot) -> str:
    return squeezed(cell.source.lstrip().partition("\n")[0])


def _same_text(text: str, released: str) -> bool:
    return text == released or squeezed(text) == _released_text(released)


def squeezed(text: str) -> str:
    return "".join(text.split())


_released_text = cache(squeezed)  # the same for the whole class
