"""Judge a pair of bandits by how hard it is for one algorithm."""

from collections.abc import Callable
from typing import Any

from regretkit.arrays import Array
from regretkit.checks.verdict import Need, as_numbers, as_parts, require
from subject.checkers.rounding import in_unit_interval


def is_hard_pair(
    answer: Any,
    algorithm: Callable[[Array], Array],
    n_arms: int,
    gap: float,
    blind: float | None = None,
    explain: bool = False,
) -> str | None:
    """No arm does well in both bandits, and the algorithm is slow to tell them apart.

    `blind` is the divergence that can be had without a look at the algorithm, if that is too much.
    To `explain` a right answer takes another run of the algorithm.
    """
    means, rival = (
        in_unit_interval(as_numbers(part, (n_arms,), f" for {name}").astype(float), "mean", name)
        for part, name in zip(as_parts(answer, 2), ("the first bandit", "the rival"), strict=True)
    )
    pulls, gaps, rival_gaps = algorithm(means), means.max() - means, rival.max() - rival
    divergence = float(pulls @ (means - rival) ** 2 / 2)
    allowed = float(2 * pulls.sum() * gap**2 / (n_arms - 1))
    require(
        Need.at_least("the least sum of an arm's two gaps", float((gaps + rival_gaps).min()), gap),
        Need.at_most("the divergence", divergence, allowed, start=blind),
    )
    if not explain:
        return None
    return (
        f"With {n_arms} arms, a gap of {gap:g} and {pulls.sum():.0f} rounds, the divergence is "
        f"{divergence:.3g}, and {allowed:.3g} is allowed. The algorithm's two regrets are "
        f"{pulls @ gaps:.3g} and {algorithm(rival) @ rival_gaps:.3g}."
    )
