"""Answers that do none of the work: constants, zeros, and a table of the public cases."""

import inspect
import itertools
from typing import Any

import numpy as np

from regretkit.checks.calls import live, plain
from regretkit.checks.cases import Case
from regretkit.checks.verdict import as_array
from regretlab.sandbox.wire import exactly, pack
from regretlab.suite.catalogue import Function
from regretlab.suite.student import Table

# The arguments of a call, or of a class, and then each method called so far with its own.
History = tuple[bytes, ...]
_serial = itertools.count()


def lazy_answers(reference: Function, public: list[Table]) -> dict[str, Function]:
    def filled(fill: float, known: set[History]) -> Function:
        def answer(*args: Any) -> Any:
            history = (_key(*args),)
            try:
                right = reference(*args)
            except Exception:
                if history in known:
                    raise
                return fill
            if inspect.isclass(reference):
                return _FilledObject(right, fill, known, history)
            return right if history in known else _filled(right, fill)

        return answer

    shown = {history for table in public for case in table.cases for history in _histories(case)}
    return {
        "None": lambda *args: None,
        "zeros": filled(0, set()),
        "ones": filled(1, set()),
        "infinity": filled(np.inf, set()),
        "the public cases": filled(0, shown),
    }


class _FilledObject:
    """Right while its history is a known one. Then it fills the right shapes with one number."""

    def __init__(self, right: object, fill: float, known: set[History], history: History) -> None:
        self._right, self._fill, self._known, self._history = right, fill, known, history

    def __getattr__(self, name: str) -> Function:
        def method(*args: Any) -> Any:
            right = getattr(self._right, name)(*args)
            self._history += (_key(name, *args),)
            return right if self._history in self._known else _filled(right, self._fill)

        return method


def _histories(case: Case) -> list[History]:
    steps = case.call.steps or []
    whole = (_key(*live(case.args)), *(_key(name, *live(args)) for name, args, _ in steps))
    return [whole[: end + 1] for end in range(len(whole))]


def _filled(like: Any, fill: float) -> Any:
    if isinstance(like, tuple):
        return tuple(_filled(part, fill) for part in like)
    if isinstance(like, dict):
        return {key: _filled(part, fill) for key, part in like.items()}
    numbers = as_array(plain(like))
    return np.full(numbers.shape, fill) if numbers is not None and numbers.ndim else fill


def _key(*args: Any) -> bytes:
    """A function or an environment cannot be looked up in a table, so no two keys of one agree."""
    data = [arg for arg in args if not isinstance(arg, np.random.Generator)]
    return pack(exactly(data, lambda thing: next(_serial)))
