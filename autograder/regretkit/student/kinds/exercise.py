"""An exercise: a function, class or variable, with public tests that ship as data."""

import contextlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from regretkit.diagnosing.diagnosis import NOT_ATTEMPTED
from regretkit.reading.cells import Cell
from regretkit.reading.layout import (
    CASES_FILE,
    Layout,
    Slot,
    assignment_folder,
    handout_libraries,
    handout_seconds,
)
from regretkit.reading.libraries import server_warnings
from regretkit.reading.matching import Matched, definitions
from regretkit.reading.program import program
from regretkit.student.checkup import Checkup, Saved
from regretkit.student.kinds import BaseKind
from regretkit.student.opened import Opened
from regretkit.student.public import Report, load_checks
from regretkit.student.running import GRADING_FLAG, check_program, not_attempted

_NO_PUBLIC_TEST = "has an answer. Whether it is right, only the server can tell."
_USUAL_LIMIT = 20  # seconds, for a folder that does not give the server's


class Kind(BaseKind):
    def find(self, layout: Layout, matched: list[Matched]) -> dict[str, list[Cell]]:
        """The cells that define it. A variable's is its own."""
        return {
            slot.name: [item.cell for item in matched if slot.name in item.defines]
            or [item.cell for item in matched if item.slot is slot and not _is_defined_in(slot)]
            for slot in layout.having("answer")
        }

    def check(self, task: str, answer: Any) -> None:
        report = live_report(task, answer, draw=True)
        if report.failed and "NBGRADER_EXECUTION" in os.environ:  # nbgrader sees only exceptions
            raise AssertionError(f"{task}: {report.message}")
        if report.attempted and (report.passed or report.failed):
            titles = [f"✓ {t}" for t in report.passed] + [f"✗ {t}" for t in report.failed]
            print("\n".join(titles).replace("`", ""))
        well = "passes its public tests." if report.passed else _NO_PUBLIC_TEST
        print(f"{task}: {report.message or well}{report.notes}")

    def check_saved(self, saved: Saved, checkup: Checkup) -> None:
        folder, parcel, layout = saved.folder, saved.parcel, saved.layout
        if not saved.notebook.matched:
            problem = parcel.refusal or f"{layout.name}.ipynb is not in this folder."
            checkup.reports |= {name: Report([], [], problem) for name in layout.points}
            checkup.unanswered += layout.points
            return
        checks, home = load_checks(folder), parcel.folder_of(saved.notebook)
        code = program(layout, saved.notebook.matched)
        opened = Opened(home, "\n".join(step.statement.code for step in code.steps))
        # The public tests are a small part of what the server's limit must cover.
        seconds = (handout_seconds(folder) or _USUAL_LIMIT) / 4
        with _as_on_the_server(home), opened.watching():
            reports, notes = check_program(
                code, {n: checks[n] for n in layout.points}, home, saved.starting, seconds
            )
        parcel.require(saved.notebook, opened.beside)
        checkup.problems += [
            f"your answers read {path}, a path that the server lacks. Put the file beside the "
            "notebook, and open it by its name alone."
            for path in opened.out_of_reach
        ]
        if libraries := handout_libraries(folder):
            known = libraries + [path.stem for path in folder.iterdir() if folder != home]
            for name, why in server_warnings(code, layout.points, home, known).items():
                report = reports[name]
                report.message = f"{report.message or 'passes only here.'} {why}"
        checkup.reports |= reports
        checkup.notes += code.notes + notes
        checkup.unanswered += [n for n in reports if not (reports[n].attempted and code.answer(n))]


def live_report(name: str, answer: Any, draw: bool = False) -> Report:
    if not ((folder := assignment_folder()) / CASES_FILE).exists():
        raise FileNotFoundError(
            f"{CASES_FILE} is not in {folder}. Keep the notebook in the folder it came in."
        )
    if not (checks := load_checks(folder).get(name)):  # an instructor, working on the masters
        return Report([], [], "has no public tests until the assignment is built.", False)
    report = checks.run(answer, draw)
    if report.message == NOT_ATTEMPTED:
        with contextlib.suppress(OSError, TypeError):  # a kernel keeps no text for some functions
            report.message = not_attempted(inspect.getsource(answer))
    return report


def _is_defined_in(stub: Slot) -> bool:
    return stub.name in definitions(stub.source)


@contextlib.contextmanager
def _as_on_the_server(home: Path) -> Iterator[None]:
    """Puts everything back afterwards, since this may be the student's own kernel."""
    folder, path = Path.cwd(), list(sys.path)
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.simplefilter("ignore")
        os.environ[GRADING_FLAG] = "1"
        sys.path.append(str(home))
        os.chdir(home)
        try:
            yield
        finally:
            os.environ.pop(GRADING_FLAG, None)
            sys.path[:] = path
            os.chdir(folder)
