"""The public checks of a released folder: inputs, expected values and hints, all as data."""

import dataclasses
import importlib
import json
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from regretkit.checks.calls import Raised, Seed, attempt, unwrapped
from regretkit.checks.cases import Between, Case, Choice, Property, Raises, Steps, Unchecked, Value
from regretkit.checks.chance import Draws, Sample
from regretkit.checks.given import Given
from regretkit.checks.verdict import Verdict
from regretkit.diagnosing.diagnosis import (
    NO_VALUE,
    NOT_ATTEMPTED,
    Habits,
    explain,
    is_stub,
    matching_mistake,
    watched,
    with_diagnosis,
)
from regretkit.diagnosing.patterns import find_pattern
from regretkit.reading.layout import CASES_FILE
from regretkit.reading.old_numpy import REFUSED, as_strict_as_the_server
from regretkit.reading.statements import PRIVATE_PACKAGES
from regretkit.student.carried import CARRIED


@dataclass
class PublicTest:
    title: str
    cases: list[Case]


@dataclass
class Report:
    """How one answer did on its public tests. `notes` are further lines, which cost nothing."""

    passed: list[str]
    failed: list[str]
    message: str = ""
    attempted: bool = True
    notes: str = ""


@dataclass
class PublicChecks:
    """One exercise's public tests. `mistakes` maps each hint to that mistake's verdicts."""

    name: str
    parameters: list[str]
    tests: list[PublicTest]
    mistakes: dict[str, list[Verdict]]
    is_variable: bool = False

    def run(self, function: Any, draw: bool = False) -> Report:
        if function is None or function is ...:
            return Report([], [test.title for test in self.tests], NO_VALUE, attempted=False)
        if not self.tests and is_stub(self.name, [attempt(function, ())]):
            return Report([], [], NOT_ATTEMPTED, attempted=False)
        cases = [case for test in self.tests for case in test.cases]
        habits = Habits()
        with np.errstate(all="ignore"), as_strict_as_the_server():
            calls = map(watched, cases)
            outcomes = [habits.noted(call, attempt(function, *call)) for call in calls]
        if is_stub(self.name, outcomes):
            return Report([], [test.title for test in self.tests], NOT_ATTEMPTED, attempted=False)
        verdicts = [case.judge(outcome) for case, outcome in zip(cases, outcomes, strict=True)]
        report, remaining = Report([], []), iter(verdicts)
        for test in self.tests:
            problem = explain(self.parameters, test.cases, [next(remaining) for _ in test.cases])
            (report.failed if problem else report.passed).append(test.title)
            report.message = report.message or problem
        if report.failed:
            hint = matching_mistake(cases, verdicts, self.mistakes)
            pattern = find_pattern(
                self.parameters, cases, outcomes, verdicts, only_exact=bool(hint)
            )
            report.message = with_diagnosis(report.message, hint, pattern.text)
            needed = {outcome.withheld for outcome in outcomes if isinstance(outcome, Raised)}
            for use in sorted(needed.intersection(REFUSED.values())):
                report.message += f"\n  It needs {use}."
        else:
            report.notes = next((f"\n  {v.detail}" for v in verdicts if v.detail), "")
        report.notes += habits.warnings(self.parameters)
        if draw:
            _draw(cases, outcomes, verdicts)
        return report


def _draw(cases: list[Case], outcomes: list[Any], verdicts: list[Verdict]) -> None:
    """Show one thing that the student built: the first that is wrong, if any is."""
    for n in sorted(range(len(cases)), key=lambda n: not verdicts[n].problem):
        case = cases[n]
        if isinstance(case, Property) and case.draw:
            # A wrong answer may be nothing that can be drawn, and its message says so.
            with suppress(Exception) if verdicts[n].problem else nullcontext():
                case.draw(outcomes[n], *unwrapped(case.args), **case.given)
            return


@dataclass
class _Function:
    """A checker or a drawing, imported when it is first called."""

    module: str
    name: str

    def __call__(self, *args: Any, **given: Any) -> Any:
        return getattr(importlib.import_module(self.module), self.name)(*args, **given)


_EXACT = ("args", "atol", "rtol")
_CASES = (Value, Choice, Between, Property, Raises, Steps, Unchecked, Draws, Sample)
_RECORDS: dict[str, Callable[..., Any]] = {
    "function": _Function,
    **{record.__name__: record for record in (PublicChecks, PublicTest, Seed, Verdict, *_CASES)},
    **{record.__name__: record for record in (Given, complex)},
    **{record.__name__: record.rebuilt for record in CARRIED},
}


def load_checks(folder: Path) -> dict[str, PublicChecks]:
    return parse_checks((folder / CASES_FILE).read_bytes())


def parse_checks(text: str | bytes) -> dict[str, PublicChecks]:
    return {exercise.name: exercise for exercise in json.loads(text, object_hook=_from_json)}


def dump_checks(checks: list[PublicChecks]) -> str:
    """The text of the cases file, an exercise to a line."""
    return "[\n" + ",\n".join(json.dumps(_to_json(exercise)) for exercise in checks) + "\n]\n"


def _to_json(value: Any, exact: bool = False) -> Any:
    if dataclasses.is_dataclass(value):
        fields = {
            field.name: _to_json(getattr(value, field.name), exact or field.name in _EXACT)
            for field in dataclasses.fields(value)
            if getattr(value, field.name) is not field.default
        }
        return {"type": type(value).__name__, **fields}
    if callable(value):
        return _function_to_json(value)
    if isinstance(value, np.ndarray) and not value.size:
        return {"type": "empty", "items": [value.shape, value.dtype.str]}
    if isinstance(value, np.ndarray):
        return {"type": "array", "items": _to_json(value.tolist(), exact)}
    if isinstance(value, tuple):
        return {"type": "tuple", "items": _to_json(list(value), exact)}
    if isinstance(value, list):
        return [_to_json(item, exact) for item in value]
    if isinstance(value, dict):
        items = [[_to_json(key, True), _to_json(item, exact)] for key, item in value.items()]
        return {"type": "dict", "items": items}
    if isinstance(value, (set, frozenset)):
        return {"type": type(value).__name__, "items": _to_json(sorted(value, key=repr), True)}
    if isinstance(value, complex):
        real, imag = _to_json([value.real, value.imag], exact)
        return {"type": "complex", "real": real, "imag": imag}
    if isinstance(value, np.generic):
        return _to_json(value.item(), exact)
    if isinstance(value, float) and not exact:
        # The last digits of a computed value differ between machines; a release must not.
        return float(f"{round(value, 12):.10g}") + 0.0
    return value


def _function_to_json(function: Any) -> dict[str, Any]:
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "?")
    if not name.isidentifier() or module.partition(".")[0] in PRIVATE_PACKAGES:
        raise ValueError(
            f"A public case names {name} of {module}, which students don't get. "
            "Define it at the top of a module under subject/"
        )
    return {"type": "function", "module": module, "name": name}


def _from_json(fields: dict[str, Any]) -> Any:
    containers: dict[str, Callable[[Any], Any]] = {"array": np.array, "tuple": tuple, "dict": dict}
    containers |= {"set": set, "frozenset": frozenset, "empty": lambda items: np.zeros(*items)}
    kind = fields.pop("type")
    return containers[kind](fields["items"]) if kind in containers else _RECORDS[kind](**fields)
