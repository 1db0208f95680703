"""Work from a handout of 0.1.0 knows `subject.sim` and `subject.plots` as parts of the kit."""

import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import regretkit


def offer_first_names(folder: Path) -> None:
    """Let those imports find the release's modules in `folder`. Nothing runs until one does."""
    for part in ("sim", "plots"):
        package = ModuleType(f"regretkit.{part}")
        package.__path__ = [str(folder / "subject" / part)]
        vars(package)["__getattr__"] = partial(_from_the_set_up, part)
        sys.modules[package.__name__] = vars(regretkit)[part] = package


def _from_the_set_up(part: str, name: str) -> Any:
    """Today's set-up cell runs in place of the student's, and imports by today's names."""
    return getattr(sys.modules.get(f"subject.{part}"), name)
