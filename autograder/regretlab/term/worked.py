"""The worked solutions: the release, with the master's answers in its answer cells."""

import json
import re
from collections.abc import Iterator

from regretkit.reading.cells import read_cells, section
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.plurals import counted
from regretlab.term.late import DAY, now
from regretlab.term.standing import Status, Term

_PRIVATE = re.compile(
    r"^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*\n?", re.MULTILINE | re.DOTALL
)
SOLUTION_DELIMITER = re.compile(r"^.*(?:BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def worked_files(course: Course, assignment: str) -> dict[str, bytes]:
    """Only answer cells come from the master, so all else that the release hides stays hidden."""
    files = tree(course.release(assignment))
    for name in [name for name in files if name.endswith(".ipynb") and "/" not in name]:
        master = read_cells((course.source(assignment) / name).read_bytes())
        answers, notebook = {cell.grade_id: cell for cell in master}, json.loads(files[name])
        for cell in notebook["cells"]:
            if not (entry := section(cell["metadata"], "nbgrader")).get("solution"):
                continue
            if not (answer := answers.get(entry["grade_id"])):
                raise RegretlabError(
                    f"The master has lost {entry['grade_id']}. Run `regretlab build {assignment}`."
                )
            cell["source"] = SOLUTION_DELIMITER.sub("", _PRIVATE.sub("", answer.source)).rstrip()
            if pictures := answer.stored.get("attachments"):
                cell["attachments"] = pictures
        files[name] = json.dumps(notebook, indent=1).encode()
    return files


def still_open(term: Term, assignment: str) -> Iterator[str]:
    """A warning for whoever may yet hand in work on time, even if they are not known yet."""
    common, extensions = term.schedule(assignment).due, term.extensions(assignment)
    if common and common > now():
        yield f"{assignment} is not due until {common:%Y-%m-%d %H:%M} UTC."
    for student, extension in sorted(extensions.items()):
        due = term.due(assignment, student) or extension.until
        if due and due > now() and due != common and not extension.excused:
            yield f"{student} has an extension until {due:%Y-%m-%d %H:%M} UTC."
        elif not due and extension.days:
            yield f"{student} has an extension, and with no due date its end is unknown."
    free_until = [
        each.due + DAY * term.free_days_left(each.student, assignment)
        for each in term.standings(assignment).students.values()
        if each.status is Status.ABSENT and each.due and each.due < now()
    ]
    if later := [time for time in free_until if time > now()]:
        yield (
            f"{counted(len(later), 'student')} with no submission may still use free days, until "
            f"{max(later):%Y-%m-%d %H:%M} UTC."
        )
