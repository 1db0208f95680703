"""Bring a bulk download into the record. Nothing changes until all of it has been read."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.errors import RegretlabError
from regretlab.files import tree, write_tree
from regretlab.intake.folder import Submission, is_notebook, is_zip
from regretlab.lms.download import REFUSAL_FILE, Download, open_download
from regretlab.lms.formats import read_sheet
from regretlab.lms.identity import KnownIds
from regretlab.lms.lists import read_times
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.senders import Senders
from regretlab.record.decisions import Account, Imported, Importing
from regretlab.record.opening import changing, read
from regretlab.record.settling import retime
from regretlab.record.standing import Record
from regretlab.record.versions import Version, content_of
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
    assignment: str,
    archive: Path,
    sheet_path: Path | None = None,
    timezone: str | None = None,
    times_path: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    sheet = read_sheet(sheet_path) if sheet_path else None
    zone = time_zone(timezone) if timezone else course.zone
    if timezone and not (times_path or isinstance(sheet, MoodleWorksheet)):
        raise RegretlabError("--timezone is for the times in a Moodle --sheet, or in --times.")
    with course.locked(), _staging(course) as staging:
        record = read(course)
        users = KnownIds(record, assignment, "Canvas").numbered | (sheet.people if sheet else {})
        with open_download(archive, users) as download:
            _refuse_another_assignment(course, assignment, download)
            senders = Senders(record, assignment, download, sheet)
            _unpack(course, download, staging, progress)
        # The worksheet's times name no zone, so they are read only if the course or the user does.
        has_zone = timezone or course.term_rules.timezone or times_path
        in_sheet = senders.read_worksheet(zone) if has_zone else {}
        listed = read_times(times_path, zone, senders.find) if times_path else {}
        # From here until the end is logged, no mark of this assignment is final.
        with changing(course) as change:
            change.backup, change.students = f"import {assignment}", senders.roster
            accounts = _changed_accounts(change.record[assignment].accounts, senders)
            start = Importing(name=download.name, owners=[*senders.accounts], accounts=accounts)
            change.decisions += [replace(start, assignment=assignment), *senders.decisions]
        report, brought = Report(download.lms, record, download.unplaced, download.notes), {}
        with changing(course, assignment) as change:
            before = {o: change.record[assignment].shelf(o).in_inbox for o in senders.accounts}
            for owner, account in senders.accounts.items():
                parcel = download.parcels[account.id]
                details = {
                    "source": account.lms,
                    "serial": max(parcel.attachments, default=0),
                    "late": parcel.late if account.lms == "Canvas" else None,
                    "draft": senders.is_draft(owner),
                }
                work = Submission(owner, tree(staging / account.id))
                times = in_sheet.get(owner), listed.pop(owner, None)
                brought[owner] = _receive(change, assignment, work, details, *times)
                report.late += [owner] if parcel.late else []
            _retime(change, assignment, listed, report)
            change.arrivals += [(assignment, owner) for owner in brought]
            change.decide(Imported(assignment=assignment, owners=[*brought]))
    report.record = change.record
    _sort(report, record, assignment, before, brought)
    if report.late and not record[assignment].due:
        report.notes.append(f"{assignment} has no due date here. Set it with `regretlab due`.")
    return report


def import_times(course: Course, assignment: str, path: Path, timezone: str | None) -> Report:
    """For work that is in submitted/ already."""
    with course.locked(), changing(course, assignment) as change:
        zone, report = (
            time_zone(timezone) if timezone else course.zone,
            Report(path.name, change.record),
        )
        _retime(change, assignment, read_times(path, zone, change.record.people.find), report)
        change.backup = f"import {assignment}"
    report.record = change.record
    return report


def _receive(
    change: Change,
    name: str,
    work: Submission,
    details: dict[str, Any],
    in_sheet: datetime | None,
    listed: datetime | None,
) -> Version:
    """The version that an earlier import brought, or else a new one. `listed` corrects its time."""
    assignment = change.record[name]
    content = content_of(work)
    shelf, stamps = assignment.shelf(work.student), ("", in_sheet and stamp(in_sheet))
    same = [
        each
        for each in shelf.versions
        if each.content == content and all(getattr(each, k) == v for k, v in details.items())
        if not in_sheet or each.stamp in stamps
    ]
    if same:
        version = same[-1]
        if not shelf.inbox:
            assignment.inbox.reinstate(version)
        listed = listed or (None if version.stamp or assignment.correction(version) else in_sheet)
    else:
        if time := in_sheet or listed:
            work.files[TIMESTAMP_FILE] = stamp(time).encode()
        version = assignment.inbox.receive(work, **details)
    if listed and listed != assignment.time_of(version):
        retime(change, name, version, listed)
    return version


def _retime(change: Change, name: str, times: dict[str, datetime], report: Report) -> None:
    """A time is for the work that is in the student's folder."""
    assignment = change.record[name]
    for student, time in times.items():
        for owner in assignment.owners_of.get(change.record.people.main(student), []):
            if not (version := assignment.shelf(owner).in_inbox):
                continue
            if assignment.time_of(version) == time:
                report.unchanged.append(owner)
            else:
                retime(change, name, version, time)
                report.retimed.append(owner)


def _sort(
    report: Report,
    earlier: Record,
    name: str,
    before: dict[str, Version | None],
    brought: dict[str, Version],
) -> None:
    then, now = earlier[name], report.record[name]
    for owner, version in brought.items():
        old, there = before[owner], now.shelf(owner).in_inbox
        if not old:
            report.new.append(owner)
        elif there and there.content != old.content:
            report.replaced.append(owner)
        elif there and (now.time_of(there), there.late) != (then.time_of(old), old.late):
            report.retimed.append(owner)
        elif version.content != old.content and version.seen > earlier.now:
            report.passed_over.append(owner)
        else:
            report.unchanged.append(owner)


def _changed_accounts(known: dict[str, Account], senders: Senders) -> dict[str, Account]:
    """Leaving out the sheet, or giving an older download, forgets nothing."""
    accounts = {o: a for o, a in senders.others.items() if not (o in known and known[o].sent)}
    for owner, fresh in senders.accounts.items():
        old = known.get(owner, fresh)
        accounts[owner] = replace(
            fresh,
            handles=fresh.handles or old.handles,
            listed=old.listed if fresh.listed is None else fresh.listed,
            attachments=max(fresh.attachments, old.attachments, key=lambda a: max(a, default=0)),
        )
    return {owner: account for owner, account in accounts.items() if known.get(owner) != account}


@contextmanager
def _staging(course: Course) -> Iterator[Path]:
    folder = course.state / "importing"
    shutil.rmtree(folder, ignore_errors=True)  # what a killed import left
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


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


def _unpack(
    course: Course, download: Download, staging: Path, progress: Callable[[int, int], None]
) -> None:
    limits = course.limits
    for done, (id_, parcel) in enumerate(download.parcels.items(), start=1):
        files = download.files(parcel, limits)
        if not any(is_notebook(name) or is_zip(name) or name == REFUSAL_FILE for name in files):
            download.notes.append(f"{parcel.person} handed in no notebook, only {min(files)}.")
        write_tree(staging / id_, files)
        progress(done, len(download.parcels))
