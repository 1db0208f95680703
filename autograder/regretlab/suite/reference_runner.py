"""Run the course's own functions under limits, in a process that no student code ever enters.

A known mistake may never end, and a retry hands the reference whatever a student passes.
"""

from typing import Any

from regretlab.course import Course
from regretlab.errors import GraderError
from regretlab.limits import Limits
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.child import RUN
from regretlab.sandbox.launch import launch_interpreter
from regretlab.sandbox.process import Process, Stopped
from regretlab.sandbox.session import Calls
from regretlab.sandbox.wire import pack
from regretlab.suite.catalogue import Function


class ReferenceRunner:
    def __init__(self, course: Course, assignment: str, limits: Limits) -> None:
        self.limits = limits
        self._folder, self._roots = course.source(assignment), course.import_roots(assignment)
        self._process: Process | None = None
        self._loaded: set[str] = set()

    def call(self, function: Function, items: Any, budget: Budget) -> list[Any]:
        """One outcome for each (arguments, repeats). Raises Stopped."""
        if self._process is None or not self._process.alive:
            self.close()
            launched = launch_interpreter(self.limits, self._folder, self._roots)
            self._process = Process(launched, self.limits)
            self._loaded = set()
        alias = f"{function.__module__}.{function.__name__}".replace(".", "__")
        if alias not in self._loaded:
            self._load(self._process, function, alias)
        calls = Calls(alias, items)
        if calls.lent:
            self._process.host.offer(calls.lent, items)
        return self._process.request(calls.payload, budget)

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _load(self, process: Process, function: Function, alias: str) -> None:
        statement = f"from {function.__module__} import {function.__name__} as {alias}"
        try:
            failure = process.request(
                pack([RUN, alias, statement]), Budget("import", 60, self.limits)
            )
        except Stopped as stopped:
            failure = stopped
        if failure:
            raise GraderError(f"{function.__module__} cannot be imported: {failure}")
        self._loaded.add(alias)
