"""A submission's answers with their pictures, stored when it is graded."""

import json
import posixpath
from pathlib import PurePosixPath

import msgspec

from regretkit.reading.cells import read_cells, section
from regretkit.reading.layout import Layout
from regretkit.reading.matching import Matched, written_answers
from regretkit.reading.pictures import Answer, Gatherer, Reader
from regretlab import stored
from regretlab.course import Course
from regretlab.result.store import Graded

SUFFIX = ".answers.json"  # after the notebook's name


class _Stored(msgspec.Struct):
    answers: dict[str, Answer]
    format: int = 1


class Work:
    """One submitted notebook. `answers` has each question's Markdown and each exercise's code."""

    def __init__(
        self, layout: Layout, matched: list[Matched], files: dict[str, bytes], path: PurePosixPath
    ) -> None:
        self.layout, self.matched = layout, matched
        self.gatherer = Gatherer(_reader(files, path))
        self.written = written_answers(layout, matched)
        self.answers = {name: self.gatherer.answer(cells) for name, cells in self.written.items()}
        for name in layout.points:
            code = (item.cell.source for item in matched if name in item.defines)
            self.answers[name] = Answer("\n\n".join(code))

    def lost_pictures(self) -> list[str]:
        return [
            f"A picture did not arrive. {self.layout.title(slot).partition(':')[0]}: {reason}"
            for slot in self.layout.having("written")
            for reason in self.answers[slot.name].lost[:3]
        ]

    def to_json(self) -> bytes:
        return msgspec.json.encode(_Stored(self.answers))


def load_answers(course: Course, student: str, assignment: str, notebook: str) -> dict[str, Answer]:
    """By cell id. A blank answer has no text; work that was never graded has no entries."""
    folder = course.autograded(student, assignment)
    if saved := stored.read(folder / f"{notebook}{SUFFIX}", _Stored):
        return saved.answers
    if (path := folder / f"{notebook}.ipynb").exists():
        return _from_annotated(path.read_bytes())
    return {}


def graded_answers(graded: Graded, notebook: str) -> dict[str, Answer]:
    """What `load_answers` will give once this is saved."""
    return msgspec.json.decode(graded.files[f"{notebook}{SUFFIX}"], type=_Stored).answers


def _from_annotated(notebook: bytes) -> dict[str, Answer]:
    """Version 0.1 kept the text in the notebook's metadata, and the pictures in its cells."""
    typed = section(section(json.loads(notebook)["metadata"], "regretlab"), "answers")
    answers = {}
    for cell in read_cells(notebook):
        if cell.grade_id in typed:
            cell.source = typed[cell.grade_id].replace("[image]", "")
            answers[cell.grade_id] = Gatherer().answer([cell])
        elif section(section(cell.stored, "metadata"), "nbgrader").get("solution"):
            answers[cell.grade_id] = Answer(cell.source)
    return answers


def _reader(files: dict[str, bytes], notebook: PurePosixPath) -> Reader:
    """An LMS drops folders, and Windows ignores case, so a file's name alone also finds it."""
    by_name = {posixpath.basename(name).lower(): content for name, content in files.items()}

    def read(path: str) -> bytes | None:
        exact = posixpath.normpath(notebook.parent / path)
        return files.get(exact) or by_name.get(posixpath.basename(path).lower())

    return read
