"""Which of the course's students an LMS account is. A name alone never decides."""

import re
from collections.abc import Collection, Container

from regretlab.lms.people import Person
from regretlab.record.decisions import CANVAS, MOODLE, Lms
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record

_MAX_ID_CHARS = 55  # with a number after it, that fits a file name in any script


class KnownIds:
    """`numbered` has the student for each id that this LMS is already known to use."""

    def __init__(
        self, record: Record, assignment: str, lms: Lms, without: Container[str] = ()
    ) -> None:
        """`without` are folders that an import with no worksheet took for participants."""
        self.numbered: dict[str, str] = {}
        self._people = record.people
        if lms == CANVAS:
            self.numbered = {
                each.lms_user_id: each.id for each in record.roster if each.lms_user_id
            }
        # This assignment's accounts come last, and so overrule the others.
        for name in sorted(record.course.assignments(), key=assignment.__eq__):
            for student, account in record[name].accounts.items():
                holds_here = lms == CANVAS or name == assignment
                if account.lms == lms and holds_here and not (account.group or student in without):
                    self.numbered[account.id] = student

    def match(self, people: Collection[Person]) -> dict[str, str]:
        """The student for each person's id, where there is one. No two get the same student."""
        matched = {p.id: self.numbered[p.id] for p in people if p.id in self.numbered}
        taken = set(self.numbered.values())
        for find in (self._people.with_handle, self._people.but_for_zeros):
            for person in (each for each in people if each.id not in matched):
                if (student := find(person.handles)) and student not in taken:
                    matched[person.id] = student
                    taken.add(student)
        return matched

    def enrol(self, people: list[Person]) -> dict[str, str]:
        """As `match`, with a new student for everyone else."""
        matched = self.match(people)
        taken = {student.casefold() for student in [*self.numbered.values(), *matched.values()]}
        known = set(map(str.casefold, self._people.ids - self._people.removed))
        for person in people:
            if person.id in matched:
                continue
            student = slug(person.handles[0]) if person.handles else ""
            if not student or student in known or student in taken:
                student = name_and_number(person)
            while student.casefold() in taken:
                student += "_"
            matched[person.id] = student
            taken.add(student.casefold())
        return matched


def details(student: str, person: Person, lms: Lms | None) -> Student:
    """Canvas writes "Last, First". Moodle does not say which part is the last name."""
    name = plain_name(person.name)
    last, _, first = (name, "", "") if lms == MOODLE else name.partition(", ")
    return Student(student, last, first, person.email[:128])


def plain_name(name: str) -> str:
    """The formgrader puts names into its page as they are."""
    return name.translate(str.maketrans("<>", "‹›"))[:128]


def name_and_number(person: Person) -> str:
    return f"{slug(person.name) or 'student'}_{person.id}"


def slug(text: str) -> str:
    """Safe as a folder, in a URL, on a command line and in a spreadsheet."""
    return re.sub(r"[^\w.@]+", "-", text.lower())[:_MAX_ID_CHARS].strip("-.@")
