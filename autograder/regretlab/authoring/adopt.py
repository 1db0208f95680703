"""Take over a course that stock nbgrader has run. Each step may be cut off and done again."""

import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from pathlib import Path
from typing import Any

from alembic.script import ScriptDirectory
from nbgrader import dbutil
from nbgrader.api import Base
from sqlalchemy import URL, create_engine

from regretkit.reading.layout import notebook_layouts
from regretlab.authoring.origin import (
    GITIGNORE,
    extend_gitignore,
    origin_of,
    packaged_course,
    record_origin,
    without_assignments,
)
from regretlab.authoring.shipping import put_in_place
from regretlab.classroom.config import FIXED_FOLDERS, gradebook_file, load_config, own_config
from regretlab.classroom.release import generate_release
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import write_whole
from regretlab.history import remember
from regretlab.plurals import counted
from regretlab.record.gradebook import Gradebook
from regretlab.record.migration.rows import nbgrader_rows
from regretlab.record.migration.stock import keep_hidden_tests
from regretlab.record.opening import changing
from regretlab.record.standing import Record
from regretlab.settings import SETTINGS_FILE

_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
_UPGRADED = ".upgraded.db"  # the gradebook as it was, in today's schema
_HOOK = """

# regretlab releases and grades this course. To go back to nbgrader alone, delete from here on.
from pathlib import Path

from regretlab.bridge.hooks import configure

c.CourseDirectory.root = str(Path(__file__).resolve().parent)
{folders}configure(c)
"""


def adopt(folder: Path, say: Callable[[str], None]) -> Course:
    course = Course(folder.resolve())
    with chdir(course.root):  # its config may have paths that start there
        _adopt(course, say)
    return course


def _adopt(course: Course, say: Callable[[str], None]) -> None:
    """It is a regretlab course only once the last step has made the folder for suites."""
    config = own_config(course)
    _require_usual(course, config.CourseDirectory)
    config.CourseDirectory.root = str(course.root)
    database = gradebook_file(config)
    folders = {n: config.CourseDirectory.get(f"{n}_directory", n) for n in FIXED_FOLDERS}
    moved = {name: place for name, place in folders.items() if Path(place) != Path(name)}
    for name, place in moved.items():
        if (course.root / name).exists() and not (course.root / name).is_symlink():
            raise RegretlabError(f"{name}/ is in the way: the config uses {place}. Move it away.")
    with course.locked():
        kept = _keep_originals(course, database, folders)
        if not Gradebook(database).has_log:
            _upgrade_schema(database, kept / _UPGRADED)
        _hook_in(course, moved)
        ours = without_assignments(packaged_course())
        extend_gitignore(course, ours.pop(GITIGNORE))
        if not (course.root / SETTINGS_FILE).exists():
            write_whole(course.root / SETTINGS_FILE, ours[SETTINGS_FILE])
        record_origin(course, origin_of(ours))
        _restore_releases(course, Gradebook(database), say)
        with changing(course) as change:
            for name in course.assignments():
                keep_hidden_tests(change.record[name])
            change.touch()
        lines = list(_summary(change.record, Gradebook(kept / _UPGRADED)))
        write_whole(course.suites / "__init__.py", ours["autograder/suites/__init__.py"])
    for line in lines:
        say(line)
    say(f"The gradebook, config, autograded/ and feedback/ as they were are in {kept}.")


def _require_usual(course: Course, directory: Any) -> None:
    root = course.root / Path(directory.get("root", ".")).expanduser()
    masters = course.root / directory.get("source_directory", "source")
    if not masters.is_dir() and root.is_dir() and root.resolve() != course.root:
        raise RegretlabError(
            f"The config puts the course in {root}. Copy it there, and adopt that."
        )
    if not masters.is_dir():
        raise RegretlabError(f"There is nothing to adopt: {masters} is missing.")
    if directory.get("directory_structure", _STRUCTURE).replace("\\", "/") != _STRUCTURE:
        raise RegretlabError(
            "regretlab needs nbgrader's usual folders, such as submitted/STUDENT/ASSIGNMENT. Move "
            "the files there, and unset directory_structure in the config."
        )
    if any(course.record.glob("[!.]*")) and not (course.record / GITIGNORE).exists():
        raise RegretlabError("regretlab keeps students' work in record/. Move yours away.")


def _keep_originals(course: Course, database: Path, folders: dict[str, str]) -> Path:
    """All that adopting may rewrite. Only a whole copy gets the folder's name."""
    kept = course.state / "before-adoption"
    if not kept.exists():
        partial = kept.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        if database.exists():
            _copy_database(database, partial / database.name)
        if course.config_file.exists():
            shutil.copy(course.config_file, partial)
        for name in ("autograded", "feedback"):
            if (course.root / folders[name]).is_dir():
                shutil.copytree(course.root / folders[name], partial / name, symlinks=True)
        partial.rename(kept)
    return kept


def _copy_database(source: Path, target: Path) -> None:
    target.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except sqlite3.DatabaseError as error:
        raise RegretlabError(f"{source} cannot be read: {error}. Put back a sound copy.") from None


def _upgrade_schema(database: Path, copy: Path) -> None:
    """On a copy, since nbgrader's migrations cannot go on from half way."""
    if "assignment" not in Gradebook(database).parts:
        return
    _copy_database(database, copy)
    old, head = Gradebook(copy), ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    if "alembic_version" not in old.parts or old.sql("select * from alembic_version") != [(head,)]:
        with dbutil._temp_alembic_ini(f"sqlite:///{copy}".replace("%", "%%")) as ini:
            command = [sys.executable, "-m", "alembic", "-c", ini, "upgrade", "head"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            cause = done.stderr.strip()[-300:]
            raise RegretlabError(
                f"nbgrader cannot upgrade {database.name}: {' '.join(cause.split())}"
            )
        engine = create_engine(URL.create("sqlite", database=str(copy)))
        Base.metadata.create_all(engine)  # the migrations leave out the newest tables
        engine.dispose()
        write_whole(database, copy.read_bytes(), durable=True)


def _hook_in(course: Course, moved: dict[str, str]) -> None:
    """A folder with another name stays where it is, and the usual name leads to it."""
    for name, place in moved.items():
        (course.root / place).mkdir(parents=True, exist_ok=True)
        if not (course.root / name).is_symlink():
            (course.root / name).symlink_to(place, target_is_directory=True)
    own = course.config_file.read_bytes() if course.config_file.exists() else b"c = get_config()"
    if b"regretlab.bridge.hooks" not in own:
        folders = "".join(f'c.CourseDirectory.{name}_directory = "{name}"\n' for name in moved)
        write_whole(
            course.config_file, own.rstrip() + b"\n" + _HOOK.format(folders=folders).encode()
        )
    load_config(course)


def _restore_releases(course: Course, gradebook: Gradebook, say: Callable[[str], None]) -> None:
    """Many courses keep no release/, though the gradebook shows that there was one."""
    staging = course.state / "build"
    for name in course.assignments():
        remember(course, name, notebook_layouts(course.release(name)))
        if gradebook.cells(name) and not any(course.release(name).glob("*.ipynb")):
            shutil.rmtree(staging, ignore_errors=True)
            try:
                put_in_place(course, generate_release(course, name, staging), course.release(name))
            except RegretlabError as error:
                say(f"{error} Its marks are kept.")
    shutil.rmtree(staging, ignore_errors=True)


def _summary(record: Record, before: Gradebook) -> Iterator[str]:
    """Each total is set beside nbgrader's, so that no mark changes unseen."""
    course, unbuilt = record.course, []
    for name in course.assignments():
        if not before.cells(name):
            unbuilt.append(name)
            continue
        rows, standings = nbgrader_rows(before, record[name]), record.standings(name)
        now = {each.owner: each for each in standings.works}
        waiting = sum(bool(each.held_by) for each in standings.students.values())
        yield f"Adopted {name}, with {counted(len(rows), 'graded submission')}." + (
            f" For {waiting} the mark waits: see `regretlab overview {name}`." * bool(waiting)
        )
        for owner, own in sorted(rows.items()):
            standing = now.get(owner)
            if standing and standing.marks and abs(standing.total - own.total) > 0.005:
                yield f"  {owner} had {own.total:g} in nbgrader, and has {standing.summary}."
    for name in sorted(before.due_dates().keys() - {*course.assignments()}):
        yield f"{name} has no master in source/, so it stays in the gradebook alone."
    if unbuilt:
        yield f"Not released yet: {', '.join(unbuilt)}. Next: `regretlab build`."
