"""The archives in tests/released/. Each was written by that release's own code; see record.py."""

import csv
import tarfile

from support.courses import CHECKOUT, run

FIRST, SECOND = "35cc753", "0c20097"
_KILLED = """
import importlib, os, signal, sys
from regretlab.cli import app

module, name, calls = importlib.import_module(sys.argv[1]), sys.argv[2], [0]
real = getattr(module, name)

def counted(*arguments, **options):
    calls[0] += 1
    if calls[0] == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*arguments, **options)

setattr(module, name, counted)
app(["overview"])
"""


def unpack(release, folder):
    with tarfile.open(CHECKOUT / "tests" / "released" / f"{release}.tar.xz") as archive:
        archive.extraction_filter = lambda member, _: member  # Debian 12's Python has no `filter=`
        archive.extractall(folder)
    return folder


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def kill_migration(course, function, call):
    """The command kills itself on that call of a function, such as "stored.write"."""
    module, _, name = f"regretlab.{function}".rpartition(".")
    done = run(course, "python", "-c", _KILLED, module, name, call, check=False)
    assert done.returncode == -9, done.stderr


def on_disk(folder):
    """Every file, hidden ones too, but no lock or cache."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    kept = (p for p in paths if p.suffix not in (".lock", ".pyc"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in kept}
