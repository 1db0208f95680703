"""Signals that land where Python cannot raise an exception. Each case is a process of its own."""

import subprocess
import sys

import pytest

PROGRAM = """
import gc, signal, time, weakref
from regretlab.interrupts import stop_on_signals

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
stop_on_signals()

def land():
    {landing}

class Plain:
    pass

class Finalized:
    def __del__(self):
        land()

class Slow:
    def __del__(self):
        time.sleep(0)

def generator():
    try:
        yield
    finally:
        land()

try:
    try:
        {place}
        print("went on")
    finally:
        print("cleaned up")
except KeyboardInterrupt:
    print("stopped")
"""
PLACES = {
    "plain code": "land()",
    "a destructor": "Finalized()",
    "a weak reference's callback": "weakref.finalize(Plain(), land)",
    "a generator that is dropped": "next(generator())",
    "a collection of cycles": "cycle = Finalized(); cycle.own = cycle; del cycle; gc.collect()",
    "one destructor among many": "many = [Slow(), Slow(), Finalized(), Slow(), Slow()]; del many",
}


def run(landing, place):
    program = PROGRAM.format(landing=landing, place=place)
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_signal_stops_the_program_once_wherever_it_lands(name, place):
    done = run(f"signal.raise_signal(signal.{name})", place)

    assert (done.stdout.splitlines(), done.stderr) == (["cleaned up", "stopped"], "")


def test_any_other_error_in_a_finalizer_is_still_shown_and_stops_nothing():
    done = run("1 / 0", PLACES["a destructor"])

    assert done.stdout.splitlines() == ["went on", "cleaned up"]
    assert "ZeroDivisionError" in done.stderr
