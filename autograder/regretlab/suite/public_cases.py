"""Turn a suite's public tests into the data that students receive."""

from collections.abc import Collection
from copy import copy
from typing import Any

from regretkit.checks.cases import Between, Case, Property, Raises, Steps
from regretkit.checks.given import Given
from regretkit.checks.verdict import Verdict
from regretkit.student.carried import CARRIED
from regretkit.student.public import PublicChecks, PublicTest, dump_checks, parse_checks
from regretlab.errors import GraderError
from regretlab.suite import catalogue
from regretlab.suite.attempt import rehearse
from regretlab.suite.carrying import carried, is_from_the_master
from regretlab.suite.hints import Hints
from regretlab.suite.host import Suite

_TELLING = 5  # characters; a shorter number turns up by chance


def public_cases(suite: Suite, hints: Hints, names: list[str], secret: Collection[str]) -> str:
    """`secret` has the names of what students must write. Every exercise's fault is named."""
    checks, problems = [], []
    for name in names:
        try:
            checks.append(_checks(suite, hints, name, {*secret, *names}))
        except GraderError as error:
            problems.append(str(error))
        except (ValueError, TypeError) as error:
            problems.append(f"Cell {name}: {error}.")
    if problems:
        raise GraderError("\n  ".join(problems))
    text = dump_checks(checks)
    for name in names:
        key = catalogue.reference(name)
        if isinstance(key, float) and len(digits := f"{key:.10g}") > _TELLING and digits in text:
            raise GraderError(
                f"A public case holds {digits}, the key of {name}. Use another value."
            )
    return text


def _checks(suite: Suite, hints: Hints, name: str, secret: Collection[str]) -> PublicChecks:
    attempt = rehearse(suite, name, public_only=True)
    tables = [judged.table for judged in attempt.trial.judged.values()]
    reference, parameters = catalogue.reference(name), catalogue.parameters(name)
    has_one_answer = not (parameters or isinstance(reference, type))
    if has_one_answer and any(_gives_the_key(case) for table in tables for case in table.cases):
        raise GraderError(
            f"Cell {name} has one answer, so its public test would hand students the key. Remove "
            "that test, or make it a wide Between."
        )
    if not (tables or has_one_answer):
        raise GraderError(f"Cell {name} has no public test. Add a @public one to its tests.")
    tests = [
        PublicTest(result.title, [_to_ship(case, secret) for case in table.cases])
        for result, table in zip(attempt.results, tables, strict=True)
    ]
    mistakes = {
        hint: [Verdict("wrong" if v.problem else "", evidence=v.evidence) for v in verdicts]
        for hint, verdicts in hints.verdicts(name, tables).items()
        if any(verdict.problem for verdict in verdicts)
    }
    checks = PublicChecks(name, parameters, tests, mistakes, not callable(reference))
    text = dump_checks([checks])
    has_code = any(f'"{record.__name__}"' in text for record in CARRIED)
    if has_code and (problem := parse_checks(text)[name].run(reference).message):
        raise ValueError(f"its public cases do not work once they are shipped. It {problem}")
    return checks


def _gives_the_key(case: Case) -> bool:
    return not isinstance(case, (Between, Property, Raises))


def _to_ship(case: Case, secret: Collection[str]) -> Any:
    twin = copy(case)
    twin.args = tuple(Given(carried(a.value, secret)) if type(a) is Given else a for a in case.args)
    for role in ("checker", "draw") if isinstance(case, Property) else ():
        if is_from_the_master(getattr(function := getattr(case, role), "__module__", "")):
            setattr(twin, role, carried(function, secret))
    if isinstance(twin, Steps):
        twin.steps = [(method, _to_ship(step, secret)) for method, step in twin.steps]
    return twin
