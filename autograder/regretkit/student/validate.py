"""nbgrader's Validate, which runs every cell and lists the check cells that raise.

Here it runs none after the set-up. Each check cell gets the verdict that status() would give.
"""

import os
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from regretkit.checks.saved import Interrupted, saved_standing
from regretkit.reading.cells import NotANotebook, read_cells
from regretkit.reading.copies import Found
from regretkit.reading.layout import CASES_FILE, Layout, assignment_folder, handout_layouts
from regretkit.reading.matching import match_cells
from regretkit.student.checkup import Checkup
from regretkit.student.parcel import WorkToCheck


class Failed(Exception):
    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [str(self)]


def take_over_validation() -> None:
    shell = vars(sys.modules["__main__"]).get("get_ipython")
    if shell and "NBGRADER_VALIDATING" in os.environ:
        folder = assignment_folder()
        if (folder / CASES_FILE).exists():
            shell().input_transformers_cleanup.insert(0, _Validation(folder))


class _Validation:
    """IPython passes each cell through this, and runs what comes back."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._home, self._layouts = folder, Path.cwd(), handout_layouts(folder)
        self._seen: set[str] = set()
        self._copies: dict[str, list[Found]] = {}
        self._checkups: dict[tuple[str, PurePosixPath], Checkup] = {}

    def __call__(self, lines: list[str]) -> list[str]:
        source = "".join(lines).strip()
        problems = [
            problem
            for layout in self._layouts
            for slot in layout.having("check")
            if slot.source.strip() == source
            for problem in self._judge(layout, slot.name)
        ]
        self._seen.add(source)
        if problems:
            raise Failed("\n".join(problems))
        return ["pass\n"]

    def _judge(self, layout: Layout, name: str) -> list[str]:
        if not (possible := self._being_validated(layout, name)):
            return [f"{layout.name}.ipynb is not in this folder, under that name or another."]
        copy = possible[0]
        if (key := (layout.name, copy.path)) not in self._checkups:
            work = WorkToCheck(str(self._home), {layout.name: str(copy.path)}, only=layout.name)
            try:
                self._checkups[key] = saved_standing(self._folder, work=work)
            except Interrupted as interruption:
                self._layouts = []  # once is enough
                return [f"Not ready: {interruption}"]
        checkup = self._checkups[key]
        checked = [i.slot.name for i in copy.matched if i.slot and i.slot.role == "check"]
        names, problems = [name], []
        if [name] == checked[-1:]:  # the last check also speaks for what has no cell to fail
            names += [each for each in [*checkup.reports, *checkup.written] if each not in checked]
            problems = [*checkup.problems, *_in_doubt(possible)]
        faults = [f"{each}: {fault}" for each in names if (fault := checkup.fault(each))]
        return faults + [f"Not ready: {problem}" for problem in problems]

    def _being_validated(self, layout: Layout, check: str) -> list[Found]:
        """The kernel is not told which file it runs, so go by the cells that it has been sent."""

        def differences(copy: Found) -> int:
            above = takewhile(
                lambda i: not (i.slot and (i.slot.role, i.slot.name) == ("check", check)),
                copy.matched,
            )
            code = {item.cell.source.strip() for item in above if item.cell.kind == "code"}
            return len((code ^ self._seen) - {""})

        if layout.name not in self._copies:
            self._copies[layout.name] = _notebooks_with_checks(self._home, layout)
        copies = self._copies[layout.name]
        fewest = min(map(differences, copies), default=0)
        return [copy for copy in copies if differences(copy) == fewest]


def _notebooks_with_checks(home: Path, layout: Layout) -> list[Found]:
    """The one under the released name comes first."""
    found = []
    for path in sorted(home.glob("[!.]*.ipynb"), key=lambda p: (p.stem != layout.name, p)):
        with suppress(NotANotebook, OSError):
            matched = match_cells(layout, read_cells(path.read_bytes()))
            if any(item.slot and item.slot.role == "check" for item in matched):
                found.append(Found(PurePosixPath(path.name), matched))
    return found


def _in_doubt(possible: list[Found]) -> list[str]:
    if len({copy.work for copy in possible}) == 1:
        return []
    names = " or ".join(str(copy.path) for copy in possible)
    return [f"Validate can't tell if this is {names}, which differ. Move the others out."]
