from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath

import numpy as np
import pytest

from regretkit.checks.calls import Foreign, Raised, Seed, attempt, plain
from regretkit.checks.cases import Choice, Value
from regretkit.student.public import PublicChecks, PublicTest, dump_checks, parse_checks
from regretlab.sandbox.handles import pack_lending
from regretlab.sandbox.wire import pack, unpack


def problem(case, value):
    return case.judge(attempt(lambda: value, ())).problem


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "returned None. Is a `return` missing?"),
        ("1 2", "returned the text '1 2', not shape (2,)."),
        ({0: 1.0}, "returned a dict, not shape (2,)."),
        (["a", np.nan, 3], "returned a list or array that is ragged or holds something"),
        ([[1.0], [2.0, 3.0]], "returned a list or array that is ragged"),
        (np.nan, "returned a single number, not shape (2,)."),
        ([[1.0], [2.0]], "returned shape (2, 1), not shape (2,)."),
        ([9.0, np.nan], "returned NaN at [1]."),
        ([1.0, 9.0], "returned 9 at [1], but 2 is right."),
        ([np.inf, 2.0], "returned inf at [0], but 1 is right."),
    ],
)
def test_faults_come_in_the_order_return_type_shape_nan_value(value, message):
    assert problem(Value((), [1.0, 2.0]), value).startswith(message)


@pytest.mark.parametrize(
    "value", [2, 2.0, np.float32(2), np.uint8(2), np.array(2.0), Fraction(2), Decimal(2)]
)
def test_any_kind_of_number_will_do(value):
    assert not problem(Value((), 2.0), value)


def test_an_object_that_equals_everything_is_not_a_number():
    class Agreeable:
        def __eq__(self, other):
            return True

    assert attempt(Agreeable, ()) == Foreign("Agreeable")
    assert "type Agreeable" in problem(Value((), 2.0), Agreeable())


def test_the_tolerance_is_absolute_plus_relative():
    case = Value((), 100.0, rtol=0.01, atol=0.5)
    wrong = [bool(problem(case, value)) for value in (98.49, 98.51, 101.49, 101.51)]
    assert wrong == [True, False, False, True]


def test_close_numbers_are_shown_apart():
    message = problem(Value((), 1.0, rtol=0, atol=0), 1 + 1e-10)
    assert message == "returned 1.0000000001, but 1 is right."


def test_infinity_matches_only_itself_and_nan_cannot_be_expected():
    wrong = [bool(problem(Value((), np.inf), value)) for value in (np.inf, 1e308, -np.inf)]
    assert wrong == [False, True, True]
    with pytest.raises(ValueError, match="NaN"):
        Value((), [np.nan])


def test_a_tuple_is_judged_item_by_item():
    case = Value((), (np.ones(2), 3))
    assert not problem(case, ([1, 1], 3))
    assert problem(case, 3) == problem(case, (1, 1, 3)) == "must return a tuple of 2 values."
    assert problem(case, ([1, 1], 4)) == "returned 4 in item 1 of the tuple, but 3 is right."
    assert problem(case, ([1, 1], None)).startswith("returned None in item 1 of the tuple")


def test_any_maximiser_is_a_right_choice():
    case = Choice((), [np.inf, 1.0, np.inf], noun="arm", measure="index")
    assert not any(problem(case, value) for value in (0, 2, 2.0, np.int8(2)))
    assert problem(case, 1) == "chose arm 1, but arm 0 has the higher index."
    for value in (-1, 3, 0.5, np.inf):
        assert "a whole number from 0 to 2" in problem(case, value)


def test_a_table_of_choices_names_the_first_wrong_row():
    case = Choice((), [[1, 0], [0, 1], [0, 1]])
    assert not problem(case, [0, 1, 1])
    assert problem(case, [0, 0, 0]).startswith("chose option 0 at [1]")


def test_an_answer_cannot_change_its_case():
    case = Value(([1.0],), 2.0)
    assert attempt(lambda values: values.__iadd__(1)[0], case.args, 3) == [2, 2, 2]
    assert case.args[0] == [1.0]


def test_repeated_calls_share_one_seeded_generator():
    assert attempt(lambda rng: rng.random(), [Seed(1)], 3) == [*np.random.default_rng(1).random(3)]


def test_an_exit_costs_one_call_but_an_interrupt_goes_through():
    def stop(error):
        raise error

    assert attempt(stop, [SystemExit(0)]) == Raised(
        "SystemExit", "0", family="SystemExit BaseException object"
    )
    with pytest.raises(KeyboardInterrupt):
        attempt(stop, [KeyboardInterrupt()])


def test_a_list_of_text_arrives_as_a_list_of_its_own():
    case = Value((["vole", "hare"],), 1)
    assert unpack(pack_lending(case.args)[0]) == [["vole", "hare"]]
    assert attempt(lambda names: names.pop(), case.args) == "hare"
    assert case.describe(["names"], case.judge(0)) == "names=['vole', 'hare']"


def test_an_argument_that_cannot_reach_an_answer_is_refused():
    with pytest.raises(TypeError, match="a PurePosixPath cannot be an argument"):
        pack_lending(Value((PurePosixPath("vole"),), 1).args)


STRUCTURES = [
    *("vole", "", {"mean": 0.5, "name": "vole"}, {(0, 1): [1.5, 2]}, {1, 2}, [[1], [2, 3]], 1 + 2j),
    *(np.array([1j, 2]), ("hare", np.array([0.5, 2])), [None, {"deep": {"er": 0.1}}], {}, 0.25),
]


@pytest.mark.parametrize("expected", STRUCTURES, ids=repr)
def test_a_structure_survives_the_wire_and_the_release_and_no_other_passes_for_it(expected):
    cases = [Value((expected, np.array([1j * n, 2])), expected) for n in range(3)]
    shipped = PublicChecks("same", ["value", "z"], [PublicTest("Is the same.", cases)], {})
    checks = parse_checks(dump_checks([shipped]))["same"]
    (arrived, _) = unpack(pack_lending(cases[0].args)[0])
    assert type(arrived) is type(expected)
    assert checks.run(lambda value, z: value).message == ""
    for other in [*STRUCTURES, None, object(), [[[[[[[[[[1]]]]]]]]]]]:
        crossed = unpack(pack(plain(other)))
        assert bool(cases[0].judge(crossed).problem) == (other is not expected)
        assert bool(checks.run(lambda value, z, other=other: other).message) == (
            other is not expected
        )
