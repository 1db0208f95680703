"""What short questions and proofs share. They are marked here from their text, and none is run."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from regretkit.reading.assigned import assigns
from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout, Slot
from regretkit.reading.matching import Matched, squeezed
from regretkit.reading.statements import statements
from regretkit.student.kinds import kind_named
from regretkit.student.kinds.question import Question as Reader
from regretkit.student.kinds.question import Reading, Typed, cannot_be_read
from regretkit.theory.language import Unclear
from regretkit.theory.trials import PUBLIC_SEED
from regretlab.course import Course
from regretlab.errors import GraderError
from regretlab.files import digest
from regretlab.grading.bench import Job, Notebook
from regretlab.grading.kinds import BaseKind
from regretlab.questions.draft import BadQuestion, Draft, draft_of
from regretlab.questions.posed import Posed, read_questions
from regretlab.result.record import ExerciseResult, Review, TestResult

_DRAWS_TRIED = 30  # by the gate, so that no term is dealt a question that can't be answered
_FETCH_AGAIN = "This question differs from the one that is released now. Fetch it again."
_WORDS_BESIDE = "It loses marks, and the words beside it may change the answer."
_LETTER = re.compile(r"^- \*\*[A-Z]\.\*\*")


@dataclass
class Verdict:
    share: float
    told: str = ""  # to the student, in Markdown
    gist: str = ""  # what is wrong, in words that all who went wrong in that way share
    doubt: str = ""  # why a person must decide


class Question(BaseKind):
    name: ClassVar[str]

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        """Add to `posed` whatever is this kind's own."""
        raise NotImplementedError

    @classmethod
    def judge(cls, posed: Posed, answer: Any, seed: str) -> Verdict:
        """`answer` is the value of the kit's reading."""
        raise NotImplementedError

    @classmethod
    def wrong_answers(cls, posed: Posed) -> dict[str, float]:
        """The foreseen and the lazy, each with the most that it may earn."""
        return {entry.text: 0.0 for entry in posed.entries if not entry.is_right}

    @classmethod
    def flaws(cls, posed: Posed, seed: str) -> Iterator[str]:
        """Each way in which it would mark unfairly, under this seed."""
        for answer in posed.right:
            if (verdict := cls.tried(posed, answer, seed)).share < 1:
                why = verdict.doubt or verdict.told
                yield f"{_quoted(answer)} is right, and loses marks. {why}"
        for answer, most in cls.wrong_answers(posed).items():
            if (verdict := cls.tried(posed, answer, seed)).share > most:
                yield f"{_quoted(answer)} should not earn {verdict.share:.0%}."

    @classmethod
    def tried(cls, posed: Posed, answer: str, seed: str) -> Verdict:
        try:
            reading = cls.reader().read(posed.form, Typed(answer, []), seed)
        except Unclear as problem:
            return Verdict(0.0, doubt=cannot_be_read(problem))
        verdict = cls.judge(posed, reading.value, seed)
        verdict.told = verdict.told or reading.said
        return verdict

    @classmethod
    def reader(cls) -> Reader:
        reader = kind_named(cls.name)
        assert isinstance(reader, Reader)
        return reader

    @classmethod
    def posed(cls, name: str, source: str, rng: Random, earlier: Posed | None = None) -> Posed:
        """With the numbers and letters of `earlier`, as far as they still fit."""
        earlier = earlier if earlier and earlier.kind == cls.name else None
        try:
            draft = draft_of(source, rng, earlier.drawn if earlier else {})
            posed = Posed(name=name, kind=cls.name, source=source, drawn=draft.drawn)
            posed.asked, posed.entries, posed.why = draft.text, draft.entries, draft.why
            cls.pose(draft, posed, rng, earlier)
        except (BadQuestion, Unclear) as problem:
            raise BadQuestion(f"Cell {name}: {problem}") from None
        return posed

    @classmethod
    def draws(cls, slot: Slot, count: int) -> list[Posed]:
        """The different ones among so many. They are always the same."""
        found = [cls.posed(slot.name, slot.source, Random(0))]
        for n in range(1, count if found[0].drawn else 0):
            found.append(cls.posed(slot.name, slot.source, Random(n)))
        answers: dict[frozenset[str], set[str]] = {}
        for each in found:
            asked = frozenset(_LETTER.sub("", line) for line in each.asked.split("\n"))
            right = {entry.text for entry in each.entries if entry.is_right}
            if answers.setdefault(asked, right) != right:
                raise BadQuestion(
                    f"Cell {slot.name}: Its answer depends on a draw that its text does not show."
                )
        return list({str(each.drawn): each for each in found}.values())

    @classmethod
    def problems(cls, course: Course, assignment: str, master: Layout) -> Iterator[str]:
        code = (slot.source for slot in master.slots if slot.kind == "code")
        taken = {name for source in code for each in statements(source) for name in each.binds}
        if not master.uses_kit or "check" not in taken:
            yield f"Add `from regretkit import check` to the set-up cell of {master.name}.ipynb."
        for slot in (slot for slot in master.slots if slot.marked_as == cls.name):
            if not slot.name.isidentifier() or keyword.iskeyword(slot.name) or slot.name in taken:
                yield f"Cell {slot.name} needs an id that can name a new variable, such as q_gap."
            try:
                for posed in cls.draws(slot, _DRAWS_TRIED):
                    if flaws := list(cls.flaws(posed, PUBLIC_SEED)):
                        yield from (f"Cell {slot.name}{under(posed)}: {flaw}" for flaw in flaws)
                        break
            except BadQuestion as problem:
                yield str(problem)

    @cached_property
    def _questions(self) -> dict[str, Posed]:
        return read_questions(self.bench.setup.course, self.bench.setup.assignment)

    def prepare(self) -> None:
        for layout in self.bench.layouts:
            for slot in (slot for slot in layout.slots if slot.marked_as == self.name):
                posed, asked = self._questions.get(slot.name), _asked(layout, slot)
                if not posed or (posed.asked, posed.released_form) != (asked.source, slot.form):
                    raise GraderError(
                        f"The key of {slot.name} is missing, or is not for the question in "
                        f"release/. Run `regretlab build {self.bench.setup.assignment}`."
                    )

    def mark(self, notebook: Notebook, job: Job) -> None:
        work, layout = notebook.work, notebook.work.layout
        for slot in (slot for slot in layout.questions if slot.marked_as == self.name):
            if not (slot.points or work.cells[slot.name]):
                continue
            if not work.matched:
                result = ExerciseResult.not_submitted(slot.name, slot.points, layout.name)
            else:
                result = ExerciseResult(slot.name, 0.0, slot.points, "", layout.name)
                if doubt := self._mark(slot, notebook, result, job.public_only):
                    job.result.review.append(Review(slot.name, doubt, layout.name))
            job.result.exercises.append(result)

    def _mark(self, slot: Slot, notebook: Notebook, result: ExerciseResult, is_public: bool) -> str:
        """Returns why a person must decide, if they must."""
        work, posed = notebook.work, self._questions[slot.name]
        cells, answer = work.cells[slot.name], work.answers[slot.name]
        seed = PUBLIC_SEED if is_public else f"{self.bench.setup.seed} {slot.name}"
        result.attempted, result.message = bool(cells), f"{slot.name}: not answered."
        if not cells:
            return ""
        try:
            reading = self.reader().reading(slot, (_source(cell, posed) for cell in cells), seed)
        except Unclear as problem:
            result.message = f"{slot.name}: {cannot_be_read(problem)}"
            return result.told
        result.message, result.tests = f"{slot.name}: {reading.said}", self.public_tests(reading)
        # A person's mark is for what was typed, and for any words beside it.
        beside = "".join(c.source for c in cells if c.kind != "code" and not _is_heading(c))
        beside = "" if assigns(beside, slot.name) else beside
        answer.original = digest([(reading.typed, beside.encode())])[:24]
        result.typeset, wording = reading.typeset, _other_wording(slot, work.layout, work.matched)
        if is_public and self.reader().has_key:
            result.message += f" {_FETCH_AGAIN}" * (wording is not None)
            return ""
        verdict = self.judge(posed, reading.value, seed)
        if is_public:
            return verdict.doubt
        is_right = verdict.share == 1
        told = f"That is right. {posed.why}" if is_right and self.reader().has_key else verdict.told
        result.score, result.mistake = round(verdict.share * slot.points, 6), verdict.gist
        result.message = f"{result.message}\n\n{told}".strip()
        # A right answer stands, unless a letter of it stood for something else.
        chosen = reading.typeset.splitlines() if "options" in posed.form else []
        if wording is not None and not (is_right and all(line in wording for line in chosen)):
            result.reworded = True
            answer.text += (
                f"\n\n*The question, as their notebook has it:*\n\n{wording or 'Deleted.'}"
            )
        return verdict.doubt or _WORDS_BESIDE * bool(beside.strip() and not is_right)

    def public_tests(self, reading: Reading) -> list[TestResult]:
        return []


def under(posed: Posed) -> str:
    drawn = ", ".join(f"{name} = {value}" for name, value in posed.drawn.items())
    return f" (with {drawn})" if drawn else ""


def require_entries(posed: Posed, right: int, wrong: int) -> None:
    """At least so many of each, and no wrong one without its explanation."""
    ticked = sum(entry.is_right for entry in posed.entries)
    if ticked < right or len(posed.entries) - ticked < wrong:
        least = f"{right} that start `- [x]`" + f" and {wrong} that start `- [ ]`" * bool(wrong)
        raise BadQuestion(f"Its key needs more lines: at least {least}.")
    if bare := [entry.text for entry in posed.entries if not (entry.is_right or entry.why)]:
        raise BadQuestion(f"Explain why {_quoted(bare[0])} is wrong, on a next line with `>`.")
    reasons = [entry for entry in posed.entries if entry.is_right and entry.why]
    named = [f"**{e.letter}.** {e.why}" if e.letter and ticked > 1 else e.why for e in reasons]
    posed.why = "\n\n".join(filter(None, [posed.why, *named]))


def _quoted(answer: str) -> str:
    words = " ".join(answer.split())
    return f"“{words[:150]}{'…' * (len(words) > 150)}”"


def _source(cell: Cell, posed: Posed) -> str:
    """The master, handed in as a trial, earns full marks."""
    return posed.cell(posed.right[0]) if cell.source == posed.source else cell.source


def _asked(layout: Layout, slot: Slot) -> Slot:
    return layout.slots[layout.slots.index(slot) - 1]


def _is_heading(cell: Cell) -> bool:
    return cell.source.startswith("#") and "\n" not in cell.source.strip()


def _other_wording(slot: Slot, layout: Layout, matched: list[Matched]) -> str | None:
    """Their question, if it is not today's: an earlier release's, another term's, or none."""
    asked = _asked(layout, slot)
    theirs = [item.cell.source for item in matched if item.slot is asked]
    is_the_master = any(item.slot is slot and item.cell.kind != "code" for item in matched)
    if (
        any(squeezed(asked.source) in squeezed(text) for text in theirs)
        or is_the_master
        and not theirs
    ):
        return None
    return theirs[-1] if theirs else ""
