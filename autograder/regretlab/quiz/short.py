"""An assignment's short questions, drawn afresh for each paper."""

import re
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from regretlab.course import Course
from regretlab.grading.kinds import kind_of
from regretlab.grading.kinds.question import Question
from regretlab.questions.draft import BadQuestion, draft_of
from regretlab.questions.posed import Posed, read_questions
from regretlab.questions.quizzed import Quizzed

LONGEST = 1600  # characters, with the options
_TRIES = 12
_TITLE = re.compile(r"\A#+ .*")
_PICTURE = re.compile(r"!\[|<img\b")


@dataclass
class Short:
    assignment: str
    released: Posed

    @property
    def name(self) -> str:
        return f"{self.assignment}/{self.released.name}"

    def variant(self, rng: Random) -> Quizzed:
        """Its answer is not the homework's, if it can have another."""
        kind, released = kind_of(self.released.kind), self.released
        assert issubclass(kind, Question)
        posed = released
        for _ in range(_TRIES):
            with suppress(BadQuestion):  # a rare draw may make two options equal
                posed = kind.posed(released.name, released.source, rng)
            if not posed.drawn or _answers(posed) != _answers(released):
                break
        quizzed = kind.on_paper(posed, rng)
        text = _TITLE.sub("", draft_of(posed.source, rng, posed.drawn).text)
        quizzed.text = f"{text}\n\n{quizzed.text}".strip()
        return quizzed

    @property
    def unsuited(self) -> str:
        """Why no quiz can ask it, if none can."""
        try:
            quizzed = self.variant(Random(0))
        except BadQuestion as problem:
            return str(problem)
        words = "".join([quizzed.text, *quizzed.options])
        if _PICTURE.search(words):
            return "It has a picture."
        return f"It is over {LONGEST:,} characters long." if len(words) > LONGEST else ""


def short_questions(course: Course, assignment: str) -> list[Short]:
    return [Short(assignment, each) for each in read_questions(course, assignment).values()]


def _answers(posed: Posed) -> list[str]:
    return [entry.text for entry in posed.entries if entry.is_right]
