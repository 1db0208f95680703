"""Show that a suite is fair: right answers keep their marks, and known mistakes lose some."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from regretkit.reading.layout import notebook_layouts
from regretlab.authoring.audit_questions import audit_question
from regretlab.authoring.audit_tasks import Findings, audit_exercise
from regretlab.authoring.posing import questions_in
from regretlab.course import Course
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Pool, Worker
from regretlab.sandbox import Confinement
from regretlab.suite.from_master import write_modules


def audit(
    course: Course,
    assignment: str,
    seeds: int,
    confinement: Confinement,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Findings:
    """The seeds are fixed, so a finding can be reproduced, and the course's own stays secret."""
    with TemporaryDirectory(dir=course.state) as drafts:
        course, masters = replace(course, drafts=Path(drafts)), course.source(assignment)
        for master in notebook_layouts(masters):
            write_modules(course, assignment, master)
        setup = replace(Setup.of(course, assignment, confinement), handout=masters)
        return _audit(setup, seeds, jobs, progress)


def _audit(
    setup: Setup, seeds: int, jobs: int | None, progress: Callable[[int, int], None]
) -> Findings:
    layouts = notebook_layouts(setup.handout)
    names = [(audit_exercise, name) for layout in layouts for name in layout.points]
    names += [(audit_question, slot.name) for layout in layouts for slot in questions_in(layout)]
    tasks = [(*each, seed) for seed in range(seeds) for each in names]

    def run(worker: Worker, task: tuple[Callable[..., Findings], str, int]) -> Findings:
        return worker.run(*task)

    total = Findings()
    with Pool(setup, jobs) as pool:
        for done, findings in enumerate(pool.map(run, tasks), start=1):
            total.add(findings)
            progress(done, len(tasks))
    return total


def failures(findings: Findings) -> dict[str, list[str]]:
    """What makes an audit fail, under a heading for each kind."""
    kinds = {
        "Right answers that lost marks": findings.lost_marks,
        "Mistakes that kept full marks": findings.kept_marks,
        "Mistakes that are broken": findings.broken,
        "Answers that earn marks without work": findings.lazy_marks,
        "Questions that mark unfairly": findings.flaws,
        "Hidden tests that no mistake fails": list(findings.hidden_tests - findings.failed_tests),
    }
    return {heading: sorted(lines) for heading, lines in kinds.items() if lines}
