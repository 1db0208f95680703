"""Judge a bound against the truth, which arrives as a number and never as a formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regretkit.checks.describe import show_apart
from regretkit.checks.verdict import TIGHT, VALID, Need, Unfit, as_numbers, require
from subject.checkers.rounding import ROUNDING


def check_bound(
    answer: Any,
    *args: Any,
    truth: float,
    witness: str,
    tiers: Mapping[str, float],
    tier: str,
    whole: bool = False,
) -> str:
    """`answer` is at least `truth`, and at most `tiers[tier]`.

    `witness` tells of the instance that needs as much as `truth`.
    """
    bound = float(as_numbers(answer, ()))
    if np.isinf(bound):
        raise Unfit(f"returned {bound}, but a bound must be finite.")
    if whole and not bound.is_integer():
        raise Unfit(f"returned {bound:.10g}, which is not a whole number.", "not whole")
    slack, limit = ROUNDING * (1 + truth), tiers[tier]
    is_valid, is_tight = bound >= truth - slack, bound <= limit + slack
    if not (is_valid and is_tight):
        needed, small = show_apart(truth, bound)
        most, large = show_apart(limit, bound)
        invalid = f"returned {small}, which is not valid: {witness} {needed}."
        loose = f"returned {large}, which is too large: {tier} is {most}."
        require(
            Need(VALID, 1.0 if is_valid else bound / (truth or np.inf), invalid),
            Need(TIGHT, 1.0 if is_tight else limit / bound, loose),
            evidence=np.array([bound]),
        )
    return f"Its ratio to the least valid answer is {bound / truth:.2f}." if truth else ""


def draw_bound(
    answer: Any, *args: Any, truth: float, tiers: Mapping[str, float], **unused: Any
) -> None:
    from subject.plots.bounds import plot_tiers

    plot_tiers(float(answer), truth, tiers, f"Your bound at {args}")
