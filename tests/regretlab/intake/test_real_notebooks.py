import itertools
import json

import pytest

from regretkit.intake.notebooks import Unreadable, find_notebooks
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.matching import written_answers
from regretkit.reading.program import program
from regretlab.course import Course
from regretlab.grading.setup import Setup
from regretlab.grading.workers import Worker
from regretlab.intake.folder import Submission
from regretlab.limits import Limits
from support.courses import CHECKOUT, released, solved

COURSE = Course(CHECKOUT)


def stripped(notebook):
    return {"cells": [{key: c[key] for key in ("cell_type", "source")} for c in notebook["cells"]]}


def read_as(assignment, notebook):
    (layout,) = notebook_layouts(COURSE.release(assignment))
    files = {f"{assignment}.ipynb": json.dumps(notebook).encode()}
    matched = find_notebooks(files, [layout], Limits(), [])[assignment].matched
    written = written_answers(layout, matched)
    code = [(step.label, step.statement.code) for step in program(layout, matched).steps]
    return code, {name: [c.source for c in written[name]] for name in written}


@pytest.mark.parametrize("assignment", COURSE.assignments())
@pytest.mark.parametrize("make", [solved, released])
def test_stripping_a_real_notebook_changes_nothing_that_is_marked(assignment, make):
    notebook = make(COURSE, assignment)
    code, written = read_as(assignment, notebook)
    assert read_as(assignment, stripped(notebook)) == (code, written)
    written.pop("prove_example", None)  # it is released with its proof
    assert [len(cells) for cells in written.values()] == [make is solved] * len(written)


@pytest.mark.parametrize(("given", "wanted"), list(itertools.permutations(COURSE.assignments(), 2)))
def test_no_assignment_passes_for_another(given, wanted):
    for notebook in (solved(COURSE, given), released(COURSE, given)):
        for form in (notebook, stripped(notebook)):
            with pytest.raises(Unreadable, match="Is it the wrong one"):
                read_as(wanted, form)


def test_a_real_notebook_with_every_kind_of_mess_keeps_full_marks(real_course, zipped):
    (layout,) = notebook_layouts(real_course.release("ps1_bandits"))
    cells = stripped(solved(real_course, "ps1_bandits"))["cells"]
    answers = [c for c, slot in zip(cells, layout.slots, strict=True) if slot.role == "answer"]
    answers[0]["cell_type"], answers[1]["cell_type"] = "markdown", "raw"
    answers[2]["source"] = "%%time\n!pip install numpy\n" + answers[2]["source"]
    answers[3]["source"] += "\n\n" + answers[4]["source"]
    answers[5]["source"], _, tail = answers[5]["source"].rpartition('"""\n')
    answers[5]["source"] += '"""'
    cells.insert(cells.index(answers[5]) + 1, {"cell_type": "code", "source": tail})
    cells.remove(answers[4])
    cells = [c for c in cells if not "".join(c["source"]).startswith("check(")]
    cells += [answers[6], {"cell_type": "code", "source": "input()"}]
    archive = zipped({"PS1/ps1_bandits (1).ipynb": {"cells": cells}, "PS1/numpy.py": "1 / 0"})

    with Worker(Setup.of(real_course, "ps1_bandits", "landlock")) as worker:
        result = worker.grade(Submission("s1", {"ps1.zip": archive})).result

    assert result.score == result.max_score, result.notes
    assert all(answer.digest for answer in result.written)
    for words in ("graded as", "by content", "in 2 cells", "as text", "joined"):
        assert words in " ".join(result.notes)
