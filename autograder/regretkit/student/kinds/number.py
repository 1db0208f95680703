"""A number, or arithmetic that gives one."""

from decimal import Decimal

from regretkit.student.kinds.question import Form, Question, Reading, Typed
from regretkit.theory.language import NUMBER, Node, Unclear, number, parse
from regretkit.theory.typeset import latex
from regretkit.theory.values import NoValue, Values, shown

_MOST_HELPERS = 10


class Kind(Question):
    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        helpers: dict[str, Node] = {}
        for name, text in typed.above[-_MOST_HELPERS:]:
            try:
                helpers[name] = number(_worked_out(text or "", helpers)[1])
            except Unclear:  # it matters only if the answer uses it
                helpers.pop(name, None)
        tree, value = _worked_out(typed.text, helpers)
        result = latex(number(shown(value, 6).lstrip("-")))
        result = f"{'-' * (value < 0)}{result}"
        working = "" if latex(tree) == result else f"{latex(tree)} = "
        return Reading(value, f"read as {shown(value, 6)}.", rf"$\displaystyle {working}{result}$")


def _worked_out(text: str, helpers: dict[str, Node]) -> tuple[Node, Decimal]:
    try:
        tree = parse(text, dict.fromkeys(["e", "pi", *helpers], NUMBER))
        return tree, Values({}, helpers)[tree][0]
    except Unclear as problem:
        raise Unclear(f"{problem} Only arithmetic in this cell is read.") from None
    except NoValue:
        raise Unclear("It has no value: look for a division by 0, or a root or log.") from None
