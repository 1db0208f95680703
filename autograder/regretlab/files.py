"""Write and fingerprint files."""

import hashlib
import io
import json
import os
import re
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
ORIGIN_FILE = ".regretlab-origin.json"
BESIDE = ".upgrade"  # the suffix of our copy of a file that the instructor has edited too
_AUTOGRADER = ("suites", "subject", "built")
_COPY = re.compile(r"release/[^/]+/(regretkit|subject)/")


def write_whole(path: Path, content: bytes | str, durable: bool = False) -> None:
    with replacing(path, durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that no reader ever sees part of it.

    `durable` is for what cannot be made again: it is on the disk before it has its name.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name: the next write reuses whatever a killed process left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def side_by_side(write: Callable[[Item], object], items: Collection[Item]) -> None:
    """For durable writes, which then share their waits for the disk."""
    pool = ThreadPoolExecutor(16)
    try:
        list(pool.map(write, items) if len(items) > 16 else map(write, items))
    finally:
        pool.shutdown(cancel_futures=True)


def digest(named_contents: Iterable[tuple[str, bytes]]) -> str:
    total = hashlib.sha256()
    for name, content in sorted(named_contents):
        total.update(f"{name!a} {len(content)}\n".encode())
        total.update(content)
    return total.hexdigest()


def visible_files(folder: Path) -> list[Path]:
    """The files under one of the course's own folders, without caches and hidden files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        found += [f"{parent}/{n}" for n in names if n[0] != "." and not n.endswith(BESIDE)]
    return sorted(map(Path, filter(os.path.isfile, found)))


def tree(folder: Path) -> dict[str, bytes]:
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in visible_files(folder)}


def replace_folder(folder: Path, new: Path, aside: Path) -> None:
    """Move `new` to `folder`, and what was there to `aside`. Safe to repeat after a kill."""
    if folder.exists():
        aside.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(aside)
    folder.parent.mkdir(parents=True, exist_ok=True)
    new.rename(folder)


def write_tree(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def differing(root: Path, files: dict[str, bytes]) -> list[str]:
    """Those that are already there, with other content."""
    there = (name for name in files if (root / name).exists())
    return [name for name in there if (root / name).read_bytes() != files[name]]


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Make `folder` hold these files and no others. No reader ever sees part of them."""
    new, old = (folder.with_name(f".{folder.name}.{end}") for end in ("partial", "old"))
    for left in (new, old):
        shutil.rmtree(left, ignore_errors=True)
    new.mkdir(parents=True)
    write_tree(new, files)
    replace_folder(folder, new, old)
    shutil.rmtree(old, ignore_errors=True)


def course_files(root: Path) -> dict[str, bytes]:
    """What a new course starts with: no release, seed, submission or mark."""
    settings = ("nbgrader_config.py", "regretlab.toml", ".gitignore", ORIGIN_FILE)
    return {name: (root / name).read_bytes() for name in settings if (root / name).exists()} | {
        f"{folder}/{name}": content
        for folder in ("source", "solutions", *(f"autograder/{name}" for name in _AUTOGRADER))
        for name, content in tree(root / folder).items()
    }


def built_course_files(root: Path) -> dict[str, bytes]:
    """With its releases, and the modules beside the config, which may name a plugin in one."""
    beside = [*root.glob("[!.]*.py"), *root.glob("autotests.yml")]
    modules = {path.name: path.read_bytes() for path in beside}
    releases = {f"release/{name}": content for name, content in tree(root / "release").items()}
    return course_files(root) | modules | releases


def packaged_files(checkout: Path) -> dict[str, bytes]:
    """Our own course, without the copies of the kit and of `subject` that `init` adds."""
    releases = {f"release/{name}": content for name, content in tree(checkout / "release").items()}
    return course_files(checkout) | {n: c for n, c in releases.items() if not _COPY.match(n)}


def visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    """In order of name. For a class's worth of them, this is ten times as quick as `glob`."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as listing:
        return sorted((each for each in listing if each.name[0] != "."), key=lambda each: each.name)
    return []


def notebook_bytes(notebook: object) -> bytes:
    """As Jupyter lays it out."""
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files always give the same zip."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            add_to_zip(archive, name, content)
    return buffer.getvalue()


def add_to_zip(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    """Scripts that start with #! are executable."""
    entry = zipfile.ZipInfo(name)
    entry.create_system = 3  # Unix, or unzip would ignore the mode
    entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
    # Deflating photos takes most of the time, and saves a quarter.
    is_photos = b"data:image/jpeg;base64,/9j/" in content or content.startswith(b"PK")
    archive.writestr(entry, content, zipfile.ZIP_STORED if is_photos else zipfile.ZIP_DEFLATED)
