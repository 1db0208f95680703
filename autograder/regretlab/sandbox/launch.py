"""Start children with a clean environment: by asking a fork server, or by exec."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from select import select
from typing import Any

from regretkit.student.running import GRADING_FLAG
from regretlab.course import ENGINE
from regretlab.limits import MB, Limits
from regretlab.sandbox import Confinement
from regretlab.sandbox.faults import MachineFault, reap
from regretlab.sandbox.readable import import_path, package_folders, readable_paths
from regretlab.sandbox.scratch import empty
from regretlab.sandbox.wire import Channel, pack

ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "MKL_THREADING_LAYER": "SEQUENTIAL",  # MKL's thread library aborts when it is confined
}
# How a new interpreter starts: its imports make many objects, and little garbage to look for.
FEW_COLLECTIONS = "import gc; gc.set_threshold(100_000); "


@dataclass
class Launched:
    """A running child. `reap` ends it, and returns its exit code if it had ended already."""

    pid: int
    channel: Channel
    reap: Callable[[], int]


class ForkServer:
    """The grader's handle on a fork server."""

    def __init__(self, course_root: Path, confinement: Confinement, limits: Limits) -> None:
        self._cap = limits.reply_mb * MB
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = start_python(
                f"from regretlab.sandbox.fork_server import main; main({theirs.fileno()})",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                cwd="/",
            )
        self._replies = Channel(self._control.fileno(), self._control.fileno())
        readable = readable_paths(course_root) if confinement == "landlock" else []
        listable = [str(folder) for folder in package_folders()]
        settings = pack([confinement, astuple(limits), readable, listable])
        self.scratch = Path(self._ask(self._replies.send, settings))

    def preload(self, imports: list[str]) -> None:
        self._ask(self._replies.send, pack(imports))

    def launch(self) -> Launched:
        (child_reads, we_write), (we_read, child_writes) = os.pipe(), os.pipe()
        try:
            pid = self._ask(socket.send_fds, self._control, [b"f"], [child_reads, child_writes])
        finally:
            Channel(child_reads, child_writes).close()
        return Launched(pid, Channel(we_read, we_write, self._cap), self._reap)

    def close(self) -> None:
        self._control.close()
        self._process.send_signal(signal.SIGCONT)
        self._last_words  # noqa: B018  (it waits for the process)
        with suppress(FileNotFoundError):  # only one that was killed leaves its folder
            empty(self.scratch.parent)
            self.scratch.parent.rmdir()

    def _reap(self) -> int:
        return self._ask(self._control.send, b"r")

    def _ask(self, send: Callable[..., object], *message: Any) -> Any:
        try:
            send(*message)
            while not select([self._control], [], [], 1)[0]:
                self._process.send_signal(signal.SIGCONT)  # in case it has been stopped
            return self._replies.receive()
        except (EOFError, ConnectionError):
            cause = self._last_words.rpartition("\n")[2] or "it was killed"
            raise MachineFault(f"The sandbox's fork server stopped: {cause}.") from None

    @cached_property
    def _last_words(self) -> str:
        return self._process.communicate()[1].decode(errors="replace").strip()


class Interpreters:
    """Stands in for a fork server where there is no Linux. Its children are unconfined."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._home = tempfile.TemporaryDirectory(prefix="regretlab-")
        self.scratch = Path(self._home.name, "scratch")
        self.scratch.mkdir()

    def preload(self, imports: list[str]) -> None:
        """Each child imports for itself."""

    def launch(self) -> Launched:
        return launch_interpreter(self._limits, self.scratch, [self.scratch])

    def close(self) -> None:
        self._home.cleanup()


def launch_interpreter(limits: Limits, folder: Path, import_from: list[Path]) -> Launched:
    """An unconfined child that runs in `folder`."""
    (child_reads, we_write), (we_read, child_writes) = os.pipe(), os.pipe()
    code = "from regretlab.sandbox.child import main; main()"
    process = start_python(code, stdin=child_reads, stdout=child_writes, cwd=folder)
    channel = Channel(we_read, we_write, limits.reply_mb * MB)
    channel.send(pack([astuple(limits), list(map(str, import_from))]))
    Channel(child_reads, child_writes).close()  # last, so that a dead child cannot fail the send

    def end() -> int:
        if sys.platform != "win32":
            process.returncode = reap(process.pid)
        process.kill()
        return process.wait()

    return Launched(process.pid, channel, end)


def start_python(code: str, **options: Any) -> "subprocess.Popen[bytes]":
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    environment = {
        **{key: os.environ[key] for key in ("SYSTEMROOT", "LD_LIBRARY_PATH") if key in os.environ},
        **ONE_THREAD,
        GRADING_FLAG: "1",
        "JOBLIB_MULTIPROCESSING": "0",  # so scikit-learn's n_jobs asks for no process
        "MALLOC_ARENA_MAX": "1",  # each arena would count 64 MB against the memory limit
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(cache / "matplotlib"),  # rebuilding the font list takes seconds
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TQDM_DISABLE": "1",
        "TMPDIR": tempfile.gettempdir(),
    }
    start = (
        # As a KeyboardInterrupt, it would look like one that the student had raised.
        "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); "
        # The engine's parent folder may hold the suites, so it stays on the path only for a moment.
        f"import sys; sys.path[:] = {[*import_path(), str(ENGINE.parent)]!r}; "
        "import regretlab, regretkit; sys.path.pop(); "
    )
    command = [sys.executable, "-P", "-s", "-B", "-c", FEW_COLLECTIONS + start + code]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)
