"""The master of a three-exercise assignment that grades in milliseconds.

average is worth 4 points, centred (which calls it) 3, largest 3, and the written why_centre 5.
"""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

SOLUTIONS = {
    "average": "return float(np.mean(values, dtype=float))",
    "centred": "return np.asarray(values) - average(values)",
    "largest": "return int(np.asarray(values).argmax())",
}
POINTS = {"average": 4, "centred": 3, "largest": 3}
MODEL_ANSWER = (
    "Subtracting the mean from each of the n values removes n times the mean from their sum, "
    "and that product is the sum itself."
)


def nbgrader_cell(make, grade_id, source, *, points=None, solution=False, tags=()):
    entry = {"grade": points is not None, "grade_id": grade_id, "locked": not solution}
    entry |= {"schema_version": 3, "solution": solution, "task": False}
    entry |= {} if points is None else {"points": points}
    return make(source, id=grade_id, metadata={"nbgrader": entry, "tags": list(tags)})


def second_question():
    return [
        new_markdown_cell("### Why not?\n\nSay why not.", id="asked"),
        nbgrader_cell(new_markdown_cell, "why_not", "So.", points=2, solution=True),
    ]


def exercise_cells(name, body, points):
    answer = f"def {name}(values):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return [
        new_markdown_cell(f"## Write `{name}`", id=f"about-{name}"),
        nbgrader_cell(new_code_cell, name, answer, solution=True),
        nbgrader_cell(new_code_cell, f"check_{name}", f"check({name})", points=points),
    ]


def tiny_master():
    setup = "import numpy as np\n\nfrom regretkit import check, ready, status"
    cells = [
        new_markdown_cell("# Tiny\n\n<!-- points -->", id="title"),
        nbgrader_cell(new_code_cell, "setup", setup, tags=["setup"]),
        *(c for name, body in SOLUTIONS.items() for c in exercise_cells(name, body, POINTS[name])),
        new_code_cell("if ready(centred):\n    print(centred(np.arange(3.0)))", id="experiment"),
        new_markdown_cell("### Why centre?\n\nWhy do centred values sum to 0?", id="question"),
        nbgrader_cell(new_markdown_cell, "why_centre", MODEL_ANSWER, points=5, solution=True),
        new_code_cell("status()", id="status"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})
