"""A chain of steps, each of which is tested. `check()` is the whole checker, on public draws."""

import json

from regretkit.student.kinds.question import Form, Question, Reading, Typed
from regretkit.theory.proofs import check_proof
from regretkit.theory.trials import lab_for


class Kind(Question):
    has_key = False

    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        checked = check_proof(typed.text, lab_for(json.dumps(form), seed))
        if checked.doubt:
            said = (
                f"{checked.problem} {checked.doubt} A chain with such a part can pass the tests "
                "and prove nothing, so a person will read it. To have it marked at once, do "
                "without that part: citing the facts in another order often helps."
            )
        elif checked.problem:
            earns = f"{checked.share:.0%} of full marks" if checked.share else "nothing"
            said = f"{checked.problem} As it stands, it earns {earns}."
            said += " Sound steps that use the facts earn a share." * bool(checked.failed)
        else:
            said = "Every step holds, from one side of the goal to the other."
        return Reading(checked, said.strip(), checked.typeset, checked.ticks, checked.share < 1)
