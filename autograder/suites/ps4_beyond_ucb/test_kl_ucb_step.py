import math
from functools import cache, lru_cache

import numpy as np
import pytest

from regretlab.suite import Choice, hidden, public
from solutions.beyond_ucb import kl_ucb_index, kl_ucb_step, kl_upper_bound
from solutions.bounds import bernoulli_kl
from solutions.regret import cumulative_regret
from subject.sim.bandits import run_on_estimates
from suites.ps4_beyond_ucb.inputs import KL_ACCURACY, bandit_state

MEANS, HORIZON = np.array([0.1, 0.4]), 200
LEAD = 1e-4  # a hundred times the accuracy of an index


def case(estimates, counts, t, *c):
    indices = kl_ucb_index(np.array(estimates), np.array(counts), t, *c)
    args = (estimates, counts, t, *c)
    return Choice(args, indices, noun="arm", measure="index", margin=4 * KL_ACCURACY)


def estimate_with(index, budget):
    """The estimate whose upper bound is `index`. scipy.optimize is slow to import."""
    low, high = 0.0, index
    while high - low > 1e-13:
        middle = (low + high) / 2
        low, high = (middle, high) if bernoulli_kl(middle, index) > budget else (low, middle)
    return high


def close_calls(rng, estimate, few, many, c=None, leads=(LEAD,)):
    """A rarely pulled arm, against a much pulled one whose index is just above or just below."""
    t = few + many + 1
    level = (c or 1.0) * math.log(t)
    for lead in (side * size for size in leads for side in (1, -1)):
        index = kl_upper_bound(estimate, level / few) + lead
        rival = estimate_with(index, level / many)
        order = rng.permutation(2)
        state = np.array([estimate, rival])[order], np.array([few, many])[order], t
        yield case(*state, c) if c else case(*state)


def case_in_a_run(estimates, counts, t):
    return case_of_state(tuple(estimates.tolist()), tuple(counts.tolist()), t)


@lru_cache(maxsize=20 * HORIZON)
def case_of_state(estimates, counts, t):
    """Right answers all meet the same few states, so their indices are worked out once."""
    return case(list(estimates), list(counts), t)


@cache
def rewards_and_reference_regret(seed):
    rewards = np.random.default_rng(seed).random((HORIZON, 1)) < MEANS
    return rewards, cumulative_regret(MEANS, run_on_estimates(kl_ucb_step, rewards))


@public
def test_small_examples():
    """The arm with the highest KL-UCB index, which need not have the highest estimate."""
    yield case([0.2, 0.8], [10, 10], 21)
    yield case([0.5, 0.6], [4, 40], 45)
    yield case([0.0, 0.15], [20, 200], 221)
    yield case([0.9, 0.75], [100, 8], 109)
    yield case([0.6, 0.25], [40, 8], 49, 4.0)
    yield case([0.5, 0.6], [4, 40], 45, 0.01)
    for estimate in (0.3, 0.45, 0.52, 0.55, 0.6, 0.7):
        yield case([0.3, estimate], [10, 60], 71)


@public
def test_unpulled_arms():
    """An unpulled arm comes first, even before an arm that has always paid."""
    yield case([1.0, 0.0], [1, 0], 2)
    yield case([0.0, 0.5, 1.0], [0, 2, 3], 6)


@hidden(weight=3)
def test_close_calls(rng):
    """Decides rightly when two indices differ by as little as 0.0001."""
    for estimate, few, many in ((0.0, 4, 12), (0.05, 20, 300), (0.3, 10, 50), (0.8, 15, 90)):
        yield from close_calls(rng, estimate, few, many + int(rng.integers(8)))
    # Wider leads tell one wrong bonus from another.
    yield from close_calls(rng, 0.3, 10, 60, leads=(0.002, 0.01, 0.03, 0.06, 0.12, 0.2))
    for best in rng.permutation(4):
        yield case(np.where(np.arange(4) == best, 0.6, 0.3), [10] * 4, 41)


@hidden(weight=1)
def test_other_constants(rng):
    """Explores more with a larger c, and less with a smaller one."""
    for c in (0.2, 3.0):
        yield from close_calls(rng, 0.25, 20, int(rng.integers(80, 200)), c)
    yield case([0.2, 0.7], [30, 30], 61, 0.5)
    yield case([0.7, 0.2], [30, 30], 61, 0.5)


@hidden(weight=2)
def test_unpulled_arms_and_ties(rng):
    """An unpulled arm while there is one, and any of several equal arms."""
    for unpulled in rng.permutation(3):
        pulled = np.arange(3) != unpulled
        counts = pulled * rng.integers(1, 5, 3)
        yield case(pulled * 1.0, counts, int(counts.sum()) + 1)
    yield case(*bandit_state(rng, [0, 0, 0]))
    yield case(*bandit_state(rng, [0, 1, 0]))  # the opening rounds need not go in order
    yield case(*bandit_state(rng, rng.permutation([0, 0, 1, 9])))
    yield case([0.25, 0.75, 0.75], [8, 8, 8], 25)


@pytest.mark.weight(2)
def test_whole_run(student, seed, plot):
    """Every decision in a run of 200 rounds is a KL-UCB decision."""
    rewards, reference = rewards_and_reference_regret(seed)
    actions = student.kl_ucb_step.play(run_on_estimates, 2, rewards, case=case_in_a_run)
    title = "KL-UCB on means 0.1 and 0.4"
    plot(title, "round", "regret", yours=cumulative_regret(MEANS, actions), reference=reference)
