"""Judge a schedule of visits by the bonuses that it collects."""

import math
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.verdict import Need, as_choices, require


def stale_sum(schedule: Array) -> float:
    """The sum of 1 / sqrt(max(1, N)) over visits, where N counts those of earlier episodes.

    Row k of `schedule` lists the pairs visited in episode k, each as a whole number.
    """
    schedule = np.asarray(schedule, dtype=int)
    episodes, n_pairs = len(schedule), schedule.max() + 1
    cells = schedule + n_pairs * np.arange(episodes)[:, None]
    visits = np.bincount(cells.ravel(), minlength=episodes * n_pairs).reshape(episodes, n_pairs)
    earlier = visits.cumsum(axis=0) - visits
    return float((visits / np.sqrt(np.maximum(earlier, 1))).sum())


def is_costly(answer: Any, n_pairs: int, horizon: int, episodes: int) -> str:
    """The sum exceeds the bound for up-to-date counts, by a quarter of an episode a pair."""
    total = stale_sum(as_choices(answer, (episodes, horizon), n_pairs, "pair"))
    fresh = 2 * math.sqrt(n_pairs * horizon * episodes)
    bound = fresh + n_pairs * horizon / 4
    problem = f"returned a schedule whose sum is {total:.5g}, not above {bound:.5g}."
    require(Need.at_least("the sum", total, bound * (1 + 1e-8), fresh, problem))
    return f"Its sum is {total:.5g}, above {bound:.5g}."
