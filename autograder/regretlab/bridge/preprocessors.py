"""The steps that regretlab adds to `nbgrader generate_assignment` and `nbgrader autograde`."""

import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import NbGraderPreprocessor

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.pictures import Gatherer, files_in
from regretlab import markdown
from regretlab.authoring.posing import pose_questions, with_questions_asked
from regretlab.authoring.shipping import complete
from regretlab.authoring.structure import untyped_answers
from regretlab.course import ENGINE, Course
from regretlab.errors import RegretlabError
from regretlab.grading.kinds import kinds_for
from regretlab.questions.posed import by_notebook
from regretlab.result.annotated import as_block

_SET_ALREADY = re.compile(r"^<div[ >]", re.MULTILINE)  # a student's text


Step = tuple[NotebookNode, Any]


class UpdateMetadata(NbGraderPreprocessor):
    """A master with an old schema stays as it is. Only its release gets today's."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        return MetadataValidator().upgrade_notebook_metadata(nb), resources


class KeepBack(NbGraderPreprocessor):
    """Its parent is `converters.KeepLastRelease`, which has the course that is being drafted."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        course, assignment = self.parent.draft, resources["nbgrader"]["assignment"]
        for problem in untyped_answers(course, assignment):
            raise RegretlabError(problem)
        master = Layout.of(resources["nbgrader"]["notebook"], nbformat.v4.writes(nb).encode())
        for kind in kinds_for(master).values():
            kind.keep_back(course, assignment, master, nb.cells, self.config)
        pose_questions(course, assignment, master)
        self.parent.has_drafted = True
        return nb, resources


class Complete(NbGraderPreprocessor):
    """Adds what a release has and its master lacks, once nbgrader has cleared the answers."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        course, names = self.parent.draft, resources["nbgrader"]
        posed = by_notebook(course, names["assignment"]).get(names["notebook"], [])
        cells = with_questions_asked(nb.cells, {each.name: each for each in posed})
        nb.cells = nbformat.from_dict(cells)
        complete(nb.cells, Layout.of(names["notebook"], nbformat.v4.writes(nb).encode()), course)
        return nb, resources


class KeepAnswersPrivate(NbGraderPreprocessor):
    """nbgrader clears only the text of a model answer, and not its pictures."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Step:
        for cell in nb.cells:
            pictures = cell.pop("attachments", {})
            text = unquote(cell.source)
            if shown := {name: data for name, data in pictures.items() if f":{name}" in text}:
                cell.attachments = shown
        return nb, resources


class GradeInSandbox(NbGraderPreprocessor):
    """`converters.GradeAsRegretlab` grades everything, so nothing should come here."""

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
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not _SET_ALREADY.search(cell.source):
            gatherer = Gatherer(files_in(course.release(assignment)))
            text = gatherer.answer([Cell(0, "markdown", cell.source, stored=cell)])
            cell.source = as_block(markdown.render(text.text, text.pictures))
    style = " ".join((ENGINE / "pages" / "templates" / "prose.css").read_text("utf-8").split())
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(f"<div><style>{style}</style></div>"))
