"""What a proof is about: its symbols, the facts that it may cite, and its goal."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from regretkit.theory.domains import Domain
from regretkit.theory.language import CONSTANTS, FUNCTIONS, MATRIX, SHAPES, Node, Unclear, parse
from regretkit.theory.typeset import RELATIONS, latex

# A recipe for making a fact hold may use these. Each is often at the end that leaves no room.
ROOM = {
    "slack": Domain("number", 0),
    "slacks": Domain("vector", 0),
    "share": Domain("number", 0, 1),
    "shares": Domain("vector", 0, 1),
}
_RELATION = re.compile("(<=|>=|==?)")


def are_comparable(a: Node, b: Node) -> bool:
    """A number beside a vector stands for each of its entries."""
    return a.rank == b.rank or MATRIX not in (a.rank, b.rank)


def typed_sides(statement: str) -> list[str]:
    return _RELATION.split(statement)[::2]


class Claim(NamedTuple):
    left: Node
    relation: str
    right: Node

    @classmethod
    def of(cls, left: Node, relation: str, right: Node) -> "Claim":
        if not are_comparable(left, right):
            raise Unclear(f"It compares {SHAPES[left.rank]} with {SHAPES[right.rank]}.")
        return cls(left, relation, right)

    @property
    def latex(self) -> str:
        return f"{latex(self.left)} {RELATIONS[self.relation]} {latex(self.right)}"


@dataclass
class Fact:
    says: str  # as typed
    claims: list[Claim]
    recipe: list[tuple[str, Node]]  # symbols to set, in turn, so that the claims hold


class Symbols:
    """From `{"P P_hat": "stochastic", "H": "1 / (1 - gamma)"}`: each is drawn, or else defined."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.ranks = dict(CONSTANTS)
        self.drawn: dict[str, Domain] = {}
        self.defined: dict[str, Node] = {}
        for names, text in given.items():
            for name in names.replace(",", " ").split():
                with _about(f"The symbol {name}"):
                    self._add(name, text)

    def _add(self, name: str, text: str) -> None:
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or name in (*FUNCTIONS, *ROOM):
            raise Unclear("Give it another name.")
        if domain := Domain.of(text):
            self.drawn[name], self.ranks[name] = domain, domain.rank
        else:
            self.defined[name] = parse(text, self.ranks)
            self.ranks[name] = self.defined[name].rank

    def behind(self, names: set[str]) -> list[str]:
        """These, and all that they are defined from."""
        for name in reversed(self.defined):
            names = names | (self.defined[name].symbols if name in names else set())
        return [name for name in (*self.drawn, *self.defined) if name in names]


class Theorem:
    """`stated` is as an author writes it, and as a release holds it."""

    def __init__(self, stated: Mapping[str, Any]) -> None:
        self.symbols = Symbols(stated["symbols"])
        self.facts: dict[str, Fact] = {}
        for name, given in stated["facts"].items():
            with _about(f"The fact {name}"):
                self.facts[name] = self._fact(*([given] if isinstance(given, str) else given))
        with _about("The goal"):
            goal, *more = self._claims(stated["goal"])
            if more or goal.relation == ">=":
                raise Unclear("Write it with one `=` or one `<=`.")
            # Each thing that may be proved, with its share of the points, the best first.
            self.goal, self.tiers = goal, [(goal, 1.0)]
            for side, share in sorted(stated.get("weaker", {}).items(), key=lambda t: -t[1]):
                self.tiers.append((goal._replace(right=parse(side, self.symbols.ranks)), share))

    @cached_property
    def parts(self) -> set[Node]:
        """Every expression that the task itself writes."""
        claims = [claim for fact in self.facts.values() for claim in fact.claims]
        sides = [side for c in (*claims, *dict(self.tiers)) for side in (c.left, c.right)]
        return {part for side in (*sides, *self.symbols.defined.values()) for part in side.walk()}

    def _claims(self, text: str) -> list[Claim]:
        pieces = _RELATION.split(text)
        if len(pieces) < 3:
            raise Unclear("It needs `=`, `<=` or `>=`.")
        sides = pairwise(parse(piece, self.symbols.ranks) for piece in pieces[::2])
        relations = (relation.replace("==", "=") for relation in pieces[1::2])
        return [Claim.of(a, sign, b) for sign, (a, b) in zip(relations, sides, strict=True)]

    def _fact(self, says: str, recipe: str = "") -> Fact:
        claims, steps = self._claims(says), []
        known = self.symbols.ranks | {name: domain.rank for name, domain in ROOM.items()}
        for line in (recipe or self._usual_recipe(says, claims)).split(";"):
            name, _, text = map(str.strip, line.partition("="))
            if name not in self.symbols.drawn:
                raise Unclear(f"Its recipe sets `{name}`, which is not a symbol that is drawn.")
            if (value := parse(text, known)).rank != known[name]:
                raise Unclear(f"Its recipe must set `{name}` to {SHAPES[known[name]]}.")
            steps.append((name, value))
        return Fact(says, claims, steps)

    def _usual_recipe(self, says: str, claims: list[Claim]) -> str:
        """Where one side is a symbol that the other does not use, set that symbol."""
        (left, relation, right), texts = claims[0], typed_sides(says)
        sides = (left, right, texts[1], relation == "<="), (right, left, texts[0], relation == ">=")
        for side, other, text, is_below in sides if len(claims) == 1 else ():
            domain = self.symbols.drawn.get(side.text)
            if domain and side.text not in self.symbols.behind(other.symbols):
                plural = "s" * domain.rank
                room = f"{'-' if is_below else '+'} slack{plural}"
                room = f"* share{plural}" if is_below and domain.low == 0 else room
                return f"{side.text} = ({text}) {'' if relation == '=' else room}"
        raise Unclear('Say how to make it hold, as in ("l1(M) <= H", "M = M * share * H / l1(M)").')


@contextmanager
def _about(what: str) -> Iterator[None]:
    try:
        yield
    except Unclear as problem:
        raise Unclear(f"{what}: {problem}") from None
