"""A choice among options, of one or of several."""

from random import Random
from string import ascii_uppercase

import msgspec

from regretkit.student.kinds.choice import listed
from regretlab.grading.kinds.question import Question, Verdict, require_entries
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.posed import Posed

_MOST_OPTIONS = 12


class _Settings(msgspec.Struct):
    several: bool = False  # for a question with one right option, which should not say so


class Kind(Question):
    name = "choice"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        add_options(posed, rng, earlier)
        require_entries(posed, right=1, wrong=1)
        right = sorted(entry.letter for entry in posed.entries if entry.is_right)
        posed.form["several"] = several = draft.settings(_Settings).several or len(right) > 1
        task = (
            "the letter of each that applies. A wrong one costs marks" if several else "one letter"
        )
        posed.asked += f"\n\n*Give {task}.*"
        posed.right = [", ".join(right)]

    @classmethod
    def judge(cls, posed: Posed, answer: list[str], seed: str) -> Verdict:
        right, wrong = ([e for e in posed.entries if e.is_right is side] for side in (True, False))
        missed = [entry for entry in right if entry.letter not in answer]
        mistaken = [entry for entry in wrong if entry.letter in answer]
        if not (missed or mistaken):
            return Verdict(1.0)
        # Ticking everything earns nothing.
        share = max(0.0, 1 - len(missed) / len(right) - len(mistaken) / len(wrong))
        told = [f"**{entry.letter}** is wrong. {entry.why}" for entry in mistaken]
        told += [f"The answer is {posed.right[0]}.", posed.why]
        first = (mistaken or missed)[0]
        gist = f"{'Chooses' if mistaken else 'Leaves out'} {first.letter}: {first.text}"
        return Verdict(share * posed.form["several"], "\n\n".join(told), gist)

    @classmethod
    def wrong_answers(cls, posed: Posed) -> dict[str, float]:
        wrong = [entry.letter for entry in posed.entries if not entry.is_right]
        return dict.fromkeys([*wrong, "".join(posed.form["options"])], 0.0)


def add_options(posed: Posed, rng: Random, earlier: Posed | None) -> None:
    """Letters are drawn, so that they tell nothing. Once released, an option keeps its own."""
    entries = posed.entries
    if len({entry.text for entry in entries}) < len(entries) or len(entries) > _MOST_OPTIONS:
        raise BadQuestion(f"Its options must all differ, and be at most {_MOST_OPTIONS}.")
    before = {entry.text: entry.letter for entry in earlier.entries} if earlier else {}
    for entry in entries:
        entry.letter = before.pop(entry.text, "")
    taken = {*before.values(), *(entry.letter for entry in entries)}
    unlettered = [entry for entry in entries if not entry.letter]
    new = [c for c in ascii_uppercase if c not in taken][: max(len(unlettered) - len(before), 0)]
    # An option that has been reworded takes the letter of one that has gone.
    for entry, letter in zip(
        unlettered, [*before.values(), *rng.sample(new, len(new))], strict=False
    ):
        entry.letter = letter
    posed.form = {"options": dict(sorted((entry.letter, entry.text) for entry in entries))}
    posed.asked += f"\n\n{listed(list(posed.form['options']), posed.form)}"
