"""The grader's handle on the confined process that decodes one submission's photos and PDFs."""

import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil

from regretlab.errors import GraderError
from regretlab.limits import MB, Limits
from regretlab.sandbox import Confinement
from regretlab.sandbox.faults import MachineFault, signalled_from_outside
from regretlab.sandbox.launch import start_python
from regretlab.sandbox.readable import readable_paths
from regretlab.sandbox.wire import Channel, WireError

PAGE_CPU_SECONDS = 10
SUBMISSION_CPU_SECONDS = 60
TOO_MUCH_MEMORY = "it needs too much memory to draw"
DAMAGED = "it is damaged"
_REPLY_MB = 8


class Request(msgspec.Struct):
    """For one page. The file follows in a message of its own, which is empty to mean the last."""

    page: int
    draw: bool  # or else only read its text


class Reply(msgspec.Struct):
    pages: int = 0  # in the whole file
    jpeg: bytes = b""  # empty if the file is best left as it is
    text: str = ""
    problem: str = ""  # completes "It is not shown, because"


class Decoder:
    """The process starts at the first request, and again after a file has ended it."""

    def __init__(self, course_root: Path, confinement: Confinement, limits: Limits) -> None:
        self._root, self._confinement, self._limits = course_root, confinement, limits
        self._process: subprocess.Popen[bytes] | None = None
        self._sent = b""
        self._seconds_left = float(SUBMISSION_CPU_SECONDS)
        self._stopped_because = ""

    def page(self, content: bytes, number: int, draw: bool) -> Reply:
        if self._seconds_left <= 0:
            return Reply(problem="the submission's pictures take too long to draw")
        process = self._process or self._start()
        try:
            with self._watched(process):
                self._channel.send(msgspec.msgpack.encode(Request(number, draw)))
                self._channel.send(b"" if content is self._sent else content)
                self._sent = content
                reply = msgspec.msgpack.decode(self._channel.read(), type=Reply)
        except (EOFError, BrokenPipeError):
            with suppress(subprocess.TimeoutExpired):
                if signalled_from_outside(process.wait(1)) and not self._stopped_because:
                    self.close()
                    raise MachineFault("The process that draws pictures was killed.") from None
            reply = Reply(problem=DAMAGED)
        except (WireError, msgspec.DecodeError, UnicodeDecodeError):
            reply = Reply(problem=DAMAGED)
        if self._stopped_because:
            reply = Reply(problem=self._stopped_because)
        if reply.problem in (DAMAGED, TOO_MUCH_MEMORY) or self._stopped_because:
            self.close()
            self._seconds_left -= 1  # so that starting it again is bounded too
        return reply

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._channel.close()
        self._process, self._sent, self._stopped_because = None, b"", ""

    def _start(self) -> "subprocess.Popen[bytes]":
        (child_reads, we_write), (we_read, child_writes) = os.pipe(), os.pipe()
        self._channel = Channel(we_read, we_write, _REPLY_MB * MB)
        self._process = process = start_python(
            "from regretlab.sandbox.decoder_main import main; main()",
            stdin=child_reads,
            stdout=child_writes,
            stderr=subprocess.PIPE,
            cwd="/",
        )
        Channel(child_reads, child_writes).close()
        readable = readable_paths(self._root) if self._confinement == "landlock" else []
        try:
            self._channel.send(msgspec.msgpack.encode([self._confinement, self._limits, readable]))
            self._channel.read()
        except (EOFError, BrokenPipeError):
            cause = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            self._channel.close()
            self._process = None
            failure = GraderError if cause else MachineFault
            raise failure(f"Pictures cannot be drawn: {cause or 'it was killed'}.") from None
        return process

    @contextmanager
    def _watched(self, process: "subprocess.Popen[bytes]") -> Iterator[None]:
        """Kills the process at a limit, which is what ends a read that would otherwise block."""
        meter, done = psutil.Process(process.pid), threading.Event()
        cpu, started = sum(meter.cpu_times()[:2]), time.monotonic()

        def used() -> float:
            return sum(meter.cpu_times()[:2]) - cpu

        def watch() -> None:
            with suppress(psutil.Error):
                while not self._stopped_because and not done.wait(0.1):
                    waited = time.monotonic() - started
                    if meter.memory_info().rss > self._limits.memory_mb * MB:
                        self._stopped_because = TOO_MUCH_MEMORY
                    elif used() > PAGE_CPU_SECONDS or waited > self._limits.wall_seconds:
                        self._stopped_because = "it takes too long to draw"
            if self._stopped_because:
                process.kill()

        watchdog = threading.Thread(target=watch)
        watchdog.start()
        try:
            yield
        finally:
            done.set()
            watchdog.join()
            with suppress(psutil.Error):
                self._seconds_left -= max(used(), (time.monotonic() - started) / 10)
