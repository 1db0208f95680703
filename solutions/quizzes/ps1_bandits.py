import math
from random import Random

import numpy as np

from regretkit.arrays import Array

_TENTHS = [n / 10 for n in range(1, 10)]


def four_rounds(rng: Random) -> str:
    means = [n / 20 for n in rng.sample(range(1, 20), 3)]
    worst, middle, best = sorted(range(3), key=lambda arm: means[arm])
    actions = [*rng.sample([worst, middle, rng.choice([worst, middle])], 3), best]
    return f"""
    means = np.array({means})
    actions = np.array({actions})
    cumulative_regret(means, actions)[2]
    """


def running_variation(means: Array, actions: Array) -> Array:
    played = means[actions]
    return np.cumsum(np.abs(played[1:] - played[:-1]))


def three_counts(rng: Random) -> str:
    return f"""
    means = np.array({rng.sample(_TENTHS, 3)})
    counts = np.array({rng.sample(range(2, 10), 3)})
    regret_from_counts(means, counts)
    """


def total_reward_variance(means: Array, counts: Array) -> float:
    variances = means * (1 - means)
    return float(variances @ counts)


def both_tails(rng: Random) -> str:
    level, root = rng.choice([2, 3, 4, 8]), rng.choice([2, 5, 10])
    return f"""
    delta = 2 * math.exp(-{level})
    confidence_radius({2 * level * root**2}, delta, {rng.choice([3, 4, 6, 7, 8, 9])}, True)
    """


def laplace_noise_margin(n: int, delta: float, sigma: float, two_sided: bool) -> float:
    tails = 2 if two_sided else 1
    noise_in_sum = sigma * math.log(tails / delta)
    return noise_in_sum / n


def one_index(rng: Random) -> str:
    count, level = rng.choice([(16, 4), (16, 9), (4, 16), (4, 36), (64, 16), (100, 25)])
    counts = rng.sample([count, 0, rng.choice([1, 9, 25])], 3)
    estimates = [rng.choice(_TENTHS) if pulls else 0.0 for pulls in counts]
    t = sum(counts) + 1
    return f"""
    estimates = np.array({estimates})
    counts = np.array({counts})
    c = {level} / math.log({t})
    ucb_index(estimates, counts, {t}, c)[{counts.index(count)}]
    """


def means_with_imagined_wins(estimates: Array, counts: Array, t: int, c: float) -> Array:
    imagined = c * math.log(t)
    wins = estimates * counts + imagined
    return wins / (counts + imagined)


QUIZ = {
    "cumulative_regret": (four_rounds, running_variation),
    "regret_from_counts": (three_counts, total_reward_variance),
    "confidence_radius": (both_tails, laplace_noise_margin),
    "ucb_index": (one_index, means_with_imagined_wins),
}
