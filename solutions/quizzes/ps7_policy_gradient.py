from random import Random

import numpy as np

from regretkit.arrays import Array


def _pair(tenths: int) -> list[float]:
    return [tenths / 10, (10 - tenths) / 10]


def large_logits(rng: Random) -> str:
    weights = [rng.sample(range(1, 8), 3) for _ in range(2)]
    return f"""
    theta = 100 + np.log({weights})
    softmax_policy(theta)[{rng.randrange(2)}][{rng.randrange(3)}]
    """


def duel_with_previous(theta: Array) -> Array:
    previous = theta[:, [a - 1 for a in range(theta.shape[1])]]
    return 1 / (1 + np.exp(previous - theta))


def action_names_next_state(rng: Random) -> str:
    # Rows that differ by 0.4 or -0.5 give a determinant of 0.4 or 0.625.
    first, second = rng.choice([(6, 2), (7, 3), (8, 4), (1, 6), (2, 7), (3, 8), (4, 9)])
    return f"""
    P = np.array([[[1.0, 0.0], [0.0, 1.0]], [[1.0, 0.0], [0.0, 1.0]]])
    pi = np.array({[_pair(first), _pair(second)]})
    start = np.array({_pair(rng.choice([1, 2, 3, 4, 6, 7, 8, 9]))})
    discounted_occupancy(P, 0.5, pi, start)[0]
    """


def first_departures(P: Array, gamma: float, pi: Array, start: Array) -> Array:
    stays = np.array([pi[s] @ P[s, :, s] for s in range(len(pi))])
    return gamma * start * (1 - stays)


def two_states(rng: Random) -> str:
    gains = [[float(rng.randint(1, 5)), -float(rng.randint(1, 3))] for _ in range(2)]
    return f"""
    d = np.array({_pair(rng.choice([2, 4, 6, 8]))})
    pi = np.array({[_pair(n) for n in rng.sample([2, 6, 8, 9], 2)]})
    adv = np.array({[gains[0], gains[1][::-1]]})
    performance_difference(d, pi, adv, {rng.choice([0.5, 0.8, 0.9])})
    """


def dithering_penalty(
    new_occupancy: Array, new_pi: Array, old_advantages: Array, gamma: float
) -> float:
    dithering = new_occupancy @ (1 - new_pi.max(axis=1))
    return float(dithering * old_advantages.max() / (1 - gamma))


def two_entries_of_a_block(rng: Random) -> str:
    rows = rng.sample([[0.1, 0.2, 0.7], [0.1, 0.3, 0.6], [0.1, 0.4, 0.5], [0.2, 0.3, 0.5]], 2)
    i, j = rng.sample([3, 4, 5], 2)
    return f"""
    d = np.array({_pair(rng.choice([2, 3, 4, 6, 7, 8]))})
    pi = np.array({[rng.sample(row, 3) for row in rows]})
    F = fisher_matrix(d, pi)
    F[{i}][{i}] + F[{i}][{j}]
    """


def chance_of_either_pair(occupancy: Array, pi: Array) -> Array:
    chances = (occupancy[:, None] * pi).ravel()
    table = chances[:, None] + chances
    for i in range(pi.size):
        table[i, i] -= chances[i]
    return table


QUIZ = {
    "softmax_policy": (large_logits, duel_with_previous),
    "discounted_occupancy": (action_names_next_state, first_departures),
    "performance_difference": (two_states, dithering_penalty),
    "fisher_matrix": (two_entries_of_a_block, chance_of_either_pair),
}
