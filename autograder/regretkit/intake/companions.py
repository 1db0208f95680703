"""The files that go into the sandbox beside a notebook: helper modules and small data."""

import json
import posixpath
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

from regretkit.intake.folder import SECRET_FILE, TIMESTAMP_FILE
from regretkit.intake.sizes import MB, Sizes
from regretkit.reading.cells import NotANotebook, holds_notebook, is_notebook, read_cells
from regretkit.reading.layout import CASES_FILE, HANDOUT_FILE
from regretkit.reading.pictures import Reader

_NOT_FOR_ANSWERS = {
    *(TIMESTAMP_FILE, SECRET_FILE, CASES_FILE, HANDOUT_FILE),
    *("test_public.py", "pytest.ini"),
}
_MAX_NAME_BYTES = 255
_RUN = re.compile(rb"%run .{1,200}")


def provided_files(release: dict[str, bytes]) -> dict[str, bytes]:
    """The instructor's own modules and data in a released folder."""
    return {
        name: content
        for name, content in release.items()
        if not (name in _NOT_FOR_ANSWERS or is_notebook(name) or name.startswith("regretkit/"))
    }


def companions(
    files: dict[str, bytes],
    notebook: PurePosixPath,
    provided: dict[str, bytes],
    limits: Sizes,
    notes: list[str],
    is_library: Callable[[str], bool],
) -> dict[str, bytes]:
    """The provided files, and the student's own from the notebook's folder."""
    chosen, room = dict(provided), limits.disk_mb * MB / 2
    beside = _beside(files, notebook)
    data = {name: content for name, content in beside.items() if name != notebook.name}
    own = provided_files(data) | _notebooks_that_are_run(beside)
    for name in edited_files(files, notebook, provided):
        notes.append(f"The released {name} was used in place of your copy.")
    for name in sorted(own.keys() - provided, key=lambda name: (not name.endswith(".py"), name)):
        if _shadows(name, is_library):
            notes.append(f"{name} was ignored: its name belongs to a library or to pytest.")
        elif len(own[name]) > room:
            size = f"It has {len(own[name]) / MB:.3g} MB, and all may have {limits.disk_mb / 2:g}."
            notes.append(f"{name[:100]} could not be placed beside the notebook. {size}")
        elif not _can_be_written(name, chosen):
            notes.append(f"{name[:100]} could not be placed beside the notebook for grading.")
        else:
            chosen[name] = own[name]
            room -= len(own[name])
    return chosen


def edited_files(
    files: dict[str, bytes], notebook: PurePosixPath, provided: dict[str, bytes]
) -> dict[str, bytes]:
    """The student's copies of provided files, where they differ by more than line endings."""
    return {
        name: own
        for name, own in _beside(files, notebook).items()
        if name in provided and own.splitlines() != provided[name].splitlines()
    }


def picture_reader(files: dict[str, bytes], notebook: PurePosixPath) -> Reader:
    """An LMS drops folders, and Windows ignores case, so a file's name alone also finds it."""
    by_name = {posixpath.basename(name).lower(): content for name, content in files.items()}

    def read(path: str) -> bytes | None:
        exact = posixpath.normpath(notebook.parent / path)
        return files.get(exact) or by_name.get(posixpath.basename(path).lower())

    return read


def _beside(files: dict[str, bytes], notebook: PurePosixPath) -> dict[str, bytes]:
    return {
        str(path.relative_to(notebook.parent)): files[str(path)]
        for path in map(PurePosixPath, files)
        if path.is_relative_to(notebook.parent) and path != notebook.parent
    }


def _notebooks_that_are_run(files: dict[str, bytes]) -> dict[str, bytes]:
    """Those that a `%run` names, with only their code: a photo would fill the folder."""
    notebooks = {name: content for name, content in files.items() if name.endswith(".ipynb")}
    callers = (content for name, content in files.items() if holds_notebook(name, content))
    commands = b" ".join(line for each in callers for line in _RUN.findall(each))
    found = {}
    for name in (name for name in notebooks if name.removesuffix(".ipynb").encode() in commands):
        with suppress(NotANotebook):
            code = [cell.source for cell in read_cells(notebooks[name]) if cell.kind == "code"]
            cells = [{"cell_type": "code", "source": source} for source in code]
            found[name] = json.dumps({"cells": cells}).encode()
    return found


def _shadows(name: str, is_library: Callable[[str], bool]) -> bool:
    module = name.removesuffix(".py")
    if module == name or "/" in name:
        return False
    return module == "conftest" or module in sys.stdlib_module_names or is_library(module)


def _can_be_written(name: str, chosen: dict[str, bytes]) -> bool:
    """A zip may hold names that no disk can: too long, or both a file and a folder."""
    path, as_folder = PurePosixPath(name), f"{name}/"
    clash = any(str(parent) in chosen for parent in path.parents) or any(
        other.startswith(as_folder) for other in chosen
    )
    return not clash and all(len(part.encode()) <= _MAX_NAME_BYTES for part in path.parts)
