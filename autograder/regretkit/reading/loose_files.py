"""All of a submission's loose work: in the graded notebook, and in the files beside it."""

import codecs
import html
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import PurePosixPath

from regretkit.reading.cells import Cell, NotANotebook, holds_notebook, read_cells, text_of
from regretkit.reading.copies import Found
from regretkit.reading.layout import Layout, Slot
from regretkit.reading.loose import LONG, MIDDLING, Loose, Search, definition_of
from regretkit.reading.matching import match_cells, squeezed, written_answers
from regretkit.reading.prose import Familiar, outputs_of, said_in, shows_a_picture, words
from regretkit.reading.statements import RELEASED_PACKAGES

# Any other kind of file could hold an answer.
_DATA = re.compile(
    r"\.(?:np[yz]|pkl|pickle|joblib|h5|pth?|mat|[ct]sv|json|log|aux|out|toc|gz|py[cod]|so|ini|cfg"
    r"|toml|ya?ml|lock|sh|db|sty|cls|bib)$|^(?:requirements.*\.txt|license|makefile)$",
    re.IGNORECASE,
)
_TABLES = (".csv", ".tsv")
_PAGES = (".html", ".htm")
_TEXT = (".txt", ".md", ".markdown", ".tex", ".typ", ".rst", ".org", ".py", *_PAGES)
_NOT_READ = re.compile(
    r"<(script|style|head)\b.*?(?:</\1>|\Z)|<[^<>]*>|\b(?:In|Out).{0,6}\[ ?\d*\]:", re.DOTALL | re.I
)
_LINE_END = re.compile(r"<(?:br|/p|/div|/li|/h\d)\b[^<>]{0,9}>", re.IGNORECASE)
_SENTENCE = re.compile(r"\b(?:[^\W\d]{1,30},? ){8}")  # longer than a plot's or a table's labels
_PLUMBING = {"timestamp.txt", "submission_secret.txt", "test_public.py"}
_MOST_TEXT = 1_000_000  # characters in all files; past that, they are left to the marker to open


@dataclass
class Work:
    """One submission, as it is graded."""

    layouts: list[Layout]
    graded: dict[str, Found]  # by released name
    files: dict[str, bytes]
    provided: dict[str, bytes]  # the release's modules and data
    earlier: Sequence[Slot] = ()  # cells of earlier releases
    unopened: Sequence[str] = ()  # a sentence for each thing that is not among `files`
    wrong: Collection[str] = ()  # exercises that fail a test
    unanswered: Collection[str] = ()  # those of them that are stubs, or not defined


def loose_work(
    work: Work, text_in: Callable[[bytes], str] = lambda content: ""
) -> Iterator[tuple[Layout, Loose]]:
    """`text_in` reads a PDF or a Word file."""
    released = _released_text((*work.earlier, *(s for each in work.layouts for s in each.slots)))
    files, originals = _beyond_the_release(work)
    cells = [item.cell for found in work.graded.values() for item in found.matched]
    texts = (text for cell in cells for text in _all_text(cell))
    everything, text_in = Familiar(chain(texts, originals), released), cache(text_in)
    for layout in work.layouts:
        matched = found.matched if (found := work.graded.get(layout.name)) else []
        search = Search(layout, matched, layout.points.keys() & set(work.unanswered), released)
        # A notebook that holds two masters has each one's cells among the other's added ones.
        apart = (found for name, found in work.graded.items() if name != layout.name)
        theirs = {item.cell.source for found in apart for item in found.matched if item.slot}
        pieces = list(search.in_the_notebook(theirs))
        if files:
            wrong = layout.points.keys() & set(work.wrong)
            among = _Files(search, cells, everything, wrong, text_in)
            pieces += [each for name in files for each in among.search(name, files[name])]
        pieces += search.in_other_answers()
        empty = search.blank | search.unanswered
        pieces += [Loose(sentence.rstrip("."), empty) for sentence in work.unopened]
        for each in pieces:
            each.tasks = each.tasks - search.settled
            if each.tasks:
                yield layout, each


def _beyond_the_release(work: Work) -> tuple[dict[str, bytes], list[str]]:
    """The files that are the student's own, and the released text of those that they edited."""
    graded = {str(found.path) for found in work.graded.values()}
    released = {name.rpartition("/")[2]: content for name, content in work.provided.items()}
    unchanged, files, originals = set(work.provided.values()), {}, []
    for name, content in work.files.items():
        *folders, last = name.split("/")
        is_ours = last in _PLUMBING or not RELEASED_PACKAGES.isdisjoint(folders)
        if content and not (is_ours or name in graded or content in unchanged):
            files[name] = content
            originals.append(released.get(last, b"")[:_MOST_TEXT].decode(errors="replace"))
    return files, originals


def _text_of(name: str, content: bytes) -> str:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # Notepad's "Unicode"
    text = text_of(content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))
    if name.lower().endswith(_PAGES):
        return html.unescape(_NOT_READ.sub("", _LINE_END.sub("\n", text)))
    return text


def _all_text(cell: Cell) -> list[str]:
    """As an export of the notebook has it."""
    return [text_of(cell.stored.get("source")), *outputs_of(cell)]


@cache
def _released_text(slots: tuple[Slot, ...]) -> Familiar:
    return Familiar(slot.source for slot in slots)


class _Files:
    def __init__(
        self,
        search: Search,
        graded: list[Cell],
        known: Familiar,
        wrong: set[str],
        text_in: Callable[[bytes], str],
    ) -> None:
        self._search, self._known, self._wrong = search, known, wrong
        self._questions, self._text_in = search.questions, text_in
        self._own = {squeezed(cell.source) for cell in graded}
        self._graded, self._text_left = graded, _MOST_TEXT

    def search(self, name: str, content: bytes) -> list[Loose]:
        path = PurePosixPath(name)
        if holds_notebook(name, content):
            try:
                return list(self._notebook(name, read_cells(content)))
            except NotANotebook:
                return [self._sealed(name)]
        is_table = path.suffix.lower() in _TABLES
        if is_table and _SENTENCE.search(_text_of(name, content[:_MOST_TEXT])):
            return [self._sealed(name)]
        if _DATA.search(path.name):
            return []
        if path.suffix.lower() in _TEXT and self._text_left > 0:
            text = _text_of(name, content)
            self._text_left -= len(text)
            return list(self._text(name, text)) if self._text_left > 0 else [self._sealed(name)]
        if content.startswith(b"%PDF"):
            is_plotted = b"/Creator (Matplotlib" in content and not self._named_by(name)
            is_figure = is_plotted and not _SENTENCE.search(self._text_in(content)[:_MOST_TEXT])
            return [] if is_figure else [self._pdf(name, content)]
        is_figure = b"Matplotlib" in content[:1000] and not self._named_by(name)
        showing = (cell for cell in self._graded if path.name in cell.source)
        if is_figure or any(map(shows_a_picture, showing)):
            return []
        loose = self._sealed(name)
        loose.tasks |= self._rewritten_in(self._text_in(content)[:_MOST_TEXT])
        return [loose]

    def _notebook(self, name: str, cells: list[Cell]) -> Iterator[Loose]:
        """Another copy, whose answers keep their places, or a notebook of the student's own."""
        layout = self._search.layout
        matched = match_cells(layout, cells)
        answers = written_answers(layout, matched)
        for question, own in answers.items():
            if not all(self._is_repeated(cell) for cell in own):
                yield Loose(f"{self._questions.title(question)} in {name}", {question}, own)
        code = [item for item in matched if item.edited and (item.defines or not item.slot)]
        yield from self._other_code(name, [item.cell for item in code])
        skipped = {cell.number for own in answers.values() for cell in own}
        skipped |= {cell.number for cell in cells if self._is_repeated(cell)}
        for loose in self._search.in_cells(matched, skipped, self._known, name):
            loose.tasks -= {n for i in code if i.cell is loose.cells[0] for n in i.defines}
            yield loose

    def _is_repeated(self, cell: Cell) -> bool:
        if not cell.stored.get("attachments"):
            return squeezed(cell.source) in self._own
        own = (each.stored.get("attachments") for each in self._graded)
        return squeezed(cell.source) in self._own and cell.stored["attachments"] in own

    def _text(self, name: str, text: str) -> Iterator[Loose]:
        search, is_code = self._search, name.lower().endswith(".py")
        cell = Cell(1, "code" if is_code else "markdown", text)
        yield from (other := list(self._other_code(name, [cell])))
        said, new = self._new_in(said_in(cell))
        if is_code and new < LONG and not self._questions.named_in(said, in_passing=False):
            new = 0  # a module's own comments
        tasks = self._named_by(name) if new or not is_code else set()
        tasks |= search.questions_for(said, new, -1, set())
        if new >= MIDDLING and not self._questions.named_in(said):
            tasks |= set(self._questions.places)
        tasks |= search.exercises_defined_in(text).difference(*(each.tasks for each in other))
        shown = Cell(1, "markdown", said) if name.lower().endswith(_PAGES) else cell
        yield Loose(name, tasks, [shown], name)

    def _new_in(self, text: str) -> tuple[str, int]:
        """What a text, such as an export of the notebook, adds; and how many words that is."""
        kept, heading, count = [], "", 0
        for line in text.split("\n"):
            found, new = words(line), self._known.new_words(line)
            if len(new) * 2 > len(found) and (len(found) > 2 or not self._known.has(found)):
                kept += [heading, line]
                heading, count = "", count + len(new)
            elif self._questions.opened_by(line):
                heading = line
        return "\n\n".join(filter(None, kept)), count

    def _other_code(self, name: str, cells: list[Cell]) -> Iterator[Loose]:
        for exercise in sorted(self._wrong):
            block = definition_of(exercise)
            stub = next(slot for slot in self._search.layout.slots if slot.name == exercise)
            seen = [*self._own, squeezed(stub.source)]
            for code in [code for cell in cells for code in block.findall(cell.source)][-1:]:
                if not any(squeezed(code) in each for each in seen):
                    shown = [Cell(1, "code", code.strip())]
                    yield Loose(f"{exercise} in {name}", {exercise}, shown, name, cells)

    def _pdf(self, name: str, content: bytes) -> Loose:
        search, text = self._search, self._text_in(content)[:_MOST_TEXT]
        if len(found := words(text)) < MIDDLING:
            return self._sealed(name)
        is_a_print = len(self._known.new_words(text)) * 2 < len(found)
        named = self._questions.named_in(self._new_in(text)[0], in_passing=False)
        tasks = named | self._named_by(name) or (set() if is_a_print else {*self._questions.places})
        tasks |= search.blank | search.exercises_defined_in(text) | self._if_all_is_missing()
        tasks |= set() if is_a_print else self._rewritten_in(text)
        return Loose(name, tasks - self._linking(name), file=name, named=self._named_by(name))

    def _rewritten_in(self, text: str) -> set[str]:
        """The wrong exercises that a document defines, though its code can't be run."""
        return {name for name in self._wrong if re.search(rf"\b(?:def|class) +{name}\b", text)}

    def _sealed(self, name: str) -> Loose:
        """A file that can't be read here, such as a photo, may hold more than its name says."""
        tasks = {*self._questions.places, *self._search.unanswered}
        return Loose(name, tasks - self._linking(name), file=name, named=self._named_by(name))

    def _named_by(self, name: str) -> set[str]:
        stem = PurePosixPath(name).stem
        named = self._questions.named_in(stem.replace("_", " ")) | self._questions.named_in(stem)
        return named | {each for each in self._search.unanswered if each.lower() in stem.lower()}

    def _linking(self, name: str) -> set[str]:
        """The questions whose own answers show it."""
        address = re.compile(rf"""[("'/]{re.escape(PurePosixPath(name).name)}[)"']""")
        answers = self._search.answers.items()
        return {n for n, cells in answers if any(address.search(c.source) for c in cells)}

    def _if_all_is_missing(self) -> set[str]:
        search = self._search
        return search.unanswered if search.unanswered == set(search.layout.points) else set()
