"""due and accept."""

from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import Assignment, Why
from regretlab.commands.terminal import print_lines, print_table
from regretlab.commands.waiting import final_marks, moved_lines, waiting_lines
from regretlab.errors import RegretlabError, nearest
from regretlab.plurals import counted, some

if TYPE_CHECKING:
    from regretlab.record.standing import Record, Standing
    from regretlab.record.versions import Version
    from regretlab.record.writing import Change

_RESULTS_SHOWN = 10


def due(
    assignment: Assignment,
    time: Annotated[
        list[str], typer.Argument(help="Such as 2027-02-01 23:59, in the course's zone.")
    ],
    why: Why = "",
) -> None:
    """Set an assignment's due date."""
    from regretlab import times
    from regretlab.course import Course
    from regretlab.record.decisions import Due
    from regretlab.record.opening import changing

    course = Course.here()
    assignment, zone = course.assignment(assignment), course.zone
    deadline = times.read_deadline(" ".join(time), zone)
    with changing(course) as change:
        before, marks = change.record[assignment].due, final_marks(change.record, [assignment])
        change.decide(Due(assignment=assignment, time=deadline, why=why))
    both = dict.fromkeys([times.shown(deadline, zone), times.shown(deadline, times.UTC)])
    print(f"{assignment} is due on {times.local(deadline, zone):%A}, {', which is '.join(both)}.")
    if before not in (None, deadline):
        print(f"It was {times.shown(before or deadline, zone)}.")
    print_lines(moved_lines(marks, change.record))
    if not course.term_rules.timezone:
        print(
            "The course's zone is UTC. To change that, set timezone under [term] in regretlab.toml."
        )


def accept(
    assignment: Assignment,
    student: Annotated[str | None, typer.Argument(help="Their id, login or address.")] = None,
    version: Annotated[int | None, typer.Argument(help="The one that is to count.")] = None,
    time: Annotated[str | None, typer.Option(help="When the work was handed in.")] = None,
    waiting: Annotated[
        str | None, typer.Option(metavar="REASON", help="Settle it, for the student or for all.")
    ] = None,
    as_: Annotated[str | None, typer.Option("--as", metavar="CHOICE", help="How.")] = None,
    why: Why = "",
) -> None:
    """List a student's versions, say which counts, or settle what waits."""
    from regretlab.course import Course
    from regretlab.record import settling
    from regretlab.record.opening import changing, named, read
    from regretlab.times import read_time

    course = Course.here()
    assignment = named(course, assignment)
    if not (student or waiting) or (as_ and not waiting) or (waiting and (time or version)):
        raise RegretlabError(
            "Give a student, or --waiting REASON. `regretlab overview` lists those."
        )
    if student and not (waiting or time or version is not None):
        _list(record := read(course), record.standing(assignment, student))
        return
    with changing(course) as change:
        change.touch_work(assignment, [student] if student else None)
        if waiting:
            students = _settle(change, assignment, student, waiting, as_)
        else:
            standing = change.record.standing(assignment, str(student))
            chosen, students = _chosen(standing, version), [standing.student, *standing.partners]
            if version:
                settling.accept(change, standing, chosen)
            if time:
                corrected = read_time(time, course.zone)
                settling.retime(change, assignment, chosen, corrected, overrules_lms=True)
        for decision in change.decisions:
            decision.why = why or decision.why
    found = change.record.standings(assignment, students)
    if len(students) > _RESULTS_SHOWN:
        print_lines([f"Settled for {counted(len(students), 'student')}: {some(students)}."])
    for each in found.each_of(sorted(students)) if len(students) <= _RESULTS_SHOWN else ():
        print_lines([f"{each.student}: {assignment}: {each.summary}. {each.working}".rstrip()])
    print_lines(waiting_lines(found.waiting))


def _settle(
    change: "Change", assignment: str, student: str | None, word: str, choice: str | None
) -> list[str]:
    from regretlab.record.settling import settle_all
    from regretlab.record.waits import Reason

    if word not in list(Reason):
        guess = nearest(word, map(str, Reason)) or " `regretlab overview` lists those that wait."
        raise RegretlabError(f"There is no reason {word!r}.{guess}")
    only = [change.record.standing(assignment, student).student] if student else []
    return settle_all(change, assignment, Reason(word), choice, only)


def _chosen(standing: "Standing", number: int | None) -> "Version":
    versions = standing.work.versions
    if number is None and standing.version:
        return standing.version
    if not (number and 0 < number <= len(versions)):
        raise RegretlabError(
            f"{standing.student} has {counted(len(versions), 'version')} of {standing.assignment}. "
            f"`regretlab accept {standing.assignment} STUDENT` lists them."
        )
    return versions[number - 1]


def _list(record: "Record", standing: "Standing") -> None:
    assignment, rows = record[standing.assignment], []
    for number, version in enumerate(standing.work.versions, start=1):
        time, outcome = assignment.time_of(version), assignment.outcome(version)
        tests = f"{sum(each.auto or 0 for each in outcome.tasks.values()):g}" if outcome else "-"
        withdrawn = version.number in assignment.shelf(version.owner).withdrawn
        rows.append(
            [
                str(number),
                record.shown(time) if time else "late" if version.late else "-",
                *(version.owner, version.source),
                outcome.status if outcome and outcome.status != "graded" else tests,
                some(
                    [
                        name
                        for name in version.files
                        if not name.endswith(("stamp.txt", "secret.txt"))
                    ]
                ),
                "counts" if version == standing.version else "withdrawn" if withdrawn else "",
            ]
        )
    print_lines([f"{standing.assignment}, {standing.who}: {standing.summary}."])
    if rows:
        print_table(["version", "handed in", "by", "through", "tests", "files", ""], rows)
    print_lines(waiting_lines(record.standings(standing.assignment, [standing.student]).waiting))
