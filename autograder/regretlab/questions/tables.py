"""What a question shows of its symbols, facts and goal: as mathematics, and as they are typed."""

from collections.abc import Mapping
from typing import Any

from regretkit.theory.domains import Domain
from regretkit.theory.language import parse
from regretkit.theory.theorem import Symbols, Theorem
from regretkit.theory.typeset import RELATIONS, latex, symbol

_HOW = """\
<details><summary>How to write it</summary>

Go from one side of the goal to the other. Start each line after the first with `=` or `<=`. After
a step that needs a fact, write `#` and the fact's name. A step may cite one fact, and may always
use what the symbols are.

Type as in numpy: `+ - * / @ **`, `sqrt`, `log`, `exp`, `abs`, `ceil`, `floor`, `max`, `min` and
`sum`. `norm` is the largest absolute entry, `span` the largest entry less the smallest, and `l1`
the sum of a vector's absolute entries, or the largest such sum over a matrix's rows. `inv` inverts,
`I` is the identity and `ones` a vector of ones. Vectors are compared entry by entry.

`check` tries each step on thousands of instances, and the server on others. That is testing, and
not formal verification.

</details>"""


def symbols_table(given: Mapping[str, str]) -> str:
    ranks, rows = Symbols(given).ranks, ["| Symbol | As typed | It is |", "|:--|:--|:--|"]
    for together, text in given.items():
        names = together.replace(",", " ").split()
        meaning = Domain.of(text) or f"short for ${latex(parse(text, ranks))}$"
        shown, typed = (", ".join(map(form, names)) for form in (_as_maths, _as_typed))
        rows.append(f"| {shown} | {typed} | {meaning} |")
    return "\n".join(rows)


def theorem_tables(stated: Mapping[str, Any]) -> str:
    theorem, rows = Theorem(stated), ["| Fact | It says | As typed |", "|:--|:--|:--|"]
    for name, fact in theorem.facts.items():
        first, *rest = fact.claims
        says = first.latex + "".join(f" {RELATIONS[c.relation]} {latex(c.right)}" for c in rest)
        rows.append(f"| `{name}` | ${says}$ | {_as_typed(fact.says)} |")
    weaker = [
        f"A proof with ${latex(goal.right)}$ on the right earns {share:.0%} of the points."
        for goal, share in theorem.tiers[1:]
    ]
    goal = ["**Prove that**", f"$${theorem.goal.latex}.$$", *weaker]
    return "\n\n".join([symbols_table(stated["symbols"]), "\n".join(rows), *goal, _HOW])


def _as_maths(name: str) -> str:
    return f"${symbol(name)}$"


def _as_typed(text: str) -> str:
    return f"`{text}`".replace("|", "\\|")
