"""The release gate's second check: no solution, hidden test or secret is in the release."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from regretkit.intake.manifest import MANIFEST_FILE
from regretkit.reading.cells import NotANotebook, read_cells, section
from regretkit.reading.layout import HANDOUT_FILE, Slot, notebook_layouts
from regretkit.reading.magics import parse
from regretkit.reading.matching import squeezed
from regretlab.built import MASTER_PREFIX, test_files
from regretlab.course import KIT, Course
from regretlab.dependencies import reference_files
from regretlab.files import tree
from regretlab.regions import KEY, inside

_SOLUTION = re.compile(r"BEGIN SOLUTION.*?\n(.*?)#* *END SOLUTION", re.DOTALL)
_DEFINITION = re.compile(r"^(?:def|class) (\w+)", re.MULTILINE)
_PRIVATE_IMPORT = re.compile(r"^\s*(?:from|import) +(solutions|suites|regretlab)\b", re.MULTILINE)
# Anything shorter, such as `return x`, turns up by chance.
_SHORTEST_CODE, _SHORTEST_PROSE = 16, 80


def leaks(course: Course, assignment: str, release: Path) -> Iterator[str]:
    secrets = dict(_secrets(course, assignment))
    exercises = {name for layout in notebook_layouts(release) for name in layout.points}
    for place, text, own_exercise in _released_texts(release):
        bare = squeezed(text)
        for secret, what in secrets.items():
            if secret in bare:
                yield f"{place} gives away {what}. Remove it."
        if "BEGIN SOLUTION" in text:
            yield f"{place} holds a solution, as a copy of a master does. Remove it."
        found = _PRIVATE_IMPORT.search(text)
        if found and not any(release.glob(f"{found[1]}*")):  # they may have a module of that name
            yield f"{place} imports {found[1]}, which students must not have. Remove that."
        for name in set(_DEFINITION.findall(text)) & exercises - {own_exercise}:
            yield f"{place} defines the exercise {name}. Remove that."
    yield from _model_pictures(course, assignment, release)


def answers_given_away(course: Course, assignment: str) -> Iterator[str]:
    """A warning for each other assignment whose answers the release holds, as it may have to.

    An answer under another name is found only by its cell's tag, reveals:ASSIGNMENT.
    """
    release = course.release(assignment)
    kit = f"{KIT.name}/"
    texts = [(text, own) for at, text, own in _released_texts(release) if not at.startswith(kit)]
    defined = {name for text, own in texts for name in _DEFINITION.findall(text) if name != own}
    everything = squeezed("".join(text for text, _ in texts))
    cells = [cell for path in release.glob("[!.]*.ipynb") for cell in read_cells(path.read_bytes())]
    tags = {tag for cell in cells for tag in section(cell.stored, "metadata").get("tags", [])}
    for other in course.assignments():
        try:
            masters = notebook_layouts(course.source(other)) if other != assignment else []
        except NotANotebook:  # its own build says so
            continue
        found = [
            slot.name
            for slot in (slot for layout in masters for slot in layout.having("answer"))
            if slot.name in defined or (_solution(slot) and _solution(slot) in everything)
        ]
        if found or f"reveals:{other}" in tags:
            which = f" ({', '.join(found)})" if found else ""
            yield (
                f"{assignment} gives away answers to {other}{which}. "
                f"Hand it out only after {other} is due."
            )


def _solution(answer: Slot) -> str:
    solution = squeezed("".join(_SOLUTION.findall(answer.source)))
    return solution if len(solution) >= _SHORTEST_CODE else ""


def _model_pictures(course: Course, assignment: str, release: Path) -> Iterator[str]:
    """Files that only a model answer shows."""
    public = unquote(" ".join(text for _, text, _ in _released_texts(release)))
    masters, names = notebook_layouts(course.source(assignment)), list(tree(release))
    for slot in (slot for layout in masters for slot in layout.having("written")):
        for name in names:
            shown = rf"""(]\(<?|src=["']?)(\./)?{re.escape(name)}"""
            if re.search(shown, unquote(slot.source)) and name not in public:
                yield f"{name} is part of the model answer {slot.name}. Paste it into that cell."


def _released_texts(release: Path) -> Iterator[tuple[str, str, str]]:
    for layout in notebook_layouts(release):
        for slot in layout.slots:
            own = slot.name if slot.role == "answer" else ""
            yield f"Cell {slot.grade_id or slot.id}", slot.source, own
    for name, content in tree(release).items():
        is_notebook = name.endswith(".ipynb") and "/" not in name
        if name not in (HANDOUT_FILE, MANIFEST_FILE) and not is_notebook:
            yield name, content.decode(errors="replace"), ""


def _secrets(course: Course, assignment: str) -> Iterator[tuple[str, str]]:
    yield course.seed, "the secret seed"
    masters = notebook_layouts(course.source(assignment))
    exercises = {name for layout in masters for name in layout.points}
    # An ordinary notebook may well repeat an answer's words, in its question or a later step.
    for slot in (slot for layout in masters if layout.uses_kit for slot in layout.slots):
        if slot.role == "answer":
            if solution := _solution(slot):
                yield solution, f"the solution of cell {slot.name}"
        elif slot.role == "written":
            model = "\n\n".join(_SOLUTION.findall(slot.source)) or slot.source
            model = inside(KEY, slot.source) or model
            yield from _paragraphs(model, f"the model answer of cell {slot.name}")
    for path in course.solutions.glob("marking/*.md"):
        scheme = path.read_text(encoding="utf-8-sig", errors="replace")
        yield from _paragraphs(scheme, f"the marking scheme {path.name}")
    references = {path for name in exercises for path in reference_files(course, assignment, name)}
    tests = {path for name in exercises for path in test_files(course, assignment, name)}
    for path in tests | {path for path in references if not path.name.startswith(MASTER_PREFIX)}:
        for name, body in _function_bodies(path):
            if len(body) >= _SHORTEST_CODE and (name in exercises or name.startswith("test_")):
                yield body, f"{name} from {path.name}"


def _function_bodies(path: Path) -> Iterator[tuple[str, str]]:
    text = path.read_text(encoding="utf-8-sig")
    module, lines = parse(text), text.splitlines()
    for node in module.body if module else []:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            if body:
                yield node.name, squeezed("".join(lines[body[0].lineno - 1 : node.end_lineno]))


def _paragraphs(text: str, what: str) -> Iterator[tuple[str, str]]:
    # A displayed formula may rightly stand in both the question and its answer.
    prose = (squeezed(part) for part in text.split("\n\n") if not part.strip().startswith("$$"))
    return ((paragraph, what) for paragraph in prose if len(paragraph) >= _SHORTEST_PROSE)
