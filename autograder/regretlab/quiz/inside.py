"""This text is run in the sandbox, after a notebook's set-up."""

import sys
from typing import Any


def _worked_by_hand(code: str, call: str) -> Any:
    """What the last line of `call` gives. None if that takes more steps than a person would."""
    steps, most = 0, 150

    def count(frame: Any, event: str, argument: Any) -> Any:
        nonlocal steps
        if frame.f_code.co_filename != "<paper>":
            return None
        steps += event == "line"
        if steps > most:
            raise TimeoutError
        return count

    given, _, asked = call.rpartition("\n")
    names = dict(globals())
    sys.settrace(count)
    try:
        exec(compile(f"{code}\n{given}", "<paper>", "exec"), names)
        value = eval(compile(asked, "<paper>", "eval"), names)
    finally:
        sys.settrace(None)
    return value if steps <= most else None
