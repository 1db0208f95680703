"""Make a course with a generated class, and grade it as if for the first time."""

import shutil
from pathlib import Path

from benchmarks.speed.measure import CHECKOUT, PROGRAMS, Cost, measure
from regretlab.course import Course
from regretlab.demo.students import Generator
from regretlab.files import tree, write_tree

WRONG, BLANK = 0.15, 0.03  # shares of the answers


def new_course(root: Path, programs: Path = PROGRAMS) -> tuple[Course, Cost]:
    """With the cost of `init`. `programs` may belong to another version's environment."""
    cost = measure(CHECKOUT, programs / "regretlab", "init", root)
    (Course(root).state / "seed").write_text("benchmark\n")
    shutil.copy(root / "gradebook.db", root / "empty.db")
    return Course(root), cost


def hand_in(course: Course, assignment: str, students: int, clean: bool = False) -> None:
    """Each submission is a whole released folder, as `nbgrader submit` hands it in."""
    shutil.rmtree(course.root / "submitted", ignore_errors=True)
    generator, release = Generator(course, assignment), tree(course.release(assignment))
    for student in (f"generated_{number:04}" for number in range(students)):
        answers = generator.honest(student, *((0, 0) if clean else (WRONG, BLANK)))
        notebooks = generator.notebooks(answers, student)
        write_tree(course.submitted(student, assignment), release | notebooks)


def generated_course(root: Path, assignment: str, students: int) -> Course:
    course, _ = new_course(root)
    hand_in(course, assignment, students)
    return course


def grade_from_cold(course: Course, assignment: str, jobs: int, programs: Path = PROGRAMS) -> Cost:
    """On as many cores as there are jobs."""
    for folder in (course.root / "autograded", course.record, course.backups):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copy(course.root / "empty.db", course.root / "gradebook.db")
    command = ["grade", assignment, "--jobs", jobs]
    return measure(course.root, programs / "regretlab", *command, cores=jobs)
