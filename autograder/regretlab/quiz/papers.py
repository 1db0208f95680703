"""Draw a quiz's papers. Each depends on the seed, the quiz's name and its student alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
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
from regretlab.record.gradebook import Student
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
    spare: int = 0


Sheet = tuple[Student, Paper]


class Quiz(msgspec.Struct):
    name: str
    on: list[str]
    asked: list[str]
    wanted: list[str] = []  # those that the instructor chose
    papers: list[Paper] = []
    banks: list[list[Quizzed]] = []  # for each question, its variants
    sources: dict[str, str] = {}  # the cell of each short question, when its key was last checked
    blank_keys: list[str] = []  # a fingerprint of each key.csv that was written


@dataclass
class Drawn:
    """What one run did. The last two count papers, by the number of the box."""

    kept: int
    added: list[str] = field(default_factory=list)
    mended: Counter[int] = field(default_factory=Counter)
    reworded: Counter[int] = field(default_factory=Counter)


class Drawer:
    """`cleanup` closes its sandboxes."""

    def __init__(
        self,
        record: Record,
        quiz: Quiz,
        items: Sequence[Item],
        confinement: Confinement,
        cleanup: ExitStack,
    ) -> None:
        @cache
        def runner(assignment: str) -> Runner:
            return Runner(Setup.of(record.course, assignment, confinement), cleanup)

        self._record, self._quiz, self._items, self._runner = record, quiz, items, runner
        self._seed = f"{record.course.seed} {quiz.name}"
        self._on_code = [each for each in items if isinstance(each, Exercise)]
        self._readers = {
            e.assignment: CodeReader(record.course, e.assignment) for e in self._on_code
        }

    def complete(self, progress: Callable[[int, int], None]) -> Drawn:
        """Add the papers, spares and banks that it lacks. No paper that it has is reworded."""
        quiz, people = self._quiz, self._record.people
        drawn = Drawn(len(quiz.papers))
        for at, item in enumerate(self._items):
            if isinstance(item, Short) and quiz.sources.get(item.name) != item.released.source:
                quiz.banks[at : at + 1] = [self._bank(item)]
                self._mend(at, item, drawn)
            elif at == len(quiz.banks):
                quiz.banks.append(self._bank(item))
        served = {people.main(paper.student) for paper in quiz.papers if paper.student}
        drawn.added = sorted(people.students.keys() - people.dropped - served)
        for done, student in enumerate(drawn.added, start=1):
            quiz.papers.append(self._paper(student))
            progress(done, len(drawn.added))
        named = sum(bool(paper.student) for paper in quiz.papers)
        spares = max(_LEAST_SPARES, ceil(named / _STUDENTS_TO_A_SPARE))
        quiz.papers += [self._paper("", n) for n in range(len(quiz.papers) - named, spares)]
        return drawn

    def _mend(self, at: int, item: Short, drawn: Drawn) -> None:
        """After a change to the master, a paper that still reads the same gets today's key."""
        for paper in self._quiz.papers:
            then = paper.questions[at]
            now = self._variant(item, None, f"paper {paper.student} {paper.spare}")
            if (now.text, {*now.options}) != (then.text, {*then.options}):
                drawn.reworded[at + 1] += 1
                continue
            right = then.options.index(now.options[int(now.right)]) if now.options else now.right
            drawn.mended[at + 1] += (right, now.tolerance) != (then.right, then.tolerance)
            then.right, then.tolerance = right, now.tolerance
        self._quiz.sources[item.name] = item.released.source

    def _paper(self, student: str, spare: int = 0) -> Paper:
        own = {one: self._code(one, student) for one in self._readers if student}
        whose = f"paper {student} {spare}"
        questions = [self._variant(item, own.get(item.assignment), whose) for item in self._items]
        stamp = digest([(whose, msgspec.json.encode(questions))])[:8].upper()
        return Paper(student, questions, f"#{stamp[:4]}-{stamp[4:]}", spare)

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
        is_second = self._on_code.index(item) % 2 == 1
        return item.variant(source, is_second, self._runner(item.assignment), rng)

    def _code(self, assignment: str, student: str) -> Code | None:
        """None if they have no work that counts, or it might be somebody else's."""
        standing = self._record.standings(assignment, [student]).of(student)
        is_theirs = _WHOSE.isdisjoint(wait.reason for wait in standing.doubts)
        if is_theirs and standing.version and standing.version.is_kept:
            return self._readers[assignment].read(standing.version)
        return None
