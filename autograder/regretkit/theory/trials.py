"""Test a claim as code is tested: on drawn instances, with the smallest that refutes it."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from regretkit.theory.domains import EXTREME, ORDINARY
from regretkit.theory.instances import Draws
from regretkit.theory.language import VECTOR, Node
from regretkit.theory.theorem import Claim, Theorem
from regretkit.theory.values import NoValue, OutOfRange, Values, shown

PUBLIC_SEED = "public"
_COUNTS = {1: 400, 2: 2400, 3: 700, 5: 60}  # by size
_COUNTS_OF_NUMBERS = {1: 6000}
_PLAINLY = 0.01  # an excess
_ORDINARY_COUNT, _MOST_KEPT = 200, 2000


@dataclass
class Counterexample:
    claim: Claim
    values: Values
    symbols: list[str]  # those that matter

    def told(self, left: str, right: str) -> str:
        """`left` and `right` are what to call the two sides."""
        values, digits = self.values, 4
        try:
            a = values[self.claim.left]
        except NoValue:
            return self._undefined(left)
        try:
            b = values[self.claim.right]
        except NoValue:
            return self._undefined(right)
        while digits < 64 and shown(a, digits) == shown(b, digits):
            digits *= 2
        return (
            f"{self._with(digits)}{left} is {shown(a, digits)} and {right} is {shown(b, digits)}."
        )

    def _undefined(self, side: str) -> str:
        causes = "a division by 0, a singular matrix, an overflow, or a root or log out of range"
        return f"{self._with(4)}{side} has no value: look for {causes}."

    def _with(self, digits: int) -> str:
        values = self.values
        given = [
            f"{n} = {shown(values[Node('symbol', (), 0, n)], digits, 15)}" for n in self.symbols
        ]
        nodes = (part for side in (self.claim.left, self.claim.right) for part in side.walk())
        if values.copies[0] > 1 and any(part.rank == VECTOR for part in nodes):
            given.append(f"and each vector's entries repeated {shown(values.copies)} times")
        return f"With {', '.join(given)}, " if given else "Here "


class Lab:
    """One theorem's draws under one seed. They serve a whole class."""

    def __init__(self, theorem: Theorem, seed: str) -> None:
        self.theorem = theorem
        self._has_arrays = any(domain.rank for domain in theorem.symbols.drawn.values())
        counts = _COUNTS if self._has_arrays else _COUNTS_OF_NUMBERS
        inverses = [part for part in theorem.parts if part.op == "inv"]
        self._drawn = partial(Draws, theorem.symbols, theorem.facts, common=inverses)
        self.draws = [self._drawn(seed, size, count) for size, count in counts.items()]
        self.one = lru_cache(_MOST_KEPT)(lambda draws, index, given: draws.one(index, given))
        self.verdicts: dict[tuple[Claim, frozenset[str]], bool] = {}

    @cached_property
    def ordinary(self) -> Draws:
        """These say if a person must read a chain. They are public, so `check()` can promise."""
        size = 3 if self._has_arrays else 1
        return self._drawn(PUBLIC_SEED, size, _ORDINARY_COUNT, True, common=self.theorem.parts)


@lru_cache(12)
def lab_for(stated: str, seed: str) -> Lab:
    """`stated` is the theorem as JSON."""
    return Lab(Theorem(json.loads(stated)), seed)


class Trials:
    """For one proof, whose lines share much of their working."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._given: frozenset[str] | None = None
        self._floats: dict[Draws, tuple[Values, np.ndarray]] = {}

    def holds(self, claim: Claim, given: Collection[str] = ()) -> bool:
        """Whether no instance is found, in which those facts hold and the claim fails."""
        key, verdicts = (claim, frozenset(given)), self._lab.verdicts
        if key not in verdicts:
            if len(verdicts) > _MOST_KEPT:
                verdicts.clear()
            verdicts[key] = not any(any(self._refuting(d, *key)) for d in self._lab.draws)
        return verdicts[key]

    def counterexample(self, claim: Claim, given: Collection[str] = ()) -> Counterexample:
        """For a claim that does not hold: a small one, and the shortest to write."""
        theorem = self._lab.theorem
        claims = [claim, *(each for name in given for each in theorem.facts[name].claims)]
        symbols = theorem.symbols.behind({s for c in claims for s in c[0].symbols | c[2].symbols})
        found = []
        for draws in self._lab.draws:
            refuting = dict(self._refuting(draws, claim, frozenset(given)))
            found += [Counterexample(claim, values, symbols) for values in refuting.values()]
            if any(draws.reach[index] <= ORDINARY for index in refuting):
                break
        return min(found, key=lambda each: len(each.told("", "")))

    def _refuting(
        self, draws: Draws, claim: Claim, given: frozenset[str]
    ) -> Iterator[tuple[int, Values]]:
        if given != self._given:  # only one set is kept, to bound the memory
            self._given, self._floats = given, {}
        if draws not in self._floats:
            self._floats[draws] = draws.floats(given)
        for index in _suspects(*self._floats[draws], draws, claim):
            if kept := self._lab.one(draws, index, given):
                values = kept.copy()
                try:
                    if values.excess(*claim)[0] > values.noise:
                        yield index, values
                except NoValue as cause:
                    if draws.reach[index] <= ORDINARY or not isinstance(cause, OutOfRange):
                        yield index, values


def _suspects(floats: Values, is_valid: np.ndarray, draws: Draws, claim: Claim) -> list[int]:
    """The plainest that seem to fail, the worst or else the closest call, and one of no interest.

    The last two catch what is false by too little for floats to show. Floats often err on extreme
    instances, so those are kept from crowding out the others.
    """
    excess = floats.excess(*claim)
    is_undefined = is_valid & np.isnan(excess)
    excess = np.where(is_valid & ~is_undefined, excess, -np.inf)
    has_size = (floats[claim.left] != 0).reshape(-1, len(excess)).any(axis=0)
    is_extreme = draws.reach == EXTREME
    found = [
        *np.flatnonzero((excess > floats.noise) & ~is_extreme)[:5],
        *np.flatnonzero(is_undefined)[:2],
        np.argmax(np.where(is_extreme, -np.inf, excess + floats.noise * has_size)),
        *np.flatnonzero(is_valid & (draws.reach == ORDINARY))[:1],
        *np.flatnonzero((excess > _PLAINLY) & is_extreme)[:2],
        *np.flatnonzero((excess > floats.noise) & is_extreme)[:1],
    ]
    return list(dict.fromkeys(map(int, found)))
