"""The release gate's first check: the masters are put together as the grader expects."""

import re
from collections import Counter
from collections.abc import Iterator

from regretkit.reading.cells import NotANotebook
from regretkit.reading.layout import CHECK_PREFIX, Layout, notebook_layouts
from regretlab.course import Course
from regretlab.history import read_history
from regretlab.record.scheme import Scheme, parse


def structure_problems(course: Course, assignment: str) -> Iterator[str]:
    source, layouts = course.source(assignment), []
    for path in sorted(source.glob("[!.]*/**/[!.]*.ipynb")):
        yield f"{path.relative_to(source)} is in a subfolder, where nbgrader drops it. Move it up."
    for path in sorted(source.glob("[!.]*.ipynb")):
        try:
            layouts.append(Layout.of(path.stem, path.read_bytes()))
        except NotANotebook as error:
            yield f"{path.name} {error}"
            return
        if not all(slot.id for slot in layouts[-1].slots):
            yield f"{path.name} has cells without ids. Open and save it in JupyterLab."
        yield from _cell_problems(layouts[-1])
    named = Counter(s.name for one in layouts for s in one.slots if s.role in ("answer", "written"))
    yield from (f"Cell {name} appears twice. Rename one." for name, n in named.items() if n > 1)
    yield from untyped_answers(course, assignment)
    yield from _scheme_problems(Scheme(course, assignment), layouts)


def _scheme_problems(scheme: Scheme, layouts: list[Layout]) -> Iterator[str]:
    place, sections = f"solutions/marking/{scheme.path.name}", scheme.sections
    if not scheme.is_legible:
        yield f"{place} is not in UTF-8. Save it as that."
        return
    for slot in (slot for layout in layouts for slot in layout.having("written")):
        if slot.name not in sections:
            yield f"Cell {slot.name} has no marking scheme. Add `## {slot.name}` to {place}."
    names = {slot.name for layout in layouts for slot in layout.slots}
    for name in names.intersection(scheme.repeated):
        yield f"{place} has `## {name}` twice, and only the first is read. Join them."
    for name, text in sections.items():
        rubric = parse(text, 1)
        for line in rubric.unread if rubric.items else ():  # prose alone is for a points box
            yield (
                f"In {place}, {name} has a line that is not read as an item: “{line}”. Write it "
                "as `- 2 pt: text`, or reword it if it is a note."
            )


def untyped_answers(course: Course, assignment: str) -> Iterator[str]:
    """A model answer without its type looks like any other text, but its scheme is still there."""
    slots = [slot for one in notebook_layouts(course.source(assignment)) for slot in one.slots]
    present = {label for slot in slots for label in (slot.id, slot.grade_id)}
    typed = {slot.name for slot in slots if slot.role in ("answer", "written")}
    released = read_history(course, assignment).slots
    earlier = {s.name: s.id for s in released if s.role == "written"}
    for name, text in Scheme(course, assignment).sections.items():
        was_deleted = name in earlier and earlier[name] not in present
        rubric = parse(text, 1)
        is_a_question = name in earlier or name in present or rubric.items or rubric.unread
        if is_a_question and name not in typed and not was_deleted:
            yield (
                f"{name} has a marking scheme but no cell of the type Manually graded answer, so "
                "its model answer would be released. Set the type, or delete the scheme's section."
            )


def _cell_problems(layout: Layout) -> Iterator[str]:
    checks = {slot.grade_id: slot for slot in layout.having("check")}
    for slot in layout.having("answer"):
        if checks.pop(CHECK_PREFIX + slot.name, None) is None:
            yield f"Cell {slot.name} has no points. Add a test cell with the id check_{slot.name}."
        if not re.search(rf"^(def|class) {re.escape(slot.name)}\b", slot.source, re.MULTILINE):
            yield f"Cell {slot.name} must define a function or class of that name. Rename one."
        marks = re.findall(r"(BEGIN|END) SOLUTION", slot.source)
        if not marks or marks != ["BEGIN", "END"] * (len(marks) // 2):
            yield f"Cell {slot.name} needs its body between BEGIN SOLUTION and END SOLUTION."
    for name in checks:
        yield f"Cell {name} has points but no answer cell, so no suite can award them. Remove it."
    for slot in layout.slots:
        name = slot.grade_id or slot.id
        if "BEGIN HIDDEN TESTS" in slot.source:
            yield f"Cell {name} has hidden tests, which would never run. Move them to the suite."
        if "BEGIN MARK SCHEME" in slot.source:
            yield f"Cell {name} has a marking scheme. Move it to solutions/marking/."
        if "BEGIN SOLUTION" in slot.source and slot.role not in ("answer", "written"):
            yield f"Cell {name} has a solution but is no answer cell. Change its nbgrader type."
