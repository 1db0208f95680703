import numpy as np

from regretlab.suite import hidden, public
from suites.ps8_lower_bounds.inputs import against, decisive, lopsided, not_blind


@public
def test_even_handed():
    """Algorithms that treat all arms alike, with gaps from 0.001 to 0.5."""
    yield against(4, 0.05, "best", 50, 200, explain=True)  # check() shows only the first remark
    yield against(2, 0.5, "best", 3, 10)
    yield against(40, 0.001, "best", 100, 0)
    yield against(3, 0.5, "best", 5, 0)


@public
def test_with_favourites():
    """Algorithms with favourite arms, and one that soon settles on the best."""
    # In this order, one algorithm favours every arm but the first and the last.
    yield from not_blind(np.random.default_rng(0), order=[0, 11, *range(1, 11)])


@public
def test_perverse():
    """Algorithms that settle on the worst arm, or on the one after the best."""
    yield decisive(5, 0.001, "worst")
    yield decisive(8, 0.2, "next")


@hidden(weight=2)
def test_sensible(rng):
    """Algorithms that lean towards the best arm, and may have favourites."""
    yield from not_blind(rng)


@hidden
def test_contrary(rng):
    """Also algorithms that shun the best arm, or whose favourite depends on the means."""
    for pick, gap in (("worst", 0.001), ("next", rng.uniform(0.02, 0.2))):
        yield decisive(int(rng.integers(5, 25)), gap, pick)
    yield from not_blind(rng)


@hidden
def test_no_slack(rng):
    """Also algorithms that pull all arms equally, and the ends of each range."""
    yield against(2, 0.5, "best", int(rng.integers(2, 9)), 20)
    yield against(int(rng.integers(3, 9)), 0.5, "best", 4, 0)
    yield against(40, 0.001, "best", int(rng.integers(10, 1000)), 0)
    yield lopsided(range(1, 11), 0.5)
    yield from not_blind(rng)
