"""Progress and tables. Students' text is always printed as text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TextIO

import typer


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in text)


def print_lines(lines: Iterable[str], file: TextIO | None = None) -> None:
    """One line each, even if a student's file name holds a line break."""
    for line in lines:
        print(printable(line).replace("\n", "?"), file=file)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with (done, total): a bar on a terminal, a few lines in a log."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if total >= 20 and done * 4 // total > (done - 1) * 4 // total:
                print(f"{label}: {done}/{total}", file=sys.stderr)

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Nothing is wrapped or cut. Rich's own tables take a millisecond for a few rows."""
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(cell).replace("\n", " ") for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    top, *rest = ("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)
    typer.secho(top, bold=True)
    print_lines(rest)
