"""Each of the course's assignments has enough for two quizzes, and every draw suits a paper."""

from collections import Counter
from contextlib import ExitStack
from random import Random

import pytest

from regretkit.reading.layout import notebook_layouts
from regretlab.course import Course
from regretlab.grading.setup import Setup
from regretlab.questions.quizzed import neat
from regretlab.quiz.choosing import choose
from regretlab.quiz.exercises import exercises
from regretlab.quiz.listing import behind
from regretlab.quiz.running import Runner
from regretlab.quiz.short import short_questions
from regretlab.record.decisions import Printed
from regretlab.record.opening import changing, read
from support.courses import CHECKOUT, copy_real_course
from support.quizzes import value_of

COURSE = Course(CHECKOUT)
each_assignment = pytest.mark.parametrize("assignment", COURSE.assignments())


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return copy_real_course(tmp_path_factory.mktemp("quizzes") / "course")


def with_parameters(assignment):
    return [each for each in short_questions(COURSE, assignment) if each.released.drawn]


def shared(variants):
    """The chance that two papers have the same answer."""
    return sum((n / len(variants)) ** 2 for n in Counter(each.key for each in variants).values())


@each_assignment
def test_there_are_eight_questions_with_parameters_and_three_exercises(assignment):
    assert len([each for each in with_parameters(assignment) if not each.unsuited]) >= 8
    assert len(exercises(COURSE, assignment)) >= 3


def test_a_second_quiz_asks_other_questions_and_each_assignment_has_its_turn(whole):
    first = [each.name for each in choose(read(whole), "first", ["ps2_mdps"], [])]
    with changing(whole) as change:
        change.decide(Printed(assignment="first", on=["ps2_mdps"], asked=first))
    second = choose(read(whole), "second", ["ps2_mdps"], [])
    assert len({*first, *(each.name for each in second)}) == 10
    both = choose(read(whole), "both", ["ch1_bandits", "ps1_bandits"], ["ucb_index"])
    assert sorted(Counter(each.assignment for each in both).values()) == [2, 3]
    assert "ps1_bandits/ucb_index" in [each.name for each in both[3:]]


@pytest.mark.slow
@each_assignment
def test_200_draws_can_be_worked_by_hand_and_seldom_copied(assignment):
    for question in with_parameters(assignment):
        variants = [question.variant(Random(n)) for n in range(200)]
        if variants[0].letters:
            assert all(len(set(v.options)) == len(v.options) >= 4 for v in variants), question.name
            assert shared(variants) < 0.27, question.name
        else:
            assert all(neat(v.right) is not None or v.tolerance >= 0.03 for v in variants)
            assert shared(variants) < 0.13, question.name


@pytest.mark.slow
@each_assignment
def test_the_model_answers_and_the_other_code_suit_both_questions(whole, assignment):
    (master,) = notebook_layouts(whole.source(assignment))
    module = "\n".join(slot.source for slot in master.having("answer"))
    with ExitStack() as cleanup:
        runner = Runner(Setup.of(whole, assignment, "landlock"), cleanup)
        for exercise in exercises(whole, assignment):
            for source in (behind(exercise.function, module, exercise.set_up), ""):
                for seed in range(3):
                    found = exercise.variant(source, False, runner, Random(seed))
                    value = value_of(found, set_up=exercise.set_up)
                    assert found.is_own == bool(source), exercise.name
                    assert found.right == pytest.approx(value, rel=1e-5, abs=1e-6)
                edited = [exercise.variant(source, True, runner, Random(n)) for n in range(5)]
                assert all(each.edits for each in edited), exercise.name
                assert sum(each.is_own == bool(source) for each in edited) >= 4, exercise.name
