import numpy as np
import pytest
from scipy.stats import binom, norm

from regretkit.checks.calls import Seed, attempt
from regretkit.checks.chance import FALSE_FAILURE, Draws, Sample, straying

LEVELS = np.array([0.1, 0.5, 0.9])
NORMAL = Sample((Seed(0),), LEVELS, norm.ppf(LEVELS)[:, None] + [0, 5], repeats=400)


def judge(case, function):
    return case.judge(attempt(function, case.args, case.repeats))


def chance_of_straying(p, n, n_events):
    """For one of `n_events`, with each edge of the range found from the distance to it."""
    events = np.full(n_events, p)
    below, above = (straying(np.full(n_events, far), events, events, n)[0] for far in (-1.0, 2.0))
    fewest, most = round(n * (below - 1)), round(n * (2 - above))
    return binom.cdf([fewest - 1, fewest], n, p), binom.sf([most, most - 1], n, p)


@pytest.mark.parametrize("n", [1, 30, 400, 20_000])
@pytest.mark.parametrize("n_events", [1, 10, 1000])
def test_the_range_is_the_narrowest_that_keeps_the_promise(n, n_events):
    rare = np.geomspace(1e-12, 0.5, 20)
    for p in np.concatenate([rare, 1 - rare, np.linspace(0, 1, 21)]):
        for as_it_is, if_narrower in chance_of_straying(p, n, n_events):
            assert as_it_is <= FALSE_FAILURE / (2 * n_events) < if_narrower * 1.001


def test_draws_are_judged_by_distribution_and_not_by_trace():
    case = Draws((Seed(0),), [0.25, 0.75], noun="arm", repeats=1000)
    assert not judge(case, lambda rng: int(rng.random() < 0.75)).problem
    assert not judge(case, lambda rng: np.minimum(rng.integers(4), 1.0)).problem
    assert "of 1000 calls, but its probability is" in judge(case, lambda r: r.integers(2)).problem
    assert "from 0 to 1" in judge(case, lambda rng: 2).problem
    assert "`return` missing" in judge(case, lambda rng: None).problem


def test_one_impossible_draw_fails():
    case = Draws((), [0.5, 0.5, 0.0], repeats=1000)
    assert "chose option 2" in case.judge([0, 1] * 499 + [0, 2]).problem
    assert case.judge([0, 1]).problem == "did not answer every call."


def test_ties_may_be_broken_in_any_way():
    case = Draws((), [0, 0, 0], at_most=[1, 1, 0], repeats=100)
    assert not any(case.judge(draws).problem for draws in ([0] * 100, [1] * 100, [0, 1] * 50))
    assert case.judge([2] * 100).problem


def test_a_case_needs_repeats():
    with pytest.raises(ValueError, match="repeats"):
        Draws((), [1.0])


def test_a_sample_is_told_what_its_quantiles_should_be():
    assert not judge(NORMAL, lambda rng: rng.normal([0, 5])).problem
    verdict = judge(NORMAL, lambda rng: rng.normal([0, 50]))
    assert verdict.problem == (
        "has the wrong distribution at [1]: 90% of draws should be 6.282 or less, "
        "but 0% of your 400 were."
    )
    assert verdict.detail.startswith(
        "the 10%, 50%, 90% quantiles should be [3.72, 5, 6.28]; yours are [48."
    )


def test_a_sample_that_never_varies_is_told_so():
    verdict = judge(NORMAL, lambda rng: [rng.normal(), 5])
    assert verdict.problem == "returned 5 at [1] in all 400 calls, but it must be a random draw."


def test_a_sample_may_be_a_single_number():
    case = Sample((Seed(0),), LEVELS, LEVELS, repeats=400)
    assert not judge(case, lambda rng: rng.random()).problem
    assert "wrong distribution:" in judge(case, lambda rng: rng.random() ** 4).problem
