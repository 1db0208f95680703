"""explain and mark."""

import shlex
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import Assignment, Why
from regretlab.commands.terminal import print_lines, printable
from regretlab.errors import RegretlabError

if TYPE_CHECKING:
    from regretlab.term.evidence import TaskEvidence

Student = Annotated[str, typer.Argument(help="Their id, login or address.")]


def explain(
    assignment: Assignment,
    student: Student,
    exercise: Annotated[str | None, typer.Argument(help="One task; all if left out.")] = None,
    script: Annotated[
        bool, typer.Option("--script", help="Print only the failing case, as a script to run.")
    ] = False,
) -> None:
    """Show why a student has their mark: the code, each test, and the failing case."""
    from regretlab.course import Course
    from regretlab.record.opening import read
    from regretlab.record.tasks import find_task
    from regretlab.term.evidence import Explainer, require_marks

    course = Course.here()
    assignment, record = course.released(assignment), read(course)
    standing = record.standing(assignment, student)
    chosen = find_task(record[assignment].tasks, assignment, exercise) if exercise else None
    evidence = Explainer(record, assignment).explain(standing)
    items = [item for item in evidence.tasks if chosen in (None, item.mark.task)]
    if script:
        require_marks(record, standing)
        print(_as_typed(_script(items, bool(chosen))), end="")
        return
    print_lines([f"{assignment}, {standing.who}: {standing.summary}.", *evidence.facts])
    for item in items:
        print("", *map(_as_typed, _describe(item)), sep="\n")
    for name, text in evidence.modules.items():
        print(_as_typed(f"\nTheir {name}:\n{_indented(text)}"))
    if not chosen and (short := [item.mark for item in items if item.mark.lost]):
        print_lines(
            ["", f"Points lost: {'; '.join(f'{m.task.name} {round(m.lost, 2):g}' for m in short)}."]
        )
    if runnable := [item.mark.task.name for item in items if item.script]:
        command = shlex.join(["regretlab", "explain", assignment, standing.student, runnable[0]])
        print_lines(["", f"To get a failing case as a script: {command} --script"])


def _script(items: list["TaskEvidence"], chosen: bool) -> str:
    if runnable := [item for item in items if item.script]:
        if not runnable[1:]:
            return runnable[0].script
        raise RegretlabError(f"Name one of: {', '.join(item.mark.task.name for item in runnable)}.")
    what = items[0].mark.task.name if chosen and items else "this work"
    raise RegretlabError(f"No failing call is stored for {what}. Leave out --script to see why.")


def _describe(item: "TaskEvidence") -> Iterator[str]:
    mark, exercise = item.mark, item.exercise
    yield f"{mark.task.name}: {mark.points}"
    yield from (f"  {remark}" for remark in item.remarks)
    yield f"  {'The code that was graded' if mark.task.is_code else 'The answer'}:"
    yield _indented(item.answer or "(none)")
    for piece in item.pieces:
        yield f"  {item.heading(piece)}:\n{_indented(piece.shown.text)}"
    if item.pictures or any(piece.shown.pictures for piece in item.pieces):
        yield "  The pictures are on the evidence page, which `regretlab report` links to."
    if exercise:
        yield from ["  Tests:"] if exercise.tests else []
        for test in exercise.tests:
            points = "public" if test.public else ""
            if test.max_score:
                points = f"{round(test.score or 0, 2):g}/{round(test.max_score, 2):g}"
            yield f"    {'passed' if test.passed else 'FAILED'}  {points:>9}  {test.title}"
        if exercise.score != exercise.max_score or not mark.task.is_code:
            yield f"  The student was told:\n{_indented(exercise.message)}"
        if exercise.call:
            yield f"  The failing case:\n{_indented(exercise.call)}"
    for line in mark.items:
        worth = "" if line.out_of is None else f" of {line.out_of:g}"
        points = f"worth {line.out_of:g}" if line.kind == "sought" else f"{line.points:g}{worth}"
        yield f"  {points}: {line.text}{line.instead and f' Partly: {line.instead}'}"
    if mark.given.comment:
        yield f"  Comment:\n{_indented(mark.given.comment)}"
    yield from (f"  Log: {line}" for line in item.history)


def _indented(text: str) -> str:
    return textwrap.indent(text.strip("\n"), "    ")


def _as_typed(text: str) -> str:
    return "\t".join(map(printable, text.replace("\r\n", "\n").split("\t")))


def mark(
    assignment: Assignment,
    student: Student,
    task: Annotated[str, typer.Argument(help="An exercise, or a written question.")],
    points: Annotated[str, typer.Argument(help='A number, or "auto" to take a manual mark away.')],
    comment: Annotated[str | None, typer.Option(help="For the student; Markdown.")] = None,
    why: Why = "",
    by: Annotated[str, typer.Option(help="For the log; your login if left out.")] = "",
) -> None:
    """Give a manual mark for any task, and log who gave it and why."""
    from regretlab.course import Course
    from regretlab.record.decisions import Marked
    from regretlab.record.opening import changing, named
    from regretlab.record.tasks import find_task
    from regretlab.term.evidence import require_marks

    course = Course.here()
    if (assignment := named(course, assignment)) not in course.assignments():
        raise RegretlabError(f"{assignment} is marked elsewhere. Use `regretlab record`.")
    try:
        given = None if points == "auto" else float(points.replace(",", "."))
    except ValueError:
        raise RegretlabError(f'{points!r} is not a mark. Give a number, or "auto".') from None
    judgement = Marked(points=given, by=by, why=why)
    if comment is not None:
        judgement.comment = comment
    with changing(course) as change:
        standing = change.record.standing(assignment, student)
        require_marks(change.record, standing)
        old = standing.mark(find_task(change.record[assignment].tasks, assignment, task))
        assert old
        change.decide(old.decision(judgement))
    standing = change.record.standing(assignment, student)
    scores = (
        old.found.auto if each is None else each
        for each in ((old.earlier or old.given).points, given)
    )
    moved = " -> ".join("unmarked" if each is None else f"{each:g}" for each in scores)
    names = ", ".join([standing.student, *standing.partners])
    print_lines([f"{names}: {task}: {moved}. {assignment}: {standing.summary}."])
    print_lines(filter(None, [standing.working]))
