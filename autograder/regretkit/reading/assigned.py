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


# Ways to change a variable other than by a plain line at the margin.
_CHANGE = re.compile(
    r"\bfor +([\w, ]{1,80}?) in\b"
    r"|(?<![\w.])(\w{1,80}(?:, ?\w{1,80}){0,5}) ?(?:\[[^\]\n]{0,40}\] ?)?"
    r"(?: {0,9}[-+*/@:%]{0,2}=(?!=)"
    r"|\.(?:append|extend|insert|remove|pop|reverse|sort|add|discard|update|clear)\b)"
)
_INERT = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*|(?<=\w)\([^()\n]*\)""")  # with a call's arguments


def assigns(source: str, name: str) -> bool:
    """In a cell with a function, only a line at the margin counts: any other may be its own."""
    if name not in source:
        return False
    at_the_margin = re.search(_NAME.format(re.escape(name)), dedent(source), re.MULTILINE)
    return bool(at_the_margin) or ("def " not in source and name in _changed_by(source[:LONGEST]))


def _changed_by(code: str) -> list[str]:
    changes = _CHANGE.findall(_INERT.sub("", code))
    return re.findall(r"\w+", " ".join(map("".join, changes)))


def assignments(source: str) -> list[tuple[str, str | None]]:
    """Each name that is set at the left margin, with its value: a string's text, or as typed.

    The value is None where other code, such as a loop, changes it.
    """
    source, found, at = dedent(source), list[tuple[str, str | None]](), 0
    while True:
        start = _ANY_NAME.search(source, at)
        found += [
            (name, None) for name in _changed_by(source[at : start.start() if start else None])
        ]
        if not start:
            return found
        typed, depth, at = "", 0, len(source)
        for piece in _PIECE.finditer(source, start.end()):
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
            if piece[0] in "\n;" and depth <= 0:
                at = piece.end()
                break
            typed += "" if piece[0].startswith(("#", "\\\n")) else piece[0]
        found.append((start["name"], _text_of(typed.strip()) if start["sign"] == "=" else None))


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
