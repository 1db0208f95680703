"""Run one exercise's tests on one answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from regretkit.checks.cases import Value
from regretkit.diagnosing.diagnosis import NO_VALUE, NOT_ATTEMPTED
from regretlab.errors import GraderError
from regretlab.result.record import TestResult
from regretlab.sandbox.process import Stopped
from regretlab.sandbox.session import Undefined
from regretlab.suite import catalogue
from regretlab.suite.host import Suite, Test, fault
from regretlab.suite.student import Caller, InProcess, Trial

_MAX_PROBLEM = 3000


@dataclass
class Attempt:
    """`share` is the fraction of the points earned; `problem` is the first thing wrong."""

    trial: Trial
    results: list[TestResult]
    share: float
    problem: str


def run_tests(
    suite: Suite, name: str, caller: Caller, tests: Sequence[Test], until_failure: bool = False
) -> Attempt:
    trial = Trial(name, catalogue.parameters(name), caller)
    passed: list[Test] = []
    problems: list[str] = []
    for test in tests:
        failure = suite.run(test, trial)
        if failure is None:
            passed.append(test)
            continue
        if not isinstance(failure, (AssertionError, pytest.fail.Exception, Stopped, Undefined)):
            cause = f"{test.name} broke with {fault(failure)}. Mend the suite or the reference."
            raise GraderError(cause) from failure
        problem = str(failure)[:_MAX_PROBLEM] or f"fails this test: {test.title}"
        if isinstance(failure, Undefined) and not callable(catalogue.reference(name)):
            problem = f"has no value. {failure.cause}" if failure.cause else NO_VALUE
            problems.append(problem)
            trial.attempted |= bool(failure.cause)
            break
        trial.attempted |= isinstance(failure, (Stopped, Undefined))
        out_of_time = isinstance(failure, Stopped) and failure.out_of_time
        if out_of_time and problems:
            problems[0] += f"\n  On a later test it {problem}"
        problems.append(problem)
        if until_failure or out_of_time or isinstance(failure, Undefined):
            break
    results = [TestResult(test.title, test.public, test in passed) for test in tests]
    share = sum(test.weight for test in passed) / (sum(test.weight for test in tests) or 1)
    if share == 1 or not problems:
        return Attempt(trial, results, share, "")
    is_told = trial.attempted or problems[0] == NO_VALUE
    return Attempt(trial, results, share, problems[0] if is_told else NOT_ATTEMPTED)


def known_to_pass(name: str, caller: Caller) -> Attempt:
    return Attempt(Trial(name, catalogue.parameters(name), caller, attempted=True), [], 1.0, "")


def rehearse(suite: Suite, name: str, public_only: bool = False) -> Attempt:
    """Run the tests on the reference. A suite that fails it would wrong every student."""
    tests = suite.tests.get(name, [])
    if all(test.public for test in tests):
        raise GraderError(f"Cell {name} has no hidden test. Add a @hidden one to its tests.")
    tests = [test for test in tests if test.public or not public_only]
    attempt = run_tests(suite, name, InProcess({name: catalogue.reference(name)}), tests, True)
    for result in attempt.results:
        if not result.passed:
            problem = " ".join(attempt.problem.split())
            raise GraderError(
                f"The reference for cell {name} fails its own test '{result.title}': {problem} "
                "Mend the suite or the reference."
            )
    values = [case for case in attempt.trial.cases if isinstance(case, Value)]
    if values and not public_only and all(case.expected is None for case in values):
        raise GraderError(
            f"The reference for cell {name} always gives None. Is a `return` missing?"
        )
    return attempt
