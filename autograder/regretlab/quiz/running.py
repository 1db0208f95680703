"""Run what a paper prints, in the sandbox. That is where a question on code gets its key."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from regretkit.intake.companions import provided_files
from regretkit.reading.layout import notebook_layouts
from regretlab.files import tree
from regretlab.grading.bench import proved_sandbox
from regretlab.grading.setup import Setup
from regretlab.questions.quizzed import neat
from regretlab.sandbox.process import Stopped
from regretlab.sandbox.session import Calls, Session, Undefined, imports_in

# From each (code, call) to its value, or None unless that is a number that a person could reach.
Run = Callable[[list[tuple[str, str]]], list[float | None]]
_SECONDS = 2  # of CPU time, for one question
_INSIDE = Path(__file__).with_name("inside.py").read_text("utf-8")


class Runner:
    """One assignment's sandbox, which `cleanup` closes."""

    def __init__(self, setup: Setup, cleanup: ExitStack) -> None:
        cells = [s.source for one in notebook_layouts(setup.handout) for s in one.having("setup")]
        limits = replace(setup.limits, exercise_cpu_seconds=_SECONDS, sleep_seconds=_SECONDS)
        brief, provided = replace(setup, limits=limits), provided_files(tree(setup.handout))
        self._sandbox = proved_sandbox(brief, imports_in(cells), provided, cleanup)

    @contextmanager
    def child(self, set_up: list[str]) -> Iterator[Run]:
        """One that has seen no other code."""

        def run(programs: list[tuple[str, str]]) -> list[float | None]:
            calls = Calls("_worked_by_hand", [(each,) for each in programs])
            try:
                return list(map(_number, session.call(calls)))
            except (Stopped, Undefined):
                return [None] * len(programs)

        code = "\n".join([*set_up, _INSIDE])
        with closing(Session.of_code(self._sandbox, code, self._sandbox.provided)) as session:
            yield run


def _number(outcome: object) -> float | None:
    if isinstance(outcome, np.ndarray) and not outcome.shape:
        outcome = outcome.item()
    return neat(outcome) if isinstance(outcome, int | float) and type(outcome) is not bool else None
