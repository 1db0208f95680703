import numpy as np

from regretlab.suite import Value, hidden, public
from solutions.ch2_planning import extended_value_iteration
from subject.sim.mdps import random_mdp

DEFAULT_TOL, SLACK = 1e-8, 1e-6
# A case takes ln(tol) / ln(gamma) sweeps of every pair, so only small models have a fine tol or a
# high gamma. Each hidden test keeps one with the default. At 0.5, gamma would pass for 1 - gamma.
COARSE = 3e-5
STAY_OR_MOVE = [[[1.0, 0.0], [0.6, 0.4]], [[0.3, 0.7], [1.0, 0.0]]]
TRAPS = np.eye(4)[[[0, 3], [3, 3], [0, 1], [3, 3]]]
TRAP_REWARDS = [[0.8, 0.0], [1.0, 0.9], [0.1, 0.3], [0.0, 0.0]]


def optimistic(P_hat, R, radii, gamma, *tol):
    exact = extended_value_iteration(*map(np.array, (P_hat, R, radii)), gamma, 1e-10)
    (threshold,) = tol or (DEFAULT_TOL,)
    if threshold == COARSE:  # a loose stop should cost the test of accuracy, and no other
        threshold *= 10
    return Value((P_hat, R, radii, gamma, *tol), exact, 0.0, threshold / (1 - gamma) + SLACK)


def drawn(rng, n_states, n_actions, gamma, most_radius, *tol):
    P_hat, R = random_mdp(rng, n_states, n_actions)
    radii = rng.uniform(most_radius / 10, most_radius, R.shape)
    return optimistic(P_hat, R.round(2), radii.round(2), gamma, *tol)


def reordered(gamma, *tol):
    """State 0 is the best in the model. State 1 pays more, and only doubt frees it from a trap."""
    P_hat, R = np.eye(3)[[[0], [2], [2]]], [[0.6], [1.0], [0.0]]
    return optimistic(P_hat, R, [[0.3], [1.9], [0.2]], gamma, *tol)


def settled_at_the_ends(gamma, radius):
    """Only the two middle states have doubt, and their values are the last to settle."""
    P_hat, R = np.eye(4)[[[0], [1], [1], [3]]], [[0.0], [0.1], [1.0], [0.0]]
    return optimistic(P_hat, R, [[0.0], [radius], [radius], [0.0]], gamma)


def close_call(rewards):
    """State 0 may move to either of two states whose values are all but equal."""
    return optimistic(
        np.eye(3)[:, None], [[0.0], *np.c_[rewards].tolist()], [[1.0], [0.0], [0.0]], 0.5
    )


@public
def test_no_doubt():
    """Is value iteration when every radius is 0."""
    yield optimistic(STAY_OR_MOVE, [[0.2, 0.0], [1.0, 0.5]], np.zeros((2, 2)), 0.6, COARSE)


@public
def test_examples():
    """Gives each pair the best row of its own ball."""
    yield optimistic(STAY_OR_MOVE, [[0.2, 0.0], [1.0, 0.5]], [[0.1, 0.6], [0.2, 0.0]], 0.6)
    P_hat = np.eye(3)[[[0], [2], [2]]]
    yield optimistic(P_hat, [[0.8], [1.0], [0.0]], [[0.5], [0.2], [0.4]], 0.7, COARSE)
    yield optimistic(P_hat, [[0.8], [1.0], [0.0]], [[2.5], [1.5], [1.2]], 0.6, COARSE)


@public
def test_spread_rows():
    """Rows whose worst state has too little to give, in a model that optimism reorders."""
    yield drawn(np.random.default_rng(0), 6, 2, 0.55, 0.9, COARSE)
    yield drawn(np.random.default_rng(1), 3, 1, 0.9, 0.5, 1e-2)
    yield optimistic(TRAPS, TRAP_REWARDS, np.full((4, 2), 0.4), 0.55, COARSE)
    yield reordered(0.6, COARSE)


@public
def test_edges():
    """Tiny radii beside radii of 0, best states that tie or nearly do, and no rewards at all."""
    yield settled_at_the_ends(0.5, 0.0005)
    yield from (close_call(rewards) for rewards in ([0.5, 0.5001], [0.5001, 0.5]))
    yield optimistic(
        np.eye(3)[[[0], [1], [2]]], [[1.0], [0.0], [1.0]], [[0.0], [2.0], [0.5]], 0.5, COARSE
    )
    yield optimistic(STAY_OR_MOVE, np.zeros((2, 2)), np.full((2, 2), 0.3), 0.5)


@public
def test_one_state():
    """One state, whose ball holds one row."""
    yield optimistic([[[1.0], [1.0]]], [[0.3, 0.6]], [[0.5, 0.1]], 0.5, COARSE)
    yield optimistic([[[1.0]]], [[1.0]], [[2.5]], 0.95)


@hidden
def test_two_states(rng):
    """Two states and small radii, so that a ball is an interval."""
    for n_actions, *tol in ((1,), (2, COARSE), (3, COARSE)):
        stay = rng.uniform(0.3, 0.7, (2, n_actions, 1)).round(2)
        R = [[0.0], [0.5]] + rng.uniform(0, 0.4, (2, n_actions)).round(2)
        radii = rng.uniform(0.1, 0.5, R.shape).round(2)
        yield optimistic(np.concatenate([stay, 1 - stay], axis=2), R, radii, 0.6, *tol)


@hidden(weight=2)
def test_random_models(rng):
    """Finds the optimistic values of models of several sizes, with radii from 0 to above 2."""
    yield drawn(rng, 2, 2, 0.55, 0.6)
    for shape in ((3, 2), (2, 3), (6, 3), (6, 1), (5, 1), (1, 2)):
        yield drawn(rng, *shape, round(rng.uniform(0.51, 0.6), 2), 0.6, COARSE)
    yield drawn(rng, 4, 2, 0.55, 2.5, COARSE)
    yield drawn(rng, 3, 2, 0.5, 0.0, COARSE)
    P_hat, R = random_mdp(rng, 3, 2)
    yield optimistic(P_hat, R.round(2), [[0.0, 1.5], [1.5, 0.0], [0.0, 0.4]], 0.5, COARSE)
    tied = [[0.9, 0.2], [0.1, 0.0], [0.9, 0.2]]
    yield optimistic(P_hat, tied, np.full((3, 2), 2.0), 0.5, COARSE)
    yield optimistic(P_hat, np.zeros((3, 2)), np.full((3, 2), 0.5), 0.5)


@hidden
def test_best_state_pays_less(rng):
    """Works when the state with the highest value is not the one with the highest reward."""
    for gamma in (0.55, 0.65):
        radii = rng.uniform(0.1, 0.5, (4, 2)).round(2)
        yield optimistic(TRAPS, TRAP_REWARDS, radii, gamma, COARSE)
    yield reordered(round(rng.uniform(0.55, 0.65), 2))


@hidden
def test_accuracy(rng):
    """Is as accurate as `tol` asks, also when gamma is near 1."""
    yield optimistic([[[1.0]]], [[round(rng.uniform(0.8, 1), 2)]], [[0.5]], 0.95)
    yield drawn(rng, 3, 2, 0.9, 0.5, 1e-3)
    yield settled_at_the_ends(0.5, round(rng.uniform(0.0002, 0.0009), 5))
    yield from (close_call(rewards) for rewards in ([0.7, 0.7001], [0.7001, 0.7]))
