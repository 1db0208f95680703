"""An expression as LaTeX, so that its writer sees how it was read."""

import re

from regretkit.theory.language import VECTOR, Node

RELATIONS = {"=": "=", "<=": r"\le", ">=": r"\ge"}
_GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_NAMES = {name: rf"\{name}" for name in _GREEK.split()}
_NAMES |= {
    "epsilon": r"\varepsilon",
    "eps": r"\varepsilon",
    "lam": r"\lambda",
    "ones": r"\mathbf{1}",
}
_AROUND = {
    "abs": r"\left\lvert %s\right\rvert",
    "norm": r"\left\lVert %s\right\rVert_\infty",
    "sqrt": r"\sqrt{%s}",
    "ceil": r"\left\lceil %s\right\rceil",
    "floor": r"\left\lfloor %s\right\rfloor",
}
_OPERATORS = {"log": r"\ln", "log2": r"\log_2", "log10": r"\log_{10}", "l1": r"\ell_1"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LEVELS = {"+": _SUM, "-": _SUM, "neg": _SUM, "*": _PRODUCT, "@": _PRODUCT, "/": _PRODUCT}
_LEVELS |= dict.fromkeys(("**", "inv", "T"), _POWER)


def latex(node: Node) -> str:
    op, args = node.op, node.args
    if op == "number":
        digits, _, exponent = node.text.lower().partition("e")
        return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
    if op == "symbol":
        return symbol(node.text)
    if op in ("+", "-"):
        return f"{latex(args[0])} {op} {_at_least(_PRODUCT, args[1])}"
    if op == "neg":
        return f"-{_at_least(_PRODUCT, args[0])}"
    if op in ("*", "@"):
        return _product(node)
    if op == "/":
        return rf"\frac{{{latex(args[0])}}}{{{latex(args[1])}}}"
    if _LEVELS.get(op) == _POWER:
        exponent = {"inv": "-1", "T": r"\top"}.get(op) or latex(args[1])
        return f"{{{_at_least(_ATOM, args[0])}}}^{{{exponent}}}"
    inside = ", ".join(map(latex, args))
    if op in _AROUND:
        return _AROUND[op] % inside
    return _OPERATORS.get(op, rf"\operatorname{{{op}}}") + _bracketed(inside)


def symbol(name: str) -> str:
    """Such as `mu_hat_a` or `Q_star`."""
    first, *parts = re.sub(r"^([A-Za-z])(\d+)$", r"\1_\2", name).split("_")
    text = _word(first, "mathit")
    for accent in (part for part in parts if part in ("hat", "bar", "tilde")):
        text = rf"\{accent}{{{text}}}"
    below = [_word(p, "mathrm") for p in parts if p not in ("hat", "bar", "tilde", "star", "prime")]
    text += f"_{{{','.join(below)}}}" if below else ""
    return text + ("^{*}" if "star" in parts else r"^{\prime}" if "prime" in parts else "")


def _word(word: str, style: str) -> str:
    return _NAMES.get(word) or (rf"\{style}{{{word}}}" if len(word) > 1 else word)


def _product(node: Node) -> str:
    left, right = node.args
    if _is_entrywise(node):
        return rf"{_at_least(_PRODUCT, left)} \odot {_at_least(_POWER, right)}"
    if _starts_with_a_row(node):
        row = latex(left) if _starts_with_a_row(left) else rf"{{{_at_least(_ATOM, left)}}}^\top"
        return rf"{row}\, {_at_least(_POWER if _starts_with_a_row(right) else _PRODUCT, right)}"
    before = latex(left) if left.op == "neg" else _at_least(_PRODUCT, left)
    after = _at_least(_PRODUCT, right)
    sign = r" \cdot " if re.match(r"(?:\{|\\frac\{)*[\d.]", after) else r"\, "
    return f"{before}{sign}{after}"


def _starts_with_a_row(node: Node) -> bool:
    return node.op == "@" and node.args[0].rank == VECTOR


def _is_entrywise(node: Node) -> bool:
    return node.op == "*" and all(each.rank == VECTOR for each in node.args)


def _at_least(level: int, node: Node) -> str:
    text, own = latex(node), _LEVELS.get(node.op, _ATOM)
    if text.startswith("-") or _is_entrywise(node):
        own = _SUM
    elif node.op == "number" and "e" in node.text.lower():
        own = _PRODUCT
    return text if own >= level else _bracketed(text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text else f"({text})"
