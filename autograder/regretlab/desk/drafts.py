"""A rubric as the page shows it, and marks as drafts of its items."""

from typing import Any

from regretlab import markdown
from regretlab.pages.templating import number
from regretlab.record.decisions import Marked
from regretlab.record.marks import Mark
from regretlab.record.rubric import ROUNDING, Rubric

Json = dict[str, Any]


def rubric(shown: Rubric) -> Json:
    """`full` and `none` are the drafts for all of the items and for no marks."""
    whole = shown.whole
    warnings = [f"“{line}” is not read as an item." for line in shown.unread]
    if whole and abs(shown.sum(whole) - shown.most) >= ROUNDING:
        warnings.append(
            f"The items add up to {number(shown.sum(whole))}, not {number(shown.most)}."
        )
    return {
        "version": shown.version,
        "source": shown.source,
        "items": [
            {"html": markdown.render_line(item.text), "points": item.points, "parent": item.parent}
            for item in shown.items
        ],
        "notes": markdown.render(shown.notes),
        "warning": " ".join(warnings),
        "full": {"items": whole, "adjustment": None if whole else shown.most - shown.start},
        "none": {"items": [], "adjustment": 0.0 - shown.start},
    }


def draft(mark: Mark) -> Json:
    """A `loose` mark was given without the rubric, so choosing an item replaces it."""
    own, shown = mark.given, mark.earlier or mark.given
    # What was said of this answer comes before what was said of an earlier one.
    assigned = [id_ for id_ in own.assigned or shown.assigned if id_ in mark.found.loose]
    said = {"comment": own.comment or shown.comment, "assigned": assigned}
    return _draft(shown.stored, shown.points, mark.rubric) | said


def kept(mark: Mark) -> Json | None:
    """The draft that keeps the points that are shown, with its items if they still give those."""
    given, current = mark.earlier or mark.given, mark.rubric
    if (points := mark.found.auto if given.points is None else given.points) is None:
        return None
    points = current.within_range(points)
    same = given.stored if current.follow(given.stored).points == points else Marked()
    return {"points": points} | _draft(same, points, current)


def _draft(mark: Marked, points: float | None, current: Rubric) -> Json:
    if items := current.chosen(mark):
        return {"items": items, "adjustment": mark.adjustment or None, "loose": False}
    if mark.is_itemised and current.items:
        return {"items": [], "adjustment": mark.adjustment, "loose": not mark.adjustment}
    adjustment = None if points is None else round(points - current.start, 6)
    return {"items": [], "adjustment": adjustment, "loose": not (mark.offered and points)}
