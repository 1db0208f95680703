"""A formula, which is right if it has the key's values on secret draws, or its order of growth."""

import json
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from random import Random

import msgspec
import numpy as np

from regretkit.theory.domains import Domain
from regretkit.theory.instances import Draws
from regretkit.theory.language import NUMBER, Node, combine, parse
from regretkit.theory.theorem import Symbols
from regretkit.theory.typeset import latex
from regretkit.theory.values import NoValue, Values, working
from regretlab.grading.answered import Verdict
from regretlab.grading.kinds.question import Question, require_entries
from regretlab.questions.draft import BadQuestion, Draft
from regretlab.questions.edits import edits_of
from regretlab.questions.posed import Posed
from regretlab.questions.quizzed import Quizzed
from regretlab.questions.tables import symbols_table

_DRAWS, _DRAWS_FOR_GROWTH = 60, 5
_WITHIN = Decimal("1e-4")  # so that 1.4142 may stand for the root of 2
# So far apart that even log(log(n)) nearly doubles, and so far out that lower terms have gone.
# The second pair is for a key that grows exponentially.
_SCALES = (("1e1000000000", "1e10000000000000000"), ("1e4", "1e12"))
_DRIFT = Decimal("0.2")


class _Settings(msgspec.Struct):
    symbols: dict[str, str]
    growth: str = ""  # the symbol in which only the order of growth is asked for


class Kind(Question):
    name = "formula"

    @classmethod
    def pose(cls, draft: Draft, posed: Posed, rng: Random, earlier: Posed | None) -> None:
        require_entries(posed, right=1, wrong=0)
        settings = draft.settings(_Settings)
        symbols, growth = Symbols(settings.symbols), settings.growth
        for entry in posed.entries:
            entry.text = entry.text.strip("`")
        ranks = {parse(entry.text, symbols.ranks).rank for entry in posed.entries}
        if len(ranks) > 1:
            raise BadQuestion("Its answers must all be numbers, all vectors or all matrices.")
        domain = symbols.drawn.get(growth)
        if growth and not (domain and domain.high == np.inf and ranks == {domain.rank} == {NUMBER}):
            raise BadQuestion(
                "`growth` must name a number with no upper limit, in a plain formula."
            )
        task = f"only the order of growth as `{growth}` → ∞" if growth else "a formula"
        posed.asked += f"\n\n*Give {task}, typed as in Python, in these symbols.*"
        posed.asked += f"\n\n{symbols_table(settings.symbols)}"
        posed.form = {"symbols": settings.symbols, "growth": growth, "rank": ranks.pop()}
        posed.right = [entry.text for entry in posed.entries if entry.is_right]

    @classmethod
    def judge(cls, posed: Posed, answer: Node, seed: str) -> Verdict:
        growth = posed.form["growth"]
        stated = json.dumps(posed.form["symbols"])
        symbols = _drawn(stated, seed, bool(growth))[0]
        equals = partial(_equals, stated, seed, growth, answer)
        if any(map(equals, posed.right)):
            return Verdict(1.0)
        told = f"The answer is ${latex(parse(posed.right[0], symbols.ranks))}$. {posed.why}"
        for entry in (entry for entry in posed.entries if not entry.is_right):
            if equals(entry.text):
                gist = f"Answers ${latex(parse(entry.text, symbols.ranks))}$. {entry.why}"
                return Verdict(0.0, f"{entry.why}\n\n{told}", gist)
        return Verdict(0.0, told, f"Answers ${latex(answer)}$.")

    @classmethod
    def on_paper(cls, posed: Posed, rng: Random) -> Quizzed:
        def edited(text: str) -> str:
            others = [each.applied_to(text) for each in edits_of(text)]
            return rng.choice([*others, f"({text}) * {rng.choice([2, *symbols.drawn])}"])

        symbols, growth = Symbols(given := posed.form["symbols"]), posed.form["growth"]
        answers = [posed.right[0], *cls.rivals(posed, cls.wrong_answers(posed), edited, rng)]
        right, *wrong = dict.fromkeys(f"${latex(parse(a, symbols.ranks))}$" for a in answers)
        text = symbols_table(given) if not all(map(Domain.of, given.values())) else ""
        text += f"\n\nOnly the order of growth as `{growth}` → ∞ matters." if growth else ""
        return Quizzed.one_of(text, right, wrong, rng)

    @classmethod
    def flaws(cls, posed: Posed, seed: str) -> Iterator[str]:
        yield from super().flaws(posed, seed)
        for entry in (entry for entry in posed.entries if not entry.is_right):
            if (
                verdict := cls.tried(posed, entry.text, seed)
            ).gist and entry.why not in verdict.gist:
                yield f"“{entry.text}” would not get its own explanation."


@lru_cache(64)
def _drawn(given: str, seed: str, for_growth: bool) -> tuple[Symbols, list[Values]]:
    symbols, count = Symbols(json.loads(given)), _DRAWS_FOR_GROWTH if for_growth else _DRAWS
    draws = Draws(symbols, {}, seed, 3, count, ordinary=for_growth)
    return symbols, list(filter(None, (draws.one(index, ()) for index in range(count))))


@lru_cache(1000)  # a class gives the same few answers
def _equals(stated: str, seed: str, growth: str, answer: Node, text: str) -> bool:
    symbols, instances = _drawn(stated, seed, bool(growth))
    key = parse(text, symbols.ranks)
    if growth:
        return all(_grows_alike(answer, key, each, growth) for each in instances)
    return _agrees(answer, key, instances)


def _agrees(answer: Node, key: Node, instances: list[Values]) -> bool:
    """Wherever both have a value. A formula may lack one at an edge, where another form has it."""
    compared = undefined = 0
    for values in instances:
        try:
            values[key]  # which it keeps for the class
        except NoValue:
            continue
        try:
            if values.copy().excess(answer, "=", key, least="1e-60")[0] > _WITHIN / 2:
                return False
        except NoValue:
            undefined += 1
            continue
        compared += 1
    return compared > undefined


def _grows_alike(answer: Node, key: Node, values: Values, symbol: str) -> bool:
    for scales in _SCALES:
        places = [values.with_({symbol: np.array([Decimal(scale)])}) for scale in scales]
        with suppress(NoValue):
            if all(place[key][0] for place in places):
                break
    try:
        far, farther = (place[combine("/", answer, key)][0] for place in places)
        with working():
            return far > 0 and abs(farther - far) < _DRIFT * far
    except NoValue:
        return False
