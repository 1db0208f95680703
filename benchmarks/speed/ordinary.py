"""Run from the checkout: python -m benchmarks.speed.ordinary [COURSE ASSIGNMENT].

Times `nbgrader autograde` and `regretlab grade` on one ordinary assignment, start-up included.
"""

import compileall
import json
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated

import nbgrader
import typer

from benchmarks.speed.measure import measure
from regretkit.reading.cells import read_cells, section
from regretlab.course import ENGINE, KIT, Course

_EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
_BLANK_SHARE = 0.15
_MARKS = """select s.student_id, b.name, c.name, g.auto_score from grade g
    join base_cell c on c.id = g.cell_id join notebook b on b.id = c.notebook_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id"""


def main(
    origin: Annotated[Path, typer.Argument(help="nbgrader's own example if left out.")] = _EXAMPLE,
    assignment: Annotated[str, typer.Argument()] = "ps1",
    students: Annotated[int, typer.Option(min=1)] = 100,
) -> None:
    for package in (ENGINE, KIT):  # as any installation does
        compileall.compile_dir(package, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        stock, ours = Course(Path(folder, "stock")), Course(Path(folder, "ours"))
        shutil.copytree(Course(origin).source(assignment), stock.source(assignment))
        for path in [*origin.glob("autotests.yml"), *origin.glob("source/*.ipynb")]:
            shutil.copy(path, stock.root / path.relative_to(origin))
        measure(stock.root, "nbgrader", "generate_assignment", assignment)
        _hand_in(stock, assignment, students)
        shutil.copytree(stock.root, ours.root)
        measure(ours.root, "regretlab", "init", ".")
        new = measure(ours.root, "regretlab", "grade", assignment)
        old = measure(stock.root, "nbgrader", "autograde", assignment)
        theirs, own = _marks(stock), _marks(ours)
    print(
        f"{assignment}, {students} submissions: nbgrader {old.cpu:.1f} CPU s, ours {new.cpu:.1f}."
    )
    print(f"{old.cpu / new.cpu:.1f} times less. {len(theirs & own)} of {len(theirs)} marks agree.")


def _hand_in(course: Course, assignment: str, students: int) -> None:
    """Each answer is the master's or the stub, and no two submissions are the same."""
    draw = random.Random(0)
    for number in range(students):
        folder = course.submitted(f"s{number}", assignment)
        for path in shutil.copytree(course.release(assignment), folder).glob("*.ipynb"):
            master = read_cells((course.source(assignment) / path.name).read_bytes())
            answers, notebook = (
                {c.grade_id: c.source for c in master},
                json.loads(path.read_bytes()),
            )
            for cell in notebook["cells"]:
                entry = section(cell["metadata"], "nbgrader")
                if entry.get("solution") and draw.random() > _BLANK_SHARE:
                    cell["source"] = f"{answers[entry['grade_id']]}\n# by student {number}"
            path.write_text(json.dumps(notebook))


def _marks(course: Course) -> set[tuple[object, ...]]:
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        return set(database.execute(_MARKS))


if __name__ == "__main__":
    typer.run(main)
