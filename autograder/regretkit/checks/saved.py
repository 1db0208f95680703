"""Check a student's notebooks, choosing and running their code as the server does.

status(), pytest and Validate all get their verdict here.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from regretkit.reading.copies import Found
from regretkit.reading.layout import Layout, handout_layouts, handout_libraries, handout_seconds
from regretkit.reading.libraries import server_warnings
from regretkit.reading.loose import may_be_in
from regretkit.reading.loose_files import loose_work
from regretkit.reading.matching import repairs, written_answers
from regretkit.reading.pictures import Gatherer
from regretkit.reading.program import SET_UP, program
from regretkit.student.opened import Opened
from regretkit.student.parcel import Parcel, WorkToCheck
from regretkit.student.public import Report, load_checks
from regretkit.student.running import GRADING_FLAG, check_program

STANDING_SECONDS = 120
_USUAL_LIMIT = 20  # seconds, for a folder that does not give the server's
_SLOW_SECONDS = 2  # after which a step is named, while it runs on
_MARK = "\x1eregretkit "  # a cell may write to the process's output too; JSON never holds this
_SUPPLY = "Paste it into the cell as a picture, or put it beside the notebook and hand it in."
_CHILD = """\
import sys
sys.path[0] = sys.argv[1]
from regretkit.checks.saved import print_standing
print_standing(sys.stdin.read())"""


_Said = dict[str, Any] | str | None


class Interrupted(Exception):
    """The saved work could not be checked to the end. The message says where it stopped."""


@dataclass
class Checkup:
    """Where the work stands. An exercise goes by its name, and a question by its title."""

    reports: dict[str, Report] = field(default_factory=dict)
    written: dict[str, bool] = field(default_factory=dict)  # whether it has an answer
    elsewhere: dict[str, list[str]] = field(default_factory=dict)  # where else an answer may be
    problems: list[str] = field(default_factory=list)  # each completes "Not ready:"
    files: list[str] = field(default_factory=list)  # the student's own, which the answers use
    notes: list[str] = field(default_factory=list)

    def fault(self, task: str) -> str:
        """Empty if it passes, or has an answer."""
        if task in self.reports:
            fault = self.reports[task].message
        else:
            fault = "" if self.written[task] else "blank"
        if fault and task in self.elsewhere:
            first, _, rest = fault.partition("\n")
            fault = f"{first.rstrip('.')}. {may_be_in(self.elsewhere[task])}\n{rest}".strip()
        return fault


def exercises(folder: Path) -> list[str]:
    return [name for layout in handout_layouts(folder) for name in layout.points]


def saved_standing(
    folder: Path,
    seconds: float = STANDING_SECONDS,
    work: WorkToCheck | None = None,
    slow: Callable[[str], None] = lambda step: None,
) -> Checkup:
    """Check in a new process, which no kernel's variables can help and any cell may crash.

    Where none will start, check in this one.
    """
    folder = folder.resolve()
    work = work or WorkToCheck(str(folder))
    try:
        said = _ask_a_new_process(folder, work, seconds, slow)
    except (OSError, RuntimeError):  # the latter from an audit hook, or a Python without fork
        said = None
    if said is None:
        return check_saved(folder, work=work)
    if isinstance(said, str):
        raise Interrupted(f"{said} crashes Python.")
    reports = {name: Report(**report) for name, report in said.pop("reports").items()}
    return Checkup(reports, **said)


def _ask_a_new_process(
    folder: Path, work: WorkToCheck, seconds: float, slow: Callable[[str], None]
) -> _Said:
    """The last thing that it said: the checkup, or the step that it had reached."""
    command = [sys.executable or "", "-c", _CHILD, str(Path(__file__).resolve().parents[2])]
    with tempfile.TemporaryDirectory() as scratch:
        request, reply = Path(scratch, "request"), Path(scratch, "reply")
        request.write_text(json.dumps({"folder": str(folder), **asdict(work)}))
        with request.open() as stdin, reply.open("w") as stdout:
            child = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)
        try:
            _watch(child, reply, seconds, slow)
        finally:
            child.kill()
            child.wait()
        return _last_said(reply)


def _watch(
    child: "subprocess.Popen[bytes]", reply: Path, seconds: float, slow: Callable[[str], None]
) -> None:
    start = since = time.monotonic()
    step, named = None, set[str]()
    while child.poll() is None:
        time.sleep(0.03)
        said, now = _last_said(reply), time.monotonic()
        if isinstance(said, dict):  # a thread of the student's may keep the process alive
            return
        if said != step:
            step, since = said, now
        if step and now - since > _SLOW_SECONDS and step not in (SET_UP, *named):
            named.add(step)
            slow(step)
        if now - start > seconds:
            where = f"{step} is still running" if step else "checking"
            raise Interrupted(f"{where}: it took too long, over {seconds:g} seconds.")


def _last_said(reply: Path) -> _Said:
    whole_lines = reply.read_text(errors="replace").rpartition("\n")[0]
    _, found, last = whole_lines.rpartition(_MARK)
    return json.loads(last.partition("\n")[0]) if found else None


def print_standing(request: str) -> None:
    """Print each step as it starts and then the checkup, for `saved_standing`."""
    asked, output = json.loads(request), sys.stdout
    os.environ["MPLBACKEND"] = "agg"

    def say(value: object) -> None:
        print(_MARK + json.dumps(value), file=output, flush=True)

    say(asdict(check_saved(Path(asked.pop("folder")), say, WorkToCheck(**asked))))


def check_saved(
    folder: Path,
    starting: Callable[[str], None] = lambda step: None,
    work: WorkToCheck | None = None,
) -> Checkup:
    """Check in this process. `folder` holds what was released."""
    folder = folder.resolve()
    work = work or WorkToCheck(str(folder))
    parcel, checkup = Parcel(folder, work), Checkup()
    only = work.only or (parcel.is_alone and next(iter(work.notebooks), ""))
    layouts = [layout for layout in parcel.layouts if layout.name == (only or layout.name)]
    unanswered, titles = list[str](), dict[tuple[str, str], str]()
    for layout in layouts:
        notebook = parcel.graded.get(layout.name) or Found(PurePosixPath(), [])
        if notebook.matched:
            checkup.notes += repairs(layout, notebook.matched)
            unanswered += _check_code(folder, parcel, layout, checkup, starting)
        else:
            problem = parcel.refusal or f"{layout.name}.ipynb is not in this folder."
            checkup.reports |= {name: Report([], [], problem) for name in layout.points}
            unanswered += layout.points
        titles |= _check_written(parcel, layout, notebook, checkup)
    if not parcel.refusal:
        _look_elsewhere(parcel, layouts, unanswered, titles, checkup)
    checkup.problems = list(dict.fromkeys(parcel.problems + checkup.problems + _too_few(parcel)))
    checkup.notes = list(dict.fromkeys(parcel.notes + checkup.notes))
    checkup.files = parcel.needed
    return checkup


def _too_few(parcel: Parcel) -> list[str]:
    if not (parcel.is_alone and parcel.needed):
        return []
    names = " and ".join(parcel.needed)
    how = ", in one zip" if "/" in names else ""
    return [f"the notebook alone is not enough. Hand in {names} with it{how}."]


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


def _check_code(
    folder: Path,
    parcel: Parcel,
    layout: Layout,
    checkup: Checkup,
    starting: Callable[[str], None],
) -> list[str]:
    """Gives the exercises that have no answer of the student's."""
    notebook, checks = parcel.graded[layout.name], load_checks(folder)
    code, home = program(layout, notebook.matched), parcel.folder_of(notebook)
    opened = Opened(home, "\n".join(step.statement.code for step in code.steps))
    # The public tests are a small part of what the server's limit must cover.
    seconds = (handout_seconds(folder) or _USUAL_LIMIT) / 4
    with _as_on_the_server(home), opened.watching():
        reports, notes = check_program(
            code,
            layout.points,
            home,
            lambda name, answer: checks[name].run(answer),
            starting,
            seconds,
        )
    parcel.require(notebook, opened.beside)
    checkup.problems += [
        f"your answers read {path}, a path that the server lacks. Put the file beside the "
        "notebook, and open it by its name alone."
        for path in opened.out_of_reach
    ]
    if libraries := handout_libraries(folder):
        provided = [path.stem for path in folder.iterdir() if folder != home]
        for name, why in server_warnings(code, layout.points, home, libraries + provided).items():
            report = reports[name]
            report.message = f"{report.message or 'passes only here.'} {why}"
    checkup.reports |= reports
    checkup.notes += code.notes + notes
    return [name for name in reports if not (reports[name].attempted and code.answer(name))]


def _check_written(
    parcel: Parcel, layout: Layout, notebook: Found, checkup: Checkup
) -> dict[tuple[str, str], str]:
    """Gives each question's title, by its notebook and name."""
    cells, gatherer = written_answers(layout, notebook.matched), Gatherer(parcel.reader(notebook))
    titles = {}
    for slot in layout.having("written"):
        title = layout.title(slot).partition(":")[0].replace("`", "")
        titles[layout.name, slot.name] = title = slot.name if title in checkup.written else title
        checkup.written[title] = bool(cells[slot.name])
        checkup.problems += [
            f"the marker won't see all of {title}: {why} {_SUPPLY}"
            for why in gatherer.answer(cells[slot.name]).lost
        ]
    return titles


def _look_elsewhere(
    parcel: Parcel,
    layouts: list[Layout],
    unanswered: list[str],
    titles: dict[tuple[str, str], str],
    checkup: Checkup,
) -> None:
    wrong = [name for name, report in checkup.reports.items() if report.message]
    for layout, loose in loose_work(parcel.as_work(wrong, unanswered)):
        for name in sorted(loose.tasks) if layout in layouts else ():
            task = titles.get((layout.name, name), name)
            checkup.elsewhere.setdefault(task, []).append(loose.label)
