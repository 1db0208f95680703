"""Make an independent course from the installed package."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from regretlab.authoring.origin import (
    GITIGNORE,
    extend_gitignore,
    origin_of,
    packaged_course,
    read_origin,
    record_origin,
    without_assignments,
)
from regretlab.authoring.posing import draw_afresh
from regretlab.classroom.config import load_config
from regretlab.classroom.exchange import exchange_folder
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import ORIGIN_FILE, built_course_files, differing, write_whole
from regretlab.record.opening import changing
from regretlab.releases import complete_releases
from regretlab.settings import SETTINGS_FILE

_GENERATED = ("gradebook.db", ".regretlab", "record", ORIGIN_FILE)
_UNFINISHED = ".regretlab-unfinished"  # lets the next run take over from one that was killed
_CANVAS_COURSE = re.compile(rb"^[ \t]*(?:canvas\.)?course *=.*\n?", re.MULTILINE)
_COURSE_ID = re.compile(rb"^c\.CourseDirectory\.course_id *= *[\"'].*\n?", re.MULTILINE)


def can_adopt(folder: Path) -> bool:
    course = Course(folder.resolve())
    is_nbgraders = course.config_file.exists() or course.assignments()
    return bool(is_nbgraders) and not (
        course.suites.is_dir() or (course.root / _UNFINISHED).exists()
    )


def init_course(
    folder: Path, say: Callable[[str], None], earlier: Course | None = None, empty: bool = False
) -> Course:
    """`folder` may already hold other things, such as a virtual environment.

    It starts from the package's course, or from an `earlier` term's without its students.
    """
    course = Course(folder.resolve())
    files = built_course_files(earlier.root) if earlier else packaged_course()
    if empty:
        files = without_assignments(files)
    files.pop(ORIGIN_FILE, None)
    ignored = files.pop(GITIGNORE, None) or packaged_course()[GITIGNORE]
    if course_id := earlier and _unused_course_id(earlier, course):
        config = _COURSE_ID.sub(b"", files[course.config_file.name])
        setting = f"\nc.CourseDirectory.course_id = {course_id!r}\n"
        files[course.config_file.name] = config + setting.encode()
    if SETTINGS_FILE in files:  # or the new term would pull the last one's class
        files[SETTINGS_FILE] = _CANVAS_COURSE.sub(b"", files[SETTINGS_FILE])
    resumed = (course.root / _UNFINISHED).exists()
    made = [course.root / name for name in {*(name.split("/")[0] for name in files), *_GENERATED}]
    taken = sorted(path.name for path in made if path.exists() or path.is_symlink())
    if taken := differing(course.root, files) if resumed else taken:
        raise RegretlabError(f"{folder} already has {', '.join(taken)}. Choose a new folder.")
    course.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        (course.root / _UNFINISHED).touch()
        for name, content in files.items():
            write_whole(course.root / name, content)
        record_origin(course, read_origin(earlier) if earlier else origin_of(files))
        complete_releases(course)
        for name in course.assignments():
            draw_afresh(course, name)
        course.seed  # noqa: B018  (the first use draws it)
        with changing(course) as change:
            if earlier and change.record.roster:
                raise RegretlabError(
                    "nbgrader_config.py names a db_url that the new term would share. "
                    "Make it a path inside the course folder, and run this again."
                )
            change.touch()
        built = [name for name in course.assignments() if course.release(name).is_dir()]
        say(f"Released {', '.join(built)}." if built else "Next: `regretlab new NAME`.")
    except BaseException:  # half a course would block the next try
        for path in [] if resumed else [*made, course.root / _UNFINISHED]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        raise
    had_own = (course.root / GITIGNORE).exists()
    if extend_gitignore(course, ignored) and had_own:
        say("Added to your .gitignore, so that git takes neither the seed nor students' data.")
    if course_id:
        say(f"Its course_id is {course_id}, to keep the terms apart in the exchange.")
    (course.root / _UNFINISHED).unlink()
    return course


def _unused_course_id(earlier: Course, course: Course) -> str:
    """Empty if the old one can stay. Sharing one, each term would collect the other's work."""
    config = load_config(earlier)
    old, folder = config.CourseDirectory.get("course_id"), exchange_folder(config)
    if not old or (folder and not os.path.lexists(folder)):
        return ""
    return "-".join([old, *re.findall(r"\w+", course.root.name)])
