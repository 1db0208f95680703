"""One slip costs once: a retry in which wrong, earlier helpers return the reference's values."""

import ast
import functools
import inspect
import itertools
import math
import re
import time
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from regretkit.checks.calls import Call, Raised
from regretkit.reading.magics import parse
from regretkit.reading.program import Program, Selection
from regretkit.reading.statements import WORD
from regretlab.limits import MB
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.wire import WireError, pack, unpack
from regretlab.suite import catalogue
from regretlab.suite.reference_runner import ReferenceRunner
from regretlab.suite.student import Trial

_DOCSTRING_OR_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
_SHOWS = ("print", "display", "pprint", "type", "repr", "str")
_FILLS = re.compile(r"(zeros|ones|empty|full)(_like)?")
_MOST_ENTRIES = 10_000  # of an array that stands where the reference takes a number
_MEMORY_BYTES, _ENTRY_BYTES = 16 * MB, 250
_signature = functools.cache(inspect.signature)


def may_lend(program: Program, caller: Selection, helper: Trial) -> bool:
    """Whether `caller` relies on this helper, and the helper was honestly attempted."""
    answer = program.answer(helper.name) if callable(catalogue.reference(helper.name)) else None

    def among(steps: Collection[int], name: str) -> bool:
        return any(program.steps[at].statement is program.answer(name) for at in steps)

    roundabout = any(program.steps[at].statement.roundabout for at in caller.needed)
    if not (answer and helper.attempted and (roundabout or among(caller.steps, helper.name))):
        return False
    (its_own,) = program.first_tries([helper.name])
    if among(its_own.needed, caller.name):  # it only calls the other back
        return False
    if (module := parse(answer.code)) is None:
        header, _, body = _DOCSTRING_OR_COMMENT.sub("", answer.code).partition("\n")
        return bool({*helper.parameters, *WORD.findall(header)[2:]} & set(WORD.findall(body)))
    if helper.name in answer.defines:
        return any(map(_works_on_its_input, ast.walk(module)))
    # It is imported, or made by a call, so there is only its behaviour to go by.
    return any(one is not None for judged in helper.judged.values() for one in judged.outcomes)


def _works_on_its_input(node: ast.AST) -> bool:
    """To print an argument, or fill an array of its shape, is no attempt."""
    if not isinstance(node, (ast.FunctionDef, ast.Lambda)) or _is_constructor(node):
        return False
    parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    body = node.body if isinstance(node.body, list) else [ast.Return(node.body)]
    return not parameters.isdisjoint(_names_at_work(list(body)))


def _is_constructor(node: ast.AST) -> bool:
    return getattr(node, "name", "") == "__init__"


def _names_at_work(waiting: list[ast.AST]) -> Iterator[str]:
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Load()):
                yield name
            case ast.Raise() | ast.Assert() | ast.Expr(ast.Name()):
                pass
            case ast.Call(ast.Name(name)) if name in _SHOWS:
                pass
            case ast.Call(ast.Attribute(attr=name), given) if _FILLS.fullmatch(name):
                waiting += given[1:]
            case _:
                waiting += ast.iter_child_nodes(node)


class Known(NamedTuple):
    helper: str
    reply: bytes
    seconds: float


class Memory(dict[bytes, Known]):
    """The reference's replies, by question. Right callers ask the same thousands of them."""

    _size = 0

    def keep(self, question: bytes, known: Known) -> None:
        if self._size > _MEMORY_BYTES:
            self.clear()
            self._size = 0
        self[question] = known
        self._size += len(question) + len(known.reply) + _ENTRY_BYTES


class Lender:
    """Answers a child's calls to `helpers`, and to nothing else. `asked` are those it called."""

    def __init__(self, runner: ReferenceRunner, memory: Memory, helpers: Collection[str]) -> None:
        self._runner, self._memory = runner, memory
        self._references = {name: catalogue.reference(name) for name in helpers}
        self._owners: list[str] = []  # the class of each lent object, by its handle
        self.lent = [(name, _methods(each)) for name, each in self._references.items()]
        self.asked: set[str] = set()

    def answer(self, question: bytes, budget: Budget) -> bytes:
        """A question costs the same whether or not an earlier student has asked it."""
        known = self._memory.get(question)
        if known and known.helper in self._references:
            self.asked.add(known.helper)
            budget.cpu += known.seconds
            return known.reply
        before, clock = budget.cpu, time.thread_time()
        helper, outcome = self._answer(unpack(question), budget)
        reply = pack(outcome)
        budget.cpu += time.thread_time() - clock  # the grader's part must not be free
        if not inspect.isclass(self._references[helper]):
            self._memory.keep(question, Known(helper, reply, budget.cpu - before))
        return reply

    def _answer(self, question: Any, budget: Budget) -> tuple[str, Any]:
        match question:
            case [str(name), handle, str(member), list() | None as args, list(keywords)]:
                known = type(handle) is int and self._owners[handle : handle + 1 or None] == [name]
                if name not in self._references or member[:1] == "_" or bool(member) != known:
                    raise WireError
            case _:
                raise WireError
        self.asked.add(name)
        try:
            outcome = self._outcome(name, handle, member, args, keywords, budget)
        except (TypeError, ValueError, AttributeError, IndexError) as error:
            outcome = Raised(type(error).__name__, "")
        # The reference's own message could quote its code.
        return name, Raised(outcome.kind, "") if isinstance(outcome, Raised) else outcome

    def _outcome(
        self, name: str, handle: int, member: str, args: Any, keywords: Any, budget: Budget
    ) -> Any:
        reference = self._references[name]

        def run(*calls: Call) -> list[Any]:
            return self._runner.call(reference, calls, budget)

        if member:
            if args is None:
                step = ("__getattribute__", [member], 0)
            else:
                bound = _bound(getattr(reference, member), [None, *args], keywords)
                step = (member, list(bound.args[1:]), 0)
            (outcome,) = run(Call(None, 0, [step], handle))
            return outcome if isinstance(outcome, Raised) else outcome[0]
        bound = _bound(reference, args, keywords)
        if inspect.isclass(reference):
            (outcome,) = run(Call(bound.args, 0, [], len(self._owners)))
            if isinstance(outcome, Raised):
                return outcome
            self._owners.append(name)
            return len(self._owners) - 1
        (outcome,) = run(Call(bound.args))
        if not (isinstance(outcome, Raised) and (spread := _arrays_for_numbers(bound))):
            return outcome
        # The student's own helper took whole arrays, so the reference goes entry by entry.
        entries = np.broadcast(*(bound.args[at] for at in spread))
        if entries.size > _MOST_ENTRIES:
            return outcome
        changes = (dict(zip(spread, entry, strict=True)) for entry in entries)
        calls = (Call([new.get(*pair) for pair in enumerate(bound.args)]) for new in changes)
        values = np.array(list(map(_as_numpy_would, run(*calls))))
        return values.reshape(entries.shape + values.shape[1:])


def _methods(reference: catalogue.Function) -> list[str] | None:
    if not inspect.isclass(reference):
        return None
    return [name for name, _ in inspect.getmembers(reference, callable) if name[0] != "_"]


def _bound(function: Any, args: list[Any], keywords: list[Any]) -> inspect.BoundArguments:
    """A keyword that the reference doesn't know goes by its place in the student's signature."""
    signature = _signature(function)
    names, given = list(signature.parameters), {key for key, _, _ in keywords}
    free = itertools.filterfalse(given.__contains__, names[len(args) :])
    renamed = {
        key if key in names else next(free, key) if place is None else names[place]: value
        for key, place, value in keywords
    }
    bound = signature.bind(*args, **renamed)
    bound.apply_defaults()
    return bound


def _arrays_for_numbers(bound: inspect.BoundArguments) -> list[int]:
    """The positions of arrays whose parameters are not declared to be arrays."""
    declared = [each.annotation for each in bound.signature.parameters.values()]
    numbers = (int, float, "int", "float", inspect.Parameter.empty)
    pairs = enumerate(zip(bound.args, declared, strict=False))
    return [at for at, (arg, kind) in pairs if type(arg) is np.ndarray and kind in numbers]


def _as_numpy_would(outcome: Any) -> Any:
    if not isinstance(outcome, Raised):
        return outcome
    return math.inf if outcome.kind == "ZeroDivisionError" else math.nan
