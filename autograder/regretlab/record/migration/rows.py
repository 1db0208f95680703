"""The marks in nbgrader's own rows, from before they were a copy of the record's."""

from dataclasses import dataclass, field
from datetime import datetime

from regretkit.reading.layout import CASES_FILE, notebook_layouts
from regretlab.record.decisions import Marked
from regretlab.record.facts import Assignment
from regretlab.record.gradebook import FORMGRADER, Gradebook, from_sql
from regretlab.record.versions import Found

_SUBMITTED = """from assignment a join submitted_assignment s on s.assignment_id = a.id
    join submitted_notebook sn on sn.assignment_id = s.id join notebook n on n.id = sn.notebook_id
    join base_cell c on c.notebook_id = n.id"""
_GRADES = f"""select s.student_id, s.timestamp, s.extension, n.name, sn.late_submission_penalty,
    c.name, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade {_SUBMITTED}
    join grade g on g.cell_id = c.id and g.notebook_id = sn.id where a.name = ?"""
_COMMENTS = f"""select s.student_id, n.name, c.name, m.manual_comment {_SUBMITTED}
    join comment m on m.cell_id = c.id and m.notebook_id = sn.id
    where a.name = ? and m.manual_comment != '' order by c.rowid"""


@dataclass
class Rows:
    """One submission, as nbgrader has it. `found` and `marks` are by task."""

    time: datetime | None
    extension_days: float
    penalties: dict[str, float] = field(default_factory=dict)
    found: dict[str, Found] = field(default_factory=dict)
    marks: dict[str, Marked] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)  # by notebook, before any penalty

    @property
    def total(self) -> float:
        return sum(max(0.0, score - self.penalties[name]) for name, score in self.scores.items())


def is_nbgraders(assignment: Assignment) -> bool:
    """Whether stock nbgrader released and graded it."""
    course, name = assignment.facts.course, assignment.name
    uses_kit = any(layout.uses_kit for layout in notebook_layouts(course.release(name)))
    return not (uses_kit or (course.source(name) / CASES_FILE).exists())


def nbgrader_rows(gradebook: Gradebook, facts: Assignment) -> dict[str, Rows]:
    """By owner. A mark that nbgrader has flagged is taken to be for an earlier answer."""
    assignment, found = facts.name, dict[str, Rows]()
    if "grade" not in gradebook.parts:
        return found
    by_cell = {(task.notebook, task.cell): task for task in facts.tasks}
    comments, is_stock = _comments(gradebook, facts), is_nbgraders(facts)
    for owner, time, extension, notebook, penalty, cell, *grade in gradebook.sql(
        _GRADES, assignment
    ):
        longer = (from_sql(extension) or datetime(1970, 1, 1)) - datetime(1970, 1, 1)
        rows = found.setdefault(owner, Rows(from_sql(time), longer.total_seconds() / 86400))
        rows.penalties[notebook] = penalty or 0.0
        auto, points, extra, flagged = grade
        score = (auto or 0.0 if points is None else points) + (extra or 0.0)
        rows.scores[notebook] = rows.scores.get(notebook, 0.0) + score
        if not (task := by_cell.get((notebook, cell))):
            continue
        if is_stock and points and points > task.points:  # nbgrader allows that
            points, extra = task.points, (extra or 0.0) + points - task.points
        comment = "\n\n".join(comments.get((owner, task.key), [])) or None
        by_hand = points is not None or bool(extra)
        rows.found[task.key] = Found("", None if flagged and not by_hand else auto)
        if by_hand or comment:
            rows.marks[task.key] = Marked(
                assignment=assignment,
                by=FORMGRADER,
                owner=owner,
                notebook=notebook,
                task=task.name,
                answer="earlier" if flagged and by_hand and (points or 0) <= task.points else "",
                auto=auto,
                points=points,
                extra=extra,
                comment=comment,
            )
    return found


def _comments(gradebook: Gradebook, facts: Assignment) -> dict[tuple[str, str], list[str]]:
    """By owner and task. One on other work goes to the test cell below, or to the last task."""
    homes = {(task.notebook, task.name): task.key for task in facts.tasks}
    last = {task.notebook: task.key for task in facts.tasks}
    for layout in notebook_layouts(facts.facts.course.release(facts.name)):
        below = ""
        for slot in reversed(layout.slots):
            below = f"{layout.name}/{slot.name}" if slot.role == "test" else below
            if slot.role == "work" and below:
                homes[layout.name, slot.name] = below
    found: dict[tuple[str, str], list[str]] = {}
    for owner, notebook, cell, text in gradebook.sql(_COMMENTS, facts.name):
        home = homes.get((notebook, cell)) or last.get(notebook, "")
        found.setdefault((owner, home), []).append(text)
    return found
