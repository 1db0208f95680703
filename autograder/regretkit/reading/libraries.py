"""What the grading server withholds: libraries that it lacks, files, processes and the network."""

import ast
import socket
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from regretkit.reading.magics import parse
from regretkit.reading.old_numpy import DROPPED_NAMES, needed_by
from regretkit.reading.program import Program, script
from regretkit.reading.statements import PRIVATE_PACKAGES, WORD, packages, unused_imports

REFUSED = "a process, the network or a file outside its folder, which the server refuses"
_PARTS_OF = {"pylab": "matplotlib", "mpl_toolkits": "matplotlib"}
_ALWAYS_THERE = sys.stdlib_module_names | {"", "__main__", "regretkit", "subject", "IPython"}


def withheld(error: BaseException) -> str:
    """What `error` shows the code to need and not get, as a noun phrase; empty if it is plain."""
    if needed := needed_by(error) or str(vars(error).get("withheld", "")):
        return needed
    if isinstance(error, ModuleNotFoundError):
        package = str(error.name).partition(".")[0]
        misspelt_part = package in sys.modules and package != "google"  # which is many libraries
        if not misspelt_part and package not in PRIVATE_PACKAGES:
            return f"the module {error.name}, which the server lacks"
    elif isinstance(error, SyntaxError) and sys.version_info < (3, 12) and "f-string" in str(error):
        return "an f-string that may be valid from Python 3.12, which the server lacks"
    elif isinstance(error, FileNotFoundError):  # a download, a shell command or their own disk
        return "a file that was not submitted, or that only a shell command makes"
    elif isinstance(error, (PermissionError, socket.gaierror)):
        return REFUSED
    cause = error.__cause__ or getattr(error, "reason", None)
    return withheld(cause) if isinstance(cause, OSError) and cause is not error else ""


def server_warnings(
    program: Program, names: Iterable[str], folder: Path, libraries: Iterable[str]
) -> dict[str, str]:
    """A sentence for each answer that needs what the server lacks. `folder` is the student's."""
    known, found = _ALWAYS_THERE | set(libraries), {}
    for selection in program.first_tries(names):
        code = [program.steps[at].statement.code for at in sorted(selection.needed)]
        words = set(WORD.findall(" ".join(code)))
        if lacking := sorted(set(_lacking(code, words, folder, set(known)))):
            found[selection.name] = (
                f"It needs {' and '.join(lacking)}, which the server lacks. Do without, or it "
                "cannot be marked automatically."
            )
    return found


def _lacking(code: list[str], words: set[str], folder: Path, known: set[str]) -> Iterator[str]:
    for module in filter(None, map(parse, code)):
        nodes = list(ast.walk(module))
        idle = {body[at] for body, at in unused_imports(module)}
        idle |= {part for node in nodes if isinstance(node, ast.Try) for part in node.body}
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name("np" | "numpy"), name) if name in DROPPED_NAMES:
                    yield f"np.{name}"
                case ast.ImportFrom("numpy", [ast.alias(name)]) if name in DROPPED_NAMES:
                    yield f"np.{name}"
                case ast.Import() | ast.ImportFrom() if node not in idle:
                    for name in {_PARTS_OF.get(name, name) for name in packages(node)} - known:
                        known.add(name)
                        yield from _lacking_module(name, words, folder, known)


def _lacking_module(name: str, words: set[str], folder: Path, known: set[str]) -> Iterator[str]:
    if path := next(folder.glob(f"{name}.py"), None) or next(folder.glob(f"*/{name}.py"), None):
        steps = script(path.name, path.read_text("utf-8-sig", "replace"), words)
        yield from _lacking([step.statement.code for step in steps], words, folder, known)
    elif not (folder / name).is_dir():
        yield f"the library {name}"
