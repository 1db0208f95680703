"""Stop a student's code that runs for too long, without a second process."""

import _thread
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

from regretkit.checks.calls import CELL_PREFIX

_TICK = 0.02  # seconds
_AGAIN = 0.5  # seconds, for a function that has run out of time once
_WAITING = 3  # code that sleeps is stopped after this many times its CPU limit
_IN_A_BROWSER = sys.platform == "emscripten"  # Pyodide has no alarm, thread or thread's clock
_cpu_time = time.process_time if _IN_A_BROWSER else time.thread_time


class TooSlow(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it pass."""


class Clock:
    """Times one step at a time. `stopped` says how that step was stopped, if it was."""

    def __init__(self) -> None:
        self._stuck: set[CodeType] = set()
        self.restart(math.inf)

    def restart(self, seconds: float) -> None:
        self._seconds, self.stopped = seconds, ""
        self._cpu, self._wall = _cpu_time(), time.monotonic()

    @contextmanager
    def running(self) -> Iterator[None]:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if _IN_A_BROWSER or not on_main_thread:  # only the main thread gets signals
            yield
            return
        with (_alarm if hasattr(signal, "setitimer") else _ticking_thread)(self._tick):
            yield

    def _tick(self, number: int, frame: FrameType | None) -> None:
        used = max(_cpu_time() - self._cpu, (time.monotonic() - self._wall) / _WAITING)
        if used < min(_AGAIN, self._seconds):
            return
        stack = [each.f_code for each, _ in traceback.walk_stack(frame)]
        own = [code for code in stack if code.co_filename.startswith(CELL_PREFIX)]
        if known := self._stuck.intersection(own[:-1]):
            self.stopped = self.stopped or f"calls {known.pop().co_name}, which does not finish."
        elif own and (used > self._seconds or own[-1] in self._stuck):
            self._stuck.add(own[-1])
            self.stopped = self.stopped or (
                f"was stopped after {self._seconds:g} seconds. Does it have an endless loop?"
            )
        if own and self.stopped:
            raise TooSlow(self.stopped)


_Handler = Callable[[int, FrameType | None], None]


@contextmanager
def _alarm(tick: _Handler) -> Iterator[None]:
    before = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@contextmanager
def _ticking_thread(tick: _Handler) -> Iterator[None]:
    """Windows has no alarm. This calls the handler without sending any real signal."""
    before, done = signal.signal(signal.SIGTERM, tick), threading.Event()

    def keep_ticking() -> None:
        while not done.wait(_TICK):
            _thread.interrupt_main(signal.SIGTERM)

    (thread := threading.Thread(target=keep_ticking, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        signal.signal(signal.SIGTERM, before)
