"""What an import takes from Moodle's worksheet: times, drafts, extensions and groups."""

from datetime import datetime, timedelta, tzinfo

from regretlab.errors import RegretlabError
from regretlab.lms.moodle import MoodleWorksheet, group_key
from regretlab.lms.senders import Senders
from regretlab.record.decisions import Decision, Due, Extended, Grouped, Importing
from regretlab.record.facts import Assignment
from regretlab.times import local

MOODLE = "Moodle"  # who is logged for what it settled


def take_worksheet(
    assignment: Assignment, senders: Senders, given: tzinfo | None, notes: list[str]
) -> list[Decision]:
    """Tell each sender its time, and return what is new. `given` is the user's --timezone."""
    if not (sheet := senders.worksheet):
        return []
    record = assignment.facts
    zone = given or (record.zone if record.rules.timezone else None)
    times = sheet.submission_times(zone) if zone else {}
    for sender in senders.by_owner.values():
        sender.draft = any(map(sheet.is_draft, sender.rows)) if sender.rows else None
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
    usual = sheet.usual_due_date(zone, assignment.due)
    if usual and assignment.due and assignment.due.replace(second=0) != usual:  # it has minutes
        notes.append(_other_due_date(assignment, sheet, usual, [*times.values()], bool(given)))
    dates = sheet.extensions(zone, usual)
    return [*groups, *_extensions(assignment, senders, sheet, dates)]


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


def _extensions(
    assignment: Assignment, senders: Senders, sheet: MoodleWorksheet, dates: dict[str, datetime]
) -> list[Extended]:
    """Only those that Moodle has changed, so that a person's word since then stands."""
    name, main, found = assignment.name, assignment.facts.people.main, []
    log = assignment.facts.log.of(Extended, name)
    last = {main(each.student): each.until for each in log if each.from_lms}
    for id_, person in sheet.people.items():
        # Someone who is not known yet has their extension under their address or username.
        who = senders.students.get(id_) or next(iter(person.handles), "")
        if who and (until := dates.get(id_)) != last.get(main(who)):
            found.append(Extended(assignment=name, student=who, until=until, from_lms=True))
            found[-1].by = MOODLE
    return found


def _groups(assignment: Assignment, senders: Senders) -> list[Decision]:
    """Moodle's own list is logged first, so that the next import can tell what it has changed."""
    name, main, now = assignment.name, assignment.facts.people.main, assignment.groups
    earlier = [each.groups for each in assignment.facts.log.of(Grouped, name) if each.by == MOODLE]
    said = earlier[-1] if earlier else {}
    folders = {o: group_key(s.account.name) for o, s in senders.by_owner.items() if s.account.group}
    folders = {owner: key for owner, key in folders.items() if key in senders.groups}
    says = {id_: key for id_, key in said.items() if key not in senders.groups} | folders
    says |= {senders.students[p.id]: key for key, group in senders.groups.items() for p in group}
    changed = {main(id_) for id_ in said | says if said.get(id_) != says.get(id_)}
    # A folder that is in no group gets back those of its members who are in none either.
    lost = {key for owner, key in folders.items() if owner not in now}
    changed |= {main(id_) for id_, key in says.items() if key in lost} - set(map(main, now))
    if not changed:
        return []
    groups = {id_: key for id_, key in now.items() if main(id_) not in changed}
    renamed = {key: groups[owner] for owner, key in folders.items() if owner in groups}
    groups |= {id_: renamed.get(key, key) for id_, key in says.items() if main(id_) in changed}
    then, later = ({main(id_): key for id_, key in each.items()} for each in (now, groups))
    moved = {
        s: (then[s], later.get(s, "")) for s in changed if then.get(s, "") not in ("", later.get(s))
    }
    ours = [Grouped(assignment=name, groups=groups, why="Moodle's, with the changes made here.")]
    theirs = Grouped(assignment=name, by=MOODLE, groups=says, moved=moved)
    return [theirs, *(ours if groups != says else [])]
