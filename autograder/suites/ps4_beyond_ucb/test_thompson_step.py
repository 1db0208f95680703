from functools import cache

import numpy as np
import pytest

from regretlab.suite import FALSE_FAILURE, Draws, Seed, hidden, public
from solutions.beyond_ucb import thompson_step
from solutions.regret import cumulative_regret
from subject.sim.bandits import run_bandit
from suites.ps4_beyond_ucb.inputs import fresh_seed
from suites.ps4_beyond_ucb.posteriors import REPEATS, chance_of_being_best

MEANS, HORIZON = np.array([0.2, 0.55]), 200


def case(reward_sums, counts, seed, *prior):
    a, b = prior or (1.0, 1.0)
    sums = np.array(reward_sums, dtype=float)
    chances = chance_of_being_best(a + sums, b + np.array(counts) - sums, cells=4000)
    # No arm is impossible or certain, however the integral rounds.
    chances = np.clip(chances, 1e-9, 1 - 1e-9)
    return Draws((sums, counts, seed, *prior), chances, noun="arm", repeats=REPEATS)


def play(step, seed):
    return run_bandit(lambda sums, counts, t, rng: step(sums, counts, rng), MEANS, HORIZON, seed)


@cache
def reference_regret(seed):
    return cumulative_regret(MEANS, play(thompson_step, seed).actions)


@public
def test_small_examples():
    """Each arm is pulled with its posterior chance of being the best."""
    yield case([0, 18], [0, 20], Seed(1))
    yield case([30, 3, 0], [100, 10, 20], Seed(2))


@public
def test_another_prior():
    """The prior Beta(4, 1) favours an unpulled arm."""
    yield case([50, 0], [100, 0], Seed(3), 4.0, 1.0)


@public
def test_strong_prior():
    """Under the prior Beta(100, 100), five pulls of each arm change little."""
    yield case([0, 5], [5, 5], Seed(4), 100.0, 100.0)


@hidden(weight=3)
def test_probability_matching(rng):
    """Follows the posterior when a few pulls compete with many, and when both have many."""
    yield case([0, rng.integers(58, 64)], [10, 1000], fresh_seed(rng))
    yield case([1, 14, rng.integers(78, 82), 5], [20, 18, 100, 30], fresh_seed(rng))
    # The posteriors lie 14 standard deviations apart, and rounded draws would tie.
    for order in ([0, 1], [1, 0]):
        sums, chances = np.array([3.001e8, 3.004e8])[order], np.array([1e-9, 1 - 1e-9])[order]
        yield Draws((sums, [10**9] * 2, fresh_seed(rng)), chances, noun="arm", repeats=20)


@hidden(weight=1)
def test_unpulled_arm(rng):
    """An unpulled arm competes through its prior, and is not forced."""
    yield case([rng.integers(28, 32), 0], [40, 0], fresh_seed(rng))


@hidden(weight=2)
def test_other_priors(rng):
    """Uses both a and b."""
    yield case([0, 40], [0, 80], fresh_seed(rng), rng.uniform(4, 5), 1.0)
    yield case([0, 20], [0, 200], fresh_seed(rng), 2.0, rng.uniform(25, 30))


@pytest.mark.weight(2)
def test_whole_run(student, seed, plot):
    """Over a run of 200 rounds, pulls each arm about as often as its posteriors say."""
    choose = student.thompson_step.choose
    run = play(lambda sums, counts, rng: choose(2, sums, counts, fresh_seed(rng)), seed)
    regret, title = cumulative_regret(MEANS, run.actions), "Thompson sampling on means 0.2 and 0.55"
    plot(title, "round", "regret", yours=regret, reference=reference_regret(seed))

    pulled = np.eye(2)[run.actions]
    outcomes = np.array([pulled * run.rewards[:, None], pulled * (1 - run.rewards[:, None])])
    successes, failures = outcomes.cumsum(axis=1) - outcomes
    due = chance_of_being_best(1 + successes, 1 + failures, cells=50).sum(axis=0)
    # If an arm's chances sum to D over N pulls, 2^N exp(-D) and 2^-N exp(D / 2) are
    # supermartingales, so each passes exp(L) with chance at most exp(-L). The coarse integral
    # is off by less than 2 in D, which leaves the four events below 3e-8 together.
    level = -np.log(FALSE_FAILURE)
    for arm, pulls in enumerate(run.counts):
        assert due[arm] / 2 - level <= pulls * np.log(2) <= due[arm] + level, (
            f"pulled arm {arm} in {pulls} of {HORIZON} rounds, "
            f"but its chances of being the best added up to {due[arm]:.0f}."
        )
