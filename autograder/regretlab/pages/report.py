"""The instructor's page for one assignment: how the class did, and what needs a person."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from regretkit.reading.layout import CHECK_PREFIX, Layout, notebook_layouts
from regretlab.classroom.marks import CellMark, Marks
from regretlab.course import Course
from regretlab.files import write_whole
from regretlab.pages.charts import histogram
from regretlab.pages.evidence import write_evidence
from regretlab.pages.feedback import question_titles
from regretlab.pages.templating import number, render
from regretlab.result.record import ExerciseResult
from regretlab.term.standing import Standing, Status, standings

_NO_MARK = {
    Status.UNREADABLE: "Unreadable",
    Status.REFUSED: "Refused",
    Status.ERROR: "Grader's error",
}


@dataclass
class Attempt:
    """One student's exercise, with the mark that counts."""

    standing: Standing
    result: ExerciseResult
    mark: CellMark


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
        found = standings(course, assignment)
        works = [each for each in found.works if each.status is not Status.EXCUSED]
        marks = [each.marks for each in works if each.marks]
        totals, attempts = [each.total for each in marks], list(_attempts(works))
        evidence = write_evidence(course, found)
        page = render(
            "report.html",
            standings=found,
            works=works,
            marks=marks,
            evidence={o: quote(p.relative_to(path.parent).as_posix()) for o, p in evidence.items()},
            median=statistics.median(totals) if totals else None,
            mean=statistics.fmean(totals) if totals else None,
            chart=histogram(totals, found.max_score),
            concerns=_concerns(works, course, assignment),
            difficulties=_difficulties(attempts),
            behaviours=_behaviours(attempts),
            marking=list(_marking(notebook_layouts(course.release(assignment)), marks)),
        )
        write_whole(path, page)
    return path


def _concerns(
    works: list[Standing], course: Course, assignment: str
) -> dict[tuple[str, str], list[Standing]]:
    """By (kind, detail), so that a fault that the whole class shares takes one row."""
    students = defaultdict(list)
    for standing in works:
        for concern in _doubts(standing, f"Run `regretlab grade {assignment}`."):
            students[concern].append(standing)
        if standing.result and not course.submitted(standing.owner, assignment).exists():
            students["Stale", "It has a result, but is no longer in submitted/."].append(standing)
    return dict(sorted(students.items()))


def _doubts(standing: Standing, remedy: str) -> Iterator[tuple[str, str]]:
    result = standing.result
    if standing.changed:
        yield "Stale", f"The submission changed after grading. {remedy}"
    elif not result or standing.status is Status.NOT_GRADED:
        yield "Not graded", f"It has no result yet. {remedy}"
    elif standing.stale:
        yield "Stale", f"The suite, the release or the settings changed after grading. {remedy}"
    if result and standing.status in _NO_MARK:
        yield _NO_MARK[standing.status], " ".join(result.notes)
    if not (result and standing.marks):
        return
    for review in standing.review:
        yield "Review", f"{review.exercise}: {review.reason}"
    for (_, cell), mark in standing.marks.cells.items():
        if mark.by_hand and mark.pending:
            why = "changed after it was marked"
            if mark.score > mark.max_score:
                why = f"has a mark above its {number(mark.max_score)} points"
            yield "Mark again", f"{cell.removeprefix(CHECK_PREFIX)} {why}."
    if standing.time_unknown:
        problem = f"holds {result.timestamp!r}, not a date" if result.timestamp else "is missing"
        yield "Lateness unknown", f"timestamp.txt {problem}."
    if result.confinement == "none":
        yield "Unconfined", "It was graded without the sandbox."


def _attempts(works: list[Standing]) -> Iterator[Attempt]:
    for standing in works:
        cells = standing.marks.cells if standing.marks else {}
        for exercise in standing.result.exercises if standing.result else []:
            if mark := cells.get((exercise.notebook, CHECK_PREFIX + exercise.name)):
                yield Attempt(standing, exercise, mark)


def _difficulties(attempts: list[Attempt]) -> list[Difficulty]:
    """Hardest first."""
    by_exercise = defaultdict(list)
    for attempt in attempts:
        by_exercise[attempt.result.name].append(attempt)
    return sorted(map(_difficulty, by_exercise.values()), key=lambda each: each.share)


def _difficulty(attempts: list[Attempt]) -> Difficulty:
    shares = [a.mark.score / a.mark.max_score if a.mark.max_score else 1 for a in attempts]
    tried = [each.result for each in attempts if each.result.attempted]
    failed = Counter(t.title for each in tried for t in each.tests if not (t.passed or t.public))
    return Difficulty(
        name=attempts[0].result.name,
        share=statistics.fmean(shares),
        full_marks=sum(share >= 1 for share in shares),
        not_attempted=len(attempts) - len(tried),
        stumble=failed.most_common(1)[0] if failed else None,
    )


def _behaviours(attempts: Iterable[Attempt]) -> list[Behaviour]:
    """Commonest first. A result from before behaviours were recorded has only its named mistake."""
    groups: dict[tuple[str, str], Behaviour] = {}
    for attempt in attempts:
        wrong = attempt.result
        if likeness := wrong.behaviour or wrong.mistake:
            told = wrong.message.partition("\n")[0].removeprefix(f"{wrong.name}: ")
            hint = wrong.mistake or wrong.pattern or told
            first = Behaviour(wrong.name, hint, bool(wrong.mistake), [])
            groups.setdefault((wrong.name, likeness), first).students.append(attempt.standing)
    return sorted(groups.values(), key=lambda each: (-len(each.students), each.exercise, each.hint))


def _marking(layouts: list[Layout], marks: list[Marks]) -> Iterator[Marking]:
    for layout in layouts:
        for name, title in question_titles(layout).items():
            key = layout.name, name
            if cells := [each.cells[key] for each in marks if key in each.cells]:
                scores = [cell.score for cell in cells if cell.by_hand and not cell.pending]
                mean = statistics.fmean(scores) if scores else None
                waiting = sum(cell.pending for cell in cells)
                yield Marking(title, waiting, len(scores), mean, cells[0].max_score)
