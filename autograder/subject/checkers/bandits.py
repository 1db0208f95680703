"""Judge a reward table that defeats UCB, and a test input that exposes faulty indices."""

import functools
import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.verdict import (
    Need,
    Unfit,
    as_numbers,
    as_parts,
    at_entry,
    first_index,
    require,
)
from subject.checkers.rounding import ROUNDING, SMALL_FLAW, Note, in_unit_interval

MARGIN = 1e-9
MOST_ARMS = 10

Bonus = Callable[[int, Array], Array]
BUGS: dict[str, Bonus] = {
    "c = 2": lambda t, counts: np.sqrt(2 * math.log(t) / counts),
    "log base 2": lambda t, counts: np.sqrt(4 * math.log2(t) / counts),
    "no square root": lambda t, counts: 4 * math.log(t) / counts,
    "N + 1 for N": lambda t, counts: np.sqrt(4 * math.log(t) / (counts + 1)),
    "t - 1 for t": lambda t, counts: np.sqrt(4 * math.log(t - 1) / counts),
    "t + 1 for t": lambda t, counts: np.sqrt(4 * math.log(t + 1) / counts),
}


def ucb_on_table(table: Array, most: tuple[int, int] | None = None) -> Array:
    """The arm that UCB pulls in each round of a (2, T) table, with c = 4 and ties to arm 0.

    The run ends early once an arm has had `most[arm]` pulls.
    """
    rewards, others = np.ascontiguousarray(table, dtype=float)
    # The grader spends long in this loop, so it has only plain numbers.
    first, second, arms = rewards.data, others.data, bytearray(len(rewards))
    most0, most1 = most or (len(arms), len(arms))
    pulls0, pulls1, paid0, paid1, arms[1] = 1, 1, first[0], second[0], 1
    for level in _levels(len(arms)):
        if pulls0 >= most0 or pulls1 >= most1:
            break
        if paid1 / pulls1 + math.sqrt(level / pulls1) > paid0 / pulls0 + math.sqrt(level / pulls0):
            arms[pulls0 + pulls1] = 1
            paid1 += second[pulls1]
            pulls1 += 1
        else:
            paid0 += first[pulls0]
            pulls0 += 1
    return np.array(arms[: pulls0 + pulls1], dtype=int)


@functools.lru_cache(maxsize=64)
def _levels(horizon: int) -> tuple[float, ...]:
    """4 ln t, for each round after the first two."""
    return tuple(4 * math.log(t) for t in range(3, horizon + 1))


def pull_cap(means: Array, horizon: int) -> int:
    """The cap on the worse of two arms."""
    return math.ceil(16 * math.log(horizon) / (means[0] - means[1]) ** 2)


def check_table(answer: Any, means: Array, horizon: int) -> str:
    table = _read_table(answer, horizon)
    errors = np.abs(table.sum(axis=1) - means * horizon)
    arm = errors.argmax()
    worse, cap = means.argmin(), pull_cap(means, horizon)
    arms = ucb_on_table(table, (horizon, cap + 1) if worse else (cap + 1, horizon))
    pulls = int(np.count_nonzero(arms == worse))
    require(
        Need(
            "a row lacks its arm's mean",
            1 - 20 * errors[arm] / horizon if errors[arm] > 1 + ROUNDING else 1.0,
            f"has {table[arm].sum():.0f} ones in row {arm}, but a mean of {means[arm]:g} "
            f"needs {means[arm] * horizon:g}, give or take 1.",
        ),
        Need.at_least(
            "the number of pulls of the worse arm",
            pulls,
            cap + 1,
            start=cap / 3,  # a shuffled table stays below this
            problem=f"makes UCB pull the worse arm {pulls} times, but more than {cap} are needed.",
        ),
    )
    return f"By round {len(arms)}, UCB has pulled the worse arm more than its cap of {cap} times."


def draw_table(answer: Any, means: Array, horizon: int) -> None:
    from subject.plots.tables import plot_table

    table = _read_table(answer, horizon)
    plot_table(table, (ucb_on_table(table) == means.argmin()).cumsum(), pull_cap(means, horizon))


def check_telling_state(answer: Any, t: int, bugs: Collection[str], start: int = 0) -> str:
    """`bugs` are those that must be exposed. To expose `start` of them is no progress."""
    needs: list[Need] = []
    right, faulty = _indices(answer, t, needs.append)
    runner_up, best = right.argsort()[-2:]
    if right[best] - right[runner_up] <= MARGIN:
        first, second = sorted((best, runner_up))
        problem = f"has arms {first} and {second} tied for the highest right index."
        needs.append(Need("the right rule has a tie", SMALL_FLAW, problem))
    exposed = [bug for bug, indices in faulty.items() if indices.max() - indices[best] > MARGIN]
    missed = [bug for bug in bugs if bug not in exposed]
    count = len(bugs) - len(missed)
    problem = (
        f"exposes {count} of {len(bugs)} bugs. "
        f"These may still choose the right arm: {'; '.join(missed)}."
    )
    require(*needs, Need.at_least("the number of bugs exposed", count, len(bugs), start, problem))
    return f"The right rule pulls arm {best}, and {len(exposed)} faulty ones pull another."


def draw_telling_state(answer: Any, t: int, **targets: Any) -> None:
    from subject.plots.tables import plot_choices

    right, faulty = _indices(answer, t)
    plot_choices({"right": right, **faulty})


def _read_table(answer: Any, horizon: int) -> Array:
    table = as_numbers(answer, (2, horizon)).astype(float)
    if (odd := (table != 0) & (table != 1)).any():
        index = first_index(odd)
        raise Unfit(f"has {table[index]:.10g}{at_entry(index)}, but a reward is 0 or 1.", "not 0/1")
    return table


def _indices(answer: Any, t: int, note: Note = require) -> tuple[Array, dict[str, Array]]:
    estimates, counts = as_parts(answer, 2)
    estimates = as_numbers(estimates, (None,), " for estimates").astype(float)
    counts = as_numbers(counts, estimates.shape, " for counts").astype(float)
    if not 2 <= len(counts) <= MOST_ARMS:
        raise Unfit(f"must have from 2 to {MOST_ARMS} arms, not {len(counts)}.")
    estimates = in_unit_interval(estimates, "estimate", "estimates", note)
    if counts.min() < 1 or (counts != counts.round()).any():
        raise Unfit("has a count that is not a whole number of at least 1.")
    if off := abs(counts.sum() - (t - 1)):
        problem = f"has counts that sum to {counts.sum():g}, but round {t} follows {t - 1} pulls."
        note(
            Need(
                "the counts do not sum to t - 1", SMALL_FLAW if off < len(counts) else 0.0, problem
            )
        )
    right = estimates + np.sqrt(4 * math.log(t) / counts)
    return right, {bug: estimates + bonus(t, counts) for bug, bonus in BUGS.items()}
