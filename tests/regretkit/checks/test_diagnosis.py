from pathlib import Path

import numpy as np
import pytest

from regretkit.checks.calls import Seed, attempt, raised
from regretkit.checks.cases import Choice, Value
from regretkit.checks.chance import Draws, Sample
from regretkit.diagnosing.diagnosis import NOT_ATTEMPTED
from regretkit.student.public import (
    CASES_FILE,
    PublicChecks,
    PublicTest,
    dump_checks,
    load_checks,
)
from regretkit.student.running import Interpreter

CASES = [Value.of(np.mean, values) for values in ([1.0, 2.0, -6.0], [-1.0, 5.0], [3.0, 4.0])]
STUB = "def {}(values):\n    raise NotImplementedError()"


def checks(**mistakes):
    known = {
        hint: [case.judge(attempt(function, case.args)) for case in CASES]
        for hint, function in mistakes.items()
    }
    tests = [PublicTest("Signs.", CASES[:2]), PublicTest("Positive.", CASES[2:])]
    return PublicChecks("mean", ["values"], tests, known)


def report(*cells):
    interpreter = Interpreter(Path.cwd())
    for number, source in enumerate(cells, start=1):
        assert interpreter.run(f"cell {number}", source) is None
    return checks().run(interpreter.namespace["mean"])


def unsigned(values):
    return np.abs(values).mean()


def test_the_smallest_failing_input_is_shown_with_the_matching_hint():
    result = checks(signs=unsigned, total=np.sum).run(unsigned)
    assert (result.passed, result.failed) == (["Positive."], ["Signs."])
    assert result.message == (
        "returned 3, but 2 is right.\n  values=[-1, 5]\n  Your answers match a known mistake: signs"
    )


def test_no_hint_is_given_on_a_partial_or_ambiguous_match():
    assert "known" not in checks(signs=unsigned).run(lambda v: 3.0).message
    assert "known" not in checks(one=unsigned, other=unsigned).run(unsigned).message
    assert checks(signs=unsigned).run(np.mean).message == ""


def test_a_stub_is_not_attempted_even_when_wrapped():
    for wrapper in ("", "stub = mean\nmean = lambda values: stub(values)"):
        result = report(STUB.format("mean"), wrapper)
        assert (result.attempted, result.message) == (False, NOT_ATTEMPTED)


@pytest.mark.parametrize(
    "body",
    [
        "if len(values) == 2:\n        raise NotImplementedError()\n    return values.mean()",
        "return __import__('numbers').Complex.conjugate(values)",
    ],
    ids=["half written", "raised by a library"],
)
def test_not_every_not_implemented_error_is_a_stub(body):
    result = report(f"def mean(values):\n    {body}")
    assert result.attempted
    assert result.message.startswith("raised NotImplementedError in cell 1, line")


def test_an_answer_waits_for_an_unattempted_helper():
    result = report(
        STUB.format("total"), "def mean(values):\n    return [total(v) for v in values]"
    )
    assert result.attempted
    assert result.message == "waits for total, which still raises NotImplementedError."


def test_a_cell_that_calls_a_stub_names_it():
    failure = Interpreter(Path.cwd()).run("cell 1", STUB.format("total") + "\ntotal([])")
    assert str(failure) == "it calls total, which still raises NotImplementedError."


def test_an_error_in_another_function_names_that_function():
    helper = "def total(values):\n    return [values[9] for _ in values]"
    message = report(helper, "def mean(values):\n    return total(values)").message
    assert message.startswith("raised IndexError in total, line 2 of cell 1: index 9")
    assert "The line is `return [values[9] for _ in values]`." in message
    own = report(helper.replace("total", "mean")).message
    assert own.startswith("raised IndexError in cell 1, line 2: index 9")


@pytest.mark.parametrize(
    "filename",
    [r"C:\Temp\ipykernel_12\345.py", "/tmp/ipykernel_12/345.py", "<ipython-input-3-9f2c>"],
)
def test_a_kernels_name_for_a_cell_is_never_shown(filename):
    with pytest.raises(ZeroDivisionError) as error:
        exec(compile("1 / 0", filename, "exec"), {"__name__": "__main__"})
    assert raised(error.value).where == "its cell, line 1"


def test_every_kind_of_case_survives_the_cases_file(tmp_path):
    exercise = checks(**{"dropping the signs of μ": unsigned})
    others = [
        Value((np.eye(2, dtype=int), 0.1), (np.array([np.inf]), True), atol=1e-15),
        Choice(([1.0],), [0.0, 1.0], noun="arm"),
        Draws((Seed(3),), [0.5, 0.5], repeats=10),
        Sample((Seed(3),), [0.5], [[0.25]], repeats=10),
    ]
    text = dump_checks([exercise, PublicChecks("other", [], [PublicTest("All.", others)], {})])
    (tmp_path / CASES_FILE).write_bytes(text.replace("\n", "\r\n").encode("ascii"))

    loaded = load_checks(tmp_path)

    assert loaded["mean"].run(unsigned) == exercise.run(unsigned)
    assert repr(loaded["other"].tests[0].cases) == repr(others)
