"""A mark is a function of its items and its adjustment, through every edit of the rubric."""

import random
from contextlib import suppress
from itertools import count

import nbformat
import pytest
from msgspec.structs import replace

from regretlab.authoring.build import build
from regretlab.desk import drafts
from regretlab.desk.marking import Desk, Undo
from regretlab.desk.revising import Revise
from regretlab.grading.batch import grade_assignment
from regretlab.record import backups
from regretlab.record.decisions import Marked
from regretlab.record.opening import read, standings
from regretlab.record.tasks import Overtaken, Refused
from regretlab.record.waits import Reason
from regretlab.term import log
from support.courses import cell, copy_course, gradebook, solved, submit
from support.marking import in_the_formgrader, set_mark
from support.rubrics import PLACE, QUESTION, edit, full, give, rubric_now, write_rubric
from support.term import regretlab, waits

pytestmark = pytest.mark.xdist_group("rubric edits")
STUDENTS = ("ana", "bo", "cy")
THREE = "- 2 pt: Subtracts\n- 2 pt: Sums\n- 1 pt: Concludes"
LATER = "2026-01-11 12:00:00.000000 UTC"


@pytest.fixture(scope="module")
def graded(course):
    write_rubric(course, THREE)
    for student in STUDENTS:
        submit(course, student, solved(course, why_centre=f"{student} says so"))
    grade_assignment(course, "tiny", jobs=1)
    return course


@pytest.fixture
def ours(graded, tmp_path):
    return copy_course(graded.root, tmp_path / "course")


def marks(course):
    works = standings(course, "tiny").works
    return {w.student: mark for w in works for mark in w.marks if mark.task.name == QUESTION}


def points(course):
    """Of those who have a mark, or the reason for which it waits."""
    return {
        student: mark.waits[0].reason if mark.waits else mark.score
        for student, mark in marks(course).items()
        if not mark.waits_for(Reason.UNMARKED)
    }


def told(course, student):
    return [(line.kind, line.text, line.points) for line in marks(course)[student].items]


def earned(course, student):
    return [item.text for item in marks(course)[student].given.last.items]


def test_the_same_keys_give_the_same_mark_before_and_after_an_edit(ours):
    give(ours, "ana", full(ours)["items"][:2], full(ours)["adjustment"])
    edit(ours, THREE.replace("2 pt: Subtracts", "1.5 pt: Subtracts"))
    give(ours, "bo", full(ours)["items"][:2], full(ours)["adjustment"])
    assert points(ours) == {"ana": 3.5, "bo": 3.5}


def test_an_adjustment_outlasts_the_limit(ours):
    give(ours, "ana", [0, 1], 0.5)
    edit(ours, THREE.replace("2 pt: Sums", "2.9 pt: Sums"))
    assert told(ours, "ana")[-2:] == [
        ("other", "The marker's adjustment", 0.5),
        ("other", "A mark cannot go above 5", -0.4),
    ]
    give(ours, "ana", [0, 1], 0.5, comment="Saved again, as it is shown.")
    with pytest.raises(Refused, match="out of range"):
        give(ours, "ana", [0, 1], 5)
    assert points(ours) == {"ana": 5}

    edit(ours, THREE)

    assert points(ours) == {"ana": 4.5}


def test_an_edit_is_one_line_of_the_log_and_the_marks_stay_their_markers(ours):
    give(ours, "ana", [0], by="Sam")
    give(ours, "bo", [2], by="Noor")
    edit(ours, THREE.replace("2 pt: Subtracts", "1 pt: Subtracts"))

    assert [marks(ours)[each].given.last.by for each in ("ana", "bo")] == ["Sam", "Noor"]
    assert sum(isinstance(each, Marked) for each in read(ours).log.everything) == 2
    assert [(e.whom, e.before, e.change) for e in log.lines(read(ours)) if e.by == "Editor"] == [
        ("ana", 2, "moved it to 1"),
        ("", None, "applied a rubric to why_centre: 1 for Subtracts; 2 for Sums; 1 for Concludes"),
    ]
    with gradebook(ours) as book:
        assert book.find_grade(QUESTION, "tiny", "tiny", "ana").score == 1


def test_a_line_in_a_deleted_items_place_is_nobodys_until_the_marker_says(ours):
    give(ours, "ana", [0, 2])
    source = THREE.replace("1 pt: Concludes", "-2 pt: Copied from a classmate")
    request = Revise(**PLACE, marker="Sam", rubric=rubric_now(ours).version, source=source)

    (gone,) = Desk(ours).revise(request)["gone"]
    assert (gone["text"], gone["answers"], gone["became"]) == ("Concludes", 1, None)
    with pytest.raises(Refused, match="deleted or reworded"):
        Desk(ours).revise(replace(request, apply=True))
    assert rubric_now(ours).source == THREE

    edit(ours, source)
    assert (points(ours), earned(ours, "ana")) == ({"ana": 2}, ["Subtracts"])
    edit(ours, THREE)
    assert points(ours) == {"ana": 3}


def test_a_new_item_with_the_old_words_of_a_reworded_one_has_no_students(ours):
    give(ours, "ana", [2])
    edit(ours, THREE.replace("Concludes", "Ends"), {"Concludes": "Ends"})
    edit(ours, THREE.replace("Concludes", "Ends") + "\n- -1 pt: Concludes")
    assert (points(ours), earned(ours, "ana")) == ({"ana": 1}, ["Ends"])


def test_partial_credits_with_the_same_words_go_with_their_items(ours):
    write_rubric(ours, "- 2 pt: A\n  - 1 pt: Half\n- 3 pt: B\n  - 1 pt: Half")
    give(ours, "ana", [1])
    give(ours, "bo", [3])

    write_rubric(ours, "- 3 pt: B\n  - 1 pt: Half")
    assert points(ours) == {"ana": Reason.RUBRIC_CHANGED, "bo": 1}

    edit(ours, "- 3 pt: B\n  - 1 pt: Half\n- 2 pt: C\n  - 0.5 pt: Half", {"A": "C"})
    assert points(ours) == {"ana": 0.5, "bo": 1}


def test_of_two_items_that_are_alike_neither_is_taken_for_the_other(ours):
    write_rubric(ours, "- 1 pt: Right\n- 2 pt: Right\n- 2 pt: Ends")
    give(ours, "ana", [1])
    write_rubric(ours, "- 2 pt: Right\n- 3 pt: Right")
    assert points(ours) == {"ana": Reason.RUBRIC_CHANGED}


@pytest.mark.parametrize(
    ("source", "waiting"),
    [
        ("- 1 pt: Concludes\n- 2 pt: Sums\n- 2 pt: Subtracts\n\nA note.", []),
        (THREE + "\n- -1 pt: Copied", []),
        (THREE.replace("2 pt: Sums", "1 pt: Sums"), ["bo"]),
        (THREE.replace("- 2 pt: Sums\n", ""), ["bo"]),
        (THREE.replace("Sums", "Sums the terms"), ["ana", "bo"]),
        (THREE + "\n- 1 pt: Gives an example", ["ana", "bo"]),
    ],
)
def test_after_an_edit_of_the_file_the_marks_in_doubt_wait(ours, source, waiting):
    give(ours, "ana", [0])
    give(ours, "bo", [1])
    set_mark(ours, "tiny", "cy", QUESTION, 3)

    write_rubric(ours, source)
    assert waits(ours).get(Reason.RUBRIC_CHANGED, []) == waiting

    write_rubric(ours, THREE)
    assert points(ours) == {"ana": 2, "bo": 2, "cy": 3}


def test_a_rewording_in_the_file_is_settled_in_one_step_though_marking_went_on(ours):
    give(ours, "ana", [1])
    write_rubric(ours, source := THREE.replace("Sums", "Adds up"))
    give(ours, "bo", [1])
    mark = marks(ours)["ana"]
    assert drafts.kept(mark) == {
        "points": 2,
        "items": [],
        "adjustment": 2,
        "loose": True,
    }

    reply = edit(ours, source, {"Sums": "Adds up"})

    assert (reply["moves"], reply["settles"]) == ([], 1)
    assert points(ours) == {"ana": 2, "bo": 2}
    assert earned(ours, "ana") == earned(ours, "bo") == ["Adds up"]


def test_accept_follows_the_file_for_some_and_keeps_the_points_of_others(ours):
    for student in STUDENTS:
        give(ours, student, [0], 0.5)
    write_rubric(ours, THREE.replace("2 pt: Subtracts", "1 pt: Subtracts"))

    regretlab(ours, "accept tiny ana --waiting rubric-changed --as new")
    regretlab(ours, "accept tiny bo --waiting rubric-changed --as keep")

    assert points(ours) == {"ana": 1.5, "bo": 2.5, "cy": Reason.RUBRIC_CHANGED}
    assert marks(ours)["ana"].given.last.by == "Sam"
    assert told(ours, "bo")[0] == ("other", "The marker's points for the answer as a whole", 2.5)


def test_a_save_or_a_second_editor_who_saw_the_old_rubric_is_refused(ours):
    give(ours, "ana", [0])
    write_rubric(ours, source := THREE.replace("Subtracts", "Centres"))
    seen = rubric_now(ours).version
    edit(ours, source.replace("Centres", "Takes away"), {"Subtracts": "Takes away"})

    with pytest.raises(Overtaken):
        edit(ours, source, version=seen)
    with pytest.raises(Overtaken):
        give(ours, "bo", [0], version=seen)
    assert (points(ours), earned(ours, "ana")) == ({"ana": 2}, ["Takes away"])


def test_undo_goes_back_to_the_earlier_items_under_todays_rubric(ours):
    give(ours, "ana", [0], action="first")
    give(ours, "ana", [2], action="second")
    edit(ours, THREE.replace("2 pt: Subtracts", "1.5 pt: Centres"), {"Subtracts": "Centres"})

    Desk(ours).undo(Undo(**PLACE, marker="Sam", action="second"))

    assert (points(ours), earned(ours, "ana")) == ({"ana": 1.5}, ["Centres"])


def test_a_restore_takes_an_edit_back_and_the_marks_wait_while_the_file_has_it(ours):
    give(ours, "ana", [0])
    give(ours, "bo", [1])
    edit(ours, "- 1 pt: Subtracts\n- 2 pt: Adds up\n- 1 pt: Concludes", {"Sums": "Adds up"})
    (before,) = [copy.name for copy in backups.copies(ours) if "rubric" in copy.why]

    regretlab(ours, f"restore {before}")
    assert points(ours) == {"ana": Reason.RUBRIC_CHANGED, "bo": 2}
    write_rubric(ours, THREE)
    assert points(ours) == {"ana": 2, "bo": 2}


def test_the_formgraders_points_stay_and_its_extra_credit_leaves_the_items(ours):
    give(ours, "ana", [0])
    give(ours, "bo", [0])
    in_the_formgrader(ours, "ana", QUESTION, 4)
    with gradebook(ours) as book:
        book.find_grade(QUESTION, "tiny", "tiny", "bo").extra_credit = 0.25
        book.db.commit()

    edit(ours, THREE.replace("2 pt: Subtracts", "1 pt: Subtracts"))

    assert points(ours) == {"ana": 4, "bo": 1.25}
    assert (earned(ours, "ana"), told(ours, "bo")[-1]) == ([], ("other", "Extra credit", 0.25))


def test_an_edit_does_not_settle_a_changed_answer_and_its_earlier_mark_follows(ours):
    give(ours, "ana", [0])
    submit(ours, "ana", solved(ours, why_centre="Another go."), timestamp=LATER)
    grade_assignment(ours, "tiny", jobs=1)

    edit(ours, THREE.replace("2 pt: Subtracts", "1 pt: Centres"), {"Subtracts": "Centres"})
    assert points(ours) == {"ana": Reason.ANSWER_CHANGED}

    regretlab(ours, "accept tiny --waiting answer-changed --as keep")
    assert (points(ours), earned(ours, "ana")) == ({"ana": 1}, ["Centres"])


@pytest.mark.slow
def test_new_points_for_the_question_are_settled_by_scaling_or_by_an_edit(ours):
    write_rubric(ours, shares := "- 60%: Subtracts\n- 40%: Sums")
    give(ours, "ana", [0], 0.5)
    give(ours, "bo", [0], 0.5)
    set_mark(ours, "tiny", "cy", QUESTION, 3)
    master = nbformat.read(path := ours.source("tiny") / "tiny.ipynb", 4)
    cell(master, QUESTION).metadata.nbgrader.points = 10
    nbformat.write(master, path)
    build(ours, "tiny", "landlock")
    grade_assignment(ours, "tiny", jobs=1)
    assert set(points(ours).values()) == {Reason.POINTS_CHANGED}

    regretlab(ours, "accept tiny ana --waiting points-changed --as scale")
    assert edit(ours, shares)["settles"] == 1

    assert points(ours) == {"ana": 7, "bo": 6.5, "cy": Reason.POINTS_CHANGED}
    assert earned(ours, "ana") == ["Subtracts"]


@pytest.mark.parametrize(
    ("source", "items", "adjustment", "lines"),
    [
        (THREE, [], 0, [("missed", 0), ("missed", 0), ("missed", 0)]),
        (THREE, [], 3, [("other", 3), ("sought", 0), ("sought", 0), ("sought", 0)]),
        ("Use your judgement.", [], 0, [("other", 0)]),
        ("- 5 pt: A\n  - 2 pt: B\n- -1 pt: C", [1, 2], None, [("partial", 2), ("deducted", -1)]),
        (
            "- 5 pt: A\n- -1 pt: C",
            [1],
            0.5,
            [("missed", 0), ("deducted", -1), *[("other", n) for n in (1, 0.5)]],
        ),
        ("- -2 pt: A\n- -1 pt: B", [0], None, [("other", 5), ("deducted", -2)]),
        ("- 4 pt: A\n- 4 pt: B", [0, 1], None, [("earned", 4), ("earned", 4), ("other", -3)]),
    ],
)
def test_the_lines_that_a_student_is_told_add_up_to_the_mark(
    ours, source, items, adjustment, lines
):
    write_rubric(ours, source)
    give(ours, "ana", items, adjustment)

    assert [(kind, worth) for kind, _, worth in told(ours, "ana")] == lines
    assert sum(worth for _, worth in lines) == points(ours)["ana"]


class Model:
    """A rubric whose items have numbers that the product never sees, and marks made of those."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.rubric, self.marks = [self.new_item() for _ in range(3)], {}
        self.known = {}  # each item that the rubric has had, as it last was

    def new_item(self):
        number = next(self.numbers)
        return number, f"Shows step {number}", self.random.choice([-1, 0.5, 1, 1.2, 2, 3])

    @property
    def source(self):
        return "\n".join(f"- {worth} pt: {text}" for _, text, worth in self.rubric)

    def edited(self):
        """After two changes, and with its items in another order."""
        items, present = list(self.rubric), {number for number, _, _ in self.rubric}
        deleted = [item for number, item in self.known.items() if number not in present]
        for kind in self.random.choices(["add", "delete", "back", "reword", "revalue"], k=2):
            place = self.random.randrange(len(items))
            (number, text, worth), new = items[place], self.new_item()
            if kind == "delete" and len(items) > 1:
                del items[place]
            elif kind == "back" and deleted:
                items.append(deleted.pop())
            elif kind == "reword" and number in present:
                items[place] = number, new[1], worth
            elif kind == "revalue":
                items[place] = number, text, new[2]
            else:
                items.append(new)
        return self.random.sample(items, len(items))

    def apply(self, course, items):
        """In the file and then at the desk, or at the desk alone."""
        texts = {number: text for number, text, _ in items}
        reworded = {text: texts.get(number) for number, text, _ in self.rubric}
        before, self.rubric = points(course), items
        self.known |= {item[0]: item for item in items}
        if self.random.random() < 0.3:
            write_rubric(course, self.source)
            assert all(p in (before[s], Reason.RUBRIC_CHANGED) for s, p in points(course).items())
        edit(course, self.source, reworded)

    def mark(self, course):
        student, adjustment = self.random.choice(STUDENTS), self.random.choice([0, 0.5, -0.5])
        places = self.random.sample(range(len(self.rubric)), min(len(self.rubric), 2))
        with suppress(Refused):  # out of range
            give(course, student, places, adjustment)
            self.marks[student] = {self.rubric[n][0] for n in places}, adjustment

    def points(self, student):
        chosen, adjustment = self.marks[student]
        start = 0 if any(worth > 0 for _, _, worth in self.rubric) else 5
        total = start + sum(worth for number, _, worth in self.rubric if number in chosen)
        return round(min(max(min(max(total, 0), 5) + adjustment, 0), 5), 6)

    def check(self, course):
        found = marks(course)
        for student, (chosen, _) in self.marks.items():
            mark = found[student]
            assert (mark.score, mark.waits) == (self.points(student), [])
            texts = [text for number, text, _ in self.rubric if number in chosen]
            assert [item.text for item in mark.given.last.items] == texts
            assert sum(line.points for line in mark.items) == pytest.approx(mark.score)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_equal_items_give_equal_marks_and_an_edits_inverse_restores_them(ours, seed):
    model = Model(seed)
    model.apply(ours, model.rubric)
    for _ in range(20):
        model.mark(ours)
        rubric, before = model.rubric, {each: told(ours, each) for each in model.marks}
        model.apply(ours, model.edited())
        model.check(ours)
        if model.random.random() < 0.4:
            model.apply(ours, rubric)
            model.check(ours)
            assert {each: told(ours, each) for each in model.marks} == before
    assert len(model.marks) > 1
