"""Take the functions and objects among a public case's arguments to parts that can ship."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Collection
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from regretkit.checks.given import DATA, definition, in_words, mapped, surroundings
from regretkit.reading.statements import PRIVATE_PACKAGES
from regretkit.student.carried import Defined, Drawing, Imported, Made
from regretlab.built import MASTER_PREFIX


def carried(value: Any, answers: Collection[str]) -> Any:
    """`answers` are the names that students must define. Raises ValueError."""
    try:
        return mapped(value, lambda part: _part(part, answers))
    except (TypeError, OSError, RecursionError):
        raise ValueError(f"A public case holds {in_words(value)}, which cannot be copied") from None


def is_from_the_master(module: str) -> bool:
    return module.startswith((MASTER_PREFIX, "test_"))


def _part(thing: Any, answers: Collection[str]) -> Any:
    def inside(value: Any) -> Any:
        return mapped(value, lambda part: _part(part, answers))

    if isinstance(thing, bytes):
        return Made(Imported("builtins", "bytes"), (list(thing),))
    if isinstance(thing, np.ndarray) and thing.dtype.kind in "SO":
        return Made(Imported("numpy", "array"), (inside(thing.tolist()), thing.dtype.str))
    if isinstance(thing, DATA):
        return thing
    if isinstance(thing, np.random.Generator):
        return Drawing(dict(thing.bit_generator.state))
    is_module, name = isinstance(thing, ModuleType), getattr(thing, "__name__", "")
    module = "numpy" if isinstance(thing, np.ufunc) else getattr(thing, "__module__", "") or ""
    package = (name if is_module else module).partition(".")[0]
    is_private = package in PRIVATE_PACKAGES or is_from_the_master(package)
    if package == "solutions" or (is_private and (is_module or name in answers)):
        raise ValueError(f"A public case needs {name or type(thing).__name__}, and would ship it")
    if is_module:
        return Imported(name)
    if not is_private and getattr(sys.modules.get(module), name, None) is thing:
        return Imported(module, name)
    if isinstance(thing, (FunctionType, type)):
        code, names, attributes = (
            _function(thing) if isinstance(thing, FunctionType) else _class(thing)
        )
        nodes = list(ast.walk(ast.parse(code)))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        name = name.strip("<>") + "_" * (name == "<lambda>")
        needed = {key: names[key] for key in sorted(used.intersection(names) - own - {name})}
        if keys := sorted(needed.keys() & set(answers)):
            raise ValueError(f"A public case needs {keys[0]}, and would ship it")
        return Defined(name, code, inside(needed), inside(attributes))
    maker, given, *state = thing.__reduce_ex__(2)
    return Made(inside(maker), inside(given), inside(state[0]) if state else None)


def _function(function: FunctionType) -> tuple[str, dict[str, Any], dict[str, Any]]:
    node: Any = definition(function)
    if node is None:
        raise OSError
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    code = (
        ast.unparse(node) if isinstance(node, ast.FunctionDef) else f"lambda_ = {ast.unparse(node)}"
    )
    attributes = {key: getattr(function, key) for key in ("__defaults__", "__kwdefaults__")}
    names = function.__globals__ | surroundings(function)
    return code, names, attributes | {"in_words": in_words(function)}


def _class(kind: type) -> tuple[str, dict[str, Any], dict[str, Any]]:
    return textwrap.dedent(inspect.getsource(kind)), vars(sys.modules[kind.__module__]), {}
