"""One notebook in the sandbox: run its statements, call its answers, and restart it if it dies."""

import ast
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from regretkit.checks.calls import Raised
from regretkit.reading.magics import as_python, parse
from regretkit.reading.program import SET_UP, Program, Selection
from regretkit.student.running import skipped_note, undefined_message
from regretlab.errors import GraderError
from regretlab.limits import Limits
from regretlab.sandbox import Confinement
from regretlab.sandbox.budget import Allowances, Budget
from regretlab.sandbox.child import ADMIT, BEGIN, CALL, RUN
from regretlab.sandbox.handles import pack_lending
from regretlab.sandbox.launch import ForkServer, Interpreters
from regretlab.sandbox.process import GARBLED, Process, Stopped
from regretlab.sandbox.scratch import Scratch
from regretlab.sandbox.wire import pack

_SET_UP_SECONDS = 60


class Undefined(Exception):
    """The notebook has no such answer. `cause` is the failure that left it without one."""

    def __init__(self, cause: Raised | None) -> None:
        super().__init__(undefined_message(cause))
        self.cause = cause


class Calls:
    """A batch of (arguments, repeats) for one function, packed once however often it is sent."""

    def __init__(self, name: str, items: Sequence[tuple[Any, ...]]) -> None:
        self.name, self.items = name, items
        self.payload, self.lent = pack_lending([CALL, name, items])


class Lender(Protocol):
    """Answers a child's calls to helpers. `lent` pairs each with its methods, if it is a class."""

    lent: list[tuple[str, list[str] | None]]

    def answer(self, question: bytes, budget: Budget) -> bytes: ...


class Sandbox:
    """Starts children one at a time. The statements in `preload` run once, for all of them."""

    def __init__(
        self,
        course_root: Path,
        confinement: Confinement,
        limits: Limits,
        preload: Sequence[str] = (),
        provided: dict[str, bytes] | None = None,
    ) -> None:
        self.limits, self.confinement, self.provided = limits, confinement, provided or {}
        self.modules = sorted({name.split("/")[0].removesuffix(".py") for name in self.provided})
        self._launcher = (
            ForkServer(course_root, confinement, limits)
            if sys.platform == "linux"
            else Interpreters(limits)
        )
        self.scratch = self._launcher.scratch
        self._folder = Scratch(self.scratch)
        try:
            self._folder.refill(self.provided)
            self._launcher.preload(list(preload))
        except BaseException:
            self.close()
            raise

    def start(self, files: dict[str, bytes]) -> Process:
        """A new child, whose folder holds `files` and nothing that an earlier child left."""
        self._folder.refill(files)
        return Process(self._launcher.launch(), self.limits, self._folder)

    @property
    def is_touched(self) -> bool:
        """Whether the last child has added a file to its folder, or removed one."""
        return self._folder.touched

    def close(self) -> None:
        self._launcher.close()


@dataclass
class Notebook:
    """What all the sessions of one notebook share.

    `notes` say, by step, why it was skipped when it was last run.
    `killers` are the steps that stopped a child, and `survivors` those that ran to their end.
    """

    sandbox: Sandbox
    program: Program
    files: dict[str, bytes]
    allowances: Allowances
    notes: dict[int, str] = field(default_factory=dict)
    killers: dict[tuple[int, bool], Raised] = field(default_factory=dict)
    survivors: set[int] = field(default_factory=set)


class Session:
    """One run down a notebook, which pauses for each of `selections` in turn.

    The child starts at the first call. `errors` gathers what the current answer has raised.
    """

    def __init__(
        self, notebook: Notebook, selections: Sequence[Selection], lender: Lender | None = None
    ) -> None:
        self._notebook, self._ahead, self._lender = notebook, deque(selections), lender
        self._answer = lender.answer if lender else None
        self._process: Process | None = None
        self._waiting: deque[int] = deque()
        self._needed = {at for selection in selections for at in selection.needed}
        self._words = notebook.program.words(selections)
        self._budget = notebook.allowances.answers.budget()
        self._arrived = False
        self.errors: set[Raised] = set()

    @classmethod
    def of_code(cls, sandbox: Sandbox, code: str, files: dict[str, bytes]) -> "Session":
        """For the grader's own code, whose failure is the grader's error."""
        notebook = Notebook(sandbox, Program([code]), files, Allowances(sandbox.limits))
        return cls(notebook, [Selection("", frozenset(), 0)])

    def call(self, calls: Calls) -> list[Any]:
        """One outcome for each call. Raises Undefined or Stopped."""
        process = self._process
        if not (self._arrived and process and process.alive):
            process = self._arrive()
        if calls.lent:
            process.host.offer(calls.lent, calls.items)
        try:
            outcomes = process.request(calls.payload, self._budget, self._answer)
        except Stopped:
            if self._budget.went_on_reading:
                needs = "quicker reading of its argument's attributes than the server offers"
                self.errors.add(Raised("Stopped", "", withheld=needs))
            raise
        if outcomes is None or type(outcomes) is Raised:
            self.errors.add(outcomes or Raised("NameError", ""))
            raise Undefined(outcomes)
        if type(outcomes) is not list or len(outcomes) != len(calls.items):
            process.close()
            raise Stopped(GARBLED)
        if Raised in map(type, outcomes):
            self.errors.update(outcome for outcome in outcomes if type(outcome) is Raised)
        return outcomes

    @property
    def seconds(self) -> float:
        """What the current answer has used."""
        return self._budget.used

    def move_on(self) -> None:
        """The current answer has been judged."""
        answers = self._notebook.allowances.answers
        answers.charge(self._budget)
        self._ahead.popleft()
        self._budget, self._arrived, self.errors = answers.budget(), False, set()

    def start(self) -> Process:
        """A new child, with the set-up run. No student code has, so a failure is the grader's."""
        self.close()
        notebook, sandbox = self._notebook, self._notebook.sandbox
        process = self._process = sandbox.start(notebook.files)
        budget = Budget("set-up", _SET_UP_SECONDS, sandbox.limits)
        try:
            for code in notebook.program.set_up:
                if failure := process.request(pack([RUN, SET_UP, code]), budget):
                    raise GraderError(f"The course's own code fails: {failure}. Mend it.")
            lent = self._lender.lent if self._lender else []
            steps = notebook.program.steps
            lost = [(steps[at].request[-1], why) for (at, _), why in notebook.killers.items()]
            process.request(pack([ADMIT, self._words, sandbox.modules, lent, lost]), budget)
        except Stopped as stopped:
            raise GraderError(f"A new sandbox {stopped} Run `regretlab doctor`.") from None
        self._waiting = deque(notebook.program.union(self._ahead))
        return process

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _arrive(self) -> Process:
        """Run the steps up to the current answer. One that stops the child is then left out."""
        selection, process = self._ahead[0], self._process
        while True:
            if not (process and process.alive):
                if self._budget.overrun:
                    raise Stopped(self._budget.overrun, out_of_time=True)
                process = self.start()
            while process.alive and self._waiting and self._waiting[0] < selection.until:
                self._run(process, self._waiting.popleft())
            if process.alive:
                process.request(pack([BEGIN, selection.later]), self._budget)
                self._arrived = True
                return process

    def _run(self, process: Process, at: int) -> None:
        notebook, needed = self._notebook, at in self._needed
        step, key = notebook.program.steps[at], (at, self._words is None)
        allowance = notebook.allowances.needed if needed else notebook.allowances.scratch
        if allowance.empty or key in notebook.killers:
            return
        budget = allowance.budget(rationed=not (needed and at in notebook.survivors))
        request = pack([RUN, *step.request])
        try:
            failure = process.request(request, budget, self._answer, may_write=True)
            notebook.survivors.add(at)
        except Stopped as stopped:
            failure = notebook.killers[key] = Raised("Stopped", f"it {stopped}", step.place)
        allowance.charge(budget, killed=not process.alive)
        if needed and not self._lender:
            notebook.notes[at] = skipped_note(step, failure) if type(failure) is Raised else ""


def imports_in(sources: Iterable[str]) -> list[str]:
    """The cells' own import statements."""
    modules = filter(None, map(parse, map(as_python, sources)))
    statements = (statement for module in modules for statement in module.body)
    return [ast.unparse(s) for s in statements if isinstance(s, (ast.Import, ast.ImportFrom))]
