from random import Random

import numpy as np

from regretkit.arrays import Array

_TENTHS = [n / 10 for n in range(1, 10)]


def four_rounds(rng: Random) -> str:
    return f"""
    means = np.array({rng.sample(_TENTHS, 3)})
    actions = np.array({rng.sample([0, 1, 2, rng.randrange(3)], 4)})
    cumulative_regret(means, actions)[2]
    """


def running_lead(means: Array, actions: Array) -> Array:
    leads = means - means.min()
    return np.cumsum(2 * leads[actions])


QUIZ = {
    "cumulative_regret": (four_rounds, running_lead),
}
