"""Find chains that are true, or seem so, and yet may prove nothing. A person reads those.

Any goal follows in a few true steps, if a line may hold a large multiple of how far each fact is
from holding. Such a line has a part that never goes below another, and meets it where the fact
holds: max(a - b, 0) and 0, or abs(x) and x. That is sought in the values, whatever the spelling.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from regretkit.theory.language import MATRIX, Node, number
from regretkit.theory.trials import Lab
from regretkit.theory.values import Array, NoValue

_CLOSE, _SELDOM, _HUGE = 1e-7, 0.02, 1e30
_MOST_COMPARED, _PROBES = 6, 3


def shortcut(lab: Lab, lines: list[Node]) -> str:
    """Why a person must read it, if they must."""
    theorem = lab.theorem
    places = {part: at for at, line in reversed([*enumerate(lines, 1)]) for part in line.walk()}
    free = _values(lab, [number(0), theorem.goal.left, theorem.goal.right, *places], [])
    # Parts that are always equal count once.
    distinct = [*{(p.rank, _mark(free[p], signed=True)): p for p in reversed(free)}.values()][::-1]
    innocent = theorem.parts | {part for part in places if _is_plain(part)}
    for name in theorem.facts:
        for pair in _meeting(_values(lab, distinct, [name]), free):
            if own := [part for part in pair if part in places and part not in innocent]:
                return f"Line {places[own[0]]} measures how far `{name}` is from holding."
    huge = (at for part, at in places.items() if (abs(free[part]) > _HUGE).mean() > 0.5)
    if at := next(huge, None) or _unstable_line(lab, lines, free):
        return f"Line {at} has parts that are too large, or too close, to test well."
    return ""


def beyond_the_draws(lab: Lab, lines: list[Node]) -> str:
    """As `shortcut`. Copies of a small matrix are large, but their rows hold no more entries."""
    for at, line in enumerate(lines, start=1):
        for part in set(line.walk()) - lab.theorem.parts:
            if part.op == "norm" and part.args[0].rank == MATRIX:
                return f"Line {at} takes a matrix's largest entry, which only large ones can test."
    return ""


def _is_plain(part: Node) -> bool:
    """A symbol, or one function of one, such as abs(Q)."""
    return len(part.args) < 2 and not any(each.args for each in part.args)


def _values(lab: Lab, parts: list[Node], given: list[str]) -> dict[Node, Array]:
    values, is_valid = lab.ordinary.floats(given)
    return {part: values[part][..., is_valid] for part in parts}


def _meeting(given: dict[Node, Array], free: dict[Node, Array]) -> Iterator[tuple[Node, ...]]:
    """Parts that equal a constant or ± another where the fact holds, and else differ one way."""
    groups: dict[float, list[Node]] = defaultdict(list)
    for part, value in given.items():
        if not value.size:
            return
        level = value.flat[0]
        if _is_close(value.flat[-1], level) and _is_close(value, level).all():
            yield from [(part,)] * _is_one_sided(free[part], level)
            continue
        alike = groups[_mark(value)]
        for other, sign in ((o, sign) for o in alike[:_MOST_COMPARED] for sign in (1, -1)):
            if _is_close(value, sign * given[other]).all():
                yield from [(part, other)] * _is_one_sided(free[part], sign * free[other])
        alike.append(part)


def _mark(value: Array, signed: bool = False) -> float:
    """The same for values that are equal, or unless `signed`, are so up to sign."""
    bounded = np.arctan(np.fmin(value if signed else abs(value), _HUGE))
    return round(float(bounded.sum()) / max(bounded.size, 1), 9 if signed else 7)


def _is_close(a: Array, b: Array) -> Array:
    return ~(abs(a - b) > _CLOSE * (abs(a) + abs(b)) + 1e-11)


def _is_one_sided(a: Array, b: Array) -> bool:
    apart = ~_is_close(a, b)
    is_above = (a > b)[apart]
    return bool(apart.mean() > _SELDOM and (is_above.all() or not is_above.any()))


def _unstable_line(lab: Lab, lines: list[Node], free: dict[Node, Array]) -> int:
    """One that floats get wrong on everyday instances, so that they would mislead the search."""
    wrong = np.zeros(len(lines))
    for place, index in enumerate(np.flatnonzero(lab.ordinary.floats([])[1])[:_PROBES].tolist()):
        if kept := lab.one(lab.ordinary, index, frozenset()):
            precise = kept.with_({})
            for at, line in enumerate(lines):
                try:
                    right = precise[line].astype(float)[..., 0]
                except NoValue:
                    continue
                wrong[at] += not (
                    abs(free[line][..., place] - right) <= 1e-6 * (1 + abs(right))
                ).all()
    return next((at for at, count in enumerate(wrong, start=1) if count * 2 > _PROBES), 0)
