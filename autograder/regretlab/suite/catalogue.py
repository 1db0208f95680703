"""Import an exercise's reference, variants and mistakes from `solutions`, or from the master."""

import functools
import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from regretlab.built import MASTER_PREFIX
from regretlab.course import Course
from regretlab.dependencies import Entries, catalogue_files, reference_files
from regretlab.errors import GraderError
from regretlab.imports import below

Function = Callable[..., Any]
# Python has one set of imports for each process, so a process has one assignment.
_course: Course
_assignment: str


def open_assignment(course: Course, assignment: str) -> None:
    """Make the course's code importable. A process may do this once."""
    global _course, _assignment
    _course, _assignment = course, assignment
    sys.path[:0] = map(str, course.import_roots(assignment))
    os.chdir(course.source(assignment))  # data files open by name, as they do in the notebook


@functools.cache
def reference(name: str) -> Function:
    """For an exercise that asks for a variable, this is its value."""
    if problem := reference_problem(_course, _assignment, name):
        raise GraderError(problem)
    module = _imported(reference_files(_course, _assignment, name)[0])
    if not hasattr(module, name):
        raise GraderError(f"Cell {name} must define {name}. Rename one.")
    return getattr(module, name)


def reference_problem(course: Course, assignment: str, name: str) -> str:
    if len(found := reference_files(course, assignment, name)) == 1:
        return ""
    places = " and ".join(path.name for path in found) or "nothing in solutions/"
    return (
        f"Cell {name} needs one reference, but it is defined in {places}. "
        f"Define it in solutions/{assignment}.py."
    )


def is_in_master(name: str) -> bool:
    return reference_files(_course, _assignment, name)[0].name.startswith(MASTER_PREFIX)


@functools.cache
def parameters(name: str) -> list[str]:
    return list(inspect.signature(reference(name)).parameters) if callable(reference(name)) else []


@functools.cache
def entries(kind: Entries, name: str) -> list[Function]:
    return [
        value
        for module in map(_imported, catalogue_files(_course, _assignment, kind, name))
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", "") == module.__name__
        if not key.startswith("_")
    ]


def shares(name: str) -> dict[Function, float]:
    """The mistakes that carry their own share of the marks: `CREDIT`, in their file."""
    modules = {sys.modules[mistake.__module__] for mistake in entries("mistakes", name)}
    found = {key: share for m in modules for key, share in getattr(m, "CREDIT", {}).items()}
    for mistake, share in found.items():
        if mistake not in entries("mistakes", name) or not 0 <= share < 1:
            raise GraderError(
                f"CREDIT among the mistakes of {name} must map each mistake, not its name, "
                "to a share from 0 to below 1."
            )
    return found


def hint(mistake: Function) -> str:
    if not mistake.__doc__:
        raise GraderError(f"{mistake.__module__}.{mistake.__name__} needs a docstring: its hint.")
    return " ".join(mistake.__doc__.split())


def _imported(path: Path) -> ModuleType:
    place = below(_course.import_roots(_assignment), path)
    try:
        return importlib.import_module(".".join(place.with_suffix("").parts))
    except Exception as error:  # the file is the instructor's own Python
        problem = traceback.format_exception_only(error)[-1].strip()
        name = path.stem.removeprefix(MASTER_PREFIX)
        what = place if name == path.stem else f"The master's code for {name}"
        raise GraderError(f"{what} cannot be imported: {problem}. Mend it.") from None
