"""A proof's steps, to be put in order. Any order is right that respects what depends on what."""

from itertools import combinations
from random import Random

import msgspec

from regretlab.grading.answered import Verdict
from regretlab.grading.kinds.choice import add_options
from regretlab.grading.kinds.question import Question, require_entries
from regretlab.plurals import counted
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.posed import Posed
from regretlab.questions.quizzed import Quizzed


class _Settings(msgspec.Struct):
    # For a true step, by its place among those, the ones that it needs. Otherwise, the one above.
    needs: dict[int, list[int]] = {}


class Kind(Question):
    name = "order"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        add_options(posed, rng, earlier)
        require_entries(posed, right=3, wrong=0)
        steps = [entry.letter for entry in posed.entries if entry.is_right]
        needs, after = draft.settings(_Settings).needs, dict[str, list[str]]()
        if not all(0 < n < at <= len(steps) for at, needed in needs.items() for n in needed):
            raise BadQuestion(
                "In `needs`, a true step can need only those above it, counted from 1."
            )
        for at, step in enumerate(steps, start=1):
            needed = [steps[n - 1] for n in needs.get(at, [at - 1] * (at > 1))]
            after[step] = sorted({*needed, *(each for n in needed for each in after[n])})
        posed.asked += "\n\n*Give the letters of the steps in order. Leave out any that is false.*"
        posed.key, posed.right = {"after": after}, [", ".join(steps)]

    @classmethod
    def judge(cls, posed: Posed, answer: list[str], seed: str) -> Verdict:
        """An edit takes a step out, or puts one in, so a move is two."""
        after = posed.key["after"]
        true = [letter for letter in answer if letter in after]
        too_soon = [(a, b) for a, b in combinations(true, 2) if b in after[a]]
        kept = max(
            size
            for size in range(len(true) + 1)
            for part in combinations(true, size)
            if not any(a in part and b in part for a, b in too_soon)
        )
        if not (edits := len(answer) + len(after) - 2 * kept):
            return Verdict(1.0)
        false = [e for e in posed.entries if e.letter in answer and not e.is_right]
        faults = [f"Step {entry.letter} is false. {entry.why}" for entry in false]
        faults += [f"Step {letter} is missing." for letter in after if letter not in answer]
        faults += [f"Step {a} needs step {b} before it." for a, b in too_soon[:1]]
        distance = f"It is {counted(edits, 'edit')} from a right order, such as {posed.right[0]}."
        told = [*faults, distance, posed.why]
        share = max(0.0, 1 - edits / (len(after) - 1))
        return Verdict(share, "\n\n".join(told), faults[0])

    @classmethod
    def on_paper(cls, posed: Posed, rng: Random) -> Quizzed:
        """The steps are numbered, since the options, which are orders, have the letters."""

        def exchanged(order: str) -> str:
            one, other = rng.sample(list(steps), 2)
            return order.translate({ord(one): other, ord(other): one})

        steps = posed.form["options"]
        numbers = {ord(letter): str(number) for number, letter in enumerate(steps, start=1)}
        orders = [posed.right[0], *cls.rivals(posed, [], exchanged, rng)]
        right, *wrong = (order.translate(numbers) for order in orders)
        text = "\n".join(f"{letter.translate(numbers)}. {step}" for letter, step in steps.items())
        text += "\n\nWhich of these has only true steps, in a right order?"
        return Quizzed.one_of(text, right, wrong, rng)

    @classmethod
    def wrong_answers(cls, posed: Posed) -> list[str]:
        return list(posed.form["options"])
