"""Which notebooks are copies of a released one, and which of several the server grades."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from regretkit.reading.cells import NotANotebook, read_cells
from regretkit.reading.layout import Layout
from regretkit.reading.matching import Matched, match_cells


class Unreadable(Exception):
    """There is no telling what to grade. The message says why."""


@dataclass
class Found:
    path: PurePosixPath
    matched: list[Matched]

    @property
    def work(self) -> tuple[str, ...]:
        """What the student wrote."""
        return tuple(
            i.cell.source.strip() for i in self.matched if i.edited and i.cell.source.strip()
        )


def copies_in(folder: Path, layout: Layout, layouts: list[Layout]) -> list[Found]:
    """The notebooks in a student's folder that are more like `layout` than like the others."""
    copies = []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        try:
            cells = read_cells(path.read_bytes())
        except (NotANotebook, OSError):
            continue
        matched = {each.name: match_cells(each, cells) for each in layouts}
        nearest = max(layouts, key=lambda each: resemblance(each, matched[each.name]))
        if nearest is layout and resemblance(layout, matched[layout.name]):
            copies.append(Found(PurePosixPath(path.name), matched[layout.name]))
    return copies


def resemblance(layout: Layout, matched: list[Matched]) -> float:
    """0 for another assignment, which may share boilerplate and provide a function or two."""
    coded = {slot.name for slot in layout.slots if slot.role in ("answer", "check", "test")}
    named = coded.intersection(item.slot.name for item in matched if item.slot)
    exercises = len(named) / len(coded) if coded else 0.0
    cells = sum(item.slot is not None for item in matched) / max(len(matched), 1)
    belongs = exercises >= 0.5 or (cells >= 0.3 and (named or not coded))
    return exercises + cells if belongs else 0.0


def choose(name: str, copies: list[Found], notes: list[str]) -> Found:
    expected = f"{name}.ipynb"
    worked = [copy for copy in copies if copy.work] or copies
    best = (
        [copy for copy in worked if str(copy.path) == expected]
        or [copy for copy in worked if copy.path.name.lower() == expected.lower()]
        or worked
    )
    if len({copy.work for copy in best}) > 1:
        paths = " and ".join(str(copy.path) for copy in best)
        raise Unreadable(
            f"{paths} differ, and it is unclear which to grade. Submit one {expected}."
        )
    if str(best[0].path) != expected:
        notes.append(f"{best[0].path} was graded as {expected}.")
    elif len({copy.work for copy in worked}) > 1:
        notes.append(f"{expected} was graded, and not the other copies that differ from it.")
    return best[0]
