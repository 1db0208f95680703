"""Read the cells of a saved notebook, however it was saved."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

# What `build` and `handout` add to a cell stands between two comment lines with these words.
ADDED_START, ADDED_END = "regretkit: start", "regretkit: end"
_OPENING = re.compile(rb'[\x80-\xff]{0,3}\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"')


class NotANotebook(ValueError):
    """The message completes a sentence that starts with the file's name."""


class TooManyCells(NotANotebook):
    """More cells than the caller will read."""


@dataclass
class Cell:
    """`number` counts every cell from 1. `stored` is the cell as saved, and is untrusted."""

    number: int
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    stored: dict[str, Any] = field(default_factory=dict, repr=False)


def is_notebook(name: str) -> bool:
    # Browsers and mail clients add .txt or .json to a downloaded notebook.
    return name.lower().removesuffix(".txt").removesuffix(".json").endswith(".ipynb")


def holds_notebook(name: str, content: bytes) -> bool:
    """By its name, or else by its content, which is not parsed."""
    if is_notebook(name):
        return True
    # Without its byte-order mark and its zeros, UTF-16 spells these words as UTF-8 does.
    if not _OPENING.match(content[:200].replace(b"\0", b"")):
        return False
    text = content.replace(b"\0", b"")
    return b'"nbformat"' in text and b'"cell_type"' in text


def read_cells(content: bytes, most: float = math.inf) -> list[Cell]:
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise NotANotebook(_what_it_is(content, error)) from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise NotANotebook("is JSON, but not a notebook in format 4. Save it again from Jupyter.")
    if len(notebook["cells"]) > most:
        raise TooManyCells(f"has {len(notebook['cells'])} cells, above the limit of {most:g}.")
    return [
        _cell(number, stored)
        for number, stored in enumerate(notebook["cells"], start=1)
        if isinstance(stored, dict)
    ]


def text_of(value: Any) -> str:
    """A notebook's multi-line string, which may be saved as one string or as a list."""
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()


def section(mapping: Any, key: str) -> dict[str, Any]:
    """`mapping[key]` if that is a dict, as it should be; otherwise an empty one."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, dict) else {}


def _cell(number: int, stored: dict[str, Any]) -> Cell:
    grade_id = section(section(stored, "metadata"), "nbgrader").get("grade_id")
    kind, source, cell_id = (text_of(stored.get(key)) for key in ("cell_type", "source", "id"))
    return Cell(number, kind, _without_added(source), cell_id, text_of(grade_id), stored)


def _without_added(source: str) -> str:
    """So the kit that a single notebook carries is never run, shown or counted against a limit."""
    before, _, rest = source.partition(ADDED_START)
    _, found, after = rest.partition(ADDED_END)
    return before[: before.rfind("\n") + 1] + after.partition("\n")[2] if found else source


def _what_it_is(content: bytes, error: Exception) -> str:
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    remedy = "Submit the .ipynb file that Jupyter saves."
    if not start:
        return f"is empty. {remedy}"
    if start.startswith(b"%PDF"):
        return f"is a PDF, not a notebook. {remedy}"
    if start.startswith(b"PK\x03\x04"):
        return f"is a zip or a Word file, not a notebook. {remedy}"
    if start.startswith(b"<") and not start.startswith(b"<<<<<<< "):
        return f"is an HTML page, not a notebook. {remedy}"
    if isinstance(error, UnicodeDecodeError):
        return f"is not UTF-8 text, as a notebook must be. {remedy}"
    if b"\n<<<<<<< " in content or start.startswith(b"<<<<<<< "):
        return "holds unresolved merge conflict markers. Resolve them and submit again."
    if start.startswith(b"{") and isinstance(error, json.JSONDecodeError):
        return f"is cut short or damaged: its JSON breaks at line {error.lineno}. {remedy}"
    return f"is not a notebook. {remedy}"
