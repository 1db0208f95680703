"""Which of a course's own files some code needs, found without running any of it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from os import listdir
from os.path import isdir, isfile
from pathlib import Path

from regretlab.files import visible_files

_DOTTED = re.compile(r"""["'](\w{1,99}(?:\.\w{1,99})+)["':]""")  # as given to import_module
_MAGIC = re.compile(r"^(\s*)[%!].*", re.MULTILINE)


@lru_cache(maxsize=1000)
def imported_names(code: str, package: str = "") -> tuple[str, ...]:
    """The dotted names that a module or a cell imports. Some of them are functions, not modules."""
    names: list[str] = []
    try:
        nodes = ast.walk(ast.parse(_MAGIC.sub(r"\1pass", code) if not package else code))
    except (SyntaxError, ValueError):
        return ()  # whoever runs it will say so
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            names += [".".join(filter(None, [above, node.module, a.name])) for a in node.names]
    return tuple(names)


def needed_files(
    entries: Iterable[Path], roots: list[Path], skip: Collection[str] = ()
) -> tuple[set[Path], set[str]]:
    """`entries` with the modules under `roots` that they load and the data that those name.

    Also the top-level name of everything imported. Packages in `skip` are not followed.
    """
    found: set[Path] = set()
    names, sought = set[str](), set[str]()
    waiting = [path for path in entries if path.is_file()]
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        found.add(path)
        if path.suffix != ".py":
            continue
        code = path.read_text(encoding="utf-8-sig", errors="replace")
        package = ".".join(below(roots, path).parent.parts)
        imported = set(imported_names(code, package or "."))
        names |= {name.partition(".")[0] for name in imported}
        waiting += _data_named(code, path.parent)
        for name in {*imported, package, *_dotted(code)} - sought:
            sought.add(name)
            waiting += [] if name.partition(".")[0] in skip else module_files(name, roots)
    return found, names


def below(roots: list[Path], path: Path) -> Path:
    """`path` from the nearest of the roots above it."""
    return path.relative_to(max(root for root in roots if str(path).startswith(f"{root}/")))


def module_files(name: str, roots: list[Path]) -> Iterator[Path]:
    """Each file under `roots` that importing `name` loads."""
    for place in map(str, roots):  # hundreds of names are tried, and Path is slow to make
        for part in filter(None, name.split(".")):
            place += f"/{part}"
            yield from map(Path, filter(isfile, [f"{place}/__init__.py", f"{place}.py"]))
            if not isdir(place):  # noqa: PTH112
                break


def _data_named(code: str, folder: Path) -> Iterator[Path]:
    """A file or folder beside a module is its data if a string there starts with that name."""
    for name in _quoted(code).intersection(listdir(folder)):  # noqa: PTH208
        path = folder / name
        if path.is_dir() and not (path / "__init__.py").exists():
            yield from visible_files(path)
        elif path.is_file() and path.suffix not in (".py", ".ipynb"):
            yield path


@lru_cache(maxsize=1000)
def _quoted(code: str) -> frozenset[str]:
    return frozenset(re.findall(r"""["']([\w-][\w .-]{0,99})["'/]""", code))


@lru_cache(maxsize=1000)
def _dotted(code: str) -> list[str]:
    return _DOTTED.findall(code)
