"""A submission's answers with their pictures, stored when it is graded."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

import msgspec

from regretkit.intake.companions import picture_reader
from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.matching import Matched
from regretkit.reading.pictures import Answer, Gatherer
from regretkit.student.kinds import kinds_in
from regretlab.files import digest

SUFFIX = ".answers.json"  # after the notebook's name
_PICTURE = re.compile(r"!\[[^\]]*\]\((?:picture|linked)-\d+\)")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\s*")
_AFTER_THEIR_OWN = 1000  # so that a new figure takes no address of theirs


class _Stored(msgspec.Struct):
    answers: dict[str, Answer]
    format: int = 1


class Answers:
    """One submitted notebook. `answers` has each question's Markdown and each other task's code.

    `displayable` scales an answer's photos, and turns its PDFs into pages.
    """

    def __init__(
        self,
        layout: Layout,
        matched: list[Matched],
        files: dict[str, bytes],
        path: PurePosixPath,
        displayable: Callable[[Answer], Answer] = lambda answer: answer,
    ) -> None:
        self.layout, self.matched, self.displayable = layout, matched, displayable
        self.file = files.get(str(path), b"")
        self._gatherer = Gatherer(picture_reader(files, path))
        self.cells: dict[str, list[Cell]] = {}
        for kind in kinds_in(layout):
            self.cells |= kind.find(layout, matched)
        code = {task.name for task in layout.tasks if task.is_code}
        self.written = {name: cells for name, cells in self.cells.items() if name not in code}
        self.answers = {name: self.shown(cells) for name, cells in self.written.items()}
        for name in (name for name in self.cells if name in code):
            self.answers[name] = Answer("\n\n".join(cell.source for cell in self.cells[name]))

    def add_output(self, name: str, label: str, printed: str, pictures: list[str]) -> None:
        """What a cell of a written answer gave when it was run. A mark is not tied to that."""
        if not (printed.strip() or pictures):
            return
        answer = self.answers[name]
        answer.original = fingerprint(answer)
        text = printed.strip().replace("`", "'")
        parts = [f"*When it was run here, {label} gave:*", *[f"````\n{text}\n````"] * bool(text)]
        first, drawn = len(answer.pictures) + _AFTER_THEIR_OWN, Answer()
        for number, picture in enumerate(filter(_BASE64.fullmatch, pictures), start=first):
            drawn.pictures[f"picture-{number}"] = f"data:image/png;base64,{picture}"
            parts.append(f"![Figure](picture-{number})")
        drawn.text = "\n\n".join(parts)
        drawn = self.displayable(drawn)
        answer.text += f"\n\n{drawn.text}"
        answer.pictures |= drawn.pictures

    def shown(self, cells: list[Cell]) -> Answer:
        """Any of its cells, as a page can show them."""
        return self.displayable(self._gatherer.answer(cells))

    def lost_pictures(self) -> list[str]:
        return [
            f"A picture did not arrive. {self.layout.title(slot).partition(':')[0]}: {reason}"
            for slot in self.layout.having("written")
            for reason in self.answers[slot.name].lost[:3]
        ]

    def missing(self) -> list[str]:
        """The tasks for which it has no cell."""
        there = {item.slot.name for item in self.matched if item.slot}
        return [name for name in self.answers if name not in there]


def fingerprint(answer: Answer) -> str:
    """Of the words and the pictures: not of spacing, nor of where the pictures are stored."""
    if answer.original:
        return answer.original
    words = " ".join(_PICTURE.sub("", answer.text).split())
    parts = [("words", words), *(("picture", uri) for uri in answer.pictures.values())]
    return digest((kind, part.encode(errors="replace")) for kind, part in parts)[:24]


def read_answers(content: bytes) -> dict[str, Answer]:
    return msgspec.json.decode(content, type=_Stored).answers


def written_out(answers: dict[str, Answer]) -> bytes:
    return msgspec.json.encode(_Stored(answers))
