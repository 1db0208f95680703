"""Make a version of each of Canvas's uploads, fetching only those that are not on record."""

from collections.abc import Callable, Iterator
from datetime import datetime
from multiprocessing.pool import ThreadPool

from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.intake.folder import Submission
from regretlab.limits import MB
from regretlab.lms.pull.session import Withheld
from regretlab.lms.pull.uploads import CanvasUpload, Uploads
from regretlab.record.decisions import CANVAS, Imported
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing
from regretlab.record.settling import retime
from regretlab.record.versions import Version, submission
from regretlab.record.writing import Change
from regretlab.times import stamp

_AT_ONCE = 4  # downloads; Canvas throttles many more
_BATCH, _BATCH_BYTES = 40, 20 * MB  # what is held in memory, and lost if the pull is cut short


def fetch(assignment: Assignment, uploads: Uploads, progress: Callable[[int, int], None]) -> None:
    """Each batch is kept as it comes, and nobody who is marking waits for a download."""
    course, name, done = assignment.facts.course, assignment.name, 0
    wanted = [each for each in uploads if _lacking(assignment, each)]
    with ThreadPool(_AT_ONCE) as pool:  # which Ctrl-C does not wait for
        for batch in _batches(wanted):
            pairs, fetched = [(each, _on_record(assignment, each)) for each in batch], []
            for files in pool.imap(lambda pair: _files(course, *pair), pairs):
                fetched.append(files)
                progress(done := done + 1, len(wanted))
            with changing(course) as change:
                change.copies_at_once = False
                for upload, files in zip(batch, fetched, strict=True):
                    for owner in _lacking(assignment, upload) if files else ():
                        _receive(change.record[name], upload, Submission(owner, files))
                change.record[name].inbox.flush()


def finish(change: Change, name: str, uploads: Uploads) -> dict[str, Version]:
    """Returns each owner's last upload, of those that Canvas gave."""
    assignment = change.record[name]
    found = ((each, each.version(assignment, owner)) for each in uploads for owner in each.owners)
    # A zip's version is of the last attempt that had those files.
    dated = {version.key: (upload, version) for upload, version in found if version}
    for upload, version in dated.values():
        _keep_time(change, assignment, upload, version)
    # A folder that a person has changed or removed is left so, until there is new work for it.
    since = assignment.last_pull.at if assignment.last_pull else datetime.min
    change.arrivals += {(name, v.owner) for _, v in dated.values() if v.seen > since}
    lasts = {student: own[-1] for student, own in uploads.of.items()}
    unfetched = {s: last.time for s, last in lasts.items() if not _on_record(assignment, last)}
    change.decide(Imported(assignment=name, by=CANVAS, owners=[*lasts], unfetched=unfetched))
    return {version.owner: version for _, version in dated.values()}


def _lacking(assignment: Assignment, upload: CanvasUpload) -> list[str]:
    """Those who have no version of it, or only one that Canvas then had as late."""
    versions = {owner: upload.version(assignment, owner) for owner in upload.owners}
    return [owner for owner, v in versions.items() if not v or (v.late and not upload.is_late)]


def _on_record(assignment: Assignment, upload: CanvasUpload) -> Version | None:
    return next(filter(None, (upload.version(assignment, each) for each in upload.owners)), None)


def _batches(uploads: list[CanvasUpload]) -> Iterator[list[CanvasUpload]]:
    batch: list[CanvasUpload] = []
    for upload in uploads:
        batch.append(upload)
        size = sum(entry.size for each in batch for entry in each.parcel.entries)
        if len(batch) == _BATCH or size > _BATCH_BYTES or upload is uploads[-1]:
            yield batch
            batch = []


def _files(course: Course, upload: CanvasUpload, kept: Version | None) -> dict[str, bytes]:
    """Empty if Canvas withholds them."""
    if kept:
        return submission(course, kept).files
    try:
        return {} if upload.has_lost_files else upload.parcel.files(course.limits)
    except Withheld:
        return {}


def _receive(assignment: Assignment, upload: CanvasUpload, work: Submission) -> None:
    work.files = work.files | {TIMESTAMP_FILE: stamp(upload.time).encode()}
    # If only Canvas's verdict has changed, a time that a person has corrected still holds.
    same = {"moment": old.moment} if (old := upload.version(assignment, work.student)) else {}
    details = {"serial": upload.serial, "late": upload.is_late, "origin": stamp(upload.time)}
    assignment.inbox.receive(work, CANVAS, **details, **same)


def _keep_time(
    change: Change, assignment: Assignment, upload: CanvasUpload, version: Version
) -> None:
    """Unlike a zip, a pull is never old: work that Canvas now has as late is late."""
    last, time = assignment.correction(version), upload.counted_time
    overrules = upload.is_late and (not version.late or time != upload.time)
    known = assignment.time_of(version), bool(last and last.overrules_lms)
    if (not last or last.by == CANVAS) and known != (time, overrules):
        why = "" if time == upload.time else "A teacher has set its lateness in Canvas."
        retime(change, assignment.name, version, time, by=CANVAS, overrules_lms=overrules, why=why)
