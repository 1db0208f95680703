import re
from datetime import datetime

import pytest

from regretlab.errors import RegretlabError
from regretlab.pages.feedback import write_feedback
from regretlab.server import watcher
from regretlab.server.watcher import Watcher
from support.courses import results, solved
from support.exchange import Classroom, finish, now
from support.term import regretlab, write

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"
# It passes the public test of average, and then quotes all that average was ever given.
SPY = {
    "average": "seen = []\ndef average(values):\n    seen.append(len(values))\n"
    "    return float(np.mean(values))",
    "largest": "def largest(values):\n    raise ValueError(f'<script>saw {sorted(set(seen))}')",
}


class Watched(Classroom):
    def __init__(self, course, folder):
        super().__init__(course, folder)
        self.log = []
        self.restart()

    def restart(self):
        self.watcher = Watcher(self.course, 1, lambda level, line: self.log.append(line))

    def look(self):
        return self.watcher.look()


@pytest.fixture
def room(tiny, tmp_path):
    return Watched(tiny, tmp_path)


def body(page):
    return page.partition("<body>")[2]


def test_receipts_hold_public_results_alone_and_only_the_instructor_releases_the_rest(room):
    course = room.course
    room.set_due(now(hours=-1))
    room.submit("right", solved(course))
    room.submit("partly", solved(course, average=HALF_RIGHT))
    room.submit("spy", solved(course, **SPY, why_centre="![](proof.png)"))
    room.submit("renamed", solved(course, why_centre=""), name="tiny (1).ipynb")
    room.submit("broken", '{"cells": [')

    assert room.look() == []

    pages = {name: body(room.fetch_feedback(name)[0]) for name in course.students("tiny")}
    assert (results(course, "right")["score"], results(course, "partly")["score"]) == (10, 8)
    public = {
        name: re.search("<h2>Public.*<h2>", pages[name], re.S)[0] for name in ("right", "partly")
    }
    assert public["right"] == public["partly"]
    assert public["right"].count("passes 1 of 1") == 3
    assert "after your due date" in pages["right"]
    assert "saw [2, 3, 4, 5, 6, 7]" in results(course, "spy")["exercises"][2]["message"]
    assert "&lt;script&gt;saw [3]" in pages["spy"]
    assert results(course, "renamed")["notes"][0] in pages["renamed"]
    assert [name for name in pages if "<li>Why centre?" in pages[name]] == ["renamed"]
    assert "proof.png is a file that does not come" in pages["spy"]
    assert "cannot be graded" in pages["broken"]
    assert any("broken needs a person (unreadable)" in line for line in room.log)
    assert not (course.root / "feedback").exists()

    write_feedback(course, "tiny")
    room.instructor("ReleaseFeedback")
    [released] = room.fetch_feedback("partly")
    assert "dropping the signs" in released

    # Even a server that has forgotten everything leaves released feedback alone.
    (course.record / "tiny.inbound.json").unlink()
    room.restart()
    room.submit("right", solved(course, average=HALF_RIGHT))
    assert room.look() == []

    assert room.fetch_feedback("partly") == [released]
    first, second = room.fetch_feedback("right")
    assert "Averages negative numbers" in first
    assert "counts only if your instructor accepts it" in second
    assert "dropping the signs" not in second
    assert results(course, "right")["score"] == 10
    assert any("right needs a person (after-feedback)" in line for line in room.log)
    regretlab(course, "accept tiny right 2")
    assert results(course, "right")["score"] == 8


def test_a_receipt_gives_its_times_in_the_courses_zone(room):
    write(room.course, "regretlab.toml", '[term]\ntimezone = "America/New_York"')
    room.configure("c.ExchangeCollect.check_time = False")
    room.set_due(datetime(2026, 3, 7, 4, 59))
    sent = room.drop("ana", solved(room.course), datetime(2026, 3, 9, 12))

    assert room.look() == []

    assert "submitted 09 Mar 2026, 08:00:00 EDT" in room.page_for(sent)
    assert "due 06 Mar 2026, 23:59:00 EST" in room.page_for(sent)


def test_refused_unfinished_and_overtaken_submissions(room):
    overtaken = room.drop("ana", "first")
    counted = room.drop("ana", solved(room.course))
    refused = room.drop("ana")
    (refused / "a.py").symlink_to("tiny.ipynb")
    unfinished = room.drop("ben", finished=False)
    (room.inbound / "junk\n").touch()
    room.look()

    assert "another of yours counts" in room.page_for(overtaken)
    assert "passes 1 of 1" in room.page_for(counted)
    assert "a.py is a symbolic link" in room.page_for(refused)
    assert re.search(r"ana</bdi>\s+· submitted \d\d \w+ 20", room.page_for(refused))
    assert "close this one and open it again" in room.page_for(counted)
    assert room.course.students("tiny") == ["ana"]
    assert any(line.startswith("Ignored junk?") for line in room.log)

    # Looking again says nothing new, and doesn't undo the instructor's repairs.
    (room.course.submitted("ana", "tiny") / "timestamp.txt").write_text("2020-01-01")
    logged = list(room.log)
    room.look()
    assert room.log == logged
    assert room.collected("ana", "timestamp.txt") == "2020-01-01"

    finish(unfinished)
    room.look()
    assert room.course.students("tiny") == ["ana", "ben"]


def test_a_broken_suite_is_hidden_from_students_and_retried(room, monkeypatch):
    monkeypatch.setattr(watcher, "RETRY_SECONDS", 0)
    suite = room.course.suites / "tiny" / "test_average.py"
    sound = suite.read_text()
    suite.write_text(f"{sound}\nimport the_secret_trick\n")
    right = room.drop("right", solved(room.course))
    zero = room.drop("zero", solved(room.course, average="def average(values):\n    return 0"))

    [fault] = room.look()

    assert "the_secret_trick" in fault
    assert "have not run on it yet" in room.page_for(right)
    assert "the_secret_trick" not in room.page_for(right)

    suite.write_text(
        f"{sound}\nimport pytest\n@pytest.mark.public\n"
        "def test_x(student):\n    'Title.'\n    1 / student.average([2.0])\n"
    )
    [fault] = room.look()

    assert "failed on 1 submission," in fault and "ZeroDivisionError" in fault
    assert "passes 2 of 2" in room.page_for(right)
    assert results(room.course, "right")["score"] == 10
    assert "ZeroDivisionError" in results(room.course, "zero")["notes"][0]
    assert "ZeroDivisionError" not in room.page_for(zero)


def test_a_missing_exchange_names_the_remedy(tiny, tmp_path):
    with tiny.config_file.open("a") as config:
        config.write(f"c.Exchange.root = {str(tmp_path)!r}\n")
    [fault] = Watcher(tiny, 1, print).look()
    assert "Set c.Exchange.root" in fault


def test_a_course_has_one_watcher(tiny):
    first, second = Watcher(tiny, 1, print), Watcher(tiny, 1, print)
    with first.on_duty(), pytest.raises(RegretlabError, match="already"), second.on_duty():
        pass
