"""What an import and a pull have in common: a check before, and a report after."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from regretkit.reading.cells import is_notebook
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.record.facts import Assignment
from regretlab.record.standing import Record
from regretlab.record.versions import Version


@dataclass
class Report:
    """Owners, by what became of their work."""

    source: str
    record: Record  # as it is afterwards
    unplaced: list[tuple[str, str]] = field(default_factory=list)  # (entry, reason)
    notes: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # kept, but other work counts
    retimed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)

    def add(self, earlier: Assignment, old: Version | None, brought: Version) -> None:
        """For an owner who had `old` in their folder."""
        self._fate(earlier, old, brought).append(brought.owner)

    def _fate(self, earlier: Assignment, old: Version | None, brought: Version) -> list[str]:
        now = self.record[earlier.name]
        if not (there := now.shelf(brought.owner).in_inbox):  # a person has withdrawn it
            return self.unchanged
        if not old:
            return self.new
        if there.content != old.content:
            return self.replaced
        if now.time_of(there) != earlier.time_of(old):
            return self.retimed
        is_news = brought.content != old.content and brought.seen > earlier.facts.now
        return self.passed_over if is_news else self.unchanged


def refuse_another_assignment(
    course: Course, assignment: str, source: str, uploads: Iterable[Iterable[str]]
) -> None:
    """Canvas calls every download submissions.zip. `uploads` has each one's names of files."""
    handed_in = [
        [PurePosixPath(n).stem.casefold() for n in own if is_notebook(n)] for own in uploads
    ]

    def holders(name: str) -> int:
        stems = tuple(path.stem.casefold() for path in course.source(name).glob("*.ipynb"))
        return sum(any(stem.startswith(stems) for stem in own) for own in handed_in)

    likeliest = max(course.assignments(), key=holders)
    if not holders(assignment) and holders(likeliest) > len(handed_in) / 2:
        raise RegretlabError(
            f"{source} holds notebooks of {likeliest}, and none of {assignment}. Bring it in as "
            f"{likeliest}, or give the right one."
        )
