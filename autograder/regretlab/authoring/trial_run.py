"""The release gate's last check: in the real grader, the masters earn all and the stubs nothing."""

import ast
from pathlib import Path

from regretkit.reading.magics import parse
from regretlab.files import tree
from regretlab.grading.grader import Grader
from regretlab.intake.folder import Submission
from regretlab.result.record import Result
from regretlab.suite import catalogue


def trial_problems(grader: Grader) -> list[str]:
    setup = grader.setup
    master = _grade(grader, setup.course.source(setup.assignment))
    stubs = _grade(grader, setup.handout)
    problems = [result.notes[0] for result in (master, stubs) if result.status != "graded"]
    problems += _signature_problems(grader)
    for exercise in master.exercises:
        if not all(test.passed for test in exercise.tests):
            message = " ".join(exercise.message.split())
            problems += [f"The master's cell {exercise.name} does not earn full marks. {message}"]
    for exercise in stubs.exercises:
        if any(test.passed for test in exercise.tests):
            problems += [
                f"The stub in cell {exercise.name} passes a test. Move work into its solution."
            ]
    return problems


def _grade(grader: Grader, folder: Path) -> Result:
    notebooks = {name: content for name, content in tree(folder).items() if name.endswith(".ipynb")}
    return grader.grade(Submission("gate", notebooks)).result


def _signature_problems(grader: Grader) -> list[str]:
    stubs = [parse(slot.source) for layout in grader.layouts for slot in layout.having("answer")]
    return [
        f"Cell {node.name} must take ({', '.join(catalogue.parameters(node.name))}), as its "
        "reference does. Make the two agree."
        for stub in filter(None, stubs)
        for node in stub.body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name in grader.points
        if _parameters(node) not in (None, catalogue.parameters(node.name))
    ]


def _parameters(node: ast.FunctionDef | ast.ClassDef) -> list[str] | None:
    """None for a class whose constructor is inherited or generated."""
    if isinstance(node, ast.FunctionDef):
        return [argument.arg for argument in [*node.args.args, *node.args.kwonlyargs]]
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
            return (_parameters(method) or [])[1:]
    return None
