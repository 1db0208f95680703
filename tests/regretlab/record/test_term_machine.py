"""Random terms, checked after every step against an independent model of the rules.

A failure prints its term, and a long run its counts. REGRETLAB_SEED chooses other terms:

    REGRETLAB_STEPS=100000 ./run pytest -n0 -s tests/regretlab/record/test_term_machine.py
"""

import io
import os
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from regretlab import times
from support.term_course import School
from support.term_machine import START, TermMachine

LONG_RUN = int(os.environ.get("REGRETLAB_STEPS", 0))
QUICK_RUN = 250
TERMS_AT_A_TIME = 10 if LONG_RUN else 4


@pytest.fixture
def school(tiny_original, monkeypatch):
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=in_memory) as folder, monkeypatch.context() as patch:
        school = School(tiny_original, Path(folder))
        school.clock.time = START
        patch.setattr(times, "now", school.clock)
        patch.chdir(school.course.root)
        with redirect_stdout(io.StringIO()):
            school.enrol()
        yield school


def play(school, steps, tally):
    options = settings(
        max_examples=TERMS_AT_A_TIME,
        stateful_step_count=40,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seeds = count(int(os.environ.get("REGRETLAB_SEED", 0)) * 10**6)
    while tally["steps"] < steps:
        machine = seed(next(seeds))(lambda: TermMachine(school, tally))
        run_state_machine_as_test(machine, settings=options)
        print(f"{tally['steps']:,} steps: {tally['final']:,} final marks, {tally['waits']:,} waits")


def test_every_final_mark_is_the_models_and_every_route_agrees(school):
    tally, started = Counter(), time.process_time()
    play(school, LONG_RUN or QUICK_RUN, tally)
    print(f"\n{tally['steps']:,} steps in {time.process_time() - started:.0f} CPU seconds")
    print(*(f"{number:>10,}  {what}" for what, number in sorted(tally.items())), sep="\n")
    assert all(tally[what] for what in ("final", "waits", "with a penalty", "pages"))
