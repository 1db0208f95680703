"""What one worker's kinds of task share: the release, the suite and a sandbox."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from regretkit.intake.companions import provided_files
from regretkit.reading.layout import Layout
from regretkit.reading.program import Program
from regretlab.files import tree
from regretlab.grading.setup import Setup
from regretlab.result.answers import Answers
from regretlab.result.record import ExerciseResult, Result
from regretlab.sandbox.budget import Allowances, TimeAllowance
from regretlab.sandbox.proof import prove, require
from regretlab.sandbox.session import Sandbox, imports_in
from regretlab.suite.hints import Hints
from regretlab.suite.host import Suite
from regretlab.suite.reference_runner import ReferenceRunner


class Bench:
    """A sandbox starts when it is first needed, and `cleanup` closes it."""

    def __init__(
        self, setup: Setup, layouts: list[Layout], suite: Suite, cleanup: ExitStack
    ) -> None:
        self.setup, self.layouts, self.suite = setup, layouts, suite
        self.points = {name: points for layout in layouts for name, points in layout.points.items()}
        self.runner = ReferenceRunner(setup.course, setup.assignment, setup.limits)
        self.hints = Hints(self.runner, self.points)
        self._cleanup = cleanup
        cleanup.callback(self.runner.close)
        release = tree(setup.handout)
        self.provided = provided_files(release)
        self.released = {one.name: json.loads(release[f"{one.name}.ipynb"]) for one in layouts}

    @cached_property
    def sandbox(self) -> Sandbox:
        """For exercises."""
        code = [slot.source for layout in self.layouts for slot in layout.having("setup")]
        return self.new_sandbox(imports_in(code))

    def new_sandbox(self, preload: Sequence[str]) -> Sandbox:
        return proved_sandbox(self.setup, preload, self.provided, self._cleanup)


def proved_sandbox(
    setup: Setup, preload: Sequence[str], provided: dict[str, bytes], cleanup: ExitStack
) -> Sandbox:
    """One that has been shown to confine, unless the set-up asks for none. `cleanup` closes it."""
    require(setup.confinement)
    sandbox = Sandbox(setup.course.root, setup.confinement, setup.limits, preload, provided)
    cleanup.callback(sandbox.close)
    if setup.confinement != "none":
        prove(sandbox, setup.course)
    return sandbox


@dataclass
class Job:
    """One submission while it is marked. With `public_only`, nothing hidden is used."""

    result: Result
    files: dict[str, bytes]
    public_only: bool
    allowances: Allowances
    passes: Sequence[ExerciseResult] = ()  # each stands, if its answer's code has not changed
    cell_time: TimeAllowance | None = None
    made: dict[str, bytes] = field(default_factory=dict)  # files that its notebooks have written


@dataclass
class Notebook:
    """One released notebook, as it was graded."""

    work: Answers
    marks: list[ExerciseResult] = field(default_factory=list)  # of its exercises
    code: Program = field(default_factory=Program)
    beside: dict[str, bytes] = field(default_factory=dict)  # the files that it ran with
    edited: dict[str, bytes] = field(default_factory=dict)  # their own copies of some of those

    @property
    def wrong(self) -> list[str]:
        return [e.name for e in self.marks if not (e.tests and all(t.passed for t in e.tests))]

    @property
    def unanswered(self) -> list[str]:
        tried = {each.name for each in self.marks if each.attempted}
        return [name for name in self.wrong if name not in tried or not self.code.answer(name)]

    def using(self, names: set[str]) -> set[str]:
        """The exercises that were tried and are wrong, and whose code has one of these names."""
        code, tried = self.code, set(self.wrong) - set(self.unanswered)
        return {e for e in tried if names.intersection(code.words(code.first_tries([e])) or ())}
