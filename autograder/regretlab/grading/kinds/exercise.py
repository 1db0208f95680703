"""An exercise: a function, class or variable, which a hidden suite marks."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from regretkit.reading.layout import CASES_FILE, CHECK_PREFIX, Layout
from regretkit.reading.magics import as_python, parse
from regretkit.reading.program import program
from regretkit.reading.statements import statements
from regretlab.course import Course
from regretlab.errors import GraderError
from regretlab.grading.bench import Job, Notebook
from regretlab.grading.kinds import BaseKind
from regretlab.regions import HIDDEN_TESTS, inside, without
from regretlab.result.record import ExerciseResult, Result
from regretlab.suite import catalogue
from regretlab.suite.attempt import rehearse
from regretlab.suite.from_master import slips_in, write_modules
from regretlab.suite.host import tests_problem
from regretlab.suite.marking import Credit, Marker
from regretlab.suite.public_cases import public_cases

_HEADROOM = 4  # a right answer may be this many times slower than the master


class Kind(BaseKind):
    @classmethod
    def problems(cls, course: Course, assignment: str, master: Layout) -> Iterator[str]:
        checks = {slot.grade_id: slot for slot in master.having("check")}
        for slot in master.having("answer"):
            name, check = slot.name, checks.pop(CHECK_PREFIX + slot.name, None)
            defined = [n for each in statements(as_python(slot.source)) for n in sorted(each.binds)]
            if name not in defined:
                own = defined[-1] if defined else "NAME"
                yield (
                    f"Cell {name} must define something of that name. If it is for {own}, give it "
                    f"the id {own}, and its check cell the id check_{own}."
                )
                continue
            if check is None:
                yield f"Cell {name} has no points. Add a test cell with the id check_{name}."
            marks = re.findall(r"(BEGIN|END) SOLUTION", slot.source)
            if not marks or marks != ["BEGIN", "END"] * (len(marks) // 2):
                yield f"Cell {name} needs its body between BEGIN SOLUTION and END SOLUTION."
            if check and (tests := inside(HIDDEN_TESTS, check.source)):
                yield from (f"In cell {check.grade_id}, {each}" for each in slips_in(tests))
            else:
                yield from _missing_files(course, assignment, name)
        for name in checks:
            yield f"Cell {name} has points but no answer cell. Mend its id, or remove it."

    @staticmethod
    def keep_back(course: Course, assignment: str, master: Layout, cells: Any, config: Any) -> None:
        write_modules(course, assignment, master)
        for slot, cell in zip(master.slots, cells, strict=True):
            if slot.role == "check":
                cell.source = without(HIDDEN_TESTS, cell.source)

    def public(self) -> dict[str, bytes]:
        bench = self.bench
        answers = (slot.source for layout in bench.layouts for slot in layout.having("answer"))
        secret = {name for code in answers for each in statements(code) for name in each.defines}
        return {
            CASES_FILE: public_cases(bench.suite, bench.hints, [*bench.points], secret).encode()
        }

    def prepare(self) -> None:
        self.marker  # noqa: B018

    @cached_property
    def marker(self) -> Marker:
        bench, problems = self.bench, []
        for name in bench.points:
            try:
                rehearse(bench.suite, name)
            except GraderError as error:
                problems.append(str(error))
        if problems:
            raise GraderError("\n  ".join(problems))
        credit = bench.setup.course.settings("credit", Credit)
        return Marker(bench.suite, bench.sandbox, bench.runner, bench.hints, credit)

    def mark(self, notebook: Notebook, job: Job) -> None:
        layout, matched, result = notebook.work.layout, notebook.work.matched, job.result
        if matched:
            notebook.code = code = program(layout, matched)
            marked = self.marker.mark(
                layout, code, notebook.beside, job.allowances, job.public_only, job.passes
            )
            notebook.marks = marked.exercises
            result.notes += code.notes + marked.notes
            result.review += marked.review
        else:
            notebook.marks = [
                ExerciseResult.not_submitted(name, points, layout.name)
                for name, points in layout.points.items()
            ]
        result.exercises += notebook.marks

    def gate(self, master: Result, stubs: Result) -> tuple[list[str], list[str]]:
        problems, names = [*self._signature_problems()], self.bench.points
        for each in (each for each in master.exercises if each.name in names):
            if not all(test.passed for test in each.tests):
                message = " ".join(each.message.split())
                problems += [f"The master's cell {each.name} does not earn full marks. {message}"]
        problems += [
            f"The stub in cell {each.name} passes a test. Move work into its solution."
            for each in stubs.exercises
            if each.name in names and any(test.passed for test in each.tests)
        ]
        limit = self.bench.setup.limits.exercise_cpu_seconds
        return problems, [
            f"The master's {name} takes {seconds:.1f} s of the {limit:g} s that an answer has. "
            "Make its tests smaller, or raise exercise_cpu_seconds."
            for name, seconds in self.marker.slowest.items()
            if seconds > limit / _HEADROOM
        ]

    def _signature_problems(self) -> Iterator[str]:
        slots = (slot for layout in self.bench.layouts for slot in layout.having("answer"))
        for stub in filter(None, (parse(slot.source) for slot in slots)):
            for node in stub.body:
                if (
                    isinstance(node, (ast.FunctionDef, ast.ClassDef))
                    and node.name in self.bench.points
                ):
                    wanted = catalogue.parameters(node.name)
                    if _parameters(node) not in (None, wanted):
                        yield (
                            f"Cell {node.name} must take ({', '.join(wanted)}), as its reference "
                            "does. Make the two agree."
                        )


def _missing_files(course: Course, assignment: str, name: str) -> list[str]:
    found = [
        tests_problem(course, assignment, name),
        catalogue.reference_problem(course, assignment, name),
    ]
    if all(found):
        return [f"{found[0]} That file would need its reference in solutions/{assignment}.py."]
    return [problem for problem in found if problem]


def _parameters(node: ast.FunctionDef | ast.ClassDef) -> list[str] | None:
    """None for a class whose constructor is inherited or generated."""
    if isinstance(node, ast.FunctionDef):
        return [argument.arg for argument in [*node.args.args, *node.args.kwonlyargs]]
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
            return (_parameters(method) or [])[1:]
    return None
