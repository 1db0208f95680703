"""Tell a fault of the machine from a student's own crash, by what the kernel says alone."""

import errno
import os
import signal
from contextlib import suppress

from regretlab.errors import GraderError

_SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)
# What a process can bring on itself. A confined one cannot send a signal or set a timer.
_OWN_SIGNALS = "SIGSEGV SIGBUS SIGILL SIGFPE SIGTRAP SIGSYS SIGABRT SIGPIPE SIGXFSZ"


class MachineFault(GraderError):
    """Nothing in the work or the course caused it, so a new worker starts the task again."""


def machine_fault(error: BaseException | None) -> MachineFault | None:
    """The fault of the machine behind an error in a trusted process, if there is one."""
    if error is None or isinstance(error, MachineFault):
        return error
    is_shortage = isinstance(error, OSError) and error.errno in _SHORTAGES
    no_thread = isinstance(error, RuntimeError) and "can't start new thread" in str(error)
    if is_shortage or no_thread or isinstance(error, MemoryError):
        return MachineFault(f"The grader ran short: {str(error) or 'out of memory'}.")
    return machine_fault(error.__cause__)


def signalled_from_outside(exit_code: int) -> bool:
    own = [getattr(signal, name, None) for name in _OWN_SIGNALS.split()]
    return exit_code < 0 and -exit_code not in own


def reap(pid: int) -> int:
    """End a child. Returns its exit code if it had already ended, and otherwise 0."""
    os.kill(pid, signal.SIGSTOP)  # first, or our SIGKILL would look like anyone else's
    status = os.waitpid(pid, os.WUNTRACED)[1]
    with suppress(ProcessLookupError, PermissionError):  # an unconfined child may have forked
        os.killpg(pid, signal.SIGKILL)
    if not os.WIFSTOPPED(status):
        return os.waitstatus_to_exitcode(status)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return 0
