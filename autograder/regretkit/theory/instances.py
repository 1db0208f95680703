"""Draw instances in which some facts hold. The others are left free to fail, by much or little."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

import numpy as np

from regretkit.theory.domains import EXTREME, ORDINARY, PLAIN, WILD
from regretkit.theory.language import Node
from regretkit.theory.theorem import ROOM, Fact, Symbols
from regretkit.theory.values import Array, NoValue, Values, precise, working

_REACHES = {PLAIN: 0.3, ORDINARY: 0.13, WILD: 0.5, EXTREME: 0.07}
_COPIES = (1, 1, 1, 1, 1, 1, 2, 10, 1000, 1e11)
_NUDGES = (0, 0, 0, 0, 0, 0, 0.1, 0.001, 1e-6, 1e-12)


class Draws:
    """Many instances of one size, the plainest first. `ordinary` ones have no corners."""

    def __init__(
        self,
        symbols: Symbols,
        facts: Mapping[str, Fact],
        seed: str,
        size: int,
        count: int,
        ordinary: bool = False,
        common: Collection[Node] = (),
    ) -> None:
        """`common` are slow parts that most answers have, so they are worked out once."""
        self._symbols, self._facts, self._size, self._common = symbols, facts, size, common
        entropy = hashlib.sha256(f"{seed} {size} {ordinary}".encode()).digest()
        rng = np.random.default_rng(list(entropy))
        reach = np.sort(rng.choice([*_REACHES], count, p=[*_REACHES.values()]))
        self.reach = reach = np.full(count, ORDINARY) if ordinary else reach
        raw = {name: domain.draw(rng, size, reach) for name, domain in symbols.drawn.items()}
        raw["#copies"] = np.where(reach >= WILD, rng.choice(_COPIES, count), 1)
        raw["#nudge"] = (reach >= WILD) * rng.choice(_NUDGES, count)
        # How likely each other fact is to hold too. A bound is tight only where they all do.
        company = rng.choice([0, 0.5, 1], count) * (not ordinary)
        for fact in facts:
            raw[f"{fact} too"] = rng.random(count) < company
            raw[f"{fact} as drawn"] = rng.random(count) < 0.2
            is_tight = rng.random(count) < (0.2 if ordinary else 0.6)
            for name, domain in ROOM.items():
                room, tight = domain.draw(rng, size, reach), name.startswith("share")
                if name == "shares":  # some at each end, or all at the top
                    room = np.where(is_tight & (rng.random(count) < 0.7), room.round(), room)
                    is_tight = is_tight & (rng.random(count) < 0.5)
                raw[f"{fact} {name}"] = np.where(is_tight, float(tight), room)
        self._raw = {name: np.asarray(value, float) for name, value in raw.items()}
        self._floats: dict[frozenset[str], tuple[Values, Array]] = {}

    def floats(self, given: Collection[str]) -> tuple[Values, Array]:
        """All of them, and for each, whether those facts could be made to hold in it."""
        if (key := frozenset(given)) not in self._floats:
            self._floats[key] = self._made(self._raw.__getitem__, given)
        values, is_valid = self._floats[key]
        return values.copy(), is_valid  # so that no student's lines are kept

    def one(self, index: int, given: Collection[str]) -> Values | None:
        """Precisely. None unless it is what the symbols and those facts say."""
        with suppress(NoValue):
            values, is_valid = self._made(
                lambda name: precise(self._raw[name][..., [index]]), given
            )
            return values if is_valid[0] else None
        return None

    def _made(self, raw: Callable[[str], Array], given: Collection[str]) -> tuple[Values, Array]:
        drawn = self._symbols.drawn
        with working():
            values = Values({}, self._symbols.defined, self._size, raw("#copies"))
            values = free = values.with_({n: d.finish(raw(n), values) for n, d in drawn.items()})
            for name in self._facts:
                values = self._with_fact(values, name, raw, raw(f"{name} too") == 1)
            # A little way back, to where facts only just fail.
            values = values.with_(
                {
                    name: value + raw("#nudge") * (free.symbols[name] - value)
                    for name, value in values.symbols.items()
                    if not drawn[name].is_whole
                }
            )
            is_valid = np.ones(len(values.copies), bool)
            for name in (name for name in self._facts if name in given):
                is_done = (raw(f"{name} too") == 1) & holds(values, self._facts[name])
                values = self._with_fact(values, name, raw, ~is_done)
            for name in given:
                is_valid &= holds(values, self._facts[name])
            for definition in self._symbols.defined.values():
                is_valid &= values.excess(definition, "=", definition) == 0  # it has a value
        values = values.with_({})
        for part in self._common:
            with suppress(NoValue):
                values[part]
        return values, is_valid

    def _with_fact(
        self, values: Values, name: str, raw: Callable[[str], Array], where: Array
    ) -> Values:
        """Instances for which the recipe fails stay as they are."""
        if not where.any():
            return values
        fact = self._facts[name]
        where = where & ~((raw(f"{name} as drawn") == 1) & holds(values, fact))
        used = ROOM.keys() & {each for _, value in fact.recipe for each in value.symbols}
        made = values.with_({each: raw(f"{name} {each}") for each in used})
        try:
            for symbol, value in fact.recipe:
                made = made.with_({symbol: made[value]})
                where = where & self._symbols.drawn[symbol].has(made.symbols[symbol], made)
        except ArithmeticError:
            return values
        changed = (symbol for symbol, _ in fact.recipe)
        return values.with_(
            {s: np.where(where, made.symbols[s], values.symbols[s]) for s in changed}
        )


def holds(values: Values, fact: Fact) -> Array:
    """For each instance. It is far stricter than the test of a step, which leans on it."""
    within, least = ("1e-90", "1e-99999999") if values.is_precise else ("1e-11", "1e-300")
    try:
        return np.all(
            [values.excess(*claim, least) <= values.of(within) for claim in fact.claims], axis=0
        )
    except NoValue:
        return np.zeros(1, bool)
