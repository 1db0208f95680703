"""What a release gets besides nbgrader's own output: the kit, its data and the points table."""

import re
from pathlib import Path
from typing import Any

from regretkit.intake.manifest import manifest_for
from regretkit.reading.cells import ADDED_END, ADDED_START
from regretkit.reading.layout import CASES_FILE, HANDOUT_FILE, Layout, dump_layouts
from regretlab.authoring.public_cases import public_cases
from regretlab.course import KIT, Course
from regretlab.files import tree, write_tree
from regretlab.first_kit import handed_out, require_moved
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.releases import copies_for

POINTS_PLACEHOLDER = "<!-- points -->"
# One text for both forms of handout: Validate refuses a locked cell that differs from the release.
_FIND_KIT = f"""\
from importlib.util import find_spec
assert find_spec("{KIT.name}"), (
    "The checks are not here. If there is a collapsed code cell near the top, run it first. "
    "Otherwise keep this notebook in the folder that it came in, and restart the kernel."
)"""
_CALLS_STATUS = re.compile(r"(?:#.*\n|\n)*status\(\)\s*")


def ship(course: Course, assignment: str, folder: Path, layouts: list[Layout]) -> None:
    require_moved(course, assignment)
    # No seed: nothing in a release may depend on the secret one.
    setup = Setup(course, assignment, course.source(assignment), "", course.limits, "none")
    with Worker(setup) as worker:
        cases = worker.run(public_cases)
    layouts = sorted(layouts, key=lambda layout: layout.name)
    handout = dump_layouts(layouts, course.libraries, course.limits.exercise_cpu_seconds)
    data = {CASES_FILE: cases.encode(), HANDOUT_FILE: handout.encode()}
    files = tree(course.source(assignment)) | data
    write_tree(folder, data | copies_for(course, files, handed_out(course, assignment)))
    write_tree(folder, manifest_for(tree(folder), course.limits))


def complete(cells: list[Any], layout: Layout, course: Course) -> None:
    """Add what every notebook needs, so that no master has to be edited for it."""
    texts = [c for c in cells if c.cell_type == "markdown" and "nbgrader" not in c.metadata]
    tables = [c for c in cells if c.cell_type == "markdown" and POINTS_PLACEHOLDER in c.source]
    for cell in tables:
        cell.source = cell.source.replace(POINTS_PLACEHOLDER, _points_table(layout))
    for cell in (tables or texts)[:1] if layout.points else []:
        cell.source += f"\n\n<!-- {ADDED_START} -->\n\n{_server(course)}\n\n<!-- {ADDED_END} -->"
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
    graded = [slot for slot in layout.slots if slot.role in ("check", "written")]
    rows = [
        f"| `{slot.name}` | code | {slot.points:g} |"
        if slot.role == "check"
        else f"| {layout.title(slot)} | written | {slot.points:g} |"
        for slot in graded
    ]
    total = f"| **Total** | | **{sum(slot.points for slot in graded):g}** |"
    return "\n".join(["| Task | Kind | Points |", "|:--|:--|--:|", *rows, total])
