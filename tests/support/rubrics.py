"""Marks that are made of a rubric's items, and edits of the rubric."""

from msgspec.structs import replace

from regretlab.desk import drafts, revising
from regretlab.desk.marking import Desk
from regretlab.desk.requests import Request
from regretlab.desk.revising import Revise
from regretlab.record.opening import changing, read
from regretlab.record.tasks import find_task

QUESTION = "why_centre"
PLACE = {"assignment": "tiny", "task": QUESTION}


def write_rubric(course, source):
    (course.solutions / "marking" / "tiny.md").write_text(f"## {QUESTION}\n\n{source}\n")


def rubric_now(course):
    assignment = read(course)["tiny"]
    return assignment.scheme.rubric(find_task(assignment.tasks, "tiny", QUESTION))


def give(course, student, items, adjustment=None, version=None, by="Sam", **details):
    """As a save at the desk does. `items` are places in today's rubric."""
    with changing(course) as change:
        task = find_task(change.record["tiny"].tasks, "tiny", QUESTION)
        mark = change.record.standing("tiny", student).mark(task)
        seen = version or mark.rubric.version
        rubric = revising.rubric_as_seen(change, Request(**PLACE), task, seen)
        change.decide(mark.decision(replace(rubric.decide(items, adjustment), by=by, **details)))


def full(course):
    """The draft of the key F."""
    return drafts.rubric(rubric_now(course))["full"]


def edit(course, source, reworded=None, version=None, apply=True):
    """At the desk. `reworded` has the new texts by the old; any other item is deleted."""
    desk, version = Desk(course), version or rubric_now(course).version
    request = Revise(**PLACE, marker="Editor", rubric=version, source=source)
    reply = desk.revise(request)
    keys = {line["text"]: line["key"] for line in reply["lines"]}
    became = {old["key"]: keys.get((reworded or {}).get(old["text"]), "") for old in reply["gone"]}
    return desk.revise(replace(request, became=became, apply=apply))
