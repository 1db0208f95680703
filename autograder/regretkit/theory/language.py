"""Read an expression into a tree of the few operations that are allowed, with each part's shape."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from regretkit.theory.spellings import tokens_of

NUMBER, VECTOR, MATRIX = 0, 1, 2
SHAPES = ("a number", "a vector", "a matrix")
CONSTANTS = {"I": MATRIX, "ones": VECTOR, "e": NUMBER, "pi": NUMBER}
_ENTRYWISE = {NUMBER: NUMBER, VECTOR: VECTOR}
# For each function of one argument, the shapes that it takes, and what it gives for each.
FUNCTIONS = {
    **dict.fromkeys(("sqrt", "log", "log2", "log10", "exp", "ceil", "floor"), _ENTRYWISE),
    **{name: {VECTOR: NUMBER} for name in ("sum", "max", "min", "span")},
    "abs": {NUMBER: NUMBER, VECTOR: VECTOR, MATRIX: MATRIX},
    "norm": {NUMBER: NUMBER, VECTOR: NUMBER, MATRIX: NUMBER},
    "l1": {VECTOR: NUMBER, MATRIX: NUMBER},
    "inv": {MATRIX: MATRIX},
    "diag": {VECTOR: MATRIX},
}
MOST_TOKENS, _DEEPEST, _LONGEST_NUMBER, _LONGEST_RUN = 200, 25, 25, 8

_ALIASES = {"ln": "log", "maximum": "max", "minimum": "min", "fabs": "abs", "ptp": "span"}
# Other habits from numpy and from paper, by their name and number of arguments, a and b.
_HABITS = {
    **{(name, 2): "a · b" for name in ("dot", "matmul", "inner", "⟨")},
    **{(name, 1): "ones" for name in ("ones", "ones_like")},
    **{("power", 2): "a**b", ("square", 1): "a**2", ("solve", 2): "inv(a) @ b", ("eye", 1): "I"},
    ("log", 2): "log(a) / log(b)",
    **{("len", 1): "sum(ones)", ("mean", 1): "sum(a) / sum(ones)", ("transpose", 1): "a.T"},
    **{("norm2", 1): "sqrt(sum(a**2))", ("clip", 3): "min(max(a, b), c)"},
}
_CALLED = {*FUNCTIONS, *_ALIASES, *(name for name, _ in _HABITS)}
_NORMS = {"1": "l1", "2": "norm2", "inf": "norm"}
_PAIRS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "⌈": "⌉", "⌊": "⌋", "⟨": "⟩"}
_ENCLOSING = {"|": "abs", "‖": "norm", "⌈": "ceil", "⌊": "floor", "⟨": "⟨"}
_ADVICE = {
    **dict.fromkeys("\\$\a\b\f\v", "Type it as you would in Python, and not in LaTeX."),
    **dict.fromkeys("\"'“”‘’", "Write the answer as one plain string, and close its quotes."),
    **dict.fromkeys(
        ("<", ">", "<=", ">=", "="),
        "Close any bracket before it. A comparison is not a value here: use `max` or `min`.",
    ),
    ",": "Write a decimal with a point, and a large number with no commas.",
    "%": "Write a share as a decimal, such as 0.25.",
}


class Unclear(ValueError):
    """A text that can't be read. The message tells its writer why."""


class Node(NamedTuple):
    op: str  # "number", "symbol", "neg", "T", an operator or a function
    args: tuple["Node", ...]
    rank: int
    text: str = ""  # of a number or a symbol

    def walk(self) -> Iterator["Node"]:
        """Each part comes after its own parts."""
        for part in self.args:
            yield from part.walk()
        yield self

    @property
    def symbols(self) -> set[str]:
        return {part.text for part in self.walk() if part.op == "symbol"}


def number(value: object) -> Node:
    return Node("number", (), NUMBER, str(value))


def parse(text: str | list[str], symbols: Mapping[str, int]) -> Node:
    """`symbols` gives the shape of each name that may be used."""
    tokens = tokens_of(text) if isinstance(text, str) else text
    if len(tokens) > MOST_TOKENS:
        raise Unclear(f"It is too long: the limit is {MOST_TOKENS} symbols and signs.")
    parser = _Parser(tokens, symbols)
    tree = parser.sum()
    if parser.next:
        raise parser.unexpected()
    return tree


def starts_a_value(token: str) -> bool:
    return token[:1].isalnum() or _is_number(token) or token in ("(", "[", "⌈", "⌊", "⟨")


def _is_number(token: str) -> bool:
    return token.isascii() and token.removeprefix(".")[:1].isdigit()


class _Parser:
    """Python's precedence. Factors that stand side by side are multiplied, as on paper."""

    def __init__(self, tokens: list[str], symbols: Mapping[str, int]) -> None:
        self._left, self._symbols = tokens[::-1], symbols
        self._open: list[str] = []
        self._depth = 0

    @property
    def next(self) -> str:
        return self._left[-1] if self._left else ""

    def unexpected(self) -> Unclear:
        if not (token := self.next):
            what = f"`{self._open[-1]}` is never closed" if self._open else "It stops short"
            return Unclear(f"{what}.")
        if token in _PAIRS.values():
            return Unclear(f"A `{token}` closes nothing, or comes too soon.")
        shown = f"`{token}`" if token.isprintable() and token != "`" else "One character"
        return Unclear(f"{shown} has no meaning there. {_ADVICE.get(token, '')}".strip())

    def sum(self) -> Node:
        tree = self._product()
        while sign := self._take("+", "-"):
            tree = combine(sign, tree, self._product())
        return tree

    def _take(self, *wanted: str) -> str:
        return self._left.pop() if self.next in wanted else ""

    def _product(self) -> Node:
        tree, sign = self._signed(), ""
        while True:
            if given := self._take("*", "/", "@", "·"):
                sign, tree = given, combine(given, tree, self._signed())
            elif not self._is_at_a_factor():
                return tree
            elif _is_number(self.next):
                raise Unclear(f"A sign, such as `*`, is missing before `{self.next[:20]}`.")
            else:
                factor = self._signed()
                if sign == "/" and factor.rank == NUMBER:
                    raise Unclear("Put brackets around all that you divide by, or `*` after it.")
                tree = combine("·", tree, factor)

    def _is_at_a_factor(self) -> bool:
        return self._opens_bars(self.next) or starts_a_value(self.next)

    def _opens_bars(self, token: str) -> bool:
        return token in ("|", "‖") and self._open[-1:] != [token]

    def _signed(self) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unclear(f"It is nested more than {_DEEPEST} deep.")
        if sign := self._take("+", "-"):
            tree = self._signed()
            tree = Node("neg", (tree,), tree.rank) if sign == "-" else tree
        else:
            tree = self._with_methods(self._atom())
            if self._take("**"):
                tree = combine("**", tree, self._signed())
        self._depth -= 1
        return tree

    def _with_methods(self, tree: Node) -> Node:
        while self.next == "." or (tree.rank and self._left[-2:] == ["T", "**"]):
            self._left.pop()
            if self._take("T"):
                tree = Node("T", (tree,), MATRIX) if tree.rank == MATRIX else tree
            elif (name := self._take(*_CALLED)) and self.next == "(":
                tree = call(name, [tree, *self._enclosed()])
            else:
                raise Unclear("After a dot, only `.T` and functions such as `.max()` can be read.")
        return tree

    def _atom(self) -> Node:
        token = self.next
        if token in _PAIRS:
            parts = self._enclosed()
            order = self._take("_1", "_2")[1:] if token == "‖" else ""
            if token in _ENCLOSING:
                return call(_NORMS.get(order, _ENCLOSING[token]), parts)
            if len(parts) != 1:
                raise Unclear(f"`{token}` must hold one expression. {_ADVICE[','] * bool(parts)}")
            return parts[0]
        if _is_number(token):
            digits, _, exponent = self._left.pop().replace("_", "").lower().partition("e")
            if len(digits) > _LONGEST_NUMBER or len(exponent.lstrip("+-")) > 3:
                raise Unclear(f"The number `{token[:12]}…` is too long.")
            return number(f"{digits}e{exponent}" if exponent else digits)
        if not (token[:1].isalpha() and token.isascii()):
            raise self.unexpected()
        self._left.pop()
        if token in _CALLED and self.next == "(":
            return call(token, self._enclosed())
        if symbol := self._symbol(token):
            return Node("symbol", (), self._symbols[symbol], symbol)
        if token in _CALLED:
            return call(token, [self._bare_argument(token)])
        if len(names := self._run_together(token)) > 1:
            self._left += names[::-1]
            return self._atom()
        raise Unclear(self._unknown(token))

    def _symbol(self, token: str) -> str:
        """`c1` is `c_1`, and `V*` is `V_star` unless a factor follows."""
        alike = {name.replace("_", ""): name for name in self._symbols}
        bare = token.replace("_", "")
        symbol = token if token in self._symbols else alike.get(bare, "")
        if self.next == "*" and (starred := alike.get(f"{bare}star")):
            following = "".join(self._left[-2:-1])
            if not (symbol and (starts_a_value(following) or self._opens_bars(following))):
                self._left.pop()
                return starred
        return symbol

    def _run_together(self, token: str) -> list[str]:
        """Symbols with nothing between them, as in `MHK`. The parser takes them one at a time."""
        own = sorted(self._symbols.keys() - CONSTANTS.keys(), key=len, reverse=True)
        names = re.findall("|".join(own), token) if own and len(token) <= _LONGEST_RUN else []
        return names if "".join(names) == token else []

    def _bare_argument(self, function: str) -> Node:
        """As in `ln n`. In `ln 2 n` or `ln n**2`, there is no telling where it ends."""
        argument = self._atom() if starts_a_value(self.next) and self.next not in _CALLED else None
        if not argument or self.next == "**" or self._is_at_a_factor():
            raise Unclear(f"Write `{function}(…)`, with brackets.")
        return argument

    def _enclosed(self) -> list[Node]:
        self._open.append(opening := self._left.pop())
        parts = [] if self.next == ")" else [self.sum()]
        while parts and self._take(","):
            if self._left[-2:] == ["=", "ord"]:
                del self._left[-2:]
            parts.append(number("inf") if self._take("inf") else self.sum())
        if not self._take(_PAIRS[opening]):
            raise self.unexpected()
        self._open.pop()
        return parts

    def _unknown(self, name: str) -> str:
        known = {each.lower(): each for each in [*FUNCTIONS, *self._symbols]}
        said = f"`{name[:40]}` is not known here."
        if close := difflib.get_close_matches(name[:40].lower(), known, 1, 0.7):
            return f"{said} Did you mean `{known[close[0]]}`?"
        own = [f"`{each}`" for each in self._symbols if each not in CONSTANTS]
        if self.next == "(":
            return f"{said} The functions are {', '.join(FUNCTIONS)}."
        return f"{said} The symbols are {', '.join(own)}." if own else said


def call(name: str, args: list[Node]) -> Node:
    name = _ALIASES.get(name, name)
    if name in ("norm", "norm2") and len(args) == 2 and args[1].text in _NORMS:
        is_of_rows = args[0].rank == MATRIX and args[1].text == "inf"
        if args[0].rank == MATRIX and not is_of_rows:
            raise Unclear("Of a matrix's norms, only `l1` can be read: its largest row sum.")
        name, args = "l1" if is_of_rows else _NORMS[args[1].text], args[:1]
    if number("inf") in args:
        raise Unclear("`inf` has no meaning there.")
    if habit := _HABITS.get((name, len(args))):
        given = dict(zip("abc", args, strict=False))
        return _with(given, parse(habit, CONSTANTS | {n: a.rank for n, a in given.items()}))
    if len(args) > 1 and name in ("max", "min"):
        if any(each.rank == MATRIX for each in args):
            raise Unclear(f"`{name}` compares numbers and vectors, and not matrices.")
        return Node(name, tuple(args), max(each.rank for each in args))
    if len(args) != 1 or name not in FUNCTIONS:
        raise Unclear(f"`{name}` is given the wrong number of arguments.")
    first = args[0]
    if first.rank not in FUNCTIONS[name]:
        shapes = " or ".join(SHAPES[rank] for rank in FUNCTIONS[name])
        raise Unclear(f"`{name}` takes {shapes}, and is given {SHAPES[first.rank]}.")
    return Node(name, (first,), FUNCTIONS[name][first.rank])


def _with(given: dict[str, Node], tree: Node) -> Node:
    return given.get(tree.text) or tree._replace(args=tuple(_with(given, a) for a in tree.args))


def combine(sign: str, left: Node, right: Node) -> Node:
    """Refuses what numpy would broadcast into something that nobody meant."""
    sign = ("@" if left.rank and right.rank else "*") if sign == "·" else sign
    ranks, rank = (left.rank, right.rank), max(left.rank, right.rank)
    shapes = f"{SHAPES[left.rank]} and {SHAPES[right.rank]}"
    if sign == "@":
        if NUMBER in ranks:
            raise Unclear(f"`@` stands between {shapes}. Multiply by a number with `*`.")
        rank = sum(ranks) - 2
    elif sign == "**" and left.rank == MATRIX and right == Node("neg", (number(1),), NUMBER):
        return call("inv", [left])
    elif sign == "**" and MATRIX in ranks:
        raise Unclear("Write a power of a matrix as a product with `@`.")
    elif sign == "/" and MATRIX in ranks and right.rank:
        raise Unclear(f"`/` stands between {shapes}. Use `inv`.")
    elif sign == "*" and MATRIX in ranks and NUMBER not in ranks:
        raise Unclear(f"`*` stands between {shapes}. Write their product with `@`.")
    elif sign in "+-" and MATRIX in ranks and left.rank != right.rank:
        advice = " The identity matrix is `I`." if NUMBER in ranks else ""
        raise Unclear(f"`{sign}` stands between {shapes}.{advice}")
    return Node(sign, (left, right), rank)
