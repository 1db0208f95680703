"""The short cut for a right outcome accepts nothing that the full comparison would refuse."""

import itertools

import numpy as np
import pytest

from regretkit.checks.calls import plain
from regretkit.checks.cases import Choice, Value

NUMBERS = [-1, 0, 1, 2, 3, True, 1.0, 1.5, np.nan, np.inf, 2**63 - 1]
ARRAYS = [np.array(pair) for pair in itertools.product(NUMBERS, repeat=2)]
OTHERS = [None, "1", [], [1], np.array(1), np.array([1]), np.array([[1, 2]]), [1, 2, 3]]
PAIRS = [[first, second] for first in (1, 2, np.nan, None) for second in ARRAYS[20:40] + NUMBERS]


@pytest.mark.parametrize(
    "case",
    [
        Value((), 1),
        Value((), np.inf),
        Value((), [1, 2]),
        Value((), (1, 2.0)),
        Value((), (1.0, [1, 2])),
        Choice((), [0, 1, 1]),
        Choice((), [[0, 1, 1], [1, 0, 1]]),
    ],
)
def test_the_verdict_is_the_same_without_it(case, monkeypatch):
    outcomes = plain(NUMBERS + ARRAYS + OTHERS + PAIRS)
    assert any(map(case._plainly_right, outcomes))
    problems = [case.judge(outcome).problem for outcome in outcomes]
    monkeypatch.setattr(case, "_plainly_right", lambda outcome: False)
    assert problems == [case.judge(outcome).problem for outcome in outcomes]
