import numpy as np

from regretlab.suite import Draws, Seed, hidden, public
from suites.ps1_bandits.inputs import draw_means, some_unpulled

# Enough where some arms are impossible, since one pull of such an arm fails the case.
FEW = 25


def draws(estimates, counts, epsilon, seed, repeats):
    """Each arm's least and greatest probability, over all the ways to break ties."""
    estimates, counts = np.array(estimates), np.array(counts)
    explore = epsilon if counts.all() else 0.0
    favoured = estimates == estimates.max() if counts.all() else counts == 0
    most = explore / len(counts) + (1 - explore) * favoured
    least = most if favoured.sum() == 1 else np.full(len(counts), explore / len(counts))
    args = (estimates, counts, epsilon, Seed(int(seed)))
    return Draws(args, least, at_most=most, noun="arm", repeats=repeats)


def drawn(rng, estimates, epsilon, repeats):
    counts = rng.integers(1, 30, len(estimates))
    return draws(estimates, counts, epsilon, rng.integers(2**32), repeats)


@public
def test_greedy_examples():
    """Pulls an unpulled arm first, and is greedy when epsilon is 0."""
    yield draws([0.2, 0.7, 0.4], [5, 30, 1], 0.0, 1, FEW)
    yield draws([-3.0, -1.0, -2.0], [4, 3, 6], 0.0, 2, FEW)
    yield draws([0.0, 0.0, 0.9], [2, 0, 4], 0.0, 3, FEW)
    yield draws([0.0, 1.0, 0.5], [0, 1, 2], 0.9, 4, FEW)


@public
def test_exploring_examples():
    """With probability epsilon, pulls an arm chosen uniformly from all of them."""
    # Enough repeats to fix epsilon as closely as the hidden cases do.
    yield draws([0.8, 0.3], [5, 3], 0.6, 5, 700)
    yield draws([0.2, 0.7, 0.4], [5, 3, 1], 0.3, 6, 1100)
    yield draws([0.5, 0.5, 0.9], [2, 4, 10], 1.0, 7, 320)


@hidden(weight=1)
def test_unpulled_arms(rng):
    """Pulls an unpulled arm while there is one, whatever epsilon is."""
    for number, (estimates, counts) in enumerate(some_unpulled(rng)):
        yield draws(estimates, counts, (0.0, 0.9)[number % 2], rng.integers(2**32), FEW)


@hidden(weight=1)
def test_greedy(rng):
    """Always pulls an arm with the highest estimate when epsilon is 0."""
    for best in ([0], [1], [3], [1, 2]):
        yield drawn(rng, draw_means(rng, 4, *best), 0.0, FEW)
        yield drawn(rng, np.round(draw_means(rng, 4, *best) - 2, 2), 0.0, FEW)
    yield drawn(rng, [0.5, 0.501, 0.0], 0.0, FEW)
    yield drawn(rng, [-20003.0, -20000.0, -20005.0], 0.0, FEW)


@hidden(weight=3)
def test_exploration_rate(rng):
    """Explores with probability epsilon, uniformly over all the arms."""
    yield drawn(rng, draw_means(rng, 2, 0), 0.7, 700)
    yield drawn(rng, draw_means(rng, 3, 2), 1.0, 320)
    yield drawn(rng, draw_means(rng, 5, 1), 0.4, 1050)
    yield drawn(rng, draw_means(rng, 3, 0), 0.05, 300)


@hidden(weight=1)
def test_equal_estimates(rng):
    """Explores arms with equal estimates as often as any others."""
    yield drawn(rng, draw_means(rng, 2, 1)[[0, 1, 0]], 0.9, 320)
    yield drawn(rng, draw_means(rng, 3, 0, 2), 1.0, 320)
