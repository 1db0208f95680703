import numpy as np
import pytest

from regretlab.suite import Choice, Steps, hidden, public
from solutions.ps6_linear_bandits import confidence_widths, ridge_estimate
from subject.sim.linear import unit_vectors
from suites.ps6_linear_bandits.inputs import gram, skewed


def _highest_index(arms, features, rewards, lam, radius):
    estimate, widths = (
        ridge_estimate(features, rewards, lam),
        confidence_widths(arms, gram(features, lam)),
    )
    return Choice(
        (arms,), arms @ estimate + radius * widths, noun="row", measure="index", margin=1e-7
    )


def _replayed(rng, dimension, lam, radius, asks=1, pay=1.0):
    """Give an agent random rounds that it did not choose, and ask it to act before each."""
    features, rewards = (skewed(rng, 14, dimension) / 2).round(2), rng.normal(size=14).round(2)
    rewards *= pay
    rewards[1::4], features[6], features[9] = 0.0, features[2], 0.0
    steps = []
    for t in range(len(features)):
        for _ in range(asks):
            arms = unit_vectors(rng, int(rng.integers(6, 12)), dimension)
            arms = (arms * rng.uniform(0.8, 1.2, (len(arms), 1))).round(2)
            steps.append(("act", _highest_index(arms, features[:t], rewards[:t], lam, radius)))
        steps.append(("update", (features[t], rewards[t])))
    return Steps((dimension, lam, radius), steps)


def _offered(arms, rewards, radius):
    """After one round on each axis, offer these arms with each of them in turn as the first."""
    axes, rewards = np.eye(len(rewards)), np.array(rewards)
    updates = [("update", pair) for pair in zip(axes, rewards, strict=True)]
    offers = (np.roll(arms, shift, axis=0) for shift in range(len(arms)))
    acts = [("act", _highest_index(offer, axes, rewards, 1.0, radius)) for offer in offers]
    return Steps((len(axes), 1.0, radius), updates + acts)


def _close_call(arm):
    return _offered(np.outer([1, 1 + 1e-6, 1], arm), [2.0, 1.0], 1.0)


def _long_history():
    """The first axis paid well, but only once, and 120 rounds ago."""
    features, rewards = np.eye(2)[[0] + [1] * 120], np.array([4.0] + [0.5] * 120)
    updates = [("update", pair) for pair in zip(features, rewards, strict=True)]
    act = ("act", _highest_index(np.eye(2), features, rewards, 1.0, 0.1))
    return Steps((2, 1.0, 0.1), [*updates, act])


def _same_arms_again(loss):
    """Two equal arms and the zero vector, before a round and after it. Then two large losses."""
    features, rewards = np.eye(2)[[0, 1, 0]], np.array([-1.6, -loss, -2 * loss])
    updates = [("update", pair) for pair in zip(features, rewards, strict=True)]
    same, last = np.array([[1.0, 0.0], [1.0, 0.0], [0.0, 0.0]]), np.array([[0.6, 0.6], [0.0, 1.2]])
    acts = [
        ("act", _highest_index(arms, features[:t], rewards[:t], 1.0, 1.0))
        for arms, t in ((same, 0), (same, 1), (last, 3))
    ]
    return Steps((2, 1.0, 1.0), [acts[0], updates[0], acts[1], *updates[1:], acts[2]])


@public
def test_small_example():
    """After one reward of 1 for the first axis, a small radius stays and a large one explores."""
    arms, rewards = np.eye(2), np.ones(1)
    for radius in (1.65, 1.65, 2.0):  # the second agent goes wrong if it has the first one's data
        choice = _highest_index(arms, arms[:1], rewards, 1.0, radius)
        yield Steps((2, 1.0, radius), [("update", (arms[0], 1.0)), ("act", choice)])


@public
def test_longer_example():
    """Fourteen random rounds in three dimensions, with new arms each time."""
    yield _replayed(np.random.default_rng(1), 3, 0.3, 2.5, asks=2)


@public
def test_edge_examples():
    """A radius of 0 or a small one, indices that are all negative, and indices about 1e-6 apart."""
    yield _replayed(np.random.default_rng(4), 2, 2.0, 0.2)
    yield _offered([[0.5, 0.0], [0.0, 1.0]], [1.0, 0.4], 0.0)
    yield _offered([[1.0, 0.0], [0.6, 0.8], [0.0, 1.0]], [-3.0, -2.0], 0.5)
    yield _close_call([0.6, 0.8])


@public
def test_another_agent():
    """One more example, in which other agents are made at the start and along the way."""
    case = _replayed(np.random.default_rng(7), 3, 1.0, 1.0)
    early, late = ("__class__", (3, 10.0, 1.0)), ("__class__", case.args)
    yield Steps(case.args, [early, *case.steps[:16], late, *case.steps[16:]])


@public
def test_long_example():
    """An arm that paid well 120 rounds ago, and then rounds in one dimension."""
    yield _long_history()
    yield _replayed(np.random.default_rng(5), 1, 1.0, 1.5)


@public
def test_special_arms():
    """A single arm; then equal arms and a zero arm, offered twice, and rewards far below 0."""
    yield Steps((2, 1.0, 1.0), [("act", Choice(([[1.0, 0.5]],), [1.0], noun="row"))])
    yield _same_arms_again(30.0)


@hidden
def test_widths_alone(rng):
    """Every reward is 0, so that only the widths matter."""
    yield _replayed(rng, 3, 0.3, 2.0, asks=2, pay=0.0)


@hidden
def test_unit_settings(rng):
    """lam and the radius are both 1."""
    yield _replayed(np.random.default_rng(6), 3, 1.0, 1.0, asks=2)
    yield _replayed(rng, 4, 1.0, 1.0)


@hidden(weight=3)
def test_given_rounds(rng):
    """After each round it is given, it picks an arm with the highest index."""
    # The fixed history is known to expose each catalogued mistake, whatever the secret one does.
    yield _replayed(np.random.default_rng(2), 3, 0.2, 3.0, asks=2)
    yield _replayed(rng, 5, 4.0, 2.0, asks=2)
    yield _long_history()


@hidden(weight=2)
def test_other_settings(rng):
    """A small radius or 0, one dimension, single or repeated arms, negative or close indices."""
    yield _replayed(np.random.default_rng(3), 4, 5.0, 0.0)
    yield _replayed(rng, 2, 0.1, 0.3)
    yield _replayed(rng, 1, 1.0, 1.5)
    yield Steps((2, 1.0, 1.0), [("act", Choice(([[0.6, 0.8]],), [1.0], noun="row"))])
    yield _offered(rng.uniform(0.2, 1, (3, 2)).round(2), rng.uniform(-9, -3, 2).round(2), 0.5)
    yield _close_call(rng.uniform(0.5, 1, 2).round(2))
    yield _same_arms_again(round(rng.uniform(30, 90), 1))


@pytest.mark.weight(3)
def test_closed_loop(student, rng):
    """Every choice is right for the data so far, as two agents take turns with changing arms."""
    dimension, lam, radius = 4, 0.5, 1.5
    agents = [student.LinUcbAgent(dimension, lam, radius) for _ in range(2)]
    theta, turns = unit_vectors(rng, 1, dimension)[0], np.repeat([0, 1, 0], [10, 4, 10])
    features, rewards = np.zeros((len(turns), dimension)), rng.normal(0, 0.5, len(turns))
    offers = unit_vectors(rng, 20 * len(turns), dimension).reshape(len(turns), 20, dimension)
    for t, (turn, arms) in enumerate(zip(turns, offers, strict=True)):
        (own,) = (turns[:t] == turn).nonzero()
        row = agents[turn].act.check(_highest_index(arms, features[own], rewards[own], lam, radius))
        features[t] = arms[int(row)]
        rewards[t] += features[t] @ theta
        agents[turn].update(features[t], rewards[t])
