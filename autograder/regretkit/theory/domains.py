"""What a symbol may be, such as "number in [0, 1)", and draws that reach the corners of that."""

import math
import re
from dataclasses import dataclass

import numpy as np

from regretkit.theory.language import MATRIX, NUMBER, VECTOR, Unclear
from regretkit.theory.values import Array, Values

# How far each instance's draws go: small whole numbers, everyday decimals, other scales, and
# scales beyond any constant that a proof may write.
PLAIN, ORDINARY, WILD, EXTREME = range(4)
_FORMS = {
    "number": (NUMBER, "a number"),
    "whole": (NUMBER, "a whole number"),
    "vector": (VECTOR, "a vector"),
    "indicator": (VECTOR, "a vector of zeros and ones"),
    "distribution": (VECTOR, "a probability distribution"),
    "matrix": (MATRIX, "a square matrix"),
    "stochastic": (MATRIX, "a square matrix whose rows are distributions"),
    "definite": (MATRIX, "a symmetric, positive definite matrix"),
}
_BOUND = r"\s*(-?(?:inf|\d+(?:\.\d+)?))\s*"
_DOMAIN = re.compile(rf"({'|'.join(_FORMS)})(?: in ([\[(]){_BOUND},{_BOUND}([\])]))?")
_NORMALISED = ("distribution", "stochastic")


@dataclass(frozen=True)
class Domain:
    form: str
    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False

    @classmethod
    def of(cls, text: str) -> "Domain | None":
        """None if the text is something else, such as a definition."""
        if text.partition(" ")[0] not in _FORMS:
            return None
        if not (found := _DOMAIN.fullmatch(text)):
            raise Unclear(f"Write “{text}” in the form “number in [0, 1)”.")
        form, opening, low, high, closing = found.groups()
        if form in _NORMALISED:
            return cls(form, 0.0, math.inf, opening == "(")
        if form == "indicator":
            return cls(form, 0.0, 1.0)
        if not opening:
            return cls(form)
        if form == "definite" or float(low) >= float(high):
            raise Unclear(f"Nothing can be drawn from “{text}”.")
        return cls(form, float(low), float(high), opening == "(", closing == ")")

    @property
    def rank(self) -> int:
        return _FORMS[self.form][0]

    @property
    def is_whole(self) -> bool:
        return self.form in ("whole", "indicator")

    def __str__(self) -> str:
        name, low, high = _FORMS[self.form][1], self.low, self.high
        if self.form in (*_NORMALISED, "indicator"):
            return name + ", with no zeros" * self.open_low
        if math.isinf(low) and math.isinf(high):
            return name.replace("a ", "any ", 1) if self.form != "definite" else name
        if math.isinf(high):
            limit = f"{'>' if self.open_low else '≥'} {low:g}"
        elif math.isinf(low):
            limit = f"{'<' if self.open_high else '≤'} {high:g}"
        else:
            limit = f"in {'[('[self.open_low]}{low:g}, {high:g}{'])'[self.open_high]}"
        return f"{name} with entries {limit}" if self.rank else f"{name} {limit}"

    def draw(self, rng: np.random.Generator, size: int, reach: Array) -> Array:
        """Short decimals, which `finish` makes into the symbol's values."""
        shape, low, high = (size,) * self.rank + reach.shape, self.low, self.high
        is_wild, is_extreme = reach >= WILD, (reach == EXTREME) & (rng.random(len(reach)) < 0.4)
        is_plain = (reach == PLAIN) | is_wild & (rng.random(reach.shape) < 0.5)
        is_plain = is_plain ^ (is_wild & (rng.random(shape) < 0.1))
        if math.isfinite(high - low):
            share = np.where(is_plain, rng.choice([0, 0.5, 1], shape), rng.uniform(0, 1, shape))
            near = rng.choice([1e-6, 0.0001, 0.01, 0.99, 0.9999, 0.999999], shape)
            share = np.where(is_wild & (rng.random(shape) < 0.25), near, share.round(2))
            share = np.where(is_extreme, rng.choice([1e-11, 1 - 1e-11], shape), share)
            value = low + (high - low) * share
        else:
            size_of = np.exp(rng.normal(0, 0.8, shape)).round(2)
            size_of = np.where(is_plain, rng.choice([0, 1, 1, 2], shape), size_of)
            if self.rank:  # a few whole columns, or a few entries, carry everything
                is_sparse = (reach != ORDINARY) & (rng.random(len(reach)) < 0.2)
                size_of *= ~is_sparse | (rng.random((size, len(reach))) < 1.2 / size)
            powers = [0, 0, 0, 0, 0, 0, -4, -2, -1, 1, 1, 2, 4, 6]
            power = is_wild * rng.choice(powers, len(reach))
            size_of *= 10.0 ** np.where(is_extreme, rng.choice([-11, 11], len(reach)), power)
            size_of *= np.where(is_plain, 1, 5 if self.is_whole else 1)
            if math.isfinite(low) or math.isfinite(high):
                value = low + size_of if math.isfinite(low) else high - size_of
            else:
                value = size_of * rng.choice([-1, 1], shape)
        step = 1 if self.is_whole else min(1, (high - low) / 2)
        value = value.round() if self.is_whole else value
        value = np.where(self.open_low & (value == low), low + step, value)
        value = np.where(self.open_high & (value == high), high - step, value)
        if self.form in _NORMALISED:
            value[..., 0, :] += value.sum(axis=-2) == 0
        return value + 0.0

    def finish(self, drawn: Array, values: Values) -> Array:
        if self.form in _NORMALISED:
            total = drawn.sum(axis=-2, keepdims=True)
            return drawn / (total * values.copies if self.rank == VECTOR else total)
        if self.form == "definite":
            ridge = (abs(drawn).max(axis=1) ** 2 + 1) / 4
            square = (drawn[:, None] * drawn).sum(axis=-2)
            return square + np.eye(values.size, dtype=int)[..., None] * ridge
        return drawn

    def has(self, value: Array, values: Values) -> Array:
        """For each instance, whether a value that a fact has changed is still one of these."""
        low, high, noise = values.of(str(self.low)), values.of(str(self.high)), values.noise
        inside = (value > low if self.open_low else value >= low) & (
            value < high if self.open_high else value <= high
        )
        if self.is_whole:
            inside &= value % 1 == 0
        if self.form in _NORMALISED:
            total = value.sum(axis=-2, keepdims=True) * (values.copies if self.rank == 1 else 1)
            inside &= abs(total - 1) < noise
        if self.form == "definite":
            floats = np.nan_to_num(value.astype(float).T)
            inside &= abs(value - value.swapaxes(0, 1)) <= noise * abs(value)
            inside &= np.linalg.eigvalsh(floats)[:, 0] > 0
        return inside.reshape(-1, inside.shape[-1]).all(axis=0)
