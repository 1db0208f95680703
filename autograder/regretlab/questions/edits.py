"""The ways to change one word of some Python or of a formula, such as + for -."""

import io
import tokenize
from collections.abc import Collection, Iterator

from regretlab.questions.quizzed import Edit

_INSTEAD = {
    **{"+": "- *", "-": "+", "*": "/ +", "/": "*", "//": "*", "**": "*", "==": "!=", "!=": "=="},
    **{"+=": "-= =", "-=": "+=", "*=": "/=", "/=": "*="},
    **{"<": ">", ">": "<", "<=": ">=", ">=": "<="},
    **{"max": "min sum mean", "min": "max sum", "sum": "mean max", "mean": "sum max"},
    **{"argmax": "argmin", "argmin": "argmax", "maximum": "minimum", "minimum": "maximum"},
    **{"ceil": "floor", "floor": "ceil", "any": "all", "all": "any", "and": "or", "or": "and"},
    **{"zeros": "ones", "ones": "zeros", "True": "False", "False": "True"},
    **{"cumsum": "cumprod", "sqrt": "abs"},
}


def edits_of(text: str, names: Collection[str] = ()) -> Iterator[Edit]:
    """Any of `names` may stand for another. An edit need not leave valid Python."""
    before = ""
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        word, words = token.string, _INSTEAD.get(token.string, "").split()
        if token.type == tokenize.NUMBER and word.removesuffix(".0").isdigit():
            value = int(word.removesuffix(".0"))
            words = [str(each) for each in (value - 1, value + 1) if each >= 0]
        elif word in names and before != ".":
            words = sorted(set(names) - {word})
        yield from (Edit(*token.start, token.end[1], each) for each in words)
        before = word
