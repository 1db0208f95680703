"""RiverSwim, a chain that is hard to explore, and a run that records the policies followed."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regretkit.arrays import Array
from subject.sim.mdps import Experience, Task, run_agent

LEFT, RIGHT = 0, 1

# Maps what has been seen, and a generator, to a policy table of shape (S, A).
Planner = Callable[[Experience, np.random.Generator], Array]


class PlannedRun(NamedTuple):
    """States, actions and rewards, each of shape (T,), and the policies that chose the actions.

    `policies` has shape (number of plans, S, A). Round t + 1 followed `policies[in_force[t]]`.
    """

    states: Array
    actions: Array
    rewards: Array
    policies: Array
    in_force: Array


def riverswim(n_states: int = 6) -> Task:
    """The chain of Osband's TabulaRL, after Strehl and Littman (2008). Runs start in state 0.

    LEFT always moves one state left, and pays 0.005 in state 0, where it stays. RIGHT fights the
    current, and pays 1 in the last state. Nothing else pays.
    """
    if n_states < 2:
        raise ValueError(f"a river needs at least 2 states, not {n_states}")
    P, R = np.zeros((n_states, 2, n_states)), np.zeros((n_states, 2))
    for state in range(n_states):
        P[state, LEFT, max(state - 1, 0)] = 1.0
    for state in range(1, n_states - 1):
        P[state, RIGHT, state - 1 : state + 2] = 0.05, 0.6, 0.35
    P[0, RIGHT, :2] = P[-1, RIGHT, -2:] = 0.4, 0.6
    R[0, LEFT], R[-1, RIGHT] = 0.005, 1.0
    return Task(P, R)


def run_planner(task: Task, planner: Planner, horizon: int, every: int, seed: int) -> PlannedRun:
    """Draw actions from the policy `planner(experience, rng)`, renewed at t = 1, 1 + every, ..."""
    rng = np.random.default_rng(seed)
    policies: list[Array] = []
    thresholds: list[list[float]] = []

    def act(seen: Experience, state: int, t: int) -> int:
        nonlocal thresholds
        if (t - 1) % every == 0:
            policy = planner(Experience(*(table.copy() for table in seen)), rng)
            policies.append(_as_policy(policy, task.R.shape, t))
            thresholds = policies[-1].cumsum(axis=1).tolist()
        return bisect_right(thresholds[state], rng.random() * thresholds[state][-1])

    trajectory = run_agent(task, act, horizon, rng)
    return PlannedRun(*trajectory, np.array(policies), np.arange(horizon) // every)


def _as_policy(policy: Array, shape: tuple[int, ...], t: int) -> Array:
    table = np.array(policy, dtype=float)
    if table.shape == shape and table.min() >= 0 and np.abs(table.sum(axis=1) - 1).max() < 1e-6:
        return table
    raise ValueError(
        f"In round {t} the planner returned {policy!r}, "
        f"but a policy has shape {shape} and each of its rows is a distribution."
    )
