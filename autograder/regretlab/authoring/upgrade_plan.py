"""What an upgrade changes in a course: its files, and which assignments are built again."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from regretlab.authoring.merging import merge
from regretlab.authoring.origin import Origin, authored, origin_of, without_assignments
from regretlab.course import KIT, Course
from regretlab.dependencies import dependencies
from regretlab.files import BESIDE, course_files, tree


class Plan:
    """`changes` gives each file's new content, or None to delete it."""

    def __init__(
        self, course: Course, base: Origin, ours: dict[str, bytes], unfinished: list[str]
    ) -> None:
        if not _assignments(base.files):  # it was made with `init --empty`
            ours = without_assignments(ours)
        self._course, self._base, self._ours = course, base, ours
        self._theirs = theirs = authored(course_files(course.root))
        merged = {
            name: merge(name, base.files.get(name), theirs.get(name), ours.get(name))
            for name in sorted({*base.files, *ours})
        }
        self.changes = {n: m.content for n, m in merged.items() if m.content != theirs.get(n)}
        self._conflicts = {name: one.conflict for name, one in merged.items() if one.conflict}
        self._held: dict[str, str] = {}
        self._frozen: set[str] = set()
        self._new = _assignments(ours) - _assignments(base.files)
        # Found now, since the changes are then tried in this very course.
        self._needs = {name: self._files_of(name) for name in {*course.assignments(), *self._new}}
        self.rebuilt = sorted(
            {*unfinished, *self._new, *filter(self._is_old, course.assignments())}
        )
        for name in sorted(self._new - set(unfinished)):
            masters = [file for file in theirs if file.startswith(f"source/{name}/")]
            if any(theirs[file] != ours.get(file) for file in masters):
                self.hold_back(name, "You have an assignment of your own with that name.")
                self._conflicts = {f: c for f, c in self._conflicts.items() if not _is_of(f, name)}

    def hold_back(self, assignment: str, reason: str) -> dict[str, bytes | None]:
        """Leave it as it is, with all that it needs. Returns the files to put back."""
        self._held[assignment] = reason
        self.rebuilt.remove(assignment)
        self._frozen |= self._needs[assignment]
        undone = {name: self._theirs.get(name) for name in self._frozen & self.changes.keys()}
        self.changes = {name: new for name, new in self.changes.items() if name not in undone}
        return undone

    @property
    def beside(self) -> dict[str, bytes | None]:
        return {f"{name}{BESIDE}": self._ours[name] for name in self._conflicts}

    @property
    def origin(self) -> Origin:
        """What is held back keeps its old record, so that the next upgrade tries it again."""
        origin = origin_of({n: c for n, c in self._ours.items() if n not in self._frozen})
        origin.files |= {n: old for n, old in self._base.files.items() if n in self._frozen}
        return origin

    def described(self) -> Iterator[str]:
        for name, content in self.changes.items():
            if not any(_is_of(name, assignment) for assignment in self._new):
                verb = "Remove" if content is None else "Update" if name in self._theirs else "Add"
                yield f"{verb} {name}"
        for name in self.rebuilt:
            yield f"Add the assignment {name}" if name in self._new else f"Release {name} again"
        for name, where in self._conflicts.items():
            yield f"Conflict in {name}: both changed {where}. Yours stays; ours is {name}{BESIDE}"
        for name, reason in self._held.items():
            yield f"Held back {name}: {reason}"
        if not (self.changes or self.rebuilt or self._conflicts or self._held):
            yield "Its files are up to date."

    def _is_old(self, assignment: str) -> bool:
        """A draft stays unreleased, and the instructor's own assignments keep their kit."""
        release = self._course.release(assignment)
        kit = {
            name: text for name, text in tree(release / KIT.name).items() if name.endswith(".py")
        }
        has_old_kit = not kit.items() <= tree(KIT).items()
        return release.is_dir() and bool(
            self._needs[assignment] & self.changes.keys()
            or (has_old_kit and assignment in _assignments(self._ours))
        )

    def _files_of(self, assignment: str) -> set[str]:
        named = {name for name in [*self._ours, *self._base.files] if _is_of(name, assignment)}
        return named | dependencies(self._course, assignment).files.keys()


def _assignments(files: Iterable[str]) -> set[str]:
    paths = map(PurePosixPath, files)
    return {path.parent.name for path in paths if path.match("source/*/*.ipynb")}


def _is_of(file: str, assignment: str) -> bool:
    path = PurePosixPath(file)
    return assignment in (*path.parts, path.stem)
