"""Call an answer and reduce whatever happens to plain data."""

import importlib
import linecache
import numbers
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, repeat
from pathlib import PureWindowsPath
from types import FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from regretkit.checks.given import MOST_ENTRIES, Given
from regretkit.reading.libraries import withheld

MAX_DEPTH = 8
MAX_MESSAGE = 300
MOST_YIELDED = 1000  # a generator may never end
CELL_PREFIX = "<notebook "
# Where a namespace keeps, for each name, the failure of the statement that would have bound it.
LOST = "__lost__"
# The kind of a NotImplementedError that comes from another function's stub.
WAITING = "waiting for a stub"
# An object stays in the process that made it. Only its key here, the handle, is passed around.
_OBJECTS: dict[int, Any] = {}
_MUTABLE = (np.ndarray, list, dict, set)
_WIDEST = {"b": bool, "f": np.float64, "c": np.complex128}


@dataclass(frozen=True)
class Seed:
    """Stands for `np.random.default_rng(value)` among a call's arguments."""

    value: int

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Seed":
        return cls(rng.bit_generator.random_raw() >> 1)  # integers(2**63), many times faster


class Call(NamedTuple):
    """One request to an answer: the arguments of `attempt`, after the function."""

    args: Sequence[Any] | None
    repeats: int = 0
    steps: Sequence[tuple[str, Sequence[Any], int]] | None = None
    handle: int | None = None
    watch: bool = False
    loop: tuple[str, str, int] | None = None


@dataclass(frozen=True)
class Foreign:
    """Stands for a returned object that is not data."""

    type_name: str


@dataclass(frozen=True)
class Raised:
    """An exception, and the last line of the student's own code that it passed through."""

    kind: str
    message: str
    where: str = ""
    line: str = ""
    function: str = ""
    withheld: str = ""  # what the code needed and the server does not offer, if that is why
    family: str = ""  # the names of its class and of those above that, with spaces between

    @property
    def at_stub(self) -> bool:
        """Whether this is a stub's own `raise NotImplementedError()`, and not a library's."""
        own = self.kind == "NotImplementedError" and (self.kind in self.line or not self.line)
        return own or self.kind == WAITING

    def __str__(self) -> str:
        if self.kind == WAITING:
            return f"it calls {self.function}, which still raises NotImplementedError."
        place = f" in {self.where}" if self.where else ""
        return f"{self.kind}{place}" + (f": {self.message}" if self.message else "")


def plain(value: Any, depth: int = 0) -> Any:
    """The data in `value`, free of any behaviour such as a custom `__eq__`."""
    kind = type(value)
    if value is None or kind is float or kind is bool or (kind is int and abs(value) < 2**63):
        return value
    if kind is np.ndarray and value.dtype == np.float64:
        return value.copy()
    if kind is np.float64 or kind is np.int64:
        return value.item()
    if kind is Foreign:
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, (int, np.integer)):
        return int(value) if -(2**63) <= int(value) < 2**63 else float(value)
    if isinstance(value, (numbers.Real, Decimal)):
        return float(value)
    if isinstance(value, (complex, np.complexfloating)):
        return complex(value)
    if isinstance(value, str):
        return str.encode(value, errors="replace").decode()
    if depth < MAX_DEPTH and isinstance(value, (list, tuple, range, ValuesView)):
        return [plain(item, depth + 1) for item in value]
    if depth < MAX_DEPTH and hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "biufc":
            return array.astype(_WIDEST.get(array.dtype.kind, np.int64))
        return plain(array.tolist(), depth + 1)
    if depth < MAX_DEPTH and isinstance(value, Iterator):
        return [plain(item, depth + 1) for item in islice(value, MOST_YIELDED)]
    if depth < MAX_DEPTH and isinstance(value, (Mapping, Set)):
        if len(value) > MOST_ENTRIES:
            return Foreign(f"{_short(kind.__name__)}, with over {MOST_ENTRIES:,} entries")
        if isinstance(value, Set):
            return {as_key(plain(item, depth + 1)) for item in value}
        return {as_key(plain(k, depth + 1)): plain(item, depth + 1) for k, item in value.items()}
    return Foreign(_short(kind.__name__))


def as_key(data: Any) -> Any:
    """`plain` makes a list of a tuple, and a set of a frozenset. A dict's key needs them back."""
    if isinstance(data, list):
        return tuple(map(as_key, data))
    return frozenset(data) if isinstance(data, set) else data


def attempt(
    function: Callable[..., Any],
    args: Sequence[Any] | None,
    repeats: int = 0,
    steps: Sequence[tuple[str, Sequence[Any], int]] | None = None,
    handle: int | None = None,
    watch: bool = False,
    loop: tuple[str, str, int] | None = None,
) -> Any:
    """What `function(*args)` returns or raises; with `repeats`, that many returns.

    With `steps`, the function is a class, and the outcome lists what each (method, arguments,
    repeats) returns on a new object. A `handle` keeps that object for later calls, whose `args`
    are None. With `watch`, a return comes with the positions of the arguments that it changed, and
    whether it cast inf or NaN to an integer. An answer that is a variable "returns" its value.
    With `loop`, which is (module, name, number of options), the arguments are that function's, and
    the outcome lists the answer's in each round.
    """
    try:
        if loop:
            return _played(function, args or (), *loop)
        if not callable(function):
            return _returns(lambda: function, args or (), repeats, watch)
        if steps is None:
            return _returns(function, args or (), repeats, watch)
        own = _OBJECTS[handle or 0] if args is None else function(*_given(args))
        if handle is not None:
            _OBJECTS[handle] = own
        return [_returns(getattr(own, method), *step) for method, *step in steps]
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit() in an answer costs only this call
        return raised(error)


def _returns(function: Callable[..., Any], args: Any, repeats: Any, watch: Any = False) -> Any:
    if not (repeats or watch):
        return plain(function(*_given(args)))
    made = live(args)
    given = _copies(made)
    if watch:
        with warnings.catch_warnings(record=True) as warned, np.errstate(invalid="warn"):
            warnings.simplefilter("always", RuntimeWarning)
            value = plain(function(*given))
    else:
        value = plain(function(*given))
    if repeats:
        value = _stacked([value, *_again(function, made, repeats - 1)])
    if not watch:
        return value
    arrays = [n for n, arg in enumerate(made) if type(arg) is np.ndarray]
    changed = [n for n in arrays if made[n].tobytes() != given[n].tobytes()]
    return [value, changed, any("encountered in cast" in str(each.message) for each in warned)]


def _again(function: Callable[..., Any], made: list[Any], times: int) -> list[Any]:
    columns = [
        map(type(arg).copy, repeat(arg, times)) if type(arg) in _MUTABLE else repeat(arg, times)
        for arg in made
    ]
    rows = zip(*columns, strict=True) if columns else repeat((), times)
    return [plain(function(*given)) for given in rows]


def _played(
    function: Callable[..., Any], args: Sequence[Any], module: str, name: str, n_options: int
) -> list[Any]:
    """The answer's outcomes in the run `module.name(choose, *args)`, until one is not an option."""
    outcomes: list[Any] = []
    options = range(n_options)

    def choose(*given: Any) -> int:
        outcomes.append(outcome := attempt(function, given))
        return options.index(outcome)

    # Whatever ends the run early, the test meets it too, or asks for the rounds that are missing.
    with suppress(Exception):
        getattr(importlib.import_module(module), name)(choose, *_given(args))
    return outcomes


def _stacked(values: list[Any]) -> Any:
    """One array is far cheaper to send and to judge than hundreds."""
    if all(type(value) is np.ndarray and value.shape == values[0].shape for value in values):
        return np.array(values)
    return values


def live(args: Sequence[Any]) -> list[Any]:
    """Arguments as an answer gets them."""
    return [np.random.default_rng(a.value) if type(a) is Seed else a for a in unwrapped(args)]


def unwrapped(args: Sequence[Any]) -> list[Any]:
    return [arg.fresh() if type(arg) is Given else arg for arg in args]


def _given(args: Sequence[Any]) -> list[Any]:
    """`_copies(live(args))` in one pass, since a closed loop does this in every round."""
    given = []
    for arg in args:
        if (kind := type(arg)) in _MUTABLE:
            arg = arg.copy()
        elif kind is Seed:
            arg = np.random.default_rng(arg.value)
        elif kind is Given:
            arg = arg.fresh()
        given.append(arg)
    return given


def _copies(args: Sequence[Any]) -> list[Any]:
    """Every call gets its own arrays, so an answer that changes one spoils no other call."""
    return [arg.copy() if type(arg) in _MUTABLE else arg for arg in args]


def raised(error: BaseException) -> Raised:
    """Describe `error` at the innermost frame that belongs to the notebook."""
    family = _short(" ".join(kind.__name__ for kind in type(error).__mro__))
    failure = replace(_located(error), family=family)
    if cause := _lost_cause(error):
        message = _short(f"{failure.message.partition(' (')[0]}, because of this: {cause}")
        return replace(failure, message=message, withheld=cause.withheld)
    return replace(failure, withheld=_short(withheld(error)))


def _lost_cause(error: BaseException) -> Raised | None:
    """Why a name is missing, if a statement that would have bound it was skipped."""
    name, frames = getattr(error, "name", None), list(traceback.walk_tb(error.__traceback__))
    if type(error) is NameError and frames:
        lost = frames[-1][0].f_globals.get(LOST, {})
    elif type(error) is AttributeError and type(error.obj) is ModuleType:
        lost = vars(error.obj).get(LOST, {})
    elif type(error) is ImportError:  # its name is the module's
        lost = getattr(sys.modules.get(name or ""), LOST, {})
        name = next((key for key in lost if repr(key) in str(error)), None)
    else:
        return None
    return lost.get(name) or lost.get("*")


def _located(error: BaseException) -> Raised:
    kind, message = _short(type(error).__name__), _short(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        where = f"{_file_label(error.filename)}, line {error.lineno}"
        return Raised(kind, _short(error.msg), where, _short(error.text or "").strip())
    own = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if not own:
        return Raised(kind, message)
    code, number = own[-1][0].f_code, own[-1][1]
    outer = [frame for frame, _ in own if not frame.f_code.co_name.endswith(("comp>", "expr>"))]
    line = _short(linecache.getline(code.co_filename, number).strip())
    function, caller = _owner(outer[-1] if outer else own[-1][0]), _owner(own[0][0])
    label = _file_label(code.co_filename)
    if function == caller:
        return Raised(kind, message, f"{label}, line {number}", line, function)
    named = label.endswith(f"({function})")
    where = f"{label}, line {number}" if named else f"{function}, line {number} of {label}"
    failure = Raised(kind, message, where, line, function)
    return replace(failure, kind=WAITING) if failure.at_stub else failure


def _owner(frame: FrameType) -> str:
    """The function or class that a student would name: not a method or a closure inside it."""
    name = getattr(frame.f_code, "co_qualname", "")
    if not name:  # Python 3.10
        own = frame.f_locals.get("self")
        name = frame.f_code.co_name if own is None else type(own).__name__
    return _short(name.partition(".")[0])


def _file_label(filename: str) -> str:
    if filename.startswith(CELL_PREFIX):
        return filename.removeprefix(CELL_PREFIX).removesuffix(">")
    # A live kernel names each cell's file with a number that means nothing to a student.
    path = PureWindowsPath(filename)  # which splits at either kind of slash
    return "its cell" if path.stem.isdigit() or "ipython-input" in path.name else path.name


def _short(value: object) -> str:
    text = str(value)
    text = text if len(text) <= MAX_MESSAGE else text[:MAX_MESSAGE] + "..."
    return text.encode(errors="replace").decode()
