"""`nbgrader collect`, as the course's settings route it."""

import os
import shutil
from datetime import timedelta

import pytest
from nbgrader.exchange import ExchangeError
from nbgrader.utils import parse_utc

from regretlab import files
from regretlab.record.opening import standings
from regretlab.server import collector, inbound
from support.courses import run
from support.exchange import Classroom, finish, now
from support.term import regretlab


@pytest.fixture
def room(tiny, tmp_path):
    return Classroom(tiny, tmp_path)


def collected_time(room, student):
    return parse_utc(room.collected(student, "timestamp.txt"))


def everything_collected(room):
    paths = (room.course.root / "submitted").rglob("*")
    return "".join(path.read_text() for path in paths if path.is_file())


def test_the_command_line_collects_an_honest_submission_and_refuses_a_link(room):
    (room.folder / "ana" / "tiny" / "helpers").mkdir(parents=True)
    (room.folder / "ana" / "tiny" / "helpers" / "données.py").write_text("x = 1")
    room.submit("ana", "honest")
    (room.drop("eve") / "answers.py").symlink_to(room.course.solutions / "arithmetic.py")

    log = run(room.course, "nbgrader", "collect", "tiny", "--update").stderr

    [sent] = room.inbound.glob("ana+*")
    for name in ("tiny.ipynb", "helpers/données.py", "timestamp.txt", "submission_secret.txt"):
        assert room.collected("ana", name) == (sent / name).read_text()
    assert "answers.py is a symbolic link" in log
    assert room.course.students("tiny") == ["ana"]


def replace_with_link(path, target):
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    path.symlink_to(target)


def grow(path, megabytes):
    with path.open("ab") as file:
        file.truncate(megabytes * 2**20)


TRICKS = {
    "a.py is a symbolic link": lambda f, secret: (f / "a.py").symlink_to(secret),
    "lib is a symbolic link": lambda f, secret: (f / "lib").symlink_to(secret.parent),
    "timestamp.txt is a symbolic": lambda f, secret: replace_with_link(f / "timestamp.txt", secret),
    "The submission is a symbolic": lambda f, secret: replace_with_link(f, secret.parent),
    "a.py is a hard link": lambda f, secret: (f / "a.py").hardlink_to(secret),
    "pipe is a special file": lambda f, secret: os.mkfifo(f / "pipe"),
    "The submission is a special file": lambda f, secret: (shutil.rmtree(f), os.mkfifo(f)),
    "The submission is a file": lambda f, secret: (shutil.rmtree(f), f.touch()),
    "limit of 100 MB for a file": lambda f, secret: grow(f / "tiny.ipynb", 100_000),
    "limit of 200 MB in all": lambda f, secret: [grow(f / f"{n}.dat", 70) for n in range(3)],
    "limit of 1000 files": lambda f, secret: [(f / str(n)).touch() for n in range(1001)],
}


@pytest.mark.parametrize("cause", TRICKS)
def test_a_refused_submission_leaks_nothing_and_leaves_the_real_one(room, cause):
    room.drop("ana", "real")
    TRICKS[cause](room.drop("ana", "trick"), room.course.solutions / "arithmetic.py")

    for _ in ("first collection", "update"):
        assert cause in room.collect(update=True)
        assert room.collected("ana") == "real"
    assert "def average" not in everything_collected(room)


def test_hidden_files_are_not_counted(room):
    folder = room.drop("ana", "real")
    for number in range(1001):
        (folder / f"._{number}").touch()
    room.collect()
    assert room.collected("ana") == "real"


@pytest.mark.parametrize("swapped", ["lib", "lib/arithmetic.py", "."])
def test_a_link_swapped_in_mid_copy_is_not_followed(room, monkeypatch, swapped):
    folder = room.drop("eve")
    (folder / "lib").mkdir()
    (folder / "lib" / "arithmetic.py").write_text("mine")
    decoy = room.folder / "decoy"
    shutil.copytree(room.course.solutions, decoy / "lib")
    real_open, opens = inbound.opened, []

    def swap_at_the_last_moment(name, parent, *flags):
        opens.append(name)
        if name == "arithmetic.py" and opens.count(name) == 2:  # the copy, after the first look
            (folder / swapped).rename(room.folder / "moved")
            (folder / swapped).symlink_to(decoy / swapped)
        return real_open(name, parent, *flags)

    monkeypatch.setattr(inbound, "opened", swap_at_the_last_moment)
    room.collect()

    assert (folder / swapped).is_symlink()
    assert "def average" not in everything_collected(room)


def test_odd_names_are_refused_on_one_line_each_and_stop_nobody(room):
    stamp = f"{now()} UTC"
    odd = ["..+tiny+" + stamp, "+tiny+" + stamp, "a\n\x1b[2J+tiny+" + stamp, "\udcff+tiny+" + stamp]
    odd += ["a+tiny+", "a+tiny+soon+x", "a+tiny+" + "9" * 200, "a+tiny+0001-01-01 00:00:00 +05"]
    for name in odd:
        room.drop("x").rename(room.inbound / name)
    room.drop("x").rename(room.inbound / f"Zoë, 李+1+tiny+{now(hours=3)} +03+-random_part")

    log = room.collect()

    assert room.course.students("tiny") == ["Zoë, 李+1"]
    assert log.count("is not one that `nbgrader submit` makes") == len(odd)
    assert len(log.splitlines()) == len(odd) + log.count("Zoë")
    assert "\x1b" not in log


def test_a_half_copied_submission_is_waited_for(room):
    room.drop("ana", "first")
    folder = room.drop("ana", "sec", finished=False)
    (folder / "timestamp.txt").write_text("2020-01-01 00:00:00 UTC")  # from her own folder

    assert "not completely copied" in room.collect(update=True)
    assert room.collected("ana") == "first"

    (folder / "tiny.ipynb").write_text("second")
    finish(folder)
    room.collect(update=True)
    assert room.collected("ana") == "second"


def test_only_update_replaces_and_it_leaves_nothing_of_the_old_one(room):
    (room.drop("ana", "first") / "old.py").touch()
    room.drop("ben")
    room.collect(student="a*")
    assert room.course.students("tiny") == ["ana"]
    room.drop("ana", "second")

    assert "Collect with --update" in room.collect()
    assert room.collected("ana") == "first"

    room.collect(update=True)
    assert room.collected("ana") == "second"
    assert not list((room.course.root / "submitted").rglob("*old*"))


def test_before_duedate_prefers_work_on_time_and_honours_extensions(room):
    room.set_due(now(seconds=-30))
    for student in ("ana", "ben"):
        room.drop(student, "early", now(seconds=-50))
        room.drop(student, "on time", now(seconds=-40))
    for student in ("ana", "ben", "cy"):
        room.drop(student, "late")
    regretlab(room.course, "extend tiny ben --days 1")
    room.collect()
    assert room.collected("ana") == "late"

    room.collect(before_duedate=True)

    assert [room.collected(name) for name in ("ana", "ben", "cy")] == ["on time", "late", "late"]
    room.collect()
    assert standings(room.course, "tiny").of("ana").work.version.number == 2


def test_a_false_time_gives_way_to_the_arrival_and_a_slow_copy_keeps_its_own(room):
    began, slow = now(seconds=-1), now(seconds=-60)
    backdated = room.drop("past", time=now(days=-3))
    for path in (*backdated.iterdir(), backdated):
        os.utime(path, (0, 0))
    room.drop("future", time=now(days=3))
    (room.drop("file") / "timestamp.txt").write_text("2020-01-01 00:00:00 UTC")
    room.drop("slow", time=slow)

    log = room.collect()

    for student in ("past", "future", "file"):
        assert began <= collected_time(room, student) <= now()
    assert collected_time(room, "slow") == slow
    assert log.count("but it arrived") == 2


def test_an_edit_deep_in_an_uncollected_submission_redates_it(room, monkeypatch):
    monkeypatch.setattr(collector, "GRACE", timedelta())
    folder = room.drop("ana")
    while (folder / "tiny.ipynb").stat().st_ctime < folder.stat().st_ctime + 0.02:
        (folder / "tiny.ipynb").write_text("better")

    room.collect()

    epoch = parse_utc("1970-01-01") + timedelta(seconds=(folder / "tiny.ipynb").stat().st_ctime)
    assert abs(collected_time(room, "ana") - epoch) < timedelta(milliseconds=1)


def test_once_seen_a_submission_keeps_its_time_through_a_restore_but_cannot_be_edited(
    room, monkeypatch
):
    monkeypatch.setattr(collector, "GRACE", timedelta())
    room.drop("ana")
    room.drop("eve")
    room.collect()
    edited = room.drop("eve", "second")
    room.collect()  # which sees it, and leaves it
    first = collected_time(room, "ana")
    shutil.rmtree(room.course.root / "submitted")
    shutil.copytree(room.inbound, room.folder / "backup")
    shutil.rmtree(room.inbound)
    (room.folder / "backup").rename(room.inbound)
    (edited / "tiny.ipynb").write_text("better")

    assert "changed after it had been submitted" in room.collect()
    assert collected_time(room, "ana") == first
    assert room.collected("eve") == "work"


def test_check_time_can_be_turned_off(room):
    room.configure("c.ExchangeCollect.check_time = False")
    room.drop("ana", time=(claimed := now(days=-3)))
    room.collect()
    assert collected_time(room, "ana") == claimed


def test_a_full_disk_leaves_the_earlier_submission_whole(room, monkeypatch):
    room.drop("ana", "first")
    room.collect()
    room.drop("ana", "second")

    def fill_up(folder, contents):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(ExchangeError, match="No space left"):
        patch.setattr(files, "write_tree", fill_up)
        room.collect(update=True)

    assert room.collected("ana") == "first"
    room.collect(update=True)
    assert room.collected("ana") == "second"
    assert [path.name for path in (room.course.root / "submitted/ana").iterdir()] == ["tiny"]


def test_a_collector_stopped_between_its_two_renames_loses_nothing(room, monkeypatch):
    sent = room.drop("ana", "first")
    room.collect()
    shutil.rmtree(sent)
    room.drop("ana", "second")

    def stop_half_way(folder, new, aside):
        folder.rename(aside)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace_folder", stop_half_way)
        room.collect(update=True)
    room.collect()

    assert room.collected("ana") == "second"
    assert [path.name for path in (room.course.root / "submitted/ana").iterdir()] == ["tiny"]
    regretlab(room.course, "accept tiny ana 1")
    assert room.collected("ana") == "first"


def test_an_exchange_folder_that_was_replaced_by_a_link_is_an_error(room):
    moved = room.inbound.parent.rename(room.folder / "moved")
    room.inbound.parent.symlink_to(moved)
    with pytest.raises(ExchangeError, match="is a link or belongs to another user"):
        room.collect()
