"""What people type is read as they meant it, or refused in words; and its values are numpy's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regretkit.reading.assigned import assignments
from regretkit.theory.language import FUNCTIONS, Unclear, parse
from regretkit.theory.theorem import Symbols
from regretkit.theory.typeset import latex
from regretkit.theory.values import NoValue, Values, precise
from regretlab import markdown
from support.theorems import BOUND, BOUND_PROOF, checked

RANKS = Symbols(
    {"P P_hat": "matrix", "Q Q_star V_bar": "vector", "gamma Delta n c_1 mu_hat_a": "number"}
).ranks
QUICK = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("n^2", "n**2"),
        ("n²", "n**2"),
        ("n⁻¹", "n**-1"),
        ("n^{c₁}", "n**c_1"),
        ("γ·n − 1", "gamma * n - 1"),
        ("𝛾 × ∆", "gamma * Delta"),
        ("γP̂Q", "gamma * P_hat @ Q"),
        ("γ P̂ Q", "gamma * P_hat @ Q"),
        ("c1 * Phat", "c_1 * P_hat"),
        ("Q* - Q * Q + ‖Q*‖ + Q* @ Q", "Q_star - Q * Q + norm(Q_star) + Q_star @ Q"),
        ("Q·Q + n·Q ⊙ Q + ⟨Q, V_bar⟩", "Q @ Q + n * Q * Q + Q @ V_bar"),
        ("γPQ", "gamma * P @ Q"),
        ("Q^T P^T Q", "Q @ P.T @ Q"),
        ("‖Q‖₁ + ‖Q‖₂ + ‖Q‖∞", "l1(Q) + sqrt(sum(Q**2)) + norm(Q)"),
        ("np.linalg.norm(Q) + np.linalg.norm(P, ord=np.inf)", "sqrt(sum(Q**2)) + l1(P)"),
        (
            "np.dot(Q, np.linalg.solve(P, Q)) - P.dot(Q).mean()",
            "Q @ (inv(P) @ Q) - sum(P @ Q) / sum(ones)",
        ),
        ("np.square(n) * np.ones(len(Q))", "n**2 * ones"),
        ("μ̂_a", "mu_hat_a"),
        ("Q^* - V̄", "Q_star - V_bar"),
        ("16 ln n / Δ²", "16 * log(n) / Delta**2"),
        ("2(n + 1)", "2 * (n + 1)"),
        ("2|n| + |Δ|", "2 * abs(n) + abs(Delta)"),
        ("‖P Q‖_∞ ||Q||", "norm(P @ Q) * norm(Q)"),
        ("(I - γ P)^-1 Q", "inv(I - gamma * P) @ Q"),
        ("np.linalg.inv(P) @ np.maximum(Q, 0)", "inv(P) @ max(Q, 0)"),
        ("Q.max() - Q.T @ Q", "max(Q) - Q @ Q"),
        ("√n + ⌈n⌉", "sqrt(n) + ceil(n)"),
        ("[n + 1_000] * ½", "(n + 1000) * (1 / 2)"),
        ("n\u00a0+\u200b1", "n + 1"),
    ],
)
def test_a_spelling_is_read_as_it_was_meant(typed, meant):
    assert parse(typed, RANKS) == parse(meant, RANKS)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("P * Q", "Write their product with `@`"),
        ("1 - gamma * P", "The identity matrix is `I`"),
        ("gamma @ Q", "Multiply by a number with `*`"),
        ("Q / P", "Use `inv`"),
        ("P**2", "power of a matrix"),
        ("span(P)", "`span` takes a vector, and is given a matrix"),
        ("gama", "Did you mean `gamma`?"),
        ("kl(n)", "The functions are"),
        ("1 / 2 n", "Put brackets around"),
        ("ln 2 n", "with brackets"),
        ("(n + 1", "`(` is never closed"),
        ("n + 1)", "closes nothing"),
        ("n +", "stops short"),
        ("0,5", "with a point"),
        (r"\frac{1}{n}", "not in LaTeX"),
        ("__import__('os')", "has no meaning"),
        ("n.__class__", "After a dot"),
        ("(" * 50 + "n" + ")" * 50, "nested"),
        ("n + " * 200 + "n", "too long"),
        ("max(n, inf)", "`inf` has no meaning"),
        ("max(P, 0)", "and not matrices"),
        ("1e99999", "too long"),
    ],
)
def test_a_slip_is_named(typed, said):
    with pytest.raises(Unclear) as slip:
        parse(typed, RANKS)
    assert said in str(slip.value)


NUMPY = {
    **{name: getattr(np, name) for name in FUNCTIONS if hasattr(np, name)},
    "inv": np.linalg.inv,
    "norm": lambda x: np.abs(x).max(),
    "span": np.ptp,
    "l1": lambda x: np.abs(x).sum(axis=-1).max(),
    "maximum": np.maximum,
}


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    "text",
    [
        "-n**2 + 2**-n / 3 * n - 2**3**n",
        "inv(I - P) @ P_hat.T @ Q",
        "Q @ P @ Q + sum(Q @ P_hat) + l1(Q) + ones @ ones",
        "l1(P) * norm(P @ P_hat) - span(Q) + min(Q) * max(Q)",
        "maximum(Q, n) * Q + abs(P) @ exp(Q) + diag(Q) @ sqrt(abs(Q))",
        "log(n) + log2(n) + log10(n) + ceil(n) - floor(-n) + e * pi",
    ],
)
def test_values_are_those_of_numpy_on_so_many_copies_side_by_side(text, copies):
    rng = np.random.default_rng(0)
    small = {"P": rng.normal(size=(3, 3)), "P_hat": rng.normal(size=(3, 3))}
    small |= {"Q": rng.normal(size=3), "n": np.array(1.3)}
    whole = {n: np.kron(np.eye(copies), small[n]) for n in ("P", "P_hat")}
    whole |= {"Q": np.tile(small["Q"], copies), "n": 1.3, "e": np.e, "pi": np.pi}
    whole |= {"I": np.eye(3 * copies), "ones": np.ones(3 * copies)}
    expected = np.ravel(eval(text, NUMPY | whole))[:3]
    for kind in (np.asarray, precise):
        symbols = {name: kind(value[..., None]) for name, value in small.items()}
        values = Values(symbols, {}, 3, kind(np.array([float(copies)])))
        assert values[parse(text, RANKS)].astype(float).ravel() == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["1 / (1 / 0)", "min(1, -log(0))", "sqrt(-1)**0", "0**-1", "9**9**9**9", "(-1)**0.5"]
)
def test_nothing_hides_that_a_part_has_no_value(text):
    assert np.isnan(Values({}, {}, 1, np.ones(1))[parse(text, {})]).all()
    with pytest.raises(NoValue):
        Values({}, {})[parse(text, {})]


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ('x = "B"  # I think', [("x", "B")]),
        ("x: float = (1 +  # one\n  2)\ncheck(x)", [("x", "(1 +  \n  2)")]),
        ('x = ["A", "C"]; y = 2', [("x", "A\nC"), ("y", None)]),
        ('x = """\ny = 1 # a\n"""\nx = None', [("x", "y = 1 # a"), ("x", "")]),
        ('x = 2\nprint("x =", x, sep="")', [("x", "2")]),
        ("  x = 2\n  x *= 3", [("x", "2"), ("x", None)]),
        ("# x = 1\nif x == 2:\n    x = 3", [("x", None)]),
    ],
)
def test_a_cell_s_assignments_are_read_from_its_text(cell, found):
    assert assignments(cell) == found


WORDS = [*BOUND_PROOF.split(), *FUNCTIONS, *"()[]|‖+-*/@^,.=≤#\n", "I", "ones", "0", "1e300", ".T"]


def _result_or_refusal(text):
    try:
        result = checked(text)
    except Unclear as refusal:
        assert str(refusal).endswith((".", "?"))
    else:
        assert 0 <= result.share <= 1 and bool(result.problem or result.doubt) == (result.share < 1)
        assert "<merror" not in markdown.render(result.typeset)


@settings(QUICK, max_examples=300)
@given(st.text(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_any_text_gets_a_result_or_a_refusal(text):
    assignments(f"x = {text}")
    _result_or_refusal(text)


def _expressions(parts):
    return st.one_of(
        st.tuples(parts, st.sampled_from(["+", "-", "*", "/", "@", "**"]), parts).map(
            lambda each: f"({' '.join(each)})"
        ),
        st.tuples(st.sampled_from(sorted(FUNCTIONS)), parts).map(
            lambda each: "{}({})".format(*each)
        ),
    )


ATOMS = st.sampled_from([*Symbols(BOUND["symbols"]).ranks, "0", "2", "0.5", "1e9", "-1"])


@settings(QUICK, max_examples=150)
@given(st.recursive(ATOMS, _expressions, max_leaves=5), st.integers(1, 6))
def test_any_line_in_a_proof_gets_a_result_or_a_refusal(line, at):
    lines = BOUND_PROOF.split("\n")
    _result_or_refusal("\n".join([*lines[:at], f"<= norm({line}) # close", *lines[at:]]))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("n - (Delta - 1)", r"n - (\Delta - 1)"),
        ("-(n + 1) * 2", r"-(n + 1) \cdot 2"),
        ("n - -n * n", r"n - (-n\, n)"),
        ("(n**2)**3", r"{({n}^{2})}^{3}"),
        ("n * (2 / 3)", r"n \cdot \frac{2}{3}"),
        ("Q @ P_hat @ V_bar", r"{Q}^\top\, \hat{P}\, \bar{V}"),
    ],
)
def test_typesetting_keeps_the_meaning(typed, shown):
    assert latex(parse(typed, RANKS)) == shown
