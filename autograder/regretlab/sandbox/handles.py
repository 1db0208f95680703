"""A test's own functions and environments stay on the trusted side. An answer gets handles.

Through one it can call the thing, and read the public members that the course wrote. It gets no
library's members but Gymnasium's, since those would lead to the rest of this process.
"""

import itertools
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from types import ModuleType
from typing import Any

import msgpack
import numpy as np

from regretkit.checks.calls import Raised, raised
from regretkit.checks.given import Given
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.readable import is_library
from regretlab.sandbox.wire import HANDLE, WireError, encode, exactly, pack, unpack

Lent = dict[int, Callable[[], Any]]  # makes the thing behind each handle

_PROTOCOLS = ("__call__", "__len__", "__getitem__", "__contains__", "__iter__", "__next__")
_GYMNASIUM_METHODS = ("reset", "step", "close", "sample", "seed", "contains")
CLOSED = "a part of an argument that stays with the tests"
_MOST_OBJECTS = 100_000
_numbers = itertools.count()
_lent: Lent = {}


def pack_lending(message: Any) -> tuple[bytes, Lent]:
    """The message, with a handle for each thing in it that is not data."""
    payload, lent = _pack_with_given(message), dict(_lent)
    _lent.clear()
    return payload, lent


def _encode(value: Any) -> Any:
    if type(value) is not Given:
        return encode(value)

    def lend(part: Any) -> Any:
        if not (callable(part) or isinstance(part, Iterator) or _is_open(part, "reset")):
            raise TypeError(f"a {type(part).__name__} cannot be an argument, so pass its data")
        _lent[number := next(_numbers)] = partial(value.fresh_part, part)
        return _handle(number, part)

    return exactly(value.value, lend)


def _handle(number: int, thing: Any) -> Any:
    """With what the child needs to answer `callable`, `isinstance` and `__name__` by itself."""
    kind, name = type(thing), str(getattr(thing, "__name__", ""))
    return {HANDLE: [number, callable(thing), kind.__module__, kind.__name__, name]}


_pack_with_given = msgpack.Packer(default=_encode).pack


class OutOfTime(KeyboardInterrupt):
    """Of the one kind that is not taken for an exception of the code that was running."""


class Host:
    """The things that one child has handles to."""

    def __init__(self) -> None:
        self._things: dict[int, Any] = {}
        self._handles: dict[int, int] = {}  # by id, for members that are asked for again
        self._has_keepers = False

    def offer(self, lent: Lent, calls: Sequence[Sequence[Any]]) -> None:
        """An object of the student's may keep a handle from one batch of calls to the next."""
        self._has_keepers |= any(len(call) > 3 and call[3] is not None for call in calls)
        if not self._has_keepers:
            self._things, self._handles = {}, {}
        self._things |= {number: make() for number, make in lent.items()}
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGVTALRM, run_out_of_time)

    def answer(self, question: bytes, budget: Budget) -> bytes:
        """The time that it takes is the answer's. Raises OutOfTime."""
        clock = time.thread_time()
        match unpack(question):
            case [int(handle), str(member), list() | None as args, dict(keywords)]:
                budget.trips, budget.reads = budget.trips + 1, budget.reads + (args is None)
                _set_timer(max(budget.cpu_limit - budget.cpu, 0.01))
            case _:
                raise WireError
        try:
            with np.errstate(all="ignore"):
                return pack(exactly(self._use(handle, member, args, keywords), self._lend))
        except Exception as error:
            failure = raised(error)
            needs, family = failure.withheld, failure.family
            return pack(Raised(failure.kind, failure.message, withheld=needs, family=family))
        finally:
            _set_timer(0)
            budget.cpu += time.thread_time() - clock

    def _use(self, handle: int, member: str, args: Any, keywords: dict[str, Any]) -> Any:
        if handle not in self._things:
            raise ReferenceError("this belongs to an earlier call")
        thing = self._things[handle]
        if member == "__dict__":
            return {k: v for k, v in vars(thing).items() if k[0] != "_" and _is_open(thing, k)}
        if member in _PROTOCOLS:
            if args is None or not hasattr(type(thing), member):
                raise TypeError(f"a {type(thing).__name__} has no {member}")
            return getattr(thing, member)(*args, **keywords)
        is_open = args is None and not member.startswith("_") and _is_open(thing, member)
        if is_open:
            return getattr(thing, member)
        error = AttributeError(f"the {type(thing).__name__} offers no {member} here")
        vars(error)["withheld"] = CLOSED if member in dir(thing) else ""
        raise error

    def _lend(self, thing: Any) -> Any:
        if isinstance(thing, (type, ModuleType)) or len(self._things) > _MOST_OBJECTS:
            raise TypeError(f"a {type(thing).__name__} cannot be handed to an answer")
        if id(thing) not in self._handles:
            self._handles[id(thing)] = number = next(_numbers)
            self._things[number] = thing
        return _handle(self._handles[id(thing)], thing)


def _is_open(thing: Any, member: str) -> bool:
    if isinstance(thing, np.random.Generator):
        return member != "bit_generator"
    owner = next((kind for kind in type(thing).__mro__ if member in vars(kind)), type(thing))
    package = owner.__module__.partition(".")[0]
    if package == "gymnasium":
        return member in _GYMNASIUM_METHODS or not callable(getattr(thing, member, None))
    return not _is_foreign(package)


@cache
def _is_foreign(package: str) -> bool:
    return package in (*sys.stdlib_module_names, "regretlab", "regretkit") or is_library(package)


def _set_timer(seconds: float) -> None:
    if hasattr(signal, "setitimer"):  # not on Windows
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def run_out_of_time(*signal_details: object) -> None:
    raise OutOfTime
