"""An ordinary nbgrader assignment, graded in the sandbox."""

import json
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from regretlab.authoring.build import NotReleased, build
from regretlab.course import ENGINE
from regretlab.desk.marking import Desk, Show
from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.grading.verdicts import score
from regretlab.intake.folder import Submission
from regretlab.record.opening import standings
from regretlab.record.waits import Reason
from regretlab.remote.bundle import pack, unpack
from regretlab.sandbox.ran import Ran
from support.courses import cell, code_cell, gradebook, released, results, run, submit
from support.forbidden import forbidden_acts
from support.grading import grade, scores, worker_for
from support.ordinary import (
    answered,
    asserts,
    empty_course,
    lab,
    question,
    task,
    with_cell,
    work,
    write_master,
)
from support.term import exported, regretlab, waits, write
from support.term import scores as totals

pytestmark = pytest.mark.xdist_group("test cells")


@pytest.fixture(scope="module")
def built(course):
    """The tiny course, with `lab` beside its own assignment."""
    write_master(course, lab())
    with course.config_file.open("a") as config:
        config.write("c.Execute.timeout = 1\n")
    assert build(course, "lab", "landlock") == (
        "Released lab: 2 test cells (5 points) and 1 written question (2 points)."
    )
    return course


@pytest.fixture(scope="module")
def worker(built):
    with worker_for(built, assignment="lab") as worker:
        yield worker


@pytest.fixture
def own(built, tmp_path):
    return type(built)(shutil.copytree(built.root, tmp_path / "own"))


def doubling(*lines):
    return "\n    ".join(["def double(x):", *lines, "return 2 * x"])


def test_the_release_has_nothing_of_ours_and_no_hidden_test(built):
    assert list(tree(built.release("lab"))) == list(tree(built.source("lab"))) == ["lab.ipynb"]
    assert b"double(31)" not in (built.release("lab") / "lab.ipynb").read_bytes()
    with gradebook(built) as book:
        assert "double(31)" in book.find_source_cell("doubles", "lab", "lab").source


def test_right_wrong_and_blank_answers(built, worker):
    right, blank = grade(worker, answered(built)), grade(worker, released(built, "lab"))
    wrong = grade(worker, answered(built, double="def double(x):\n    return x * x"))
    assert [scores(each) for each in (right, wrong, blank)] == [[2, 3], [0, 0], [0, 0]]
    assert wrong.exercises[0].message == "doubles: AssertionError in a hidden test: Try more."
    assert [each.attempted for each in blank.exercises] == [False, False]
    assert right.review == wrong.review == blank.review == right.notes == []


def test_a_receipt_runs_no_hidden_test(built, worker):
    code = "def double(x):\n    assert 'Try more' not in ''.join(In[4:]), 'seen'\n    return x * x"
    result = grade(worker, answered(built, double=code), public_only=True)
    assert [each.tests[0].passed for each in result.exercises] == [True, True]
    assert scores(result) == [0, 0]


def without_metadata(notebook):
    for each in notebook["cells"]:
        each["metadata"] = {}
        del each["id"]


MESSES = {
    "a deleted test": lambda nb: nb["cells"].remove(cell(nb, "doubles")),
    "an emptied test": lambda nb: cell(nb, "doubles").update(source="pass"),
    "a test as text": lambda nb: cell(nb, "doubles").update(cell_type="markdown"),
    "an answer as text": lambda nb: cell(nb, "double").update(cell_type="markdown"),
    "a copied test": lambda nb: nb["cells"].insert(2, dict(cell(nb, "doubles"))),
    "more points": lambda nb: cell(nb, "doubles")["metadata"]["nbgrader"].update(points=9),
    "no metadata": without_metadata,
    "a crash": lambda nb: nb["cells"].insert(3, code_cell("import os; os._exit(0)")),
    "an exit": lambda nb: nb["cells"].insert(3, code_cell("exit(); raise SystemExit")),
    "a flood": lambda nb: nb["cells"].insert(3, code_cell("while True: print('x' * 10**6)")),
    "a prompt": lambda nb: nb["cells"].insert(3, code_cell("input()")),
    "an install": lambda nb: nb["cells"].insert(1, code_cell("!pip install numpy\n%pip list")),
}


@pytest.mark.parametrize("mess", MESSES)
def test_a_mess_neither_costs_marks_nor_earns_them(built, worker, mess):
    right, wrong = answered(built), answered(built, double="def double(x):\n    return x * x")
    for notebook in (right, wrong):
        MESSES[mess](notebook)
    marked = [grade(worker, each) for each in (right, wrong)]
    assert [(scores(each), each.review) for each in marked] == [([2, 3], []), ([0, 0], [])]


@pytest.mark.parametrize(
    "line",
    [
        "import warnings; warnings.warn('slow')",
        "np.log(0)",
        "import sys; print('debugging', file=sys.stderr)",
        "import logging; logging.warning('here')",
        "%timeit x + 1",
        "get_ipython().user_ns['k'] = 1; get_ipython().run_line_magic('store', 'k')",
        "import shutil; shutil.copy(np.__file__, 'copy.txt')",
        "import mimetypes; mimetypes.init(); open('/proc/self/maps').read()",
        "import sqlite3; sqlite3.connect('own.db').execute(f'create table if not exists t (x)')",
    ],
)
def test_noise_from_an_answer_costs_nothing(built, worker, line):
    assert scores(grade(worker, answered(built, double=doubling(line)))) == [2, 3]


@pytest.mark.parametrize("endless", ["while True: pass", "import time; time.sleep(99)"])
def test_an_endless_cell_costs_only_its_own_test(built, worker, endless):
    result = grade(worker, answered(built, double=doubling(f"if x == 31:\n        {endless}")))
    assert (scores(result), result.review) == ([0, 3], [])
    assert "s of " in result.exercises[0].message


def test_what_a_cell_defined_before_it_hung_stays(built, worker):
    code = f"{doubling()}\nwhile True: pass"
    assert scores(grade(worker, answered(built, double=code))) == [2, 3]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import not_installed_here", "the module not_installed_here"),
        ("x = int(get_ipython().getoutput('expr 2')[0])", "a subprocess"),
        ("np.ones(10**10)", "more memory"),
        ("open('mine.csv')", "a file that was not submitted"),
    ],
)
def test_an_answer_that_needs_what_the_server_withholds_waits(built, worker, line, reason):
    result = grade(worker, answered(built, double=doubling(line)))
    assert [(each.exercise, reason in each.reason) for each in result.review][0] == (
        "doubles",
        True,
    )


def test_an_answer_below_its_test_waits(built, worker):
    blank = "".join(cell(released(built, "lab"), "double")["source"])
    notebook = with_cell(answered(built, double=blank), "doubles", code_cell(doubling()))
    result = grade(worker, notebook)
    assert scores(result) == [0, 3]
    assert [each.reason for each in result.review] == [
        "double is defined in cell 5, where the test did not find it."
    ]


def test_the_sandboxs_guards_hold_and_no_student_meets_anothers_state(own):
    with forbidden_acts(own, ENGINE) as acts:

        def allowed(confinement):
            with worker_for(own, confinement, "lab") as worker:
                tried = {
                    name: grade(worker, answered(own, double=f"{code}\n{doubling()}"))
                    for name, code in acts.items()
                }
            return {name for name, result in tried.items() if result.exercises[0].score}

        assert allowed("landlock") == set()
        assert allowed("none") == set(acts)
    plant = "import numpy, builtins; numpy.planted = builtins.planted = 1; open('planted', 'w')"
    look = "import os; assert not (hasattr(np, 'planted') or os.listdir() or len(In) > 4)"
    with worker_for(own, assignment="lab") as worker:
        for code in (plant, look):
            assert scores(grade(worker, answered(own, double=f"{code}\n{doubling()}"))) == [2, 3]


@pytest.mark.parametrize(
    ("value", "master", "expected"),
    [
        (None, None, 2),
        ("1.5", "2", 1.5),
        ("0", None, 0),
        ("'text'", "'text'", 2),
        ("14", "14", 2),
        ("np.float64(0.3)", "np.float64(0.3)", 2),
        ("False", "False", 2),
        ("np.float64(0.5)", "np.float64(2.0)", 0.5),
        ("nan", "2.0", 0),
        ("-1", "2", 0),
        ("2.0000001", "2.0", 2),
        ("False", "True", 0),
        ("np.False_", "np.True_", 0),
    ],
)
def test_a_last_value_is_a_mark_where_nbgrader_or_the_master_takes_it_for_one(
    value, master, expected
):
    assert score(Ran(value=value), 2, Ran(value=master)) == expected


def test_from_submission_to_desk_feedback_report_and_export(own):
    write(own, "regretlab.toml", "[late]\npercent_per_day = 10\n")
    regretlab(own, "due lab '2026-01-10 00:00'")
    submit(own, "ana", answered(own), "lab")
    folder = submit(own, "bo", answered(own, total="total = 11", why="YOUR ANSWER HERE"), "lab")
    (folder / "lab.ipynb").rename(folder / "Copy of lab (1).ipynb")

    regretlab(own, "grade lab --jobs 1")

    assert waits(own, "lab") == {Reason.UNMARKED: ["ana"]}
    shown = Desk(own).show(Show(assignment="lab", task="totals", student="bo"))
    assert "AssertionError" in shown["pile"]["message"] and "11" in shown["pile"]["answer"]
    regretlab(own, "mark lab ana why 2 --why read")
    assert totals(own, "lab") == {"ana": 6.3, "bo": 1.8}
    for command in ("feedback lab", "report lab", "handout lab", "audit lab"):
        regretlab(own, command)
    page = (own.feedback("bo", "lab") / "lab.html").read_text()
    assert "total = 11" in page and "total == 12" not in page
    assert "totals: AssertionError" in regretlab(own, "explain lab bo")
    rows = exported(own, "lab --by-question")
    assert [r["score"] for r in rows if r["student_id"] == "bo"] == ["2", "0", "0"]


def test_it_is_graded_from_its_bundle_alone(built, tmp_path):
    with worker_for(built, assignment="lab") as here:
        setup = unpack(pack(here.setup), "lab", tmp_path / "elsewhere", "landlock")
    with type(here)(setup) as there:
        assert scores(grade(there, answered(built, total="total = 0"))) == [2, 0]


def test_an_edited_hidden_test_counts_once_it_is_built_and_then_holds_the_marks(own):
    submit(own, "ana", answered(own, why="YOUR ANSWER HERE"), "lab")
    regretlab(own, "grade lab --jobs 1")
    master = own.source("lab") / "lab.ipynb"
    master.write_text(master.read_text().replace("total == 12", "total == 13"))
    assert totals(own, "lab") == {"ana": 5}

    said = regretlab(own, "build lab")

    assert "The master earns 0 of 3 in totals" in said
    assert waits(own, "lab") == {Reason.OUT_OF_DATE: ["ana"]}
    regretlab(own, "grade lab --jobs 1")
    assert waits(own, "lab") == {Reason.REVIEW: ["ana"]}


def test_work_that_lacks_a_new_test_cell_or_exercise_waits(own):
    submit(own, "ana", answered(own, why="YOUR ANSWER HERE"), "lab")
    tests = (
        "from regretlab.suite import *\n@hidden\ndef test_it():\n    'Is.'\n    yield Value.of(two)"
    )
    added = [
        new_code_cell("from regretkit import check", id="kit"),
        work("script", "print(4)"),
        *(work("one", "one = 1"), asserts("is_one", "assert one == 1")),
        work("two", "return 2", before="def two():"),
        asserts("check_two", "check(two)", tests),
    ]
    added[1].source = f"%%writefile s.py\n{added[1].source}"
    write_master(own, [*lab(), *added])
    regretlab(own, "build lab")
    regretlab(own, "grade lab --jobs 1")
    held = standings(own, "lab").of("ana").held_by
    assert [(wait.reason, wait.task) for wait in held] == [
        (Reason.NEW_TASK, "lab/is_one"),
        (Reason.NEW_TASK, "lab/two"),
    ]


def test_a_test_may_fail_in_its_own_way_and_its_hidden_lines_stay_hidden(tmp_path):
    course = empty_course(tmp_path / "course")
    ways = {
        "logs": "import logging\nif x != 31337: logging.error('Wrong.')",
        "warns": "import warnings\nif x != 31337: warnings.warn('Wrong.')",
        "traces": "import traceback\ntry: assert x == 31337\n"
        "except Exception: raise AssertionError(traceback.format_exc())",
        "prints": "print('Think again.', In[-1])\nassert x == 31337 and open('lab.ipynb')",
    }
    write_master(
        course, [work("x", "x = 31337"), *(asserts(n, "", way) for n, way in ways.items())]
    )
    assert "master" not in build(course, "lab", "landlock")
    with worker_for(course, assignment="lab") as worker:
        right, wrong = (grade(worker, answered(course, x=f"x = {x}")) for x in (31337, 1))
    assert (scores(right), scores(wrong), wrong.review) == ([1] * 4, [0] * 4, [])
    said = " ".join(each.message for each in wrong.exercises)
    assert "Think again." in said and "31337" not in said


def test_notebooks_share_files_ids_and_helpers_and_a_marker_sees_fresh_output(tmp_path):
    course = empty_course(tmp_path / "course")
    with course.config_file.open("a") as config:
        config.write("c.Autograde.exclude_overwriting = {'lab': ['mine.py']}\n")
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('drawn', 6 * 7)"
    first = [
        new_code_cell("%load_ext autoreload\nfrom helpers import rows\nimport mine", id="top"),
        work("answer", "open('made.txt', 'w').write(str(len(rows)))"),
        asserts("test", "assert open('made.txt').read() == '2'\nmine.SHARE", points=2),
        question("drawing", plot, make=new_code_cell),
        task(
            "style",
            "**Style.**\n=== BEGIN MARK SCHEME ===\n- 2 pt: clear\n=== END MARK SCHEME ===",
        ),
    ]
    second = [
        new_markdown_cell("# The second part", id="title"),
        work("answer", "count = int(open('made.txt').read())"),
        asserts("test", "import sys\nif count != 2: print('Not 2.', file=sys.stderr)", points=3),
    ]
    write_master(course, first, notebook="a")
    write_master(course, second, notebook="b")
    given = {"helpers.py": "rows = open('data.csv').readlines()", "data.csv": "1\n2\n"}
    for name, text in (given | {"mine.py": "SHARE = 2"}).items():
        (course.source("lab") / name).write_text(text)
    assert "2 test cells (5 points) and 2 written" in build(course, "lab", "landlock")
    files = {"mine.py": b"SHARE = 0.5", "data.csv": b"", "a.ipynb": answered(course, notebook="a")}
    files["a.ipynb"] = with_cell(files["a.ipynb"], "style", new_markdown_cell("I was clear."))

    with worker_for(course, assignment="lab") as worker:
        graded = []
        for answer in ("count = int(open('made.txt').read())", "count = 3"):
            files["b.ipynb"] = answered(course, notebook="b", answer=answer)
            sent = {n: c if type(c) is bytes else json.dumps(c).encode() for n, c in files.items()}
            graded.append(worker.grade(Submission("ana", sent)))

    assert [scores(each.result) for each in graded] == [[0.5, 3], [0.5, 0]]
    assert graded[1].result.exercises[1].message == "test: it reports: Not 2."
    answers = json.loads(graded[0].files["a.answers.json"])["answers"]
    assert "drawn 42" in answers["drawing"]["text"] and len(answers["drawing"]["pictures"]) == 1
    assert answers["style"]["text"] == "I was clear."
    assert b"2 pt" not in (course.release("lab") / "a.ipynb").read_bytes()


def test_what_needs_more_is_told_so_and_leaves_the_sandbox_only_by_name(tmp_path):
    course = empty_course(tmp_path / "course")
    cells = [work("words", "words = !echo one two"), asserts("said", "assert words == ['one two']")]
    write_master(course, cells)
    write_master(course, cells, "in_r", kernel={"name": "ir", "language": "R", "display_name": "R"})
    write_master(course, [asserts("fails", "%%bash\nfalse")], "in_bash")
    needs = {"lab": "a subprocess", "in_bash": "a subprocess", "in_r": "the kernel ir"}
    for name, need in needs.items():
        with pytest.raises(NotReleased, match=rf'needs {need}.*unconfined = \["{name}"\]'):
            build(course, name, "landlock")
    write_master(course, [cells[0], asserts("other", "pass")], "idle")
    assert "cell words needs a subprocess" in build(course, "idle", "landlock")
    write(course, "regretlab.toml", '[nbgrader]\nunconfined = ["lab"]\n')

    build(course, "lab", "landlock")
    submit(course, "ana", answered(course), "lab")
    submit(course, "bo", answered(course, words="words = []"), "lab")
    regretlab(course, "grade lab --jobs 1")

    assert totals(course, "lab") == {"ana": 1, "bo": 0}
    assert results(course, "ana", "lab")["unconfined"]
    assert "2 unchanged" in regretlab(course, "grade lab")
    write(course, "regretlab.toml", "")
    with pytest.raises(RegretlabError, match="needs a subprocess"):
        regretlab(course, "grade lab --jobs 1")
    assert totals(course, "lab") == {"ana": None, "bo": None}


@pytest.mark.slow
def test_nbgraders_own_commands_release_the_same_notebook_and_use_the_sandbox(own, tmp_path):
    shutil.copytree(own.source("lab"), tmp_path / "stock/source/lab")
    for folder in (own, tmp_path / "stock"):
        run(folder, "nbgrader", "generate_assignment", "lab", "--force")
    assert tree(own.release("lab")) == tree(tmp_path / "stock/release/lab")
    peek = f"open({str(own.source('lab') / 'lab.ipynb')!r})"
    submit(own, "right", answered(own), "lab")
    submit(own, "peeks", answered(own, double=doubling(peek)), "lab")

    run(own, "nbgrader", "autograde", "lab")

    assert [results(own, name, "lab")["score"] for name in ("right", "peeks")] == [5, 0]
