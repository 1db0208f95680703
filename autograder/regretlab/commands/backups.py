"""restore."""

from typing import Annotated

import typer

from regretlab.commands.terminal import print_lines, print_table
from regretlab.commands.waiting import final_marks, moved_lines
from regretlab.errors import RegretlabError


def restore(
    copy: Annotated[
        str | None, typer.Argument(help="A copy from --list; the last, if the gradebook is lost.")
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="Show the copies.")] = False,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Go on without a gradebook or record that is lost.")
    ] = False,
) -> None:
    """Go back to the marks and decisions of a dated copy of the gradebook."""
    from regretlab.course import Course
    from regretlab.record import backups, restoring
    from regretlab.record.opening import read

    course = Course.here()
    if bool(copy) + list_ + as_is > 1:
        raise RegretlabError("Give only one of a copy's name, --list and --as-is.")
    if as_is:
        restoring.go_on_as_is(course)
        print("Going on with the gradebook and the record as they are now.")
    elif copy or (not list_ and restoring.is_lost(course)):
        was = None if restoring.is_lost(course) else read(course)
        marks = final_marks(was, was.assignments) if was else {}
        print(f"Restored {backups.describe(restoring.restore(course, copy))}.")
        print_lines(moved_lines(marks, read(course)))
    elif copies := backups.copies(course):
        rows = [(c.name, f"{c.at:%H:%M}", str(c.manual_marks), c.why) for c in reversed(copies)]
        print_table(("copy", "time", "manual marks", "made"), rows)
        print("Nothing was changed. To go back to one, run `regretlab restore COPY`.")
        return
    else:
        print("There are no copies yet. The first is made once the gradebook has a student.")
        return
    print("No work was removed. `regretlab overview` shows what waits now.")
