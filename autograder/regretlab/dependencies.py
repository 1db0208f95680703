"""The one list of what an assignment's marks depend on, made without running the course's code.

Staleness, the Gradescope zip and the cluster's bundle all use it.
"""

import functools
import json
import re
import sys
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from regretkit.reading.layout import notebook_layouts
from regretlab.course import ENGINE, KIT, Course
from regretlab.files import SHIPPED_COPY, digest, tree, visible_files
from regretlab.history import history_file
from regretlab.imports import below, imported_names, needed_files
from regretlab.limits import Limits

_STAGES = ("intake", "sandbox", "suite", "result", "grading")
_OURS = {ENGINE.name, KIT.name}
_TABLES = ("limits", "credit", "server")


@dataclass(frozen=True)
class Dependencies:
    """`files` go by their path in the course, and `libraries` gives each one's version here."""

    files: dict[str, bytes]
    settings: dict[str, Any]
    libraries: dict[str, str]

    @property
    def fingerprint(self) -> str:
        """A result is stale once this changes. It covers the grader's own code too."""
        choices = json.dumps(
            [self.settings, self.libraries, _engine()], sort_keys=True, default=str
        )
        return digest([*self.files.items(), ("", choices.encode())])

    @property
    def basis(self) -> str:
        """The course's own part. A mark waits once this changes, but not for a new install."""
        names = (n for n in self.files if not (SHIPPED_COPY.match(n) or n.startswith("record/")))
        own = [(name, self.files[name]) for name in names]
        return digest([*own, ("", json.dumps(self.settings, sort_keys=True, default=str).encode())])


def dependencies(course: Course, assignment: str) -> Dependencies:
    source, suite = course.source(assignment), visible_files(course.suites / assignment)
    beside = [path for path in visible_files(source) if path.suffix != ".ipynb"]
    entries = [*suite, *beside, *course.suites.glob("conftest.py")]
    for test in (course.suites / assignment).glob("test_*.py"):
        exercise = test.stem.removeprefix("test_")
        entries += reference_files(course, assignment, exercise)
        entries.append(catalogue_file(course, assignment, "mistakes", exercise))
    code, imported = needed_files(entries, course.import_roots(assignment), skip=_OURS)
    for layout in notebook_layouts(course.release(assignment)):
        for slot in layout.having("setup"):
            imported |= {name.partition(".")[0] for name in imported_names(slot.source)}
    paths = {*code, *visible_files(course.release(assignment))}
    paths |= set(filter(Path.exists, [history_file(course, assignment)]))
    tables = {name: course.settings(name, dict[str, Any]) for name in _TABLES}
    imported |= {"numpy", "scipy", *course.libraries}
    return Dependencies(
        {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths},
        {"seed": course.seed, **tables},
        _versions(imported - {part for path in paths for part in (path.stem, path.parent.name)}),
    )


def reference_files(course: Course, assignment: str, exercise: str) -> list[Path]:
    """Where the reference is defined; there should be one.

    Exercise names belong to their assignment, so its own module comes first, then those that the
    exercise's tests import. A draft that nothing imports is never run.
    """
    defines = re.compile(rf"^(def|class) +{re.escape(exercise)}\b".encode(), re.MULTILINE)
    own = [course.solutions / f"{assignment}.py", *(course.solutions / assignment).glob("*.py")]
    modules = {path for path in [*own, *course.solutions.glob("[!.]*.py")] if path.is_file()}
    found = {path for path in modules if defines.search(path.read_bytes())}
    if len(found) > 1:
        tests = course.suites / assignment / f"test_{exercise}.py"
        imported, _ = needed_files([tests], course.import_roots(assignment), skip=_OURS)
        found = found & set(own) or found & imported or found
    return sorted(found)


def catalogue_file(
    course: Course, assignment: str, kind: Literal["variants", "mistakes"], exercise: str
) -> Path:
    """An assignment with a folder of its own there shares nothing with the others."""
    folder = course.solutions / kind
    return (folder / assignment if (folder / assignment).is_dir() else folder) / f"{exercise}.py"


def importable(course: Course, assignment: str, module: Path) -> dict[str, bytes]:
    """A module and all of the course that it needs, laid out to be imported from one folder."""
    roots = course.import_roots(assignment)
    paths, _ = needed_files([module], roots, skip=_OURS)
    return {below(roots, path).as_posix(): path.read_bytes() for path in paths}


def _versions(imported: set[str]) -> dict[str, str]:
    """What is not installed here is optional, or the suite would fail here too."""
    names = imported - sys.stdlib_module_names - _OURS
    return dict(pair for name in names for pair in _distributions(name))


@functools.cache
def _distributions(module: str) -> list[tuple[str, str]]:
    try:
        return [(module, metadata.version(module))]
    except metadata.PackageNotFoundError:  # such as sklearn; looking through them all is slow
        names = metadata.packages_distributions().get(module, []) if find_spec(module) else []
        return [(name, metadata.version(name)) for name in names]


@functools.cache
def _engine() -> list[str]:
    folders = [KIT, *(ENGINE / stage for stage in _STAGES)]
    return [repr(Limits()), *(digest(tree(folder).items()) for folder in folders)]
