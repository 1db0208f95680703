"""Record a generated course in mid-term, with the regretlab that is installed.

Run it once for each release, from that release's own checkout, and commit the archive:

    ./run python path/to/record.py tests/released/COMMIT.tar.xz

The archive holds:

    course/         the course, with its exchange and the lists and downloads that it was given
    printed/        what that release exported and printed for it; see `print_everything`
    surface.json    the commands, their flags, and the names that the manual offers

Each hw is `regretlab new`'s assignment: 5 points of code, and 2 written. Each has one theme, and a
function here. A student is named for what they show. Unless that function says otherwise, their
work is right, on time and has full written marks, as all of `steady`'s is and has.
"""

import csv
import importlib
import inspect
import json
import os
import secrets
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import typer
from nbgrader.api import Gradebook

from regretlab.cli import app
from regretlab.course import Course
from regretlab.desk.marking import Desk, Revise, Save, Show, Undo

STUDENTS = """
steady absent dropped dropped_after_work
items adjusted undone alike_a alike_b appealed mark_taken_back formgrader comment_only
comment_outdated review_settled review_open unmarked blank replaced remarked unreadable ungraded
late by_days by_until by_csv excused by_nbgrader taken_back collected untimed cest removed
canvas_on_time canvas_late_timed canvas_late_untimed canvas_extended canvas_replaced canvas_repaired
moodle_late moodle_extended moodle_override
pair_sender pair_partner copy_a copy_b solo_right solo_wrong merged Cased
team_sender team_partner late_team_sender late_team_partner
after_feedback overruled rubric_edited before_task stale plain_marked plain_unmarked slips
"""
HOMEWORK = [f"hw{number}" for number in range(1, 11)]
DUE = {
    name: datetime(2025, 4, 3, 15) + timedelta(weeks=week)
    for week, name in enumerate([*HOMEWORK, "lab1", "ps1_bandits"])
}
SETTINGS = """
[late]
percent_per_day = 10
free_days = 1

[totals]  # hw10 has no weight
weights = { hw1 = 3, hw2 = 2, hw3 = 1, hw4 = 1, hw5 = 1, hw6 = 1, hw7 = 1, hw8 = 1, hw9 = 1, \
lab1 = 1, ps1_bandits = 2 }
drop_lowest = 1

[nbgrader]
plain_assignments = ["lab1"]
"""
EXCHANGE = """
c.Exchange.root = c.CourseDirectory.root + "/exchange"
c.ExchangeCollect.check_owner = c.ExchangeCollect.check_time = False
"""
QUESTION = "effect_of_a_shift"
RIGHT = "float(np.max(values) - np.min(values))"
WRONG = "values[-1] - values[0]"
ALSO_WRONG = "float(np.std(values))"
NEEDS_A_LIBRARY = "float(__import__('statkit').ptp(values))"
VECTORS_ONLY = "float(max(values) - min(values))"
UNFAIR_TEST = '''

@hidden(weight=3)
def test_tables(rng):
    """Works on a table, which the exercise never asked for."""
    yield Value.of(spread, rng.random((3, 4)))
'''
DOCUMENTED = {
    "regretlab.suite": "Between Choice Draws FALSE_FAILURE Property Sample Seed Steps Unfit Value "
    "as_numbers as_parts hidden public",
    "regretlab.bridge.hooks": "configure",
    "regretkit": "check progress ready status",
    "regretkit.arrays": "Array",
    "regretkit.checks.verdict": "Unfit as_numbers as_parts",
}


def run(*command):
    words = [str(part) for part in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print("$", *words, f"\n{done.stdout}", flush=True)
    done.check_returncode()
    return done.stdout


def regretlab(*arguments):
    return run("regretlab", *arguments)


def grade(assignment):
    regretlab("grade", assignment, "--jobs", 1)


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)


def substitute(path, old, new):
    text = Path(path).read_text()
    assert old in text, (path, old)
    Path(path).write_text(text.replace(old, new))


def write_csv(path, *rows):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


@contextmanager
def gradebook():
    with Gradebook(f"sqlite:///{Path.cwd()}/gradebook.db", "regretlab") as book:
        yield book
        book.db.commit()


def when(assignment, hours=-5):
    """So many hours after the due date."""
    return DUE[assignment] + timedelta(hours=hours)


def stamp(time):
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"


def answered(assignment, answers):
    """The release, with these answers by cell, and the master's in the other cells."""
    release, master = (
        nbformat.read(f"{side}/{assignment}/{assignment}.ipynb", 4)
        for side in ("release", "source")
    )
    model = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in master.cells}
    for cell in release.cells:
        if (meta := cell.metadata.get("nbgrader", {})).get("solution"):
            cell.source = answers.get(meta.grade_id, model[meta.grade_id].source)
    return nbformat.writes(release)


def work(assignment, author, code=RIGHT, words="The constant cancels."):
    """Both answers name their author, so a page shows whose work it holds."""
    function = f"def spread(values):\n    # written by {author}\n    return {code}"
    return answered(assignment, {"spread": function, QUESTION: f"{words} Says {author}."})


def put(folder, assignment, notebook, timestamp):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{assignment}.ipynb").write_text(notebook)
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp)


def hand_in(assignment, student, notebook=None, hours=-5, timestamp=None, **answers):
    put(
        Path("submitted", student, assignment),
        assignment,
        notebook or work(assignment, student, **answers),
        stamp(when(assignment, hours)) if timestamp is None else timestamp,
    )


def submit_to_exchange(assignment, student, hours=-5, **answers):
    time = stamp(when(assignment, hours))
    folder = Path("exchange/regretlab/inbound", f"{student}+{assignment}+{time}+x")
    put(folder, assignment, work(assignment, student, **answers), time)
    (folder / "submission_secret.txt").write_text(secrets.token_hex(64))


def at_desk(assignment, student, items=(), adjustment=None, comment="", task=QUESTION, by="Sam"):
    """Mark the student's pile, as the desk's page does. Returns the action, for an undo."""
    desk, action = Desk(Course(Path.cwd())), secrets.token_hex(8)
    place = {"assignment": assignment, "task": task, "page": "recorder", "marker": by}
    shown = desk.show(Show(**place, student=student))
    desk.save(
        Save(
            **place,
            action=action,
            seen=shown["pile"]["seen"],
            rubric=shown["rubric"]["version"],
            items=list(items),
            adjustment=adjustment,
            comment=comment,
        )
    )
    return action


def full_marks(assignment, but=()):
    """For each written answer that still waits."""
    desk = Desk(Course(Path.cwd()))
    for pile in desk.everyone(Show(assignment=assignment, task=QUESTION))["piles"]:
        if pile["waits"] and pile["student"] not in but:
            at_desk(assignment, pile["student"], [0, 1])


def mark(assignment, student, task, points, *options):
    regretlab("mark", assignment, student, task, points, "--by", "Kim", *options)


def name_of(student):
    """First and last."""
    return student.replace("_", " ").title(), "Núñez"


def start_course():
    """`init`'s course, less all but one of its sets, with the instructor's own added."""
    for shipped in [path.name for path in Path("source").iterdir() if path.name != "ps1_bandits"]:
        for parent in ("source", "release", "autograder/suites"):
            shutil.rmtree(Path(parent, shipped))
        for parent in ("solutions/mistakes", "solutions/variants"):
            shutil.rmtree(Path(parent, shipped), ignore_errors=True)
        Path("solutions/marking", f"{shipped}.md").unlink()
    for assignment in HOMEWORK:
        regretlab("new", assignment)
    for assignment in ("hw8", "hw10"):
        append(f"autograder/suites/{assignment}/test_spread.py", UNFAIR_TEST)
    regretlab("build")
    append("regretlab.toml", SETTINGS)
    append("nbgrader_config.py", EXCHANGE)
    Path("exchange").mkdir()
    with gradebook() as book:
        for assignment, due in DUE.items():
            book.update_or_create_assignment(assignment, duedate=due)
    write_csv(
        "roster.csv",
        ["student_id", "first_name", "last_name", "email"],
        *([each, *name_of(each), f"{each}@example.edu"] for each in STUDENTS.split()),
    )
    regretlab("roster", "roster.csv")
    regretlab("roster", "--add", "added")


def hw1_marks_by_every_route():
    """The rubric's two items are worth 1 each when they are given, and 1.5 and 0.5 in the end."""
    plain = "steady added dropped_after_work items adjusted undone mark_taken_back formgrader"
    for student in [*plain.split(), "unmarked", "replaced", "remarked", "unreadable"]:
        hand_in("hw1", student)
    for student in ("late", "cest", "canvas_late_untimed"):  # this spends their free day
        hand_in("hw1", student, hours=2)
    for student, code in {
        "alike_a": WRONG,
        "alike_b": WRONG,
        "appealed": ALSO_WRONG,
        "comment_only": "float(np.mean(values))",
        "comment_outdated": "float(np.sum(values))",
        "review_settled": NEEDS_A_LIBRARY,
        "review_open": NEEDS_A_LIBRARY,
    }.items():
        hand_in("hw1", student, code=code)
    hand_in("hw1", "blank", Path("release/hw1/hw1.ipynb").read_text())
    grade("hw1")

    at_desk("hw1", "items", [0], comment="Say why $c - c = 0$ matters. Très bien.")
    at_desk("hw1", "adjusted", [1], 0.25, "A quarter more for the example.", by="Noor")
    at_desk("hw1", "undone", [1])
    slip = at_desk("hw1", "undone", [0, 1], comment="Meant for someone else.")
    at_desk("hw1", "alike_a", adjustment=2, comment="Right for sorted values.", task="spread")
    at_desk("hw1", "comment_only", comment="This is the mean.", task="spread")
    at_desk("hw1", "comment_outdated", comment="This is the sum.", task="spread")
    at_desk("hw1", "review_settled", adjustment=4, task="spread")
    desk, place = Desk(Course(Path.cwd())), {"assignment": "hw1", "task": QUESTION, "marker": "Sam"}
    desk.undo(Undo(**place, action=slip))
    mark("hw1", "appealed", "spread", 1, "--comment", "A fair reading.", "--why", "Appeal")
    mark("hw1", "mark_taken_back", "spread", 3, "--why", "The wrong student")
    mark("hw1", "mark_taken_back", "spread", "auto")
    with gradebook() as book:
        given = book.find_grade(QUESTION, "hw1", "hw1", "formgrader")
        given.manual_score, given.extra_credit, given.needs_manual_grade = 1.5, 1, False
        book.find_comment(QUESTION, "hw1", "hw1", "formgrader").manual_comment = "See $x^2$."
    full_marks("hw1", but=["unmarked"])

    rubric = desk.show(Show(**place, student="items"))["rubric"]
    revised = rubric["source"].replace("50%", "75%", 1).replace("50%", "25%", 1)
    desk.revise(Revise(**place, rubric=rubric["version"], source=revised, apply=True))

    for student in ("replaced", "remarked"):
        hand_in("hw1", student, hours=-1, words="It grows by the constant.")
    hand_in("hw1", "comment_outdated", hours=-1)
    hand_in("hw1", "unreadable", work("hw1", "unreadable")[:500], hours=-1)
    grade("hw1")
    at_desk("hw1", "remarked", [1], comment="The second answer is weaker.")
    hand_in("hw1", "ungraded")
    regretlab("roster", "--drop", "dropped", "--drop", "dropped_after_work")
    regretlab("feedback", "hw1")


def hw2_times_and_extensions():
    """Whoever has an extension hands in 60 hours late, which is three started days."""
    for student in ("steady", "removed"):
        hand_in("hw2", student)
    for student in ("late", "by_days", "by_until", "by_csv", "by_nbgrader", "taken_back"):
        hand_in("hw2", student, hours=60)
    hand_in("hw2", "untimed", timestamp="")
    hand_in("hw2", "cest", timestamp=f"{DUE['hw2']:%Y-%m-%d} 16:30:00.000000 CEST")  # 14:30 UTC
    run("nbgrader", "release_assignment", "hw2")
    submit_to_exchange("hw2", "collected", hours=-30, code=WRONG)
    run("nbgrader", "collect", "hw2")
    submit_to_exchange("hw2", "collected")
    run("nbgrader", "collect", "hw2", "--update")
    regretlab("extend", "hw2", "by_days", "--days", 1)  # not enough
    regretlab("extend", "hw2", "by_until", "--until", f"{when('hw2', 61):%Y-%m-%d %H:%M}")
    regretlab("extend", "hw2", "taken_back", "--days", 3)
    regretlab("extend", "hw2", "taken_back", "--days", 0)
    regretlab("extend", "hw2", "excused", "--excuse")
    write_csv("extensions.csv", ["student", "until"], ["by_csv", f"{when('hw2', 57)}"])
    regretlab("extend", "hw2", "--csv", "extensions.csv", "--timezone", "America/New_York")
    grade("hw2")
    with gradebook() as book:
        book.grant_extension("hw2", "by_nbgrader", days=3)
    full_marks("hw2")
    shutil.rmtree("submitted/removed/hw2")


def hw3_from_canvas():
    """Canvas does not call `canvas_extended` late, though their time is past our due date."""
    students = ["steady", "absent", *(s for s in STUDENTS.split() if s.startswith("canvas"))]
    ids = {student: 101 + n for n, student in enumerate(students)}
    write_csv(
        "canvas.csv",
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw3 (71)"],
        ["    Points Possible", "", "", "", "", "7.00"],
        *([", ".join(name_of(s)[::-1]), ids[s], f"0{ids[s]}", s, "A", ""] for s in students),
    )
    write_csv(
        "times.csv",
        ["student", "submitted_at"],
        ["steady", f"{when('hw3').isoformat()}Z"],
        ["canvas_late_timed", f"{when('hw3', 60).isoformat()}Z"],
        ["canvas_extended", f"{when('hw3', 60).isoformat()}Z"],
    )

    def entry(student, attachment, file="hw3.ipynb"):
        late = "LATE_" if "late" in student else ""
        return f"nunez{student.replace('_', '')}_{late}{ids[student]}_{attachment}_{file}"

    def download(name, files):
        write_zip(name, files)
        regretlab("import", "hw3", name, "--sheet", "canvas.csv", "--times", "times.csv")
        grade("hw3")

    others = [s for s in students if s not in ("absent", "canvas_replaced", "canvas_repaired")]
    same = {entry(student, 900 + n): work("hw3", student) for n, student in enumerate(others)}
    same[entry("canvas_repaired", 910, "hw3.pdf")] = "%PDF-1.4\n%%EOF\n"
    first = work("hw3", "canvas_replaced", code=WRONG)
    download("hw3-first.zip", same | {entry("canvas_replaced", 911): first})
    hand_in("hw3", "canvas_repaired", timestamp="")
    second = work("hw3", "canvas_replaced")
    download("hw3-second.zip", same | {entry("canvas_replaced", 920, "hw3-1.ipynb"): second})
    full_marks("hw3")
    regretlab("feedback", "hw3", "--zip")


def in_berlin(assignment, hours):
    time = when(assignment, hours + 2)  # summer time
    return f"{time:%A, %-d %B %Y, %-I:%M %p}"


def import_from_moodle(assignment, column, rows, folders):
    """Each row is a student, their status, their cell in `column` and their time."""
    write_csv(
        f"{assignment}-worksheet.csv",
        ["Identifier", "Full name", "Email address", "Status", column, "Grade", "Maximum Grade"]
        + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"],
        *(
            [f"Participant {number}", " ".join(name_of(student)), f"{student}@example.edu"]
            + [status, cell, "", "100.00", "Yes", time, "-"]
            for number, (student, status, cell, time) in rows.items()
        ),
    )
    write_zip(
        f"{assignment}.zip",
        {
            f"{folder}_assignsubmission_file/{assignment}.ipynb": work(assignment, author)
            for folder, author in folders.items()
        },
    )
    sheet = ["--sheet", f"{assignment}-worksheet.csv", "--timezone", "Europe/Berlin"]
    regretlab("import", assignment, f"{assignment}.zip", *sheet)
    grade(assignment)
    full_marks(assignment)


def hw4_from_moodle():
    sent = "Submitted for grading"
    early, due, late, longer = (in_berlin("hw4", hours) for hours in (-5, 0, 60, 72))
    rows = {
        1: ("steady", sent, due, early),
        2: ("moodle_late", f"{sent} - 2 days 12 hours late", due, late),
        3: ("moodle_extended", f"{sent} - Extension granted until: {longer}", due, late),
        4: ("moodle_override", sent, longer, late),
        5: ("absent", "No submission", due, "-"),
    }
    folders = {f"{' '.join(name_of(s))}_{n}": s for n, (s, *_, time) in rows.items() if time != "-"}
    import_from_moodle("hw4", "Due date", rows, folders)
    regretlab("feedback", "hw4", "--zip")


def hw5_groups_and_second_ids():
    """The group `solo` is two who worked alone. The later work, which is wrong, counts for both."""
    for student in ("steady", "solo_right", "merged.old", "cased"):
        hand_in("hw5", student)
    hand_in("hw5", "solo_wrong", hours=-1, code=WRONG)
    hand_in("hw5", "pair_sender", hours=60)
    for student, hours in (("copy_a", -5), ("copy_b", 60)):  # the first copy counts
        hand_in("hw5", student, work("hw5", "copy_a and copy_b"), hours)
    members = ("pair_sender", "pair_partner", "copy_a", "copy_b", "solo_right", "solo_wrong")
    write_csv("groups.csv", ["student", "group"], *([s, s.split("_")[0]] for s in members))
    regretlab("groups", "hw5", "groups.csv")
    regretlab("extend", "hw5", "pair_partner", "--days", 3)
    regretlab("roster", "--merge", "merged.old", "merged")
    grade("hw5")
    full_marks("hw5")
    regretlab("feedback", "hw5")


def hw6_groups_from_moodle():
    """`late` is in the late team with no free day left, so their penalty is the largest."""
    sent, early, late = "Submitted for grading", in_berlin("hw6", -5), in_berlin("hw6", 30)
    rows = {
        11: ("steady", sent, "Team A", early),
        12: ("team_sender", sent, "Team A", early),
        13: ("team_partner", sent, "Team A", early),
        14: ("late_team_sender", sent, "Équipe B", late),
        15: ("late_team_partner", sent, "Équipe B", late),
        16: ("late", sent, "Équipe B", late),
        17: ("absent", "No submission", "Quiet", "-"),
    }
    folders = {"Team A_1": "team_sender", "Équipe B_2": "late_team_sender"}
    import_from_moodle("hw6", "Group", rows, folders)


def hw7_work_after_the_solutions():
    """Wrong code earns 2. Feedback and solutions go out, and right code comes within a free day."""
    run("nbgrader", "release_assignment", "hw7")
    submit_to_exchange("hw7", "steady")
    submit_to_exchange("hw7", "after_feedback", code=WRONG)
    run("nbgrader", "collect", "hw7")
    grade("hw7")
    full_marks("hw7")
    regretlab("feedback", "hw7")
    run("nbgrader", "release_feedback", "hw7")
    regretlab("solutions", "hw7")
    returned = when("hw7", 3).replace(tzinfo=UTC).timestamp()  # so that the files' dates agree
    for pattern in ("feedback/*/hw7/*", "worked/hw7/**/*", "worked/hw7", "exchange/*/feedback/*"):
        for path in Path().glob(pattern):
            os.utime(path, (returned, returned))
    submit_to_exchange("hw7", "after_feedback", hours=20)
    run("nbgrader", "collect", "hw7", "--update")
    grade("hw7")


def hw8_suite_and_rubric_mended():
    """The tests give `overruled` 2.5, a person 3, and the mended tests 5.

    `rubric_edited` has 1 point for an item that the rubric's file now values at 1.5.
    """
    for student in ("steady", "rubric_edited"):
        hand_in("hw8", student)
    hand_in("hw8", "overruled", code=VECTORS_ONLY)
    grade("hw8")
    at_desk("hw8", "rubric_edited", [0])
    for student in ("steady", "overruled"):
        mark("hw8", student, QUESTION, 2)
    mark("hw8", "overruled", "spread", 3, "--why", "The test of tables is harsh")
    substitute("autograder/suites/hw8/test_spread.py", UNFAIR_TEST, "")
    grade("hw8")
    substitute("solutions/marking/hw8.md", "50%: the", "75%: the")
    substitute("solutions/marking/hw8.md", "50%: so", "25%: so")


def hw9_task_added():
    """A question of 3 points is added after `before_task` has handed in."""
    hand_in("hw9", "before_task", hours=-50)
    grade("hw9")
    full_marks("hw9")
    master = nbformat.read("source/hw9/hw9.ipynb", 4)
    master.cells[-1:-1] = [
        nbformat.v4.new_markdown_cell("### The effect of a scale\n\nAnd if each value is doubled?"),
        nbgrader_cell("markdown", "effect_of_a_scale", "It doubles too.", solution=True, points=3),
    ]
    nbformat.write(master, "source/hw9/hw9.ipynb")
    append("solutions/marking/hw9.md", "\n## effect_of_a_scale\n\n- 3 pt: twice the spread.\n")
    regretlab("build", "hw9")
    hand_in("hw9", "steady")
    grade("hw9")
    full_marks("hw9")
    at_desk("hw9", "steady", [0], task="effect_of_a_scale")


def hw10_not_regraded():
    """The suite is mended and nobody grades again. That would give `stale` 5 in place of 2.5."""
    hand_in("hw10", "steady")
    hand_in("hw10", "stale", code=VECTORS_ONLY)
    grade("hw10")
    full_marks("hw10")
    substitute("autograder/suites/hw10/test_spread.py", UNFAIR_TEST, "")


def nbgrader_cell(kind, name, source, solution=False, points=None):
    meta = {"grade_id": name, "grade": bool(points), "solution": solution, "locked": not solution}
    meta |= {"schema_version": 3, "task": False} | ({"points": points} if points else {})
    return getattr(nbformat.v4, f"new_{kind}_cell")(source, metadata={"nbgrader": meta})


def lab1_by_plain_nbgrader():
    """3 points from a test cell, and 2 written. `plain_marked` is three days late."""
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    cells = [
        nbgrader_cell("code", "double", answer, solution=True),
        nbgrader_cell("code", "test_double", "assert double(2) == 4", points=3),
        nbgrader_cell("markdown", "why", "Because $x + x = 2x$.", solution=True, points=2),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    Path("source/lab1").mkdir()
    master = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(master, "source/lab1/lab1.ipynb")
    run("nbgrader", "generate_assignment", "lab1")
    notebook = answered("lab1", {"double": "def double(x):\n    return x + x", "why": "It adds."})
    for student, hours in (("steady", -5), ("plain_marked", 60), ("plain_unmarked", -5)):
        hand_in("lab1", student, notebook, hours)
    run("nbgrader", "autograde", "lab1")
    with gradebook() as book:
        for student, points in (("steady", 2), ("plain_marked", 1)):
            given = book.find_grade("why", "lab1", "lab1", student)
            given.manual_score, given.needs_manual_grade = points, False
        book.find_comment("why", "lab1", "lab1", "plain_marked").manual_comment = "Say more."


def ps1_a_real_set():
    """`slips` has two wrong exercises, and only the first rubric item of each question."""
    slips = {
        "ucb_index": "def ucb_index(estimates, counts, t, c=2.0):\n    return estimates",
        "gap_free_bound": "def gap_free_bound(means, horizon):\n"
        "    return 8 * np.sqrt(len(means) * horizon * np.log(horizon))",
    }
    for student, answers in (("steady", {}), ("slips", slips)):
        hand_in("ps1_bandits", student, answered("ps1_bandits", answers))
    grade("ps1_bandits")
    desk = Desk(Course(Path.cwd()))
    tasks = desk.overview(Show(assignment="ps1_bandits"))["tasks"]
    for task in (each["task"] for each in tasks if not each["isCode"]):
        full = desk.show(Show(assignment="ps1_bandits", task=task))["rubric"]["full"]
        at_desk("ps1_bandits", "steady", **full, task=task)
        at_desk("ps1_bandits", "slips", [0], task=task)


def print_everything(folder):
    """NAME.csv is what an export wrote, and NAME.txt what the command said."""
    folder.mkdir()
    for name, options in {
        "export": "",
        "partial": "--partial",
        "by-question": "--by-question",
        "by-question-partial": "--by-question --partial",
        "totals": "--totals",
        "totals-partial": "--totals --partial",
        "log": "--log",
        "hw3-canvas": "hw3 --sheet canvas.csv",
        "hw4-moodle": "hw4 --sheet hw4-worksheet.csv --scale",
        "hw6-moodle": "hw6 --sheet hw6-worksheet.csv --scale",
    }.items():
        said = regretlab("export", *options.split(), "--to", folder / f"{name}.csv")
        (folder / f"{name}.txt").write_text(said)
    for name, command in {
        "overview": "overview",
        "roster": "roster",
        "backups": "restore --list",
    }.items():
        (folder / f"{name}.txt").write_text(regretlab(*command.split()))


def surface():
    commands = typer.main.get_command(app).commands
    return {
        "commands": {
            name: [option for each in command.params for option in each.opts if option[0] == "-"]
            for name, command in commands.items()
        },
        "modules": {
            module: {
                name: parameters(getattr(importlib.import_module(module), name))
                for name in names.split()
            }
            for module, names in DOCUMENTED.items()
        },
    }


def parameters(value):
    try:
        return list(inspect.signature(value).parameters)
    except (TypeError, ValueError):
        return []


def record(base):
    regretlab("init", base / "course")
    os.chdir(base / "course")
    start_course()
    hw1_marks_by_every_route()
    hw2_times_and_extensions()
    hw3_from_canvas()
    hw4_from_moodle()
    hw5_groups_and_second_ids()
    hw6_groups_from_moodle()
    hw7_work_after_the_solutions()
    hw8_suite_and_rubric_mended()
    hw9_task_added()
    hw10_not_regraded()
    lab1_by_plain_nbgrader()
    ps1_a_real_set()
    print_everything(Path("../printed"))
    (base / "surface.json").write_text(json.dumps(surface(), indent=1))


def without_caches(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    passing = ("__pycache__", ".pytest_cache", ".nbgrader.log", "claims.json")
    return None if Path(member.name).name in passing else member


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
        with tarfile.open(target, "w:xz", preset=9) as archive:
            archive.add(folder, ".", filter=without_caches)
