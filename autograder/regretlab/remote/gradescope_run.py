"""What setup.sh and run_autograder call inside Gradescope's container."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from regretlab.dependencies import dependencies
from regretlab.errors import ConfinementError, GraderError, RegretlabError
from regretlab.files import write_whole
from regretlab.grading.workers import PastDeadline, Worker
from regretlab.intake.folder import read_submission
from regretlab.remote.bundle import unpack
from regretlab.remote.gradescope_results import grader_failed, out_of_time, report
from regretlab.remote.secrecy import prove_unreadable
from regretlab.result.record import Result
from regretlab.sandbox import Confinement
from regretlab.sandbox.proof import why_unavailable

# Gradescope gives a run that it stops a bare 0. Its clock starts before ours, and we must clear up.
_SPARE_SECONDS = 60


def rehearse(autograder: Path, assignment: str) -> None:
    """Grade the release itself, so that a missing library fails the build and not the students.

    It is the course's own code, and the kernel that builds the image may not be the one to run it.
    """
    with _worker(autograder, assignment, "none") as worker:
        release = read_submission(worker.setup.handout, "release", worker.setup.limits)
        _raise_any_error(worker.grade(release).result)
    print(f"The autograder for {assignment} is ready.")


def grade(autograder: Path, assignment: str, timeout_minutes: float) -> None:
    """Each stage leaves a true results.json, in case the container is stopped during the next."""

    def publish(results: dict[str, Any]) -> None:
        write_whole(autograder / "results" / "results.json", json.dumps(results, indent=1))

    deadline, public = time.monotonic() + 60 * timeout_minutes - _SPARE_SECONDS, None
    publish(grader_failed())
    try:
        with _worker(autograder, assignment, _confinement(), deadline) as worker:
            # The metadata quotes earlier results, hidden tests and all.
            secrets = [*autograder.iterdir(), autograder / "source" / "bundle.zip"]
            worker.run(prove_unreadable, secrets)
            submission = read_submission(autograder / "submission", "student", worker.setup.limits)
            # First and apart: code that has seen a hidden input could put it in a message.
            public = worker.grade(submission, public_only=True).result
            publish(report(public, None))
            _raise_any_error(public)
            if public.status == "graded":
                full = worker.grade(submission).result
                full.suite_hash = dependencies(worker.setup.course, assignment).fingerprint
                publish(report(public, full))
                _raise_any_error(full)
    except PastDeadline:
        publish(out_of_time(public))
        raise PastDeadline(
            f"Grading would have passed the timeout of {timeout_minutes:g} minutes. Raise it on "
            "Gradescope, upload a zip made with that --timeout-minutes, and rerun this submission."
        ) from None


def _confinement() -> Confinement:
    if not why_unavailable("landlock"):
        return "landlock"
    if reason := why_unavailable("user"):
        raise ConfinementError(
            f"Student code cannot be confined here, so it was not run: {reason}. "
            "Run the autograder as root, on a Linux image with libseccomp."
        )
    return "user"


@contextmanager
def _worker(
    autograder: Path, assignment: str, confinement: Confinement, deadline: float | None = None
) -> Iterator[Worker]:
    bundle = (autograder / "source" / "bundle.zip").read_bytes()
    with tempfile.TemporaryDirectory(prefix="regretlab-") as private:
        setup = unpack(bundle, assignment, Path(private, "course"), confinement)
        with Worker(setup, deadline=deadline) as worker:
            yield worker


def _raise_any_error(result: Result) -> None:
    if result.status == "error":
        raise GraderError(result.notes[0])


if __name__ == "__main__":
    action, folder, name = sys.argv[1:4]
    try:
        if action == "rehearse":
            rehearse(Path(folder), name)
        else:
            grade(Path(folder), name, float(sys.argv[4]))
    except RegretlabError as error:
        sys.exit(f"regretlab: {error}")
