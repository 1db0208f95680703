"""A saved notebook that is being checked, and what the checks have found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from regretkit.reading.copies import Found
from regretkit.reading.layout import Layout
from regretkit.reading.loose import may_be_in
from regretkit.student.parcel import Parcel
from regretkit.student.public import Report


@dataclass
class Saved:
    folder: Path  # holds what was released
    parcel: Parcel
    layout: Layout
    notebook: Found  # with no cells, if it is not there
    starting: Callable[[str], None]  # is told of each step that may be slow


@dataclass
class Checkup:
    """Where the work stands. An exercise goes by its name, and a question by its title."""

    reports: dict[str, Report] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)  # those reports that are not of exercises
    written: dict[str, bool] = field(default_factory=dict)  # whether it has an answer
    elsewhere: dict[str, list[str]] = field(default_factory=dict)  # where else an answer may be
    problems: list[str] = field(default_factory=list)  # each completes "Not ready:"
    files: list[str] = field(default_factory=list)  # the student's own, which the answers use
    notes: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # exercises with no code of the student's
    titles: dict[str, str] = field(default_factory=dict)  # each question's, by NOTEBOOK/NAME

    def fault(self, task: str) -> str:
        """Empty if it passes, or has an answer."""
        if task in self.reports:
            fault = self.reports[task].message
        else:
            fault = "" if self.written[task] else "blank"
        if fault and task in self.elsewhere:
            first, _, rest = fault.partition("\n")
            fault = f"{first.rstrip('.')}. {may_be_in(self.elsewhere[task])}\n{rest}".strip()
        return fault
