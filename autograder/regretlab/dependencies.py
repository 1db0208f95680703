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
from regretlab.built import read_withheld, reference_file
from regretlab.course import ENGINE, KIT, Course
from regretlab.files import digest, tree, visible_files
from regretlab.history import history_file
from regretlab.imports import below, imported_names, needed_files
from regretlab.limits import Limits

_STAGES = ("intake", "sandbox", "suite", "result", "grading", "questions")
_OURS = {ENGINE.name, KIT.name}
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
Entries = Literal["variants", "mistakes"]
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


def dependencies(course: Course, assignment: str) -> Dependencies:
    paths, imported = _course_files(course, assignment)
    for layout in notebook_layouts(course.release(assignment)):
        withheld = read_withheld(course, assignment, layout.name)
        cells = [slot.source for slot in layout.having("setup")]
        cells += [source for _, source in withheld.master] if withheld else []
        imported |= {name.partition(".")[0] for cell in cells for name in imported_names(cell)}
    paths |= {*visible_files(course.release(assignment))}
    paths |= set(filter(Path.exists, [history_file(course, assignment)]))
    imported |= {"numpy", "scipy", *course.libraries}
    return Dependencies(
        _contents(course, paths),
        _settings(course, assignment),
        _versions(imported - {part for path in paths for part in (path.stem, path.parent.name)}),
    )


def basis(course: Course, assignment: str) -> str:
    """The course's own part in the marks. They wait once this changes, but not for a new install.

    Results keep it, so a change to how it is worked out needs a migration.
    """
    paths, _ = _course_files(course, assignment)
    for path in course.release(assignment).glob("[!.]*"):
        if path.name not in (KIT.name, course.subject.name, "__pycache__"):
            paths |= {path} if path.is_file() else {*visible_files(path)}
    settings = json.dumps(_settings(course, assignment), sort_keys=True, default=str)
    return digest([*_contents(course, paths).items(), ("", settings.encode())])


def _course_files(course: Course, assignment: str) -> tuple[set[Path], set[str]]:
    """The suite, reference and mistakes with all that they need, and the libraries they import."""
    source, suite = course.source(assignment), visible_files(course.suites / assignment)
    beside = [path for path in visible_files(source) if path.suffix != ".ipynb"]
    built = visible_files(course.built(assignment))
    entries = [*suite, *built, *beside, *course.suites.glob("conftest.py")]
    modules = _solutions(course, assignment)
    for test in [*suite, *built]:
        if test.match(f"{assignment}/test_*.py"):
            exercise = test.stem.removeprefix("test_")
            entries += _defining(course, assignment, exercise, modules)
            entries += _catalogue(course, assignment, "mistakes", exercise, modules)
    return needed_files(entries, course.import_roots(assignment), skip=_OURS)


def _contents(course: Course, paths: set[Path]) -> dict[str, bytes]:
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths}


def _settings(course: Course, assignment: str) -> dict[str, Any]:
    tables = {name: course.settings(name, dict[str, Any]) for name in _TABLES}
    named = {"unconfined": True} if course.is_unconfined(assignment) else {}
    return {"seed": course.seed, **tables, **named}


def reference_files(course: Course, assignment: str, exercise: str) -> list[Path]:
    """Where the reference is defined; there should be one.

    Exercise names belong to their assignment, so its own module comes first, then those that the
    exercise's tests import. A draft that nothing imports is never run. The master has the
    reference of an exercise that is tested there, unless the suite and `solutions` have it too.
    """
    return _defining(course, assignment, exercise, _solutions(course, assignment))


def _own_solutions(course: Course, assignment: str) -> list[Path]:
    return [course.solutions / f"{assignment}.py", *(course.solutions / assignment).glob("*.py")]


def _solutions(course: Course, assignment: str) -> dict[Path, list[str]]:
    """The modules that could hold its references, with the names that each defines."""
    paths = [*_own_solutions(course, assignment), *course.solutions.glob("[!.]*.py")]
    texts = {path: path.read_text("utf-8", "replace") for path in paths if path.is_file()}
    return {path: _DEFINED.findall(text) for path, text in texts.items()}


def _defining(
    course: Course, assignment: str, exercise: str, modules: dict[Path, list[str]]
) -> list[Path]:
    found = {path for path, names in modules.items() if exercise in names}
    tests = course.suites / assignment / f"test_{exercise}.py"
    in_master = reference_file(course, assignment, exercise)
    if in_master.exists() and not (found and tests.exists()):
        return [in_master]
    if len(found) > 1:
        imported, _ = needed_files([tests], course.import_roots(assignment), skip=_OURS)
        found = found & set(_own_solutions(course, assignment)) or found & imported or found
    return sorted(found)


def catalogue_files(course: Course, assignment: str, kind: Entries, exercise: str) -> list[Path]:
    return _catalogue(course, assignment, kind, exercise, _solutions(course, assignment))


def _catalogue(
    course: Course, assignment: str, kind: Entries, exercise: str, modules: dict[Path, list[str]]
) -> list[Path]:
    """Its assignment's own file, and the shared one unless that is about a namesake."""
    own = {*_own_solutions(course, assignment), reference_file(course, assignment, exercise)}
    has_namesake = any(exercise in names for path, names in modules.items() if path not in own)
    is_apart = has_namesake and own.issuperset(_defining(course, assignment, exercise, modules))
    folders = [course.solutions / kind / assignment, *[course.solutions / kind] * (not is_apart)]
    return [path for folder in folders if (path := folder / f"{exercise}.py").is_file()]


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
