"""Read a question's cell: its text, and a key of Python and a list. The Python is the author's."""

import ast
import difflib
import math
import re
from dataclasses import dataclass, field
from random import Random
from textwrap import dedent
from typing import Any, TypeVar

import msgspec

from regretlab.errors import RegretlabError
from regretlab.regions import KEY, inside, without

Settings = TypeVar("Settings", bound=msgspec.Struct)
_PYTHON = re.compile(r"^```(?:python)?[ \t]*\n(.*?)^```[ \t]*$", re.MULTILINE | re.DOTALL)
_ENTRY = re.compile(r"^[-*] \[([ xX])\] ", re.MULTILINE)
_QUOTE = re.compile(r"^[ \t]*> ?", re.MULTILINE)
_BLANK = re.compile(r"@\{([^{}\n]+?)(?::([,_]?\.?\d*[efg%]|,))?\}")
_MATHS = "ceil comb e exp factorial floor inf log log2 log10 pi sqrt"


class BadQuestion(RegretlabError):
    """The message tells the author what to mend."""


class Entry(msgspec.Struct, omit_defaults=True):
    """An option, a step, or a right or foreseen answer."""

    text: str
    is_right: bool
    why: str = ""
    letter: str = ""


@dataclass
class Draft:
    """One draw of a question."""

    text: str = ""
    why: str = ""  # what the key says above its list
    entries: list[Entry] = field(default_factory=list)
    drawn: dict[str, str] = field(default_factory=dict)  # each parameter's value, as Python
    names: dict[str, Any] = field(default_factory=dict)  # all that its Python has set

    def settings(self, kind: type[Settings]) -> Settings:
        fields = [each.name for each in msgspec.structs.fields(kind) if each.name not in self.names]
        for name in self.names:
            if meant := difflib.get_close_matches(name.lower(), fields, 1, 0.8):
                raise BadQuestion(f"Its key sets `{name}`. Write `{meant[0]}`, or another name.")
        try:
            return msgspec.convert(self.names, kind)
        except msgspec.ValidationError as error:
            raise BadQuestion(f"In its key's Python: {str(error).replace('$.', '')}.") from None

    def value(self, code: str) -> Any:
        try:
            return eval(compile(_parsed(code.strip("` "), "eval"), "its key", "eval"), self.names)
        except Exception as error:
            raise BadQuestion(f"`{code.strip('`')}` raises {error!r}.") from None

    def filled(self, text: str) -> str:
        def shown(blank: re.Match[str]) -> str:
            value = self.value(blank[1])
            style = blank[2] or (".6g" if isinstance(value, float) else "")
            return self.value(f"format({blank[1]}, {style!r})")

        if re.search(r"@\{(?!\})", text := _BLANK.sub(shown, text).strip()):  # LaTeX has @{}
            raise BadQuestion("An `@{` is not closed on its line, or has braces inside it.")
        return text


def draft_of(source: str, rng: Random, kept: dict[str, str]) -> Draft:
    """A parameter keeps its value in `kept`, for as long as that is among its choices."""
    if not (key := inside(KEY, source)).strip() or f"BEGIN {KEY}" in without(KEY, source):
        raise BadQuestion(f"It needs its answer between a line BEGIN {KEY} and a line END {KEY}.")
    if _ENTRY.search(text := without(KEY, source)):
        raise BadQuestion(f"Its list of answers must be below the line BEGIN {KEY}.")
    draft = Draft(names={name: getattr(math, name) for name in _MATHS.split()})
    _run("\n".join(_PYTHON.findall(key)), draft, rng, kept)
    why, *rest = _ENTRY.split(_PYTHON.sub("", key))
    draft.text, draft.why = draft.filled(text), draft.filled(why)
    for tick, body in zip(rest[::2], rest[1::2], strict=True):
        said, *quoted = _QUOTE.split(body)
        said, why = " ".join(said.split()), dedent("".join(quoted))
        draft.entries.append(Entry(draft.filled(said), tick != " ", draft.filled(why)))
    return draft


def _run(code: str, draft: Draft, rng: Random, kept: dict[str, str]) -> None:
    def draw(*choices: Any) -> Any:
        name = target if target not in draft.drawn else f"{target} {len(draft.drawn)}"
        same = [each for each in choices if repr(each) == kept.get(name)]
        draft.drawn[name] = repr(value := rng.choice(same or choices))
        return value

    draft.names["draw"] = draw
    try:
        for statement in _parsed(code, "exec").body:
            target = ast.unparse(statement).partition(" = ")[0]
            exec(compile(ast.Module([statement], []), "its key", "exec"), draft.names)
    except Exception as error:
        raise BadQuestion(f"Its key's Python raises {type(error).__name__}: {error}.") from None


def _parsed(code: str, mode: str) -> Any:
    tree = ast.parse(code, mode=mode)
    if any(isinstance(node, ast.BitXor) for node in ast.walk(tree)):
        raise SyntaxError("in Python, a power is ** and not ^")
    return tree
