import math
from random import Random

import numpy as np

from regretkit.arrays import Array

_BETAS = {0.5: [0.4, 0.5, 1.0, 1.2], 0.75: [0.4, 1.0], 0.8: [0.25, 0.5, 0.75, 1.0, 1.5]}


def a_discount_and_a_distance(rng: Random) -> str:
    gamma, beta = rng.choice([(gamma, beta) for gamma in _BETAS for beta in _BETAS[gamma]])
    return f"""
    gamma, beta = {gamma}, {beta}
    {rng.choice([2, 3, 4, 6])} * value_error_bound(gamma, beta)
    """


def span_when_rows_are_alike(gamma: float, beta: float) -> float:
    contraction = gamma * beta / 2
    return 1 / (1 - contraction)


def next_rewards_in_both(rng: Random) -> str:
    return f"""
    P, P_hat, R = worst_model_pair(0.5, {rng.choice([0.2, 0.4, 0.6, 0.8, 1.2, 1.6])})
    pay = {rng.choice([2, 4, 6, 10])} * np.array(R)[:, 0]
    np.sum(np.array(P) @ pay) + np.sum(np.array(P_hat) @ pay)
    """


def blurred_pair(gamma: float, beta: float) -> tuple[Array, Array, Array]:
    P = np.array([[[0, 1]], [[gamma, 1 - gamma]]])
    P_hat = (1 - beta / 2) * P + beta / 4
    return P, P_hat, np.array([[0], [1]])


def a_whole_logarithm(rng: Random) -> str:
    # No draw rounds up a whole number, where the order of operations would decide the answer.
    n_states, n_actions = rng.choice([2, 3, 4, 5]), rng.choice([2, 3])
    return f"""
    gamma, epsilon = 0.5, {rng.choice([3, 5, 6, 10])}
    delta = {2 * n_states * n_actions} * math.exp(-{rng.choice([4, 5, 7, 8, 10, 11])})
    samples_for_policy({n_states}, {n_actions}, gamma, epsilon, delta)
    """


def calls_for_bernstein_range_term(
    n_states: int, n_actions: int, gamma: float, epsilon: float, delta: float
) -> int:
    n_pairs, horizon = n_states * n_actions, 1 / (1 - gamma)
    range_term = 2 * horizon * math.log(2 * n_pairs / delta) / 3
    return n_pairs * math.ceil(range_term / epsilon)


QUIZ = {
    "value_error_bound": (a_discount_and_a_distance, span_when_rows_are_alike),
    "worst_model_pair": (next_rewards_in_both, blurred_pair),
    "samples_for_policy": (a_whole_logarithm, calls_for_bernstein_range_term),
}
