"""The first step of an upgrade: from `regretkit.sim` and `regretkit.plots` to `subject`."""

from regretkit.reading.layout import notebook_layouts
from regretlab.authoring.origin import Fingerprint, fingerprint, read_origin, record_origin
from regretlab.course import Course
from regretlab.files import write_whole
from regretlab.first_kit import MODULES, handed_out, moved_files
from regretlab.history import remember
from regretlab.releases import renew_copies


def move_to_subject(course: Course, ours: dict[str, bytes]) -> list[str]:
    """Returns the instructor's files that it rewrote. Safe to repeat after a kill.

    Only imports change, so it also serves an assignment that is then held back.
    """
    released = [name for name in course.assignments() if course.release(name).is_dir()]
    moved = moved_files(course)
    if not (moved or any(handed_out(course, name) for name in released)):
        return []
    for name in released:
        remember(course, name, notebook_layouts(course.release(name)))
    _add_modules(course, ours)
    origin = read_origin(course)
    for name in moved.keys() & origin.files.keys():
        before = fingerprint(name, (course.root / name).read_bytes())
        origin.files[name] = _unedited(origin.files[name], before, fingerprint(name, moved[name]))
    record_origin(course, origin)
    for name, content in moved.items():
        write_whole(course.root / name, content)
    for name in released:
        if modules := handed_out(course, name):
            renew_copies(course, course.release(name), modules)
    return sorted(name for name in moved if not name.startswith("release/"))


def _add_modules(course: Course, ours: dict[str, bytes]) -> None:
    packages = ["subject", "subject.sim", "subject.plots"]
    for module in [*(f"{package}.__init__" for package in packages), *MODULES]:
        name = f"autograder/{module.replace('.', '/')}.py"
        if name in ours and not (course.root / name).exists():
            write_whole(course.root / name, ours[name])


def _unedited(base: Fingerprint, before: Fingerprint, after: Fingerprint) -> Fingerprint:
    """The record of a file or of its cells, so that our rewriting is not taken for an edit."""
    if isinstance(base, dict) and isinstance(before, dict) and isinstance(after, dict):
        texts = {before[id_][0]: after[id_][0] for id_ in before}
        return {id_: (texts.get(text, text), role) for id_, (text, role) in base.items()}
    return after if base == before else base
