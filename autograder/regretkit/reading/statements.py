"""Split code into its top-level statements, and see which names each one uses, without running it.

What is seen here only decides what to run first. Whatever it misses, a second try runs.
"""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from regretkit.reading.magics import SUPPLY_CODE, parse
from regretkit.reading.matching import definitions

WORD = re.compile(r"[^\W\d]\w*")
# No student has these, so importing one is never an innocent habit.
PRIVATE_PACKAGES = frozenset({"solutions", "suites", "regretlab"})
RELEASED_PACKAGES = frozenset({"regretkit", "subject"})
# With these, code can reach a name that it does not spell out.
_REFLECTION = {"globals", "locals", "vars", "eval", "exec", "setattr", "get_ipython"}
_REFLECTION |= {"__import__", "importlib", "runpy", "inspect"}
# Importing these changes nothing but the names that are bound.
_QUIET_MODULES = (sys.stdlib_module_names - {"builtins"}) | {"numpy", "scipy", "matplotlib", "tqdm"}
_QUIET_MODULES |= RELEASED_PACKAGES
_NUMBERS = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.operator, ast.unaryop, ast.Load)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_STARTS_A_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_OPENS = re.compile(r"""[(\[{\\]|'''|"{3}""")
_MOST_PIECES, _MOST_FAILURES = 12, 100  # for one statement and one cell: this runs unconfined
_NO_NAMES: set[str] = set()


@dataclass(eq=False, slots=True)
class Statement:
    """The sets hold global names. `code` starts at `line` of its cell or file."""

    code: str
    line: int
    reads: set[str] = field(default_factory=set)  # now, or when a function of its is called
    quotes: set[str] = field(default_factory=set)  # in strings that it may look up or evaluate
    binds: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)  # bound by def, class or lambda
    imports: set[str] = field(default_factory=set)
    assigns_into: set[str] = field(default_factory=set)  # x[0] = 1
    calls_on: set[str] = field(default_factory=set)  # x.append(1)
    checks: set[str] = field(default_factory=set)  # check(x)
    star: bool = False  # it binds names that cannot be listed
    prepares_imports: bool = False  # %%writefile, %run or sys.path
    roundabout: bool = False  # it can change or use what it does not name
    plain: bool = False  # all it does is bind names to what nothing can change
    spare: bool = False  # it runs only to supply a name that nothing else does


def statements(source: str, as_main: bool = True) -> list[Statement]:
    """A syntax error costs only its own statement. Jupyter would run none, so all are spare."""
    if (module := parse(source)) is not None:
        return _split(module, source, 0, as_main)
    found = []
    for before, text, module in _pieces(source):
        broken = Statement(text, before + 1, binds=set(definitions(text)))
        found += _split(module, text, before, as_main) if module else [broken]
    for statement in found:
        statement.spare = True
    return found


def _pieces(source: str) -> Iterator[tuple[int, str, ast.Module | None]]:
    """Cut at the left margin. Each piece comes after the number of lines before it."""
    lines = source.split("\n")
    cuts = [n for n, line in enumerate(lines) if n and _STARTS_A_STATEMENT.match(line)]
    cuts = [0, *(n for n in cuts if not lines[n - 1].startswith("@")), len(lines)]
    at, failures, last = 0, 0, len(cuts) - 1

    def piece(end: int) -> str:
        return "\n".join(lines[cuts[at] : cuts[end]])

    while at < last:
        end = at + 1 if failures < _MOST_FAILURES else last
        # A string or a bracket may hold lines that start at the margin.
        further = range(end + 1, min(end + _MOST_PIECES, last + 1))
        for attempt in [end, *(further if _OPENS.search(piece(end)) else [])]:
            if module := parse(piece(attempt)):
                end = attempt
                break
            failures += 1
        yield cuts[at], piece(end), module
        at = end


def _split(module: ast.Module, source: str, before: int, as_main: bool) -> list[Statement]:
    lines, found, cut_off = source.split("\n"), [], False
    crowded = {node.lineno for node in module.body if node.col_offset}  # by a semicolon
    for node, in_experiment in _flattened(module.body, as_main):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if node.col_offset or node.end_lineno is None or node.end_lineno in crowded:
            try:
                code = ast.unparse(node)
            except (RecursionError, ValueError):
                continue
        else:
            code = "\n".join(lines[first - 1 : node.end_lineno])
        found.append(Statement(code, before + first, spare=in_experiment or cut_off))
        _Reader(found[-1]).read(node)
        cut_off |= isinstance(node, ast.Raise) and not in_experiment
    return found


def _flattened(
    body: list[ast.stmt], as_main: bool, in_experiment: bool = False
) -> Iterator[tuple[ast.stmt, bool]]:
    """Blocks that only group statements are opened, and each imported name stands alone."""
    for node in body:
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.If(test=ast.Call(func=ast.Name(id="ready"))):
                yield from _flattened(node.body, as_main, True)
            case ast.If(test=test) if _always_holds(test, as_main):
                yield from _flattened(node.body, as_main, in_experiment)
            case ast.Try() if _only_guards_imports(node):
                yield from _flattened(node.body, as_main, in_experiment)
            case ast.Import(names=[_, _, *_]) | ast.ImportFrom(names=[_, _, *_]):
                for alias in node.names:
                    alone: dict[str, Any] = {**vars(node), "names": [alias], "end_lineno": None}
                    yield type(node)(**alone), in_experiment
            case _:
                yield node, in_experiment


def _always_holds(test: ast.expr, as_main: bool) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return as_main
    return isinstance(test, ast.Constant) and bool(test.value)


def _only_guards_imports(node: ast.Try) -> bool:
    fallback = [inner for handler in node.handlers for inner in handler.body]
    return (
        all(isinstance(inner, (ast.Import, ast.ImportFrom)) for inner in node.body)
        and all(isinstance(inner, (ast.Pass, ast.Expr)) for inner in fallback)
        and not (node.orelse or node.finalbody)
    )


@dataclass(eq=False)
class _Scope:
    outer: "_Scope | None" = None
    is_class: bool = False
    deferred: bool = False  # its code runs only when it is called
    stores: set[str] = field(default_factory=set)
    loads: set[str] = field(default_factory=set)

    def inner(self, is_class: bool = False, deferred: bool = False) -> "_Scope":
        return _Scope(self, is_class, deferred or self.deferred)

    def global_loads(self) -> set[str]:
        names, scope = self.loads, self
        while scope.outer:
            names, scope = names if scope.is_class else names - scope.stores, scope.outer
        return names


class _Reader:
    """Fills in one statement. It keeps its own stack, since code may be nested very deeply."""

    def __init__(self, statement: Statement) -> None:
        self._found = statement
        self._top = _Scope(stores=statement.binds)
        self._waiting: list[tuple[ast.AST, _Scope]] = []
        self._strings: list[str] = []
        self._sensitive = False

    def read(self, node: ast.stmt) -> None:
        found, scopes = self._found, {self._top}
        self._waiting.append((node, self._top))
        while self._waiting:
            part, scope = self._waiting.pop()
            scopes.add(scope)
            if type(part) is ast.Name:
                (scope.loads if type(part.ctx) is ast.Load else scope.stores).add(part.id)
            elif type(part) is ast.Constant:
                self._strings += [part.value] if type(part.value) is str else []
            elif not self._opens_a_scope(part, scope):
                self._note(part, scope)
                self._visit(scope, *ast.iter_child_nodes(part))
        found.reads.update(*(scope.global_loads() for scope in scopes))
        if found.reads & _REFLECTION:
            found.roundabout = True
            found.quotes.update(*map(WORD.findall, self._strings))
        found.plain = not (found.roundabout or self._sensitive) and _only_binds(node)
        for each in Statement.__slots__:  # a notebook may hold 250,000 statements
            if getattr(found, each) == _NO_NAMES:
                setattr(found, each, _NO_NAMES)

    def _visit(self, scope: _Scope, *nodes: ast.AST | None) -> None:
        self._waiting += [(node, scope) for node in nodes if node is not None and node._fields]

    def _opens_a_scope(self, node: ast.AST, scope: _Scope) -> bool:
        if isinstance(node, _FUNCTIONS):
            inner, given = scope.inner(deferred=True), node.args
            listed = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
            inner.stores.update(each.arg for each in listed if each)
            self._visit(scope, given, getattr(node, "returns", None))
            self._visit(inner, *(node.body if isinstance(node.body, list) else [node.body]))
        elif isinstance(node, ast.ClassDef):
            self._visit(scope, *node.bases, *node.keywords)
            self._visit(scope.inner(is_class=True), *node.body)
        elif isinstance(node, _COMPREHENSIONS):
            self._visit(scope, node.generators[0].iter)
            first = node.generators[0]
            rest = [part for part in ast.iter_child_nodes(node) if part is not first]
            self._visit(scope.inner(), first.target, *first.ifs, *rest)
        else:
            return False
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self._visit(scope, *node.decorator_list)
            scope.stores.add(node.name)
            self._found.defines.update([node.name] if scope is self._top else [])
        return True

    def _note(self, node: ast.AST, scope: _Scope) -> None:
        found, now = self._found, not scope.deferred
        if isinstance(node, (ast.Attribute, ast.Subscript)):
            if type(node.ctx) is not ast.Load:
                found.assigns_into.update([_root(node)] if now else [])
                found.roundabout |= type(node) is ast.Attribute and _root(node) != "self"
            elif type(node) is ast.Attribute and getattr(node.value, "id", "") == "sys":
                found.prepares_imports |= now and node.attr == "path"
                found.roundabout |= node.attr in ("modules", "_getframe")
        elif isinstance(node, ast.stmt):
            self._note_statement(node, scope)

    def _note_statement(self, node: ast.stmt, scope: _Scope) -> None:
        found, at_top = self._found, scope is self._top
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda()) if at_top:
                found.defines.add(name)
            case ast.AugAssign(ast.Name(name)):
                scope.loads.add(name)
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Name(name)])) if at_top:
                found.checks.add(name)
            case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), given)):
                magic = getattr(given[0], "value", "") if given else ""
                found.prepares_imports |= at_top and magic in SUPPLY_CODE
                if at_top and magic == "run":  # its failure explains any name that is missing
                    found.binds.add("*")
            case ast.Expr(ast.Call(ast.Attribute() as method)) if at_top:
                found.calls_on.add(_root(method))
            case ast.Global(names):
                found.reads.update(names)
                found.roundabout = True
            case ast.Try():  # what it catches depends on numpy's error state and on filters
                self._sensitive = True
            case ast.ImportFrom(names=[ast.alias("*")]):
                found.star = found.roundabout = True
            case ast.Import() | ast.ImportFrom():
                scope.stores.update(map(bound_by, node.names))
                found.imports.update(map(bound_by, node.names) if at_top else [])
                # It gives the package an attribute, which `import matplotlib` alone would not.
                found.assigns_into.update(packages(node) if at_top and _is_dotted(node) else [])
                self._sensitive |= not _QUIET_MODULES.issuperset(packages(node))


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def packages(node: ast.Import | ast.ImportFrom) -> list[str]:
    names = (
        [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
    )
    return [name.partition(".")[0] for name in names]


def _is_dotted(node: ast.Import | ast.ImportFrom) -> bool:
    return "." in (getattr(node, "module", None) or node.names[0].name)


def unused_imports(module: ast.Module) -> list[tuple[list[ast.stmt], int]]:
    """Where a function imports what it never uses: its body, and the position there."""
    nodes = list(ast.walk(module))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    return [
        (node.body, at)
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        for at, inner in enumerate(node.body)
        if isinstance(inner, (ast.Import, ast.ImportFrom))
        if used.isdisjoint(map(bound_by, inner.names))
        if PRIVATE_PACKAGES.isdisjoint(packages(inner))
    ]


def leftover_raise(source: str) -> bool:
    """Whether a function has code below a `raise` that always runs."""
    module = parse(source)
    return any(
        isinstance(inner, ast.Raise)
        for node in (ast.walk(module) if module else [])
        if isinstance(node, ast.FunctionDef)
        for inner in node.body[:-1]
    )


def _root(node: ast.expr) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _only_binds(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(args=given, decorator_list=[]):
            defaults = filter(None, [*given.defaults, *given.kw_defaults])
            return all(map(_is_constant, defaults))
        case ast.ClassDef(body=body, decorator_list=[], keywords=[]):
            return all(map(_only_binds, body))
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), value=ast.expr() as value):
            return isinstance(value, ast.Lambda) or _is_constant(value)
    return isinstance(node, (ast.Import, ast.ImportFrom, ast.Pass)) or (
        isinstance(node, ast.Expr) and _is_constant(node.value)
    )


def _is_constant(node: ast.expr) -> bool:
    return all(isinstance(part, _NUMBERS) for part in ast.walk(node))
