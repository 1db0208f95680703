"""Gradescope's results.json. Nothing that is visible before publication comes from the full run."""

from typing import Any

from regretlab.result.record import ExerciseResult, Result

_NO_MARK = "The 0 is not a mark: Gradescope needs a number here."
_GRADER_FAILED = "The grader failed, which is not your fault. Tell your instructor."
_OUT_OF_TIME = "Grading ran out of time. Ask your instructor to raise the timeout and rerun it."


def grader_failed() -> dict[str, Any]:
    """The cause may quote the suite, so it goes only to the instructor's log."""
    return _not_graded("error", _GRADER_FAILED)


def out_of_time(public: Result | None) -> dict[str, Any]:
    """`public` is None if the public tests had not finished either."""
    if public is None:
        return _not_graded("timeout", _OUT_OF_TIME)
    return _unfinished(public, "timeout", _OUT_OF_TIME)


def report(public: Result, full: Result | None) -> dict[str, Any]:
    """`full` is None while the hidden tests have not finished."""
    if public.status == "error":
        return grader_failed()
    if public.status != "graded":
        advice = "Put that right and submit again, or ask your instructor."
        return _not_graded(public.status, "\n".join([*public.notes, advice]))
    if full is None or full.status != "graded":
        cause = "The hidden tests did not finish. Ask your instructor to rerun them."
        return _unfinished(public, "error", cause)
    output, tests = _shown_at_once(public)
    in_review = {entry.exercise for entry in full.review} | full.elsewhere.keys()
    tests += [_hidden_test(exercise, exercise.name in in_review) for exercise in full.exercises]
    if later := [note for note in full.notes if note not in public.notes]:
        tests.append(_test("Notes from the hidden tests", "\n".join(later), "after_published"))
    results = _results(full.score, full.status, output, tests)
    results["extra_data"] |= {
        "confinement": full.confinement,
        "submission_hash": full.submission_hash,
        "suite_hash": full.suite_hash,
    }
    return results


def _shown_at_once(public: Result) -> tuple[str, list[dict[str, Any]]]:
    notes = ["The public tests earn no points. Your mark comes when grades are published."]
    return "\n".join(notes + public.notes), list(map(_public_test, public.exercises))


def _unfinished(public: Result, status: str, cause: str) -> dict[str, Any]:
    """Until publication it looks like any other result, or it could signal a hidden input."""
    output, tests = _shown_at_once(public)
    return _results(0, status, output, [*tests, _flag(f"{cause}\n{_NO_MARK}", "after_published")])


def _not_graded(status: str, cause: str) -> dict[str, Any]:
    return _results(0, status, f"NOT GRADED. {_NO_MARK}\n{cause}", [_flag(cause, "visible")])


def _flag(cause: str, visibility: str) -> dict[str, Any]:
    return _test("NOT GRADED", cause, visibility) | {"status": "failed", "tags": ["not-graded"]}


def _public_test(exercise: ExerciseResult) -> dict[str, Any]:
    test = _test(f"{exercise.name}: public tests", _details(exercise), "visible")
    if exercise.tests:
        test["status"] = "passed" if all(one.passed for one in exercise.tests) else "failed"
    return test


def _hidden_test(exercise: ExerciseResult, in_review: bool) -> dict[str, Any]:
    return _test(exercise.name, _details(exercise), "after_published") | {
        "score": exercise.score,
        "max_score": exercise.max_score,
        "status": "passed" if exercise.score == exercise.max_score else "failed",
        "tags": ["review"] if in_review or exercise.reworded else [],
    }


def _details(exercise: ExerciseResult) -> str:
    lines = [f"{'passed' if one.passed else 'FAILED'}  {one.title}" for one in exercise.tests]
    return "\n".join([exercise.message, "", *lines]).rstrip()


def _test(name: str, output: str, visibility: str) -> dict[str, Any]:
    return {"name": name, "name_format": "text", "visibility": visibility, **_text(output)}


def _results(
    score: float | None, status: str, output: str, tests: list[dict[str, Any]]
) -> dict[str, Any]:
    return {
        "score": score,
        **_text(output),
        "stdout_visibility": "hidden",
        "extra_data": {"status": status},
        "tests": tests,
    }


def _text(output: str) -> dict[str, str]:
    """Messages quote students' text, which may hold markup, NULs or half a surrogate pair."""
    plain = "".join(char if char.isprintable() or char == "\n" else "?" for char in output)
    return {"output": plain, "output_format": "text"}
