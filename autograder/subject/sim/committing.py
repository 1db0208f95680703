"""Bandit algorithms whose expected pulls can be computed, so that no simulation is needed."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regretkit.arrays import Array

_GRID = np.linspace(-7, 7, 57)  # in standard deviations. A finer one changes no chance by 1e-9


@dataclass
class ExploreThenCommit:
    """Pulls each arm `trials` times, and then one arm `commit` times more.

    That arm is the one whose trials went "best", or "worst", or the "next" after the best. It
    also pulls arm a `habit[a]` times whatever it sees, and learns nothing from those pulls.
    """

    trials: int
    commit: int
    pick: Literal["best", "worst", "next"]
    habit: list[int]

    def __call__(self, means: ArrayLike) -> Array:
        """The expected pulls of each arm, if rewards are Gaussian with variance 1."""
        centres = np.asarray(means, dtype=float) * math.sqrt(self.trials)
        if centres.shape != (len(self.habit),) or not np.isfinite(centres).all():
            raise ValueError(f"The algorithm needs {len(self.habit)} finite means, one an arm.")
        chances = _chances_of_winning(-centres if self.pick == "worst" else centres)
        chances = np.roll(chances, 1) if self.pick == "next" else chances
        return self.trials + self.commit * chances + np.array(self.habit)

    def __deepcopy__(self, memo: object) -> "ExploreThenCommit":
        """Each call of an answer gets a copy, and the general way costs as much as a run."""
        return replace(self, habit=list(self.habit))


def _chances_of_winning(centres: Array) -> Array:
    """For independent Gaussians of variance 1, the chance that each is the largest."""
    # numpy has no erfc, so it is called entry by entry, once for all the arms that share a centre.
    levels = np.array(sorted(set(centres.tolist())))
    offsets, level_of = _GRID + (levels[-1] - levels)[:, None], levels.searchsorted(centres)
    tails = map(math.erfc, (-offsets / math.sqrt(2)).ravel().tolist())
    below = np.fromiter(tails, float).reshape(offsets.shape) / 2
    chances = (np.exp(-(offsets**2) / 2) * below[level_of].prod(axis=0) / below).sum(axis=1)
    return chances[level_of] / chances[level_of].sum()
