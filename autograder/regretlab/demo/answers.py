"""Answer cells that stand on their own: the catalogue's entries, and right answers, spoiled."""

import ast
import copy
from collections.abc import Collection
from pathlib import Path

from regretlab.questions.posed import Posed

Definition = ast.FunctionDef | ast.ClassDef


def with_returns(source: str, change: str, kind: str = "") -> str:
    """The answer, with each `return x` of its function or methods made `return change.format(x)`.

    With `kind`, only a function that is declared to return that type is changed.
    """
    module = ast.parse(source)
    for function in ast.walk(module.body[-1]):
        if isinstance(function, ast.FunctionDef) and (
            not kind or (function.returns and ast.unparse(function.returns) == kind)
        ):
            for node in function.body:
                if isinstance(node, ast.Return) and node.value:
                    node.value = ast.parse(change.format(ast.unparse(node.value)), mode="eval").body
    return ast.unparse(module)


def slips(posed: Posed) -> list[str]:
    """The foreseen wrong answers; a proof with a step left out; an order with two steps swapped."""
    if posed.kind == "proof":
        lines = posed.right[0].split("\n")
        cited = [at for at, line in enumerate(lines[:-1]) if "#" in line and line[0] in "<>="]
        return ["\n".join(lines[:at] + lines[at + 1 :]) for at in cited]
    wrong = [entry.letter or entry.text for entry in posed.entries if not entry.is_right]
    if posed.kind == "order":
        *first, before, last = posed.right[0].split(", ")
        return [", ".join([*first, last, before]), *(f"{posed.right[0]}, {c}" for c in wrong)]
    return wrong


def catalogue_cells(module: Path, others: Collection[str]) -> list[str]:
    """A cell for each entry that needs no more of `solutions` than the `others` of its notebook."""
    body = ast.parse(module.read_bytes()).body
    entries = [node for node in body if isinstance(node, Definition) and node.name[0] != "_"]
    cells = (_cell(entry, body, module.stem, others) for entry in entries)
    return [cell for cell in cells if cell]


def _cell(entry: Definition, body: list[ast.stmt], name: str, others: Collection[str]) -> str:
    needed: list[ast.stmt] = [_without_hint(entry)]
    renamed = {entry.name: name}
    for statement in reversed(body):  # whatever a function uses is defined above it
        used = {node.id for s in needed for node in ast.walk(s) if isinstance(node, ast.Name)}
        wanted = _bound_by(statement) & used
        if not wanted or statement is entry:
            continue
        if isinstance(statement, ast.ImportFrom) and str(statement.module).startswith("solutions"):
            if wanted - set(others):
                return ""
            continue
        needed.insert(0, copy.deepcopy(statement))
        if not isinstance(statement, (ast.Import, ast.ImportFrom)):
            renamed |= {helper: f"{helper}_for_{name}" for helper in wanted}
    module = ast.Module(needed, [])
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            node.id = renamed.get(node.id, node.id)
    for statement in needed:
        if isinstance(statement, Definition):
            statement.name = renamed.get(statement.name, statement.name)
    return ast.unparse(module)


def _without_hint(entry: Definition) -> Definition:
    function = copy.deepcopy(entry)
    if ast.get_docstring(entry):
        function.body = function.body[1:] or [ast.Pass()]
    return function


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, Definition):
        return {statement.name}
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return {node.id for node in names if isinstance(node.ctx, ast.Store)}
