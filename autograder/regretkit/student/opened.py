"""See which of the student's files their answers open, modules included."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from regretkit.intake.folder import is_clutter

_watching: list[dict[str, bool]] = []  # for each path, whether it was there to be read


class Opened:
    """`home` is the notebook's folder, and `code` all of the notebook's."""

    def __init__(self, home: Path, code: str) -> None:
        self._home, self._code = home, code
        self.beside: list[str] = []
        self.out_of_reach: list[str] = []

    @contextmanager
    def watching(self) -> Iterator[None]:
        """In the student's own kernel their modules are loaded already, so those are set aside."""
        loaded = {
            name: sys.modules.pop(name)
            for name, module in list(sys.modules.items())
            if name != "__main__" and self._own(getattr(module, "__dict__", {}).get("__file__"))
        }
        _install()
        _watching.append(seen := dict[str, bool]())
        try:
            yield
        finally:
            _watching.pop()
            sys.modules.update(loaded)
        for given in (path for path, is_read in seen.items() if is_read):
            path = Path(given)
            by_full_path = path.is_absolute() and given in self._code
            if (own := self._own(given)) and not by_full_path:
                self.beside.append(own)
            elif path.suffix not in ("", ".py") and path.name in self._code:
                self.out_of_reach.append(given)

    def _own(self, given: str | None) -> str:
        """Its name in the folder, which may also hold a whole Python."""
        path = Path(os.path.normpath(self._home / (given or "")))
        if not given or not path.is_relative_to(self._home):
            return ""
        name = path.relative_to(self._home).as_posix()
        is_library = path.is_relative_to(sysconfig.get_path("stdlib")) or "-packages/" in name
        return "" if is_library or is_clutter(name) else name


@cache
def _install() -> None:
    """Once, since an audit hook cannot be taken off again."""
    sys.addaudithook(_note)


def _note(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and _watching and isinstance(details[0], (str, os.PathLike)):
        path, _, flags = details
        is_read = not flags & (os.O_WRONLY | os.O_TRUNC) and Path(path).is_file()
        _watching[-1].setdefault(str(path), is_read)
