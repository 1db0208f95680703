"""Go back to a copy of the gradebook, by adding to the log what undoes the time since."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from regretlab.classroom.config import gradebook_file, load_config
from regretlab.course import Course, marks_locked
from regretlab.record import backups, migration
from regretlab.record.decisions import EVENTS, Accepted, Decision, Marked, Reversed
from regretlab.record.gradebook import Gradebook, Log
from regretlab.record.migration.log import decisions_in
from regretlab.record.opening import changing
from regretlab.record.writing import Change


def is_lost(course: Course) -> bool:
    return bool(backups.fault(course, _file(course), thoroughly=True))


def restore(course: Course, name: str | None = None) -> backups.Copy:
    """With no name, the last copy. A lost gradebook is first replaced by the last sound one."""
    with course.locked(), marks_locked(course):
        chosen = backups.find(course, name)
        if is_lost(course):
            backups.put_back(course, _file(course))
        with changing(course) as change:
            change.touch()
            if name:
                change.backup = "restore"
                _go_back(change, backups.folder(course, chosen), f"Restored {chosen.name}.")
    return chosen


def go_on_as_is(course: Course) -> None:
    """With the gradebook and the record that are there, or new ones in place of the lost."""
    from regretlab.classroom.cells import empty_gradebook

    with course.locked(), marks_locked(course):
        backups.accept(course, _file(course), empty_gradebook(load_config(course)))
        with changing(course) as change:
            change.touch()


def _go_back(change: Change, folder: Path, why: str) -> None:
    record, copy = change.record, Gradebook(folder / backups.DATABASE)
    was = _standing(Log(copy)) if copy.has_log else decisions_in(record, copy, folder)
    rows, again = list[int](), list[Decision]()
    earlier, later = _by_subject(was), _by_subject(_standing(record.log))
    for subject in earlier | later:
        # Order matters, so from the first difference on, all is reversed and what was is added.
        then, now, same = earlier[subject], later[subject], 0
        while same < min(len(then), len(now)) and _same(then[same], now[same]):
            same += 1
        rows += [each.id for each in now[same:]]
        again += then[same:]
        for each in [*now[same:], *then[same:]]:  # the folder follows the choice of version
            if isinstance(each, Accepted) and record[each.assignment].shelf(each.owner).inbox:
                change.arrivals.append((each.assignment, each.owner))
    change.decisions += [Reversed(rows=rows, why=why)] if rows else []
    change.decisions += sorted(again, key=lambda each: each.id)
    change.due_dates = copy.due_dates()
    change.students, change.correct_names = copy.students(), True


def _standing(log: Log) -> list[Decision]:
    """Those that a restore can take back."""
    return [
        each
        for each in log.everything
        if each.id not in log.reversed
        if not (isinstance(each, (*EVENTS, Reversed)) or migration.is_listing(each))
    ]


def _by_subject(decisions: Iterable[Decision]) -> dict[object, list[Decision]]:
    found: dict[object, list[Decision]] = defaultdict(list)
    for each in decisions:
        mark = (each.owner, each.task) if isinstance(each, Marked) else None
        found[type(each), each.assignment, mark].append(each)
    return found


def _same(one: Decision, other: Decision) -> bool:
    """An earlier release's decisions have no time of their own."""
    return replace(one, id=other.id, at=other.at) == other


def _file(course: Course) -> Path:
    return gradebook_file(load_config(course))
