"""The rows of the formgrader's lists, with the figures that we export."""

from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from nbgrader.apps import NbGraderAPI

from regretlab import times
from regretlab.course import Course
from regretlab.record.opening import read
from regretlab.record.standing import Record, Standing
from regretlab.record.totals import Totals

Row = dict[str, Any]


class Lists(NbGraderAPI):
    @cached_property
    def record(self) -> Record:
        return read(Course(Path(self.coursedir.root).resolve()))

    def seen_assignment(self, name: str) -> str:
        """What a save from its form would replace. Empty if there is nothing to lose."""
        return str(self.record.due_dates.get(name) or "")

    def seen_student(self, id_: str) -> str:
        student = self.record.people.main(id_)
        names = self._names(student).values() if student in self.record.people.students else ()
        return str([*names]) if any(names) else ""

    def get_assignment(self, assignment_id: str, released: Any = None) -> Row | None:
        if not (row := super().get_assignment(assignment_id, released)):
            return None
        row |= self._average(assignment_id) | {"duedate_timezone": ""}  # so the course's
        row["seen"] = self.seen_assignment(assignment_id)
        if due := self.record[assignment_id].due:
            clock = times.local(due, self.record.zone)
            row["display_duedate"] = self.record.shown(due)
            row["duedate_notimezone"] = f"{clock:%Y-%m-%dT%H:%M:%S}"
            if clock.replace(fold=0).utcoffset() != clock.replace(fold=1).utcoffset():
                row["duedate_timezone"] = f"{clock:%z}"  # that hour comes twice
        return row

    def get_notebooks(self, assignment_id: str) -> list[Row]:
        rows = super().get_notebooks(assignment_id)
        return [row | self._average(assignment_id, row["name"]) for row in rows]

    def get_submissions(self, assignment_id: str) -> list[Row]:
        standings = self.record.standings(assignment_id).students.values()
        return [self._row(each) for each in standings if each.owner or each.held_by]

    def get_submission(self, assignment_id: str, student_id: str) -> Row:
        return self._row(self.record.standing(assignment_id, student_id))

    def get_notebook_submissions(self, assignment_id: str, notebook_id: str) -> list[Row]:
        works = {each.owner: each for each in self.record.standings(assignment_id).works}
        rows = super().get_notebook_submissions(assignment_id, notebook_id)
        counting = [row for row in rows if row["student"] in works]
        return [row | self._figures(works[row["student"]], notebook_id) for row in counting]

    def get_student_notebook_submissions(self, student_id: str, assignment_id: str) -> list[Row]:
        standing = self.record.standing(assignment_id, student_id)
        rows = super().get_student_notebook_submissions(standing.owner, assignment_id)
        return [row | self._figures(standing, row["name"]) for row in rows]

    def get_students(self) -> list[Row]:
        totals = Totals(self.record)
        return [self._student(student, totals) for student in self.record.people.students]

    def get_student(self, student_id: str) -> Row:
        return self._student(self.record.people.find(student_id), Totals(self.record))

    def _student(self, student: str, totals: Totals) -> Row:
        total = totals.of(student)
        notes = [f"{total.percent:.1f}% for the term so far"] if total.parts else []
        return self._names(student) | {
            "id": student,
            "seen": self.seen_student(student),
            "score": sum(part.score for part in total.parts),
            "max_score": sum(part.max_score for part in total.parts),
            "notes": notes + [f"{name} waits: {why}" for name, why in total.waiting.items()],
        }

    def _names(self, student: str) -> Row:
        who = self.record.people.students[student]
        return {key: getattr(who, key) or None for key in ("last_name", "first_name", "email")}

    def _row(self, standing: Standing) -> Row:
        row = self._names(standing.student) | self._figures(standing)
        row["notes"] += [f"with {', '.join(standing.partners)}"] if standing.partners else []
        return row | {
            "name": standing.assignment,
            "student": standing.student,
            "timestamp": standing.time and standing.time.isoformat(),
            "display_timestamp": standing.time and self.record.shown(standing.time),
            "submitted": bool(standing.owner),
            "autograded": bool(standing.marks),
            "status": standing.status,
            "summary": " ".join([f"{standing.summary}.", *(w.detail for w in standing.waits)]),
        }

    def _figures(self, standing: Standing, notebook: str = "") -> Row:
        """The score is None where an export would have none."""
        tasks = [t for t in self.record[standing.assignment].tasks if notebook in ("", t.notebook)]
        scores, row = {mark.task: mark.score for mark in standing.marks}, Row()
        for kind, of_kind in (
            ("", tasks),
            ("code_", [task for task in tasks if task.by_machine]),
            ("written_", [task for task in tasks if not task.by_machine]),
            ("task_", []),
        ):
            row[f"{kind}score"] = sum(scores.get(task, 0) for task in of_kind)
            row[f"max_{kind}score"] = sum(task.points for task in of_kind)
        score = standing.score(partial=True)
        if notebook and score is not None:
            score = max(0, row["score"] - standing.penalties.get(notebook, 0))
        waits = standing.reasons and f"waits: {standing.reasons}"
        notes = list(filter(None, [waits, standing.working, *standing.listed]))
        return row | {"score": score, "notes": notes, "needs_manual_grade": bool(waits)}

    def _average(self, assignment: str, notebook: str = "") -> Row:
        standings = self.record.standings(assignment).students.values()
        scores = [self._figures(each, notebook)["score"] for each in standings]
        return {"average_score": fmean([each for each in scores if each is not None] or [0])}
