"""Rubrics as instructors write them, and what becomes of a judgement when one is edited."""

import pytest

from regretkit.reading.layout import notebook_layouts
from regretlab.course import Course
from regretlab.record.rubric import Rubric, Scheme
from regretlab.record.tasks import Refused, Task
from support.courses import CHECKOUT
from support.released import FIRST, unpack

THREE = "- 2 pt: Subtracts the mean\n- 2 pt: Sums the terms\n- 1 pt: Concludes"


def task(name, points=5):
    return Task("tiny", name, points, False)


def assert_every_rubric_adds_up(course):
    for assignment in course.assignments():
        scheme = Scheme(course, assignment)
        for layout in notebook_layouts(course.source(assignment)):
            for slot in layout.having("written"):
                rubric = scheme.rubric(task(slot.name, slot.points))
                assert rubric.sum(rubric.whole) == pytest.approx(slot.points), slot.name
                assert "|" not in rubric.notes[:1], slot.name


def test_the_courses_rubrics_add_up():
    assert_every_rubric_adds_up(Course(CHECKOUT))


def test_the_first_releases_schemes_open_as_they_are(tmp_path):
    course = Course(unpack(FIRST, tmp_path) / "course")
    assert len(course.assignments()) == 5
    assert_every_rubric_adds_up(course)


def test_items_partial_credits_deductions_and_notes_are_told_apart():
    rubric = Rubric.parse(
        "- 60%, method: Sums\n  over $n$ terms\n  - 1,5 pt: A slip\n* **2 points**: Concludes\n"
        "- -1 pt: No units\n\n- 50% of the class forget this.",
        5,
    )

    assert [(item.text, item.points, item.parent) for item in rubric.items] == [
        ("method: Sums over $n$ terms", 3, None),
        ("A slip", 1.5, 0),
        ("Concludes", 2, None),
        ("No units", -1, None),
    ]
    assert rubric.notes == "- 50% of the class forget this."
    assert [rubric.decide(chosen, None).points for chosen in ([1, 2, 3], [3], [])] == [
        2.5,
        0,
        None,
    ]
    with pytest.raises(Refused, match="instead of its item"):
        rubric.decide([0, 1], None)


def test_a_rubric_of_deductions_starts_from_full_marks():
    assert Rubric.parse("- -2 pt: Wrong sign", 5).decide([0], None).points == 3


@pytest.mark.parametrize(
    ("edited", "texts", "points"),
    [
        (THREE.replace("2 pt: Sums", "3 pt: Sums"), ["Sums the terms"], 3.5),
        (THREE.replace("Sums the terms", "Adds up"), ["Adds up"], 2.5),
        ("- 1 pt: Concludes\n- 4 pt: Sums the terms", ["Sums the terms"], 4.5),
        ("- 1 pt: Concludes\n- 4 pt: Sums all the terms", ["Sums all the terms"], 4.5),
        ("- 2 pt: Subtracts the mean\n- 3 pt: Concludes", [], 0.5),
        ("- 5 pt: Sums the terms", ["Sums the terms"], 5),
    ],
)
def test_a_judgement_follows_its_items_through_an_edit(edited, texts, points):
    earlier = Rubric.parse(THREE, 5).decide([1], 0.5)

    decision = Rubric.parse(edited, 5).redecide(earlier)

    assert ([item.text for item in decision.items], decision.points) == (texts, points)


def test_two_items_with_the_same_words_stay_apart():
    rubric = Rubric.parse("- 2 pt: A\n  - 1 pt: Half\n- 3 pt: B\n  - 1.5 pt: Half", 5)
    assert rubric.chosen(rubric.decide([3], None)) == [3]


def test_rewriting_one_rubric_keeps_the_rest_of_the_file(tmp_path):
    path = tmp_path / "solutions/marking/tiny.md"
    path.parent.mkdir(parents=True)
    saved = "# T\n\nBe kind.\n\n## q10\n\nTen é\n\n## q1\n\nOld\n\n## q2\n\nTwo\n"
    path.write_bytes(saved.replace("\n", "\r\n").encode("utf-8-sig"))
    course = Course(tmp_path)

    Scheme(course, "tiny").rewrite(task("q1"), "New")
    Scheme(course, "tiny").rewrite(task("q3"), "Three")

    expected = saved.replace("Old", "New") + "\n## q3\n\nThree\n"
    assert path.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert Scheme(course, "tiny").preamble == "Be kind."
