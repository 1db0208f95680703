"""Honest chains pass, false steps are refuted by real instances, and lazy ones earn nothing."""

import ast
import re

import numpy as np
import pytest

from regretkit.theory.language import Unclear
from regretlab.questions.lazy_chains import lazy_chains
from support.theorems import BOUND, BOUND_PROOF, IDENTITY, IDENTITY_PROOF, checked

LEFT, RIGHT = BOUND["goal"].split(" <= ")
LEAP = f"{LEFT} <= gamma * l1(M) * l1(D) * norm(Q)"
CRUDE = """
<= gamma * H * l1(D) * norm(Q) HALF  # resolvent
<= gamma * H * beta * norm(Q) HALF  # close
<= gamma * beta * H**2 HALF  # bounded"""


@pytest.mark.parametrize(
    "text",
    [
        BOUND_PROOF,
        BOUND_PROOF.replace("**", "^").replace("<=", "≤").replace("gamma", "γ"),
        BOUND_PROOF.replace("zero_rows", "by Zero rows, as D 1 = 0").replace("close", "CLOSE"),
        BOUND_PROOF.replace(" * norm", " *\n    norm").replace("\n", "\r\n\r\n"),
        BOUND_PROOF.replace("\n<= gamma * l1(M)", " <=  # Hölder\ngamma * l1(M)"),
        f"""{RIGHT} >= gamma * l1(D) * H**2 / 2  # close
        >= gamma * l1(D) * H * span(Q) / 2  # bounded
        >= gamma * l1(M) * l1(D) * span(Q) / 2  # resolvent
        >= gamma * max(abs(M @ D @ (Q - (max(Q) + min(Q)) / 2 * ones)))
        = {LEFT}  # zero_rows""",
    ],
)
def test_an_honest_route_earns_everything_however_it_is_typed(text):
    assert [checked(text, seed=seed).share for seed in ("public", "1")] == [1, 1]


def test_an_identity_may_run_either_way_and_may_name_a_residual():
    backwards = """gamma * inv(I - gamma * P_hat) @ (P - P_hat) @ Q
    = inv(I - gamma * P_hat) @ (gamma * (P - P_hat) @ Q + (Q - R - gamma * P @ Q))  # bellman
    = Q - Q_hat  # bellman_hat"""
    assert checked(IDENTITY_PROOF, IDENTITY).share == checked(backwards, IDENTITY).share == 1


def test_the_counterexample_is_small_and_numpy_agrees_with_it():
    result = checked(BOUND_PROOF.replace("l1(M)", "norm(M)"))
    assert [step.number for step in result.failed] == [2]
    found = re.findall(r"(\w+) = (\[\[.*?\]\]|\[.*?\]|[\d.]+)", result.problem)
    M, D, Q, gamma = (np.array(ast.literal_eval(value)) for _, value in found)
    sides = gamma * abs(M @ D @ Q).max(), gamma * abs(M).max() * abs(D @ Q).max()
    assert M.shape == (2, 2) and sides[0] > sides[1]
    assert "line 1 is {:g} and line 2 is {:g}.".format(*sides) in result.problem


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("# close", "# bounded", "would hold given `close`"),
        ("# close", "", "cites no fact, and needs one"),
        ("<= gamma * H * l1(D) *", "= gamma * H * l1(D) *", "an inequality, and not an identity"),
        (
            "<= gamma * H * beta * norm(Q - H / 2)  # close\n",
            "",
            "Split it into steps, for `close` and `bounded`",
        ),
        ("l1(D) *", "l1(D) * (1 - 1e-9 * H**0 * 1e-9) *", "is false"),
        ("l1(D) *", "l1(D) * l1(D) / l1(D) *", "has no value"),
        ("\n<= gamma * beta * H**2 / 2  # bounded", "", "last line is not the goal's right side"),
        ("norm(gamma * M @ D @ Q)\n<= ", "", "first line is not the goal's left side"),
    ],
)
def test_one_gap_is_explained_and_earns_a_share(old, new, said):
    result = checked(BOUND_PROOF.replace(old, new))
    assert said in result.problem and 0 < result.share <= 0.5


def test_a_weaker_bound_earns_its_tier_and_a_dropped_factor_a_share():
    assert checked(LEAP + CRUDE.replace("HALF", "")).share == 0.5
    assert checked(LEAP + " / 2" + CRUDE.replace("HALF", "/ 2")).share == 0.5 * (2 / 4) ** 2


@pytest.mark.parametrize(
    "text",
    [
        "sum(abs(Q)) <= 3 * norm(Q)",
        "sum(abs(Q)) <= 1e9 * norm(Q)",
        "Q @ Q <= 1000 * norm(Q)**2",
        "l1(M) <= 3 * norm(M)",
        "l1(M.T) <= 2 * l1(M)",
        "H <= 1e9",
        "norm(Q) <= 1e9",
        "1e-9 * beta <= beta**2",
        "I = inv(M) @ M",
    ],
)
def test_what_holds_only_for_small_sizes_or_moderate_values_is_refuted(text):
    assert checked(text).failed


@pytest.mark.parametrize("theorem", [BOUND, IDENTITY])
def test_no_lazy_chain_earns_anything_unseen(theorem):
    results = [checked(chain, theorem) for chain in lazy_chains(theorem)]
    assert len(results) > 15 and not any(each.share for each in results)


def test_a_true_chain_that_pads_the_goal_waits_for_a_person():
    large = "1000 * (1 + l1(M)) * (1 + l1(D)) * (1 + norm(Q)) * H**2"
    misses = ["max(l1(M), H) - H", "norm(D @ ones)", "abs(l1(D) - beta) + l1(D) - beta"]
    misses.append("norm(Q - min(max(Q, 0), H))")
    text = LEFT + "".join(
        f"\n<= {RIGHT} + {large} * ({' + '.join([*misses[at:], '0'])})  # {fact}"
        for at, fact in enumerate(["", *BOUND["facts"]])
    )
    result = checked(text)
    assert not result.failed and result.share == 0 and "turns on whether" in result.doubt


def test_a_step_that_fails_only_for_large_dense_matrices_waits_for_a_person():
    padded = "<= gamma * min(l1(M), 100 * norm(M)) *"
    result = checked(BOUND_PROOF.replace("<= gamma * l1(M) *", padded))
    assert result.share == 0 and "largest entry" in result.doubt


@pytest.mark.parametrize(
    "identity",
    [
        "p @ V - q @ V = max(p - q, 0) @ V - max(q - p, 0) @ V",
        "(p - q) @ V = (p - q) @ (V - max(V) / 3) + (sum(p) - 1) * max(V) / 3",
        "sqrt(q @ V**2 - (q @ V)**2) = sqrt(q @ (V - q @ V)**2)",
        "inv(I - gamma * P) @ ones = ones / (1 - gamma)",
        "(p @ V + V @ inv(A) @ V)**3 = (p @ V + (inv(A) @ V) @ A @ inv(A) @ V)**3",
        "log(exp(-n / 3) * sqrt(n)**2) = log(n) - n / 3",
        "exp(-(n**3))**(1 / n**3) = 1 / e",
        "ceil(n / 3 * 3) = n",
    ],
)
def test_rounding_never_refutes_a_true_step(identity):
    symbols = {"p V": "vector", "q": "distribution", "P": "stochastic", "A": "definite"}
    symbols |= {"gamma": "number in [0, 1)", "n": "whole in [1, inf)"}
    theorem = {"symbols": symbols, "facts": {}, "goal": identity}
    assert [checked(identity, theorem, str(seed)).problem for seed in range(6)] == [""] * 6


def test_steps_that_only_use_up_slack_are_no_work():
    text = f"""{LEFT} <= {RIGHT} - (H - l1(M)) - (beta - l1(D))
    <= {RIGHT} - (beta - l1(D))  # resolvent
    <= {RIGHT}  # close"""
    result = checked(text)
    assert len(result.failed) == 1 and result.share == 0


def test_a_line_that_floats_get_wrong_cannot_hide_a_false_step():
    result = checked(
        BOUND_PROOF.replace(
            "<= gamma * l1(M) *", "<= (H + (H + 1e9) * 1e8 - (H + 1e9) * 1e8 - H) + gamma * l1(M) *"
        )
    )
    assert result.share == 0 and "too large, or too close" in result.doubt


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LEFT, "2 to 30 lines"),
        (f"{LEFT}\n{RIGHT}", "Line 2 must start with"),
        (f"{LEFT} < {RIGHT}", "write `<=`"),
        (f"{LEFT} <= 1 >= {RIGHT}", "both `<=` and `>=`"),
        (f"{LEFT} <= H * (beta > 1)", "A comparison is not a value"),
        (f"({LEFT}\n<= 1", "Line 1: `(` is never closed"),
        (f"{LEFT} <= M", "Line 2: It compares a number with a matrix"),
        (f"{LEFT} <= 10**-300", "constant beyond"),
        (LEFT + "\n<= l1(inv(M) @ inv(D) @ inv(M + D))" * 20, "too long to check"),
    ],
)
def test_a_slip_in_the_chain_is_named(text, said):
    with pytest.raises(Unclear, match=re.escape(said)):
        checked(text)
