"""The release gate's first check: the masters are put together as the grader expects."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from regretkit.reading.cells import NotANotebook
from regretkit.reading.layout import Layout, Slot, notebook_layouts
from regretkit.reading.magics import as_python
from regretkit.reading.magics import parse as parse_code
from regretkit.reading.statements import WORD, statements
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.grading.kinds import kinds_for
from regretlab.history import read_history
from regretlab.plurals import counted
from regretlab.record.rubric import ROUNDING
from regretlab.record.scheme import Scheme, parse
from regretlab.regions import HIDDEN_TESTS, KEY, MARK_SCHEME, without

_READY = re.compile(r"^if ready\(([\w, ]*)\)", re.MULTILINE)
_OPENS_A_KEY = re.compile(rf"^\W*BEGIN {KEY}\W*$", re.MULTILINE | re.IGNORECASE)
_AS_CODE = re.compile(r"`(\w+)[`(]")


def structure_problems(course: Course, assignment: str) -> Iterator[str]:
    """A notebook that does not use the kit is held to nothing that nbgrader would allow."""
    source, layouts = course.source(assignment), []
    for path in sorted(source.glob("[!.]*.ipynb")):
        try:
            layouts.append(layout := Layout.of(path.stem, path.read_bytes()))
        except NotANotebook as error:
            yield f"{path.name} {error}"
            return
        if layout.is_all_kit and not all(slot.id for slot in layout.slots):
            yield f"{path.name} has cells without ids. Open and save it in JupyterLab."
        try:
            kinds = kinds_for(layout).values()
        except RegretlabError as error:
            yield str(error)
            return
        for kind in kinds:
            yield from kind.problems(course, assignment, layout)
        yield from _misplaced_secrets(layout) if layout.uses_kit else ()
    with_kit = [layout for layout in layouts if layout.uses_kit]
    for path in sorted(source.glob("[!.]*/**/[!.]*.ipynb")) if with_kit else ():
        if ".ipynb_checkpoints" not in path.parts:
            inner = path.relative_to(source)
            yield f"{inner} is in a subfolder, where nbgrader drops it. Move it up."
    named = Counter(
        s.name for one in with_kit for s in one.slots if s.role in ("answer", "written")
    )
    yield from (f"Cell {name} appears twice. Rename one." for name, n in named.items() if n > 1)
    yield from untyped_answers(course, assignment)
    yield from _scheme_problems(Scheme(course, assignment), layouts)
    for slot, name in _left_behind(course, assignment, layouts):
        if slot.kind == "code" and name in _names_in(slot):
            yield f"{_called(slot)} needs {name}, which no cell defines now. Mend or remove it."


def structure_remarks(course: Course, assignment: str) -> Iterator[str]:
    """What may be meant, but is worth a look."""
    layouts, scheme = notebook_layouts(course.source(assignment)), Scheme(course, assignment)
    for task in (task for layout in layouts for task in layout.tasks if task.points):
        rubric = scheme.rubric(task)
        if rubric.whole and abs((total := rubric.sum(rubric.whole)) - task.points) > ROUNDING:
            worth = counted(task.points, "point")
            yield f"{task.name} is worth {worth}, but its rubric adds up to {total:g}."
    for slot, name in _left_behind(course, assignment, layouts):
        yield f"{_called(slot)} still mentions {name}, which is no longer an exercise."


def _left_behind(
    course: Course, assignment: str, layouts: list[Layout]
) -> Iterator[tuple[Slot, str]]:
    """Each cell that names an exercise which has been dropped, with that name."""
    slots = [slot for layout in layouts if layout.uses_kit for slot in layout.slots]
    code = [as_python(slot.source) for slot in slots if slot.kind == "code"]
    suite = (course.suites / assignment).glob("test_*.py")
    gone = {s.name for s in read_history(course, assignment).slots if s.role == "answer"}
    gone |= {path.stem.removeprefix("test_") for path in suite}
    gone |= {name for text in code for call in _READY.findall(text) for name in WORD.findall(call)}
    gone -= {name for text in code for each in statements(text) for name in each.binds}
    gone -= {slot.name for slot in slots}
    for slot in slots:
        words = WORD.findall(slot.source) if slot.kind == "code" else _AS_CODE.findall(slot.source)
        yield from ((slot, name) for name in sorted(gone.intersection(words)))


def _names_in(slot: Slot) -> set[str]:
    """Those that it uses, and does not bind for itself."""
    nodes = list(ast.walk(parse_code(as_python(slot.source)) or ast.Pass()))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - own


def _called(slot: Slot) -> str:
    opening = slot.source.strip().partition("\n")[0][:60]
    return f"Cell {slot.grade_id}" if slot.grade_id else f"The cell that starts “{opening}”"


def _scheme_problems(scheme: Scheme, layouts: list[Layout]) -> Iterator[str]:
    place, sections = f"solutions/marking/{scheme.path.name}", scheme.sections
    if not scheme.is_legible:
        yield f"{place} is not in UTF-8. Save it as that."
        return
    for name in scheme.in_both_places:
        yield f"{name} has a marking scheme in the master and another in {place}. Keep one."
    names = {slot.name for layout in layouts for slot in layout.slots}
    for name in names.intersection(scheme.repeated):
        yield f"{place} has `## {name}` twice, and only the first is read. Join them."
    theirs = {slot.name for layout in layouts if not layout.uses_kit for slot in layout.slots}
    for name, text in sections.items():
        rubric = parse("" if name in theirs else text, 1)
        for line in rubric.unread if rubric.items else ():  # prose alone is for a points box
            yield (
                f"The marking scheme of {name} has a line that is not read as an item: "
                f"“{line}”. Write it as `- 2 pt: text`, or reword it if it is a note."
            )


def untyped_answers(course: Course, assignment: str) -> Iterator[str]:
    """A model answer without its type looks like any other text, but its scheme is still there."""
    slots = [slot for one in notebook_layouts(course.source(assignment)) for slot in one.slots]
    for slot in slots:
        if _OPENS_A_KEY.search(slot.source) and not slot.marked_as:
            yield (
                f"{_called(slot)} has a key. Give it the type Manually graded answer, and one of "
                "the tags kind:number, kind:formula, kind:choice, kind:order and kind:proof."
            )
    present = {label for slot in slots for label in (slot.id, slot.grade_id)}
    typed = {slot.name for slot in slots if slot.role in ("answer", "written", "task", "test")}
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


def _misplaced_secrets(layout: Layout) -> Iterator[str]:
    for slot in layout.slots:
        name = slot.grade_id or slot.id
        if "BEGIN HIDDEN TESTS" in slot.source and slot.role not in ("check", "test"):
            yield f"Cell {name} has hidden tests, which would never run. Move them to a check cell."
        if "BEGIN MARK SCHEME" in slot.source and slot.role not in ("written", "task"):
            yield f"Cell {name} has a marking scheme but is no written answer. Change its type."
        if "BEGIN SOLUTION" in slot.source and slot.role not in ("answer", "work", "written"):
            yield f"Cell {name} has a solution but is no answer cell. Change its nbgrader type."
        for region in (HIDDEN_TESTS, MARK_SCHEME):
            if region in without(region, slot.source):
                yield f"Cell {name} needs a line BEGIN {region} and a line END {region}, in pairs."
