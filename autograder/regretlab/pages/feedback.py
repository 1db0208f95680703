"""Each student's feedback page, where nbgrader's release_feedback looks for it."""

import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from markupsafe import Markup

from regretkit.reading.layout import Layout, notebook_layouts
from regretkit.reading.loose import places_of
from regretkit.reading.pictures import Answer
from regretlab import markdown, times
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.files import write_folder
from regretlab.pages.charts import lines
from regretlab.pages.templating import render
from regretlab.record import store
from regretlab.record.copies import page_fingerprint
from regretlab.record.decisions import Returned
from regretlab.record.marks import Mark
from regretlab.record.opening import changing, refresh
from regretlab.record.results import answers_of, pieces_of, result_of
from regretlab.record.standing import Record, Standing
from regretlab.record.waits import Reason
from regretlab.result.loose import Piece
from regretlab.result.record import ExerciseResult

_MAX_NAME = 200  # bytes, which leaves a file name room for its suffixes
_BEFORE_LATENESS = (
    "This work was late, and this is its mark before any penalty. That depends on your own free "
    "days, so see your grade for the mark that counts."
)
_NO_MARK = (Reason.UNREADABLE, Reason.REFUSED, Reason.ERROR)


@dataclass
class Feedback:
    record: Record
    written: list[Standing]
    held: list[Standing]  # they have work, and no page


@dataclass
class _Card:
    """One task's part of the page."""

    anchor: str
    title: str
    mark: Mark
    answer: Answer | None
    result: ExerciseResult | None
    asked: Markup | None
    pieces: list[Piece]  # from elsewhere in the work

    @property
    def is_worth_showing(self) -> bool:
        return bool(self.answer and self.answer.text or self.mark.given.comment)

    @property
    def taken(self) -> list[Piece]:
        """Those that a marker took as the answer, or a part of it."""
        return [piece for piece in self.pieces if piece.id in self.mark.given.assigned]

    @property
    def passed_over(self) -> str:
        """Where the others are. Pages are told apart only if some piece was taken."""
        labels = [piece.label for piece in self.pieces if piece.id not in self.mark.given.assigned]
        return "; ".join(labels) if self.taken else places_of(labels)


def write_feedback(
    course: Course,
    assignment: str,
    students: list[str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    partial: bool = False,
) -> Feedback:
    """For everyone whose page would be true, or for `students` alone, by any of their ids."""
    with course.locked():
        record = refresh(course, assignment, only=students or None)
        names = list(dict.fromkeys(map(record.people.find, students))) if students else None
        found, pages = record.standings(assignment, names), Pages(record, assignment)
        wanted = [each for each in map(found.of, names or found.students) if each.owner]
        ready, written = [each for each in wanted if _has_page(each, partial)], list[Standing]()
        try:
            for standing in ready:
                _save(course, standing, pages.of(standing))
                written.append(standing)
                progress(len(written), len(ready))
        finally:
            note_returned(course, written)
        held = [each for each in wanted if not _has_page(each, partial)]
        return Feedback(record, written, held)


def note_returned(course: Course, standings: list[Standing], zipped: bool = False) -> None:
    """A page that has stopped being true meanwhile is removed by this."""
    with changing(course) as change:
        for standing in standings:
            assert standing.version and standing.outcome
            page = Returned(
                assignment=standing.assignment,
                student=standing.student,
                page=page_fingerprint(standing),
                work=standing.version.content if standing.marks else "",
                result=standing.outcome.result,
                zipped=zipped,
            )
            last = change.record[standing.assignment].pages.get(standing.student, [])[-1:]
            if not any(each.page == page.page and each.zipped >= zipped for each in last):
                change.decisions.append(page)
            change.touch(standing.assignment, [standing.student])


def _has_page(standing: Standing, partial: bool) -> bool:
    """A page may say that marking goes on, or that the work could not be graded."""
    return all(
        wait.reason in _NO_MARK or (wait.task and (partial or wait.reason is Reason.UNMARKED))
        for wait in standing.doubts
    )


class Pages:
    """Holds what the whole class's pages share."""

    def __init__(self, record: Record, assignment: str) -> None:
        self._record, release = record, record.course.release(assignment)
        self._layouts = notebook_layouts(release)
        self._asked = {one.name: markdown.questions(one, release) for one in self._layouts}

    def of(self, standing: Standing) -> dict[str, str]:
        return {layout.name: self._page(layout, standing) for layout in self._layouts}

    def for_group(self, standing: Standing, members: list[Standing]) -> dict[str, str]:
        """With nothing that is one member's own: an extension, an excuse, or their free days."""
        counting = [each for each in members if not each.excused] or members
        penalties, working = counting[0].penalties, counting[0].working
        is_late = any(each.working for each in counting)
        if is_late and (self._record.policy.free_days or len({e.working for e in counting}) > 1):
            penalties, working = {}, _BEFORE_LATENESS
        names = ", ".join(each.name or each.student for each in members)
        shared = replace(standing, student=names, name="", partners=[], excused=False, due=None)
        return self.of(replace(shared, penalties=penalties, working=working))

    def _page(self, layout: Layout, standing: Standing) -> str:
        course, outcome = self._record.course, standing.outcome
        assert outcome
        result = result_of(course, outcome)
        heading = {"student": standing.who, "notebook": layout.name}
        if not standing.marks:
            # The grader's own fault may quote the suite, so it never reaches the template.
            reasons = [] if result.status == "error" else result.notes
            return render("ungraded.html", **heading, reasons=reasons)
        answers, titles = answers_of(course, outcome, layout.name), question_titles(layout)
        marks = [mark for mark in standing.marks if mark.task.notebook == layout.name]
        pieces = pieces_of(course, outcome)
        cards = [
            _Card(
                f"{kind}-{number}",
                titles.get(mark.task.name, f"`{mark.task.name}`"),
                mark,
                answers.get(mark.task.name),
                result.exercise(layout.name, mark.task.name) if mark.task.by_machine else None,
                self._asked[layout.name].get(mark.task.name),
                pieces.get(mark.task.key, []),
            )
            for kind, is_code in (("exercise", True), ("question", False))
            for number, mark in enumerate([m for m in marks if m.task.is_code is is_code], 1)
        ]
        penalty = standing.penalties.get(layout.name, 0.0)
        page = render(
            "feedback.html",
            **heading,
            standing=standing,
            several=len(self._layouts) > 1,
            zone=self._record.zone,
            tasks=cards,
            score=max(0.0, sum(mark.score for mark in marks) - penalty),
            max_score=sum(mark.task.points for mark in marks),
            penalty=penalty,
            notes=result.notes,
            lines=lines,
        )
        for card in cards:  # Jinja's macros keep them in a cycle, and with them the photos
            card.answer, card.pieces = None, []
        return page


def question_titles(layout: Layout) -> dict[str, str]:
    """By name, for every task that is not code."""
    questions = (task.name for task in layout.tasks if not task.is_code)
    return {name: layout.title(layout.slot_of(name)) for name in questions}


def _save(course: Course, standing: Standing, pages: dict[str, str]) -> None:
    # The exchange files a page under its submission's secret, so a partner can't use the owner's.
    own = [each for each in standing.work.versions if each.owner not in standing.partners]
    own = [
        each for each in own if each.source == "the exchange" or SECRET_FILE in each.files
    ] or own
    sent = standing.version if standing.version in own else own[-1] if own else None
    names = sent.files if sent else {}
    secret = store.fetch(course, names[SECRET_FILE]) if SECRET_FILE in names else b""
    stamp = (sent and sent.stamp) or times.stamp(standing.time or times.now())
    files = {f"{name}.html": page for name, page in _under_their_own_names(names, pages).items()}
    files[SECRET_FILE] = secret[:1000].decode("ascii", "ignore") or secrets.token_hex(32)
    folder = course.feedback(standing.student, standing.assignment)
    write_folder(
        folder, {n: text.encode() for n, text in (files | {TIMESTAMP_FILE: stamp}).items()}
    )
    for page in folder.glob("*.html"):
        page.chmod(0o644)  # release_feedback copies the mode to the exchange


def _under_their_own_names(files: dict[str, str], pages: dict[str, str]) -> dict[str, str]:
    """fetch_feedback asks for a page by the name that the student gave the notebook."""
    theirs = {PurePosixPath(n).stem for n in files if n.endswith(".ipynb") and "/" not in n}
    unused = sorted(name for name in theirs - pages.keys() if len(os.fsencode(name)) <= _MAX_NAME)
    unclaimed = sorted(pages.keys() - theirs)
    return pages | {name: pages[ours] for name, ours in zip(unused, unclaimed, strict=False)}
