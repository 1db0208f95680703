"""IPython's own shell, which runs a plain nbgrader notebook in the child, as a kernel would.

Importing this makes the shell, so the fork server does that once for the whole class.
"""

import _thread
import base64
import io
import linecache
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from pathlib import Path
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.extensions.storemagic import StoreMagics
from IPython.utils.text import SList
from traitlets.config import Config

from regretkit.checks.calls import CELL_PREFIX, MAX_MESSAGE, raised
from regretlab.sandbox.ran import NETWORK, SUBPROCESS, Ran

_LONGEST_OUTPUT, _PICTURE_BYTES = 3000, 2_000_000
_QUICK_FIGURES = {
    "print_figure_kwargs": {"bbox_inches": "tight", "dpi": 72, "pil_kwargs": {"compress_level": 3}}
}
_TICK_SECONDS = 0.2
_ALARM = getattr(signal, "SIGUSR1", signal.SIGINT)  # no signal is sent: only its handler is run
_NEEDS = dict.fromkeys(["subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"], SUBPROCESS)
_NEEDS |= dict.fromkeys(["socket.getaddrinfo", "socket.gethostbyname", "urllib.Request"], NETWORK)
_IDLE_COMMAND = re.compile(r"\s*(?:(?:ls|dir|cat|head|pwd|echo)\b[^>;&]*|.*\b(?:pip3?|conda) .*)")
_SCRIPT_MAGICS = ("bash", "sh", "script", "sx", "system", "python", "python3", "perl", "ruby")
_KERNEL_MAGICS = ("autosave", "clear", "less", "more", "man", "connect_info", "qtconsole")


class _Overran(KeyboardInterrupt):
    """The cell's time is up. As under nbgrader, what it has defined so far stays."""


class _Compiler(CachingCompiler):
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return SHELL.filename


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        if SHELL.ran.value is None:
            SHELL.ran.value = format_dict.get("text/plain", "")[:_LONGEST_OUTPUT]
        SHELL.show(format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *details: Any, **more: Any) -> None:
        SHELL.show(data)


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, sink: Any, is_stderr: bool) -> None:
        self._sink, self._is_stderr, self.buffer = sink, is_stderr, sink.buffer

    def write(self, text: str) -> int:
        ran = SHELL.ran
        if len(ran.printed) < _LONGEST_OUTPUT:
            ran.printed += text[:_LONGEST_OUTPUT]
        if self._is_stderr and text and _is_the_tests_own():
            ran.complaint = (ran.complaint + text)[-MAX_MESSAGE:]
        return self._sink.write(text)

    def fileno(self) -> int:
        return self._sink.fileno()


def _is_the_tests_own() -> bool:
    """Not a warning, a library's log line, or something that the student's code prints."""
    is_logged = False
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        if module == "__main__":
            return file not in SHELL.own_cells
        if module.endswith("warnings") or (is_logged and "-packages" in file):
            return False
        is_logged = module == "logging"
    return False


def _show_warning(message: Any, kind: Any, file: str, number: int, *more: Any) -> None:
    """A test that calls `warn` itself means to fail, as it does under nbgrader."""
    is_in_a_test = file.startswith(CELL_PREFIX) and file not in SHELL.own_cells
    if is_in_a_test and "warn(" in linecache.getline(file, number):
        SHELL.ran.complaint = str(message)[:MAX_MESSAGE]


class Shell(InteractiveShell):
    ran, filename, own_cells = Ran(), "", set[str]()
    _deadline: float | None = None
    _is_started = _is_test = False

    def run(self, sink: Any, label: str, source: str, seconds: float, *kind: bool) -> list[Any]:
        """Run one cell. Its `kind` is whether it is the student's, a test, and to be shown."""
        is_own, self._is_test, is_shown = kind
        if not self._is_started:
            self._start(sink)
        sink.renew()
        self.ran, self.filename = Ran(), f"{CELL_PREFIX}{label}>"
        self.own_cells.update([self.filename] * is_own)
        # Drawing what nobody will see is most of the cost of a notebook with plots.
        types = ["text/plain"] * (self._is_test or is_shown) + ["image/png"] * is_shown
        self.display_formatter.active_types = types  # type: ignore[union-attr]
        try:
            self._deadline = time.process_time() + seconds
            result = self.run_cell(source, store_history=True)
            self._deadline = None
            if error := result.error_before_exec or result.error_in_exec:
                self._fail(error)
        except _Overran:
            self._deadline = None
        return list(vars(self.ran).values())

    def show(self, data: dict[str, Any]) -> None:
        ran, picture = self.ran, data.get("image/png")
        if picture:
            picture = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
            if sum(map(len, [*ran.pictures, picture])) < _PICTURE_BYTES:
                ran.pictures.append(picture)
        elif "text/plain" in data and len(ran.printed) < _LONGEST_OUTPUT:
            ran.printed += data["text/plain"][:_LONGEST_OUTPUT] + "\n"

    def showtraceback(self, exc_tuple: Any = None, *options: Any, **more: Any) -> None:
        self._fail((exc_tuple or sys.exc_info())[1])

    def showsyntaxerror(self, *options: Any, **more: Any) -> None:
        self._fail(sys.exc_info()[1])

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *error: Any, **more: Any) -> dict[str, Any]:
        return {}  # a traceback for the history, which takes longer than most cells

    def system(self, cmd: str) -> None:
        if not _IDLE_COMMAND.fullmatch(cmd):
            self._refuse_command()

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self._refuse_command()
        return SList() if split else ""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "store" and not self.find_line_magic("store"):
            self.register_magics(StoreMagics)
            self.db = type(self.db)(Path("ipython_store").absolute())  # for the next notebook too
        if magic_name not in _KERNEL_MAGICS:
            return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _SCRIPT_MAGICS:
            return self._refuse_command()
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        pass

    def _refuse_command(self) -> None:
        """Any other cell goes on, as it does after a command fails. A test must not pass unrun."""
        self.need(SUBPROCESS)
        if self._is_test:
            raise RuntimeError("a shell command cannot run here")

    def _fail(self, error: BaseException | None) -> None:
        if error and not self.ran.error:
            self.ran.error = raised(error)
            self.need(self.ran.error.withheld)
            self.need("more memory than the server's limit" * isinstance(error, MemoryError))
            self.need("a magic that the server lacks" * ("agic function" in str(self.ran.error)))

    def need(self, what: str) -> None:
        if what and what not in self.ran.needs:
            self.ran.needs.append(what)

    def _start(self, sink: Any) -> None:
        self._is_started = True
        sys.modules["__main__"] = self.user_module
        sys.stdout, sys.stderr = _Stream(sink, False), _Stream(sink, True)
        sys.path.insert(next(n for n, path in enumerate(sys.path) if "-packages" in path), "")
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        warnings.filters[:] = _FILTERS  # type: ignore[index]
        warnings.showwarning = _show_warning  # type: ignore[assignment]
        shutil.copymode = shutil.copystat = lambda *paths, **options: None  # chmod is refused
        sys.addaudithook(_note_needs)
        signal.signal(_ALARM, self._overrun)
        threading.Thread(target=self._keep_time, daemon=True).start()

    def _keep_time(self) -> None:
        while True:
            _sleep(_TICK_SECONDS)
            if self._is_overdue():
                _thread.interrupt_main(_ALARM)

    def _is_overdue(self) -> bool:
        return _process_time() > (self._deadline or float("inf"))

    def _overrun(self, number: int, frame: Any) -> None:
        if self._is_overdue():
            self.ran.overran = True
            raise _Overran


def _note_needs(event: str, details: Any) -> None:
    """These can fail in silence, or be caught."""
    if event in _NEEDS:
        SHELL.need(_NEEDS[event])


def _once(magic: str, line: str) -> str:
    """`%timeit` runs its code for seconds, which matters only if the timings are kept."""
    return f"-n1 -r1 {line}" if magic == "timeit" and not line.lstrip().startswith("-") else line


def _new_shell() -> Shell:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell.instance(
            config=Config(HistoryManager={"enabled": False}, InlineBackend=_QUICK_FIGURES),
            ipython_dir=folder,
            compiler_class=_Compiler,
            displayhook_class=_Results,
            display_pub_class=_Displays,
        )
        shell.db  # noqa: B018  (it is made at first use, which needs the folder)
    return shell


def warm_up() -> None:
    """Do once what each child would otherwise do at its first cell, and at its first plot."""
    SHELL.run_cell("%time _ = 1", silent=True)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        # pyplot would draw each open figure after every cell, for a screen that is not there.
        type(pyplot.gcf().canvas).draw_idle = lambda *canvas, **options: None
        pyplot.plot([0, 1], label="$x$")
        pyplot.legend()
        pyplot.savefig(io.BytesIO(), bbox_inches="tight")
        pyplot.close("all")
    SHELL.reset(new_session=False)
    _FILTERS[:] = warnings.filters


_sleep, _process_time = time.sleep, time.process_time  # a test may patch these
_FILTERS = list(warnings.filters)
SHELL = _new_shell()
