"""Run a notebook in a Jupyter kernel, with no sandbox, for an `unconfined` assignment."""

import os
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from jupyter_client.kernelspec import find_kernel_specs
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from regretkit.checks.calls import MAX_MESSAGE, Raised
from regretkit.student.running import GRADING_FLAG
from regretlab.errors import GraderError
from regretlab.sandbox.ran import Ran, ToRun

_LONGEST_OUTPUT = 3000
_TIMED_OUT = {"ename": "Stopped", "evalue": "it took too long.", "traceback": []}


def run_in_kernel(cells: list[ToRun], folder: Path, kernel: Any, seconds: float) -> list[Ran]:
    """`kernel` is the master's kernelspec. A Python one that is not installed is taken for ours."""
    name = kernel.get("name", "python3")
    if name not in find_kernel_specs():
        if kernel.get("language", "python").lower() != "python":
            raise GraderError(f"The kernel {name} is not installed here. Install it.")
        name = "python3"
    notebook = new_notebook(cells=[new_code_cell(cell.source) for cell in cells])
    replies: dict[int, Any] = {}
    client = NotebookClient(
        notebook,
        kernel_name=name,
        timeout=int(seconds),
        allow_errors=True,
        interrupt_on_timeout=True,
        error_on_timeout=_TIMED_OUT,
        on_cell_executed=lambda cell_index, execute_reply, **_: replies.update(
            {cell_index: execute_reply["content"]}
        ),
    )
    settings = {"NBGRADER_EXECUTION": "autograde", "PYTHONWARNINGS": "ignore", GRADING_FLAG: "1"}
    try:
        client.execute(
            cwd=str(folder), env={**os.environ, **settings}, stdout=DEVNULL, stderr=DEVNULL
        )
    except DeadKernelError:
        died = Ran(Raised("Stopped", "the kernel died."), doubt="The kernel died at or above it.")
        return [_ran(c, replies[n]) if n in replies else died for n, c in enumerate(notebook.cells)]
    return [_ran(cell, replies.get(n, {})) for n, cell in enumerate(notebook.cells)]


def _ran(cell: Any, reply: Any) -> Ran:
    ran = Ran()
    for output in [*cell.outputs, reply]:
        data = output.get("data", {})
        if "ename" in output and not ran.error:
            ran.error = Raised(output["ename"][:MAX_MESSAGE], output["evalue"][:MAX_MESSAGE])
        elif output.get("name") == "stderr":
            ran.complaint, ran.doubt = output.text[:MAX_MESSAGE], "That may be only a warning."
        elif output.get("output_type") == "execute_result" and ran.value is None:
            ran.value = data.get("text/plain", "")
        if "image/png" in data:
            ran.pictures.append(data["image/png"])
        else:
            ran.printed += output.get("text") or data.get("text/plain", "")
    ran.printed, ran.doubt = ran.printed[:_LONGEST_OUTPUT], "" if ran.error else ran.doubt
    return ran
