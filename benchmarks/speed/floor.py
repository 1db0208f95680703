"""The floor: the same student calls and comparisons, in one process. Prints CPU a submission."""

import os
import statistics
import sys
import time
from pathlib import Path

from benchmarks.speed.plain_suite import PlainSuite
from regretkit.reading.cells import read_cells
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.matching import match_cells
from regretkit.reading.program import program
from regretkit.student.running import GRADING_FLAG, Interpreter
from regretlab.course import Course


def main(course: Course, assignment: str, count: int) -> None:
    os.environ[GRADING_FLAG] = "1"
    (layout,) = notebook_layouts(course.release(assignment))
    seconds = []
    for student in course.students(assignment)[: count + 1]:
        notebook = (course.submitted(student, assignment) / f"{layout.name}.ipynb").read_bytes()
        interpreter, suite = Interpreter(Path.cwd()), PlainSuite(str(course.root), assignment)
        for step in program(layout, match_cells(layout, read_cells(notebook))).steps:
            if not step.statement.spare:
                interpreter.run(*step.request)
        start = time.process_time()
        for name, points in layout.points.items():
            suite.mark(name, points, interpreter.namespace)
        seconds.append(time.process_time() - start)
    print(statistics.mean(seconds[1:]))  # the first also draws the cases


if __name__ == "__main__":
    main(Course(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
