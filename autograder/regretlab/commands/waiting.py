"""The list of what waits, as every command prints it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from regretlab.commands.terminal import some

if TYPE_CHECKING:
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
