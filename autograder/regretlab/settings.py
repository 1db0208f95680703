"""Read regretlab.toml. Each part of the engine declares the type of its own table."""

import difflib
import functools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from regretlab.errors import RegretlabError

Table = TypeVar("Table")
SETTINGS_FILE = "regretlab.toml"
_FORMAT = 1
_TABLES = ["format", "limits", "credit", "server", "term", "late", "totals", "canvas", "nbgrader"]


def read_table(path: Path, name: str, kind: type[Table]) -> Table | None:
    """None if the table is absent. An unknown key is passed over, with a warning."""
    table = _tables(path).get(name)
    if table is None:
        return None
    try:
        chosen = msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`")
        raise RegretlabError(f"{path.name}, [{name}]: {problem}. Mend it.") from None
    if fields := getattr(msgspec.inspect.type_info(kind), "fields", None):
        _warn_of_unknown(table, [field.encode_name for field in fields], f"[{name}] has no setting")
    return chosen


@functools.cache
def _decoded(text: str) -> dict[str, Any]:
    return msgspec.toml.decode(text)


def _tables(path: Path) -> dict[str, Any]:
    try:
        tables = _decoded(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RegretlabError(f"{path.name} is not valid TOML: {error}. Mend it.") from None
    if tables.get("format", _FORMAT) != _FORMAT:
        raise RegretlabError(f"{path.name} is from a newer regretlab. Upgrade this one.")
    _warn_of_unknown(tables, _TABLES, "there is no table")
    return tables


def _warn_of_unknown(given: Iterable[str], known: list[str], lacks: str) -> None:
    for key in sorted(set(given) - set(known)):
        guess = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(key, known, n=1))
        _warn_once(f"regretlab: {SETTINGS_FILE}: {lacks} {key!r}, so it is ignored.{guess}")


@functools.cache
def _warn_once(line: str) -> None:
    print(line, file=sys.stderr)
