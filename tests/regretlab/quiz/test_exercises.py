from contextlib import ExitStack
from random import Random

import numpy as np
import pytest

from regretlab.errors import RegretlabError
from regretlab.grading.setup import Setup
from regretlab.quiz.exercises import exercises
from regretlab.quiz.running import Runner
from support.quizzes import ON_TINY, ask_about_code, value_of

RIGHT = '''def average(values: list[float]) -> float:
    """The mean: a formula that the paper must not print."""
    total = 0  # nor this
    for value in values:
        total += value
    return total / len(values)'''


@pytest.fixture(scope="module")
def ask(course):
    ask_about_code(course)
    average = exercises(course, "tiny")[0]
    with ExitStack() as cleanup:
        runner = Runner(Setup.of(course, "tiny", "landlock"), cleanup)
        yield lambda code, edited=False, seed=0: average.variant(code, edited, runner, Random(seed))


def values_in(question):
    return eval(question.given.partition("np.array")[2])


def test_the_paper_has_their_code_and_none_of_their_words(ask):
    question = ask(RIGHT)
    assert question.is_own
    assert question.code.splitlines()[:2] == ["def average(values):", "    total = 0"]
    assert question.right == sum(values_in(question)) / 4


def test_the_key_is_what_wrong_code_gives(ask):
    question = ask("def average(values):\n    return values.sum() / (len(values) + 1)")
    assert question.is_own and question.right == sum(values_in(question)) / 5


def test_only_the_change_in_the_key_gives_the_value(ask):
    found = [ask(RIGHT, edited=True, seed=seed) for seed in range(12)]
    for each in found:
        stated = float(each.text.split("` is ")[1].removesuffix(". Which change?"))
        fits = [value_of(each, edit) == pytest.approx(stated, rel=0.01) for edit in each.edits]
        assert each.is_own and fits == [at == each.right for at in range(4)]
        assert value_of(each) != pytest.approx(stated, rel=0.01)
    assert {each.key for each in found} == set("ABCD")


UNSUITED = {
    "stub": "raise NotImplementedError()",
    "constant": "return 7",
    "random": "return values.mean() + np.random.randint(2)",
    "random under another name": "return values.mean() + getattr(np, 'ran' + 'dom').randint(9)",
    "long": "total = 0\n" + "    total += 1\n" * 20 + "    return total + values.sum()",
    "wide": "return values.sum()" + " + 0" * 400,
    "deep": "return " + "-" * 9000 + "values[0]",
    "many steps": "return sum(values[0] for _ in range(1000))",
    "caught": "try:\n        while 1: x = 1\n    except OSError:\n        return values[0]",
    "not by hand": "return np.log(values.sum())",
    "not a number": "return values",
    "dies": "import os; os._exit(0)",
    "sleeps": "import select; select.select([], [], [])",
    "not Python": "return (",
}


@pytest.mark.parametrize("body", UNSUITED.values(), ids=UNSUITED)
def test_other_code_takes_the_place_of_code_that_does_not_suit(ask, body):
    question = ask(f"def average(values):\n    {body}")
    assert not question.is_own
    assert question.code == "def midrange(values):\n    return (values.max() + values.min()) / 2"
    assert question.right == (max(values_in(question)) + min(values_in(question))) / 2


def test_their_code_runs_in_the_sandbox(ask, course, tmp_path):
    for path, mode in ((course.state / "seed", "r"), (tmp_path / "escaped", "w")):
        code = f"def average(values):\n    open({str(path)!r}, {mode!r})\n    return values[0]"
        assert not ask(code).is_own
    assert not (tmp_path / "escaped").exists()


def test_one_students_code_cannot_change_the_next_ones_key(ask):
    assert ask("np.sum = np.max\ndef average(values):\n    return np.sum(values)").is_own
    question = ask("def average(values):\n    return np.sum(values)")
    assert question.right == sum(values_in(question))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"average":', '"averge":', "Did you mean 'average'"),
        ("QUIZ =", "QUIZZES =", "must set QUIZ"),
        ("values.max()", "np.random.rand()", "midrange must be defined there"),
    ],
)
def test_a_slip_in_the_instructors_file_is_named(tiny, old, new, message):
    ask_about_code(tiny, ON_TINY.replace(old, new))
    with pytest.raises(RegretlabError, match=message):
        exercises(tiny, "tiny")


def test_no_change_on_offer_divides_by_zero(ask):
    code = "def average(v):\n    ones = v * 0 + 1\n    return (2 * v + 1 / (1 / ones)).sum()"
    for seed in range(6):
        question = ask(code, edited=True, seed=seed)
        with np.errstate(all="raise"):
            assert question.is_own and len({value_of(question, e) for e in question.edits}) == 4
