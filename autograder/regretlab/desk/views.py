"""Questions, rubrics and answers as the page shows them. Only `Html` may be put in as markup."""

from datetime import UTC, datetime
from pathlib import PurePosixPath

from markupsafe import Markup as Html

from regretkit.reading.cells import read_cells
from regretkit.reading.layout import Layout, notebook_layouts
from regretkit.reading.pictures import Answer, Gatherer, files_in
from regretlab import markdown
from regretlab.course import Course
from regretlab.desk import drafts, listings, pieces
from regretlab.desk.classes import Class
from regretlab.desk.drafts import Json
from regretlab.desk.queue import alias
from regretlab.questions.posed import read_questions
from regretlab.record.marks import Mark
from regretlab.record.results import answer_to, pieces_for, result_of
from regretlab.record.tasks import Task
from regretlab.record.versions import Outcome
from regretlab.record.waits import REMEDIES, Reason, Waiting
from regretlab.regions import model_answer
from regretlab.result.record import ExerciseResult
from regretlab.term.log import mark_history

_GONE = Html('<p class="soft">No longer there<bdi class="name">: %s</bdi></p>%s')


def titles(layouts: list[Layout]) -> dict[tuple[str, str], Html]:
    """By (notebook, task), in the order in which they are asked."""
    return {
        (layout.name, task.name): (
            Html("<code>{}</code>").format(task.name)
            if task.is_code
            else markdown.render_line(layout.title(layout.slot_of(task.name)))
        )
        for layout in layouts
        for task in layout.tasks
    }


def question(course: Course, assignment: str, layout: Layout, task: Task) -> Json:
    """What was asked comes from the release, and the model answer from the master."""
    source, release = course.source(assignment), course.release(assignment)
    first = layout.slot_of(task.commented or task.name)
    if task.is_code:
        above = layout.above(first)
        asked = markdown.render(above.source) if above.kind == "markdown" else Html()
    else:
        asked = markdown.questions(layout, release).get(task.name, Html())
    master = source / f"{layout.name}.ipynb"
    cells = read_cells(master.read_bytes()) if master.exists() and first.role != "task" else []
    cells = [cell for cell in cells if cell.grade_id in (first.name, task.name)]
    for cell in cells:  # a marker may see a test cell's hidden tests
        cell.source = cell.source if cell.grade_id != first.name else model_answer(cell.source)
    if task.is_code:
        model = Answer("\n\n".join(cell.source for cell in cells))
    elif posed := read_questions(course, assignment).get(task.name):
        model = Answer(f"{posed.model}\n\n{posed.why}")
    else:
        model = Gatherer(files_in(source)).answer(cells)
    return {"asked": asked, "model": answer(task, model)}


def answer(task: Task, given: Answer) -> Html:
    if not given.text.strip():
        return Html()
    if not task.is_code:
        return markdown.render(given.text, given.pictures)
    if len(given.text) > markdown.LONGEST:
        return markdown.as_typed(given.text, {})
    return listings.listing(given.text)


def work(group: Class, mark: Mark) -> Json:
    """One student's answer, with its mark."""
    record, task, standing = group.record, mark.task, group.works[mark.owner]
    assert standing.outcome
    result = result_of(record.course, standing.outcome) if task.by_machine else None
    marked = result.exercise(task.notebook, task.name) if result else None
    history = mark_history(record, group.name, mark.owner, task)
    then = _as_marked(group, mark)
    told_apart = (Reason.UNMARKED, Reason.REVIEW, Reason.ANSWER_CHANGED, Reason.ELSEWHERE)
    answers = _answers(group, mark, answer_to(record.course, standing.outcome, task), then)
    if marked and marked.typeset:
        answers["answer"] = markdown.render(marked.typeset) + answers["answer"]
    return {
        "student": mark.owner,
        "alias": alias(group.name, mark.owner),
        "who": group.who(mark.owner),
        "secondsLate": standing.late.total_seconds(),
        **answers,
        "changed": bool(mark.earlier),
        "pieces": _pieces(group, mark, then),
        "blanks": _blanks(group, mark),
        "elsewhere": mark.waits_for(Reason.ELSEWHERE),
        "review": mark.found.review,
        "doubts": [w.detail.partition(": ")[2] for w in mark.waits if w.reason not in told_apart],
        "message": _message(task, marked) if marked else Html(),
        "extra": mark.given.extra,
        "draft": drafts.draft(mark),
        "kept": drafts.kept(mark),
        "given": given(mark),
        "history": [
            {"points": line.after, "by": line.by, "at": _moment(line.at), "why": line.why}
            for line in reversed(history)
        ],
    }


def _message(task: Task, marked: ExerciseResult) -> Html:
    return (
        Html("<pre>{}</pre>").format(marked.message)
        if task.is_code
        else markdown.render(marked.told)
    )


def given(mark: Mark) -> Json:
    shown = mark.earlier or mark.given
    by, at = (shown.last.by, _moment(shown.last.at)) if shown.points is not None else ("", None)
    return {"points": shown.points, "auto": mark.found.auto, "by": by, "at": at}


def waiting(each: Waiting) -> Json:
    return {
        "reason": each.reason,
        "heading": each.heading,
        "holds": each.holds,
        "students": each.students,
        "everyone": each.everyone,
        "command": each.command,
        "choices": REMEDIES[each.reason][1],
    }


def _answers(group: Class, mark: Mark, new: Answer, then: Outcome | None) -> Json:
    """Code that has changed since it was marked is one listing. Prose stands beside the old."""
    task, course = mark.task, group.record.course
    if not then:
        return {"answer": answer(task, new), "oldAnswer": None}
    old = answer_to(course, then, task)
    gone = Html().join(
        _GONE % (piece.label, markdown.render(piece.shown.text, piece.shown.pictures))
        for piece in pieces_for(course, then, task)
        if piece.id not in mark.found.loose
    )
    if task.is_code and max(len(old.text), len(new.text)) <= markdown.LONGEST:
        changes = listings.difference(old.text, new.text)
        return {"answer": changes, "oldAnswer": gone or None, "isDifference": True}
    return {"answer": answer(task, new), "oldAnswer": answer(task, old) + gone}


def _as_marked(group: Class, mark: Mark) -> Outcome | None:
    if not mark.earlier:
        return None
    for outcome in group.assignment.shelf(mark.earlier.last.owner).outcomes.values():
        found = outcome.tasks.get(mark.task.key)
        if found and found.answer == mark.earlier.last.answer:
            return outcome
    return None


def _pieces(group: Class, mark: Mark, then: Outcome | None) -> list[Json]:
    """`file` is only the kind of file, as its name can be the student's."""
    course, standing = group.record.course, group.works[mark.owner]
    if not (mark.found.loose and standing.outcome and standing.version):
        return []
    named = titles(notebook_layouts(course.release(group.name)))
    others = [each for each in standing.marks if each.task != mark.task]
    seen = (then.tasks[mark.task.key] if then else mark.found).loose
    return [
        {
            "id": piece.id,
            "isNew": piece.id not in seen,
            "label": piece.label,
            "html": markdown.render(piece.shown.text, piece.shown.pictures),
            "score": piece.score,
            "file": file and (PurePosixPath(file).suffix or "whole"),
            "takenFor": [
                named[each.task.notebook, each.task.name]
                for each in others
                if piece.id in each.given.assigned
            ],
        }
        for piece in pieces_for(course, standing.outcome, mark.task)
        for file in [pieces.file_of(piece, standing.version)]
    ]


def _blanks(group: Class, mark: Mark) -> list[Json]:
    """Their blank questions, whose answers this marker may be reading."""
    others = [] if mark.task.by_machine or mark.found.blank else group.works[mark.owner].marks
    blank = [
        each.task
        for each in others
        if each.found.blank
        and not (each.task.is_code or each.task.is_optional or each.given.points)
    ]
    named = titles(notebook_layouts(group.record.course.release(group.name))) if blank else {}
    return [{"task": task.key, "title": named[task.notebook, task.name]} for task in blank]


def _moment(time: datetime) -> datetime:
    return time.replace(tzinfo=UTC)
