"""Cases for randomised answers, which are judged by distribution and never by trace."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.cases import Case
from regretkit.checks.describe import show
from regretkit.checks.verdict import Unfit, Verdict, as_choices, as_numbers, at_entry, returned

# The chance that one case fails a right answer. A thousand cases stay below one in a million.
FALSE_FAILURE = 1e-9


def straying(seen: Array, least: Array, most: Array, repeats: int) -> Array:
    """How far each frequency lies beyond what chance explains: above 0 only if it does.

    Each is of an event in `repeats` independent draws, with a probability from `least` to `most`.
    A union bound over both sides of every event shares out the chance of a false failure.
    """
    tail = FALSE_FAILURE / (2 * seen.size)
    fewest = [_fewest(p, repeats, tail) for p in least.ravel().tolist()]
    fewest_misses = [_fewest(1 - p, repeats, tail) for p in most.ravel().tolist()]
    low, high = np.reshape(fewest, least.shape), repeats - np.reshape(fewest_misses, most.shape)
    return np.maximum(low / repeats - seen, seen - high / repeats)


@lru_cache(maxsize=4096)
def _fewest(p: float, n: int, tail: float) -> int:
    """The largest count that a Binomial(n, p) falls short of with a chance of at most `tail`.

    The exact tail needs a third fewer draws than Bernstein's bound, for the same tolerance.
    """
    if not 0 < p < 1:
        return n if p >= 1 else 0
    k = np.arange(n + 1)
    log_factorials = np.log(np.maximum(k, 1)).cumsum()
    log_ways = log_factorials[n] - log_factorials - log_factorials[::-1]
    log_chances = log_ways + k * np.log(p) + (n - k) * np.log1p(-p)
    return int((np.logaddexp.accumulate(log_chances) <= np.log(tail)).sum())


@dataclass
class RepeatedCase(Case):
    """The answer is called `repeats` times, with one generator for each `Seed` in `args`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.repeats < 1:
            raise ValueError("a case that is judged by distribution needs repeats=")

    def alike(self, first: Array, second: Array) -> bool:
        # Four standard deviations of the difference between two frequencies, at its widest.
        return bool((np.abs(first - second) <= 4 * np.sqrt(0.5 / self.repeats)).all())

    def _draws(self, outcome: Any) -> Any:
        is_sequence = isinstance(returned(outcome), list) or getattr(outcome, "ndim", 0) > 0
        if not is_sequence or len(outcome) != self.repeats:
            raise Unfit("did not answer every call.", "incomplete")
        return outcome


@dataclass
class Draws(RepeatedCase):
    """The answer is an option, drawn with `probabilities`.

    Where ties leave some freedom, `probabilities` is each option's least and `at_most` its most.
    """

    probabilities: Any
    at_most: Any = None
    noun: str = "option"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.probabilities = np.array(self.probabilities, dtype=float)
        self.at_most = np.array(self.probabilities if self.at_most is None else self.at_most, float)

    def _compare(self, outcome: Any) -> Verdict:
        low, high, n_options = self.probabilities, self.at_most, len(self.probabilities)
        options = self._draws(outcome)
        if set(map(type, options)) != {int} or min(options) < 0 or max(options) >= n_options:
            options = [int(as_choices(draw, (), n_options, self.noun)) for draw in options]
        seen = np.bincount(options, minlength=n_options) / self.repeats
        excess = straying(seen, low, high, self.repeats)
        worst = int(excess.argmax())
        if excess[worst] <= 0:
            return Verdict(evidence=seen)
        wanted = f"{low[worst]:.1%}" + (f" to {high[worst]:.1%}" * bool(high[worst] > low[worst]))
        problem = (
            f"chose {self.noun} {worst} in {seen[worst]:.1%} of {self.repeats} calls, "
            f"but its probability is {wanted}."
        )
        return Verdict(problem, f"your frequencies {show(seen, 3)}", seen)


@dataclass
class Sample(RepeatedCase):
    """The answer is a random array, at most `quantiles[i]` with probability `levels[i]`.

    This holds entry by entry, so each `quantiles[i]` has the answer's shape.
    """

    levels: Any
    quantiles: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        self.levels, self.quantiles = np.array(self.levels), np.array(self.quantiles)

    def _compare(self, outcome: Any) -> Verdict:
        shape = self.quantiles.shape[1:]
        draws = self._draws(outcome)
        if getattr(draws, "shape", None) != (self.repeats, *shape) or np.isnan(draws).any():
            draws = np.array([as_numbers(draw, shape) for draw in draws])
        seen = (draws[:, None] <= self.quantiles).mean(axis=0)
        levels = self.levels.reshape((-1,) + (1,) * len(shape))
        excess = straying(seen, levels, levels, self.repeats)
        if excess.max() <= 0:
            return Verdict(evidence=seen.ravel())
        worst = tuple(int(i) for i in np.unravel_index(excess.argmax(), excess.shape))
        entry = worst[1:]
        column: Any = (slice(None), *entry)
        own, right = draws[column].astype(float), self.quantiles[column]
        if (own == own[0]).all():
            problem = (
                f"returned {show(own[0], 4)}{at_entry(entry)} in all {self.repeats} calls, "
                "but it must be a random draw."
            )
            return Verdict(problem, "", seen.ravel())
        problem = (
            f"has the wrong distribution{at_entry(entry)}: {self.levels[worst[0]]:.0%} of draws "
            f"should be {show(self.quantiles[worst], 4)} or less, "
            f"but {seen[worst]:.0%} of your {self.repeats} were."
        )
        observed = np.quantile(own, self.levels, method="inverted_cdf")
        detail = (
            f"the {', '.join(f'{level:.0%}' for level in self.levels)} quantiles "
            f"should be {show(right, 3)}; yours are {show(observed, 3)}"
        )
        return Verdict(problem, detail, seen.ravel())
