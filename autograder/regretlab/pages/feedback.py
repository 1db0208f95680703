"""Each student's feedback page, where nbgrader's release_feedback looks for it."""

import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from regretkit.reading.layout import CHECK_PREFIX, Layout, notebook_layouts
from regretkit.reading.pictures import Answer
from regretlab import markdown
from regretlab.classroom.manual import Entry, Markbook
from regretlab.classroom.marks import CellMark, Marks
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.errors import RegretlabError
from regretlab.files import write_whole
from regretlab.pages.charts import lines
from regretlab.pages.templating import render
from regretlab.result.answers import load_answers
from regretlab.result.record import ExerciseResult, Result
from regretlab.term.standing import Standing, Standings, open_term

_MAX_NAME = 200  # bytes, which leaves a file name room for its suffixes


@dataclass
class _Task:
    """An exercise, which has a `result`, or a question. nbgrader's tasks have no `answer`."""

    anchor: str
    title: str
    mark: CellMark
    answer: Answer | None
    comment: str
    rubric: Entry | None
    review: list[str]
    result: ExerciseResult | None
    asked: Markup | None

    @property
    def waits(self) -> bool:
        return bool(self.review) or (self.mark.pending and not self.mark.by_hand)

    @property
    def blank(self) -> bool:
        return not (self.result.attempted if self.result else self.answer and self.answer.text)

    @property
    def lost(self) -> float:
        return 0.0 if self.waits else max(round(self.mark.max_score - self.mark.score, 6), 0.0)


def write_feedback(
    course: Course,
    assignment: str,
    students: list[str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    partial: bool = False,
) -> list[Path]:
    """Write a page for each notebook of everyone with a result, or of `students` alone.

    Whoever has an open review gets none, unless `partial`.
    """
    with course.locked():
        with open_term(course) as term:
            found = term.standings(assignment)
            pages = _Pages(course, assignment, Markbook(course, term.gradebook, assignment))
        chosen = [each for each in _chosen(found, students) if partial or not each.review]
        written: list[Path] = []
        for done, standing in enumerate(chosen, start=1):
            written += _save(course, assignment, standing, pages.of(standing))
            progress(done, len(chosen))
        return written


def _chosen(found: Standings, students: list[str] | None) -> list[Standing]:
    def has_result(standing: Standing) -> bool:
        result = None if standing.changed else standing.result
        return bool(result and (standing.marks or result.status != "graded"))

    if students is None:
        return list(filter(has_result, found.students.values()))
    if missing := [student for student in students if not has_result(found.of(student))]:
        raise RegretlabError(
            f"{missing[0]!r} has no result for {found.assignment}. "
            f"Run `regretlab grade {found.assignment}`."
        )
    return [found.of(student) for student in students]


class _Pages:
    """Holds what the whole class's pages share."""

    def __init__(self, course: Course, assignment: str, markbook: Markbook) -> None:
        self._course, self._assignment, self._rubrics = course, assignment, markbook.applied()
        release = course.release(assignment)
        self._layouts = notebook_layouts(release)
        self._asked = {one.name: markdown.questions(one, release) for one in self._layouts}

    def of(self, standing: Standing) -> dict[str, str]:
        return {layout.name: self._page(layout, standing) for layout in self._layouts}

    def _page(self, layout: Layout, standing: Standing) -> str:
        result, marks = standing.result, standing.marks
        assert result
        heading = {"student": standing.who, "notebook": layout.name}
        if not marks:
            # The grader's own fault may quote the suite, so it never reaches the template.
            reasons = [] if result.status == "error" else result.notes
            earlier = bool(result.superseded)
            return render("ungraded.html", **heading, reasons=reasons, earlier=earlier)
        tasks, penalty = self._tasks(layout, standing, result, marks), marks.penalties[layout.name]
        return render(
            "feedback.html",
            **heading,
            assignment=self._assignment,
            standing=standing,
            marks=marks,
            tasks=tasks,
            score=max(0.0, sum(task.mark.score for task in tasks) - penalty),
            max_score=sum(task.mark.max_score for task in tasks),
            penalty=penalty,
            notes=result.notes,
            lines=lines,
        )

    def _tasks(
        self, layout: Layout, standing: Standing, result: Result, marks: Marks
    ) -> list[_Task]:
        notebook, owner = layout.name, standing.owner
        answers = load_answers(self._course, owner, self._assignment, notebook)
        exercises = {each.name: each for each in result.exercises if each.notebook == notebook}
        cells = [
            (f"exercise-{number}", name, f"`{name}`", CHECK_PREFIX + name)
            for number, name in enumerate(exercises, start=1)
        ]
        questions = [q for q in question_titles(layout).items() if (notebook, q[0]) in marks.cells]
        cells += [
            (f"question-{number}", name, title, name)
            for number, (name, title) in enumerate(questions, start=1)
        ]
        return [
            _Task(
                anchor,
                title,
                marks.cells[notebook, cell],
                answers.get(name),
                marks.comments.get((notebook, name), ""),
                self._rubrics.get((owner, notebook, name)),
                [each.reason for each in standing.review if each.exercise == name],
                exercises.get(name),
                self._asked[notebook].get(name),
            )
            for anchor, name, title, cell in cells
            if (notebook, cell) in marks.cells
        ]


def question_titles(layout: Layout) -> dict[str, str]:
    """Titles by cell id, for every cell that a person could mark, such as nbgrader's tasks."""
    return {
        slot.grade_id: layout.title(slot)
        for slot in layout.slots
        if slot.grade_id and slot.role in ("written", "provided")
    }


def _save(course: Course, assignment: str, standing: Standing, pages: dict[str, str]) -> list[Path]:
    # The exchange files a page under its submission's secret, so a partner can't use the owner's.
    sender = standing.student if standing.owner in standing.partners else standing.owner
    graded = course.autograded(sender, assignment)
    folder = course.feedback(standing.student, assignment)
    paths = [folder / f"{name}.html" for name in pages]
    pages = pages | _under_their_own_names(course.submitted(sender, assignment), pages)
    # release_feedback delivers every page here, so none may be left from another submission.
    for old in folder.glob("*.html"):
        if old.stem not in pages and old.is_file():
            old.unlink()
    for name, page in pages.items():
        write_whole(folder / f"{name}.html", page)
        (folder / f"{name}.html").chmod(0o644)  # release_feedback copies the mode to the exchange
    for name, otherwise in ((TIMESTAMP_FILE, ""), (SECRET_FILE, secrets.token_hex(32))):
        path = graded / name
        write_whole(folder / name, path.read_bytes() if path.exists() else otherwise)
    return paths


def _under_their_own_names(submitted: Path, pages: dict[str, str]) -> dict[str, str]:
    """fetch_feedback asks for a page by the name that the student gave the notebook."""
    theirs = {path.stem for path in submitted.glob("[!.]*.ipynb")}
    unused = sorted(name for name in theirs - pages.keys() if len(os.fsencode(name)) <= _MAX_NAME)
    unclaimed = sorted(pages.keys() - theirs)
    return {name: pages[released] for name, released in zip(unused, unclaimed, strict=False)}
