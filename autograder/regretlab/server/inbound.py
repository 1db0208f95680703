"""Read the exchange, where any user may plant an impostor or change a folder while it is read.

Nothing is reached by a path. Each name is opened relative to its open parent, and is judged by
what was opened.
"""

import errno
import os
import pwd
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from regretkit.intake.folder import (
    SECRET_FILE,
    TIMESTAMP_FILE,
    Allowance,
    Refused,
    is_clutter,
    printable,
)
from regretlab.classroom.collecting import Exchange
from regretlab.classroom.exchange import Entry
from regretlab.errors import RegretlabError
from regretlab.files import digest
from regretlab.limits import Limits

_SEALED = 0o777  # the last thing that `nbgrader submit` does is to set this mode
_MAX_LABEL = 1000
_MAX_NOTEBOOKS = 20
_FEEDBACK_MODE = 0o711  # a page can be read only by someone who knows its secret name


@contextmanager
def opened(name: str, parent: int | None, flags: int = os.O_RDONLY) -> Iterator[int]:
    """A descriptor, which stays with its file whatever is renamed. No link or FIFO can trap it."""
    careful = os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
    descriptor = os.open(name, flags | careful, 0o644, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def inbound_folder(exchange: Exchange) -> Iterator[int]:
    with (
        _ours(exchange, str(exchange.folder), None) as course,
        _ours(exchange, "inbound", course) as inbound,
    ):
        yield inbound


def inbound_names(exchange: Exchange) -> list[str]:
    with inbound_folder(exchange) as inbound:
        return sorted(os.listdir(inbound))  # noqa: PTH208  (a descriptor, not a path)


@contextmanager
def feedback_folder(exchange: Exchange) -> Iterator[int]:
    with _ours(exchange, str(exchange.folder), None) as course:
        with suppress(FileExistsError):
            os.mkdir("feedback", _FEEDBACK_MODE, dir_fd=course)
            os.chmod("feedback", _FEEDBACK_MODE, dir_fd=course)  # whatever the umask
        with _ours(exchange, "feedback", course) as feedback:
            yield feedback


@contextmanager
def _ours(exchange: Exchange, name: str, parent: int | None) -> Iterator[int]:
    path = exchange.folder / name if parent is not None else exchange.folder
    impostor = RegretlabError(
        f"{path} is a link or belongs to another user. Run this as the account that released the "
        "assignment; if you are, find out who replaced the folder."
    )
    try:
        if not stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            raise impostor
    except FileNotFoundError:
        raise RegretlabError(
            f"There is no {path}. Set c.Exchange.root in nbgrader_config.py, and run "
            "`nbgrader release_assignment`."
        ) from None
    with opened(name, parent, os.O_RDONLY | os.O_DIRECTORY) as folder:
        if os.fstat(folder).st_uid not in (0, os.geteuid()):
            raise impostor
        yield folder


class Unfinished(Exception):
    """The folder is still being copied, or its copying was cut short."""


@dataclass
class Copy:
    """`arrived` is the last change to any part of it, by the clock that no user can set."""

    arrived: datetime = datetime.min
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        return digest(self.files.items())


@dataclass
class Address:
    """`nbgrader fetch_feedback` asks for one page for each notebook, named with the secret."""

    secret: str = ""
    notebooks: list[str] = field(default_factory=list)


def read_entry(inbound: int, entry: Entry, limits: Limits, check_owner: bool) -> Copy:
    with _part(entry.name, inbound, "The submission") as (folder, status):
        if check_owner and (owner := _user_name(status.st_uid)) != entry.student:
            raise Refused(f"It names {entry.student}, but belongs to {owner}.")
        if not stat.S_ISDIR(status.st_mode):
            raise Refused("The submission is a file, where a folder must be.")
        if not _is_finished(folder, status, entry):
            raise Unfinished
        copy = Copy()
        _read_folder(folder, "", status.st_uid, copy, Allowance(limits, copy.notes))
        _note_arrival(folder, status, copy)
        return copy


def read_address(inbound: int, name: str, limits: Limits) -> Address:
    """Empty if the folder gives none. A refused submission may still have one."""
    with suppress(Refused, Unfinished), _part(name, inbound, name) as (folder, status):
        secret = _label(folder, SECRET_FILE, status.st_uid)
        with os.scandir(folder) as listing:
            names = Allowance(limits, []).names_in(listing)
        notebooks = [
            each.removesuffix(".ipynb")
            for each in names
            if each.endswith(".ipynb") and not is_clutter(each) and printable(each) == each
        ]
        return Address(secret, notebooks[:_MAX_NOTEBOOKS]) if secret else Address()
    return Address()


def _is_finished(folder: int, status: os.stat_result, entry: Entry) -> bool:
    """Submitting copies the work, writes the timestamp, then the secret, and seals the folder."""
    stamp = _label(folder, TIMESTAMP_FILE, status.st_uid)
    if stat.S_IMODE(status.st_mode) == _SEALED:
        return bool(stamp)
    return stamp.strip() == entry.stamp and bool(_label(folder, SECRET_FILE, status.st_uid))


def _label(folder: int, name: str, owner: int) -> str:
    """One of the two small files that nbgrader adds; empty if it isn't there."""
    with suppress(Unfinished), _part(name, folder, name, owner) as (file, _):
        return os.read(file, _MAX_LABEL).decode("ascii", "ignore")
    return ""


def _read_folder(folder: int, prefix: str, owner: int, copy: Copy, allowance: Allowance) -> None:
    with os.scandir(folder) as listing:
        names = allowance.names_in(listing)
    for name in names:
        path = prefix + name
        if is_clutter(path):
            continue
        with _part(name, folder, printable(path), owner) as (part, status):
            if stat.S_ISDIR(status.st_mode):
                _read_folder(part, f"{path}/", owner, copy, allowance)
            else:
                allowance.count()
                if allowance.admits(printable(path), status.st_size, partial(_start, part)):
                    with os.fdopen(part, "rb", closefd=False) as file:
                        copy.files[path] = file.read(status.st_size)
            _note_arrival(part, status, copy)


def _start(file: int, size: int) -> bytes:
    return os.pread(file, size, 0)


def _note_arrival(part: int, before: os.stat_result, copy: Copy) -> None:
    if os.fstat(part).st_ctime_ns != before.st_ctime_ns:
        raise Unfinished
    changed = datetime.fromtimestamp(before.st_ctime, UTC).replace(tzinfo=None)
    copy.arrived = max(copy.arrived, changed)


@contextmanager
def _part(
    name: str, parent: int, shown: str, owner: int | None = None
) -> Iterator[tuple[int, os.stat_result]]:
    """An open folder or plain file. `nbgrader submit` makes nothing else, even of a link."""
    try:
        with opened(name, parent) as part:
            status = os.fstat(part)
            is_file = stat.S_ISREG(status.st_mode)
            if not is_file and not stat.S_ISDIR(status.st_mode):
                raise Refused(f"{shown} is a special file.")
            if is_file and status.st_nlink > 1:
                raise Refused(f"{shown} is a hard link.")
            if owner not in (None, status.st_uid):
                raise Refused(f"{shown} and its folder belong to different users.")
            yield part, status
    except (FileNotFoundError, PermissionError, BlockingIOError):
        raise Unfinished from None  # until it is sealed, it has its owner's umask
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise Refused(f"{shown} is a symbolic link.") from None
        raise Refused(f"{shown} cannot be read: {error.strerror}.") from None


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"user id {uid}"
