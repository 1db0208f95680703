"""The steps that regretlab adds to `nbgrader generate_assignment` and `nbgrader autograde`."""

import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.converters import Autograde

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout, notebook_layouts
from regretkit.reading.pictures import Gatherer, files_in
from regretlab import markdown
from regretlab.authoring.shipping import complete, ship
from regretlab.authoring.structure import untyped_answers
from regretlab.bridge.plain import CourseStep, Step
from regretlab.course import ENGINE, Course
from regretlab.errors import RegretlabError
from regretlab.history import remember
from regretlab.result.annotated import as_block

_SET_ALREADY = re.compile(r"^<div[ >]", re.MULTILINE)  # a student's text


class KeepAnswersPrivate(CourseStep):
    """nbgrader clears only the text of a model answer, and only if its cell has the right type."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        for problem in untyped_answers(self.course, resources["nbgrader"]["assignment"]):
            raise RegretlabError(problem)
        for cell in nb.cells:
            pictures = cell.pop("attachments", {})
            text = unquote(cell.source)
            if shown := {name: data for name, data in pictures.items() if f":{name}" in text}:
                cell.attachments = shown
        return nb, resources


class FillPointsTable(CourseStep):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        complete(nb.cells, _layout(nb, resources), self.course)
        return nb, resources


class ShipKit(CourseStep):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        assignment, current = resources["nbgrader"]["assignment"], _layout(nb, resources)
        directory = self.converter.coursedir
        folder = Path(directory.format_path(directory.release_directory, ".", assignment))
        earlier = [layout for layout in notebook_layouts(folder) if layout.name != current.name]
        ship(self.course, assignment, folder, [*earlier, current])
        remember(self.course, assignment, [current])
        return nb, resources


class GradeInSandbox(CourseStep):
    """`converters.GradeAsRegretlab` grades all but plain assignments, so only those come here."""

    stock = tuple(Autograde.sanitize_preprocessors.default())

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        raise RegretlabError(
            "This needs the sandbox. Unset Autograde.exporter_class in the config."
        )


class EscapeNames(Preprocessor):
    """Prepares the formgrader's marking page, which would take these names as HTML."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        if "submission_id" in resources:
            _set_maths(nb, Path(resources["metadata"]["path"]).resolve())
        for key in ("student", "first_name", "last_name", "notebook_path"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources


def _set_maths(notebook: NotebookNode, folder: Path) -> None:
    """As MathML, which needs no network. `folder` is the notebook's, in autograded/."""
    course, assignment = Course(folder.parents[2]), folder.name
    for cell in [] if assignment in course.plain_assignments() else notebook.cells:
        if cell.cell_type == "markdown" and not _SET_ALREADY.search(cell.source):
            gatherer = Gatherer(files_in(course.release(assignment)))
            text = gatherer.answer([Cell(0, "markdown", cell.source, stored=cell)])
            cell.source = as_block(markdown.render(text.text, text.pictures))
    style = " ".join((ENGINE / "pages" / "templates" / "prose.css").read_text("utf-8").split())
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(f"<div><style>{style}</style></div>"))


def _layout(nb: NotebookNode, resources: Any) -> Layout:
    return Layout.of(resources["nbgrader"]["notebook"], nbformat.v4.writes(nb).encode())
