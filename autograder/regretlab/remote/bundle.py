"""Everything that grading one assignment needs, as one zip. It holds the answers and the seed."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import msgspec

from regretlab.course import ENGINE, KIT, Course
from regretlab.dependencies import dependencies
from regretlab.errors import RegretlabError
from regretlab.files import tree, zipped
from regretlab.grading.setup import Setup
from regretlab.limits import Limits
from regretlab.sandbox import Confinement
from regretlab.settings import SETTINGS_FILE

_LIMITS = ".regretlab/limits.json"  # a container may need tighter ones than the course's


def pack(setup: Setup) -> bytes:
    """No marking scheme or student's work goes in, nor another assignment's code."""
    course = setup.course
    if course.is_unconfined(setup.assignment):
        raise RegretlabError(f"{setup.assignment} is set to run unconfined, so grade it here.")
    settings = [course.config_file, *course.root.glob(SETTINGS_FILE)]
    return zipped(
        dependencies(course, setup.assignment).files
        | {path.name: path.read_bytes() for path in settings}
        | {".regretlab/seed": setup.seed.encode(), _LIMITS: msgspec.json.encode(setup.limits)}
    )


def unpack(bundle: bytes, assignment: str, root: Path, confinement: Confinement) -> Setup:
    """Make a course in the new folder `root`, which only this user may enter."""
    root.mkdir(mode=0o700)
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        archive.extractall(root)
        limits = msgspec.json.decode(archive.read(_LIMITS), type=Limits)
    return replace(Setup.of(Course(root.resolve()), assignment, confinement), limits=limits)


def engine_files() -> dict[str, bytes]:
    """The code of regretlab and regretkit, without the course that an installed wheel carries."""
    return {
        f"{package.name}/{name}": content
        for package in (ENGINE, KIT)
        for name, content in tree(package).items()
        if name.endswith(".py")
    }
