"""Short questions and proofs, from the master's cell to the mark and every page that shows it."""

import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from regretlab.authoring.audit import audit, failures
from regretlab.authoring.build import NotReleased, build
from regretlab.authoring.init import init_course
from regretlab.authoring.origin import origin_of, record_origin
from regretlab.authoring.upgrade import upgrade
from regretlab.files import course_files, tree
from regretlab.grading.batch import grade_assignment
from regretlab.intake.folder import Submission
from regretlab.pages.feedback import write_feedback
from regretlab.pages.report import write_report
from regretlab.pages.templating import render
from regretlab.record.opening import read
from regretlab.remote.gradescope_results import report
from regretlab.server.receipts import Receipt
from regretlab.term.worked import worked_files
from support.courses import cell, code_cell, copy_course, released, run, solved, submit
from support.grading import grade, worker_for
from support.ordinary import empty_course, with_cell, write_master
from support.questions import CELLS, SECRETS, letters, master, posed
from support.student import laptop, save, start_kernel
from support.theorems import BOUND_PROOF

pytestmark = pytest.mark.xdist_group("questions")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("questions") / "course")
    write_master(course, master())
    said = build(course, "lab", "landlock")
    assert "6 short questions (12 points), 1 checked proof (4 points)" in said
    return course


@pytest.fixture
def lab(built, tmp_path):
    return copy_course(built.root, tmp_path / "course")


@pytest.fixture(scope="module")
def worker(built):
    with worker_for(built, assignment="lab") as running:
        yield running


def answering(course, **values):
    return solved(course, "lab", **{name: f"{name} = {value}" for name, value in values.items()})


def mark_of(worker, notebook, name, **options):
    """Its share of the points, what the student is told, and whether a person must look."""
    result = grade(worker, notebook, **options)
    own = result.exercise("lab", name)
    waits = any(each.exercise == name for each in result.review) or name in result.elsewhere
    return own.score / own.max_score, own.message, waits


def test_right_answers_and_the_master_itself_earn_everything_and_stubs_nothing(built, worker):
    own = json.loads((built.source("lab") / "lab.ipynb").read_bytes())
    results = [grade(worker, each) for each in (solved(built, "lab"), own, released(built, "lab"))]
    assert [(each.score, each.review, each.elsewhere) for each in results] == [
        (16, [], {}),
        (16, [], {}),
        (0, [], {}),
    ]


def test_nothing_released_holds_a_key(built):
    everything = b"".join(tree(built.release("lab")).values()).decode()
    assert [secret for secret in SECRETS if secret in everything] == []


@pytest.mark.parametrize(
    ("name", "value", "share", "said"),
    [
        ("cost", "{rate} * 0.2875", 1, "That is right."),
        ("cost", "{rate} * 0.2875 * 1.009", 1, ""),
        ("cost", "{rate} * 0.2875 * 1.011", 0, "The answer is"),
        ("cost", '"{rate} × 23/80"', 1, ""),
        ("cost", "np.sqrt(({rate} * 0.2875) ^ 2)  # a power", 1, ""),
        ("cost", "...\nmean_gap = 0.2875\ncost = (mean_gap *\n {rate})", 1, ""),
        ("cost", "0", 0, "never stops exploring"),
        ("cost", "1e999 * 1e999", 0, "read as 1e+1998"),
        ("pulls", '"(4 / Δ)² ln n"', 1, ""),
        ("pulls", '"16 * log(n) / Delta"', 0, "That bounds the regret"),
        ("pulls", '"16 * log(n) / Delta**2 + 1"', 0, "The answer is"),
        ("pulls", '"16 * log(n) / Delta**2 + 0 * sqrt(-n)"', 0, "The answer is"),
        ("pulls", '"n**999999999"', 0, "The answer is"),
        ("order_in_n", '"O(√(n log n))"', 1, ""),
        ("order_in_n", '"8 * sqrt(K * n * log(2 * n)) + 3 * K"', 1, ""),
        ("order_in_n", '"sqrt(n * log(n) + 1000000 * n)"', 1, ""),
        ("order_in_n", '"sqrt(n)"', 0, "The logarithm stays"),
        ("order_in_n", '"sqrt(n * log(n) * log(log(n)))"', 0, "The answer is"),
        ("order_in_n", '"-sqrt(n * log(n))"', 0, "The answer is"),
    ],
)
def test_a_number_or_a_formula_is_marked_by_its_value(built, worker, name, value, share, said):
    value = value.replace("{rate}", posed(built, "cost").drawn["rate"])
    got, told, waits = mark_of(worker, answering(built, **{name: value}), name)
    assert (got, waits) == (share, False) and said in told


@pytest.mark.parametrize(
    ("name", "chosen", "share", "said"),
    [
        ("why_log", ["union"], 1, ""),
        ("why_log", ["variance"], 0, "Variance does not grow"),
        ("why_log", ["union", "variance"], 0, "asks for one letter"),
        ("needed", ["independent", "fixed"], 1, ""),
        ("needed", ["fixed"], 0.5, ""),
        ("needed", ["independent", "fixed", "Gaussian"], 0.5, "Bounded is enough"),
        ("needed", ["independent", "fixed", "Gaussian", "symmetric"], 0, ""),
        ("steps", ["lower", "upper", "add", "conclude"], 1, ""),
        ("steps", ["upper", "lower", "add", "conclude"], 1, ""),
        ("steps", ["lower", "upper", "multiply", "add", "conclude"], 2 / 3, "They are dependent"),
        ("steps", ["lower", "add", "upper", "conclude"], 1 / 3, "before it"),
        ("steps", ["conclude"], 0, "is missing"),
    ],
)
def test_a_choice_or_an_order_is_marked_by_its_letters(built, worker, name, chosen, share, said):
    own = letters(built, name, *chosen)
    for value in (repr("".join(own)), repr(own), repr(", ".join(own).lower()), ", ".join(own)):
        got, told, waits = mark_of(worker, answering(built, **{name: value}), name)
        assert (got, waits) == (pytest.approx(share, abs=1e-6), False) and said in told


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("cost", "cost = my_own_function(0.1)"),
        ("cost", "cost = 0,03"),
        ("cost", "cost = ...\n# I make it 0.03"),
        ("cost", "0.03"),
        ("cost", "cost = 0\nfor _ in range(3):\n    cost += 0.01"),
        ("cost", "n = 0\nwhile n < 3: n += 1\ncost = n / 100"),
        ("cost", "cost = 0\nif True:\n    cost, other = 0.03, 1"),
        ("needed", 'needed = ["A"]\nneeded.append("B")'),
        ("why_log", 'why_log = "A bad idea"'),
        ("why_log", 'why_log = "Z"'),
        ("pulls", 'pulls = "16 log(T) / gap"'),
        ("prove_bound", 'prove_bound = "By Hölder, it is clear."'),
        ("prove_bound", 'prove_bound = """' + "Q + " * 9000),
    ],
)
def test_an_answer_that_cannot_be_read_waits_for_a_person(built, worker, name, source):
    got, told, waits = mark_of(worker, solved(built, "lab", **{name: source}), name)
    assert (got, waits) == (0, True) and "can't be read" in told


def test_scratch_work_the_wrong_cell_and_lost_metadata_cost_nothing(built, worker):
    notebook = solved(built, "lab", cost=posed(built, "cost").cell())
    answer = code_cell(cell(solved(built, "lab"), "cost")["source"])
    notebook = with_cell(notebook, "setup", answer)
    notebook = with_cell(notebook, "pulls", code_cell("print(16 * 7.6 / 0.04)"))
    notebook = with_cell(notebook, "why_log", new_markdown_cell("I chose it for the union bound."))
    bare = [{k: v for k, v in c.items() if k != "id"} | {"metadata": {}} for c in notebook["cells"]]
    for own in (notebook, notebook | {"cells": bare}):
        result = grade(worker, own)
        assert (result.score, result.review, result.elsewhere) == (16, [], {})


def test_words_beside_a_blank_answer_wait_and_a_stub_without_its_check_does_not(built, worker):
    blank = solved(built, "lab", cost="cost = ...")
    assert mark_of(worker, blank, "cost") == (0, "cost: not answered.", False)
    assert mark_of(worker, with_cell(blank, "cost", new_markdown_cell("It is 0.03.")), "cost")[2]


def test_a_second_value_or_a_correction_in_words_waits(built, worker):
    right, wrong = solved(built, "lab"), answering(built, cost="5")
    assert mark_of(worker, with_cell(right, "steps", code_cell("cost = 5")), "cost")[2]
    assert mark_of(worker, with_cell(wrong, "cost", new_markdown_cell("No: 0.03.")), "cost")[2]
    local = code_cell("def mine():\n    cost = 5\n    return cost")
    assert mark_of(worker, with_cell(right, "steps", local), "cost")[::2] == (1, False)


def test_a_proof_in_the_optional_cell_holds_the_blank_one(built, worker):
    words = (
        "Each row of D sums to zero, so we may centre Q, and then each factor has its own bound."
    )
    notebook = solved(built, "lab", prove_bound=posed(built, "prove_bound").cell(), in_words=words)
    assert mark_of(worker, notebook, "prove_bound")[2]


def test_a_receipt_and_what_gradescope_shows_at_once_cannot_test_a_key(built, worker):
    shown = []
    for value in ("0.02875", "0.0575", "0.014375"):  # one of them is right
        notebook = answering(built, cost=value)
        public, receipt = grade(worker, notebook, public_only=True), Receipt("lab", "unchecked")
        receipt.add_public_run(public, [])
        tests = report(public, grade(worker, notebook))["tests"]
        visible = [each for each in tests if each["visibility"] == "visible"]
        shown.append((render("receipt.html", receipt=receipt) + str(visible)).replace(value, "X"))
    assert len(set(shown)) == 1 and "read as X" in shown[0]


def test_a_class_s_pages_show_the_chain_and_the_commonest_wrong_step_and_option(lab):
    slip = BOUND_PROOF.replace("l1(M)", "norm(M)")
    (wrong,) = letters(lab, "why_log", "variance")
    for student, text in (("ana", slip), ("bo", slip.replace("gamma", "γ")), ("cy", BOUND_PROOF)):
        proof = f'"""{text}\n# <script>alert(1)</script>"""'
        submit(lab, student, answering(lab, prove_bound=proof, why_log=repr(wrong)), "lab")
    grade_assignment(lab, "lab")
    write_feedback(lab, "lab")

    assert read(lab).standing("lab", "ana").summary == "10.12 of 16"
    page = BeautifulSoup((lab.feedback("ana", "lab") / "lab.html").read_text(), "html.parser")
    text = " ".join(page.text.split())
    assert "The step to line 2 is false. With M = [[" in text and "Variance does not grow" in text
    assert page.select("table math") and not page.select("script") and "✗" in text
    theory = BeautifulSoup(write_report(lab, "lab").read_text(), "html.parser").select_one(
        "#theory"
    )
    rows = [" ".join(each.text.split()) for each in theory.select("summary")]
    assert rows[0].startswith(f"3 · Chooses {wrong}") and rows[1].startswith("2 · The step")
    said = run(lab, "regretlab", "explain", "lab", "ana", "prove_bound").stdout
    assert "prove_bound: 1.12 of 4" in said and "line 1 is" in said


def test_the_worked_solutions_earn_everything_and_say_why(built, worker):
    notebook = worked_files(built, "lab")["lab.ipynb"]
    result = worker.grade(Submission("s1", {"lab.ipynb": notebook})).result
    assert (result.score, result.review) == (16, []) and SECRETS[1].encode() in notebook


def edit(course, **texts):
    write_master(course, master(**texts))
    return build(course, "lab", "landlock")


def test_a_mended_key_keeps_the_numbers_and_letters_whatever_became_of_the_seed(lab):
    before, (ticked, other) = released(lab, "lab"), letters(lab, "why_log", "union", "variance")
    for student, letter in (("ana", ticked), ("bo", other)):
        submit(lab, student, answering(lab, why_log=repr(letter)), "lab")
    grade_assignment(lab, "lab")
    (lab.state / "seed").write_text("another seed")
    text = CELLS["why_log"].replace("[x]", "[?]").replace("[ ]", "[x]", 1).replace("[?]", "[ ]")
    edit(lab, why_log=text, cost=CELLS["cost"].replace("rate =", "other = draw(0.05, 0.1)\nrate ="))

    assert released(lab, "lab") == before
    assert read(lab).standing("lab", "ana").reasons == "out-of-date"
    grade_assignment(lab, "lab")
    assert [read(lab).standing("lab", s).score() for s in ("ana", "bo")] == [13, 16]


def test_an_answer_to_another_wording_waits_unless_it_is_still_right(lab):
    submit(lab, "right", solved(lab, "lab"), "lab")
    submit(lab, "unreadable", answering(lab, pulls="'?'"), "lab")
    submit(lab, "wrong", wrong := answering(lab, cost="0"), "lab")
    wrong["cells"].remove(cell(wrong, "ask-cost"))
    submit(lab, "deleted", wrong, "lab")
    before = letters(lab, "needed", "independent", "fixed", "symmetric")
    said = edit(
        lab,
        cost=CELLS["cost"].replace("Find", "Work out"),
        needed=CELLS["needed"].replace("- [x]", "- [ ] Integers\n  > No.\n- [x]", 1),
        why_log=CELLS["why_log"].replace("The union bound", "The bound for each count"),
    )
    grade_assignment(lab, "lab")

    def waits():
        return {s: [w.task[4:] for w in own.waits] for s, own in everyone().students.items()}

    def everyone():
        return read(lab).standings("lab")

    assert letters(lab, "needed", "independent", "fixed", "symmetric") == before
    assert "This rewords cost, why_log, needed." in said
    assert waits() == {
        "right": ["why_log"],
        "unreadable": ["why_log", "pulls"],
        **dict.fromkeys(["wrong", "deleted"], ["cost", "why_log"]),
    }
    run(lab, "regretlab", "accept", "lab", "--waiting", "reworded", "--as", "tests")
    assert [each.score() for each in everyone().students.values()] == [14, 16, None, 14]


def test_a_second_option_can_be_accepted_without_changing_the_question(lab):
    before, (other,) = released(lab, "lab"), letters(lab, "why_log", "variance")
    submit(lab, "ana", answering(lab, why_log=repr(other)), "lab")
    both = CELLS["why_log"].replace("[ ]", "[x]", 1)
    with pytest.raises(NotReleased, match="to accept any one"):
        edit(lab, why_log=both)
    edit(lab, why_log=both.replace("KEY ===\n", "KEY ===\n```\nseveral = False\n```\n", 1))
    grade_assignment(lab, "lab")
    assert released(lab, "lab") == before and read(lab).standing("lab", "ana").score() == 16


def test_a_new_term_draws_afresh_and_last_term_s_notebook_waits(built, tmp_path):
    term = init_course(tmp_path / "next", print, built)
    drawn = tree(term.release("lab"))
    assert released(term, "lab") != released(built, "lab")
    build(term, "lab", "landlock")
    assert tree(term.release("lab")) == drawn
    for student, course in (("new", term), ("old", built)):
        submit(term, student, solved(course, "lab"), "lab")
    grade_assignment(term, "lab")
    assert read(term).standing("lab", "new").score() == 16
    assert read(term).standing("lab", "old").reasons == "reworded"


@pytest.mark.slow
@pytest.mark.parametrize("has_work", [True, False])
def test_an_upgrade_changes_a_question_only_where_nobody_has_answered_it(lab, has_work):
    record_origin(lab, origin_of(course_files(lab.root)))
    ours, name = course_files(lab.root), "source/lab/lab.ipynb"
    ours[name] = ours[name].replace(b"cost of exploring", b"cost of a thousand rounds")
    if has_work:
        submit(lab, "ana", solved(lab, "lab"), "lab")
        grade_assignment(lab, "lab")
        shutil.rmtree(lab.root / "submitted")  # she may put it back
    before = posed(lab, "cost")

    said = "\n".join(upgrade(lab, "landlock", False, ours))

    assert ("Held back lab" in said) == (posed(lab, "cost") == before) == has_work
    assert posed(lab, "cost").drawn == before.drawn


def test_a_key_that_is_not_the_release_s_marks_nobody(lab):
    submit(lab, "ana", solved(lab, "lab"), "lab")
    shutil.rmtree(lab.built("lab"))
    done = run(lab, "regretlab", "grade", "lab", check=False)
    assert done.returncode and "The key of" in done.stderr


def test_an_optional_proof_waits_for_nobody_until_it_is_given_points(lab):
    for student in ("ana", "bo"):
        submit(lab, student, solved(lab, "lab"), "lab")
    grade_assignment(lab, "lab")
    run(lab, "regretlab", "mark", "lab", "bo", "in_words", "0", "--comment", "Well argued.")
    assert read(lab).standings("lab").waiting == []

    write_master(lab, master(optional_points=5))
    build(lab, "lab", "landlock")
    grade_assignment(lab, "lab")
    reasons = [read(lab).standing("lab", student).reasons for student in ("ana", "bo")]
    assert reasons == ["unmarked", "points-changed"]


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("cost", "`0`", "`0.02875`", "(with rate = 0.1): “0.02875” should not earn 100%"),
        ("cost", "@{rate}", "@{rat}", "`rat` raises NameError"),
        ("cost", "@{rate}", "0.1", "depends on a draw that its text does not show"),
        ("cost", "rate = ", "tolerence = 0\nrate = ", "Write `tolerance`"),
        ("cost", "`0`", "`3^2`", "a power is **"),
        ("why_log", "The gap\n", "None of the above\n", "Options are shuffled"),
        ("cost", "=== END KEY ===", "", "needs its answer between"),
        ("why_log", "  > Variance does not grow.\n", "", "Explain why"),
        ("pulls", "/ Delta`", "/ gap`", "`gap` is not known"),
        ("prove_bound", "H**2 / 2'", "H**2 / 3'", "The goal is false"),
        ("prove_bound", "'close': ", "'idle': 'beta >= 0', 'close': ", "Without idle"),
        ("prove_bound", "# close", "", "is right, and loses marks"),
    ],
)
def test_the_gate_names_a_question_that_would_mark_unfairly(lab, name, old, new, said):
    assert old in CELLS[name]
    with pytest.raises(NotReleased, match=re.escape(said)):
        edit(lab, **{name: CELLS[name].replace(old, new)})


def test_a_key_in_a_cell_without_its_type_is_never_released(lab):
    write_master(lab, [*master(), new_markdown_cell(CELLS["cost"]), new_code_cell("")])
    before = tree(lab.release("lab"))
    done = run(lab, "nbgrader", "generate_assignment", "lab", "--force", check=False)
    assert "has a key" in done.stderr and tree(lab.release("lab")) == before


def test_the_audit_tries_the_master_s_questions(lab):
    write_master(lab, master(cost=CELLS["cost"].replace("`0`", "`0.02875`")))
    found = audit(lab, "lab", 1, "landlock", 1, lambda done, total: None)
    (flaw,) = failures(found)["Questions that mark unfairly"]
    assert len(found.questions) == 7 and flaw.startswith("cost (with rate = 0.1)")


def test_a_student_is_told_how_each_answer_is_read_and_nothing_more(built, tmp_path):
    folder = shutil.copytree(built.release("lab"), tmp_path / "lab")
    slip = BOUND_PROOF.replace("# close", "")
    notebook = answering(built, cost="0,5", prove_bound=f'"""{slip}"""')
    cell(notebook, "pulls")["source"] = posed(built, "pulls").cell()
    save(folder / "lab.ipynb", notebook)
    with start_kernel(folder, laptop(tmp_path / "laptop")) as kernel:
        kernel(cell(notebook, "setup")["source"])
        assert kernel(posed(built, "prove_bound").cell()) == "prove_bound: not answered yet.\n"
        assert "cost: read as 8. Whether it is right, only" in kernel("cost = 2^3\ncheck(cost)")
        assert "it has the value 3, so write that" in kernel("cost = len('abc')\ncheck(cost)")
        said = kernel(posed(built, "prove_bound").cell(slip))
        assert "✗ line 5 <= line 6" in said and "would hold given `close`" in said
        said = kernel("status()")
    assert "4 of 7 short questions and proofs pass their checks" in said
    assert re.search(r"✗ cost +it can't be read", said) and re.search("✗ pulls +not answered", said)
    assert "in_words" not in said
