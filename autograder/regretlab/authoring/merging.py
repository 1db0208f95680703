"""Bring our changes to a file into the instructor's copy. Where both changed it, theirs stays."""

import json
from dataclasses import dataclass

from regretlab.authoring.origin import Cell, Fingerprint, cell_fingerprint, fingerprint
from regretlab.files import notebook_bytes

_TEXT = ("cell_type", "source", "attachments", "outputs", "execution_count")


@dataclass
class Merged:
    """`content` is None for a file that should not exist. `conflict` says where both differ."""

    content: bytes | None
    conflict: str = ""


def merge(name: str, base: Fingerprint | None, theirs: bytes | None, ours: bytes | None) -> Merged:
    """`base` is the file as the course first had it. A notebook is merged cell by cell."""
    kept, offered = (None if side is None else fingerprint(name, side) for side in (theirs, ours))
    if _same(offered, base) or _same(offered, kept):
        return Merged(theirs)
    if _same(kept, base):
        return Merged(ours)
    if theirs is None or ours is None:  # one side has dropped it, and the instructor decides
        return Merged(theirs)
    if isinstance(base, dict) and isinstance(kept, dict) and isinstance(offered, dict):
        return _merge_notebooks(base, theirs, ours)
    return Merged(theirs, "the file")


def _same(first: Fingerprint | None, second: Fingerprint | None) -> bool:
    """Unlike ==, this minds the order of a notebook's cells."""
    return json.dumps(first) == json.dumps(second)


def _merge_notebooks(base: dict[str, tuple[str, str]], theirs: bytes, ours: bytes) -> Merged:
    notebook = json.loads(theirs)
    kept, offered = ({c["id"]: c for c in n["cells"]} for n in (notebook, json.loads(ours)))
    if not kept.keys() & base.keys():  # it was written anew, or saved with other ids
        return Merged(theirs, "the file")
    cells, conflicts = dict[str, object](), []
    for id_ in kept | offered:
        cell, agreed = _merge_cell(base.get(id_), kept.get(id_), offered.get(id_))
        cells |= {id_: cell} if cell else {}
        conflicts += [] if agreed else [id_]
    reordered = [id_ for id_ in kept if id_ in base] != [id_ for id_ in base if id_ in kept]
    order = _interleaved(*((kept, offered) if reordered else (offered, kept)))
    merged = [cells[id_] for id_ in order if id_ in cells]
    unchanged = merged == notebook["cells"]
    content = theirs if unchanged else notebook_bytes(notebook | {"cells": merged})
    return Merged(content, ", ".join(f"cell {id_}" for id_ in conflicts))


def _merge_cell(
    base: tuple[str, str] | None, theirs: Cell | None, ours: Cell | None
) -> tuple[Cell | None, bool]:
    """The cell, and whether the two agree. Their new points and our new text don't conflict."""
    if theirs is None:
        return (None if base else ours), True
    if ours is None:
        unedited = cell_fingerprint(theirs) == base
        return (None if unedited else theirs), unedited or base is None
    cell, agreed = dict(theirs), True
    prints = zip(base or ("", ""), cell_fingerprint(theirs), cell_fingerprint(ours), strict=True)
    for keys, (first, kept, offered) in zip((_TEXT, ("metadata",)), prints, strict=True):
        if kept == first != offered:
            cell = {key: value for key, value in cell.items() if key not in keys}
            cell |= {key: ours[key] for key in keys if key in ours}
        agreed &= len({first, kept, offered}) < 3
    return cell, agreed


def _interleaved(leading: dict[str, Cell], other: dict[str, Cell]) -> list[str]:
    """The order of `leading`, with each other cell after the one that it follows."""
    order, after = list(leading), -1
    for id_ in other:
        if id_ not in leading:
            order.insert(after + 1, id_)
        after = order.index(id_)
    return order
