"""grade and doctor."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from regretlab.commands.options import Assignment, Jobs, Unconfined
from regretlab.commands.terminal import print_lines, printable, progress
from regretlab.commands.waiting import waiting_lines
from regretlab.errors import GraderError, RegretlabError
from regretlab.plurals import counted


def _pem_file(description: str) -> typer.models.OptionInfo:
    return typer.Option(exists=True, dir_okay=False, help=f"With --scheduler: {description}.")


def grade(
    assignment: Assignment,
    student: Annotated[list[str] | None, typer.Option(help="Only this student.")] = None,
    jobs: Jobs = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    unconfined: Unconfined = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this tls:// Dask cluster.")
    ] = None,
    tls_ca_file: Annotated[Path | None, _pem_file("the cluster's certificate authority")] = None,
    tls_cert: Annotated[Path | None, _pem_file("your certificate")] = None,
    tls_key: Annotated[Path | None, _pem_file("its key, unless that is in the same file")] = None,
    wait: Annotated[
        float, typer.Option(min=1, help="With --scheduler: seconds to wait for it or a worker.")
    ] = 20,
) -> None:
    """Grade what is new or changed in submitted/, through to the gradebook."""
    from regretlab.course import Course
    from regretlab.grading.batch import grade_assignment

    course = Course.here()
    assignment = course.released(assignment)
    graders = None
    if scheduler is not None:
        _check_cluster_options(jobs, unconfined)
        from regretlab.remote.cluster import Cluster

        graders = Cluster(scheduler, tls_ca_file, tls_cert, tls_key, wait).graders
    elif tls_ca_file or tls_cert or tls_key:
        raise RegretlabError("The --tls options are for a cluster. Add --scheduler, or drop them.")
    with progress(f"Grading {assignment}") as advance:
        summary = grade_assignment(
            course,
            assignment,
            students=student,
            force=force,
            confinement="none" if unconfined else "landlock",
            jobs=jobs,
            graders=graders,
            progress=advance,
        )
    print(f"{assignment}: {len(summary.graded)} graded, {len(summary.unchanged)} unchanged.")
    if not summary.graded and not summary.unchanged:
        print("There is nothing in submitted/. Use `nbgrader collect` or `regretlab import`.")
    for name, before, after in sorted(summary.moved):
        print(printable(f"Marks moved: {name}: the tests gave {before:g}, and now {after:g}"))
    print_lines(waiting_lines(summary.record.standings(assignment, student).waiting))
    if errors := summary.errors:
        raise GraderError(
            f"The grader failed on {counted(len(errors), 'submission')}, left with no mark: "
            f"{printable(errors[0])} Then grade again."
        )


def _check_cluster_options(jobs: int | None, unconfined: bool) -> None:
    if unconfined:
        raise RegretlabError(
            "Unconfined student code could take a worker's TLS key. Drop --unconfined or "
            "--scheduler."
        )
    if jobs:
        raise RegretlabError("A cluster runs one job for each thread of its workers. Drop --jobs.")
    if not find_spec("distributed"):
        raise RegretlabError(
            '--scheduler needs the cluster extra. Run `pip install ".[cluster]"` in the checkout.'
        )


def doctor() -> None:
    """Check the install, and prove the sandbox with harmless probes."""
    from regretlab.grading.doctor import examine

    for line in examine():
        print(line)
