"""What a submission holds beyond the release and its answers, as it is stored with a result."""

import msgspec

from regretkit.reading.pictures import Answer

LOOSE_FILE = "loose.json"


class Piece(msgspec.Struct, omit_defaults=True):
    """A cell, a file or a page that could be the answer to a task."""

    id: str  # a fingerprint of what it holds
    label: str  # where it is, such as "cell 14" or "proofs.pdf, page 2"
    shown: Answer  # Markdown, in which any code is fenced
    tasks: list[str] = []  # those that it could answer, as NOTEBOOK/NAME
    named: list[str] = []  # those that its file is named for
    score: float | None = None  # what the tests give it, if it is other code for one exercise
    file: str = ""  # the submitted file to open, where `shown` cannot hold all of it


def read_pieces(content: bytes) -> list[Piece]:
    return msgspec.json.decode(content, type=list[Piece])
