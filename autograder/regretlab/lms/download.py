"""Sort a bulk download's entries by student, trusting none of them."""

import unicodedata
import zipfile
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from regretkit.intake.archives import DAMAGE, checked_entries, points_outside, read_entry
from regretlab.errors import RegretlabError
from regretlab.limits import MB, Limits
from regretlab.lms import canvas
from regretlab.lms.formats import read_entry_name
from regretlab.lms.parcels import Entry, Parcel
from regretlab.lms.people import Upload
from regretlab.times import in_utc

MAX_ENTRIES = 50_000
MAX_MB = 4096
_DESKTOP_FILES = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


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
        self.lms = Counter(each[0].lms for each in named.values()).most_common(1)[0][0]
        ours = {e: [u for u in own if u.lms == self.lms] or own for e, own in named.items()}
        self.parcels: dict[str, Parcel] = {}
        for upload, entry in zip(canvas.likeliest([*ours.values()], users), named, strict=True):
            self._add(upload, entry)
            if upload != ours[entry][0] and upload.person.id not in users:
                self.notes.append(f"{entry.filename} was read as user {upload.person.id}'s.")
        self.ownerless = [entry for entry, _ in self.unplaced]  # these could be anyone's
        for parcel in self.parcels.values():
            parcel.files(limits)  # read once now, so that damage stops the import before it begins
            self.unplaced += parcel.unplaced
            self.notes += parcel.notes

    def _read(self, entry: zipfile.ZipInfo, most: int) -> bytes:
        with _refusing_damage(self.name):
            return read_entry(self._archive, entry, most)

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
        with suppress(ValueError):  # a zip's date may be no date
            parcel.written = max(parcel.written, datetime(*entry.date_time))
        read, outside = partial(self._read, entry), points_outside(entry, _path(entry))
        parcel.entries.append(Entry(upload.path, entry.filename, entry.file_size, read, outside))
        if upload.attachment:
            parcel.attachments[upload.attachment] = upload.path


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", entry.filename).replace("\\", "/"))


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
