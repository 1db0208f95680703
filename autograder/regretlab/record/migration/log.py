"""An earlier release's gradebook and term.json, as decisions."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from regretkit.reading.pictures import Answer
from regretlab import stored, times
from regretlab.record import backups, store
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
)
from regretlab.record.facts import Assignment, Facts
from regretlab.record.gradebook import Gradebook
from regretlab.record.migration.rows import Rows, nbgrader_rows
from regretlab.record.migration.work import Json, imported_accounts, read_json
from regretlab.record.versions import Found, Outcome
from regretlab.result.answers import SUFFIX, written_out

# For a mark, by its place and points: the tests' score beside it in each dated copy.
_Autos = dict[tuple[object, ...], list[tuple[datetime, float]]]
_OVERRULED = """select a.name, s.student_id, n.name, c.name, g.manual_score, g.auto_score
    from grade g join base_cell c on c.id = g.cell_id join notebook n on n.id = c.notebook_id
    join assignment a on a.id = n.assignment_id join submitted_notebook sn on sn.id = g.notebook_id
    join submitted_assignment s on s.id = sn.assignment_id where g.manual_score is not null
    and g.auto_score is not null"""


def signed(facts: Facts, decisions: Iterable[Decision]) -> list[Decision]:
    """Only a mark was stored with who gave it, and when."""
    return [
        replace(d, by=d.by or "an earlier release", at=facts.now if d.at == datetime.min else d.at)
        for d in decisions
    ]


def events(facts: Facts) -> Iterator[Decision]:
    """What has been released, marked by, imported and published."""
    course, earlier = facts.course, [book for _, book in _dated_copies(facts)]
    for name in facts.names:
        tasks = facts[name].tasks
        # A dated copy of the gradebook shows which of today's tasks there were then.
        then = [{(cell[1], cell[3]) for cell in book.cells(name)} for book in earlier]
        releases = [tuple(t for t in tasks if (t.notebook, t.cell) in cells) for cells in then]
        for release in filter(None, dict.fromkeys([*releases, tuple(tasks)])):
            yield Released(assignment=name, tasks=list(release))
        for task in tasks if facts[name].owners else ():
            yield from facts[name].scheme.unlogged(task)
        if accounts := {
            owner: msgspec.convert({**old, "sent": bool(old["digest"])}, Account, str_keys=True)
            for owner, old in imported_accounts(course, name).items()
        }:
            yield Importing(assignment=name, name="", accounts=accounts)
        due = facts[name].due
        if (course.root / "worked" / name).is_dir() and due and due < facts.now:
            yield Published(assignment=name)


def decisions_in(facts: Facts, gradebook: Gradebook, folder: Path) -> list[Decision]:
    """From the course's gradebook or a dated copy, and the term.json in `folder`."""
    term, found, autos = read_json(folder / "term.json"), list[Decision](), _overruled(facts)
    enrolled, dropped = term.get("enrolled", {}), term.get("dropped", [])
    if enrolled or dropped:
        found.append(Enrolled(added=enrolled, dropped=dropped, is_roster=bool(enrolled)))
    found += [Merged(other=other, student=main) for other, main in term.get("aliases", {}).items()]
    for name in facts.names:
        assignment, arranged = facts[name], term.get("assignments", {}).get(name, {})
        rows = nbgrader_rows(gradebook, assignment)
        found += _extensions(name, arranged, rows)
        if groups := arranged.get("groups"):
            found.append(Grouped(assignment=name, groups=groups))
        if rows and not gradebook.due_dates().get(name):
            found.append(Due(assignment=name, why="Missing work counted as 0, with no due date."))
        found += _marks(assignment, gradebook, rows, autos)
    return signed(facts, found)


def _extensions(name: str, arranged: Json, rows: dict[str, Rows]) -> Iterator[Extended]:
    """What `extend` gave overruled what Moodle did, and that what nbgrader did."""
    given: Json = {s: {"days": own.extension_days} for s, own in rows.items() if own.extension_days}
    given |= {s: {"until": t, "from_lms": True} for s, t in arranged.get("moodle_due", {}).items()}
    for student, extension in (given | arranged.get("extensions", {})).items():
        yield msgspec.convert({**extension, "assignment": name, "student": student}, Extended)


def _marks(
    assignment: Assignment, gradebook: Gradebook, rows: dict[str, Rows], autos: _Autos
) -> Iterator[Marked]:
    """Each mark's history, ending in what nbgrader's row holds."""
    name, logged = assignment.name, _logged(gradebook, assignment.name)
    tasks = {task.key: task for task in assignment.tasks}
    for owner, key in sorted({*logged, *((o, k) for o, own in rows.items() for k in own.marks)}):
        history = logged.get((owner, key), [])
        if owner in rows and (task := tasks.get(key)):
            none = Marked(assignment=name, owner=owner, notebook=task.notebook, task=task.name)
            row = rows[owner].marks.get(key) or replace(none, points=None, extra=None)
            if not history or history[-1].points != row.points:  # it was set in the formgrader
                history.append(replace(row, answer="earlier"))
            mark = history[-1]
            mark.extra, mark.comment = row.extra, row.comment or ""
            seen = autos.get((name, owner, task.notebook, task.cell, mark.points), [])
            mark.auto = next((auto for at, auto in seen if at >= mark.at), row.auto)
            _name_answer(assignment, mark, bool(row.answer), gradebook)
        yield from history


def _logged(gradebook: Gradebook, name: str) -> dict[tuple[str, str], list[Marked]]:
    """By owner and task. An entry that only flagged the last one as outdated is no decision."""
    query = "select entry from regretlab_log where assignment = ? order by id"
    found: dict[tuple[str, str], list[Marked]] = {}
    for (text,) in gradebook.sql(query, name) if "regretlab_log" in gradebook.parts else ():
        entry = json.loads(text)
        history = found.setdefault((entry["student"], f"{entry['notebook']}/{entry['task']}"), [])
        if not (entry["outdated"] and history and history[-1].points == entry["points"]):
            at = times.in_utc(datetime.fromisoformat(entry["at"]))
            entry |= {"assignment": name, "owner": entry["student"], "at": at, "action": ""}
            history.append(msgspec.convert(entry, Marked))
    return found


def _name_answer(assignment: Assignment, mark: Marked, flagged: bool, source: Gradebook) -> None:
    facts, key = assignment.facts, f"{mark.notebook}/{mark.task}"
    course, shelf = facts.course, assignment.shelf(mark.owner)
    content = next((content for content, each in shelf.outcomes.items() if each.tasks), "")
    answer = content and shelf.outcomes[content].tasks.get(key, Found(content[:24])).answer
    if flagged:  # it waited then, and so it is for another answer: keep that one for the desk
        path = course.state / "replaced" / assignment.name / f"{mark.answer}.json"
        if mark.answer == answer:  # only its score had moved
            mark.answer = f"earlier {answer}"
        if old := stored.read(path, Answer):
            files = {mark.notebook + SUFFIX: store.keep(course, written_out({mark.task: old}))}
            kept = Outcome(status="graded", tasks={key: Found(mark.answer)}, files=files)
            shelf.outcomes[mark.answer] = kept
            shelf.save(course)
    elif source is facts.gradebook:
        mark.work, mark.answer = content, answer or mark.answer
    else:  # a dated copy's is known to be for that work only if it is the mark brought over
        given = facts.log.marks(assignment.name, mark.owner, reversed_too=True)
        gist = attrgetter("task", "points", "extra", "comment")
        if any(each.work and gist(each) == gist(mark) for each in given):
            mark.work, mark.answer = content, answer


def _overruled(facts: Facts) -> _Autos:
    """The old log does not say what the tests gave when a person overruled them."""
    found: _Autos = {}
    for at, book in _dated_copies(facts):
        for *mark, auto in book.sql(_OVERRULED):
            found.setdefault(tuple(mark), []).append((at, auto))
    return found


def _dated_copies(facts: Facts) -> Iterator[tuple[datetime, Gradebook]]:
    """Those of an earlier release, oldest first."""
    for copy in backups.copies(facts.course):
        if backups.is_sound(facts.course, copy):
            book = Gradebook(backups.folder(facts.course, copy) / backups.DATABASE)
            if not book.has_log:
                yield times.in_utc(copy.at), book
