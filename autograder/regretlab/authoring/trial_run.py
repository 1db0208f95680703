"""The release gate's last check: what the masters and the stubs earn in the real grader."""

from pathlib import Path

from regretlab.files import tree
from regretlab.grading.grader import Grader
from regretlab.intake.folder import Submission
from regretlab.result.record import Result


def trial(grader: Grader) -> tuple[list[str], list[str]]:
    """What stops the release, and remarks."""
    setup = grader.setup
    master = _grade(grader, setup.course.source(setup.assignment))
    stubs = _grade(grader, setup.handout)
    problems, remarks = [each.notes[0] for each in (master, stubs) if each.status != "graded"], []
    for kind in grader.kinds.values():
        own_problems, own_remarks = kind.gate(master, stubs)
        problems += own_problems
        remarks += own_remarks
    return problems, remarks


def _grade(grader: Grader, folder: Path) -> Result:
    files = tree(folder).items()
    notebooks = {name: text for name, text in files if name.endswith(".ipynb") and "/" not in name}
    return grader.grade(Submission("gate", notebooks)).result
