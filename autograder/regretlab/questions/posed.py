"""A question as it was released, with its key. These lie in autograder/built/ASSIGNMENT/."""

import json
from typing import Any

import msgspec

from regretlab import stored
from regretlab.course import Course
from regretlab.questions.draft import Entry

_SUFFIX = ".questions.json"


class Posed(msgspec.Struct, kw_only=True, omit_defaults=True):
    name: str
    kind: str
    source: str  # the master's cell
    drawn: dict[str, str] = {}
    # What students get.
    asked: str = ""
    stub: str = '""'  # the variable's value
    form: dict[str, Any] = {}
    # What they do not.
    entries: list[Entry] = []
    key: dict[str, Any] = {}
    right: list[str] = []  # answers as a student would type them, the model answer first
    why: str = ""

    @property
    def released_form(self) -> str:
        return json.dumps(self.form, ensure_ascii=False)

    @property
    def model(self) -> str:
        """The model answer, in Markdown."""
        options = self.form.get("options", {})
        chosen = [f"- **{c}.** {options[c]}" for c in self.right[0].split(", ") if c in options]
        return "\n".join(chosen) or f"```\n{self.right[0]}\n```"

    def cell(self, answer: str | None = None) -> str:
        """With that answer in it, or else as it is released."""
        if answer is None:
            value = self.stub
        elif self.stub == "...":
            value = answer
        else:
            value = (
                f'"""\n{answer}\n"""' if "\n" in answer else json.dumps(answer, ensure_ascii=False)
            )
        return f"{self.name} = {value}\n\ncheck({self.name})"


class _File(msgspec.Struct):
    questions: list[Posed]


def read_questions(course: Course, assignment: str) -> dict[str, Posed]:
    """By name, those of all its notebooks."""
    return {each.name: each for own in by_notebook(course, assignment).values() for each in own}


def by_notebook(course: Course, assignment: str) -> dict[str, list[Posed]]:
    paths = sorted(course.built(assignment).glob(f"[!.]*{_SUFFIX}"))
    files = {path.name.removesuffix(_SUFFIX): stored.read(path, _File) for path in paths}
    return {notebook: file.questions for notebook, file in files.items() if file}


def keep_questions(course: Course, assignment: str, notebook: str, posed: list[Posed]) -> None:
    path = course.built(assignment) / f"{notebook}{_SUFFIX}"
    if posed:
        stored.write(path, _File(posed))
    else:
        path.unlink(missing_ok=True)
