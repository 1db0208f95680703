"""Why a student has their mark. All of it comes from the record; nothing is run."""

from dataclasses import dataclass

from regretkit.reading.layout import EXERCISE
from regretlab.errors import RegretlabError
from regretlab.record.marks import Mark
from regretlab.record.results import answers_of, pieces_of, result_of
from regretlab.record.standing import Record, Standing
from regretlab.record.waits import Status
from regretlab.result.loose import Piece
from regretlab.result.record import ExerciseResult
from regretlab.term.code import CodeReader
from regretlab.term.log import mark_history

_SCRIPT = """\
# A student's code, with no sandbox: read it before you run it.
import sys

sys.path[:0] = {folders!r}

{set_up}

{code}

# The student was told:
{message}
{call}
"""


@dataclass
class TaskEvidence:
    mark: Mark
    exercise: ExerciseResult | None
    answer: str  # an exercise's code with all that it needs, or a question's text
    history: list[str]
    script: str
    pictures: dict[str, str]  # those of a question's text
    pieces: list[Piece]  # what else in the work could be the answer

    def heading(self, piece: Piece) -> str:
        is_taken = piece.id in self.mark.given.assigned
        facts = [f"{'Taken as the answer, from' if is_taken else 'Elsewhere, in'} {piece.label}"]
        if piece.score is not None:
            facts.append(f"the tests give it {piece.score:g}")
        if piece.file:
            facts.append(f"all of it is in {piece.file}")
        return "; ".join(facts)

    @property
    def remarks(self) -> list[str]:
        mark, exercise = self.mark, self.exercise
        found = [f"Waits ({w.reason}): {w.detail.partition(': ')[2]}" for w in mark.waits]
        if exercise and mark.given.by_hand:
            found.append(f"Marked by hand. The tests gave {exercise.score or 0:g}.")
        if exercise and exercise.borrowed:
            found.append(f"Graded with our {', '.join(exercise.borrowed)} in place of theirs.")
        return found


@dataclass
class Evidence:
    standing: Standing
    facts: list[str]  # about the whole submission
    tasks: list[TaskEvidence]
    modules: dict[str, str]  # the student's own .py files


class Explainer:
    def __init__(self, record: Record, assignment: str) -> None:
        self._record, self._assignment = record, assignment
        self._reader = CodeReader(record.course, assignment)

    def explain(self, standing: Standing) -> Evidence:
        record, name, owner = self._record, self._assignment, standing.owner
        course, outcome = record.course, standing.outcome
        evidence = Evidence(standing, facts_of(record, standing), [], {})
        if not (standing.marks and standing.version and outcome):
            return evidence
        code, result = self._reader.read(standing.version), result_of(course, outcome)
        notebooks = {mark.task.notebook for mark in standing.marks}
        answers = {notebook: answers_of(course, outcome, notebook) for notebook in notebooks}
        loose = pieces_of(course, outcome)
        folders = [str(course.release(name)), str(course.submitted(owner, name))]
        for mark in standing.marks:
            task, script = mark.task, ""
            exercise = result.exercise(task.notebook, task.name) if task.by_machine else None
            stored = answers[task.notebook].get(task.name)
            answer = code.behind(task.notebook, task.name) if task.kind == EXERCISE else ""
            if answer and exercise and exercise.call:
                *before, last = exercise.call.splitlines()
                script = _SCRIPT.format(
                    folders=folders,
                    set_up="\n".join(code.programs[task.notebook].set_up).strip(),
                    code=answer,
                    message="\n".join(f"# {line}" for line in exercise.message.splitlines()),
                    call="\n".join([*before, f"print({last})"]),
                )
            history = [
                f"{record.shown(line.at)}, {line.by} {line.change}"
                + (f": {why}" if (why := line.why or line.comment) else ".")
                for line in mark_history(record, name, owner, task)
            ]
            answer = answer or (stored.text if stored else "")
            pictures, pieces = stored.pictures if stored else {}, loose.get(task.key, [])
            evidence.tasks.append(
                TaskEvidence(mark, exercise, answer, history, script, pictures, pieces)
            )
        evidence.facts += result.notes if outcome.tasks else []
        evidence.modules = code.modules
        return evidence


def require_marks(record: Record, standing: Standing) -> None:
    if not standing.marks:
        causes = " ".join(facts_of(record, standing))
        who, where = standing.student, f"{standing.assignment} ({standing.status})"
        raise RegretlabError(f"{who} has no marks in {where}. {causes}".strip())


def facts_of(record: Record, standing: Standing) -> list[str]:
    facts, name, version = [], standing.assignment, standing.version
    if standing.partners:
        facts.append(f"Worked with {', '.join(standing.partners)}.")
    if standing.owner not in ("", standing.student):
        facts.append(f"The work is in submitted/{standing.owner}.")
    if version and len(standing.work.versions) > 1:
        facts.append(
            f"This is version {standing.work.number(version)} of {len(standing.work.versions)}."
        )
    if standing.time:
        facts.append(f"Handed in at {record.shown(standing.time)}.")
    if standing.due:
        facts.append(f"Due at {record.shown(standing.due)}.")
    if standing.due and standing.time and standing.time > standing.due and not standing.late:
        facts.append("Canvas has it as on time.")
    facts += filter(None, [standing.working])
    for wait in standing.waits:
        if not (wait.task and wait.holds):
            facts.append(f"{'Waits' if wait.holds else 'Listed'} ({wait.reason}): {wait.detail}")
    if standing.status is Status.NOT_GRADED:
        facts.append(f"Run `regretlab grade {name}`.")
    elif any(not wait.task for wait in standing.waits):
        facts.append(f"`regretlab overview {name}` says how to settle that.")
    return facts
