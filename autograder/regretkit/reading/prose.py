"""Tell what a student says in their own words from code, copies of the release and mere notes."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from regretkit.reading.cells import Cell, section, text_of
from regretkit.reading.magics import parse

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_UNREAD = re.compile(r"data:[\w/+.-]{1,30};base64,[\w+/=]*")
# A short line with no maths in it, which is about the student or the course. A list may follow.
_NOTE = re.compile(
    r"""^(?=[^\n$=<>\\]{1,200}$) (?:
      [\W_]{0,9} (?: to.?do | fixme | note\ to\ self | reminder | authors?\b | partner
        | (?:full\ |student\ )?(?:names?|id|number|date|e-?mail)\W{0,3}: )
      | .*\b (?: collaborat | (?:worked|discussed)\b.{0,30}\ with | out\ of\ time | took\ me
        | deadline | office\ hours | midterm | my\ (?:laptop|machine)
        | restart\ (?:the\ kernel|and\ run) )
    ) .* (?:\n\ ?[-*]\ [^\n$=<>\\]{1,80}$){0,20}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_REMARK = re.compile(r"""#+(.*)|"{3}(?s:(.*?))"{3}|'{3}(?s:(.*?))'{3}|"([^"\n]*)"|'([^'\n]*)'""")
_TEXT_MAGIC = re.compile(r"\s*%%(?:markdown|latex|html|writefile +\S+\.(?!py)\w+)", re.IGNORECASE)
_MAGIC_LINE = re.compile(r"^[ \t]*[%!?].*", re.MULTILINE)
_CODE_LINE = re.compile(r"\s*(?:def|class|for|while|if|return|import|from|print)\b|\s*[\w.]+ ?[=(]")
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\][(\[]|<(?:img|embed|iframe|object)\s", re.IGNORECASE)
_LOADS_PICTURE = re.compile(r"\b(?:Image|IFrame|SVG|imread|Image\.open)\(")
_MOST_REMARKS = 2000  # in one cell
_SHORTEST_REMARK = 4  # words; a shorter one labels a plot or a line of code

Phrase = tuple[str, ...]


def words(text: str) -> list[str]:
    return _WORD.findall(readable(text).lower())


def readable(text: str) -> str:
    """Colab pastes a picture into a cell's text."""
    return _UNREAD.sub("", text)


class Familiar:
    """Text that is accounted for. It is known by runs of three words, so in any formatting."""

    def __init__(self, texts: Iterable[str], also: "Familiar | None" = None) -> None:
        self._texts, self._also = texts, also  # read when first needed, which is seldom

    @cached_property
    def _phrases(self) -> set[Phrase]:
        texts = list(map(words, self._texts))
        return {phrase for text in texts for size in (1, 2, 3) for phrase in _phrases(text, size)}

    def has(self, phrase: Iterable[str]) -> bool:
        """For three words or fewer."""
        return tuple(phrase) in self._phrases or bool(self._also and self._also.has(phrase))

    def new_words(self, text: str) -> list[str]:
        found = words(text)
        known = [at for at, phrase in enumerate(_phrases(found)) if self.has(phrase)]
        covered = {at + step for at in known for step in range(3)}
        return [word for at, word in enumerate(found) if at not in covered]


def _phrases(found: list[str], size: int = 3) -> Iterable[Phrase]:
    return zip(*(found[start:] for start in range(size)), strict=False)


def said_in(cell: Cell, in_functions: bool = False) -> str:
    """A text cell's text, or the prose in a code cell. Names and notes to self are left out."""
    if cell.kind != "code" or _is_prose(cell.source):
        return _NOTE.sub("", readable(cell.source))
    remarks = []
    for match in islice(_REMARK.finditer(cell.source), _MOST_REMARKS):
        text, start = match[match.lastindex or 0], cell.source.rfind("\n", 0, match.start()) + 1
        is_comment = match[1] is not None
        at_margin = start == match.start() if is_comment else not cell.source[start].isspace()
        is_sentence = len(text.split()) >= _SHORTEST_REMARK or is_comment
        if (at_margin and is_sentence or in_functions) and not (is_comment and _is_code(text)):
            remarks.append(text)
    return _NOTE.sub("", "\n".join([*remarks, *outputs_of(cell, ("text/markdown", "text/latex"))]))


def outputs_of(cell: Cell, kinds: tuple[str, ...] = ("text/markdown", "text/plain")) -> list[str]:
    """The text of a code cell's saved outputs. What it printed counts as plain text."""
    found = []
    for output in _outputs(cell):
        data = {"text/plain": output.get("text"), **section(output, "data")}
        if not any(kind.startswith("image/") for kind in data):
            found += [text_of(data[kind]) for kind in kinds if data.get(kind)][:1]
    return found


def shows_a_picture(cell: Cell) -> bool:
    """One that came from elsewhere, such as a photo, and not a figure that the cell drew."""
    if cell.kind != "code":
        return bool(section(cell.stored, "attachments") or _PICTURE.search(cell.source))
    saved = (section(output, "data") for output in _outputs(cell))
    return bool(_LOADS_PICTURE.search(cell.source) or _PICTURE.search(cell.source)) or any(
        kind.startswith("image/") and not text_of(data.get("text/plain")).startswith("<Figure")
        for data in saved
        for kind in data
    )


def _outputs(cell: Cell) -> list[dict[str, Any]]:
    saved = cell.stored.get("outputs")
    return [each for each in saved if isinstance(each, dict)] if isinstance(saved, list) else []


def _is_prose(source: str) -> bool:
    """Typed into a code cell as it stands. Code with a slip in it still looks like code."""
    if _TEXT_MAGIC.match(source):
        return True
    lines = [line for line in _MAGIC_LINE.sub("", source).split("\n") if line.strip()]
    code_lines = sum(bool(_CODE_LINE.match(line)) or line[0] in " \t#" for line in lines)
    return code_lines * 2 < len(lines) and parse("\n".join(lines)) is None


def _is_code(comment: str) -> bool:
    text = comment.strip()
    return bool(_CODE_LINE.match(text) and parse(f"{text} pass" if text[-1] == ":" else text))
