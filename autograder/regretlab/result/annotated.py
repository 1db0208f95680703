"""The autograded notebook: the release, with the student's own cells and their marks put in.

The formgrader and nbgrader's feedback pass a Markdown cell's HTML through untouched. So a
student's Markdown is rendered here, and handed on as one block that no renderer parses again.
"""

import json
from collections import defaultdict
from typing import Any

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Slot
from regretkit.reading.matching import Matched
from regretkit.reading.pictures import Answer, figures
from regretlab import markdown
from regretlab.result.answers import Answers
from regretlab.result.record import ExerciseResult

Json = dict[str, Any]

_THEIRS = ("answer", "work", "written")
_FORMATTED = 5 * markdown.LONGEST  # characters in a notebook; the rest is shown as typed
# A blank line would end the block, and nbconvert searches to the end of the line from every "[".
_ENTITIES = {"\n": "&#10;", "\r": "&#10;", "[": "&#91;"}
# The maths is set already. MathJax must leave the rest alone: TeX can make links and load code.
_BLOCK = '<div class="tex2jax_ignore mathjax_ignore" style="contain: paint; overflow-x: auto">'


def annotated_notebook(
    released: Json, work: Answers, exercises: list[ExerciseResult], notes: list[str]
) -> bytes:
    """Only text and images come from the submission; all structure comes from the release."""
    prose = _Prose()
    written = [slot.name for slot in work.layout.having("written") if work.written[slot.name]]
    answers = {name: prose.block(work.answers[name]) for name in written}
    commented = {task.commented for task in work.layout.tasks}
    own, added = _sort_cells(work, prose)
    marks = {exercise.name: exercise for exercise in exercises}
    cells = [_code("# Notes from the grader", [_stream("\n".join(notes))])] if notes else []
    cells += added[None]
    for slot, original in zip(work.layout.slots, released["cells"], strict=True):
        cell = dict(original)
        if slot.role == "written" and slot.name in answers and slot.kind == "markdown":
            cell["source"] = answers[slot.name]
        elif slot.role in _THEIRS and slot.kind == "code" and slot in own:
            cell["source"] = own[slot].source
        if slot.role == "work" and slot.grade_id not in commented:
            cell["metadata"] = {}  # or the formgrader would offer a box that no task keeps
        if (slot.form or slot.role in ("check", "test")) and slot.name in marks:
            cell["outputs"] = _mark_outputs(marks[slot.name])
        elif slot.kind == "code" and slot in own:
            cell["outputs"] = _figure_outputs(own[slot], work)
        cells += [cell, *added[slot]]
    cells = [{"id": f"submitted-{number}", **cell} for number, cell in enumerate(cells)]
    return json.dumps({**released, "cells": cells, "nbformat_minor": 5}).encode()


class _Prose:
    """Renders one notebook's text, within a limit: this runs outside the sandbox."""

    def __init__(self) -> None:
        self._left = _FORMATTED

    def block(self, answer: Answer) -> str:
        self._left -= min(len(answer.text), markdown.LONGEST)
        render = markdown.render if self._left >= 0 else markdown.as_typed
        return as_block(render(answer.text, answer.pictures))


def as_block(html: str) -> str:
    """A Markdown cell's source that shows this HTML as it is."""
    block = str(html)
    for character, entity in _ENTITIES.items():  # str.translate takes seconds over a photo
        block = block.replace(character, entity)
    return f"{_BLOCK}{block}</div>"


def _sort_cells(
    work: Answers, prose: _Prose
) -> tuple[dict[Slot, Cell], dict[Slot | None, list[Json]]]:
    """The student's cell for each code slot, and their other cells by the slot above them."""
    in_answers = {
        c.number for slot in work.layout.having("written") for c in work.written[slot.name]
    }
    fitting = [(item.slot, item) for item in work.matched if item.slot and _fits(item, item.slot)]
    own = {slot: item.cell for slot, item in fitting}
    own |= {slot: item.cell for slot, item in fitting if item.defines}
    added: dict[Slot | None, list[Json]] = defaultdict(list)
    above = None
    for item in work.matched:
        cell, above = item.cell, item.slot or above
        in_slot = item.slot is not None and own.get(item.slot) is cell
        in_answer = cell.number in in_answers and above is not None and above.kind == "markdown"
        if in_slot or in_answer:
            continue
        if cell.kind == "code":
            if (outputs := _figure_outputs(cell, work)) or (item.edited and cell.source.strip()):
                source = f"# The student's cell {cell.number}\n{cell.source}"
                added[above].append(_code(source, outputs))
        elif item.edited and cell.source.strip():
            text = prose.block(work.shown([cell]))
            source = f"*The student's cell {cell.number}:*\n\n{text}"
            added[above].append({"cell_type": "markdown", "metadata": {}, "source": source})
    return own, added


def _fits(item: Matched, slot: Slot) -> bool:
    """An edited experiment is shown apart, so that a figure sits under the code that drew it."""
    return slot.kind == "code" and (slot.role in _THEIRS or not item.edited)


def _figure_outputs(cell: Cell, work: Answers) -> list[Json]:
    """A cell's saved pictures, each labelled; nothing else that it saved."""
    saved = {f"picture-{number}": uri for number, uri in enumerate(figures(cell), start=1)}
    shown = work.displayable(Answer(pictures=saved))
    outputs = [_stream(sentence) for sentence in shown.lost]
    for uri in shown.pictures.values():
        kind, _, content = uri.removeprefix("data:").partition(";base64,")
        picture = {"output_type": "display_data", "metadata": {}, "data": {kind: content}}
        outputs += [_stream("Figure as submitted, not rerun:"), picture]
    return outputs


def _mark_outputs(exercise: ExerciseResult) -> list[Json]:
    tests = [f"{'✓' if t.passed else '✗'} {t.title}" for t in exercise.tests if not t.public]
    # nbgrader reads partial credit from the repr of a built-in float.
    score = {"text/plain": repr(float(exercise.score or 0))}
    return [
        _stream("\n".join([exercise.message, *(tests if exercise.attempted else [])])),
        {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score},
    ]


def _code(source: str, outputs: list[Json]) -> Json:
    empty: Json = {"cell_type": "code", "metadata": {}, "execution_count": None}
    return {**empty, "source": source, "outputs": outputs}


def _stream(text: str) -> Json:
    return {"output_type": "stream", "name": "stdout", "text": text + "\n"}
