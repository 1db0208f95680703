"""Turn a cell with IPython's own syntax into Python, in bounded time."""

import ast
import re
import warnings
from typing import Any

# The commands that have an effect when a notebook is graded. Students make helper modules so.
WRITE_A_FILE = ("writefile", "file")
SUPPLY_CODE = (*WRITE_A_FILE, "run")
_EFFECTIVE = "|".join((*SUPPLY_CODE, "mkdir", "env"))

_WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_PYLAB = re.compile(r"^%pylab\b.*", re.MULTILINE)
_PYLAB_IMPORTS = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; "
    "from matplotlib import pylab, pyplot; from pylab import *; from numpy import *"
)
_IDLE_LINE = re.compile(rf"^(?![%!](?:{_EFFECTIVE})\b)(?:%[a-z]|![^=\n]).*(?<!\\)$", re.MULTILINE)
_MAY_BE_IPYTHON = re.compile(r"[%!?]|^(?:>>>|In \[)|\A\n*[ \t]", re.MULTILINE)
# In characters read. It is a second or two of work, and hundreds of ordinary cells with magics.
_ALLOWANCE = 500_000


class Translator:
    """For one notebook. `exhausted` tells whether a cell had to be left as it was.

    IPython reads the whole cell again for each magic, in a time that can grow with the square of
    its length, and this runs outside the sandbox. So its work is counted, and not timed: the
    same notebook must give the same cells on any machine.
    """

    def __init__(self) -> None:
        self.exhausted = False
        self._left, self._cost = _ALLOWANCE, 0

    def as_python(self, source: str) -> str:
        """The cell without IPython's own syntax, and with its line numbers kept."""
        if not _MAY_BE_IPYTHON.search(source) or parse(source) is not None:
            return source
        unwrapped = _TIMED_LINE.sub(r"\1", _WRAPPING_MAGIC.sub(r"\1", source))
        unwrapped = _PYLAB.sub(_PYLAB_IMPORTS, unwrapped)
        simple = _IDLE_LINE.sub("pass", unwrapped)
        if simple != source and parse(simple) is not None:
            return simple
        # Imported late: it is slow, and most notebooks never need it.
        from IPython.core.inputtransformer2 import TransformerManager

        manager = TransformerManager()
        manager.token_transformers.insert(0, self)
        blank_lines = unwrapped[: len(unwrapped) - len(unwrapped.lstrip())].count("\n")
        self._cost = len(source) + len(source) ** 2 // 1000
        try:
            self._spend()
            return "\n" * blank_lines + manager.transform_cell(unwrapped)
        except Exception:  # IPython gives up in many ways; running the cell reports the error
            return source

    def find(self, tokens_by_line: Any) -> None:
        """IPython asks each of its transformers this after every reading of the cell."""
        self._spend()

    def _spend(self) -> None:
        if self._cost > self._left:
            self.exhausted = True
            raise OverflowError
        self._left -= self._cost


def as_python(source: str) -> str:
    return Translator().as_python(source)


def parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
