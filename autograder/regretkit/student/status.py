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

from regretkit.checks.saved import Interrupted, saved_standing
from regretkit.reading.copies import Found, copies_in
from regretkit.reading.layout import Layout, assignment_folder, handout_layouts
from regretkit.reading.loose import outside_the_answers
from regretkit.reading.magics import as_python
from regretkit.reading.statements import statements
from regretkit.student.checkup import Checkup
from regretkit.student.history import cells_run
from regretkit.student.parcel import WorkToCheck
from regretkit.student.running import GRADING_FLAG

_STARTED_IN, _STARTED_AT = Path.cwd(), time.time()  # before any os.chdir of the student's


@dataclass
class _InFront:
    """`doubts` are reasons to think that `work` is not what the student will hand in."""

    work: WorkToCheck
    source: Literal["disk", "Colab", "kernel"]
    checked: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # for when it is ready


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
        checkup = Checkup(checkup.reports, checkup.questions)
    print(*_lines(checkup), *_notes(checkup), sep="\n")
    print(f"\n{_conclusion(checkup, front)}")


def _name_the_slow_step(step: str) -> None:
    print(f"{step} is still running. Does it have an endless loop?", flush=True)


def _lines(checkup: Checkup) -> list[str]:
    tasks = [*checkup.reports, *checkup.written]
    width, lines = max(map(len, tasks), default=0), []
    for task in tasks:
        fault = checkup.fault(task).partition("\n")[0]
        well = "passes" if task in checkup.reports and checkup.reports[task].passed else "answered"
        well = checkup.reports[task].notes if task in checkup.questions else well
        lines.append(f"{'✗' if fault else '✓'} {task:{width}}  {fault or well}")
    return lines


def _notes(checkup: Checkup) -> list[str]:
    notes = [f"The server would note: {note}" for note in checkup.notes]
    named = {task for task in [*checkup.reports, *checkup.written] if checkup.fault(task)}
    said = {label for task in named for label in checkup.elsewhere.get(task, [])}
    rest = (each for labels in checkup.elsewhere.values() for each in labels if each not in said)
    if places := outside_the_answers(rest):
        notes.append(f"Besides each answer's own cell, a marker will see {places}.")
    return notes


def _conclusion(checkup: Checkup, front: _InFront) -> str:
    lines = [f"Not ready: {reason}" for reason in front.doubts + checkup.problems]
    reports, questions = checkup.reports, checkup.questions
    tallies = {
        "exercises pass their public tests": [
            not reports[name].message for name in reports if name not in questions
        ],
        "short questions and proofs pass their checks": [not reports[n].message for n in questions],
        "written questions have an answer": list(checkup.written.values()),
    }
    *first, last = [f"{sum(of)} of {len(of)} {what}" for what, of in tallies.items() if of] or [""]
    counts = f"{', '.join(first)}{', and ' * bool(first)}{last}."
    in_colab = front.source == "Colab"
    if not front.doubts and not all(map(all, tallies.values())):
        saved = f"in the saved file, {counts} If you have done more, save and rerun."
        lines.append(f"Not finished: {counts if in_colab else saved}")
    if lines:
        return "\n".join(lines)
    if in_colab:
        return f"This notebook is ready to submit: {counts} Use File > Download > Download .ipynb."
    what = f"with {' and '.join(checkup.files)}, which you must hand in too"
    return (
        f"The saved file is ready to submit{f' {what}' if checkup.files else ''}: {counts} The "
        "hidden tests use other inputs. Whatever you have typed since saving is not in it."
    ) + "".join(f"\n{each}" for each in front.cautions)


def _in_colab(layouts: list[Layout]) -> _InFront | None:
    try:
        from google.colab import _message

        asker = _variables()["get_ipython"]().get_parent()["metadata"].get("cellId", "")
        if asker.startswith("vscode-"):  # only Colab's own page answers
            return None
        print("Asking Colab for this notebook.", flush=True)
        notebook = _message.blocking_request("get_ipynb", timeout_sec=30)["ipynb"]
        work = _unsaved(_nearest(layouts), Path.cwd(), list(notebook["cells"]))
    except Exception:  # this is not Colab, or it has changed: the request is undocumented
        return None
    return _InFront(work, "Colab", ["this notebook as it stands in Colab"])


def _unsaved(layout: Layout, home: Path, cells: list[Any]) -> WorkToCheck:
    text = json.dumps({"cells": cells})
    return WorkToCheck(str(home), {layout.name: f"{layout.name}.ipynb"}, text)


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
            front.work.notebooks[layout.name] = path.name
            front.checked.append(f"{path.name} as it was saved {_when(path)}")
            if others := _names([each for each in copies if each.work != chosen.work]):
                front.cautions.append(f"Hand in {path.name}, and not {' or '.join(others)}.")
    if front.checked:
        return front
    cells = [{"cell_type": "code", "source": source} for source in cells_run()]
    work = _unsaved(_nearest(layouts), home, cells)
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


def _code_that_ran(layout: Layout) -> dict[str, str]:
    """The statement that last bound each exercise in this kernel, and each name behind those."""
    ran = [each for source in cells_run() for each in statements(as_python(source))]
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


def _variables() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _names(copies: list[Found]) -> list[str]:
    return [copy.path.name for copy in copies]


def _when(path: Path) -> str:
    seconds = time.time() - path.stat().st_mtime
    if seconds > 20 * 365 * 86400:  # a handout's zip dates its files 1980
        return "before you got it"
    units = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
    ago = (f"{seconds // length:.0f} {unit} ago" for unit, length in units if seconds >= 2 * length)
    return next(ago, "just now")
