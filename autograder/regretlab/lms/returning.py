"""Zip feedback pages under the names by which Canvas and Moodle take them back."""

import html
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from zipfile import ZipFile

import msgspec

from regretkit.reading.layout import notebook_layouts
from regretlab.errors import RegretlabError
from regretlab.files import add_to_zip, zipped
from regretlab.record.decisions import Account
from regretlab.record.standing import Record, Standing
from regretlab.result.annotated import as_block

_MAIN = re.compile(r"<main>.*</main>", re.DOTALL)
_UNTRUSTED = """\
# Your feedback is below; there is nothing to run. If it looks plain and the maths is garbled,
# choose View > Activate Command Palette > Trust Notebook in JupyterLab."""
_KERNEL = {"name": "python3", "display_name": "Python 3"}  # or Jupyter asks for one
_UPLOAD = {
    "Canvas": "Give it to Re-Upload Submissions, on the assignment's page in Canvas.",
    "Moodle": 'Give it to "Upload multiple feedback files in a zip" in Moodle, after the marks.',
}


@dataclass
class FeedbackZip:
    """`left_out` lists students under the reason."""

    sent: list[Standing] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Undeliverable(Exception):
    """The message says why."""


def require_import(record: Record, assignment: str) -> None:
    if not record[assignment].accounts:
        raise RegretlabError(
            f"{assignment} was not imported from Canvas or Moodle, so there are no names for a "
            "zip. Leave out --zip, and use `nbgrader release_feedback`."
        )


def feedback_zip(
    record: Record, assignment: str, standings: list[Standing], archive: ZipFile
) -> FeedbackZip:
    """Adds one student at a time, and only under an id that the LMS itself gave to that student."""
    course, upload = record.course, FeedbackZip()
    notebooks = [layout.name for layout in notebook_layouts(course.release(assignment))]
    accounts: dict[str, Account] = {}
    # Of a student's two accounts, the one that handed in the work comes last, and is used.
    owners = {standing.owner for standing in standings}
    for id_, account in sorted(record[assignment].accounts.items(), key=lambda r: r[0] in owners):
        accounts[record.people.main(id_)] = account
    for standing in standings:
        folder = course.feedback(standing.student, assignment)
        pages = {name: (folder / f"{name}.html").read_text(encoding="utf-8") for name in notebooks}
        try:
            entries = _entries(accounts.get(standing.student), pages, bool(standing.partners))
            for name in sorted(entries.keys() - archive.NameToInfo.keys()):
                add_to_zip(archive, name, entries[name])
            upload.sent.append(standing)
        except _Undeliverable as reason:
            upload.left_out.setdefault(str(reason), []).append(standing.student)
    used = [accounts[standing.student] for standing in upload.sent]
    if any(each.lms == "Moodle" and each.listed is None for each in used):
        upload.notes.append(
            "There was no worksheet to check the numbers against. If this is a group assignment, "
            "do not upload the zip: import again with --sheet first."
        )
    upload.notes += [_UPLOAD[lms] for lms in sorted({each.lms for each in used})]
    return upload


def _entries(account: Account | None, pages: dict[str, str], in_group: bool) -> dict[str, bytes]:
    if not account:
        raise _Undeliverable(
            "a partner uploaded the work. In a group assignment Canvas passes that page on; for "
            "Moodle, import again with --sheet"
            if in_group
            else "their work did not come from the LMS"
        )
    if account.lms == "Canvas":
        return _for_canvas(account, pages)
    if account.listed is False:
        raise _Undeliverable("their number may be a group's, as it is not theirs in the worksheet")
    # Moodle reads the second part between underscores as the participant.
    name = re.sub(r"[_/\\]", " ", account.name)
    folder = f"{name}_{account.id}_assignsubmission_file"
    return {f"{folder}/{name}": page for name, page in _as_files(pages).items()}


def _for_canvas(account: Account, pages: dict[str, str]) -> dict[str, bytes]:
    """Canvas shows the file under the name of the student's upload, so it is of that kind."""
    kinds = {_kind(name): number for number, name in sorted(account.attachments.items())}
    if ".html" in kinds and len(pages) == 1:
        kind, content = ".html", "".join(pages.values()).encode()
    elif ".ipynb" in kinds:
        kind, content = ".ipynb", _as_notebook(pages)
    elif ".zip" in kinds:
        kind, content = ".zip", zipped(_as_files(pages))
    elif kinds:
        raise _Undeliverable("they uploaded no notebook or zip for Canvas to answer")
    else:
        raise _Undeliverable("no upload of theirs is on record; import the download again")
    # Canvas reads the first two numbers between underscores as the user and the upload.
    name = account.name.replace("_", "")
    name = "student" if name.isdigit() or name in ("", "anon") else name
    return {f"{name}_{account.id}_{kinds[kind]}_feedback{kind}": content}


def _kind(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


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
