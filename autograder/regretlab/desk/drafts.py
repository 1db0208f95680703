"""A rubric as the page shows it, and marks as drafts of its items."""

from typing import Any

from regretlab import markdown
from regretlab.pages.templating import number
from regretlab.record.decisions import Marked
from regretlab.record.marks import Given, Mark
from regretlab.record.rubric import Rubric

Json = dict[str, Any]


def rubric(shown: Rubric) -> Json:
    """`full` and `none` are the drafts for all of the marks and for none of them."""
    whole = shown.whole
    short = round(shown.most - shown.total(whole), 6)
    adds_up = not whole or abs(shown.sum(whole) - shown.most) < 0.01
    return {
        "version": shown.version,
        "source": shown.source,
        "items": [
            {"html": markdown.render_line(item.text), "points": item.points, "parent": item.parent}
            for item in shown.items
        ],
        "notes": markdown.render(shown.notes),
        "warning": ""
        if adds_up
        else f"The items add up to {number(shown.sum(whole))}, not {number(shown.most)}.",
        "full": {"items": whole, "adjustment": short if short or not whole else None},
        "none": {"items": [], "adjustment": -shown.total([])},
    }


def draft(given: Given, current: Rubric) -> Json:
    """A `loose` mark was given without the rubric, so choosing an item replaces it."""
    items, adjustment, last = [], None, given.last
    if last.items:
        items, adjustment = current.chosen(last), last.adjustment or None
    if given.points is not None and not items:
        adjustment = round(given.points - current.total([]), 6)
    loose = not items and not (last.offered and given.points)
    return {"items": items, "adjustment": adjustment, "comment": given.comment, "loose": loose}


def kept(mark: Mark, current: Rubric) -> Json | None:
    """The draft that keeps the points that are shown, with its items if they still give those."""
    given = mark.earlier or mark.given
    if (points := mark.found.auto if given.points is None else given.points) is None:
        return None
    points, same = min(max(points, 0.0), mark.task.points), draft(given, current)
    if not (same["items"] and current.decide(same["items"], same["adjustment"]).points == points):
        same = draft(Given(Marked(), points), current)
    return {"points": points} | {key: same[key] for key in ("items", "adjustment", "loose")}
