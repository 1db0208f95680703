"""Change a rubric at the desk. That is one decision, which every mark made of its items follows."""

from collections import Counter

from regretlab.desk import drafts
from regretlab.desk.classes import Class
from regretlab.desk.drafts import Json
from regretlab.desk.requests import Request
from regretlab.record.decisions import Marked
from regretlab.record.editions import Editions
from regretlab.record.marks import Given, Mark
from regretlab.record.opening import changing
from regretlab.record.rubric import Rubric
from regretlab.record.scheme import Scheme, parse
from regretlab.record.tasks import Overtaken, Refused, Task
from regretlab.record.waits import Reason
from regretlab.record.writing import Change

LONGEST_RUBRIC = 20_000  # characters


class Revise(Request):
    """Replace the rubric whose version is `rubric`. Without `apply`, only show the effect.

    Without a version, the reply has only today's rubric.
    """

    rubric: str = ""
    source: str = ""
    became: dict[str, str] = {}  # for an item that is gone: its line's key, or ""
    apply: bool = False


def revise(group: Class, request: Revise) -> Json:
    task, scheme = group.task(request.task), group.assignment.scheme
    if not (request.rubric or request.apply):
        return {"rubric": drafts.rubric(scheme.rubric(task))}
    old, marks = _as_seen(scheme, task, request.rubric), group.marks(task)
    source, editions = request.source.replace("\r", "").strip("\n"), scheme.editions[task.name]
    if len(source) > max(LONGEST_RUBRIC, len(old.source)):
        raise Refused(f"A rubric can have {LONGEST_RUBRIC:,} characters. Shorten this one.")
    scheme.require_writable(source)
    givens = [mark.earlier or mark.given for mark in marks.values()]
    new, gone = _identified(parse(source, task.points, editions), editions, givens, request.became)
    judgements = revalued(new, marks)
    moves: dict[tuple[float, float], list[str]] = {}
    for owner, judgement in judgements.items():
        move = marks[owner].given.points or 0.0, judgement.points or 0.0
        if move[0] != move[1]:
            moves.setdefault(move, []).append(group.who(owner))
    if request.apply:
        if unsaid := [item["text"] for item in gone if item["became"] is None]:
            raise Refused(f"Say whether “{unsaid[0]}” is deleted or reworded.")
        _apply(group, request, task, new, keep_a_copy=bool(moves))
    had = Counter(new.items[n].key for given in givens for n in new.chosen(given.last))
    has = Counter(new.items[n].key for given in givens for n in new.chosen(given.stored))
    known = {item.key for each in editions.logged for item in each.items}
    return {
        "rubric": drafts.rubric(new),
        "lines": [
            {
                "key": item.key,
                "text": item.text,
                "answers": has[item.key],
                "isNew": item.key not in new.keys_today(known) and not has[item.key],
                "isBack": has[item.key] > had[item.key],
            }
            for item in new.items
        ],
        "gone": gone,
        "moves": [{"from": a, "to": b, "who": who} for (a, b), who in sorted(moves.items())],
        "settles": sum(_is_settled(mark, new) for mark in marks.values()),
    }


def rubric_as_seen(change: Change, request: Request, task: Task, version: str) -> Rubric:
    """The rubric to give a mark by. The change logs its items, if the log lacks them."""
    scheme = change.record[request.assignment].scheme
    rubric = _as_seen(scheme, task, version)
    change.decisions += scheme.unlogged(task)  # no standing moves, so no copy is refreshed
    return rubric


def revalued(rubric: Rubric, marks: dict[str, Mark]) -> dict[str, Marked]:
    """The marks that follow this rubric only if a person says so, as they would then be."""
    return {
        owner: rubric.follow(mark.given.stored)
        for owner, mark in marks.items()
        if rubric.doubts(mark.given.last, mark.given.stored)
    }


def _as_seen(scheme: Scheme, task: Task, version: str) -> Rubric:
    if scheme.rubric(task).version != version:
        raise Overtaken("The rubric has changed since you saw it.")
    return scheme.rubric(task)


def _is_settled(mark: Mark, new: Rubric) -> bool:
    follows = mark.given.stored.is_itemised and bool(new.items)
    return follows and mark.waits_for(Reason.RUBRIC_CHANGED, Reason.POINTS_CHANGED)


def _apply(group: Class, request: Revise, task: Task, new: Rubric, keep_a_copy: bool) -> None:
    with changing(group.record.course) as change:
        scheme = change.record[request.assignment].scheme
        if _as_seen(scheme, task, request.rubric).source != new.source:
            scheme.rewrite(task, new.source)
        change.backup = f"changing the rubric of {task.name}" if keep_a_copy else ""
        for decision in scheme.revision(task, new, only=[]):
            decision.by = request.marker
            change.decide(decision)


def _identified(
    unsaid: Rubric, editions: Editions, givens: list[Given], answers: dict[str, str]
) -> tuple[Rubric, list[Json]]:
    """The rubric with the marker's `answers`, and each item that no line has the words of."""
    gone = _gone(unsaid, editions, givens)
    said = {key: answers[key] for key in gone if answers.get(key) in gone[key]["lines"]}
    if len(set(said.values())) < len(said):
        raise Refused("One line cannot be two of the earlier items. Choose one of them.")
    new = parse(unsaid.source, unsaid.most, editions, said)
    keys = {item.key for item in new.items}
    free = keys - set(said.values())
    for key, item in gone.items():
        item["lines"] = [line for line in item["lines"] if line in free or line == said.get(key)]
        is_deleted = item.pop("was_deleted") or answers.get(key) == "" or not item["lines"]
        item["became"] = said.get(key, "" if is_deleted else None)
    # The partial credits of a reworded item are found again with it.
    return new, [item for key, item in gone.items() if key not in keys]


def _gone(rubric: Rubric, editions: Editions, givens: list[Given]) -> dict[str, Json]:
    """By key. `lines` are those that it could have become: any that never stood beside it."""
    if not any(given.rows for given in givens):
        return {}
    today = rubric.became.get
    last = [item for each in editions.rubrics[-1:] for item in each.items]
    held = Counter(today(i.key, i.key) for given in givens for i in given.stored.items)
    counting = rubric.keys_today(item.key for given in givens for item in given.last.items)
    texts = {today(i.key, i.key): i.text for given in givens for i in given.stored.items}
    texts |= {item.key: item.text for each in editions.rubrics for item in each.items}
    rubrics = [{item.key for item in each.items} for each in editions.rubrics]
    rubrics += map(rubric.keys_today, {tuple(given.stored.offered) for given in givens})
    keys, found = [item.key for item in rubric.items], {}
    for key in dict.fromkeys([*(item.key for item in last), *held]):
        if key not in keys:
            beside = {other for each in rubrics if key in each for other in each}
            found[key] = {
                "key": key,
                "text": texts[key],
                "answers": held[key],
                "lines": [line for line in keys if line not in beside],
                "was_deleted": key not in counting and all(item.key != key for item in last),
            }
    return found
