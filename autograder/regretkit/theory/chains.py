"""Read a proof: a chain of lines, each joined to the last by a relation and perhaps a fact."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from regretkit.theory.language import (
    MATRIX,
    MOST_TOKENS,
    Node,
    Unclear,
    parse,
    starts_a_value,
)
from regretkit.theory.spellings import tokens_of
from regretkit.theory.theorem import Claim, Symbols, Theorem
from regretkit.theory.typeset import RELATIONS
from regretkit.theory.values import NoValue, Values

MOST_LINES, MOST_WORK = 30, 600
_MOST_DIGITS = 9  # either side of the point, in a constant
_MOST_CITED = 2
_NO_LINE = ("...", "QED", "QED.", "Q.E.D.", "∎", "□")
# About how long each takes to test, where a sum of two numbers takes 1.
_WORK = {"number": 0, "symbol": 0, "inv": 6, "exp": 8, "log": 12, "log2": 24, "log10": 12}


@dataclass
class Step:
    claim: Claim
    number: int  # of the line that it leads to
    cited: list[str]  # there should be one at most


@dataclass
class Chain:
    lines: list[Node]
    steps: list[Step]


@dataclass
class _Typed:
    relation: str = ""
    tokens: list[str] = field(default_factory=list)
    comment: str = ""


def read_chain(text: str, theorem: Theorem) -> Chain:
    typed = _split(text)
    if not 2 <= len(typed) <= MOST_LINES:
        raise Unclear(f"A proof has 2 to {MOST_LINES} lines, joined by `=` or `<=`.")
    relations = {line.relation for line in typed}
    if {"<=", ">="} <= relations:
        raise Unclear("It has both `<=` and `>=`, so nothing follows about its two ends.")
    if theorem.goal.relation == "=" and relations & {"<=", ">="}:
        raise Unclear("The goal is an identity, so every step must be `=`.")
    lines, steps = list[Node](), []
    for number, line in enumerate(typed, start=1):
        try:
            lines.append(parse(line.tokens, theorem.symbols.ranks))
            if number > 1:
                claim = Claim.of(lines[-2], line.relation, lines[-1])
                steps.append(Step(claim, number, _cited(line.comment, theorem)))
        except Unclear as problem:
            raise Unclear(f"Line {number}: {problem}") from None
    require_testable(lines, theorem.symbols)
    return Chain(lines, steps)


def _split(text: str) -> list[_Typed]:
    """At each relation, wherever the text's own lines end."""
    lines = [_Typed()]
    for row in text.splitlines():
        code, _, comment = row.partition("#")
        tokens, last = tokens_of(code), lines[-1].tokens
        if "".join(tokens).upper() in _NO_LINE:
            continue
        ends_a_value = last and (last[-1][-1].isalnum() or last[-1] in (")", "]"))
        if tokens and ends_a_value and starts_a_value(tokens[0]):
            raise Unclear(f"Line {len(lines) + 1} must start with `=` or `<=`.")
        for at, token in enumerate(tokens):
            if len(own := lines[-1].tokens) > MOST_TOKENS:
                raise Unclear(f"Line {len(lines)} has over {MOST_TOKENS} symbols and signs.")
            if token not in (*RELATIONS, "<", ">") or (at and own.count("(") > own.count(")")):
                own.append(token)
            elif token in RELATIONS:
                lines.append(_Typed(token))
            else:
                raise Unclear(f"Line {len(lines) + 1}: write `{token}=`. No step need be strict.")
        lines[-1].comment += f" {comment}"
    for line, after in pairwise(lines):
        if line.tokens == ["..."] and after.relation == "=":  # steps that are still to come
            after.relation = line.relation or "="
    return [line for line in lines if line.tokens != ["..."]]


def _cited(comment: str, theorem: Theorem) -> list[str]:
    """The facts that a comment names. Any other words in it are the student's own notes."""
    text, found = " ".join(re.findall(r"[^\W_]+", comment.lower())), []
    for name in sorted(theorem.facts, key=len, reverse=True):
        text, count = re.subn(rf"\b{' ?'.join(name.lower().split('_'))}\b", "#", text)
        found += [name] if count else []
    return found[:_MOST_CITED]


def _work(part: Node) -> int:
    is_a_root = part.op == "**" and not part.args[1].text.isdigit()
    weight = 20 if is_a_root else _WORK.get(part.op, max(1, len(part.args) - 1))
    return weight * (3 if part.rank == MATRIX else 1 + part.rank)


def require_testable(lines: list[Node], symbols: Symbols) -> None:
    """With more extreme constants, what is true could not be told from what is false by a hair."""
    if sum(_work(part) for line in lines for part in set(line.walk())) > MOST_WORK:
        raise Unclear("It is too long to check. Use fewer or shorter lines.")
    values = Values({}, {})
    constants = {"e", "pi"} - symbols.drawn.keys() - symbols.defined.keys()
    for number, line in enumerate(lines, start=1):
        for part in (part for part in line.walk() if part.symbols <= constants):
            try:
                value = values[part][0]
            except NoValue:
                raise Unclear(f"Line {number} has a part with no value, such as 1 / 0.") from None
            if value and abs(value.adjusted()) > _MOST_DIGITS:
                raise Unclear(f"Line {number} has a constant beyond 10 to the ±{_MOST_DIGITS}.")
