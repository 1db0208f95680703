"""How wrong numbers are related to the right ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, permutations, product
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.cases import Value
from regretkit.checks.describe import show
from regretkit.diagnosing.patterns.seen import (
    MOST,
    Explanation,
    Merit,
    Pattern,
    Seen,
    first_that_holds,
    merited,
)

# The error, beside the size of the values, up to which an answer is right to a few digits.
CLOSE = 5e-3
_SMALL = 0.05  # the same, up to which an error is worth calling small
_APART = 30  # an error this many times the largest close one has a cause of its own
_ENOUGH_FOR_A_TREND = 6
_LOGARITHMS = {
    1 / np.log(2): "base-2 logarithms",
    1 / np.log(10): "base-10 logarithms",
}

# Each maps (the answer's values, the right ones) to two arrays that would then be equal.
Relation = Callable[[Array, Array], tuple[Any, Any]]
_NEAR: dict[str, Relation] = {
    "your values are the right ones, transposed": lambda got, right: (got.T, right),
    "your values are the right ones, in another shape": lambda got, right: (
        got.reshape(right.shape) if got.shape != right.shape else (),
        right,
    ),
    "your values are the right ones, after one extra entry at the start": lambda got, right: (
        got[1:],
        right,
    ),
    "your values are the right ones, with one extra entry at the end": lambda got, right: (
        got[:-1],
        right,
    ),
    "your values are the right ones, without the first": lambda got, right: (got, right[1:]),
    "your values are the right ones, without the last": lambda got, right: (got, right[:-1]),
    "your values are the right ones, one place late": lambda got, right: (got[1:], right[:-1]),
    "your values are the right ones, one place early": lambda got, right: (got[:-1], right[1:]),
}
_OTHER: dict[str, Callable[[Array], Any]] = {
    "your values are the right ones, with the opposite sign": np.negative,
    "your values are the right ones, in reverse order": lambda right: right[::-1],
    "your values are the right ones, sorted": np.sort,
    "your values are the right ones, with the infinite entries left out": lambda right: right[
        np.isfinite(right)
    ],
    "your values are the right ones, without their signs": np.abs,
    "your values are the right ones, with the negative ones replaced by 0": lambda right: (
        right.clip(min=0)
    ),
    "your values are the right ones, cut off at 1": lambda right: right.clip(max=1),
    "your values are the squares of the right ones": np.square,
    "your values are the square roots of the right ones": np.sqrt,
    "your values are the reciprocals of the right ones": lambda right: 1 / right,
    "your values are 1 minus the right ones": lambda right: 1 - right,
    "your values are the right ones, rounded down to whole numbers": np.floor,
    "your values are the right ones, cut to whole numbers, as in an array of integers": np.trunc,
    "your values are the right ones, rounded up to whole numbers": np.ceil,
    "your values are the right ones, rounded to whole numbers": np.round,
    "it returns only the last of the right values": lambda right: right[-1],
    "it returns each step's own term, where the running total is wanted": lambda right: np.diff(
        right, prepend=0
    ),
    "it returns the running total of the right values": np.cumsum,
    "it returns the running average, where the running total is wanted": lambda right: (
        right / np.arange(1, len(right.reshape(right.shape[0])) + 1)
    ),
}
_REDUCTIONS: dict[str, Any] = {"sum": np.sum, "mean": np.mean, "maximum": np.max, "minimum": np.min}
_INVARIANTS: dict[str, Callable[[Array], Any]] = {
    "each row of the right values sums to 1, and yours don't": lambda values: (
        values.ndim and np.abs(values.sum(axis=-1) - 1).max() < 1e-6
    ),
    "the right values never fall from one entry to the next, and yours do": lambda values: (
        values.ndim == 1 and (np.diff(values) > -1e-9).all()
    ),
    "the right values are whole numbers, and yours are not": lambda values: (
        values == np.round(values)
    ).all(),
    "the right values are never negative, and yours can be": lambda values: (
        not (values < -1e-9).any()
    ),
}


def right_of(seen: Seen) -> Array:
    return np.asarray(seen.case.expected, dtype=float)


def is_yes_or_no(seen: Seen) -> bool:
    return np.asarray(seen.case.expected).dtype == bool


def same(seen: Seen, got: Any, right: Any) -> bool:
    """Whether they agree within the case's tolerance, wherever `right` is not infinite."""
    if np.shape(got) != np.shape(right):
        return False

    def is_near(ours: Any, theirs: Any) -> Any:
        return abs(ours - theirs) <= max(seen.case.rtol, 1e-7) * abs(theirs) + 2 * seen.case.atol

    got, right = np.asarray(got), np.asarray(right)
    # One entry rules out nearly all of the hundred explanations that are tried.
    if right.size and math.isfinite(last := right.item(-1)) and not is_near(got.item(-1), last):
        return False
    finite = ~np.isinf(right)
    if not finite.any():
        return bool(np.all(got == right))
    return bool((is_near(got, right) | ~finite).all())


def relation(results: Sequence[Seen]) -> Pattern:
    """What the answer computes in place of the right values, if that can be told."""
    if is_yes_or_no(results[0]):
        opposite = "it returns the opposite of the right answer"
        every = all(seen.wrong and same(seen, seen.got, 1 - right_of(seen)) for seen in results)
        return Pattern(opposite, True) if every and len(results) > 3 else Pattern()
    paired = [seen for seen in results if seen.wrong and seen.got.shape == right_of(seen).shape]
    off = [seen for seen in paired if errors_of(seen)[np.isfinite(right_of(seen))].any()]
    if not off and len(paired) == sum(seen.wrong for seen in results):
        return _only_at_infinity(paired, results)
    exact = first_that_holds(chain(_fixed(), _reduced(), _fitted(off)), results)
    return exact if exact.text or results[0].case.bound else _close(results, off)


def has_one_key(results: Sequence[Seen]) -> bool:
    """Whether the question has one answer, as a variable has, however often it is asked."""
    if not all(isinstance(seen.case, Value) and not seen.arguments for seen in results):
        return False
    return all(np.array_equal(right_of(seen), right_of(results[0])) for seen in results)


def near_the_one_key(results: Sequence[Seen]) -> Pattern:
    """One result could fit a factor or a term by chance, but hardly the key's leading digits."""
    right, got = right_of(results[0]), results[0].got
    if got.shape != right.shape or (right == np.round(right)).all():
        return Pattern()
    if not np.allclose(got, right, rtol=CLOSE, atol=0):
        return Pattern()
    text = "your value is close, but not exact enough. Give more digits, or the expression itself"
    return Pattern(text, True, merited(results, Merit.NEAR_MISS))


def _only_at_infinity(wrong: Sequence[Seen], results: Sequence[Seen]) -> Pattern:
    """A result with nothing finite in it shows no right work, and so is no near miss."""
    if not any(np.isfinite(right_of(seen)).any() for seen in results):
        return Pattern()
    near = merited((seen for seen in wrong if np.isfinite(right_of(seen)).any()), Merit.NEAR_MISS)
    return Pattern("it is right except where the right value is infinite", merits=near)


def _explanation(text: str, related: Relation, near: bool = False) -> Explanation:
    def holds(seen: Seen) -> bool:
        got, right = seen.got, right_of(seen)
        # A change that makes no difference, such as transposing a vector, explains nothing.
        return same(seen, *related(got, right)) and not (seen.wrong and same(seen, got, right))

    return Explanation(text, holds, _merit(near))


def _merit(near: bool) -> Merit:
    return Merit.NEAR_MISS if near else Merit.ONE_SLIP


def _of_right(text: str, change: Callable[..., Any], *args: Any, near: bool = False) -> Explanation:
    return _explanation(text, lambda got, right: (got, change(right, *args)), near)


def _of_yours(text: str, change: Callable[..., Any], *args: Any, near: bool = False) -> Explanation:
    return _explanation(text, lambda got, right: (change(got, *args), right), near)


def _fixed() -> Iterator[Explanation]:
    for text, related in _NEAR.items():
        yield _explanation(text, related, near=True)
    for axes in list(permutations(range(3)))[1:]:
        text = "your values are the right ones, with the axes in another order"
        yield _of_yours(text, np.transpose, axes, near=True)
    for text, change in _OTHER.items():
        yield _of_right(text, change)
    yield _explanation(
        "your values have the right sizes, but some have the wrong sign",
        lambda got, right: (np.abs(got), np.abs(right)),
    )
    yield _explanation(
        "your values are the right ones, in another order",
        lambda got, right: (np.sort(got, axis=None), np.sort(right, axis=None)),
    )
    for decimals in range(1, 7):
        text = f"your values are the right ones, rounded to the nearest {10**-decimals:g}"
        yield _explanation(text, partial(_rounded, decimals), near=decimals > 1)


def _rounded(decimals: int, got: Array, right: Array) -> tuple[Array, Array]:
    """A value half way between two round ones may go to either."""
    nudge = 1e-3 * 10.0**-decimals * np.sign(got - right) if got.shape == right.shape else 0
    return got, np.round(right + np.nan_to_num(nudge), decimals)


def _reduced() -> Iterator[Explanation]:
    """The answer takes a last step that it shouldn't, or stops one step short."""
    for name, reduce in _REDUCTIONS.items():
        yield _of_right(f"it returns the {name} of the right values", reduce)
        yield _of_yours(
            f"it returns several values, whose {name} is the right answer", _all(reduce)
        )
        for axis in (-1, 0):
            along = f"along the {'last' if axis else 'first'} axis"
            yield _of_right(f"it returns the {name} of the right values {along}", reduce, axis)
            yield _of_yours(f"the right answer is the {name} of yours {along}", reduce, axis)
    yield _of_yours("it returns several values, whose last is the right answer", np.take, -1)


def _all(reduce: Any) -> Callable[[Array], Any]:
    return lambda values: reduce(values) if values.size > 1 else np.nan


def _fitted(off: Sequence[Seen]) -> Iterator[Explanation]:
    """A factor or an offset: a constant, or a constant times something from the arguments."""
    if len(off) < 2 or _typical(_error, off) < 100 * _typical(_tolerance, off):
        return
    ratios = [_middle(seen.got / right_of(seen), right_of(seen)) for seen in off]
    offsets = [_middle(seen.got - right_of(seen), right_of(seen)) for seen in off]
    if factor := _steady(ratios):
        text = f"your values are {_factor(factor)} times the right ones{_as_with(factor)}"
        yield _of_right(text, np.multiply, factor, near=factor > 0)
    if offset := _steady(offsets):
        text = f"your values are {_number(abs(offset))} {'above' if offset > 0 else 'below'}"
        yield _of_right(f"{text} the right ones", np.add, offset, near=True)
    if _typical(_size, off) > 1:
        yield _of_yours("your values still need rounding up", np.ceil, near=True)
        yield _of_yours("your values still need rounding down", np.floor, near=True)
    for name in off[0].arguments:
        yield from _beyond_argument(name, off)
    if len(off) < 3:
        return
    terms = [_terms(seen) for seen in off]
    for name in terms[0]:
        sizes = np.array([each.get(name, np.nan) for each in terms], dtype=float)
        if len(np.unique(sizes)) < 3:
            continue
        for power, words in ((1, f"times {name}"), (-1, f"divided by {name}")):
            if factor := _steady(ratios / sizes**power):
                also = "" if _number(factor) == "1" else f", times {_number(factor)}"
                yield _by_term(f"{words}{also}", name, lambda r, x, k=factor, p=power: r * k * x**p)
        if factor := _steady(offsets / sizes):
            words = f"{'plus' if factor > 0 else 'minus'} {_times(abs(factor))}{name}"
            yield _by_term(words, name, lambda right, term, k=factor: right + k * term)


def _beyond_argument(name: str, off: Sequence[Seen]) -> Iterator[Explanation]:
    """The right values are an argument plus something, and one of the two is scaled."""

    def base(seen: Seen) -> Any:
        value: Any = seen.arguments.get(name)
        fits = type(value) in (float, np.ndarray) and np.shape(value) == seen.got.shape
        return value if fits else np.full(seen.got.shape, np.nan)

    pairs = [(seen.got, right_of(seen), base(seen)) for seen in off]
    if factor := _steady([_middle((got - b) / (right - b), right) for got, right, b in pairs]):
        text = f"what it adds to {name} is {_factor(factor)} times what it should add"
        yield Explanation(
            text + _as_with(factor),
            lambda s: same(s, base(s) + (s.got - base(s)) / factor, right_of(s)),
            _merit(0.1 < factor < 10),
        )
    if share := _steady([_middle((got - right) / b, right) for got, right, b in pairs]):
        words = f"{'plus' if share > 0 else 'minus'} {_times(abs(share))}{name}"
        yield Explanation(
            f"your values are the right ones {words}",
            lambda s: same(s, s.got - share * base(s), right_of(s)),
        )


def _by_term(words: str, name: str, change: Callable[..., Any]) -> Explanation:
    return Explanation(
        f"your values are the right ones {words}",
        lambda seen: same(seen, seen.got, change(right_of(seen), _terms(seen)[name])),
    )


def _terms(seen: Seen) -> dict[str, Any]:
    """Numbers that a formula might gain or lose."""
    plain = {name: np.float64(value) for name, value in seen.scalars.items()}
    plain |= {f"(1 - {name})": 1 - value for name, value in plain.items()}
    for name, array in seen.arrays.items():
        plain |= {f"{name}.shape[{n}]": np.float64(size) for n, size in enumerate(array.shape)}
        plain |= {f"{name}.sum()": np.float64(array.sum()), f"{name}.max()": 1.0 * array.max()}
    terms = dict(plain)
    for name, value in plain.items():
        terms |= {f"sqrt({name})": value**0.5, f"{name}**2": value**2, f"ln({name})": np.log(value)}
    return terms


def _close(results: Sequence[Seen], off: Sequence[Seen]) -> Pattern:
    usual = _typical(_size, results)
    shares = {seen: _error(seen) / max(_size(seen), usual, 1e-300) for seen in off}

    def is_close(seen: Seen) -> bool:
        fits = seen.got.shape == right_of(seen).shape
        return not seen.wrong or (fits and _error(seen) <= CLOSE * max(_size(seen), usual))

    close = [seen for seen in off if is_close(seen)]
    if not close or all((right_of(seen) == np.round(right_of(seen))).all() for seen in off):
        return Pattern()
    # Errors of every size come from a missing term, which is small only on some of the inputs.
    worst = max(shares[seen] for seen in close)
    if any(worst < share < _APART * worst for share in shares.values()):
        return Pattern()
    errors = [_error(seen) for seen in close]
    text = (
        f"your values are close, but off by up to {max(errors):.2g}. Look for rounding, a loop "
        "that stops early, or a small term that was added or left out"
    )
    found = first_that_holds([Explanation(text, is_close, Merit.NEAR_MISS)], results)
    return Pattern(found.text, merits=found.merits)


def tendency(results: Sequence[Seen]) -> str:
    """What can be said of wrong values that follow no formula."""
    wrong = [seen for seen in results if seen.wrong]
    paired = [seen for seen in wrong if seen.got.shape == right_of(seen).shape]
    misshapen = shapes([s for s in wrong if s not in paired], lambda seen: right_of(seen).shape)
    if misshapen or len(paired) < MOST * len(wrong):
        return misshapen
    if all(np.isnan(seen.got).any() for seen in paired):
        return "it gives NaN, which comes from 0 / 0, working with inf, or a negative's root or log"
    if all(
        np.isinf(errors_of(seen)).any() and np.isfinite(right_of(seen)).all() for seen in paired
    ):
        return "where it is wrong it gives infinity, as from an overflow, the log of 0, or 1 / 0"
    sides = {side for seen in paired for side in np.sign(errors_of(seen)).ravel().tolist()} - {0}
    if is_yes_or_no(results[0]):
        if len(paired) < 3 or len(sides) > 1:
            return ""
        if sides == {1}:
            return "its only error is to return True where False is right, so it asks too little"
        return "its only error is to return False where True is right, so it asks too much"
    given = np.concatenate([seen.got[errors_of(seen) != 0] for seen in paired])
    if len(paired) == len(wrong) >= 3 and len(np.unique(given)) == 1:
        return f"every wrong value is {show(given[0])}"
    if len(results) >= _ENOUGH_FOR_A_TREND:
        for text, holds in _INVARIANTS.items():
            if all(holds(right_of(s)) for s in results) and not all(holds(s.got) for s in paired):
                return text
    side = "" if results[0].case.bound else _side(paired)  # a bound's is told with its size
    return ", and ".join(filter(None, [side, _dependence(paired)])) or _small_errors(paired)


def _small_errors(paired: Sequence[Seen]) -> str:
    worst = np.max([_error(seen) / np.float64(_size(seen)) for seen in paired])
    text = f"its errors are small: at most {show(100 * worst, 2)}% of the largest right value"
    return text if worst < _SMALL else ""


def errors_of(seen: Seen) -> Array:
    """The answer's values minus the right ones, and 0 where they are within the tolerance."""
    right = right_of(seen)
    within = np.isclose(seen.got, right, seen.case.rtol, seen.case.atol)
    return np.where(within, 0.0, seen.got - right)


def shapes(wrong: Sequence[Seen], wanted: Callable[[Seen], tuple[int, ...]]) -> str:
    """What results of the wrong shape have in common."""
    if not wrong or any(not seen.got.size for seen in wrong):
        return ""
    extra = {seen.got.ndim - len(wanted(seen)) for seen in wrong}
    if min(extra) > 0:
        return "its result has too many axes. Look for a broadcast, or a missing sum or index"
    if max(extra) < 0:
        return "its result has too few axes. Look for a sum, maximum or index too many"
    if extra == {0} and all(seen.got.shape != wanted(seen) for seen in wrong):
        if mixed := _axis_for_another(wrong, wanted):
            return mixed
        for word, compare in (("short", np.less_equal), ("long", np.greater_equal)):
            if all(compare(seen.got.shape, wanted(seen)).all() for seen in wrong):
                return f"its result can have an axis that is too {word}"
    return ""


def _axis_for_another(wrong: Sequence[Seen], wanted: Callable[[Seen], tuple[int, ...]]) -> str:
    """An axis of the result has the length of another axis of an argument than it should."""
    if len({seen.got.shape for seen in wrong}) < 2:
        return ""
    for name, array in wrong[0].arrays.items():
        for axis, (mine, right) in product(
            range(min(seen.got.ndim for seen in wrong)), permutations(range(array.ndim), 2)
        ):
            if all(
                len(sizes := np.shape(seen.arguments.get(name, 0))) == array.ndim
                and seen.got.shape[axis] == sizes[mine] != sizes[right] == wanted(seen)[axis]
                for seen in wrong
            ):
                return (
                    f"its result has an axis as long as {name}.shape[{mine}], where "
                    f"{name}.shape[{right}] is right. Look for a mix-up of axes"
                )
    return ""


def _side(paired: Sequence[Seen]) -> str:
    errors = [errors_of(seen) for seen in paired]
    entries = sum(map(np.count_nonzero, errors))
    for word, sign in (("large", 1), ("small", -1)):
        count = sum(bool((sign * error >= 0).all()) for error in errors)
        if count == len(paired) >= 3 and entries >= _ENOUGH_FOR_A_TREND:
            by_one = all(np.isin(error, (0, sign)).all() for error in errors)
            return f"every wrong value is too {word}{' by exactly 1' * by_one}"
        if count >= max(0.85 * len(paired), 2 * _ENOUGH_FOR_A_TREND):
            return f"it is too {word} on {count} of the {len(paired)} inputs that it gets wrong"
    return ""


def _dependence(paired: Sequence[Seen]) -> str:
    """The error is one factor or one offset for a whole call, perhaps set by one argument."""
    for kind, compare in (("factor", np.divide), ("amount", np.subtract)):
        errors = [(compare(seen.got, right_of(seen)), right_of(seen)) for seen in paired]
        if any(np.isinf(error).any() for error, _ in errors):
            continue  # no factor turns a right 0 into something else
        middles = np.array([_middle(*pair) for pair in errors])
        finite = [(error[np.isfinite(error)], right[np.isfinite(error)]) for error, right in errors]
        spreads = [np.ptp(error) for error, right in finite if len(np.unique(right)) > 1]
        if not np.isfinite(middles).all() or max(spreads, default=0) > 1e-5 * np.abs(middles).max():
            continue
        sizes = {
            name: np.array([seen.scalars.get(name, np.nan) for seen in paired], dtype=float)
            for name in paired[0].scalars
        }
        # Arguments that the tests raise together can't be told apart.
        suspects = [name for name in sizes if _rank_agreement(middles, sizes[name]) > 0.7]
        if len(suspects) == 1 and _follows(middles, sizes[suspects[0]]):
            return f"the {kind} by which it is off depends on {suspects[0]} alone"
        if len(spreads) >= 3:
            return f"within each call, all of its values are off by the same {kind}"
    return ""


def _rank_agreement(first: Array, second: Array) -> float:
    pairs = np.sign(first[:, None] - first) * np.sign(second[:, None] - second)
    return abs(pairs.sum()) / max(np.abs(pairs).sum(), 1)


def _follows(errors: Array, sizes: Array) -> bool:
    order = np.argsort(sizes)
    steps, moved = np.diff(errors[order]), np.diff(sizes[order]) > 0
    is_function = (np.abs(steps[~moved]) <= 1e-5 * np.abs(errors).max()).all()
    is_monotone = (steps[moved] > 0).all() or (steps[moved] < 0).all()
    return bool(moved.sum() >= _ENOUGH_FOR_A_TREND and is_function and is_monotone)


def _size(seen: Seen) -> float:
    right = right_of(seen)
    return float(np.abs(right[np.isfinite(right)]).max(initial=0))


def _error(seen: Seen) -> float:
    right = right_of(seen)
    errors = np.abs(seen.got - right)[np.isfinite(right)]
    return float(errors.max()) if errors.size else np.inf


def _tolerance(seen: Seen) -> float:
    return seen.case.atol + seen.case.rtol * _size(seen)


def _typical(measure: Callable[[Seen], float], results: Sequence[Seen]) -> float:
    return sorted(map(measure, results))[len(results) // 2]


def _middle(values: Array, right: Array) -> float:
    """The value at the entry whose right value is largest, and so least blurred by rounding."""
    usable = np.isfinite(values) & np.isfinite(right)
    if not usable.any():
        return np.nan
    return float(np.ravel(values)[np.where(usable, np.abs(right), -1).argmax()])


def _steady(values: Any) -> float:
    """The number that most of the values are, or 0 if there is none."""
    finite = sorted(filter(math.isfinite, np.asarray(values, float).tolist()))
    middle = finite[len(finite) // 2] if finite else 0.0
    agreeing = sum(abs(value - middle) <= 1e-3 * abs(middle) for value in finite)
    return float(middle) if agreeing >= max(2, MOST * len(finite)) else 0.0


def _number(value: float) -> str:
    return show(value, 4)


def _factor(value: float) -> str:
    """With enough digits to tell it from 1."""
    return show(value, 8 if _number(value) == "1" else 4)


def _times(factor: float) -> str:
    return "" if _number(factor) == "1" else f"{_number(factor)} times "


def _as_with(factor: float) -> str:
    for scale, cause in _LOGARITHMS.items():
        if any(abs(factor / scale**power - 1) < 1e-4 for power in (1, -1, 0.5)):
            return f", as {cause} would make them"
    return ""
