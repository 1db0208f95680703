"""An assignment that stock nbgrader released and graded. Its marks are taken as they are."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from regretkit.reading.cells import Cell, NotANotebook, read_cells
from regretkit.reading.layout import Layout, notebook_layouts
from regretkit.reading.matching import match_cells
from regretlab import stored
from regretlab.built import Withheld, withheld_file
from regretlab.course import TIMESTAMP_FILE
from regretlab.files import digest, tree
from regretlab.intake.folder import Submission
from regretlab.record.facts import Assignment
from regretlab.record.migration.rows import Rows, is_nbgraders
from regretlab.record.versions import BY_NBGRADER
from regretlab.result.answers import SUFFIX, Answers, written_out
from regretlab.result.record import ExerciseResult, Result, WrittenResult
from regretlab.result.store import Graded

_LOCKED = """select c.name, c.source from source_cell c join notebook n on n.id = c.notebook_id
    join assignment a on a.id = n.assignment_id
    where a.name = ? and n.name = ? and c.locked and c.cell_type = 'code'"""


def keep_hidden_tests(assignment: Assignment) -> None:
    """From the gradebook, which has those that were released."""
    facts, name = assignment.facts, assignment.name
    course, gradebook = facts.course, facts.gradebook
    layouts = notebook_layouts(course.release(name)) if is_nbgraders(assignment) else []
    known = {notebook for _, notebook, *_ in gradebook.cells(name)}
    for notebook in known.intersection(layout.name for layout in layouts):
        master = course.source(name) / f"{notebook}.ipynb"
        cells = _cells(master.read_bytes()) if master.exists() else []
        code = [(cell.grade_id, cell.source) for cell in cells if cell.kind == "code"]
        locked = dict(gradebook.sql(_LOCKED, name, notebook))
        withheld = Withheld.of(locked, code, facts.config, name)
        stored.write(withheld_file(course, name, notebook), withheld)


def results(
    assignment: Assignment, work: Submission, rows: Rows | None
) -> Iterator[tuple[Graded, float]]:
    """One, if nbgrader finished grading it. It is as fresh as the course's files."""
    autos = {key: found.auto for key, found in rows.found.items()} if rows else {}
    tests = [task for task in assignment.tasks if task.by_machine]
    if not rows or any(
        autos.get(task.key) is None and task.key not in rows.marks for task in tests
    ):
        return
    course, name, owner = assignment.facts.course, assignment.name, work.student
    graded = tree(course.autograded(owner, name)) or work.files
    files, answered = {}, set[str]()
    is_current = graded.get(TIMESTAMP_FILE, b"").strip() == work.timestamp.encode()
    for layout in notebook_layouts(course.release(name)):
        path = f"{layout.name}.ipynb"
        answers = _answers(layout, graded, path)
        is_current &= _own_text(layout, graded, path) == _own_text(layout, work.files, path)
        files[layout.name + SUFFIX] = written_out(answers.answers)
        files |= {path: graded[path]} if path in graded else {}
        answered |= {f"{layout.name}/{task}" for task, cells in answers.cells.items() if cells}
    result = Result(owner, name, "graded", 0.0, sum(task.points for task in tests), [], [])
    for task in assignment.tasks:
        auto = autos.get(task.key)
        if task.by_machine:
            message = f"{task.name}: nbgrader gave {auto or 0:g} of {task.points:g}."
            tried = bool(auto) or task.key in answered
            marked = ExerciseResult(
                task.name, auto or 0.0, task.points, message, task.notebook, tried
            )
            result.exercises.append(marked)
        else:
            result.written.append(WrittenResult(task.name, task.notebook, "seen" * (auto != 0)))
    result.score = round(sum(each.score or 0 for each in result.exercises), 6)
    result.timestamp = graded.get(TIMESTAMP_FILE, b"").decode(errors="replace").strip()
    is_current = is_current and bool(work.files)
    result.submission_hash = work.hash if is_current else digest([*graded.items(), ("", b"then")])
    result.suite_hash, result.confinement = BY_NBGRADER, "none"
    yield Graded(result, files), math.inf


def _answers(layout: Layout, files: dict[str, bytes], path: str) -> Answers:
    matched = match_cells(layout, _cells(files.get(path, b"")))
    return Answers(layout, matched, files, PurePosixPath(path))


def _own_text(layout: Layout, files: dict[str, bytes], path: str) -> dict[str, str]:
    """Work may have been replaced since it was graded, with no change of its time."""
    theirs = {slot.grade_id for slot in layout.slots if slot.role in ("work", "written")}
    return {c.grade_id: c.source for c in _cells(files.get(path, b"")) if c.grade_id in theirs}


def _cells(notebook: bytes) -> list[Cell]:
    with suppress(NotANotebook):
        return read_cells(notebook)
    return []
