"""A question as a quiz asks it. The answer is one number or one option, so it is quick to mark."""

import re
from fractions import Fraction
from math import isclose
from random import Random
from string import ascii_uppercase
from typing import NamedTuple, Self

import msgspec

OPTIONS = 4  # where they are made, and not written
_DIGITS, _DENOMINATOR = 3, 20  # of a number that can be worked by hand
_BRIEF = 30  # characters
_SLACK = 1e-6  # code may add a tiny number to a divisor


class Edit(NamedTuple):
    """One word of a text, replaced."""

    line: int  # from 1
    start: int
    end: int
    word: str

    def applied_to(self, text: str) -> str:
        lines = text.split("\n")
        old = lines[self.line - 1]
        lines[self.line - 1] = old[: self.start] + self.word + old[self.end :]
        return "\n".join(lines)


class Quizzed(msgspec.Struct, kw_only=True, omit_defaults=True):
    text: str = ""  # Markdown
    options: list[str] = []  # Markdown
    right: float = 0  # the number, or the place of the right option
    tolerance: float = 0  # a share of the number
    # A question on code has these too. They are plain text, and may be a student's.
    code: str = ""
    given: str = ""  # the lines that make its input
    edits: list[Edit] = []  # of the code, in place of options
    is_own: bool = False

    @classmethod
    def one_of(cls, text: str, right: str, wrong: list[str], rng: Random) -> Self:
        options = rng.sample([right, *wrong], 1 + len(wrong))
        return cls(text=text, options=options, right=options.index(right))

    @property
    def letters(self) -> str:
        """Empty if it asks for a number."""
        return ascii_uppercase[: len(self.options or self.edits)]

    @property
    def has_brief_options(self) -> bool:
        """Whether they can share a line."""
        return not self.edits and all(
            len(each) < _BRIEF or each.count("$") == 2 == (each[0] + each[-1]).count("$")
            for each in self.options
        )

    @property
    def key(self) -> str:
        """For a marker. No spreadsheet takes it for a number or a date."""
        if self.letters:
            return self.letters[int(self.right)]
        fraction, value = _as_fraction(self.right), f"{self.right:.{6 if self.tolerance else 12}g}"
        if fraction and fraction.denominator not in (1, 2, 10):
            value = f"{self.right:.4g} = {fraction}"
        low, high = sorted(self.right * (1 + side * self.tolerance) for side in (-1, 1))
        accepted = f"{low:.4g} to {high:.4g}" if low < high else "exactly"
        return re.sub(r"(?<!e)-", "−", f"{value} ({accepted})")  # - would start a formula


def neat(value: float) -> float | None:
    """The number, if it is one that working by hand gives: a few digits, or a simple fraction."""
    if abs(value) < _SLACK:
        return 0.0
    if not abs(value) < 1e15:  # nor is NaN
        return None
    near = (float(f"{value:.{_DIGITS}g}"), float(_as_fraction(value) or 0) * (abs(value) < 1000))
    return next((each for each in near if isclose(each, value, rel_tol=_SLACK)), None)


def _as_fraction(value: float) -> Fraction | None:
    fraction = Fraction(value).limit_denominator(_DENOMINATOR)
    return fraction if isclose(fraction, value, rel_tol=_SLACK) and abs(value) < 1000 else None
