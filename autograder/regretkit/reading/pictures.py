"""Find the pictures and PDFs that a written answer shows, wherever the student put them."""

import base64
import html
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from regretkit.reading.cells import Cell, section, text_of

MOST_PICTURES = 30  # in one answer
MOST_MB = 200  # in one notebook
CODE = r"(?<!`)(?P<ticks>`{1,9})(?!`).{1,4000}?(?<!`)(?P=ticks)(?!`)"
_PICTURE = re.compile(
    CODE
    + r"""
    | !\[(?P<alt>[^\[\]\n]{0,200})\]
      (?: \(\s?(?P<address>data:[^()]+|(?:[^()\n]|\([^()\n]{0,20}\)){1,500})\)
        | \[(?P<label>[^\[\]\n]{1,50})\] )
    | <img\s(?:[^<>]{0,300}?\s)?src\s?=\s?(?P<source>"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)[^<>]{0,300}>
    | \[[^\[\]\n]{0,200}\]
      (?: \(\s?(?P<target>(?:[^()\n]|\([^()\n]{0,20}\)){1,500})\)
        | \[(?P<target_label>[^\[\]\n]{1,50})\](?!\() )
    | <(?:a|embed|iframe|object)\s(?:[^<>]{0,300}?\s)?(?:href|src|data)\s?=\s?
      (?P<embedded>"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)[^<>]{0,300}>(?:[^<>\[]{0,200}</\w{1,6}>)?
    """,
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_LABELLED = re.compile(r"^ {0,3}\[([^\[\]\n]{1,50})\]: *(\S+) *$", re.MULTILINE)
_TITLE = re.compile(r"""\s["'][^"']{0,200}["']$""")
# By its suffix, since [PV](s) is maths.
_FILE = re.compile(
    r"[^#?]+\.(?:pdf|png|jpe?g|gif|webp|hei[cf]|tiff?|bmp|docx?|odt|rtf|pages|svg)(?=$|[#?])", re.I
)
_OPENED = re.compile(
    r"""^[^#\n]{0,200}?\b(?P<call>Image|Image\.open|imread|IFrame)\(\s{0,40}(?:\w{1,9}\s?=\s?)?
    r?(?P<quote>["'])(?P<name>[^"'{\n]{1,200})(?P=quote)""",
    re.MULTILINE | re.VERBOSE,
)
_ONLY_A_LINK = re.compile(r"(?:[^\s(]+ ){0,3}(?:\[[^\]]*\]\(|<)?(https?://[^\s)>]+)[)>.]*")
_POINTER = 200  # characters
_PART = re.compile(rb'"(attachments|outputs|source|widgets)":')
_BROWSER_KINDS = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
_KINDS = _BROWSER_KINDS | {
    "image/heic": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/bmp": rb"BM....\0\0\0\0",
    "application/pdf": rb"\s{0,100}%PDF-",
}

# The content of the file at this path beside the notebook, or None.
Reader = Callable[[str], bytes | None]


@dataclass
class Answer:
    """Markdown that shows each picture as `![words](address)`.

    A file that the text only links to has an address that starts with "linked".
    """

    text: str = ""
    pictures: dict[str, str] = field(default_factory=dict)  # the data URI for each address
    lost: list[str] = field(default_factory=list)  # a sentence for each that has none
    original: str = ""  # its fingerprint as submitted, once the grader has scaled its pictures


class Gatherer:
    """For one notebook, whose pictures share a limit: it may show one file any number of times."""

    def __init__(self, read: Reader = lambda path: None) -> None:
        self._read, self._bytes_left = read, MOST_MB * 2**20

    def answer(self, cells: Iterable[Cell]) -> Answer:
        """The cells as one text, with their attachments, inline pictures and picture files."""
        answer = Answer()
        answer.text = "\n\n".join(self._text(cell, answer) for cell in cells)
        return answer

    def _text(self, cell: Cell, answer: Answer) -> str:
        if cell.kind == "code":
            drawn = [self._show(uri, "Figure as submitted", cell, answer) for uri in figures(cell)]
            for call in _OPENED.finditer(cell.source):
                if call["call"] == "IFrame" or not figures(cell):  # a frame's page is never saved
                    drawn.append(self._follow(call["name"], cell, answer))
            return "\n\n".join([f"````python\n{cell.source}\n````", *filter(None, drawn)])
        labels, used = dict(_LABELLED.findall(cell.source)), set()

        def replace(match: re.Match[str]) -> str:
            if link := match["target"] or match["embedded"] or labels.get(match["target_label"]):
                used.add(_bare(link))
                return f"{match[0]} {self._follow(_bare(link), cell, answer)}".rstrip()
            address = match["address"] or match["source"] or labels.get(match["label"])
            if not address:
                return match[0]
            address = _bare(address)
            used.update([match["label"], address, unquote(address)])
            before = len(answer.pictures)
            shown = self._show(address, match["alt"] or "", cell, answer)
            # A tag that shows nothing may be meant as text.
            as_text = match["source"] and len(answer.pictures) == before and len(match[0]) < 500
            return f"{match[0]} {shown}" if as_text else shown

        text = _PICTURE.sub(replace, cell.source)
        text += "".join(f"\n\n{shown}" for shown in self._named_in(cell, answer) if shown)
        text = _LABELLED.sub(lambda line: "" if line[1] in used else line[0], text)
        attached = [f"attachment:{name}" for name in section(cell.stored, "attachments")]
        rest = [self._show(one, "", cell, answer) for one in attached if one not in used]
        return "\n\n".join([text, *rest])

    def _named_in(self, cell: Cell, answer: Answer) -> list[str]:
        """Where a few words, such as "see q3.jpg", send the marker. In more, it may be a source."""
        if len(cell.source) > _POINTER:
            return []
        if web := _ONLY_A_LINK.fullmatch(cell.source.strip()):
            _note(_on_the_web(web[1]), answer)
        words = _PICTURE.sub("", _LABELLED.sub("", cell.source)).split()
        names = (word.strip("\"'*_(),.:;") for word in words)
        return [self._follow(name, cell, answer) for name in names]

    def _follow(self, link: str, cell: Cell, answer: Answer) -> str:
        """What to put after a link. One to the web is taken for a citation."""
        file = _FILE.match(link)
        if not file or link.lower().startswith(("http:", "https:", "www.")):
            return ""
        try:
            uri = self._uri(file[0], cell, answer)
        except _Lost as lost:
            _note(lost, answer)
            return ""
        if uri in answer.pictures.values():
            return ""
        address = f"linked-{len(answer.pictures) + 1}"
        answer.pictures[address] = uri
        return f"![{_as_words(unquote(file[0])[-100:])}]({address})"

    def _show(self, address: str, words: str, cell: Cell, answer: Answer) -> str:
        try:
            uri = self._uri(address, cell, answer)
        except _Lost as lost:
            return f"![{_as_words(_note(lost, answer))}](lost)"
        address = f"picture-{len(answer.pictures) + 1}"
        answer.pictures[address] = uri
        return f"![{words}]({address})"

    def _uri(self, address: str, cell: Cell, answer: Answer) -> str:
        if len(answer.pictures) + len(answer.lost) >= MOST_PICTURES:
            raise _Lost(f"A picture is past the limit of {MOST_PICTURES} in an answer.")
        if self._bytes_left < 0:
            raise _Lost(f"A picture is past the limit of {MOST_MB} MB in a notebook.")
        scheme, _, rest = address.partition(":")
        name = {"data": "A picture", "attachment": rest}.get(scheme, address)[:100]
        if scheme == "data":
            content = _from_base64(unquote(rest.partition(",")[2]))
        elif scheme == "attachment":
            attachments = section(cell.stored, "attachments")
            if not (bundle := attachments.get(rest) or attachments.get(unquote(rest))):
                raise _Lost(f"{name} is no longer attached to its cell.")
            content = _decoded(bundle, _BROWSER_KINDS) or _decoded(bundle, bundle)
        elif scheme in ("http", "https"):
            raise _on_the_web(address)
        elif not (content := self._read(unquote(address).replace("\\", "/")) or b""):
            raise _Lost(f"{name} is a file that does not come with the notebook.")
        self._bytes_left -= len(content)
        if not (uri := as_uri(content)):
            raise _Lost(f"{name} is not a PDF, nor a picture such as a PNG, JPEG or HEIC.")
        return uri


class _Lost(Exception):
    """A picture cannot be shown. The message says why."""


def _on_the_web(address: str) -> _Lost:
    return _Lost(f"{address[:100]} is on the web, and nothing is fetched for marking.")


def _note(lost: _Lost, answer: Answer) -> str:
    sentence = " ".join(str(lost).split())
    if sentence not in answer.lost:
        answer.lost.append(sentence)
    return sentence


def _as_words(text: str) -> str:
    return re.sub(r"[][\n]", "", text)


def _bare(address: str) -> str:
    return html.unescape(_TITLE.sub("", address.strip()).strip("<>\"'"))


def files_in(folder: Path) -> Reader:
    """Reads what would be handed in with this folder, and nothing outside it."""

    def read(name: str) -> bytes | None:
        try:
            path = (folder / name).resolve()
            return path.read_bytes() if path.is_relative_to(folder.resolve()) else None
        except (OSError, ValueError):
            return None

    return read


def figures(cell: Cell) -> list[str]:
    """The pictures among a code cell's saved outputs, as data URIs."""
    outputs = cell.stored.get("outputs")
    bundles = [section(output, "data") for output in outputs] if isinstance(outputs, list) else []
    return [uri for bundle in bundles if (uri := as_uri(_decoded(bundle, _BROWSER_KINDS)))]


def how_to_shrink(notebook: bytes) -> str:
    """A sentence about what fills a notebook that is too large. Its first part is enough."""
    sizes, part, start = Counter({b"": 0}), b"", 0
    for key in islice(_PART.finditer(notebook), 100_000):
        sizes[part] += key.start() - start
        part, start = key[1], key.start()
    sizes[part] += len(notebook) - start
    largest = sizes.most_common(1)[0][0]
    if largest == b"attachments" or (largest == b"source" and b";base64," in notebook):
        return "Most of it is pasted pictures: paste fewer, or smaller copies."
    if largest == b"outputs":
        return "Most of it is saved outputs: clear the largest, or show smaller pictures there."
    return "Leave out large data, outputs and pictures."


def kind_of(content: bytes) -> str:
    """The media type of a picture or a PDF, by its first bytes. Anything else has none."""
    return next((kind for kind, start in _KINDS.items() if re.match(start, content, re.DOTALL)), "")


def as_uri(content: bytes) -> str:
    kind = kind_of(content)
    return kind and f"data:{kind};base64,{base64.b64encode(content).decode()}"


def browsers_show(uri: str) -> bool:
    return uri.startswith(tuple(f"data:{kind};" for kind in _BROWSER_KINDS))


def _decoded(bundle: Any, wanted: Container[str]) -> bytes:
    kinds = [kind for kind in bundle if kind in wanted] if isinstance(bundle, dict) else []
    return _from_base64(text_of(bundle[kinds[0]])) if kinds else b""


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        return b""
