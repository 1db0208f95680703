"""Find chains that are true, or seem so, and yet may prove nothing. A person reads those.

Any goal follows in a few true steps, if a line may hold a large multiple of how far each fact is
from holding. Such a line has a part that never goes below another, and meets it where the fact
holds: max(a - b, 0) and 0, or abs(x) and x. That is sought in the values, whatever the spelling.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from regretkit.theory.language import Node, number
from regretkit.theory.trials import Lab
from regretkit.theory.values import Array, NoValue, Values

_CLOSE, _SELDOM, _HUGE = 1e-7, 0.02, 1e30
_MOST_COMPARED, _PROBES = 6, 3


def shortcut(lab: Lab, lines: list[Node]) -> str:
    """Why a person must read it, if they must."""
    theorem = lab.theorem
    places = {part: at for at, line in reversed([*enumerate(lines, 1)]) for part in line.walk()}
    free, is_valid = lab.ordinary.floats(())
    given = theorem.parts | {p for p in places if not any(each.args for each in p.args)} - {
        part for part in places if len(part.args) > 1
    }
    parts = [number(0), theorem.goal.left, theorem.goal.right, *places]
    for name in theorem.facts:
        for part, other in _alike(parts, *lab.ordinary.floats([name]), free, is_valid):
            if own := [each for each in (part, other) if each in places and each not in given]:
                return f"Line {places[own[0]]} measures how far `{name}` is from holding."
    for at, line in enumerate(lines, start=1):
        if _is_unstable(lab, line, free, is_valid):
            return f"Line {at} has parts that are too large, or too close, to test well."
    return ""


def _alike(
    parts: list[Node], given: Values, where: Array, free: Values, is_valid: Array
) -> Iterator[tuple[Node, Node]]:
    """Pairs that are equal, up to sign, where the fact holds; and elsewhere differ one way only."""
    marks, seen = {}, set()
    for part in parts:
        # Parts that are always equal count once.
        if (key := (part.rank, _mark(free[part], is_valid))) not in seen:
            seen.add(key)
            marks[part] = _mark(given[part], where)
    for part in marks:
        value = given[part][..., where]
        if value.size and _is_close(value, value.flat[0]).all():
            constant = number(repr(float(value.flat[0])))
            if _is_one_sided(free[part][..., is_valid], free[constant][..., is_valid]):
                yield part, constant
    for _, group in groupby(sorted(marks, key=marks.__getitem__), key=marks.__getitem__):
        alike = list(group)
        for at, part in enumerate(alike):
            for other in alike[: min(at, _MOST_COMPARED)]:
                for sign in (1, -1):
                    met = _is_close(given[part][..., where], sign * given[other][..., where])
                    a, b = free[part][..., is_valid], sign * free[other][..., is_valid]
                    if met.all() and _is_one_sided(a, b):
                        yield part, other


def _mark(value: Array, where: Array) -> float:
    """The same for values that are equal up to sign."""
    sizes = np.arctan(np.nan_to_num(abs(value[..., where])))
    return round(float(sizes.mean()), 8) if sizes.size else 0.0


def _is_close(a: Array, b: Array) -> Array:
    return ~(abs(a - b) > _CLOSE * (abs(a) + abs(b)) + 1e-11)


def _is_one_sided(a: Array, b: Array) -> bool:
    apart = ~_is_close(a, b)
    return bool(apart.mean() > _SELDOM and len(set(np.unique((a > b)[apart]))) == 1)


def _is_unstable(lab: Lab, line: Node, free: Values, is_valid: Array) -> bool:
    """Whether floats get it wrong on everyday instances, so that they would mislead the search."""
    if any(np.median(np.nan_to_num(abs(free[part]))) > _HUGE for part in line.walk()):
        return True
    wrong = 0
    for index in np.flatnonzero(is_valid)[:_PROBES].tolist():
        try:
            kept = lab.one(lab.ordinary, index, frozenset())
            right = kept.with_({})[line].astype(float)[..., 0] if kept else np.nan
        except NoValue:
            continue
        wrong += not np.allclose(free[line][..., index], right, 1e-5, 1e-7)
    return wrong * 2 > _PROBES
