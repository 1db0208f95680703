"""The one renderer: what people type in Jupyter and Colab, as safe HTML."""

import base64
import io
from pathlib import PurePosixPath

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout, Slot, notebook_layouts
from regretkit.reading.matching import match_cells
from regretkit.reading.pictures import MOST_PICTURES, Gatherer, figures
from regretlab import tex as tex_module
from regretlab.course import Course
from regretlab.markdown import LONGEST, questions, render
from regretlab.questions.posed import read_questions
from regretlab.result.answers import Answers
from support.courses import CHECKOUT


def picture(kind="PNG"):
    Image.new("RGB", (3, 2), "red").save(content := io.BytesIO(), kind)
    return content.getvalue()


PNG = base64.b64encode(picture()).decode()
URI = f"data:image/png;base64,{PNG}"


def soup(text, pictures=None):
    return BeautifulSoup(render(text, pictures), "html.parser")


def submitted(text, files=(), **attachments):
    layout = Layout("n", (Slot("written", "markdown", "YOUR ANSWER HERE", "q", "q", "q"),))
    bundles = {f"{name}.png": {"image/png": content} for name, content in attachments.items()}
    matched = match_cells(layout, [Cell(1, "markdown", text, "q", "q", {"attachments": bundles})])
    return Answers(layout, matched, dict(files), PurePosixPath("work/n.ipynb")).answers["q"]


@pytest.mark.parametrize(
    "text",
    [
        "![proof](attachment:image.png)",
        '<img src="attachment:image.png" width=400>',
        f"![image.png]({URI})",
        f"<center>\n<IMG width='50%' src='{URI}'/>\n</center>",
        f"![][image1]\n\n[image1]: <{URI}>",
        "![](proof.png)",
        '![a](./my%20proof%20(1).png "Title")',
        "![a](my proof (1).png)",
        r"![](scans\Proof.PNG)",
        "<img src=proof.png>",
    ],
)
def test_a_picture_shows_however_it_was_put_in(text):
    files = {"work/proof.png": picture(), "work/my proof (1).png": picture()}
    answer = submitted(f"See\n{text}\n\n*so*", files, **{"image": PNG} if "attach" in text else {})

    page = soup(answer.text, answer.pictures)

    assert [image["src"] for image in page.select("img")] == [URI]
    assert (page.text.split(), page.em.text, answer.lost) == (["See", "so"], "so", [])


@pytest.mark.parametrize("kind", ["JPEG", "GIF", "WEBP"])
def test_a_pictures_kind_comes_from_its_content(kind):
    (uri,) = submitted("![](a.png)", {"work/a.png": picture(kind)}).pictures.values()
    assert uri.startswith(f"data:image/{kind.lower()};")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("![](gone.png)", "gone.png is a file that does not come with the notebook."),
        ("![](attachment:gone.png)", "gone.png is no longer attached to its cell."),
        ("<img src='https://example.org/a.png'>", "is on the web"),
        ("![](proof.docx)", "proof.docx is not a PDF, nor a picture such as"),
        (f"![]({URI})" * (MOST_PICTURES + 1), "past the limit of 30"),
    ],
)
def test_a_picture_that_cannot_show_says_why(text, why):
    answer = submitted(text, {"work/proof.docx": b"PK"})
    assert why in answer.lost[0]
    assert why in soup(answer.text, answer.pictures).select_one(".lost").text


def test_showing_one_file_many_times_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("regretkit.reading.pictures.MOST_MB", 6)
    gatherer = Gatherer(lambda path: picture() + bytes(5 * 2**19))
    answers = [gatherer.answer([Cell(1, "markdown", "![](a.png)" * 2)]) for _ in range(3)]
    assert [len(answer.pictures) for answer in answers] == [2, 1, 0]
    assert answers[2].lost == ["A picture is past the limit of 6 MB in a notebook."]


@pytest.mark.parametrize(
    "outputs",
    [None, "text", [None, 3, {"data": []}], [{"data": {"image/png": ["é", 1], "image/jpeg": "A"}}]],
)
def test_damaged_outputs_give_no_figure(outputs):
    assert figures(Cell(1, "code", "", stored={"outputs": outputs})) == []


def test_code_is_left_alone():
    text = "`![](a.png) $x$`\n\n```python\ncost = '$a_1$ <b>'\n```"
    answer = Gatherer().answer([Cell(1, "markdown", text)])
    shown = [code.text.strip() for code in soup(answer.text).select("code")]
    assert (shown, answer.lost) == (["![](a.png) $x$", "cost = '$a_1$ <b>'"], [])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (r"$$\begin{aligned} a &= b \\[2pt] &\le c \end{aligned}$$", [["a", "=b"], ["", "≤c"]]),
        ("\\begin{align}\na &= b \\tag{1}\n\\end{align}", [["a", "=b(1)"]]),
        (r"\begin{equation}\begin{split}a&<b\end{split}\end{equation}", [["a", "<b"]]),
        (r"\begin{eqnarray*}a&=&b\end{eqnarray*}", [["a", "=", "b"]]),
        (r"$\begin{cases}1&\text{if $x>0$}\\0&y\end{cases}$", [["1", "ifx>0"], ["0", "y"]]),
        (r"\[\begin{bmatrix}1&2\\3&4\end{bmatrix}\]", [["1", "2"], ["3", "4"]]),
        (r"$$a \\ b$$", [["a"], ["b"]]),
        (r"$\sum_{\substack{a\\b}}$", [["a"], ["b"]]),
    ],
)
def test_environments_become_rows_and_columns(text, rows):
    table = soup(text).select("mtr")
    assert [["".join(cell.text.split()) for cell in row.select("mtd")] for row in table] == rows


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"\pmb x", r"\boldsymbol{x}"),
        (
            r"\cases{1&if $x$\cr 0&\text{no}}",
            r"\begin{cases}1&\text{if $x$}\\0&\text{no}\end{cases}",
        ),
        (r"\pmatrix{\frac{a}{b}&1\cr2&3}", r"\begin{pmatrix}\frac{a}{b}&1\\2&3\end{pmatrix}"),
        (r"\begin{alignat}{2}a&=b\end{alignat}", r"\begin{aligned}a&=b\end{aligned}"),
        (r"\require{cancel}\cancelto{0}{x}", r"{\cancel{x}}^0"),
        (r"\left<a\right>", r"\left\langle a\right\rangle"),
        (r"\root 3 \of {x}", r"\sqrt[3]{x}"),
        (r"\mathop{\mathbb{E}}\limits_{s\sim d}", r"\mathop{\underset{s\sim d}{\mathbb{E}}}"),
        (r"\DeclarePairedDelimiter\abs{|}{|}\abs{x}", r"\left|x\right|"),
        (r"\text{50% done}", r"\text{50\%~done}"),
        (r"\large\unicode{x3b3}", r"\gamma"),
    ],
)
def test_what_only_mathjax_knows_is_set_as_its_equivalent(tex, same):
    page = soup(f"$${tex}$$")
    assert page.math and not page.merror and page.math == soup(f"$${same}$$").math


def test_every_borrowed_command_can_be_set():
    for name in tex_module._MACROS:
        page = soup(f"$x \\{name}{{a}}{{b}}{{c}}$")
        assert page.math and not page.merror, name


def test_a_picture_that_maths_or_a_tag_swallows_still_shows():
    for text in ("$a ![](picture-1) b$", '<b title="![](picture-1)">', "<!-- ![](picture-1) -->"):
        assert [image["src"] for image in soup(text, {"picture-1": URI})("img")] == [URI]


def test_a_command_defined_once_serves_the_rest_of_the_text():
    page = soup(r"$\newcommand{\E}[1]{\mathbb{E}[#1]}\DeclareMathOperator{\KL}{KL}$ $\E{x}$ $\KL$")
    assert [math.text.strip("\u2061") for math in page.select("math")] == ["", "𝔼[x]", "KL"]


@pytest.mark.parametrize(
    "tex",
    [r"\frac{1}", r"\def\a#1{\a{#1#1}}\a x", r"\def\a{x\b}\def\b{x\a}\a", r"\newcommand\a{\a}\a"],
)
def test_broken_or_endless_tex_is_shown_as_typed(tex):
    assert soup(f"${tex}$").code.text == tex


@pytest.mark.parametrize("opening", ["{", r"\sqrt", "x^{", r"\left("])
def test_deeply_nested_tex_does_not_overflow_the_stack(opening):
    assert soup("$$" + opening * (3990 // len(opening)) + "$$").text


def test_markdown_is_formatted_and_nothing_typed_is_lost():
    page = soup("# Title\n\n$a_1*b_2*c$ costs $5, if a<b and c>d<br>[see](https://a.org/b)")
    assert page.select("h1, em, a") == [] and page.br and page.select_one(".heading")
    assert "costs $5, if a<b and c>dsee (https://a.org/b)" in page.text


def test_a_very_long_answer_keeps_its_text_and_pictures():
    page = soup("*a* " * LONGEST, {"picture-1": URI})
    assert (page.pre.text.count("*a*"), page.img["src"]) == (LONGEST, URI)


PIECES = [
    *("<script>", "<img src=x onerror=y>", "<style>", "<svg>", "<math>", "<mtext>", "<table>"),
    *('<div style="background:url(x)">', "<b title='", '<span class="', "<a href=", "<!--", "-->"),
    *("$", "$$", r"\href{x}{y}", r"\text{", "}", r"\color{", "![", "](", "picture-1", ")", "`"),
    *("'", '"', ">", "\n\n", " ", "javascript:x", "//example.org", "&#xe000;0&#xe001;", "\ud800"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_can_run_or_fetch_anything(text):
    for element in soup(text, {"picture-1": URI}).find_all():
        assert element.name not in ("script", "style", "svg", "a")
        assert element.get("src", URI) == URI and "url" not in element.get("style", "")
        assert not [name for name in element.attrs if name.startswith("on") or name == "href"]


@pytest.mark.parametrize("source", sorted(CHECKOUT.glob("source/*")), ids=lambda path: path.name)
def test_every_question_and_model_answer_of_the_course_is_typeset(source):
    course = Course(CHECKOUT)
    release, posed = course.release(source.name), read_questions(course, source.name)
    for master, layout in zip(notebook_layouts(source), notebook_layouts(release), strict=True):
        asked = questions(layout, release)
        for slot in master.having("written"):
            own = posed.get(slot.name)
            texts = [own.model, own.why, *(e.why for e in own.entries)] if own else [slot.source]
            page = BeautifulSoup(asked[slot.name] + render("\n\n".join(texts)), "html.parser")
            assert page.select(".formula > code, .display > code, merror") == []
            assert "$" not in page.text and "\\" not in page.text


def test_a_question_comes_with_the_claim_above_it_folded():
    source = CHECKOUT / "source" / "ps1_bandits"
    asked = questions(notebook_layouts(source)[0], source)["q4_proof_union_bound"]
    page = BeautifulSoup(asked, "html.parser")
    assert "Claim." in page.details.extract().text and "Claim." not in page.text


def test_a_formula_does_not_reach_across_code():
    page = soup("It pays $10, by `reward`, so $r = 10$.")
    assert (page.code.text, page.math.text) == ("reward", "r=10")
