"""nbgrader's Validate, which runs every cell and lists the check cells that raise.

Here it runs none after the set-up. Each check cell gets the verdict that status() would give.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

from regretkit.checks.saved import Checkup, Interrupted, WorkToCheck, saved_standing
from regretkit.reading.copies import Found, Unreadable, choose, copies_in
from regretkit.reading.layout import Layout, assignment_folder, handout_layouts
from regretkit.reading.matching import written_answers
from regretkit.student.public import CASES_FILE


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
        self._checkups: dict[PurePosixPath, Checkup] = {}

    def __call__(self, lines: list[str]) -> list[str]:
        source = "".join(lines).strip()
        self._seen.add(source)
        for layout in self._layouts:
            for slot in layout.having("check"):
                if slot.source.strip() == source and (problems := self._judge(layout, slot.name)):
                    raise Failed("\n".join(problems))
        return ["pass\n"]

    def _judge(self, layout: Layout, name: str) -> list[str]:
        if not (copy := self._being_validated(layout)):
            return [f"{layout.name}.ipynb is not in this folder, under that name or another."]
        if copy.path not in self._checkups:
            text = json.dumps(json.loads((self._home / copy.path).read_bytes()))
            try:
                work = WorkToCheck(str(self._home), {layout.name: text})
                self._checkups[copy.path] = saved_standing(self._folder, work=work)
            except Interrupted as interruption:
                self._layouts = []  # once is enough
                return [f"Not ready: {interruption}"]
        checkup = self._checkups[copy.path]
        checked = [i.slot.name for i in copy.matched if i.slot and i.slot.role == "check"]
        names, others = [name], []
        if [name] == checked[-1:]:  # the last check also speaks for what has no cell to fail
            names += [each for each in layout.points if each not in checked]
            others = [f"A picture won't arrive. {why}" for why in checkup.lost]
            others += _emptied(layout, copy)
        messages = {each: checkup.reports[each].message for each in names}
        return [f"{each}: {message}" for each, message in messages.items() if message] + others

    def _being_validated(self, layout: Layout) -> Found | None:
        """The kernel is not told which file it runs, so go by the cells that it has been sent."""

        def known(copy: Found) -> int:
            return len(self._seen & {item.cell.source.strip() for item in copy.matched})

        copies = copies_in(self._home, layout, self._layouts)
        most = max(map(known, copies), default=0)
        if likeliest := [copy for copy in copies if known(copy) == most]:
            with suppress(Unreadable):
                return choose(layout.name, likeliest, [])
        return likeliest[0] if likeliest else None


def _emptied(layout: Layout, copy: Found) -> list[str]:
    """nbgrader itself lists a blank answer only while its cell is exactly as it was released."""
    untouched = {i.slot for i in copy.matched if i.slot and i.cell.source == i.slot.source}
    answers = written_answers(layout, copy.matched)
    blank = [s for s in layout.having("written") if not answers[s.name] and s not in untouched]
    return [f"{layout.title(slot)} has no answer." for slot in blank]
