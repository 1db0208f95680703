"""Go back to a copy of the gradebook, by adding to the log what undoes the time since."""

from pathlib import Path

from msgspec.structs import replace

from regretlab.classroom.config import gradebook_file, load_config
from regretlab.course import Course, marks_locked
from regretlab.record import backups, migration
from regretlab.record.decisions import EVENTS, Decision, Reversed
from regretlab.record.gradebook import Gradebook, Log
from regretlab.record.opening import changing
from regretlab.record.writing import Change


def is_lost(course: Course) -> bool:
    return bool(backups.fault(course, _file(course), thoroughly=True))


def restore(course: Course, name: str | None = None) -> backups.Copy:
    """With no name, the last copy. Only a gradebook that is lost is replaced."""
    with course.locked(), marks_locked(course):
        chosen = backups.find(course, name)
        if is_lost(course):
            backups.put_back(course, _file(course), chosen)
        with changing(course) as change:
            change.touch()
            if name:
                change.backup = "restore"
                _go_back(change, backups.folder(course, chosen), f"Restored {chosen.name}.")
    return chosen


def go_on_as_is(course: Course) -> None:
    """With the gradebook that is there, or a new one if it is missing or damaged."""
    from regretlab.classroom.cells import empty_gradebook

    with course.locked(), marks_locked(course):
        backups.accept(course, _file(course), empty_gradebook(load_config(course)))
        with changing(course) as change:
            change.touch()


def _go_back(change: Change, folder: Path, why: str) -> None:
    record, copy = change.record, Gradebook(folder / backups.DATABASE)
    then = _standing(Log(copy)) if copy.has_log else migration.decisions_in(record, copy, folder)
    now = _standing(record.log)
    # Order matters, so from the first difference on, all is reversed and what was is added again.
    same = next(
        (n for n, pair in enumerate(zip(then, now, strict=False)) if not _same(*pair)), None
    )
    same = min(len(then), len(now)) if same is None else same
    if now[same:]:
        change.decisions.append(Reversed(rows=[each.id for each in now[same:]], why=why))
    change.decisions += then[same:]
    change.due_dates = copy.due_dates()
    change.students, change.correct_names = copy.students(), True


def _standing(log: Log) -> list[Decision]:
    kinds = (*EVENTS, Reversed)
    return [d for d in log.everything if d.id not in log.reversed and not isinstance(d, kinds)]


def _same(one: Decision, other: Decision) -> bool:
    return replace(one, id=0) == replace(other, id=0)


def _file(course: Course) -> Path:
    return gradebook_file(load_config(course))
