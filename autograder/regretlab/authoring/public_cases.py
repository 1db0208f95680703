"""Turn a suite's public tests into the data that students receive."""

from regretkit.checks.verdict import Verdict
from regretkit.student.public import PublicChecks, PublicTest, dump_checks
from regretlab.errors import GraderError
from regretlab.grading.grader import Grader
from regretlab.suite import catalogue
from regretlab.suite.attempt import rehearse


def public_cases(grader: Grader) -> str:
    checks = [_checks(grader, name) for name in grader.points]
    try:
        return dump_checks(checks)
    except ValueError as error:
        raise GraderError(f"{error}.") from None


def _checks(grader: Grader, name: str) -> PublicChecks:
    attempt = rehearse(grader.suite, name, public_only=True)
    tables = [judged.table for judged in attempt.trial.judged.values()]
    if not tables:
        raise GraderError(f"Cell {name} has no public test. Add a @public one to test_{name}.py.")
    tests = [
        PublicTest(result.title, table.cases)
        for result, table in zip(attempt.results, tables, strict=True)
    ]
    mistakes = {
        hint: [Verdict("wrong" if v.problem else "", evidence=v.evidence) for v in verdicts]
        for hint, verdicts in grader.hints.verdicts(name, tables).items()
        if any(verdict.problem for verdict in verdicts)
    }
    return PublicChecks(name, catalogue.parameters(name), tests, mistakes)
