"""A test cell's mark and message, from what came of running it and the cells above it."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

from regretkit.checks.calls import MAX_MESSAGE, Raised
from regretlab.sandbox.ran import Ran, Run

_TELLING = 12  # characters of a line of code
_NUMPY_SCALAR = re.compile(r"np\.(?:\w+\((.*)\)|(True|False)_)")


def score(ran: Ran, points: float, master: Ran | None = None) -> float:
    """nbgrader's rule: an error or a complaint is 0, and a last value in range is the mark.

    It gives any other value full marks. So do we, unless the `master`'s shows that it is a mark.
    """
    if ran.error or ran.complaint:
        return 0.0
    number = _number(ran.value)
    if number is not None and 0 <= number <= points:
        return number
    given, right = _value(ran.value), _value(master.value) if master else None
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
