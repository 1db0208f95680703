"""An argument that is no number, text or array: a dict, a function or an environment."""

import ast
import copy
import inspect
import linecache
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import CellType, FunctionType, GeneratorType, ModuleType
from typing import Any

import numpy as np

MOST_ENTRIES = 10_000  # of a dict or a set
DATA = (type(None), int, float, complex, str, np.generic, np.ndarray)
_CONTAINERS = (list, tuple, set, frozenset)


@dataclass(frozen=True, eq=False)
class Given:
    """Each call gets its own copy of `value`. If it `is_shared`, only the data in it is copied."""

    value: Any
    is_shared: bool = False

    def fresh(self) -> Any:
        return mapped(self.value, self.fresh_part)

    def fresh_part(self, part: Any) -> Any:
        return part if self.is_shared and not isinstance(part, DATA) else copied(part, {})


def mapped(
    value: Any,
    change: Callable[[Any], Any],
    rebuild: Callable[[type, list[Any]], Any] = lambda kind, items: kind(items),
) -> Any:
    """`value` with a change to each thing in it that is not a dict, list, tuple or set."""
    if isinstance(value, (dict, set, frozenset)) and len(value) > MOST_ENTRIES:
        raise ValueError(f"a dict or a set may have {MOST_ENTRIES:,} entries")
    if isinstance(value, dict):
        return {key: mapped(item, change, rebuild) for key, item in value.items()}
    for kind in _CONTAINERS:
        if isinstance(value, kind):
            return rebuild(kind, [mapped(item, change, rebuild) for item in value])
    return change(value)


def copied(value: Any, memo: dict[int, Any]) -> Any:
    """A function keeps the variables around it as they are now, though their loop goes on."""
    if isinstance(value, GeneratorType):
        return iter(list(value))
    if isinstance(value, ModuleType):
        return value
    if not (isinstance(value, FunctionType) and value.__closure__) or id(value) in memo:
        return copy.deepcopy(value, memo)
    cells = tuple(CellType() for _ in value.__closure__)
    twin = FunctionType(value.__code__, value.__globals__, None, value.__defaults__, cells)
    twin.__kwdefaults__, memo[id(value)] = value.__kwdefaults__, twin
    vars(twin).update(vars(value))
    for cell, original in zip(cells, value.__closure__, strict=True):
        cell.cell_contents = copied(original.cell_contents, memo)
    return twin


def surroundings(function: FunctionType) -> dict[str, Any]:
    """The variables of the function that it was made in."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def definition(function: FunctionType) -> ast.AST | None:
    """Its `def` or `lambda`. A line may hold several of those, so go by the columns of its code."""
    code = function.__code__
    with suppress(SyntaxError, AttributeError):  # Python 3.10 keeps no columns
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
        spans = [each for each in code.co_positions() if each[2] or each[3]]

        def holds_it(node: Any) -> bool:
            body = node.body if isinstance(node, ast.Lambda) else node
            start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            return all(start <= (a, c) and (b, d) <= end for a, b, c, d in spans)

        is_lambda = code.co_name == "<lambda>"
        for node in reversed(list(ast.walk(module))):  # the innermost comes first
            if isinstance(node, ast.Lambda) and is_lambda and spans and holds_it(node):
                return node
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = (node.decorator_list[0] if node.decorator_list else node).lineno
                if first == code.co_firstlineno:
                    return node
    return None


def in_words(thing: Any) -> str:
    """For a message: a lambda's text, a function's name, or an object's class."""
    if said := getattr(thing, "__dict__", {}).get("in_words"):
        return said
    if isinstance(thing, FunctionType):
        node = definition(thing) if thing.__name__ == "<lambda>" else None
        defaults = inspect.signature(thing).parameters.values()
        known = surroundings(thing) | {each.name: each.default for each in defaults}
        numbers = [f"{n}={v:.8g}" for n, v in known.items() if isinstance(v, (int, float))]
        text = ast.unparse(node) if node else thing.__name__.replace("<lambda>", "a function")
        return f"({text}, with {', '.join(numbers)})" if numbers else text
    if hasattr(thing, "__name__"):
        return thing.__name__
    if " at 0x" not in (own := repr(thing)):
        return own[:200]
    public = {k: v for k, v in getattr(thing, "__dict__", {}).items() if not k.startswith("_")}
    numbers = [f"{k}={v:.8g}" for k, v in public.items() if isinstance(v, (int, float))]
    return f"{type(thing).__name__}({', '.join(numbers[:8])})"
