"""Bring a bulk download into the record. Nothing changes until all of it has been read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from regretkit.reading.cells import is_notebook
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.errors import RegretlabError
from regretlab.intake.folder import Submission
from regretlab.lms.download import Download, open_download
from regretlab.lms.formats import read_sheet
from regretlab.lms.identity import KnownIds
from regretlab.lms.lists import read_times
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.senders import Sender, Senders
from regretlab.lms.worksheet import MOODLE, take_worksheet
from regretlab.record.decisions import Imported
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing, read
from regretlab.record.settling import retime
from regretlab.record.standing import Record
from regretlab.record.versions import BY_HAND, Shelf, Version, content_of
from regretlab.record.writing import Change
from regretlab.times import stamp, time_zone


@dataclass
class Report:
    """Owners, by what became of their work."""

    source: str
    record: Record  # as it is afterwards
    unplaced: list[tuple[str, str]] = field(default_factory=list)  # (entry, reason)
    notes: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # kept, but other work counts
    retimed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)


def import_download(
    course: Course,
    name: str,
    archive: Path,
    sheet_path: Path | None = None,
    timezone: str | None = None,
    times_path: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    sheet = read_sheet(sheet_path) if sheet_path else None
    zone = time_zone(timezone) if timezone else None
    if zone and not (times_path or isinstance(sheet, MoodleWorksheet)):
        raise RegretlabError("--timezone is for the times in a Moodle --sheet, or in --times.")
    with course.locked():
        record = read(course)
        users = KnownIds(record, name, "Canvas").numbered | (sheet.people if sheet else {})
        with open_download(archive, users, course.limits) as download:
            _refuse_another_assignment(course, name, download)
            senders = Senders(record, name, download, sheet)
            decisions = take_worksheet(record[name], senders, zone, download.notes)
            listed = {}
            if times_path:
                listed = read_times(course, name, times_path, zone, senders.find)
            with changing(course) as change:  # from here until the end, no mark is final
                change.backup, change.students = f"import {name}", senders.roster
                change.decisions += [senders.start(), *senders.second_ids, *decisions]
            with changing(course, name) as change:
                earlier, before, brought = change.record[name], {}, {}
                for owner, sender in senders.by_owner.items():
                    before[owner] = earlier.shelf(owner).in_inbox
                    work = Submission(owner, download.files(sender.parcel))
                    brought[owner] = _receive(change, name, work, sender, listed.pop(owner, None))
                    progress(len(brought), len(senders.by_owner))
                report = Report(download.lms, record, download.unplaced, download.notes)
                _take_times(change, name, listed, report, brought)
                change.arrivals += [(name, owner) for owner in brought]
                change.decide(Imported(assignment=name, owners=[*brought]))
    report.record = change.record
    for owner, version in brought.items():
        _fate(report, earlier, before[owner], version).append(owner)
        if senders.by_owner[owner].parcel.late and not version.late:
            report.notes.append(f"{owner} stays on time, as another download had this upload.")
    report.late = [owner for owner, version in brought.items() if version.late]
    if report.late and not earlier.due:
        report.notes.append(f"{name} has no due date here. Set it with `regretlab due`.")
    return report


def import_times(course: Course, name: str, path: Path, timezone: str | None) -> Report:
    """For work that is in submitted/ already."""
    zone = time_zone(timezone) if timezone else None
    with course.locked(), changing(course, name) as change:
        report = Report(path.name, change.record)
        times = read_times(course, name, path, zone, change.record.people.find)
        _take_times(change, name, times, report, {})
        change.backup = f"import {name}"
    report.record = change.record
    return report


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
        owners = [owner for id_ in ids for owner in assignment.owners_of.get(id_, ())]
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
    uploads = [each for each in shelf.live if each.source in ("Canvas", MOODLE)]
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


def _fate(report: Report, earlier: Assignment, old: Version | None, brought: Version) -> list[str]:
    """The report's list for an owner who had `old` in their folder."""
    now = report.record[earlier.name]
    there = now.shelf(brought.owner).in_inbox or brought
    if not old:
        return report.new
    if there.content != old.content:
        return report.replaced
    if (now.time_of(there), there.late) != (earlier.time_of(old), old.late):
        return report.retimed
    is_news = brought.content != old.content and brought.seen > earlier.facts.now
    return report.passed_over if is_news else report.unchanged


def _refuse_another_assignment(course: Course, assignment: str, download: Download) -> None:
    """Canvas calls every download submissions.zip, so they are easily mixed up."""
    handed_in = [
        [PurePosixPath(name).stem.casefold() for name, _ in parcel.entries if is_notebook(name)]
        for parcel in download.parcels.values()
    ]

    def holders(name: str) -> int:
        stems = tuple(path.stem.casefold() for path in course.source(name).glob("*.ipynb"))
        return sum(any(stem.startswith(stems) for stem in own) for own in handed_in)

    likeliest = max(course.assignments(), key=holders)
    if not holders(assignment) and holders(likeliest) > len(handed_in) / 2:
        raise RegretlabError(
            f"{download.name} holds notebooks of {likeliest}, and none of {assignment}. Import it "
            f"as {likeliest}, or give the other download."
        )
