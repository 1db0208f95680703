"""What each cell of a released notebook is for."""

import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from regretkit.reading.cells import Cell, read_cells, section

HANDOUT_FILE = "handout.json"
CASES_FILE = "public_cases.json"
CHECK_PREFIX = "check_"
_TITLE = re.compile(r"^#+ +(.+)$|\A\*\*(.+?)\*\*", re.MULTILINE)

Role = Literal["setup", "answer", "check", "written", "provided"]


@dataclass(frozen=True)
class Slot:
    """One released cell. `name` is the exercise's, or the written question's id."""

    role: Role
    kind: str
    source: str
    id: str
    grade_id: str
    name: str = ""
    points: float = 0.0


@dataclass(frozen=True)
class Layout:
    """A released notebook; `name` has no extension."""

    name: str
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, name: str, notebook: bytes) -> "Layout":
        return cls(name, tuple(_slot(cell) for cell in read_cells(notebook)))

    def having(self, role: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role == role]

    def title(self, written: Slot) -> str:
        """The last heading or opening bold text of the question above it; otherwise its id."""
        question = self.slots[max(self.slots.index(written) - 1, 0)].source
        titles = ["".join(groups).strip(" .") for groups in _TITLE.findall(question)]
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
    nbgrader = section(metadata, "nbgrader")
    role: Role = "provided"
    name = ""
    if nbgrader.get("solution"):
        role, name = "written" if nbgrader.get("grade") else "answer", cell.grade_id
    elif nbgrader.get("grade"):
        role, name = "check", cell.grade_id.removeprefix(CHECK_PREFIX)
    elif "setup" in metadata.get("tags", []):
        role = "setup"
    points = float(nbgrader.get("points") or 0)
    return Slot(role, cell.kind, cell.source, cell.id, cell.grade_id, name, points)
