"""Rubrics as instructors write them."""

import pytest

from regretkit.reading.layout import notebook_layouts
from regretlab.authoring.structure import structure_problems
from regretlab.course import Course
from regretlab.desk import drafts
from regretlab.record.scheme import Scheme, parse
from regretlab.record.tasks import Refused, Task
from support.courses import CHECKOUT
from support.released import FIRST, unpack


def task(name, points=5):
    return Task("tiny", name, points, "written")


def assert_every_rubric_adds_up(course):
    for assignment in course.assignments():
        scheme = Scheme(course, assignment)
        for layout in notebook_layouts(course.source(assignment)):
            for slot in layout.of_kind("written"):
                points = slot.points or 5  # an optional one can be given any
                rubric = scheme.rubric(task(slot.name, points))
                assert rubric.sum(rubric.whole) == pytest.approx(points), slot.name
                assert "|" not in rubric.notes[:1] and not rubric.unread, slot.name


def test_the_courses_rubrics_add_up():
    assert_every_rubric_adds_up(Course(CHECKOUT))


def test_the_first_releases_schemes_open_as_they_are(tmp_path):
    course = Course(unpack(FIRST, tmp_path) / "course")
    assert len(course.assignments()) == 5
    assert_every_rubric_adds_up(course)


def test_items_partial_credits_deductions_and_notes_are_told_apart():
    rubric = parse(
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
    assert parse("- -2 pt: Wrong sign", 5).decide([0], None).points == 3


def test_thirds_add_up_to_full_marks():
    rubric = parse("- 33.3%: A\n- 33.3%: B\n- 33.3%: C", 5)
    assert [rubric.decide(chosen, None).points for chosen in ([0, 1, 2], [0, 1])] == [5, 3.33]


@pytest.mark.parametrize(
    "line",
    [
        "-2 pt: Copied from a classmate",
        "2 marks: Concludes",
        "- 2 marks Concludes",
        "- 2 Points: Concludes",
        "- (2 pt) Concludes",
        "- [2 marks] Concludes",
        "- Concludes (2 points).",
        "- Concludes: 40%",
        "- 2: Concludes",
        "- 1/2 pt: Concludes",
        "- ½ pt: Concludes",
        "- –1 pt: No units",
        "- 2\u00a0pt: Concludes",
        "• 2 pt: Concludes",
        "2) 2 pt: Concludes",
        "| Concludes | 2 pt |",
    ],
)
def test_a_line_that_only_looks_like_an_item_is_pointed_out(line):
    for gap in ("\n", "\n\n"):
        rubric = parse(f"- 5 pt: Sums{gap}{line}", 5)
        assert (len(rubric.items), rubric.unread) == (1, [line])
        assert line in drafts.rubric(rubric)["warning"]


def test_notes_with_numbers_are_left_alone():
    notes = "- 50% of the class forget this.\n\n2 points are enough.\n\n1. Take off 1 pt at most."
    assert parse(f"- 5 pt: Shows that\n  2 points fix a line\n\n{notes}", 5).unread == []


@pytest.mark.parametrize(
    ("scheme", "problem"),
    [
        (b"## why_centre\n- 5 pt: Sums\n-2 pt: Copied", "not read as an item: “-2 pt: Copied”"),
        (b"## why_centre\n- 3 pt: Sums\n## why_centre\n- 2 pt: Ends", "`## why_centre` twice"),
        ("## why_centre\n- 5 pt: Hölder".encode("cp1252"), "not in UTF-8"),
        (b"## why_centre\nAny.\n## lost\n- 2 marks: Sums", "lost has a marking scheme but no cell"),
        (b"## why_centre\nAny.\n## lost\n- Sums (2 marks)", "lost has a marking scheme but no"),
    ],
)
def test_build_refuses_a_scheme_of_which_a_part_would_be_lost(course, scheme, problem):
    (course.solutions / "marking" / "tiny.md").write_bytes(scheme)
    (found,) = structure_problems(course, "tiny")
    assert problem in found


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
