"""What an import takes from Moodle's worksheet: times, drafts, extensions and groups."""

from datetime import datetime, timedelta, tzinfo

from regretlab.errors import RegretlabError
from regretlab.lms.allowing import news, own_date, usual_date
from regretlab.lms.grouping import last_said, regroup
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.senders import Senders
from regretlab.record.decisions import MOODLE, Decision, Due, Importing
from regretlab.record.facts import Assignment
from regretlab.times import local


def take_worksheet(
    assignment: Assignment, senders: Senders, given: tzinfo | None, notes: list[str]
) -> list[Decision]:
    """Tell each sender its time, and return what is new. `given` is the user's --timezone."""
    if not (sheet := senders.worksheet):
        return []
    record = assignment.facts
    zone = given or (record.zone if record.rules.timezone else None)
    times, drafts = sheet.submission_times(zone) if zone else {}, sheet.drafts()
    for sender in senders.by_owner.values():
        sender.draft = not drafts.isdisjoint(sender.rows) if sender.rows else None
        if zone and (own := [times[id_] for id_ in sender.rows if id_ in times]):
            sender.time, sender.clock = max(own), f"{local(max(own), zone):%Y-%m-%d %H:%M}"
    for id_, time in times.items():
        if zone and (student := senders.students.get(id_, "")) in senders.lacking:
            senders.lacking[student] = f"{local(time, zone):%Y-%m-%d %H:%M}"
    if _is_older(assignment, senders):
        notes.append(f"{sheet.name} is older than one before it, so only its times are read.")
        return []
    groups = _groups(assignment, senders)
    if not zone:
        notes.append(f"The times and extensions in {sheet.name} were not read. Give --timezone.")
        return groups
    dates = sheet.due_dates(zone)
    usual = usual_date(dates.values(), assignment.due)
    if usual and assignment.due and assignment.due.replace(second=0) != usual:  # it has minutes
        notes.append(_other_due_date(assignment, sheet, usual, [*times.values()], bool(given)))
    dates |= sheet.extensions(zone)
    said = {
        # Someone who is not known yet has their date under their address or username.
        who: own_date(assignment, dates.get(id_), usual)
        for id_, person in sheet.people.items()
        if (who := senders.students.get(id_) or next(iter(person.handles), ""))
    }
    return [*groups, *news(assignment, MOODLE, said)]


def _is_older(assignment: Assignment, senders: Senders) -> bool:
    """Whether someone has handed in work since. A zone that is mended leaves the clock as it is."""
    return any(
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
            f"{both} Work that Moodle took on time would be late. Check --timezone, or set "
            "Moodle's date with `regretlab due`. You may move it after the import."
        )
    return f"{both} The date here counts."


def _groups(assignment: Assignment, senders: Senders) -> list[Decision]:
    """The download may be one section's, so the groups that it lacks stay as they were."""
    folders = {o: s.account.team for o, s in senders.by_owner.items() if s.account.group}
    folders = {owner: group for owner, group in folders.items() if group}
    said = last_said(assignment, MOODLE)
    anew = {*senders.groups, *(said.get(owner) for owner in folders)}
    says = {id_: group for id_, group in said.items() if group not in anew} | folders
    says |= {senders.students[p.id]: name for name, group in senders.groups.items() for p in group}
    return regroup(assignment, MOODLE, says, folders)
