"""Choose the code that each answer is judged with.

An answer is judged where its check() stands, after only the statements that it needs. So scratch
work never runs, and nothing reaches back from further down. If it loses marks there, and other
code could be why, it gets second tries: with everything above it, and at the end of the notebook.
"""

import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from regretkit.reading.layout import Layout, Slot
from regretkit.reading.magics import Translator, as_python, parse
from regretkit.reading.matching import Matched, definitions
from regretkit.reading.statements import WORD, Statement, statements

SET_UP = "the set-up cell"
_KIT_CALL = re.compile(r"(?:check\(\w+\)|status\(\))\s*(?:#.*)?")
_INDENTED_BODY = re.compile(r"\n*[ \t]+\S")
_RETURN_OR_DEF = re.compile(r"\b(?:return|def)\b")
_FENCES = ("```", "~~~")
_OPENS_CODE = re.compile(r"def +\w+ *\(|class +\w+ *[(:]|@\w|import \w|from \S+ import |\w+ *= *\S")


class Step(NamedTuple):
    """`label` tells the student which cell the statement came from."""

    label: str
    statement: Statement

    @property
    def place(self) -> str:
        return f"{self.label}, line {self.statement.line}"

    @property
    def request(self) -> tuple[str, str, int, list[str]]:
        """The arguments of `Interpreter.run`."""
        statement = self.statement
        return self.label, statement.code, statement.line, [*statement.binds, *"*" * statement.star]


@dataclass(frozen=True)
class Selection:
    """The steps that run before one answer is judged, by their positions in the program."""

    name: str
    needed: frozenset[int]
    until: int
    scratch: frozenset[int] = frozenset()
    whole: bool = False  # nothing is left out, not even of the student's own modules
    later: bool = False  # it is past the answer's first check()

    @property
    def steps(self) -> frozenset[int]:
        return self.needed | self.scratch


class Program:
    """The released set-up, which always runs, and then the student's statements in their order."""

    def __init__(
        self, set_up: Sequence[str] = (), steps: Iterable[Step] = (), notes: Sequence[str] = ()
    ) -> None:
        self.set_up, self.notes = list(set_up), list(notes)
        self.steps = [Step(SET_UP, each) for code in set_up for each in _released(code)]
        self._start = len(self.steps)
        self._checks: dict[str, list[int]] = defaultdict(list)
        for step in _without_repeated_imports(self.steps, steps):
            if not _KIT_CALL.fullmatch(step.statement.code):
                self.steps.append(step)
            for name in step.statement.checks:
                self._checks[name].append(len(self.steps))
        self._index()

    def _index(self) -> None:
        every = [step.statement for step in self.steps]
        modules = {name for statement in every for name in statement.imports}
        self._writers: dict[str, list[int]] = defaultdict(list)
        self._spares: dict[str, list[int]] = defaultdict(list)
        for at, statement in enumerate(every):
            for name in statement.binds | statement.assigns_into | (statement.calls_on - modules):
                (self._spares if statement.spare else self._writers)[name].append(at)
        self._own = [at for at in range(self._start, len(every)) if not every[at].spare]
        self._stars = [at for at in self._own if every[at].star]
        self._preparing = [at for at in self._own if every[at].prepares_imports]
        self._all_plain = all(every[at].plain for at in self._own)
        self._roundabout = any(every[at].roundabout for at in self._own)

    def first_tries(self, names: Iterable[str]) -> list[Selection]:
        """In the order in which one run of the notebook reaches them."""
        return in_order(self._select(name, self._places(name)[0]) for name in names)

    def second_tries(self, first: Selection, crashed: bool) -> list[Selection]:
        """Other surroundings for the same definition, where they could make a difference."""
        found, seen = [], {(first.steps, False)}
        for number, place in enumerate(self._places(first.name)):
            selection = replace(self._select(first.name, place), later=number > 0)
            plain = all(self.steps[at].statement.plain for at in selection.needed)
            if not self._all_plain and (crashed or self._roundabout or not plain):
                # Exactly what check() saw. A helper further down has its turn at the last place.
                needed = frozenset(at for at in selection.needed if at < place)
                scratch = frozenset(_before(self._own, place)) - needed
                selection = Selection(first.name, needed, place, scratch, True, selection.later)
            if (selection.steps, selection.whole) not in seen:
                seen.add((selection.steps, selection.whole))
                found.append(selection)
        return found

    def answer(self, name: str) -> Statement | None:
        """The last definition counts, as in Run All. Reusing the name for a value is not one."""
        at = self._definition(name)
        return None if at is None else self.steps[at].statement

    def needed_for(self, names: Iterable[str], place: int | None = None) -> frozenset[int]:
        """The steps behind these names, as they stand before step `place` or at the end."""
        place = len(self.steps) if place is None else place
        needed, seen, quoted = set[int](), set[str](), set[str]()
        waiting = _before(self._preparing, place)

        def look_up(names: set[str], asker: int) -> None:
            for name in sorted(names - seen):
                waiting.extend(self._sources(name, place, asker))
            seen.update(names)

        look_up(set(names), place)
        while waiting:
            if (at := waiting.pop()) not in needed:
                needed.add(at)
                statement = self.steps[at].statement
                look_up(statement.reads, at if statement.spare else place)
                # Most words in a string are not names, so they bring in nothing that takes time.
                for name in statement.quotes - quoted:
                    above = _before(self._writers.get(name, []), place)
                    waiting += [each for each in above if self.steps[each].statement.plain]
                quoted |= statement.quotes
        return frozenset(at for at in needed if at >= self._start)

    def union(self, selections: Iterable[Selection]) -> list[int]:
        return sorted({at for selection in selections for at in selection.steps})

    def words(self, selections: Iterable[Selection]) -> list[str] | None:
        """All that these selections could ask of a student's module. None stands for everything."""
        found, needed = set(), set[int]()
        for selection in selections:
            if selection.whole:
                return None
            found.add(selection.name)
            needed |= selection.needed
        code = (self.steps[at].statement.code for at in needed)
        return sorted(found.union(*map(WORD.findall, code)))

    def _select(self, name: str, place: int) -> Selection:
        needed = self.needed_for([name], place)
        return Selection(name, needed, max(place, max(needed, default=0) + 1))

    def _sources(self, name: str, place: int, asker: int) -> list[int]:
        writers = self._writers.get(name, [])
        above = _before(writers, place)
        if hasattr(builtins, name) or any(name in self.steps[at].statement.binds for at in above):
            return above
        # Nothing of the student's above binds it by name. A helper may be defined further down.
        spares = self._spares.get(name, [])
        spares = _before(spares, asker) or _before(spares, place)
        nearest = [at for at in spares if self.steps[at].label == self.steps[spares[-1]].label]
        others = _before(self._stars, place) or nearest
        return above + (others or writers[len(above) : len(above) + 1])

    def _places(self, name: str) -> list[int]:
        """Where the answer may be judged: at its first check(), at its last, and at the end."""
        defined = self._definition(name)
        after = self._start if defined is None else defined + 1
        checks = [place for place in self._checks.get(name, []) if place >= after] or [after]
        return sorted({checks[0], checks[-1], len(self.steps)})

    def _definition(self, name: str) -> int | None:
        def defines(at: int) -> bool:
            return name in self.steps[at].statement.defines | self.steps[at].statement.imports

        writers = self._writers.get(name, [])
        found = list(filter(defines, writers)) or writers[:1] or self._spares.get(name, [])[-1:]
        code = [self.steps[at].statement.code for at in found]
        while code[1:] and code[-1] == code[-2]:  # a copy further down is the same definition
            code.pop()
        return found[len(code) - 1] if found else None


def _without_repeated_imports(set_up: list[Step], steps: Iterable[Step]) -> Iterator[Step]:
    """Another `import numpy as np` changes nothing, and so must not call for a second try."""
    bound_by = {name: step.statement.code for step in set_up for name in step.statement.binds}
    certain = not any(step.statement.star for step in set_up)
    for step in steps:
        statement = step.statement
        repeated = {bound_by.get(name) for name in statement.binds} == {statement.code}
        if not (certain and repeated and statement.plain and statement.imports):
            yield step
            certain &= not statement.roundabout
            bound_by |= dict.fromkeys(statement.binds, "" if statement.spare else statement.code)


def in_order(selections: Iterable[Selection]) -> list[Selection]:
    return sorted(selections, key=lambda selection: selection.until)


def script(label: str, source: str, words: set[str] | None, as_main: bool = False) -> list[Step]:
    """What to run of a student's own file: all of it, or what these names need."""
    whole = Program(steps=[Step(label, each) for each in statements(source, as_main)])
    if words is None:
        return [step for step in whole.steps if not step.statement.spare or step.statement.plain]
    return [whole.steps[at] for at in sorted(whole.needed_for(words - {"__all__"}))]


def _before(positions: list[int], place: int) -> list[int]:
    return positions[: bisect_left(positions, place)]


def program(layout: Layout, matched: list[Matched]) -> Program:
    """A notebook's code, with a note for each cell that needed special treatment."""
    steps, notes, translator = [], [], Translator()
    answered = {name for item in matched if item.defines and item.edited for name in item.defines}
    joined: set[int] = set()
    for index, item in enumerate(matched):
        cell, slot, source = item.cell, item.slot, item.cell.source
        label = f"cell {cell.number}" + (f" ({', '.join(item.defines)})" if item.defines else "")
        found: Sequence[Statement] = []
        if cell.kind != "code":
            if item.defines:
                found = statements(translator.as_python(_code_in_text(source)))
                notes.append(f"The answer in {label} was saved as text. It was run as code.")
        elif slot is None or slot.role in ("answer", "work") or (slot.form and item.edited):
            if cell.number in joined:
                continue
            if item.defines and (rest := _split_off(matched[index + 1 :])):
                source = "\n".join([source, *(piece.cell.source for piece in rest)])
                joined.update(piece.cell.number for piece in rest)
                notes.append(f"The function in {label} goes on in the next cell. They were joined.")
            found = statements(translator.as_python(source))
            if source is cell.source and not item.edited:  # a stub never undoes an answer
                found = [each for each in found if answered.isdisjoint(each.defines)]
        elif not item.edited:
            found = [] if slot.role == "setup" else _provided(item.released)
        elif slot.kind != "code":  # a text cell, reused for code
            found = statements(translator.as_python(source))
        elif slot.role not in ("written", "test"):
            found = _with_additions(statements(translator.as_python(source)), slot)
            notes.append(f"The provided {label} was edited. Only what you added to it counts.")
        steps += [Step(label, statement) for statement in found]
    if translator.exhausted:
        notes.append(
            "The notebook is past the limit on cells with IPython's % and ! commands, so some "
            "were run as plain Python. Remove those commands from long cells."
        )
    return Program([_python(slot.source) for slot in layout.having("setup")], steps, notes)


# Released cells are the same for the whole class.
_python = cache(as_python)
_released = cache(statements)


@cache
def _provided(source: str) -> list[Statement]:
    return [replace(statement, spare=True) for statement in statements(as_python(source))]


def _with_additions(edited: list[Statement], slot: Slot) -> list[Statement]:
    """What was released, and any change to its names, stays spare."""
    released = _provided(slot.source)
    code = {statement.code for statement in released}
    names = {name for statement in released for name in statement.binds}
    for statement in edited:
        statement.spare |= statement.code in code or set() < statement.binds <= names
    return edited


def _code_in_text(text: str) -> str:
    """The Python in a markdown or raw cell, without the fences and prose around it."""
    lines, fenced, inside = text.split("\n"), [], False
    for line in lines:
        inside ^= line.startswith(_FENCES)
        fenced.append(line if inside and not line.startswith(_FENCES) else "")
    if definitions(code := "\n".join(fenced)):
        return code
    if parse(text) is not None:
        return text
    kept, inside = [], False
    for line in lines:
        if line[:1] not in ("", " ", "\t", ")", "]", "#"):
            inside = bool(_OPENS_CODE.match(line))
        kept.append(line if inside else "")
    return "\n".join(kept)


def _split_off(following: list[Matched]) -> list[Matched]:
    """The cells that hold the rest of a function, if it was split in the middle."""

    def continues(item: Matched) -> bool:
        own = item.cell.kind == "code" and (item.slot is None or item.slot.role == "answer")
        return own and not item.defines and bool(_INDENTED_BODY.match(item.cell.source))

    pieces = list(takewhile(continues, following))
    while pieces and not _has_stray_return(pieces[-1].cell.source):
        pieces.pop()
    return pieces


def _has_stray_return(source: str) -> bool:
    """Jupyter accepts an indented cell, but not a `return` that comes before any `def`."""
    first = _RETURN_OR_DEF.search(source)
    return first is not None and first[0] == "return"
