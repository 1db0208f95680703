"""Forgive rounding in what a student built, and then remove it, so that it decides nothing."""

from collections.abc import Callable

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.verdict import Need, at_entry, first_index, require

ROUNDING = 1e-9
# What is left of an answer by a flaw that is no part of its idea, such as a tie.
SMALL_FLAW = 0.7
# Takes a need that is not met. A checker that goes on to judge the idea passes a list's `append`.
Note = Callable[[Need], object]
_WIDEST = 10


def in_unit_interval(table: Array, noun: str, name: str, note: Note = require) -> Array:
    """The table clipped to [0, 1], if it is outside by no more than rounding."""
    if not np.count_nonzero((table < 0) | (table > 1)):
        return table
    outside = (table < -ROUNDING) | (table > 1 + ROUNDING)
    if not outside.any():
        return table.clip(0, 1)
    index, width = first_index(outside), table.max(initial=1) - table.min(initial=0)
    problem = f"has the {noun} {table[index]:.10g}{at_entry(index)} of {name}, outside [0, 1]."
    is_near = width < _WIDEST
    need = Need(f"some {noun} is outside [0, 1]", 1 / width if is_near else 0.0, problem)
    (note if is_near else require)(need)
    return table
