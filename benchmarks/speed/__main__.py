"""Run from the checkout: python -m benchmarks.speed [ASSIGNMENT...]. docs/speed.md explains it."""

import compileall
import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed.classes import grade_from_cold, hand_in, new_course
from benchmarks.speed.measure import CHECKOUT, Cost, measure
from benchmarks.speed.rivals import otter, stock_nbgrader
from regretlab.course import ENGINE, KIT, Course
from regretlab.result.store import load_results

_FLOOR_STUDENTS = 20


def main(
    assignments: Annotated[list[str] | None, typer.Argument(help="All if left out.")] = None,
    students: Annotated[int, typer.Option(min=2, help="The size of the class.")] = 200,
    stock: Annotated[int, typer.Option(min=1, help="How many stock nbgrader grades.")] = 10,
    with_experiments: Annotated[int, typer.Option(help="And how many as they stand.")] = 0,
    by_otter: Annotated[int, typer.Option(help="How many Otter grades.")] = 0,
    one_job: Annotated[bool, typer.Option(help="Also grade each class on one core.")] = False,
    large: Annotated[int, typer.Option(help="A large class, for the first assignment.")] = 0,
) -> None:
    """Time regretlab on a whole generated class, and its rivals on the first few submissions."""
    for package in (ENGINE, KIT):  # as any installation does
        compileall.compile_dir(package, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        course, init = new_course(folder / "course")
        show("regretlab init", init)
        show("regretlab --help", measure(folder, "regretlab", "--help"))
        for number, assignment in enumerate(assignments or course.assignments()):
            print(f"\n{assignment}, {students} submissions. Load {os.getloadavg()[0]:.1f}.")
            hand_in(course, assignment, students)
            ours = whole_class(course, assignment, one_job)
            rivals(course, assignment, ours, stock, with_experiments, by_otter)
            check_times(course, assignment)
            resubmission(course, assignment, ours)
            if large and number == 0:
                hand_in(course, assignment, large)
                cost = grade_from_cold(course, assignment, jobs=2)
                show(f"two jobs, each of {large}", cost.per(large))


def whole_class(course: Course, assignment: str, one_job: bool) -> Cost:
    """Returns what two jobs spend on a submission."""
    students = len(course.students(assignment))
    two = grade_from_cold(course, assignment, jobs=2).per(students)
    show("two jobs, each submission", two)
    if one_job:
        one = grade_from_cold(course, assignment, jobs=1).per(students)
        show("one job, each submission", one, f"two are {one.wall / two.wall:.2f} times as fast")
    floor = ["-m", "benchmarks.speed.floor", course.root, assignment, _FLOOR_STUDENTS]
    seconds = float(measure(CHECKOUT, "python", *floor).output.split()[-1])
    print(f"  {'the floor':36}{seconds:7.3f} CPU s; ours is {two.cpu / seconds:.1f} times that")
    return two


def rivals(
    course: Course, assignment: str, ours: Cost, stock: int, with_experiments: int, by_otter: int
) -> None:
    students = course.students(assignment)
    for title, count, experiments in (
        ("stock nbgrader, no experiments", stock, False),
        ("stock nbgrader", with_experiments, True),
    ):
        if count:
            with tempfile.TemporaryDirectory() as folder:
                cost, marks = stock_nbgrader(
                    course, assignment, students[:count], Path(folder), experiments
                )
            same = f"{same_marks(course, assignment, marks)} of {count} marks are the same"
            show(title, cost, f"{cost.cpu / ours.cpu:.1f} times our CPU; {same}")
    if by_otter:
        with tempfile.TemporaryDirectory() as folder:
            cost = otter(course, assignment, students[:by_otter], Path(folder))
        show("Otter, no experiments", cost, f"{cost.cpu / ours.cpu:.1f} times our CPU")


def same_marks(course: Course, assignment: str, theirs: dict[str, float]) -> int:
    """The rivals give a test all or nothing, so partial credit is left out."""
    ours = {
        result.student: sum(
            round(sum(test.max_score or 0 for test in exercise.tests if test.passed), 2)
            for exercise in result.exercises
        )
        for result in load_results(course, assignment)
    }
    return sum(abs(ours[student] - mark) <= 0.02 for student, mark in theirs.items())


def check_times(course: Course, assignment: str) -> None:
    checks = ["-m", "benchmarks.speed.student_checks", course.root, assignment]
    waits = measure(course.release(assignment), "python", *checks).output.strip()
    print(f"  {'check() on a right answer':38}{waits}")


def resubmission(course: Course, assignment: str, first: Cost) -> None:
    students = len(course.students(assignment))
    hand_in(course, assignment, students, revised=True)
    cost = measure(course.root, "regretlab", "grade", assignment, "--jobs", 2, cores=2).per(
        students
    )
    show("with one exercise revised", cost, f"{cost.cpu / first.cpu:.2f} of the first")


def show(title: str, cost: Cost, remark: str = "") -> None:
    figures = f"{cost.cpu:7.3f} CPU s {cost.wall:7.3f} wall s {cost.peak_mb:5.0f} MB"
    print(f"  {title:36}{figures}  {remark}".rstrip(), flush=True)


if __name__ == "__main__":
    typer.run(main)
