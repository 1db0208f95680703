"""Read an expression into a tree of the few operations that are allowed, with each part's shape."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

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
MOST_TOKENS, _DEEPEST, _LONGEST_NUMBER = 200, 25, 25

_ALIASES = {"ln": "log", "maximum": "max", "minimum": "min", "fabs": "abs"}
_PAIRS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "⌈": "⌉", "⌊": "⌋"}
_ENCLOSING = {"|": "abs", "‖": "norm", "⌈": "ceil", "⌊": "floor"}
_SPELLINGS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("×·⋅∙∗", "*"),
    **dict.fromkeys("\u200b\ufeff\u2061", ""),
    **{"÷": "/", "⁄": "/", "∥": "‖", "√": " sqrt ", "𝟙": " ones ", "ᵀ": ".T", "…": "..."},
    **{"½": "(1/2)", "¼": "(1/4)", "¾": "(3/4)", "⅓": "(1/3)", "∆": "Δ"},
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:np|numpy|math)\.(?:linalg\.)?", ""),
        (r"\|\|", "‖"),
        (r"(?<=‖)(?:_?∞|_inf\b)", ""),
        (r"\^\*", "_star"),
        (r"\^", "**"),
        ("\u0302", "_hat "),
        ("[\u0304\u0305]", "_bar "),
        ("\u0303", "_tilde "),
        (r" +(?=_)", ""),
        ("==", "="),
        ("=<", "<="),
    )
]
_TOKEN = re.compile(
    r"(?:\d[\d_]*(?:\.[\d_]*)?|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z]\w*|\.{3}|\*\*|//|[<>]=|\S", re.ASCII
)
_ADVICE = {
    **dict.fromkeys("\\$\a\b\f\v", "Type it as you would in Python, and not in LaTeX."),
    **dict.fromkeys("\"'“”‘’", "Write the answer as one plain string, and close its quotes."),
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


def tokens_of(text: str) -> list[str]:
    """The same for each way in which people type a thing."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"**({raised[0]})", text)
    text = re.sub("[₀-₉]+", lambda lowered: f"_{lowered[0]} ", text)
    for _ in range(2):  # a raised minus comes out of the first round as a long one
        text = unicodedata.normalize("NFKD", text.translate(str.maketrans(_SPELLINGS)))
    text = re.sub("[Α-ΡΣ-Ωα-ω]", _spelt_out, text)
    text = re.sub(" +(?=[\u0300-\u036f])", "", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)


def _spelt_out(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")
    return f" {name.title() if letter[0].isupper() else name} "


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
    return token[:1].isalnum() or _is_number(token) or token in ("(", "[", "⌈", "⌊")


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
            if given := self._take("*", "/", "@"):
                sign, tree = given, combine(given, tree, self._signed())
            elif not self._is_at_a_factor():
                return tree
            elif _is_number(self.next):
                raise Unclear(f"A sign, such as `*`, is missing before `{self.next[:20]}`.")
            else:
                factor = self._signed()
                if sign == "/" and factor.rank == NUMBER:
                    raise Unclear("Put brackets around all that you divide by, or `*` after it.")
                tree = combine("@" if tree.rank and factor.rank else "*", tree, factor)

    def _is_at_a_factor(self) -> bool:
        opens_bars = self.next in ("|", "‖") and self._open[-1:] != [self.next]
        return opens_bars or starts_a_value(self.next)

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
        while self._take("."):
            if self._take("T"):
                tree = Node("T", (tree,), MATRIX) if tree.rank == MATRIX else tree
            elif (name := self._take(*FUNCTIONS)) and self._take("(") and self._take(")"):
                tree = call(name, [tree])
            else:
                raise Unclear("After a dot, only `.T` and the likes of `.max()` can be read.")
        return tree

    def _atom(self) -> Node:
        token = self.next
        if token in _PAIRS:
            (inner,) = self._enclosed(several=False)
            return call(_ENCLOSING[token], [inner]) if token in _ENCLOSING else inner
        if _is_number(token):
            digits, _, exponent = self._left.pop().replace("_", "").lower().partition("e")
            if len(digits) > _LONGEST_NUMBER or len(exponent.lstrip("+-")) > 3:
                raise Unclear(f"The number `{token[:12]}…` is too long.")
            return number(f"{digits}e{exponent}" if exponent else digits)
        if not (token[:1].isalpha() and token.isascii()):
            raise self.unexpected()
        self._left.pop()
        alike = (name for name in self._symbols if name.replace("_", "") == token.replace("_", ""))
        if symbol := token if token in self._symbols else next(alike, ""):
            return Node("symbol", (), self._symbols[symbol], symbol)
        if (name := _ALIASES.get(token, token)) in FUNCTIONS:
            if self.next == "(":
                return call(name, self._enclosed(several=True))
            if not starts_a_value(self.next) or self.next in FUNCTIONS:
                raise Unclear(f"Write `{token}(…)`, with brackets.")
            return call(name, [self._bare_argument(token)])
        raise Unclear(self._unknown(token))

    def _bare_argument(self, function: str) -> Node:
        """As in `ln n`. In `ln 2 n` or `ln n**2`, there is no telling where it ends."""
        argument = self._atom() if self.next not in _ALIASES else None
        if not argument or self.next == "**" or self._is_at_a_factor():
            raise Unclear(f"Write `{function}(…)`, with brackets.")
        return argument

    def _enclosed(self, several: bool) -> list[Node]:
        self._open.append(opening := self._left.pop())
        parts = [self.sum()]
        while several and self._take(","):
            parts.append(self.sum())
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
    first, *rest = args
    if rest and name in ("max", "min") and all(each.rank < MATRIX for each in args):
        return Node(name, tuple(args), max(each.rank for each in args))
    if rest:
        raise Unclear(f"`{name}` takes one argument here.")
    if first.rank not in FUNCTIONS[name]:
        shapes = " or ".join(SHAPES[rank] for rank in FUNCTIONS[name])
        raise Unclear(f"`{name}` takes {shapes}, and is given {SHAPES[first.rank]}.")
    return Node(name, (first,), FUNCTIONS[name][first.rank])


def combine(sign: str, left: Node, right: Node) -> Node:
    """Refuses what numpy would broadcast into something that nobody meant."""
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
