"""Bring over what 0.1.0 and 0.2.0 stored. Every mark that was final there stays as it was.

Their results become versions, and their marks and term.json become decisions. Where today's rules
would hold such a mark, it is listed and stands.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from traitlets.config import Config

from regretkit.reading.cells import read_cells, section
from regretkit.reading.pictures import Answer, Gatherer
from regretlab import stored, times
from regretlab.course import Course
from regretlab.intake.folder import Submission, read_submission
from regretlab.record import backups, copies, plain, store
from regretlab.record.decisions import (
    Account,
    Decision,
    Due,
    Enrolled,
    Extended,
    Grouped,
    Importing,
    Marked,
    Merged,
    Published,
    Released,
    Returned,
    Settled,
)
from regretlab.record.facts import Assignment
from regretlab.record.gradebook import Gradebook
from regretlab.record.results import keep_result
from regretlab.record.standing import Record
from regretlab.record.versions import BY_HAND, Found, Outcome, Shelf, content_of, keep_files
from regretlab.record.waits import Reason
from regretlab.result.answers import SUFFIX, written_out
from regretlab.result.record import Result
from regretlab.result.store import RESULTS_FILE, Graded

Json = dict[str, Any]
_BY = "an earlier release"
_NEW_RULES = {
    *(Reason.NOT_COLLECTED, Reason.UNKNOWN_STUDENT, Reason.UNCLAIMED_WORK, Reason.WITHDRAWN),
    *(Reason.DIFFERENT_WORK, Reason.TWO_VERSIONS, Reason.TIME_UNKNOWN, Reason.TIME_DISPUTED),
    Reason.RUBRIC_CHANGED,
}
_TOTAL = re.compile(r'class="total">([0-9.]+)')


def is_needed(course: Course, gradebook: Gradebook) -> bool:
    if gradebook.has_log:
        return False
    return bool(gradebook.students()) or any(course.root.glob(".regretlab/*.json"))


def migrate(course: Course, config: Config, gradebook: Gradebook) -> None:
    """The log appears in one step at the end, so a run that is cut short starts again."""
    backups.keep(course, gradebook.file, "the move to one record")
    for path in [*course.state.glob("*.cells.json"), *course.state.glob("*.inbound.json")]:
        shutil.move(path, course.record / path.name)
    for name in course.assignments():
        _keep_work(Record(course, config, gradebook)[name])
    record = Record(course, config, gradebook, keeping=True)
    with gradebook.writing():
        gradebook.append(_events(record))
        gradebook.append(decisions_in(record, gradebook, course.state, is_current=True))
        gradebook.append(list(_what_stands(Record(course, config, gradebook))))
        record = Record(course, config, gradebook)
        gradebook.append(list(_pages(record)))
        record = Record(course, config, gradebook, keeping=True)
        for name in set(record.assignments) - set(record.plain):
            copies.refresh(record, name)
    if kept := sum(each.listed for n in record.names for each in record.log.of(Settled, n)):
        print(
            f"regretlab: Today's rules would hold {kept} of this course's marks. They stand as "
            "they were, and `regretlab overview` lists them.",
            file=sys.stderr,
        )


def decisions_in(
    record: Record, gradebook: Gradebook, folder: Path, is_current: bool = False
) -> list[Decision]:
    """From a gradebook with no log, and the term.json in `folder`."""
    term, found = _json(folder / "term.json"), list[Decision]()
    enrolled, dropped = term.get("enrolled", {}), term.get("dropped", [])
    if enrolled or dropped:
        found.append(Enrolled(added=enrolled, dropped=dropped, is_roster=bool(enrolled)))
    found += [Merged(other=other, student=main) for other, main in term.get("aliases", {}).items()]
    for name in record.names:
        assignment, arranged = record[name], term.get("assignments", {}).get(name, {})
        rows = plain.nbgrader_rows(gradebook, name, assignment.tasks)
        in_moodle = arranged.get("moodle_due", {})
        given = [
            *(
                {"student": s, "days": r.extension_days}
                for s, r in rows.items()
                if r.extension_days
            ),
            *({"student": s, "until": due, "from_lms": True} for s, due in in_moodle.items()),
            *({"student": s, **each} for s, each in arranged.get("extensions", {}).items()),
        ]
        latest = {each["student"]: each for each in given}.values()
        found += [msgspec.convert({**each, "assignment": name}, Extended) for each in latest]
        if groups := arranged.get("groups"):
            found.append(Grouped(assignment=name, groups=groups))
        if not assignment.due and assignment.owners:
            found.append(Due(assignment=name, why="Missing work counted as 0, with no due date."))
        found += _marks(assignment, gradebook, {} if name in record.plain else rows, is_current)
    for each in found:
        each.by, each.at = each.by or _BY, record.now if each.at == datetime.min else each.at
    return found


def _keep_work(assignment: Assignment) -> None:
    course, name, now = assignment.facts.course, assignment.name, assignment.facts.now
    accounts = _json(course.root / "submitted" / ".imports" / f"{name}.json")
    rows = plain.nbgrader_rows(assignment.facts.gradebook, name, assignment.tasks)
    for owner in sorted({*assignment.owners, *rows}):
        shelf, folder = Shelf.load(course, name, owner), course.submitted(owner, name)
        if shelf.versions or not (folder.exists() or owner in rows):
            continue
        aside = folder.parent.glob(f".replaced/{name}.*")
        for earlier in sorted(aside, key=lambda path: (len(path.name), path.name)):
            keep_files(course, work := read_submission(earlier, owner, course.limits))
            shelf.withdrawn.append(shelf.add(work, now, BY_HAND).number)
        work = read_submission(folder, owner, course.limits)
        details = _as_imported(accounts.get(owner), work) if folder.exists() else {}
        for graded in _results(course, name, owner):
            result, content = graded.result, content_of(work)
            if result.submission_hash != work.hash:  # its files are gone
                gone = shelf.add(Submission(owner), now, BY_HAND, stamp=result.timestamp)
                content = result.submission_hash
                shelf.versions[-1] = msgspec.structs.replace(gone, content=content)
            elif result.status == "graded" and owner in rows and (then := rows[owner].time):
                meant = times.read_stamp(work.timestamp, times.UTC)
                if "stamp" not in details and then != meant:  # its zone was passed over
                    details |= {"stamp": times.stamp(then), "claimed": meant}
            shelf.outcomes[content] = keep_result(course, graded, assignment.basis)
        if folder.exists():
            keep_files(course, work)
            shelf.inbox = shelf.add(work, now, details.pop("source", BY_HAND), **details).number
        shelf.save(course)


def _as_imported(account: Json | None, work: Submission) -> Json:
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


def _results(course: Course, assignment: str, owner: str) -> Iterator[Graded]:
    """The last that was graded, and then any later one with no mark."""
    folder = course.autograded(owner, assignment)
    for place in (folder, course.state / "graded" / assignment / owner):
        with suppress(stored.Damaged):
            last = stored.read(place / RESULTS_FILE, Result)
            if last and (last.student, last.assignment) == (owner, assignment):
                break
    else:
        return
    files = {path.name: path.read_bytes() for path in folder.glob(f"*{SUFFIX}")}
    for path in folder.glob("[!.]*.ipynb"):
        files[path.name] = notebook = path.read_bytes()
        if path.stem + SUFFIX not in files:
            files[path.stem + SUFFIX] = written_out(_answers_in(notebook))
    if graded := last if last.status == "graded" else last.superseded:
        yield Graded(graded, files)
    if last.status != "graded":
        yield Graded(last)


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


def _marks(
    assignment: Assignment, gradebook: Gradebook, rows: dict[str, plain.Rows], is_current: bool
) -> list[Marked]:
    """Each mark's history, ending in what nbgrader's row holds."""
    query = "select entry from regretlab_log where assignment = ? order by id"
    logged = gradebook.sql(query, assignment.name) if "regretlab_log" in gradebook.parts else []
    marks, last = [], dict[tuple[str, str], Marked]()
    for entry in (json.loads(text) for (text,) in logged):
        at = times.in_utc(datetime.fromisoformat(entry["at"]))
        known = {**entry, "assignment": assignment.name, "owner": entry["student"], "at": at}
        whose = entry["student"], f"{entry['notebook']}/{entry['task']}"
        if not (entry["outdated"] and whose in last and last[whose].points == entry["points"]):
            last[whose] = msgspec.convert({**known, "action": ""}, Marked)
            marks.append(last[whose])
    for owner, own in rows.items():
        shelf = assignment.shelf(owner)
        graded = [(content, each) for content, each in shelf.outcomes.items() if each.tasks]
        for key in own.marks.keys() | {key for who, key in last if who == owner}:
            notebook, _, task = key.partition("/")
            empty = Marked(assignment=assignment.name, owner=owner, notebook=notebook, task=task)
            row, mark = own.marks.get(key, empty), last.get((owner, key))
            points = None if row is empty else row.points
            if not mark or mark.points != points:
                marks.append(mark := msgspec.structs.replace(row, points=points, answer="earlier"))
            mark.extra, mark.comment, mark.auto = row.extra, row.comment or "", row.auto
            if is_current and graded and row.answer:
                _keep_replaced_answer(assignment, shelf, mark, graded[0][1])
            elif is_current and graded:
                mark.work, outcome = graded[0]
                mark.answer = outcome.tasks.get(key, Found(mark.work[:24])).answer
    return marks


def _keep_replaced_answer(assignment: Assignment, shelf: Shelf, mark: Marked, now: Outcome) -> None:
    course, key = assignment.facts.course, f"{mark.notebook}/{mark.task}"
    old = stored.read(course.state / "replaced" / shelf.assignment / f"{mark.answer}.json", Answer)
    if mark.answer == now.tasks.get(key, Found("")).answer:  # only its score has moved
        mark.answer = f"earlier {mark.answer}"
    if old:
        files = {mark.notebook + SUFFIX: store.keep(course, written_out({mark.task: old}))}
        tasks = {key: Found(mark.answer)}
        shelf.outcomes[mark.answer] = Outcome(status="graded", tasks=tasks, files=files)
        shelf.save(course)


def _events(record: Record) -> Iterator[Decision]:
    for name in record.names:
        signed: Json = {"assignment": name, "by": _BY, "at": record.now}
        if name not in record.plain and (tasks := record[name].tasks):
            yield Released(**signed, tasks=list(tasks))
        if old := _json(record.course.root / "submitted" / ".imports" / f"{name}.json"):
            accounts = {
                owner: msgspec.convert(
                    {**each, "sent": bool(each["digest"])}, Account, str_keys=True
                )
                for owner, each in old.items()
            }
            yield Importing(**signed, name="", accounts=accounts)
        due = record[name].due
        if (record.course.root / "worked" / name).is_dir() and due and due < record.now:
            yield Published(**signed)


def _what_stands(record: Record) -> Iterator[Settled]:
    for name in record.assignments:
        for student, standing in record.standings(name).students.items():
            for wait in (each for each in standing.held_by if each.reason in _NEW_RULES):
                doubt: Json = {"reason": wait.reason, "task": wait.task, "about": wait.about}
                yield Settled(
                    assignment=name, by=_BY, at=record.now, student=student, **doubt, listed=True
                )


def _pages(record: Record) -> Iterator[Returned]:
    """A page is kept if it gives today's total."""
    arranged = _json(record.course.state / "term.json").get("assignments", {})
    for name in record.assignments:
        written, zipped = (arranged.get(name, {}).get(key, {}) for key in ("feedback", "zipped"))
        for student, standing in record.standings(name).students.items():
            paths = record.course.feedback(student, name).glob("*.html")
            pages = {path.read_text("utf-8", "replace") for path in paths}
            totals = [float(total) for page in pages for total in _TOTAL.findall(page)]
            if pages and standing.version and standing.outcome:
                holds = abs(sum(totals) - standing.total) < 0.02
                yield Returned(
                    assignment=name,
                    by=_BY,
                    at=record.now,
                    student=student,
                    page=copies.page_fingerprint(standing) if holds else "",
                    work=standing.version.content if totals and holds else "",
                    result=standing.outcome.result,
                    zipped=student in zipped and zipped[student] == written.get(student),
                )


def _json(path: Path) -> Json:
    return stored.read(path, Json) or {}
