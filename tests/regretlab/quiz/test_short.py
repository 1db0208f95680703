from collections import Counter
from random import Random

import pytest

from regretlab.grading.kinds import kind_of
from regretlab.questions.quizzed import Quizzed, neat
from regretlab.quiz.short import Short
from support.questions import CELLS

KINDS = {"cost": "number", "pulls": "formula", "order_in_n": "formula", "why_log": "choice"}
KINDS |= {"needed": "choice", "steps": "order", "prove_bound": "proof"}


def short(name, source=None):
    return Short("lab", kind_of(KINDS[name]).posed(name, source or CELLS[name], Random(0)))


def variants(name, source=None, count=40):
    question = short(name, source)
    return [question.variant(Random(n)) for n in range(count)]


def chosen(quizzed):
    return quizzed.options[int(quizzed.right)]


def test_a_number_is_drawn_afresh_and_is_never_the_homeworks():
    homework, found = float(short("cost").released.right[0]), variants("cost")
    for each in found:
        rate = float(each.text.removeprefix("Find the cost of exploring at the rate ")[:-1])
        assert each.right == pytest.approx(rate * 0.2875) != homework
    assert len({each.right for each in found}) == 2


def test_a_number_with_no_parameters_becomes_a_choice():
    found = variants("cost", CELLS["cost"].replace("draw(0.05, 0.1, 0.2)", "0.2"))
    assert {chosen(each) for each in found} == {"`0.0575`"}
    assert {len(set(each.options)) for each in found} == {4}
    assert {each.key for each in found} == set("ABCD")


@pytest.mark.parametrize("name", ["pulls", "order_in_n"])
def test_a_formula_gets_four_options_of_which_the_homework_accepts_one(name):
    posed, kind = short(name).released, kind_of("formula")
    assert {len(set(each.options)) for each in variants(name, count=10)} == {4}
    assert len({chosen(each) for each in variants(name, count=10)}) == 1
    same = iter([f"1 * ({posed.right[0]})", "1 +", "n", "n**2", "n**3"])
    assert kind.rivals(posed, [], lambda text: next(same), Random(0)) == ["n", "n**2", "n**3"]


def test_of_several_right_options_every_paper_has_the_same_one():
    found = variants("needed")
    assert {frozenset(e.options) for e in found} == {
        frozenset(["independent", "Gaussian", "symmetric"])
    }
    assert {chosen(each) for each in found} == {"independent"}
    assert min(Counter(each.key for each in found).values()) >= 7


def test_one_order_on_offer_is_right_though_two_orders_are():
    lower, upper, *rest = ["lower tail", "upper tail", "add the two", "conclude"]
    for each in variants("steps"):
        steps = dict(line.split(". ") for line in each.text.splitlines() if line[:1].isdigit())
        orders = [
            [steps[n].split(" ", 1)[1].removeprefix("the ") for n in o.split(", ")]
            for o in each.options
        ]
        sound = [order in ([lower, upper, *rest], [upper, lower, *rest]) for order in orders]
        assert sound == [at == each.right for at in range(4)]


@pytest.mark.parametrize("name", list(KINDS)[:-1])
def test_no_variant_has_a_title_or_an_explanation(name):
    (each,) = variants(name, count=1)
    reasons = [entry.why for entry in short(name).released.entries if entry.why]
    assert not short(name).unsuited
    assert not any(secret in repr(each) for secret in ["Question", "KEY", *reasons])


def test_what_a_sheet_cannot_hold_says_why():
    assert "one number or one option" in short("prove_bound").unsuited
    assert "picture" in short("cost", CELLS["cost"].replace("Find", "![](a.png) Find")).unsuited
    assert "long" in short("cost", CELLS["cost"].replace("Find", "So. " * 500)).unsuited


@pytest.mark.parametrize(
    "value, meant",
    [
        (0.1 + 0.2, 0.3),
        (2 / 3, 2 / 3),
        (-1.125, -1.125),
        (4.6e8, 4.6e8),
        (1e-12, 0),
        (0.75 + 1e-9, 0.75),
    ]
    + [(value, None) for value in (2**0.5, 0.1234, 12345.0, float("inf"), float("nan"))],
)
def test_only_a_few_digits_or_a_simple_fraction_can_be_worked_by_hand(value, meant):
    assert neat(value) == meant


def test_the_key_gives_the_range_and_any_fraction():
    assert Quizzed(right=-2 / 3, tolerance=0.01).key == "−0.6667 = −2/3 (−0.6733 to −0.66)"
    assert Quizzed(right=1234567).key == "1234567 (exactly)"
