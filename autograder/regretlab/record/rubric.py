"""A question's rubric, read from its `## NAME` section of solutions/marking/ASSIGNMENT.md."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from regretlab.course import Course
from regretlab.files import digest, write_whole
from regretlab.record.decisions import Applied, Marked
from regretlab.record.tasks import Refused, Task

_AMOUNT = r"\**(?P<amount>[-−+]?(?:\d+[.,])?\d+|\.\d+) *(?P<unit>%|pts?|points?|marks?)"
_BULLET = re.compile(
    rf"""^(?P<indent>[ \t]*)(?:[-*+]|\d+\.)\ +{_AMOUNT.replace(" ", "[ ]")}\**(?:[:,]|\ [-–—])\**\s*
    (?P<text>.+ (?:\n(?![ \t]*(?:[-*+]\ |\d+\.\ |[|\#]|$)).+)*)\n?""",
    re.MULTILINE | re.VERBOSE,
)
_ROW = re.compile(rf"^(?P<indent>)\| *{_AMOUNT}\** *\|(?P<text>.+?)\|? *$\n?", re.MULTILINE)
_EMPTY_TABLE = re.compile(r"^\|.*\n\|[-:| ]+$(?!\n\|)", re.MULTILINE)
_HEADING = re.compile(r"^##? ", re.MULTILINE)
_SECTION = re.compile(r"^## +`?(?P<name>[\w-]+).*(?P<text>(?s:.*?))(?=^##? |\Z)", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    """`parent` is the position of the item instead of which this partial credit is given.

    `key` comes from the text, and tells apart two items that have the same.
    """

    text: str
    points: float
    key: str
    parent: int | None


@dataclass(frozen=True)
class Rubric:
    """`source` is the section as written, and `notes` what is left of it without its items."""

    source: str
    most: float
    items: list[Item]
    notes: str

    @classmethod
    def parse(cls, source: str, most: float) -> "Rubric":
        found = [*_BULLET.finditer(source), *_ROW.finditer(source)]
        items: list[Item] = []
        parent, depth = None, 0
        for match in sorted(found, key=re.Match.start):
            amount = float(match["amount"].replace("−", "-").replace(",", "."))
            points = round(amount * most / 100 if match["unit"] == "%" else amount, 6)
            partial = parent is not None and len(match["indent"]) > depth
            if not partial:
                parent, depth = len(items), len(match["indent"])
            text = " ".join(match["text"].split())
            key = _key(f"{sum(item.text == text for item in items)} {text}")
            items.append(Item(text, points, key, parent if partial else None))
        notes = _EMPTY_TABLE.sub("", _ROW.sub("", _BULLET.sub("", source)))
        return cls(source, most, items, notes.strip())

    @cached_property
    def version(self) -> str:
        return _key(f"{self.most} {self.source}")

    @property
    def whole(self) -> list[int]:
        """The items that a full answer has."""
        return [n for n, item in enumerate(self.items) if item.parent is None and item.points > 0]

    def sum(self, chosen: list[int]) -> float:
        """A rubric that has only deductions starts from full marks."""
        start = self.most if self.items and not self.whole else 0.0
        return round(start + sum(self.items[n].points for n in chosen), 6)

    def total(self, chosen: list[int]) -> float:
        return min(max(self.sum(chosen), 0.0), self.most)

    def decide(self, chosen: list[int], adjustment: float | None) -> Marked:
        """With no item and no adjustment there is no mark yet."""
        chosen = sorted(set(chosen))
        if not set(chosen) <= set(range(len(self.items))):
            raise Refused("The rubric has no such item. Reload the page.")
        families = [n if (parent := self.items[n].parent) is None else parent for n in chosen]
        if len(set(families)) < len(chosen):
            raise Refused("A partial credit stands instead of its item. Choose one of them.")
        unmarked = not chosen and adjustment is None
        return Marked(
            points=None if unmarked else round(self.total(chosen) + (adjustment or 0), 6),
            items=[Applied(i.text, i.points, i.key) for i in (self.items[n] for n in chosen)],
            adjustment=adjustment or 0.0 if self.items else 0.0,
            offered=[item.key for item in self.items],
        )

    def chosen(self, earlier: Marked) -> list[int]:
        """Where its items stand today, though they have been moved, reworded or revalued."""
        keys = [item.key for item in self.items]
        gone = [key for key in earlier.offered if key not in keys]
        new = {item.text: n for n, item in enumerate(self.items) if keys[n] not in earlier.offered}
        found = {}
        for applied in earlier.items:
            key = applied.key
            if key in keys:
                place = keys.index(key)
            elif len(gone) == len(new) and key in gone:
                place = list(new.values())[gone.index(key)]
            elif close := difflib.get_close_matches(applied.text, new, n=1, cutoff=0.5):
                place = new[close[0]]
            else:
                continue
            parent = self.items[place].parent
            found[place if parent is None else parent] = place
        return sorted(found.values())

    def redecide(self, earlier: Marked) -> Marked:
        """The same judgement under this rubric, kept within the question's range."""
        chosen = self.chosen(earlier)
        total = self.total(chosen)
        return self.decide(chosen, min(max(earlier.adjustment, -total), self.most - total))


class Scheme:
    """One assignment's marking scheme. Its file is the only place where rubrics are kept."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.path: Path = course.solutions / "marking" / f"{assignment}.md"
        self._saved = self.path.read_bytes() if self.path.exists() else b""
        self._text = self._saved.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        self._sections = {m["name"]: m for m in reversed(list(_SECTION.finditer(self._text)))}
        self._rubrics: dict[Task, Rubric] = {}

    @property
    def sections(self) -> dict[str, str]:
        return {name: found["text"] for name, found in reversed(self._sections.items())}

    @property
    def preamble(self) -> str:
        """What holds for every question, without the file's title."""
        opening = re.split(r"^## ", self._text, maxsplit=1, flags=re.MULTILINE)[0]
        return re.sub(r"^# .*", "", opening, flags=re.MULTILINE).strip()

    def rubric(self, task: Task) -> Rubric:
        if task not in self._rubrics:
            self._rubrics[task] = Rubric.parse(self._split(task.name)[1].strip("\n"), task.points)
        return self._rubrics[task]

    def rewrite(self, task: Task, source: str) -> None:
        if "\ufffd" in self._text:
            raise Refused(f"{self.path.name} is not in UTF-8. Save it as that first.")
        if _HEADING.search(source):
            raise Refused("A heading with # or ## would end this rubric. Use ### instead.")
        before, _, after = self._split(task.name)
        text = "\n\n".join(part.strip("\n") for part in (before, source, after) if part.strip())
        write_whole(
            self.path, f"{text}\n".replace("\n", "\r\n" if b"\r\n" in self._saved else "\n")
        )

    def _split(self, name: str) -> tuple[str, str, str]:
        """The text up to the end of the question's heading, its section, and the rest."""
        if not (found := self._sections.get(name)):
            return f"{self._text.rstrip()}\n\n## {name}", "", ""
        return self._text[: found.start("text")], found["text"], self._text[found.end() :]


def _key(text: str) -> str:
    return digest([("", text.encode())])[:8]
