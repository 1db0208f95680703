"""Run a notebook's statements outside Jupyter. A statement that fails costs only itself."""

import __future__

import ast
import builtins
import dis
import importlib.machinery
import importlib.util
import linecache
import math
import os
import re
import shlex
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from regretkit.checks.calls import CELL_PREFIX, LOST, Raised, raised
from regretkit.diagnosing.diagnosis import NOT_ATTEMPTED
from regretkit.reading.cells import read_cells
from regretkit.reading.magics import WRITE_A_FILE, as_python
from regretkit.reading.old_numpy import NEWLY_EXPORTED
from regretkit.reading.program import SET_UP, Program, Selection, Step, in_order, script
from regretkit.reading.statements import RELEASED_PACKAGES, WORD, leftover_raise, unused_imports
from regretkit.student.clock import Clock
from regretkit.student.public import PublicChecks, Report

# Set while cells run for grading; check(), ready() and status() then do nothing.
GRADING_FLAG = "REGRETKIT_GRADING"
_STORE = "STORE_GLOBAL"
_INNER_IMPORT = re.compile(r"^[ \t]+(?:import|from) \w", re.MULTILINE)
_SCRATCH_SECONDS, _LEAST_SECONDS = 2.0, 0.1  # for status(): in all, and then for each statement


class Interpreter:
    """A fresh `__main__`, and an importer for the student's own modules in `folder`.

    Of those modules, only what `words` need is run; all of them, if `words` is None.
    """

    def __init__(self, folder: Path) -> None:
        self._main = ModuleType("__main__")
        self.namespace = vars(self._main)
        self.namespace.update(display=_ignore, input=_no_input, get_ipython=lambda: _Shell(self))
        self._folder, self._loaded = folder, list[str]()
        self._words: set[str] | None = None
        self._provided: Collection[str] = ()

    def __enter__(self) -> "Interpreter":
        self._outer, sys.modules["__main__"] = sys.modules["__main__"], self._main
        return self

    def __exit__(self, *error: object) -> None:
        sys.modules["__main__"] = self._outer
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        for name in self._loaded:
            sys.modules.pop(name, None)

    def admit_modules(self, words: Iterable[str] | None, provided: Collection[str] = ()) -> None:
        self._words = None if words is None else set(words)
        self._provided = {*provided, *RELEASED_PACKAGES}
        sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), self)

    def run(
        self, label: str, code: str, line: int = 1, binds: Collection[str] = ()
    ) -> Raised | None:
        return self._run_in(self.namespace, label, code, line, binds)

    def lose(self, names: Iterable[str], cause: Raised) -> None:
        _lose(self.namespace, names, cause)

    def why_lost(self, name: str) -> Raised | None:
        return self.namespace.get(LOST, {}).get(name)

    def run_file(self, path: Path, namespace: dict[str, Any]) -> None:
        source = source_of(path)
        for step in script(path.name, source, self._words, namespace is self.namespace):
            if self._words is not None:
                self._words.update(WORD.findall(step.statement.code))
            self._run_in(namespace, *step.request)

    def _run_in(
        self, namespace: dict[str, Any], label: str, code: str, line: int, binds: Collection[str]
    ) -> Raised | None:
        """A first try has numpy 1.26's star import, and a second, of everything, has today's."""
        if "*" not in binds or self._words is None:
            return _run(namespace, label, code, line, binds)
        before = {name: namespace.get(name, getattr(builtins, name)) for name in NEWLY_EXPORTED}
        failure = _run(namespace, label, code, line, binds)
        for name in before.keys() & namespace.keys():
            if namespace[name] is vars(np).get(name):
                namespace[name] = before[name]
        return failure

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        origin = Path(spec and spec.origin or "")
        own = origin.suffix == ".py" and origin.is_relative_to(self._folder)
        # A student's folder may hold their environment too.
        own = own and not any(part.endswith("-packages") for part in origin.parts)
        if spec and own and name.partition(".")[0] not in self._provided:
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._loaded.append(module.__name__)
        self.run_file(Path(str(module.__file__)), vars(module))


def source_of(path: Path) -> str:
    """A module's text, or a notebook's code cells."""
    if path.suffix != ".ipynb":
        return importlib.util.decode_source(path.read_bytes())
    cells = read_cells(path.read_bytes())
    return "\n".join(as_python(cell.source) for cell in cells if cell.kind == "code")


def _run(
    namespace: dict[str, Any], label: str, code: str, line: int, binds: Iterable[str]
) -> Raised | None:
    filename, lines = f"{CELL_PREFIX}{label}>", [f"{text}\n" for text in code.split("\n")]
    known = list(linecache.cache.get(filename, (0, 0, []))[2])  # type: ignore[misc]
    known += ["\n"] * (line - 1 - len(known))
    known[line - 1 : line - 1 + len(lines)] = lines
    linecache.cache[filename] = (0, None, known, filename)
    try:
        _execute("\n" * (line - 1) + code, filename, namespace)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        _lose(namespace, [*binds, *_unfinished_globals(error)], failure := raised(error))
        return failure
    return None


def _unfinished_globals(error: BaseException) -> Iterator[str]:
    """What the functions that `error` cut short would have bound with `global`."""
    for code in {frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)}:
        if code.co_filename.startswith(CELL_PREFIX):
            yield from (op.argval for op in dis.get_instructions(code) if op.opname == _STORE)


def _execute(code: str, filename: str, namespace: dict[str, Any]) -> None:
    source: Any = code
    if _INNER_IMPORT.search(code):
        source = ast.parse(code, filename)
        for body, at in unused_imports(source):
            body[at] = ast.parse(f"try: {ast.unparse(body[at])}\nexcept ImportError: pass").body[0]
    try:
        awaiting = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if task := eval(compile(source, filename, "exec", awaiting, dont_inherit=True), namespace):
            importlib.import_module("asyncio").run(task)
    except (NameError, AttributeError, TypeError):
        if not code.lstrip().startswith(("def ", "class ", "@")):
            raise
        # A type hint may name what the server lacks, and no answer needs its hints.
        lazy = __future__.annotations.compiler_flag
        exec(compile(source, filename, "exec", lazy, dont_inherit=True), namespace)


def _lose(namespace: dict[str, Any], names: Iterable[str], cause: Raised) -> None:
    namespace.setdefault(LOST, {}).update(dict.fromkeys(names, cause))


class _Shell:
    """Takes the place of IPython's shell, in which most magics and `!` commands do nothing."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self.user_ns, self.config = interpreter.namespace, dict[str, Any]()

    def system(self, command: str) -> None:
        name, _, line = command.strip().partition(" ")
        if name == "mkdir":
            self.run_line_magic(name, line)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in WRITE_A_FILE:
            *options, filename = line.split()
            mode = "a" if {"-a", "--append"} & set(options) else "w"
            path = Path(filename.strip("\"'"))
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open(mode, encoding="utf-8") as file:
                file.write(body)
            importlib.invalidate_caches()

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            path = Path(_operands(line)[0])
            path = path if path.suffix == ".ipynb" else path.with_suffix(".py")
            self._interpreter.run_file(path, self.user_ns)
        elif name == "mkdir":
            for folder in _operands(line):
                Path(folder).mkdir(parents=True, exist_ok=True)
        elif name == "env" and (setting := re.fullmatch(r"(\w+)[ =]+(.+)", line)):
            os.environ[setting[1]] = setting[2]

    def __getattr__(self, name: str) -> Any:
        return _ignore


def _operands(line: str) -> list[str]:
    return [word for word in shlex.split(line) if not word.startswith("-")]


def _ignore(*args: Any, **kwargs: Any) -> None:
    return None


def _no_input(prompt: str = "") -> NoReturn:
    raise EOFError("input() has nobody to answer it while the notebook is graded")


def skipped_note(step: Step, cause: Raised) -> str:
    cause = replace(cause, where="") if cause.where == step.place else cause
    return f"The statement at {step.place} was skipped. {cause}"


def undefined_message(cause: Raised | None) -> str:
    return f"is not defined as a function. {cause or ''}".strip()


def not_attempted(source: str) -> str:
    """The message for an answer that stops at its stub's line."""
    if not leftover_raise(source):
        return NOT_ATTEMPTED
    return f"{NOT_ATTEMPTED} Delete that `raise` line: your code below it never runs."


def check_program(
    program: Program,
    checks: dict[str, PublicChecks],
    folder: Path,
    starting: Callable[[str], None] = lambda step: None,
    seconds: float = math.inf,
) -> tuple[dict[str, Report], list[str]]:
    """Each answer's public report, with its code chosen as on the server, and notes."""
    notes: list[str] = []
    clock = Clock()

    def start(step: str, limit: float) -> None:
        starting(step)
        clock.restart(limit)

    def judged(selections: list[Selection]) -> Iterator[tuple[Selection, Report]]:
        waiting, deadline = deque(program.union(selections)), time.monotonic() + _SCRATCH_SECONDS
        needed = {at for selection in selections for at in selection.needed}
        with clock.running(), Interpreter(folder) as interpreter:
            start(SET_UP, math.inf)
            failures = filter(None, (interpreter.run(SET_UP, code) for code in program.set_up))
            notes.extend(f"The set-up cell fails: {failure}" for failure in failures)
            interpreter.admit_modules(program.words(selections))
            for selection in selections:
                while waiting and waiting[0] < selection.until:
                    step = program.steps[at := waiting.popleft()]
                    left = max(deadline - time.monotonic(), _LEAST_SECONDS)
                    start(step.label, seconds if at in needed else left)
                    if (failure := interpreter.run(*step.request)) and at in needed:
                        notes.append(skipped_note(step, failure))
                start(name := selection.name, seconds)
                answer = interpreter.namespace.get(name)
                if callable(answer) or (
                    checks[name].is_variable and not interpreter.why_lost(name)
                ):
                    report = checks[name].run(answer)
                    report.message = clock.stopped or report.message
                    yield selection, report
                else:
                    yield selection, Report([], [], undefined_message(interpreter.why_lost(name)))

    reports, again = {}, []
    for selection, report in judged(program.first_tries(checks)):
        reports[selection.name] = report
        if report.message:
            again += program.second_tries(selection, crashed=report.attempted)
        if report.message == NOT_ATTEMPTED and (answer := program.answer(selection.name)):
            report.message = not_attempted(answer.code)
    for selection, report in judged(in_order(again)) if again else []:
        if not report.message:
            reports[selection.name] = report
    return {name: reports[name] for name in checks}, list(dict.fromkeys(notes))
