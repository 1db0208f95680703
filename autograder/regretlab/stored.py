"""Read and write the JSON files that a course keeps. Each has a format number; absent means 1."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from regretlab.errors import RegretlabError
from regretlab.files import write_whole

Record = TypeVar("Record")


class Damaged(RegretlabError):
    """The file is there, but does not hold the record that it should."""


def read(path: Path, kind: type[Record], newest: int = 1) -> Record | None:
    """None if there is no such file. Keys that `kind` lacks are passed over."""
    try:
        saved = msgspec.json.decode(path.read_bytes())
        if isinstance(saved, dict) and msgspec.convert(saved.pop("format", 1), int) > newest:
            raise RegretlabError(f"{path} is from a newer regretlab. Upgrade this one.")
        return msgspec.convert(saved, kind, str_keys=True)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(f"{path} is damaged: {error}. Restore it from a copy.") from None


def write(path: Path, record: Any, durable: bool = False) -> None:
    """`record` is a msgspec.Struct or a dataclass."""
    write_whole(path, msgspec.json.encode({"format": 1, **msgspec.to_builtins(record)}), durable)
