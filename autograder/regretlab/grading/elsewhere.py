"""Make a submission's loose work into pieces for a marker, with what any other code would earn."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import replace

import msgspec

from regretkit.reading.cells import Cell
from regretkit.reading.layout import Layout
from regretkit.reading.loose import Loose
from regretkit.reading.loose_files import Work, loose_work
from regretkit.reading.matching import Matched, definitions
from regretkit.reading.pictures import Answer
from regretkit.reading.program import Program, program
from regretkit.reading.prose import outputs_of
from regretkit.reading.statements import WORD
from regretlab.errors import GraderError
from regretlab.files import digest
from regretlab.grading.bench import Notebook
from regretlab.intake.documents import text_of_document
from regretlab.intake.pictures import Pictures
from regretlab.plurals import counted
from regretlab.result.answers import fingerprint
from regretlab.result.loose import Piece
from regretlab.result.record import ExerciseResult

_MOST_PIECES = 100  # cells and files in one submission
_MOST_TRIALS = 4  # of other code, each of which costs a run of the suite
_LONGEST = 50_000  # characters of a text that are shown
_LONGEST_OUTPUT = 2000

# Marks a notebook's exercises with this code and these files. None if scores are not wanted.
Trial = Callable[[Layout, Program, dict[str, bytes]], list[ExerciseResult]] | None


def gather(
    work: Work, notebooks: dict[str, Notebook], pictures: Pictures, trial: Trial
) -> list[Piece]:
    work.wrong = [name for notebook in notebooks.values() for name in notebook.wrong]
    work.unanswered = [name for notebook in notebooks.values() for name in notebook.unanswered]
    pieces = _Pieces(work.files, pictures, trial)
    for notebook in notebooks.values():
        pieces.add_edited_files(notebook)

    def text_in(content: bytes) -> str:
        return text_of_document(content) or "\n".join(pictures.texts(content))

    for layout, loose in loose_work(work, text_in):
        pieces.add(notebooks[layout.name], loose)
    return pieces.all()


class _Pieces:
    def __init__(self, files: dict[str, bytes], pictures: Pictures, trial: Trial) -> None:
        self._files, self._pictures, self._trial = files, pictures, trial
        self._found: dict[str, Piece] = {}
        self._scores: dict[object, dict[str, float]] = {}
        self._added, self._too_many = 0, list[Piece]()

    def all(self) -> list[Piece]:
        found = list(self._found.values())
        if rest := self._too_many:
            label = f"{counted(len(rest), 'more place')}, from {rest[0].label} on"
            shown = Answer("There are too many to show. Open the student's own files.")
            tasks = sorted({task for each in rest for task in each.tasks})
            found.append(Piece(_id(*(each.label for each in rest)), label, shown, tasks))
        return found

    def add(self, notebook: Notebook, loose: Loose) -> None:
        self._added += 1
        # What calls an exercise fails with it, and may pass with what is found here.
        loose.tasks |= notebook.using(loose.tasks.intersection(notebook.wrong))
        if self._added > _MOST_PIECES:
            keys = _keys(notebook, loose.tasks)
            self._too_many.append(Piece("", loose.label, Answer(), keys))
        elif loose.code:
            added = [Matched(cell, None, definitions(cell.source)) for cell in loose.code]
            code = program(notebook.work.layout, [*notebook.work.matched, *added])
            scores = self._tried((id(notebook), loose.file), notebook, code, notebook.beside)
            self._add_code(notebook, self._of_cells(notebook, loose), loose.tasks, scores)
        else:
            pieces = [self._of_cells(notebook, loose)] if loose.cells else self._of_file(loose)
            for piece in pieces:
                piece.named = _keys(notebook, loose.named)
                self._keep(piece, _keys(notebook, loose.tasks))

    def add_edited_files(self, notebook: Notebook) -> None:
        """The released ones count, as the instructor may have mended them since."""
        users = {
            name: users for name in notebook.edited if (users := _exercises_using(notebook, name))
        }
        if not users:
            return
        code = program(notebook.work.layout, notebook.work.matched)
        code.set_up.insert(0, _unloading(notebook.edited))
        scores = self._tried((id(notebook), ""), notebook, code, notebook.beside | notebook.edited)
        changes = (_changes(notebook.beside[name], notebook.edited[name]) for name in users)
        shown = Answer(_fenced("\n".join(changes), "diff"))
        label = f"the changes to {', '.join(users)}"
        piece = Piece(_id(*(notebook.edited[name] for name in users)), label, shown)
        self._add_code(notebook, piece, set().union(*users.values()), scores)

    def _add_code(
        self, notebook: Notebook, piece: Piece, exercises: set[str], scores: dict[str, float]
    ) -> None:
        """Other code matters where it earns more, or where none was graded."""
        for mark in (each for each in notebook.marks if each.name in exercises):
            score = scores.get(mark.name)
            if score is None or score > (mark.score or 0) or mark.name in notebook.unanswered:
                own = msgspec.structs.replace(
                    piece, id=_id(piece.id, mark.name, str(score)), score=score
                )
                self._keep(own, _keys(notebook, {mark.name}))

    def _tried(
        self, key: object, notebook: Notebook, code: Program, files: dict[str, bytes]
    ) -> dict[str, float]:
        """Empty if it could not be tried."""
        if self._trial and key not in self._scores and len(self._scores) < _MOST_TRIALS:
            try:
                marks = self._trial(notebook.work.layout, code, files)
            except GraderError:  # the same set-up and suite have just run, so their files broke it
                marks = []
            self._scores[key] = {each.name: each.score or 0.0 for each in marks}
        return self._scores.get(key, {})

    def _of_cells(self, notebook: Notebook, loose: Loose) -> Piece:
        is_cut = any(len(cell.source) > _LONGEST for cell in loose.cells) and bool(loose.file)
        cells = [replace(c, source=c.source[:_LONGEST]) if is_cut else c for c in loose.cells]
        shown = notebook.work.shown([part for cell in cells for part in _with_outputs(cell)])
        whole = self._files[loose.file] if is_cut else fingerprint(shown)
        return Piece(_id(whole), loose.label, shown, file=loose.file)

    def _of_file(self, loose: Loose) -> Iterator[Piece]:
        if not (content := self._files.get(loose.file)):
            yield Piece(_id(loose.label), loose.label, Answer("It could not be opened."))
            return
        pages, whole = self._pictures.pages(content), _id(content)
        for number, page in enumerate(pages.shown, start=1):
            label = f"{loose.label}, page {number}" if len(pages.shown) > 1 else loose.label
            shown = Answer(f"![Page {number}](picture-1)", {"picture-1": page.uri})
            yield Piece(_id(page.uri), label, shown)  # so it outlasts a change to other pages
        if text := text_of_document(content):
            intro = "Its text is below. Open the file for its formulas and pictures."
            shown = Answer(f"{intro}\n\n{_fenced(text[:_LONGEST])}")
            yield Piece(whole, loose.label, shown, file=loose.file)
        elif sentence := pages.left_out("It"):
            yield Piece(whole, loose.label, Answer(sentence), file=loose.file)

    def _keep(self, piece: Piece, keys: list[str]) -> None:
        kept = self._found.setdefault(piece.id, piece)
        kept.tasks, kept.named = sorted({*kept.tasks, *keys}), sorted({*kept.named, *piece.named})


def _keys(notebook: Notebook, tasks: set[str]) -> list[str]:
    return [f"{notebook.work.layout.name}/{name}" for name in sorted(tasks)]


def _id(*parts: str | bytes) -> str:
    return digest(("", p if isinstance(p, bytes) else p.encode(errors="replace")) for p in parts)[
        :16
    ]


def _with_outputs(cell: Cell) -> list[Cell]:
    """Saved text proves nothing about the code, but it may be what the student has to say."""
    if not (output := "\n".join(outputs_of(cell))[:_LONGEST_OUTPUT].strip()):
        return [cell]
    is_typeset = bool(outputs_of(cell, ("text/markdown", "text/latex")))
    text = f"Its saved output:\n\n{output if is_typeset else _fenced(output)}"
    return [cell, Cell(cell.number, "markdown", text)]


def _fenced(text: str, language: str = "") -> str:
    return f"````{language}\n{text}\n````"


def _exercises_using(notebook: Notebook, name: str) -> set[str]:
    """Those that are wrong, and whose code names the file or something that it defines."""
    path, text = name.rpartition(".")[0] or name, notebook.edited[name].decode(errors="replace")
    names = {*WORD.findall(path)[-1:], *(definitions(text) if name.endswith(".py") else ())}
    return notebook.using(names)


def _unloading(files: dict[str, bytes]) -> str:
    """Code that forgets those packages, which the sandbox has loaded for the whole class."""
    packages = sorted({name.partition("/")[0].removesuffix(".py") for name in files})
    return (
        "for _ in list(__import__('sys').modules):\n"
        f"    if _.partition('.')[0] in {packages!r}: del __import__('sys').modules[_]"
    )


def _changes(released: bytes, own: bytes) -> str:
    before, after = (
        each[:_LONGEST].decode(errors="replace").splitlines() for each in (released, own)
    )
    return "\n".join(difflib.unified_diff(before, after, "released", "theirs", lineterm=""))
