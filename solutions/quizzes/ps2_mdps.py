from random import Random

import numpy as np

from regretkit.arrays import Array

_ROWS = [[0.25, 0.75], [0.75, 0.25], [0.2, 0.8], [0.6, 0.4]]


def _table(rng: Random, n_actions: int) -> list[list[float]]:
    entries = [float(n) for n in rng.sample(range(-9, 16), 2 * n_actions)]
    return [entries[:n_actions], entries[n_actions:]]


def two_states(rng: Random) -> str:
    rows, values = rng.sample(_ROWS, 4), rng.sample([4.0, 8.0, 12.0, 16.0], 2)
    return f"""
    P = np.array([{rows[:2]}, {rows[2:]}])
    R = np.array({_table(rng, 2)})
    V = np.array({values})
    q_from_v(P, R, 0.5, V){rng.choice(["[0][1]", "[1][0]"])}
    """


def likeliest_outcome(P: Array, R: Array, gamma: float, V: Array) -> Array:
    likeliest = P.argmax(axis=2)
    return R + gamma * V[likeliest]


def two_poor_actions(rng: Random) -> str:
    Q = _table(rng, 3)
    first, second = (rng.choice([a for a in range(3) if row[a] < max(row)]) for row in Q)
    return f"""
    Q = np.array({Q})
    table = state_action_gaps(Q)
    table[0][{first}] + table[1][{second}]
    """


def lead_over_the_rest(Q: Array) -> Array:
    rest = Q.sum(axis=1, keepdims=True) - Q
    return Q - rest / (Q.shape[1] - 1)


def four_rounds(rng: Random) -> str:
    pairs = rng.sample([(s, a) for s in range(2) for a in range(3)], 4)
    return f"""
    Q = np.array({_table(rng, 3)})
    states = np.array({[s for s, _ in pairs]})
    actions = np.array({[a for _, a in pairs]})
    mdp_regret(Q, states, actions)[2]
    """


def range_so_far(Q: Array, states: Array, actions: Array) -> Array:
    taken = Q[states, actions]
    return np.array([max(taken[: t + 1]) - min(taken[: t + 1]) for t in range(len(taken))])


def one_untried_pair(rng: Random) -> str:
    stays, other = rng.randint(1, 3), rng.randint(1, 3)
    counts = [[[stays, 4 - stays], [0, 0]], [[other, 1], [0, 2]]]
    sums = [[rng.choice([-6.0, -2.0, 2.0, 6.0, 10.0, 14.0]), 0.0], [3.0, -1.0]]
    untried = rng.choice([1.0, 2.0, 3.0, 5.0])
    return f"""
    moves = np.array({counts})
    sums = np.array({sums})
    t = {np.sum(counts) + 1}
    c = {rng.choice([4, 16, 36])} / np.log(t)
    sum(optimistic_model(moves, sums, t, {untried}, c)[1][0])
    """


def shrunk_rewards(
    transition_counts: Array, reward_sums: Array, t: int, untried_reward: float, c: float = 4.0
) -> tuple[Array, Array]:
    imagined = c * np.log(t)
    weights = transition_counts.sum(axis=2) + imagined
    doubt = imagined / weights
    rewards = reward_sums / weights + doubt * untried_reward
    return doubt, rewards


QUIZ = {
    "q_from_v": (two_states, likeliest_outcome),
    "state_action_gaps": (two_poor_actions, lead_over_the_rest),
    "mdp_regret": (four_rounds, range_so_far),
    "optimistic_model": (one_untried_pair, shrunk_rewards),
}
