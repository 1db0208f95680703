"""The instructor's page for one assignment: how the class did, and what waits."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from regretkit.reading.layout import Layout, notebook_layouts
from regretlab.course import Course
from regretlab.files import write_whole
from regretlab.pages.charts import histogram
from regretlab.pages.evidence import write_evidence
from regretlab.pages.feedback import question_titles
from regretlab.pages.templating import render
from regretlab.record.marks import Mark
from regretlab.record.opening import read
from regretlab.record.results import result_of
from regretlab.record.standing import Standing
from regretlab.record.waits import Waiting
from regretlab.result.record import ExerciseResult

_MOST_WRONG = 3  # answers that are listed for a question


@dataclass
class Attempt:
    """One student's exercise, with the mark that counts."""

    standing: Standing
    result: ExerciseResult
    mark: Mark


@dataclass
class Difficulty:
    """`share` is the class's mean share of the points; `stumble` the test that most failed."""

    name: str
    share: float
    full_marks: int
    not_attempted: int
    stumble: tuple[str, int] | None


@dataclass
class Behaviour:
    """Wrong answers that behave alike. Unless it is `named`, `hint` is what the first was told."""

    exercise: str
    hint: str
    named: bool
    students: list[Standing]


@dataclass
class Marking:
    """`mean` is over the answers that a person has marked."""

    title: str
    waiting: int
    marked: int
    mean: float | None
    max_score: float


def write_report(course: Course, assignment: str) -> Path:
    """Also writes the evidence for each mark, to which the report links."""
    path = course.root / "reports" / f"{assignment}.html"
    with course.locked():
        record = read(course)
        found = record.standings(assignment)
        works = [each for each in found.works if not each.excused]
        marked = [each for each in works if each.marks]
        totals, attempts = [each.total for each in marked], list(_attempts(course, marked))
        layouts = notebook_layouts(course.release(assignment))
        code = [each for each in attempts if each.mark.task.is_code]
        evidence = write_evidence(record, found)
        page = render(
            "report.html",
            standings=found,
            cases=_cases,
            works=works,
            marked=marked,
            evidence={o: quote(p.relative_to(path.parent).as_posix()) for o, p in evidence.items()},
            median=statistics.median(totals) if totals else None,
            mean=statistics.fmean(totals) if totals else None,
            chart=histogram(totals, found.max_score),
            unconfined=[s for s in marked if s.outcome and s.outcome.confinement == "none"],
            difficulties=_difficulties(code),
            behaviours=_behaviours(code),
            questions=_questions(layouts, attempts),
            marking=list(_marking(layouts, marked)),
        )
        write_whole(path, page)
    return path


def _cases(waiting: Waiting) -> list[tuple[tuple[str, ...], list[str]]]:
    """The students of each row, and all that is said of just them."""
    details = defaultdict(list)
    for detail, students in waiting.students.items():
        details[tuple(students)].append(detail)
    return list(details.items())


def _attempts(course: Course, works: list[Standing]) -> Iterator[Attempt]:
    for standing in works:
        result = result_of(course, standing.outcome) if standing.outcome else None
        for mark in (mark for mark in standing.marks if mark.task.by_machine):
            if result and (exercise := result.exercise(mark.task.notebook, mark.task.name)):
                yield Attempt(standing, exercise, mark)


def _difficulties(attempts: list[Attempt]) -> list[Difficulty]:
    """Hardest first."""
    by_exercise = defaultdict(list)
    for attempt in attempts:
        by_exercise[attempt.mark.task.key].append(attempt)
    return sorted(map(_difficulty, by_exercise.values()), key=lambda each: each.share)


def _difficulty(attempts: list[Attempt]) -> Difficulty:
    shares = [a.mark.score / a.mark.task.points if a.mark.task.points else 1 for a in attempts]
    tried = [each.result for each in attempts if each.result.attempted]
    failed = Counter(t.title for each in tried for t in each.tests if not (t.passed or t.public))
    return Difficulty(
        name=attempts[0].result.name,
        share=statistics.fmean(shares),
        full_marks=sum(share >= 1 for share in shares),
        not_attempted=len(attempts) - len(tried),
        stumble=failed.most_common(1)[0] if failed else None,
    )


def _questions(
    layouts: list[Layout], attempts: list[Attempt]
) -> list[tuple[str, Difficulty, list[Behaviour]]]:
    """Each one's title and commonest wrong steps or answers. Hardest first."""
    found = []
    for layout in layouts:
        for name, title in question_titles(layout).items():
            own = [each for each in attempts if each.mark.task.key == f"{layout.name}/{name}"]
            if own and not own[0].mark.task.is_optional:
                found.append((title, _difficulty(own), _behaviours(own)[:_MOST_WRONG]))
    return sorted(found, key=lambda each: each[1].share)


def _behaviours(attempts: Iterable[Attempt]) -> list[Behaviour]:
    """Commonest first. A result from before behaviours were recorded has only its named mistake."""
    groups: dict[tuple[str, str], Behaviour] = {}
    for attempt in attempts:
        wrong = attempt.result
        if likeness := wrong.behaviour or wrong.mistake:
            told = wrong.message.partition("\n")[0].removeprefix(f"{wrong.name}: ")
            hint = wrong.mistake or wrong.pattern or told
            first = Behaviour(wrong.name, hint, bool(wrong.mistake), [])
            groups.setdefault((attempt.mark.task.key, likeness), first).students.append(
                attempt.standing
            )
    return sorted(groups.values(), key=lambda each: (-len(each.students), each.exercise, each.hint))


def _marking(layouts: list[Layout], works: list[Standing]) -> Iterator[Marking]:
    by_task = defaultdict(list)
    for mark in (mark for standing in works for mark in standing.marks):
        if not (mark.task.by_machine or mark.task.is_optional):
            by_task[mark.task.notebook, mark.task.name].append(mark)
    for layout in layouts:
        for name, title in question_titles(layout).items():
            if marks := by_task.get((layout.name, name)):
                scores = [mark.score for mark in marks if mark.given.by_hand and not mark.waits]
                mean = statistics.fmean(scores) if scores else None
                waiting = sum(bool(mark.waits) for mark in marks)
                yield Marking(title, waiting, len(scores), mean, marks[0].task.points)
