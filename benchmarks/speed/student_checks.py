"""What a student waits for: check() on each right answer. Prints the median and the slowest."""

import contextlib
import io
import statistics
import sys
import time
from pathlib import Path

from regretkit import check
from regretkit.reading.cells import read_cells
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.matching import match_cells
from regretkit.reading.program import program
from regretkit.student.running import Interpreter
from regretlab.course import Course


def main(course: Course, assignment: str) -> None:
    (master,) = notebook_layouts(course.source(assignment))
    notebook = (course.source(assignment) / f"{master.name}.ipynb").read_bytes()
    interpreter = Interpreter(Path.cwd())
    for step in program(master, match_cells(master, read_cells(notebook))).steps:
        if not step.statement.spare and (error := interpreter.run(*step.request)):
            raise SystemExit(f"{step.label}: {error}")
    seconds = []
    for name in master.points:
        start = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()) as said:
            check(interpreter.namespace[name])
        seconds.append(time.perf_counter() - start)
        if "passes its public tests" not in said.getvalue():
            raise SystemExit(said.getvalue())
    print(f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")


if __name__ == "__main__":
    main(Course(Path(sys.argv[1])), sys.argv[2])
