"""Anyone's Markdown as HTML that can only be read: it runs no script and fetches nothing.

Put the result inside class="prose", which pages/templates/prose.css styles. The page's policy
must allow `img-src data:` and, for the alignment of formulas, `style-src-attr 'unsafe-inline'`.
"""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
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
# As in Jupyter, maths is set aside first, so that its * and _ are not emphasis.
_ASIDE = re.compile(
    rf"""{CODE} | {_PICTURE}
    | \$\$(?P<display>.{{1,4000}}?)\$\$
    | \\\\?\[(?P<bracketed>(?=[^\]]{{0,200}}[\\^_=]).{{1,4000}}?)\\\\?\]
    | (?P<environment>\\begin\{{(?P<kind>[a-zA-Z]+\*?)\}}.{{0,4000}}?\\end\{{(?P=kind)\}})
    | \$(?P<inline>(?:\\text\{{[^{{}}]{{0,200}}\}}|\\.|(?!\n\n)[^$\\`]){{1,1000}}+)\$(?!\d)
    | \\\\?\((?P<parenthesised>.{{1,1000}}?)\\\\?\)
    | \\.""",
    re.DOTALL | re.VERBOSE,
)
_PLACEHOLDER = re.compile("\ue000([0-9]+)\ue001")
_QUESTION = re.compile(r"(?:(?P<lead_up>.*)^#+ [^\n]*)?(?P<question>.*)", re.DOTALL | re.MULTILINE)
_FOLDED = Markup("<details><summary>What leads up to it</summary>%s</details>")
_NOT_TEXT = re.compile("[\ue000\ue001\ud800-\udfff]")
_HTML = (
    "b blockquote br center code del details div em hr i kbd li mark ol p pre s small span strong "
    "sub summary sup table tbody td th thead tr u ul h1 h2 h3 h4 h5 h6"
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
    allowed_classes={"span": {"display", "formula", "lost"}, "p": {"heading"}},
    filter_style_properties={
        *("text-align", "justify-items", "padding-left", "padding-right", "color"),
        *("border-top", "border-right", "border-bottom", "border-left"),
    },
    url_schemes={"data"},
    url_relative="deny",
)


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """`text` and `pictures` are those of an Answer; see regretkit.reading.pictures."""
    if len(text) > LONGEST:
        return as_typed(text, pictures or {})
    return _rendered(text, dict(pictures or {}), _PARSER.render)


def as_typed(text: str, pictures: Mapping[str, str]) -> Markup:
    shown = "".join(_picture("", address, dict(pictures)) for address in pictures)
    return Markup(_CLEANER.clean(f"<pre>{html.escape(_NOT_TEXT.sub('?', text))}</pre>{shown}"))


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
        is_task = slot.role == "provided" and slot.points
        if not (slot.role == "written" or is_task) or cells[at].kind != "markdown":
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


def _rendered(text: str, pictures: dict[str, str], to_html: Callable[[str], str]) -> Markup:
    typesetter, aside = Typesetter(), []

    def set_aside(match: re.Match[str]) -> str:
        if match["address"]:
            aside.append(_picture(match["words"], match["address"], pictures))
        elif tex := match["display"] or match["bracketed"] or match["environment"]:
            aside.append(typesetter.html(re.sub(r"\n *> ", "\n", tex), display=True))
        elif tex := match["inline"] or match["parenthesised"]:
            aside.append(typesetter.html(tex, display=False))
        else:
            return match[0]
        return f"\ue000{len(aside) - 1}\ue001"

    page = to_html(_ASIDE.sub(set_aside, _NOT_TEXT.sub("?", text)))
    pieces = dict(enumerate(aside))  # each is used once, even if entities spell its placeholder
    page = _PLACEHOLDER.sub(lambda match: pieces.pop(int(match[1][:9]), ""), page)
    page += "".join(_picture("", address, pictures) for address in list(pictures))  # as in code
    return Markup(_CLEANER.clean(page))


def _picture(words: str, address: str, pictures: dict[str, str]) -> str:
    if browsers_show(uri := pictures.pop(address, "")):
        return f'<img src="{html.escape(uri)}" alt="{html.escape(words or "Picture")}">'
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
