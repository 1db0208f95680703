"""The kit of 0.1.0 had `sim` and `plots`, which now belong to the course's `subject`.

This finds what still uses them. `upgrade` rewrites the course's files. A student's are never
rewritten: a release whose handout had these modules carries them, and the sandbox finds them there.
"""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from regretkit.reading.layout import CASES_FILE, HANDOUT_FILE
from regretlab.course import KIT, Course
from regretlab.dependencies import dependencies
from regretlab.errors import UpgradeNeeded
from regretlab.files import built_course_files, notebook_bytes
from regretlab.history import read_history

_PACKAGES = {
    "sim": ("bandits", "generative", "mdps", "riverswim", "toy_text"),
    "plots": ("bandits", "estimation", "exploration", "mdps", "style"),
}
MODULES = [f"subject.{package}.{name}" for package, names in _PACKAGES.items() for name in names]
_ADVICE = "uses regretkit.sim or .plots, which now belong to the course. Run `regretlab upgrade`."
_DOTTED = re.compile(r"\bregretkit(?=\.(?:sim|plots)\b)")
_PLAIN = re.compile(r"^([ \t]*import )(regretkit\.(?:sim|plots)[\w.]*+)(?! as )", re.MULTILINE)
_FROM = re.compile(r"^([ \t]*)from regretkit import (\([^)]*\)|[\w ,]*\w)", re.MULTILINE)
# Loose enough for a notebook's JSON, so that most files need no closer look.
_MENTION = re.compile(rb'regretkit(?:\.| import[\w\s,(#\\"]{0,300}\b)(?:sim|plots)\b')


def handed_out(course: Course, assignment: str) -> list[str]:
    """The modules that students may know by their first names, from a handout that they hold."""
    history = read_history(course, assignment)
    in_cells = any(_in_subject(slot.source) != slot.source for slot in history.slots)
    return MODULES if history.first_kit or in_cells else []


def moved_files(course: Course) -> dict[str, bytes]:
    """Each of the course's files that uses the first names, as it reads with today's."""
    files = built_course_files(course.root)
    moved = {
        name: _moved(name, content)
        for name, content in files.items()
        if f"/{KIT.name}/" not in name and _MENTION.search(content)
    }
    return {name: content for name, content in moved.items() if content != files[name]}


def require_moved(course: Course, assignment: str) -> None:
    """Refuse an assignment whose own files use the first names."""
    if moved := moved_files(course):
        needed = dependencies(course, assignment).files
        if any(name in needed or name.startswith(f"source/{assignment}/") for name in moved):
            raise UpgradeNeeded(f"{assignment} {_ADVICE}")


def require_provided(
    course: Course, assignment: str, provided: Collection[str], work: Iterable[bytes]
) -> None:
    """Refuse to grade work that uses the first names, until its release carries those modules."""
    paths = [f"{module.replace('.', '/')}.py" for module in handed_out(course, assignment)]
    if any(path not in provided for path in paths) and any(map(_MENTION.search, work)):
        raise UpgradeNeeded(f"Work on {assignment} {_ADVICE}")


def _moved(name: str, content: bytes) -> bytes:
    if name.endswith((".py", CASES_FILE)):
        return _in_subject(content.decode("latin-1")).encode("latin-1")  # keeps every other byte
    if not name.endswith((".ipynb", f"/{HANDOUT_FILE}")):
        return content
    try:
        before, after = json.loads(content), json.loads(content, object_hook=_moved_cell)
    except ValueError:  # `build` says what is wrong with it
        return content
    return content if after == before else notebook_bytes(after)


def _moved_cell(cell: dict[str, Any]) -> dict[str, Any]:
    if {"cell_type", "role"} & cell.keys() and "source" in cell:
        source = "".join(cell["source"])
        if (text := _in_subject(source)) != source:
            cell["source"] = text if isinstance(cell["source"], str) else text.splitlines(True)
    return cell


def _in_subject(code: str) -> str:
    code = _PLAIN.sub(r"\1regretkit, \2", code)  # it bound the kit's own name too
    return _FROM.sub(_split_import, _DOTTED.sub("subject", code))


def _split_import(statement: re.Match[str]) -> str:
    indent, listed = statement.groups()
    names = re.findall(r"\w+(?: +as +\w+)?", re.sub(r"#.*", "", listed))
    moved = [name for name in names if name.split()[0] in _PACKAGES]
    if not moved:
        return statement[0]
    parts = {KIT.name: [name for name in names if name not in moved], "subject": moved}
    return "\n".join(
        f"{indent}from {package} import {', '.join(own)}" for package, own in parts.items() if own
    )
