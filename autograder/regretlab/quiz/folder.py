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
from regretlab.quiz.choosing import choose
from regretlab.quiz.papers import Drawer, Quiz, lacking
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
    added: list[str] | None  # the students whose papers are new; None if all are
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
        earlier = stored.read(folder / _KEPT, Quiz)
        if not earlier and any(folder.glob("[!.]*")):
            raise RegretlabError(f"quizzes/{name} has files of your own. Choose another name.")
        logged = [(each.on, each.asked) for each in record.log.of(Printed, name)[-1:]]
        was_on, asked = (
            (earlier.on, earlier.asked) if earlier else logged[0] if logged else (on, [])
        )
        is_same = was_on == on and all(
            any(w in (a, a.partition("/")[2]) for a in asked) for w in wanted
        )
        if asked and not (is_same or redo):
            raise RegretlabError(
                f"{name} asks {', '.join(asked)}, and may have been printed. Choose another name, "
                "or give --redo to replace every paper."
            )
        quiz = earlier if earlier and not redo else Quiz(name, on, [])
        added = lacking(record, quiz) if quiz is earlier else None
        if added != []:
            items = choose(
                record, name, on, wanted if redo or not asked else asked, fill=redo or not asked
            )
            quiz.asked = [each.name for each in items]
            Drawer(record, name, items, confinement, cleanup).complete(quiz, progress)
        quiz.blank_keys = earlier.blank_keys if earlier else []
        with changing(course) as change:
            if logged != [(on, quiz.asked)]:
                change.decide(Printed(assignment=name, on=on, asked=quiz.asked))
            course.keep_seed()
        return Written(change.record, quiz, added, _write(record, quiz, folder))


def _write(record: Record, quiz: Quiz, folder: Path) -> Path | None:
    """Returns where a key that someone has typed into now is, if a new one takes its place."""
    files, key, aside = forms.files(record, quiz), folder / _KEY, None
    new, last = _fingerprint(files[_KEY]), quiz.blank_keys[-1:]
    is_edited = key.exists() and _fingerprint(key.read_bytes()) not in quiz.blank_keys
    if is_edited and last == [new]:
        del files[_KEY]
    elif is_edited:
        names = (folder / f"key-earlier-{number}.csv" for number in count(1))
        key.rename(aside := next(path for path in names if not path.exists()))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(folder / ".gitignore", "*\n")
    quiz.blank_keys += [new] * (last != [new])
    stored.write(folder / _KEPT, quiz, durable=True)
    for name, content in files.items():
        write_whole(folder / name, content)
    return aside


def _fingerprint(content: bytes) -> str:
    return digest([("", content)])
