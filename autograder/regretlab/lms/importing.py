"""Bring a bulk download into the record. Nothing changes until all of it has been read."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.errors import RegretlabError
from regretlab.intake.folder import Submission
from regretlab.lms import excusals
from regretlab.lms.allowing import Said, news
from regretlab.lms.arrivals import Report, refuse_another_assignment
from regretlab.lms.canvas import CanvasGradebook
from regretlab.lms.download import open_download
from regretlab.lms.formats import read_sheet
from regretlab.lms.identity import KnownIds
from regretlab.lms.lists.dates import read_times
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.senders import Sender, Senders
from regretlab.lms.worksheet import take_worksheet
from regretlab.record.decisions import CANVAS, MOODLE, Imported, Importing, InCanvas
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing, read
from regretlab.record.settling import retime
from regretlab.record.standing import Record
from regretlab.record.versions import BY_HAND, Shelf, Version, content_of
from regretlab.record.writing import Change
from regretlab.times import stamp, time_zone


def import_download(
    course: Course,
    name: str,
    archive: Path,
    sheet_path: Path | None = None,
    timezone: str | None = None,
    times_path: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    column: str | None = None,
) -> Report:
    sheet = read_sheet(sheet_path) if sheet_path else None
    zone = time_zone(timezone) if timezone else None
    if zone and not (times_path or isinstance(sheet, MoodleWorksheet)):
        raise RegretlabError("--timezone is for the times in a Moodle --sheet, or in --times.")
    if column and not isinstance(sheet, CanvasGradebook):
        raise RegretlabError("--column is for Canvas's gradebook. Give that as --sheet.")
    with course.locked():
        record = read(course)
        users = KnownIds(record, name, CANVAS).numbered | (sheet.people if sheet else {})
        with open_download(archive, users, course.limits) as download:
            uploads = ([each.name for each in own.entries] for own in download.parcels.values())
            refuse_another_assignment(course, name, download.name, uploads)
            senders = Senders(record, name, download, sheet)
            homes = {owner: senders.home(owner) for owner in senders.by_owner}
            decisions = take_worksheet(record[name], senders, zone, download.notes)
            start, listed, said = senders.start(), dict[str, datetime](), dict[str, Said]()
            if times_path:
                known = senders.handles, senders.everyone
                listed, said = read_times(record[name], times_path, zone, download.notes, *known)
            if isinstance(sheet, CanvasGradebook):
                _take_gradebook(record, start, senders, sheet, column, said)
                others = senders.everyone, {name: None}, download.notes
                decisions += excusals.in_all(record, sheet, *others)
            allowed = news(record[name], CANVAS, said)
            download.notes += excusals.note(record[name], allowed)
            with changing(course) as change:  # from here until the end, no mark is final
                change.backup, change.students = f"import {name}", senders.roster
                change.decisions += [start, *senders.second_ids, *decisions, *allowed]
            report = Report(download.lms, record, download.unplaced, download.notes)
            _bring_in(report, name, senders, homes, listed, progress)
    if report.late and not record[name].due:
        report.notes.append(f"{name} has no due date here. Set it with `regretlab due`.")
    return report


def _bring_in(
    report: Report,
    name: str,
    senders: Senders,
    homes: dict[str, str],
    listed: dict[str, datetime],
    progress: Callable[[int, int], None],
) -> None:
    """`homes` has the folder for each sender's work, and `listed` the times from a list."""
    course, before, brought = report.record.course, {}, {}
    with changing(course, name) as change:
        earlier, limits = change.record[name], course.limits
        for done, (owner, sender) in enumerate(senders.by_owner.items(), start=1):
            home = homes[owner]
            before[home] = earlier.shelf(home).in_inbox
            work = Submission(home, sender.parcel.files(limits))
            brought[home] = version = _receive(change, name, work, sender, listed.pop(owner, None))
            if sender.parcel.late and not (version.late or earlier.correction(version)):
                report.notes.append(f"{home} stays on time, as another download had this upload.")
            progress(done, len(senders.by_owner))
        _take_times(change, name, listed, report, brought)
        change.arrivals += [(name, owner) for owner in brought]
        change.decide(Imported(assignment=name, owners=[*senders.by_owner]))
    report.record = change.record
    for owner, version in brought.items():
        report.add(earlier, before[owner], version)
    report.late = [owner for owner, version in brought.items() if version.late]


def import_times(course: Course, name: str, path: Path, timezone: str | None) -> Report:
    """For work that is in submitted/ already."""
    zone = time_zone(timezone) if timezone else None
    with course.locked(), changing(course, name) as change:
        report, assignment = Report(path.name, change.record), change.record[name]
        times, said = read_times(assignment, path, zone, report.notes)
        _take_times(change, name, times, report, {})
        change.decisions += (allowed := news(assignment, CANVAS, said))
        report.notes += excusals.note(assignment, allowed)
        change.backup = f"import {name}"
    report.record = change.record
    return report


def _take_gradebook(
    record: Record,
    start: Importing,
    senders: Senders,
    sheet: CanvasGradebook,
    title: str | None,
    said: dict[str, Said],
) -> None:
    """Add its excusals to what is `said`, and have the import remember the column."""
    assignment = record[start.assignment]
    column = sheet.column("", title).index if title else excusals.column_of(assignment, sheet)
    known = assignment.in_canvas
    if column is not None and not (known and known.number == sheet.number_of(column)):
        start.in_canvas = InCanvas(sheet.number_of(column))
    for student, fields in excusals.of(assignment, sheet, column, senders.everyone).items():
        said[student] = fields | said.get(student, {})


def _receive(
    change: Change, name: str, work: Submission, sender: Sender, listed: datetime | None
) -> Version:
    """The version that an earlier import brought, or else a new one. `listed` corrects its time."""
    assignment, content = change.record[name], content_of(work)
    shelf = assignment.shelf(work.student)
    twins = [v for v in shelf.versions if v.content == content and sender.could_have_sent(v)]
    if same := [each for each in twins if sender.agrees_with(each)]:
        version = same[-1]
        if not shelf.inbox:
            assignment.inbox.reinstate(version)
    else:
        details = sender.details
        if twins:  # only the LMS's verdict has changed, so a corrected time still holds
            details |= {key: getattr(twins[-1], key) for key in ("stamp", "moment")}
        if time := sender.time or listed:
            work.files[TIMESTAMP_FILE] = stamp(time).encode()
        version = assignment.inbox.receive(work, **details)
    corrected = assignment.correction(version)
    is_moodles = not corrected or corrected.by == MOODLE
    if listed:
        _correct(change, assignment, version, listed)
    elif is_moodles and sender.time and sender.time != assignment.time_of(version):
        _correct(change, assignment, version, sender.time, MOODLE)  # its zone was wrong, or absent
    return version


def _take_times(
    change: Change,
    name: str,
    times: dict[str, datetime],
    report: Report,
    brought: dict[str, Version],
) -> None:
    """A time is for the work in the student's own folder, or else in their group's."""
    record, assignment = change.record, change.record[name]
    found: dict[str, tuple[Version, datetime]] = {}
    for student, time in sorted(times.items(), key=lambda pair: pair[1]):
        team = assignment.team(main := record.people.main(student))[1]
        ids = [main, *(id_ for id_ in team if id_ not in record.people.students)]
        owners = [owner for id_ in ids for owner in assignment.owners_of(id_)]
        versions = [brought.get(owner) or _listed(assignment.shelf(owner)) for owner in owners]
        found |= {each.owner: (each, time) for each in versions if each}
        if len(team) == 1 and not any(versions):
            report.notes.append(f"{student} has a time, and no work here.")
    for owner, (version, time) in sorted(found.items()):
        is_new = _correct(change, assignment, version, time)
        if owner not in brought:
            is_new = is_new and assignment.time_of(version) != time
            (report.retimed if is_new else report.unchanged).append(owner)


def _listed(shelf: Shelf) -> Version | None:
    """The version that a list dates. The LMS knows nothing of what was mailed since."""
    uploads = [each for each in shelf.live if each.source in (CANVAS, MOODLE)]
    if uploads and shelf.in_inbox and shelf.in_inbox.source == BY_HAND:
        return max(uploads, key=lambda each: (each.serial, each.origin, each.number))
    return shelf.in_inbox


def _correct(
    change: Change, assignment: Assignment, version: Version, time: datetime, by: str = ""
) -> bool:
    """A list or a worksheet that only repeats itself does not undo what a person has said since."""
    is_moodles = by == MOODLE
    given = [
        each.time
        for each in assignment.corrections(version)
        if each.time and not each.overrules_lms and (each.by == MOODLE) == is_moodles
    ]
    if given[-1:] != [time]:
        retime(change, assignment.name, version, time, by=by)
    return given[-1:] != [time]
