"""An exercise that is written in the master alone, as the two modules that any other has."""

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

_HEADER = "# `regretlab build` writes this from {}.ipynb. Edit that.\n"


def write_modules(course: Course, assignment: str, master: Layout) -> None:
    """The reference is the master's answer, with what it and its tests need of the notebook."""
    cells = [Cell(n, s.kind, s.source, s.id, s.grade_id) for n, s in enumerate(master.slots, 1)]
    whole = program(master, match_cells(master, cells))
    # Its set-up becomes ordinary steps, so that what nothing needs is left out.
    code = Program(steps=[step for step in whole.steps if not _is_a_test(step)])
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


def _is_a_test(step: Step) -> bool:
    return step.statement.spare and any(name.startswith("test_") for name in step.statement.defines)
