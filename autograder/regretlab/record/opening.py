"""Read a course's record, or change it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from regretlab.classroom.config import gradebook_file, load_config
from regretlab.course import Course, marks_locked
from regretlab.files import write_whole
from regretlab.record import backups, migration
from regretlab.record.gradebook import Gradebook, explained
from regretlab.record.standing import Record, Standings
from regretlab.record.writing import Change


def read(course: Course) -> Record:
    """It writes nothing, except once, to bring over the record of an earlier release."""
    config = load_config(course)
    file = gradebook_file(config)
    backups.require_sound(course, file)
    gradebook = Gradebook(file)
    if gradebook.is_complete or not (gradebook.has_log or migration.is_needed(course, gradebook)):
        return Record(course, config, gradebook)
    with changing(course):
        pass
    return read(course)


def named(course: Course, name: str, released: bool = False) -> str:
    """`name` as an exam of this course, or else as an assignment."""
    if name not in course.assignments() and name in read(course).exams:
        return name
    return course.released(name) if released else course.assignment(name)


def standings(course: Course, assignment: str) -> Standings:
    return read(course).standings(assignment)


@contextmanager
def changing(course: Course, *assignments: str) -> Iterator[Change]:
    """All of the change is made at the end, or none. `assignments` are touched in any case."""
    with marks_locked(course):
        config = load_config(course)
        file = gradebook_file(config)
        backups.require_sound(course, file)
        if backups.is_blank(file):
            from regretlab.classroom.cells import empty_gradebook

            with explained():
                write_whole(file, empty_gradebook(config), durable=True)
        course.make_record()
        gradebook = Gradebook(file)
        if migration.is_needed(course, gradebook):
            migration.migrate(course, config, gradebook)
        change = Change(Record(course, config, gradebook, keeping=True))
        for name in assignments:
            change.touch(name)
        yield change
        change.commit()


def refresh(course: Course, *assignments: str, only: Collection[str] | None = None) -> Record:
    """Keep what is in their inboxes, and bring the copies into line with their standings."""
    with changing(course) as change:
        for name in assignments:
            change.touch_work(name, only)
    return change.record
