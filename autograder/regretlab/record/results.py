"""Keep what the grader made of a version, and read it back."""

import json

import msgspec

from regretkit.reading.pictures import Answer
from regretlab.course import Course
from regretlab.files import digest
from regretlab.record import store
from regretlab.record.tasks import Task
from regretlab.record.versions import Found, Outcome
from regretlab.result.answers import SUFFIX, fingerprint, read_answers
from regretlab.result.loose import LOOSE_FILE, Piece, read_pieces
from regretlab.result.record import ExerciseResult, Result
from regretlab.result.store import Graded


def keep_result(course: Course, graded: Graded, basis: str) -> Outcome:
    result = graded.result
    return Outcome(
        status=result.status,
        tasks=_found(graded) if result.status == "graded" else {},
        cause="" if result.status == "graded" else result.notes[0],
        basis=basis,
        suite_hash=result.suite_hash,
        confinement=result.confinement,
        result=store.keep(course, result.to_json().encode()),
        files={name: store.keep_in_pieces(course, text) for name, text in graded.files.items()},
    )


def result_of(course: Course, outcome: Outcome) -> Result:
    return msgspec.convert(json.loads(store.fetch(course, outcome.result)), Result)


def answers_of(course: Course, outcome: Outcome, notebook: str) -> dict[str, Answer]:
    """By task. A blank answer has no text."""
    kept = outcome.files.get(notebook + SUFFIX)
    return read_answers(store.fetch(course, kept)) if kept else {}


def answer_to(course: Course, outcome: Outcome, task: Task) -> Answer:
    return answers_of(course, outcome, task.notebook).get(task.name, Answer())


def pieces_of(course: Course, outcome: Outcome) -> dict[str, list[Piece]]:
    """By task's key, what else in the work could be its answer. Likeliest first."""
    kept = outcome.files.get(LOOSE_FILE)
    pieces = read_pieces(store.fetch(course, kept)) if kept else []
    return {
        key: sorted((p for p in pieces if key in p.tasks), key=lambda p: key not in p.named)
        for key, found in outcome.tasks.items()
        if found.loose
    }


def pieces_for(course: Course, outcome: Outcome, task: Task) -> list[Piece]:
    """For several tasks use `pieces_of`: the pieces are stored together, with their photos."""
    found = outcome.tasks.get(task.key)
    return pieces_of(course, outcome)[task.key] if found and found.loose else []


def _found(graded: Graded) -> dict[str, Found]:
    result = graded.result
    answers = {
        f"{name.removesuffix(SUFFIX)}/{task}": fingerprint(answer)
        for name, content in graded.files.items()
        if name.endswith(SUFFIX)
        for task, answer in read_answers(content).items()
    }
    found = {}
    for exercise in result.exercises:
        key = f"{exercise.notebook}/{exercise.name}"
        found[key] = Found(
            answers.get(key, ""),
            auto=exercise.score or 0.0,
            blank=not exercise.attempted,
            missing=exercise.name in result.missing,
            review=[
                each.reason
                for each in result.review
                if each.exercise == exercise.name and each.notebook in ("", exercise.notebook)
            ],
            reworded=exercise.reworded,
            likeness=_likeness(exercise, answers.get(key, "")),
        )
    for written in result.written:
        key, blank = f"{written.notebook}/{written.name}", not written.digest
        missing = written.name in result.missing
        found[key] = Found(answers.get(key, ""), 0.0 if blank else None, blank, missing)
    for piece in read_pieces(graded.files.get(LOOSE_FILE, b"[]")):
        for key in piece.tasks:
            found.setdefault(key, Found("")).loose[piece.id] = piece.label
    for task in (each for each in found.values() if each.loose):
        # A mark is for all that the marker was shown, wherever it lies.
        task.answer = digest([(task.answer, " ".join(sorted(task.loose)).encode())])[:24]
    return found


def _likeness(exercise: ExerciseResult, answer: str) -> str:
    """The desk marks answers that are alike as one. To fail the same assert shows too little."""
    likeness = exercise.behaviour or exercise.mistake
    return likeness if exercise.tests or not likeness else f"{likeness} {answer}"
