"""Turn a submission's photos and PDFs into pictures that any page can show, once, at grading."""

import base64
import hashlib
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from regretkit.reading.pictures import CODE, Answer, as_uri, browsers_show, kind_of
from regretlab.limits import MB, Limits
from regretlab.result.answers import fingerprint
from regretlab.sandbox import Confinement
from regretlab.sandbox.decoder import DAMAGED, Decoder

MOST_PAGES = 30  # of one file
MOST_DRAWN = 100  # photos and pages in one submission
MOST_SHOWN_MB = 100  # in one submission, which may show one file any number of times
_FIGURE_BYTES, _FIGURE_PIXELS = 600_000, 8_000_000
_PLACE = re.compile(
    rf"{CODE}|!\[(?P<words>[^\[\]\n]*)\]\((?P<address>(?:picture|linked)-\d+)\)", re.DOTALL
)


@dataclass
class Page:
    uri: str
    text: str = ""  # of a PDF's page, unless it is a scan


@dataclass
class Pages:
    """What can be shown of a file."""

    shown: list[Page] = field(default_factory=list)
    problem: str = ""  # why that is not all of it

    def left_out(self, name: str) -> str:
        """A sentence, or nothing if the whole file is shown."""
        past = f" past page {len(self.shown)}" if self.shown else ""
        return self.problem and f"{name} is not shown{past}, because {self.problem}."


class Pictures:
    """For one submission, whose files share the limits. Use it in a `with`, to end its process."""

    def __init__(self, course_root: Path, confinement: Confinement, limits: Limits) -> None:
        self._decoder = Decoder(course_root, confinement, limits)
        self._decoded: dict[bytes, Pages] = {}
        self._pages_left, self._bytes_left = MOST_DRAWN, MOST_SHOWN_MB * MB

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._decoder.close()

    def pages(self, content: bytes) -> Pages:
        """Any file, as pictures. A file is decoded once, however often it is asked for."""
        if not kind_of(content):
            return Pages(problem="it is not a picture or a PDF")
        if _is_figure(content):
            return Pages([Page(as_uri(content))])
        if (key := hashlib.sha256(content).digest()) not in self._decoded:
            self._decoded[key] = self._draw(content)
        return self._decoded[key]

    def texts(self, content: bytes) -> list[str]:
        """The text on each of a PDF's first pages, which costs far less than drawing them."""
        texts: list[str] = []
        count = int(kind_of(content) == "application/pdf")
        while len(texts) < min(count, MOST_DRAWN):
            reply = self._decoder.page(content, len(texts), draw=False)
            if reply.problem:
                break
            texts.append(reply.text)
            count = reply.pages
        return texts

    def displayable(self, answer: Answer) -> Answer:
        """A gathered answer with its photos scaled and its PDFs as pages. Its fingerprint stays."""
        result = Answer(lost=list(answer.lost))
        words = {place["address"]: place["words"] for place in _PLACE.finditer(answer.text)}
        markup = {
            address: self._add(uri, address, words.get(address, ""), result)
            for address, uri in answer.pictures.items()
        }
        result.text = _PLACE.sub(lambda place: markup.pop(place["address"], place[0]), answer.text)
        if result != answer:
            result.original = fingerprint(answer)
        return result

    def _add(self, uri: str, address: str, words: str, answer: Answer) -> str:
        """Adds a file's pages to the answer, and returns the Markdown that shows them."""
        pages = self.pages(base64.b64decode(uri.partition(",")[2]))
        self._bytes_left -= sum(len(page.uri) for page in pages.shown)
        if self._bytes_left < 0:
            pages = Pages(problem=f"a submission may show {MOST_SHOWN_MB} MB of pictures")
        markup = []
        for number, page in enumerate(pages.shown, start=1):
            if len(pages.shown) == 1:
                answer.pictures[address] = page.uri
                markup.append(f"![{words}]({address})")
            else:
                answer.pictures[f"{address}-{number}"] = page.uri
                markup.append(f"![{words or 'A document'}, page {number}]({address}-{number})")
        if sentence := pages.left_out(words or "A picture"):
            answer.lost.append(sentence)
            markup.append(f"![{sentence}](left-out)")
        return " ".join(markup)

    def _draw(self, content: bytes) -> Pages:
        pages, count = Pages(), 1
        while len(pages.shown) < count and not pages.problem:
            if len(pages.shown) == MOST_PAGES:
                pages.problem = f"that is the limit for a file, and it has {count} pages"
            elif not self._pages_left:
                pages.problem = f"a submission may show {MOST_DRAWN} photos and pages"
            else:
                reply = self._decoder.page(content, len(pages.shown), draw=True)
                uri = as_uri(reply.jpeg or content)
                if reply.problem or not browsers_show(uri):
                    pages.problem = re.sub(r"[^\w' ]", "", reply.problem[:80]) or DAMAGED
                else:
                    pages.shown.append(Page(uri, reply.text))
                    self._pages_left, count = self._pages_left - 1, reply.pages
        return pages


def _is_figure(content: bytes) -> bool:
    """A small PNG, such as a plot. Most submissions have nothing else, and need no decoder."""
    if kind_of(content) != "image/png" or not 24 <= len(content) <= _FIGURE_BYTES:
        return False
    width, height = struct.unpack_from(">II", content, 16)
    return width * height <= _FIGURE_PIXELS
