from random import Random

import numpy as np

from regretkit.arrays import Array


def five_rounds(rng: Random) -> str:
    best, epsilon = rng.sample(range(6, 10), 2), rng.choice([1, 2])
    values = [[value - epsilon - rng.choice([-1, 0, 1, 2]) for value in best] for _ in range(5)]
    return f"""
    best = np.array({best}, dtype=float)
    values = np.array({values}, dtype=float)
    states = np.array({rng.sample([0, 0, 1, 1, rng.randrange(2)], 5)})
    sum(pac_count(best, values, states, {epsilon:.1f}))
    """


def _backed_up(rng: Random, pairs: list[tuple[list[int], int]], call: str) -> str:
    rng.shuffle(pairs)
    return f"""
    moves = np.array({[[moves] for moves, _ in pairs]})
    paid = np.array({[[float(paid)] for _, paid in pairs]})
    P, R = {call}
    V = np.array({rng.sample(range(1, 7), 2)})
    np.sum(R + P @ V)
    """


def one_known_pair(rng: Random) -> str:
    known = (rng.choice([[1, 4], [2, 3], [3, 2], [4, 1]]), rng.randint(1, 4))
    unknown = (rng.choice([[1, 2], [2, 1]]), rng.randint(1, 2))
    call = f"rmax_model(moves, paid, {rng.choice([4, 5])}, {rng.choice([2.0, 3.0])})"
    return _backed_up(rng, [known, unknown], call)


def one_tried_pair(rng: Random) -> str:
    tried = (rng.choice([[1, 3], [3, 1]]), rng.randint(1, 7))
    call = f"mbie_eb_model(moves, paid, {rng.choice([2.0, 3.0, 4.0])}, {rng.choice([2.0, 3.0])})"
    return _backed_up(rng, [tried, ([0, 0], 0)], call)


def optimistic_gains(
    optimal_values: Array, policy_values: Array, states: Array, epsilon: float
) -> Array:
    gains = policy_values[-1] - policy_values[0]
    visits = np.bincount(states, minlength=len(optimal_values))
    return visits * (gains + epsilon)


def visits_owed_model(
    transition_counts: Array, reward_sums: Array, m: int, r_max: float = 1.0
) -> tuple[Array, Array]:
    P, R = np.zeros(transition_counts.shape), np.zeros(reward_sums.shape)
    for s, a in np.ndindex(R.shape):
        likeliest = transition_counts[s, a].argmax()
        owed = max(m - transition_counts[s, a, likeliest], 0)
        P[s, a, likeliest] = 1
        R[s, a] = reward_sums[s, a] + owed * r_max
    return P, R


def rarest_moves_model(
    transition_counts: Array, reward_sums: Array, beta: float, r_max: float = 1.0
) -> tuple[Array, Array]:
    P, R = np.zeros(transition_counts.shape), np.zeros(reward_sums.shape)
    for s, a in np.ndindex(R.shape):
        rarest = transition_counts[s, a] == transition_counts[s, a].min()
        P[s, a] = rarest / rarest.sum()
        R[s, a] = min(reward_sums[s, a], r_max) + beta * rarest.sum()
    return P, R


QUIZ = {
    "pac_count": (five_rounds, optimistic_gains),
    "rmax_model": (one_known_pair, visits_owed_model),
    "mbie_eb_model": (one_tried_pair, rarest_moves_model),
}
