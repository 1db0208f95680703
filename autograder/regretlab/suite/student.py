"""How a test reaches an answer: as a table of cases, or call by call through `student`."""

import builtins
import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pytest

from regretkit.arrays import Array
from regretkit.checks.calls import Call, Raised, Seed, attempt, live
from regretkit.checks.cases import Case, Steps, Unchecked, as_arguments
from regretkit.checks.describe import NotCode
from regretkit.checks.verdict import Unfit, Verdict, as_choices, as_numbers, as_parts, returned
from regretkit.diagnosing.diagnosis import Habits, explain, is_stub, smallest_failure, watched
from regretlab.result.record import Curve
from regretlab.sandbox.session import Calls
from regretlab.suite import catalogue

Draw = Callable[..., Iterable[Case]]
Run = TypeVar("Run")
_MISSING = object()


def hidden(
    draw: Draw | None = None, *, weight: float = 1, after: object = None, near_miss: bool = True
) -> Any:
    """A test that earns `weight` shares of its exercise's points if every case passes.

    With `after`, an earlier test, it earns them only if that one passed too.
    Without `near_miss`, it gives nothing for a near miss, as when a constant is the question.
    """
    if draw is None:
        return functools.partial(hidden, weight=weight, after=after, near_miss=near_miss)
    return pytest.mark.weight(weight, after=after, near_miss=near_miss, is_table=True)(
        _table_test(draw, public=False)
    )


def public(draw: Draw) -> Any:
    """A test that is released to students as data, and earns nothing."""
    if inspect.signature(draw).parameters:
        raise TypeError(f"{draw.__name__} is public, so it cannot take the secret rng")
    return pytest.mark.public(_table_test(draw, public=True))


def _table_test(draw: Draw, public: bool) -> Callable[..., None]:
    takes_rng = bool(inspect.signature(draw).parameters)

    @functools.lru_cache(maxsize=1)  # one seed serves the whole class
    def table(name: str, seed: int) -> Table:
        cases = list(draw(np.random.default_rng(seed)) if takes_rng else draw())
        return Table(name, cases, public, title_of(draw))

    def test(student: Student) -> None:
        student.expect(table(student.trial.name, student.seed if takes_rng else 0))

    test.__doc__ = draw.__doc__
    return test


def title_of(test: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(test) or "").partition("\n\n")[0].split())


class Caller(Protocol):
    def call(self, calls: Calls) -> list[Any]: ...


@dataclass
class InProcess:
    """Calls trusted functions, such as the reference, without a sandbox."""

    functions: dict[str, Callable[..., Any]]

    def call(self, calls: Calls) -> list[Any]:
        with np.errstate(all="ignore"):
            return [attempt(self.functions[calls.name], *item) for item in calls.items]


class Table:
    """One test's cases, with what has been worked out about them for the whole class."""

    def __init__(self, name: str, cases: list[Case], public: bool, title: str) -> None:
        if not cases:
            raise ValueError("the test yields no case, so it cannot fail")
        self.cases, self.public, self.title = cases, public, title
        self.requests = [watched(case) if public else case.call for case in cases]
        self.calls = Calls(name, self.requests)
        self.mistakes: dict[object, list[Verdict]] = {}

    def judge(self, outcomes: Sequence[Any]) -> list[Verdict]:
        return [case.judge(outcome) for case, outcome in zip(self.cases, outcomes, strict=True)]


class Judged(NamedTuple):
    table: Table
    outcomes: list[Any]
    verdicts: list[Verdict]


class Wrong(AssertionError):
    """A failure on one case, which can be repeated as `code`."""

    def __init__(self, trial: "Trial", cases: Sequence[Case], verdicts: Sequence[Verdict]) -> None:
        self.args = (explain(trial.parameters, cases, verdicts),)
        case, verdict = smallest_failure(cases, verdicts) or (cases[0], verdicts[0])
        self._code = functools.partial(case.code, trial.name, verdict)

    def code(self) -> str:
        try:
            return self._code()
        except NotCode:
            return ""


@functools.cache
def _wrong_by_raising(name: str, family: str) -> type[Wrong]:
    """Also of the class that the answer raised, so that `pytest.raises` can expect it."""
    module = inspect.getmodule(catalogue.reference(name))
    known = vars(builtins) | vars(np.linalg) | (vars(module) if module else {})
    for kind in map(known.get, family.split()):
        if isinstance(kind, type) and issubclass(kind, Exception):
            if issubclass(Wrong, kind):
                break
            with suppress(TypeError):  # some classes cannot be joined
                return type("Wrong", (Wrong, kind), {"__str__": BaseException.__str__})
    return Wrong


@dataclass
class Trial:
    """What one exercise's tests have seen so far. The last two fields go by test."""

    name: str
    parameters: list[str]
    caller: Caller
    curves: list[Curve] = field(default_factory=list)
    earlier_curves: int = 0  # how many were plotted before the latest call
    attempted: bool = False
    habits: Habits = field(default_factory=Habits)
    judged: dict[object, Judged] = field(default_factory=dict)
    failures: dict[object, BaseException | None] = field(default_factory=dict)

    @property
    def cases(self) -> list[Case]:
        return [case for judged in self.judged.values() for case in judged.table.cases]

    @property
    def outcomes(self) -> list[Any]:
        return [outcome for judged in self.judged.values() for outcome in judged.outcomes]

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for judged in self.judged.values() for verdict in judged.verdicts]

    def call(self, calls: Calls) -> list[Any]:
        self.earlier_curves = len(self.curves)
        outcomes = self.caller.call(calls)
        self.attempted = self.attempted or not is_stub(self.name, outcomes)
        return outcomes


class Student:
    """Its one answer is the exercise under test, so no other answer can affect the mark."""

    def __init__(self, trial: Trial, test: object, seed: int, is_class: bool) -> None:
        self.trial, self.seed, self._test = trial, seed, test
        setattr(self, trial.name, Class(trial) if is_class else Function(trial))

    def expect(self, table: Table) -> None:
        outcomes = self.trial.call(table.calls)
        if table.public:
            pairs = zip(table.requests, outcomes, strict=True)
            outcomes = [self.trial.habits.noted(*pair) for pair in pairs]
        verdicts = table.judge(outcomes)
        self.trial.judged[self._test] = Judged(table, outcomes, verdicts)
        if any(verdict.problem for verdict in verdicts):
            raise Wrong(self.trial, table.cases, verdicts)


class Answer:
    """A student's function. Each method fails the test unless it can return what it promises."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def __call__(self, *args: Any) -> Any:
        data = _as_data(args)
        outcome = self._call(data)
        return self._fit(data, returned, outcome) if isinstance(outcome, Raised) else outcome

    def choose(self, n_options: int, *args: Any) -> int:
        data = _as_data(args)
        return self._choice(n_options, data, self._call(data))

    def _choice(self, n_options: int, data: tuple[Any, ...], outcome: Any) -> int:
        if type(outcome) is int and 0 <= outcome < n_options:
            return outcome
        return int(self._fit(data, as_choices, outcome, (), n_options, "choice"))

    def array(self, shape: tuple[int, ...], *args: Any) -> Array:
        data = _as_data(args)
        return self._fit(data, as_numbers, self._call(data), shape)

    def check(self, case: Case) -> Any:
        return self._checked(case, self._call(*case.call[:3]))

    def _checked(self, case: Case, outcome: Any) -> Any:
        if (verdict := case.judge(outcome)).problem:
            raise Wrong(self._trial, *self._failure(case, verdict))
        return outcome

    def _call(self, args: Any, *more: Any) -> Any:
        return self._trial.call(Calls(self._trial.name, [(args, *more)]))[0]

    def _fit(self, args: tuple[Any, ...], convert: Callable[..., Any], *given: Any) -> Any:
        try:
            return convert(*given)
        except Unfit as unfit:
            error = given[0] if isinstance(given[0], Raised) and not given[0].at_stub else None
            kind = _wrong_by_raising(self._trial.name, error.family) if error else Wrong
            raise kind(self._trial, *self._failure(Unchecked(args), unfit.verdict)) from None

    def _failure(self, case: Case, verdict: Verdict) -> tuple[list[Case], list[Verdict]]:
        return [case], [verdict]


class Function(Answer):
    def choose_each(self, n_options: int, inputs: Iterable[tuple[Any, ...]]) -> list[int]:
        """A choice for each input, in one trip to the sandbox, for runs that go side by side."""
        calls = [(_as_data(args),) for args in inputs]
        outcomes = self._trial.call(Calls(self._trial.name, calls))
        pairs = zip(calls, outcomes, strict=True)
        return [self._choice(n_options, call[0], outcome) for call, outcome in pairs]

    def play(
        self,
        loop: Callable[..., Run],
        n_options: int,
        *args: Any,
        case: Callable[..., Case] | None = None,
    ) -> Run:
        """`loop(choose, *args)` in one trip. With `case`, each choice must pass `case(*its_args)`.

        The child runs the loop by itself, and it is then replayed here on the child's choices,
        which are all that is believed. So it must be deterministic, and call `choose` with arrays
        and numbers. The answer could read `args`, and with them the future: judge every choice.
        """
        data = _as_data(args)
        outcomes = iter(self._outcomes_in(loop, n_options, data))

        def choose(*given: Any) -> int:
            outcome = next(outcomes, _MISSING)
            if outcome is _MISSING:  # as when the release lacks the loop
                outcome = self._call(given)
            elif type(outcome) is Raised:
                self._call(given)  # the session notes only what a call itself raises
            if case:
                self._checked(case(*given), outcome)
            return self._choice(n_options, given, outcome)

        return loop(choose, *live(data))

    def _outcomes_in(self, loop: Callable[..., Any], n_options: int, data: Any) -> list[Any]:
        trial, call = self._trial, Call(data, loop=(loop.__module__, loop.__name__, n_options))
        trial.earlier_curves = len(trial.curves)
        (outcomes,) = trial.caller.call(Calls(trial.name, [call]))
        if type(outcomes) is not list or not outcomes:
            return []
        trial.attempted |= not is_stub(trial.name, outcomes)
        return outcomes


class Class(Answer):
    """A student's class. Calling it makes an object, which stays in the sandbox."""

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self._handles = itertools.count()

    def __call__(self, *args: Any) -> "Instance":
        data, handle = as_arguments(_as_data(args)), next(self._handles)
        # Not through the trial: a stub's __init__ may well succeed, and that is no attempt.
        (outcome,) = self._trial.caller.call(Calls(self._trial.name, [Call(data, 0, [], handle)]))
        if isinstance(outcome, Raised):
            self._trial.attempted |= not is_stub(self._trial.name, [outcome])
            self._fit(data, returned, outcome)
        return Instance(self._trial, handle, data)


class Instance:
    """Stands for a student's object. Any attribute is a method, used as a function would be."""

    def __init__(self, trial: Trial, handle: int, args: tuple[Any, ...]) -> None:
        self._trial, self._handle, self._args = trial, handle, args
        self._history: list[tuple[str, tuple[Any, ...]]] = []

    def __getattr__(self, name: str) -> "Method":
        return Method(self, name)


class Method(Answer):
    def __init__(self, instance: Instance, name: str) -> None:
        super().__init__(instance._trial)
        self._instance, self._name = instance, name

    def _call(self, args: Any, repeats: int = 0, *more: Any) -> Any:
        # The history has copies, since a simulator may go on to change its arrays.
        self._instance._history.append((self._name, as_arguments(args)))
        outcome = super()._call(None, 0, [(self._name, args, repeats)], self._instance._handle)
        return outcome if isinstance(outcome, Raised) else self._fit(args, as_parts, outcome, 1)[0]

    def _failure(self, case: Case, verdict: Verdict) -> tuple[list[Case], list[Verdict]]:
        steps = Steps(self._instance._args, self._instance._history)
        problem, last = f"{self._name}() {verdict.problem}", len(steps.steps) - 1
        return [steps], [Verdict(problem, verdict.detail, verdict.evidence, last)]


_AS_THEY_ARE = {np.ndarray, int, float, Seed}


def _as_data(args: tuple[Any, ...]) -> tuple[Any, ...]:
    if _AS_THEY_ARE.issuperset(map(type, args)):
        return args
    return tuple([arg if type(arg) in _AS_THEY_ARE else _converted(arg) for arg in args])


def _converted(arg: Any) -> Any:
    """The test keeps its own objects, so it can look at what the answer did to them."""
    return as_arguments((arg,), is_shared=True)[0]
