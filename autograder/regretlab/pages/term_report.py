"""The instructor's page for the whole term."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import write_whole
from regretlab.pages.charts import scatter
from regretlab.pages.templating import render
from regretlab.record.opening import read
from regretlab.record.standing import Standings
from regretlab.record.totals import Totals
from regretlab.term import figures

_BANDS = {"90% or more": 90, "70% to 90%": 70, "under 70%": 0}


def write_term_report(course: Course) -> Path:
    record = read(course)
    totals, people = Totals(record), record.people
    if not (found := {each.assignment: each for each in totals.assignments}):
        raise RegretlabError("No assignment is under way. Import and grade some work first.")
    homework = [found[name] for name in record.assignments if name in found]
    students = [each for each in people.in_order() if each.id not in people.dropped]
    own = {each.id: totals.of(each.id, partial=False) for each in students}
    percents = {id_: total.percent for id_, total in own.items() if total.parts}
    middle = median(percents.values() or [0])
    signs = {
        id_: list(figures.signs([each.of(id_) for each in homework], percents.get(id_), middle))
        for id_ in own
    }

    def standings(name: str) -> Standings:
        return found.get(name) or record.standings(name)

    quizzes = [
        (exam, list(figures.pairs(found[name], list(map(standings, exam.on)))))
        for name, exam in record.exams.items()
        if name in found and exam.on
    ]
    places = {each.assignment: at for at, each in enumerate(homework)}
    for name, exam in record.exams.items():  # a quiz follows its homework
        places[name] = max((places.get(one, len(found)) for one in exam.on), default=len(found))
    columns = sorted(found.values(), key=lambda each: places[each.assignment])
    page = render(
        "term.html",
        record=record,
        figures=figures,
        students=students,
        columns=columns,
        means=[_mean(each, list(own)) for each in columns],
        totals=own,
        notes=totals.notes,
        median=middle if percents else None,
        behind=[(each, signs[each.id]) for each in students if signs[each.id]],
        topics=[topic for each in homework for topic in figures.topics(record, each)],
        quizzes=quizzes,
        scatter=lambda pairs: scatter([(each.homework, each.quiz) for each in pairs]),
        bands=_bands,
    )
    write_whole(path := course.root / "reports" / "the-term.html", page)
    return path


def _mean(standings: Standings, students: list[str]) -> float | None:
    marks = [mark for mark in map(figures.percent, standings.each_of(students)) if mark is not None]
    return fmean(marks) if marks else None


def _bands(pairs: list[figures.Pair]) -> Iterator[tuple[str, int, float]]:
    """By homework mark: how many students, and their mean in the quiz."""
    for label, least in _BANDS.items():
        if marks := [each.quiz for each in pairs if each.homework >= least]:
            yield label, len(marks), fmean(marks)
        pairs = [each for each in pairs if each.homework < least]
