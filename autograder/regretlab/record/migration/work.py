"""An earlier release's or nbgrader's submitted/ and autograded/, as versions and their results."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from regretkit.reading.cells import read_cells, section
from regretkit.reading.pictures import Answer, Gatherer
from regretlab import stored, times
from regretlab.classroom.exchange import exchange_folder
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.dependencies import dependencies
from regretlab.intake.folder import Submission, read_submission
from regretlab.record.facts import Assignment
from regretlab.record.migration import stock
from regretlab.record.migration.rows import is_nbgraders, nbgrader_rows
from regretlab.record.results import keep_result
from regretlab.record.versions import BY_HAND, Shelf, content_of, keep_files
from regretlab.result.answers import SUFFIX, written_out
from regretlab.result.record import Result
from regretlab.result.store import RESULTS_FILE, Graded

Json = dict[str, Any]


def keep_work(assignment: Assignment) -> None:
    """Each owner's shelf is saved whole, so a second run goes on with the next."""
    course, name, now = assignment.facts.course, assignment.name, assignment.facts.now
    rows = nbgrader_rows(assignment.facts.gradebook, assignment)
    is_stock = is_nbgraders(assignment)
    stock.keep_hidden_tests(assignment)
    accounts, edited = imported_accounts(course, name), _last_edit(course, name)
    for owner in sorted({*assignment.owners, *rows}):
        shelf, folder = Shelf.load(course, name, owner), course.submitted(owner, name)
        if shelf.versions or not (folder.exists() or owner in rows):
            continue
        work = read_submission(folder, owner, course.limits)
        details = _as_imported(accounts.get(owner), work) if folder.exists() else {}
        if folder.exists():
            _keep_replaced(assignment, shelf, work)
        results = _results(course, name, owner)
        for graded, when in (
            stock.results(assignment, work, rows.get(owner)) if is_stock else results
        ):
            result, content = graded.result, content_of(work)
            if result.submission_hash != work.hash:  # its files are gone
                content = result.submission_hash
                gone = shelf.add(Submission(owner), now, BY_HAND, stamp=result.timestamp)
                shelf.versions[-1] = replace(gone, content=content)
            elif result.status == "graded" and owner in rows and (then := rows[owner].time):
                meant = times.read_stamp(work.timestamp, times.UTC)
                if "stamp" not in details and then != meant:  # its zone was passed over
                    details |= {"stamp": times.stamp(then), "claimed": meant}
            basis = assignment.basis if when >= edited else "before an edit"
            shelf.outcomes[content] = outcome = keep_result(course, graded, basis)
            if is_stock and assignment.due and any(rows[owner].penalties.values()):
                outcome.penalties = rows[owner].penalties
                outcome.penalised_from = assignment.due + timedelta(rows[owner].extension_days)
            for key, found in outcome.tasks.items() if result.submission_hash == work.hash else ():
                cell_id = json.dumps(key.partition("/")[2]).encode()
                found.missing = found.blank and not any(cell_id in f for f in work.files.values())
        if folder.exists():
            keep_files(course, work)
            shelf.inbox = shelf.add(work, now, details.pop("source", BY_HAND), **details).number
        shelf.save(course)


def imported_accounts(course: Course, assignment: str) -> Json:
    return read_json(course.root / "submitted" / ".imports" / f"{assignment}.json")


def read_json(path: Path) -> Json:
    return stored.read(path, Json) or {}


def _last_edit(course: Course, assignment: str) -> float:
    """Of a file that its marks depend on. A result's own hash also covers the old grader."""
    names = (n for n in dependencies(course, assignment).files if not n.startswith("record/"))
    return max(((course.root / name).stat().st_mtime for name in names), default=0)


def _keep_replaced(assignment: Assignment, shelf: Shelf, work: Submission) -> None:
    """What an import set aside, as withdrawn; and any earlier work that has a page of feedback."""
    facts, name, owner = assignment.facts, assignment.name, shelf.owner
    course, page_stamp = facts.course, ""
    with suppress(OSError):
        page_stamp = (course.feedback(facts.people.main(owner), name) / TIMESTAMP_FILE).read_text()
    aside = course.submitted(owner, name).parent.glob(f".replaced/{name}.*")
    folders = sorted(aside, key=lambda path: (len(path.name), path.name))
    for entry in assignment.inbound.get(facts.people.main(owner), ()):
        if entry.student == owner and entry.stamp == page_stamp != work.timestamp:
            folders.append(Path(str(exchange_folder(facts.config)), "inbound", entry.name))
    for folder in folders:
        keep_files(course, earlier := read_submission(folder, owner, course.limits))
        version = shelf.add(earlier, facts.now, BY_HAND)
        if not (page_stamp and version.stamp == page_stamp != work.timestamp):
            shelf.withdrawn.append(version.number)


def _as_imported(account: Json | None, work: Submission) -> Json:
    """What the LMS said of it, as fields of its version."""
    if not (account and account.get("digest")) or account.get("timestamp", "") != work.timestamp:
        return {}
    details: Json = {"serial": max(map(int, account.get("attachments", {})), default=0)}
    if account["digest"] == content_of(work):
        details["source"] = account["lms"]
    if account["lms"] == "Canvas":
        details["late"] = account.get("late", False)
        if details["late"] and not account.get("timed"):
            details["stamp"] = ""  # it was a guess
    return details


def _results(course: Course, assignment: str, owner: str) -> Iterator[tuple[Graded, float]]:
    """The last that was graded, and then any later one with no mark; each with its file's date."""
    folder = course.autograded(owner, assignment)
    for place in (folder, course.state / "graded" / assignment / owner):
        with suppress(stored.Damaged):
            last = stored.read(place / RESULTS_FILE, Result)
            if last and (last.student, last.assignment) == (owner, assignment):
                break
    else:
        return
    when = (place / RESULTS_FILE).stat().st_mtime
    files = {path.name: path.read_bytes() for path in folder.glob(f"*{SUFFIX}")}
    for path in folder.glob("[!.]*.ipynb"):
        files[path.name] = notebook = path.read_bytes()
        if path.stem + SUFFIX not in files:
            files[path.stem + SUFFIX] = written_out(_answers_in(notebook))
    if graded := last if last.status == "graded" else last.superseded:
        yield Graded(graded, files), when
    if last.status != "graded":
        yield Graded(last), when


def _answers_in(notebook: bytes) -> dict[str, Answer]:
    """0.1.0 kept the text in the notebook's metadata, and the pictures in its cells."""
    typed = section(section(json.loads(notebook)["metadata"], "regretlab"), "answers")
    answers = {}
    for cell in read_cells(notebook):
        if cell.grade_id in typed:
            cell.source = typed[cell.grade_id].replace("[image]", "")
            answers[cell.grade_id] = Gatherer().answer([cell])
        elif section(section(cell.stored, "metadata"), "nbgrader").get("solution"):
            answers[cell.grade_id] = Answer(cell.source)
    return answers
