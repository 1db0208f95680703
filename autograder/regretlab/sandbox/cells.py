"""Run a plain nbgrader notebook in the sandbox, from its first cell to its last."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from regretkit.checks.calls import Raised
from regretkit.reading.magics import as_python, parse
from regretlab.limits import Limits
from regretlab.sandbox.budget import TimeAllowance
from regretlab.sandbox.child import CELL
from regretlab.sandbox.process import GARBLED, Process, Stopped
from regretlab.sandbox.ran import Ran, ToRun
from regretlab.sandbox.readable import is_library
from regretlab.sandbox.session import Sandbox
from regretlab.sandbox.wire import pack

_LONGEST = 300  # characters of a message
_PLOTS = re.compile(r"%(?:matplotlib|pylab)|\.(?:plot|hist)\b")
_SLOW_CELLS = 4  # a submission has time for this many that run to their limit
_GRACE_SECONDS = 2  # for a cell to stop when it is asked to, before its child is killed


def preloading(cells: list[str], provided: dict[str, bytes]) -> list[str]:
    """For the fork server: the shell, and the libraries of the master's cells and modules."""
    modules = [text.decode(errors="replace") for n, text in provided.items() if n.endswith(".py")]
    own = {name.partition("/")[0].removesuffix(".py") for name in provided}
    imports = dict.fromkeys(_library_imports([*cells, *modules], own))
    shell = "import regretlab.sandbox.shell as shell"
    return [shell, *imports, f"{shell}; shell.warm_up()"]


def cell_allowance(limits: Limits, seconds: float) -> TimeAllowance:
    """`seconds` is nbgrader's limit on a cell, which covers sleeping too."""
    plenty = max(limits.submission_cpu_seconds, _SLOW_CELLS * seconds)
    wall = max(limits.wall_seconds, 3 * seconds)
    own = replace(
        limits, sleep_seconds=seconds, wall_seconds=wall, submission_cpu_seconds=2 * plenty
    )
    return TimeAllowance("cell", seconds, plenty, seconds / 10, own)


def run_cells(
    sandbox: Sandbox, cells: list[ToRun], files: dict[str, bytes], allowance: TimeAllowance
) -> list[Ran]:
    """After a cell has stopped its child, a new one runs the others above it again."""
    done: dict[int, Ran] = {}
    left_out = set[int]()
    while len(done) < len(cells) and not allowance.empty:
        process = sandbox.start(files)
        try:
            for at in (at for at in range(len(cells)) if at not in left_out):
                ran = _run(process, cells[at], allowance)
                done.setdefault(at, ran)
                if ran.overran or not process.alive:
                    left_out.add(at)
                if not process.alive or allowance.empty:
                    break
        finally:
            process.close()
    doubt = "The submission's time ran out in the cells above."
    unrun = Ran(Raised("Stopped", "it was not run."), doubt=doubt)
    return [done.get(at, unrun) for at in range(len(cells))]


def _run(process: Process, cell: ToRun, allowance: TimeAllowance) -> Ran:
    budget = allowance.budget()
    limit = budget.cpu_limit
    seconds = min(limit, budget.ration or limit)
    budget.cpu_limit, budget.ration = seconds + _GRACE_SECONDS, None
    kind = cell.is_own, bool(cell.test), bool(cell.shown_in)
    request = pack([CELL, cell.label, cell.source, seconds, *kind])
    try:
        ran = _believable(process.request(request, budget, may_write=True))
    except Stopped as stopped:
        process.close()
        ran = Ran(Raised("Stopped", f"it {stopped}", cell.label), overran=budget.cpu > seconds)
    allowance.charge(budget, killed=not process.alive)
    if ran.overran:
        problem = (
            f"it ran for more than {seconds:.3g} s of CPU time. Is there a loop that never ends?"
        )
        ran.error = Raised("Stopped", problem, cell.label)
        ran.doubt = "Slow cells above it had left it less time." if seconds < limit else ""
    return ran


def _believable(reply: Any) -> Ran:
    match reply:
        case [
            Raised() | None as error,
            str() | None as value,
            str(complaint),
            list(needs),
            bool(overran),
            str(printed),
            list(pictures),
            _,
        ] if all(type(each) is str for each in (*needs, *pictures)):
            needs = [need[:_LONGEST] for need in needs[:5]]
            value, complaint = value and value[:_LONGEST], complaint[:_LONGEST]
            return Ran(error, value, complaint, needs, overran, printed[: 20 * _LONGEST], pictures)
    raise Stopped(GARBLED)


def _library_imports(cells: list[str], own: set[str]) -> Iterator[str]:
    """The instructor's modules are left to each child, since importing one may draw or seed."""
    for source in cells:
        yield from ["import matplotlib.pyplot"] if _PLOTS.search(source) else []
        for node in ast.walk(parse(as_python(source)) or ast.Pass()):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            packages = {module.partition(".")[0] for module in modules}
            known = (each in sys.stdlib_module_names or is_library(each) for each in packages)
            if packages and own.isdisjoint(packages) and all(known):
                yield ast.unparse(node)
