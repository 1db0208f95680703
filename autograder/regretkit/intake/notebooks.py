"""Find each of an assignment's notebooks among a submission's files, by content."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from regretkit.intake.folder import SECRET_FILE, TIMESTAMP_FILE, Refused
from regretkit.intake.parts import choose_parts, put_together, tasks_in
from regretkit.intake.sizes import Sizes
from regretkit.reading.cells import (
    Cell,
    NotANotebook,
    TooManyCells,
    holds_notebook,
    is_notebook,
    read_cells,
)
from regretkit.reading.copies import Found, Unreadable, resemblance
from regretkit.reading.layout import Layout, Slot
from regretkit.reading.matching import Matched, definitions, match_cells

_MAX_NOTEBOOKS = 50
_BY_NAME = 1.2
_MAX_OUTPUTS = 500  # or attachments, in one cell
# Each takes up to 100 bytes once it is parsed, though a zip may hold it in a hundredth of one.
_MAX_VALUES = 3_000_000
_STRING = re.compile(rb'"[^"]*"')
_FULL_CELLS = 5  # all of a notebook's text may be as long as this many cells at their limit
_EMBEDDED_IMAGE = re.compile(r"data:image/\w{1,10};base64,[A-Za-z0-9+/=]+")


def find_notebooks(
    files: dict[str, bytes],
    layouts: list[Layout],
    limits: Sizes,
    notes: list[str],
    earlier: Sequence[Slot] = (),
) -> dict[str, Found]:
    """The notebooks that were found, by released name. Raises Unreadable or Refused.

    One that has lost its suffix may be a spare copy, so it counts only if the rest lack some work.
    """
    names = [name for name in files if holds_notebook(name, files[name])]
    if (named := list(filter(is_notebook, names))) != names:
        with suppress(Unreadable):
            said: list[str] = []
            found = _among(named, files, layouts, limits, said, earlier)
            if len(found) == len(layouts) and all(each.work for each in found.values()):
                notes += said
                return found
    return _among(names, files, layouts, limits, notes, earlier)


def _among(
    names: list[str],
    files: dict[str, bytes],
    layouts: list[Layout],
    limits: Sizes,
    notes: list[str],
    earlier: Sequence[Slot],
) -> dict[str, Found]:
    candidates: dict[str, list[Found]] = {layout.name: [] for layout in layouts}
    strays: dict[str, list[Found]] = {layout.name: [] for layout in layouts}
    others = {
        layout.name: [*earlier, *(s for each in layouts if each is not layout for s in each.slots)]
        for layout in layouts
    }
    problems: dict[str, str] = {}
    names = sorted(names, key=lambda name: (name.count("/"), name))
    if len(names) > _MAX_NOTEBOOKS:
        raise Refused(f"The submission has more than the limit of {_MAX_NOTEBOOKS} notebooks.")
    if sum(_values_in(files[name]) for name in names) > _MAX_VALUES:
        raise Refused(
            f"The notebooks hold more than the limit of {_MAX_VALUES:,} lines and values. "
            "Clear their outputs and submit them again."
        )
    for name in names:
        try:
            cells = _within_limits(name, read_cells(files[name], limits.cells), limits)
        except TooManyCells as error:
            raise Refused(f"{name} {error}") from None
        except NotANotebook as error:
            problems[name] = f"{name} {error}"
            continue
        notes += _drop_floods(name, cells)
        matches = [(layout, match_cells(layout, cells, others[layout.name])) for layout in layouts]
        nearest, matched = max(matches, key=lambda pair: _claim(name, *pair))
        if not (belongs := resemblance(nearest, matched)):
            problems[name] = f"{name} holds none of this assignment's work. Is it the wrong one?"
        spoken_for = tasks_in(matched) if belongs else set()
        for layout, matched in matches:
            if belongs and layout is nearest:
                candidates[layout.name].append(Found(PurePosixPath(name), matched))
            elif tasks_in(matched) - spoken_for:
                strays[layout.name].append(Found(PurePosixPath(name), matched))
    for layout in layouts:
        # Another copy might be an old one, so a damaged main file is left to a person.
        expected = f"{layout.name}.ipynb"
        paths = [*problems, *(str(copy.path) for copy in candidates[layout.name])]
        named = [path for path in paths if PurePosixPath(path).name.lower() == expected.lower()]
        if expected in problems or (named and all(path in problems for path in named)):
            raise Unreadable(problems.get(expected) or problems[named[0]])
    found = {}
    for layout in layouts if any(candidates.values()) else ():
        name = layout.name
        if parts := choose_parts(name, candidates[name], strays[name], notes):
            found[name] = put_together(layout, parts, others[name])
            for part in parts:
                problems.pop(str(part.path), None)
    if not found or (problems and len(found) < len(layouts)):
        raise Unreadable(" ".join(list(problems.values())[:5]) or _no_notebook(files, layouts))
    notes += [f"{name}.ipynb was not submitted." for name in candidates if name not in found]
    notes += [f"Not graded: {problem}" for problem in problems.values()]
    return found


def _claim(name: str, layout: Layout, matched: list[Matched]) -> float:
    """Masters that were copied from each other share their cells' ids, so a name counts too."""
    return resemblance(layout, matched) * (
        _BY_NAME if layout.name == PurePosixPath(name).stem else 1
    )


def _values_in(content: bytes) -> int:
    """At least as many as the JSON holds, counted without parsing it."""
    rough = sum(map(content.count, (b",", b"[", b"{", b":")))
    if rough < _MAX_VALUES / _MAX_NOTEBOOKS:
        return rough
    content = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    if (strings := content.count(b'"') // 2) > _MAX_VALUES:
        return strings
    return sum(map(_STRING.sub(b"", content).count, (b",", b"[", b"{", b":")))


def _no_notebook(files: dict[str, bytes], layouts: list[Layout]) -> str:
    expected = ", ".join(f"{layout.name}.ipynb" for layout in layouts)
    others = sorted(set(files) - {TIMESTAMP_FILE, SECRET_FILE})
    listed = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if others[5:] else "")
    return f"No notebook was submitted: {expected}." + (f" There is only {listed}." * bool(others))


def _within_limits(name: str, cells: list[Cell], limits: Sizes) -> list[Cell]:
    """Code is parsed, and text rendered, outside the sandbox, where nothing else bounds them."""
    total = 0
    for cell in cells:
        size = len(cell.source)
        # Colab pastes a picture into a text cell's source.
        if cell.kind != "code" and ";base64," in cell.source and not definitions(cell.source):
            size = len(_EMBEDDED_IMAGE.sub("", cell.source))
        if size > limits.cell_kb * 1024:
            raise Refused(
                f"Cell {cell.number} of {name} is above the limit of {limits.cell_kb:g} kB."
            )
        total += size
    if total > (most_kb := _FULL_CELLS * limits.cell_kb) * 1024:
        raise Refused(f"The cells of {name} are above the limit of {most_kb:g} kB in all.")
    return cells


def _drop_floods(name: str, cells: list[Cell]) -> list[str]:
    """Saved outputs are searched for figures. They carry no mark, so a flood is not refused."""
    notes = []
    for cell in cells:
        for part in ("outputs", "attachments"):
            if (
                isinstance(saved := cell.stored.get(part), (list, dict))
                and len(saved) > _MAX_OUTPUTS
            ):
                del cell.stored[part]
                notes.append(
                    f"Cell {cell.number} of {name} has more than the limit of {_MAX_OUTPUTS} "
                    f"{part}, so none of them is shown."
                )
    return notes
