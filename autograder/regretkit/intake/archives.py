"""Open a submission's zips in memory. Nothing is ever extracted to a path that a zip names."""

import io
import stat
import zipfile
import zlib
from functools import partial
from pathlib import PurePosixPath

from regretkit.intake.folder import Allowance, file_name, is_clutter, is_zip
from regretkit.intake.sizes import Sizes

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    RuntimeError,
    OSError,
    OverflowError,
)
_DIRECTORY_RECORD = b"PK\x01\x02"
_MAX_NAME, _ENCRYPTED = 1000, 0x1
# The other methods inflate a whole block at once, whatever size the entry declares.
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def checked_entries(archive: zipfile.ZipFile, size: int) -> list[zipfile.ZipInfo]:
    """The guard on any zip from outside, a student's or an LMS's. `size` is the zip's own."""
    entries = archive.infolist()
    if sum(entry.compress_size for entry in entries) > size:  # a small zip, slow to inflate
        raise zipfile.BadZipFile("its files overlap")
    # zipfile lets a comment of the wrong length swallow the entries after it.
    if any(_DIRECTORY_RECORD in entry.comment for entry in entries):
        raise zipfile.BadZipFile("its list of files is cut short")
    return entries


def points_outside(entry: zipfile.ZipInfo, path: PurePosixPath) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16) or leads_out(path)


def leads_out(path: PurePosixPath) -> bool:
    return path.is_absolute() or ".." in path.parts


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, most: int = 0) -> bytes:
    """No more than the size that it declares, or than `most`. Raises one of DAMAGE."""
    if entry.flag_bits & _ENCRYPTED or entry.compress_type not in _BOUNDED:
        raise zipfile.BadZipFile("it is encrypted, or compressed in an unusual way")
    with archive.open(entry) as file:
        # One byte more, so that even an entry that claims to be empty meets its checksum.
        return file.read(most or entry.file_size + 1)


def with_zips_opened(files: dict[str, bytes], limits: Sizes, notes: list[str]) -> dict[str, bytes]:
    """The files, with each zip replaced by a folder of the same name. Raises Refused."""
    opened = {name: content for name, content in files.items() if not is_zip(name)}
    allowance = Allowance(limits, notes)
    for name in filter(is_zip, files):
        try:
            opened |= _entries(name, files[name], allowance, notes)
        except DAMAGE:
            notes.append(f"{name} is damaged, encrypted or not an ordinary zip, and was ignored.")
    return opened


def _entries(name: str, content: bytes, allowance: Allowance, notes: list[str]) -> dict[str, bytes]:
    entries = {}
    # zipfile parses its whole directory before any entry can be counted.
    allowance.count_entries(content.count(_DIRECTORY_RECORD))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in checked_entries(archive, len(content)):
            path = PurePosixPath(file_name(entry.filename[:_MAX_NAME]).replace("\\", "/"))
            is_folder = not path.parts or entry.filename.endswith(("/", "\\"))
            if not leads_out(path) and (is_folder or is_clutter(str(path))):
                continue
            allowance.count()
            if len(entry.filename) > _MAX_NAME:
                notes.append(f"A file in {name} has too long a name, and was ignored.")
            elif points_outside(entry, path):
                notes.append(f"{str(path)[:100]} in {name} points outside it, and was ignored.")
            elif is_zip(path.name):
                notes.append(f"{path} is a zip inside {name}, and was not opened.")
            elif allowance.admits(
                f"{name}/{path}", entry.file_size, partial(read_entry, archive, entry)
            ):
                entries[f"{name}/{path}"] = read_entry(archive, entry)
    return entries
