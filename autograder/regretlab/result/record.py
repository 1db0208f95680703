"""What the grader made of one submission, as results.json holds it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT = 1

# Any status but "graded" means that a person must look, and the score is then null.
Status = Literal["graded", "unreadable", "refused", "error"]


@dataclass
class TestResult:
    title: str
    public: bool
    passed: bool
    score: float | None = None
    max_score: float | None = None


@dataclass
class Curve:
    """A student's agent beside the reference's, for the feedback page."""

    title: str
    x_label: str
    y_label: str
    x: list[int]
    yours: list[float]
    reference: list[float]


@dataclass
class ExerciseResult:
    """For any task that a machine marks.

    `mistake` is the hint of the known mistake it matched; `borrowed` the helpers in a retry.
    """

    name: str
    score: float | None
    max_score: float
    message: str
    notebook: str
    attempted: bool = False
    mistake: str = ""
    borrowed: list[str] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    pattern: str = ""
    behaviour: str = ""
    call: str = ""
    reworded: bool = False  # it may answer another wording of its question
    typeset: str = ""  # how a question's answer was read, in Markdown
    reach: str = field(default="", compare=False)  # fingerprints all that decided a pass

    @property
    def told(self) -> str:
        """The message, for under a heading that names the task."""
        text = self.message.removeprefix(f"{self.name}: ")
        return text[:1].upper() + text[1:]

    @classmethod
    def not_submitted(cls, name: str, points: float, notebook: str) -> "ExerciseResult":
        return cls(name, 0.0, points, f"{name}: {notebook}.ipynb was not submitted.", notebook)


@dataclass
class Review:
    """Marks that were lost to what the server withholds, not to the answer. A person decides."""

    exercise: str
    reason: str
    notebook: str = ""  # of a test cell, whose name another notebook may use too


@dataclass
class WrittenResult:
    """`digest` fingerprints the answer's text, and is empty if there is none."""

    name: str
    notebook: str
    digest: str


@dataclass
class Result:
    """Covers the autograded points only. `superseded` is the last graded result, if this isn't."""

    student: str
    assignment: str
    status: Status
    score: float | None
    max_score: float
    notes: list[str]
    exercises: list[ExerciseResult]
    written: list[WrittenResult] = field(default_factory=list)
    timestamp: str = ""
    submission_hash: str = ""
    suite_hash: str = ""
    confinement: str = ""
    superseded: "Result | None" = None
    review: list[Review] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    elsewhere: dict[str, list[str]] = field(default_factory=dict)  # places to look, by task

    def exercise(self, notebook: str, name: str) -> ExerciseResult | None:
        """An exercise may since have moved to another notebook."""
        named = [each for each in self.exercises if each.name == name and each.score is not None]
        return max(named, key=lambda each: each.notebook == notebook, default=None)

    def to_json(self, extra: dict[str, Any] | None = None) -> str:
        return json.dumps((extra or {}) | _fields(self), default=_fields) + "\n"


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, Result):
        return {"format": FORMAT, **vars(record), "unconfined": record.confinement == "none"}
    return vars(record)
