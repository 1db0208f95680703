"""Which questions a quiz asks. Every paper has the same ones, in the same places."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.quiz.exercises import Exercise, exercises
from regretlab.quiz.short import Short, short_questions
from regretlab.record.standing import Record

Item = Short | Exercise
QUESTIONS, _ON_CODE, MOST = 5, 2, 6


def named(course: Course, on: list[str], names: Sequence[str]) -> list[Item]:
    return _among(_items(course, on), names)


def choose(record: Record, name: str, on: list[str], wanted: Sequence[str]) -> list[Item]:
    """Those that are `wanted`, and then others, from each assignment in turn."""
    every = _items(record.course, on)
    chosen = _among(every, wanted)
    if len(chosen) > MOST:
        raise RegretlabError(f"A sheet holds {MOST} questions. Give --ask less often.")
    others = (exam for exam in record.exams.values() if exam.name != name)
    asked = Counter(each for exam in others for last in exam.printed[-1:] for each in last.asked)

    def rank(item: Item) -> tuple[bool, int, int, float]:
        is_fixed = isinstance(item, Short) and not item.released.drawn
        crowd = sum(each.assignment == item.assignment for each in chosen)
        lot = Random(f"{record.course.seed} {name} {item.name}").random()
        return is_fixed, asked[item.name], crowd, lot

    def add(items: Sequence[Item], count: int) -> None:
        left = [each for each in items if each not in chosen]
        for _ in range(min(count, len(left), QUESTIONS - len(chosen))):
            chosen.append(min(left, key=rank))
            left.remove(chosen[-1])

    on_code = [each for each in every if isinstance(each, Exercise)]
    add(on_code, _ON_CODE - sum(isinstance(each, Exercise) for each in chosen))
    add([each for each in every if isinstance(each, Short) and not each.unsuited], QUESTIONS)
    if not chosen:
        raise RegretlabError(
            f"{', '.join(on)} has no short question to ask. Add some to the master, and build it."
        )
    # The second on code asks which word was changed, and longer code has more words to change.
    return sorted(
        chosen, key=lambda each: len(each.other_code) if isinstance(each, Exercise) else 0
    )


def _items(course: Course, on: list[str]) -> list[Item]:
    return [
        *(each for assignment in on for each in short_questions(course, assignment)),
        *(each for assignment in on for each in exercises(course, assignment)),
    ]


def _among(items: list[Item], names: Sequence[str]) -> list[Item]:
    """Each once, however often it is named."""
    return list({each.name: each for each in (_named(name, items) for name in names)}.values())


def _named(name: str, items: list[Item]) -> Item:
    found = [each for each in items if name in (each.name, each.name.partition("/")[2])]
    if not found:
        names = [each.name.partition("/")[2] for each in items if not each.unsuited]
        guess = nearest(name, names) or f" It can ask: {', '.join(names) or 'nothing'}."
        raise RegretlabError(f"A quiz on that homework has no question {name!r}.{guess}")
    if len(found) > 1:
        raise RegretlabError(f"Two assignments have {name}. Write {found[0].name}.")
    if found[0].unsuited:
        raise RegretlabError(f"A quiz can't ask {name}. {found[0].unsuited}")
    return found[0]
