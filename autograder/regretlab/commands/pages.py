"""feedback and report."""

from typing import TYPE_CHECKING, Annotated

import typer

from regretlab.commands.options import Assignment
from regretlab.commands.terminal import print_lines, progress
from regretlab.commands.waiting import waiting_lines
from regretlab.errors import RegretlabError
from regretlab.plurals import counted, some

if TYPE_CHECKING:
    from regretlab.record.standing import Record, Standing


def feedback(
    assignment: Assignment,
    student: Annotated[list[str] | None, typer.Option(help="Only this student.")] = None,
    zip_: Annotated[
        bool, typer.Option("--zip", help="Also write a zip that Canvas or Moodle takes back.")
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Don't wait for a review, or a second look.")
    ] = False,
) -> None:
    """Write each student's feedback page, for nbgrader's exchange, Canvas or Moodle."""
    from regretlab.course import Course
    from regretlab.lms.returning import require_import
    from regretlab.pages.feedback import write_feedback
    from regretlab.record.opening import read
    from regretlab.term.overview import came_by_exchange
    from regretlab.term.worked import still_open

    course = Course.here()
    assignment = course.released(assignment)
    with course.locked():
        if zip_:
            require_import(read(course), assignment)
        with progress(f"Writing feedback on {assignment}") as advance:
            done = write_feedback(course, assignment, student, advance, partial)
        record, written = done.record, done.written
        lines = list(waiting_lines(record.standings(assignment, student).waiting))
        if done.held:
            hint = " --partial writes one where only marking is left."
            hint *= any(each.score(partial=True) is not None for each in done.held)
            lines.append(f"No page while they wait: {some([s.student for s in done.held])}.{hint}")
        if not written:
            print_lines(lines[:-1] if done.held else lines)
            nobody = (
                f"No work of {some(student)} counts" if student else "Nobody has handed in work"
            )
            raise RegretlabError(lines[-1] if done.held else f"{nobody} in {assignment}.")
        if waiting := [each.student for each in written if each.marks and each.held_by]:
            lines.append(f"Marking is not finished, and the page says so: {some(waiting)}.")
        if open_ := list(still_open(record, assignment)):
            lines += ["A page quotes hidden tests, which others could still use:", *open_]
        lines.append(
            f"{assignment}: feedback for {counted(len(written), 'student')} is in feedback/."
        )
        if zip_:
            lines += _write_zip(record, assignment, written)
        elif record[assignment].came_from_lms:
            lines.append("Give --zip for a file that Canvas or Moodle takes back.")
        elif not any(map(came_by_exchange, written)):
            lines.append("The work was copied in, so send each student their page yourself.")
        else:
            lines.append(f"Deliver them with `nbgrader release_feedback {assignment}`.")
    print_lines(lines)


def _write_zip(record: "Record", assignment: str, written: list["Standing"]) -> list[str]:
    from zipfile import ZipFile

    from regretlab.files import replacing
    from regretlab.lms.returning import feedback_zip
    from regretlab.pages.feedback import note_returned

    written = [s for s in written if record.course.feedback(s.student, assignment).is_dir()]
    name = f"feedback-{assignment}.zip"
    with replacing(record.course.root / name) as file, ZipFile(file, "w") as archive:
        upload = feedback_zip(record, assignment, written, archive)
        lines = [f"Not in the zip: {some(who)}: {why}." for why, who in upload.left_out.items()]
        lines += ["Their pages are in feedback/, should you need to send them."] if lines else []
        if not upload.sent:
            raise RegretlabError(" ".join(lines))
    note_returned(record.course, upload.sent, zipped=True)
    return [*lines, f"Wrote {name}, for {counted(len(upload.sent), 'student')}.", *upload.notes]


def report(
    assignment: Annotated[str | None, typer.Argument(help="The whole term if left out.")] = None,
) -> None:
    """Write the instructor's page on an assignment or on the term: marks, and what needs you."""
    from regretlab.course import Course
    from regretlab.pages.report import write_report
    from regretlab.pages.term_report import write_term_report

    course = Course.here()
    path = (
        write_report(course, course.released(assignment))
        if assignment
        else write_term_report(course)
    )
    print(f"Wrote {path.relative_to(course.root)}. Open it in a browser.")
