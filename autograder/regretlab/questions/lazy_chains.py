"""Chains that could be written for any theorem, with no idea of why it is true."""

from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from regretkit.theory.theorem import Fact, Theorem, typed_sides

# Ways to write the larger of z and 0. The last is smooth, and a little too large.
_POSITIVE_PARTS = ("max(Z, 0)", "(Z + abs(Z))", "(Z + sqrt(Z**2))", "(Z + sqrt(Z**2 + 1e-9))")


def lazy_chains(stated: Mapping[str, Any]) -> Iterator[str]:
    theorem = Theorem(stated)
    left, right = map(str.strip, typed_sides(stated["goal"]))
    relation, names = theorem.goal.relation, list(theorem.facts)
    overs = [_excesses(fact) for fact in theorem.facts.values()]
    for side in (right, *stated["weaker"]):
        yield from (f"{left}\n{relation} {side} # {name}" for name in ["", *names])
    yield left + "".join(f"\n{relation} {right} # {name}" for name in names)
    yield f"{left}\n{relation} ({left} + {right}) / 2 # {names[0]}\n{relation} {right} # {names[1]}"
    for lines in _with_a_moving_floor(left, right, overs):
        yield left + _cited(relation, [*lines, right], ["", *names])
    for part in _POSITIVE_PARTS:
        misses = [" + ".join(part.replace("Z", over) for over in own) for own in overs]
        tails = [" + ".join(misses[at:]) for at in range(len(names))]
        ends = f"\n{relation} {right} # {names[-1]}"
        # One end of the goal, plus a multiple of how far the facts are from holding.
        room = " - 1e-4" * ("1e-9" in part)
        for multiple in ("2", "1e9", f"1e6 * (1 + norm({left}) + norm({right}))"):
            lines = [f"{right}{room} + {multiple} * ({tail})" for tail in tails]
            yield left + _cited(relation, lines, ["", *names]) + ends
        # One end where the facts that are left hold, or nearly, and the other end elsewhere.
        switches = [f"min(1, 1e9 * max({tail} - 1e-9, 0) * 1e9)" for tail in tails[1:]]
        lines = [f"{right} + ({left} - ({right})) * (1 - {switch})" for switch in switches]
        yield left + _cited(relation, lines, names[::-1]) + f"\n{relation} {right} # {names[0]}"


def _with_a_moving_floor(left: str, right: str, overs: list[list[str]]) -> Iterator[list[str]]:
    """Middle lines of which no part is ever 0, since each gives way where the goal holds."""
    floor = f"min({left} - ({right}), 0)"
    tails = [", ".join(chain(*overs[at:])) for at in range(len(overs))]
    for form in (
        f"1e6 * max(TAIL, {floor} / 1e7)",
        f"{floor} + abs({left} - ({right})) * ceil(max(TAIL, -1))",
    ):
        yield [f"{right} + {form.replace('TAIL', tail)}" for tail in tails]


def _cited(relation: str, lines: list[str], names: list[str]) -> str:
    return "".join(f"\n{relation} {line} # {n}" for line, n in zip(lines, names, strict=False))


def _excesses(fact: Fact) -> list[str]:
    """For each of its claims, a number that is positive just where it fails."""
    found = []
    for (a, b), claim in zip(pairwise(typed_sides(fact.says)), fact.claims, strict=True):
        over = f"({b} - ({a}))" if claim.relation == ">=" else f"({a} - ({b}))"
        is_a_vector = claim.left.rank or claim.right.rank
        found.append(("norm" if claim.relation == "=" else "max" if is_a_vector else "") + over)
    return found
