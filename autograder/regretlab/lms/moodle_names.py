"""The names in Moodle's zips."""

import re
import unicodedata
from pathlib import PurePosixPath

from regretlab.lms.people import Person, Upload
from regretlab.record.decisions import MOODLE

DEFAULT_GROUP = "0"  # its folder has no number
# `file` is there in a download without folders.
_ENTRY = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]{1,20}))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
_NOT_IN_A_FOLDER = str.maketrans("_?*", "   ", "&<>\"`|':\\/")


def uploads(path: PurePosixPath) -> list[Upload]:
    for depth, part in enumerate(path.parts):
        if match := _ENTRY.fullmatch(part):
            own = "/".join(filter(None, [match["file"], *path.parts[depth + 1 :]]))
            person = Person(match["id"] or DEFAULT_GROUP, match["name"])
            return [Upload(MOODLE, person, own)] if own else []
    return []


def folder_name(name: str) -> str:
    """A name as Moodle spells it in a zip, with no underscore, which would end it."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_NOT_IN_A_FOLDER).split())
