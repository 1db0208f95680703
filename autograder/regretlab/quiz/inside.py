"""This text is run in the sandbox, after a notebook's set-up."""

import sys
from typing import Any

import numpy


def _worked_by_hand(code: str, call: str) -> Any:
    """What the last line of `call` gives. None if that takes more steps than a person would."""
    lines = calls = 0  # of the paper's own code, and into libraries

    def is_within_reach() -> bool:
        return lines <= 80 and calls <= 3000

    def count(frame: Any, event: str, argument: Any) -> Any:
        nonlocal lines, calls
        lines, calls = lines + (event == "line"), calls + (event == "call")
        if not is_within_reach():
            raise TimeoutError
        return count if frame.f_code.co_filename == "<paper>" else None

    given, _, asked = call.rpartition("\n")
    names = dict(globals())
    sys.settrace(count)
    try:
        with numpy.errstate(all="ignore"):
            exec(compile(f"{code}\n{given}", "<paper>", "exec"), names)
            value = eval(compile(asked, "<paper>", "eval"), names)
    finally:
        sys.settrace(None)
    return value if is_within_reach() else None
