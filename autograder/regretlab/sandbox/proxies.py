"""In the child: what stands for a function or an environment on the trusted side."""

import builtins
import sys
from collections.abc import Callable
from typing import Any

from regretkit.checks.calls import Raised, plain
from regretlab.sandbox.wire import HANDLE, REVIVED, exactly

Ask = Callable[[list[Any]], Any]


def _refusal(what: str) -> Exception:
    """One that leaves the mark to a person, since a notebook would allow it."""
    error = AttributeError(f"the server does not offer this: {what}")
    vars(error)["withheld"] = what
    return error


def accept_handles(ask: Ask) -> None:
    """From now on each handle that arrives is a proxy."""

    def use(handle: int, member: str, args: Any = None, keywords: Any = ()) -> Any:
        outcome = ask([handle, member, exactly(args, plain), exactly(dict(keywords), plain)])
        if type(outcome) is Raised:
            kinds = (getattr(builtins, name, None) for name in outcome.family.split())
            error = next(filter(None, kinds), RuntimeError)(outcome.message)
            vars(error)["withheld"] = outcome.withheld
            raise error
        return outcome

    def protocol(member: str) -> Callable[..., Any]:
        return lambda own, *args, **keywords: use(own._handle, member, list(args), keywords)

    class Proxy:
        __slots__ = ("_handle", "_module", "_class", "_name", "_kept", "__weakref__")

        def __init__(self, *sent: Any) -> None:
            self._handle, self._module, self._class, self._name = sent
            self._kept: dict[str, Any] = {}

        def __getattr__(self, member: str) -> Any:
            if member in Proxy.__slots__ or member.startswith("__") and member != "__dict__":
                if member == "__name__" and self._name:
                    return self._name
                raise AttributeError(member)
            if member in self._kept:
                return self._kept[member]
            found = use(self._handle, member)
            if type(found) is Function:  # a method costs one trip, and not two
                self._kept[member] = found
            return found

        def __setattr__(self, member: str, value: Any) -> None:
            if member in Proxy.__slots__:
                return object.__setattr__(self, member, value)
            raise _refusal(f"to set {member} on its argument")

        def __copy__(self, *memo: Any) -> Any:
            """A copy of an environment would show its future, and hide steps from the test."""
            if type(self) is Function:
                return self
            raise _refusal("a copy of its argument")

        __deepcopy__ = __copy__

        @property  # type: ignore[misc]
        def __class__(self) -> type:
            """The notebook's class of that name, or its library's, so that `isinstance` holds."""
            home = sys.modules.get(self._module) or sys.modules["__main__"]
            found = getattr(home, self._class, None)
            return found if isinstance(found, type) else type(self)

        def __repr__(self) -> str:
            return f"<{self._name or self._class}>"

    class Argument(Proxy):
        __slots__ = ()
        __len__, __getitem__ = protocol("__len__"), protocol("__getitem__")
        __iter__, __next__ = protocol("__iter__"), protocol("__next__")
        __contains__ = protocol("__contains__")

        def __bool__(self) -> bool:
            return True

    class Function(Proxy):
        """With no length or items, so that numpy takes it for one object."""

        __slots__ = ()
        __call__ = protocol("__call__")

    REVIVED[HANDLE] = lambda sent: (Function if sent[1] else Argument)(sent[0], *sent[2:])
