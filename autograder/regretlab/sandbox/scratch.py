"""The one folder that a child may write in: refill it, and measure what the child has added."""

import contextlib
import itertools
import math
import os
import shutil
from pathlib import Path

from regretlab.files import write_tree

_BLOCK = 4096  # what even an empty file costs
_MAX_DEPTH = 24


class Scratch:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._given = 0

    def refill(self, files: dict[str, bytes]) -> None:
        empty(self.path)
        write_tree(self.path, files)
        self._given = sum(len(content) + _BLOCK for content in files.values())
        os.utime(self.path, (0, 0))

    @property
    def touched(self) -> bool:
        return self.path.stat().st_mtime != 0

    def lacks_room(self, allowed: float, pid: int) -> bool:
        """Whether the disk is too full for a child to add what it is allowed to."""
        free = shutil.disk_usage(self.path).free
        return free < allowed and free + self.added(pid) < allowed

    def added(self, pid: int) -> float:
        """In bytes, including files that the child has deleted but still holds."""
        sizes: dict[int, int] = {}
        folders = [(str(self.path), 0), (f"/proc/{pid}/fd", -1)]
        while folders:
            folder, depth = folders.pop()
            if depth > _MAX_DEPTH:  # much deeper, and its path would be too long to look at
                return math.inf
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(OSError):
                        status = entry.stat(follow_symlinks=depth < 0)
                        if depth >= 0 and entry.is_dir(follow_symlinks=False):
                            folders.append((entry.path, depth + 1))
                        if depth >= 0 or status.st_nlink == 0:
                            sizes[status.st_ino] = status.st_size + _BLOCK
        # A deleted file that only a memory map holds open has a size that we cannot ask for.
        hidden = self._deleted_but_mapped(pid) - sizes.keys()
        return math.inf if hidden else sum(sizes.values()) - self._given

    def _deleted_but_mapped(self, pid: int) -> set[int]:
        try:
            maps = Path(f"/proc/{pid}/maps").read_bytes()
        except OSError:  # the child has gone, or this is not Linux
            return set()
        folder = os.fsencode(self.path.resolve())
        lines = maps.split(b"\n") if folder in maps else []
        return {int(x.split()[4]) for x in lines if folder in x and x.endswith(b"(deleted)")}


def empty(top: Path) -> None:
    """Subfolders are moved to the top one by one, so no depth is too great, as it is for rmtree."""
    folders, names = [str(top)], (f"{top}/{os.urandom(8).hex()}" for _ in itertools.count())
    while folders:
        folder = folders.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                folders.append(next(names))
                Path(entry.path).rename(folders[-1])
            else:
                os.unlink(entry.path)  # noqa: PTH108  (this runs for every submission)
        if folder != str(top):
            Path(folder).rmdir()
