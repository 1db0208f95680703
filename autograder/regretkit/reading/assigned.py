"""What a cell gives a variable, read from its text. The cell is never run."""

import ast
import re
import warnings
from textwrap import dedent

LONGEST = 20_000  # characters in a cell

_NAME = r"^(?P<name>{})[ \t]*(?::[ \t\w|\[\],]{{1,40}})?(?P<sign>[-+*/@]?=)(?!=)"
_PIECE = re.compile(
    r"""(?s:\"\"\".*?(?:\"\"\"|\Z)|\'\'\'.*?(?:\'\'\'|\Z))|"[^"\n]*"|'[^'\n]*'|\#.*|\\\n|\n|."""
)
_ANY_NAME = re.compile(_NAME.format(r"[^\W\d]\w*"), re.MULTILINE)


def assigns(source: str, name: str) -> bool:
    return name in source and bool(re.search(_NAME.format(re.escape(name)), dedent(source), re.M))


def assignments(source: str) -> list[tuple[str, str]]:
    """Each name that is set at the left margin, with its value: a string's text, or as typed."""
    source, found, at = dedent(source), [], 0
    while start := _ANY_NAME.search(source, at):
        typed, depth, at = "", 0, len(source)
        for piece in _PIECE.finditer(source, start.end()):
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
            if piece[0] in "\n;" and depth <= 0:
                at = piece.end()
                break
            typed += "" if piece[0].startswith(("#", "\\\n")) else piece[0]
        value, name, sign = _text_of(typed.strip()), start["name"], start["sign"][:-1]
        found.append((name, f"{name} {sign} ({value})" if sign else value))
    return found


def _text_of(typed: str) -> str:
    """Empty if it stands for no answer."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a backslash
            value = ast.literal_eval(typed)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, MemoryError, RecursionError):
        return typed
    if isinstance(value, (list, tuple, set)) and all(isinstance(each, str) for each in value):
        value = "\n".join(sorted(value) if isinstance(value, set) else value)
    if value is ... or value is None:
        return ""
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else typed
