from functools import cache
from itertools import product, takewhile

import numpy as np
import pytest

from regretlab.suite import Choice, hidden, public
from solutions.bounds import count_bound_excess
from solutions.regret import cumulative_regret
from solutions.ucb import ucb1_step, ucb_index
from subject.sim.bandits import run_on_estimates
from suites.ps1_bandits.inputs import next_round, some_unpulled

# The least lead is far above the 5e-6 by which adding 1e-6 to the counts moves an index, and below
# the 2e-3 by which a round too many or too few moves it. Larger leads tell wrong bonuses apart.
LEADS = np.geomspace(5e-4, 1.5, 14)

HORIZON = 1000
BOTH_ORDERS = np.array([[0.05, 0.95], [0.95, 0.05]])


def decision(estimates, counts, *c):
    args = (np.array(estimates), np.array(counts), next_round(counts), *c)
    return Choice(args, ucb_index(*args), noun="arm", measure="index")


def close_calls(rng, leads, scale, lowest, *c):
    """A rarely and an often pulled arm take turns to win by each lead, in every position."""
    for number, (lead, winner) in enumerate(product(leads, (0, 1))):
        n_arms = 2 + number // 4 % 3
        counts = rng.integers(1, 4, n_arms) * scale
        counts[1] = counts[0] + rng.integers(2, 7) * scale
        behind = lead + rng.uniform(0, 0.5, n_arms) * (np.arange(n_arms) > 1)
        behind[winner] = 0
        estimates = -behind - ucb_index(np.zeros(n_arms), counts, next_round(counts), *c)
        estimates = np.round(estimates - estimates.min() + lowest, 5)
        shift = number // 2
        yield decision(np.roll(estimates, shift), np.roll(counts, shift), *c)


def mean_regret(runs):
    return np.mean([cumulative_regret(*run) for run in zip(BOTH_ORDERS, runs, strict=True)], axis=0)


@cache
def rewards_and_reference_regret(seed, is_secret):
    """What each arm would pay in each round of each order, shape (2, T, 2)."""
    draws = np.random.default_rng([seed, is_secret]).random((2, HORIZON, 1))
    rewards = draws < BOTH_ORDERS[:, None]
    return rewards, mean_regret([run_on_estimates(ucb1_step, table) for table in rewards])


def is_ucbs_own(run, rewards):
    """Whether every pull of the run had the highest index."""
    pulled = np.arange(2)[:, None] == run
    paid = pulled & rewards.T
    counts, wins = pulled.cumsum(axis=1) - pulled, paid.cumsum(axis=1) - paid
    divisor, levels = np.maximum(counts, 1), 4 * np.log(np.arange(1, HORIZON + 1))
    indices = np.where(counts > 0, wins / divisor + np.sqrt(levels / divisor), np.inf)
    return (indices >= indices.max(axis=0) - 1e-5)[pulled].all()


def play_in_step(choose_each, rewards):
    """Each run's arms, shape (2, T). The runs go side by side, so a round is one trip."""
    runs = [(np.zeros(2), np.zeros(2, dtype=int), [0, 0]) for _ in rewards]
    actions = []
    for t, pays in enumerate(rewards.swapaxes(0, 1).tolist(), start=1):
        arms = choose_each(2, [(estimates, counts, t) for estimates, counts, _ in runs])
        for (estimates, counts, wins), arm, pay in zip(runs, arms, pays, strict=True):
            wins[arm] += pay[arm]
            counts[arm] = pulls = counts.item(arm) + 1
            estimates[arm] = wins[arm] / pulls
        actions.append(arms)
    return np.array(actions).T


def runs_and_reference_regret(answer, seed):
    """`play` is quick, but shows the rewards to come. So it counts only if every pull is UCB's."""
    rewards, reference = rewards_and_reference_regret(seed, is_secret=False)
    played = ((answer.play(run_on_estimates, 2, table), table) for table in rewards)
    runs = [run for run, _ in takewhile(lambda pair: is_ucbs_own(*pair), played)]
    if len(runs) == len(rewards):
        return runs, reference
    rewards, reference = rewards_and_reference_regret(seed, is_secret=True)
    return play_in_step(answer.choose_each, rewards), reference


@public
def test_small_examples():
    """Pulls the arm with the highest index."""
    for estimate in (0.9, 0.8, 0.72, 0.545, 0.3, 0.0, 1.6):
        yield decision([0.1, estimate], [3, 7])
    for estimate in (0.71, 0.6, 0.52, 0.45):
        yield decision([estimate, 0.1], [7, 3])
    yield decision([0.2, 0.8, 0.5], [60, 400, 200])
    yield decision([0.5, 0.3, 0.55], [200, 100, 400])
    yield decision([-5.0, -3.0, -4.0], [4, 5, 6])


@public
def test_unpulled_examples():
    """Pulls an unpulled arm while there is one."""
    yield decision([1.0, 0.0], [1, 0])
    yield decision([0.0, 1.0], [0, 1])
    yield decision([0.0, 5.0, 0.0], [2, 6, 0])
    yield decision([0.0, 0.0, 0.0], [0, 0, 0])


@public
def test_constant_examples():
    """A smaller c explores less, and a larger c more."""
    yield decision([0.1, 0.5], [3, 7], 1.0)
    yield decision([0.9, 0.1], [7, 3], 9.0)
    yield decision([0.3, 0.1], [7, 3], 0.25)


@hidden(weight=2)
def test_unpulled_arms(rng):
    """Pulls an unpulled arm first, however good the others look."""
    for estimates, counts in some_unpulled(rng):
        yield decision(estimates, counts)
    yield decision([0.0] * 4, [0] * 4)
    # In larger units, a large number no longer passes for infinity. c goes as the square.
    for order in ([0, 1], [1, 0]):
        yield decision(np.array([2e6, 0.0])[order], np.array([3, 0])[order], 4e12)


@hidden(weight=5)
def test_highest_index(rng):
    """Pulls an arm with the highest index, in close calls, in ties and with negative estimates."""
    yield from close_calls(rng, LEADS, 1, 0.0)
    yield from close_calls(rng, LEADS[:10], 150, 0.2)
    yield from close_calls(rng, LEADS[::4], 4, -9.0)
    for shift in range(3):
        yield decision(np.roll([-20003.0, -20000.0, -20005.0], shift), [5, 5, 5])
        yield decision(np.roll([0.5, 0.5, 0.25], shift), [4 * rng.integers(1, 9)] * 3)


@hidden(weight=2)
def test_other_constants(rng):
    """Uses the c that it is given."""
    for c in (0.5, 2.0, 9.0):
        yield from close_calls(rng, LEADS[1::3], 2, 0.1, c)


@pytest.mark.weight(3)
def test_zero_count_bound_excess(student, seed, plot):
    """In whole runs, pulls the worse arm no more often than the count bound allows."""
    # The cap is 137 pulls, by when the worse arm's bonus is below 0.45. A right answer pulls it
    # again only if its mean is 0.45 too high, or the best arm's index is below 0.95 in some round
    # t > 137. By Hoeffding these have chances exp(-2 * 137 * 0.45^2) and sum(t^-8), both < 1e-15.
    runs, reference = runs_and_reference_regret(student.ucb1_step, seed)
    plot(
        "UCB on means 0.05 and 0.95, averaged over both orders",
        "round",
        "regret",
        yours=mean_regret(runs),
        reference=reference,
    )
    for means, run in zip(BOTH_ORDERS, runs, strict=True):
        worse, counts = means.argmin(), np.bincount(run, minlength=2)
        pulls, excess = counts[worse], int(count_bound_excess(means, counts, HORIZON)[worse])
        assert excess == 0, (
            f"pulled arm {worse} {pulls} times in {HORIZON} rounds on means {means.tolist()}, "
            f"which is {excess} more than the cap of {pulls - excess}."
        )
