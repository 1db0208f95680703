"""What a student is about to hand in, read by the code with which the server will read it."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from regretkit.intake.archives import with_zips_opened
from regretkit.intake.companions import companions, picture_reader
from regretkit.intake.folder import Allowance, Refused, read_folder
from regretkit.intake.manifest import read_manifest
from regretkit.intake.notebooks import find_notebooks
from regretkit.intake.renamed import with_names_restored
from regretkit.reading.cells import read_cells
from regretkit.reading.copies import Found, Unreadable
from regretkit.reading.layout import handout_layouts, handout_libraries
from regretkit.reading.loose_files import Work
from regretkit.reading.matching import match_cells
from regretkit.reading.pictures import Reader, files_in
from regretkit.student.exchange import submit_problems


@dataclass
class WorkToCheck:
    """For a notebook that is not named here, the server's choice is checked."""

    home: str  # the folder of the student's files
    notebooks: dict[str, str] = field(default_factory=dict)  # file names, by released name
    unsaved: str = ""  # the text of the one notebook, if it is on no disk
    only: str = ""  # the released name of the one to check, if not all


class Parcel:
    """The whole of a released folder. Anywhere else, the notebook and the files that it uses."""

    def __init__(self, folder: Path, work: WorkToCheck) -> None:
        self.home, self.layouts = Path(work.home).resolve(), handout_layouts(folder)
        self.is_alone = self.home != folder or bool(work.unsaved)
        self.graded: dict[str, Found] = {}
        self.refusal = ""
        self.notes: list[str] = []
        self.problems: list[str] = []  # each completes "Not ready:"
        self.needed: list[str] = []  # the student's own files that the answers use
        self._manifest, self._libraries = read_manifest(folder), handout_libraries(folder) or []
        self._allowance = Allowance(self._manifest.sizes, self.notes)
        self._files: dict[str, bytes] = {}
        self._unopened: list[str] = []
        in_front = {
            name: work.unsaved.encode() or (self.home / name).read_bytes()
            for name in work.notebooks.values()
        }
        try:
            self._read(in_front)
        except (Refused, Unreadable, OSError) as problem:
            self._refuse(problem)
        for layout in self.layouts:
            if name := work.notebooks.get(layout.name):
                matched = match_cells(layout, read_cells(in_front[name]))
                self._prefer(layout.name, Found(PurePosixPath(name), matched))

    def _read(self, in_front: dict[str, bytes]) -> None:
        sizes = self._manifest.sizes
        if self.is_alone:
            for name, content in in_front.items():
                self._add(name, content)
        else:  # `nbgrader submit` and zip programs follow links
            self._files = read_folder(self.home, self._allowance, self.notes, follow_links=True)
            self.problems += submit_problems(self.home)
        files = with_zips_opened(self._files, sizes, self.notes)
        self._unopened = list(self.notes)
        self._files = with_names_restored(files, self.notes)
        self.graded = find_notebooks(self._files, self.layouts, sizes, self.notes)

    def _add(self, name: str, content: bytes) -> None:
        if self._allowance.admits(name, len(content), lambda most: content[:most]):
            self._files[name] = content

    def _refuse(self, problem: Exception) -> None:
        self.refusal = str(problem)
        what = "this notebook" if self.is_alone else "this folder"
        self.problems.append(f"the server would not grade {what}. {problem}")

    def _prefer(self, name: str, in_front: Found) -> None:
        """The student is told about the notebook that they are in, whichever the server takes."""
        chosen = self.graded.get(name)
        if chosen and chosen.path == in_front.path:
            return
        if chosen and chosen.work != in_front.work:
            self.problems.append(
                f"if you submit the whole folder, the server will grade {chosen.path}. To have "
                f"{in_front.path} graded, move the other copies out."
            )
        self.graded[name] = in_front

    def folder_of(self, notebook: Found) -> Path:
        """Where its code runs. One that is in a zip has no folder of its own."""
        folder = self.home / notebook.path.parent
        return folder if folder.is_dir() else self.home

    def reader(self, notebook: Found) -> Reader:
        """For the pictures and PDFs of its written answers."""
        on_disk = files_in(self.folder_of(notebook))

        def read(name: str) -> bytes | None:
            self._take_along(name, on_disk)
            handed_in = on_disk if self.refusal else picture_reader(self._files, notebook.path)
            if content := handed_in(name):
                self._need(name)
            return content

        return read

    def require(self, notebook: Found, opened: list[str]) -> None:
        """Its answers opened these files beside it. Will the server's run find the same?"""
        for name in opened:
            self._take_along(name, files_in(self.folder_of(notebook)))
        if self.refusal:
            return
        released, sizes = self._released(notebook), self._manifest.sizes
        is_library = self._libraries.__contains__
        beside = companions(self._files, notebook.path, released, sizes, self.notes, is_library)
        for name in (name for name in opened if name not in self._manifest.provided):
            if name in beside:
                self._need(name)
            else:
                self.problems.append(f"your answers use {name}, which the server won't give them.")
        for name, content in released.items():
            if self._manifest.is_edited(name, content) and (name.endswith(".py") or name in opened):
                self.problems.append(
                    f"you have changed {name}, but the server grades with the released one. Move "
                    "your changes into the notebook, and put the released file back."
                )

    def _released(self, notebook: Found) -> dict[str, bytes]:
        """The student's copies of the released files."""
        paths = {name: str(notebook.path.parent / name) for name in self._manifest.provided}
        return {name: self._files[path] for name, path in paths.items() if path in self._files}

    def _take_along(self, name: str, on_disk: Reader) -> None:
        if self.is_alone and not self.refusal and name not in self._files:
            try:
                if (content := on_disk(name)) is not None:
                    self._add(name, content)
            except Refused as problem:
                self._refuse(problem)

    def _need(self, name: str) -> None:
        if name not in (*self.needed, *self._manifest.provided):
            self.needed.append(name)

    def as_work(self, wrong: list[str], unanswered: list[str]) -> Work:
        """For the search for loose work. An edited module is named as that, and not searched."""
        provided = {
            name: content
            for name, content in self._files.items()
            if name in self._manifest.provided
            if name.endswith(".py") or not self._manifest.is_edited(name, content)
        }
        files, unopened = self._files, self._unopened
        return Work(self.layouts, self.graded, files, provided, (), unopened, wrong, unanswered)
