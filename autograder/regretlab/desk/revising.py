"""Change a rubric at the desk."""

from msgspec.structs import replace

from regretlab.desk import drafts
from regretlab.desk.classes import Class
from regretlab.desk.drafts import Json
from regretlab.desk.requests import Request
from regretlab.record.decisions import Marked
from regretlab.record.marks import Mark
from regretlab.record.opening import changing
from regretlab.record.rubric import Rubric
from regretlab.record.tasks import Overtaken, Task
from regretlab.record.writing import Change


class Revise(Request):
    """Replace the rubric whose version is `rubric`. Without `apply`, only show the effect."""

    rubric: str
    source: str
    apply: bool = False


def revise(group: Class, request: Revise) -> Json:
    """Change a rubric, and with it every mark that was made from its items."""
    with changing(group.record.course) as change:
        task = group.task(request.task)
        marks = group.marks(task)
        old = rubric_as_seen(change, request, task, request.rubric)
        new = Rubric.parse(request.source.strip("\n"), task.points)
        judgements = revalued(new, marks)
        if request.apply and new != old:
            change.record[request.assignment].scheme.rewrite(task, new.source)
        if request.apply:
            change.touch(request.assignment)
            change.backup = f"changing the rubric of {task.name}" if judgements else ""
            for owner, judgement in judgements.items():
                signed = replace(judgement, by=request.marker, why="The rubric changed.")
                # Nobody has looked at the answer, so a doubt about the tests' score stays.
                auto = marks[owner].given.last.auto
                change.decide(replace(marks[owner].decision(signed), auto=auto))
    moves: dict[tuple[float, float], list[str]] = {}
    for owner, judgement in judgements.items():
        move = marks[owner].given.points or 0.0, judgement.points or 0.0
        if move[0] != move[1]:
            moves.setdefault(move, []).append(group.who(owner))
    return {
        "rubric": drafts.rubric(new),
        "moves": [{"from": a, "to": b, "who": who} for (a, b), who in sorted(moves.items())],
    }


def rubric_as_seen(change: Change, request: Request, task: Task, version: str) -> Rubric:
    rubric = change.record[request.assignment].scheme.rubric(task)
    if rubric.version != version:
        raise Overtaken("The rubric has changed since you saw it.")
    return rubric


def revalued(rubric: Rubric, marks: dict[str, Mark]) -> dict[str, Marked]:
    """The new judgement for each mark whose items are no longer as the rubric has them."""
    changed = {}
    for owner, mark in marks.items():
        if (old := mark.given.last).items and rubric.items:
            new = rubric.redecide(old)
            if (new.items, new.points) != (old.items, old.points):
                changed[owner] = new
    return changed
