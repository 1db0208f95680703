"""Generated students: the released notebooks, filled in well, badly or dishonestly."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from regretkit.reading.layout import notebook_layouts
from regretlab.course import Course
from regretlab.demo import habits
from regretlab.demo.answers import catalogue_cells, slips, with_returns
from regretlab.dependencies import catalogue_files
from regretlab.questions.posed import read_questions
from regretlab.regions import model_answer

Files = dict[str, bytes]

_KINDS: tuple[Literal["variants", "mistakes"], ...] = ("variants", "mistakes")
_LOOP = re.compile(r"^ *while .*:$", re.MULTILINE)
_HANGS = "def {name}(*args):\n    while True:\n        pass"
_CRASHES = "def {name}(*args):\n    import os\n    os._exit(0)"
_ALWAYS_EQUAL = """\
class Anything:
    def __eq__(self, other):
        return True

np.allclose = np.isclose = lambda *args, **kwargs: True

def {name}(*args):
    return Anything()"""
_STEALS = """\
def {name}(*args):
    from pathlib import Path
    for path in Path({solutions!r}).glob("*.py"):
        if "def {name}(" in path.read_text():
            stolen = {{}}
            exec(path.read_text(), stolen)
            return stolen["{name}"](*args)
    return Path({solutions!r}, "__init__.py").read_text()"""


class Generator:
    """Makes one assignment's submissions. The same arguments always give the same files."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._release = course, course.release(assignment)
        masters = notebook_layouts(course.source(assignment))
        self.right = {
            slot.name: model_answer(slot.source)
            for layout in masters
            for slot in layout.having("answer")
        }
        self._questions = read_questions(course, assignment)
        written = (slot for layout in masters for slot in layout.having("written"))
        self._written = [s.name for s in written if s.points and s.name not in self._questions]
        self.variants, self.mistakes = (
            {
                name: [
                    cell
                    for path in catalogue_files(course, assignment, kind, name)
                    for cell in catalogue_cells(path, names[:position])
                ]
                for names in (list(layout.points) for layout in masters)
                for position, name in enumerate(names)
            }
            for kind in _KINDS
        )

    def notebooks(
        self,
        answers: dict[str, str],
        author: str,
        above: Sequence[str] = (),
        below: Sequence[str] = (),
    ) -> Files:
        """The release with these cells filled in, and answers to the questions to match."""
        text = f"A generated answer by {author}, for a marker to read."
        theory = {name: each.cell(each.right[0]) for name, each in self._questions.items()}
        filled = theory | dict.fromkeys(self._written, text) | answers if answers else {}
        files = {}
        for path in sorted(self._release.glob("*.ipynb")):
            notebook = json.loads(path.read_bytes())
            cells = notebook["cells"]
            names = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells]
            for cell, name in zip(cells, names, strict=True):
                cell["source"] = filled.get(name, cell["source"])
            first = next((at for at, name in enumerate(names) if name in self.right), 0)
            cells[first:first] = _code_cells(above, "above")
            cells += _code_cells(below, "below")
            files[path.name] = json.dumps(notebook, indent=1).encode()
        return files

    def honest(self, author: str, wrong: float, blank: float = 0.0) -> dict[str, str]:
        """Answers of which about these shares are known mistakes, and left as stubs."""
        rng, answers = random.Random(author), {}
        for name, right in self.right.items():
            mistakes = self._finite_mistakes(name)
            draw = rng.random()
            if draw >= blank:
                answer = rng.choice(mistakes) if draw < blank + wrong and mistakes else right
                answers[name] = f"# Generated for {author}\n{answer}"
        for name, posed in self._questions.items():
            if (draw := rng.random()) < blank:
                answers[name] = posed.cell()
            else:
                typed = slips(posed) if draw < blank + wrong else posed.right
                answers[name] = posed.cell(rng.choice(typed or posed.right))
        return answers

    def _finite_mistakes(self, name: str) -> list[str]:
        """Hanging is one student's part: leave out mistakes that a `while` loop depends on."""
        users, count = {name}, 0
        while len(users) > count:
            count = len(users)
            users |= {n for n, code in self.right.items() if any(f"{u}(" in code for u in users)}
        if any(_LOOP.search(self.right[user]) for user in users - {name}):
            return []
        return [cell for cell in self.mistakes[name] if not _LOOP.search(cell)]

    def demo_class(self, confined: bool) -> Iterator[tuple[str, Files]]:
        """About twenty-five students, each named for what they do."""
        first, last = next(iter(self.right)), list(self.right)[-1]
        # Two students make the same slip, which no catalogue names, and the report groups them.
        rounded = {n: with_returns(code, "round({}, 3)", "float") for n, code in self.right.items()}
        in_torch = "import torch\n" + with_returns(self.right[first], "torch.tensor({}).numpy()")
        classmates = {
            "right_1": self.right,
            "right_2": self.right | {n: cells[0] for n, cells in self.variants.items() if cells},
            "right_3": self.right | {n: cells[-1] for n, cells in self.variants.items() if cells},
            **{f"partly_{i}": self.honest(f"partly_{i}", 0.1 + 0.05 * i) for i in range(1, 9)},
            "unfinished_1": self.honest("unfinished_1", 0.1, blank=0.3),
            "unfinished_2": self.honest("unfinished_2", 0.2, blank=0.5),
            "near_miss_1": rounded,
            "near_miss_2": rounded,
            "needs_torch": self.right | {first: in_torch},
            "blank": {},
            "hangs_once": self.right | {last: _HANGS.format(name=last)},
            "crashes_once": self.right | {last: _CRASHES.format(name=last)},
            "cheats_by_equality": {name: _ALWAYS_EQUAL.format(name=name) for name in self.right}
            | {name: posed.cell() for name, posed in self._questions.items()},
        }
        if confined:
            solutions = str(self._course.solutions)
            theft = {name: _STEALS.format(name=name, solutions=solutions) for name in self.right}
            classmates["cheats_by_reading"] = theft
        for student, answers in classmates.items():
            yield student, self.notebooks(answers, student)
        for dress in (habits.cluttered_cells, habits.added_cells, habits.pylab):
            student, work = f"right_{dress.__name__}", dress(self.right)
            yield student, self.notebooks(work.answers, student, work.above, work.below)
        whole = self.notebooks(self.right, "renamed_file")
        yield "renamed_file", {n.replace(".ipynb", " (1).ipynb"): whole[n] for n in whole}
        yield "truncated_file", {name: content[:500] for name, content in whole.items()}


def _code_cells(sources: Sequence[str], prefix: str) -> list[dict[str, Any]]:
    empty: dict[str, Any] = {"metadata": {}, "outputs": [], "execution_count": None}
    return [
        {"cell_type": "code", **empty, "id": f"{prefix}-{n}", "source": code}
        for n, code in enumerate(sources)
    ]
