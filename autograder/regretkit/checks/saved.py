"""Check a student's notebooks, choosing and running their code as the server does.

status(), pytest and Validate all get their verdict here.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from regretkit.reading.copies import Found
from regretkit.reading.layout import Layout, handout_layouts
from regretkit.reading.loose_files import loose_work
from regretkit.reading.matching import repairs
from regretkit.reading.program import SET_UP
from regretkit.student.checkup import Checkup, Saved
from regretkit.student.kinds import kinds_in
from regretkit.student.parcel import Parcel, WorkToCheck
from regretkit.student.public import Report

STANDING_SECONDS = 120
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


def exercises(folder: Path) -> list[str]:
    """With the short questions and proofs: all that has a check."""
    layouts = handout_layouts(folder)
    questions = [slot.name for layout in layouts for slot in layout.questions if slot.points]
    return [name for layout in layouts for name in layout.points] + questions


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
    for layout in layouts:
        notebook = parcel.graded.get(layout.name) or Found(PurePosixPath(), [])
        checkup.notes += repairs(layout, notebook.matched) if notebook.matched else []
        for kind in kinds_in(layout):
            kind.check_saved(Saved(folder, parcel, layout, notebook, starting), checkup)
    if not parcel.refusal:
        _look_elsewhere(parcel, layouts, checkup)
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


def _look_elsewhere(parcel: Parcel, layouts: list[Layout], checkup: Checkup) -> None:
    wrong = [name for name, report in checkup.reports.items() if report.message]
    for layout, loose in loose_work(parcel.as_work(wrong, checkup.unanswered)):
        for name in sorted(loose.tasks) if layout in layouts else ():
            task = checkup.titles.get(f"{layout.name}/{name}", name)
            checkup.elsewhere.setdefault(task, []).append(loose.label)
