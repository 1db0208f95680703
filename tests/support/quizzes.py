"""Questions on the tiny assignment's code, and quizzes as they were written."""

import csv
import io

from regretlab import stored
from regretlab.quiz.papers import Quiz

ON_TINY = '''
import numpy as np


def four(rng):
    return f"values = np.array({rng.sample(range(1, 30), 4)})\\n"


def midrange(values: np.ndarray) -> float:
    """Not the mean."""
    return (values.max() + values.min()) / 2


def stretched(values):
    return 2 * values - midrange(values)


QUIZ = {
    "average": (lambda rng: four(rng) + "average(values)", midrange),
    "centred": (lambda rng: four(rng) + "centred(values)[1]", stretched),
}
'''


def ask_about_code(course, text=ON_TINY, assignment="tiny"):
    path = course.solutions / "quizzes" / f"{assignment}.py"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def quiz_of(course, name="quiz1"):
    return stored.read(course.root / "quizzes" / name / ".papers.json", Quiz)


def papers_of(course, name="quiz1"):
    return {paper.student: paper for paper in quiz_of(course, name).papers if paper.student}


def key_of(course, name="quiz1"):
    text = (course.root / "quizzes" / name / "key.csv").read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def save_key(course, rows, name="quiz1"):
    with (course.root / "quizzes" / name / "key.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def value_of(question, edit=None, set_up=("import numpy as np",)):
    """What is printed, run again here. Only for a test's or the course's own code."""
    names = {}
    code = edit.applied_to(question.code) if edit else question.code
    exec("\n".join([*set_up, code, question.given]), names)
    return eval(question.text.split("`")[1], names)
