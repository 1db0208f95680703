"""Bring over what 0.1.0, 0.2.0 or nbgrader stored. Every mark that was final stays as it was.

Their work and results become versions, and their marks and term.json become decisions. Where
today's rules would hold a mark that was final, it stands and is listed.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial

from traitlets.config import Config

from regretlab.course import Course
from regretlab.files import ORIGIN_FILE
from regretlab.record import backups, copies
from regretlab.record.decisions import Accepted, Decision, Returned, Settled
from regretlab.record.gradebook import Gradebook
from regretlab.record.migration.log import decisions_in, events, signed
from regretlab.record.migration.work import keep_work, read_json
from regretlab.record.standing import Record
from regretlab.record.waits import Reason

_HELD_THEN_TOO = {
    *(Reason.NOT_GRADED, Reason.UNREADABLE, Reason.REFUSED, Reason.ERROR),
    *(Reason.REVIEW, Reason.POINTS_CHANGED, Reason.ANSWER_CHANGED, Reason.UNMARKED),
}
_TOTAL = re.compile(r'(?:class="total">|<h4>[^<>]* \(Score: )([0-9.]+)')  # ours, or nbgrader's


def is_needed(course: Course, gradebook: Gradebook) -> bool:
    if gradebook.has_log:
        return False
    return bool(gradebook.students()) or any(course.root.glob(".regretlab/*.json"))


def migrate(course: Course, config: Config, gradebook: Gradebook) -> None:
    """The log appears in one step at the end, so a run that is cut short starts again."""
    read = partial(Record, course, config, gradebook)
    backups.keep(course, gradebook.file, "the move to one record")
    for path in [*course.state.glob("*.cells.json"), *course.state.glob("*.inbound.json")]:
        shutil.move(path, course.record / path.name)
    if (course.root / ORIGIN_FILE).exists():
        shutil.copy(course.root / ORIGIN_FILE, course.record)
    course.keep_seed()
    for name in course.assignments():
        keep_work(read()[name])
    record = read(keeping=True)
    had_marks = gradebook.sql("select 1 from submitted_assignment limit 1")  # not if it is new
    with gradebook.writing():
        gradebook.append(signed(record, events(record)))
        gradebook.append(decisions_in(record, gradebook, course.state))
        for name in record.assignments if had_marks else ():
            for step in (_work_that_stands, _marks_that_stand, _pages):
                gradebook.append(signed(record, step(read(), name)))
        record = read(keeping=True)
        for name in record.assignments:
            copies.refresh(record, name)
    if any(map(is_listing, record.log.everything)):
        print(
            "regretlab: Today's rules would hold some of this course's marks. They stand as they "
            "were, and `regretlab overview` lists them.",
            file=sys.stderr,
        )


def is_listing(decision: Decision) -> bool:
    """Whether it lets a mark of an earlier release stand."""
    return (isinstance(decision, Settled) and decision.listed) or (
        isinstance(decision, Accepted) and bool(decision.over)
    )


def _work_that_stands(record: Record, name: str) -> Iterator[Accepted]:
    """Work that replaced what had feedback. Any other earlier version came over withdrawn."""
    for shelf in map(record[name].shelf, record[name].owners):
        if new := shelf.in_inbox:
            keys = [each.key for each in shelf.versions]
            for old in shelf.live:
                if old.is_kept and old.content != new.content and old.seen == new.seen:
                    yield Accepted(
                        assignment=name, owner=shelf.owner, version=new.key, seen=keys, over=old.key
                    )


def _marks_that_stand(record: Record, name: str) -> Iterator[Settled]:
    for student, standing in record.standings(name).students.items():
        was_final = _HELD_THEN_TOO.isdisjoint(wait.reason for wait in standing.held_by)
        for wait in standing.held_by:
            if was_final or wait.reason is Reason.OUT_OF_DATE:  # a file's date is weak evidence
                yield Settled(
                    assignment=name,
                    student=student,
                    reason=wait.reason,
                    task=wait.task,
                    about=wait.about,
                    listed=True,
                )


def _pages(record: Record, name: str) -> Iterator[Returned]:
    """A page is kept if it is about the work that counts, and gives today's total."""
    course = record.course
    arranged = read_json(course.state / "term.json").get("assignments", {}).get(name, {})
    written, zipped = arranged.get("feedback", {}), arranged.get("zipped", {})
    for student, standing in record.standings(name).students.items():
        folder = course.feedback(student, name)
        pages = {path.read_text("utf-8", "replace") for path in folder.glob("*.html")}
        if not (pages and standing.version and standing.outcome):
            continue
        totals = [float(total) for page in pages for total in _TOTAL.findall(page)]
        agrees = abs(sum(totals) - standing.total) < 0.02 if totals else bool(standing.held_by)
        marked, _ = standing.work.rivals.get(Reason.AFTER_FEEDBACK) or (standing.version, None)
        is_current = agrees and marked == standing.version
        is_theirs = agrees or marked != standing.version  # otherwise it may be a partner's work
        yield Returned(
            assignment=name,
            student=student,
            page=copies.page_fingerprint(standing) if is_current else "",
            work=marked.content if marked and totals and is_theirs else "",
            result=standing.outcome.result if is_current else "",
            zipped=student in zipped and zipped[student] == written.get(student),
        )
