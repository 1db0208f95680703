"""A public case's functions and objects, as the cases file carries them to a student."""

import __future__

import importlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Imported:
    """A module, or something that a student can import from one."""

    module: str
    name: str = ""

    @staticmethod
    def rebuilt(module: str, name: str = "") -> Any:
        found = importlib.import_module(module)
        return getattr(found, name) if name else found


@dataclass
class Defined:
    """A function or class of the instructor's. `code` binds `name`, and may use `names`."""

    name: str
    code: str
    names: dict[str, Any]
    attributes: dict[str, Any]

    @staticmethod
    def rebuilt(name: str, code: str, names: dict[str, Any], attributes: dict[str, Any]) -> Any:
        namespace, lazy_hints = {"__name__": __name__, **names}, __future__.annotations
        exec(compile(code, "<a public test>", "exec", lazy_hints.compiler_flag), namespace)
        for key, value in attributes.items():
            setattr(namespace[name], key, value)
        made = namespace[name]
        if isinstance(made, type):  # so that `isinstance` holds for the notebook's own copy
            theirs = property(lambda own: vars(sys.modules["__main__"]).get(name, made))
            with suppress(TypeError):
                return type(name, (made,), {"__class__": theirs})
        return made


@dataclass
class Made:
    """An object, in the parts that `copy` takes it to."""

    maker: Any
    given: tuple[Any, ...]
    state: Any = None

    @staticmethod
    def rebuilt(maker: Any, given: tuple[Any, ...], state: Any = None) -> Any:
        made = maker(*given)
        if state is not None:
            (made.__setstate__ if hasattr(made, "__setstate__") else vars(made).update)(state)
        return made


@dataclass
class Drawing:
    """A numpy generator, which each version of numpy would take to other parts."""

    state: dict[str, Any]

    @staticmethod
    def rebuilt(state: dict[str, Any]) -> Any:
        bits = getattr(np.random, state["bit_generator"])()
        bits.state = state
        return np.random.Generator(bits)


CARRIED: tuple[Any, ...] = (Imported, Defined, Made, Drawing)
