"""What a student's numpy may allow and the server's refuses. Students may have numpy 1.26."""

import ast
import linecache
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from regretkit.reading.magics import parse
from regretkit.reading.statements import WORD

# The server's is at least 2.0, and these went then or since.
_DROPPED = """
    Inf Infinity NINF NZERO NaN NAN PINF PZERO infty math alltrue sometrue product cumproduct round_
    asfarray cast mat msort trapz in1d row_stack find_common_type issubsctype issubclass_ sctypes
    float_ complex_ cfloat longfloat string_ unicode_ bool8 int0 uint0 safe_eval
"""
DROPPED_NAMES = frozenset(_DROPPED.split())
# Python's own names that `from numpy import *` replaces only since numpy 2.
NEWLY_EXPORTED = ("abs", "bool", "max", "min", "pow", "round")
_DROPPED_FROM_ARRAYS = ("ptp", "itemset", "newbyteorder", "tostring")
_AS_A_NUMBER = "an array with one entry to pass for a number, without .item()"
# By how numpy's warning starts, or the error that took its place.
_USES = {
    "Conversion of an array with ndim > 0": _AS_A_NUMBER,
    r"Calling np.sum\(generator\)": "np.sum of a generator",
    "The truth value of an empty array": "an empty array to pass for False",
    "Calling nonzero on 0d": "np.where or np.nonzero of a single value",
    "Unable to avoid copy": "a copy despite copy=False",
    r"reshape\(\) got an unexpected keyword argument 'newshape'": "reshape's newshape=",
    r"\w*tile\(\) got an unexpected keyword argument 'interpolation'": "interpolation=",
}
REFUSED = {use: f"{use}, which the server's numpy refuses" for use in _USES.values()}


@contextmanager
def as_strict_as_the_server() -> Iterator[None]:
    """What an earlier numpy only warns of is then an error, at the line that does it."""
    with warnings.catch_warnings():
        for start in _USES:
            warnings.filterwarnings("error", start, DeprecationWarning)
        yield


def needed_by(error: BaseException) -> str:
    """What `error` shows the code to need of an earlier numpy, as a noun phrase, if anything."""
    if name := _dropped_name(error):
        return f"{name}, which the server's numpy lacks"
    # An assignment to an array's entry wraps the error in another.
    for text in (str(error), str(error.__cause__)):
        if text.startswith("only 0-dimensional arrays") and _has_one_entry(error):
            return REFUSED[_AS_A_NUMBER]
        for start, use in _USES.items():
            if re.match(start, text):
                return REFUSED[use]
    return ""


def _dropped_name(error: BaseException) -> str:
    name, owner = getattr(error, "name", None), getattr(error, "obj", None)
    if isinstance(error, AttributeError):
        if (asked := _asked_of_numpy(error)) in DROPPED_NAMES:
            return f"np.{asked}"
        if type(owner) is np.ndarray and name in _DROPPED_FROM_ARRAYS:
            return f"an array's {name}()"
    elif isinstance(error, ImportError) and name == "numpy":
        # Before Python 3.12, the name that `from numpy import` missed is only in the text.
        words = WORD.findall(str(error).partition("(")[0])
        return next((f"np.{word}" for word in words if word in DROPPED_NAMES), "")
    return ""


def _asked_of_numpy(error: AttributeError) -> object:
    """numpy leaves the name out of the errors that explain a removal, but its frame has it."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) == ("numpy", "__getattr__"):
            return frame.f_locals[frame.f_code.co_varnames[0]]
    return None


def _has_one_entry(error: BaseException) -> bool:
    """A longer array is a plain slip, and gets the same error. So the line is worked out again."""
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    module = parse("".join(linecache.getlines(frame.f_code.co_filename))) or ast.Pass()
    for node in ast.walk(module):
        for operand in _operands(node, line):
            with suppress(Exception):
                code = compile(ast.Expression(operand), "<operand>", "eval")
                value = eval(code, {**frame.f_globals, **frame.f_locals})
                if isinstance(value, np.ndarray) and value.ndim and value.size == 1:
                    return True
    return False


def _operands(node: Any, line: int) -> list[ast.expr]:
    """What this call, or this assignment to an entry, may be turning into a number."""
    match node:
        case ast.Call(args=given) if node.lineno <= line <= (node.end_lineno or line):
            return given
        case ast.Assign([ast.Subscript()], value) | ast.AugAssign(ast.Subscript(), _, value):
            return [value] if node.lineno == line else []
    return []
