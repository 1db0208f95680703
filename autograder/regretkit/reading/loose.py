"""What a notebook holds beyond the release and its answers, and which tasks that could answer.

A marker sees each such piece beside those tasks, and one that is blank waits until they have.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from regretkit.reading.aiming import questions_of
from regretkit.reading.cells import Cell
from regretkit.reading.layout import PROOF, Layout, Slot
from regretkit.reading.matching import Matched, definitions, written_answers
from regretkit.reading.prose import Familiar, readable, said_in, shows_a_picture, words

# In new words. The more a text says, the further from a question it may be and still answer it.
SHORT, MIDDLING, LONG = 5, 15, 40
_HEADING = re.compile(r"^#+ .{0,50}$", re.MULTILINE)
_DOES_SOMETHING = re.compile(r"^[ \t]*(?!import |from |check\(|status\(|pass\b)[^\s#%!]", re.M)
_GIVES_A_RESULT = re.compile(r"\b(?:return|yield|lambda)\b|\bself\.\w+ *=")
_NAMES_A_FILE = re.compile(r"\w\.(?:pdf|png|jpe?g|heic|py|ipynb|txt|docx?)\b", re.IGNORECASE)
_POINTS_AWAY = re.compile(
    r"\b(?:see|above|below|previous|attached|photo|scan|pdf|file)\b|\A\s*[^\W\d]+ [^\W\d]+\W*\Z",
    re.IGNORECASE,
)
_RELATION = re.compile(r"[=<>≤≥≈]|\\(?:[lg]eq?|approx|sim|in|to)\b")
_SIGNATURE = re.compile(
    r"(?P<inner>[ \t]{2})?\b(?:def|class) +(?P<name>\w+) *(?:\((?P<parameters>[^()]{0,500}))?"
)
_FIRST_PART = re.compile(r"^\W{0,4}a\)", re.MULTILINE)
_MOST_DEFINITIONS = 50  # in one text
_LEAST_ATTEMPT = 3  # lines
_MOST_NAMED = 4
_ANSWER_TO = "the answer to "


@dataclass
class Loose:
    label: str  # such as "cell 14"
    tasks: set[str]
    cells: list[Cell] = field(default_factory=list)  # what to show, unless that is the file itself
    file: str = ""
    code: list[Cell] = field(default_factory=list)  # to run, if it defines an exercise anew
    named: set[str] = field(default_factory=set)  # the tasks that its file is named for


class Search:
    """For one released notebook. `matched` is the student's that is graded, if they have one."""

    def __init__(
        self, layout: Layout, matched: list[Matched], unanswered: Collection[str], known: Familiar
    ) -> None:
        self.layout, self.matched, self.known = layout, matched, known
        self.questions, self.answers = questions_of(layout), written_answers(layout, matched)
        # Scratch work beside an answer that a machine marks, or to no points, concerns no marker.
        self.settled = {task.name for task in layout.tasks if task.is_optional} | {
            slot.name for slot in layout.questions if self.answers[slot.name]
        }
        unsettled = (name for name in self.answers if name not in self.settled)
        self._pointing = {name for name in unsettled if _only_points(self.answers[name])}
        self.blank = self._pointing | {n for n in self.questions.places if not self.answers.get(n)}
        # A short answer is too slight to be sought in whatever else they wrote, as a proof is.
        self.blank -= self.settled | {s.name for s in layout.questions if s.marked_as != PROOF}
        self.unanswered = set(unanswered)  # exercises

    def in_the_notebook(self, of_other_masters: Collection[str]) -> Iterator[Loose]:
        skipped = {cell.number for cells in self.answers.values() for cell in cells}
        added = (item.cell for item in self.matched if not item.slot)
        skipped |= {cell.number for cell in added if cell.source in of_other_masters}
        yield from self.in_cells(self.matched, skipped, self.known)

    def in_other_answers(self) -> Iterator[Loose]:
        by_machine = {slot.name for slot in self.layout.questions}
        for name, cells in self.answers.items():
            cells = [cell for cell in cells if name not in by_machine or cell.kind != "code"]
            text = "\n\n".join(readable(cell.source) for cell in cells)
            others = (
                self._also_answered(name, text) if self.blank and name not in self.blank else set()
            )
            if name in self.settled and name not in by_machine and len(words(text)) >= MIDDLING:
                others |= self.blank  # nobody reads an optional answer
            if others := others | self.exercises_defined_in(text):
                yield Loose(f"{_ANSWER_TO}{self.questions.title(name)}", others, cells)

    def in_cells(
        self, matched: list[Matched], skipped: Collection[int], known: Familiar, file: str = ""
    ) -> Iterator[Loose]:
        places = {slot: at for at, slot in enumerate(self.layout.slots)}
        above, heading = -1, set[str]()
        for item in matched:
            if item.slot:
                above, heading = places[item.slot], set()
            is_a_stub = bool(item.slot and item.slot.role == "written")  # if it is not skipped
            if item.cell.number in skipped or is_a_stub or not item.edited:
                continue
            # A heading such as "Question 3" speaks for the cells below it.
            heading = self.questions.opened_by(said := self._prose_of(item.cell)) or heading
            tasks = self._questions_for(item, said, above, heading, known)
            if tasks := tasks | self._exercises_for(item, above, known):
                label = f"cell {item.cell.number}{file and f' of {file}'}"
                yield Loose(label, tasks, [item.cell])

    def questions_for(self, text: str, new: int, above: int, heading: set[str]) -> set[str]:
        """For a text with `new` unfamiliar words, which follows the released cell `above`."""
        if not new:
            return set()
        questions, blank = self.questions, self.blank
        tasks = heading | questions.named_in(text) | questions.touching(above)
        if heading & blank:
            return tasks
        if new >= SHORT:
            tasks |= questions.echoed_in(text) | (questions.near(above) & blank)
        if new >= MIDDLING:
            tasks |= questions.near(above) | (questions.either_side(above) & blank)
        is_maths = "$" in text and _RELATION.search(text)  # nobody typesets scratch work
        if new >= (SHORT if is_maths or questions.is_at_an_end(above) else MIDDLING) or (
            is_maths and not tasks
        ):
            tasks = (tasks or questions.either_side(above)) | blank
        return tasks

    def exercises_defined_in(self, text: str, by_any_name: bool = True) -> set[str]:
        """Of the unanswered ones, though it be in a comment or a print-out. A stub is none."""
        stubs = [slot for slot in self.layout.having("answer") if slot.name in self.unanswered]
        found, starts = set(), list(_SIGNATURE.finditer(text)) if stubs else []
        released = {n for slot in self.layout.slots if starts for n in definitions(slot.source)}
        own = [each for each in starts if not (each["inner"] or each["name"] in released)]
        for stub in stubs:
            alike = (
                each for each in own[:_MOST_DEFINITIONS] if by_any_name and _resembles(stub, each)
            )
            for start in [*alike, *(each for each in starts if each["name"] == stub.name)]:
                body = text[start.end() : start.end() + 2 * len(stub.source)]
                if "NotImplementedError" not in re.split(r"\bcheck\(|\ndef ", body)[0]:
                    found.add(stub.name)
        return found

    def _prose_of(self, cell: Cell) -> str:
        """An exercise is code, even in a text cell."""
        said = said_in(cell)
        for name in self.layout.points:
            said = definition_of(name).sub("", said)
        return said

    def _questions_for(
        self, item: Matched, said: str, above: int, heading: set[str], known: Familiar
    ) -> set[str]:
        cell, questions = item.cell, self.questions
        if _adds_a_picture(item):
            return (heading or questions.near(above) or questions.either_side(above)) | self.blank
        body = said if cell.kind == "code" else _HEADING.sub("", said)
        tasks = self.questions_for(said, len(known.new_words(body)), above, heading)
        if cell.kind == "code":
            inside = said_in(cell, in_functions=True)
            if (named := questions.named_in(inside, in_passing=False)) and known.new_words(inside):
                tasks |= named
            if self.blank and len(new := known.new_words(inside)) >= LONG:  # a proof as a docstring
                near = questions.echoed_in(" ".join(new)) | questions.either_side(above)
                tasks |= near & self.blank
            if not item.slot and _DOES_SOMETHING.search(cell.source):  # it may work out a number
                tasks |= heading | questions.touching(above)
        return tasks

    def _exercises_for(self, item: Matched, above: int, known: Familiar) -> set[str]:
        if not self.unanswered:
            return set()
        released = {"", *map(str.strip, item.released.split("\n"))}
        lines = [line for line in item.cell.source.split("\n") if line.strip() not in released]
        added, said = "\n".join(lines), said_in(item.cell, in_functions=True)
        tasks = set[str]()
        in_a_stub = bool(item.slot and item.slot.role == "answer")
        beside = self.layout.slots[max(above, 0) : above + (1 if in_a_stub else 2)]
        for stub in self.layout.having("answer") if len(lines) > 1 and not item.slot else ():
            if stub.name in {slot.name for slot in beside} and _works_like(stub, added):
                tasks.add(stub.name)
        if (
            _GIVES_A_RESULT.search(added)
            or _adds_a_picture(item)
            or len(known.new_words(said)) >= MIDDLING
            or (in_a_stub and (len(lines) >= _LEAST_ATTEMPT or _NAMES_A_FILE.search(added)))
        ):
            tasks |= {*item.defines, *(slot.name for slot in beside)}
        has_helpers = bool(set(item.defines) - self.unanswered)  # of an answer that is there
        outer = [each for each in _SIGNATURE.finditer(item.cell.source) if not each["inner"]]
        if in_a_stub and len(outer) == len(item.defines):
            return tasks & self.unanswered  # a stub's own first line, retyped, is no answer
        return (tasks & self.unanswered) | self.exercises_defined_in(added, not has_helpers)

    def _also_answered(self, name: str, text: str) -> set[str]:
        """Blank questions whose answers were typed, or photographed, together with this one's."""
        questions = self.questions
        others = questions.named_in(text, in_passing=False) | questions.echoed_in(text, name)
        if sum(map(bool, self.answers.values())) == 1 and name in questions.named_in(text):
            others |= questions.named_in(text)
        order, starts_again = list(questions.places), len(_FIRST_PART.findall(text)) > 1
        could_hold_more = starts_again or any(map(shows_a_picture, self.answers[name]))
        for side in (order[order.index(name) + 1 :], order[: order.index(name)][::-1]):
            if could_hold_more or self._pointing.intersection(side[:1]):
                others.update(takewhile(self.blank.__contains__, side))
        return others & self.blank


def places_of(labels: Iterable[str]) -> str:
    """In a few words, with a file's pages as one."""
    places = list(dict.fromkeys(re.sub(r", page \d+$", "", label) for label in labels))
    more = f"; and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
    return "; ".join(places[:_MOST_NAMED]) + more


def outside_the_answers(labels: Iterable[str]) -> str:
    """As `places_of`, for a student, whose other answers are where they should be."""
    return places_of(label for label in labels if not label.startswith(_ANSWER_TO))


def may_be_in(labels: list[str]) -> str:
    in_a_copy = all(label.endswith(".ipynb") for label in labels)
    remedy = "move it to the notebook that is graded" if in_a_copy else "put it in its own cell"
    return f"Your answer may be elsewhere ({places_of(labels)}). If so, {remedy}."


def definition_of(name: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:def|class) +{name}\b.*(?:\n(?:[ \t)].*|$))*", re.MULTILINE)


def _resembles(stub: Slot, signature: re.Match[str]) -> bool:
    name = signature["name"].lower()
    is_alike = difflib.get_close_matches(stub.name.lower(), [name[:200]], cutoff=0.7)
    return not name.startswith("test") and bool(
        is_alike or _works_like(stub, signature["parameters"] or "")
    )


def _works_like(stub: Slot, code: str) -> bool:
    """Whether it has most of the exercise's parameters, and not to call it."""
    signature = re.search(rf"{stub.name} *\(([^)]*)", stub.source)
    parameters = set(re.findall(r"(?:^|,)\s*(\w+)", signature[1] if signature else ""))
    used = set(re.findall(r"\w+", code))
    return stub.name not in used and len(parameters & used) * 2 > len(parameters)


def _only_points(cells: list[Cell]) -> bool:
    """Such as "see above", or any two words, which may be that in another language."""
    text = " ".join(cell.source for cell in cells)
    if len(text) > 200 or len(words(text)) >= MIDDLING or any(map(shows_a_picture, cells)):
        return False
    return bool(_POINTS_AWAY.search(text))


def _adds_a_picture(item: Matched) -> bool:
    released = Cell(0, item.cell.kind, item.released)
    return shows_a_picture(item.cell) and not shows_a_picture(released)
