"""Write quizzes/NAME/. Papers may have been printed, and the key may have marks in it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from regretlab import stored
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import digest, write_whole
from regretlab.quiz import forms
from regretlab.quiz.choosing import choose, named
from regretlab.quiz.key import key_for
from regretlab.quiz.papers import Drawer, Drawn, Quiz
from regretlab.record.decisions import Printed
from regretlab.record.exams import require_free
from regretlab.record.opening import changing, refresh
from regretlab.record.standing import Record
from regretlab.sandbox import Confinement

_KEPT, _KEY = ".papers.json", "key.csv"


@dataclass
class Written:
    record: Record
    quiz: Quiz
    drawn: Drawn
    set_aside: Path | None  # the earlier key


def write_quiz(
    course: Course,
    name: str,
    on: list[str],
    wanted: Sequence[str] = (),
    redo: bool = False,
    confinement: Confinement = "landlock",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Written:
    """Without `redo`, papers that were written stay, and only those that are lacking are added."""
    with course.locked(), ExitStack() as cleanup:
        record, folder = refresh(course, *on), course.root / "quizzes" / name
        require_free(name, record.names, record.exams)
        earlier = _earlier(record, name, folder)
        if earlier and not redo:
            quiz, items = earlier, named(course, on, _still_asked(earlier, on, wanted))
        elif earlier and name in record.marked_exams:
            raise RegretlabError(
                f"{name} has marks, for the papers as they are. Choose another name, or first run "
                f"`regretlab record {name} --remove`."
            )
        else:
            wanted = wanted or (earlier.wanted if earlier and earlier.on == on else [])
            items = choose(record, name, on, wanted)
            quiz = Quiz(name, on, [each.name for each in items], list(wanted))
            quiz.blank_keys = earlier.blank_keys if earlier else []
        drawn = Drawer(record, quiz, items, confinement, cleanup).complete(progress)
        with changing(course) as change:  # first, so that no mark by an old key stays final
            logged = [(each.on, each.asked) for each in change.record.log.of(Printed, name)[-1:]]
            if (is_mended := any(drawn.mended.values())) or logged != [(on, quiz.asked)]:
                change.decide(
                    Printed(assignment=name, on=on, asked=quiz.asked, is_mended=is_mended)
                )
        return Written(change.record, quiz, drawn, _write(change.record, quiz, folder))


def _earlier(record: Record, name: str, folder: Path) -> Quiz | None:
    """If its folder is gone, the log still has its questions."""
    if quiz := stored.read(folder / _KEPT, Quiz):
        return quiz
    if any(folder.glob("[!.]*")):
        raise RegretlabError(f"quizzes/{name} has files of your own. Choose another name.")
    return next((Quiz(name, p.on, p.asked) for p in record.log.of(Printed, name)[-1:]), None)


def _still_asked(quiz: Quiz, on: list[str], wanted: Sequence[str]) -> list[str]:
    names = {*quiz.asked, *(each.partition("/")[2] for each in quiz.asked)}
    if quiz.on != on or not names.issuperset(wanted):
        raise RegretlabError(
            f"{quiz.name} asks {', '.join(quiz.asked)}, and may have been printed. Choose another "
            "name, or give --redo to replace every paper."
        )
    return quiz.asked


def _write(record: Record, quiz: Quiz, folder: Path) -> Path | None:
    """Returns where a key that someone has typed into now is, if a new one takes its place."""
    sheets, key, aside = forms.in_order(record, quiz), folder / _KEY, None
    files = forms.files(quiz, sheets) | {_KEY: key_for(quiz, sheets)}
    blank = _fingerprint(files[_KEY])
    is_typed_in = key.exists() and _fingerprint(key.read_bytes()) not in [*quiz.blank_keys, blank]
    if is_typed_in and quiz.blank_keys[-1:] == [blank]:
        del files[_KEY]
    elif is_typed_in:
        files[_KEY] = key_for(quiz, sheets, typed=key)
        names = (folder / f"key-earlier-{number}.csv" for number in count(1))
        write_whole(aside := next(p for p in names if not p.exists()), key.read_bytes(), True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(folder / ".gitignore", "*\n")
    record.course.keep_seed()
    stored.write(folder / _KEPT, quiz, durable=True)
    for name, content in files.items():
        write_whole(folder / name, content, durable=name == _KEY)
    # Only now, so that after a run that is cut off, the next one still replaces the key.
    quiz.blank_keys = [*(each for each in quiz.blank_keys if each != blank), blank]
    stored.write(folder / _KEPT, quiz, durable=True)
    return aside


def _fingerprint(content: bytes) -> str:
    return digest([("", content)])
