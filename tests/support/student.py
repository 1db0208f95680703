"""A student's machine: real kernels in which nothing of the project is installed, and Colab."""

import json
import os
import queue
import sys
from contextlib import contextmanager
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from support.courses import cell, solved

_NOT_INSTALLED = """
import sys

sys.path[:] = [entry for entry in sys.path if not entry.endswith("autograder")]
"""
# Colab's side of a request: it goes out on IOPub, and the reply comes back on the input channel.
# The protocol is that of google/colab/_message.py in googlecolab/colabtools.
_COLAB = """
from IPython import get_ipython


def blocking_request(request_type, request="", timeout_sec=5, parent=None):
    kernel = get_ipython().kernel
    about = {"colab_request_type": request_type, "colab_msg_id": 1}
    kernel.session.send(kernel.iopub_socket, "colab_request", {"request": request}, metadata=about)
    if not kernel.stdin_socket.poll(timeout_sec * 1000):
        return None
    reply = kernel.session.recv(kernel.stdin_socket)[1]["content"]["value"]
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply.get("data")
"""


def laptop(folder, colab=False):
    """Environment variables under which the editable install of this project is not found."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(_NOT_INSTALLED)
    if colab:
        (folder / "google" / "colab").mkdir(parents=True)
        (folder / "google" / "colab" / "_message.py").write_text(_COLAB)
    own = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    path = os.pathsep.join([str(folder), own["PYTHONPATH"]])
    return own | {"PYTHONPATH": path, "IPYTHONDIR": str(folder / "ipython")}


def answered(single, course, assignment="tiny", **replacements):
    """A single notebook with the master's answers, except for the cells in `replacements`."""
    for done in solved(course, assignment, **replacements)["cells"]:
        if done["metadata"].get("nbgrader", {}).get("solution"):
            cell(single, done["id"])["source"] = done["source"]
    return single


def as_colab_saves(notebook):
    """Colab keeps cell ids in the metadata, and writes format 4.0."""
    cells = [
        {**{k: v for k, v in c.items() if k != "id"}, "metadata": {**c["metadata"], "id": f"c{n}"}}
        for n, c in enumerate(notebook["cells"])
    ]
    metadata = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}


def save(path, notebook):
    path.write_text(json.dumps(notebook), encoding="utf-8")


class Kernel:
    """Set `in_colab` to the notebook that Colab's page would hand over."""

    def __init__(self, client):
        self._client, self.in_colab, self.figures = client, None, 0

    def __call__(self, source, cell_id=""):
        """Runs a cell and gives what it printed. A traceback fails the test."""
        content = {"code": "".join(source), "silent": False, "stop_on_error": False}
        sent = self._client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self._client.shell_channel.send(sent)
        request, printed = sent["header"]["msg_id"], ""
        while True:
            try:
                message = self._client.get_iopub_msg(timeout=300)
            except queue.Empty:
                raise AssertionError(f"The cell never finished: {printed}") from None
            kind, content = message["msg_type"], message["content"]
            assert kind != "error", "\n".join(content["traceback"])
            printed += content["text"] if kind == "stream" else ""
            if kind == "display_data" and "text/markdown" in content["data"]:
                printed += content["data"]["text/plain"] + "\n"
            self.figures += kind == "display_data" and "image/png" in content["data"]
            if kind == "colab_request":
                reply = {"data": {"ipynb": self.in_colab}} if self.in_colab else {"error": "No."}
                self._client.input({"type": "colab_reply", "colab_msg_id": 1, **reply})
            mine = message["parent_header"].get("msg_id") == request
            if mine and content.get("execution_state") == "idle":
                return printed

    def run_all(self, notebook):
        return "".join(self(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code")


@contextmanager
def start_kernel(folder: Path, env, python=sys.executable):
    manager = KernelManager()
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=command)
    manager.start_kernel(cwd=str(folder), env=env)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        yield Kernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
