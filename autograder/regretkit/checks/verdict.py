"""The checks that come before any comparison: exception, missing return, type, shape, NaN."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.calls import MAX_DEPTH, WAITING, Raised
from regretkit.checks.describe import show, show_apart, show_shape, show_type

# The names of a bound's two needs.
VALID, TIGHT = "the bound must be valid", "the bound must be as tight as was asked"


@dataclass(frozen=True)
class Need:
    """A condition that a bound or a construction can miss by a little or by a lot."""

    name: str  # follows "it fails because"
    reached: float  # 1 or more if it is met, and 0 for what an answer with no idea would do
    problem: str  # follows the function's name, if it is not met

    @classmethod
    def at_least(
        cls, what: str, got: float, needed: float, start: float = 0.0, problem: str = ""
    ) -> "Need":
        """`start` is as much as comes for nothing."""
        name = f"{what} is too small"
        if got >= needed - _slack(needed):
            return cls(name, 1.0, "")
        wanted, shown = show_apart(needed, got)
        problem = problem or f"falls short: {what} is {shown}, but at least {wanted} is needed."
        return cls(name, _share(got - start, needed - start), problem)

    @classmethod
    def at_most(
        cls, what: str, got: float, allowed: float, start: float | None = None, problem: str = ""
    ) -> "Need":
        """`start` is what it would be with no care taken, if there is such an amount."""
        name = f"{what} is too large"
        if got <= allowed + _slack(allowed):
            return cls(name, 1.0, "")
        cut = 1.0 if start is None else _share(start - got, start - allowed)
        wanted, shown = show_apart(allowed, got)
        problem = problem or f"goes too far: {what} is {shown}, but at most {wanted} is allowed."
        return cls(name, min(_share(allowed, got), cut), problem)


def _share(part: float, whole: float) -> float:
    return part / whole if 0 < part < whole else 0.0


def _slack(limit: float) -> float:
    return 1e-9 * abs(limit)


@dataclass(frozen=True)
class Verdict:
    """What is wrong with one outcome, if anything.

    `evidence` fingerprints the outcome, so that it can be matched with a known mistake's.
    `step` counts the calls to an object that went before the wrong one.
    """

    problem: str = ""
    detail: str = ""
    evidence: str | Array | None = None
    step: int = 0
    unmet: tuple[Need, ...] = ()  # by a bound or a construction that is sound in all else

    @property
    def reached(self) -> float:
        """How near a wrong outcome came, from 0 to 1."""
        return math.prod(max(0.0, need.reached) for need in self.unmet) if self.unmet else 0.0

    @property
    def overclaims(self) -> bool:
        return any(need.name == VALID for need in self.unmet)


RIGHT = Verdict()


class Unfit(Exception):
    """An outcome that is wrong. `problem` follows the function's name, as in "returned None."."""

    def __init__(self, problem: str, evidence: str | Array | None = None, detail: str = "") -> None:
        super().__init__(problem)
        self.verdict = Verdict(problem, detail, problem if evidence is None else evidence)


def require(*needs: Need, evidence: Array | None = None) -> None:
    """Fail with the first need that is not met. How near the answer came depends on them all."""
    if unmet := tuple(need for need in needs if not need.reached >= 1):
        unfit = Unfit(unmet[0].problem, evidence)
        unfit.verdict = replace(unfit.verdict, unmet=unmet)
        raise unfit


def returned(outcome: Any) -> Any:
    """The outcome, if the call returned something."""
    if isinstance(outcome, Raised):
        if outcome.kind == WAITING:
            problem = f"waits for {outcome.function}, which still raises NotImplementedError."
            raise Unfit(problem, WAITING)
        line = f" The line is `{outcome.line}`." if outcome.line else ""
        raise Unfit(f"raised {str(outcome).rstrip('.')}.{line}", outcome.kind)
    if outcome is None:
        raise Unfit("returned None. Is a `return` missing?", "None")
    return outcome


def as_parts(outcome: Any, count: int) -> list[Any]:
    """The items of an outcome that must be a tuple of `count` values."""
    value = returned(outcome)
    is_sequence = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not is_sequence or len(value) != count:
        raise Unfit(f"must return a tuple of {count} values.", "not a tuple")
    return list(value)


def as_array(value: Any) -> Array | None:
    """The value as an array of any shape, if it holds numbers and nothing else."""
    try:
        array = np.asarray(value if _holds_only_numbers(value) else None)
    except ValueError:  # ragged
        return None
    return array if array.dtype.kind in "biuf" else None


def as_numbers(outcome: Any, shape: tuple[int | None, ...], part: str = "") -> Array:
    """The outcome as an array of this shape, without NaN. None in the shape is any length."""
    if outcome is None and part:
        raise Unfit(f"returned None{part}, not {show_shape(shape)}.", "not numbers")
    value = returned(outcome)
    if (array := as_array(value)) is None:
        raise Unfit(f"returned {show_type(value)}{part}, not {show_shape(shape)}.", "not numbers")
    if array.shape != shape and not (
        array.ndim == len(shape)
        and all(wanted in (None, got) for wanted, got in zip(shape, array.shape, strict=True))
    ):
        problem = f"returned {show_shape(array.shape)}{part}, not {show_shape(shape)}."
        raise Unfit(problem, np.concatenate([array.shape, array.ravel()]))
    if array.dtype.kind == "f" and np.count_nonzero(np.isnan(array)):
        problem = f"returned NaN{part}{at_entry(first_index(np.isnan(array)))}."
        raise Unfit(problem, array.ravel(), f"got {show(array)}")
    return array


def as_choices(outcome: Any, shape: tuple[int, ...], n_options: int, noun: str) -> Array:
    """The outcome as whole numbers from 0 to `n_options - 1`."""
    array = as_numbers(outcome, shape)
    invalid = (array < 0) | (array >= n_options) | (array != np.floor(array.astype(float)))
    if invalid.any():
        index = first_index(invalid)
        problem = (
            f"returned {show(array[index].item())}{at_entry(index)}, but the {noun} "
            f"must be a whole number from 0 to {n_options - 1}."
        )
        raise Unfit(problem, array.astype(float).ravel())
    return array.astype(np.int64)


def _holds_only_numbers(value: Any, depth: int = 0) -> bool:
    # Checked before numpy sees it: one long string among many items would fill the memory.
    if isinstance(value, list):
        return depth < MAX_DEPTH and all(_holds_only_numbers(item, depth + 1) for item in value)
    return isinstance(value, (int, float, np.ndarray, np.number, np.bool_))


def first_index(mask: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(mask.argmax(), mask.shape)))


def at_entry(index: tuple[int, ...]) -> str:
    return f" at {list(index)}" if index else ""
