"""Lay out the pages' charts in SVG coordinates. templates/charts.html draws them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from regretlab.result.record import Curve

LEFT, RIGHT, TOP, BOTTOM = 64, 616, 12, 232
_FARTHEST = 1e100  # a curve that diverged is drawn at this height, where arithmetic still works


@dataclass
class Axis:
    """Maps values from `low` to `high` onto positions from `start` to `end`."""

    label: str
    low: float
    high: float
    step: float
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        count = math.floor((self.high - self.low) / self.step + 1e-9)
        values = (self.low + index * self.step for index in range(count + 1))
        return [(self.at(value), f"{round(value, 9):,g}") for value in values]


@dataclass
class Lines:
    """`yours` and `reference` are the points of two polylines."""

    x: Axis
    y: Axis
    yours: str
    reference: str


@dataclass
class Histogram:
    """Each bar is (from, to, count)."""

    x: Axis
    y: Axis
    bars: list[tuple[float, float, int]]


@dataclass
class Scatter:
    """Each dot is (x, y, how many are there)."""

    x: Axis
    y: Axis
    dots: list[tuple[float, float, int]]


def scatter(percents: Sequence[tuple[float, float]]) -> Scatter:
    """Homework across and a quiz up, each to the nearest 2%."""
    counts = Counter((min(2 * round(x / 2), 100), 2 * round(y / 2)) for x, y in percents)
    x, y = Axis("homework, %", 0, 100, 20, LEFT, RIGHT), Axis("quiz, %", 0, 100, 20, BOTTOM, TOP)
    return Scatter(x, y, [(*place, count) for place, count in sorted(counts.items())])


def lines(curve: Curve) -> Lines:
    yours, reference = (
        [min(max(value, -_FARTHEST), _FARTHEST) for value in values]
        for values in (curve.yours, curve.reference)
    )
    last = max(curve.x, default=1)
    x = Axis(curve.x_label, 0, last, max(_round_step(last / 6), 1), LEFT, RIGHT)
    y = _upright(curve.y_label, [*yours, *reference], finest=0.001)

    def points(values: list[float]) -> str:
        return " ".join(f"{x.at(t)},{y.at(v)}" for t, v in zip(curve.x, values, strict=True))

    return Lines(x, y, points(yours), points(reference))


def histogram(marks: Sequence[float], out_of: float) -> Histogram:
    """A bar holds marks from its left edge up to its right; the last holds its right edge too."""
    highest = max([out_of, *marks]) or 1  # extra credit can pass the maximum
    width = _round_step(highest / 20)
    last = math.ceil(highest / width - 1e-9) - 1
    counts = Counter(min(math.floor(mark / width + 1e-9), last) for mark in marks)
    x = Axis("mark", 0, (last + 1) * width, width * (2 if last > 10 else 1), LEFT, RIGHT)
    bars = [(index * width, (index + 1) * width, counts[index]) for index in sorted(counts)]
    return Histogram(x, _upright("students", list(counts.values()), finest=1), bars)


def _upright(label: str, values: Sequence[float], finest: float) -> Axis:
    """A vertical axis that takes in 0 and every value, and ends on a tick."""
    low, high = min([0, *values]), max([0, *values])
    step = _round_step(max((high - low) / 5, finest)) if high > low else 1
    bottom, top = math.floor(low / step), math.ceil(high / step)
    return Axis(label, bottom * step, max(top, bottom + 1) * step, step, BOTTOM, TOP)


def _round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, or their tenths, that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
