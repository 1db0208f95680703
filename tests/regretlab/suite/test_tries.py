"""Whose fault is it? The answer's, its surroundings' or the server's."""

import json
import random
import shutil
import subprocess

import pytest
from jupyter_client.manager import start_new_kernel

from regretkit.checks.saved import check_saved
from regretlab.intake.folder import Submission
from support.courses import cell, run, solved, submit
from support.grading import average_after, grade, scores, worker_for
from support.habits import AFTERWARDS, DEPRECATED, RIGHT, SCRATCH, WAYS, dressed

pytestmark = pytest.mark.xdist_group("tries")

FULL = [4, 3, 3]
ENDLESS = "while True: pass"
RIGHT_ANSWER = "def NAME(values):\n    return RIGHT"
WRONG_ANSWER = "def NAME(values):\n    return 7 + RIGHT"


@pytest.fixture(scope="module")
def worker(course):
    with worker_for(course, cell_cpu_seconds=2) as running:
        yield running


def grade_with(worker, notebook, files):
    files = {"tiny.ipynb": json.dumps(notebook), **files}
    return worker.grade(Submission("s1", {n: c.encode() for n, c in files.items()})).result


@pytest.mark.parametrize("way", WAYS)
def test_a_roundabout_answer_is_safe_from_what_fails_above_and_comes_later(course, worker, way):
    text = f"import no_such_library\n---\n{WAYS[way]}"
    result = grade(worker, dressed(course, {"average": text}, [("average", AFTERWARDS[0])]))
    assert (scores(result), result.review, result.notes[1:]) == (FULL, [], [])


@pytest.mark.parametrize("later", AFTERWARDS)
def test_nothing_reaches_back(course, worker, later):
    notebook = dressed(course, dict.fromkeys(RIGHT, WAYS["helper above"]), [("largest", later)])
    assert scores(grade(worker, notebook)) == FULL


def test_scratch_work_never_runs_beside_a_right_answer(course, worker):
    """Had it run, it would have left a note or a file."""
    leaves_a_trace = "open('ran', 'w').close()"
    answer = "import os\n" + average_after("assert not os.path.exists('ran')")
    text = f"{leaves_a_trace}\n{ENDLESS}\n{answer}\n{ENDLESS}" + f"\n---\n{ENDLESS}" * 24
    assert scores(grade(worker, dressed(course, {"average": text}))) == FULL


@pytest.mark.parametrize(
    "text",
    [
        f"import no_such_library, math\n{average_after('math.pi')}",
        f"try:\n    import no_such_library\n    import math\nexcept ImportError:\n    pass\n"
        f"{average_after('math.pi')}",
        average_after("import no_such_library"),
        "import no_such_library as lib\ndef average(values: lib.Array):\n    return values.mean()",
        "%pylab inline\ndef average(values):\n    return sqrt(1) * values.mean()",
        average_after("import os\nos.makedirs('a/b', exist_ok=True)\nnp.save('a/b/c', values)"),
        f"if __name__ == '__main__':\n    {ENDLESS}\n    K = 1\n{average_after('K')}",
        f"raise NotImplementedError()\n{average_after('pass')}",
        f"{average_after('pass')}\n---\nraise SystemExit\n{WRONG_ANSWER}",
    ],
)
def test_harmless_things_cost_nothing(course, worker, text):
    assert scores(grade(worker, dressed(course, {"average": text}))) == FULL


@pytest.mark.parametrize("star", ["from numpy import *", "%pylab inline"])
@pytest.mark.parametrize(
    "size", ["max(size(values), 1)", "max(array([[size(values)]]), axis=1)[0]"]
)
def test_after_a_star_import_max_may_be_that_of_either_numpy(course, worker, star, size):
    """With numpy 1.26 it is still Python's own."""
    text = f"{star}\ndef average(values):\n    return sum(values, axis=0) / {size}"
    assert scores(grade(worker, dressed(course, {"average": text}))) == FULL


@pytest.mark.parametrize("filename", ["mine.py", "mine-2.py", "mine (1).py"])
def test_a_students_module_may_hold_scratch_work_too(course, worker, filename):
    module = f"import no_such_library\ndef mean(v):\n    return v.mean()\n{ENDLESS}"
    notebook = solved(course, average="import mine\naverage = lambda values: mine.mean(values)")
    assert scores(grade_with(worker, notebook, {filename: module})) == FULL


@pytest.mark.parametrize("first", ["", "HELPER = lambda values: 0\n"])
def test_a_helper_that_is_put_right_below_the_check_still_counts(course, worker, first):
    later = [("average", "HELPER = lambda values: RIGHT")]
    assert scores(grade(worker, dressed(course, {"average": f"{first}ANSWER"}, later))) == FULL


def test_a_variable_from_an_experiment_is_there_as_it_is_for_check(course, worker):
    notebook = solved(course)
    cell(notebook, "check_centred")["source"] += ["\nif ready(centred):\n    one = 1"]
    cell(notebook, "largest")["source"] = "def largest(values):\n    return one * values.argmax()"
    assert scores(grade(worker, notebook)) == FULL


@pytest.mark.parametrize("provocation", ["", "import no_such_library\n", "globals()\n"])
@pytest.mark.parametrize(("last", "score"), [(RIGHT_ANSWER, 3), (WRONG_ANSWER, 0)])
def test_the_last_definition_counts_not_the_better(course, worker, provocation, last, score):
    first = RIGHT_ANSWER if last == WRONG_ANSWER else WRONG_ANSWER
    notebook = dressed(course, {"largest": first}, [("largest", provocation + last)])
    assert scores(grade(worker, notebook)) == [4, 3, score]


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("import no_such_library as lib\n" + average_after("lib.f()"), "no_such_library"),
        ("from no_such_library import fast\n@fast\n" + average_after("pass"), "no_such_library"),
        ("from no_such_library import *\nK = f()\n" + average_after("K"), "no_such_library"),
        (
            "import no_such_library as lib\ndef seed():\n    global K\n    K = lib.f()\nseed()\n"
            + average_after("K"),
            "no_such_library",
        ),
        ("!cp ../k.npy .\nK = np.load('k.npy')\n" + average_after("K"), "a file"),
        ("async def one():\n    return 1\nK = await one()\n" + average_after("K"), "refuses"),
        (average_after("np.Inf"), "np.Inf"),
        ("from numpy import NaN\n" + average_after("NaN"), "np.NaN"),
        (average_after("import subprocess\nsubprocess.run('true')"), "a process"),
        (average_after("import socket\nsocket.socket()"), "the network"),
    ],
)
def test_what_the_server_withholds_is_left_to_a_person(course, worker, text, needs):
    result = grade(worker, dressed(course, {"average": text, "centred": RIGHT_ANSWER}))
    ((exercise, reason),) = [(entry.exercise, entry.reason) for entry in result.review]
    assert (scores(result), exercise, needs in reason) == ([0, 3, 3], "average", True)


@pytest.mark.parametrize(
    "habit",
    [
        *DEPRECATED,
        "np.array([1], copy=False)",
        'print(f"{getattr(values, "size")}")',
        """print(f"{'\\n'.join('ab')}")""",
    ],
)
def test_what_another_numpy_or_python_allows_loses_no_mark_unflagged(course, worker, habit):
    result = grade(worker, dressed(course, {"average": average_after(habit)}))
    assert (scores(result)[0], len(result.review)) in ((FULL[0], 0), (0, 1))


@pytest.mark.parametrize(
    "slip",
    [
        *("np.maen(values)", "totl", "import numpy.lin_alg as la; la", "return 1 / 0", "return 7"),
        *("float(values)", "values[0] = values"),
    ],
)
def test_a_plain_error_is_never_for_review(course, worker, slip):
    text = (
        f"import no_such_library as lib\n{average_after(f'if not len(values): lib{chr(10)}{slip}')}"
    )
    result = grade(worker, dressed(course, {"average": text}))
    assert (scores(result)[0], result.review) == (0, [])


def test_grade_names_what_waits_for_review(tiny):
    submit(tiny, "ana", solved(tiny, largest="def largest(values):\n    return np.Inf"))
    said = run(tiny, "regretlab", "grade", "tiny").stdout
    assert "review: ana\n  largest: It needs np.Inf, which the server's numpy lacks." in said


def test_doctor_tries_each_promised_library(tiny):
    (tiny.root / "regretlab.toml").write_text('[server]\nlibraries = ["tqdm", "no_such_library"]')
    done = run(tiny, "regretlab", "doctor", check=False)
    assert done.returncode
    assert "ok    tqdm can be imported\nFAIL  no_such_library cannot" in done.stdout


def test_status_chooses_code_as_the_server_does_and_warns(course, tmp_path):
    folder = shutil.copytree(course.release("tiny"), tmp_path / "tiny")
    answers = {
        "average": f"import nbformat\n{WAYS['registry']}",
        "centred": "import nbformat as lib\ndef centred(values):\n    lib\n    return RIGHT",
        "largest": "def largest(values):\n    return RIGHT if len(values) else np.Inf",
    }
    notebook = dressed(course, answers, [("average", "sum = 0"), ("average", ENDLESS)])
    (folder / "tiny.ipynb").write_text(json.dumps(notebook))
    average, centred, largest = check_saved(folder).reports.values()
    assert not (average.message or centred.failed or largest.failed)
    assert "the library nbformat" in centred.message
    assert "np.Inf" in largest.message


def test_released_files_are_readable_and_a_broken_one_is_the_graders_error(tiny):
    release = tiny.release("tiny")
    (release / "one.txt").write_text("1")
    (release / "given.py").write_text("1 / 0")
    reading = solved(tiny, average=average_after("assert open('one.txt').read() == '1'"))
    with worker_for(tiny) as worker:
        assert grade(worker, reading).score == 10
        broken = grade(worker, solved(tiny, average="import given\n" + average_after("given")))
    assert (broken.status, broken.score, "given.py" in broken.notes[0]) == ("error", None, True)


def test_a_helper_made_by_exec_is_safe_from_a_later_use_of_its_name(course, worker):
    notebook = dressed(course, {"largest": WAYS["exec"]}, [("largest", "HELPER = 'reused'")])
    assert grade(worker, notebook).score == 10


def test_a_broken_set_up_is_the_graders_error(tiny):
    path, notebook = tiny.release("tiny") / "tiny.ipynb", solved(tiny)
    path.write_text(path.read_text().replace("import numpy as np", "import moved_away"))
    with worker_for(tiny) as worker:
        result = grade(worker, notebook)
    assert (result.status, result.score, "moved_away" in result.notes[0]) == ("error", None, True)


def generated(course, seed):
    """Right answers in random habits; about one in five is wrong, so that the two can disagree."""
    chance, answers = random.Random(seed), {}
    for name in RIGHT:
        way = chance.choice(list(WAYS.values()))
        way = way.replace("RIGHT", "7 + RIGHT") if chance.random() < 0.2 else way
        before, after = chance.sample(SCRATCH, 2)
        answers[name] = f"{before}\n---\n{way}\n---\n{after}"
    later = [(chance.choice(list(RIGHT)), text) for text in chance.sample(AFTERWARDS[:-1], 3)]
    return dressed(course, answers, later)


def checks_in_a_kernel(client, notebook, folder):
    """Whether each check() passes when every cell is run from the top."""
    said = []

    def execute(code):
        def hear(message):
            said.append(message["content"].get("text", ""))

        client.execute_interactive(code, output_hook=hear, timeout=120, stop_on_error=False)

    execute(f"%reset -f\nimport os, sys\nos.chdir({str(folder)!r})")
    execute("for m in [m for m in sys.modules if m.startswith('for_')]: del sys.modules[m]")
    execute("sys.path[:] = [entry for entry in sys.path if not entry.startswith('for_')]")
    execute("sys.path_importer_cache.clear()")
    for each in notebook["cells"]:
        if each["cell_type"] == "code" and each.get("id") != "status":
            execute("".join(each["source"]))
    return [f"{name}: passes its public tests" in "".join(said) for name in RIGHT]


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 120), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_the_server_agrees_with_check_in_a_real_kernel(course, worker, tmp_path, seeds):
    home = shutil.copytree(course.release("tiny"), tmp_path / "tiny")
    manager, client = start_new_kernel(cwd=str(home), stderr=subprocess.DEVNULL)
    client.execute_interactive("import regretkit, sys; sys.dont_write_bytecode = True")
    seen = set()
    try:
        for seed in seeds:
            notebook = generated(course, seed)
            (folder := tmp_path / str(seed)).mkdir()
            passes, result = checks_in_a_kernel(client, notebook, folder), grade(worker, notebook)
            assert [e.score == e.max_score for e in result.exercises] == passes, seed
            assert result.review == []
            seen.update(passes)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert seen == {True, False}
