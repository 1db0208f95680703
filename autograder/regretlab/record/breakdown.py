"""Where each point of a person's mark came from or went, in lines that add up to it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from regretlab.record.decisions import Marked
from regretlab.record.rubric import ROUNDING, Rubric


class Line(NamedTuple):
    """An item that was only `sought` has no verdict, as the mark was given by points alone."""

    text: str  # Markdown
    points: float
    kind: Literal["earned", "partial", "missed", "deducted", "sought", "other"] = "other"
    out_of: float | None = None
    instead: str = ""  # the partial credit that was given


def itemised(rubric: Rubric, mark: Marked, points: float) -> Iterator[Line]:
    """For a mark that agrees with the rubric."""
    chosen = rubric.chosen(mark)
    given = {rubric.family(n): rubric.items[n] for n in chosen}
    if rubric.start:
        yield Line("Full marks, before any deduction", rubric.start)
    for place, item in enumerate(rubric.items):
        got = given.get(place)
        if place not in rubric.whole:
            if got:
                yield Line(got.text, got.points, "deducted" if got.points < 0 else "other")
        elif not got:
            yield Line(item.text, 0.0, "missed", item.points)
        elif got is item:
            yield Line(item.text, item.points, "earned", item.points)
        else:
            yield Line(item.text, got.points, "partial", item.points, got.text)
    unreached = rubric.most - rubric.sum(rubric.whole)
    if unreached >= ROUNDING:
        yield Line("Points that no item of the rubric gives", 0.0, "other", round(unreached, 6))
    total = rubric.total(chosen)
    yield from _limit(rubric, total - rubric.sum(chosen))
    yield from _unless_zero("The marker's adjustment", mark.adjustment)
    yield from _limit(rubric, points - total - mark.adjustment)


def as_applied(mark: Marked, points: float) -> Iterator[Line]:
    """For a mark that stands though its rubric is gone: only what the mark itself holds."""
    for item in mark.items:
        yield Line(item.text, item.points, "deducted" if item.points < 0 else "earned")
    yield from _unless_zero("The marker's adjustment", mark.adjustment)
    rest = points - mark.adjustment - sum(item.points for item in mark.items)
    yield from _unless_zero("The rest, by the rubric as it was then", rest)


def as_a_whole(rubric: Rubric, points: float) -> Iterator[Line]:
    yield Line("The marker's points for the answer as a whole", points, "other", rubric.most)
    if points < rubric.most:
        for item in (rubric.items[n] for n in rubric.whole):
            yield Line(item.text, 0.0, "sought", item.points)


def _limit(rubric: Rubric, change: float) -> Iterator[Line]:
    bound = "go below 0" if change > 0 else f"go above {rubric.most:g}"
    return _unless_zero("Rounding" if abs(change) < ROUNDING else f"A mark cannot {bound}", change)


def _unless_zero(text: str, points: float) -> Iterator[Line]:
    if round(points, 6):
        yield Line(text, round(points, 6))
