"""The copies that make a release whole: the kit, and the subject code that it uses.

Our repository and wheel hold releases without them. A course that `init` makes keeps its own.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from regretkit.intake.manifest import manifest_for
from regretkit.reading.layout import CASES_FILE, HANDOUT_FILE
from regretlab.course import KIT, Course
from regretlab.files import tree, write_folder
from regretlab.imports import imported_names, module_files, needed_files


def complete_releases(course: Course) -> None:
    """Add the copies wherever they are missing.

    In the kit's own checkout they are also kept up to date, since git does not do that.
    """
    is_checkout = KIT.parent == course.subject.parent
    for cases in course.root.glob(f"release/[!.]*/{CASES_FILE}"):
        release = cases.parent
        if is_checkout or not (release / KIT.name / "__init__.py").exists():
            try:
                renew_copies(course, release)
            except (ValueError, KeyError):  # not fatal, or `build` could not mend it
                advice = f"Run `regretlab build {release.name}` before handing it out."
                print(f"release/{release.name} is damaged. {advice}", file=sys.stderr)


def renew_copies(course: Course, release: Path, also: Iterable[str] = ()) -> None:
    """Give a release today's copies, in one step. `also` names more modules of `subject`."""
    files = tree(release)
    own = {name: text for name, text in files.items() if not name.startswith(f"{KIT.name}/")}
    whole = own | copies_for(course, own, also)
    whole |= manifest_for(whole, course.limits)
    if whole != files:
        with course.locked():
            write_folder(release, whole)


def copies_for(course: Course, release: dict[str, bytes], also: Iterable[str]) -> dict[str, bytes]:
    """The kit, and as much subject code as the notebooks, their modules and the cases use."""
    subject, roots = course.subject, [course.subject.parent]
    slots = [slot for layout in json.loads(release[HANDOUT_FILE]) for slot in layout["slots"]]
    code = [slot["source"] for slot in slots if slot["kind"] == "code"]
    modules = [content for name, content in release.items() if name.endswith(".py")]
    code += [module.decode("utf-8-sig", "replace") for module in modules]
    names = [*also, *(name for text in code for name in imported_names(text))]
    names += re.findall(rf"\b{subject.name}(?:\.\w+)+", release[CASES_FILE].decode())
    names = [name for name in names if name.partition(".")[0] == subject.name]
    entries = [path for name in names for path in module_files(name, roots)]
    needed, _ = needed_files(entries, roots, skip=[KIT.name])
    return kit_files() | {
        path.relative_to(subject.parent).as_posix(): path.read_bytes()
        for path in needed
        if path.is_relative_to(subject)
    }


def kit_files() -> dict[str, bytes]:
    return {f"{KIT.name}/{name}": content for name, content in tree(KIT).items()}
