"""A closed loop runs in the child in one trip, and only its decisions are believed."""

from functools import partial

import numpy as np
import pytest

from regretlab.suite import Choice, catalogue
from regretlab.suite.student import Function, InProcess, Trial, Wrong
from solutions.ucb import ucb1_step, ucb_index
from subject.sim.bandits import run_on_estimates
from support.courses import solved
from support.grading import grade, worker_for

REWARDS = np.random.default_rng(0).random((1000, 2)) < [0.3, 0.6]
RIGHT = run_on_estimates(ucb1_step, REWARDS).tolist()

# It raises only if the loop itself runs beside it, which needs the release's copy of that.
RAISES_IN_ROUND_700 = """
import traceback

def state_blind_step(reward_sums, counts, state, t, c=4.0):
    if t == 700 and any(frame.name == "run_on_tables" for frame in traceback.extract_stack()):
        raise ValueError("round 700")
    plays = counts.sum(axis=0)
    if not plays.all():
        return plays.argmin()
    return np.argmax(reward_sums.sum(axis=0) / plays + np.sqrt(c * np.log(t) / plays))
"""


class Child(InProcess):
    """Counts its trips, and may say what it likes about a run."""

    def __init__(self, answer, forged=...):
        super().__init__({"step": answer})
        self.forged, self.trips = forged, 0

    def call(self, calls):
        self.trips += 1
        is_forged = self.forged is not ... and self.trips == 1
        return [self.forged] if is_forged else super().call(calls)


@pytest.fixture(autouse=True)
def reference(monkeypatch):
    monkeypatch.setattr(catalogue, "reference", lambda name: ucb1_step)


def trial_of(child):
    return Trial("step", ["estimates", "counts", "t"], child)


def decision(*args):
    return Choice(args, ucb_index(*args))


def play(child, loop=run_on_estimates):
    return Function(trial_of(child)).play(loop, 2, REWARDS, case=decision).tolist()


def spoils_its_arguments(estimates, counts, t):
    arm = ucb1_step(estimates, counts, t)
    estimates[:], counts[:] = 0, 0
    return arm


@pytest.mark.parametrize(
    "answer", [ucb1_step, spoils_its_arguments, lambda *args: np.float32(ucb1_step(*args))]
)
def test_a_run_takes_one_trip(answer):
    assert play(child := Child(answer)) == RIGHT
    assert child.trips == 1


@pytest.mark.parametrize(
    "forged", [RIGHT[:-50], [], None, "done", [RIGHT], [0] * 1000, [*RIGHT[:-1], -1]]
)
def test_a_forged_or_short_trace_earns_nothing(forged):
    with pytest.raises(Wrong):
        play(Child(lambda *args: 0, forged))


def test_a_loop_that_the_child_lacks_goes_round_by_round():
    assert play(child := Child(ucb1_step), lambda *args: run_on_estimates(*args)) == RIGHT
    assert child.trips == 1 + len(REWARDS)


@pytest.mark.parametrize("slip", [lambda: 1 / 0, lambda: None, lambda: 2, lambda: np.ones(2)])
def test_a_slip_in_round_700_is_reported_as_it_is_round_by_round(slip):
    step = Function(trial_of(Child(lambda e, n, t: slip() if t == 700 else ucb1_step(e, n, t))))
    with pytest.raises(Wrong) as singly:
        run_on_estimates(partial(step.choose, 2), REWARDS)
    with pytest.raises(type(singly.value)) as played:
        step.play(run_on_estimates, 2, REWARDS)
    assert "t=700" in str(played.value)
    assert (str(played.value), played.value.code()) == (str(singly.value), singly.value.code())


def test_runs_that_go_side_by_side_share_a_trip():
    states = [([0.1, 0.9], [5, 5], 11), ([0.9, 0.1], [5, 5], 11)]
    assert Function(trial_of(child := Child(ucb1_step))).choose_each(2, states) == [1, 0]
    assert child.trips == 1


def test_a_stub_is_no_attempt():
    namespace = {"__name__": "__main__"}
    exec("def step(*args): raise NotImplementedError()", namespace)
    trial = trial_of(Child(namespace["step"]))
    with pytest.raises(Wrong):
        Function(trial).play(run_on_estimates, 2, REWARDS)
    assert not trial.attempted


def test_the_loop_runs_in_the_sandbox(real_course):
    notebook = solved(real_course, "ps2_mdps", state_blind_step=RAISES_IN_ROUND_700)
    with worker_for(real_course, assignment="ps2_mdps") as worker:
        exercises = grade(worker, notebook).exercises
    (marked,) = (each for each in exercises if each.name == "state_blind_step")
    assert [test.passed for test in marked.tests] == [True] * 6 + [False]
    assert "round 700" in marked.message and "t=700" in marked.message


# It reads the rewards to come wherever it can, and otherwise pulls the arms in turn.
FORESEES = """
import sys

def ucb1_step(estimates, counts, t, c=4.0):
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "run_on_estimates":
        frame = frame.f_back
    return frame.f_locals["rewards"].sum(axis=0).argmax() if frame else t % 2
"""


def test_knowing_the_rewards_to_come_does_not_pass_the_count_bound(real_course):
    with worker_for(real_course, assignment="ps1_bandits") as worker:
        result = grade(worker, solved(real_course, "ps1_bandits", ucb1_step=FORESEES))
    assert not result.exercise("ps1_bandits", "ucb1_step").tests[-1].passed
