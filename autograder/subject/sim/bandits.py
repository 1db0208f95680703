"""Stochastic bandits, played by the functions that you pass in."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regretkit.arrays import Array

Step = Callable[[Array, Array, int, np.random.Generator], int]
Update = Callable[[float, int, float], float]

TEN_ARMS = (0.20, 0.25, 0.30, 0.35, 0.40, 0.45, 0.50, 0.55, 0.60, 0.65)


class BanditRun(NamedTuple):
    """The arm pulled and the reward paid in each round, and each arm's pulls at the end."""

    actions: Array
    rewards: Array
    counts: Array


def add_reward(total: float, count: int, reward: float) -> float:
    """The update that keeps each arm's sum of rewards."""
    return total + reward


def run_bandit(
    step: Step, means: ArrayLike, horizon: int, seed: int, update: Update = add_reward
) -> BanditRun:
    """Play `horizon` rounds on arms that pay 1 with probabilities `means`, and 0 otherwise.

    The run keeps one statistic for each arm, starting at 0. In round t = 1, 2, ... it pulls the arm
    `step(statistics, counts, t, rng)`, and replaces that arm's statistic by
    `update(statistic, count, reward)`, where `count` includes this pull. The step and then the
    reward draw from the same generator, `np.random.default_rng(seed)`.
    """
    chances, rng = _probabilities(means), np.random.default_rng(seed)

    def pay(arm: int, earlier_pulls: int) -> float:
        return float(rng.random() < chances[arm])

    return _play(step, pay, len(chances), horizon, rng, update)


def run_on_table(step: Step, table: Array, seed: int, update: Update = add_reward) -> BanditRun:
    """Like `run_bandit`, with rewards drawn beforehand: arm a pays along row a of `table`.

    `table` has shape (arms, horizon), so that no arm can run out.
    """
    n_arms, horizon = table.shape
    return _play(step, table.item, n_arms, horizon, np.random.default_rng(seed), update)


def run_on_estimates(step: Callable[[Array, Array, int], int], rewards: Array) -> Array:
    """The arms that `step(estimates, counts, t)` pulls, if arm a pays `rewards[t - 1, a]`.

    The step must return an arm, and leave its arguments unchanged.
    """
    n_arms = rewards.shape[1]
    estimates, counts = np.zeros(n_arms), np.zeros(n_arms, dtype=np.int64)
    totals, pulls, actions = [0.0] * n_arms, [0] * n_arms, []
    for t, pays in enumerate(rewards.tolist(), start=1):
        actions.append(arm := step(estimates, counts, t))
        totals[arm] += pays[arm]
        counts[arm] = pulls[arm] = pulls[arm] + 1
        estimates[arm] = totals[arm] / pulls[arm]
    return np.array(actions)


def _play(
    step: Step,
    pay: Callable[[int, int], float],
    n_arms: int,
    horizon: int,
    rng: np.random.Generator,
    update: Update,
) -> BanditRun:
    statistics, counts = np.zeros(n_arms), np.zeros(n_arms, dtype=np.int64)
    actions, rewards = np.zeros(horizon, dtype=np.int64), np.zeros(horizon)
    for t in range(1, horizon + 1):
        # Copies, so that a step which changes its arguments cannot change the run.
        arm = _as_arm(step(statistics.copy(), counts.copy(), t, rng), n_arms, t)
        earlier_pulls = counts.item(arm)
        reward = pay(arm, earlier_pulls)
        counts[arm] = earlier_pulls + 1
        statistics[arm] = update(statistics.item(arm), earlier_pulls + 1, reward)
        actions[t - 1], rewards[t - 1] = arm, reward
    return BanditRun(actions, rewards, counts)


def _probabilities(means: ArrayLike) -> list[float]:
    chances = np.asarray(means, dtype=float)
    if chances.ndim != 1 or chances.size == 0 or not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError(f"means must hold one probability for each arm, not {means!r}")
    return chances.tolist()


def _as_arm(choice: Any, n_arms: int, t: int) -> int:
    # As in the checks, a whole number of any numeric type will do.
    if (type(choice) is int or np.ndim(choice) == 0) and choice in range(n_arms):
        return int(choice)
    raise ValueError(
        f"the step returned {choice!r} in round {t}, not an integer from 0 to {n_arms - 1}"
    )
