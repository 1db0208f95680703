import math
from random import Random

import numpy as np

from regretkit.arrays import Array


def early_ones(rng: Random) -> str:
    means = rng.sample([rng.choice([0.8, 0.85, 0.9]), rng.choice([0.1, 0.15, 0.2, 0.25])], 2)
    return f"""
    table = np.array(unlucky_table(np.array({means}), 2000))
    table[:, :{rng.choice([950, 1000, 1050, 1100])}].sum()
    """


def centred_table(means: Array, horizon: int) -> Array:
    table = np.zeros((2, horizon))
    for arm in range(2):
        zeros = round((1 - means[arm]) * horizon)
        table[arm, zeros // 2 : horizon - zeros // 2] = 1
    return table


def spread_of_counts(rng: Random) -> str:
    return f"""
    estimates, counts = telling_state({rng.randrange(60, 400)})
    max(counts) - min(counts)
    """


def state_after_exploring(t: int) -> tuple[Array, Array]:
    explored = t // 4
    last = explored // 3
    counts = np.array([t - 1 - explored, explored - last, last])
    return np.full(3, 0.5), counts


def whole_powers(rng: Random) -> str:
    # The pulls need rounding up, and the chance of overrating is then a whole root of 1 / n.
    parts, scales = rng.choice([(3, [4, 6]), (4, [2, 4])])
    return f"""
    n = {rng.randrange(2, 10 if parts == 3 else 6)}**{parts}
    gap = math.sqrt({rng.choice(scales)} * math.log(n))
    split_count_bound(gap, n, 1 / {parts})
    """


def tests_within_horizon(gap: float, horizon: int, split: float) -> float:
    divergence = gap**2 / 2
    pulls_each = math.log(horizon) / (split * divergence)
    return horizon / (2 * pulls_each)


QUIZ = {
    "unlucky_table": (early_ones, centred_table),
    "telling_state": (spread_of_counts, state_after_exploring),
    "split_count_bound": (whole_powers, tests_within_horizon),
}
