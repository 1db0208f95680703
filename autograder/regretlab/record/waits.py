"""Why a mark is not final, and how a person settles that."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    GRADED = "graded"
    AWAITING = "awaiting marking"
    WAITING = "waiting"
    NOT_GRADED = "not graded"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    ERROR = "error"
    ABSENT = "no submission"
    EXCUSED = "excused"
    DROPPED = "dropped"


class Reason(StrEnum):
    """In the order in which to settle them: whose work, which work, when, and then each task."""

    IMPORT_UNFINISHED = "import-unfinished"
    NOT_COLLECTED = "not-collected"
    UNKNOWN_STUDENT = "unknown-student"
    UNCLAIMED_WORK = "unclaimed-work"
    REGROUPED = "regrouped"
    PARTNER_MOVED = "partner-moved"
    NOT_GRADED = "not-graded"
    OUT_OF_DATE = "out-of-date"
    WITHDRAWN = "withdrawn"
    DIFFERENT_WORK = "different-work"
    OTHER_COPY = "other-copy"
    TWO_VERSIONS = "two-versions"
    AFTER_FEEDBACK = "after-feedback"
    DRAFT = "draft"
    MAYBE_EXCUSED = "maybe-excused"
    UNREADABLE = "unreadable"
    REFUSED = "refused"
    ERROR = "error"
    TIME_UNKNOWN = "time-unknown"
    TIME_DISPUTED = "time-disputed"
    EXTENSION_CUT = "extension-cut"
    FREE_DAYS = "free-days"
    NEW_TASK = "new-task"
    REWORDED = "reworded"
    ELSEWHERE = "elsewhere"
    REVIEW = "review"
    POINTS_CHANGED = "points-changed"
    ANSWER_CHANGED = "answer-changed"
    TESTS_CHANGED = "tests-changed"
    RUBRIC_CHANGED = "rubric-changed"
    UNMARKED = "unmarked"
    TWO_MARKS = "two-marks"
    KEY_CHANGED = "key-changed"
    NO_MARK = "no-mark"


_GRADE, _DESK = "regretlab grade {assignment}", "regretlab desk"
_VERSIONS = "regretlab accept {assignment} {student}"
_IMPORT = "regretlab import {assignment} ZIP, or regretlab pull {assignment}"
_RECORD = "regretlab record {assignment} FILE"
_AS_BLANK = {"blank": "it counts, with 0 for each task that you don't mark"}
_KEEP = {"keep": "the mark that a person gave stands"}
_NEW_OR_OLD = {"new": "the version that came last counts", "old": "the one before it counts"}
# For each reason, another command that settles it, and the choices of `accept --as`.
REMEDIES: dict[Reason, tuple[str, dict[str, str]]] = {
    Reason.IMPORT_UNFINISHED: (_IMPORT, {"ignore": "go on without the rest"}),
    Reason.NOT_COLLECTED: (
        "nbgrader collect {assignment} --update, or " + _IMPORT,
        {"ignore": "go on without it"},
    ),
    Reason.UNKNOWN_STUDENT: (
        "regretlab roster --merge {student} MAIN",
        {"student": "they are a student of their own"},
    ),
    Reason.UNCLAIMED_WORK: (
        "move it to submitted/{student}/{assignment}, or regretlab roster --merge OTHER {student}",
        {"ignore": "go on without it"},
    ),
    Reason.REGROUPED: (
        "",
        {"moved": "the new group did this work", "stays": "the earlier group did"},
    ),
    Reason.PARTNER_MOVED: ("regretlab overview {assignment}", {}),
    Reason.NOT_GRADED: (_GRADE, {}),
    Reason.OUT_OF_DATE: (_GRADE, {}),
    Reason.WITHDRAWN: (
        _VERSIONS,
        {"back": "the last version counts, and is put back", "gone": "there is no submission"},
    ),
    Reason.DIFFERENT_WORK: (
        _VERSIONS,
        {"latest": "the group's latest work counts for all", "alone": "each works alone"},
    ),
    Reason.OTHER_COPY: (
        "regretlab export {assignment} --log",
        {"ignore": "go on with what was decided for this copy"},
    ),
    Reason.TWO_VERSIONS: (_VERSIONS, _NEW_OR_OLD),
    Reason.AFTER_FEEDBACK: (_VERSIONS, _NEW_OR_OLD),
    Reason.DRAFT: (
        "",
        {"submitted": "it counts", "gone": "only what they submitted before counts"},
    ),
    Reason.MAYBE_EXCUSED: (
        "",
        {"excused": "it is left out of their total", "counts": "it counts, and missing work is 0"},
    ),
    Reason.UNREADABLE: (_VERSIONS, _AS_BLANK),
    Reason.REFUSED: (_VERSIONS, _AS_BLANK),
    Reason.ERROR: (_GRADE, {}),
    Reason.TIME_UNKNOWN: (
        _VERSIONS + " --time TIME, or regretlab import {assignment} --times FILE",
        {"on-time": "no penalty"},
    ),
    Reason.TIME_DISPUTED: (
        _VERSIONS + " --time TIME",
        {"claimed": "the time that the work gives counts", "recorded": "the other counts"},
    ),
    Reason.EXTENSION_CUT: (
        "regretlab extend {assignment} {student} --until TIME",
        {"cut": "the last import is right"},
    ),
    Reason.FREE_DAYS: ("regretlab overview", {}),
    Reason.NEW_TASK: (_DESK, {"zero": "0 for that task", "full": "full marks for it"}),
    Reason.REWORDED: (_DESK, {"tests": "today's key marks it", "full": "full marks for it"}),
    Reason.ELSEWHERE: (
        _DESK,
        {
            "best": "an exercise gets its best code's score, and the rest still wait",
            "none": "none of it is the answer, so the mark so far stands",
        },
    ),
    Reason.REVIEW: (_DESK, {"tests": "the tests' score stands"}),
    Reason.POINTS_CHANGED: (
        _DESK,
        {"scale": "the same share of the new points", "keep": "the same points, at most all"},
    ),
    Reason.ANSWER_CHANGED: (_DESK, _KEEP | {"tests": "an exercise gets the tests' score"}),
    Reason.TESTS_CHANGED: (_DESK, {"tests": "the tests' new score counts"} | _KEEP),
    Reason.RUBRIC_CHANGED: (
        _DESK,
        {"new": "the items that still have their words count, at their new values"} | _KEEP,
    ),
    Reason.UNMARKED: (_DESK, {}),
    Reason.TWO_MARKS: (_RECORD, {}),
    Reason.KEY_CHANGED: (_RECORD, _KEEP),
    Reason.NO_MARK: (_RECORD, {"zero": "it counts as 0", "excused": "it is left out of the total"}),
}
_STATUS = {
    Reason.NOT_GRADED: Status.NOT_GRADED,
    Reason.OUT_OF_DATE: Status.NOT_GRADED,
    Reason.UNREADABLE: Status.UNREADABLE,
    Reason.REFUSED: Status.REFUSED,
    Reason.ERROR: Status.ERROR,
}
_ORDER = {reason: place for place, reason in enumerate(Reason)}


@dataclass(frozen=True)
class Wait:
    reason: Reason
    detail: str  # a sentence for staff
    about: str = ""  # what is in doubt, so that settling this settles no later doubt
    task: str = ""  # as NOTEBOOK/NAME; empty if it concerns the whole of the work
    holds: bool = True  # if not, the mark stands, and this is only listed

    @property
    def status(self) -> Status:
        return Status.AWAITING if self.task else _STATUS.get(self.reason, Status.WAITING)

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.holds, _ORDER[self.reason]


@dataclass
class Waiting:
    """One reason's part of the list. `students` are by the sentence that describes their case."""

    assignment: str
    reason: Reason
    holds: bool
    students: dict[str, list[str]]
    is_second: bool  # others are held for this reason, and `--waiting` alone would settle those

    @property
    def everyone(self) -> list[str]:
        return sorted({student for students in self.students.values() for student in students})

    @property
    def heading(self) -> str:
        return self.reason if self.holds else f"{self.reason} (the mark stands)"

    @property
    def _whom(self) -> str:
        return shlex.quote(self.everyone[0]) if len(self.everyone) == 1 else "STUDENT"

    @property
    def command(self) -> str:
        """The way to settle it other than by a choice, if there is one."""
        return REMEDIES[self.reason][0].format(assignment=self.assignment, student=self._whom)

    @property
    def remedies(self) -> list[str]:
        """Commands to paste, each with what it means."""
        whom = f" {self._whom}" if self.is_second else ""
        accept = f"regretlab accept {self.assignment}{whom} --waiting {self.reason} --as"
        choices = REMEDIES[self.reason][1].items()
        return [
            *filter(None, [self.command]),
            *(f"{accept} {c}  # {means}" for c, means in choices),
        ]


def listed(assignment: str, waits: Iterable[tuple[str, Wait]]) -> list[Waiting]:
    """The one list of what waits, from (student, wait). Every page and command shows this."""
    found: dict[tuple[Reason, bool], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for student, wait in sorted(waits, key=lambda pair: (pair[1].rank, pair[0])):
        students = found[wait.reason, wait.holds][wait.detail]
        students += [student] if students[-1:] != [student] else []
    return [
        Waiting(assignment, reason, holds, dict(cases), not holds and (reason, True) in found)
        for (reason, holds), cases in found.items()
    ]
