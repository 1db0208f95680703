import pickle
import random

import numpy as np
import pytest

from subject.sim.bandits import TEN_ARMS, run_bandit, run_on_estimates, run_on_table


def uniform(statistics, counts, t, rng):
    return rng.integers(len(counts))


def test_a_seed_fixes_the_run():
    first, again, other = (run_bandit(uniform, TEN_ARMS, 200, seed) for seed in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert (first.actions != other.actions).any()


def test_global_random_state_is_untouched():
    before = pickle.dumps((np.random.get_state(), random.getstate()))
    run_bandit(uniform, TEN_ARMS, 50, 0)
    run_on_table(uniform, np.ones((2, 50)), 0)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before


def test_arms_pay_with_their_means():
    run = run_bandit(uniform, [0.0, 0.3, 1.0], 9000, 0)
    never, sometimes, always = (run.rewards[run.actions == arm].mean() for arm in range(3))
    assert (never, always) == (0, 1)
    assert sometimes == pytest.approx(0.3, abs=0.04)  # five standard errors
    assert run.counts.tolist() == np.bincount(run.actions).tolist()


def test_the_step_sees_reward_sums_counts_and_the_round():
    seen = []

    def scripted(sums, counts, t, rng):
        seen.append((sums.tolist(), counts.tolist(), t))
        return [1, 0, 1, 1][t - 1]

    run = run_on_table(scripted, np.array([[1.0, 2, 3, 4], [10, 20, 30, 40]]), 0)
    assert run.rewards.tolist() == [10, 1, 20, 30]
    assert seen == [
        ([0, 0], [0, 0], 1),
        ([0, 10], [0, 1], 2),
        ([1, 10], [1, 1], 3),
        ([1, 30], [1, 2], 4),
    ]


def test_the_update_gets_a_count_that_includes_this_pull():
    calls = []

    def update(*arguments):
        calls.append(arguments)
        return 7.0

    run_bandit(lambda *state: 0, [1.0], 2, 0, update)
    assert calls == [(0.0, 1, 1.0), (7.0, 2, 1.0)]


def test_a_step_that_changes_its_arguments_does_not_change_the_run():
    def in_place(sums, counts, t, rng):
        sums[1] += 5
        counts += 5
        return int(sums[1] > 5)

    assert run_bandit(in_place, [0.5, 0.5], 10, 0).counts.tolist() == [10, 0]


@pytest.mark.parametrize("arm", [1, 1.0, np.int64(1), np.array(1)])
def test_any_whole_number_names_an_arm(arm):
    assert run_bandit(lambda *state: arm, [0.5, 0.5], 3, 0).counts.tolist() == [0, 3]


@pytest.mark.parametrize("arm", [None, -1, 2, 0.5, np.nan, "0", [0], np.array([0, 1])])
def test_anything_else_is_refused(arm):
    with pytest.raises(ValueError, match="in round 1, not an integer from 0 to 1"):
        run_bandit(lambda *state: arm, [0.5, 0.5], 3, 0)


@pytest.mark.parametrize("means", [[], [0.5, 1.5], [-0.1], [np.nan], [[0.5]]])
def test_means_must_be_probabilities(means):
    with pytest.raises(ValueError, match="one probability for each arm"):
        run_bandit(uniform, means, 3, 0)


def test_a_run_on_estimates_is_the_run_that_the_same_draws_give():
    def step(estimates, counts, t):
        return int(np.argmax(estimates + np.sqrt(np.log(t) / (counts + 0.1))))

    def from_sums(sums, counts, t, rng):
        return step(sums / np.maximum(counts, 1), counts, t)

    rewards = np.random.default_rng(3).random((300, 1)) < TEN_ARMS
    expected = run_bandit(from_sums, TEN_ARMS, 300, 3).actions
    np.testing.assert_equal(run_on_estimates(step, rewards), expected)
