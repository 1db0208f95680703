"""Write values and inputs the way a student reads them."""

from collections.abc import Callable, Sequence
from itertools import islice
from os.path import commonprefix
from typing import Any

import numpy as np

from regretkit.checks.calls import Foreign, Seed
from regretkit.checks.given import DATA, Given, in_words

MAX_ENTRIES = 64
_LONGEST_TEXT = 200


class NotCode(Exception):
    """An argument, such as a test's own function, cannot be written for pasting."""


def show(value: Any, digits: int = 6) -> str:
    """`value` on one line; only the shape of an array too large to read."""
    if isinstance(value, Seed):
        return "a seeded generator"
    if isinstance(value, np.ndarray):
        if value.size > MAX_ENTRIES:
            return f"an array of shape {value.shape}"
        return show(value.tolist(), digits)
    if isinstance(value, Given):
        return show(value.value, digits)
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return _bracketed(value, lambda item: show(item, digits), MAX_ENTRIES)
    if isinstance(value, (float, complex)):
        return f"{value:.{digits}g}"
    if isinstance(value, str):
        return repr(value[:_LONGEST_TEXT]) + "..." * (len(value) > _LONGEST_TEXT)
    if isinstance(value, Foreign):
        return f"an object of type {value.type_name}"
    return str(value) if isinstance(value, DATA) else in_words(value)


def _bracketed(value: Any, write: Callable[[Any], str], most: int) -> str:
    items = [
        f"{write(item)}: {write(value[item])}" if isinstance(value, dict) else write(item)
        for item in islice(value, most)
    ]
    items = sorted(items) if isinstance(value, (set, frozenset)) else items
    text = ", ".join(items + ["..."] * (len(value) > most))
    if isinstance(value, tuple):
        return f"({text},)" if len(value) == 1 else f"({text})"
    if isinstance(value, list):
        return f"[{text}]"
    return f"{{{text}}}" if value or isinstance(value, dict) else "set()"


def show_apart(expected: Any, actual: Any) -> tuple[str, str]:
    """Both, with enough digits to tell them apart. Long texts are shown from where they part."""
    are_texts = isinstance(expected, str) and isinstance(actual, str)
    if are_texts and (start := len(commonprefix([expected, actual])) - 20) > _LONGEST_TEXT // 2:
        return f"...{show(expected[start:])}", f"...{show(actual[start:])}"
    digits = next((n for n in range(6, 17) if show(expected, n) != show(actual, n)), 17)
    return show(expected, digits), show(actual, digits)


def show_arguments(parameters: Sequence[str], args: Sequence[Any]) -> str:
    return "  ".join(f"{name}={show(arg, 8)}" for name, arg in zip(parameters, args, strict=False))


def show_type(value: Any) -> str:
    """What kind of thing a value is that should have been numbers."""
    if isinstance(value, Foreign):
        return show(value)
    if isinstance(value, (dict, set, complex)):
        return "a complex number" if isinstance(value, complex) else f"a {type(value).__name__}"
    if isinstance(value, str):
        return f"the text {value[:60]!r}"
    return "a list or array that is ragged or holds something other than real numbers"


def show_shape(shape: tuple[int | None, ...]) -> str:
    return f"shape {shape}".replace("None", "any") if shape else "a single number"


def as_code(function: str, args: Sequence[Any]) -> str:
    """A call that can be pasted into the notebook, with every digit."""
    return f"{function}({', '.join(map(_literal, args))})"


def _literal(value: Any) -> str:
    if isinstance(value, Seed):
        return f"np.random.default_rng({value.value})"
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape}, dtype={type(value.dtype.type(0).item()).__name__})"
        return f"np.array({_literal(value.tolist())})"
    if isinstance(value, Given):
        return _literal(value.value)
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return _bracketed(value, _literal, len(value))
    if not isinstance(value, DATA):
        raise NotCode
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value)
