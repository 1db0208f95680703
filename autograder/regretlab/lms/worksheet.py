"""What an import takes from Moodle's worksheet: times, drafts, extensions and groups."""

from datetime import datetime, timedelta, tzinfo

from regretlab.errors import RegretlabError
from regretlab.files import digest
from regretlab.lms.allowing import news, own_date, usual_date
from regretlab.lms.grouping import last_said, regroup
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.senders import Senders
from regretlab.plurals import some
from regretlab.record.decisions import MOODLE, Decision, Due, Importing
from regretlab.record.facts import Assignment
from regretlab.times import local

ANY_ZONE = timedelta(hours=26)  # between the site's clock, which the zip has, and another
_MINUTES = timedelta(minutes=2)


def take_worksheet(
    assignment: Assignment, senders: Senders, given: tzinfo | None, notes: list[str]
) -> list[Decision]:
    """Returns what is new. `given` is the user's --timezone."""
    if not (sheet := senders.worksheet):
        return []
    record = assignment.facts
    zone = given or (record.zone if record.rules.timezone else None)
    times = _tell_senders(senders, sheet, zone, notes)
    file = sheet.table.path
    senders.fingerprint = digest([(str(file.stat().st_mtime_ns), file.read_bytes())])[:16]
    if _is_older(assignment, senders):
        notes.append(f"{sheet.name} is older than one before it, so only its times are read.")
        senders.is_older, senders.fingerprint = True, ""
        return []
    groups = _groups(assignment, senders)
    if not zone:
        notes.append(f"The times and extensions in {sheet.name} were not read. Give --timezone.")
        return groups
    dates = sheet.due_dates(zone)
    senders.usual = usual = _usual_date(assignment, sheet, dates)
    extensions, ours = sheet.extensions(zone), assignment.due
    theirs = usual or _implied_date(sheet, {i: times[i] for i in times.keys() - extensions}, ours)
    if theirs and ours and ours.replace(second=0) != theirs:  # it has minutes
        notes.append(_other_due_date(assignment, sheet, theirs, [*times.values()], bool(given)))
    if usual and 2 * sum(date < usual for date in dates.values()) > len(dates):
        notes.append(f"Most students are due before the class's date in {sheet.name}. That counts.")
    dates |= extensions
    said = {
        # Someone who is not known yet has their date under their address or username.
        who: own_date(assignment, dates.get(id_), usual)
        for id_, person in sheet.people.items()
        if (who := senders.students.get(id_) or next(iter(person.handles), ""))
    }
    return [*groups, *news(assignment, MOODLE, said)]


def _tell_senders(
    senders: Senders, sheet: MoodleWorksheet, zone: tzinfo | None, notes: list[str]
) -> dict[str, datetime]:
    """Whether each has sent a draft, and when. Returns the times by participant."""
    times, drafts = sheet.submission_times(zone) if zone else {}, sheet.drafts()
    for sender in senders.by_owner.values():
        sender.draft = not drafts.isdisjoint(sender.rows) if sender.rows else None
        if zone and (own := [times[id_] for id_ in sender.rows if id_ in times]):
            sender.time, sender.clock = max(own), f"{local(max(own), zone):%Y-%m-%d %H:%M}"
    if zone:
        clocks = {id_: f"{local(time, zone):%Y-%m-%d %H:%M}" for id_, time in times.items()}
        senders.clocks = dict.fromkeys(sheet.people, "") | clocks
        senders.lacking |= {
            s: clocks[i] for i in clocks if (s := senders.students.get(i)) in senders.lacking
        }
        notes += _without_stale_times(senders, sheet)
    return times


def _without_stale_times(senders: Senders, sheet: MoodleWorksheet) -> list[str]:
    """A file that is newer than its row came after the worksheet, if the zip's dates are true."""
    timed = {owner: each for owner, each in senders.by_owner.items() if each.time}
    gaps = {o: each.parcel.written - each.time for o, each in timed.items() if each.time}
    newer = [owner for owner, gap in gaps.items() if gap > ANY_ZONE]
    dates = [each.parcel.written for each in timed.values()]
    if not newer or max(dates) - min(dates) < timedelta(hours=1):  # it has been packed again
        return []
    if 2 * sum(abs(gap) <= ANY_ZONE for gap in gaps.values()) <= len(gaps):
        return []
    for owner in newer:
        timed[owner].time, timed[owner].clock = None, ""
    return [f"The zip has later work than {sheet.name}: {some(newer)}. Download that again."]


def _usual_date(
    assignment: Assignment, sheet: MoodleWorksheet, dates: dict[str, datetime]
) -> datetime | None:
    """One section's worksheet may not have the class's date at all, so that is remembered."""
    imports = reversed(assignment.facts.log.of(Importing, assignment.name))
    known = next(filter(None, (each.usual for each in imports)), None)
    is_part = any(a.id not in sheet.rows for a in assignment.accounts.values() if a.listed)
    if dates and known and (is_part or known in dates.values()):
        return known
    return usual_date(dates.values(), assignment.due)


def _implied_date(
    sheet: MoodleWorksheet, times: dict[str, datetime], ours: datetime | None
) -> datetime | None:
    """Moodle's due date, from how late it calls the work. None if that agrees with ours."""
    late = [(by, times[id_]) for id_, by in sheet.lateness().items() if id_ in times]
    if not (late and ours):
        return None
    by, time = min(late)
    slack = timedelta(hours=1) if by.days else timedelta()  # it gives two units
    return None if -_MINUTES <= time - by - ours <= slack + _MINUTES else time - by


def _is_older(assignment: Assignment, senders: Senders) -> bool:
    """Whether another worksheet has come since this very file, or someone has handed in work.

    A zone that is mended leaves the clock as it is.
    """
    imports = assignment.facts.log.of(Importing, assignment.name)
    earlier = [each.worksheet for each in imports if each.worksheet]
    return (senders.fingerprint in earlier and senders.fingerprint != earlier[-1]) or any(
        version.origin > sender.clock and (assignment.time_of(version) or sender.time) > sender.time
        for owner, sender in senders.by_owner.items()
        for version in assignment.shelf(owner).versions
        if sender.time and version.source == MOODLE
    )


def _other_due_date(
    assignment: Assignment,
    sheet: MoodleWorksheet,
    theirs: datetime,
    times: list[datetime],
    has_zone: bool,
) -> str:
    """The date here counts, unless the difference looks like a slip that would cost marks."""
    record, name, ours = assignment.facts, assignment.name, assignment.due or theirs
    both = f"{name} is due at {record.shown(ours)}, and in {sheet.name} at {record.shown(theirs)}."
    if not has_zone and abs(theirs - ours) < timedelta(days=1):
        raise RegretlabError(f"{both} Give --timezone, as it is in your Moodle profile.")
    imports, dates = record.log.of(Importing, name), record.log.of(Due, name)
    was_moved = imports and dates and dates[-1].id > imports[0].id
    if record.policy.penalises and not was_moved and any(ours < t <= theirs for t in times):
        raise RegretlabError(
            f"{both} Work that Moodle took on time would be late. Check --timezone. If that "
            "is one section's date, import the whole class first. If it is the class's, set it "
            "with `regretlab due`; you may move it after the import."
        )
    return f"{both} The date here counts."


def _groups(assignment: Assignment, senders: Senders) -> list[Decision]:
    """The download may be one section's, so the groups that it lacks stay as they were."""
    folders = {o: s.account.team for o, s in senders.by_owner.items() if s.account.group}
    folders = {owner: group for owner, group in folders.items() if group}
    said, main = last_said(assignment, MOODLE), assignment.facts.people.main
    anew = {*senders.groups, *(said.get(owner) for owner in folders)}
    says = {id_: group for id_, group in said.items() if group not in anew} | folders
    says |= {senders.students[p.id]: name for name, group in senders.groups.items() for p in group}
    settled = {group for owner, group in folders.items() if owner in said}
    newcomers = (id_ for id_ in says.keys() - said.keys() if says[id_] in settled)
    return regroup(assignment, MOODLE, says, folders, frozenset(map(main, newcomers)))
