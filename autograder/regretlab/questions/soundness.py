"""Whether a theorem's draws are good enough to test proofs of it."""

from collections.abc import Collection, Iterator

import numpy as np

from regretkit.theory.theorem import Claim
from regretkit.theory.trials import Lab, Trials

_LEAST_VALID = 0.15  # of the draws
_LEAST_REFUTING = 15  # draws, so that no seed lets a leap through


def weak_spots(lab: Lab) -> Iterator[str]:
    goal, facts, trials = lab.theorem.goal, list(lab.theorem.facts), Trials(lab)
    for given in (*([name] for name in facts), facts):
        valid = np.concatenate([draws.floats(given)[1] for draws in lab.draws])
        if valid.mean() < _LEAST_VALID:
            yield (
                f"Only {valid.mean():.0%} of the draws can be made to satisfy {', '.join(given)}. "
                "A recipe must keep each symbol in its range, and the facts above it true."
            )
            return
    for tier, _ in lab.theorem.tiers:
        if not trials.holds(tier, facts):
            told = trials.counterexample(tier, facts).told("the left side", "the right")
            yield f"The goal is false, given all the facts. {told}"
            return
    for name in facts:
        if (count := _refuting(lab, goal, set(facts) - {name})) < _LEAST_REFUTING:
            yield (
                f"Without {name}, the goal fails in only {count} draws, so a proof could skip it. "
                "Drop that fact, or make the symbols more general."
            )


def _refuting(lab: Lab, claim: Claim, given: Collection[str]) -> int:
    drawn = (draws.floats(given) for draws in lab.draws)
    return sum(int((valid & (values.excess(*claim) > 1e-6)).sum()) for values, valid in drawn)
