"""Code as the desk lists it: highlighted, with one element for each line."""

from difflib import SequenceMatcher

from markupsafe import Markup as Html
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer


def listing(code: str) -> Html:
    return _block([f"<span>{line}\n</span>" for line in _lines(code)])


def difference(old: str, new: str) -> Html:
    """The new code, with what was added marked and what was removed in its place."""
    before, after, lines = _lines(old), _lines(new), []
    for change, start, end, new_start, new_end in SequenceMatcher(a=before, b=after).get_opcodes():
        if change != "equal":
            lines += [f"<del>{line}\n</del>" for line in before[start:end]]
        tag = "span" if change == "equal" else "ins"
        lines += [f"<{tag}>{line}\n</{tag}>" for line in after[new_start:new_end]]
    return _block(lines)


def _lines(code: str) -> list[str]:
    """Pygments closes its tags at the end of each line."""
    lexer = PythonLexer(stripnl=False)  # lines keep the numbers that the grader's message uses
    return highlight(code, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n").split("\n")


def _block(lines: list[str]) -> Html:
    return Html(f'<div class="code"><pre>{"".join(lines)}</pre></div>')
