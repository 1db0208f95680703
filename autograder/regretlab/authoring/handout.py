"""A release as a zip, and as notebooks that need nothing beside them."""

import base64
import json
from pathlib import Path
from string import Template
from typing import Any

from regretkit.intake.manifest import manifest_for
from regretkit.reading.cells import ADDED_END, ADDED_START
from regretkit.reading.layout import CASES_FILE, HANDOUT_FILE, Layout, notebook_layouts
from regretlab.authoring.leaks import leaks
from regretlab.course import KIT, Course
from regretlab.errors import RegretlabError
from regretlab.files import notebook_bytes, tree, write_whole, zipped
from regretlab.limits import MB
from regretlab.releases import kit_files

_UNPACK = Path(__file__).with_name("scaffold") / "unpack.py.in"
_FOR_PYTEST = ("test_public.py", "pytest.ini")
# Collapsed in JupyterLab and VS Code, and in Colab.
_KIT_CELL = {"jupyter": {"source_hidden": True}, "cellView": "form", "editable": False}


def write_handout(course: Course, assignment: str) -> list[Path]:
    """An assignment with several notebooks gets a folder of them."""
    with course.locked():
        release, folder = course.release(assignment), course.root / "handout"
        if problems := list(leaks(course, assignment, release)):
            raise RegretlabError(
                f"{assignment} was not handed out. In release/: {' '.join(problems)} "
                f"Then run `regretlab build {assignment}`."
            )
        released, layouts = tree(release), notebook_layouts(release)
        # An older release's kit could not leave its folder.
        carried = released | kit_files() | manifest_for(released, course.limits)
        in_folder = {f"{assignment}/{name}": content for name, content in released.items()}
        outputs = {f"{assignment}.zip": zipped(in_folder)}
        for layout in (layout for layout in layouts if layout.uses_kit):
            name = f"{assignment}/{layout.name}" if layouts[1:] else assignment
            outputs[f"{name}.ipynb"] = notebook = _single_notebook(layout, carried, course)
            if len(notebook) > course.limits.file_mb * MB / 2:
                raise RegretlabError(
                    f"With its data, {name}.ipynb would fill over half of the "
                    f"{course.limits.file_mb:g} MB that a student may submit. Raise file_mb, "
                    "or use smaller data."
                )
        for name, content in outputs.items():
            write_whole(folder / name, content)
        return [folder / name for name in outputs]


def _single_notebook(layout: Layout, files: dict[str, bytes], course: Course) -> bytes:
    notebook = json.loads(files[f"{layout.name}.ipynb"])
    cells: list[dict[str, Any]] = notebook["cells"]
    kit: dict[str, Any] = {"cell_type": "code", "id": "regretkit", "metadata": _KIT_CELL}
    kit |= {"execution_count": None, "outputs": []}
    kit["source"] = _unpacking(layout, files, course).splitlines(keepends=True)
    first_code = next((n for n, cell in enumerate(cells) if cell["cell_type"] == "code"), 0)
    cells.insert(first_code, kit)
    return notebook_bytes(notebook)


def _unpacking(layout: Layout, files: dict[str, bytes], course: Course) -> str:
    packages = (KIT.name, course.subject.name)
    packed = {
        name: content
        for name, content in files.items()
        if not (name.endswith(".ipynb") or name in _FOR_PYTEST)
    }
    own = [each for each in json.loads(files[HANDOUT_FILE]) if each["name"] == layout.name]
    packed[HANDOUT_FILE] = json.dumps(own).encode()
    data = [
        name
        for name in sorted(packed.keys() - {CASES_FILE, HANDOUT_FILE})
        if not (name.endswith(".py") or name.partition("/")[0] in packages)
    ]
    return Template(_UNPACK.read_text(encoding="utf-8")).substitute(
        start=ADDED_START,
        end=ADDED_END,
        packages=repr(packages),
        data=repr(data),
        archive=base64.encodebytes(zipped(packed)).decode(),
    )
