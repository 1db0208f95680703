"""Try every checked proof's routes, lazy chains and mutated lines under many seeds.

    ./run python -m benchmarks.proofs [ASSIGNMENT] [--seeds N] [--mutation-seeds N]

A mutated step counts as false if any seed refutes it, and is missed by each seed that does not.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from regretkit.theory.chains import read_chain
from regretkit.theory.language import Node, Unclear, call, combine, number
from regretkit.theory.theorem import Claim, Theorem
from regretkit.theory.trials import Trials, lab_for
from regretlab.course import Course
from regretlab.grading.kinds import proof
from regretlab.questions.posed import Posed, read_questions

_SIGNS = {"+": "-", "-": "+", "*": "/", "/": "*"}
_FUNCTIONS = {
    **{"max": "min", "min": "max", "norm": "max", "span": "norm", "l1": "norm", "sum": "max"},
    **{"sqrt": "abs", "log": "sqrt", "exp": "abs", "ceil": "floor", "floor": "ceil"},
}


def mutants(node: Node, theorem: Theorem) -> Iterator[Node]:
    """The expression with one thing changed, wherever the result still has a shape."""
    for at, part in enumerate(node.args):
        for changed in mutants(part, theorem):
            yield node._replace(args=(*node.args[:at], changed, *node.args[at + 1 :]))
    changes = [partial(lambda part: part, part) for part in node.args]
    if node.op == "number":
        changes += [partial(number, float(node.text) + step) for step in (1, -0.5)]
    elif node.op == "symbol":
        symbols = theorem.symbols
        others = [n for n in (*symbols.drawn, *symbols.defined) if symbols.ranks[n] == node.rank]
        changes += [partial(node._replace, text=name) for name in others]
    elif node.op in _FUNCTIONS:
        changes.append(partial(call, _FUNCTIONS[node.op], list(node.args)))
    elif node.op in (*_SIGNS, "@"):
        changes.append(partial(combine, _SIGNS.get(node.op, "@"), *node.args))
        changes.append(partial(combine, node.op, *node.args[::-1]))
    for change in changes:
        try:
            if (changed := change()).rank == node.rank and changed != node:
                yield changed
        except Unclear:
            continue


def mutated_steps(posed: Posed) -> list[tuple[Claim, tuple[str, ...]]]:
    """Each step of each route, with a side mutated or scaled, or another relation or fact."""
    theorem, found = Theorem(posed.form), []
    for step in (step for route in posed.right for step in read_chain(route, theorem).steps):
        (left, relation, right), cited = step.claim, tuple(step.cited)
        scaled = [combine("*", number(factor), right) for factor in (0.99, 1.01)]
        claims = [Claim(left, relation, each) for each in (*mutants(right, theorem), *scaled)]
        claims += [Claim(each, relation, right) for each in mutants(left, theorem)]
        claims += [Claim(left, other, right) for other in ("=", "<=", ">=") if other != relation]
        found += [(claim, cited) for claim in claims]
        found += [(step.claim, given) for given in [(), *zip(theorem.facts)] if given != cited]
    return sorted(dict.fromkeys(found), key=lambda each: each[1])


def refutations(posed: Posed, seeds: range) -> Counter[tuple[Claim, tuple[str, ...]]]:
    """For each mutated step, how many of the seeds refute it."""
    steps = mutated_steps(posed)
    counts = Counter(dict.fromkeys(steps, 0))
    for seed in seeds:
        lab = lab_for(json.dumps(posed.form), f"mutation {seed}")
        for start in range(0, len(steps), 50):  # each keeps its working
            trials = Trials(lab)
            counts.update(each for each in steps[start : start + 50] if not trials.holds(*each))
    return counts


def _try(posed: Posed, seeds: int, mutation_seeds: int) -> tuple[Counter[str], list[str]]:
    kind, counts, faults = proof.Kind, Counter({"proofs": 1, "routes": len(posed.right)}), []
    for seed in map(str, range(seeds)):
        faults += [
            f"route lost, seed {seed}" for r in posed.right if kind.tried(posed, r, seed).share < 1
        ]
    for seed in map(str, range(mutation_seeds)):
        lazy = [kind.tried(posed, chain, seed) for chain in kind.wrong_answers(posed)]
        counts["lazy chains tried"] += len(lazy)
        faults += [f"a lazy chain earned marks, seed {seed}" for each in lazy if each.share]
    for (claim, cited), refuted in refutations(posed, range(mutation_seeds)).items():
        counts.update({"mutated steps": 1, "false ones": refuted > 0})
        if 0 < refuted < mutation_seeds:
            faults.append(f"missed by {mutation_seeds - refuted} seeds: {claim.latex} {cited}")
    return counts, [f"{posed.name}: {fault}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--mutation-seeds", type=int, default=5)
    asked, course = parser.parse_args(), Course(Path.cwd())
    names = [asked.assignment] if asked.assignment else course.assignments()
    proofs = [
        q for name in names for q in read_questions(course, name).values() if q.kind == "proof"
    ]
    total = Counter[str]()
    with ProcessPoolExecutor() as pool:
        work = partial(_try, seeds=asked.seeds, mutation_seeds=asked.mutation_seeds)
        for counts, faults in pool.map(work, proofs):
            total.update(counts, faults=len(faults))
            print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
    print(*(f"{what}: {count}" for what, count in total.items()), sep="\n")


if __name__ == "__main__":
    main()
