"""Read an MDP that a student built, or say why it is not one."""

from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.verdict import Need, Unfit, as_numbers, first_index, require
from subject.checkers.rounding import ROUNDING, SMALL_FLAW, Note, in_unit_interval
from subject.sim.small_mdps import least_loss

MOST_STATES, MOST_POLICIES = 16, 4096


def read_rewards(value: Any, most_states: int = MOST_STATES, note: Note = require) -> Array:
    """R, of shape (S, A), which also fixes the size of the MDP."""
    R = as_numbers(value, (None, None), " for R").astype(float)
    n_states, n_actions = R.shape
    if not 1 <= n_states <= most_states:
        raise Unfit(f"has {n_states} states, but must have from 1 to {most_states}.", "states")
    if not 1 <= n_actions**n_states <= MOST_POLICIES:
        raise Unfit(
            f"has {n_actions} actions in {n_states} states, "
            f"but A^S must be from 1 to {MOST_POLICIES}."
        )
    return in_unit_interval(R, "reward", "R", note)


def read_transitions(value: Any, R: Array, name: str = "P", note: Note = require) -> Array:
    """Transitions for R's states and actions, with each row made an exact distribution."""
    P = as_numbers(value, (*R.shape, len(R)), f" for {name}").astype(float)
    P = in_unit_interval(P, "probability", name, note)
    P = np.maximum(P, 0)
    sums = P.sum(axis=2)
    if np.count_nonzero(wrong := np.abs(sums - 1) > ROUNDING):
        pair = first_index(wrong)
        problem = f"has a row {name}{list(pair)} that sums to {sums[pair]:.12g}, not 1."
        note(Need(f"a row of {name} does not sum to 1", SMALL_FLAW, problem))
        P = np.where(sums[..., None] > 0, P, np.eye(len(R))[:, None])  # with no move, it stays
        sums = P.sum(axis=2)
    # The horizon would amplify a row's rounding error into enough value to break a tie.
    return P / sums[..., None]


def no_tie(best: Array, what: str) -> Need:
    """State 0 has only one of the `best` actions."""
    (tied,) = best[0].nonzero()
    problem = (
        f"has actions {tied[0]} and {tied[-1]} tied as {what} in state 0. "
        "One must be ahead by more than 1e-9."
    )
    return Need("state 0 has a tie", SMALL_FLAW if len(tied) > 1 else 1.0, problem)


def loss_but_for_a_tie(P: Array, R: Array, gamma: float, best: Array) -> float:
    """The loss in state 0 of keeping to the `best` actions, if a tie there goes the worst way."""
    if np.count_nonzero(best[0]) == 1:
        return least_loss(P, R, gamma, best)
    choices = np.eye(R.shape[1], dtype=bool)[best[0]]
    return max(least_loss(P, R, gamma, np.vstack([first, best[1:]])) for first in choices)
