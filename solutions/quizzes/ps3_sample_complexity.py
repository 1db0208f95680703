import math
from random import Random

import numpy as np

from regretkit.arrays import Array


def one_wrong_row(rng: Random) -> str:
    # State 1 absorbs in both models, so the linear system has one unknown.
    true, estimated = rng.choice([1, 2, 7, 9]), rng.choice([4, 5])
    low, gap = rng.choice([1, 2, 3]), rng.choice([6, 12, 24])
    return f"""
    P = np.array([[[{true / 10}, {(10 - true) / 10}]], [[0, 1]]])
    P_hat = np.array([[[{estimated / 10}, {(10 - estimated) / 10}]], [[0, 1]]])
    pi, V = np.ones((2, 1)), np.array([{low + gap}.0, {low}.0])
    simulation_lemma_rhs(P, P_hat, 0.5, pi, V)[0][0]
    """


def error_two_steps_ahead(P: Array, P_hat: Array, gamma: float, pi: Array, V: Array) -> Array:
    true, estimated = V, V
    for _ in range(2):
        true = gamma * (pi * (P @ true)).sum(axis=1)
        estimated = gamma * (pi * (P_hat @ estimated)).sum(axis=1)
    return (true - estimated)[:, None]


def errors_of_a_model(rng: Random) -> str:
    return f"""
    reward_error, transition_error = {rng.choice([1, 2, 3])}, {rng.choice([0.2, 0.4, 0.8, 1.2])}
    v_max, gamma = {rng.choice([5, 10, 20])}, {rng.choice([0.5, 0.8])}
    simulation_bound(reward_error, transition_error, v_max, gamma)
    """


def least_value_of_a_prize(
    reward_error: float, transition_error: float, v_max: float, gamma: float
) -> float:
    reached = 1 - transition_error / 2
    return gamma * reached * v_max - reward_error


def a_whole_logarithm(rng: Random) -> str:
    n_actions = rng.choice([2, 3, 4, 5])
    return f"""
    gamma, n_samples = {rng.choice([0.5, 0.8, 0.9])}, {rng.choice([100, 400])}
    delta = {4 * n_actions} * math.exp(-{rng.choice([8, 18, 32, 50])})
    hoeffding_error_bound(2, {n_actions}, gamma, n_samples, delta)
    """


def cost_of_an_unseen_transition(
    n_states: int, n_actions: int, gamma: float, n_samples: int, delta: float
) -> float:
    n_transitions = n_states**2 * n_actions
    likeliest = math.log(n_transitions / delta) / n_samples
    return likeliest * gamma / (1 - gamma)


def three_next_states(rng: Random) -> str:
    rows = rng.sample([[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.25, 0.25, 0.5]], 3)
    state, values = rng.randrange(3), rng.sample(range(16), 3)
    while np.dot(rows[state], values) % 1:
        values = rng.sample(range(16), 3)
    return f"""
    P = np.array({[[row] for row in rows]})
    V = np.array({[float(value) for value in values]})
    value_variance(P, V)[{state}][0]
    """


def value_with_option_to_stay(P: Array, V: Array) -> Array:
    values = np.zeros(P.shape[:2])
    for s in range(len(V)):
        values[s] = (P[s] * np.maximum(V, V[s])).sum(axis=1)
    return values


QUIZ = {
    "simulation_lemma_rhs": (one_wrong_row, error_two_steps_ahead),
    "simulation_bound": (errors_of_a_model, least_value_of_a_prize),
    "hoeffding_error_bound": (a_whole_logarithm, cost_of_an_unseen_transition),
    "value_variance": (three_next_states, value_with_option_to_stay),
}
