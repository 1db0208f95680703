"""Judge a table of logits by its policy, and an MDP by how flat its objective is."""

from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.describe import show_apart
from regretkit.checks.verdict import Need, Unfit, as_numbers, as_parts, first_index, require
from subject.checkers.mdps import read_transitions
from subject.checkers.rounding import Note, in_unit_interval

MOST_STATES = 50
_NUDGE = 1e-3
_NO_PLATEAU = 0.03  # the gradient's length in the RiverSwim that students are given


def gives_policy(answer: Any, *_: Any, log_odds: Array) -> None:
    """`answer` holds logits that, less those of action 0, are `log_odds`."""
    theta = as_numbers(answer, log_odds.shape).astype(float)
    if not np.isfinite(theta).all():
        raise Unfit("returned an infinite logit.")
    odds = theta - theta[:, :1]
    wrong = np.abs(odds - log_odds) > 1e-6 * (1 + np.abs(log_odds))
    if wrong.any():
        s, a = first_index(wrong)
        wanted, got = show_apart(log_odds[s, a].item(), odds[s, a].item())
        problem = f"returned logits with theta[{s}, {a}] - theta[{s}, 0] = {got}"
        raise Unfit(f"{problem}, but {wanted} is right.", odds.ravel())


def is_plateau(answer: Any, gamma: float, tolerance: float) -> str:
    """From state 0 the uniform policy is poor, yet its gradient is at most `tolerance` long."""
    needs: list[Need] = []
    P, R = _as_mdp(answer, needs.append)

    def worth(chances: Array) -> Array:  # of each row's policy, given by its chances of action 1
        system = chances[..., None] * (gamma * (P[:, 0] - P[:, 1]))
        system += np.eye(len(R)) - gamma * P[:, 0]
        pay = R[:, 0] + chances * (R[:, 1] - R[:, 0])
        return np.linalg.solve(system, pay[..., None])[..., 0, 0]

    gap = float(worth(np.ones(len(R))) - worth(np.full(len(R), 0.5)))
    # At the uniform policy, a state's two logits move its chance at the rates 1/4 and -1/4.
    nudges = _NUDGE * np.eye(len(R))
    slopes = worth(0.5 + nudges) - worth(0.5 - nudges)
    length = np.linalg.norm(slopes) / (2 * _NUDGE) * np.sqrt(2) / 4
    poor = f"returned an MDP in which always taking action 1 gains {gap:.4g}, not 1 or more."
    steep = f"returned an MDP whose gradient has length {length:.4g}, above {tolerance:g}."
    # Progress is in orders of magnitude, and differences are not exact.
    flatness = np.log(max(length, 1e-300) / _NO_PLATEAU) / np.log(tolerance * 1.001 / _NO_PLATEAU)
    require(
        *needs,
        Need.at_least("the gain from always taking action 1", gap, 1.0, problem=poor),
        Need("the gradient is too long", flatness, steep),
    )
    return f"The gradient has length {length:.2g}, with {gap:.3g} still to gain."


def _as_mdp(answer: Any, note: Note) -> tuple[Array, Array]:
    P, R = as_parts(answer, 2)
    R = as_numbers(R, (None, 2), " for R").astype(float)
    if not 1 <= len(R) <= MOST_STATES:
        raise Unfit(f"returned {len(R)} states, but 1 to {MOST_STATES} are allowed.", "size")
    R = in_unit_interval(R, "reward", "R", note)
    return read_transitions(P, R, "P", note), R
