"""Judge MDPs on which greedy policies do badly, and an optimistic row of transitions."""

from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.calls import plain
from regretkit.checks.verdict import Need, Unfit, as_numbers, as_parts, require
from subject.checkers.mdps import (
    MOST_STATES,
    loss_but_for_a_tie,
    no_tie,
    read_rewards,
    read_transitions,
)
from subject.checkers.rounding import ROUNDING, SMALL_FLAW, Note
from subject.sim.small_mdps import best_actions, least_loss, optimal_values

SWITCH_STATES = 4
SOLVER_SLACK = 1e-6  # wide enough for the answer of a linear programme


def read_mdp(
    answer: Any, parts: int = 2, most_states: int = MOST_STATES, note: Note = require
) -> tuple[Array, Array]:
    """(P, R), the first two of the answer's parts."""
    P, R, *_ = as_parts(plain(answer), parts)
    R = read_rewards(R, most_states, note)
    return read_transitions(P, R, "P", note), R


def lookaheads(P: Array, R: Array, gamma: float, sweeps: int) -> Array:
    """The action values in state 0 after 0, 1, ..., `sweeps` sweeps, of shape (sweeps + 1, A)."""
    found, table, reach = [R[:1]], R, sweeps
    while sweeps:
        tables = _sweeps_with_one_policy(P, R, gamma, table, min(reach, sweeps))
        found.append(tables[:, 0])
        # A policy that soon changed may soon change again.
        table, reach, sweeps = tables[-1], 16 * len(tables), sweeps - len(tables)
    return np.concatenate(found)


def _sweeps_with_one_policy(P: Array, R: Array, gamma: float, table: Array, most: int) -> Array:
    """The next `most` tables of action values, or those up to a change of the greedy policy.

    Until then a sweep is an affine map, and squaring that map doubles the sweeps that are known.
    """
    states, actions = np.arange(len(R)), table.argmax(axis=1)
    values = table[None, states, actions]
    pay, moves = R[states, actions], gamma * P[states, actions].T
    while len(values) < most:
        values = np.concatenate([values, pay + values @ moves])
        pay, moves = pay + pay @ moves, moves @ moves
    tables = R + gamma * (values[:most] @ P.reshape(-1, len(R)).T).reshape(-1, *R.shape)
    changes = (tables > tables[:, states, actions, None]).nonzero()[0]
    return tables[: changes[0] + 1] if changes.size else tables


def check_myopic_trap(answer: Any, gamma: float) -> str:
    needs: list[Need] = []
    P, R = read_mdp(answer, note=needs.append)
    greedy, needed = best_actions(R), 0.9 * gamma / (1 - gamma)
    loss = least_loss(P, R, gamma, greedy)
    if loss < needed * (1 - ROUNDING):  # a tie is allowed if it costs nothing
        untied = loss_but_for_a_tie(P, R, gamma, greedy)
        if loss < untied * (1 - ROUNDING):
            needs.append(no_tie(greedy, "greedy for R"))
            loss = untied
    require(*needs, Need.at_least("the least loss of a greedy policy", loss, needed))
    return f"It works: a policy that is greedy for R loses {loss:.4g}, and {needed:.4g} is needed."


def check_greedy_loss(answer: Any, gamma: float, epsilon: float) -> str:
    needs: list[Need] = []
    P, R = read_mdp(answer, 3, note=needs.append)
    V = as_numbers(answer[2], (len(R),), " for V").astype(float)
    V_star = optimal_values(P, R, gamma)
    worst = np.abs(V - V_star).argmax()
    error = abs(V[worst] - V_star[worst])
    too_far = (
        f"has V[{worst}] = {V[worst]:.8g}, "
        f"which is more than epsilon from V*({worst}) = {V_star[worst]:.8g}."
    )
    needs.append(Need.at_most("the error in V", error, epsilon + ROUNDING, problem=too_far))
    room = epsilon if error <= epsilon + ROUNDING else min(error, 10 * epsilon)
    greedy = best_actions(R + gamma * P @ V.clip(V_star - room, V_star + room))
    loss, needed = loss_but_for_a_tie(P, R, gamma, greedy), 0.99 * 2 * gamma * epsilon / (1 - gamma)
    require(*needs, no_tie(greedy, "greedy"), Need.at_least("the greedy loss", loss, needed))
    return f"It works: the greedy policy loses {loss:.4g}, and {needed:.4g} is needed."


def check_late_switch(answer: Any, gamma: float, sweeps: int) -> str:
    needs: list[Need] = []
    P, R = read_mdp(answer, 2, SWITCH_STATES, needs.append)
    exact = R[0] + gamma * P[0] @ optimal_values(P, R, gamma)
    greedy = best_actions(lookaheads(P, R, gamma, sweeps))
    wrong_at = np.flatnonzero(~(greedy & best_actions(exact)).any(axis=1))
    since = wrong_at[-1] + 1 if wrong_at.size else 0
    too_soon = (
        f"has an optimal action among the greedy ones in state 0 from sweep {since} on, "
        f"but there must be none after sweep {sweeps}. Values within 1e-9 are tied."
    )
    what = "the number of sweeps for which it stays wrong"
    require(*needs, Need.at_least(what, since, sweeps + 1, problem=too_soon))
    gap = exact.max() - exact[greedy[-1]].max()
    return f"After {sweeps} sweeps the greedy action still has a gap of {gap:.3g}."


def check_optimistic_row(answer: Any, p_hat: Array, radius: float, V: Array, best: float) -> None:
    """`best` is the highest p @ V in the ball."""
    p = as_numbers(answer, p_hat.shape).astype(float)
    if not np.abs(p).max() < 10:
        raise Unfit(f"returned {p[np.abs(p).argmax()]:.6g} as a probability.")
    distance, farthest = np.abs(p - p_hat).sum(), 2 * (1 - p_hat[V.argmax()])
    least, total, value = p.min(), p.sum(), p @ V
    is_off = abs(total - 1) > SOLVER_SLACK
    require(
        Need(
            "a probability is negative",
            SMALL_FLAW if least < -SOLVER_SLACK else 1.0,
            f"gives state {p.argmin()} the negative probability {least:.6g}.",
        ),
        Need(
            "the probabilities do not sum to 1",
            SMALL_FLAW if is_off else 1.0,
            f"returned probabilities that sum to {total:.8g}, not 1.",
        ),
        Need.at_most(
            "the distance from p_hat",
            distance,
            radius + SOLVER_SLACK,
            start=farthest,
            problem=f"is at L1 distance {distance:.8g} from p_hat, beyond the radius.",
        ),
        Need.at_least(
            "p @ V",
            value / total if is_off else value,
            best - SOLVER_SLACK,
            start=float(p_hat @ V),
            problem=f"reaches p @ V = {value:.8g}, but {best:.8g} is possible.",
        ),
        evidence=np.array([total, distance, value]),
    )


def draw_mdp(answer: Any, gamma: float, *args: Any) -> None:
    from subject.plots.graphs import plot_mdps

    P, R = read_mdp(answer, len(answer))
    plot_mdps({f"Your MDP at γ = {gamma:g}": (P, R, optimal_values(P, R, gamma))})


def draw_optimistic_row(answer: Any, p_hat: Array, radius: float, V: Array, best: float) -> None:
    from subject.plots.planning import plot_rows

    plot_rows(p_hat, as_numbers(answer, p_hat.shape), V, radius)
