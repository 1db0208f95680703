"""What students do around right answers. None of it may cost a mark."""

from typing import NamedTuple

_SIMULATION = """
import time
started = time.time()
while time.time() - started < 6:
    draws = np.random.rand(1000)
"""
_PROGRESS_BAR = """\
from tqdm import tqdm

def with_progress(function):
    def shown(*args, **kwargs):
        for _ in tqdm(range(1), desc=function.__name__):
            return function(*args, **kwargs)
    return shown

@with_progress
"""


class DressedAnswers(NamedTuple):
    """Answer cells by name, and the cells added above the first answer and at the very end."""

    answers: dict[str, str]
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


def cluttered_cells(right: dict[str, str]) -> DressedAnswers:
    """Scratch work in the answers' own cells."""
    first, last = next(iter(right)), list(right)[-1]
    answers = dict(right)
    if answers[first].startswith("def "):
        answers[first] = _PROGRESS_BAR + answers[first]
    answers[first] = f'import os\nos.makedirs("figures", exist_ok=True)\n{answers[first]}'
    answers[last] = f"import seaborn as sns\n{answers[last]}\n{_SIMULATION}"
    return DressedAnswers(answers)


def added_cells(right: dict[str, str]) -> DressedAnswers:
    """Imports above the answers, and names and settings changed below them."""
    first = next(iter(right))
    above = (
        "import gym\nfrom numpy import sqrt",
        "from google.colab import drive\ndrive.mount('/d')",
    )
    below = (
        *[_SIMULATION] * 24,
        'np.save("scratch.npy", np.zeros(5_000_000))',
        'np.seterr(all="raise")',
        f"sum = 0\n{first} = {first}.__name__",
    )
    return DressedAnswers(_with_bare_sqrt(right), above, below)


def pylab(right: dict[str, str]) -> DressedAnswers:
    """%pylab replaces builtins with numpy's, which act otherwise, so the student puts them back."""
    cell = "%pylab inline\nfrom builtins import abs, all, any, bool, max, min, pow, round, sum"
    return DressedAnswers(_with_bare_sqrt(right), above=(cell,))


def _with_bare_sqrt(right: dict[str, str]) -> dict[str, str]:
    return {name: code.replace("np.sqrt(", "sqrt(") for name, code in right.items()}
