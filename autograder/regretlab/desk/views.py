"""Questions, rubrics and answers as the page shows them. Only `Html` may be put in as markup."""

from typing import Any

from markupsafe import Markup as Html
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from regretkit.reading.cells import read_cells
from regretkit.reading.layout import Layout
from regretkit.reading.pictures import Answer, Gatherer, files_in
from regretlab import markdown
from regretlab.classroom.manual import Entry, Mark, Task
from regretlab.course import Course
from regretlab.desk.rubric import Rubric
from regretlab.pages.templating import number
from regretlab.term.worked import SOLUTION_DELIMITER

Json = dict[str, Any]


def titles(layouts: list[Layout]) -> dict[tuple[str, str], Html]:
    """By (notebook, task), in the order in which they are asked."""
    return {
        (layout.name, slot.name or slot.grade_id): (
            Html("<code>{}</code>").format(slot.name)
            if slot.role == "answer"
            else markdown.render_line(layout.title(slot) if slot.name else slot.grade_id)
        )
        for layout in layouts
        for slot in layout.slots
        if slot.grade_id and slot.role != "check"
    }


def question(course: Course, assignment: str, layout: Layout, task: Task) -> Json:
    """What was asked comes from the release, and the model answer from the master."""
    source, release = course.source(assignment), course.release(assignment)
    place = next(n for n, slot in enumerate(layout.slots) if slot.grade_id == task.name)
    slot, above = layout.slots[place], layout.slots[max(place - 1, 0)]
    if slot.role == "written":
        asked = markdown.questions(layout, release).get(task.name, Html())
    else:
        text = above if task.is_exercise else slot
        asked = markdown.render(text.source) if text.kind == "markdown" else Html()
    master = source / f"{layout.name}.ipynb"
    cells = read_cells(master.read_bytes()) if master.exists() and slot.name else []
    cells = [cell for cell in cells if cell.grade_id == task.name]
    for cell in cells:
        cell.source = SOLUTION_DELIMITER.sub("", cell.source)
    if task.is_exercise:
        model = Answer("".join(cell.source for cell in cells))
    else:
        model = Gatherer(files_in(source)).answer(cells)
    return {"asked": asked, "model": answer(task, model)}


def answer(task: Task, given: Answer) -> Html:
    if not given.text.strip():
        return Html()
    if not task.is_exercise:
        return markdown.render(given.text, given.pictures)
    if len(given.text) > markdown.LONGEST:
        return markdown.as_typed(given.text, {})
    lexer = PythonLexer(stripnl=False)  # lines keep the numbers that the grader's message uses
    return Html(highlight(given.text, lexer, HtmlFormatter(cssclass="code", linespans="line")))


def rubric(shown: Rubric) -> Json:
    """`full` and `none` are the drafts for all of the marks and for none of them."""
    whole = shown.whole
    short = round(shown.most - shown.total(whole), 6)
    adds_up = not whole or abs(shown.sum(whole) - shown.most) < 0.01
    return {
        "version": shown.version,
        "source": shown.source,
        "items": [
            {"html": markdown.render_line(item.text), "points": item.points, "parent": item.parent}
            for item in shown.items
        ],
        "notes": markdown.render(shown.notes),
        "warning": ""
        if adds_up
        else f"The items add up to {number(shown.sum(whole))}, not {number(shown.most)}.",
        "full": {"items": whole, "adjustment": short if short or not whole else None},
        "none": {"items": [], "adjustment": -shown.total([])},
    }


def draft(mark: Mark, current: Rubric) -> Json:
    """A `loose` mark was given without the rubric, so choosing an item replaces it."""
    items, adjustment = [], None
    if mark.entry and mark.entry.items:
        items, adjustment = current.chosen(mark.entry), mark.entry.adjustment or None
    if mark.points is not None and not items:
        adjustment = round(mark.points - current.total([]), 6)
    loose = not items and not (mark.entry and mark.entry.offered and mark.points)
    return {"items": items, "adjustment": adjustment, "comment": mark.comment, "loose": loose}


def given(mark: Mark) -> Json:
    entry = mark.entry
    by = entry.by if entry else "the formgrader" if mark.by_hand else ""
    return {"points": mark.points, "auto": mark.auto, "by": by, "at": entry and entry.given}


def history(entries: list[Entry]) -> list[Json]:
    return [{"points": e.points, "by": e.by, "at": e.at, "why": e.why} for e in reversed(entries)]
