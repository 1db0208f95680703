"""Fingerprint all that an answer can use, so that a pass stands until some of that changes."""

from regretkit.reading.program import Program, Selection
from regretlab.files import digest


class Reach:
    """For one notebook, with the `files` beside it and the first tries of its answers."""

    def __init__(self, program: Program, files: dict[str, bytes], tries: list[Selection]) -> None:
        self._program, self._files = program, digest(files.items())
        run = (program.steps[at].statement for at in program.union(tries))
        self._is_tangled = any(statement.roundabout for statement in run)

    def of(self, selection: Selection) -> str:
        """Empty if the answer could share state with another, so that its code does not tell."""
        name, answer = selection.name, self._program.answer(selection.name)
        own = [self._program.steps[at].statement for at in sorted(selection.steps)]
        if self._is_tangled or selection.whole or selection.later:
            return ""
        if not (answer and name in answer.defines and all(each.plain for each in own)):
            return ""
        code = ((f"{n:08}", each.code.encode()) for n, each in enumerate(own))
        return digest([*code, ("files", self._files.encode())])[:24]
