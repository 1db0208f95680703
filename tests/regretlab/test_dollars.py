"""Where a formula starts and ends, here and in JupyterLab itself."""

import unicodedata

import nbformat
import pytest
from bs4 import BeautifulSoup

from regretlab.markdown import render
from support.browser import chromium, jupyter_server, new_tab

# Each text, its formulas, and the words around them.
CASES = [
    (r"is $\approx$0.24, so $x$", ["≈", "x"], "is 0.24, so"),
    (r"a 4$\times$4 grid, $\gamma=$0.95", ["×", "γ="], "a 4 4 grid, 0.95"),
    ("$ a $ and $b$$c$", ["a", "b", "c"], "and"),
    ("$a\n- b$ then $$c\n+ d$$", ["a−b", "c+d"], "then"),
    ("| x | y |\n|-|-|\n| $|a|$ | 1 |", ["|a|"], "x y 1"),
    (r"$\textbf{if $x$}$ so", ["ifx"], "so"),
    (r"\\(a\\) and \\[b\\]", ["a", "b"], "and"),
    (r"\\$5 or \\$6, and $\$7$", ["$7"], "$5 or $6, and"),
    ("costs $5\n\nso $x$", ["x"], "costs $5 so"),
    ("$$ slipped\n\nso $$x$$", ["x"], "$$ slipped so"),
    ("$a^{2$ is cut short\n\n$x$", ["x"], "$a^{2$ is cut short"),
    ("so\n\n    $x$\n\n~~~\n$y$\n~~~", [], "so $x$ $y$"),
]


def plain(formula):
    return "".join(unicodedata.normalize("NFKC", formula).split())


@pytest.mark.parametrize(("text", "formulas", "words"), CASES)
def test_a_formula_starts_and_ends_at_these_places(text, formulas, words):
    page = BeautifulSoup(render(text), "html.parser")
    found = [plain(math.replace_with(" ").text) for math in page.select("math")]
    assert (found, page.text.split()) == (formulas, words.split())


def test_one_backslash_keeps_a_dollar_too():
    """JupyterLab needs two, and would set "5 or" as maths."""
    assert BeautifulSoup(render(r"\$5 or \$6"), "html.parser").text.strip() == "$5 or $6"


@pytest.mark.slow
def test_jupyterlab_agrees(tmp_path):
    cells = [nbformat.v4.new_markdown_cell(text) for text, _, _ in [*CASES, ("$z$", [], "")]]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "cases.ipynb")
    with (
        jupyter_server(tmp_path, tmp_path / "home") as (address, token),
        chromium() as browser,
        new_tab(browser, viewport={"width": 1280, "height": 3000}) as tab,
    ):
        tab.page.goto(f"{address}/lab/tree/cases.ipynb?token={token}")
        shown = tab.page.locator(".jp-MarkdownOutput")
        for number, (_, formulas, _) in enumerate([*CASES, ("", ["z"], "")]):
            if formulas:
                shown.nth(number).locator("mjx-container").first.wait_for()
        found = [BeautifulSoup(each.inner_html(), "html.parser") for each in shown.all()[:-1]]

    for page, (text, formulas, words) in zip(found, CASES, strict=True):
        count = len([each.replace_with(" ") for each in page.select("mjx-container")])
        assert (count, page.text.split()) == (len(formulas), words.split()), text
