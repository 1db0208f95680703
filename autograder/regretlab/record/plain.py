"""A plain nbgrader assignment, whose marks are in nbgrader's own rows, read as any other."""

from dataclasses import dataclass, field
from datetime import datetime

from regretlab.record.decisions import Marked
from regretlab.record.gradebook import FORMGRADER, Gradebook, from_sql
from regretlab.record.tasks import Task
from regretlab.record.versions import Found

_ROWS = """select s.student_id, s.timestamp, s.extension, n.name, sn.late_submission_penalty,
        c.name, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade,
        (select m.manual_comment from base_cell mc join comment m on m.cell_id = mc.id
            where mc.notebook_id = n.id and m.notebook_id = sn.id
            and c.name in (mc.name, 'check_' || mc.name))
    from assignment a join submitted_assignment s on s.assignment_id = a.id
    join submitted_notebook sn on sn.assignment_id = s.id join notebook n on n.id = sn.notebook_id
    join base_cell c on c.notebook_id = n.id
    join grade g on g.cell_id = c.id and g.notebook_id = sn.id where a.name = ?"""


@dataclass
class Rows:
    """One submission, as nbgrader has it. `found` and `marks` are by task."""

    time: datetime | None
    extension_days: float
    penalties: dict[str, float] = field(default_factory=dict)
    found: dict[str, Found] = field(default_factory=dict)
    marks: dict[str, Marked] = field(default_factory=dict)


def nbgrader_tasks(gradebook: Gradebook, assignment: str) -> list[Task]:
    cells = gradebook.cells(assignment)
    return [Task(book, name, most, False) for _, book, _, name, most in cells if most is not None]


def nbgrader_rows(gradebook: Gradebook, assignment: str, tasks: list[Task]) -> dict[str, Rows]:
    """By owner. A mark that nbgrader has flagged is taken to be for an earlier answer."""
    by_cell, found = {(task.notebook, task.cell): task for task in tasks}, dict[str, Rows]()
    for owner, time, extension, notebook, penalty, cell, *grade in gradebook.sql(_ROWS, assignment):
        longer = (from_sql(extension) or datetime(1970, 1, 1)) - datetime(1970, 1, 1)
        rows = found.setdefault(owner, Rows(from_sql(time), longer.total_seconds() / 86400))
        rows.penalties[notebook] = penalty or 0.0
        if not (task := by_cell.get((notebook, cell))):
            continue
        auto, points, extra, flagged, comment = grade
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
