"""Marks and comments from the formgrader's boxes, as decisions about the answer that was shown."""

from typing import Annotated, Any

import msgspec

from regretlab.files import digest
from regretlab.record.decisions import Marked
from regretlab.record.marks import Mark
from regretlab.record.standing import Record, Standing
from regretlab.record.tasks import Overtaken, Refused


class _Typed(msgspec.Struct):
    manual_score: float | None = None
    extra_credit: Annotated[float, msgspec.Meta(ge=0, le=1e6)] | None = None
    manual_comment: str | None = None
    seen: str | None = None  # a script sends none


def work_of(record: Record, notebook: Any) -> Standing:
    """`notebook` is nbgrader's row for one that was submitted."""
    name, owner = notebook.assignment.name, notebook.student.id
    works = record.standings(name, [owner]).works
    return next((each for each in works if each.owner == owner), Standing(name, owner))


def boxes(standing: Standing, notebook: str) -> dict[str, dict[str, str]]:
    """By the id of each box on the page: a fingerprint of what it shows, and what it waits for."""
    found = {}
    for mark in (mark for mark in standing.marks if mark.task.notebook == notebook):
        given, waits = mark.given, [wait.detail for wait in mark.waits]
        if mark.earlier and mark.earlier.points is not None:
            waits.append(f"The earlier answer had {mark.earlier.points:g}.")
        score = mark.task, mark.found.auto, given.points, given.extra, given.last.items
        for box, shown, note in (
            (mark.task.cell, score, waits),
            (_comment_box(mark), given.comment, []),
        ):
            seen = digest([("", ascii([mark.found.answer, shown]).encode())])
            found[box] = {"seen": seen, "note": " ".join(note)}
    return found


def decisions(record: Record, notebook: Any, box: str, body: Any) -> list[Marked]:
    """What a save from this box decides: one thing or none. It is refused if the tab is stale."""
    try:
        typed = msgspec.convert(body, _Typed, strict=False)
    except msgspec.ValidationError:
        raise Refused("Give a number, which is not negative.") from None
    standing = work_of(record, notebook)
    if not (shown := boxes(standing, notebook.name).get(box)):
        raise Refused(f"This takes no mark now. The work is {standing.status}.")
    if typed.seen not in (None, shown["seen"]):
        raise Overtaken("The answer or its mark has changed since you opened it. Reload.")
    marks = [mark for mark in standing.marks if mark.task.notebook == notebook.name]
    mark = next(m for m in marks if box in (m.task.cell, _comment_box(m)))
    if box == mark.task.cell:
        judgement = _judgement(mark, typed)
    else:
        comment = typed.manual_comment or ""
        judgement = Marked() if comment == mark.given.comment else Marked(comment=comment)
    return [] if judgement == Marked() else [mark.decision(judgement)]


def _comment_box(mark: Mark) -> str:
    return f"{mark.task.commented or mark.task.name}-comment"


def _judgement(mark: Mark, typed: _Typed) -> Marked:
    """Only what has changed, so that the rubric's items stay with their points."""
    given, points, extra = mark.given, typed.manual_score, typed.extra_credit or 0.0
    judgement = Marked() if points == given.points else Marked(points=points)
    if extra != given.extra:
        judgement.extra = extra
    elif typed.seen and mark.waits and points is not None and points == given.points:
        # Our page sends an unchanged mark only for a button, such as Resolve.
        return mark.again(points)
    return judgement
