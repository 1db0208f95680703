"""What waits, and which marks a change has moved, as every command prints them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from regretlab.plurals import some

if TYPE_CHECKING:
    from regretlab.record.standing import Record
    from regretlab.record.waits import Waiting

_CASES_SHOWN = 5


def waiting_lines(waits: Iterable["Waiting"], in_full: bool = False) -> Iterator[str]:
    from regretlab.record.waits import Reason

    names = "; ".join if in_full else some
    for each in waits:
        yield f"Waiting in {each.assignment}, {each.heading}: {names(each.everyone)}"
        cases = list(each.students.items()) if in_full or each.reason != Reason.UNMARKED else []
        for detail, students in cases[: None if in_full else _CASES_SHOWN]:
            yield f"  {names(students)}: {detail}" if len(cases) > 1 else f"  {detail}"
        if len(cases) > _CASES_SHOWN and not in_full:
            yield f"  `regretlab overview {each.assignment}` has the rest."
        yield from (f"  > {remedy}" for remedy in each.remedies)


def final_marks(
    record: "Record", names: Collection[str], only: list[str] | None = None
) -> dict[tuple[str, str], str]:
    """By (assignment, student): a score, or a word such as "excused"."""
    if names and record.policy.free_days:  # assignments share those
        names = dict.fromkeys([*record.assignments, *names])
    everyone = (each for name in names for each in record.standings(name, only).students.values())
    return {
        (each.assignment, each.student): each.summary.partition(" of ")[0]
        for each in everyone
        if not each.held_by
    }


def moved_lines(before: dict[tuple[str, str], str], record: "Record") -> Iterator[str]:
    """So that a slip in a date, an id or a copy shows at once."""
    moves = defaultdict(list)
    names, students = dict.fromkeys(n for n, _ in before), [student for _, student in before]
    for (name, student), now in final_marks(record, names, students).items():
        if (then := before.get((name, student), now)) != now:
            moves[name].append(f"{student} {then} -> {now}")
    yield from (f"Marks moved in {name}: {some(each)}" for name, each in moves.items())
