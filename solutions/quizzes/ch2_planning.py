from random import Random

import numpy as np

from regretkit.arrays import Array


def scaled_optimal_values(rng: Random) -> str:
    gamma = rng.choice([0.5, 0.6, 0.75, 0.8, 0.9])
    return f"""
    P, R = map(np.array, myopic_trap({gamma}))
    V_star = optimal_values(P, {rng.choice([2, 3, 5, 7, 10])} * R, {gamma})  # gives the vector V*
    sum(V_star)
    """


def two_contexts(gamma: float) -> tuple[Array, Array]:
    means = np.array([[0, gamma], [1 - gamma, 0]])
    return np.full((2, 2, 2), 0.5), means


def highest_value(rng: Random) -> str:
    # With a margin such as 1.99, only these leave three digits.
    choices = [(gamma, epsilon) for gamma in (0.5, 0.75, 0.8) for epsilon in (0.001, 0.01, 0.1)]
    choices += [(0.5, epsilon) for epsilon in (0.002, 0.003, 0.02, 0.03, 0.2)]
    gamma, epsilon = rng.choice(choices)
    return f"""
    P, R, V = greedy_loss_example({gamma}, {epsilon})
    max(V)
    """


def falling_chain(gamma: float, epsilon: float) -> tuple[Array, Array, Array]:
    P = np.eye(3)[[[1], [2], [2]]]
    R = epsilon * np.array([[3], [2], [1]])
    last = epsilon / (1 - gamma)
    middle = 2 * epsilon + gamma * last
    return P, R, np.array([3 * epsilon + gamma * middle, middle, last])


def worst_state_runs_dry(rng: Random) -> str:
    poor, good = rng.choice([1, 2]), rng.choice([1, 2, 3])
    tenths, values = [poor, 10 - poor - good, good], sorted(rng.sample(range(10), 3))
    order = rng.sample(range(3), 3)
    return f"""
    p_hat = np.array({[tenths[s] / 10 for s in order]})
    V = np.array({[float(values[s]) for s in order]})
    np.dot(optimistic_transition(p_hat, {rng.choice([0.6, 0.8])}, V), V)
    """


def blend_with_upper_half(p_hat: Array, radius: float, V: Array) -> Array:
    upper = np.median(V) <= V
    target = upper / upper.sum()
    share = min(radius, 1)
    return (1 - share) * p_hat + share * target


QUIZ = {
    "myopic_trap": (scaled_optimal_values, two_contexts),
    "greedy_loss_example": (highest_value, falling_chain),
    "optimistic_transition": (worst_state_runs_dry, blend_with_upper_half),
}
