"""In the child: what stands for a function or an environment on the trusted side."""

import builtins
from collections.abc import Callable
from typing import Any

from regretkit.checks.calls import Raised, plain
from regretlab.sandbox.wire import HANDLE, REVIVED, exactly

Ask = Callable[[list[Any]], Any]


def accept_handles(ask: Ask) -> None:
    """From now on each handle that arrives is a proxy."""

    def use(handle: int, member: str, args: Any = None, keywords: Any = ()) -> Any:
        outcome = ask([handle, member, *exactly([args, dict(keywords)], plain)])
        if type(outcome) is Raised:
            kinds = (getattr(builtins, name, None) for name in outcome.family.split())
            raise next(filter(None, kinds), RuntimeError)(outcome.message)
        return outcome

    def protocol(member: str) -> Callable[..., Any]:
        return lambda own, *args, **keywords: use(own._handle, member, list(args), keywords)

    class Argument:
        def __init__(self, handle: int) -> None:
            self._handle = handle

        def __getattr__(self, member: str) -> Any:
            if member.startswith("_"):
                raise AttributeError(member)
            found = use(self._handle, member)
            if type(found) is Function:  # a method costs one trip, and not two
                setattr(self, member, found)
            return found

        def __bool__(self) -> bool:
            return True

        __len__, __getitem__ = protocol("__len__"), protocol("__getitem__")
        __iter__, __next__ = protocol("__iter__"), protocol("__next__")
        __contains__ = protocol("__contains__")

    class Function:
        """With no length or items, so that numpy takes it for one object."""

        __init__, __getattr__ = Argument.__init__, Argument.__getattr__
        __call__ = protocol("__call__")

    REVIVED[HANDLE] = lambda sent: (Function if sent[1] else Argument)(sent[0])
