"""The course's own short questions and proofs. `audit` tries their routes and lazy chains."""

import pytest

from benchmarks.proofs import refutations
from regretkit.reading.layout import notebook_layouts
from regretlab.course import Course
from regretlab.questions.posed import read_questions
from support.courses import CHECKOUT
from support.theorems import BOUND_PROOF, IDENTITY_PROOF, checked

COURSE = Course(CHECKOUT)


@pytest.mark.parametrize("assignment", COURSE.assignments())
def test_code_has_70_points_and_a_person_reads_one_answer(assignment):
    (layout,) = notebook_layouts(COURSE.release(assignment))
    assert (sum(layout.points.values()), sum(task.points for task in layout.tasks)) == (70, 100)
    assert len([task for task in layout.of_kind("written") if task.points]) == 1
    questions = read_questions(COURSE, assignment)
    proofs = [questions[task.name] for task in layout.of_kind("proof") if task.points]
    assert len(proofs) >= 2 and all(len(set(each.right)) >= 2 for each in proofs)


def test_the_simulation_lemma_takes_routes_that_the_course_does_not_list():
    questions = read_questions(COURSE, "ps3_sample_complexity")
    for name, route in (("identity", IDENTITY_PROOF), ("bound", BOUND_PROOF)):
        posed = questions[f"prove_simulation_{name}"]
        assert route not in posed.right and checked(route, posed.form).share == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assignment", "name"),
    [("ps1_bandits", "prove_count_bound"), ("ps3_sample_complexity", "prove_simulation_bound")],
)
def test_a_mutated_step_that_one_seed_refutes_is_refuted_by_all(assignment, name):
    counts = list(refutations(read_questions(COURSE, assignment)[name], range(3)).values())
    assert set(counts) == {0, 3} and counts.count(3) > 0.6 * len(counts)
