"""The worker's side of an audit: try one short question or proof under one seed."""

from regretlab.authoring.audit_tasks import Findings
from regretlab.authoring.posing import questions_in
from regretlab.grading.grader import Grader
from regretlab.grading.kinds.question import under

_DRAWS = 200  # of its parameters, under the first seed


def audit_question(grader: Grader, name: str, seed: int) -> Findings:
    """Its right answers must earn everything, and the foreseen and lazy ones nothing."""
    slot, kind = next(
        (slot, kind)
        for layout in grader.layouts
        for slot, kind in questions_in(layout).items()
        if slot.name == name
    )
    flaws = [
        f"{name}{under(posed)}: {flaw} (seed {seed})"
        for posed in kind.draws(slot, 1 if seed else _DRAWS)
        for flaw in kind.flaws(posed, str(seed))
    ]
    return Findings(questions={name}, flaws=flaws)
