"""The term in figures, from final marks: topics, who is behind, and homework beside quizzes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from regretkit.reading.layout import Layout, notebook_layouts
from regretlab.plurals import counted
from regretlab.record.standing import Record, Standing, Standings
from regretlab.record.waits import Status

GAP = 20  # percentage points
_RECENT = 2  # assignments
_SECTION = re.compile(r"^## +(?:[0-9]+\.? +)?(.+)", re.MULTILINE)


@dataclass
class Topic:
    assignment: str
    title: str
    percents: list[float]  # one for each student


@dataclass
class Pair:
    homework: float
    quiz: float


def percent(standing: Standing) -> float | None:
    score = standing.score()
    return 100 * score / standing.out_of if score is not None and standing.out_of else None


def is_missing(standing: Standing) -> bool:
    return standing.status is Status.ABSENT and standing.is_overdue


def topics(record: Record, standings: Standings) -> Iterator[Topic]:
    """A topic is a section of a notebook. Lateness plays no part, nor does work that is missing."""
    name, everyone = standings.assignment, standings.students.values()
    sections = dict(
        p for one in notebook_layouts(record.course.release(name)) for p in _sections(one)
    )
    percents: dict[str, list[float]] = defaultdict(list)
    for standing in (s for s in everyone if s.score(partial=True) is not None and not s.dropped):
        final = defaultdict(list)
        for mark in (each for each in standing.marks if each.task.points and not each.waits):
            final[sections.get(mark.task.key, name)].append(mark)
        for title, marks in final.items():
            percents[title].append(
                100 * sum(m.score for m in marks) / sum(m.task.points for m in marks)
            )
    return (Topic(name, title, own) for title, own in percents.items())


def _sections(layout: Layout) -> Iterator[tuple[str, str]]:
    """Each task's key, with the last `##` heading above it."""
    title = layout.name
    for slot in layout.slots:
        if slot.kind == "markdown" and slot.role != "written":
            title = [title, *_SECTION.findall(slot.source)][-1]
        yield f"{layout.name}/{slot.name}", title


def signs(homework: list[Standing], total: float | None, median: float) -> Iterator[str]:
    """The figures by which a student is behind. `homework` is in the order of its due dates."""
    due = [each for each in homework if each.is_overdue and not each.excused]
    missing = [each.assignment for each in due if is_missing(each)]
    if len(missing) > 1 or (due and is_missing(due[-1])):
        yield f"Nothing is in for {', '.join(missing)}."
    if total is not None and total <= median - GAP:
        yield f"Their total is {total:.0f}%, and the median is {median:.0f}%."
    marks = [mark for mark in map(percent, homework) if mark is not None]
    if len(marks) >= 2 * _RECENT:
        then, now = fmean(marks[:-_RECENT]), fmean(marks[-_RECENT:])
        if now <= then - GAP:
            last = counted(_RECENT, "assignment")
            yield f"Their last {last} average {now:.0f}%, and the earlier ones {then:.0f}%."


def pairs(quiz: Standings, homework: list[Standings]) -> Iterator[Pair]:
    """For those with a final mark in all of them. Homework is taken before any late penalty."""
    for student, standing in quiz.students.items():
        own, mark = [each.of(student) for each in homework], percent(standing)
        if mark is not None and own and all(percent(each) is not None for each in own):
            yield Pair(fmean(100 * each.earned / each.out_of for each in own), mark)
