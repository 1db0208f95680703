"""Find chains that are true, or seem so, and yet may prove nothing. A person reads those.

Any goal follows in a few true steps, if a line may hold a large multiple of how far each fact is
from holding, or may switch on whether it does. Two signs of that are sought in the values, whatever
the spelling. One part never goes below another, and meets it where the fact holds, as max(z, 0)
meets 0. Or a function that bends, such as max, is given something whose sign tells if it holds.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from regretkit.theory.language import MATRIX, Node, combine, number
from regretkit.theory.trials import Lab
from regretkit.theory.typeset import latex
from regretkit.theory.values import Array, NoValue

_CLOSE, _SELDOM, _HUGE = 1e-7, 0.02, 1e30
_MOST_COMPARED, _PROBES, _FEW = 6, 3, 8
_CHAINS_KEPT = 200  # a class takes the same few routes
_TELLS = 0.95  # of the instances on each side
_STRAIGHT = ("number", "symbol", "+", "-", "neg", "*", "@", "T", "sum", "diag")


@lru_cache(_CHAINS_KEPT)
def shortcut(lab: Lab, lines: tuple[Node, ...]) -> str:
    """Why a person must read it, if they must."""
    theorem = lab.theorem
    places = {part: at for at, line in reversed([*enumerate(lines, 1)]) for part in line.walk()}
    free = _values(lab, [number(0), theorem.goal.left, theorem.goal.right, *places], [])
    # Parts that are always equal count once.
    distinct = [*{(p.rank, _mark(free[p], signed=True)): p for p in reversed(free)}.values()][::-1]
    innocent = theorem.parts | {part for part in places if _is_plain(part)}
    own = {part: at for part, at in places.items() if part not in innocent}
    measures = (
        (part, f"`{name}`")
        for name in theorem.facts
        for pair in _meeting(_values(lab, distinct, [name]), free)
        for part in pair
        if part in own
    )
    if found := next(_telling(lab, list(own)), None) or next(measures, None):
        return f"In line {own[found[0]]}, ${latex(found[0])}$ turns on whether {found[1]} holds."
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


def _telling(lab: Lab, parts: list[Node]) -> Iterator[tuple[Node, str]]:
    """Parts that bend where a fact, or the goal itself, goes from holding to failing."""
    theorem = lab.theorem
    sets = [lab.ordinary.floats(given) for given in ((), theorem.facts)]

    def tops(node: Node) -> tuple[Array, Array]:
        """For each instance, the largest entry of its value, and of minus that."""
        value = np.concatenate([values[node][..., is_valid] for values, is_valid in sets], axis=-1)
        value = value.reshape(-1, value.shape[-1])
        return value.max(axis=0), -value.min(axis=0)

    claims = [(f"`{name}`", claim) for name, fact in theorem.facts.items() for claim in fact.claims]
    sides = []
    for name, (left, relation, right) in [*claims, ("the goal", theorem.goal)]:
        over = tops(combine("-", left, right))[relation == ">="]
        if relation != "=" and min((over > _CLOSE).sum(), (over < -_CLOSE).sum()) >= _FEW:
            sides.append((name, over > _CLOSE, over < -_CLOSE))
    bends = {inner: outer for outer in reversed(parts) for inner in _bent_at(outer)}
    for inner, part in bends.items():
        for top in () if inner in theorem.parts or _is_plain(inner) else tops(inner):
            for name, fails, holds in sides:
                if min((top[fails] > 0).mean(), (top[holds] <= 0).mean()) > _TELLS:
                    yield part, name


def _bent_at(part: Node) -> Iterator[Node]:
    """The expressions at whose zeros it may bend or jump."""
    if part.op in _STRAIGHT:
        return
    inside = part.args[1:] if part.op == "/" else part.args
    if part.op in ("max", "min") and len(inside) == 1:  # of a vector, which 0 means nothing to
        inside = ()
    elif part.op in ("max", "min"):
        yield from (combine("-", a, b) for a, b in combinations(inside[:_MOST_COMPARED], 2))
    elif part.op in ("ceil", "floor"):
        yield combine("-", inside[0], number(1))
    yield from inside
    for each in part.args[part.op == "/" :]:
        yield from (inner for inner in each.walk() if not inner.rank and inner.args)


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


def _unstable_line(lab: Lab, lines: Sequence[Node], free: dict[Node, Array]) -> int:
    """One that floats get wrong on everyday instances, so that they would mislead the search."""
    wrong = np.zeros(len(lines))
    for place, index in enumerate(np.flatnonzero(lab.ordinary.floats([])[1])[:_PROBES].tolist()):
        if kept := lab.one(lab.ordinary, index, frozenset()):
            precise = kept.copy()
            for at, line in enumerate(lines):
                try:
                    right = precise[line].astype(float)[..., 0]
                except NoValue:
                    continue
                wrong[at] += not (
                    abs(free[line][..., place] - right) <= 1e-6 * (1 + abs(right))
                ).all()
    return next((at for at, count in enumerate(wrong, start=1) if count * 2 > _PROBES), 0)
