"""The CPU seconds of Run All: python -m benchmarks.speed.run_all [ASSIGNMENT...].

Each master runs, with its model solutions, in a fresh kernel. The kernel's start-up counts.
"""

import os
import sys
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbclient import NotebookClient

from benchmarks.speed.measure import CHECKOUT
from regretlab.course import Course
from regretlab.sandbox.launch import ONE_THREAD


def seconds_by_cell(folder: Path) -> dict[str, float]:
    """The CPU time that the kernel, and any process that it waited for, spent on each code cell."""
    seconds: dict[str, float] = {}

    def record(cell: Any, **_: object) -> None:
        used = psutil.Process(client.km.provisioner.pid).cpu_times()
        so_far = used.user + used.system + used.children_user + used.children_system
        seconds[cell.id] = so_far - sum(seconds.values())

    notebook = nbformat.read(folder / f"{folder.name}.ipynb", 4)
    client: Any = NotebookClient(notebook, resources={"metadata": {"path": folder}})
    client.on_cell_executed = record
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute(env=os.environ | ONE_THREAD)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    if any("This experiment waits for" in output.get("text", "") for output in outputs):
        raise SystemExit(f"An experiment of {folder.name} did not run, as a check failed.")
    return seconds


def main(assignments: list[str]) -> None:
    course = Course(CHECKOUT)
    for assignment in assignments or course.assignments():
        seconds = seconds_by_cell(course.source(assignment))
        slowest = max(seconds, key=seconds.__getitem__)
        total = f"{assignment:22} {sum(seconds.values()):5.1f} CPU s"
        print(f"{total}   slowest cell: {slowest}, {seconds[slowest]:.1f} s", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
