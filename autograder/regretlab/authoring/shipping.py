"""What a release gets besides nbgrader's own output: the kit, its data and the points table."""

import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regretkit.intake.manifest import manifest_for
from regretkit.reading.cells import ADDED_END, ADDED_START
from regretkit.reading.layout import (
    CASES_FILE,
    HANDOUT_FILE,
    Layout,
    dump_layouts,
    notebook_layouts,
)
from regretkit.student.public import dump_checks
from regretlab.course import KIT, Course
from regretlab.files import replace_folder, tree, write_tree
from regretlab.first_kit import handed_out, require_moved
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.history import remember
from regretlab.releases import copies_for

if TYPE_CHECKING:
    from regretlab.grading.grader import Grader

POINTS_PLACEHOLDER = "<!-- points -->"
# One text for both forms of handout: Validate refuses a locked cell that differs from the release.
_FIND_KIT = f"""\
from importlib.util import find_spec
assert find_spec("{KIT.name}"), (
    "The checks are not here. If there is a collapsed code cell near the top, run it first. "
    "Otherwise keep this notebook in the folder that it came in, and restart the kernel."
)"""
_SCAFFOLD = Path(__file__).with_name("scaffold")
_FOR_PYTEST = {"test_public.py": "test_public.py.in", "pytest.ini": "pytest.ini"}
_CALLS_STATUS = re.compile(r"(?:#.*\n|\n)*status\(\)\s*")


def ship(course: Course, assignment: str, folder: Path) -> None:
    """An assignment that does not use the kit is released just as nbgrader releases it."""
    require_moved(course, assignment)
    layouts = notebook_layouts(folder)
    if any(layout.uses_kit for layout in layouts):
        # No seed: nothing in a release may depend on the secret one.
        setup = Setup(course, assignment, course.source(assignment), "", course.limits, "none")
        with Worker(setup) as worker:
            data = {CASES_FILE: dump_checks([]).encode()} | worker.run(_public_files)
        handout = dump_layouts(layouts, course.libraries, course.limits.exercise_cpu_seconds)
        data[HANDOUT_FILE] = handout.encode()
        source = tree(course.source(assignment))
        data |= {
            n: (_SCAFFOLD / at).read_bytes() for n, at in _FOR_PYTEST.items() if n not in source
        }
        write_tree(folder, data | copies_for(course, source | data, handed_out(course, assignment)))
        write_tree(folder, manifest_for(tree(folder), course.limits))
    remember(course, assignment, layouts)


def _public_files(grader: "Grader") -> dict[str, bytes]:
    return {name: text for kind in grader.kinds.values() for name, text in kind.public().items()}


def put_in_place(course: Course, draft: Path, release: Path) -> None:
    """A draft, and what it keeps back. It lies in a folder that the caller then deletes."""
    name = draft.name
    kept, place = (course.with_release_in(folder).built(name) for folder in (draft, release))
    if kept.is_dir():
        replace_folder(place, kept, draft.with_name(f".{name}.built"))
    else:
        shutil.rmtree(place, ignore_errors=True)
    replace_folder(release, draft, draft.with_name(f".{name}.previous"))


def complete(cells: list[Any], layout: Layout, course: Course) -> None:
    """Add what every notebook needs, so that no master has to be edited for it."""
    texts = [c for c in cells if c.cell_type == "markdown" and "nbgrader" not in c.metadata]
    tables = [c for c in cells if c.cell_type == "markdown" and POINTS_PLACEHOLDER in c.source]
    for cell in tables:
        cell.source = cell.source.replace(POINTS_PLACEHOLDER, _points_table(layout))
    for cell in (tables or texts)[:1] if layout.points else []:
        cell.source += f"\n\n<!-- {ADDED_START} -->\n\n{_server(course)}\n\n<!-- {ADDED_END} -->"
    if not layout.uses_kit:
        return
    set_up = [cell for cell in cells if "setup" in cell.metadata.get("tags", [])]
    if set_up and not set_up[0].source.lstrip().startswith("%%"):  # a cell magic must come first
        set_up[0].source = _added_code(_FIND_KIT) + set_up[0].source
    for cell in cells:
        if cell.cell_type == "code" and _CALLS_STATUS.fullmatch(cell.source):
            after_a_restart = f"{_FIND_KIT}\nfrom {KIT.name} import status"
            cell.source = _added_code(after_a_restart) + cell.source


def _added_code(code: str) -> str:
    return f"# {ADDED_START}\n{code}\n# {ADDED_END}\n"


def _server(course: Course) -> str:
    return (
        f"**On the grading server** each exercise has {course.limits.exercise_cpu_seconds:g} "
        "seconds of CPU time for all its tests, and no network. Your answers can import Python's "
        f"standard library and {', '.join(course.libraries)}."
    )


def _points_table(layout: Layout) -> str:
    rows = [
        f"| `{task.name}` | code | {task.points:g} |"
        if task.is_code
        else f"| {layout.title(layout.slot_of(task.name))} | {task.kind} | {task.points:g} |"
        for task in layout.tasks
        if not task.is_optional
    ]
    total = f"| **Total** | | **{sum(task.points for task in layout.tasks):g}** |"
    return "\n".join(["| Task | Kind | Points |", "|:--|:--|--:|", *rows, total])
