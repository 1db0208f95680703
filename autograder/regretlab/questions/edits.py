"""The ways to change one word of some Python or of a formula, such as + for -."""

import io
import tokenize
from collections.abc import Collection, Iterator

from regretlab.questions.quizzed import Edit

_RIVALS = [
    *("+ -", "* /", "+ *", "// *", "** *", "+= -=", "*= /=", "+= =", "< >", "<= >=", "== !="),
    *("and or", "True False", "max min", "maximum minimum", "argmax argmin", "sum mean max"),
    *("cumsum cumprod", "ceil floor", "any all", "zeros ones", "sqrt abs", "log sqrt"),
]
_INSTEAD: dict[str, list[str]] = {}
for _words in map(str.split, _RIVALS):
    for _word in _words:
        _INSTEAD.setdefault(_word, []).extend(each for each in _words if each != _word)


def edits_of(text: str, names: Collection[str] = ()) -> Iterator[Edit]:
    """Any of `names` may stand for another. An edit need not leave valid Python."""
    before = ""
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        word, words = token.string, _INSTEAD.get(token.string, [])
        if token.type == tokenize.NUMBER and word.removesuffix(".0").isdigit():
            value = int(word.removesuffix(".0"))
            words = [str(each) for each in (value - 1, value + 1) if each >= 0]
        elif word in names and before != ".":
            words = sorted(set(names) - {word})
        yield from (Edit(*token.start, token.end[1], each) for each in words)
        before = word
