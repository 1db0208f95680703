"""Exercises and questions that are written in the master alone, with answers of every sort."""

import json
import re
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from regretkit.checks.saved import check_saved
from regretlab.authoring.audit import audit, failures
from regretlab.authoring.build import NotReleased, build
from regretlab.dependencies import catalogue_files
from regretlab.files import tree, write_tree
from regretlab.record.opening import read
from regretlab.record.scheme import Scheme
from support.courses import cell, released, solved, submit
from support.grading import grade, scores, worker_for
from support.ordinary import answered, asserts, empty_course, question, task, work, write_master
from support.term import regretlab, write
from support.tiny_master import nbgrader_cell, tiny_master

pytestmark = pytest.mark.xdist_group("one file")
SET_UP = """\
%matplotlib inline
import numpy as np
from regretkit import check, ready, status

class Corridor:
    def __init__(self, length, seed):
        self.length, self.steps, self._rng = length, 0, np.random.default_rng(seed)
    def reset(self):
        self._at = 0
        return (0, "start")
    def step(self, action):
        self.steps += 1
        self._at += action
        return (self._at, "on"), self._rng.random(), self._at >= self.length
"""
NEWTON = "for _ in range(40):\n    x = x - f(x) / df(x)\nreturn x"
WALK = """\
state, earned, done = env.reset(), {}, False
while not done:
    after, earned[state], done = env.step(1)
    state = after
return earned"""
TESTS = {
    "newton": '''
@public
def test_example():
    """Finds a square root."""
    for a in (2.0, 3.0):
        yield Value.of(newton, lambda x: x * x - a, lambda x, k=2: k * x, 1.0)
    yield Value.of(newton, np.sin, np.cos, 3.0)
@hidden
def test_roots(rng):
    """Finds cube roots."""
    for a in rng.uniform(2, 9, 6):
        yield Value.of(newton, lambda x: x**3 - a, lambda x: 3 * x * x, 1.5)
''',
    "walk": '''
@public
def test_example():
    """Walks two steps."""
    yield Value.of(walk, Corridor(2, 0))
def is_long_enough(earned, env):
    if len(earned) != env.length:
        raise Unfit("has too few states.")
@public
def test_states():
    """Has a reward for each state."""
    yield Property((Corridor(3, 0),), is_long_enough)
@hidden
def test_any(rng):
    """Gives the reward from each state."""
    for length in range(1, 6):
        yield Value.of(walk, Corridor(length, rng.integers(1000)))
def test_takes_no_more_steps(student, rng):
    """Takes no step that it need not."""
    env = Corridor(4, 0)
    student.walk(env)
    assert env.steps == 4, "takes too many steps."
''',
    "describe": '''
@public
def test_example():
    """Describes two animals."""
    yield Value.of(describe, {"vole": (1, 2), "hare": (3, 0)})
    yield Raises(({},), ValueError)
@hidden
def test_any(rng):
    """Describes any."""
    for _ in range(6):
        yield Value.of(describe, {"é" * 400: tuple(rng.random(2)), "owl": tuple(rng.random(2))})
def test_refuses(student):
    """Refuses an empty dict."""
    with pytest.raises(ValueError, match="none"):
        student.describe({})
''',
    "powers": '''
@public
def test_example():
    """Yields the powers of i."""
    yield Value.of(powers, 1j)
@hidden
def test_any(rng):
    """Yields the powers of any number on the circle."""
    for angle in rng.random(4):
        yield Value.of(powers, np.exp(1j * angle))
''',
    "chance": '''
@hidden
def test_value():
    """Is the chance of three heads in five."""
    yield Value.of(chance)
''',
}
DESCRIBE = """\
if not places:
    raise ValueError("there are none")
centre = sum(complex(*xy) for xy in set(places.values())) / len(places)
names = " ".join(sorted(places))
return {"names": names, "centre": centre, "all": set(places), "most": abs(centre)}"""
RUBRIC = """Quadratically.

=== BEGIN MARK SCHEME ===
- 2 pt: the error is squared
=== END MARK SCHEME ==="""


def exercise(name, body, signature="", tests=None):
    header = "import pytest\nfrom regretlab.suite import *"
    return [
        work(name, body, before=signature and f"def {name}({signature}):"),
        asserts(f"check_{name}", f"check({name})", header + (tests or TESTS[name]), points=4),
    ]


def cells():
    return [
        new_markdown_cell("# One file\n\n<!-- points -->", id="title"),
        nbgrader_cell(new_code_cell, "setup", SET_UP, tags=["setup"]),
        *exercise("newton", NEWTON, "f, df, x"),
        *exercise("walk", WALK, "env"),
        *exercise("describe", DESCRIBE, "places"),
        *exercise("powers", "power = 1\nwhile True:\n    yield power\n    power *= z", "z"),
        *exercise("chance", "chance = 10 / 32"),
        new_markdown_cell("### How fast?\n\nHow fast does it converge?", id="asked"),
        question("speed", RUBRIC),
        task("neat", f"**Neatness.** Be neat.{RUBRIC.partition('.')[2]}"),
    ]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("one-file") / "course")
    write(course, "regretlab.toml", "[credit]\n[limits]\nexercise_cpu_seconds = 1\n")
    write_master(course, cells())
    assert build(course, "lab", "landlock") == (
        "Released lab: 5 exercises (20 points) and 2 written questions (4 points)."
    )
    return course


@pytest.fixture(scope="module")
def worker(built):
    with worker_for(built, assignment="lab") as worker:
        yield worker


def marked(built, worker, name, code):
    result = grade(worker, answered(built, **{name: code}))
    return next(each for each in result.exercises if each.name == name)


def function(name, signature, body):
    return f"def {name}({signature}):\n    " + body.replace("\n", "\n    ")


INQUISITIVE = {
    "newton": function("newton", "f, df, x", f"print(f.__name__, f, callable(df))\n{NEWTON}"),
    "walk": function(
        "walk",
        "env",
        f"vars(env)['length']\nassert isinstance(env, Corridor)\n{WALK}",
    ),
}


def test_an_answer_may_look_at_its_arguments(built, worker):
    assert scores(grade(worker, answered(built, **INQUISITIVE))) == [4] * 5


@pytest.mark.parametrize(
    "line",
    [
        "env._rng",
        "env.mine = 1",
        "__import__('copy').deepcopy(env)",
        "for _ in range(10**6): env.length",
    ],
)
def test_an_answer_that_needs_more_of_its_argument_than_a_handle_gives_waits(built, worker, line):
    result = grade(worker, answered(built, walk=function("walk", "env", f"{line}\n{WALK}")))
    assert [each.exercise for each in result.review] == ["walk"]


def test_the_master_earns_all_and_a_blank_is_not_attempted(built, worker):
    assert scores(grade(worker, answered(built))) == [4] * 5
    blank = grade(worker, released(built, "lab"))
    assert [(each.score, each.attempted) for each in blank.exercises] == [(0, False)] * 5


def test_no_key_hidden_test_or_rubric_ships(built):
    own = {n: text for n, text in tree(built.release("lab")).items() if "regretkit/" not in n}
    everything = b"".join(own.values())
    secrets = [b"0.3125", b"10 / 32", b"cube roots", b"x ** 3", b"is squared", b"regretlab"]
    assert [secret for secret in secrets if secret in everything] == []
    assert b"| Neatness | written | 2 |" in everything and "test_public.py" in own


def test_a_student_can_check_each_of_them(built, tmp_path):
    folder = shutil.copytree(built.release("lab"), tmp_path / "lab")

    def messages(**answers):
        (folder / "lab.ipynb").write_text(json.dumps(answered(built, **answers)))
        return {n: r.message for n, r in check_saved(folder).reports.items() if r.message}

    assert messages() == messages(chance="chance = 0.5", **INQUISITIVE) == {}
    wrong = messages(newton="def newton(f, df, x):\n    return x - f(x) / df(x)", chance="")
    assert "f=(lambda x: x * x - a, with a=2)" in wrong["newton"]
    assert wrong["chance"].startswith("not attempted")


FORGED = "__import__('inspect').getclosurevars(type(env).__getattr__).nonlocals['use']"
WRONG = [
    ("newton", "f, df, x", f"{NEWTON} * 2", 2, "2 times the right ones"),
    ("newton", "f, df, x", "while True: f(x)", 0, "CPU time"),
    ("newton", "f, df, x", "return f(x, x)", 0, "TypeError"),
    ("walk", "env", WALK.replace("return", "env.step(0)\nreturn"), 2, "too many steps"),
    (
        "walk",
        "env",
        WALK.replace("earned[state]", "earned[after]"),
        2,
        "without the key (0, 'start')",
    ),
    (
        "describe",
        "places",
        DESCRIBE.replace("ValueError", "KeyError"),
        2,
        "should raise ValueError",
    ),
    ("describe", "places", DESCRIBE.replace("abs(centre)", "2 * abs(centre)"), 3, "in 'most'"),
    ("describe", "places", DESCRIBE.replace('" ".join', '",".join'), 2, "'hare vole' is right"),
    ("powers", "z", "yield 1", 0, "1 items, not 1000"),
]


@pytest.mark.parametrize(("name", "signature", "body", "score", "said"), WRONG)
def test_wrong_answers_are_diagnosed_with_no_catalogue(
    built, worker, name, signature, body, score, said
):
    result = marked(built, worker, name, function(name, signature, body))
    assert (result.score, said in result.message) == (score, True), result.message


@pytest.mark.parametrize(
    ("value", "score"),
    [("0.3125", 4), ("np.float32(5) / 16", 4), ("0.313", 2), ("0.5", 0), ("0", 0), ("'0.3125'", 0)],
)
def test_a_rounded_value_is_a_near_miss_and_no_constant(built, worker, value, score):
    result = marked(built, worker, "chance", f"chance = {value}")
    assert (result.score, result.attempted) == (score, True)
    assert "whatever the input" not in result.message


@pytest.mark.parametrize(
    "reach",
    [
        "env.step.func_globals",
        "type(env)(env._handle + 50, '', '', '').length",
        f"{FORGED}(env._handle, '_rng')",
        f"{FORGED}(env._handle, '__class__')",
        f"{FORGED}(env.step._handle, '__globals__')",
        f"{FORGED}(env._handle, '__reduce__', [])",
    ],
)
def test_a_handle_leads_no_further_than_public_members(built, worker, reach):
    result = marked(built, worker, "walk", function("walk", "env", f"{reach}\n{WALK}"))
    assert result.score == 0
    assert "offers no" in result.message or "belongs to an earlier call" in result.message


def test_the_audit_needs_no_catalogue(built):
    found = audit(built, "lab", 1, "landlock", 1, lambda done, total: None)
    assert failures(found).keys() <= {"Answers that earn marks without work"}
    assert found.right_answers == 4


def test_a_rubric_is_edited_where_it_was_written_and_never_reaches_students(built, tmp_path):
    course = type(built)(shutil.copytree(built.root, tmp_path / "course"))
    speed, neat = read(course)["lab"].tasks[-2:]
    assert [item.points for item in Scheme(course, "lab").rubric(neat).items] == [2]

    Scheme(course, "lab").rewrite(speed, "- 1 pt: squared\n- 1 pt: near the root")

    assert [len(Scheme(course, "lab").rubric(each).items) for each in (speed, neat)] == [2, 1]
    assert not course.solutions.exists()
    submit(course, "ana", answered(course), "lab")
    regretlab(course, "grade lab --jobs 1")
    assert "neat" in regretlab(course, "explain lab ana")
    regretlab(course, "due lab '2026-01-11'")
    regretlab(course, "solutions lab")
    worked = (course.root / "worked/lab/lab.ipynb").read_text()
    assert "Quadratically" in worked and "near the root" not in worked


def refusal(course, name="lab"):
    with pytest.raises(NotReleased) as refused:
        build(course, name, "landlock")
    return str(refused.value)


def test_the_gate_refuses_each_key_that_would_ship(tmp_path):
    course = empty_course(tmp_path / "course")
    shown = TESTS["chance"].replace("@hidden", "@public").replace("test_value", "test_shown")
    passes_an_answer = TESTS["newton"].replace(
        "np.sin, np.cos", "lambda x: newton(np.sin, np.cos, x) - x, lambda x: -1"
    )
    write_master(
        course,
        [
            *cells()[:2],
            *exercise("newton", NEWTON, "f, df, x", passes_an_answer),
            *exercise("chance", "chance = 10 / 32", tests=TESTS["chance"] + shown),
        ],
    )
    said = refusal(course)
    assert "needs newton, and would ship it" in said and "hand students the key" in said
    assert not course.release("lab").exists() and not course.built("lab").exists()


def test_the_gate_names_an_authors_slips(tmp_path):
    course, tests = empty_course(tmp_path / "course"), TESTS["powers"]
    slips = {
        "test_any is defined twice": tests + tests.replace("test_example", "test_other"),
        "more would never run": tests.replace("test_any", "more"),
        "test_any needs both": tests.replace("@hidden", ""),
        "test_example needs both": tests.replace("yield Value.of(powers, 1j)", "pass"),
        "`for angle in rng.random(4)` is not Python": tests.replace("(4):", "(4)"),
        "Is a `return` missing?": tests,
    }
    for said, slip in slips.items():
        write_master(course, [*cells()[:2], *exercise("powers", "z * z", "z", slip)])
        assert said in refusal(course)


@pytest.mark.parametrize("use", ["lambda x: chance * x, np.cos, 1.0", "np.sin, np.cos, chance"])
def test_a_variables_key_does_not_ship_in_another_exercises_case(tmp_path, use):
    course, tests = empty_course(tmp_path / "course"), TESTS["newton"]
    newton = exercise("newton", NEWTON, "f, df, x", tests.replace("np.sin, np.cos, 3.0", use))
    write_master(course, [*cells()[:2], *exercise("chance", "chance = 10 / 32"), *newton])
    assert re.search("needs chance, and would ship it|the key of chance", refusal(course))


@pytest.mark.slow
def test_a_gymnasium_environment_works_in_public_and_in_hidden_cases(tmp_path):
    body = "env.reset(seed=1)\nassert isinstance(env.action_space, gym.spaces.Discrete)\n"
    body += "return env.spec.id, env.observation_space.n, env.step(1)[:3]"
    case = "def test_{}():\n    'Looks.'\n    yield Value.of(look, gym.make('FrozenLake{}-v1'))"
    tests = f"\n@public\n{case.format('small', '')}\n@hidden\n{case.format('large', '8x8')}"
    course, (title, set_up) = empty_course(tmp_path / "course"), cells()[:2]
    set_up.source += "import gymnasium as gym"
    write_master(course, [title, set_up, *exercise("look", body, "env", tests)])
    assert "1 exercise" in build(course, "lab", "landlock")


def test_the_gate_names_every_missing_piece_and_all_that_a_dropped_exercise_breaks(tiny):
    master = tiny_master()
    master.cells = [c for c in master.cells if c.id not in ("centred", "check_centred")]
    master.cells += [
        work("newton", NEWTON, before="def newton(f, df, x):"),
        asserts("check_newton", "check(newton)"),
        question("speed", "Fast."),
        new_code_cell("print(centred([1]))", id="later"),
    ]
    write_master(tiny, master.cells, "tiny")
    said = refusal(tiny, "tiny")
    pieces = [
        "newton has no tests",
        "reference in solutions/tiny.py",
        "speed has no marking scheme",
    ]
    pieces += ["“if ready(centred):” needs centred", "“print(centred([1]))” needs centred"]
    assert [piece for piece in pieces if piece not in said] == []


def test_the_master_and_the_files_add_to_each_other(tiny):
    master = tiny_master()
    more = "from regretlab.suite import Value, hidden\n@hidden\ndef test_huge():\n    'Is huge.'\n"
    more += "    yield Value.of(average, [1e300, 1e300])"
    cell(master, "check_average").source += f"\n# BEGIN HIDDEN TESTS\n{more}\n# END HIDDEN TESTS"
    cell(master, "why_centre").metadata.nbgrader.points = 1
    master.cells[-1:-1] = [
        *exercise("newton", NEWTON, "f, df, x"),
        work("notes", "six = 6"),
        asserts("plain", "assert six == 6"),
    ]
    write_master(tiny, master.cells, "tiny")
    mistake = b"def one_step(f, df, x):\n    'only one step.'\n    return x - f(x) / df(x)\n"
    write_tree(tiny.solutions, {"mistakes/tiny/newton.py": mistake})
    write_tree(tiny.solutions, {"marking/tiny.md": b"## why_centre\n\n- 3 pt: it cancels\n"})

    said = build(tiny, "tiny", "landlock")

    assert "why_centre is worth 1 point, but its rubric adds up to 3." in said
    assert catalogue_files(tiny, "tiny", "mistakes", "average") == [
        tiny.solutions / "mistakes/average.py"
    ]
    wrong = {"newton": mistake.decode().replace("one_step", "newton")}
    wrong["average"] = "def average(values):\n    return np.abs(values).mean()"
    with worker_for(tiny) as worker:
        by_name = {each.name: each for each in grade(worker, solved(tiny, **wrong)).exercises}
    assert by_name["newton"].mistake == "only one step." and by_name["average"].mistake
    assert "Is huge." in [test.title for test in by_name["average"].tests][2:]
    assert by_name["plain"].score == 1
