"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from regretlab.errors import RegretlabError, nearest

Assignment = Annotated[str, typer.Argument(help="The assignment, such as ps1_bandits.")]
AnyAssignment = Annotated[str | None, typer.Argument(help="One assignment; all if left out.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes; one a core if left out.")]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run student code without a sandbox, and record that.")
]
Why = Annotated[str, typer.Option(help="For the log, which students don't see.")]
Timezone = Annotated[
    str | None, typer.Option(help="For times that name no zone, if it is not the course's.")
]


def require_files(*paths: Path | None) -> None:
    for path in filter(None, paths):
        if not path.exists():
            beside = {each.name: str(each) for each in path.parent.glob(f"*{path.suffix}")}
            guess = nearest(path.name, beside) or " Check its name and folder."
            raise RegretlabError(f"There is no file {str(path)!r}.{guess}")
