"""Write a quiz on each assignment for a generated class, and print it on A4 and on Letter.

    ./run python -m benchmarks.quiz FOLDER [STUDENTS] [ASSIGNMENT...]

FOLDER becomes a new course. Each quiz's folder then has a4.pdf and letter.pdf. It needs `chromium`.
"""

import resource
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean

import pypdfium2
from playwright.sync_api import Browser, sync_playwright

from regretlab import stored
from regretlab.authoring.init import init_course
from regretlab.course import Course
from regretlab.demo.students import Generator
from regretlab.files import write_tree
from regretlab.quiz.papers import Paper, Quiz

_SMALLEST = """Math.min(...[...document.querySelectorAll(".questions")].map(
    (each) => 0.75 * parseFloat(getComputedStyle(each).fontSize)))"""


def regretlab(course: Course, *arguments: str) -> float:
    """Its CPU seconds, with those of its sandbox."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    program = str(Path(sys.executable).with_name("regretlab"))
    subprocess.run([program, *arguments], cwd=course.root, check=True, stdout=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def hand_in(course: Course, assignment: str, students: Sequence[str]) -> None:
    """Of their answers, 15% are known mistakes, 5% blank, and half of the rest other right ones."""
    generator = Generator(course, assignment)
    for student in students:
        answers, rng = generator.honest(student, wrong=0.15, blank=0.05), Random(student)
        for name, others in generator.variants.items():
            if others and answers.get(name, "").endswith(generator.right[name]):
                answers[name] = rng.choice([rng.choice(others), answers[name]])
        write_tree(course.submitted(student, assignment), generator.notebooks(answers, student))


def printed(browser: Browser, folder: Path) -> str:
    page = browser.new_page()
    page.goto((folder / "papers.html").as_uri())
    for size in ("a4", "letter"):
        page.pdf(path=folder / f"{size}.pdf", format=size)
    pages = [len(pypdfium2.PdfDocument(folder / f"{size}.pdf")) for size in ("a4", "letter")]
    return f"{pages[0]} and {pages[1]} pages, type of {page.evaluate(_SMALLEST):.1f} pt or more"


def without_knowing(papers: Sequence[Paper]) -> str:
    """What the next sheet's answers earn, and the commonest answer to each question."""
    keys = [[each.key for each in paper.questions] for paper in papers]
    copied = fmean(a == b for one, next_ in pairwise(keys) for a, b in zip(one, next_, strict=True))
    guessed = fmean(max(Counter(box).values()) / len(box) for box in zip(*keys, strict=True))
    return f"copying earns {copied:.0%}, the best guess {guessed:.0%}"


def main(folder: str, count: str = "150", *only: str) -> None:
    course = init_course(Path(folder), print)
    students = [f"generated_{number:03}" for number in range(int(count))]
    rows = (f"{id_},Student {id_[-3:]},Generated\n" for id_ in students)
    (course.root / "class.csv").write_text("student_id,last_name,first_name\n" + "".join(rows))
    regretlab(course, "roster", "class.csv")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for assignment in only or course.assignments():
            hand_in(course, assignment, students)
            place = course.root / "quizzes" / f"quiz_{assignment}"
            seconds = regretlab(course, "quiz", place.name, "--on", assignment)
            quiz = stored.read(place / ".papers.json", Quiz)
            assert quiz
            papers = [paper for paper in quiz.papers if paper.student]
            own = fmean(each.is_own for paper in papers for each in paper.questions if each.code)
            print(
                f"{assignment}: {seconds:.1f} CPU s; {len(quiz.papers)} sheets on "
                f"{printed(browser, place)}; own code {own:.0%}; {without_knowing(papers)}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
