"""status(): find the work in front of the student, and say where it stands.

A kernel cannot see its notebook, except in Colab. Elsewhere it knows at most the name that the
file had when the kernel started, and the code that it has run.
"""

import json
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from regretkit.checks.saved import Checkup, Interrupted, WorkToCheck, saved_standing
from regretkit.reading.copies import Found, Unreadable, choose, copies_in
from regretkit.reading.layout import Layout, assignment_folder, handout_layouts
from regretkit.reading.magics import as_python
from regretkit.reading.statements import statements
from regretkit.student.running import GRADING_FLAG

_STARTED_IN, _STARTED_AT = Path.cwd(), time.time()  # before any os.chdir of the student's


@dataclass
class _InFront:
    """`doubts` are reasons to think that `work` is not what the student will hand in."""

    work: WorkToCheck
    source: Literal["disk", "Colab", "kernel"]
    checked: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def status() -> None:
    """Say where you stand, and whether your notebook is ready to submit."""
    if GRADING_FLAG in os.environ:
        return
    folder = assignment_folder()
    layouts = handout_layouts(folder)
    front = _in_colab(layouts) or _on_disk(layouts, folder)
    print(f"Checking {' and '.join(front.checked)}.", flush=True)
    try:
        checkup = saved_standing(folder, work=front.work, slow=_name_the_slow_step)
    except Interrupted as interruption:
        print(f"Not ready: {interruption}", *front.doubts, sep="\n")
        return
    if front.source == "kernel":
        checkup.written, checkup.notes = {}, []
    print(*_lines(checkup), *(f"Note: {note}" for note in checkup.notes + front.notes), sep="\n")
    print(f"\n{_conclusion(checkup, front)}")


def _name_the_slow_step(step: str) -> None:
    print(f"{step} is still running. Does it have an endless loop?", flush=True)


def _lines(checkup: Checkup) -> list[str]:
    width, lines = max(map(len, [*checkup.reports, *checkup.written]), default=0), []
    for name, report in checkup.reports.items():
        summary = report.message.partition("\n")[0]
        lines.append(f"{'✗' if summary else '✓'} {name:{width}}  {summary or 'passes'}")
    for name, answered in checkup.written.items():
        lines.append(f"✓ {name:{width}}  answered" if answered else f"✗ {name:{width}}  blank")
    lines += [f"✗ A picture won't arrive. {why}" for why in checkup.lost]
    return lines + [
        f"Note: {name} is a separate file, so it arrives only if you submit it too. Pasting the "
        "picture into the cell is safer."
        for name in checkup.files
    ]


def _conclusion(checkup: Checkup, front: _InFront) -> str:
    if front.doubts:
        return "\n".join(f"Not ready: {doubt}" for doubt in front.doubts)
    passing = sum(not report.message for report in checkup.reports.values())
    answered = sum(checkup.written.values())
    counts = (
        f"{passing} of {len(checkup.reports)} exercises pass their public tests, and "
        f"{answered} of {len(checkup.written)} written questions have an answer."
    )
    in_colab = front.source == "Colab"
    if (passing, answered) != (len(checkup.reports), len(checkup.written)):
        if in_colab:
            return f"Not finished: {counts}"
        return f"Not finished: in the saved file, {counts} If you have done more, save and rerun."
    if checkup.lost or (in_colab and checkup.files):
        return "Not ready: the marker won't see every picture. Paste each into its answer's cell."
    if in_colab:
        return f"This notebook is ready to submit: {counts} Use File > Download > Download .ipynb."
    return (
        f"The saved file is ready to submit: {counts} The hidden tests use other inputs. "
        "Whatever you have typed since saving is not in it."
    )


def _in_colab(layouts: list[Layout]) -> _InFront | None:
    try:
        from google.colab import _message

        notebook = _message.blocking_request("get_ipynb", timeout_sec=30)["ipynb"]
        text = json.dumps({"cells": list(notebook["cells"])})
    except Exception:  # this is not Colab, or it has changed: the request is undocumented
        return None
    work = WorkToCheck(str(Path.cwd()), {_nearest(layouts).name: text})
    return _InFront(work, "Colab", ["this notebook as it stands in Colab"])


def _nearest(layouts: list[Layout]) -> Layout:
    return max(layouts, key=lambda layout: len(layout.points.keys() & _variables().keys()))


def _on_disk(layouts: list[Layout], folder: Path) -> _InFront:
    named = _named_by_the_editor()
    whole_folder = any(folder.glob("*.ipynb"))  # and not a single notebook, which unpacks the rest
    home = folder if whole_folder else _STARTED_IN
    if named and named.name in _names(copies_in(named.parent, _nearest(layouts), layouts)):
        home = named.parent
    front = _InFront(WorkToCheck(str(home)), "disk")
    for layout in layouts:
        if copies := copies_in(home, layout, layouts):
            chosen = _choose_copy(layout, copies, named.name if named else "", front)
            path = home / chosen.path
            front.work.notebooks[layout.name] = json.dumps(json.loads(path.read_bytes()))
            front.checked.append(f"{path.name} as it was saved {_ago(path)} ago")
            if other := _graded_instead(layout, copies, chosen):
                (front.doubts if whole_folder else front.notes).append(other)
    if front.checked:
        return front
    cells = [{"cell_type": "code", "source": source} for source in _history()]
    work = WorkToCheck(str(home), {_nearest(layouts).name: json.dumps({"cells": cells})})
    doubt = (
        f"status() can't find this notebook in {home}, so it can't tell what you will submit, or "
        "see your written answers. Check them yourself, and that the file you hand in is current."
    )
    return _InFront(work, "kernel", ["the code that has run here"], [doubt])


def _choose_copy(layout: Layout, copies: list[Found], named: str, front: _InFront) -> Found:
    """Renaming or Save As leaves the kernel with the old name, so the name alone is no proof."""

    def saved_at(copy: Found) -> float:
        return Path(front.work.home, copy.path).stat().st_mtime

    ran = _code_that_ran(layout)
    unsaved = {copy.path: _missing_from(copy, ran) for copy in copies}
    agreeing = [copy for copy in copies if not unsaved[copy.path]]
    if own := next((copy for copy in copies if copy.path.name == named), None):
        rivals = [copy for copy in agreeing if saved_at(copy) > max(saved_at(own), _STARTED_AT)]
        possible = [own, *rivals] if own in agreeing else rivals or [own]
    else:
        fewest = min(map(len, unsaved.values()))
        possible = [copy for copy in copies if len(unsaved[copy.path]) == fewest]
    chosen = max(possible, key=saved_at)
    if names := unsaved[chosen.path]:
        front.doubts.append(
            f"the code of {', '.join(names)} that last ran here is not what {chosen.path} holds. "
            "Run the version that you want, save, and run this cell again."
        )
    elif len({copy.work for copy in possible}) > 1:
        front.doubts.append(
            f"status() can't tell whether you are in {' or '.join(_names(possible))}, which "
            "differ. Move the others out of the folder, and run this cell again."
        )
    return chosen


def _graded_instead(layout: Layout, copies: list[Found], chosen: Found) -> str:
    try:
        graded = choose(layout.name, copies, [])
        outcome = f"grade {graded.path}" if graded.work != chosen.work else ""
    except Unreadable:
        outcome = f"not know which of {' and '.join(_names(copies))} to grade"
    return outcome and (
        f"if you submit the whole folder, the server will {outcome}. To have {chosen.path} "
        "graded, move the other copies out."
    )


def _code_that_ran(layout: Layout) -> dict[str, str]:
    """The statement that last bound each exercise in this kernel, and each name behind those."""
    ran = [each for source in _history() for each in statements(as_python(source))]
    last = {name: each for each in ran for name in each.binds}
    last |= {name: each for each in ran for name in each.defines & layout.points.keys()}
    code, waiting = {}, [*layout.points]
    while waiting:
        if (name := waiting.pop()) in last and name not in code and not last[name].imports:
            code[name] = last[name].code
            waiting += last[name].reads
    return code


def _missing_from(copy: Found, ran: dict[str, str]) -> list[str]:
    sources = [item.cell.source for item in copy.matched if item.cell.kind == "code"]
    saved = {each.code for source in sources for each in statements(as_python(source))}
    return sorted(name for name, code in ran.items() if code not in saved)


def _named_by_the_editor() -> Path | None:
    """VS Code sets a variable, and Jupyter the environment."""
    name = _variables().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    if not name:
        return None
    return Path(name) if Path(name).is_absolute() else _STARTED_IN / Path(name).name


def _history() -> list[str]:
    shell = _variables().get("get_ipython")
    return list(shell().history_manager.input_hist_raw) if shell else []


def _variables() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _names(copies: list[Found]) -> list[str]:
    return [copy.path.name for copy in copies]


def _ago(path: Path) -> str:
    seconds = max(time.time() - path.stat().st_mtime, 0)
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, length = next((each for each in units if seconds >= 2 * each[1]), ("seconds", 1))
    return f"{seconds // length:.0f} {unit}"
