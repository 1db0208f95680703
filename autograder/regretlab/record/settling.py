"""What each choice of `regretlab accept` decides."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from msgspec import UNSET

from regretlab.errors import RegretlabError
from regretlab.record.decisions import (
    Accepted,
    Enrolled,
    Extended,
    Grouped,
    Marked,
    Recorded,
    Revised,
    Settled,
    Timed,
)
from regretlab.record.gradebook import Student
from regretlab.record.marks import Mark
from regretlab.record.results import pieces_for
from regretlab.record.standing import Standing
from regretlab.record.versions import Version
from regretlab.record.waits import REMEDIES, Reason, Wait
from regretlab.record.writing import Change
from regretlab.result.loose import Piece


def accept(change: Change, standing: Standing, version: Version | None) -> None:
    """Make it the one that counts, of all that there are so far. None leaves no submission."""
    name, seen = standing.assignment, [each.key for each in standing.work.versions]
    owner, key = (version.owner, version.key) if version else (standing.owner, "")
    change.decide(Accepted(assignment=name, owner=owner, version=key, seen=seen))
    change.placing += [(name, version)] if version else []


def retime(change: Change, name: str, version: Version, time: datetime | None, **how: Any) -> None:
    owner, moment = version.owner, version.moment
    change.decide(Timed(assignment=name, owner=owner, moment=moment, time=time, **how))


def settle_all(
    change: Change, name: str, reason: Reason, choice: str | None, only: Collection[str] = ()
) -> list[str]:
    """For everyone who waits for this reason, or `only` these. Returns whom it settled."""
    are_known = only and change.record.people.students.keys() >= set(only)
    choice = _choice_for(reason, choice)
    found = change.record.standings(name, only if are_known else None)
    waits = [
        (found.of(student), wait)
        for student, wait in found.waits
        if wait.reason is reason and (not only or student in only)
    ]
    if not only:  # where the mark stands the choice is another matter, and has a list of its own
        waits = [(standing, wait) for standing, wait in waits if wait.holds] or waits
    if not waits:
        who = f"{min(only)} does not wait" if only else "Nobody waits"
        raise RegretlabError(f"{who} for {reason} in {name}. See `regretlab overview {name}`.")
    if choice == "best" and not (waits := [w for w in waits if _best_code(change, *w)]):
        raise RegretlabError("No other code that waits earns more. See `regretlab desk`.")
    change.backup = "" if len(only) == 1 else f"accept {name}"
    _settle(change, waits, choice)
    return sorted(
        {each for standing, _ in waits for each in [standing.student, *standing.partners]}
    )


def _choice_for(reason: Reason, choice: str | None) -> str:
    command, choices = REMEDIES[reason]
    if not choices:
        remedy = command.format(assignment="ASSIGNMENT", student="STUDENT")
        raise RegretlabError(f"accept cannot settle {reason}. Run `{remedy}`.")
    if choice in choices or (choice is None and len(choices) == 1):
        return choice or min(choices)
    offered = ", or ".join(f"--as {word} ({meaning})" for word, meaning in choices.items())
    raise RegretlabError(f"For {reason}, give {offered}.")


def _settle(change: Change, waits: Iterable[tuple[Standing, Wait]], choice: str) -> None:
    """All the waits have one reason. What a group shares is decided once."""
    done = set()
    for standing, wait in waits:
        name, shared = standing.assignment, (standing.owner, wait.task)
        # Points would settle a task's other doubt too, which nobody has looked at.
        has_another = wait.task and any(
            each.task == wait.task and each.reason is not wait.reason for each in standing.doubts
        )
        if name in change.record.exams:
            marks = {standing.student: {"zero": 0.0, "keep": standing.recorded}.get(choice)}
            change.decide(Recorded(assignment=name, out_of=standing.out_of, marks=marks))
        elif (
            choice in ("ignore", "blank", "cut", "moved", "counts")
            or (choice == "back" and not _can_be_put_back(standing))
            or (choice in ("none", "tests", "zero") and has_another)
        ):
            _let_stand(change, standing, wait)
        elif choice == "excused":
            change.decide(Extended(assignment=name, student=standing.student, excused=True))
        elif choice == "stays":
            group = change.record[name].moves[standing.student][1]
            _regroup(change, name, {standing.student: group})
        elif choice == "student":
            change.students.append(Student(standing.student))
            change.decide(Enrolled(added={standing.student: []}))
        elif shared not in done and wait.task:
            mark = _mark_for(standing, wait)
            if choice == "new":
                _follow_the_rubric(change, mark)
            elif choice == "best" and (piece := _best_code(change, standing, wait)):
                why = f"The tests give this for {piece.label}."
                taken = Marked(points=piece.score, assigned=[piece.id], why=why)
                change.decide(mark.decision(taken))
            else:
                change.decide(mark.decision(_judgement(mark, wait.reason, choice)))
        elif shared not in done and standing.version:
            _settle_work(change, name, standing, wait, choice)
        done.add(shared)


def _mark_for(standing: Standing, wait: Wait) -> Mark:
    return next(each for each in standing.marks if each.task.key == wait.task)


def _best_code(change: Change, standing: Standing, wait: Wait) -> Piece | None:
    """The piece that earns most, unless something that no test has judged might earn more."""
    assert standing.outcome
    mark = _mark_for(standing, wait)
    pieces = pieces_for(change.record.course, standing.outcome, mark.task)
    best = max(pieces, key=lambda piece: piece.score or 0.0)
    all_judged = not mark.found.review and all(piece.score is not None for piece in pieces)
    is_enough = all_judged or best.score == mark.task.points
    return best if is_enough and (best.score or 0.0) > mark.score else None


def _can_be_put_back(standing: Standing) -> bool:
    return bool(standing.version and standing.version.is_whole)


def _let_stand(change: Change, standing: Standing, wait: Wait) -> None:
    name, student, task = standing.assignment, standing.student, wait.task
    change.decide(
        Settled(assignment=name, student=student, reason=wait.reason, task=task, about=wait.about)
    )


def _regroup(change: Change, name: str, moves: dict[str, str]) -> None:
    """One decision takes in all of a change's moves. An empty group is none."""
    made = [each for each in change.decisions if isinstance(each, Grouped)]
    if not made:
        made.append(Grouped(assignment=name, groups=change.record[name].groups))
        change.decide(*made)
    others = {s: g for s, g in made[0].groups.items() if change.record.people.main(s) not in moves}
    made[0].groups = others | {student: group for student, group in moves.items() if group}


def _settle_work(change: Change, name: str, standing: Standing, wait: Wait, choice: str) -> None:
    assignment, version = change.record[name], standing.version
    assert version
    if choice == "claimed":  # whatever reset one time of arrival has reset their others too
        for each in standing.work.versions:
            if each.claimed and not assignment.correction(each):
                retime(change, name, each, each.claimed)
    elif choice in ("on-time", "recorded"):
        retime(change, name, version, standing.time if choice == "recorded" else None)
    elif choice in ("old", "new"):
        accept(change, standing, standing.work.rivals[wait.reason][choice == "new"])
    elif choice == "alone":
        _regroup(change, name, dict.fromkeys(assignment.team(standing.student)[1], ""))
    elif choice == "gone" and wait.reason is Reason.WITHDRAWN:
        assignment.inbox.withdraw(version.owner)
        change.touch(name)  # someone with no work may have waited, in case this was theirs
        _let_stand(change, standing, Wait(wait.reason, "", f"{version.key} is gone"))
    elif choice == "gone":  # of a draft
        live = assignment.shelf(version.owner).live
        submitted = [each for each in live if not each.draft and each.content != version.content]
        accept(change, standing, max(submitted, key=lambda each: each.origin, default=None))
    else:
        accept(change, standing, version)


def _follow_the_rubric(change: Change, mark: Mark) -> None:
    """One decision takes in all of a task's marks, which stay their markers'."""
    for each in change.decisions:
        if isinstance(each, Revised) and each.task == mark.task.name:
            each.only.append(mark.owner)
            return
    scheme = change.record[mark.assignment].scheme
    change.decide(*scheme.revision(mark.task, mark.rubric, only=[mark.owner]))


def _judgement(mark: Mark, reason: Reason, choice: str) -> Marked:
    most, given = mark.task.points, mark.earlier or mark.given
    why = f"Settled {reason} as {choice}."
    if choice in ("zero", "full", "tests", "none"):
        is_upheld = reason in (Reason.REVIEW, Reason.REWORDED, Reason.ELSEWHERE)
        tests = mark.found.auto if is_upheld else None
        points = {"zero": 0.0, "full": most}.get(choice, tests)
        return Marked(points=points, assigned=[] if choice == "none" else UNSET, why=why)
    scale = most / given.last.out_of if choice == "scale" and given.last.out_of else 1.0
    points = given.points and mark.rubric.within_range(round(given.points * scale, 6))
    judgement = mark.again(points, scale)
    judgement.extra, judgement.comment, judgement.why = given.extra, given.comment, why
    judgement.assigned = [piece for piece in given.assigned if piece in mark.found.loose]
    return judgement
