"""The course that this version carries, and a course's record of the one that it came from.

The record holds fingerprints, not text. That is enough to tell who has changed a file or a cell.
"""

import hashlib
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regretkit.reading.layout import CASES_FILE
from regretlab import stored
from regretlab.course import ENGINE, Course, version
from regretlab.files import ORIGIN_FILE, packaged_files, write_whole
from regretlab.settings import SETTINGS_FILE

Cell = dict[str, Any]
# A notebook has two for each cell id, in order: one of its text, and one of its type and points.
Fingerprint = str | dict[str, tuple[str, str]]
_FIRST_RELEASE = Path(__file__).with_name("origin-0.1.0.json")  # its courses hold no record
GITIGNORE = ".gitignore"
_SETTINGS = (SETTINGS_FILE, "nbgrader_config.py", ORIGIN_FILE, GITIGNORE)
_PACKAGES = (
    "autograder/subject",
    "autograder/suites",
    "solutions",
    "solutions/mistakes",
    "solutions/variants",
)


@dataclass
class Origin:
    version: str
    files: dict[str, Fingerprint]


def packaged_course() -> dict[str, bytes]:
    """With its releases, which passed the gate when they were built."""
    if not (ENGINE / "course.zip").exists():  # an editable install
        return packaged_files(ENGINE.parents[1])
    with zipfile.ZipFile(ENGINE / "course.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def without_assignments(files: dict[str, bytes]) -> dict[str, bytes]:
    """For a course on another subject: the settings, and empty packages to write in."""
    kept = {*_SETTINGS, *(f"{package}/__init__.py" for package in _PACKAGES)}
    return {name: content for name, content in files.items() if name in kept}


def authored(files: dict[str, bytes]) -> dict[str, bytes]:
    """What an upgrade merges: not the instructor's settings, nor what `build` makes."""
    return {
        name: content
        for name, content in files.items()
        if not (
            name in _SETTINGS
            or name.startswith(("release/", "autograder/built/"))
            or name.endswith(CASES_FILE)
        )
    }


def read_origin(course: Course) -> Origin:
    paths = course.root / ORIGIN_FILE, course.record / ORIGIN_FILE, _FIRST_RELEASE
    origin = stored.read(next(filter(Path.exists, paths)), Origin)
    assert origin
    return origin


def origin_of(files: dict[str, bytes]) -> Origin:
    return Origin(version(), {name: fingerprint(name, c) for name, c in authored(files).items()})


def record_origin(course: Course, origin: Origin) -> None:
    """The record has a copy, for a course that is copied without its hidden files."""
    course.make_record()
    for folder in (course.root, course.record):
        stored.write(folder / ORIGIN_FILE, origin)


def extend_gitignore(course: Course, ours: bytes, dry_run: bool = False) -> bool:
    """If it lacks one of our rules it gets them all, since their order matters."""
    path = course.root / GITIGNORE
    own = path.read_bytes() if path.exists() else b""
    lacking = set(ours.splitlines()) - {b"", *own.splitlines()}
    if lacking and not dry_run:
        write_whole(path, b"\n".join(filter(None, [own, ours])))
    return bool(lacking)


def fingerprint(name: str, content: bytes) -> Fingerprint:
    """Saving a file again, with other line endings or with outputs, is no edit."""
    if name.endswith(".ipynb"):
        try:
            return {cell["id"]: cell_fingerprint(cell) for cell in json.loads(content)["cells"]}
        except (ValueError, KeyError, TypeError):
            pass  # it is compared whole, as any other file is
    return _short(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def cell_fingerprint(cell: Cell) -> tuple[str, str]:
    text = [cell["cell_type"], "".join(cell["source"]).strip(), cell.get("attachments") or {}]
    nbgrader = cell["metadata"].get("nbgrader", {})
    kind = [bool(nbgrader.get(key)) for key in ("grade", "solution", "locked", "task")]
    role = [kind, nbgrader.get("grade_id"), float(nbgrader.get("points") or 0)]
    first, second = (
        _short(json.dumps(part, sort_keys=True).encode())
        for part in (text, [*role, cell["metadata"].get("tags", [])])
    )
    return first, second


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
