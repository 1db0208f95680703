from random import Random

import numpy as np

from regretkit.arrays import Array


def two_rounds(rng: Random) -> str:
    rows = rng.choice([[[1.0, 2.0], [1.0, 0.0]], [[2.0, 1.0], [0.0, 1.0]]])
    return f"""
    features = np.array({rng.sample(rows, 2)})
    rewards = np.array({[float(y) for y in rng.sample(range(1, 10), 2)]})
    ridge_estimate(features, rewards, 2.0)[{rng.randrange(2)}]
    """


def online_gradient_estimate(features: Array, rewards: Array, lam: float) -> Array:
    theta = np.zeros(features.shape[1])
    for s in range(len(rewards)):
        error = rewards[s] - features[s] @ theta
        theta = theta + error * features[s] / lam
    return theta


def two_arms(rng: Random) -> str:
    a, b, c = rng.choice([(2.0, 1.0, 3.0), (3.0, 1.0, 2.0), (3.0, 2.0, 3.0), (2.0, 2.0, 4.0)])
    arms = [rng.sample([-1.0, 1.0, 2.0, 3.0], 2) for _ in range(2)]
    return f"""
    arms = np.array({arms})
    V = np.array({[[a, b], [b, c]]})
    confidence_widths(arms, V)[{rng.randrange(2)}] ** 2
    """


def stretched_lengths(arms: Array, V: Array) -> Array:
    stretched = arms @ V
    return np.sqrt((stretched**2).sum(axis=1))


def upright_ellipse(rng: Random) -> str:
    diagonal = rng.choice([[5.0, 80.0], [5.0, 25.0], [8.0, 32.0], [20.0, 100.0]])
    return f"""
    arm = np.array([1.0, 2.0])
    estimate = np.array({rng.sample([1.0, 2.0, 3.0, 4.0], 2)})
    V = np.diag({diagonal})
    optimistic_parameter(arm, estimate, V, {rng.choice([2.0, 3.0, 6.0])})[0]
    """


def preconditioned_step(arm: Array, estimate: Array, V: Array, radius: float) -> Array:
    predicted = arm @ estimate
    gradient = predicted * arm
    return estimate - radius * gradient / np.diag(V)


def three_rounds(rng: Random) -> str:
    # Only the long vector's term is cut to 1, and V is diagonal whenever it is inverted.
    lam, long, short, last = rng.choice(
        [
            *((4, 4, 1, [x, 1]) for x in (1, 2, 3)),
            *((4, 4, 1, [1, 2]), (2, 2, 1, [1, 1]), (3, 3, 1, [1, 1]), (3, 3, 1, [2, 1])),
            *((8, 4, 2, [x, y]) for x, y in ((2, 1), (2, 3), (4, 1))),
            (6, 3, 2, [3, 1]),
            *((4, 6, 1, [4, 1]), (4, 6, 1, [2, 2]), (5, 5, 1, [3, 1])),
        ]
    )
    rows = [*rng.sample([[long, 0], [0, short]], 2), last]
    return f"""
    features = np.array({rows}, dtype=float)
    elliptical_potential(features, {float(lam)})[2]
    """


def running_overlap(features: Array, lam: float) -> Array:
    seen, terms = np.ones(features.shape[1]), []
    for x in features:
        terms.append(x @ seen / lam)
        seen = seen + x
    return np.cumsum(terms)


QUIZ = {
    "ridge_estimate": (two_rounds, online_gradient_estimate),
    "confidence_widths": (two_arms, stretched_lengths),
    "optimistic_parameter": (upright_ellipse, preconditioned_step),
    "elliptical_potential": (three_rounds, running_overlap),
}
