"""The `regretlab` command. Commands import what they need when they run, so --help is instant."""

import atexit
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from regretlab.commands import (
    authoring,
    backups,
    demo,
    desk,
    disputes,
    exams,
    gradescope,
    grading,
    lms,
    pages,
    server,
    term,
    versions,
)
from regretlab.errors import RegretlabError
from regretlab.interrupts import stop_on_signals

_INTERRUPTED = 130  # the exit code that Typer gives Ctrl-C

app = typer.Typer(
    help="An autograded course in reinforcement-learning theory. Run it in a course folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: list[Callable[..., None]] = [
    *(demo.demo, authoring.init, grading.doctor),
    *(authoring.new, authoring.build, authoring.handout, authoring.audit, authoring.upgrade),
    *(lms.import_, lms.pull, grading.grade, server.watch, gradescope.gradescope),
    backups.restore,
    *(desk.desk, pages.feedback, pages.report, lms.export),
    *(exams.quiz, exams.record),
    *(disputes.explain, disputes.mark, versions.accept, versions.due),
    *(term.overview, term.roster, term.groups, term.extend, term.solutions, term.new_term),
]
for command in _COMMANDS:
    app.command(command.__name__.rstrip("_").replace("_", "-"), short_help=command.__doc__)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from regretlab.course import version

        print(f"regretlab {version()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if Path("release").is_dir():  # in a new clone, no release has its kit yet
        from regretlab.course import Course
        from regretlab.releases import complete_releases

        complete_releases(Course(Path.cwd().resolve()))


def main() -> None:
    stop_on_signals()
    if sys.getfilesystemencoding() != "utf-8":
        sys.exit("regretlab: Students' names need a UTF-8 locale. Set PYTHONUTF8=1 and try again.")
    # An optional part of jsonschema that no notebook needs. It is half of nbgrader's import time.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Imports make many objects and little garbage, so look for it rarely, and not on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app()
    except SystemExit as leaving:
        if leaving.code == _INTERRUPTED:
            print("regretlab: Stopped. Run the command again to finish.", file=sys.stderr)
        raise
    except RegretlabError as error:
        sys.exit(f"regretlab: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(f"regretlab: {error.strerror or error}{place}. Put that right and run it again.")
