"""What each command costs as the class grows: `python -m benchmarks.speed.commands`."""

import os
import pickle
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed.classes import generated_course
from benchmarks.speed.measure import measure
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.desk.marking import Desk, Save, Show
from regretlab.desk.requests import Request
from regretlab.files import tree, write_tree, zipped
from regretlab.grading.batch import grade_assignment
from regretlab.grading.setup import Setup
from regretlab.intake.folder import Submission
from regretlab.record import store
from regretlab.record.opening import read
from regretlab.record.results import result_of
from regretlab.result.store import Graded

NAME, WRITTEN, STUDENT = "ps1_bandits", "q4_proof_union_bound", "generated_0001"
DISTINCT = 10  # submissions that are graded; the rest of the class gets their results
_RESULTS = "results.pickle"
_FLOORS = {
    "import nbgrader": "import nbgrader",
    "import nbgrader, without rfc3987_syntax": (
        "import sys; sys.modules['rfc3987_syntax'] = None; import nbgrader"
    ),
}
_COMMANDS = [
    *("overview", f"export {NAME}", "export --totals", "export --by-question", "export --log"),
    *(f"grade {NAME}", "roster", f"due {NAME} 2026-03-09 17:00", f"groups {NAME}"),
    *(f"explain {NAME} {STUDENT}", f"mark {NAME} {STUDENT} {WRITTEN} 1"),
    *(f"extend {NAME} {STUDENT} --days 2", f"accept {NAME} {STUDENT}"),
    *(f"accept {NAME} {STUDENT} 1", f"grade {NAME} --student {STUDENT}"),
    *(f"feedback {NAME} --student {STUDENT}", "report", "restore --list"),
    "record exam exam.csv --out-of 10",
]
# These write something for each student, so they are run once, and only if asked for.
_LONG = [
    *(f"feedback {NAME}", f"report {NAME}", f"export {NAME} --code"),
    *(f"quiz quiz1 --on {NAME} --redo", "import ps2_mdps canvas.zip"),
]


def main(
    students: Annotated[list[int], typer.Option()] = [20, 1000],  # noqa: B006
    folder: Path | None = None,
    only: str = "",
    long: bool = False,
    repeats: int = 2,
) -> None:
    """CPU seconds, the least of `repeats`. Each student hands in the whole 1 MB release.

    The classes in `folder` are kept for the next run. `only` is a pattern for the later rows.
    Answers repeat more than in a real class, which flatters `feedback` and `report`.
    """
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has its bytecode
    with tempfile.TemporaryDirectory() as scratch:
        classes = [_class((folder or Path(scratch)).resolve() / str(n), n) for n in students]
        print(f"| CPU seconds | {' | '.join(f'{n:,} students' for n in students)} |")
        print("|---" * (len(students) + 1) + "|")
        _print("grade, the first time, without the workers", map(_first_grading, classes))
        for name, cost, times in _rows(long, repeats):
            if re.search(only, name):
                _print(name, (min(cost(course) for _ in range(times)) for course in classes))


def _print(name: str, seconds: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{each:.3f}' for each in seconds)} |", flush=True)


def _rows(long: bool, repeats: int) -> Iterator[tuple[str, Callable[[Course], float], int]]:
    def run(program: str, arguments: list[str], course: Course) -> float:
        return measure(course.root, program, *arguments).cpu

    for name, code in _FLOORS.items():
        yield name, partial(run, "python", ["-c", code]), repeats
    for command in _COMMANDS:
        yield command, partial(run, "regretlab", command.split()), repeats
    for step in ("overview", "show", "save"):
        yield f"the desk's {step}", partial(_at_the_desk, step), repeats
    for command in _LONG if long else ():
        yield command, partial(run, "regretlab", command.split()), 1


def _class(root: Path, students: int) -> Course:
    if root.exists():
        return Course(root)
    course = generated_course(root, NAME, DISTINCT)
    measure(root, "regretlab", "grade", NAME)
    works = read(course).standings(NAME).works
    results = [
        Graded(result_of(course, each), {n: store.fetch(course, k) for n, k in each.files.items()})
        for each in filter(None, (work.outcome for work in works))
    ]
    (root / _RESULTS).write_bytes(pickle.dumps(results))
    originals = [tree(course.submitted(work.owner, NAME)) for work in works]
    for number in range(students):
        files = originals[number % DISTINCT] | {TIMESTAMP_FILE: b"2026-03-08 12:00:00.000000 UTC"}
        files[f"{NAME}.ipynb"] += _spaces(number)
        write_tree(course.submitted(f"generated_{number:04}", NAME), files)
    marks = "".join(f"generated_{number:04},{number % 10}\n" for number in range(students))
    (root / "exam.csv").write_text(f"student,mark\n{marks}")
    notebook = (course.release("ps2_mdps") / "ps2_mdps.ipynb").read_bytes()
    uploads = {
        f"generated{n:04}_{1000 + n}_{5000 + n}_ps2_mdps.ipynb": notebook + _spaces(n)
        for n in range(students)
    }
    (root / "canvas.zip").write_bytes(zipped(uploads))
    time.sleep(2)  # until then, the inbox does not trust a folder's times
    return course


def _spaces(number: int) -> bytes:
    """So that no two students' files are stored as one."""
    return b" " * number


def _first_grading(course: Course) -> float:
    for name in ("autograded", "feedback", "record", course.backups):
        shutil.rmtree(course.root / name, ignore_errors=True)
    for folder in list(course.root.glob("submitted/*/ps2_mdps")):  # from the import
        shutil.rmtree(folder.parent)
    shutil.copy(course.root / "empty.db", course.root / "gradebook.db")
    code = "from benchmarks.speed.commands import replay; replay()"
    return measure(course.root, sys.executable, "-c", code).cpu


def replay() -> None:
    """Grade the course here, with stored results in place of the workers."""
    course = Course.here()
    results = pickle.loads((course.root / _RESULTS).read_bytes())

    def graded(work: Submission) -> Graded:
        stored = results[(number := int(work.student[-4:])) % DISTINCT]
        result = replace(stored.result, student=work.student, submission_hash=work.hash)
        return Graded(result, {n: text + _spaces(number) for n, text in stored.files.items()})

    @contextmanager
    def graders(setup: Setup, submissions: Iterable[Submission]) -> Iterator[Iterator[Graded]]:
        yield map(graded, submissions)

    grade_assignment(course, NAME, graders=graders)


def _at_the_desk(step: str, course: Course) -> float:
    """Without the browser, which `benchmarks.desk` has. The overview reads the class afresh."""
    desk, start = Desk(course), time.process_time()
    desk.overview(Request(assignment=NAME))
    if step == "overview":
        return time.process_time() - start
    show = Show(assignment=NAME, task=WRITTEN, marker="benchmark")
    desk.show(show)  # the first one loads the typesetter
    start = time.process_time()
    seen = desk.show(show)["pile"]["seen"]
    if step == "save":
        action, start = str(time.time()), time.process_time()
        save = Save(action, seen, "", None, None, action, assignment=NAME, task=WRITTEN)
        save.marker = show.marker
        desk.save(save)
    return time.process_time() - start


if __name__ == "__main__":
    typer.run(main)
