"""What Beta posteriors imply, for the exercises that are graded by distribution."""

import numpy as np
from scipy.special import betainc, betaincinv

from regretlab.suite import FALSE_FAILURE, Sample

LEVELS = np.array([0.1, 0.5, 0.9])
REPEATS = 250  # fixes a frequency to about 0.2


def beta_case(args, first, second):
    """The case whose answer is Beta(first, second), entry by entry."""
    quantiles = [betaincinv(first, second, level) for level in LEVELS]
    return Sample(args, LEVELS, quantiles, repeats=REPEATS)


def chance_of_being_best(first, second, cells):
    """The chance that each of independent Beta(first, second) variables is the largest.

    Arms lie along the last axis. This is the midpoint rule for the integral of the other arms'
    distribution functions against each arm's own.
    """
    below = betainc(first[..., None], second[..., None], np.linspace(0, 1, cells + 1))
    midway = np.maximum((below[..., 1:] + below[..., :-1]) / 2, 1e-50)
    others_below = midway.prod(axis=-2, keepdims=True) / midway
    return (np.diff(below) * others_below).sum(axis=-1)


def assert_independent_betas(draws, first, second, what):
    """Fail unless one call's `draws` look like independent draws from Beta(first, second)."""
    ranks = np.sort(betainc(first, second, np.clip(draws, 0, 1)).ravel())
    shares = (np.arange(ranks.size) + 0.5) / ranks.size
    worst = np.abs(ranks - shares).argmax()
    # The ranks of right draws are uniform. By the Dvoretzky-Kiefer-Wolfowitz inequality, their
    # distribution function is anywhere off by more than x with chance at most 2 exp(-2 n x^2).
    allowed = np.sqrt(np.log(2 / FALSE_FAILURE) / (2 * ranks.size))
    assert abs(ranks[worst] - shares[worst]) <= allowed, (
        f"put {shares[worst]:.1%} of {ranks.size} {what} at or below the {ranks[worst]:.1%} "
        "point of their posteriors. Independent draws would make the two figures agree."
    )
