"""Check a proof: tick each step, explain the first that fails, and say what the chain earns."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from regretkit.theory.chains import Chain, Step, read_chain
from regretkit.theory.language import Node, combine, number
from regretkit.theory.shortcuts import beyond_the_draws, shortcut
from regretkit.theory.theorem import Claim, are_comparable
from regretkit.theory.trials import Lab, Trials
from regretkit.theory.typeset import RELATIONS, latex

GAP_SHARE = 0.5  # the most that a chain with a gap earns
_FACTORS = (1, 2, 4)  # by which a bound may be off across a gap


@dataclass
class Checked:
    chain: Chain
    failed: list[Step]
    share: float  # of the points
    problem: str = ""  # the first; empty if it proves the goal
    gist: str = ""  # the same, in words that classmates with that problem share
    doubt: str = ""  # why a person must read it, in which case it earns nothing until they have

    @property
    def typeset(self) -> str:
        """A Markdown table."""
        rows = [rf"| 1 | $\displaystyle\quad {latex(self.chain.lines[0])}$ | | |"]
        for step in self.chain.steps:
            line = (
                rf"$\displaystyle {{}}{RELATIONS[step.claim.relation]} {latex(step.claim.right)}$"
            )
            cited = ", ".join(f"`{name}`" for name in step.cited)
            rows.append(f"| {step.number} | {line} | {cited} | {self._tick(step)} |")
        return "\n".join(["| | Line | Fact | Holds |", "|--:|:--|:--|:--|", *rows])

    @property
    def ticks(self) -> str:
        return "\n".join(
            f"{self._tick(step)} line {step.number - 1} {step.claim.relation} line {step.number}"
            + "".join(f"  # {name}" for name in step.cited)
            for step in self.chain.steps
        )

    def _tick(self, step: Step) -> str:
        return "✗" if step in self.failed else "✓"


def check_proof(text: str, lab: Lab) -> Checked:
    """Raises Unclear if it can't be read."""
    with np.errstate(all="ignore"):
        return _Checker(read_chain(text, lab.theorem), lab).checked()


class _Checker:
    def __init__(self, chain: Chain, lab: Lab) -> None:
        self._chain, self._lab, self._trials = chain, lab, Trials(lab)
        self._goal, self._facts = lab.theorem.goal, list(lab.theorem.facts)
        self._is_backwards = self._runs_backwards()
        self._lines = chain.lines[::-1] if self._is_backwards else chain.lines

    def checked(self) -> Checked:
        chain, lines = self._chain, self._lines
        failed = [step for step in chain.steps if not self._is_justified(step)]
        tiers = self._lab.theorem.tiers
        reached = [(goal, share) for goal, share in tiers if self._is_same(lines[-1], goal.right)]
        has_start = self._is_same(lines[0], self._goal.left)
        checked = Checked(chain, failed, 0.0)
        if failed:
            checked.problem, checked.gist = self._explained(failed[0])
        elif not (has_start and reached):
            checked.problem, checked.gist = self._loose_end(has_start)
        elif reached[0][1] < 1:
            checked.problem = checked.gist = "Every step holds, but it proves the weaker bound."
        goal, worth = reached[0] if reached else tiers[0]
        # Each gap is by the line before it, in a chain that has the goal's sides at its ends.
        gaps = [len(lines) + 1 - s.number if self._is_backwards else s.number - 1 for s in failed]
        gaps += [0] * (not has_start) + [len(lines)] * (not reached)
        checked.share = worth * self._share_despite(gaps, goal) if gaps else worth
        if checked.share:
            checked.doubt = shortcut(self._lab, tuple(chain.lines))
            checked.doubt = checked.doubt or (
                "" if gaps else beyond_the_draws(self._lab, chain.lines)
            )
            checked.share *= not checked.doubt
        return checked

    def _runs_backwards(self) -> bool:
        relations, lines = {step.claim.relation for step in self._chain.steps}, self._chain.lines
        if relations != {"="}:
            return ">=" in relations
        left, right = self._goal.left, self._goal.right
        return not self._is_same(lines[0], left) and (
            self._is_same(lines[0], right) or self._is_same(lines[-1], left)
        )

    def _is_same(self, a: Node, b: Node) -> bool:
        return a == b or (are_comparable(a, b) and self._trials.holds(Claim(a, "=", b)))

    def _is_justified(self, step: Step) -> bool:
        choices = [[name] for name in step.cited] or [[]]
        return any(self._trials.holds(step.claim, given) for given in choices)

    def _explained(self, step: Step) -> tuple[str, str]:
        claim, holds, at = step.claim, self._trials.holds, step.number
        told = self._trials.counterexample(claim, step.cited[:1]).told(
            f"line {at - 1}", f"line {at}"
        )
        cites = f"`{step.cited[0]}`" if step.cited else ""
        others = (name for name in self._facts if name not in step.cited)
        if not holds(claim, self._facts):
            is_a_bound = claim.relation == "=" != self._goal.relation and holds(
                claim._replace(relation=">=" if self._is_backwards else "<="), self._facts
            )
            what, advice = "is false", "It is an inequality, and not an identity." * is_a_bound
        elif needed := next((name for name in others if holds(claim, [name])), ""):
            what = f"does not follow from {cites}" if cites else "cites no fact, and needs one"
            advice = f"This step would hold given `{needed}`."
        else:
            named = " and ".join(f"`{name}`" for name in self._needed_for(claim))
            what = "needs more than one fact"
            advice = f"Split it into steps{named and f', for {named}'}."
        if claim.right.rank > max(claim.left.rank, self._goal.left.rank, self._goal.right.rank):
            advice += f" Line {at} is a vector: `*` goes entry by entry, and `@` sums."
        said = f"The step to line {at} {what}. {told} {advice.strip()}".strip()
        return said, f"The step ${claim.latex}$ {what}."

    def _loose_end(self, has_start: bool) -> tuple[str, str]:
        side, at = ("right", -1) if has_start else ("left", 0)
        line, wanted = self._lines[at], getattr(self._goal, side)
        place = "first" if has_start == self._is_backwards else "last"
        said = f"Every step holds, but the {place} line is not the goal's {side} side."
        if not are_comparable(line, wanted):
            return said, said
        told = self._trials.counterexample(Claim(line, "=", wanted)).told("it", "that side")
        return f"{said} {told}", said

    def _share_despite(self, gaps: list[int], goal: Claim) -> float:
        """The work that is done is the facts that are no longer needed to cross the gap.

        A gap that is false is widened by a line, or allowed a small factor, until it is true.
        """
        lines, holds = [goal.left, *self._lines, goal.right], self._trials.holds
        first, last = min(gaps), max(gaps) + 1
        ends = list(product(lines[max(first - 1, 0) : first + 1][::-1], lines[last : last + 2]))
        for factor in _FACTORS if goal.relation == "<=" else (1,):
            whole = _scaled(goal, factor)
            bridges = (Claim(a, goal.relation, b) for a, b in ends if are_comparable(a, b))
            bridges = (_scaled(each, factor) for each in bridges)
            bridge = next((each for each in bridges if holds(each, self._facts)), whole)
            spared = set(self._needed_for(whole)) - set(self._needed_for(bridge))
            if spared:  # squared, since one substitution can be made blindly
                return GAP_SHARE * (len(spared) / len(self._facts)) ** 2
        return 0.0

    def _needed_for(self, claim: Claim) -> list[str]:
        facts = set(self._facts)
        return [name for name in self._facts if not self._trials.holds(claim, facts - {name})]


def _scaled(claim: Claim, factor: int) -> Claim:
    return claim._replace(right=combine("*", number(factor), claim.right)) if factor > 1 else claim
