"""Release the short questions and proofs: a master's cell becomes a question and a stub."""

import json
from random import Random
from typing import Any

from regretkit.intake.manifest import manifest_for
from regretkit.reading.layout import HANDOUT_FILE, Layout, Slot
from regretlab.course import Course
from regretlab.files import notebook_bytes, tree, write_tree
from regretlab.grading.kinds import kind_of
from regretlab.grading.kinds.question import Question
from regretlab.questions.posed import Posed, by_notebook, keep_questions, read_questions

Cell = dict[str, Any]


def questions_in(master: Layout) -> dict[Slot, type[Question]]:
    kinds = {slot: kind_of(slot.marked_as) for slot in master.slots if slot.marked_as}
    return {slot: kind for slot, kind in kinds.items() if issubclass(kind, Question)}


def pose_questions(draft: Course, assignment: str, master: Layout) -> None:
    """Keep their keys back. One that is already released keeps its numbers and its letters."""
    earlier = read_questions(Course(draft.root), assignment)
    posed = [
        kind.posed(slot.name, slot.source, Random(), earlier.get(slot.name))
        for slot, kind in questions_in(master).items()
    ]
    keep_questions(draft, assignment, master.name, posed)


def with_questions_asked(cells: list[Cell], questions: dict[str, Posed]) -> list[Cell]:
    released = []
    for cell in cells:
        if not (posed := questions.get(cell["metadata"].get("nbgrader", {}).get("grade_id"))):
            released.append(cell)
            continue
        asked = cell | {"cell_type": "markdown", "metadata": {}, "source": posed.asked}
        answer: Cell = {"cell_type": "code", "execution_count": None, "outputs": []}
        answer |= {"source": posed.cell(), "metadata": cell["metadata"] | _form(posed)}
        if "id" in cell:
            asked["id"], answer["id"] = f"ask-{cell['id']}"[-64:], cell["id"]
        released += [{k: v for k, v in asked.items() if k not in ("outputs", "execution_count")}]
        released.append(answer)
    return released


def draw_afresh(course: Course, assignment: str) -> None:
    """New numbers and letters, for a release that no student of this course has seen."""
    release, notebooks = course.release(assignment), by_notebook(course, assignment)
    if not (notebooks and (release / HANDOUT_FILE).exists()):
        return
    files = tree(release)
    handout, changed = json.loads(files[HANDOUT_FILE]), {}
    for layout in (layout for layout in handout if layout["name"] in notebooks):
        notebook, fresh = json.loads(files[name := f"{layout['name']}.ipynb"]), []
        places = {slot["name"]: at for at, slot in enumerate(layout["slots"])}
        for old in notebooks[layout["name"]]:
            kind, at = kind_of(old.kind), places[old.name]
            assert issubclass(kind, Question)
            fresh.append(posed := kind.posed(old.name, old.source, Random()))
            notebook["cells"][at - 1]["source"] = posed.asked.splitlines(keepends=True)
            notebook["cells"][at]["metadata"] |= _form(posed)
        changed[name] = notebook_bytes(notebook)
        layout["slots"] = list(map(vars, Layout.of(layout["name"], changed[name]).slots))
        keep_questions(course, assignment, layout["name"], fresh)
    changed[HANDOUT_FILE] = (json.dumps(handout) + "\n").encode()
    write_tree(release, changed | manifest_for(files | changed, course.limits))


def _form(posed: Posed) -> Cell:
    return {"regretkit": {"form": posed.released_form}}
