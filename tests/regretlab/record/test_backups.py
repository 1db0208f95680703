import shutil
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from regretlab.cli import app
from regretlab.grading.batch import grade_assignment
from regretlab.record import backups, restoring
from regretlab.record.backups import Copy, GradebookLost, RecordLost
from regretlab.record.opening import read
from regretlab.record.waits import Reason
from support.courses import copy_course, gradebook, results, solved, submit
from support.marking import mark_of, set_mark
from support.term import regretlab, scores, waits

pytestmark = pytest.mark.xdist_group("backups")


@pytest.fixture(scope="module")
def graded(course):
    submit(course, "ana", solved(course))
    grade_assignment(course, "tiny", jobs=1)
    return course


@pytest.fixture
def marked(graded, tmp_path, monkeypatch):
    course = copy_course(graded.root, tmp_path / "course")
    set_mark(course, "tiny", "ana", "average", 1.5, "Très bien")
    monkeypatch.chdir(course.root)
    return course


def mark(course):
    return mark_of(course, "ana", "average").given.points


def keep(course, why):
    backups.keep(course, course.root / "gradebook.db", why)
    return backups.copies(course)[-1].name


def restore(*arguments):
    return CliRunner().invoke(app, ["restore", *arguments], catch_exceptions=False).output


def overwrite_a_late_page(path, _):
    with path.open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)


def let_nbgrader_make_a_new_one(path, graded):
    path.unlink()
    gradebook(type(graded)(path.parent)).close()


LOSSES = {
    "deleted": ("missing", lambda path, _: path.unlink()),
    "emptied": ("missing", lambda path, _: path.write_bytes(b"")),
    "cut short": ("damaged", lambda path, _: path.write_bytes(path.read_bytes()[:9000])),
    "overwritten": ("damaged", lambda path, _: path.write_text("conflict\n" * 99)),
    "one bad page": ("damaged", overwrite_a_late_page),
    "an earlier one": ("older", lambda path, graded: shutil.copy(graded.root / path.name, path)),
    "a new one": ("older", let_nbgrader_make_a_new_one),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_gradebook_stops_grading_and_its_last_copy_comes_back(marked, graded, loss):
    fault, lose = LOSSES[loss]
    lose(marked.root / "gradebook.db", graded)
    offer = rf"gradebook.db is {fault}.* `regretlab restore` brings back .*manual marks: 1"
    with pytest.raises(GradebookLost, match=offer):
        grade_assignment(marked, "tiny", jobs=1)
    assert "Restored" in restore()
    assert mark(marked) == 1.5
    assert len(list(marked.root.glob("gradebook.db.set-aside-*"))) == (loss != "deleted")


def test_without_a_copy_one_can_go_on_with_the_automatic_marks(marked):
    shutil.rmtree(marked.state)
    (marked.root / "gradebook.db").unlink()
    with pytest.raises(GradebookLost, match="There is no copy here"):
        mark(marked)
    restore("--as-is")
    grade_assignment(marked, "tiny", jobs=1)
    with gradebook(marked) as book:
        assert book.find_submission("tiny", "ana").code_score == 10


def test_a_named_copy_brings_back_the_terms_records_and_can_be_undone(marked):
    keep(marked, "a slip")
    set_mark(marked, "tiny", "ana", "average", 0)
    regretlab(marked, "roster --drop ana")

    def named(why):
        return next(line.split()[0] for line in restore().splitlines() if why in line)

    restore(named("before a slip"))
    assert (mark(marked), read(marked).people.dropped) == (1.5, set())
    restore(named("before restore"))
    assert (mark(marked), read(marked).people.dropped) == (0, {"ana"})


@pytest.mark.parametrize("gradebook_is", ["there", "lost"])
def test_a_restored_mark_waits_if_its_answer_has_been_replaced(marked, gradebook_is):
    set_mark(marked, "tiny", "ana", "why_centre", 4)
    before = keep(marked, "the resubmission")
    submit(marked, "ana", solved(marked, why_centre="Another argument."))
    grade_assignment(marked, "tiny", jobs=1)
    set_mark(marked, "tiny", "ana", "why_centre", 1)
    if gradebook_is == "lost":
        (marked.root / "gradebook.db").unlink()

    restore(before)
    grade_assignment(marked, "tiny", jobs=1)

    assert (waits(marked), scores(marked)) == ({Reason.ANSWER_CHANGED: ["ana"]}, {"ana": None})
    restore(next(c.name for c in backups.copies(marked) if c.why == "before restore"))
    assert (waits(marked), scores(marked)) == ({}, {"ana": 1.5 + 6 + 1})


def test_a_restore_logs_only_what_it_changes(marked):
    set_mark(marked, "tiny", "ana", "why_centre", 4)
    first = keep(marked, "a slip")
    set_mark(marked, "tiny", "ana", "average", 0)
    set_mark(marked, "tiny", "ana", "why_centre", 5)
    second = keep(marked, "another")
    restore(first)
    rows = read(marked).log.last_row
    restore(first)
    assert read(marked).log.last_row == rows
    restore(second)
    assert scores(marked) == {"ana": 0 + 6 + 5}


def test_a_damaged_last_copy_gives_way_to_the_one_that_is_named(marked):
    sound = keep(marked, "a slip")
    set_mark(marked, "tiny", "ana", "average", 0)
    for folder in (backups.folder(marked, backups.copies(marked)[-1]), marked.root):
        (folder / "gradebook.db").write_text("conflict\n" * 99)
    restore(sound)
    assert mark(marked) == 1.5


def test_a_gradebook_is_missed_though_only_the_record_shows_that_there_was_one(marked):
    for folder in (marked.state, marked.root / "autograded"):
        shutil.rmtree(folder)
    (marked.root / "gradebook.db").unlink()
    with pytest.raises(GradebookLost):
        regretlab(marked, "export")


def test_a_lost_record_stops_everything_until_it_is_back_or_given_up(marked, tmp_path):
    set_mark(marked, "tiny", "ana", "why_centre", 4)
    marked.record.rename(tmp_path / "record")
    for command in ("grade tiny", "export", "overview"):
        with pytest.raises(RecordLost):
            regretlab(marked, command)
    shutil.copytree(tmp_path / "record", marked.record)
    assert scores(marked) == {"ana": 11.5}

    shutil.rmtree(marked.record)
    restore("--as-is")
    assert waits(marked) == {Reason.NOT_GRADED: ["ana"]}
    grade_assignment(marked, "tiny", jobs=1)
    assert scores(marked) == {"ana": 11.5}


def test_work_from_an_earlier_backup_than_the_gradebook_gives_no_mark(marked, tmp_path):
    def back_up(name):
        for part in ("record", "submitted"):
            shutil.copytree(marked.root / part, tmp_path / name / part)

    def put_back(name):
        for part in ("record", "submitted"):
            shutil.rmtree(marked.root / part)
            shutil.copytree(tmp_path / name / part, marked.root / part)

    set_mark(marked, "tiny", "ana", "why_centre", 4)
    back_up("monday")
    submit(marked, "ana", solved(marked, largest="def largest(values):\n    return -1"))
    grade_assignment(marked, "tiny", jobs=1)
    back_up("tuesday")

    put_back("monday")
    for command in ("grade tiny", "export", "overview"):
        with pytest.raises(RecordLost):
            regretlab(marked, command)
    put_back("tuesday")
    assert scores(marked) == {"ana": 8.5}

    put_back("monday")
    restore("--as-is")
    assert scores(marked) == {"ana": 11.5}


def test_restore_does_not_pair_a_later_gradebook_with_a_backups_work(marked, tmp_path):
    shutil.copytree(marked.root, tmp_path / "backup")
    submit(marked, "bo", solved(marked))
    grade_assignment(marked, "tiny", jobs=1)
    for part in ("record", "submitted"):
        shutil.rmtree(marked.root / part)
        shutil.copytree(tmp_path / "backup" / part, marked.root / part)
    shutil.copy(tmp_path / "backup" / "gradebook.db", marked.root)

    with pytest.raises(RecordLost):
        restoring.restore(marked)

    restore("--as-is")
    assert (list(scores(marked)), mark(marked)) == (["ana"], 1.5)


def test_a_mark_from_the_formgrader_is_copied_by_the_next_command(marked):
    with gradebook(marked) as book:
        book.find_grade("check_average", "tiny", "tiny", "ana").manual_score = 2
        book.db.commit()
    grade_assignment(marked, "tiny", jobs=1)
    (marked.root / "gradebook.db").unlink()
    restore()
    assert mark(marked) == 2


def test_a_busy_day_does_not_push_out_the_days_before():
    start = datetime(2026, 1, 1, tzinfo=UTC)
    made = [Copy(n, start + timedelta(hours=n), "before grade", 0, "") for n in range(24 * 40)]
    surplus = {copy.edition for copy in backups._surplus(made)}
    kept = [copy for copy in made if copy.edition not in surplus]
    assert len(kept) == backups.RECENT + backups.DAYS - 1
    assert len({copy.at.date() for copy in kept}) == backups.DAYS


def test_the_number_of_copies_is_bounded(marked, monkeypatch):
    monkeypatch.setattr(backups, "RECENT", 2)
    for points in range(4):
        keep(marked, str(points))
        set_mark(marked, "tiny", "ana", "average", points)
    assert [copy.why for copy in backups.copies(marked)][-2:] == ["before 3", "latest"]
    assert len(list((marked.state / "backups").iterdir())) <= 3  # midnight may come between


@pytest.mark.parametrize("made_by", ["regretlab", "nbgrader"])
def test_a_gradebook_is_not_lost_because_the_only_submission_was_unreadable(tiny, made_by):
    (tiny.root / "gradebook.db").unlink()
    if made_by == "nbgrader":
        gradebook(tiny).close()
    submit(tiny, "ana", b"<html>")
    grade_assignment(tiny, "tiny", jobs=1)
    assert results(tiny, "ana")["status"] == "unreadable" and not restoring.is_lost(tiny)
