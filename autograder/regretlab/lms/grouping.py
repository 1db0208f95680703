"""Take the LMS's groups, and keep the changes that a person has made to them here."""

from collections.abc import Mapping

from regretlab.errors import RegretlabError
from regretlab.record.decisions import Decision, Grouped, Lms
from regretlab.record.facts import Assignment

MAX_MEMBERS = 30


def require_small(groups: dict[str, str]) -> None:
    if large := [name for name, members in _members(groups).items() if len(members) > MAX_MEMBERS]:
        raise RegretlabError(
            f"The group {large[0]!r} is above the limit of {MAX_MEMBERS} members, who would all "
            "share one piece of work. Is it a section, or those who are in no group?"
        )


def last_said(assignment: Assignment, lms: Lms) -> dict[str, str]:
    lists = reversed(assignment.facts.log.of(Grouped, assignment.name))
    return next((each.groups for each in lists if each.by == lms), {})


def regroup(
    assignment: Assignment,
    lms: Lms,
    says: dict[str, str],
    folders: Mapping[str, str] = {},
    newcomers: frozenset[str] = frozenset(),
) -> list[Decision]:
    """`says` has the group of each student, and of each of `folders`, which are groups' own.

    It is logged first, so that the next import can tell what the LMS has changed. Whoever it
    moves waits, as do `newcomers`, who joined after their group's work was in.
    """
    name, main, now = assignment.name, assignment.facts.people.main, assignment.groups
    said = last_said(assignment, lms)
    require_small(says)
    changed = {main(id_) for id_ in said | says if said.get(id_) != says.get(id_)}
    # A folder that is in no group gets its members back, unless a person has placed some of them.
    lost = {group for owner, group in folders.items() if owner not in now}
    placed = set(map(main, now))
    lost -= {group for id_, group in says.items() if main(id_) in placed and id_ in said}
    changed |= {main(id_) for id_, group in says.items() if group in lost}
    if not changed:
        return []
    groups = {id_: group for id_, group in now.items() if main(id_) not in changed}
    ours = {says[id_]: group for id_, group in groups.items() if id_ in folders}
    groups |= {id_: ours.get(group, group) for id_, group in says.items() if main(id_) in changed}
    then, later = ({main(id_): group for id_, group in each.items()} for each in (now, groups))
    before, after = _members(then), _members(later)
    moved = {}
    for student in changed:
        old, new = then.get(student, ""), later.get(student, "")
        # It is only another name if the group's folder, or all of its members, came along.
        along = before.get(old, set()) & after.get(new, set())
        is_renamed = old and (along & folders.keys() or along == before[old])
        if (old and not is_renamed and old != new) or student in newcomers:
            moved[student] = old, new
    kept = [Grouped(assignment=name, groups=groups, why=f"{lms}'s, with the changes made here.")]
    return [Grouped(assignment=name, by=lms, groups=says, moved=moved), *kept * (groups != says)]


def _members(groups: dict[str, str]) -> dict[str, set[str]]:
    members: dict[str, set[str]] = {}
    for student, group in groups.items():
        members.setdefault(group, set()).add(student)
    return members
