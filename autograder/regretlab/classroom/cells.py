"""Keep the gradebook's cells in step with a release, even after students have submitted.

nbgrader's marks are a copy of the record's, so none is lost with a cell.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from alembic.script import ScriptDirectory
from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    InvalidEntry,
    MissingEntry,
    Notebook,
    SolutionCell,
    SourceCell,
    TaskCell,
)
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import compute_checksum
from sqlalchemy import delete
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config

from regretlab.built import read_withheld
from regretlab.classroom.config import course_directory
from regretlab.course import Course

_KINDS = {"grade": GradeCell, "solution": SolutionCell, "task": TaskCell, "source": SourceCell}


class SaveCellsKeepingMarks(SaveCells):
    """nbgrader's SaveCells refuses to add or remove a cell once there are submissions."""

    def _create_notebook(self, nb: nbformat.NotebookNode) -> None:
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            assignment = self.gradebook.find_assignment(self.assignment_id)
            kernel = json.dumps(nb.metadata.get("kernelspec", {}))
            self._add_cells(
                Notebook(name=self.notebook_id, assignment=assignment, kernelspec=kernel)
            )
            return
        if notebook.submissions:
            self._drop_cells(notebook)
            self._add_cells(notebook)
        super()._create_notebook(nb)

    def _add_cells(self, notebook: Notebook) -> None:
        """In one commit. nbgrader makes one for each cell, which is most of `init`'s time."""
        self.gradebook.db.add(notebook)
        for kind, model in _KINDS.items():
            saved = {cell.name for cell in getattr(notebook, f"{kind}_cells")}
            for name, details in getattr(self, f"new_{kind}_cells").items():
                if name not in saved:
                    self.gradebook.db.add(model(name=name, notebook=notebook, **details))
        self.gradebook.db.commit()

    def _drop_cells(self, notebook: Notebook) -> None:
        db = self.gradebook.db
        for kind in _KINDS:
            for cell in list(getattr(notebook, f"{kind}_cells")):
                if cell.name not in getattr(self, f"new_{kind}_cells"):
                    for table in (Grade, Comment):
                        db.execute(delete(table).where(table.cell_id == cell.id))
                    db.delete(cell)
        db.commit()


def register_release(course: Course, config: Config, assignment: str, release: Path) -> None:
    """Record the release's notebooks and cells. A failure is raised as SQLite's own."""
    directory = course_directory(config)
    paths = release.glob("[!.]*.ipynb")
    notebooks = {path.stem: _with_hidden_tests(course, assignment, path) for path in paths}
    try:
        with Gradebook(directory.db_url, directory.course_id) as gradebook:
            saved = gradebook.update_or_create_assignment(assignment).notebooks
            known = {one.name: {c.name: c.checksum for c in one.source_cells} for one in saved}
            for name in known.keys() - notebooks.keys():
                gradebook.remove_notebook(name, assignment)
        for name, notebook in sorted(notebooks.items()):
            if known.get(name) != _checksums(notebook):
                ids = {"assignment": assignment, "notebook": name, "db_url": directory.db_url}
                SaveCellsKeepingMarks().preprocess(notebook, {"nbgrader": ids})
    except (DatabaseError, InvalidEntry) as error:  # nbgrader's name for a failure to add a row
        raise getattr(error.__context__, "orig", getattr(error, "orig", error)) from None


def _with_hidden_tests(course: Course, assignment: str, path: Path) -> nbformat.NotebookNode:
    """nbgrader keeps them in the gradebook, and would need them if the course went back to it."""
    notebook = nbformat.v4.reads(path.read_bytes())
    withheld = read_withheld(course, assignment, path.stem)
    locked = withheld.locked if withheld else {}
    for cell in notebook.cells:
        entry = cell.metadata.get("nbgrader", {})
        if entry.get("grade_id") in locked:
            cell.source = locked[entry["grade_id"]]
            entry["checksum"] = compute_checksum(cell)
    return notebook


def empty_gradebook(config: Config) -> bytes:
    """nbgrader makes a gradebook in many steps, and cannot open one that was cut short."""
    with TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/new.db")) as database:
        # nbgrader would start a process to learn its schema's version, which takes seconds.
        version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        database.execute("create table alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.execute("insert into alembic_version values (?)", [version])
        database.commit()
        Gradebook(f"sqlite:///{folder}/new.db", course_directory(config).course_id).close()
        database.execute("pragma user_version = 1")  # its edition: see record/backups.py
        return database.serialize()


def _checksums(notebook: nbformat.NotebookNode) -> dict[str, str]:
    """A checksum covers a cell's text, type and points."""
    entries = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    return {entry["grade_id"]: entry["checksum"] for entry in entries if "checksum" in entry}
