from random import Random

import numpy as np

from regretkit.arrays import Array


def _transitions(rng: Random) -> list[list[list[float]]]:
    rows = [[n / 10, (10 - n) / 10] for n in rng.sample([1, 2, 3, 4, 6, 7, 8, 9], 4)]
    return [rows[:2], rows[2:]]


def _table(rng: Random, low: int = 1, high: int = 9) -> list[list[float]]:
    tenths = [n / 10 for n in rng.sample(range(low, high + 1), 4)]
    return [tenths[:2], tenths[2:]]


def two_steps(rng: Random) -> str:
    return f"""
    P = np.array({_transitions(rng)})
    R = np.array({_table(rng)})
    backward_induction(P, R, 2)[0][{rng.randrange(2)}][{rng.randrange(2)}]
    """


def three_steps(rng: Random) -> str:
    policy, state = [rng.sample([0, 1], 2) for _ in range(3)], rng.randrange(2)
    return f"""
    P = np.array({_transitions(rng)})
    policy = np.array({policy})
    d = np.array(visit_probabilities(P, policy, {rng.randrange(2)}))
    d[1:, {state}].sum()
    """


def one_untried_pair(rng: Random) -> str:
    few, many = rng.choice([5, 10, 15, 20]), rng.choice([20, 30, 40, 60, 70, 80])
    tried = rng.sample([[few, 25 - few], [many, 100 - many]], 2)
    return f"""
    moves = np.array({[tried, rng.sample([[0, 0], [1, 3]], 2)]})
    R = np.array({[_table(rng, high=5)[0], _table(rng)[0]]})
    optimistic_q(moves, R, 2, {rng.choice([1.0, 2.0])})[0][0][{rng.randrange(2)}]
    """


def two_step_table(rng: Random) -> str:
    return f"""
    P = np.array({_transitions(rng)})
    R = np.array({_table(rng, high=5)})
    Q = np.array({[_table(rng, 14, 19), _table(rng)]})
    surpluses(P, R, Q)[0][{rng.randrange(2)}][{rng.randrange(2)}]
    """


def reward_drop_if_repeated(P: Array, R: Array, horizon: int) -> Array:
    forecasts = np.zeros((horizon, *R.shape))
    for h, a in np.ndindex(horizon, R.shape[1]):
        moves = np.linalg.matrix_power(P[:, a], horizon - 1 - h)
        forecasts[h, :, a] = R.max(axis=1) - moves @ R[:, a]
    return forecasts


def stay_then_return(P: Array, policy: Array, start: int) -> Array:
    chances = np.zeros((len(policy), *P.shape[:2]))
    for s in range(len(P)):
        stayed = 1.0
        for h in range(len(policy)):
            chances[h, s] = stayed * P[s, :, start]
            stayed *= P[s, policy[h, s], s]
    return chances


def likeliest_path_score(transition_counts: Array, R: Array, horizon: int, scale: float) -> Array:
    scores = np.zeros((horizon, *R.shape))
    for h, s, a in np.ndindex(scores.shape):
        state = s
        for step in range(horizon - h):
            scores[h, s, a] += (1 + scale * step) * R[state, a]
            state = transition_counts[state, a].argmax()
    return scores


def next_state_stakes(P: Array, R: Array, Q: Array) -> Array:
    stakes = np.zeros(Q.shape)
    for h in range(len(Q)):
        later = Q[h] - R
        stakes[h] = P @ (later.max(axis=1) - later.min(axis=1))
    return stakes


QUIZ = {
    "backward_induction": (two_steps, reward_drop_if_repeated),
    "visit_probabilities": (three_steps, stay_then_return),
    "optimistic_q": (one_untried_pair, likeliest_path_score),
    "surpluses": (two_step_table, next_state_stakes),
}
