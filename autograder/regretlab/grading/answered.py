"""Mark one answer to a short question or a proof, and see whether a person must look at it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from regretkit.reading.assigned import assigns
from regretkit.reading.cells import Cell
from regretkit.reading.layout import Slot
from regretkit.reading.matching import squeezed
from regretkit.student.kinds.question import Question as Reader
from regretkit.student.kinds.question import Reading, cannot_be_read
from regretkit.theory.language import Unclear
from regretkit.theory.trials import PUBLIC_SEED
from regretlab.files import digest
from regretlab.questions.posed import Posed
from regretlab.result.answers import Answers
from regretlab.result.record import ExerciseResult, Result, Review, TestResult

_FETCH_AGAIN = "This question differs from the one that is released now. Fetch it again."
_WORDS_BESIDE = "It loses marks, and the words beside it may change the answer."


@dataclass
class Verdict:
    share: float
    told: str = ""  # to the student, in Markdown
    gist: str = ""  # what is wrong, in words that all who went wrong in that way share
    doubt: str = ""  # why a person must decide


Judge = Callable[[Posed, Any, str], Verdict]


class Answered:
    def __init__(self, posed: Posed, slot: Slot, work: Answers) -> None:
        self._posed, self._slot, self._work = posed, slot, work
        self._cells, self._shown = work.cells[slot.name], work.answers[slot.name]
        # The master, handed in as a trial, earns full marks.
        self._is_the_master = any(cell.source == posed.source for cell in self._cells)

    def mark(self, reader: Reader, judge: Judge, seed: str | None, into: Result) -> None:
        """With no seed, it says only what `check()` would."""
        name, notebook = self._slot.name, self._work.layout.name
        own = ExerciseResult.not_submitted(name, self._slot.points, notebook)
        if self._work.matched:
            own.attempted, own.message = bool(self._cells), f"{name}: not answered."
        if own.attempted and (doubt := self._judged(reader, judge, seed, own)):
            into.review.append(Review(name, doubt, notebook))
        into.exercises.append(own)

    def _judged(self, reader: Reader, judge: Judge, seed: str | None, own: ExerciseResult) -> str:
        """Returns why a person must decide, if they must."""
        posed, sources = self._posed, [cell.source for cell in self._cells]
        sources = [posed.cell(posed.right[0])] if self._is_the_master else sources
        try:
            reading = reader.reading(self._slot, sources, seed or PUBLIC_SEED)
        except Unclear as problem:
            own.message = f"{own.name}: {cannot_be_read(problem)}"
            return own.told
        own.message, own.typeset = f"{own.name}: {reading.said}", reading.typeset
        if not reader.has_key:
            own.tests = [TestResult("It proves the goal.", True, not reading.is_wrong)]
        # A person's mark is for what was typed, and for any words beside it.
        beside = "".join(cell.source for cell in self._cells if self._is_beside(cell))
        self._shown.original = digest([(reading.typed, beside.encode())])[:24]
        if seed is None:
            own.message += f" {_FETCH_AGAIN}" * (self._other_wording() is not None)
            return "" if reader.has_key else judge(posed, reading.value, PUBLIC_SEED).doubt
        verdict = judge(posed, reading.value, seed)
        is_right = verdict.share == 1
        told = f"That is right. {posed.why}" if is_right and reader.has_key else verdict.told
        own.score, own.mistake = round(verdict.share * own.max_score, 6), verdict.gist
        own.message = f"{own.message}\n\n{told}".strip()
        own.reworded = self._may_answer_another(reading, is_right)
        return verdict.doubt or ("" if is_right or not beside else _WORDS_BESIDE)

    def _is_beside(self, cell: Cell) -> bool:
        is_a_heading = cell.source.startswith("#") and "\n" not in cell.source.strip()
        return not (cell.kind == "code" or is_a_heading or assigns(cell.source, self._slot.name))

    def _may_answer_another(self, reading: Reading, is_right: bool) -> bool:
        """A right answer stands, unless a letter of it stood for something else."""
        wording = self._other_wording()
        chosen = reading.typeset.splitlines() if "options" in self._posed.form else []
        if wording is None or (is_right and all(line in wording for line in chosen)):
            return False
        self._shown.text += f"\n\n*The question, as their notebook has it:*\n\n{wording or 'None.'}"
        return True

    def _other_wording(self) -> str | None:
        """Their question, if it is not today's: an earlier release's, another term's, or none."""
        asked = self._work.layout.above(self._slot)
        theirs = [item.cell.source for item in self._work.matched if item.slot is asked]
        if self._is_the_master or asked.source in theirs:
            return None
        if any(squeezed(asked.source) in squeezed(text) for text in theirs):
            return None
        return theirs[-1] if theirs else ""
