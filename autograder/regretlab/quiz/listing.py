"""Code as a paper prints it: what one answer needs, with no comment, docstring or annotation."""

import ast
import re
from math import ceil

from regretkit.reading.magics import parse
from regretkit.reading.program import Program, Step
from regretkit.reading.statements import statements

MOST_LINES, _WIDTH = 16, 80  # a longer line takes the room of several
_LONGEST_SOURCE = 20_000
_BY_CHANCE = re.compile(r"random|\b(?:rng|rvs|secrets|time|uuid)\b")


class _Bare(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def listing(source: str) -> str:
    """Empty if it is missing, too long or random."""
    code = _bare(source) if len(source) <= _LONGEST_SOURCE else ""
    lines = sum(ceil(len(line) / _WIDTH) for line in code.split("\n"))
    return code if lines <= MOST_LINES and not _BY_CHANCE.search(code) else ""


def behind(name: str, module: str, set_up: list[str]) -> str:
    """A module's function with its helpers, and any import that the set-up lacks."""
    program = Program(set_up, (Step("", each) for each in statements(_bare(module))))
    return "\n".join(program.steps[at].statement.code for at in sorted(program.needed_for([name])))


def variables(code: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(code)))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return bound | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _bare(source: str) -> str:
    """Of a function that was written twice, the last."""
    try:
        body = _Bare().visit(parse(source) or ast.Module([], [])).body
        last = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
        body = [n for n in body if not isinstance(n, ast.FunctionDef) or last[n.name] is n]
        code = "\n".join(filter(None, ast.unparse(ast.Module(body, [])).split("\n")))
    except (RecursionError, ValueError):
        return ""
    return code if parse(code) else ""
