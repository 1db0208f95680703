"""Let an agent act in an MDP for episodes of a fixed length, each from state 0."""

from bisect import bisect_right
from typing import NamedTuple, Protocol

import numpy as np

from regretkit.arrays import Array


class EpisodicAgent(Protocol):
    def policy(self) -> Array: ...

    def update(self, states: Array, actions: Array) -> object: ...


class Episodes(NamedTuple):
    """For each of K episodes, the policy followed and the transitions seen before it began.

    The shapes are (K, H, S) and (K, S, A, S).
    """

    policies: Array
    transition_counts: Array


def run_episodes(
    P: Array, agent: EpisodicAgent, horizon: int, episodes: int, rng: np.random.Generator
) -> Episodes:
    """In each episode, follow the agent's policy to the end and then tell it what happened."""
    cumulative = P.cumsum(axis=2)
    thresholds = (cumulative / cumulative[..., -1:]).tolist()
    run = Episodes(np.zeros((episodes, horizon, len(P)), int), np.zeros((episodes, *P.shape), int))
    seen = np.zeros(P.shape, int)
    for k in range(episodes):
        run.policies[k] = _checked(agent.policy(), (horizon, len(P)), P.shape[1], k)
        run.transition_counts[k] = seen
        states, actions = [0], []
        for choices, draw in zip(
            run.policies[k].tolist(), rng.random(horizon).tolist(), strict=True
        ):
            state, action = states[-1], choices[states[-1]]
            actions.append(action)
            states.append(bisect_right(thresholds[state][action], draw))
            seen[state, action, states[-1]] += 1
        agent.update(np.array(states), np.array(actions))
    return run


def _checked(policy: Array, shape: tuple[int, int], n_actions: int, episode: int) -> Array:
    table = np.asarray(policy)
    if table.shape == shape and set(table.ravel().tolist()) <= set(range(n_actions)):
        return table
    raise ValueError(
        f"In episode {episode} the agent's policy was {policy!r}, but it must have shape {shape} "
        f"and hold whole numbers from 0 to {n_actions - 1}."
    )
