"""A proof that is checked step by step, here on secret draws."""

import json
from collections.abc import Iterator
from random import Random
from textwrap import dedent
from typing import Annotated

import msgspec

from regretkit.theory.proofs import Checked
from regretkit.theory.theorem import Theorem, typed_sides
from regretkit.theory.trials import lab_for
from regretlab.grading.answered import Verdict
from regretlab.grading.kinds.question import Question
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.lazy_chains import lazy_chains
from regretlab.questions.posed import Posed
from regretlab.questions.soundness import weak_spots
from regretlab.questions.tables import theorem_tables

_MOST_FACTS = 6


class _Settings(msgspec.Struct):
    symbols: dict[str, str]
    facts: dict[str, str | tuple[str, str]]  # what each says, and perhaps how to make it hold
    goal: str
    routes: Annotated[list[str], msgspec.Meta(min_length=1)]  # right proofs, the model one first
    weaker: dict[str, Annotated[float, msgspec.Meta(gt=0, lt=1)]] = {}  # other right sides
    start: str = ""  # what the student's cell holds at first, if more than the goal's ends


class Kind(Question):
    name = "proof"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        posed.form = json.loads(msgspec.json.encode(draft.settings(_Settings)))
        posed.right = [dedent(route).strip() for route in posed.form.pop("routes")]
        if not 2 <= len(posed.form["facts"]) <= _MOST_FACTS:
            raise BadQuestion(f"It needs 2 to {_MOST_FACTS} facts. With fewer, one step proves it.")
        if draft.drawn:
            raise BadQuestion("A proof has no parameters. Make each one a symbol.")
        relation = Theorem(posed.form).goal.relation
        left, right = map(str.strip, typed_sides(posed.form["goal"]))
        posed.asked += f"\n\n{theorem_tables(posed.form)}"
        start = dedent(posed.form.pop("start")).strip()
        start = start or f"{left}\n{relation} ...\n{relation} {right}"
        posed.stub = f'"""\n{start}\n"""'

    @classmethod
    def judge(cls, posed: Posed, answer: Checked, seed: str) -> Verdict:
        return Verdict(answer.share, gist=answer.gist, doubt=answer.doubt)

    @classmethod
    def wrong_answers(cls, posed: Posed) -> list[str]:
        return list(lazy_chains(posed.form))

    @classmethod
    def flaws(cls, posed: Posed, seed: str) -> Iterator[str]:
        spots = list(weak_spots(lab_for(json.dumps(posed.form), seed)))
        yield from spots or super().flaws(posed, seed)
