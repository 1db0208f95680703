"""The worked solutions: the release, with the master's answers in its answer cells."""

import json
from collections.abc import Iterator

from regretkit.reading.cells import read_cells, section
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.plurals import counted
from regretlab.questions.posed import read_questions
from regretlab.record.lateness import free_days_left
from regretlab.record.standing import Record
from regretlab.regions import model_answer
from regretlab.times import days_after


def worked_files(course: Course, assignment: str) -> dict[str, bytes]:
    """Only answer cells come from the master, so all else that the release hides stays hidden."""
    files, questions = tree(course.release(assignment)), read_questions(course, assignment)
    for name in [name for name in files if name.endswith(".ipynb") and "/" not in name]:
        master = read_cells((course.source(assignment) / name).read_bytes())
        answers, notebook = {cell.grade_id: cell for cell in master}, json.loads(files[name])
        for cell in list(notebook["cells"]):
            if not (entry := section(cell["metadata"], "nbgrader")).get("solution"):
                continue
            if posed := questions.get(entry["grade_id"]):
                cell["source"], cells = posed.cell(posed.right[0]), notebook["cells"]
                why = {"cell_type": "markdown", "metadata": {}, "source": posed.why}
                why |= {"id": f"why-{cell['id']}"[-64:]} if "id" in cell else {}
                at = cells.index(cell) + 1
                cells[at:at] = [why] if posed.why else []
                continue
            if not (answer := answers.get(entry["grade_id"])):
                raise RegretlabError(
                    f"The master has lost {entry['grade_id']}. Run `regretlab build {assignment}`."
                )
            cell["source"] = model_answer(answer.source).rstrip()
            if pictures := answer.stored.get("attachments"):
                cell["attachments"] = pictures
        files[name] = json.dumps(notebook, indent=1).encode()
    return files


def still_open(record: Record, name: str) -> Iterator[str]:
    """A sentence for whoever may yet hand in work on time, even if they are not known yet."""
    assignment, now = record[name], record.now
    if assignment.due and assignment.due > now:
        yield f"{name} is not due until {record.shown(assignment.due)}."
    for student, given in sorted(assignment.extensions.items()):
        due = assignment.due_for(student) or given[-1].until
        if (
            due
            and due > now
            and due > (assignment.due or now)
            and not assignment.is_excused(student)
        ):
            yield f"{student} has an extension until {record.shown(due)}."
        elif not due and given[-1].days:
            yield f"{student} has an extension, and with no due date its end is unknown."
    # Only they could, so nobody else's work need be read.
    dues = ((student, assignment.due_for(student)) for student in record.people.students)
    most = record.policy.free_days
    recent = [s for s, due in dues if due and due < now < days_after(due, most, record.zone)]
    free_until = {
        each.student: days_after(each.due, free_days_left(assignment, each.student)[0], record.zone)
        for each in record.standings(name, recent).students.values()
        if each.due and each.is_overdue and not (each.owner or each.excused or each.dropped)
    }
    if later := sorted(student for student, time in free_until.items() if time > now):
        yield (
            f"{counted(len(later), 'student')} with no submission may still use free days, until "
            f"{record.shown(max(free_until.values()))}: {', '.join(later[:10])}."
        )
