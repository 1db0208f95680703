"""Turns of a term, through Canvas and Moodle. Right work earns 10, and a late day costs 1."""

import multiprocessing
import os
import signal
import sys
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from regretlab import times
from regretlab.errors import RegretlabError
from regretlab.lms.tables.table import csv_text
from regretlab.record.opening import standings
from regretlab.record.waits import Reason
from support.courses import submit
from support.lms import CANVAS, DUE, set_due, worth, write_zip
from support.term import copy_tiny, exported, regretlab, scores, waits, write

NUMBERS = {"ana": 11, "bo": 12, "cy": 13, "di": 14}
EARLY, ON_TIME, LATE = "5 March 2026, 9:00 AM", "6 March 2026, 2:00 PM", "7 March 2026, 9:00 AM"
USUAL, LONGER = "6 March 2026, 3:00 PM", "9 March 2026, 3:00 PM"
EXTENDED = f"Submitted for grading - Extension granted until: {LONGER}"


@pytest.fixture
def course(tiny):
    set_due(tiny)
    write(tiny, "regretlab.toml", '[late]\npercent_per_day = 10\n[term]\ntimezone = "UTC"')
    return tiny


def bring(course, entries, options="", assignment="tiny"):
    """Import and grade. `entries` has the points that each one earns."""
    write_zip(course.root / "all.zip", {name: worth(course, n) for name, n in entries.items()})
    output = regretlab(course, f"import {assignment} all.zip {options}")
    regretlab(course, f"grade {assignment} --jobs 1")
    return output


def row(time="-", status="Submitted for grading", due="", group=""):
    return [status, group, due, "", "15.00", "Yes", time]


def from_moodle(course, work, options="", **rows):
    """`work` is by student or by a group's NAME_NUMBER. With no rows, there is no worksheet."""
    header = ["Identifier", "Full name", "Username", "Status", "Group", "Due date", "Grade"]
    header += ["Maximum grade", "Grade can be changed", "Last modified (submission)"]
    body = [[f"Participant {NUMBERS[who]}", who.title(), who, *rows[who]] for who in rows]
    write(course, "sheet.csv", csv_text([header, *body]))
    folders = {f"{w.title()}_{NUMBERS[w]}" if w in NUMBERS else w: n for w, n in work.items()}
    entries = {f"{name}_assignsubmission_file/tiny.ipynb": n for name, n in folders.items()}
    return bring(course, entries, f"{options} --sheet sheet.csv" if rows else options)


def test_an_older_canvas_zip_replaces_nothing(course):
    bring(course, {"ana_101_7_tiny.ipynb": 10, "bo_102_2_tiny.ipynb": 10})

    output = bring(course, {"ana_101_1_tiny.ipynb": 8, "bo_LATE_102_2_tiny.ipynb": 10})

    assert scores(course) == {"ana_101": 10, "bo_102": 10}
    assert "Kept, but other work of theirs counts: ana_101" in output
    assert "bo_102 stays on time" in output
    regretlab(course, "accept tiny ana_101 2")
    assert "1 graded" in regretlab(course, "grade tiny --jobs 1")
    assert scores(course)["ana_101"] == 8


@pytest.mark.parametrize("settling", ["import tiny all.zip", "accept tiny --waiting not-collected"])
def test_an_import_before_someones_due_date_gives_them_no_zero(course, monkeypatch, settling):
    def on(day):
        monkeypatch.setattr(times, "now", lambda: DUE + timedelta(days=day))

    def totals():
        return {row["student_id"]: row["total"] for row in exported(course, "--totals")}

    regretlab(course, "roster --add bo")
    regretlab(course, "roster --add cy")
    regretlab(course, "extend tiny bo --days 3")
    on(1)
    bring(course, {"ana_101_7_tiny.ipynb": 10})
    assert waits(course) == {}

    on(4)
    assert waits(course) == {Reason.NOT_COLLECTED: ["bo"]}
    assert totals() == {"ana_101": "10", "bo": "", "cy": "0"}
    regretlab(course, settling)
    assert totals() == {"ana_101": "10", "bo": "0", "cy": "0"}


def test_a_second_upload_with_no_time_does_not_settle_a_doubt_about_mailed_work(tiny):
    submit(tiny, "ana_101", worth(tiny, 10).encode(), timestamp="")
    regretlab(tiny, "grade tiny --jobs 1")
    for serial in (1, 2):
        bring(tiny, {f"ana_101_{serial}_tiny.ipynb": 8})
        assert waits(tiny) == {Reason.TWO_VERSIONS: ["ana_101"]}
    regretlab(tiny, "accept tiny --waiting two-versions --as old")
    assert scores(tiny) == {"ana_101": 10}


@pytest.mark.parametrize("percent", [0, 10])
def test_a_doubt_between_copies_of_the_same_work_waits_only_if_lateness_costs(course, percent):
    write(
        course, "regretlab.toml", f'[late]\npercent_per_day = {percent}\n[term]\ntimezone = "UTC"'
    )
    submit(course, "ana_101", worth(course, 10).encode(), timestamp="2026-03-05 09:00:00 UTC")
    regretlab(course, "grade tiny --jobs 1")
    bring(course, {"ana_LATE_101_1_tiny.ipynb": 8})
    write(course, "times.csv", "student,time\nana_101,2026-03-07 09:00")
    bring(course, {"ana_LATE_101_2_tiny.ipynb": 10}, "--times times.csv")

    if percent:
        assert waits(course) == {Reason.TWO_VERSIONS: ["ana_101"]}
        assert "Versions 1 and 3 are the same work" in regretlab(course, "explain tiny ana_101")
        regretlab(course, "accept tiny --waiting two-versions --as old")
    assert waits(course) == {}
    assert scores(course) == {"ana_101": 10}


@pytest.mark.parametrize(("worths", "score"), [((10, 8, 10), 9), ((8, 10, 10), 10)])
def test_the_order_in_which_downloads_are_imported_changes_no_mark(course, worths, score):
    uploads = [("", "05 09:00"), ("", "06 09:00"), ("LATE_", "07 09:00")]
    orders = dict(enumerate(permutations(range(3)), start=101))
    for turn in range(3):
        entries, listed = {}, ["student,time"]
        for student, order in orders.items():
            (late, time), serial = uploads[order[turn]], order[turn] + 1
            entries[f"ana_{late}{student}_{serial}_tiny.ipynb"] = worths[order[turn]]
            listed.append(f"ana_{student},2026-03-{time}")
        write(course, "times.csv", "\n".join(listed))
        bring(course, entries, "--times times.csv")

    assert waits(course) == {}
    assert scores(course) == {f"ana_{student}": score for student in orders}


def test_an_older_moodle_download_takes_back_neither_work_nor_an_extension(course):
    from_moodle(course, {"ana": 10}, ana=row(LATE, EXTENDED))
    from_moodle(course, {"ana": 8}, ana=row(EARLY))
    assert scores(course) == {"ana": 10}


def test_an_extension_that_a_worksheet_takes_back_waits_if_that_costs_marks(course):
    from_moodle(course, {"ana": 10, "bo": 10}, ana=row(LATE, EXTENDED), bo=row(EARLY, EXTENDED))
    from_moodle(course, {"ana": 10, "bo": 10}, ana=row(LATE), bo=row(EARLY))
    assert waits(course) == {Reason.EXTENSION_CUT: ["ana"]}
    regretlab(course, "accept tiny --waiting extension-cut")
    assert scores(course) == {"ana": 9, "bo": 10}


def test_a_resubmission_that_only_the_worksheet_has_waits(course):
    from_moodle(course, {"ana": 8, "bo": 10}, ana=row(EARLY), bo=row(EARLY))
    from_moodle(course, {"bo": 10}, ana=row(EARLY), bo=row(EARLY))
    assert waits(course) == {}
    from_moodle(course, {"bo": 10}, ana=row(ON_TIME), bo=row(EARLY))
    assert waits(course) == {Reason.NOT_COLLECTED: ["ana"]}
    from_moodle(course, {"ana": 10}, ana=row(ON_TIME), bo=row(EARLY))
    assert scores(course) == {"ana": 10, "bo": 10}


def test_moodle_zips_with_no_times_wait_for_a_person(tiny):
    from_moodle(tiny, {"ana": 10})
    from_moodle(tiny, {"ana": 8})
    assert waits(tiny) == {Reason.TWO_VERSIONS: ["ana_11"]}


def test_a_stale_zip_with_a_fresh_worksheet_does_not_outrank_the_real_work(course):
    from_moodle(course, {"ana": 8}, ana=row(ON_TIME))
    from_moodle(course, {"ana": 10}, ana=row(ON_TIME))
    assert waits(course) == {Reason.TWO_VERSIONS: ["ana"]}


@pytest.mark.parametrize("earlier", [[(10, EARLY)], [(10, EARLY), (8, ON_TIME)]])
def test_the_same_files_at_a_later_time_may_be_an_old_zip(course, earlier):
    for points, time in (*earlier, (10, LATE)):
        from_moodle(course, {"ana": points}, ana=row(time))
    assert waits(course) == {Reason.NOT_COLLECTED: ["ana"]}
    regretlab(course, "accept tiny --waiting not-collected")
    assert scores(course) == {"ana": 9}


def test_an_old_list_of_times_does_not_date_a_newer_upload(course):
    write(course, "times.csv", "user_id,submitted_at\n102,2026-03-05T12:00:00Z")
    bring(course, {"bo_102_1_tiny.ipynb": 8}, "--times times.csv")
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10}, "--times times.csv")
    assert waits(course) == {Reason.TIME_UNKNOWN: ["bo_102"]}
    write(course, "times.csv", "user_id,submitted_at\n102,2026-03-08T12:00:00Z")
    regretlab(course, "import tiny --times times.csv")
    assert scores(course) == {"bo_102": 8}


def test_the_same_list_again_does_not_undo_a_time_that_a_person_gave(course):
    write(course, "times.csv", "user_id,submitted_at\n102,2026-03-08T12:00:00Z")
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10}, "--times times.csv")
    regretlab(course, "accept tiny bo_102 --time '2026-03-01 10:00'")
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10}, "--times times.csv")
    regretlab(course, "import tiny --times times.csv")
    assert scores(course) == {"bo_102": 10}


def mail(course, student, points, edits=1):
    """Over their notebook, and with their timestamp.txt left as it was."""
    (course.submitted(student, "tiny") / "tiny.ipynb").write_text(
        worth(course, points) + "\n" * edits
    )
    regretlab(course, "grade tiny --jobs 1")


def test_a_list_of_times_dates_the_upload_and_not_what_was_mailed_since(course):
    bring(course, {"bo_102_1_tiny.ipynb": 8})
    mail(course, "bo_102", 10)
    regretlab(course, "accept tiny bo_102 --time '2026-03-09 10:00'")
    write(course, "times.csv", "user_id,submitted_at\n102,2026-03-05T12:00:00Z")
    regretlab(course, "import tiny --times times.csv")
    assert scores(course) == {"bo_102": 7}
    regretlab(course, "accept tiny bo_102 1")
    assert standings(course, "tiny").of("bo_102").time == datetime(2026, 3, 5, 12)


def test_the_time_of_mailed_work_passes_to_its_repair_and_not_to_the_upload(course):
    from_moodle(course, {"ana": 8}, ana=row(EARLY))
    mail(course, "ana", 10)
    regretlab(course, "accept tiny ana --time '2026-03-09 10:00'")
    mail(course, "ana", 10, edits=2)
    assert scores(course) == {"ana": 7}
    regretlab(course, "accept tiny ana 1")
    assert scores(course) == {"ana": 8}


def test_an_upload_from_before_the_time_of_mailed_work_waits(course):
    from_moodle(course, {"ana": 8}, ana=row(EARLY))
    mail(course, "ana", 10)
    regretlab(course, "accept tiny ana --time '2026-03-09 10:00'")
    from_moodle(course, {"ana": 10}, ana=row(LATE))
    assert waits(course) == {Reason.TWO_VERSIONS: ["ana"]}


def test_canvass_late_with_a_time_a_year_early_waits(course):
    write(course, "times.csv", "user_id,submitted_at\n102,2025-03-08T12:00:00Z")
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10}, "--times times.csv")
    assert waits(course) == {Reason.TIME_UNKNOWN: ["bo_102"]}
    regretlab(course, "accept tiny --waiting time-unknown")
    assert scores(course) == {"bo_102": 10}


def test_an_older_worksheet_does_not_bring_back_an_extension_that_was_cut(course):
    older = {"ana": row(EARLY), "cy": row(LATE, EXTENDED)}
    from_moodle(course, {"ana": 8, "cy": 10}, **older)
    from_moodle(course, {"ana": 10, "cy": 10}, ana=row(ON_TIME), cy=row(LATE))
    regretlab(course, "accept tiny --waiting extension-cut")
    from_moodle(course, {"ana": 8, "cy": 10}, **older)
    assert scores(course) == {"ana": 10, "cy": 9}


def test_setting_a_draft_aside_leaves_what_was_submitted_before(course):
    draft = "Draft (not submitted)"
    from_moodle(course, {"ana": 8}, ana=row(EARLY))
    from_moodle(course, {"ana": 10, "bo": 10}, ana=row(ON_TIME, draft), bo=row(ON_TIME, draft))
    regretlab(course, "accept tiny --waiting draft --as gone")
    assert (scores(course), waits(course)) == ({"ana": 8, "bo": None}, {})


def test_the_end_of_a_day_is_moodles_last_minute_of_it(course):
    regretlab(course, "due tiny 2026-03-06")
    from_moodle(course, {"ana": 10}, ana=row(ON_TIME, due="6 March 2026, 11:59 PM"))
    assert scores(course) == {"ana": 10}


def test_a_zip_from_before_the_due_date_gives_no_zero_whenever_it_is_imported(course):
    regretlab(course, "roster --add bo")
    write_zip(course.root / "all.zip", {"ana_101_7_tiny.ipynb": worth(course, 10)})
    for hours, expected in ((-1, ["bo"]), (1, None)):
        made = (DUE + timedelta(hours=hours)).replace(tzinfo=UTC).timestamp()
        os.utime(course.root / "all.zip", (made, made))
        regretlab(course, "import tiny all.zip")
        assert waits(course).get(Reason.NOT_COLLECTED) == expected


def test_a_rosters_student_column_is_the_id_if_another_has_the_name(course):
    write(course, "class.csv", "student,name,email\nana,Ana Okafor,ana@example.edu\n")
    regretlab(course, "roster class.csv")
    write(course, "canvas.csv", 'Student,ID,SIS Login ID,Section\n"Okafor, Ana",101,ana,A\n')
    bring(course, {"okaforana_101_7_tiny.ipynb": 10}, "--sheet canvas.csv")
    assert [each.who for each in standings(course, "tiny").students.values()] == [
        "Ana Okafor (ana)"
    ]


def test_a_rosters_student_column_of_full_names_is_no_id(course):
    write(course, "class.csv", "student,last_name,email\nAna Okafor,Okafor,ana@example.edu\n")
    regretlab(course, "roster class.csv")
    assert list(scores(course)) == ["ana@example.edu"]


def test_forgiving_lateness_does_not_bring_back_an_earlier_version(course):
    from_moodle(course, {"ana": 8}, ana=row(ON_TIME))
    from_moodle(course, {"ana": 10}, ana=row(LATE))
    regretlab(course, "accept tiny ana --time '2026-03-01 10:00'")
    assert scores(course) == {"ana": 10}


def test_the_same_work_uploaded_again_late_costs_nothing(course):
    bring(course, {"bo_102_1_tiny.ipynb": 10})
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10})
    assert scores(course) == {"bo_102": 10}


@pytest.mark.parametrize(("choice", "marks"), [("stays", [10, 8]), ("moved", [8, 10])])
def test_groups_that_moodle_has_reshuffled_wait(course, choice, marks):
    for first, second in (("Red", "Blue"), ("Blue", "Red")):
        rows = {"ana": row(EARLY, group=first), "bo": row(EARLY, group=second)}
        from_moodle(course, {"Red_1": 10, "Blue_2": 8}, **rows)
    assert waits(course) == {Reason.REGROUPED: ["ana", "bo"]}
    regretlab(course, f"accept tiny --waiting regrouped --as {choice}")
    from_moodle(course, {"Red_1": 10, "Blue_2": 8}, **rows)
    assert list(scores(course).values()) == marks


def test_a_sheet_that_was_forgotten_at_first_joins_the_ids(course):
    write(course, "class.csv", "username\nana\n")
    regretlab(course, "roster class.csv")
    from_moodle(course, {"ana": 10})
    assert waits(course)[Reason.UNKNOWN_STUDENT] == ["ana_11"]
    from_moodle(course, {"ana": 10}, ana=row(EARLY))
    assert scores(course) == {"ana": 10}


def test_canvass_late_waits_for_a_time_which_then_outlasts_imports(course):
    late = {"bo_LATE_102_2_tiny.ipynb": 10}
    bring(course, late)
    assert waits(course) == {Reason.TIME_UNKNOWN: ["bo_102"]}
    write(course, "times.csv", "user_id,submitted_at\n102,2026-03-08T12:00:00Z")
    regretlab(course, "import tiny --times times.csv")

    bring(course, late)
    assert scores(course) == {"bo_102": 8}
    bring(course, {"bo_102_2_tiny.ipynb": 10})  # Canvas has since given an extension
    assert scores(course) == {"bo_102": 10}


def test_a_lists_zone_and_assignment_columns_are_heeded(course):
    copy_tiny(course, "second")
    bring(course, {"bo_LATE_102_2_tiny.ipynb": 10})
    rows = ["102,tiny,2026-03-06 16:00,America/New_York", "102,second,2026-04-01 09:00,"]
    write(course, "times.csv", "\n".join(["student,assignment,time,Time zone", *rows]))
    write(course, "longer.csv", "student,until,timezone\n102,2026-03-07 09:00,+09:00")
    regretlab(course, "import tiny --times times.csv")
    regretlab(course, "extend tiny --csv longer.csv")
    standing = standings(course, "tiny").of("bo_102")
    assert (standing.time, standing.due) == (datetime(2026, 3, 6, 21), datetime(2026, 3, 7))


def test_a_corrected_time_outlasts_moodles_own(course):
    write(course, "times.csv", "student,time\nana,2026-03-06 14:00")
    from_moodle(course, {"ana": 10}, ana=row(LATE))
    regretlab(course, "import tiny --times times.csv")
    for options in ("", "--timezone Asia/Tokyo"):
        from_moodle(course, {"ana": 10}, options, ana=row(LATE))
        assert standings(course, "tiny").of("ana").time == datetime(2026, 3, 6, 14)


@pytest.mark.parametrize(
    ("due", "expected"),
    [
        ("2026-03-08 15:00", {"ana": 10, "bo": 10, "cy": 10}),
        ("2026-03-05 15:00", {"ana": 9, "bo": 8, "cy": 10}),
    ],
    ids=["later", "earlier"],
)
def test_moodles_ordinary_due_date_is_no_extension(course, due, expected):
    rows = {"ana": row(ON_TIME, due=USUAL), "bo": row(LATE, due=USUAL), "cy": row(LATE, due=LONGER)}
    from_moodle(course, dict.fromkeys(rows, 10), **rows)
    assert scores(course) == {"ana": 10, "bo": 9, "cy": 10}

    regretlab(course, f"due tiny {due}")
    assert scores(course) == expected
    assert "The date here counts" in from_moodle(course, dict.fromkeys(rows, 10), **rows)
    assert scores(course) == expected


@pytest.mark.parametrize(
    ("theirs", "cause"),
    [("6 March 2026, 10:00 AM", "Give --timezone"), (LONGER, "on time would be late")],
    ids=["another zone", "postponed in Moodle alone"],
)
def test_due_dates_that_differ_by_a_slip_stop_the_import(course, theirs, cause):
    with pytest.raises(RegretlabError, match=cause):
        from_moodle(course, {"ana": 10}, ana=row(LATE, due=theirs))
    assert scores(course) == {}


def test_the_last_word_on_an_extension_counts_whoever_gave_it(course):
    def after_importing(status):
        from_moodle(course, {"ana": 10}, ana=row(LATE, status))
        return scores(course)["ana"]

    assert after_importing("Submitted") == 9
    regretlab(course, "extend tiny ana --days 0")
    assert after_importing(EXTENDED) == 10
    assert after_importing("Submitted") is None
    assert after_importing(EXTENDED) == 10
    regretlab(course, "extend tiny ana --days 0")
    assert after_importing(EXTENDED) == 9


def test_a_draft_waits_until_it_is_submitted(course):
    from_moodle(course, {"ana": 10}, ana=row(EARLY, "Draft (not submitted)"))
    from_moodle(course, {"ana": 10})  # a zip alone says nothing of that
    assert waits(course) == {Reason.DRAFT: ["ana"]}
    from_moodle(course, {"ana": 10}, ana=row(ON_TIME))
    assert scores(course) == {"ana": 10}


def test_without_a_sheet_one_student_in_two_assignments_is_not_two_halves(tiny):
    copy_tiny(tiny, "second")
    for name, number in (("tiny", 11), ("second", 21)):
        bring(tiny, {f"Ana_{number}_assignsubmission_file/{name}.ipynb": 10}, assignment=name)
        regretlab(tiny, f"due {name} 2026-03-06 15:00")
    assert [each["percent"] for each in exported(tiny, "--totals")] == ["", ""]
    assert waits(tiny) == {Reason.UNCLAIMED_WORK: ["ana_21"]}

    regretlab(tiny, "roster --merge ana_21 ana_11")

    assert [(r["total"], r["status"]) for r in exported(tiny, "--totals")] == [("20", "complete")]


def test_a_persons_change_to_moodles_groups_outlasts_imports(course):
    work = {"Red_1": 10, "Blue_2": 8}
    rows = {who: row(ON_TIME, group="Red") for who in ("ana", "bo", "cy")}
    from_moodle(course, {"Red_1": 10}, **rows)
    write(course, "groups.csv", "student,group\nana,pair\nbo,pair\n")
    regretlab(course, "groups tiny groups.csv")
    assert scores(course) == {"ana": 10, "bo": 10, "cy": None}

    for _ in ("with a new group", "unchanged"):
        from_moodle(course, work, **rows, di=row(ON_TIME, group="Blue"))
        assert scores(course) == {"ana": 10, "bo": 10, "cy": None, "di": 8}

    from_moodle(course, work, **rows | dict.fromkeys(["bo", "di"], row(ON_TIME, group="Blue")))
    regretlab(course, "accept tiny --waiting regrouped --as moved")
    assert scores(course) == {"ana": 10, "bo": 8, "cy": None, "di": 8}


def test_a_groups_work_waits_while_it_is_in_no_group(course):
    rows = {who: row(LATE, group="Red") for who in ("ana", "bo")}
    from_moodle(course, {"Red_1": 10}, **rows)
    write(course, "groups.csv", "student,group\nana,1\nbo,2\n")
    assert "submitted/red_1 is in no group" in regretlab(course, "groups tiny groups.csv")
    assert waits(course) == {Reason.UNCLAIMED_WORK: ["ana", "bo"]}

    write(course, "groups.csv", "student,group\nana,1\nred_1,1\n")
    regretlab(course, "groups tiny groups.csv")
    assert scores(course) == {"ana": 9, "bo": None}

    regretlab(course, "groups tiny --clear")
    from_moodle(course, {"Red_1": 10}, **rows)
    write(course, "times.csv", "student,time\nbo,2026-03-06 14:00")
    regretlab(course, "import tiny --times times.csv")
    assert scores(course) == {"ana": 10, "bo": 10}


def test_whoever_has_submitted_by_the_worksheet_and_is_not_in_the_zip_waits(course):
    rows = {"ana": row(ON_TIME), "bo": row(ON_TIME), "cy": row(status="No submission")}
    regretlab(course, "roster --add cy")
    from_moodle(course, {"ana": 10}, **rows)
    assert waits(course) == {Reason.NOT_COLLECTED: ["bo"]}
    from_moodle(course, {"bo": 8}, **rows)
    assert (scores(course), waits(course)) == ({"ana": 10, "bo": 8, "cy": None}, {})


def test_an_entry_that_could_be_anyones_holds_those_with_no_work(course):
    write(course, "canvas.csv", CANVAS)
    regretlab(course, "roster canvas.csv")
    entries = {"ana_101_1_tiny.ipynb": 10, "anon_Xy3zQ_2_tiny.ipynb": 10}
    bring(course, entries | {f"bo_102_3_{'x' * 700}.ipynb": 10}, "--sheet canvas.csv")
    assert waits(course) == {Reason.UNCLAIMED_WORK: ["wli", "wli2"], Reason.UNREADABLE: ["bo"]}

    regretlab(course, "accept tiny --waiting unclaimed-work")

    totals = {each["student_id"]: each["total"] for each in exported(course, "--totals")}
    assert totals == {"ana": "10", "bo": "", "wli": "0", "wli2": "0"}


@pytest.mark.parametrize("folder", ["record/work", "submitted"])
def test_nothing_is_final_until_a_killed_import_is_run_again(course, folder):
    students = [f"s{number:02}_{500 + number}" for number in range(100)]
    write(course, "class.csv", "\n".join(["id", *students]))
    regretlab(course, "roster class.csv")
    sheet = ["Student,ID,SIS Login ID", *(f"S,{each[-3:]},{each}" for each in students)]
    write(course, "canvas.csv", "\n".join(sheet))
    entries = {f"{each}_9{each[-3:]}_tiny.ipynb": worth(course, 10) for each in students}
    write_zip(course.root / "all.zip", entries)
    command = "import tiny all.zip --sheet canvas.csv"

    def die_at_the_sixtieth(event, arguments):
        if event == "os.rename" and folder in (path := str(arguments[1])) and "s60_" in path:
            os.kill(os.getpid(), signal.SIGKILL)

    def run():
        sys.addaudithook(die_at_the_sixtieth)
        regretlab(course, command)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join(120)
    assert child.exitcode == -signal.SIGKILL
    regretlab(course, f"grade tiny --jobs 1 --student {students[0]}")

    assert waits(course)[Reason.IMPORT_UNFINISHED] == students
    assert {each["percent"] for each in exported(course, "--totals")} == {""}
    regretlab(course, command)
    assert waits(course) == {Reason.NOT_GRADED: students[1:]}
    found = standings(course, "tiny")
    assert {len(each.work.versions) for each in found.works} == {1}
    assert (found.of(students[0]).score(), course.students("tiny")) == (10, students)
