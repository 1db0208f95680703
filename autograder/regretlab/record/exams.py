"""A quiz or an exam: it is marked elsewhere, and the log has one mark for each student."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from regretlab.errors import RegretlabError
from regretlab.record.decisions import Merged, Printed, Recorded
from regretlab.record.gradebook import Log
from regretlab.record.people import People


class Exam:
    def __init__(self, name: str, log: Log, people: People) -> None:
        self.name, self._log, self._people = name, log, people
        self.printed, self.recorded = log.of(Printed, name), log.of(Recorded, name)
        self.on = self.printed[-1].on if self.printed else []  # the homework that it asks about
        self.out_of = self.recorded[-1].out_of if self.recorded else 0.0

    def marks(self, student: str) -> set[float | None]:
        """None excuses them. There are two if two ids each had one, and were then joined."""
        return set(self._marks.get(student, {}).values())

    def is_by_an_old_key(self, student: str) -> bool:
        return bool(self.marks(student) - {None}) and student in self._before_the_mend

    @cached_property
    def _before_the_mend(self) -> set[str]:
        mend = max((each.id for each in self.printed if each.is_mended), default=0)
        since = (id_ for each in self.recorded if each.id > mend for id_ in each.marks)
        return self._marks.keys() - set(map(self._people.main, since))

    @cached_property
    def _marks(self) -> dict[str, dict[str, float | None]]:
        joined = defaultdict(int, {each.other: each.id for each in self._log.of(Merged)})
        found: dict[str, dict[str, float | None]] = {}
        for each in self.recorded:
            for id_, mark in each.marks.items():
                own = found.get(student := self._people.main(id_), {})
                apart = {i: m for i, m in own.items() if max(joined[i], joined[id_]) > each.id}
                found[student] = apart | {id_: mark}
        return found


def require_free(name: str, assignments: Iterable[str], exams: Iterable[str]) -> None:
    """It names a folder and a column, and a second spelling must not start a second exam."""

    def bare(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    if not re.fullmatch(r"[^\W_][\w-]{0,49}", name):
        raise RegretlabError(
            f"{name!r} cannot name a quiz or an exam. Use up to 50 letters, digits, - and _."
        )
    if taken := [each for each in assignments if bare(each) == bare(name)]:
        raise RegretlabError(f"{taken[0]} is an assignment. Choose another name, such as quiz1.")
    if taken := [each for each in exams if bare(each) == bare(name) and each != name]:
        raise RegretlabError(f"There is already {taken[0]}. Write it so, or choose another name.")
