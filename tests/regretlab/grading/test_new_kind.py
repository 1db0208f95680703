"""A kind of task takes one module in the kit and one in the engine, and no other change."""

import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from regretlab.course import ENGINE, KIT
from support.courses import run, submit
from support.ordinary import answered, empty_course, question, write_master
from support.tiny_master import nbgrader_cell

IN_THE_KIT = """
from regretkit.student.kinds import BaseKind
from regretkit.student.public import Report

class Kind(BaseKind):
    def check(self, task, answer):
        print(f"{task}: read as {answer}.")

    def check_saved(self, saved, checkup):
        for name, cells in self.find(saved.layout, saved.notebook.matched).items():
            checkup.reports[name] = Report([], [], "" if cells else "has no number yet.")
"""
IN_THE_ENGINE = """
from regretlab.files import write_whole
from regretlab.grading.kinds import BaseKind
from regretlab.result.record import ExerciseResult

def number(text):
    return text.partition("=")[2].strip()

class Kind(BaseKind):
    @staticmethod
    def keep_back(course, assignment, master, cells, config):
        for task in master.of_kind("count"):
            key = number(master.slot_of(task.name).source)
            write_whole(course.built(assignment) / task.name, key)

    def mark(self, notebook, job):
        setup = self.bench.setup
        for task in notebook.work.layout.of_kind("count"):
            key = (setup.course.built(setup.assignment) / task.name).read_text()
            given = [number(cell.source) for cell in notebook.work.cells[task.name]]
            score, said = (task.points, "Right.") if given == [key] else (0, "Count again.")
            job.result.exercises.append(
                ExerciseResult(task.name, score, task.points, said, task.notebook, bool(given))
            )
"""


@pytest.mark.slow
def test_it_is_built_checked_marked_and_shown(tmp_path):
    for package, folder, code in ((KIT, "student", IN_THE_KIT), (ENGINE, "grading", IN_THE_ENGINE)):
        copy = shutil.copytree(package, tmp_path / "code" / package.name)
        (copy / folder / "kinds/count.py").write_text(code)
    course, asked = (
        empty_course(tmp_path / "course"),
        question("arms", "arms = 1729", 3, new_code_cell),
    )
    asked.metadata["tags"] = ["kind:count"]
    set_up = nbgrader_cell(new_code_cell, "setup", "from regretkit import check", tags=["setup"])
    write_master(course, [set_up, new_markdown_cell("### How many?"), asked])

    def regretlab(*command):
        return run(course, "regretlab", *command, env={"PYTHONPATH": str(tmp_path / "code")}).stdout

    assert "1 count question (3 points)" in regretlab("build", "lab")
    submit(course, "ana", answered(course), "lab")
    submit(course, "bo", answered(course, arms="arms = 12"), "lab")
    for command in ("grade", "feedback", "report"):
        regretlab(command, "lab")

    assert "3 of 3" in regretlab("explain", "lab", "ana")
    page = (course.feedback("bo", "lab") / "lab.html").read_text()
    assert all(text in page for text in ("How many?", "arms", "12", "Count again."))
    code = "from regretkit import check, status; arms = 12; check(arms); status()"
    said = run(course.release("lab"), "python", "-c", code).stdout
    assert "arms: read as 12." in said and "has no number yet." in said
