"""How long a marker waits at the desk, in a real browser: `python -m benchmarks.desk`."""

import base64
import io
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import typer
from PIL import Image

from benchmarks.speed.classes import generated_course
from benchmarks.speed.measure import CHECKOUT, measure
from regretkit.reading.layout import notebook_layouts
from regretlab.course import Course
from regretlab.record.opening import changing
from regretlab.record.tasks import find_task

ASSIGNMENT, WRITTEN, CODE = "ps1_bandits", "q4_proof_union_bound", "ucb1_step"
DISTINCT = 80  # submissions that are graded; the rest of the class hands in copies of them
BLANK, PHOTO = 0.04, 0.05  # shares of the answers
_SHOWN = "await turn;"  # a turn ends once a frame has shown the answer and its pictures
_OPEN = f"""async place => {{
    location.hash = place;
    await new Promise(done => addEventListener("hashchange", done, {{once: true}}));
    {_SHOWN}
}}"""
_PRESS = f"""async keys => {{
    for (const key of keys)
        document.body.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
    {_SHOWN}
    if ($("#trouble").innerText) throw new Error($("#trouble").innerText);
}}"""


def main(
    students: int = 500, answers: int = 50, folder: Path | None = None, gap_ms: int = 0
) -> None:
    """Mark a question's last `answers`, which are the slowest, and an exercise's groups.

    A class in `folder` is kept, unmarked, for the next run. With `gap_ms`, Enter comes that long
    after the mark's key, and the wait counts from Enter.
    """
    sys.path.append(str(CHECKOUT / "tests"))
    from support.browser import chromium, new_tab
    from support.marking import desk_server

    with ExitStack() as stack:
        root = folder or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "course"
        course = Course(root.resolve()) if root.exists() else written_class(root, students)
        gradebook = course.root / "gradebook.db"
        stack.callback(gradebook.write_bytes, gradebook.read_bytes())
        stack.callback(shutil.rmtree, course.state / "backups")  # they would be newer
        mark_all_but(course, answers)
        desk = stack.enter_context(desk_server(course))
        page = stack.enter_context(new_tab(stack.enter_context(chromium()))).page
        watch = Stopwatch(psutil.Process(desk.process.pid))
        print(
            f"{len(course.students(ASSIGNMENT))} generated students. Load {os.getloadavg()[0]:.1f}."
        )
        with watch.timing("First page, server just started"):
            page.goto(desk.address)
            page.wait_for_selector("#home table:visible")
        page.evaluate("remember('name', 'benchmark')")
        for task in (WRITTEN, CODE) * 5:
            with watch.timing(f"Open {task}"):
                page.evaluate(_OPEN, f"assignment={ASSIGNMENT}&task={task}")
        for task, key in ((WRITTEN, "f"), (CODE, "k")):
            page.evaluate(_OPEN, f"assignment={ASSIGNMENT}&task={task}")
            while page.evaluate("Boolean(now.pile)"):
                is_last = page.evaluate('/^1 (left|of)/.test($("#left").textContent)')
                if gap_ms:
                    page.evaluate(_PRESS, [key])
                    time.sleep(gap_ms / 1000)
                with watch.timing(f"Save and {'finish' if is_last else 'next'} in {task}"):
                    page.evaluate(_PRESS, ["Enter"] if gap_ms else [key, "Enter"])
        watch.report()


class Stopwatch:
    """CPU time is the server's and the browser's. Unlike the wait, it hardly depends on load."""

    def __init__(self, server: psutil.Process) -> None:
        self._server = server
        self._times: dict[str, list[tuple[float, float, float]]] = defaultdict(list)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        before, start = self._cpu(), time.perf_counter()
        yield
        wait = time.perf_counter() - start
        used = {process: cpu - before.get(process, 0) for process, cpu in self._cpu().items()}
        self._times[step].append((wait, used.pop(self._server), sum(used.values())))

    def report(self) -> None:
        print("Milliseconds: median / 95th percentile / slowest")
        for step, rows in self._times.items():
            print(f"{step} ({len(rows)} times)")
            for name, column in zip(
                ("wait", "server CPU", "browser CPU"), np.transpose(rows), strict=True
            ):
                figures = np.percentile(1000 * column, [50, 95, 100])
                print(f"  {name:12}", " / ".join(f"{each:.0f}" for each in figures))

    def _cpu(self) -> dict[psutil.Process, float]:
        used = {}
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                used[process] = sum(process.cpu_times()[:2])
        return used


def written_class(root: Path, students: int) -> Course:
    """Answers are parts of the model answer, with its maths. Some are blank, some have a photo."""
    course, rng = (
        generated_course(root.resolve(), ASSIGNMENT, min(students, DISTINCT)),
        random.Random(0),
    )
    (master,) = notebook_layouts(course.source(ASSIGNMENT))
    models = {WRITTEN: master.slot_of(WRITTEN).source.split("\n\n")}
    photo = io.BytesIO()
    Image.effect_noise((2000, 1500), 12).save(photo, "jpeg")
    attached = {"page.jpg": {"image/jpeg": base64.b64encode(photo.getvalue()).decode()}}
    for student in course.students(ASSIGNMENT):
        path = course.submitted(student, ASSIGNMENT) / f"{ASSIGNMENT}.ipynb"
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if model := models.get(name := cell["metadata"].get("nbgrader", {}).get("grade_id")):
                draw = rng.random()
                parts = model[: rng.randint(1, len(model))] if draw > BLANK else []
                cell["source"] = "\n\n".join(parts)
                if name == WRITTEN and draw > 1 - PHOTO:
                    cell["attachments"] = attached
        path.write_text(json.dumps(notebook))
    measure(course.root, "regretlab", "grade", ASSIGNMENT)
    add_copies(course, students)
    return course


def add_copies(course: Course, students: int) -> None:
    """Each copy gets its original's result, which is much quicker than grading it."""
    originals = course.students(ASSIGNMENT)
    names = (f"generated_{number:04}" for number in range(len(originals), students))
    copies = dict(zip(names, cycle(originals)))
    for copy, original in copies.items():
        shutil.copytree(course.submitted(original, ASSIGNMENT), course.submitted(copy, ASSIGNMENT))
    with changing(course, ASSIGNMENT) as change:
        for copy, original in copies.items():
            shelf = change.record[ASSIGNMENT].shelf(copy)
            shelf.outcomes = change.record[ASSIGNMENT].shelf(original).outcomes
            shelf.save(course)


def mark_all_but(course: Course, answers: int) -> None:
    with changing(course, ASSIGNMENT) as change:
        assignment = change.record[ASSIGNMENT]
        task = find_task(assignment.tasks, ASSIGNMENT, WRITTEN)
        rubric = assignment.scheme.rubric(task)
        judgement = rubric.decide(rubric.whole, None)
        judgement.comment, judgement.by = "Well argued.", "benchmark"
        marks = (each.mark(task) for each in change.record.standings(ASSIGNMENT).works)
        waiting = [mark for mark in marks if mark and mark.waits]
        for mark in random.Random(0).sample(waiting, max(len(waiting) - answers, 0)):
            change.decide(mark.decision(judgement))


if __name__ == "__main__":
    typer.run(main)
