"""What short questions and proofs share. They are marked here from their text, and none is run."""

import keyword
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from random import Random
from typing import Any, ClassVar

from regretkit.reading.layout import Layout, Slot
from regretkit.reading.statements import statements
from regretkit.student.kinds import kind_named
from regretkit.student.kinds.question import Question as Reader
from regretkit.student.kinds.question import Typed, cannot_be_read
from regretkit.theory.language import Unclear
from regretkit.theory.trials import PUBLIC_SEED
from regretlab.course import Course
from regretlab.errors import GraderError
from regretlab.grading.answered import Answered, Verdict
from regretlab.grading.bench import Job, Notebook
from regretlab.grading.kinds import BaseKind
from regretlab.questions.draft import BadQuestion, Draft, draft_of
from regretlab.questions.posed import Posed, read_questions
from regretlab.questions.quizzed import OPTIONS, Quizzed

_DRAWS_TRIED = 30  # by the gate, so that no term is dealt a question that can't be answered
_LETTER = re.compile(r"^- \*\*[A-Z]\.\*\*")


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
    def on_paper(cls, posed: Posed, rng: Random) -> Quizzed:
        """For a quiz. Its text is what follows the question's own."""
        raise BadQuestion("Its answer is not one number or one option.")

    @classmethod
    def rivals(
        cls, posed: Posed, wrong: list[str], vary: Callable[[str], str], rng: Random
    ) -> list[str]:
        """Wrong options: these, and if they are too few, variations. None is the odd one out."""
        found = [posed.right[0]]
        made = (vary(rng.choice(found)) for _ in range(_DRAWS_TRIED) if len(found) < OPTIONS)
        for answer in chain(wrong, made):
            verdict = cls.tried(posed, answer, PUBLIC_SEED)
            if verdict.share < 1 and not verdict.doubt and answer not in found:
                found.append(answer)
        return found[1:]

    @classmethod
    def wrong_answers(cls, posed: Posed) -> list[str]:
        """The foreseen and the lazy, which must earn nothing."""
        return [entry.text for entry in posed.entries if not entry.is_right]

    @classmethod
    def flaws(cls, posed: Posed, seed: str) -> Iterator[str]:
        """Each way in which it would mark unfairly, under this seed."""
        for answer in posed.right:
            if (verdict := cls.tried(posed, answer, seed)).share < 1:
                why = verdict.doubt or verdict.told
                yield f"{_quoted(answer)} is right, and loses marks. {why}"
        for answer in cls.wrong_answers(posed):
            if (verdict := cls.tried(posed, answer, seed)).share:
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
                posed, asked = self._questions.get(slot.name), layout.above(slot)
                if not posed or (posed.asked, posed.released_form) != (asked.source, slot.form):
                    raise GraderError(
                        f"The key of {slot.name} is missing, or is not for the question in "
                        f"release/. Run `regretlab build {self.bench.setup.assignment}`."
                    )

    def mark(self, notebook: Notebook, job: Job) -> None:
        work = notebook.work
        for slot in (slot for slot in work.layout.questions if slot.marked_as == self.name):
            if slot.points or work.cells[slot.name]:
                answer = Answered(self._questions[slot.name], slot, work)
                seed = None if job.public_only else f"{self.bench.setup.seed} {slot.name}"
                answer.mark(self.reader(), self.judge, seed, job.result)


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
