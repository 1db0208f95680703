"""An exercise that is written in the master alone, as the two modules that any other has."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.magics import as_python
from regretkit.reading.matching import match_cells
from regretkit.reading.program import Program, Step, program
from regretkit.reading.statements import statements
from regretlab.built import reference_file
from regretlab.course import Course
from regretlab.files import write_whole
from regretlab.regions import HIDDEN_TESTS, inside

_TABLE = re.compile(r"(?:\w+\.)*(?:hidden|public)\b")
_HEADER = "# `regretlab build` writes this from {}.ipynb. Edit that.\n"


def write_modules(course: Course, assignment: str, master: Layout) -> None:
    """The reference is the master's answer, with what it and its tests need of the notebook."""
    cells = [Cell(n, s.kind, s.source, s.id, s.grade_id) for n, s in enumerate(master.slots, 1)]
    whole = program(master, match_cells(master, cells))
    # Its set-up becomes ordinary steps, so that what nothing needs is left out.
    code = Program(steps=[step for step in whole.steps if not _is_left_out(step)])
    for check in master.having("check"):
        if not (tests := as_python(inside(HIDDEN_TESTS, check.source))).strip():
            continue
        own = statements(tests)
        used = {name for each in own for name in each.reads}
        used -= {name for each in own for name in each.binds}
        needed = sorted(code.needed_for({check.name, *used}))
        reference = reference_file(course, assignment, check.name)
        header = _HEADER.format(master.name)
        text = "\n".join(code.steps[at].statement.code for at in needed)
        write_whole(reference, f"{header}{text}\n")
        names = {name for at in needed for name in code.steps[at].statement.binds} & used
        imports = [f"from {reference.stem} import {name}\n" for name in ["*", *sorted(names)]]
        write_whole(
            reference.with_name(f"test_{check.name}.py"), f"{header}{''.join(imports)}{tests}"
        )


def _is_left_out(step: Step) -> bool:
    """A test, or a magic such as `%%writefile`."""
    statement = step.statement
    is_a_test = statement.spare and any(name.startswith("test_") for name in statement.defines)
    return is_a_test or statement.code.startswith("get_ipython()")


def slips_in(tests: str) -> Iterator[str]:
    """Those that pytest would pass over in silence, or report in its own terms."""
    try:
        module = ast.parse(as_python(tests))
    except SyntaxError as error:
        yield f"`{(error.text or '').strip()}` is not Python: {error.msg}."
        return
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    for name, count in Counter(node.name for node in functions).items():
        if count > 1:
            yield f"{name} is defined twice, and only the last would run. Rename one."
    for node in functions:
        is_table = any(_TABLE.match(ast.unparse(each)) for each in node.decorator_list)
        if is_table and not node.name.startswith("test"):
            yield f"{node.name} would never run. Start its name with test_."
        elif node.name.startswith("test") and is_table != _gives_cases(node, is_table):
            yield f"{node.name} needs both @hidden or @public, and a `yield` for each case."


def _gives_cases(test: ast.FunctionDef, may_return: bool) -> bool:
    own = [node for node in test.body if not isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    giving = (ast.Yield, ast.YieldFrom, *[ast.Return] * may_return)
    return any(isinstance(part, giving) for node in own for part in ast.walk(node))
