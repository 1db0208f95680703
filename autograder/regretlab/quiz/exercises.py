"""Questions on a student's own code: what it returns, and which word of it was changed."""

import re
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from math import isclose
from random import Random
from textwrap import dedent

from regretkit.reading.layout import notebook_layouts
from regretkit.reading.magics import as_python
from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.questions.edits import edits_of
from regretlab.questions.quizzed import OPTIONS, Edit, Quizzed
from regretlab.quiz.listing import MOST_LINES, behind, listing, variables
from regretlab.quiz.running import Run, Runner

_INPUTS, _EDITS = 8, 120  # that are tried for one question
_LAST_TRIES = 5
_TOLERANCE, _APART = 0.01, 0.05  # as shares of a value
_STRICT = "import numpy; numpy.seterr(divide='raise', invalid='raise')\n"
_EDITABLE = re.compile(r"(?! *(?:def|import|from) ).{,160}")  # each option repeats its line


@dataclass
class Exercise:
    assignment: str
    notebook: str
    function: str
    set_up: list[str]
    draw: Callable[[Random], str]  # lines of Python, of which the last is what is asked for
    other_function: str  # an equal one, which answers no exercise
    other_code: str
    unsuited = ""

    @property
    def name(self) -> str:
        return f"{self.assignment}/{self.function}"

    def variant(self, source: str, edited: bool, runner: Runner, rng: Random) -> Quizzed:
        """On their own code if that suits, and otherwise on the other."""
        own = (listing(source), self.function, True)
        other = (self.other_code, self.other_function, False)
        tries = [(_which_edit, *own), (_which_edit, *other)] if edited else []
        tries += [(_what_value, *own), *[(_what_value, *other)] * _LAST_TRIES]
        for ask, code, function, is_own in (each for each in tries if each[1]):
            lines = (dedent(self.draw(rng)).strip() for _ in range(_INPUTS))
            calls = [re.sub(rf"\b{self.function}\b", function, each) for each in lines]
            with runner.child(self.set_up) as run:
                values = _values(code, calls, run)
                # A student's code that gives one value whatever its input is too easy a question.
                suits = len(set(values.values())) > 1 if is_own else bool(values)
                if suits and (quizzed := ask(code, values, run, rng)):
                    whose = "You handed in this code" if is_own else "This code is new to you"
                    quizzed.text = f"{whose}. {quizzed.text}"
                    quizzed.code, quizzed.is_own = code, is_own
                    return quizzed
        raise RegretlabError(
            f"In solutions/quizzes/{self.assignment}.py, {self.other_function} gave no number that "
            f"can be worked by hand, on {_INPUTS * _LAST_TRIES} inputs. Mend it, or inputs such "
            f"as: {'; '.join(calls[0].splitlines())}"
        )


def exercises(course: Course, assignment: str) -> list[Exercise]:
    """Those that solutions/quizzes/ASSIGNMENT.py names in its `QUIZ`."""
    path = course.solutions / "quizzes" / f"{assignment}.py"
    place = path.relative_to(course.root)
    try:
        table = runpy.run_path(str(path))["QUIZ"] if path.exists() else {}
        entries = [(name, draw, other.__name__) for name, (draw, other) in table.items()]
        for _, draw, _ in entries:
            compile(dedent(draw(Random(0))), "its input", "exec")
    except Exception as error:  # the file is the instructor's own Python
        raise RegretlabError(
            f"{place} must set QUIZ = {{exercise: (inputs, other function)}}, and raises {error!r}."
        ) from None
    layouts = notebook_layouts(course.release(assignment))
    homes, found = {s.name: one for one in layouts for s in one.having("answer")}, []
    for name, draw, other in entries:
        if not (layout := homes.get(name)):
            raise RegretlabError(
                f"{place}: there is no exercise {name!r}.{nearest(name, [*homes])}"
            )
        set_up = [as_python(slot.source) for slot in layout.having("setup")]
        if not (code := listing(behind(other, path.read_text("utf-8-sig"), set_up))):
            raise RegretlabError(
                f"{place}: {other} must be defined there, in {MOST_LINES} lines, and not be random."
            )
        found.append(Exercise(assignment, layout.name, name, set_up, draw, other, code))
    return found


def _values(code: str, calls: list[str], run: Run) -> dict[str, float]:
    """By call. Empty if the code gives two values for one."""
    first, again = (run([(code, call) for call in calls]) for _ in range(2))
    values = {call: value for call, value in zip(calls, first, strict=True) if value is not None}
    return values if first == again else {}


def _what_value(code: str, values: dict[str, float], run: Run, rng: Random) -> Quizzed:
    call = max(values, key=lambda call: values[call] != 0)  # 0 is the likeliest guess
    given, _, asked = call.rpartition("\n")
    text = f"As it stands, what is `{asked}`?"
    return Quizzed(text=text, given=given, right=values[call], tolerance=_TOLERANCE)


def _which_edit(code: str, values: dict[str, float], run: Run, rng: Random) -> Quizzed | None:
    """Each option gives another value, and any of them is as likely to be the right one."""
    edits = _edits_to_try(code, rng)
    for call, unchanged in islice(values.items(), _INPUTS // 2):
        gives: dict[Edit, float] = {}
        # No change may bring in a division by zero. Code that has one of its own has to cope.
        strict = call if run([(code, _STRICT + call)]) == [None] else _STRICT + call
        for edit in edits:
            (value,), taken = run([(edit.applied_to(code), strict)]), [unchanged, *gives.values()]
            if value is not None and not any(isclose(value, v, rel_tol=_APART) for v in taken):
                gives[edit] = value
            if len(gives) == OPTIONS:
                options, right = rng.sample(list(gives), OPTIONS), rng.randrange(OPTIONS)
                given, _, asked = call.rpartition("\n")
                text = f"After one change, `{asked}` is {gives[options[right]]:.4g}. Which change?"
                return Quizzed(text=text, given=given, edits=options, right=right)
    return None


def _edits_to_try(code: str, rng: Random) -> list[Edit]:
    """Most swaps of one variable for another break the code, so those come last."""
    lines, plain = code.split("\n"), set(edits_of(code))
    edits = [e for e in edits_of(code, variables(code)) if _EDITABLE.fullmatch(lines[e.line - 1])]
    rng.shuffle(edits)
    return sorted(edits, key=lambda edit: edit not in plain)[:_EDITS]
