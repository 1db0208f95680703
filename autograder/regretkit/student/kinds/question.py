"""What short questions and proofs share: the answer is a variable, and is read from its text.

The server reads it with this same code, so `check()` can promise how it will be read.
"""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from regretkit.reading.assigned import LONGEST, assignments, assigns
from regretkit.reading.layout import Slot, assignment_folder, handout_layouts
from regretkit.reading.matching import squeezed
from regretkit.student.checkup import Checkup, Saved
from regretkit.student.history import cells_run
from regretkit.student.kinds import BaseKind
from regretkit.student.public import Report
from regretkit.theory.language import Unclear
from regretkit.theory.trials import PUBLIC_SEED

Form = dict[str, Any]
NOT_ANSWERED = "not answered yet."
_NOT_TOLD = "Whether it is right, only the server can tell."


@dataclass
class Typed:
    text: str  # the answer
    above: list[tuple[str, str | None]]  # what else its cell has set by then


@dataclass
class Reading:
    value: Any
    said: str  # in plain text; it follows the task's name
    typeset: str  # the answer, in Markdown
    ticks: str = ""  # what stands for that in plain text, if `said` does not
    is_wrong: bool = False  # as far as can be told with no key
    typed: str = ""


class Question(BaseKind):
    has_key = True

    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        """Raises Unclear."""
        raise NotImplementedError

    def reading(self, slot: Slot, sources: Iterable[str], seed: str = PUBLIC_SEED) -> Reading:
        """Raises Unclear if these cells give it no value, or disagree."""
        given = [_typed_in(source, slot.name) for source in sources if assigns(source, slot.name)]
        texts = {squeezed(each.text) for each in given} - {""}
        if not texts:
            raise Unclear(f"No line gives it a value. Write one that starts `{slot.name} =`.")
        if len(texts) > 1:
            raise Unclear("Two cells give it different values. Keep one.")
        typed = next(each for each in reversed(given) if each.text)
        return replace(self.read(json.loads(slot.form), typed, seed), typed=texts.pop())

    def check(self, task: str, answer: Any) -> None:
        slots = (slot for one in handout_layouts(assignment_folder()) for slot in one.questions)
        if not (slot := next((slot for slot in slots if slot.name == task), None)):
            print(f"{task}: has no check until the assignment is built.")
            return
        as_it_is = f"{task} = {answer if isinstance(answer, float) else repr(answer)}"
        sources = [as_it_is, *cells_run()]
        last = [source for source in sources if assigns(source, task)][-1]
        # An example has no points, and comes filled in.
        blank = ("", dict(assignments(slot.source))[task]) if slot.points else ("",)
        if dict(assignments(last[:LONGEST])).get(task) in blank:
            print(f"{task}: {NOT_ANSWERED}")
            return
        try:
            reading = self.reading(slot, [last])
        except Unclear as problem:
            is_a_number = isinstance(answer, (int, float)) and self.name == "number"
            advice = f" Here it has the value {answer:.6g}, so write that." if is_a_number else ""
            print(f"{task}: {cannot_be_read(problem)}{advice}")
            return
        said = f"{reading.said} {_NOT_TOLD}" if self.has_key else reading.said
        _show(f"{reading.ticks}\n{task}: {said}".strip(), f"{reading.typeset}\n\n`{task}`: {said}")

    def check_saved(self, saved: Saved, checkup: Checkup) -> None:
        for name, cells in self.find(saved.layout, saved.notebook.matched).items():
            if not ((slot := saved.layout.slot_of(name)).form and slot.points):
                continue
            checkup.questions.append(name)
            checkup.reports[name] = report = Report([], [], NOT_ANSWERED, bool(cells))
            try:
                if cells:
                    reading = self.reading(slot, (cell.source for cell in cells))
                    report.message = reading.said if reading.is_wrong else ""
                    report.notes = reading.said
            except Unclear as problem:
                report.message = cannot_be_read(problem)


def _typed_in(source: str, name: str) -> Typed:
    """The last value that a cell gives it."""
    if len(source) > LONGEST:
        raise Unclear(f"Its cell is too long: the limit is {LONGEST:,} characters.")
    found = assignments(source)
    at = max((at for at, (each, _) in enumerate(found) if each == name), default=None)
    if at is None or (text := found[at][1]) is None:
        raise Unclear("Code changes it, and the server runs none. Set it in one plain line.")
    return Typed(text, found[:at])


def cannot_be_read(problem: Unclear) -> str:
    return f"it can't be read. {problem}"


def _show(plain: str, markdown: str) -> None:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell and hasattr(shell, "kernel"):
        shell.display_pub.publish({"text/plain": plain, "text/markdown": markdown})
    else:
        print(plain)
