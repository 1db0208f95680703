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
from pathlib import Path
from typing import Any

import numpy as np

from regretkit.reading.cells import NotANotebook, read_cells
from regretkit.reading.copies import Unreadable, choose, copies_in
from regretkit.reading.layout import Layout, handout_layouts, handout_libraries, handout_seconds
from regretkit.reading.libraries import server_warnings
from regretkit.reading.matching import Matched, match_cells, repairs, written_answers
from regretkit.reading.pictures import Gatherer, files_in
from regretkit.reading.program import SET_UP, program
from regretkit.student.public import Report, load_checks
from regretkit.student.running import GRADING_FLAG, check_program

STANDING_SECONDS = 120
_USUAL_LIMIT = 20  # seconds, for a folder that does not give the server's
_SLOW_SECONDS = 2  # after which a step is named, while it runs on
_MARK = "\x1eregretkit "  # a cell may write to the process's output too; JSON never holds this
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
    """Where the work stands. `written` tells whether each question has an answer.

    `lost` has a sentence for each picture that the marker won't see, and `files` names the
    picture files that must be handed in too.
    """

    reports: dict[str, Report] = field(default_factory=dict)
    written: dict[str, bool] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


@dataclass
class WorkToCheck:
    """The text of each notebook, by its released name, and the folder of the student's files.

    For any that is left out, the server's choice among the notebooks in `home` is checked.
    """

    home: str
    notebooks: dict[str, str] = field(default_factory=dict)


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
    checkup, layouts, home = Checkup(), handout_layouts(folder), Path(work.home).resolve()
    for layout in layouts:
        try:
            if text := work.notebooks.get(layout.name):
                matched = match_cells(layout, read_cells(text.encode()))
            else:
                matched = _servers_choice(home, layout, layouts, checkup.notes)
        except Unreadable as problem:
            checkup.reports |= {name: Report([], [], str(problem)) for name in layout.points}
            continue
        checkup.notes += repairs(layout, matched)
        with _as_on_the_server(home):
            _check_code(folder, layout, matched, checkup, starting)
        _check_written(home, layout, matched, checkup)
    return checkup


def _servers_choice(
    home: Path, layout: Layout, layouts: list[Layout], notes: list[str]
) -> list[Matched]:
    if (path := home / f"{layout.name}.ipynb").exists():
        try:
            read_cells(path.read_bytes())
        except NotANotebook as error:
            raise Unreadable(f"{path.name} {error}") from None
    if not (copies := copies_in(home, layout, layouts)):
        raise Unreadable(f"{path.name} is not in this folder, under that name or another.")
    return choose(layout.name, copies, notes).matched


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
    layout: Layout,
    matched: list[Matched],
    checkup: Checkup,
    starting: Callable[[str], None],
) -> None:
    code, checks, home = program(layout, matched), load_checks(folder), Path.cwd()
    # The public tests are a small part of what the server's limit must cover.
    seconds = (handout_seconds(folder) or _USUAL_LIMIT) / 4
    reports, notes = check_program(
        code,
        layout.points,
        home,
        lambda name, answer: checks[name].run(answer),
        starting,
        seconds,
    )
    if libraries := handout_libraries(folder):
        provided = [path.stem for path in folder.iterdir() if folder != home]
        for name, why in server_warnings(code, layout.points, home, libraries + provided).items():
            report = reports[name]
            report.message = f"{report.message or 'passes only here.'} {why}"
    checkup.reports |= reports
    checkup.notes += code.notes + notes


def _check_written(home: Path, layout: Layout, matched: list[Matched], checkup: Checkup) -> None:
    def read(name: str) -> bytes | None:
        if (content := files_in(home)(name)) and name not in checkup.files:
            checkup.files.append(name)
        return content

    cells, gatherer = written_answers(layout, matched), Gatherer(read)
    for slot in layout.having("written"):
        title = layout.title(slot).partition(":")[0]
        title = slot.name if title in checkup.written else title
        checkup.written[title] = bool(cells[slot.name])
        checkup.lost += [f"{title}: {why}" for why in gatherer.answer(cells[slot.name]).lost]
