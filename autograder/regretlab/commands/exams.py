"""quiz and record."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import Unconfined, Why, require_files
from regretlab.commands.terminal import print_lines, progress
from regretlab.commands.waiting import waiting_lines
from regretlab.errors import RegretlabError
from regretlab.plurals import counted, some

if TYPE_CHECKING:
    from regretlab.lms.lists.marks import Marks
    from regretlab.quiz.folder import Written
    from regretlab.record.standing import Record
    from regretlab.sandbox import Confinement

Name = Annotated[str, typer.Argument(help="Such as quiz1 or midterm.")]


def quiz(
    name: Name,
    on: Annotated[
        list[str], typer.Option(metavar="ASSIGNMENT...", help="The homework that it asks about.")
    ],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    ask: Annotated[
        list[str] | None, typer.Option(metavar="TASK", help="A question or exercise to include.")
    ] = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Replace the papers that were written, and their key.")
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Write a supervised quiz on each student's own homework: papers, a key, and LMS banks."""
    from regretlab.course import Course
    from regretlab.quiz.folder import write_quiz

    course = Course.here()
    on = sorted(set(map(course.released, [*on, *(more or [])])))
    with progress(f"Writing {name}") as advance:
        confinement: Confinement = "none" if unconfined else "landlock"
        written = write_quiz(course, name, on, ask or [], redo, confinement, advance)
    print_lines(_about_papers(written))


def _about_papers(written: "Written") -> Iterator[str]:
    from regretlab.quiz.forms import in_order
    from regretlab.term.worked import still_open

    quiz, record, drawn = written.quiz, written.record, written.drawn
    named = [paper for paper in quiz.papers if paper.student]
    spares = counted(len(quiz.papers) - len(named), "spare")
    yield f"{quiz.name}: {counted(len(named), 'paper')} and {spares}."
    for at, task in enumerate(quiz.asked):
        yield f"  {at + 1}. {task}"
        if quiz.banks[at][0].code and (
            others := [p.student for p in named if not p.questions[at].is_own]
        ):
            yield f"     Other code in place of their own: {some(others)}."
    if drawn.kept:
        yield "The papers that were written are as they were. --redo draws them from today's work."
        for page, (_, paper) in enumerate(in_order(record, quiz), start=1):
            if paper.student in drawn.added:
                yield f"New: {paper.student}, on page {page}."
    for box, papers in (+drawn.mended).items():
        yield f"The key to box {box} has changed on {counted(papers, 'paper')}. Mark it again."
    for box, papers in drawn.reworded.items():
        yield f"Box {box} has an earlier wording on {counted(papers, 'paper')}, and keeps its key."
    if written.set_aside:
        yield f"What you typed stays with each paper. The old key is {written.set_aside.name}."
    yield from waiting_lines(w for w in record.standings(quiz.name).waiting if drawn.mended.total())
    if not named:
        yield "No student is known yet. Load the class with `regretlab roster`, and run this again."
    if open_ := [line for each in quiz.on for line in still_open(record, each)]:
        yield from ["The papers would help with homework that is still open:", *open_]
    yield f"Wrote quizzes/{quiz.name}/: papers.html, key.csv, moodle.xml and canvas.zip."


def record(
    name: Name,
    sheet: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A quiz's key, or any sheet of marks.")
    ] = None,
    out_of: Annotated[
        float | None, typer.Option(metavar="N", help="Full marks, unless that is known already.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column of marks, by its title.")] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take it out of the course, with all its marks.")
    ] = False,
    why: Why = "",
) -> None:
    """Bring in the marks of a quiz or an exam. They count in the totals under its name."""
    from regretlab.course import Course
    from regretlab.lms.lists.marks import read_marks
    from regretlab.record.opening import changing
    from regretlab.term import changes

    course = Course.here()
    require_files(sheet)
    if bool(sheet) == remove:
        raise RegretlabError("Give a sheet of marks, or --remove.")
    if out_of is not None and not 0 < out_of < 1e9:
        raise RegretlabError("--out-of must be a number above 0.")
    with changing(course) as change:
        before = change.record
        if sheet:
            marks = read_marks(before, name, sheet, out_of, column)
            changes.record_marks(change, name, marks.out_of, marks.given)
            why = why or f"From {sheet.name}."
        else:
            changes.remove_exam(change, name)
        for decision in change.decisions:
            decision.why = why
    if sheet:
        print_lines(_about_marks(name, marks, before, change.record))
    else:
        print(f"Removed {name}. `regretlab restore` lists the copy from before that.")


def _about_marks(name: str, marks: "Marks", before: "Record", after: "Record") -> Iterator[str]:
    def shown(own: set[float | None]) -> str:
        return " or ".join(sorted("excused" if mark is None else f"{mark:g}" for mark in own))

    given, exam = marks.given, before.exams.get(name)
    scores = [mark for mark in given.values() if mark is not None]
    spread = (
        f", from {min(scores):g} to {max(scores):g}, mean {fmean(scores):.3g}" if scores else ""
    )
    yield f"{name}: {counted(len(scores), 'mark')} out of {marks.out_of:g}{spread}."
    yield f"They are from the column {marks.column!r}."
    if exam and exam.recorded:
        had = {student: own for student in sorted(given) if (own := exam.marks(student))}
        moved = {student: own for student, own in had.items() if own != {given[student]}}
        new, same = len(given) - len(had), len(had) - len(moved)
        yield f"{new} new, {len(moved)} changed, {same} unchanged."
        yield from [f"It was out of {exam.out_of:g}."] * (exam.out_of != marks.out_of)
        yield from (f"  {s}: {shown(own)} -> {shown({given[s]})}" for s, own in moved.items())
    for label, students in {
        "Excused": [student for student, mark in given.items() if mark is None],
        "Excused by `extend`, so it does not count": [
            s for s in given if after[name].is_excused(s)
        ],
        "Blank, so the earlier mark stays": [s for s in marks.blank if exam and exam.marks(s)],
        "Passed over, as nobody in the class": marks.passed_over,
    }.items():
        yield from [f"{label}: {some(students)}."] if students else []
    if after.totals.weight(name, 1) is None:
        yield f"Note: {name} has no weight under [totals] in regretlab.toml, so it does not count."
    yield from waiting_lines(after.standings(name).waiting)
