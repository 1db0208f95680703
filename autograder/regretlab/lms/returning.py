"""Zip feedback pages under the names by which Canvas and Moodle take them back."""

import html
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from zipfile import ZipFile

import msgspec

from regretkit.reading.cells import is_notebook
from regretkit.reading.layout import notebook_layouts
from regretlab.errors import RegretlabError
from regretlab.files import add_to_zip, zipped
from regretlab.lms.moodle_names import folder_name
from regretlab.lms.routes import Routes, Undeliverable
from regretlab.pages.feedback import Pages
from regretlab.record.decisions import CANVAS, MOODLE, Account
from regretlab.record.standing import Record, Standing
from regretlab.result.annotated import as_block

_MAIN = re.compile(r"<main>.*</main>", re.DOTALL)
_UNTRUSTED = """\
# Your feedback is below; there is nothing to run. If it looks plain and the maths is garbled,
# choose View > Activate Command Palette > Trust Notebook in JupyterLab."""
_KERNEL = {"name": "python3", "display_name": "Python 3"}  # or Jupyter asks for one
_UPLOAD = {
    CANVAS: "Give it to Re-Upload Submissions, on the assignment's page in Canvas.",
    MOODLE: 'Give it to "Upload feedback files in a zip" in Moodle, after the marks.',
}
_AS_TEXT = (".json", ".txt", "")  # what a browser may make of a notebook's suffix


@dataclass
class FeedbackZip:
    """`left_out` lists students under the reason."""

    sent: list[Standing] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def require_import(record: Record, assignment: str) -> None:
    if not record[assignment].accounts:
        raise RegretlabError(
            f"{assignment} was not imported from Canvas or Moodle, so there are no names for a "
            "zip. Leave out --zip, and use `nbgrader release_feedback`."
        )


def feedback_zip(
    record: Record, assignment: str, standings: list[Standing], archive: ZipFile
) -> FeedbackZip:
    """Adds one student or group at a time, and only under a number that the LMS gave to them."""
    upload, routes, used = FeedbackZip(), Routes(record, assignment), dict[str, Account]()
    notebooks = [layout.name for layout in notebook_layouts(record.course.release(assignment))]
    pages = Pages(record, assignment)

    def written(standing: Standing) -> dict[str, str]:
        folder = record.course.feedback(standing.student, assignment)
        return {name: (folder / f"{name}.html").read_text("utf-8") for name in notebooks}

    for standing in standings:
        try:
            account, group = routes.of(standing)
            # One file reaches the whole group, and a second would reach it again.
            team = account.team if group and account.lms == CANVAS else ""
            if (readers := f"group {team}" if team else account.id) not in used:
                shown = pages.for_group(standing, group) if group else written(standing)
                name = _for_canvas if account.lms == CANVAS else _for_moodle
                for path, content in name(account, shown).items():
                    add_to_zip(archive, path, content)
                used[readers] = account
            upload.sent.append(standing)
        except Undeliverable as reason:
            upload.left_out.setdefault(str(reason), []).append(standing.student)
    upload.notes += [_UPLOAD[lms] for lms in sorted({each.lms for each in used.values()})]
    return upload


def _for_moodle(account: Account, pages: dict[str, str]) -> dict[str, bytes]:
    """It reads the second part between underscores: a participant's number, or a group's."""
    folder = f"{folder_name(account.name)}_{account.id}_assignsubmission_file"
    return {f"{folder}/{name}": page for name, page in _as_files(pages).items()}


def _for_canvas(account: Account, pages: dict[str, str]) -> dict[str, bytes]:
    """Canvas shows the file under the name of the student's upload, so it is of that kind."""
    kinds = {_kind(name): number for number, name in sorted(account.attachments.items())}
    if ".html" in kinds and len(pages) == 1:
        kind, content = ".html", "".join(pages.values()).encode()
    elif ".zip" in kinds and ".ipynb" not in kinds:
        kind, content = ".zip", zipped(_as_files(pages))
    elif fitting := [each for each in (".ipynb", *_AS_TEXT) if each in kinds]:
        kind, content = fitting[0], _as_notebook(pages)
    elif kinds:
        raise Undeliverable("they uploaded no notebook or zip for Canvas to answer")
    else:
        raise Undeliverable("Canvas has no file of theirs to answer")
    # Canvas reads the first two numbers between underscores as the user and the upload.
    name = re.sub(r"[\W_]", "", account.name.lower())
    name = "student" if name.isdigit() or name in ("", "anon") else name
    return {f"{name}_{account.id}_{kinds[kind]}_feedback{kind}": content}


def _kind(name: str) -> str:
    return ".ipynb" if is_notebook(name) else PurePosixPath(name).suffix.lower()


def _as_files(pages: dict[str, str]) -> dict[str, bytes]:
    return {f"{name}-feedback.html": page.encode() for name, page in pages.items()}


def _as_notebook(pages: dict[str, str]) -> bytes:
    """Not through nbformat, whose validation takes seconds over a photo."""
    outputs = [
        {"output_type": "display_data", "metadata": {}, "data": {"text/html": _framed(page)}}
        for page in pages.values()
    ]
    cell: dict[str, object] = {"cell_type": "code", "id": "feedback", "metadata": {}}
    cells = [{**cell, "execution_count": None, "source": _UNTRUSTED, "outputs": outputs}]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": _KERNEL}}
    return msgspec.json.encode({**notebook, "cells": cells})


def _framed(page: str) -> str:
    """Jupyter removes the frame from a notebook that it does not trust, and keeps what is in it."""
    # In a frame, a bare "#" would lead to the address of the notebook.
    framed = html.escape(page.replace('<a href="#', '<a href="about:srcdoc#'))
    return (
        f'<iframe sandbox width="100%" height="900" style="border: 0" srcdoc="{framed}">'
        f"{as_block(''.join(_MAIN.findall(page)))}</iframe>"
    )
