"""`nbgrader export` with its usual columns, quoted properly, and no figure that is not final."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.lms.tables.table import as_text, csv_text
from regretlab.record.opening import read
from regretlab.record.standing import Record, Standing
from regretlab.record.waits import Status

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "waiting"),
)


class CsvExport(ExportPlugin):
    """Missing work is 0 once it is due. The last column says why a score is blank."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(Path(self.parent.coursedir.root).resolve())
        names = [each.name for each in gradebook.assignments if _chosen(each.name, self.assignment)]
        try:
            record = read(course)
            rows = [
                [as_text("" if cell is None else str(cell)) for cell in row]
                for name in names
                for row in self._rows(record, name)
            ]
        except RegretlabError as error:
            self.parent.fail("%s", error)
        target = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", target)
        target.write_bytes(csv_text([COLUMNS, *rows], newline="\n").encode())

    def _rows(self, record: Record, assignment: str) -> Iterator[list[object]]:
        standings = record.standings(assignment)
        for id_, standing in standings.students.items():
            if _chosen(id_, self.student):
                student, (time, *scores) = record.people.students[id_], _marks(standing)
                who = (id_, student.last_name, student.first_name, student.email)
                yield [
                    assignment,
                    standings.due,
                    time,
                    *who,
                    *scores,
                    float(standings.max_score),
                    standing.reasons,
                ]


def _chosen(name: str, choice: list[object]) -> bool:
    return not choice or name in map(str, choice)


def _marks(standing: Standing) -> list[object]:
    if standing.status is Status.ABSENT and standing.is_overdue:
        return [None, 0.0, 0.0, 0.0]
    if (score := standing.score()) is None:
        return [None] * 4
    return [standing.time, float(standing.earned), float(standing.penalty), score]
