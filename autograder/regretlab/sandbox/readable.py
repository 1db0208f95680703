"""Which paths student code may read: Python, its libraries and the kit, minus every secret."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from regretlab.course import ENGINE, KIT

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/fonts")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom")
# Libraries look in these, and fail if one is there but closed to them.
_LOOKED_UP = ["/etc/mime.types", "/usr/share/zoneinfo", "/sys/fs/cgroup/cpu.max"]
_LOOKED_UP += [f"/sys/fs/cgroup/cpu/cpu.cfs_{name}_us" for name in ("quota", "period")]


def is_library(module: str) -> bool:
    folders = [str(folder) for folder in package_folders()]
    return PathFinder.find_spec(module, folders) is not None


def package_folders() -> list[Path]:
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders = {*site.getsitepackages(), *user}
    return [Path(entry).resolve() for entry in sys.path if entry in folders]


def import_path() -> list[str]:
    """The standard library and installed packages, without anything added for this process."""
    library = Path(sysconfig.get_path("stdlib")).resolve()
    standard = [library, library / "lib-dynload", Path(sys.base_prefix, "DLLs")]
    # Libraries may also be installed on PYTHONPATH, as cluster modules and Nix do.
    added = [Path(p).resolve() for p in sys.path if p and any(Path(p).glob("*.dist-info"))]
    folders = [*standard, *added, *package_folders()]
    return [str(folder) for folder in dict.fromkeys(folders) if folder.is_dir()]


def readable_paths(course_root: Path) -> list[str]:
    prefixes = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    candidates: list[str | Path] = [*_SYSTEM, *_SYSTEM_FILES, *_LOOKED_UP, *prefixes]
    candidates += [*import_path(), KIT]
    roots = {Path(path).resolve() for path in candidates if Path(path).exists()}
    # Any installed copy of the engine carries a course, answers and all.
    copies = [
        copy.resolve()
        for root in roots
        for pattern in ("regretlab", "python3*/*-packages/regretlab")
        for copy in root.glob(pattern)
    ]
    secrets = {course_root.resolve(), ENGINE, *copies}
    return sorted({str(path) for root in roots for path in _without(root, secrets)})


def _without(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a secret is allowed entry by entry."""
    if path in secrets:
        return
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _without(entry, secrets)
        elif entry.exists() and not _touches(entry.resolve(), secrets):
            yield entry.resolve()


def _touches(path: Path, secrets: set[Path]) -> bool:
    return any(path.is_relative_to(secret) or secret.is_relative_to(path) for secret in secrets)
