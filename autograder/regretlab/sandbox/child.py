"""The untrusted side: runs cells and calls functions on request. Nothing it says is believed."""

import builtins
import contextlib
import functools
import gc
import inspect
import io
import os
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import numpy.random.bit_generator

from regretkit.checks.calls import Call, Raised, Seed, attempt, plain
from regretkit.student.running import Interpreter
from regretlab.limits import MB, Limits
from regretlab.sandbox.first_names import offer_first_names
from regretlab.sandbox.proxies import accept_handles
from regretlab.sandbox.wire import Channel, pack

RUN, CALL, ADMIT, DONE, ASK, BEGIN, USE, CELL = range(8)
OUT_OF_MEMORY, TOO_MUCH_OUTPUT = 97, 98
_USUAL_THRESHOLD = 700
_NUMPY_ERRORS = np.geterr()
_ENTROPY = random.Random(0)  # seeds each generator that the code leaves unseeded


class _Sink(io.TextIOBase):
    """Counts and discards output."""

    encoding = "utf-8"

    def __init__(self, allowed: float) -> None:
        self._allowed = self._left = allowed
        self.buffer = io.BufferedWriter(io.FileIO(os.devnull, "w"))

    def renew(self) -> None:
        self._left = self._allowed

    def write(self, text: str) -> int:
        self._left -= len(text)
        if self._left < 0:
            os._exit(TOO_MUCH_OUTPUT)
        return len(text)

    def fileno(self) -> int:
        return self.buffer.fileno()

    def reconfigure(self, **options: Any) -> None:
        pass


def _sparing(real_print: Callable[..., None]) -> Callable[..., None]:
    """Formatting arrays that nobody will read could cost a right answer its time limit."""

    @functools.wraps(real_print)  # numba finds print by its name and module
    def sparing_print(*values: Any, file: Any = None, **options: Any) -> None:
        if file is None and type(sys.stdout) is _Sink:
            values = tuple(value for value in values if not isinstance(value, np.ndarray))
        real_print(*values, file=file, **options)

    return sparing_print


class _Notebook:
    def __init__(self, channel: Channel, interpreter: Interpreter, sink: _Sink) -> None:
        self._channel, self._interpreter, self._sink = channel, interpreter, sink
        self._namespace = interpreter.namespace
        self._borrowed: dict[str, Any] = {}
        self._own_parameters: dict[str, list[str]] = {}
        self._chance: tuple[Any, ...] | None = None  # the shared generators, before an answer drew
        self._remember()

    def admit(self, words: list[str] | None, provided: list[str], lent: Any, lost: Any) -> None:
        for names, cause in lost:
            self._interpreter.lose(names, cause)
        self._interpreter.admit_modules(words, provided)
        self._borrowed = {
            name: self._lent_function(name) if methods is None else self._lent_class(name, methods)
            for name, methods in lent
        }
        self._namespace.update(self._borrowed)

    def run(self, *statement: Any) -> Any:
        self._restore(as_left=True)
        failure = self._interpreter.run(*statement)
        self._remember()
        for name, lent in self._borrowed.items():
            if (own := self._namespace.get(name)) is not lent:
                with contextlib.suppress(Exception):
                    self._own_parameters[name] = list(inspect.signature(own).parameters)  # type: ignore[arg-type]
                self._namespace[name] = lent
        return _unless_out_of_memory(failure)

    def begin(self, as_left: bool) -> None:
        self._restore(as_left)
        self._chance = random.getstate(), np.random.get_state(), _ENTROPY.getstate()

    def _restore(self, as_left: bool) -> None:
        """Undo what an earlier answer did to the process, and perhaps what the notebook did."""
        if chance := self._chance:
            random.setstate(chance[0])
            np.random.set_state(chance[1])
            _ENTROPY.setstate(chance[2])
            self._chance = None
        folder, errors, filters = self._left
        self._sink.renew()
        with contextlib.suppress(OSError):
            os.chdir(folder)
        np.seterr(**(errors if as_left else _NUMPY_ERRORS))
        warnings.filters[:] = filters  # type: ignore[index]
        if not as_left:
            warnings.simplefilter("ignore")

    def call(self, name: str, calls: list[Any]) -> Any:
        function = self._namespace.get(name)
        if not callable(function):
            is_read = not any(Call(*call).args or Call(*call).steps is not None for call in calls)
            if function is None or function is ... or not is_read:
                return self._interpreter.why_lost(name)
            if isinstance(function, Iterator):  # a variable is read more than once
                function = self._namespace[name] = plain(function)
        return [_unless_out_of_memory(attempt(function, *call)) for call in calls]

    def _remember(self) -> None:
        with contextlib.suppress(OSError):  # the folder may have been removed
            self._left = Path.cwd(), np.geterr(), list(warnings.filters)

    def _ask(self, name: str, handle: Any, member: str, args: Any, keywords: Any) -> Any:
        """A keyword goes with its place in the student's own signature, where it has one."""
        own, named = [] if member else self._own_parameters.get(name, []), []
        for key in keywords or ():
            named.append([key, own.index(key) if key in own else None, _as_data(keywords[key])])
        data = None if args is None else list(map(_as_data, args))
        self._channel.send(pack([ASK, [name, handle, member, data, named]]))
        outcome = self._channel.receive()
        if isinstance(outcome, Raised):
            kind = RuntimeError if args is not None else AttributeError
            raise kind(f"{member or name} does not accept these arguments ({outcome.kind})")
        if isinstance(outcome, list):
            return tuple(outcome)
        return np.float64(outcome) if type(outcome) is float else outcome

    def _lent_function(self, name: str) -> Callable[..., Any]:
        return lambda *args, **keywords: self._ask(name, None, "", args, keywords)

    def _lent_class(self, name: str, methods: list[str]) -> type:
        """Its objects live beside the reference. Each one here holds only a handle."""

        def start(own: Any, *args: Any, **keywords: Any) -> None:
            own._lent_handle = self._ask(name, None, "", args, keywords)

        def method(member: str) -> Callable[..., Any]:
            return lambda own, *args, **kw: self._ask(name, own._lent_handle, member, args, kw)

        def attribute(own: Any, member: str) -> Any:
            if member.startswith("_"):
                raise AttributeError(member)
            return self._ask(name, own._lent_handle, member, None, None)

        members = {member: method(member) for member in methods}
        return type(name, (), {**members, "__init__": start, "__getattr__": attribute})


def serve(channel: Channel, limits: Limits, import_from: list[str]) -> NoReturn:
    def use(question: list[Any]) -> Any:
        with asking:  # an answer may have threads
            channel.send(pack([USE, question]))
            return channel.receive()

    def run_cell(*cell: Any) -> Any:
        from regretlab.sandbox.shell import SHELL  # only test cells need IPython

        return SHELL.run(sink, *cell)

    asking = threading.Lock()
    accept_handles(use)
    sink = _Sink(limits.output_mb * MB)
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), sink, sink
    builtins.print = _sparing(print)
    sys.path += import_from  # last, so that a stray numpy.py shadows nothing
    offer_first_names(Path(import_from[0]))
    warnings.simplefilter("ignore")
    _seed_everything()
    gc.set_threshold(_USUAL_THRESHOLD)  # garbage counts against the memory limit
    try:
        with Interpreter(Path(import_from[0])) as interpreter:
            notebook = _Notebook(channel, interpreter, sink)
            handlers: dict[int, Any] = {
                RUN: notebook.run,
                CALL: notebook.call,
                ADMIT: notebook.admit,
                BEGIN: notebook.begin,
                CELL: run_cell,
            }
            while True:
                request, *arguments = channel.receive()
                channel.send(pack([DONE, handlers[request](*arguments)]))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(1)


def main() -> None:
    """A child in an interpreter of its own, unconfined: for the course's code, and off Linux."""
    channel = Channel(os.dup(0), os.dup(1))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    limit_values, import_from = channel.receive()
    limits = Limits(*limit_values)
    if sys.platform == "linux":
        from regretlab.sandbox import confine

        confine.cap_resources(limits)
        confine.die_with_parent()
    serve(channel, limits, import_from)


def _seed_everything() -> None:
    """The same submission must get the same marks, even if it draws from unseeded generators."""
    random.seed(0)
    np.random.seed(0)
    numpy.random.bit_generator.randbits = _ENTROPY.getrandbits  # type: ignore[attr-defined]


def _unless_out_of_memory(outcome: Any) -> Any:
    if type(outcome) is Raised and outcome.kind.endswith("MemoryError"):
        raise MemoryError
    return outcome


def _as_data(value: Any) -> Any:
    if isinstance(value, np.random.Generator):
        return Seed.drawn(value)
    return plain(np.asarray(value) if isinstance(value, (list, tuple, range)) else value)
