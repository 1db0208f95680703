"""A student's code, chosen as grading chooses it. Nothing here runs it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from regretkit.intake.archives import with_zips_opened
from regretkit.intake.folder import Refused
from regretkit.intake.notebooks import find_notebooks
from regretkit.intake.renamed import with_names_restored
from regretkit.reading.copies import Unreadable
from regretkit.reading.layout import Layout, notebook_layouts
from regretkit.reading.magics import as_python, parse
from regretkit.reading.program import Program, program
from regretkit.reading.statements import statements
from regretlab.course import Course
from regretlab.history import earlier_cells
from regretlab.record.versions import Version, submission


@dataclass
class Code:
    """`programs` is by notebook, and `modules` holds the student's own .py files by path."""

    programs: dict[str, Program] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)

    def behind(self, notebook: str, exercise: str) -> str:
        """The answer and every statement that it needs, without the released set-up."""
        if not (found := self.programs.get(notebook)):
            return ""
        (selection,) = found.first_tries([exercise])
        return "\n\n".join(found.steps[at].statement.code.strip() for at in sorted(selection.steps))


class CodeReader:
    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._limits = course, course.limits
        release = course.release(assignment)
        self._layouts = notebook_layouts(release)
        self._earlier = earlier_cells(course, assignment, self._layouts)
        self._ours = {path.name for path in release.iterdir()}

    def read(self, version: Version) -> Code:
        """Empty if the submission cannot be read."""
        try:
            files = submission(self._course, version).files
            files = with_names_restored(with_zips_opened(files, self._limits, []), [])
            found = find_notebooks(files, self._layouts, self._limits, [], self._earlier)
        except (Refused, Unreadable):
            return Code()
        return Code(
            {e.name: program(e, found[e.name].matched) for e in self._layouts if e.name in found},
            {
                name: content.decode("utf-8-sig", "replace")
                for name, content in files.items()
                if name.endswith(".py") and self._ours.isdisjoint(PurePosixPath(name).parts)
            },
        )

    def own_files(self, version: Version) -> dict[str, str]:
        """Python files without what was released, in one flat folder, as MOSS needs them."""
        code = self.read(version)
        files = {name.replace("/", "_")[-200:]: text for name, text in code.modules.items()}
        for layout in self._layouts:
            if found := code.programs.get(layout.name):
                written = _written(found, *self._released[layout.name])
                files[f"{layout.name}_notebook.py"] = "\n\n\n".join(written)
        return {name: text.rstrip() + "\n" for name, text in files.items() if text.strip()}

    @cached_property
    def _released(self) -> dict[str, tuple[set[str], set[str]]]:
        return {layout.name: _released_code(layout) for layout in self._layouts}


def _released_code(layout: Layout) -> tuple[set[str], set[str]]:
    """Its statements, and its docstrings."""
    cells = [as_python(slot.source) for slot in layout.slots if slot.kind == "code"]
    code = {each.code.strip() for cell in cells for each in statements(cell)}
    return code, {text for each in code for text, _ in _docstrings(each)}


def _written(found: Program, released: set[str], docstrings: set[str]) -> Iterator[str]:
    for code in (step.statement.code.strip() for step in found.steps):
        if code in released:
            continue
        ours = {n for text, lines in _docstrings(code) if text in docstrings for n in lines}
        lines = [line for n, line in enumerate(code.split("\n"), start=1) if n not in ours]
        # JPlag drops a whole submission for one syntax error.
        prefix = "" if parse("\n".join(lines)) else "# "
        yield "\n".join(prefix + line for line in lines)


def _docstrings(code: str) -> Iterator[tuple[str, range]]:
    """Each with its line numbers."""
    for node in ast.walk(parse(code) or ast.Pass()):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and (text := ast.get_docstring(node)):
            first = node.body[0]
            yield text, range(first.lineno, (first.end_lineno or first.lineno) + 1)
