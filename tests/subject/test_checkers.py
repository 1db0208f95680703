"""Degenerate objects, each with the reason for which a checker must refuse it."""

import contextlib
import itertools

import numpy as np
import pytest

from regretkit.checks.calls import plain
from regretkit.checks.verdict import Unfit
from solutions.ch1_bandits import telling_state, unlucky_table
from solutions.ch2_planning import fork, greedy_loss_example, late_switch, myopic_trap
from solutions.ch3_model_error import leaky, misleading_model, value_error_bound, worst_model_pair
from solutions.evaluation import optimal_q
from subject.checkers import bandits, bounds, models, planning
from subject.sim.mdps import random_mdp
from subject.sim.small_mdps import optimal_values

MEANS, ROW, VALUES = np.array([0.9, 0.1]), np.array([0.5, 0.5]), np.array([0.0, 1.0])
MOST = value_error_bound(0.9, 0.01)
PAYS = np.array([[1.0, 1.0], [0.0, 0.0]])

# Each checker with its arguments, and an answer that it accepts.
EXAMPLES = {
    "table": (bandits.check_table, (MEANS, 2000), unlucky_table(MEANS, 2000)),
    "state": (bandits.check_telling_state, (200, bandits.BUGS), telling_state(200)),
    "trap": (planning.check_myopic_trap, (0.9,), myopic_trap(0.9)),
    "greedy": (planning.check_greedy_loss, (0.9, 0.1), greedy_loss_example(0.9, 0.1)),
    "switch": (planning.check_late_switch, (0.9, 20), late_switch(0.9, 20)),
    "row": (planning.check_optimistic_row, (ROW, 0.2, VALUES, 0.6), np.array([0.4, 0.6])),
    "pair": (models.check_model_pair, (0.9, 0.01, MOST), worst_model_pair(0.9, 0.01)),
    "misleading": (
        models.check_misleading_model,
        (0.9, 0.01, MOST, 1.5),
        misleading_model(0.9, 0.01),
    ),
    "pulls": (
        lambda answer: bounds.check_bound(
            answer, truth=10, witness="it takes", tiers={"twice": 20}, tier="twice", whole=True
        ),
        (),
        np.array(10),
    ),
}


def judge(name, answer):
    checker, args, _ = EXAMPLES[name]
    with np.errstate(all="ignore"):
        return checker(plain(answer), *args)


def changed(name, part, index, value):
    """The accepted answer, with one entry of one of its arrays replaced."""
    answer = EXAMPLES[name][2]
    parts = [np.array(array, float) for array in (answer if type(answer) is tuple else [answer])]
    parts[part][index] = value
    return parts if type(answer) is tuple else parts[0]


def self_loops(n_states, n_actions):
    return np.eye(n_states)[:, None].repeat(n_actions, axis=1), np.zeros((n_states, n_actions))


def tie_in_a_later_state():
    """The bait in state 0 costs nothing if a tie in state 1 is broken well."""
    P = np.eye(4)[[[1, 3], [2, 3], [2, 2], [3, 3]]]
    return P, np.array([[0.01, 0], [0.5, 0.5], [0, 0], [1, 1]])


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_entry_may_be_nan_infinite_or_huge(name):
    answer = EXAMPLES[name][2]
    judge(name, answer)
    parts = answer if type(answer) is tuple else [answer]
    values = [np.nan, np.inf, -np.inf, -1e308, 1e308]
    for (number, part), value, end in itertools.product(enumerate(parts), values, (0, -1)):
        with pytest.raises(Unfit):
            judge(name, changed(name, number, (end,) * part.ndim, value))


@pytest.mark.parametrize("name", EXAMPLES)
def test_junk_is_refused_and_never_crashes_a_checker(name):
    answer = EXAMPLES[name][2]
    junk = [
        None,
        "1",
        {},
        [],
        [[]],
        [[1], [1, 2]],
        1j,
        -(10**30),
        True,
        np.zeros((0, 0)),
        ["a", "b"],
    ]
    wrong = list(junk)
    if type(answer) is tuple:
        for number, part in enumerate(answer):
            for other in [*junk, part[None], part[:-1], part.ravel()[0]]:
                wrong.append([*answer[:number], other, *answer[number + 1 :]])
        wrong += [answer[::-1], answer[:-1], (*answer, 0)]
    for each in wrong:
        with pytest.raises(Unfit):
            judge(name, each)


@pytest.mark.parametrize(
    "name, answer, reason",
    [
        ("table", changed("table", 0, (0, 0), 1e-12), "a reward is 0 or 1"),
        ("table", changed("table", 0, (1, slice(-2, None)), 1), "202 ones in row 1"),
        ("table", np.diff(np.round(np.outer(MEANS, range(2001)))), "more than 191 are needed"),
        ("state", changed("state", 0, 1, telling_state(200)[0][1] - 0.95e-8), "tied"),
        ("state", changed("state", 0, 1, 0.5), "exposes 0 of 6 bugs"),
        ("state", ([0.5, 0.5, 0.5], [0, 100, 99]), "at least 1"),
        ("state", ([0.5, 0.5], [99.5, 99.5]), "whole number"),
        ("state", ([0.5, 0.5], [100, 100]), "follows 199 pulls"),
        ("state", changed("state", 0, 0, -1e-7), "estimate -1e-07"),
        ("state", ([0.5], [199]), "from 2 to 10 arms"),
        ("trap", fork(0, 1), "tied as greedy for R"),
        ("trap", fork(1e-10, 1), "tied as greedy for R"),
        ("trap", tie_in_a_later_state(), "falls short"),
        ("trap", fork(0.9001, 1), "8.0999, but at least 8.1"),
        ("trap", fork(0.1, 5), "reward 5"),
        ("trap", fork(-0.1, 1), "reward -0.1"),
        ("trap", changed("trap", 0, (2, 0), [0, 1e-7, 1]), "sums to 1.0000001"),
        ("trap", changed("trap", 0, (2, 0), [0, 0, 1 - 1e-7]), "sums to 0.9999999"),
        ("trap", changed("trap", 0, (2, 0), [-0.5, 0.5, 1]), "probability -0.5"),
        ("trap", self_loops(1, 1), "is 0, but"),
        ("trap", self_loops(300, 1), "300 states"),
        ("trap", self_loops(13, 2), "4096"),
        ("trap", self_loops(2, 5000), "4096"),
        ("trap", self_loops(2, 0), "0 actions"),
        ("greedy", changed("greedy", 2, 0, 1.891 + 1e-7), "more than epsilon"),
        ("greedy", (*self_loops(2, 2), [0.1, -0.1]), "tied as greedy"),
        ("greedy", (*self_loops(2, 1), [0.1, -0.1]), "is 0, but"),
        ("switch", fork(0.9, 0.1), "from sweep 0 on"),
        ("switch", fork(0.9 - 1e-10, 0.1), "from sweep 0 on"),
        ("switch", fork(0.9 * (1 - 0.9**20), 0.1), "from sweep 20 on"),
        ("switch", self_loops(5, 2), "from 1 to 4"),
        ("switch", self_loops(2, 1), "from sweep 0 on"),
        ("row", [0.4, 0.6001], "sum to 1.0001"),
        ("row", [0.3999, 0.6001], "beyond the radius"),
        ("row", [0.4001, 0.5999], "0.6 is possible"),
        ("row", [-0.1, 1.1], "negative"),
        ("pair", worst_model_pair(0.9, 0.0100001), "more than beta"),
        ("pair", worst_model_pair(0.9, 0.008), "falls short"),
        ("pair", (leaky(0, 0), leaky(0.005, 0.005), PAYS), "must have one"),
        ("misleading", (leaky(0, 0.01), leaky(0.005, 0.005 - 1e-12), PAYS), "tied as best"),
        ("misleading", (leaky(0, 0.005), leaky(0.001, 0), PAYS), "falls short"),
        ("pulls", 9, "not valid: it takes 10"),
        ("pulls", 21, "too large: twice is 20"),
        ("pulls", 10.5, "not a whole number"),
    ],
)
def test_a_near_miss_is_refused_for_its_own_reason(name, answer, reason):
    with pytest.raises(Unfit, match=reason):
        judge(name, answer)


def test_forgiven_rounding_in_the_values_cannot_break_a_tie():
    P, R = np.eye(2)[[[0, 1], [1, 1]]], np.array([[0.82, 1], [1, 1]])
    with pytest.raises(Unfit, match="tied"):
        judge("greedy", (P, R, [10.1 + 9e-10, 9.9 - 9e-10]))


def test_forgiven_rounding_in_a_row_cannot_break_a_tie():
    P, R = np.eye(3)[[[1, 2], [1, 1], [2, 2]]], np.full((3, 2), 1.0)
    P[1, :, 0], P[2, :, 2] = 9e-10, 1 - 9e-10
    with pytest.raises(Unfit, match="tied"):
        models.check_misleading_model([P, P, R], 0.99, 0.001, 1e-9, 1.5)


@pytest.mark.parametrize(
    "name, answer",
    [
        ("table", unlucky_table(MEANS, 2000).astype(bool)),
        ("table", changed("table", 0, (1, -1), 1)),
        ("trap", changed("trap", 0, (2, 0), [1 - 0.9 - 0.1, 0, 1])),
        ("trap", fork(0.9, 1)),
        ("trap", tuple(tuple(map(tuple, part.tolist())) for part in myopic_trap(0.9))),
        ("state", changed("state", 0, 0, -1e-17)),
        ("pulls", 20.0),
    ],
)
def test_an_answer_on_the_boundary_or_in_another_type_is_accepted(name, answer):
    assert judge(name, answer)


@pytest.mark.parametrize("name", ["trap", "greedy", "switch", "pair", "misleading"])
def test_no_random_mdp_passes(name):
    rng, passed = np.random.default_rng(0), 0
    for _ in range(40):
        P, R = random_mdp(rng, 3, 1 if name == "pair" else 2)
        near = 0.995 * P + 0.005 * np.eye(3)[rng.integers(3, size=R.shape)]
        V = optimal_values(P, R, 0.9) + rng.choice([-0.1, 0.1], 3)
        answers = {"greedy": (P, R, V), "pair": (P, near, R), "misleading": (P, near, R)}
        with contextlib.suppress(Unfit):
            passed += bool(judge(name, answers.get(name, (P, R))))
    assert passed == 0


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (5, 1), (6, 4), (12, 2)])
def test_trying_every_policy_agrees_with_policy_iteration(shape):
    P, R = random_mdp(np.random.default_rng(0), *shape)
    assert optimal_values(P, R, 0.99) == pytest.approx(optimal_q(P, R, 0.99).max(axis=1))


def shortfall(name, answer):
    with pytest.raises(Unfit) as unfit:
        judge(name, answer)
    return unfit.value.verdict


@pytest.mark.parametrize(
    "name, answer, reached",
    [
        ("trap", fork(0.9001, 1), 1.0),
        ("trap", fork(0.1, 0.5), (4.5 - 0.1) / 8.1),
        ("trap", fork(0, 1), 0.7),
        ("trap", fork(0.1, 2), 0.5),
        ("trap", changed("trap", 0, (1, 1), 0), 0.7),
        ("trap", self_loops(2, 2), 0.0),
        ("pair", worst_model_pair(0.9, 0.02), 0.5),
        ("pair", worst_model_pair(0.9, 2.0), 0.0),
        ("switch", late_switch(0.9, 10), 17 / 21),
        ("row", [0.3, 0.7], 0.5),
        ("row", [0.0, 1.0], 0.0),
        ("row", ROW, 0.0),
        ("table", np.diff(np.round(np.outer(MEANS, range(2001)))), 0.0),
    ],
)
def test_a_construction_that_fails_has_come_as_near_as_its_idea_takes_it(name, answer, reached):
    assert shortfall(name, answer).reached == pytest.approx(reached, abs=1e-3)


def test_only_a_bound_below_the_truth_overclaims():
    assert [shortfall("pulls", pulls).overclaims for pulls in (9, 21)] == [True, False]


@pytest.mark.parametrize("sweeps", [0, 1, 2, 37, 300])
def test_lookaheads_are_those_of_plain_sweeps_however_often_the_policy_changes(sweeps):
    rng = np.random.default_rng(sweeps)
    for n_states, n_actions, is_sure in itertools.product((1, 2, 4), (1, 2, 3), (False, True) * 3):
        P, R = random_mdp(rng, n_states, n_actions)
        P = np.eye(n_states)[P.argmax(axis=2)] if is_sure else P  # cycles keep the policy changing
        tables = [R]
        for _ in range(sweeps):
            tables.append(R + 0.99 * P @ tables[-1].max(axis=1))
        found = planning.lookaheads(P, R, 0.99, sweeps)
        np.testing.assert_allclose(found, np.array(tables)[:, 0], rtol=0, atol=1e-11)


@pytest.mark.parametrize("most", [(40, 500), (500, 40), (500, 500)])
def test_a_run_of_ucb_that_ends_early_is_the_start_of_the_whole_run(most):
    table = np.random.default_rng(0).integers(2, size=(2, 500))
    whole, start = bandits.ucb_on_table(table), bandits.ucb_on_table(table, most)
    assert start.tolist() == whole[: len(start)].tolist()
    assert (np.bincount(start) == most).any() or len(start) == 500
    assert (np.bincount(start[:-1]) < most).all()
