"""The parts of a master's cell that nbgrader's delimiters mark."""

import re

HIDDEN_TESTS, MARK_SCHEME, KEY = "HIDDEN TESTS", "MARK SCHEME", "KEY"
_SOLUTION_DELIMITER = re.compile(r"^.*(?:BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def regions(name: str) -> re.Pattern[str]:
    """Each match is a whole region. Its group `text` leaves out the two delimiting lines."""
    return re.compile(rf"^.*BEGIN {name}.*\n(?P<text>(?s:.*?))^.*END {name}.*\n?", re.MULTILINE)


def inside(name: str, source: str) -> str:
    return "\n".join(found["text"] for found in regions(name).finditer(source))


def without(name: str, source: str) -> str:
    return regions(name).sub("", source).rstrip("\n") if name in source else source


def model_answer(source: str) -> str:
    """An answer's cell, as students may see it once the answers are out."""
    return _SOLUTION_DELIMITER.sub("", without(MARK_SCHEME, without(HIDDEN_TESTS, source)))
