"""A choice among options, of one or of several."""

import re
from random import Random
from string import ascii_uppercase

import msgspec

from regretkit.student.kinds.choice import listed
from regretlab.grading.answered import Verdict
from regretlab.grading.kinds.question import Question, require_entries
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.posed import Posed
from regretlab.questions.quizzed import Quizzed

_MOST_OPTIONS = 12
_BY_PLACE = re.compile(r"\bof the above\b|^(?:Both|Neither|Either) [A-L] (?:and|n?or) [A-L]\b")


class _Settings(msgspec.Struct):
    # Whether to ask for all that apply, or for any one. It goes by the ticks unless it is set.
    several: bool | None = None


class Kind(Question):
    name = "choice"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        add_options(posed, rng, earlier)
        require_entries(posed, right=1, wrong=1)
        right = sorted(entry.letter for entry in posed.entries if entry.is_right)
        if (several := draft.settings(_Settings).several) is None:
            several = len(right) > 1
            if earlier and earlier.form["several"] != several:
                raise BadQuestion(
                    "Its ticks would change how it is asked. Set `several = True` in its key's "
                    "Python to ask for all that apply, or `several = False` to accept any one."
                )
        posed.form["several"] = several
        task = (
            "the letter of each that applies. A wrong one costs marks" if several else "one letter"
        )
        posed.asked += f"\n\n*Give {task}.*"
        posed.right = [", ".join(right)] if several else right

    @classmethod
    def judge(cls, posed: Posed, answer: list[str], seed: str) -> Verdict:
        right, wrong = ([e for e in posed.entries if e.is_right is side] for side in (True, False))
        missed = [entry for entry in right if entry.letter not in answer]
        mistaken = [entry for entry in wrong if entry.letter in answer]
        if not mistaken and (not missed if posed.form["several"] else len(answer) == 1):
            return Verdict(1.0)
        # Ticking everything earns nothing.
        share = max(0.0, 1 - len(missed) / len(right) - len(mistaken) / len(wrong))
        told = [f"**{entry.letter}** is wrong. {entry.why}" for entry in mistaken]
        told += [f"The answer is {' or '.join(posed.right)}.", posed.why]
        faults = [*(("Chooses", e) for e in mistaken), *(("Leaves out", e) for e in missed)]
        gist = next((f"{did} {e.letter}: {e.text}" for did, e in faults), "Chooses several.")
        return Verdict(share * posed.form["several"], "\n\n".join(told), gist)

    @classmethod
    def on_paper(cls, posed: Posed, rng: Random) -> Quizzed:
        """Every paper has the same right option, so that none is harder than another."""
        right, wrong = ([e.text for e in posed.entries if e.is_right is s] for s in (True, False))
        text = "On this paper, just one of them applies." if posed.form["several"] else ""
        return Quizzed.one_of(text, right[0], wrong, rng)

    @classmethod
    def wrong_answers(cls, posed: Posed) -> list[str]:
        wrong = [entry.letter for entry in posed.entries if not entry.is_right]
        return [*wrong, "".join(posed.form["options"])]


def add_options(posed: Posed, rng: Random, earlier: Posed | None) -> None:
    """Letters are drawn, so that they tell nothing. Once released, an option keeps its own."""
    entries = posed.entries
    if len({entry.text for entry in entries}) < len(entries) or len(entries) > _MOST_OPTIONS:
        raise BadQuestion(f"Its options must all differ, and be at most {_MOST_OPTIONS}.")
    if placed := [entry.text for entry in entries if _BY_PLACE.search(entry.text)]:
        raise BadQuestion(f"Options are shuffled, so reword “{placed[0]}”.")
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
