"""What a submission's short questions and proofs cost: python -m benchmarks.speed.theory.

No two students type a proof's line alike, so that no step's verdict is reused. Their code is blank.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.classes import BLANK, WRONG, grade_from_cold, new_course
from regretlab.course import Course
from regretlab.demo.students import Generator
from regretlab.files import write_tree
from regretlab.questions.posed import read_questions

_STUDENTS = 40


def _cpu(course: Course, assignment: str, answered: bool) -> float:
    shutil.rmtree(course.root / "submitted", ignore_errors=True)
    generator, questions = Generator(course, assignment), read_questions(course, assignment)
    for number in range(2, _STUDENTS + 2):
        student = f"generated_{number}"
        own = generator.honest(student, WRONG, BLANK)
        answers = {
            name: re.sub(r"(?m)^([<>]?=) (?!\.)", rf"\1 {number} / {number} * ", own[name])
            if answered
            else posed.cell()
            for name, posed in questions.items()
        }
        write_tree(course.submitted(student, assignment), generator.notebooks(answers, student))
    return grade_from_cold(course, assignment, jobs=1).cpu / _STUDENTS


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        course, _ = new_course(Path(folder, "course"))
        for assignment in sys.argv[1:] or course.assignments():
            cost = _cpu(course, assignment, True) - _cpu(course, assignment, False)
            print(f"{assignment:24}{cost:6.3f} CPU s for each of {_STUDENTS}", flush=True)


if __name__ == "__main__":
    main()
