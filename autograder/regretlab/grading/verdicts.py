"""A test cell's mark and message, from what came of running it and the cells above it."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

from regretkit.checks.calls import MAX_MESSAGE, Raised
from regretlab.sandbox.ran import Ran, Run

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
    ran = above[-1][1]
    if not ran.error:
        complaint = " ".join(ran.complaint.strip().split("\n")[-1:])
        return f"it reports: {complaint}" if complaint else f"it gives {ran.value}."
    text, stopped = (
        _failure(ran.error, hidden),
        [each.error for _, each in above[:-1] if each.error],
    )
    if stopped and ran.error.kind == "NameError":
        return f"{text}\n  A cell above had stopped: {_failure(stopped[-1], hidden)}"
    return text


def _failure(error: Raised, hidden: Collection[str]) -> str:
    if error.kind == "Stopped":
        return error.message
    if error.line[:MAX_MESSAGE] in hidden:
        return str(replace(error, where="a hidden test")).rstrip(".") + "."
    line = f" The line is `{error.line}`." if error.line and not error.at_stub else ""
    return f"{str(error).rstrip('.')}.{line}"
