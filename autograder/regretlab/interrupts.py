"""Make SIGTERM stop a process as cleanly as Ctrl-C, and see that neither is ever lost."""

import signal
import sys
from types import FrameType


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _keep_interrupt


def _keep_interrupt(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that lands in a finalizer. Raise it again at the next call."""
    interrupt = dropped.exc_value
    if not isinstance(interrupt, KeyboardInterrupt):
        sys.__unraisablehook__(dropped)
        return

    def raise_again(frame: FrameType, event: str, argument: object) -> None:
        if frame.f_code is not _keep_interrupt.__code__:  # where it would be dropped too
            raise interrupt  # which also unsets this function

    # Not by sending the signal again, which would be handled, and dropped, inside this hook.
    sys.setprofile(raise_again)
