"""One student's files from the LMS, and the names that they get in a folder. None is trusted."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from regretkit.intake.archives import leads_out
from regretkit.intake.folder import Allowance, Refused, is_clutter, is_zip
from regretkit.reading.cells import holds_notebook
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE
from regretlab.limits import Limits
from regretlab.lms.people import Person

REFUSAL_FILE = "NOT_IMPORTED.txt"
_MAX_NAME_BYTES, _MAX_PATH_CHARS = 240, 600


@dataclass(frozen=True)
class Entry:
    name: str  # as the student gave it
    label: str  # as the instructor knows it
    size: int
    read: Callable[[int], bytes]  # at most so many bytes; with 0, all
    points_outside: bool = False


@dataclass
class Parcel:
    """`unplaced` gathers (entry, reason), and `notes` whatever else the instructor should know."""

    person: Person
    late: bool = False
    written: datetime = datetime.min  # its newest file, by the zip
    entries: list[Entry] = field(default_factory=list)
    attachments: dict[int, str] = field(default_factory=dict)
    unplaced: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def serial(self) -> int:
        """Canvas's number for its last file, or 0."""
        return max(self.attachments, default=0)

    def files(self, limits: Limits) -> dict[str, bytes]:
        """Work that cannot be placed becomes a note, so that no older mark stands in for it."""
        self.unplaced, self.notes, ignored = [], [], list[str]()
        try:
            admitted = self._admitted(Allowance(limits, ignored))
        except Refused as refusal:
            self.unplaced.append((f"the work of {self.person}", str(refusal)))
            return {REFUSAL_FILE: f"{refusal}\n".encode()}
        self.unplaced += [(f"a file of {self.person}", note) for note in ignored]
        files = self._under_free_names(admitted)
        if files and not any(is_zip(name) or holds_notebook(name, files[name]) for name in files):
            self.notes.append(f"{self.person} handed in no notebook, only {min(files)}.")
        return files or {REFUSAL_FILE: b"None of the files could be placed.\n"}

    def _admitted(self, allowance: Allowance) -> list[Entry]:
        admitted = []
        for entry in self.entries:
            if reason := _objection(entry):
                self.unplaced.append((entry.label[:200], reason))
            else:
                allowance.count()
                if allowance.admits(entry.name, entry.size, entry.read):
                    admitted.append(entry)
        return admitted

    def _under_free_names(self, entries: list[Entry]) -> dict[str, bytes]:
        files, taken, repeated = dict[str, bytes](), _Names(), set()
        for entry in entries:
            if files.get(entry.name) == (content := entry.read(0)):
                continue
            if not (free := taken.claim(entry.name)):
                self.unplaced.append((entry.label, "Its folder has the name of a file."))
                continue
            if free != entry.name:
                repeated.add(entry.name)
            files[free] = content
        self.notes += [
            f"{self.person} has several files called {name}. They are numbered from (2)."
            for name in sorted(repeated)
        ]
        return files


class _Names:
    """The paths taken in one folder, as a disk that ignores letter case sees them."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._copies: Counter[str] = Counter()

    def claim(self, name: str) -> str | None:
        """`name`, or "name (2)" if that is taken. None if it would lie inside a file."""
        path = free = PurePosixPath(name)
        folders = {str(parent).casefold() for parent in path.parents}
        if folders & self._files:
            return None
        while (key := str(free).casefold()) in self._files or key in self._folders:
            self._copies[name.casefold()] += 1
            free = path.with_stem(f"{path.stem} ({self._copies[name.casefold()] + 1})")
        self._files.add(key)
        self._folders |= folders
        return str(free)


def _objection(entry: Entry) -> str:
    path = PurePosixPath(entry.name)
    if entry.points_outside or leads_out(path):
        return "It is a link, or points outside their folder."
    if len(entry.label) > _MAX_PATH_CHARS:
        return f"Its path is above the limit of {_MAX_PATH_CHARS} characters."
    if not path.parts or is_clutter(str(path)):
        return "Grading ignores hidden files, caches, deep folders and copies of the kit."
    if path.parts[0].casefold() in (TIMESTAMP_FILE, SECRET_FILE):
        return "nbgrader would take it for its own record of the submission."
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in path.parts):
        return f"Its name is above the limit of {_MAX_NAME_BYTES} bytes."
    return ""
