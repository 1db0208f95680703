import pytest

from regretlab.errors import RegretlabError
from regretlab.record import backups
from support.courses import submit
from support.lms import worth
from support.term import copy_tiny, exported, regretlab, scores, waits, write


@pytest.fixture
def school(tiny):
    write(tiny, "class.csv", "student\nana\nbo\ncy\n")
    regretlab(tiny, "roster class.csv")
    return tiny


def record(course, name, out_of=10, **marks):
    write(course, "marks.csv", "student,mark\n" + "".join(f"{s},{m}\n" for s, m in marks.items()))
    return regretlab(course, f"record {name} marks.csv --out-of {out_of}")


def totals(course, column="percent"):
    return {row["student_id"]: row[column] for row in exported(course, "--totals")}


def test_a_blank_waits_until_a_person_says_what_it_is(school):
    record(school, "quiz1", ana=7, bo="")
    assert waits(school, "quiz1") == {"no-mark": ["bo", "cy"]}
    assert totals(school) == {"ana": "70", "bo": "", "cy": ""}
    assert totals(school, "waiting")["bo"] == "quiz1 (no-mark)"
    assert "Waiting in quiz1, no-mark: bo; cy" in regretlab(school, "overview")
    regretlab(school, "accept quiz1 bo --waiting no-mark --as excused")
    regretlab(school, "accept quiz1 --waiting no-mark --as zero")
    assert totals(school, "quiz1") == {"ana": "7", "bo": "EX", "cy": "0"}


def test_a_late_joiner_waits_and_one_who_dropped_does_not(school):
    record(school, "quiz1", ana=7, bo=1)
    regretlab(school, "roster --drop cy")
    regretlab(school, "roster --add dee")
    assert waits(school, "quiz1") == {"no-mark": ["dee"]}


def test_a_second_sheet_lists_what_it_changes_and_a_blank_erases_nothing(school):
    record(school, "quiz1", ana=7, bo=5, cy="EX")
    said = record(school, "quiz1", ana="", bo=6, cy=2)
    assert "bo: 5 -> 6" in said and "cy: excused -> 2" in said and "stays: ana" in said
    assert scores(school, "quiz1") == {"ana": 7, "bo": 6, "cy": 2}
    log = [(r["submission"], r["before"], r["after"]) for r in exported(school, "quiz1 --log")]
    assert log[3:] == [("bo", "5", "6"), ("cy", "", "2")]


def test_a_refused_sheet_changes_nothing(school):
    record(school, "quiz1", ana=7, bo=5)
    for name, out_of, marks, message in [
        ("quiz1", 10, {"ana": 1, "bo": 11}, "line 3"),
        ("quiz1", 20, {"ana": 14}, "no new mark for 1 student, such as bo"),
        ("Quiz_1", 10, {"ana": 1}, "There is already quiz1"),
        ("TINY", 10, {"ana": 1}, "tiny is an assignment"),
        ("../x", 10, {"ana": 1}, "cannot name"),
    ]:
        with pytest.raises(RegretlabError, match=message):
            record(school, name, out_of, **marks)
    assert totals(school) == {"ana": "70", "bo": "50", "cy": ""}
    record(school, "quiz1", 20, ana=7, bo=5)
    assert totals(school) == {"ana": "35", "bo": "25", "cy": ""}


def test_an_excusal_outlasts_a_later_sheet_and_can_be_taken_back(school):
    record(school, "quiz1", ana=7)
    regretlab(school, "extend quiz1 bo --excuse")
    assert "does not count: bo" in record(school, "quiz1", bo=3)
    assert totals(school, "quiz1")["bo"] == "EX"
    regretlab(school, "extend quiz1 bo --days 0")
    assert totals(school, "quiz1")["bo"] == "3"


def test_two_ids_with_different_marks_wait_until_one_is_recorded(school):
    record(school, "quiz1", ana=7, bo=5, cy=1)
    record(school, "quiz2", bo=4, cy=1)
    regretlab(school, "roster --merge bo ana")
    assert waits(school, "quiz1") == {"two-marks": ["ana"]}
    assert scores(school, "quiz2")["ana"] == 4
    record(school, "quiz1", ana=7)
    assert scores(school, "quiz1") == {"ana": 7, "cy": 1}


def test_a_restore_takes_back_a_sheet_and_a_removal(school):
    record(school, "quiz1", ana=7, bo=5, cy=1)
    record(school, "quiz1", ana=0)
    regretlab(school, "record quiz1 --remove")
    assert "quiz1" not in regretlab(school, "overview")
    *_, second, removal = (c.name for c in backups.copies(school) if c.why.startswith("before"))
    regretlab(school, f"restore {removal}")
    assert scores(school, "quiz1")["ana"] == 0
    regretlab(school, f"restore {second}")
    assert scores(school, "quiz1") == {"ana": 7, "bo": 5, "cy": 1}


def test_an_assignment_that_takes_an_exams_name_stops_the_totals(school):
    record(school, "exam", ana=7)
    with pytest.raises(RegretlabError, match="is a quiz or an exam"):
        regretlab(school, "new exam")
    copy_tiny(school, "exam")
    with pytest.raises(RegretlabError, match="both an assignment and an exam"):
        totals(school)


def test_the_marks_go_into_canvass_gradebook(school):
    record(school, "quiz1", ana=7, bo="EX")
    rows = "".join(f"{s},{n},{s},A,\n" for n, s in enumerate(["ana", "bo", "cy"], start=101))
    header = "Student,ID,SIS Login ID,Section,Quiz 1 (9)\nPoints Possible,,,,10\n"
    write(school, "canvas.csv", header + rows)
    filled = exported(school, "--sheet canvas.csv")
    assert [row["Quiz 1 (9)"] for row in filled] == ["10", "7.00", "EX", ""]


GROUPS = """
[totals]
weights = { midterm = 50, final = 100 }
groups.quizzes = { of = ["quiz*"], weight = 30, drop_lowest = 1 }
groups.homework = { of = ["tiny"], weight = 20 }
"""


def test_a_group_shares_its_weight_and_drops_its_own_lowest(school):
    write(school, "regretlab.toml", GROUPS)
    for student in ("ana", "bo"):
        submit(school, student, worth(school, 10).encode())
    regretlab(school, "grade tiny")
    regretlab(school, "due tiny 2026-02-01")
    record(school, "quiz1", 5, ana=5, bo="EX", cy="EX")
    record(school, "quiz2", 15, ana=9, bo=3, cy="EX")
    record(school, "quiz3", 5, ana=1, bo="EX", cy="EX")
    record(school, "midterm", 100, ana=10, bo=80, cy=70)
    # Ana has 14 of 20 in the quizzes. Bo's only one stays, and Cy's total is of the other 70.
    assert totals(school) == {"ana": "39.33", "bo": "59.33", "cy": "50"}
    assert totals(school, "quizzes_percent") == {"ana": "70", "bo": "20", "cy": ""}
    assert totals(school, "dropped_lowest") == {"ana": "quiz3", "bo": "", "cy": ""}
    assert "final is not under way" in regretlab(school, "export --totals")


def test_without_groups_an_exam_weighs_its_points_and_can_be_dropped(school):
    for name, out_of, mark in (("a", 10, 10), ("b", 30, 15), ("c", 10, 1)):
        record(school, name, out_of, ana=mark)
    assert totals(school)["ana"] == "52"
    write(school, "regretlab.toml", "[totals]\ndrop_lowest = 1\n")
    assert totals(school)["ana"] == "62.5"


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"quiz*"', '"test*"', "give quiz1 a weight too"),
        ('["tiny"]', '["*"]', "is in the groups quizzes and homework"),
        ("midterm = 50", "quiz1 = 2", "quiz1 has a weight of its own"),
        ("midterm = 50", '"exam*" = 2', "in a group's `of`"),
        ("drop_lowest", "drop_lowset", "unknown field `drop_lowset`"),
    ],
)
def test_rules_that_could_mean_two_totals_are_refused(school, old, new, message):
    record(school, "quiz1", ana=7)
    write(school, "regretlab.toml", GROUPS.replace(old, new))
    with pytest.raises(RegretlabError, match=message):
        totals(school)
