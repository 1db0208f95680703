"""Make a course with a generated class, and grade it as if for the first time."""

import ast
import shutil
from pathlib import Path
from random import Random

from benchmarks.speed.measure import CHECKOUT, Cost, measure
from regretlab.course import Course
from regretlab.demo.students import Generator
from regretlab.files import tree, write_tree

WRONG, BLANK = 0.15, 0.03  # shares of the answers


def new_course(root: Path) -> tuple[Course, Cost]:
    """With the cost of `init`."""
    cost = measure(CHECKOUT, "regretlab", "init", root)
    (Course(root).state / "seed").write_text("benchmark\n")
    shutil.copy(root / "gradebook.db", root / "empty.db")
    return Course(root), cost


def hand_in(course: Course, assignment: str, students: int, revised: bool = False) -> None:
    """Each submission is a whole released folder, as `nbgrader submit` hands it in.

    A `revised` one has a new, right answer to one exercise: a wrong one, if there is any.
    """
    shutil.rmtree(course.root / "submitted", ignore_errors=True)
    generator, release = Generator(course, assignment), tree(course.release(assignment))
    for student in (f"generated_{number:04}" for number in range(students)):
        answers, right = generator.honest(student, WRONG, BLANK), generator.right
        if revised:
            wrong = [name for name in right if not answers.get(name, "").endswith(right[name])]
            name = Random(student).choice(wrong or list(right))
            answers[name] = ast.unparse(ast.parse(right[name]))
        notebooks = generator.notebooks(answers, student)
        write_tree(course.submitted(student, assignment), release | notebooks)


def generated_course(root: Path, assignment: str, students: int) -> Course:
    course, _ = new_course(root)
    hand_in(course, assignment, students)
    return course


def grade_from_cold(course: Course, assignment: str, jobs: int) -> Cost:
    """On as many cores as there are jobs."""
    for folder in (course.root / "autograded", course.record, course.backups):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copy(course.root / "empty.db", course.root / "gradebook.db")
    command = ["grade", assignment, "--jobs", jobs]
    return measure(course.root, "regretlab", *command, cores=jobs)
