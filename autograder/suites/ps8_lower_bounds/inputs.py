"""Algorithms for a hard pair to be built against."""

import numpy as np

from regretlab.suite import Property
from subject.checkers.pairs import is_hard_pair
from subject.sim.committing import ExploreThenCommit


def against(n_arms, gap, pick, trials, commit, **given):
    algorithm = ExploreThenCommit(trials, commit, pick, [0] * n_arms)
    return Property((algorithm, n_arms, gap), is_hard_pair, given=given)


def decisive(n_arms, gap, pick):
    """Its trials reveal a lead of `gap`, and nearly all of its rounds come after them."""
    trials = round(30 / gap**2)
    return against(n_arms, gap, pick, trials, 20 * n_arms * trials)


def lopsided(favourites, gap):
    """Of twelve arms, each favourite has too many pulls for it to be the one that is raised."""
    habit = [1000 * (arm in favourites) for arm in range(12)]
    algorithm = ExploreThenCommit(2, 100, "best", habit)
    given = {"blind": 2 * gap**2 * 1000}
    return Property((algorithm, 12, gap), is_hard_pair, given=given)


def not_blind(rng, order=None):
    """Every test has these, since a pair that ignores the algorithm fails one of them.

    Each arm is a favourite of some, and the last punishes any change to the best arm.
    """
    arms, gap = rng.permutation(12), round(rng.uniform(0.01, 0.05), 3)
    arms = arms if order is None else np.array(order)
    for few in arms.reshape(3, 4):
        yield lopsided(few, gap)
        yield lopsided(np.setdiff1d(arms, few[:2]), gap)
    yield decisive(30, gap, "best")
