"""A formula in the question's symbols."""

import re

from regretkit.student.kinds.question import Form, Question, Reading, Typed
from regretkit.theory.chains import require_testable
from regretkit.theory.language import SHAPES, Unclear, parse
from regretkit.theory.theorem import Symbols
from regretkit.theory.typeset import latex

_ORDER = re.compile(r"(?:O|Θ|Theta) ?(\(.*\))", re.DOTALL)


class Kind(Question):
    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        symbols, order = Symbols(form["symbols"]), form["growth"] and _ORDER.fullmatch(typed.text)
        tree = parse(order[1] if order else typed.text, symbols.ranks)
        if tree.rank != form["rank"]:
            raise Unclear(f"It is {SHAPES[tree.rank]}, and {SHAPES[form['rank']]} is asked for.")
        require_testable([tree], symbols)
        said = f"read as `{' '.join(typed.text.split())}`."
        return Reading(tree, said, rf"$\displaystyle {latex(tree)}$")
