"""Work an expression out: in floats on many instances at once, or to 120 digits on one.

An array's last axis runs over the instances. Floats only suggest where to look, and the precise
values decide. Those have a fixed length, so no text can make one slow to work with.
"""

import decimal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from functools import partial, reduce
from typing import Any

import numpy as np

from regretkit.theory.language import MATRIX, VECTOR, Node

Array = Any
_context = partial(decimal.Context, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
PRECISE, _SETTLED = _context(prec=120), _context(prec=90)
_PI = Decimal(
    "3.14159265358979323846264338327950288419716939937510"
    "58209749445923078164062862089986280348253421170679821480865132823066"
)
_DECIMAL: dict[str, Callable[[Decimal], Decimal]] = {
    "sqrt": Decimal.sqrt,
    "exp": Decimal.exp,
    "log": Decimal.ln,
    "log10": Decimal.log10,
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "ceil": lambda x: _SETTLED.plus(x).to_integral_value(decimal.ROUND_CEILING),
    "floor": lambda x: _SETTLED.plus(x).to_integral_value(decimal.ROUND_FLOOR),
}


class NoValue(ArithmeticError):
    """In a precise value, where a float would be NaN."""


class OutOfRange(NoValue):
    """A part is too large to hold, or so small that the rest would wrongly take it for 0."""


@contextmanager
def working() -> Iterator[None]:
    """For any arithmetic on values. What can't be worked out precisely raises NoValue."""
    try:
        with np.errstate(all="ignore"), decimal.localcontext(PRECISE):
            yield
    except (decimal.Overflow, OutOfRange):
        raise OutOfRange from None
    except ArithmeticError:
        raise NoValue from None


def precise(floats: Array) -> Array:
    """The decimals that were meant: 0.1, and not the float nearest to it."""
    return np.frompyfunc(lambda each: Decimal(f"{each:.15g}"), 1, 1)(floats)


class Values:
    """Remembers every part of every expression that it is asked for.

    An instance stands for `copies` of itself side by side, which only sums over a vector can tell.
    So it can be larger than any constant that a proof could write, at no cost.
    """

    def __init__(
        self,
        symbols: Mapping[str, Array],
        defined: Mapping[str, Node],
        size: int = 1,
        copies: Array = None,
    ) -> None:
        self.symbols, self.defined, self.size = symbols, defined, size
        self.copies = precise(np.ones(1)) if copies is None else copies
        self.is_precise = self.copies.dtype == object
        self._known: dict[Node, Array] = {}

    def with_(self, symbols: Mapping[str, Array]) -> "Values":
        return Values({**self.symbols, **symbols}, self.defined, self.size, self.copies)

    def copy(self) -> "Values":
        """It starts from what this one has worked out, and adds nothing to that."""
        own = self.with_({})
        own._known = dict(self._known)
        return own

    def __getitem__(self, node: Node) -> Array:
        if (known := self._known.get(node)) is not None:
            return known
        with working():
            return self._of(node)

    def excess(self, left: Node, relation: str, right: Node, least: str = "0.001") -> Array:
        """For each instance, by how much it fails, as a share of the sides plus `least`."""
        a, b = self[left], self[right]
        with working():
            over = (b - a if relation == ">=" else a - b) / (abs(a) + abs(b) + self.of(least))
            over = abs(over) if relation == "=" else over
            return over.reshape(-1, over.shape[-1]).max(axis=0)

    @property
    def noise(self) -> Any:
        """An excess up to this is no more than rounding."""
        return self.of("1e-40" if self.is_precise else "1e-9")

    def of(self, digits: str) -> Any:
        return Decimal(digits) if self.is_precise else float(digits)

    def _of(self, node: Node) -> Array:
        if (value := self._known.get(node)) is None:
            args = [self._of(each) for each in node.args]
            if self.is_precise and node.op in ("**", "log", "/"):
                at = int(node.op == "/")
                if (args[at] == 0).any() and any(p.op == "exp" for p in node.args[at].walk()):
                    raise OutOfRange
            value = self._known[node] = self._work_out(node, *args)
        return value

    def _work_out(self, node: Node, a: Array = None, *rest: Array) -> Array:
        op, ranks = node.op, [each.rank for each in node.args]
        if op == "number":
            return np.full(len(self.copies), self.of(node.text))
        if op == "symbol":
            return self._symbol(node.text)
        if op in _DECIMAL:
            function = np.frompyfunc(_DECIMAL[op], 1, 1) if self.is_precise else getattr(np, op)
            return self._finite(function(a))
        if rest:
            return self._of_several(op, a, rest, ranks)
        if op in ("sum", "l1"):
            total = self._summed(a, -2) if op == "sum" else abs(a).sum(axis=-2)
            return total * self.copies if ranks == [VECTOR] else total.max(axis=0)
        if op == "norm":
            return abs(a).reshape(-1, a.shape[-1]).max(axis=0)
        if op == "span":
            return self._added(a.max(axis=0), -a.min(axis=0))
        if op in ("max", "min"):
            return getattr(a, op)(axis=0)
        if op == "inv":
            return self._inverse(a)
        if op == "diag":
            return self._symbol("I") * a
        return a.swapaxes(0, 1) if op == "T" else abs(a) if op == "abs" else -a

    def _of_several(self, op: str, a: Array, rest: tuple[Array, ...], ranks: list[int]) -> Array:
        b = rest[0]
        if op in ("max", "min"):
            return reduce(np.maximum if op == "max" else np.minimum, rest, a)
        if op in ("+", "-"):
            return self._added(a, b if op == "+" else -b)
        if op == "*":
            return a * b
        if op == "/":
            return self._finite(a / b)
        if op == "**":  # 0 * a keeps a NaN, which a power of 0 would lose
            return self._finite(np.where(b == 0, 0 * a + 1, a) ** b + 0 * a + 0 * b)
        if ranks[1] == MATRIX:
            return self._summed(a[..., None, :] * b, -3)
        product = self._summed(a * b, -2)
        return product * self.copies if ranks[0] == VECTOR else product

    def _symbol(self, name: str) -> Array:
        if name in self.symbols:
            return self.symbols[name]
        if name in self.defined:
            return self._of(self.defined[name])
        one = np.full(len(self.copies), self.of("1"))
        if name == "I":
            return np.eye(self.size, dtype=int)[..., None] * one
        if name == "ones":
            return np.ones((self.size, 1), dtype=int) * one
        return one * self.of(str(_PI if name == "pi" else Decimal(1).exp()))

    def _added(self, a: Array, b: Array) -> Array:
        return self._without_dust(a + b, abs(a))

    def _summed(self, terms: Array, axis: int) -> Array:
        return self._without_dust(terms.sum(axis=axis), abs(terms).max(axis=axis))

    def _without_dust(self, total: Array, size: Array) -> Array:
        """What a cancellation leaves is made 0, or its root or reciprocal would be wrong."""
        is_dust = abs(total) < size * self.of("1e-105" if self.is_precise else "1e-14")
        return np.where(is_dust, self.of("0"), total)

    def _finite(self, value: Array) -> Array:
        """Otherwise 1 / inf, or min(inf, 1), would hide that something went wrong."""
        if not self.is_precise:
            return np.where(np.isfinite(value), value, np.nan)
        if not all(each.is_finite() for each in value.flat):
            raise NoValue
        return value

    def _inverse(self, matrix: Array) -> Array:
        """By elimination. numpy's own takes no decimals, and stops at one singular matrix."""
        size, each = self.size, np.arange(len(self.copies))
        rows = np.concatenate([matrix, self._symbol("I")], axis=1)
        for at in range(size):
            best = at + abs(rows[at:, at]).argmax(axis=0)
            pivot = rows[best, :, each].T
            rows[best, :, each] = rows[at].T.copy()
            pivot = self._finite(pivot / pivot[at])
            rows = self._added(rows, -rows[:, at, None] * pivot)
            rows[at] = pivot
        return rows[:, size:]


def shown(value: Array, digits: int = 4, whole_up_to: int = 0) -> str:
    """One instance's precise value, as numpy would take it. One that is short enough is not cut."""
    if isinstance(value, np.ndarray):
        parts = [shown(each, digits, whole_up_to) for each in value]
        return parts[0] if value.ndim == 1 else f"[{', '.join(parts)}]"
    digits = (
        whole_up_to if whole_up_to and _context(prec=whole_up_to).plus(value) == value else digits
    )
    rounded = _context(prec=digits).normalize(value)
    return f"{rounded:{'f' if -5 < rounded.adjusted() < 7 else 'g'}}" if rounded else "0"
