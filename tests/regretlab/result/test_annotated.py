import json
from pathlib import PurePosixPath

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from regretkit.reading.cells import read_cells
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.matching import match_cells
from regretlab.result.annotated import annotated_notebook
from regretlab.result.answers import Answers
from regretlab.result.record import ExerciseResult
from support.courses import cell, code_cell, released, solved

FIGURE = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBORw0KGgo="}}


@pytest.fixture
def annotate(tiny_original):
    (layout,) = notebook_layouts(tiny_original.release("tiny"))
    marks = [ExerciseResult(name, 0, points, "", "tiny") for name, points in layout.points.items()]

    def annotated(notebook):
        matched = match_cells(layout, read_cells(json.dumps(notebook).encode()))
        work = Answers(layout, matched, {}, PurePosixPath("tiny.ipynb"))
        content = annotated_notebook(released(tiny_original), work, marks, [])
        nbformat.validate(json.loads(content))
        return content

    return annotated


def sources_with_figures(content):
    cells = json.loads(content)["cells"]
    return ["".join(each["source"]) for each in cells if FIGURE in each.get("outputs", [])]


def test_a_figure_sits_under_the_code_that_drew_it(annotate, tiny_original):
    notebook = solved(tiny_original)
    experiment = cell(notebook, "experiment")
    experiment["outputs"] = [FIGURE]
    assert sources_with_figures(annotate(notebook)) == ["".join(experiment["source"])]

    experiment["source"] = "draw_my_own()"
    notebook["cells"].append({**code_cell("draw_more()"), "outputs": [FIGURE]})

    edited, added = sources_with_figures(annotate(notebook))
    assert edited.startswith("# The student's cell") and edited.endswith("draw_my_own()")
    assert added.endswith("draw_more()")


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
def test_a_written_answer_is_shown_once_whatever_its_cell_became(annotate, tiny_original, kind):
    notebook = solved(tiny_original, why_centre="First <part>.")
    cell(notebook, "why_centre")["cell_type"] = kind
    notebook["cells"].insert(-1, {"cell_type": "markdown", "metadata": {}, "source": "Second."})

    content = annotate(notebook)

    shown = [each for each in json.loads(content)["cells"] if "First" in "".join(each["source"])]
    assert [each["id"] for each in shown] == ["why_centre"]
    assert "Second." in shown[0]["source"]


def test_nbconvert_does_not_read_an_answer_as_markdown_again(annotate, tiny_original):
    code = "<img src=x>\n\n[a](b) $c$ *d*\n"
    content = annotate(solved(tiny_original, why_centre=f"```\n{code}```"))

    page = markdown2html_mistune(cell(json.loads(content), "why_centre")["source"])

    assert BeautifulSoup(page, "html.parser").pre.text == code


def test_text_past_a_notebooks_limit_is_kept_whole_but_not_formatted(annotate, tiny_original):
    notebook = solved(tiny_original)
    long = {"cell_type": "markdown", "metadata": {}, "source": "**a** " + "b" * 19_000}
    notebook["cells"] += [long] * 7

    content = annotate(notebook)

    assert (content.count(b"<strong>a</strong>"), content.count(b"<pre>**a** b")) == (5, 2)
