from dataclasses import astuple
from functools import cache, partial

import numpy as np
import pytest

from regretlab.suite import Seed, hidden, public
from solutions.mdp_agents import doubling_ratio, mdp_regret, state_blind_step
from subject.sim.mdps import contexts_task, gridworld_task, run_on_tables
from suites.ps2_mdps.headline import (
    CONTEXTS_HORIZON,
    HORIZON,
    RATIO_TOLERANCE,
    first_invalid_decision,
)
from suites.ps2_mdps.inputs import (
    close_calls,
    decision,
    disputed_tables,
    first_rounds,
    gridworld_q,
    large_rewards,
)

GRID, CONTEXTS = astuple(gridworld_task()), astuple(contexts_task())

pooled_decision = partial(decision, pooled=True)


def spread_over_states(rng, reward_sums, counts, *c):
    """The case of tables whose sums over states are this bandit's."""
    n_states = int(rng.integers(1, 4))
    table = rng.multinomial(counts, np.ones(n_states) / n_states).T
    sums = table * reward_sums / np.maximum(counts, 1) + 0.0
    return pooled_decision(sums, table, int(rng.integers(n_states)), *c)


@public
def test_untried_first():
    """Plays an action that has been tried in no state, while there is one."""
    yield pooled_decision([[0, 0], [0, 0]], [[0, 0], [0, 0]], 0)
    yield pooled_decision([[1, 0], [0, 0]], [[1, 0], [0, 0]], 1)
    yield pooled_decision([[0, 0], [0, 1]], [[0, 0], [0, 1]], 1)
    yield pooled_decision([[0, 9, 0], [0, 0, 0]], [[0, 1, 0], [3, 0, 0]], 0)


@public
def test_pooling():
    """Pools the states' sums and counts, whatever the current state."""
    for state in (0, 1):
        yield pooled_decision([[0, 9], [9, 1]], [[1, 9], [9, 1]], state)
        yield pooled_decision([[0, 1.8], [7.2, 1]], [[1, 9], [9, 1]], state)
        yield pooled_decision([[0, 4], [0, 0]], [[0, 4], [4, 0]], state)
    yield pooled_decision([[-2, -1], [-2, -9], [0, -1]], [[1, 1], [1, 9], [0, 1]], 2, 1.0)


@public
def test_bonus():
    """Weighs the pooled mean against the bonus, for the given t and c."""
    # The pooled means differ by total / 8, and with c = 4 the bonuses differ by 8.76 / 8.
    for total in (2.4, 5.2, 5.9, 6.12, 7.2, 8.68, 8.84, 9.6, 14, 24, 32):
        yield pooled_decision([[1, 4], [0, total]], [[1, 3], [1, 5]], 0)
    yield pooled_decision([[4, 1], [3.2, 0]], [[3, 1], [5, 1]], 1, 0.25)
    yield pooled_decision([[4, 1], [11, 0]], [[3, 1], [5, 1]], 1, 9.0)


@hidden(weight=2)
def test_first_rounds(rng):
    """Plays untried actions first, and handles ties and large rewards."""
    for reward_sums, counts in first_rounds(rng):
        yield spread_over_states(rng, reward_sums, counts)
    for reward_sums, counts, c in large_rewards():
        yield spread_over_states(rng, reward_sums, counts, c)


@hidden(weight=4)
def test_pooled_tables(rng):
    """Pools sums and counts, where one state's row or an average of means would mislead."""
    for reward_sums, counts, state in disputed_tables(rng):
        yield pooled_decision(reward_sums, counts, state)


@hidden(weight=5)
def test_close_calls(rng):
    """Decides close calls between mean and bonus, for several values of c."""
    for c in ((), (0.5,), (9.0,)):
        for reward_sums, counts in close_calls(rng, 0, *c):
            yield spread_over_states(rng, reward_sums, counts, *c)


@pytest.mark.weight(3)
def test_regret_doubles(student, rng, plot):
    """Makes valid pooled decisions in whole runs, with R(3000) / R(1500) near 2 in the grid."""
    seed, play = Seed.drawn(rng), student.state_blind_step.play
    Q, reference = gridworld_baseline(seed)
    run = play(run_on_tables, Q.shape[1], HORIZON, seed, *GRID)
    regret = mdp_regret(Q, run.states, run.actions)
    plot("State-blind UCB in the gridworld", "round", "regret", yours=regret, reference=reference)

    half, whole = regret[HORIZON // 2 - 1], regret[-1]
    assert half > 0 and abs(doubling_ratio(regret) - 2) <= RATIO_TOLERANCE, (
        f"had regret {half:.0f} after {HORIZON // 2} rounds and {whole:.0f} after {HORIZON}, "
        f"but pooled UCB's regret grows by a factor within {RATIO_TOLERANCE} of 2."
    )
    invalid = first_invalid_decision(run, Q.shape[1])
    assert not invalid, invalid
    run = play(run_on_tables, 2, CONTEXTS_HORIZON, seed, *CONTEXTS)
    invalid = first_invalid_decision(run, 2, "the two contexts")
    assert not invalid, invalid


@cache
def gridworld_baseline(seed):
    """Q*, and the reference's regret curve."""
    Q = gridworld_q()
    run = run_on_tables(state_blind_step, HORIZON, np.random.default_rng(seed.value), *GRID)
    return Q, mdp_regret(Q, run.states, run.actions)
