"""A number with its noun, and the first of many names, for messages and pages."""

from collections.abc import Collection

_NAMES_SHOWN = 10


def counted(count: float, noun: str) -> str:
    return f"{count:.10g} {noun}{'' if count == 1 else 's'}"


def some(students: Collection[str]) -> str:
    more = len(students) - _NAMES_SHOWN
    return "; ".join(sorted(students)[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
