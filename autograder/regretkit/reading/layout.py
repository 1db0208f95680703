"""What each cell of a released notebook is for, and the tasks that those cells set."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from regretkit.reading.cells import Cell, read_cells, section, text_of

HANDOUT_FILE = "handout.json"
CASES_FILE = "public_cases.json"
CHECK_PREFIX = "check_"
_TITLE = re.compile(r"^#+ +(.+)$|\A\*\*(.+?)\*\*", re.MULTILINE)

_IMPORTS_THE_KIT = re.compile(r"^\s*(?:from|import) +regretkit\b", re.MULTILINE)
_CALLS_CHECK = re.compile(r"\bcheck\(")
_KIND_TAG = "kind:"

# An exercise has an answer and a check. A test cell tries the work above it. A task is nbgrader's
# "Manually graded task", which is answered below itself.
Role = Literal["setup", "answer", "check", "work", "test", "written", "task", "provided"]
# Each kind has a module of this name in student/kinds/, and another in the engine's grading/kinds/.
EXERCISE, ASSERTS, WRITTEN, PROOF = "exercise", "asserts", "written", "proof"
_KINDS = {"check": EXERCISE, "test": ASSERTS, "written": WRITTEN, "task": WRITTEN}


class Task(NamedTuple):
    notebook: str
    name: str
    points: float
    kind: str
    commented: str = ""  # the cell on which nbgrader keeps its comment, if that has another name

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"

    @property
    def cell(self) -> str:
        """Where nbgrader keeps its mark."""
        return CHECK_PREFIX + self.name if self.kind == EXERCISE else self.name

    @property
    def by_machine(self) -> bool:
        return self.kind != WRITTEN

    @property
    def is_optional(self) -> bool:
        """A question with no points is for practice, and waits for nobody."""
        return not (self.points or self.is_code)

    @property
    def is_code(self) -> bool:
        """Whether its answer is shown as a listing. Any other is Markdown."""
        return self.kind in (EXERCISE, ASSERTS)


@dataclass(frozen=True)
class Slot:
    """One released cell. `name` is the exercise's, or else the id of a task's cell."""

    role: Role
    kind: str
    source: str
    id: str
    grade_id: str
    name: str = ""
    points: float = 0.0
    marked_as: str = ""  # the kind of a written answer that is tagged `kind:NAME`
    form: str = ""  # as JSON, what is needed to read the answer to such a question; never its key


@dataclass(frozen=True)
class Layout:
    """A released notebook; `name` has no extension."""

    name: str
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, name: str, notebook: bytes) -> "Layout":
        slots = [_slot(cell) for cell in read_cells(notebook)]
        return cls(name, tuple(_with_test_cells(slots)))

    @cached_property
    def uses_kit(self) -> bool:
        return _uses_kit(self.slots)

    @property
    def is_all_kit(self) -> bool:
        """Whether it was written for the kit, and is not an ordinary notebook that now uses it."""
        return self.uses_kit and not self.having("test")

    @cached_property
    def tasks(self) -> list[Task]:
        """In the order in which they are asked."""
        tasks, work = [], ""
        for slot in self.slots:
            if kind := slot.marked_as or _KINDS.get(slot.role):
                commented = work if slot.role == "test" else ""
                tasks.append(Task(self.name, slot.name, slot.points, kind, commented))
            work = {"work": slot.grade_id, "test": ""}.get(slot.role, work)
        return tasks

    def of_kind(self, kind: str) -> list[Task]:
        return [task for task in self.tasks if task.kind == kind]

    def having(self, role: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role == role]

    @property
    def questions(self) -> list[Slot]:
        """The answer cells of the short questions and proofs."""
        return [slot for slot in self.slots if slot.form]

    def slot_of(self, name: str) -> Slot:
        """An exercise's is its answer's."""
        return next(slot for slot in self.slots if slot.grade_id == name)

    def above(self, slot: Slot) -> Slot:
        """The cell that asks for an answer."""
        return self.slots[max(self.slots.index(slot) - 1, 0)]

    def title(self, written: Slot) -> str:
        """The last heading or opening bold text of the question; otherwise its id."""
        question = written if written.role == "task" else self.above(written)
        found = _TITLE.findall(question.source) if question.kind == "markdown" else []
        titles = ["".join(groups).strip(" .") for groups in found]
        return titles[-1] if titles else written.name

    @property
    def points(self) -> dict[str, float]:
        """Each exercise's points, in the order of the answer cells."""
        checks = {slot.name: slot.points for slot in self.having("check")}
        return {slot.name: checks.get(slot.name, 0.0) for slot in self.having("answer")}


def assignment_folder() -> Path:
    """Where the public cases are: beside the kit, unless an instructor has installed the kit."""
    beside = Path(__file__).resolve().parents[2]
    return beside if (beside / HANDOUT_FILE).exists() else Path.cwd()


def notebook_layouts(folder: Path) -> list[Layout]:
    """The layouts of a folder of pristine notebooks: a release, or the masters."""
    paths = sorted(folder.glob("[!.]*.ipynb"))  # macOS leaves ._name.ipynb on foreign disks
    return [Layout.of(path.stem, path.read_bytes()) for path in paths]


def handout_layouts(folder: Path) -> list[Layout]:
    """The layouts as released, whatever the student has since done to the notebooks."""
    if not (folder / HANDOUT_FILE).exists():  # an instructor, working on the masters
        return [_without_model_answers(layout) for layout in notebook_layouts(folder)]
    return [
        Layout(saved["name"], tuple(Slot(**slot) for slot in saved["slots"]))
        for saved in json.loads((folder / HANDOUT_FILE).read_bytes())
    ]


def dump_layouts(layouts: list[Layout], libraries: list[str], seconds: float) -> str:
    server = {"libraries": libraries, "seconds": seconds}
    return json.dumps([asdict(layout) | server for layout in layouts]) + "\n"


def handout_libraries(folder: Path) -> list[str] | None:
    """What the server promises to have. The masters' folder doesn't say."""
    return _about_the_server(folder).get("libraries")


def handout_seconds(folder: Path) -> float | None:
    """The CPU time that the server gives an exercise."""
    return _about_the_server(folder).get("seconds")


def _about_the_server(folder: Path) -> dict[str, Any]:
    path = folder / HANDOUT_FILE
    return json.loads(path.read_bytes())[0] if path.exists() else {}


def _without_model_answers(master: Layout) -> Layout:
    slots = (replace(s, source="") if s.role == "written" else s for s in master.slots)
    return Layout(master.name, tuple(slots))


def _slot(cell: Cell) -> Slot:
    metadata = section(cell.stored, "metadata")
    nbgrader, tags = section(metadata, "nbgrader"), metadata.get("tags", [])
    role: Role = "provided"
    name = cell.grade_id
    if nbgrader.get("solution"):
        role = "written" if nbgrader.get("grade") else "answer"
    elif nbgrader.get("task") or (nbgrader.get("grade") and cell.kind != "code"):
        role = "task"
    elif nbgrader.get("grade"):
        role, name = "check", name.removeprefix(CHECK_PREFIX)
    else:
        role, name = "setup" if "setup" in tags else role, ""
    points = float(nbgrader.get("points") or 0) if role in _KINDS else 0.0
    kinds = [tag.removeprefix(_KIND_TAG) for tag in tags if tag.startswith(_KIND_TAG)]
    marked_as = kinds[0] if kinds and role == "written" else ""
    form = text_of(section(metadata, "regretkit").get("form"))
    return Slot(role, cell.kind, cell.source, cell.id, cell.grade_id, name, points, marked_as, form)


def _uses_kit(slots: Iterable[Slot]) -> bool:
    return any(slot.kind == "code" and _IMPORTS_THE_KIT.search(slot.source) for slot in slots)


def _with_test_cells(slots: list[Slot]) -> Iterator[Slot]:
    """nbgrader has one type for a check and a test cell, and one for an answer and other work."""
    uses_kit, graded = _uses_kit(slots), [slot for slot in slots if slot.role == "check"]
    ids = {CHECK_PREFIX + slot.name for slot in slots if slot.role == "answer"}
    checks = [
        s for s in graded if uses_kit and (s.grade_id in ids or _CALLS_CHECK.search(s.source))
    ]
    exercises = {slot.name for slot in checks}
    all_exercises = uses_kit and checks == graded
    for slot in slots:
        if slot.role == "check" and slot not in checks:
            yield replace(slot, role="test", name=slot.grade_id)
        elif slot.role == "answer" and not (all_exercises or slot.name in exercises):
            yield replace(slot, role="work")
        else:
            yield slot
