"""Draw a quiz's papers. Each depends on the seed, the quiz's name and its student alone."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from math import ceil
from random import Random

import msgspec

from regretlab.files import digest
from regretlab.grading.setup import Setup
from regretlab.questions.quizzed import Quizzed
from regretlab.quiz.choosing import Item
from regretlab.quiz.exercises import Exercise
from regretlab.quiz.running import Runner
from regretlab.quiz.short import Short
from regretlab.record.standing import Record
from regretlab.record.waits import Reason
from regretlab.sandbox import Confinement
from regretlab.term.code import Code, CodeReader

VARIANTS = 24  # of each question, in a bank
_STUDENTS_TO_A_SPARE, _LEAST_SPARES = 25, 3
_WHOSE = {Reason.UNCLAIMED_WORK, Reason.REGROUPED, Reason.DIFFERENT_WORK}


class Paper(msgspec.Struct):
    student: str  # empty for a spare
    questions: list[Quizzed]
    stamp: str  # on the paper and in the key, so a marker sees if they don't belong together


class Quiz(msgspec.Struct):
    name: str
    on: list[str]
    asked: list[str]
    papers: list[Paper] = []
    banks: list[list[Quizzed]] = []  # for each question, its variants
    blank_keys: list[str] = []  # a fingerprint of each key.csv that was written


class Drawer:
    """`cleanup` closes its sandboxes."""

    def __init__(
        self,
        record: Record,
        name: str,
        items: Sequence[Item],
        confinement: Confinement,
        cleanup: ExitStack,
    ) -> None:
        course = record.course
        self._record, self._items, self._seed = record, items, f"{course.seed} {name}"
        with_code = sorted({each.assignment for each in items if isinstance(each, Exercise)})
        self._readers = {one: CodeReader(course, one) for one in with_code}
        self._runners = {
            one: cleanup.enter_context(closing(Runner(Setup.of(course, one, confinement))))
            for one in with_code
        }

    def complete(self, quiz: Quiz, progress: Callable[[int, int], None]) -> None:
        """Add the papers, spares and banks that it lacks. Those that it has stay as they are."""
        quiz.banks = quiz.banks or list(map(self._bank, self._items))
        students = lacking(self._record, quiz)
        for done, student in enumerate(students, start=1):
            quiz.papers.append(self._paper(student))
            progress(done, len(students))
        named = sum(bool(paper.student) for paper in quiz.papers)
        spares = max(_LEAST_SPARES, ceil(named / _STUDENTS_TO_A_SPARE))
        quiz.papers += [self._paper("", n) for n in range(len(quiz.papers) - named, spares)]

    def _paper(self, student: str, spare: int = 0) -> Paper:
        own = {one: self._code(one, student) for one in self._readers if student}
        questions = [
            self._variant(item, own.get(item.assignment), f"paper {student} {spare}")
            for item in self._items
        ]
        stamp = digest([(student, msgspec.json.encode(questions))])[:4].upper()
        return Paper(student, questions, f"#{stamp}")

    def _bank(self, item: Item) -> list[Quizzed]:
        """Different variants, as far as the question has them. None has a student's code."""
        found: list[Quizzed] = []
        for number in range(4 * VARIANTS):
            variant = self._variant(item, None, f"bank {number}")
            found += [variant] * (variant not in found or number >= 3 * VARIANTS)
            if len(found) == VARIANTS:
                break
        return found

    def _variant(self, item: Item, own: Code | None, whose: str) -> Quizzed:
        rng = Random(f"{self._seed} {item.name} {whose}")
        if isinstance(item, Short):
            return item.variant(rng)
        source = own.behind(item.notebook, item.function) if own else ""
        is_second = [each for each in self._items if isinstance(each, Exercise)].index(item) % 2
        return item.variant(source, bool(is_second), self._runners[item.assignment], rng)

    def _code(self, assignment: str, student: str) -> Code | None:
        """None if they have no work that counts, or it might be somebody else's."""
        standing = self._record.standings(assignment, [student]).of(student)
        is_theirs = _WHOSE.isdisjoint(wait.reason for wait in standing.doubts)
        if is_theirs and standing.version and standing.version.is_kept:
            return self._readers[assignment].read(standing.version)
        return None


def lacking(record: Record, quiz: Quiz) -> list[str]:
    """The students who have no paper yet."""
    people = record.people
    served = {people.main(paper.student) for paper in quiz.papers if paper.student}
    return sorted(people.students.keys() - people.dropped - served)
