"""nbgrader's formgrader, in a real browser on a real Jupyter server."""

import base64
import csv
import io
import json
import re
import shutil

import pytest
from PIL import Image

from regretlab.files import tree
from regretlab.grading.batch import grade_assignment
from regretlab.record.opening import standings
from support.browser import chromium, jupyter_server, mathjax, new_tab
from support.courses import cell, code_cell, copy_course, gradebook, run, solved, submit
from support.marking import set_mark

pytestmark = pytest.mark.xdist_group("formgrader")

HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"
MARKUP = "<img src=planted onerror='window.ran=1'>"
SCRIPT = "<script>window.ran=1</script>"
SVG = "<svg xmlns='http://www.w3.org/2000/svg' id='planted' onload='window.ran=1'/>"
HONEST = (
    r"Since $a<b$ and $x_1*y_1 > z_2*w$, **so**: "
    r"$$\begin{aligned}u&<v\\[2pt]w&=E\left[1\right]\end{aligned}$$"
)
HOSTILE = [
    MARKUP,
    SCRIPT,
    f"</div></pre></textarea>\n\n{MARKUP}",
    f"${MARKUP}$",
    f'```"{MARKUP}\n{SCRIPT}\n```',
    "[link](javascript:window.ran=1) <javascript:window.ran=1> ![image](planted)",
    "[link][x] ![x]\n\n[x]: planted",
    r"$\href{planted}{x}$ &#36;&#92;href{planted}{x}&#36; $\cssId{planted}{x}$",
    "![gone](attachment:missing.png) ![svg](attachment:drawing.svg)",
    "<input class='score' id='planted'><!--",
]
# Whatever the hostile notebook planted, if it became part of the page.
PLANTED = "#planted, [src*=planted], [href*=planted], [href^=javascript], [onerror], [onload]"


def png(width):
    picture = io.BytesIO()
    Image.new("RGB", (width, 20), "teal").save(picture, "png")
    return base64.b64encode(picture.getvalue()).decode()


def display(**data):
    kinds = {"png": "image/png", "svg": "image/svg+xml", "js": "application/javascript"}
    data = {kinds.get(kind, f"text/{kind}"): content for kind, content in data.items()}
    metadata = {"image/png": {"width": f'">{MARKUP}'}, "filenames": {"image/png": "planted"}}
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def text_cell(source, kind="markdown", **more):
    return {"cell_type": kind, "metadata": {}, "source": source, **more}


def hostile_notebook(course):
    raises = f"def average(values):\n    raise ValueError({'thrown ' + MARKUP!r})"
    notebook = solved(course, average=raises, why_centre=f"answered {MARKUP}")
    cell(notebook, "why_centre")["attachments"] = {
        "drawing.svg": {"image/svg+xml": base64.b64encode(SVG.encode()).decode()},
        "forged.png": {"image/png": f'">{MARKUP}'},
        f'">{MARKUP}': {"image/png": png(31)},
    }
    cell(notebook, "title")["source"] = f"# Edited {SCRIPT}"
    cell(notebook, "setup")["metadata"]["tags"] = [f'">{MARKUP}']
    cell(notebook, "check_largest")["outputs"] = [display(html=MARKUP)]
    cell(notebook, "experiment")["outputs"] = [
        display(html=MARKUP, png=png(32)),
        display(js="window.ran=1"),
        display(svg=SVG),
        display(markdown=MARKUP),
        display(latex=r"$\href{planted}{x}$"),
        {"output_type": "error", "ename": MARKUP, "evalue": MARKUP, "traceback": [MARKUP]},
    ]
    own = {
        **code_cell(f"mine = {SCRIPT!r}"),
        "id": f'">{MARKUP}',
        "outputs": [display(png=png(33))],
    }
    notebook["cells"] += [
        own,
        code_cell(f"%%html\n{MARKUP}"),
        text_cell(f"raw {MARKUP}", "raw", metadata={"raw_mimetype": "text/html"}),
        text_cell(MARKUP, MARKUP),
        text_cell(f"Pasted in Colab: ![plot](data:image/png;base64,{png(34)})"),
        *map(text_cell, HOSTILE),
    ]
    state = {"state": {"x": f"</script>{SCRIPT}"}}
    notebook["metadata"] |= {
        "title": SCRIPT,
        "widgets": {"application/vnd.jupyter.widget-state+json": state},
    }
    return notebook


def use_exchange(course):
    exchange = course.root.with_name("exchange")
    exchange.mkdir()
    with course.config_file.open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\n")


@pytest.fixture(scope="module")
def course(tiny_original, tmp_path_factory):
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("formgrader") / "course")
    use_exchange(course)
    submit(course, "hostile", hostile_notebook(course))
    pictures = f'<img src="data:image/png;base64,{png(41)}"> ![](proof.png)'
    folder = submit(course, "honest", solved(course, why_centre=f"{HONEST} {pictures}"))
    (folder / "proof.png").write_bytes(base64.b64decode(png(42)))
    grade_assignment(course, "tiny", jobs=1)
    with gradebook(course) as book:
        book.update_or_create_student("hostile", first_name=MARKUP, last_name="O'Name")
    return course


@pytest.fixture(scope="module")
def server(course):
    with jupyter_server(course.root, course.root.with_name("home")) as address_and_token:
        yield address_and_token


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser, server):
    address, token = server
    with new_tab(browser, base_url=f"{address}/formgrader/") as tab:
        tab.page.goto(f"manage_assignments?token={token}")
        yield tab


def open_submission(tab, course, student):
    with gradebook(course) as book:
        submission = book.find_submission_notebook("tiny", "tiny", student).id
    tab.page.goto(f"submissions/{submission}/")
    settle(tab.page)
    return tab.page


def settle(page):
    if mathjax().is_file():
        page.wait_for_function("window.MathJax?.isReady")
        page.evaluate("new Promise(done => MathJax.Hub.Queue(['Typeset', MathJax.Hub], done))")


def press(page, button):
    """Press one of the formgrader's buttons, and dismiss its report of success."""
    button.click()
    dialog = page.locator(".modal.in")
    assert dialog.get_attribute("id") == "success-modal", dialog.inner_text()
    page.reload()


def assert_nothing_ran(tab):
    assert tab.page.evaluate("window.ran") is None
    assert tab.page.locator(PLANTED).count() == 0
    assert not [address for address in tab.requests if address.endswith("/planted")]


def image_widths(page):
    return sorted(page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)"))


@pytest.mark.slow
def test_from_generating_to_feedback_the_totals_reach_the_export(tab, course):
    page = tab.page
    shutil.rmtree(course.release("tiny"))
    page.reload()
    press(page, page.locator(".assign a"))
    assert (course.release("tiny") / "regretkit").is_dir()
    submit(course, "partly", solved(course, average=HALF_RIGHT))

    page.goto("manage_submissions/tiny")
    row = page.locator("tr", has_text="partly")
    press(page, row.locator(".autograde a"))
    assert row.locator(".score").inner_text() == "8 / 15\nwaits: unmarked"
    assert row.locator(".status").inner_text() == "awaiting marking"

    open_submission(tab, course, "partly")
    assert "dropping the signs" in tab.text
    page.wait_for_function("formgrader?.grades.loaded && formgrader.comments.loaded")
    for field, value in (("#why_centre", "3.5"), ("#why_centre-comment", "Say why n cancels.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, value)
            page.locator(field).blur()

    page.goto("manage_submissions/tiny")
    assert row.locator(".status").inner_text() == "graded"
    press(page, row.locator(".generate-feedback a"))
    tab.show(course.feedback("partly", "tiny") / "tiny.html")
    assert "11.5 / 15" in tab.text
    assert "Say why n cancels." in tab.text

    run(course, "nbgrader", "export")
    rows = csv.DictReader((course.root / "grades.csv").read_text("utf-8-sig").splitlines())
    exported = next(row for row in rows if row["student_id"] == "partly")
    assert (float(exported["score"]), float(exported["max_score"])) == (11.5, 15)


def test_the_marker_sees_a_hostile_notebook_as_text_and_images(tab, course):
    page = open_submission(tab, course, "hostile")

    assert_nothing_ran(tab)
    for shown in (f"answered {MARKUP}", f"thrown {MARKUP}", f"raw {MARKUP}", f"mine = {SCRIPT!r}"):
        assert shown in tab.text
    assert MARKUP in page.text_content("a.name-shown")
    assert image_widths(page) == [31, 32, 33, 34]
    assert tab.text.count("Figure as submitted") == 2
    assert page.locator("input.score").count() == 4


def test_the_formgraders_lists_show_a_hostile_name_as_text(tab):
    for address in ("manage_students", "manage_submissions/tiny", "gradebook/tiny/tiny"):
        tab.page.goto(address)
        tab.page.get_by_text(MARKUP).wait_for(state="attached")
        assert_nothing_ran(tab)


def test_an_id_that_holds_html_is_text_on_every_page(tab, course):
    student, page = "\";window.ran=1;\"&#<img src=x onerror='window.ran=1'>", tab.page
    submit(course, student, solved(course))
    grade_assignment(course, "tiny", students=[student], jobs=1)
    for address in ("gradebook/tiny/tiny", "manage_submissions/tiny", "manage_students"):
        page.goto(address)
        page.get_by_text(student).first.wait_for(state="attached")
        assert_nothing_ran(tab)

    for link in (student, "tiny", "tiny"):  # to their assignments, notebooks and answers
        page.locator("#main-table").get_by_role("link", name=link, exact=True).click()
        page.wait_for_function("window.models?.loaded || window.formgrader?.grades?.loaded")
        assert student in page.text_content(".breadcrumb")
        assert_nothing_ran(tab)


def test_the_feedback_buttons_page_does_not_run_a_hostile_notebook(tab, course):
    page, path = tab.page, course.feedback("hostile", "tiny") / "tiny.html"
    page.goto("manage_submissions/tiny")
    press(page, page.locator("tr", has_text="hostile").locator(".generate-feedback a"))

    tab.show(path)
    assert_nothing_ran(tab)
    assert f"answered {MARKUP}" in tab.text


def test_the_same_notebook_does_run_script_as_it_was_submitted(tab, course):
    path = course.autograded("honest", "tiny") / "tiny.ipynb"
    graded = path.read_bytes()
    # Padded, since a copy whose size has changed is put right when its page is opened.
    raw = solved(course, why_centre=f"<div>{MARKUP}</div>")
    path.write_bytes(json.dumps(raw).encode().ljust(len(graded)))
    try:
        page = open_submission(tab, course, "honest")
        assert page.evaluate("window.ran") == 1
        assert page.locator(PLANTED).count() == 1
    finally:
        path.write_bytes(graded)


def test_honest_maths_is_typeset_and_pictures_show(tab, course):
    answer = open_submission(tab, course, "honest").locator(".nbgrader_cell .rendered_html")

    formulas = ["".join(text.split()) for text in answer.locator("math").all_text_contents()]

    assert formulas == ["a<b", "x1∗y1>z2∗w", "u<vw=E[1]"]
    assert answer.locator("strong").inner_text() == "so"
    assert image_widths(tab.page) == [41, 42]


def test_with_no_network_a_question_has_its_maths_and_the_keys_work(tab, course):
    path = course.autograded("honest", "tiny") / "tiny.ipynb"
    path.write_text(path.read_text().replace("values sum to 0?", r"$\\sum_i x_i=0$?"))  # same size
    tab.page.route(re.compile("^https://"), lambda route: route.abort())
    with gradebook(course) as book:
        submission = book.find_submission_notebook("tiny", "tiny", "honest").id

    tab.page.goto(f"submissions/{submission}/")

    assert "∑" in tab.page.locator("p:has-text('Why do centred') math").text_content()
    tab.page.wait_for_function("formgrader.keyboard_manager && !window.MathJax")


def test_a_late_student_with_no_name_is_shown_by_id_with_the_penalty(tab, course):
    submit(course, "late", solved(course), timestamp="2026-02-02 00:00:00 UTC")
    (course.root / "regretlab.toml").write_text("[late]\npercent_per_day = 10")
    with gradebook(course) as book:
        book.update_or_create_assignment("tiny", duedate="2026-02-01 12:00:00 UTC")
    grade_assignment(course, "tiny", students=["late"], jobs=1)
    working = standings(course, "tiny").of("late").working
    assert "10%" in working

    for address in ("manage_students", "manage_submissions/tiny"):
        tab.page.goto(address)
        tab.page.get_by_role("link", name="late", exact=True).wait_for()
        assert "None, None" not in tab.text
    assert working in tab.text
    assert working in open_submission(tab, course, "late").inner_text(".standing >> nth=0")


def test_autograde_on_a_renamed_notebook_keeps_its_marks(tab, course):
    folder = submit(course, "renamed", solved(course))
    (folder / "tiny.ipynb").rename(folder / "tiny (1).ipynb")
    grade_assignment(course, "tiny", students=["renamed"], jobs=1)
    set_mark(course, "tiny", "renamed", "why_centre", 4)
    tab.page.goto("manage_submissions/tiny")
    row = tab.page.locator("tr", has_text="renamed")

    press(tab.page, row.locator(".autograde a"))

    assert [row.locator(each).inner_text() for each in (".score", ".status")] == [
        "14 / 15",
        "graded",
    ]


def test_generate_on_a_broken_master_keeps_the_release(tab, course):
    path, release = course.source("tiny") / "tiny.ipynb", tree(course.release("tiny"))
    master = path.read_text()
    path.write_text(master.replace("### END SOLUTION", ""))
    try:
        tab.page.locator(".assign a").click()
        assert "solution" in tab.page.locator("#error-modal.in").inner_text()
    finally:
        path.write_text(master)
    assert tree(course.release("tiny")) == release
