"""A written answer, which a person marks by a rubric."""

from collections.abc import Iterator
from typing import Any

from regretkit.reading.layout import WRITTEN, Layout
from regretlab.course import Course
from regretlab.files import digest
from regretlab.grading.bench import Job, Notebook
from regretlab.grading.kinds import BaseKind
from regretlab.record.scheme import Scheme
from regretlab.regions import MARK_SCHEME, without
from regretlab.result.answers import fingerprint
from regretlab.result.record import WrittenResult

_ALL_OF_IT = "*Nothing was added below this task. This is all that they wrote in the notebook.*"


class Kind(BaseKind):
    @classmethod
    def problems(cls, course: Course, assignment: str, master: Layout) -> Iterator[str]:
        """An ordinary nbgrader notebook may leave its points to the marker's judgement."""
        sections = Scheme(course, assignment).sections
        for slot in master.having("written") if master.is_all_kit else ():
            if slot.name not in sections and not slot.marked_as:
                yield (
                    f"Cell {slot.name} has no marking scheme. Write it in that cell, between BEGIN "
                    f"MARK SCHEME and END MARK SCHEME, or add `## {slot.name}` to "
                    f"solutions/marking/{assignment}.md."
                )

    @staticmethod
    def keep_back(course: Course, assignment: str, master: Layout, cells: Any, config: Any) -> None:
        """nbgrader allows a marking scheme only in a task cell."""
        for slot, cell in zip(master.slots, cells, strict=True):
            if slot.role == "written":
                cell.source = without(MARK_SCHEME, cell.source)

    def mark(self, notebook: Notebook, job: Job) -> None:
        work, layout = notebook.work, notebook.work.layout
        task_cells = {slot.name for slot in layout.having("task")}
        for name in (task.name for task in layout.of_kind(WRITTEN)):
            cells = work.cells[name]
            text = "".join(cell.source or " " for cell in cells)
            if name in task_cells and work.matched:  # it may be about any of the work
                everything = [i.cell for i in work.matched if i.edited and i.cell.source.strip()]
                text = " " + "".join(cell.source for cell in everything)
                if everything and not cells:
                    work.answers[name] = answer = work.shown(everything)
                    answer.text = f"{_ALL_OF_IT}\n\n{answer.text}"
                work.answers[name].original = digest(
                    [(fingerprint(work.answers[name]), text.encode())]
                )[:24]
            seen = digest([(name, text.encode())])[:16] if text else ""
            job.result.written.append(WrittenResult(name, layout.name, seen))
