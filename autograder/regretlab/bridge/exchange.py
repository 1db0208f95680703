"""Collect and release feedback through the record, with whichever exchange the course has."""

import glob
import os
import shutil
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader.exchange import ExchangeError, ExchangeFactory, abc
from nbgrader.utils import temp_attrs

from regretlab.bridge.collect import SafeCollect
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.errors import RegretlabError
from regretlab.files import write_whole
from regretlab.intake.folder import read_submission
from regretlab.record.opening import changing, refresh
from regretlab.record.standing import Record
from regretlab.record.versions import addresses
from regretlab.record.waits import Reason

Start = Callable[[], None]
_LONG_AGO = "1970-01-01 00:00:00 UTC"


class Collect(abc.ExchangeCollect):
    def __new__(cls, **settings: Any) -> Any:
        step = ExchangeFactory(config=settings["parent"].config).Collect(**settings)
        return step if isinstance(step, SafeCollect) else _wrapped(step, _collect)


class ReleaseFeedback(abc.ExchangeReleaseFeedback):
    def __new__(cls, **settings: Any) -> Any:
        step = ExchangeFactory(config=settings["parent"].config).ReleaseFeedback(**settings)
        return _wrapped(step, _release)


def chosen(record: Record, name: str, directory: Any) -> list[str]:
    """The students whom nbgrader's options name, by any of their ids or by their group's folder."""
    assignment, people, wanted = record[name], record.people, directory.student_id or "*"
    known = {*people.students, *people.ids, *assignment.owners}
    ids = {people.main(id_) for id_ in known if id_ == wanted or fnmatchcase(id_, wanted)}
    ids |= {member for id_ in ids - people.students.keys() for member in assignment.team(id_)[1]}
    excluded = set(map(people.main, directory.student_id_exclude.split(",")))
    return sorted(ids & people.students.keys() - excluded)


def _wrapped(step: Any, around: Callable[[Any, Start, Course, str], None]) -> Any:
    stock, directory = step.start, step.coursedir

    def start() -> None:
        try:
            around(step, stock, Course(Path(directory.root).resolve()), directory.assignment_id)
        except (RegretlabError, OSError) as error:
            step.fail(str(error))

    step.start = start
    return step


def _collect(step: Any, stock: Start, course: Course, name: str) -> None:
    """Such a collector deletes the folder that it replaces, so it works in a scratch one."""
    with course.locked(), TemporaryDirectory(dir=course.state) as scratch:
        before = refresh(course, name)[name]
        for shelf in (shelf for shelf in map(before.shelf, before.owners) if shelf.inbox):
            stamps = [each.stamp for each in shelf.versions if each.source == "the exchange"]
            last = stamps[-1] if stamps else _LONG_AGO  # it fetches only what is newer
            write_whole(Path(scratch, shelf.owner, name, TIMESTAMP_FILE), last)
        with temp_attrs(step.coursedir, submitted_directory=os.path.relpath(scratch, course.root)):
            stock()
        with changing(course, name) as change:
            inbox, removed = change.record[name].inbox, change.record.people.removed
            for folder in sorted(Path(scratch).glob(f"*/{glob.escape(name)}")):
                owner = folder.parent.name
                if owner in removed or all(p.name == TIMESTAMP_FILE for p in folder.iterdir()):
                    continue
                work = read_submission(folder, owner, course.limits)
                if all(each.files != addresses(work) for each in inbox.shelf(owner).versions):
                    inbox.receive(work, "the exchange")
                    change.arrivals.append((name, owner))
                if not os.path.lexists(target := course.submitted(owner, name)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(folder, target)


def _release(step: Any, stock: Start, course: Course, name: str) -> None:
    """One student at a time, since ngshare stops at the first whose page it refuses."""
    record, sent, failed = refresh(course, course.assignment(name)), [], []
    for standing in record.standings(name).each_of(chosen(record, name, step.coursedir)):
        student = standing.student
        is_stale = any(wait.reason is Reason.OUT_OF_DATE for wait in standing.doubts)
        if is_stale or not course.feedback(student, name).is_dir():
            if standing.owner:
                step.log.warning(
                    "%s has no page that is up to date: %s.", student, standing.summary
                )
            continue
        own = any(
            v.stamp and record.people.main(v.owner) == student for v in standing.work.versions
        )
        try:
            with temp_attrs(step.coursedir, student_id=glob.escape(student)):
                stock()
        except ExchangeError:
            failed += [student] if own else []
        sent.append(student)
        if not own:
            step.log.warning(
                "%s submitted nothing here, so cannot fetch it. Send them feedback/%s/%s.",
                *(student, student, name),
            )
    if failed:
        raise RegretlabError(f"The exchange refused the pages of {', '.join(failed)}.")
    if not sent:
        raise RegretlabError(f"There is no page to release. Run `regretlab feedback {name}`.")
