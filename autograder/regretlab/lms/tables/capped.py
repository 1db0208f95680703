"""Call a function in a child process that has little memory and time."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE
from typing import TypeVar

import psutil

from regretlab.errors import RegretlabError
from regretlab.limits import MB

MEMORY_MB, CPU_SECONDS = 220, 2
T = TypeVar("T")


class OverCap(Exception):
    """The child ran out of memory or time."""


class Crashed(Exception):
    """The message is that of the child's exception."""


def capped(call: Callable[[], T]) -> T:
    """What `call` returns, or the RegretlabError that it raises. It must be fit to pickle."""
    from regretlab.sandbox.launch import start_python  # too much for the child to import

    code = f"from {__name__} import main; main()"
    with start_python(code, stdin=PIPE, stdout=PIPE, stderr=PIPE) as child:
        reply, errors = child.communicate(pickle.dumps(call))
    if child.returncode < 0 or b"MemoryError" in errors:
        raise OverCap
    if child.returncode:
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise Crashed(last_line.split(": ", 1)[-1])
    outcome = pickle.loads(reply)
    if isinstance(outcome, RegretlabError):
        raise outcome
    return outcome


def main() -> None:
    call = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        from resource import RLIMIT_AS, RLIMIT_CORE, RLIMIT_CPU, setrlimit

        memory = psutil.Process().memory_info().vms + MEMORY_MB * MB
        for kind, most in {RLIMIT_AS: memory, RLIMIT_CPU: CPU_SECONDS, RLIMIT_CORE: 0}.items():
            with suppress(ValueError):  # it is lower already
                setrlimit(kind, (most, most))
    try:
        outcome = call()
    except RegretlabError as refusal:
        outcome = refusal
    pickle.dump(outcome, sys.stdout.buffer)
