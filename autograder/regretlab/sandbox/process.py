"""The trusted side's handle on one child: ask it something, and stop it when it passes a limit.

Time and disk are settled at the end of a request, to within 5 ms. The watchdog only ends
early what would fail then anyway, so no mark depends on when it happened to look.
"""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil

from regretlab.limits import MB, Limits
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.child import ASK, DONE, OUT_OF_MEMORY, TOO_MUCH_OUTPUT, USE
from regretlab.sandbox.faults import MachineFault, machine_fault, signalled_from_outside
from regretlab.sandbox.handles import Host, OutOfTime
from regretlab.sandbox.launch import Launched
from regretlab.sandbox.scratch import Scratch
from regretlab.sandbox.wire import TooLarge, WireError, pack, unpack

_TICK_SECONDS = 0.03
# No call can write much in less, and settling after each step of a closed loop would be slow.
_SETTLING_SECONDS = 0.005
# How each message starts.
_DONE, _ASK, _USE = (pack([kind, None])[:-1] for kind in (DONE, ASK, USE))
_DISK_SLACK = 2  # the watchdog's multiple of the disk limit, which no one file can reach
GARBLED = "sent the grader something that is not a reply."


class Stopped(Exception):
    """The child is gone. The message completes a sentence about the code that was running."""

    def __init__(self, reason: str, out_of_time: bool = False) -> None:
        super().__init__(reason)
        self.out_of_time = out_of_time


class Process:
    def __init__(self, launched: Launched, limits: Limits, scratch: Scratch | None = None) -> None:
        self._launched, self._limits, self._scratch = launched, limits, scratch
        self.host = Host()
        self._budget: Budget | None = None
        self._settled: Budget | None = None
        self._due = 0.0  # when that budget must be settled again
        self._awaited: object | None = None  # a new object for each wait on the child
        self._breach: Stopped | None = None
        self._fault: MachineFault | None = None
        self._exit_code: int | None = None
        self._cpu = self._cpu_at_disk_check = self._cpu_at_disk_watch = 0.0
        self._charging = threading.Lock()
        self._closing = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    @property
    def alive(self) -> bool:
        return self._exit_code is None and self._breach is None and self._fault is None

    def request(
        self,
        payload: bytes,
        budget: Budget,
        answer: Callable[[bytes, Budget], bytes] | None = None,
        may_write: bool = False,
    ) -> Any:
        """The child's reply. `answer` handles any question that it asks on the way."""
        self._budget, channel = budget, self._launched.channel
        try:
            while True:
                self._awaited = object()
                channel.send(payload)
                message = channel.read()
                self._awaited = None
                if message.startswith(_DONE):
                    reply = unpack(message[len(_DONE) :])
                    if may_write or budget is not self._settled or time.monotonic() > self._due:
                        self._settle(budget, may_write)
                    return reply
                if message.startswith(_USE):
                    payload = self.host.answer(message[len(_USE) :], budget)
                elif answer and message.startswith(_ASK):
                    payload = answer(message[len(_ASK) :], budget)
                else:
                    raise WireError
        except OutOfTime:
            self.close()
            reason = budget.overrun or "gave one of the test's functions too much to do."
            raise Stopped(reason, out_of_time=True) from None
        except (EOFError, BrokenPipeError, WireError) as error:
            self.close()
            raise self._breach or Stopped(self._cause(error)) from None
        except Stopped:
            self.close()
            raise

    def close(self) -> None:
        """Raises MachineFault if the child was disturbed: every time, so no test can hide it."""
        if self._exit_code is None:
            # First, or the watchdog could signal a process id that has been given up.
            self._closing.set()
            self._watchdog.join()
            self._exit_code = self._launched.reap()
            self._launched.channel.close()
            self._fault = self._fault or self._disturbance(self._exit_code)
        if self._fault:
            raise self._fault

    def _disturbance(self, exit_code: int) -> MachineFault | None:
        if signalled_from_outside(exit_code) and not self._breach:
            return MachineFault(f"A process was killed from outside, by signal {-exit_code}.")
        allowed = self._limits.disk_mb
        if self._scratch and self._scratch.lacks_room(allowed * MB, self._launched.pid):
            return MachineFault(f"{self._scratch.path.parents[1]} has under {allowed:g} MB free.")
        return None

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TooLarge):
            return f"returned more than the limit of {self._limits.reply_mb:g} MB."
        if isinstance(error, WireError):
            return GARBLED
        if self._exit_code == OUT_OF_MEMORY:
            return f"passed the memory limit of {self._limits.memory_mb:g} MB."
        if self._exit_code == TOO_MUCH_OUTPUT:
            return f"printed more than the output limit of {self._limits.output_mb:g} MB."
        return "crashed Python or made it exit."

    def _settle(self, budget: Budget, may_write: bool) -> None:
        self._charge(budget)
        self._settled, self._due = budget, time.monotonic() + _SETTLING_SECONDS
        if overrun := budget.overrun:
            raise Stopped(overrun, out_of_time=True)
        if may_write or self._cpu - self._cpu_at_disk_check > _SETTLING_SECONDS:
            self._cpu_at_disk_check = self._cpu
            if self._scratch and self._scratch.touched and (full := self._disk_full(1)):
                raise full

    def _charge(self, budget: Budget) -> None:
        with self._charging:
            try:
                cpu = _cpu_seconds(self._launched.pid)
            except (OSError, psutil.Error):  # it has just died
                return
            budget.cpu += cpu - self._cpu
            self._cpu = cpu

    def _watch(self) -> None:
        if self._closing.wait(_TICK_SECONDS):
            return
        try:
            self._breach = self._first_breach()
        except psutil.NoSuchProcess:
            return
        except Exception as error:  # a child that nobody meters must not run on
            self._fault = machine_fault(error) or MachineFault(f"The watchdog failed: {error}.")
        if self._breach or self._fault:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._launched.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def _first_breach(self) -> Stopped | None:
        child = psutil.Process(self._launched.pid)
        cpu, awaited, clock = 0.0, None, time.monotonic()
        while not self._closing.wait(_TICK_SECONDS):
            if not (budget := self._budget):
                continue
            self._charge(budget)
            before = cpu, awaited, clock
            with child.oneshot():
                threads, status = child.num_threads(), child.status()
            if status == psutil.STATUS_STOPPED:
                raise MachineFault("A process was stopped from outside.")
            cpu, awaited, clock = self._cpu, self._awaited, time.monotonic()
            # Queueing for a core is not waiting, and nor is a pause between two requests.
            if awaited and status != psutil.STATUS_RUNNING:
                # At most a few ticks, so that a suspended grader charges nobody for the pause.
                waited = min(clock - before[2], 10 * _TICK_SECONDS)
                idle = awaited is before[1] and cpu - before[0] < _TICK_SECONDS / 10
                budget.waited += waited
                budget.asleep += waited if idle and status != psutil.STATUS_DISK_SLEEP else 0
            resting = awaited is before[1] and status != psutil.STATUS_RUNNING
            if breach := self._limit_passed(budget, threads, resting):
                return breach
        return None

    def _limit_passed(self, budget: Budget, threads: int, resting: bool) -> Stopped | None:
        if budget.overrun:
            return Stopped(budget.overrun, out_of_time=True)
        if threads > self._limits.threads:
            return Stopped(f"passed the limit of {self._limits.threads:g} threads.")
        if self._cpu - self._cpu_at_disk_watch <= (0 if resting else _TICK_SECONDS):
            return None  # looking is slow, and it takes CPU time to write
        self._cpu_at_disk_watch = self._cpu
        return self._disk_full(_DISK_SLACK)

    def _disk_full(self, times: float) -> Stopped | None:
        most = times * self._limits.disk_mb * MB
        if self._scratch and self._scratch.added(self._launched.pid) > most:
            return Stopped(f"passed the disk limit of {self._limits.disk_mb:g} MB.")
        return None


def _cpu_seconds(pid: int) -> float:
    if sys.platform == "linux":  # the id of that process's CPU clock, as clock_getcpuclockid gives
        return time.clock_gettime(~pid << 3 | 2)
    return sum(psutil.Process(pid).cpu_times()[:2])
