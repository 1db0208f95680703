"""The one reader of rubrics: `## NAME` in solutions/marking/ASSIGNMENT.md, or a master's cell."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from regretkit.reading.cells import NotANotebook, read_cells, section, text_of
from regretlab.course import Course
from regretlab.files import notebook_bytes, write_whole
from regretlab.record.decisions import Decision, Item, Itemised, Revised
from regretlab.record.editions import Editions
from regretlab.record.gradebook import Log
from regretlab.record.rubric import Rubric
from regretlab.record.tasks import Refused, Task
from regretlab.regions import MARK_SCHEME, inside, regions

_AMOUNT = r"\**(?P<amount>[-−+]?(?:\d+[.,])?\d+|\.\d+) *(?P<unit>%|pts?|points?|marks?)"
_BULLET = re.compile(
    rf"""^(?P<indent>[ \t]*)(?:[-*+]|\d+\.)\ +{_AMOUNT.replace(" ", "[ ]")}\**(?:[:,]|\ [-–—])\**\s*
    (?P<text>.+ (?:\n(?![ \t]*(?:[-*+]\ |\d+\.\ |[|\#]|$)).+)*)\n?""",
    re.MULTILINE | re.VERBOSE,
)
_ROW = re.compile(rf"^(?P<indent>)\| *{_AMOUNT}\** *\|(?P<text>.+?)\|? *$\n?", re.MULTILINE)
_EMPTY_TABLE = re.compile(r"^\|.*\n\|[-:| ]+$(?!\n\|)", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*# ?", re.MULTILINE)
_HEADING = re.compile(r"^##? ", re.MULTILINE)
_SECTION = re.compile(r"^## +`?(?P<name>[\w-]+).*(?P<text>(?s:.*?))(?=^##? |\Z)", re.MULTILINE)

_LISTED = r"(?:[-*+•–—]|\d+[.)](?!\d))"
_NUMBER = r"[-−–+]?\s?[\d½¼¾.][\d½¼¾.,/]*"
_WORTH = rf"{_NUMBER}\s*(?:%|(?:pt|point|mark)s?\b)"
_LIKE_AN_ITEM = re.compile(
    rf"""\s*{_LISTED}\s*[*_(\[]*{_WORTH}(?![*_]*\s+of\b)  # - (2 pt) text
    | \s*[-*+•–—]\s+[*_]*{_NUMBER}[*_]*\s*:               # - 2: text
    | \s*{_LISTED}\s.*(?:[(\[]{_WORTH}[)\]]|:\s*{_WORTH})[.*_\s]*$  # - text (2 pt)
    | \s*[*_]*{_WORTH}[*_]*\s*:                           # 2 pt: text
    | \s*\|(?:.*\|)?[\s*_]*{_WORTH}[\s*_]*(?:\||$)        # | text | 2 pt |
    """,
    re.IGNORECASE | re.VERBOSE,
)


def parse(
    source: str, most: float, editions: Editions | None = None, said: dict[str, str] | None = None
) -> Rubric:
    """One section. Without `editions`, each of its items is new."""
    found = sorted([*_BULLET.finditer(source), *_ROW.finditer(source)], key=re.Match.start)
    lines: list[Item] = []
    parent, depth = None, 0
    for match in found:
        amount = float(match["amount"].replace("−", "-").replace(",", "."))
        points = round(amount * most / 100 if match["unit"] == "%" else amount, 6)
        partial = parent is not None and len(match["indent"]) > depth
        if not partial:
            parent, depth = len(lines), len(match["indent"])
        lines.append(Item(" ".join(match["text"].split()), points, "", parent if partial else None))
    notes = _EMPTY_TABLE.sub("", _ROW.sub("", _BULLET.sub("", source)))
    starts = {match.start() for match in found}
    others = (line[0] for line in re.finditer(".+", source) if line.start() not in starts)
    unread = [line.strip() for line in others if _LIKE_AN_ITEM.match(line)]
    rubric = (editions or Editions()).identified(lines, most, said or {})
    return replace(rubric, source=source, notes=notes.strip(), unread=unread)


class Scheme:
    """One assignment's rubrics. The file has today's, and the log those that gave marks."""

    def __init__(self, course: Course, assignment: str, log: Log | None = None) -> None:
        self.assignment = assignment
        self.path: Path = course.solutions / "marking" / f"{assignment}.md"
        self._saved = self.path.read_bytes() if self.path.exists() else b""
        self._text = re.sub("\r\n?", "\n", self._saved.decode("utf-8-sig", "replace"))
        self._sections = {m["name"]: m for m in reversed(list(_SECTION.finditer(self._text)))}
        self._in_masters = dict(_in_masters(course.source(assignment)))
        self._rubrics: dict[Task, Rubric] = {}
        self.editions: dict[str, Editions] = defaultdict(Editions)  # by task
        for logged in log.of(Itemised, assignment) if log else ():
            self.editions[logged.task].logged.append(logged)
        for revision in log.of(Revised, assignment) if log else ():
            self.editions[revision.task].revisions.append(revision)

    @property
    def is_legible(self) -> bool:
        return "\ufffd" not in self._text

    @property
    def sections(self) -> dict[str, str]:
        in_file = {name: found["text"] for name, found in reversed(self._sections.items())}
        return {name: text for (_, name), (_, text) in self._in_masters.items()} | in_file

    @property
    def in_both_places(self) -> list[str]:
        return [name for _, name in self._in_masters if name in self._sections]

    @property
    def repeated(self) -> list[str]:
        """The names of several sections, of which only the first is read."""
        names = Counter(found["name"] for found in _SECTION.finditer(self._text))
        return [name for name, count in names.items() if count > 1]

    @property
    def preamble(self) -> str:
        """What holds for every question, without the file's title."""
        opening = re.split(r"^## ", self._text, maxsplit=1, flags=re.MULTILINE)[0]
        return re.sub(r"^# .*", "", opening, flags=re.MULTILINE).strip()

    def rubric(self, task: Task) -> Rubric:
        if task not in self._rubrics:
            in_master = self._in_master(task)
            source = (in_master[1] if in_master else self._split(task.name)[1]).strip("\n")
            self._rubrics[task] = parse(source, task.points, self.editions[task.name])
        return self._rubrics[task]

    def unlogged(self, task: Task) -> list[Itemised]:
        """What the log needs before a mark is given by today's rubric."""
        rubric, last = self.rubric(task), self.editions[task.name].rubrics[-1:]
        is_logged = [each.items for each in last] == [rubric.items]
        return [] if is_logged or not rubric.items else [self._itemised(task, rubric)]

    def revision(self, task: Task, rubric: Rubric, only: list[str]) -> list[Decision]:
        """What makes the marks follow this rubric: everyone's, or `only` these owners'."""
        edition = len(self.editions[task.name].logged) + 1
        revised = Revised(assignment=self.assignment, task=task.name, edition=edition, only=only)
        return [self._itemised(task, rubric), revised]

    def rewrite(self, task: Task, source: str) -> None:
        """Wherever it was written."""
        self.require_writable(source)
        if in_master := self._in_master(task):
            _rewrite_cell(in_master[0], task.name, source)
            return
        before, _, after = self._split(task.name)
        text = "\n\n".join(part.strip("\n") for part in (before, source, after) if part.strip())
        write_whole(
            self.path, f"{text}\n".replace("\n", "\r\n" if b"\r\n" in self._saved else "\n")
        )

    def require_writable(self, source: str) -> None:
        if not self.is_legible:
            raise Refused(f"{self.path.name} is not in UTF-8. Save it as that first.")
        if MARK_SCHEME in source:
            raise Refused(f"The words {MARK_SCHEME} would end this rubric. Put them in lower case.")
        if _HEADING.search(source):
            raise Refused("A heading with # or ## would end this rubric. Use ### instead.")

    def _in_master(self, task: Task) -> tuple[Path, str] | None:
        if task.name in self._sections:
            return None
        return self._in_masters.get((task.notebook, task.name))

    def _itemised(self, task: Task, rubric: Rubric) -> Itemised:
        known = self.editions[task.name].became
        return Itemised(
            assignment=self.assignment,
            task=task.name,
            out_of=rubric.most,
            items=rubric.items,
            became={old: new for old, new in rubric.became.items() if old not in known},
        )

    def _split(self, name: str) -> tuple[str, str, str]:
        """The text up to the end of the question's heading, its section, and the rest."""
        if not (found := self._sections.get(name)):
            return f"{self._text.rstrip()}\n\n## {name}", "", ""
        return self._text[: found.start("text")], found["text"], self._text[found.end() :]


def _in_masters(folder: Path) -> Iterator[tuple[tuple[str, str], tuple[Path, str]]]:
    """Each one's file and text, by its notebook and cell."""
    for path in sorted(folder.glob("[!.]*.ipynb")):
        content = path.read_bytes()
        with suppress(NotANotebook):  # `build` says so
            for cell in read_cells(content) if MARK_SCHEME.encode() in content else ():
                if cell.grade_id and regions(MARK_SCHEME).search(cell.source):
                    text = inside(MARK_SCHEME, cell.source)
                    text = _COMMENT.sub("", text) if cell.kind == "code" else text
                    yield (path.stem, cell.grade_id), (path, text)


def _rewrite_cell(master: Path, name: str, rubric: str) -> None:
    notebook = json.loads(master.read_bytes())
    for cell in notebook["cells"]:
        if section(cell["metadata"], "nbgrader").get("grade_id") == name:
            source = text_of(cell["source"])
            first = next(regions(MARK_SCHEME).finditer(source))
            text = indent(rubric.strip("\n") + "\n", "# " * (cell["cell_type"] == "code"))
            rest = regions(MARK_SCHEME).sub("", source[first.end() :])
            source = source[: first.start("text")] + text + source[first.end("text") : first.end()]
            cell["source"] = (source + rest).splitlines(keepends=True)
    write_whole(master, notebook_bytes(notebook))
