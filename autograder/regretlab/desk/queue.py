"""What there is to decide on one question, in what order, and who is looking at it."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from itertools import count

import msgspec

from regretlab import stored
from regretlab.course import Course, marks_locked
from regretlab.files import digest
from regretlab.record.marks import Mark
from regretlab.record.waits import Reason

CLAIM_SECONDS = 150  # an open page renews its claim twice a minute


class Kind(StrEnum):
    """In the order in which they are listed."""

    REVIEW = "review"
    ANSWER = "answer"
    WRONG = "wrong"
    BLANK = "blank"


@dataclass
class Pile:
    """Answers that one decision settles: one student's, or those of many that are alike."""

    kind: Kind
    marks: list[Mark]
    number: int  # among the piles of its kind

    @property
    def students(self) -> list[str]:
        return [mark.owner for mark in self.marks]

    @property
    def waits(self) -> bool:
        """Whether it holds up the export. A wrong answer only invites a decision."""
        return bool(self.marks[0].waits)

    @property
    def open(self) -> bool:
        given = self.marks[0].given
        return self.waits or (self.kind is Kind.WRONG and not (given.by_hand or given.comment))


@cache
def alias(assignment: str, student: str) -> str:
    """Stands for a student in addresses, and orders the class so that position tells no name."""
    return digest([(assignment, student.encode())])[:10]


def piles(marks: Iterable[Mark]) -> list[Pile]:
    """In the order of `marks`, but with the commonest wrong behaviour first.

    Answers that are alike but marked differently stay apart, so no decision overwrites another.
    """
    alike: dict[tuple[Kind, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        if likeness := _likeness(mark):
            alike[likeness].append(mark)
    order, found, numbers = list(Kind), [], {kind: count(1) for kind in Kind}
    for (kind, _), group in sorted(alike.items(), key=lambda e: (order.index(e[0][0]), -len(e[1]))):
        same = defaultdict(list)
        for mark in group:
            given = mark.given
            same[mark.found.auto, given.points, given.extra, given.comment, not mark.waits].append(
                mark
            )
        found += [Pile(kind, each, next(numbers[kind])) for each in same.values()]
    return found


def _likeness(mark: Mark) -> tuple[Kind, str] | None:
    """None for an exercise that is right or blank, and that no one has touched."""
    found, task = mark.found, mark.task
    if found.loose:  # what lies elsewhere in the work is this student's alone
        return Kind.REVIEW if task.by_machine else Kind.ANSWER, mark.owner
    if mark.waits_for(Reason.NEW_TASK) or (found.blank and not (task.by_machine or mark.waits)):
        return Kind.BLANK, ""
    if found.review or found.reworded:
        return Kind.REVIEW, mark.owner
    if task.by_machine and not (found.blank or mark.waits) and (found.auto or 0) < task.points:
        return Kind.WRONG, found.likeness or f"only {mark.owner}"
    touched = mark.waits or mark.given.by_hand or mark.given.comment
    return (Kind.ANSWER, mark.owner) if touched or not task.by_machine else None


def progress(found: list[Pile]) -> dict[str, int]:
    """Answers are counted singly, and wrong behaviours by the group."""
    counts: Counter[str] = Counter()
    for pile in found:
        counts["blank" if pile.kind is Kind.BLANK else "answers"] += len(pile.marks)
        if pile.kind is Kind.WRONG:
            counts.update(groups=1, undecided=pile.open, wrong=len(pile.marks))
        counts["left"] += pile.waits * len(pile.marks)
    return {
        key: counts[key] for key in ("answers", "left", "blank", "wrong", "groups", "undecided")
    }


class Claim(msgspec.Struct):
    """What one open page shows."""

    marker: str
    question: str
    students: list[str]
    until: float = 0.0


@dataclass
class Claims:
    """By page. They are kept in the course, because each marker may have a server of their own."""

    pages: dict[str, Claim] = field(default_factory=dict)

    @classmethod
    def load(cls, course: Course) -> "Claims":
        try:
            saved = stored.read(course.state / "claims.json", cls) or cls()
        except stored.Damaged:  # nothing in it lasts more than minutes
            return cls()
        return cls({page: one for page, one in saved.pages.items() if one.until > time.time()})

    @classmethod
    def set(cls, course: Course, page: str, claim: Claim | None) -> None:
        with marks_locked(course):
            claims = cls.load(course)
            claims.pages.pop(page, None)
            if claim:
                claim.until = time.time() + CLAIM_SECONDS
                claims.pages[page] = claim
            stored.write(course.state / "claims.json", claims)

    def of_others(self, page: str, question: str) -> dict[str, str]:
        """The marker who has each student's answer open."""
        return {
            student: claim.marker
            for other, claim in self.pages.items()
            if other != page and claim.question == question
            for student in claim.students
        }
