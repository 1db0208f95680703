"""Tell Canvas's files from Moodle's."""

from pathlib import Path, PurePosixPath

from regretlab.errors import RegretlabError
from regretlab.lms import canvas, moodle, moodle_names
from regretlab.lms.people import Upload
from regretlab.lms.sheet import Sheet
from regretlab.lms.tables.table import Table

_TITLES = ("Student", "LastName", "Section", "Identifier", "Full name", "Maximum grade")


def read_sheet(path: Path) -> Sheet:
    table = Table.read(path, _TITLES)
    if canvas.is_gradebook(table):
        return canvas.CanvasGradebook(table)
    if moodle.is_worksheet(table):
        return moodle.MoodleWorksheet(table)
    raise RegretlabError(
        f"{path.name} starts neither like a Canvas gradebook (Student, ID) nor like a Moodle "
        "grading worksheet (Identifier, then 'Participant 12'). Use one of those, as downloaded."
    )


def read_entry_name(path: PurePosixPath) -> list[Upload]:
    """Each way to read it, the likelier first."""
    by_moodle, by_canvas = moodle_names.uploads(path), canvas.uploads(path)
    if any("_" in each.person.name for each in by_moodle):  # as it seldom has in Moodle
        return by_canvas + by_moodle
    return by_moodle or by_canvas
