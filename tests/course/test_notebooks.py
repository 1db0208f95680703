"""Every assignment, in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient

from regretlab.course import Course
from regretlab.files import tree
from support.courses import CHECKOUT, run

ASSIGNMENTS = Course(CHECKOUT).assignments()


def executed(folder):
    notebook = nbformat.read(folder / f"{folder.name}.ipynb", 4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_master_runs_every_check_and_experiment(real_course, assignment):
    cells = executed(real_course.source(assignment))
    checks = [cell for cell in cells if cell.source.startswith("check(")]
    assert checks
    assert all("passes its public tests." in printed(cell) for cell in checks)
    assert not any("waits for" in printed(cell) for cell in cells)
    outputs = [output for cell in cells for output in cell.outputs]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_an_untouched_release_reaches_the_end_saying_what_it_waits_for(real_course, assignment):
    cells = executed(real_course.release(assignment))
    experiments = [cell for cell in cells if "if ready(" in cell.source]
    assert experiments
    assert all("This experiment waits for" in printed(cell) for cell in experiments)
    assert "Not finished" in printed(cells[-1])


@pytest.mark.slow
def test_the_committed_release_is_what_plain_nbgrader_generates(real_course):
    committed = tree(real_course.root / "release")
    run(real_course, "nbgrader", "generate_assignment", "*", "--force")
    generated = tree(real_course.root / "release")
    stale = [name for name in committed | generated if committed.get(name) != generated.get(name)]
    assert stale == [], "run `regretlab build` and commit release/"
    for assignment in ASSIGNMENTS:
        cases = (CHECKOUT / "source" / assignment / "public_cases.json").read_bytes()
        assert cases == generated[f"{assignment}/public_cases.json"]


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_master_is_saved_without_outputs(assignment):
    master = nbformat.read(CHECKOUT / "source" / assignment / f"{assignment}.ipynb", 4)
    assert [cell.id for cell in master.cells if cell.get("outputs")] == []
