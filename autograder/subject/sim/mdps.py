"""Tabular MDPs, and a runner that lets an agent act in one."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regretkit.arrays import Array

GRID_SIDE = 4
GRID_START = 3
GRID_GOAL = 15
GRID_GAMMA = 0.95
ACTION_NAMES = ("up", "right", "down", "left")
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # (rows, columns), in the order of ACTION_NAMES


@dataclass(frozen=True)
class Task:
    """An MDP and how to act in it.

    A run begins in `start`, and returns there whenever it enters `goal`. Rewards are `R[s, a]`
    itself or, if `bernoulli`, coin flips with that mean.
    """

    P: Array
    R: Array
    start: int = 0
    goal: int | None = None
    bernoulli: bool = False


class Experience(NamedTuple):
    """What an agent has seen so far, with shapes (S, A), (S, A) and (S, A, S)."""

    reward_sums: Array
    counts: Array
    transition_counts: Array


class Trajectory(NamedTuple):
    """Where the agent was, what it did and what it was paid in each round; each of shape (T,)."""

    states: Array
    actions: Array
    rewards: Array


# Maps (experience, state, t) to an action. It must leave the experience unchanged.
Agent = Callable[[Experience, int, int], int]


def gridworld() -> tuple[Array, Array]:
    """(P, R) of the slippery 4x4 grid, whose states are numbered row by row.

    A move goes as intended with probability 0.9 and to each side with 0.05; walls hold.
    Every step pays -1, except in the last state, which absorbs and pays 0.
    """
    n_states, n_actions = GRID_SIDE**2, len(MOVES)
    P = np.zeros((n_states, n_actions, n_states))
    for state, action in np.ndindex(n_states, n_actions):
        for turn, probability in ((0, 0.9), (-1, 0.05), (1, 0.05)):
            P[state, action, _neighbour(state, (action + turn) % n_actions)] += probability
    R = np.full((n_states, n_actions), -1.0)
    P[GRID_GOAL], R[GRID_GOAL] = np.eye(n_states)[GRID_GOAL], 0.0
    return P, R


def gridworld_task() -> Task:
    """The gridworld, starting in the top right corner and restarting there at the goal."""
    return Task(*gridworld(), start=GRID_START, goal=GRID_GOAL)


def contexts_task() -> Task:
    """Two contexts with opposite best arms, drawn with chances 0.7 and 0.3 whatever the action."""
    P = np.tile([0.7, 0.3], (2, 2, 1))
    return Task(P, np.array([[0.1, 0.9], [0.9, 0.1]]), bernoulli=True)


def random_mdp(rng: np.random.Generator, n_states: int, n_actions: int) -> tuple[Array, Array]:
    """(P, R) with each row of P uniform on the simplex and each reward uniform on [0, 1]."""
    P = rng.dirichlet(np.ones(n_states), size=(n_states, n_actions))
    return P, rng.random((n_states, n_actions))


def run_agent(task: Task, agent: Agent, horizon: int, rng: np.random.Generator) -> Trajectory:
    """Let `agent` act for `horizon` rounds, numbered from 1.

    A round draws the reward, if it is random, and then the next state. A step into the goal is
    recorded as such, and the next round begins at the start: the agent never acts in the goal.
    """
    n_states, n_actions = task.R.shape
    cumulative = task.P.cumsum(axis=2)
    # Bisecting these rows gives the draws of rng.choice(n_states, p=row), many times faster.
    thresholds = (cumulative / cumulative[..., -1:]).tolist()
    means = task.R.tolist()
    seen = Experience(
        np.zeros((n_states, n_actions)),
        np.zeros((n_states, n_actions), dtype=np.int64),
        np.zeros((n_states, n_actions, n_states), dtype=np.int64),
    )
    states, actions, rewards = [], [], []
    state = task.start
    for t in range(1, horizon + 1):
        action = _checked(agent(seen, state, t), n_actions, t)
        mean = means[state][action]
        reward = float(rng.random() < mean) if task.bernoulli else mean
        successor = bisect_right(thresholds[state][action], rng.random())
        seen.reward_sums[state, action] += reward
        seen.counts[state, action] += 1
        seen.transition_counts[state, action, successor] += 1
        states.append(state)
        actions.append(action)
        rewards.append(reward)
        state = task.start if successor == task.goal else successor
    return Trajectory(np.array(states, int), np.array(actions, int), np.array(rewards, float))


def run_on_tables(
    step: Callable[[Array, Array, int, int], int],
    horizon: int,
    rng: np.random.Generator,
    *task: Any,
) -> Trajectory:
    """A run of `step(reward_sums, counts, state, t)`, which must leave the tables unchanged.

    `task` is a task's fields, so that all but the step is plain data.
    """

    def agent(seen: Experience, state: int, t: int) -> int:
        return step(seen.reward_sums, seen.counts, state, t)

    return run_agent(Task(*task), agent, horizon, rng)


def uniform_agent(rng: np.random.Generator) -> Agent:
    """The agent that picks every action uniformly at random."""
    return lambda seen, state, t: int(rng.integers(seen.counts.shape[1]))


def table_agent(step: Callable[[Array, Array, int, int], int]) -> Agent:
    """The agent that plays `step(reward_sums, counts, state, t)`, on copies of the tables."""
    return lambda seen, state, t: step(seen.reward_sums.copy(), seen.counts.copy(), state, t)


def replanning_agent(plan: Callable[[Experience, int], Array], every: int) -> Agent:
    """The agent that follows the policy `plan(experience, t)`, renewed at t = 1, 1 + every, ..."""
    policy = np.empty(0)

    def act(seen: Experience, state: int, t: int) -> int:
        nonlocal policy
        if (t - 1) % every == 0:
            policy = plan(Experience(*(table.copy() for table in seen)), t)
        return policy[state]

    return act


def _neighbour(state: int, direction: int) -> int:
    row, column = np.clip(np.add(divmod(state, GRID_SIDE), MOVES[direction]), 0, GRID_SIDE - 1)
    return int(row * GRID_SIDE + column)


def _checked(action: int, n_actions: int, t: int) -> int:
    # A negative action would otherwise index the tables from the end without complaint.
    if action not in range(n_actions):
        raise ValueError(
            f"In round {t} the agent chose {action!r}, "
            f"but an action is a whole number from 0 to {n_actions - 1}."
        )
    return int(action)
