"""roster, groups, extend, overview, solutions and new-term."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import AnyAssignment, Assignment, Timezone, Why, require_files
from regretlab.commands.terminal import print_lines, print_table
from regretlab.commands.waiting import final_marks, moved_lines, waiting_lines
from regretlab.errors import RegretlabError
from regretlab.plurals import counted, some

if TYPE_CHECKING:
    from regretlab.record.standing import Record

Student = Annotated[str | None, typer.Argument(help="Their id, login or address.")]


def roster(
    sheet: Annotated[
        Path | None, typer.Argument(help="Canvas's gradebook, Moodle's worksheet, or a list.")
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="ID", help="One who joins.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="One who drops.")] = None,
    merge: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OTHER MAIN", help="Two ids of one student.")
    ] = None,
    split: Annotated[str | None, typer.Option(metavar="OTHER", help="Undo a --merge.")] = None,
) -> None:
    """Load the class from a sheet, change it, or list it."""
    from regretlab.course import Course
    from regretlab.lms.lists.roster import read_roster
    from regretlab.record.opening import changing, read
    from regretlab.term import changes

    course, lines, notes = Course.here(), list[str](), list[str]()
    require_files(sheet)
    if (chosen := sum(map(bool, (sheet, add, drop, merge, split)))) > 1:
        raise RegretlabError("Give only one of a sheet, --add, --drop, --merge and --split.")
    if not chosen:
        _list(read(course))
        return
    with changing(course) as change:
        names = [*change.record.assignments, *change.record.exams]
        marks = final_marks(change.record, names if merge or split else [])
        if sheet:
            listed, excused = read_roster(change.record, sheet, notes)
            joined, dropped = changes.enrol(change, listed)
            change.decide(*excused)
            lines.append(f"The roster has {counted(len(listed), 'student')}.")
            lines += [f"Joined: {some(joined)}"] if joined else []
            lines += [f"Dropped, with their work kept: {some(dropped)}"] if dropped else []
        lines += [f"Added {changes.add(change, name)}." for name in add or []]
        lines += [f"Dropped {changes.drop(change, n)}; their work is kept." for n in drop or []]
        if merge:
            lines.append(f"{merge[0]} is now another id of {changes.merge(change, *merge)}.")
        if split:
            changes.split(change, split)
            lines.append(f"{split} is a student of their own.")
    lines += moved_lines(marks, change.record)
    people = read(course).people
    if sheet and (strangers := list(filter(people.is_stranger, people.students))):
        lines.append(f"Known here but not in the sheet; --merge or --drop them: {some(strangers)}")
    print_lines([*lines, *(f"Note: {note}" for note in notes)])


def _list(record: "Record") -> None:
    people, ids = record.people, record.by_student(sorted(record.people.ids))
    print_table(
        ["id", "name", "email", "other ids", ""],
        (
            [
                *(id_, student.name, student.email),
                ", ".join(other for other in ids.get(id_, ()) if other != id_),
                "dropped" if id_ in people.dropped else "",
            ]
            for id_, student in sorted(people.students.items())
        ),
    )


def groups(
    assignment: Assignment,
    sheet: Annotated[
        Path | None, typer.Argument(metavar="[CSV]", help="With the columns student and group.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Everyone works alone again.")] = False,
) -> None:
    """Say who works together, so that one submission's mark and feedback reach them all."""
    from regretlab.course import Course
    from regretlab.lms.lists.groups import read_groups
    from regretlab.record.decisions import Grouped
    from regretlab.record.opening import changing, standings

    course, notes = Course.here(), list[str]()
    assignment = course.assignment(assignment)
    require_files(sheet)
    moved: list[str] = []
    if sheet or clear:
        with changing(course) as change:
            listed = read_groups(change.record, assignment, sheet, notes) if sheet else {}
            marks = final_marks(change.record, [assignment])
            apart = set(change.record[assignment].groups).difference(listed) if listed else ()
            notes += (
                [f"The list replaces the last, so these now work alone: {some(apart)}."]
                if apart
                else []
            )
            change.decide(Grouped(assignment=assignment, groups=listed))
            change.backup = f"groups {assignment}"
        moved = list(moved_lines(marks, change.record))
    found = standings(course, assignment)
    teams = {
        ", ".join(sorted([each.student, *each.partners])): each.owner
        for each in found.students.values()
        if each.partners
    }
    print(f"{assignment}: {counted(len(teams), 'group')}.")
    print_lines(
        f"{team}: " + (f"the work in submitted/{owner}" if owner else "nothing handed in")
        for team, owner in teams.items()
    )
    print_lines(f"Note: {note}" for note in notes)
    print_lines(moved)
    print_lines(waiting_lines(each for each in found.waiting if each.reason == "different-work"))


def extend(
    assignment: Assignment,
    student: Student = None,
    days: Annotated[float | None, typer.Option(help="After the due date; 0 takes it back.")] = None,
    until: Annotated[str | None, typer.Option(help="Such as 2026-03-09 17:00.")] = None,
    excuse: Annotated[bool, typer.Option("--excuse", help="Leave it out of their total.")] = False,
    csv: Annotated[
        Path | None, typer.Option(help="For many: student, and days, until or excused.")
    ] = None,
    timezone: Timezone = None,
    why: Why = "",
) -> None:
    """Give a student longer, or excuse them. It works before they have handed anything in."""
    from regretlab.course import Course
    from regretlab.lms.lists.dates import read_extensions
    from regretlab.record.opening import changing, named
    from regretlab.term import changes
    from regretlab.times import read_deadline, time_zone

    course, notes = Course.here(), list[str]()
    assignment = named(course, assignment)
    require_files(csv)
    if bool(student) == bool(csv) or (csv and (days is not None or until or excuse)):
        raise RegretlabError("Give a student with --days, --until or --excuse, or else a --csv.")
    zone = time_zone(timezone) if timezone else course.zone
    with changing(course) as change:
        if csv:
            given = read_extensions(change.record, assignment, csv, zone, notes)
            change.backup = f"extend {assignment}"
        else:
            deadline = read_deadline(until, zone) if until else None
            given = [changes.extension(change.record, assignment, days, deadline, excuse)]
            given[0].student = change.record.people.expect(str(student), notes)
        marks = final_marks(change.record, [assignment], [each.student for each in given])
        for extension in given:
            changes.require_longer(change.record, extension)
            extension.why = why
            change.decide(extension)
    record = change.record
    found = record.standings(assignment, [each.student for each in given])
    if not found.due and assignment not in record.exams:
        notes.append(f"{assignment} has no due date yet, so nobody is late.")
    for id_, excused in ((each.student, each.excused) for each in given):
        due, working = record[assignment].due_for(id_), found.of(id_).working
        state = f"is due at {record.shown(due)}" if due else "is extended"
        if excused or assignment in record.exams:
            state = "is excused" if found.of(id_).excused or excused else "counts"
        print_lines([f"{id_}: {assignment} {state}. {working}".rstrip()])
    print_lines(moved_lines(marks, record))
    print_lines(f"Note: {note}" for note in notes)


def overview(assignment: AnyAssignment = None) -> None:
    """Show how far each assignment has come, what waits, and the next step."""
    from regretlab.course import Course
    from regretlab.record.opening import named, read
    from regretlab.term.overview import outdated_in_exchange
    from regretlab.term.overview import overview as read_overview
    from regretlab.times import local

    course, counts = Course.here(), ("submitted", "missing", "graded", "waiting", "returned")
    record = read(course)
    found = read_overview(record, named(course, assignment) if assignment else None)
    rows = (
        [
            each.assignment,
            f"{local(each.due, record.zone):%Y-%m-%d %H:%M}" if each.due else "-",
            *(str(getattr(each, count)) for count in counts),
            each.next_step,
        ]
        for each in found
    )
    print_table(["assignment", f"due ({record.zone})", *counts, "next"], rows)
    for each in found:
        outdated = filter(None, [outdated_in_exchange(record, each.assignment)])
        if lines := [*outdated, *waiting_lines(each.waits, in_full=bool(assignment))]:
            print_lines(["", *lines])


def solutions(
    assignment: Assignment,
    early: Annotated[
        bool, typer.Option("--early", help="Though someone may still hand in work on time.")
    ] = False,
) -> None:
    """Write the worked solutions for students, in worked/. Work that comes after them waits."""
    from regretlab.course import Course
    from regretlab.files import write_folder
    from regretlab.record.decisions import Published
    from regretlab.record.opening import changing
    from regretlab.term.worked import still_open, worked_files

    course = Course.here()
    assignment = course.released(assignment)
    with course.locked():
        files = worked_files(course, assignment)
        with changing(course) as change:
            open_ = list(still_open(change.record, assignment))
            if open_ and not early:
                raise RegretlabError(f"{' '.join(open_[:10])} Wait until then, or give --early.")
            change.decide(Published(assignment=assignment))
        write_folder(course.root / "worked" / assignment, files)
    print(f"Wrote worked/{assignment}/: the release, with the answers filled in.")
    print_lines(open_)
    if not course.term_rules.accept_after_feedback:
        print("Work that comes from now on counts only once you accept it.")


def new_term(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Start another term from this course: your edits, a new seed, and no student's data."""
    from regretlab.authoring.init import init_course
    from regretlab.course import Course

    course = init_course(folder, print, earlier=Course.here())
    print(f"The new term is in {course.root}, with no students, marks or due dates.")
