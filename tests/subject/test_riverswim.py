import pickle

import numpy as np
import pytest

from subject.sim.riverswim import LEFT, RIGHT, riverswim, run_planner


def random_planner(seen, rng):
    return rng.dirichlet([1, 1], size=6)


def test_the_river_has_the_published_numbers():
    river = riverswim(4)
    assert river.P[:, LEFT].tolist() == np.eye(4)[[0, 0, 1, 2]].tolist()
    assert river.P[:, RIGHT].tolist() == [
        [0.4, 0.6, 0, 0],
        [0.05, 0.6, 0.35, 0],
        [0, 0.05, 0.6, 0.35],
        [0, 0, 0.4, 0.6],
    ]
    assert river.R.tolist() == [[0.005, 0], [0, 0], [0, 0], [0, 1]]


def test_a_river_needs_two_states():
    with pytest.raises(ValueError, match="at least 2"):
        riverswim(1)


def test_each_action_comes_from_the_policy_recorded_for_its_round():
    rounds_seen = []

    def planner(seen, rng):
        rounds_seen.append(seen.counts.sum())
        seen.counts[:] = 0  # must not reach the run
        return np.eye(2)[rng.integers(2, size=6)]

    run = run_planner(riverswim(), planner, 50, 20, seed=0)
    assert rounds_seen == [0, 20, 40]
    assert (run.policies[run.in_force, run.states, run.actions] == 1).all()


def test_actions_are_drawn_with_the_policys_probabilities():
    run = run_planner(riverswim(), lambda seen, rng: np.tile([0.8, 0.2], (6, 1)), 5000, 100, 0)
    assert run.actions.mean() == pytest.approx(0.2, abs=0.02)


def test_an_action_is_the_one_that_rng_choice_would_draw():
    river, rng = riverswim(), np.random.default_rng(3)
    run = run_planner(river, random_planner, 60, 20, seed=3)
    for t, (state, action) in enumerate(zip(run.states, run.actions, strict=True)):
        if t % 20 == 0:
            policy = random_planner(None, rng)
        assert action == rng.choice(2, p=policy[state])
        rng.random()  # the next state


def test_a_run_depends_on_its_seed_alone():
    before = pickle.dumps(np.random.get_state())
    first, again, other = (run_planner(riverswim(), random_planner, 200, 10, s) for s in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert first.actions.tolist() != other.actions.tolist()
    assert pickle.dumps(np.random.get_state()) == before


@pytest.mark.parametrize(
    "policy", [np.ones(6), np.ones((6, 2)), np.full((6, 2), np.nan), np.tile([2, -1], (6, 1))]
)
def test_a_table_that_is_no_policy_is_refused(policy):
    with pytest.raises(ValueError, match="In round 1 the planner returned"):
        run_planner(riverswim(), lambda seen, rng: policy, 5, 1, 0)
