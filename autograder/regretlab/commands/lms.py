"""import, pull and export."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import AnyAssignment, Assignment, Timezone, require_files
from regretlab.commands.terminal import print_lines, progress
from regretlab.commands.waiting import waiting_lines
from regretlab.errors import RegretlabError
from regretlab.plurals import counted, some

if TYPE_CHECKING:
    from regretlab.course import Course
    from regretlab.lms.arrivals import Report
    from regretlab.lms.filling import Filled

_LATER = ("not-graded", "unmarked")
_SHEET = "The gradebook exported from Canvas, or the grading worksheet from Moodle"


def import_(
    assignment: Assignment,
    archive: Annotated[
        Path | None, typer.Argument(metavar="ZIP", help="The bulk download.")
    ] = None,
    sheet: Annotated[Path | None, typer.Option(help=f"{_SHEET}, for names and logins.")] = None,
    times: Annotated[
        Path | None, typer.Option(help="A CSV with the columns student and submitted_at.")
    ] = None,
    timezone: Timezone = None,
    column: Annotated[
        str | None, typer.Option(help="Its column in Canvas's gradebook, for who is excused.")
    ] = None,
) -> None:
    """Put a Canvas or Moodle bulk download into submitted/, or the times of submission."""
    from regretlab.course import Course
    from regretlab.lms.importing import import_download, import_times

    course = Course.here()
    assignment = course.assignment(assignment)
    require_files(archive, sheet, times)
    if archive:
        with progress(f"Importing {assignment}") as advance:
            report = import_download(
                course, assignment, archive, sheet, timezone, times, advance, column
            )
    elif times and not sheet:
        report = import_times(course, assignment, times, timezone)
    else:
        raise RegretlabError("Give the bulk download's zip, or --times alone.")
    _print_report(assignment, report)


def pull(
    assignment: Assignment,
    title: Annotated[
        str | None, typer.Option(help="Its title or number in Canvas, the first time.")
    ] = None,
) -> None:
    """Bring in the roster, work, times, due dates and groups from Canvas's API. It only reads."""
    from regretlab.course import Course

    course = Course.here()
    assignment = course.assignment(assignment)
    if not find_spec("canvasapi"):
        raise RegretlabError(
            'pull needs the canvas extra. Run `pip install ".[canvas]"` in the checkout.'
        )
    from regretlab.lms.pull import pulling

    with progress(f"Pulling {assignment}") as advance:
        report = pulling.pull(
            course, assignment, title, advance, lambda line: print_lines([line], sys.stderr)
        )
    _print_report(assignment, report)


def _print_report(assignment: str, report: "Report") -> None:
    lines = [
        f"{assignment} from {report.source}: {len(report.new)} new, "
        f"{len(report.replaced)} replaced, {len(report.unchanged)} unchanged; "
        f"{len(report.unplaced)} not placed."
    ]
    for label, students in (
        ("Replaced, with the earlier work kept", report.replaced),
        ("Kept, but other work of theirs counts", report.passed_over),
        ("Same work, new time", report.retimed),
        ("Late", report.late),
    ):
        if students:
            lines.append(f"{label}: {some(students)}")
    lines += [f"Not placed: {entry}: {reason}" for entry, reason in report.unplaced]
    lines += [f"Note: {note}" for note in report.notes]
    waits = report.record.standings(assignment).waiting
    print_lines([*lines, *waiting_lines(each for each in waits if each.reason not in _LATER)])
    if any(each.reason == "not-graded" for each in waits):
        print(f"Next: regretlab grade {assignment}")


def export(
    assignment: AnyAssignment = None,
    sheet: Annotated[Path | None, typer.Option(help=f"{_SHEET}, to fill in a copy of.")] = None,
    to: Annotated[
        Path | None, typer.Option(help="The file to write, or - to print; grades*.csv if left out.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The sheet's column, by its title.")] = None,
    scale: Annotated[
        bool | None, typer.Option(help="Convert marks to the sheet's points possible, or don't.")
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Give the total so far, though marking goes on.")
    ] = False,
    by_question: Annotated[
        bool, typer.Option("--by-question", help="A row for each task, with its comment.")
    ] = False,
    totals: Annotated[
        bool, typer.Option("--totals", help="A row for each student, with the term's total.")
    ] = False,
    log: Annotated[
        bool, typer.Option("--log", help="A row for each decision: who, when and why.")
    ] = False,
    code: Annotated[
        bool, typer.Option("--code", help="Each student's own code, for JPlag or MOSS, in code/.")
    ] = False,
) -> None:
    """Write the marks as a plain CSV, or into a Canvas gradebook or Moodle worksheet."""
    from regretlab.course import Course
    from regretlab.files import write_whole
    from regretlab.lms.exporting import export_log, export_plain, export_sheet, export_totals
    from regretlab.record.opening import named

    course = Course.here()
    assignment = assignment and named(course, assignment, released=True)
    require_files(sheet)
    if not sheet and (column or scale is not None):
        raise RegretlabError("--column and --scale are for filling in a sheet. Give --sheet too.")
    if bool(sheet) + by_question + totals + log + code > 1:
        raise RegretlabError("Give only one of --sheet, --by-question, --totals, --log and --code.")
    if code:
        if to or not assignment:
            raise RegretlabError("--code writes code/ASSIGNMENT/. Name one, and leave out --to.")
        _export_code(course, course.released(assignment))
        return
    if sheet:
        made = export_sheet(course, sheet, assignment, column, partial, scale)
    elif totals:
        made = export_totals(course, assignment, partial)
    elif log:
        made = export_log(course, assignment)
    else:
        made = export_plain(course, assignment, partial, by_question)
    lines = [line for filled in made.filled for line in _describe(filled)]
    if to == Path("-"):
        sys.stdout.buffer.write(made.text.encode())
        print_lines(lines, file=sys.stderr)
    else:
        target = to or Path(made.name)
        _check_target(target, sheet)
        write_whole(target.resolve(), made.text)
        print_lines([*lines, f"Wrote {target}"])


def _export_code(course: "Course", assignment: str) -> None:
    from regretlab.files import write_folder
    from regretlab.record.opening import standings
    from regretlab.term.code import CodeReader

    with course.locked():
        reader, works = CodeReader(course, assignment), standings(course, assignment).works
        own = {each.owner: reader.own_files(each.version) for each in works if each.version}
        files = {
            f"{owner}/{name}": text.encode(errors="replace")
            for owner in own
            for name, text in own[owner].items()
        }
        write_folder(course.root / "code" / assignment, files)
    if empty := [owner for owner in own if not own[owner]]:
        print_lines([f"No code of their own could be read: {some(empty)}."])
    print(f"Wrote code/{assignment}/, with {counted(len(own) - len(empty), 'folder')}.")


def _check_target(target: Path, sheet: Path | None) -> None:
    if not target.exists():
        return
    if sheet and target.samefile(sheet):
        raise RegretlabError(f"{target} is your own sheet, which is kept. Give another --to.")
    if not target.is_file() or target.suffix.lower() != ".csv":
        raise RegretlabError(f"{target} exists and is not a .csv file. Give another --to.")


def _describe(filled: "Filled") -> list[str]:
    place = f" in {filled.place!r}" if filled.place else ""
    return [
        f"{filled.assignment}: {filled.written} filled{place}.",
        *(
            f"Not filled ({why}): {some(students)}."
            for why, students in sorted(filled.blank.items())
        ),
        *(
            f"Not current: {who} has no final mark, and the sheet keeps its earlier {figure}."
            for who, figure in filled.not_current.items()
        ),
        *(f"Note: {note}" for note in filled.notes),
        *waiting_lines(filled.waiting),
    ]
