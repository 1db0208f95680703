"""Compare answers that are more than real numbers: texts, dicts, sets, complex numbers."""

import cmath
from collections.abc import Iterator
from typing import Any

import numpy as np

from regretkit.checks.describe import show, show_apart

_NUMBERS = (int, float, complex)
_NOUNS: dict[type, str] = {dict: "a dict", list: "a list", set: "a set", str: "a text"}


def difference(expected: Any, got: Any, rtol: float, atol: float, place: str = "") -> str:
    """The first way in which `got` is wrong, to follow "returned"; empty if it is right."""
    expected, got, at = _listed(expected), _listed(got), f" at {place}" if place else ""
    if isinstance(expected, _NUMBERS) and isinstance(got, _NUMBERS):
        finite = cmath.isfinite(expected) and cmath.isfinite(got)
        if got == expected or (finite and abs(got - expected) <= atol + rtol * abs(expected)):
            return ""
    elif type(expected) is not type(got):
        return f"{show(got)}{at}, not {_NOUNS.get(type(expected)) or show(expected)}"
    elif isinstance(expected, (dict, set)):
        noun, member = _NOUNS[type(expected)], "the key " * isinstance(expected, dict)
        if differing := set(expected) ^ set(got):
            key = min(differing, key=lambda key: (key in got, show(key)))
            wrong = "without" if key in expected else "that should not have"
            return f"{noun}{at} {wrong} {member}{show(key)}"
    elif isinstance(expected, list) and len(expected) != len(got):
        return f"{len(got)} items{at}, not {len(expected)}"
    if isinstance(expected, (dict, list)):
        keys = expected if isinstance(expected, dict) else range(len(expected))
        found = (difference(expected[k], got[k], rtol, atol, f"{place}[{show(k)}]") for k in keys)
        return next(filter(None, found), "")
    if expected == got:
        return ""
    wanted, returned = show_apart(expected, got)
    return f"{returned}{at}, but {wanted} is right"


def numbers_in(value: Any) -> Iterator[float]:
    """In an order that does not depend on how a dict was filled."""
    value = _listed(value)
    if isinstance(value, complex):
        yield from (value.real, value.imag)
    elif isinstance(value, (int, float)):
        yield float(value)
    elif isinstance(value, dict):
        yield from numbers_in([value[key] for key in sorted(value, key=show)])
    elif isinstance(value, list):
        for item in value:
            yield from numbers_in(item)


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
