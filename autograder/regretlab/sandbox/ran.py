"""A cell of a plain nbgrader notebook, and what came of running it."""

from dataclasses import dataclass, field

from regretkit.checks.calls import Raised

SUBPROCESS, NETWORK = "a subprocess or a shell command", "the network"


@dataclass
class ToRun:
    label: str
    source: str
    is_own: bool = False  # the student wrote it
    test: str = ""  # the name of the task, if it is a test cell
    shown_in: str = ""  # the written answer whose marker sees what it prints and draws


@dataclass
class Ran:
    error: Raised | None = None
    value: str | None = None  # its last expression, as IPython writes it
    complaint: str = ""  # what the instructor's own code wrote to stderr
    needs: list[str] = field(default_factory=list)  # what it tried to use, and the server withholds
    overran: bool = False
    printed: str = ""
    pictures: list[str] = field(default_factory=list)  # PNGs, in base 64
    doubt: str = ""  # why a person should decide, if it loses marks


Run = list[tuple[ToRun, Ran]]
