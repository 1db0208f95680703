"""Scaffold an assignment with a working task of each main kind."""

import keyword
import re
from pathlib import Path

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import visible_files, write_whole

_MASTER = Path(__file__).with_name("scaffold") / "master.ipynb.in"


def new_assignment(course: Course, name: str) -> Path:
    """Returns the master, which is all that it needs."""
    if not re.fullmatch(r"[A-Za-z]\w{0,49}", name, re.ASCII) or keyword.iskeyword(name):
        raise RegretlabError(
            f"{name!r} cannot name a Python package, as an assignment must. Use up to 50 letters, "
            "digits and underscores, such as ps5_topic."
        )
    with course.locked():
        own = course.source(name), course.solutions / name, course.suites / name
        taken = [path for folder in own for path in visible_files(folder)]
        taken += course.solutions.glob(f"{name}.py")
        if taken:
            place = taken[0].relative_to(course.root)
            raise RegretlabError(f"{place} already exists. Choose another name.")
        master = course.source(name) / f"{name}.ipynb"
        write_whole(master, _MASTER.read_bytes().replace(b"ASSIGNMENT", name.encode()))
    return master
