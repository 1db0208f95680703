"""A test cell's mark, message and doubts, from what came of it and of the cells above it."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from regretkit.checks.calls import MAX_MESSAGE, Raised
from regretkit.reading.magics import as_python
from regretkit.reading.matching import Matched, definitions
from regretlab.sandbox.ran import Ran, Run

_TELLING = 12  # characters of a line of code
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_NUMPY_SCALAR = re.compile(r"np\.(?:\w+\((.*)\)|(True|False)_)")


def score(ran: Ran, points: float, master: Ran) -> float:
    """nbgrader's rule: an error or a complaint is 0, and a last value in range is the mark.

    It gives any other value full marks. So do we, unless the `master`'s shows that it is a mark.
    """
    if is_a_failure(ran):
        return 0.0
    number = _number(ran.value)
    if number is not None and 0 <= number <= points:
        return number
    given, right = _value(ran.value), _value(master.value)
    if right is True:
        return 0.0 if given is False else points
    if given is None or right is None or not math.isclose(right, points):
        return points
    return 0.0 if math.isnan(given) else min(max(float(given), 0.0), points)


def _number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def _value(text: str | None) -> float | bool | None:
    if scalar := _NUMPY_SCALAR.fullmatch(text or ""):
        text = scalar[1] or scalar[2]
    return {"True": True, "False": False}.get(text or "", _number(text))


def explained(above: Run, hidden: Collection[str]) -> str:
    """Why the last of these cells lost marks. No line among the `hidden` is quoted."""
    ran, stopped = above[-1][1], [each.error for _, each in above[:-1] if each.error]
    if ran.error:
        text = _failure(ran.error, hidden)
    elif complaint := ran.complaint.strip().rpartition("\n")[2]:
        text = f"it reports: {_scrubbed(complaint, hidden).rstrip('.')}."
    else:
        text = f"it gives {ran.value}."
    if stopped and ran.error and ran.error.kind == "NameError":
        text += f"\n  A cell above had stopped: {_failure(stopped[-1], hidden)}"
    printed = _scrubbed(ran.printed, hidden).strip()
    if printed and printed not in text and not ran.complaint:
        text += "\n  It printed: " + printed[:MAX_MESSAGE].replace("\n", "\n    ")
    return text


def _scrubbed(text: str, hidden: Collection[str]) -> str:
    """A test may pass on a traceback of its own, or an answer print what it has seen."""
    text = text.partition("Traceback (most recent")[0]
    for line in sorted(
        (line for line in hidden if len(line) >= _TELLING), key=lambda x: (-len(x), x)
    ):
        text = text.replace(line, "…")
    return text


def _failure(error: Raised, hidden: Collection[str]) -> str:
    if error.kind == "Stopped":
        return error.message
    error = replace(error, message=_scrubbed(error.message, hidden))
    if error.line[:MAX_MESSAGE] in hidden:
        return str(replace(error, where="a hidden test")).rstrip(".") + "."
    line = f" The line is `{error.line}`." if error.line and not error.at_stub else ""
    return f"{str(error).rstrip('.')}.{line}"


def lines_of(cells: Iterable[str]) -> set[str]:
    """As a traceback would quote them."""
    both = (text for cell in cells for text in (cell, as_python(cell)))
    return {line.strip()[:MAX_MESSAGE] for text in both for line in text.split("\n")}


def is_a_failure(ran: Ran) -> bool:
    return bool(ran.error or ran.complaint)


def doubt(above: Run, master: Run, tried: bool) -> str:
    """Why the lost marks may not be the answer's fault."""
    ran = above[-1][1]
    harmless = {(cell.is_own, need) for cell, each in master for need in each.needs}
    needs = {(cell.is_own, need) for cell, each in above for need in each.needs} - harmless
    if ran.error and ran.error.at_stub:
        return ""
    if wanted := sorted({need for is_own, need in needs if is_own or tried}):
        return f"The notebook needs {'; and '.join(wanted[:3])}."
    if tried and is_a_failure(master[-1][1]):
        return "The instructor's own answer fails this test too."
    return ran.doubt


def misplaced(ran: Ran, matched: list[Matched], files: dict[str, bytes]) -> str:
    """The test met a stub, or no name, though the student has defined that name somewhere."""
    if not ran.error:
        return ""
    names = [ran.error.function] if ran.error.at_stub else _UNDEFINED.findall(ran.error.message)
    if not names:
        return ""
    places = {
        f"cell {i.cell.number}": i.cell.source for i in matched if i.edited and not _in_place(i)
    }
    places |= {n: text.decode(errors="replace") for n, text in files.items() if n.endswith(".py")}
    name = names[0]
    assigned = re.compile(rf"^{re.escape(name)} *=[^=]", re.MULTILINE)
    for place, text in places.items():
        is_variable = place.startswith("cell ") and assigned.search(text)
        if (name in definitions(text) or is_variable) and "NotImplementedError" not in text:
            return f"{name} is defined in {place}, where the test did not find it."
    return ""


def _in_place(item: Matched) -> bool:
    return bool(item.slot and item.slot.role == "work")
