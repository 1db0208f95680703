"""Anyone's Markdown as HTML that can only be read: it runs no script and fetches nothing.

Put the result inside class="prose", which pages/templates/prose.css styles. The page's policy
must allow `img-src data:` and, for the alignment of formulas, `style-src-attr 'unsafe-inline'`.
"""

import html
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from regretkit.reading.cells import Cell, read_cells
from regretkit.reading.layout import Layout
from regretkit.reading.pictures import CODE, Gatherer, browsers_show, files_in
from regretlab.tex import Typesetter

LONGEST = 20_000  # characters. Longer text is shown as typed: Markdown can take quadratic time.
_PICTURE = r"!\[(?P<words>[^\[\]\n]{0,300})\]\((?P<address>[^()\s]{1,500})\)"
# As in JupyterLab, maths is set aside before Markdown is read, so that its *, _ and | stay maths,
# and so does a line of it that starts with a minus.
_OPENING = re.compile(
    rf"""{CODE} | {_PICTURE} | (?P<dollar>\\\\\$)
    | (?P<opening> \$\$? | \\begin\{{[a-zA-Z]+\*?\}} | \\\\?\( | \\\\\[
                 | \\\[(?=[^\]]{{0,200}}[\\^_=]) )
    | \\.""",
    re.DOTALL | re.VERBOSE,
)
_IN_MATHS = re.compile(r"\\end\{[a-zA-Z]+\*?\}|\\\\?[)\]]|\\.|[{}$`]|\n[ \t>]*\n", re.DOTALL)
_LONGEST_FORMULA = 4000
_MOST_UNCLOSED = 100  # each costs a search
_PLACEHOLDER = re.compile("\ue000([0-9]+)\ue001")
_IMAGE = re.compile(r'<img src="data:,([^"]*)"')
_QUESTION = re.compile(r"(?:(?P<lead_up>.*)^#+ [^\n]*)?(?P<question>.*)", re.DOTALL | re.MULTILINE)
_FOLDED = Markup("<details><summary>What leads up to it</summary>%s</details>")
_NOT_TEXT = re.compile("[\ue000\ue001\ud800-\udfff]")
_HTML = (
    "b blockquote br center code del details div em hr i kbd li mark ol p pre s small span strike "
    "strong sub summary sup table tbody td th thead tr u ul h1 h2 h3 h4 h5 h6"
)
_MATHML = (
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot "
    "mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent accentunder columnspan depth display displaystyle form height largeop linethickness "
    "lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style "
    "symmetric width"
)
# Any other tag is shown as typed: it is as likely to be "a<b and c>d" as HTML.
_OTHER_TAG = re.compile(
    rf"""<(?!!--|/?(?:{_HTML.replace(" ", "|")}|font)"""
    r"""(?:\s+[\w-]+=(?:"[^"<>]*"|[^\s<>"]+))*\s*/?>)""",
    re.IGNORECASE,
)
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split(), "img"},
    attributes={
        **dict.fromkeys(_MATHML.split(), set(_MATHML_ATTRIBUTES.split())),
        **{cell: {"colspan", "rowspan"} for cell in ("td", "th")},
        "img": {"src", "alt"},
        "ol": {"start"},
    },
    tag_attribute_values={"span": {"tabindex": {"0"}}},
    allowed_classes={"span": {"display", "formula", "lost"}, "p": {"heading"}},
    filter_style_properties={
        *("text-align", "justify-items", "padding-left", "padding-right", "color"),
        *("border-top", "border-right", "border-bottom", "border-left"),
    },
    url_schemes={"data"},
    url_relative="deny",
)


@dataclass
class _Aside:
    """A formula, or else a picture, which has an address."""

    typed: str
    content: str  # its TeX, or its words
    display: bool = False
    address: str = ""


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """`text` and `pictures` are those of an Answer; see regretkit.reading.pictures."""
    if len(text) > LONGEST:
        return as_typed(text, pictures or {})
    return _rendered(text, pictures or {}, _PARSER.render)


def as_typed(text: str, pictures: Mapping[str, str]) -> Markup:
    return _cleaned(f"<pre>{html.escape(_NOT_TEXT.sub('?', text))}</pre>", pictures)


def render_line(text: str) -> Markup:
    """A title or a label: no paragraph is put around it."""
    return _rendered(text, {}, _PARSER.renderInline)


def questions(layout: Layout, release: Path) -> dict[str, Markup]:
    """What each written question or nbgrader task asks, without its title, by its mark's cell.

    The text that leads up to it comes folded, since a question may say only "prove the claim".
    """
    cells = read_cells((release / f"{layout.name}.ipynb").read_bytes())

    def rendered(cell: Cell, source: str) -> Markup:
        text = Gatherer(files_in(release)).answer([replace(cell, source=source)])
        return render(text.text, text.pictures)

    asked = {}
    for index, slot in enumerate(layout.slots):
        at = index - 1 if slot.role == "written" and index else index
        if slot.role not in ("written", "task") or cells[at].kind != "markdown":
            continue
        parts = _QUESTION.fullmatch(cells[at].source)
        assert parts
        lead_up, above = parts["lead_up"] or "", layout.slots[at - 1]
        if lead_up.strip():
            shown = _FOLDED % rendered(cells[at], lead_up)
        elif at and above.kind == "markdown" and not above.grade_id:
            shown = _FOLDED % rendered(cells[at - 1], above.source)
        else:
            shown = Markup()
        asked[slot.grade_id] = shown + rendered(cells[at], parts["question"])
    return asked


def _rendered(text: str, pictures: Mapping[str, str], to_html: Callable[[str], str]) -> Markup:
    typesetter, aside = Typesetter(), dict[int, _Aside]()

    def put_back(match: re.Match[str], in_code: bool) -> str:
        # Each is used once, even if entities spell its placeholder.
        if not (part := aside.pop(int(match[1][:9]), None)):
            return ""
        if part.address:
            return _picture(part.content, part.address, pictures)
        return html.escape(part.typed) if in_code else typesetter.html(part.content, part.display)

    source = ""
    for part in _split(_NOT_TEXT.sub("?", text)):
        if isinstance(part, _Aside):
            aside[len(aside)] = part
        source += part if isinstance(part, str) else f"\ue000{len(aside) - 1}\ue001"
    page = "".join(
        _PLACEHOLDER.sub(partial(put_back, in_code=run.startswith("<code")), run)
        for run in re.split(r"(<code[^<]*</code>)", to_html(source))
    )
    return _cleaned(page, pictures)


def _cleaned(page: str, pictures: Mapping[str, str]) -> Markup:
    """The pictures go in after cleaning, which is slow. Each shows once, if only at the end."""
    left = {address: uri for address, uri in pictures.items() if browsers_show(uri)}

    def source(address: str) -> str:
        return f'<img src="{html.escape(left.pop(address, ""))}"'

    page = _IMAGE.sub(lambda image: source(image[1]), _CLEANER.clean(page))
    return Markup(page + "".join(f'{source(address)} alt="Picture">' for address in list(left)))


def _split(text: str) -> Iterator[str | _Aside]:
    """Runs of Markdown, and the formulas and pictures between them."""
    position, unclosed = 0, 0
    while unclosed < _MOST_UNCLOSED and (match := _OPENING.search(text, position)):
        yield text[position : match.start()]
        position = match.end()
        if match["address"]:
            yield _Aside(match[0], match["words"], address=match["address"])
        elif match["opening"] and (formula := _formula(text, match)):
            yield formula
            position = match.start() + len(formula.typed)
        else:
            unclosed += bool(match["opening"])
            yield "$" if match["dollar"] else match[0]
    yield text[position:]


def _formula(text: str, opened: re.Match[str]) -> _Aside | None:
    """JupyterLab's rule: it ends at the first closing mark outside braces, within the paragraph."""
    opening, start = opened[0], opened.end()
    is_environment = opening.startswith("\\begin")
    closing = opening.replace("\\begin", "\\end").translate(str.maketrans("([", ")]"))
    # Colab and VS Code also allow blank lines in a formula that stands apart.
    stands_apart = is_environment or (opening != "$" and text.startswith("\n", start))
    depth = 0
    for mark in _IN_MATHS.finditer(text, start, start + _LONGEST_FORMULA):
        if depth == 0 and text.startswith(closing, mark.start()):
            typed = text[opened.start() : mark.start() + len(closing)]
            tex = typed if is_environment else text[start : mark.start()]
            display = opening != "$" and not opening.endswith("(")
            return _Aside(typed, re.sub(r"\n *> ", "\n", tex), display)
        if (mark[0] == "`" and depth == 0) or (mark[0][0] == "\n" and not stands_apart):
            break
        depth = max(depth + {"{": 1, "}": -1}.get(mark[0], 0), 0)
    return None


def _picture(words: str, address: str, pictures: Mapping[str, str]) -> str:
    if browsers_show(pictures.get(address, "")):
        return f'<img src="data:,{html.escape(address)}" alt="{html.escape(words or "Picture")}">'
    if address.startswith("linked"):  # such as a paper that a question cites
        return ""
    if address == "left-out":
        return f'<span class="lost">{html.escape(words)}</span>'
    return f'<span class="lost">Picture not shown: {html.escape(words or address)}</span>'


def _raw_html(_: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    return _OTHER_TAG.sub("&lt;", tokens[index].content)


def _link_address(_: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """A link becomes its words and then its address, which a reader may choose to copy."""
    opening = next(tokens[n] for n in range(index, -1, -1) if tokens[n].type == "link_open")
    return "" if opening.markup == "autolink" else f" ({html.escape(str(opening.attrs['href']))})"


def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": True}).disable(["image", "reference"])
    parser.add_render_rule("html_inline", _raw_html)
    parser.add_render_rule("html_block", _raw_html)
    parser.add_render_rule("link_open", lambda *_: "")
    parser.add_render_rule("link_close", _link_address)
    # Not real headings, which would break the outline that a screen reader gives of the page.
    parser.add_render_rule("heading_open", lambda *_: '<p class="heading">')
    parser.add_render_rule("heading_close", lambda *_: "</p>\n")
    return parser


_PARSER = _parser()
