"""The failures that a command reports in one line."""

import difflib
from collections.abc import Iterable, Mapping


class RegretlabError(Exception):
    """The message names the cause and the remedy."""


class UpgradeNeeded(RegretlabError):
    """Something uses modules that only the kit of 0.1.0 had. It never becomes a result."""


class GraderError(RegretlabError):
    """A fault in a suite or in the engine. It never becomes a student's zero."""


class ConfinementError(RegretlabError):
    """The sandbox could not be proved on this machine."""


def nearest(name: str, choices: Iterable[str] | Mapping[str, str]) -> str:
    """A sentence to follow "There is no ...", or nothing. A mapping gives what to suggest."""
    meant = {
        each.casefold(): choices[each] if isinstance(choices, Mapping) else each for each in choices
    }
    close = difflib.get_close_matches(name.casefold(), meant, n=1, cutoff=0.5)
    return f" Did you mean {meant[close[0]]!r}?" if close else ""
