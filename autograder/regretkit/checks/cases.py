"""A case is one input and what a right answer does with it. Cases are pure data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.calls import Call, Foreign, Raised, Seed, live, plain, unwrapped
from regretkit.checks.describe import as_code, show, show_apart, show_arguments
from regretkit.checks.given import Given, copied, mapped
from regretkit.checks.structures import difference, numbers_in
from regretkit.checks.verdict import (
    RIGHT,
    TIGHT,
    VALID,
    Need,
    Unfit,
    Verdict,
    as_array,
    as_choices,
    as_numbers,
    as_parts,
    at_entry,
    first_index,
    returned,
)

_STEPS_SHOWN = 4
_BOUNDS = {"upper": np.greater, "lower": np.less}  # whether a wrong value is still valid


@dataclass
class Case(ABC):
    """`args` are passed by position. A list of numbers among them arrives as a numpy array."""

    args: tuple[Any, ...]
    repeats: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.args, (tuple, list)):
            raise TypeError("a case's arguments are a tuple: write (x,) for one")
        self.args = as_arguments(self.args)

    @property
    def size(self) -> int:
        return sum(np.size(arg) for arg in self.args)

    @property
    def call(self) -> Call:
        return Call(self.args, self.repeats)

    def describe(self, parameters: Sequence[str], verdict: Verdict) -> str:
        """The input that led to this verdict, for reading."""
        return show_arguments(parameters, self.args)

    def code(self, name: str, verdict: Verdict) -> str:
        """The call that led to this verdict, for pasting."""
        return as_code(name, self.args)

    def judge(self, outcome: Any) -> Verdict:
        try:
            return self._compare(outcome)
        except Unfit as unfit:
            return unfit.verdict

    def alike(self, first: Array, second: Array) -> bool:
        """Whether two pieces of evidence of the same shape show the same behaviour."""
        return bool(np.allclose(first, second, rtol=1e-6, atol=1e-9, equal_nan=True))

    @abstractmethod
    def _compare(self, outcome: Any) -> Verdict: ...


@dataclass
class Value(Case):
    """The answer is `expected`, with each number within `atol + rtol * |expected|`.

    If it is an "upper" or a "lower" `bound`, an error to that side leaves it valid.
    """

    expected: Any
    rtol: float = 1e-6
    atol: float = 1e-9
    bound: str = field(default="", kw_only=True)

    @classmethod
    def of(cls, reference: Callable[..., Any], *args: Any, **options: Any) -> "Value":
        """The case whose expected value is `reference(*args)`, or that variable's."""
        args = as_arguments(args)
        expected = reference(*live(as_arguments(args))) if callable(reference) else reference
        return cls(args, expected, **options)

    def __post_init__(self) -> None:
        super().__post_init__()
        is_tuple = isinstance(self.expected, tuple)
        parts = [plain(part) for part in (self.expected if is_tuple else (self.expected,))]
        self.is_numbers = bool(parts) and all(as_array(part) is not None for part in parts)
        if self.bound and (self.bound not in _BOUNDS or is_tuple or not self.is_numbers):
            raise ValueError('bound must be "upper" or "lower", and is for a number or an array')
        if isinstance(self.expected, Iterator) or not self.is_numbers:
            self.expected = tuple(parts) if is_tuple else parts[0]
        if not self.is_numbers:
            mapped(parts, _require_data)
            return
        self._parts = [np.array(part) for part in parts]
        if any(np.isnan(part).any() for part in self._parts):
            raise ValueError(f"the expected value holds NaN for the arguments {self.args}")
        self._ranges = [self._accepted_range(part.astype(float)) for part in self._parts]

    def alike(self, first: Array, second: Array) -> bool:
        rtol, atol = max(self.rtol, 1e-6), max(2 * self.atol, 1e-9)
        return bool(np.allclose(first, second, rtol=rtol, atol=atol, equal_nan=True))

    def _accepted_range(self, expected: Array) -> tuple[Array, Array]:
        slack = self.atol + self.rtol * np.abs(np.where(np.isfinite(expected), expected, 0.0))
        return expected - slack, expected + slack

    def _compare(self, outcome: Any) -> Verdict:
        if not self.is_numbers:
            return self._compare_structure(outcome)
        if self._plainly_right(outcome):
            return RIGHT
        labelled = self._split(returned(outcome))
        arrays = [
            as_numbers(value, part.shape, label)
            for (label, value), part in zip(labelled, self._parts, strict=True)
        ]
        for number, (actual, (low, high)) in enumerate(zip(arrays, self._ranges, strict=True)):
            wrong = (actual < low) | (actual > high)
            if wrong.any():
                expected, index = self._parts[number], first_index(wrong)
                wanted, got = show_apart(expected[index].item(), actual[index].item())
                place = at_entry(index) + labelled[number][0]
                whole = f"expected {show(expected)}, got {show(actual)}"
                return Verdict(
                    f"returned {got}{place}, but {wanted} is right.",
                    whole if 1 < expected.size <= 16 else "",
                    np.concatenate([array.ravel() for array in arrays]).astype(float),
                    unmet=self._as_a_bound(actual[wrong], expected[wrong]),
                )
        return RIGHT

    def _as_a_bound(self, actual: Array, expected: Array) -> tuple[Need, ...]:
        if not self.bound or np.isinf(actual).any():
            return ()
        with np.errstate(all="ignore"):
            reached = float(np.minimum(actual / expected, expected / actual).min())
        return (Need(TIGHT if _BOUNDS[self.bound](actual, expected).all() else VALID, reached, ""),)

    def has_form(self, outcome: Any) -> bool:
        """Whether it is right in all but the values of its numbers."""
        return not difference(plain(self.expected), outcome, 0.0, np.inf)

    def _compare_structure(self, outcome: Any) -> Verdict:
        if outcome is None is self.expected:
            return RIGHT
        got = plain(returned(outcome))
        if not (wrong := difference(plain(self.expected), got, self.rtol, self.atol)):
            return RIGHT
        evidence = np.array([*numbers_in(got)]) if self.has_form(got) else show(got)
        return Verdict(f"returned {wrong}.", "", evidence)

    def _plainly_right(self, outcome: Any) -> bool:
        """A short cut for the usual outcome."""
        if not isinstance(self.expected, tuple):
            return _plainly_within(outcome, self._ranges[0])
        fits = type(outcome) is list and len(outcome) == len(self._ranges)
        return fits and all(map(_plainly_within, outcome, self._ranges))

    def _split(self, value: Any) -> list[tuple[str, Any]]:
        if not isinstance(self.expected, tuple):
            return [("", value)]
        items = as_parts(value, len(self._parts))
        return [(f" in item {number} of the tuple", item) for number, item in enumerate(items)]


def _plainly_within(value: Any, limits: tuple[Array, Array]) -> bool:
    """NaN fails both comparisons."""
    low, high = limits
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return not low.shape and float(low) <= float(value) <= float(high)
    fits = type(value) is np.ndarray and value.dtype.kind in "bif" and value.shape == low.shape
    return fits and np.count_nonzero((low <= value) & (value <= high)) == value.size


def _require_data(part: Any) -> None:
    if isinstance(part, Foreign):
        raise ValueError(f"the expected value holds {show(part)}, which is not data")


@dataclass
class Raises(Case):
    """The answer raises `error`, or an exception below that."""

    error: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        self.error = getattr(self.error, "__name__", self.error)

    def _compare(self, outcome: Any) -> Verdict:
        if not isinstance(outcome, Raised):
            problem = f"returned {show(plain(outcome))}, but it should raise {self.error}."
            return Verdict(problem, "", "no exception")
        if outcome.at_stub:
            returned(outcome)
        if self.error in outcome.family.split():
            return RIGHT
        problem = f"raised {str(outcome).rstrip('.')}, but it should raise {self.error}."
        return Verdict(problem, "", outcome.kind)


@dataclass
class Choice(Case):
    """The answer is any maximiser of `scores`, or one for each row if `scores` is a table.

    `traits` names other figures for each option, by which wrong choices can be described.
    """

    scores: Any
    noun: str = "option"
    measure: str = "score"
    margin: float = 1e-9
    traits: dict[str, Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scores = np.array(self.scores, dtype=float)
        self._best = self.scores >= self.scores.max(axis=-1, keepdims=True) - self.margin

    def _compare(self, outcome: Any) -> Verdict:
        if self._plainly_right(outcome):
            return RIGHT
        *rows, n_options = self.scores.shape
        chosen = as_choices(outcome, tuple(rows), n_options, self.noun)
        wrong = ~np.take_along_axis(self._best, chosen[..., None], axis=-1)[..., 0]
        if not wrong.any():
            return RIGHT
        row = first_index(wrong)
        scores, pick = self.scores[row], int(chosen[row])
        best = int(scores.argmax())
        digits = next(n for n in range(4, 18) if show(scores[pick], n) != show(scores[best], n))
        return Verdict(
            f"chose {self.noun} {pick}{at_entry(row)}, "
            f"but {self.noun} {best} has the higher {self.measure}.",
            f"{self.measure} {show(scores, digits)}",
            np.where(wrong, chosen, -1.0).ravel(),
        )

    def _plainly_right(self, outcome: Any) -> bool:
        """A short cut for the usual outcome."""
        rows, n_options = self._best.shape[:-1], self._best.shape[-1]
        if type(outcome) is int:
            return not rows and 0 <= outcome < n_options and bool(self._best[outcome])
        if type(outcome) is not np.ndarray or outcome.dtype.kind != "i" or outcome.shape != rows:
            return False
        chosen = outcome[..., None] == np.arange(n_options)
        return np.count_nonzero(chosen & self._best) == outcome.size


@dataclass
class Between(Case):
    """The answer is a finite number, or an array, from `at_least` to `at_most`.

    `below` and `above` say why a value outside is wrong, in place of the limit, which stays secret.
    """

    at_least: Any = None
    at_most: Any = None
    below: str = ""
    above: str = ""
    rtol: float = 1e-9

    def __post_init__(self) -> None:
        super().__post_init__()
        low = np.array(-np.inf if self.at_least is None else self.at_least, float)
        high = np.array(np.inf if self.at_most is None else self.at_most, float)
        if not (low <= high).all():
            raise ValueError(f"no number lies between the limits for the arguments {self.args}")
        self._low, self._high = np.broadcast_arrays(low, high)

    def _compare(self, outcome: Any) -> Verdict:
        actual = as_numbers(outcome, self._low.shape).astype(float)
        slack = self.rtol * np.abs(np.where(np.isfinite(actual), actual, 0.0))
        for wrong, limits, side, wanted, why in (
            (actual + slack < self._low, self._low, "small", "at least", self.below),
            (actual - slack > self._high, self._high, "large", "at most", self.above),
            (np.isinf(actual), actual, "far from 0", "", "it must be finite"),
        ):
            if wrong.any():
                index = first_index(wrong)
                limit, got = show_apart(limits[index].item(), actual[index].item())
                reason = why.rstrip(".") or f"it must be {wanted} {limit}"
                problem = f"returned {got}{at_entry(index)}, which is too {side}: {reason}."
                return Verdict(problem, "", actual.ravel())
        return RIGHT


@dataclass
class Property(Case):
    """The answer is anything for which `checker(answer, *args, **given)` does not raise Unfit.

    `check()` shows any text that the checker returns, and calls `draw` with the same arguments.
    """

    checker: Callable[..., object]
    draw: Callable[..., object] | None = None
    given: dict[str, Any] = field(default_factory=dict)

    def _compare(self, outcome: Any) -> Verdict:
        with np.errstate(all="ignore"):
            args = unwrapped(as_arguments(self.args))
            remark = self.checker(returned(outcome), *args, **self.given)
        return Verdict(detail=remark) if isinstance(remark, str) else RIGHT


@dataclass
class Unchecked(Case):
    """A step that may return anything."""

    def _compare(self, outcome: Any) -> Verdict:
        return RIGHT


@dataclass
class Steps(Case):
    """The answer is a class. An object is made from `args`, and its methods are called in turn.

    A step is a method's name, with a case or, if what it returns doesn't matter, its arguments.
    """

    steps: Sequence[tuple[str, Any]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for method, step in self.steps:
            if not isinstance(step, (Case, tuple)):
                raise TypeError(f"the step {method} needs a case or a tuple of arguments")
        self.steps = [(m, s if isinstance(s, Case) else Unchecked(s)) for m, s in self.steps]

    @property
    def size(self) -> int:
        return super().size + sum(1 + case.size for _, case in self.steps)

    @property
    def call(self) -> Call:
        return Call(self.args, 0, [(name, case.args, case.repeats) for name, case in self.steps])

    def describe(self, parameters: Sequence[str], verdict: Verdict) -> str:
        made = self.steps[: verdict.step + 1]
        calls = [f"{name}({', '.join(map(show, case.args))})" for name, case in made]
        if len(calls) > _STEPS_SHOWN + 1:
            calls[:-_STEPS_SHOWN] = [f"{len(calls) - _STEPS_SHOWN} earlier calls"]
        return ", then ".join(filter(None, [show_arguments(parameters, self.args), *calls]))

    def code(self, name: str, verdict: Verdict) -> str:
        calls = [as_code(f"it.{m}", case.args) for m, case in self.steps[: verdict.step + 1]]
        return "\n".join([f"it = {as_code(name, self.args)}", *calls])

    def alike(self, first: Array, second: Array) -> bool:
        while first.size:  # each wrong step gave its number, a length, and its own evidence
            if not np.array_equal(first[:2], second[:2]):
                return False
            case, end = self.steps[int(first[0])][1], 2 + int(first[1])
            if not case.alike(first[2:end], second[2:end]):
                return False
            first, second = first[end:], second[end:]
        return True

    def _compare(self, outcome: Any) -> Verdict:
        try:
            returns = as_parts(outcome, len(self.steps))
        except Unfit as unfit:
            return replace(unfit.verdict, step=len(self.steps))
        verdicts = [case.judge(got) for (_, case), got in zip(self.steps, returns, strict=True)]
        wrong = [(step, verdict) for step, verdict in enumerate(verdicts) if verdict.problem]
        if not wrong:
            return RIGHT
        step, first = wrong[0]
        parts = [
            np.concatenate([[number, verdict.evidence.size], verdict.evidence.ravel()])
            for number, verdict in wrong
            if isinstance(verdict.evidence, np.ndarray)
        ]
        evidence = first.evidence if isinstance(first.evidence, str) else np.concatenate(parts)
        return Verdict(f"{self.steps[step][0]}() {first.problem}", first.detail, evidence, step)


def as_arguments(args: tuple[Any, ...], is_shared: bool = False) -> tuple[Any, ...]:
    """Arguments as they are kept: fresh arrays, Python scalars, and the rest as `Given`."""
    return tuple(_as_argument(arg, is_shared) for arg in args)


def _as_argument(arg: Any, is_shared: bool) -> Any:
    if type(arg) is float or type(arg) is int:
        return arg
    if isinstance(arg, (list, range, np.ndarray)):
        with suppress(ValueError):  # it is ragged
            if (array := np.array(arg)).dtype.kind in "biufc":
                return array
        arg = arg.tolist() if isinstance(arg, np.ndarray) else arg
    if isinstance(arg, np.generic):
        return arg.item()
    if isinstance(arg, np.random.Generator):
        return Seed.drawn(arg)
    if arg is None or isinstance(arg, (int, float, complex, str, Seed, Given)):
        return arg
    return Given(arg if is_shared else mapped(arg, lambda part: copied(part, {})), is_shared)
