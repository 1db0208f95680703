"""The submitted file behind a loose piece, for a marker to open on their own machine."""

from pathlib import PurePosixPath

from regretlab.course import Course
from regretlab.desk.queue import alias
from regretlab.errors import RegretlabError
from regretlab.record import store
from regretlab.record.opening import read
from regretlab.record.results import pieces_for
from regretlab.record.tasks import find_task
from regretlab.record.versions import Version
from regretlab.result.loose import Piece


def file_of(piece: Piece, version: Version) -> str:
    """The file that was handed in: for one inside a zip, the zip. Empty if there is none."""
    holding = (name for name in version.files if f"{piece.file}/".startswith(f"{name}/"))
    return next(holding, "")


def download(
    course: Course, assignment: str, task: str, student: str, piece: str
) -> tuple[str, bytes]:
    """A name and the content. `student` is an alias, and the name too tells no student."""
    record = read(course)
    asked = find_task(record[assignment].tasks, assignment, task)
    owners = [owner for owner in record[assignment].owners if alias(assignment, owner) == student]
    for standing in record.standings(assignment, owners).works:
        if not (standing.outcome and standing.version):
            continue
        for each in pieces_for(course, standing.outcome, asked):
            if each.id == piece and (file := file_of(each, standing.version)):
                name = f"{assignment}-{student}{PurePosixPath(file).suffix}"
                return name, store.fetch(course, standing.version.files[file])
    raise RegretlabError("That file is no longer part of the work that counts.")
