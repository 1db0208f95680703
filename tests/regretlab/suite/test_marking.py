import tracemalloc

import pytest

from regretkit.reading.program import Program, Step
from regretkit.reading.statements import statements
from regretlab.limits import Limits
from regretlab.sandbox.budget import Budget
from regretlab.sandbox.wire import WireError, pack
from regretlab.suite import catalogue
from regretlab.suite.retry import Known, Lender, Memory
from support.courses import cell, released, solved
from support.grading import grade, scores, worker_for
from support.marking import HALF_RIGHT

pytestmark = pytest.mark.xdist_group("marking")

WRONG_AVERAGE = "def average(values):\n    return values.sum() / (len(values) + 1)"
FAILS_BELOW_0 = "def average(values):\n    assert min(values) >= 0\n    return values.mean()"
TWO_RUNS = """
def test_two_runs(student, plot):
    'Title.'
    for value in (1, -1):
        found = student.average([float(value)])
        plot(str(value), "x", "y", yours=[found] * 2, reference=[value] * 2)
        assert found == value, "is wrong."
"""


@pytest.fixture(scope="module")
def worker(course):
    with worker_for(course, exercise_cpu_seconds=0.7) as running:
        yield running


def test_a_right_answer_gets_no_hint_and_a_stub_is_not_attempted(course, worker):
    assert [(e.message, e.mistake) for e in grade(worker, solved(course)).exercises][0] == (
        "average: passes every test.",
        "",
    )
    blank = grade(worker, released(course)).exercises[0]
    assert blank.message.startswith("average: not attempted")
    assert not blank.attempted


def test_a_known_mistake_is_named_and_an_unknown_one_is_not(course, worker):
    known = "def average(values):\n    return sum(values) / (len(values) - 1)"
    assert grade(worker, solved(course, average=known)).exercises[0].message == (
        "average: returned 4.5, but 3 is right.\n  values=[1, 2, 6]\n"
        "  Your answers match a known mistake: dividing by one less than the count."
    )
    assert grade(worker, solved(course, average=WRONG_AVERAGE)).exercises[0].mistake == ""


def test_an_exception_is_placed_at_the_students_own_cell_and_line(course, worker):
    broken = "def average(values):\n    count = len(values)\n    return totl / count"
    message = grade(worker, solved(course, average=broken)).exercises[0].message
    assert "NameError in cell 4 (average), line 3" in message
    assert "return totl / count" in message


@pytest.mark.parametrize(
    "helper",
    [
        WRONG_AVERAGE,
        "def average(values):\n    return values.maen()",
        "def average(values):\n    while values.size: pass",
        "def average(values):\n    return values.sum( / 2",
    ],
)
def test_one_mistake_costs_once(course, worker, helper):
    result = grade(worker, solved(course, average=helper))
    assert scores(result) == [0, 3, 3]
    assert result.exercises[1].borrowed == ["average"]
    assert "correct values from average" in result.exercises[1].message


def test_a_helper_reached_through_another_function_by_keyword_is_lent_too(course, worker):
    indirect = (
        "def middle(values):\n    return average(values=list(values))\n"
        "def centred(values):\n    return values - middle(values)"
    )
    assert scores(grade(worker, solved(course, average=WRONG_AVERAGE, centred=indirect))) == [
        0,
        3,
        3,
    ]


def test_a_retry_names_the_second_mistake_rather_than_the_first(course, worker):
    backwards = "def centred(values):\n    return average(values) - values"
    result = grade(worker, solved(course, average=WRONG_AVERAGE, centred=backwards))
    assert scores(result) == [0, 0, 3]
    assert result.exercises[1].mistake == "subtracting the wrong way round."


@pytest.mark.parametrize(
    "helper",
    [
        None,
        "# nothing here",
        "def average(values):\n    return 0",
        "average = lambda values: 0",
        "def average(values):\n    return values[0] - centred(values)[0]",
        "average = None",
        "average = print",
        "def average(values):\n    print(values)",
        "def average(values):\n    print(f'{values.shape}')\n    return 0.0",
        "def average(values):\n    return np.zeros(len(values))",
        "def average(values):\n    (",
    ],
)
def test_a_helper_that_was_not_attempted_is_not_lent(course, worker, helper):
    stub = "".join(cell(released(course), "average")["source"])
    assert scores(grade(worker, solved(course, average=helper or stub))) == [0, 0, 3]


def test_a_later_exercise_is_never_lent_to_an_earlier_one(course, worker):
    notebook = solved(
        course,
        average="def average(values):\n    return values[0] - centred(values)[0]",
        centred="def centred(values):\n    return values * 2",
    )
    assert scores(grade(worker, notebook)) == [0, 0, 3]


def test_a_lent_helper_brings_neither_its_code_nor_its_errors(course, worker):
    prying = (
        "def centred(values):\n    import sys\n    try:\n        average('text')\n"
        "    except Exception as error:\n"
        "        raise ValueError(error, average.__module__, 'solutions' in sys.modules)"
    )
    result = grade(worker, solved(course, average=WRONG_AVERAGE, centred=prying))
    assert "average does not accept these arguments" in result.exercises[1].message
    assert "'regretlab.sandbox.child', False" in result.exercises[1].message


def test_unseeded_randomness_gives_the_same_result_every_time(course, worker):
    noisy = (
        "import random\ndef average(values):\n"
        "    return random.random() + np.random.rand() + np.random.default_rng().random()"
        " + hash('a') % 7"
    )
    first, second = (grade(worker, solved(course, average=noisy)) for _ in range(2))
    assert first == second


def test_a_closed_loop_keeps_the_students_curve_beside_the_references(course, worker):
    worst = "def largest(values):\n    return values.argmin()"
    (curve,) = grade(worker, solved(course, largest=worst)).exercises[2].curves
    assert curve.x[-1] == 50
    assert curve.yours[-1] > curve.reference[-1] == 0


def test_a_lost_test_keeps_no_chart_of_a_run_that_passed(tiny):
    with (tiny.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write(TWO_RUNS)
    with worker_for(tiny) as own:
        results = [grade(own, solved(tiny, average=code)) for code in (HALF_RIGHT, FAILS_BELOW_0)]
    assert [[curve.title for curve in each.exercises[0].curves] for each in results] == [["-1"], []]


def test_reading_a_vast_assignment_takes_memory_in_proportion():
    names = [",".join(f"{letter}{n}" for n in range(2000)) for letter in "ab"]
    tracemalloc.start()
    Program(steps=[Step("cell 1", *statements("=".join(names)))]).needed_for(["a0"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 2**20


def test_questions_to_a_lent_helper_count_against_the_time_limit(course, worker):
    flood = "def centred(values):\n    while True: average(np.zeros(100_000))"
    notebook = solved(course, average=WRONG_AVERAGE.replace("sum()", "sum(9)"), centred=flood)
    assert "s of CPU time" in grade(worker, notebook).exercises[1].message


def test_a_right_helper_of_another_type_does_not_cost_its_caller(course, worker):
    exact = "from decimal import Decimal\ndef average(values):\n    return Decimal(values.mean())"
    result = grade(worker, solved(course, average=exact))
    assert (scores(result), result.exercises[1].borrowed) == ([4, 3, 3], ["average"])


@pytest.mark.parametrize(
    ("helper", "caller"),
    [
        ("def average(xs):\n    return xs.sum()", "values - average(xs=values)"),
        ("def average(xs):\n    return xs.sum( / 2", "values - average(xs=values)"),
        (WRONG_AVERAGE, "values - globals()['aver' + 'age'](values)"),
    ],
)
def test_a_slip_costs_once_however_the_helper_is_called(course, worker, helper, caller):
    centred = f"def centred(values):\n    return {caller}"
    assert scores(grade(worker, solved(course, average=helper, centred=centred))) == [0, 3, 3]


def test_a_slip_in_the_students_own_helper_is_said_to_be_shared(course, worker):
    notebook = solved(
        course,
        average="def mine(xs):\n    return xs.sum()\ndef average(values):\n    return mine(values)",
        centred="def centred(values):\n    return values - mine(values)",
    )
    average, centred, largest = grade(worker, notebook).exercises
    assert "average and centred share your own mine" in average.message
    assert ("share" in centred.message, "share" in largest.message) == (True, False)


def test_code_below_a_leftover_raise_is_pointed_out(course, worker):
    leftover = "def average(values):\n    raise NotImplementedError()\n    return values.mean()"
    assert (
        "Delete that `raise`"
        in grade(worker, solved(course, average=leftover)).exercises[0].message
    )


def test_a_remembered_reply_costs_its_time_and_goes_only_to_whom_the_helper_is_lent(monkeypatch):
    monkeypatch.setattr(catalogue, "reference", lambda name: len)
    question, memory = pack(["average", None, "", [1.0], []]), Memory()
    memory.keep(question, Known("average", b"reply", seconds=0.25))
    budget = Budget("exercise", 1, Limits())
    assert Lender(None, memory, ["average"]).answer(question, budget) == b"reply"
    assert budget.cpu == 0.25
    with pytest.raises(WireError):
        Lender(None, memory, ["centred"]).answer(question, budget)


OWN_FIXTURES = '''
import pytest

@pytest.fixture
def seed():
    return 5

def test_overridden(seed):
    """Gets the suite's own seed."""
    assert seed == 5

@pytest.mark.parametrize("size", [1, 2])
def test_parametrized(student, rng, size):
    """Takes the first of falling values."""
    assert student.largest.choose(size, -rng.random(size).cumsum()) == 0
'''


def test_a_suite_may_use_pytests_fixtures_and_parameters(tiny):
    (tiny.suites / "tiny" / "test_largest.py").write_text(OWN_FIXTURES)
    with worker_for(tiny) as worker:
        result = grade(worker, solved(tiny, largest="largest = lambda values: len(values) - 1"))
    assert [test.passed for test in result.exercises[2].tests] == [True, True, False]
