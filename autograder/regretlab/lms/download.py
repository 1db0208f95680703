"""Sort a bulk download's entries by student, trusting none of them."""

import unicodedata
import zipfile
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from regretkit.intake.archives import DAMAGE, checked_entries, points_outside, read_entry
from regretkit.intake.folder import Allowance, Refused, is_clutter, is_zip
from regretkit.reading.cells import is_notebook
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE
from regretlab.errors import RegretlabError
from regretlab.limits import MB, Limits
from regretlab.lms import canvas
from regretlab.lms.formats import read_entry_name
from regretlab.lms.people import Person, Upload
from regretlab.times import in_utc

MAX_ENTRIES = 50_000
MAX_MB = 4096
REFUSAL_FILE = "NOT_IMPORTED.txt"
_MAX_NAME_BYTES, _MAX_PATH_CHARS = 240, 600
_DESKTOP_FILES = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass
class Parcel:
    """One student's entries, each under the name that they gave it."""

    person: Person
    late: bool = False
    entries: list[tuple[str, zipfile.ZipInfo]] = field(default_factory=list)
    attachments: dict[int, str] = field(default_factory=dict)
    placed: dict[str, zipfile.ZipInfo] = field(default_factory=dict)  # by its name in their folder
    refusal: str = "None of the files could be placed."


@contextmanager
def open_download(path: Path, users: Container[str], limits: Limits) -> Iterator["Download"]:
    """Damage anywhere in it is found here. `users` are the Canvas ids that are known."""
    if path.is_dir():
        raise RegretlabError(f"{path} is a folder. Give the zip file, or zip the folder again.")
    if path.stat().st_size > MAX_MB * MB:
        raise _too_big(path.name)
    with _refusing_damage(path.name):
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    with archive:
        with _refusing_damage(path.name):
            entries = checked_entries(archive, path.stat().st_size)
        if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > MAX_MB * MB:
            raise _too_big(path.name)
        yield Download(archive, path, users, limits)


class Download:
    """`unplaced` gathers (entry, reason), and `notes` whatever else the instructor should know."""

    def __init__(
        self, archive: zipfile.ZipFile, path: Path, users: Container[str], limits: Limits
    ) -> None:
        self._archive, self.name = archive, path.name
        self.made = in_utc(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        self.unplaced: list[tuple[str, str]] = []
        self.notes: list[str] = []
        entries = archive.infolist()
        named = {entry: readings for entry in entries if (readings := self._identify(entry))}
        if not named:
            example = "{}: {}".format(*self.unplaced[0]) if self.unplaced else "It has no files."
            raise RegretlabError(f"{self.name} holds no submission that can be placed. {example}")
        uploads = canvas.likeliest(list(named.values()), users)
        self.lms = Counter(upload.lms for upload in uploads).most_common(1)[0][0]
        self.parcels: dict[str, Parcel] = {}
        for upload, (entry, readings) in zip(uploads, named.items(), strict=True):
            self._add(upload, entry)
            if upload != readings[0] and upload.person.id not in users:
                self.notes.append(f"{entry.filename} was read as user {upload.person.id}'s.")
        self.ownerless = [entry for entry, _ in self.unplaced]  # these could be anyone's
        for parcel in self.parcels.values():
            self._place(parcel, limits)

    def files(self, parcel: Parcel) -> dict[str, bytes]:
        """Work that cannot be placed becomes a note, so that no older mark stands in for it."""
        files = {name: self._read(entry) for name, entry in parcel.placed.items()}
        return files or {REFUSAL_FILE: f"{parcel.refusal}\n".encode()}

    def _read(self, entry: zipfile.ZipInfo, most: int = 0) -> bytes:
        with _refusing_damage(self.name):
            return read_entry(self._archive, entry, most)

    def _place(self, parcel: Parcel, limits: Limits) -> None:
        notes: list[str] = []
        try:
            admitted = self._admitted(parcel, Allowance(limits, notes))
        except Refused as refusal:
            self.unplaced.append((f"the work of {parcel.person}", str(refusal)))
            parcel.refusal = str(refusal)
            return
        self.unplaced += [(f"a file of {parcel.person}", note) for note in notes]
        taken, repeated, placed = _Names(), set(), parcel.placed
        for name, entry in admitted:
            content = self._read(entry)
            if name in placed and self._read(placed[name]) == content:
                continue
            if not (free := taken.claim(name)):
                self.unplaced.append((entry.filename, "Its folder has the name of a file."))
                continue
            if free != name:
                repeated.add(name)
            placed[free] = entry
        self.notes += [
            f"{parcel.person} has several files called {name}. They are numbered from (2)."
            for name in sorted(repeated)
        ]
        if placed and not any(is_notebook(name) or is_zip(name) for name in placed):
            self.notes.append(f"{parcel.person} handed in no notebook, only {min(placed)}.")

    def _identify(self, entry: zipfile.ZipInfo) -> list[Upload]:
        path = _path(entry)
        if entry.filename.endswith(("/", "\\")) or _DESKTOP_FILES.intersection(path.parts):
            return []
        if readings := read_entry_name(path):
            return readings
        if canvas.is_anonymous(path):
            reason = "Canvas hides whose it is. Turn off anonymous grading and download again."
        else:
            reason = "Its name is not one that a Canvas or Moodle bulk download gives a file."
        self.unplaced.append((str(path)[:200], reason))
        return []

    def _add(self, upload: Upload, entry: zipfile.ZipInfo) -> None:
        if upload.lms != self.lms:
            self.unplaced.append((entry.filename, f"The rest of the zip is from {self.lms}."))
            return
        parcel = self.parcels.setdefault(upload.person.id, Parcel(upload.person))
        if upload.person != parcel.person:
            self.unplaced.append((entry.filename, f"Its number belongs to {parcel.person}."))
            return
        parcel.late |= upload.late
        parcel.entries.append((upload.path, entry))
        if upload.attachment:
            parcel.attachments[upload.attachment] = upload.path

    def _admitted(self, parcel: Parcel, allowance: Allowance) -> list[tuple[str, zipfile.ZipInfo]]:
        admitted = []
        for name, entry in parcel.entries:
            if reason := _objection(entry, PurePosixPath(name)):
                self.unplaced.append((entry.filename[:200], reason))
            else:
                allowance.count()
                if allowance.admits(name, entry.file_size, partial(self._read, entry)):
                    admitted.append((name, entry))
        return admitted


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


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", entry.filename).replace("\\", "/"))


def _objection(entry: zipfile.ZipInfo, path: PurePosixPath) -> str:
    if points_outside(entry, path) or points_outside(entry, _path(entry)):
        return "It is a link, or points outside the zip."
    if len(entry.filename) > _MAX_PATH_CHARS:
        return f"Its path is above the limit of {_MAX_PATH_CHARS} characters."
    if not path.parts or is_clutter(str(path)):
        return "Grading ignores hidden files, caches, deep folders and copies of the kit."
    if path.parts[0].casefold() in (TIMESTAMP_FILE, SECRET_FILE):
        return "nbgrader would take it for its own record of the submission."
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in path.parts):
        return f"Its name is above the limit of {_MAX_NAME_BYTES} bytes."
    return ""


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise RegretlabError(
            f"The file names in {name} are not in UTF-8. Use the zip as it was downloaded."
        ) from None
    except DAMAGE as error:
        raise RegretlabError(
            f"{name} is damaged or not a zip file ({error}). Download it again."
        ) from None


def _too_big(name: str) -> RegretlabError:
    return RegretlabError(
        f"{name} is above the limit of {MAX_ENTRIES} entries or {MAX_MB} MB unpacked. Download "
        "and import one section or group at a time."
    )
