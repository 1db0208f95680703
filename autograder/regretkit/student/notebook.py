"""check() and ready(), which judge the functions that are defined in this kernel."""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from regretkit.reading.layout import CASES_FILE, assignment_folder
from regretkit.student.public import PublicChecks, Report, load_checks
from regretkit.student.running import GRADING_FLAG, not_attempted


def check(function: Callable[..., Any]) -> None:
    """Run an exercise's public tests on your function, and say what is wrong first."""
    if GRADING_FLAG in os.environ:
        return
    name, report = _report(function, draw=True)
    if report.failed and "NBGRADER_EXECUTION" in os.environ:  # nbgrader sees only exceptions
        raise AssertionError(f"{name}: {report.message}")
    if report.attempted:
        titles = [f"✓ {t}" for t in report.passed] + [f"✗ {t}" for t in report.failed]
        print("\n".join(titles).replace("`", ""))
    print(f"{name}: {report.message or 'passes its public tests.'}{report.notes}")


def ready(*functions: Callable[..., Any]) -> bool:
    """Whether these answers pass their public tests. If not, say which are awaited."""
    if GRADING_FLAG in os.environ:
        return False
    waiting = [
        f"{name} ({'its check fails' if report.attempted else 'not attempted'})"
        for name, report in map(_report, functions)
        if report.failed
    ]
    if waiting:
        print(f"This experiment waits for {', '.join(waiting)}.")
    return not waiting


def _report(function: Callable[..., Any], draw: bool = False) -> tuple[str, Report]:
    checks, live = _checks(), vars(sys.modules["__main__"])
    own_name = getattr(function, "__name__", repr(function))
    # A decorated or aliased answer has another __name__, so go by the notebook's variable.
    name = next((name for name in checks if live.get(name) is function), own_name)
    if name not in checks:
        raise ValueError(f"{own_name} is not an exercise. Pass one of: {', '.join(checks)}.")
    report = checks[name].run(function, draw)
    if not report.attempted:
        with suppress(OSError, TypeError):  # a kernel keeps no text for some functions
            report.message = not_attempted(inspect.getsource(function))
    return name, report


def _checks() -> dict[str, PublicChecks]:
    if not ((folder := assignment_folder()) / CASES_FILE).exists():
        raise FileNotFoundError(
            f"{CASES_FILE} is not in {folder}. Keep the notebook in the folder it came in."
        )
    return load_checks(folder)
