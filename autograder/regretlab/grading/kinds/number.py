"""A number, which is right within a stated tolerance."""

from collections.abc import Iterator
from decimal import Decimal
from math import isfinite
from numbers import Real
from random import Random

import msgspec

from regretkit.theory.values import shown
from regretlab.grading.answered import Verdict
from regretlab.grading.kinds.question import Question, require_entries
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.posed import Posed
from regretlab.questions.quizzed import Quizzed

_ROUNDING = 1e-9


class _Settings(msgspec.Struct):
    tolerance: float = 0.01


class Kind(Question):
    name = "number"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        require_entries(posed, right=1, wrong=0)
        for entry in posed.entries:
            if not (isinstance(value := draft.value(entry.text), Real) and isfinite(value)):
                raise BadQuestion(f"{entry.text} is {value!r}, and must be a number.")
            entry.text = f"{float(value):.12g}"
        if not 0 <= (tolerance := draft.settings(_Settings).tolerance) < 1:
            raise BadQuestion("`tolerance` is a share of the answer: write 0.05 for 5%.")
        within = f", to within {100 * tolerance:g}%" if tolerance else ", exactly"
        posed.asked += f"\n\n*Give a number{within}. You may leave it as arithmetic.*"
        posed.stub, posed.form, posed.key = "...", {}, {"tolerance": tolerance}
        posed.right = [entry.text for entry in posed.entries if entry.is_right]

    @classmethod
    def judge(cls, posed: Posed, answer: Decimal, seed: str) -> Verdict:
        met = [entry for entry in posed.entries if _is_near(float(answer), entry.text, posed)]
        if any(entry.is_right for entry in met):
            return Verdict(1.0)
        told = f"The answer is {shown(Decimal(posed.right[0]))}. {posed.why}"
        if not met:
            return Verdict(0.0, told, f"Answers {shown(answer, 3)}.")
        gist = f"Answers {shown(Decimal(met[0].text))}. {met[0].why}"
        return Verdict(0.0, f"{met[0].why}\n\n{told}", gist)

    @classmethod
    def on_paper(cls, posed: Posed, rng: Random) -> Quizzed:
        """With no parameters, every paper would have the same number, so it becomes a choice."""

        def scaled(text: str) -> str:
            return f"{(float(text) or 1) * rng.choice([0.1, 0.5, 2, 10]):.12g}"

        if posed.drawn and len(posed.right) == 1:
            return Quizzed(right=float(posed.right[0]), tolerance=posed.key["tolerance"])
        answers = [posed.right[0], *cls.rivals(posed, cls.wrong_answers(posed), scaled, rng)]
        right, *wrong = dict.fromkeys(f"`{shown(Decimal(each))}`" for each in answers)
        return Quizzed.one_of("", right, wrong, rng)

    @classmethod
    def flaws(cls, posed: Posed, seed: str) -> Iterator[str]:
        yield from super().flaws(posed, seed)
        if len(set(wrong := cls.wrong_answers(posed))) < len(wrong):
            yield "Two foreseen answers are equal, so one would get the other's explanation."


def _is_near(answer: float, text: str, posed: Posed) -> bool:
    key = float(text)
    return abs(answer - key) <= (posed.key["tolerance"] + _ROUNDING) * abs(key) + 1e-15 * (not key)
