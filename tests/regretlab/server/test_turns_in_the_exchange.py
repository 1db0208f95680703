"""Turns of a term, through the exchange. Right work earns 10, and a late day costs 1."""

import shutil
from datetime import datetime

import pytest

from regretlab.course import Course
from regretlab.record.opening import standings
from regretlab.record.waits import Reason
from support.courses import run, submit
from support.exchange import Classroom, now
from support.lms import worth
from support.term import regretlab, scores, waits, write


@pytest.fixture
def room(tiny, tmp_path):
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10")
    room = Classroom(tiny, tmp_path)
    room.set_due(now(hours=-1))
    return room


def collect_and_grade(room):
    room.collect(update=True)
    regretlab(room.course, "grade tiny --jobs 1")
    return scores(room.course)


def mail(course, student, points):
    shutil.rmtree(course.submitted(student, "tiny"), ignore_errors=True)
    submit(course, student, worth(course, points).encode(), timestamp="")


def test_a_mailed_file_outlasts_collecting_and_both_are_kept(room):
    course = room.course
    room.drop("ana", worth(course, 8))
    room.collect()
    mail(course, "ana", 10)
    regretlab(course, "accept tiny --waiting time-unknown")

    assert collect_and_grade(room) == {"ana": 10}
    assert room.collected("ana") == worth(course, 10)
    regretlab(course, "accept tiny ana 1")
    assert collect_and_grade(room) == {"ana": 7.2}
    room.drop("ana", worth(course, 10))
    assert collect_and_grade(room) == {"ana": 9}


def test_a_file_mailed_before_the_first_collection_waits_beside_the_exchanges(room):
    room.drop("ana", worth(room.course, 8))
    mail(room.course, "ana", 10)
    collect_and_grade(room)
    assert waits(room.course) == {Reason.TWO_VERSIONS: ["ana"]}


@pytest.mark.parametrize("route", ["import --times", "accept --time", "timestamp.txt"])
def test_a_corrected_time_outlasts_collecting_but_not_new_work(room, route):
    course, time = room.course, f"{now(hours=-2):%F %R}"
    room.drop("ana", worth(course, 10))
    room.collect()
    if route == "import --times":
        write(course, "times.csv", f"student,time\nana,{time}")
        regretlab(course, "import tiny --times times.csv")
    elif route == "accept --time":
        regretlab(course, f"accept tiny ana --time '{time}'")
    else:
        write(course, "submitted/ana/tiny/timestamp.txt", time)

    assert collect_and_grade(room) == {"ana": 10}
    room.drop("ana", worth(course, 8))
    assert collect_and_grade(room) == {"ana": 7.2}


def test_work_that_stock_nbgrader_collected_keeps_a_time_corrected_by_hand(room):
    course = room.course
    shutil.copytree(room.drop("ana", worth(course, 10)), course.submitted("ana", "tiny"))
    write(course, "submitted/ana/tiny/timestamp.txt", f"{now(hours=-2):%F %R}")
    assert collect_and_grade(room) == {"ana": 10}


def test_times_that_a_chmod_has_reset_wait_and_are_settled_at_once(room):
    course = room.course
    room.drop("ana", worth(course, 10), now(hours=-3))
    room.drop("bo", worth(course, 10), now(hours=-4))
    room.drop("bo", worth(course, 8), now(hours=-5))
    for path in [*sorted(room.inbound.rglob("*"), reverse=True)]:
        path.chmod(path.stat().st_mode)

    assert collect_and_grade(room) == {"ana": None, "bo": None}
    assert waits(course)[Reason.TIME_DISPUTED] == ["ana", "bo"]
    regretlab(course, "accept tiny --waiting time-disputed --as claimed")
    assert collect_and_grade(room) == {"ana": 10, "bo": 10}


@pytest.mark.parametrize(("zone", "ahead"), [("CEST", 2), ("IST", 5.5), ("IST", 1), ("EST", -5)])
def test_a_stamp_in_a_named_zone_is_read_by_the_servers_clock(room, zone, ahead):
    course = room.course
    room.set_due(now(minutes=10))
    room.drop("ana", worth(course, 10), now(hours=ahead), zone=zone)
    assert collect_and_grade(room) == {"ana": 10}
    assert not standings(course, "tiny").of("ana").version.claimed


def test_an_ambiguous_stamp_that_the_clock_does_not_bear_out_waits(room):
    room.drop("ana", worth(room.course, 10), now(hours=-3), zone="IST")
    collect_and_grade(room)
    assert waits(room.course) == {Reason.TIME_DISPUTED: ["ana"]}


def test_a_stamp_that_was_copied_in_is_read_or_waits(room):
    course, work = room.course, worth(room.course, 10).encode()
    shutil.rmtree(room.root)
    room.set_due(datetime(2026, 6, 5, 15))
    for zone in ("CEST", "IST"):
        submit(course, zone, work, timestamp=f"2026-06-05 16:30:00.000000 {zone}")
    regretlab(course, "grade tiny --jobs 1")
    assert (scores(course)["CEST"], waits(course)) == (10, {Reason.TIME_UNKNOWN: ["IST"]})


def test_a_removed_student_does_not_come_back(room):
    room.drop("ana", worth(room.course, 10))
    collect_and_grade(room)
    run(room.course, "nbgrader", "db", "student", "remove", "ana", "--force")
    room.drop("ana", worth(room.course, 8))
    assert "has been removed" in room.collect(update=True)
    assert scores(room.course) == {}


def test_a_new_term_and_the_last_never_collect_each_others_work(room, tmp_path):
    room.submit("ana", worth(room.course, 8))
    assert "regretlab-spring-2031" in regretlab(room.course, "new-term '../spring 2031'")
    following = Course(tmp_path / "spring 2031")
    run(following, "nbgrader", "release_assignment", "tiny")
    room.inbound = room.root / "regretlab-spring-2031" / "inbound"
    room.drop("bo", worth(following, 10))

    for course in (room.course, following):
        run(course, "nbgrader", "collect", "tiny")
        regretlab(course, "grade tiny --jobs 1")

    assert (list(scores(room.course)), list(scores(following))) == (["ana"], ["bo"])
    assert following.config_file.read_text().count("course_id =") == 1


@pytest.mark.parametrize("mending", ["accept", "copy back"])
def test_a_page_about_misfiled_work_leaves_the_exchange_once_their_own_is_back(room, mending):
    course, folder = room.course, room.course.submitted("ana", "tiny")
    room.set_due(now(hours=1))
    room.submit("ana", worth(course, 8))
    collect_and_grade(room)
    (folder / "tiny.ipynb").write_text(worth(course, 10))
    for command in ("grade tiny --jobs 1", "feedback tiny"):
        regretlab(course, command)
    run(course, "nbgrader", "release_feedback", "tiny")
    assert len(list(room.root.glob("*/feedback/*.html"))) == 1

    if mending == "copy back":
        (folder / "tiny.ipynb").write_text(worth(course, 8))
        assert waits(course) == {Reason.AFTER_FEEDBACK: ["ana"]}
        regretlab(course, "grade tiny --jobs 1")
    else:
        regretlab(course, "accept tiny ana 1")

    assert room.fetch_feedback("ana") == []


def test_a_page_is_not_released_while_its_grading_is_out_of_date(room):
    room.submit("ana", worth(room.course, 8))
    collect_and_grade(room)
    regretlab(room.course, "feedback tiny")
    suite = room.course.suites / "tiny" / "test_largest.py"
    suite.write_text(suite.read_text() + "\n# mended\n")
    said = run(room.course, "nbgrader", "release_feedback", "tiny", check=False).stderr
    assert "ana has no page that is up to date" in said
    assert not list(room.root.glob("*/feedback/*"))


def test_a_page_is_released_to_a_second_id_with_no_warning(room):
    room.submit("a.ito", worth(room.course, 8))
    collect_and_grade(room)
    for command in ("roster --add ana", "roster --merge a.ito ana", "feedback tiny"):
        regretlab(room.course, command)
    assert "WARNING" not in run(room.course, "nbgrader", "release_feedback", "tiny").stderr
    assert len(room.fetch_feedback("a.ito")) == 1
