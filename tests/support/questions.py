"""A master with a question of each kind, worth 16 points, and an optional written one."""

from nbformat.v4 import new_code_cell, new_markdown_cell

from regretlab.questions.posed import read_questions
from support.ordinary import question
from support.theorems import BOUND, BOUND_PROOF
from support.tiny_master import nbgrader_cell


def _cell(text, python="", *entries):
    python = f"```python\n{python}\n```\n\n" if python else ""
    listed = "".join(f"{entry}\n" for entry in entries)
    return f"{text}\n\n=== BEGIN KEY ===\n\n{python}{listed}\n=== END KEY ==="


CELLS = {
    "cost": _cell(
        "### Question 1: exploring\n\nFind the cost of exploring at the rate @{rate}.",
        "rate = draw(0.05, 0.1, 0.2)",
        "- [x] `rate * 0.2875`\n  > Only exploration still costs anything.",
        "- [ ] `0`\n  > The agent never stops exploring.",
    ),
    "pulls": _cell(
        "### Question 2: pulls\n\nHow many pulls expose a gap?",
        "symbols = {'n': 'whole in [2, inf)', 'Delta': 'number in (0, 1]'}",
        "- [x] `16 * log(n) / Delta**2`",
        "- [ ] `16 * log(n) / Delta`\n  > That bounds the regret.",
    ),
    "order_in_n": _cell(
        "### Question 3: growth\n\nHow does the gap-free bound grow?",
        "symbols = {'n K': 'whole in [2, inf)'}\ngrowth = 'n'",
        "- [x] `sqrt(n * log(n))`",
        "- [ ] `sqrt(n)`\n  > The logarithm stays.",
    ),
    "why_log": _cell(
        "### Question 4: the logarithm\n\nWhere does it come from?",
        "",
        "- [x] The union bound\n  > It covers every count.",
        "- [ ] The variance\n  > Variance does not grow.",
        "- [ ] The gap\n  > The gap is fixed.",
    ),
    "needed": _cell(
        "### Question 5: Hoeffding\n\nWhat must the samples be?",
        "",
        "- [x] independent\n- [x] of a fixed number",
        "- [ ] Gaussian\n  > Bounded is enough.\n- [ ] symmetric\n  > No such thing is used.",
    ),
    "steps": _cell(
        "### Question 6: the good event\n\nProve that it is likely.",
        "needs = {2: [], 3: [1, 2]}",
        "- [x] Bound the lower tail\n- [x] Bound the upper tail",
        "- [x] We add the two\n- [x] We conclude",
        "- [ ] We multiply the two\n  > They are dependent.",
    ),
    "prove_bound": _cell(
        "### Question 7: the simulation bound",
        "\n".join(f"{k} = {v!r}" for k, v in (BOUND | {"routes": [BOUND_PROOF]}).items()),
    ),
}
SECRETS = ["0.2875", "Only exploration", "Delta**2", "never stops", "every count", "Q - H / 2"]
_TASKS = {
    **{"cost": ("number", 2), "pulls": ("formula", 2), "order_in_n": ("formula", 1)},
    **{"why_log": ("choice", 3), "needed": ("choice", 1), "steps": ("order", 3)},
    "prove_bound": ("proof", 4),
}


def master(optional_points=0, **texts):
    code = "import numpy as np\n\nfrom regretkit import check, status"
    cells = [nbgrader_cell(new_code_cell, "setup", code, tags=["setup"])]
    for name, (kind, points) in _TASKS.items():
        cells.append(question(name, (CELLS | texts)[name], points))
        cells[-1].metadata["tags"] = [f"kind:{kind}"]
    model = "So.\n\n=== BEGIN MARK SCHEME ===\n- 100%: says so.\n=== END MARK SCHEME ==="
    asked = new_markdown_cell("### Question 8 (optional): in words", id="asked")
    return [*cells, asked, question("in_words", model, optional_points)]


def posed(course, name):
    return read_questions(course, "lab")[name]


def letters(course, name, *words):
    """Of the options that have these words."""
    options = posed(course, name).form["options"]
    return [next(c for c in options if word in options[c].split()) for word in words]
