"""Dated copies of the gradebook, which holds the log of decisions.

Each copy raises a number inside the gradebook, its edition. So a gradebook that has been replaced
by an earlier one, or by a new one, has a lower edition than the last copy. And record/ holds the
number too, so one from an earlier backup has a lower edition than the gradebook.
"""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from regretlab import stored
from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.files import write_whole
from regretlab.limits import MB
from regretlab.record.gradebook import Unusable, explained

RECENT, DAYS = 15, 15  # what is kept: the newest copies, and the last one of each day
ROLLING = "latest"
DATABASE, _ABOUT, _EDITION = "gradebook.db", "about.json", "edition.json"
_BY_HAND = "select count(*) from grade where manual_score is not null or extra_credit is not null"


class GradebookLost(RegretlabError):
    """The gradebook is missing, damaged or out of date. Going on would hide that."""


class RecordLost(RegretlabError):
    """The versions that the gradebook's marks were given for are gone, or some of them are."""


@dataclass
class Copy:
    """`state` tells whether the originals have changed since."""

    edition: int
    at: datetime
    why: str
    manual_marks: int
    state: str

    @property
    def name(self) -> str:
        return f"{self.at:%Y-%m-%d}-{self.edition}"


def keep(course: Course, file: Path, why: str) -> None:
    """Call with the marks' lock, and no transaction open. `why` is like "grade ps1"."""
    require_sound(course, file, thoroughly=True)
    with explained():
        _copy(course, file, f"before {why}")


def keep_latest(course: Course, file: Path) -> None:
    """Refresh the rolling copy, at no more than 1 MB a second. It never stops the real work."""
    with suppress(OSError, Unusable, sqlite3.OperationalError):
        last = copies(course)[-1:]
        if last and abs(time.time() - last[0].at.timestamp()) < file.stat().st_size // MB:
            return
        if not last or last[0].state != _state(file):
            require_sound(course, file, thoroughly=True)
            _copy(course, file, ROLLING)


def copies(course: Course) -> list[Copy]:
    """Oldest first."""
    found = []
    for path in course.backups.glob(f"[!.]*/{_ABOUT}"):
        with suppress(stored.Damaged):
            found.append(stored.read(path, Copy))
    return sorted(filter(None, found), key=lambda copy: copy.edition)


def require_sound(course: Course, file: Path, thoroughly: bool = False) -> None:
    if not (problem := fault(course, file, thoroughly)):
        return _require_record(course, file)
    remedy = "There is no copy here. Put your own back, or go on without its manual marks"
    for last in copies(course)[-1:]:
        remedy = f"`regretlab restore` brings back {describe(last)}. Or go on without that"
    raise GradebookLost(f"{file.name} {problem}. {remedy}: `regretlab restore --as-is`.")


def _require_record(course: Course, file: Path) -> None:
    if is_blank(file):
        return
    with explained(), _connect(file) as live:
        edition = _edition(live)  # first: the record's rises before it
        if not _work(course).exists():
            is_lost = _has_log(live) and live.execute("select 1 from regretlab_shown").fetchone()
            problem = "is missing, though the gradebook has marks"
        else:
            kept = stored.read(course.record / _EDITION, dict[str, int]) or {}
            is_lost = kept.get("edition", edition) < edition
            problem = "is older than the gradebook, so it may lack work"
    if is_lost:
        raise RecordLost(
            f"record/ {problem}. Put it back from the gradebook's backup. Or go on without what it "
            "lacks: run `regretlab restore --as-is`, import each download again, and grade."
        )


def _work(course: Course) -> Path:
    return course.record / "work"


def describe(copy: Copy) -> str:
    return f"the copy of {copy.at:%d %B %Y, %H:%M} (manual marks: {copy.manual_marks})"


def folder(course: Course, copy: Copy) -> Path:
    return course.backups / copy.name


def is_sound(course: Course, copy: Copy) -> bool:
    return not _damage(folder(course, copy) / DATABASE, thoroughly=True)


def put_back(course: Course, file: Path) -> None:
    """The last sound copy, in place of a gradebook that is lost, which is kept beside it."""
    copy = next(each for each in reversed(copies(course)) if is_sound(course, each))
    _require_record(course, folder(course, copy) / DATABASE)
    with explained():
        _set_aside(file)
        with _connect(folder(course, copy) / DATABASE) as saved, _connect(file) as live:
            saved.backup(live)
            _set_edition(course, live, _next_edition(course))


def accept(course: Course, file: Path, empty: bytes) -> None:
    """Go on with the gradebook that is there, or with `empty` if it is missing or damaged."""
    course.make_record()
    _work(course).mkdir(exist_ok=True)
    with explained():
        if _damage(file, thoroughly=True):
            _set_aside(file)
            write_whole(file, empty)
        with _connect(file) as live:
            _set_edition(course, live, _next_edition(course))


def fault(course: Course, file: Path, thoroughly: bool = False) -> str:
    last = copies(course)[-1:]  # first: the edition rises before a copy appears
    graded = not last and any(course.root.glob("autograded/*/*"))
    if not last and is_blank(file) and not (graded or any(_work(course).glob("*/*.json"))):
        return ""  # a new course, or a fresh clone
    with explained():
        if damage := _damage(file, thoroughly):
            return damage
        with _connect(file) as live:
            if last:
                older = _edition(live) < last[0].edition
            else:
                older = graded and not (_edition(live) or _has_students(live))
    return "is older than the results, so it has been replaced" if older else ""


def _damage(file: Path, thoroughly: bool) -> str:
    if is_blank(file):
        return "is missing"
    try:
        with _connect(file) as database:
            database.execute("select count(*) from sqlite_master").fetchall()
            sound = not thoroughly or database.execute("pragma quick_check").fetchone() == ("ok",)
    except sqlite3.OperationalError:  # locked, or out of space
        raise
    except sqlite3.DatabaseError:
        sound = False
    return "is missing" if is_blank(file) else "" if sound else "is damaged"


def _copy(course: Course, file: Path, why: str) -> None:
    earlier, draft = copies(course), course.backups / ".draft"
    if is_blank(file):
        return
    if earlier and (last := earlier[-1]).state == _state(file):
        if last.why == ROLLING:
            stored.write(course.backups / last.name / _ABOUT, replace(last, why=why))
        return
    with _connect(file) as live:
        if not _has_students(live):  # nothing to keep, though it may be about to have results
            _set_edition(course, live, _edition(live) or 1)  # nbgrader's own stand-in has none
            return
        edition = max(_edition(live) + 1, _next_edition(course))
        _set_edition(course, live, edition)
        state, marks = _state(file), live.execute(_BY_HAND).fetchone()[0]
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            with _connect(draft / DATABASE) as saved:
                live.backup(saved)
            if not _has_log(live):  # 0.2.0 kept the term's decisions beside it
                with suppress(FileNotFoundError):
                    shutil.copy(course.state / "term.json", draft)
            copy = Copy(edition, datetime.now().astimezone(), why, marks, state)
            stored.write(draft / _ABOUT, copy)
            draft.rename(course.backups / copy.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    for old in _surplus([*earlier, copy]):
        shutil.rmtree((course.backups / old.name).rename(draft))


def _surplus(made: list[Copy]) -> list[Copy]:
    """A rolling copy gives way to the next copy, unless manual marks have gone in between."""
    wanted = [
        copy
        for copy, following in zip(made, made[1:], strict=False)
        if copy.why != ROLLING or copy.manual_marks > following.manual_marks
    ]
    daily = list({copy.at.date(): copy for copy in made}.values())
    kept = [*wanted, made[-1]][-RECENT:] + daily[-DAYS:]
    return [copy for copy in made if copy not in kept]


def find(course: Course, name: str | None) -> Copy:
    known = {copy.name: copy for copy in copies(course)}
    if not known:
        raise RegretlabError("There are no copies of this gradebook yet.")
    if name and name not in known:
        raise RegretlabError(
            f"There is no copy {name!r}.{nearest(name, list(known))} "
            "See `regretlab restore --list`."
        )
    chosen = known[name or list(known)[-1]]
    if not is_sound(course, chosen):
        raise RegretlabError(f"{chosen.name} is damaged. See `regretlab restore --list`.")
    return chosen


def _set_aside(file: Path) -> None:
    """With its journal, which SQLite would otherwise play into the next file of this name."""
    aside = f"{file.name}.set-aside-{datetime.now():%Y-%m-%d-%H%M%S.%f}"
    for ending in ("-journal", "-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            file.with_name(file.name + ending).rename(file.with_name(aside + ending))


def _state(file: Path) -> str:
    return f"{file.stat().st_mtime_ns}:{file.stat().st_size}"


def is_blank(file: Path) -> bool:
    return not file.exists() or not file.stat().st_size


def _edition(database: sqlite3.Connection) -> int:
    return database.execute("pragma user_version").fetchone()[0]


def _set_edition(course: Course, database: sqlite3.Connection, edition: int) -> None:
    stored.write(course.record / _EDITION, {"edition": edition}, durable=True)
    database.execute(f"pragma user_version = {edition}")


def _has_students(database: sqlite3.Connection) -> bool:
    return bool(database.execute("select 1 from student").fetchone())


def _has_log(database: sqlite3.Connection) -> bool:
    query = "select 1 from sqlite_master where name = 'regretlab_decisions'"
    return bool(database.execute(query).fetchone())


def _next_edition(course: Course) -> int:
    return max((copy.edition for copy in copies(course)), default=0) + 1


def _connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file))
