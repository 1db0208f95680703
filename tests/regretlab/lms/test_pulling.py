"""`pull`, against a stand-in for Canvas. Right work earns 10, and a late day costs 1."""

import os
import shutil
import subprocess
import zipfile
from datetime import timedelta
from functools import partial
from subprocess import PIPE

import pytest

from regretlab import times
from regretlab.errors import RegretlabError
from regretlab.lms.pull import fetching, session
from regretlab.lms.tables.table import csv_text
from regretlab.record.opening import read, standings
from regretlab.record.waits import Reason
from support.canvas_site import TEST_STUDENT, CanvasSite
from support.courses import BIN, copy_course
from support.lms import DUE, canvas_reupload, set_due, snapshot, worth
from support.term import exported, regretlab, scores, waits, write

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
ANA, BO, CY, DI, EVE, FLO, GUS, HAL = range(101, 109)
LOGINS = dict(
    zip(range(101, 109), ["ana", "bo", "cy", "di", "eve", "flo", "gus", "hal"], strict=True)
)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(session, "PAUSES", (0, 0))
    with CanvasSite() as site:
        monkeypatch.setenv("CANVAS_TOKEN", site.token)
        site.per_page = 3
        for number, login in LOGINS.items():
            site.enrol(number, f"Lee, {login.title()}", login, f"00{number}9")
        yield site


@pytest.fixture
def course(tiny, site):
    configure(tiny, site.url)
    return tiny


@pytest.fixture
def hand_in(course):
    def hand_in(assignment, user, points, after=-HOUR, **more):
        assignment.submit(user, {"tiny.ipynb": worth(course, points).encode(), **more}, DUE + after)

    return hand_in


def configure(course, url, late="percent_per_day = 10"):
    write(
        course,
        "regretlab.toml",
        f'[canvas]\nsite = "{url}/courses/42"\ncourse = 42\n[late]\n{late}',
    )


def pull(course, options=""):
    output = regretlab(course, f"pull tiny {options}")
    regretlab(course, "grade tiny --jobs 1")
    return output


def downloads(site):
    return [each.path for each in site.requests if "/download" in each.path]


def marks(course):
    return {student: score for student, score in scores(course).items() if score is not None}


def test_a_class_by_zip_with_times_and_by_pull_has_the_same_standings(
    course, site, hand_in, tmp_path
):
    tiny = site.assignment("Tiny", DUE)
    hand_in(tiny, ANA, 8, -DAY)
    hand_in(tiny, ANA, 10, **{"notes?.txt": b"mine"})
    hand_in(tiny, BO, 10, DAY + HOUR)
    tiny.override(CY, DUE + 3 * DAY)
    hand_in(tiny, CY, 10, 3 * DAY + HOUR)
    tiny.override(DI, DUE - 2 * DAY)  # an earlier section
    hand_in(tiny, DI, 8, -DAY - HOUR)
    tiny.excuse(EVE)
    hand_in(tiny, FLO, 10, 2 * DAY)
    tiny.set_status(FLO, "none")
    tiny.submit_url(GUS, "https://example.edu/mine", DUE)
    by_zip = copy_course(course.root, tmp_path / "by-zip")
    set_due(by_zip)
    (by_zip.root / "all.zip").write_bytes(tiny.zip())
    write(by_zip, "canvas.csv", site.gradebook_csv())
    listed = [tiny.submission_json(each, []) for each in tiny.assigned("active")]
    titles = ["id", "user_id", "submitted_at", "cached_due_date", "seconds_late", "late", "excused"]
    write(by_zip, "times.csv", csv_text([titles, *([r[t] for t in titles] for r in listed)]))
    for command in (
        "roster canvas.csv",
        "import tiny all.zip --sheet canvas.csv --times times.csv",
    ):
        regretlab(by_zip, command)
    regretlab(by_zip, "grade tiny --jobs 1")
    hand_in(tiny, TEST_STUDENT, 10)

    pull(course)

    assert marks(course) == {"ana": 10, "bo": 8, "cy": 9, "di": 7.2, "flo": 10}
    assert waits(course) == {Reason.UNREADABLE: ["gus"]}
    for options in ("", "--totals", "--by-question"):
        assert exported(course, options) == exported(by_zip, options)
    assert len(standings(course, "tiny").of("ana").work.versions) == 2

    site.requests.clear()
    assert "0 new, 0 replaced, 6 unchanged" in pull(by_zip)
    assert len(downloads(site)) == 1  # the attempt that the zip lacked
    assert exported(course) == exported(by_zip)


def test_a_second_pull_fetches_only_what_is_new_and_follows_canvass_changes(course, site, hand_in):
    tiny = site.assignment("Problem set 1", DUE)
    for user in (ANA, BO, CY, DI):
        hand_in(tiny, user, 8 if user == ANA else 10, HOUR)
    tiny.override(CY, DUE + DAY)
    tiny.excuse(EVE)
    write(course, "old.csv", site.gradebook_csv())
    with pytest.raises(RegretlabError, match=r"Give --title.*'Problem set 1' \(71\)"):
        pull(course)
    pull(course, "--title 'problem set 1'")
    assert marks(course) == {"ana": 7.2, "bo": 9, "cy": 10, "di": 9}
    regretlab(course, "accept tiny di --time '2026-03-01 10:00'")
    regretlab(course, "roster --add auditor")
    regretlab(course, "roster --drop gus")
    hand_in(tiny, ANA, 10, 2 * HOUR)
    tiny.override(BO, DUE + DAY)
    tiny.override(CY, DUE)
    tiny.excuse(EVE, False)
    tiny.unassign(FLO)
    site.enrol(HAL, "Lee, Hal", "hal", state="inactive")
    site.enrol(109, "New, Ida", "ida", state="invited")
    site.requests.clear()

    output = pull(course)

    assert len(downloads(site)) == 1
    assert "Joined: ida" in output and "Dropped, with their work kept: hal." in output
    assert waits(course) == {Reason.MAYBE_EXCUSED: ["flo"], Reason.EXTENSION_CUT: ["cy"]}
    regretlab(course, "accept tiny --waiting extension-cut")
    regretlab(course, "accept tiny --waiting maybe-excused --as excused")
    assert "0 new, 0 replaced, 4 unchanged" in pull(course)
    totals = {
        row["student_id"]: (row["tiny"], row["status"]) for row in exported(course, "--totals")
    }
    assert marks(course) == {"ana": 9, "bo": 10, "cy": 9, "di": 10}
    assert (totals["eve"][0], totals["flo"][0]) == ("", "EX")
    assert (totals["auditor"][1], totals["gus"][1]) == ("complete", "dropped")
    write(course, "canvas.csv", site.gradebook_csv())
    assert "in 'Problem set 1 (71)'" in regretlab(course, "export tiny --sheet canvas.csv")
    regretlab(course, "export tiny --sheet old.csv")
    assert waits(course) == {Reason.MAYBE_EXCUSED: ["eve"]}


@pytest.mark.slow
def test_the_due_date_follows_canvass_until_a_person_sets_one(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE - DAY)
    hand_in(tiny, ANA, 10, HOUR)
    tiny.override(BO, DUE + 9 * DAY)
    pull(course)
    assert (standings(course, "tiny").due, marks(course)) == (DUE - DAY, {"ana": 8})
    tiny.due = DUE
    pull(course)
    assert (standings(course, "tiny").due, marks(course)) == (DUE, {"ana": 9})
    for day, score in ((1, 9), (7, 10)):
        regretlab(course, f"due tiny 2026-03-0{day}")
        assert "The later counts" in pull(course)
        assert marks(course) == {"ana": score}


def test_a_groups_upload_is_fetched_once_and_answered_once(course, site, hand_in):
    configure(course, site.url, "percent_per_day = 10\nfree_days = 1")
    site.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 5}
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO], "Blue": [CY, DI], "Idle": [EVE]})
    hand_in(tiny, BO, 10, HOUR)
    hand_in(tiny, CY, 8)
    hand_in(tiny, HAL, 8)
    tiny.move(DI, "Idle")  # after handing in with Blue
    tiny.move(FLO, "Red")

    output = pull(course)

    assert len(downloads(site)) == 3
    assert marks(course) == {"ana": 10, "bo": 10, "cy": 8, "di": 8, "hal": 8}
    assert waits(course) == {Reason.REGROUPED: ["flo"]}
    assert "Canvas has a late policy too" in output and "Each Student Individually" in output
    regretlab(course, "accept tiny --waiting regrouped --as moved")
    pull(course)
    assert (waits(course), marks(course)["flo"]) == ({}, 10)
    write(course, "canvas.csv", site.gradebook_csv())
    output = regretlab(course, "export tiny --sheet canvas.csv")
    assert "Partners' marks differ: di 8.00, eve no mark." in output and "late policy" in output

    assert "di: Canvas would show their page to eve" in regretlab(course, "feedback tiny --zip")
    with zipfile.ZipFile(course.root / "feedback-tiny.zip") as archive:
        pages = {canvas_reupload(name): archive.read(name) for name in archive.namelist()}
    assert sorted(user for user, _ in pages) == [ANA, CY, HAL]
    assert all(tiny.attempts[user][-1].files[0].id == upload for user, upload in pages)
    assert not any(b"0 left" in page for page in pages.values())


@pytest.mark.parametrize("change", ["leaves", "moves"])
@pytest.mark.slow
def test_a_groups_marks_stay_with_its_work_when_a_member_goes(course, site, hand_in, change):
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO], "Blue": [CY, DI]})
    tiny.override(ANA, DUE + DAY)
    hand_in(tiny, ANA, 8, DAY + HOUR)
    hand_in(tiny, CY, 10)
    pull(course)
    regretlab(course, "mark tiny bo average 0")
    before = marks(course)
    assert before["bo"] < 7.2
    if change == "leaves":
        site.enrol(ANA, "Lee, Ana", "ana", state="completed")
    else:
        tiny.move(ANA, "Blue")
        tiny.excuse(ANA, False)  # any marking rewrites the group of her submission

    pull(course)

    assert (marks(course), waits(course)) == (before, {})


@pytest.mark.slow
def test_a_member_whose_group_goes_on_without_them_keeps_their_own_work(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO, CY]})
    hand_in(tiny, DI, 8, -2 * DAY)
    hand_in(tiny, ANA, 8, -DAY)
    tiny.move(ANA, None)
    tiny.move(DI, "Red")
    hand_in(tiny, BO, 10)
    pull(course)
    assert (marks(course), waits(course)) == ({"ana": 8, "bo": 10, "cy": 10, "di": 10}, {})

    hand_in(tiny, BO, 8, timedelta())
    (course.root / "all.zip").write_bytes(tiny.zip())
    for command in ("import tiny all.zip", "grade tiny --jobs 1"):
        regretlab(course, command)
    assert marks(course) == dict.fromkeys(["ana", "bo", "cy", "di"], 8)


@pytest.mark.slow
def test_a_member_who_moves_on_has_the_work_that_they_last_handed_in(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE, groups={"Blue": [CY, DI], "Red": [ANA, BO]})
    hand_in(tiny, CY, 8, -3 * DAY)
    hand_in(tiny, ANA, 8, -2 * DAY, notes=b"")
    (course.root / "all.zip").write_bytes(tiny.zip())  # which has Blue's work under cy
    write(course, "canvas.csv", site.gradebook_csv())
    regretlab(course, "import tiny all.zip --sheet canvas.csv")
    pull(course)
    regretlab(course, "mark tiny di average 0")
    tiny.move(CY, None)
    tiny.move(BO, "Blue")
    hand_in(tiny, DI, 10)
    (course.root / "all.zip").write_bytes(tiny.zip())
    with pytest.raises(RegretlabError, match="has bo in 'Blue', and they are not in it here"):
        regretlab(course, "import tiny all.zip")

    pull(course)
    regretlab(course, "accept tiny --waiting regrouped --as moved")

    assert (marks(course), waits(course)) == ({"ana": 8, "bo": 10, "cy": 6, "di": 10}, {})


@pytest.mark.slow
def test_a_mark_on_a_groups_work_is_not_lost_in_silence_to_one_who_leaves(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO]})
    hand_in(tiny, ANA, 8, -DAY)
    pull(course)
    regretlab(course, "mark tiny bo average 0")
    tiny.move(BO, None)
    hand_in(tiny, ANA, 10)
    pull(course)
    regretlab(course, "accept tiny --waiting regrouped --as moved")
    assert waits(course)[Reason.OTHER_COPY] == ["bo"]
    regretlab(course, "mark tiny bo average 0")
    assert marks(course)["bo"] == 6


@pytest.mark.slow
def test_lateness_that_a_teacher_sets_is_that_attempts_alone(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE)
    hand_in(tiny, ANA, 10, 5 * DAY)
    hand_in(tiny, BO, 10)
    for user in (ANA, BO):
        tiny.set_status(user, "late", seconds_late=2 * 86_400)
    pull(course)
    assert marks(course) == {"ana": 8, "bo": 8}
    assert {each.due for each in standings(course, "tiny").students.values()} == {DUE}
    regretlab(course, "extend tiny ana --days 1")
    hand_in(tiny, BO, 8, 3 * DAY)
    pull(course)
    assert marks(course) == {"ana": 9, "bo": 5.6}


@pytest.mark.slow
def test_a_pull_undoes_nothing_that_a_person_did(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE)
    for user in (ANA, BO, CY, DI):
        hand_in(tiny, user, 10)
    hand_in(tiny, CY, 10, 3 * DAY)  # the same again, which Canvas calls tiny-1.ipynb
    tiny.override(DI, DUE + 2 * DAY)
    pull(course)
    shutil.rmtree(course.submitted("ana", "tiny"))
    (course.submitted("bo", "tiny") / "tiny.ipynb").write_text(worth(course, 8))
    with pytest.raises(RegretlabError, match="days count from the class's date"):
        regretlab(course, "extend tiny di --days 1")

    pull(course)

    assert marks(course) == {"bo": 8, "cy": 10, "di": 10}


@pytest.mark.slow
def test_work_that_was_pulled_before_the_due_date_waits_after_it(
    course, site, hand_in, monkeypatch
):
    hand_in(site.assignment("Tiny", DUE), ANA, 8, -DAY)
    with monkeypatch.context() as earlier:
        earlier.setattr(times, "now", lambda: DUE - HOUR)
        pull(course)
        assert waits(course) == {}
    assert "ana" in waits(course)[Reason.NOT_COLLECTED]
    pull(course)
    assert waits(course) == {}


@pytest.mark.slow
def test_partners_who_are_graded_apart_get_no_private_page_by_a_zip(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO]}, individually=True)
    hand_in(tiny, ANA, 10)
    (course.root / "all.zip").write_bytes(tiny.zip())
    for command in ("import tiny all.zip", "grade tiny --jobs 1"):
        regretlab(course, command)
    with pytest.raises(RegretlabError, match="Canvas would show their page to leebo_102"):
        regretlab(course, "feedback tiny --zip")


def test_the_token_goes_to_the_site_alone_and_is_kept_nowhere(course, site, hand_in, tmp_path):
    hand_in(site.assignment("Tiny", DUE), ANA, 10)
    (tmp_path / "netrc").write_text("default login someone password secret")

    done = subprocess.run(
        [BIN / "regretlab", "pull", "tiny"],
        cwd=course.root,
        env={"CANVAS_TOKEN": f"{site.token}\n", "NETRC": str(tmp_path / "netrc")},
        capture_output=True,
        check=True,
    )

    assert {(each.method, f"http://{each.host}", each.authorization) for each in site.requests} == {
        ("GET", site.url, f"Bearer {site.token}"),
        ("GET", site.files_url, None),
    }
    kept = [path.read_bytes() for path in course.root.rglob("*") if path.is_file()]
    assert b"1 new" in done.stdout
    assert not any(site.token.encode() in each for each in [*kept, done.stdout, done.stderr])


def test_rate_limits_faults_and_silence_are_waited_out(course, site, hand_in, monkeypatch):
    monkeypatch.setattr(session, "TIMEOUT_SECONDS", 1)
    hand_in(site.assignment("Tiny", DUE), ANA, 10)
    site.fail("403-rate", 2, after=1, path="/users")
    site.fail("429-rate", 2, after=1, path="/submissions")
    site.fail("500", path="/late_policy")
    site.fail("hang", path="/download")
    site.fail("cut", path="/stored/")

    pull(course)

    assert (marks(course), len(scores(course))) == ({"ana": 10}, len(LOGINS))


def test_a_refusal_names_its_cause_and_changes_nothing(course, site, hand_in, monkeypatch):
    hand_in(site.assignment("Tiny", DUE), ANA, 10)
    write(course, "other.csv", "student\nsomeone\n")
    regretlab(course, "roster other.csv")
    before = snapshot(course.root)

    def refused(cause):
        with pytest.raises(RegretlabError, match=cause) as refusal:
            regretlab(course, "pull tiny")
        assert site.token not in str(refusal.value)

    refused("Nobody in 'Online Learning' is on the roster here")
    for fault, count, cause in [
        ("expired", 1, "The token has expired"),
        ("403-rate", 3, "limiting the rate of requests. Pull again later"),
        ("html", 1, "did not give the course's submissions as Canvas does"),
    ]:
        site.fail(fault, count, after=1, path="/submissions")
        refused(cause)
    site.withheld = ["submissions"]
    for site.older in (False, True):
        refused("may not read the course's submissions")
    monkeypatch.setattr(site, "url", site.files_url)  # the links to further pages name it
    refused("sends requests on to http://localhost")
    site.course_id = 43
    refused("does not have course 42")
    monkeypatch.setenv("CANVAS_TOKEN", f"{site.token} é")
    refused("CANVAS_TOKEN holds no access token")
    assert snapshot(course.root) == before
    configure(course, "http://canvas.example.edu")
    monkeypatch.delenv("CANVAS_TOKEN")
    refused("set site to an address such as https")


def test_a_pull_that_is_cut_short_holds_everyone_and_goes_on_from_there(
    course, site, hand_in, monkeypatch
):
    monkeypatch.setattr(fetching, "_BATCH", 2)
    tiny = site.assignment("Tiny", DUE)
    for user in (ANA, BO, CY, DI):
        hand_in(tiny, user, 10)
    site.fail("expired", 2, after=2, path="/download")
    with pytest.raises(RegretlabError, match="expired"):
        pull(course)
    assert waits(course)[Reason.IMPORT_UNFINISHED] == sorted(LOGINS.values())
    assert {row["percent"] for row in exported(course, "--totals")} == {""}

    pull(course)

    assert (marks(course), waits(course)) == (dict.fromkeys(["ana", "bo", "cy", "di"], 10), {})
    assert len(downloads(site)) <= 6
    assert {len(each.work.versions) for each in standings(course, "tiny").works} == {1}


@pytest.mark.slow
def test_a_file_that_canvas_withholds_holds_its_owner_alone(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE)
    hand_in(tiny, ANA, 8, -DAY)
    hand_in(tiny, BO, 10)
    pull(course)
    hand_in(tiny, ANA, 10)
    site.fail("html", path="/download")
    pull(course)
    assert (marks(course), waits(course)) == ({"bo": 10}, {Reason.NOT_COLLECTED: ["ana"]})
    pull(course)
    assert marks(course) == {"ana": 10, "bo": 10}


@pytest.mark.slow
def test_a_file_that_is_handed_in_again_under_its_old_number_is_the_later(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE)
    hand_in(tiny, ANA, 10, -2 * DAY)
    hand_in(tiny, ANA, 8, -DAY)
    tiny._hand_in(ANA, DUE, kind="online_upload", files=tiny.attempts[ANA][0].files)
    pull(course)
    assert marks(course) == {"ana": 10}


@pytest.mark.slow
def test_older_attempts_that_are_pulled_after_feedback_change_nothing(course, site, hand_in):
    tiny = site.assignment("Tiny", DUE, groups={"Red": [ANA, BO]})
    hand_in(tiny, ANA, 10, -DAY)
    hand_in(tiny, BO, 8)
    set_due(course)
    (course.root / "all.zip").write_bytes(tiny.zip())
    write(course, "canvas.csv", site.gradebook_csv())
    regretlab(course, "roster canvas.csv")
    regretlab(course, "import tiny all.zip --sheet canvas.csv")
    assert "bo" in waits(course)[Reason.UNCLAIMED_WORK]  # the zip names the group, not its members
    write(course, "groups.csv", "student,partner\nana,bo\n")
    for command in ("groups tiny groups.csv", "grade tiny --jobs 1", "feedback tiny"):
        regretlab(course, command)

    pull(course)

    assert (marks(course), standings(course, "tiny").waiting) == ({"ana": 8, "bo": 8}, [])
    assert read(course)["tiny"].accounts["bo"].team == "Red"


@pytest.mark.slow
def test_a_new_term_does_not_pull_the_last_ones_class(course, tmp_path):
    regretlab(course, f"new-term {tmp_path / 'next'}")
    settings = (tmp_path / "next" / "regretlab.toml").read_text()
    assert "site =" in settings and "course =" not in settings


@pytest.mark.slow
def test_500_students_are_pulled_in_the_memory_that_50_take(course, site, tmp_path):
    site.per_page, tiny, peaks = 100, site.assignment("Tiny", DUE), []
    for size in (50, 500):
        for number in range(1000 + len(site.uploads), 1000 + size):
            site.enrol(number, f"Student, {number}", f"s{number}")
            tiny.submit(number, {"tiny.ipynb": partial(bytes.ljust, b"%d" % number, 2**20)}, DUE)
        root = copy_course(course.root, tmp_path / str(size)).root
        with subprocess.Popen([BIN / "regretlab", "pull", "tiny"], cwd=root, stdout=PIPE) as child:
            usage = os.wait4(child.pid, 0)[2]
            assert f"{size} new".encode() in child.stdout.read()
        peaks.append(usage.ru_maxrss / 1024)
        print(f"{size} students: {peaks[-1]:.0f} MB, {usage.ru_utime + usage.ru_stime:.1f} CPU s")
    assert peaks[1] < peaks[0] + 60  # MB, where the files take 450 more
