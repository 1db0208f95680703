"""Build the zip that Gradescope turns into an autograder."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from regretlab.course import Course
from regretlab.dependencies import dependencies
from regretlab.errors import RegretlabError
from regretlab.files import zipped
from regretlab.grading.setup import Setup
from regretlab.remote.bundle import engine_files, pack
from regretlab.remote.versions import PYTHON

_GRADER_MB = 448  # the trusted processes, a large notebook and Gradescope's own harness
_SCRIPTS = Path(__file__).with_name("gradescope_scripts")
# The container has no gradebook and serves no page, and these are slow to install.
_LEFT_OUT = {"jupyter", "jupyter-server", "nbconvert", "nbgrader", "sqlalchemy"}
_LEFT_OUT |= {"jupyter-client", "nbclient"}


def fitted(course: Course, assignment: str, container_mb: int) -> Setup:
    """The assignment with a memory limit that stops student code before the container's does."""
    setup = Setup.of(course, assignment, "landlock")
    memory_mb = min(setup.limits.memory_mb, container_mb - _GRADER_MB)
    return replace(setup, limits=replace(setup.limits, memory_mb=memory_mb))


def autograder_zip(setup: Setup, timeout_minutes: int, libraries: Sequence[str] = ()) -> bytes:
    settings = f"assignment={shlex.quote(setup.assignment)}\npython=python{PYTHON}\n"
    settings += f"timeout_minutes={timeout_minutes}\n"
    libraries = [*dependencies(setup.course, setup.assignment).libraries, *libraries]
    return zipped(
        {
            # As text, so that a checkout with Windows line endings still gives working scripts.
            **{n: (_SCRIPTS / n).read_text().encode() for n in ("setup.sh", "run_autograder")},
            **{f"engine/{name}": content for name, content in engine_files().items()},
            "settings.sh": settings.encode(),
            "requirements.txt": _requirements(libraries).encode(),
            "bundle.zip": pack(setup),
        }
    )


def _requirements(libraries: Sequence[str]) -> str:
    """Pinned to what is installed here, so that both places give the same marks."""
    lines = []
    for requirement in metadata.requires("regretlab") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in requirement and name not in _LEFT_OUT:
            lines.append(_pinned(name) or requirement)  # the sandbox's are installed only on Linux
    for name in libraries:
        if not (line := _pinned(name)):
            raise RegretlabError(f"{name!r} is not installed here. Install it, or drop --library.")
        lines.append(line)
    return "".join(f"{line}\n" for line in sorted(set(lines)))


def _pinned(name: str) -> str:
    try:
        return f"{name}=={metadata.version(name)}"
    except (metadata.PackageNotFoundError, ValueError):
        return ""
