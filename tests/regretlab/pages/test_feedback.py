"""The students' pages and the instructor's report, for one small class."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeFetchFeedback, ExchangeSubmit
from PIL import Image

from regretlab.authoring.build import build
from regretlab.classroom.config import course_directory, load_config
from regretlab.commands import pages
from regretlab.errors import RegretlabError
from regretlab.grading.batch import grade_assignment
from regretlab.pages.feedback import write_feedback
from regretlab.pages.report import write_report
from regretlab.record.decisions import Applied
from regretlab.record.opening import standings
from support.browser import chromium, new_tab
from support.courses import cell, copy_course, gradebook, released, results, run, solved, submit
from support.marking import set_mark
from support.rubrics import give, write_rubric
from support.term import regretlab, write
from support.tiny_master import MODEL_ANSWER, SOLUTIONS

pytestmark = pytest.mark.xdist_group("feedback")

MARKUP = "<img src=planted onerror='window.ran=1'>"
NO_SIGNS = "def average(values):\n    return np.abs(values).mean()"
SMALLEST = "def largest(values):\n    return int(np.argmin(values))"
LATE = "2026-01-12 09:00:00 UTC"
FAULTY_TEST = """
def test_secret_name(student):
    'Title.'
    if student.average([2.0]) == 77:
        raise KeyError("SUITE DETAIL")
"""


def own_work(course, **answers):
    """A right notebook with none of the master's wording."""
    right = {
        "average": "def average(values):\n    return sum(values) / len(values)",
        "centred": "def centred(values):\n    return np.array(values) - average(values)",
        "largest": "def largest(values):\n    return list(values).index(max(values))",
        "why_centre": "They cancel.",
    }
    return solved(course, **right | answers)


def mark(book, student, cell, score):
    grade = book.find_grade(cell, "tiny", "tiny", student)
    grade.manual_score, grade.needs_manual_grade = score, False


def page_of(course, student, notebook="tiny"):
    return course.feedback(student, "tiny") / f"{notebook}.html"


def fresh_page(course, student, partial=False):
    done = write_feedback(course, "tiny", [student], partial=partial)
    assert [each.student for each in done.written] == [student]
    return page_of(course, student)


def regrade(course, student, **answers):
    """Other work comes, which the course's rules accept although feedback is out."""
    write(course, "regretlab.toml", "[term]\naccept_after_feedback = true")
    submit(course, student, own_work(course, **answers))
    grade_assignment(course, "tiny", jobs=1, students=[student])


def rows(page, selector):
    return [" ".join(row.split()) for row in page.locator(f"{selector} tr").all_inner_texts()]


@pytest.fixture(scope="module")
def course(tiny_original, tmp_path_factory):
    """Never change it: use `changed`."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("pages") / "course")
    with (course.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write(FAULTY_TEST)
    with course.config_file.open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    raises = f"def centred(values):\n    raise ValueError({'thrown ' + MARKUP!r})"
    submit(course, "right", own_work(course))
    submit(course, "marked", own_work(course, average=NO_SIGNS, largest=SMALLEST))
    submit(course, "late", own_work(course, average=NO_SIGNS), timestamp=LATE)
    submit(course, "undated", own_work(course), timestamp="<b>last night")
    submit(course, "blank", released(course))
    submit(course, MARKUP, own_work(course, centred=raises, why_centre=f"answered {MARKUP}"))
    submit(course, "broken", b"%PDF-1.7")
    submit(course, "unlucky", own_work(course, average="def average(values):\n    return 77"))
    grade_assignment(course, "tiny", jobs=1)
    with gradebook(course) as book:
        book.update_or_create_assignment("tiny", duedate=datetime(2026, 1, 11))
        book.update_or_create_student("marked", first_name="Zoë", last_name="<i>Example")
        mark(book, "marked", "why_centre", 3.5)
        mark(book, "marked", "check_largest", 1)
        book.find_comment("why_centre", "tiny", "tiny", "marked").manual_comment = "Is $n>0$? <q>"
        book.find_comment("average", "tiny", "tiny", "marked").manual_comment = "Nearly."
        book.db.commit()
    write_feedback(course, "tiny")
    write_report(course, "tiny")
    return course


@pytest.fixture
def changed(course, tmp_path):
    return copy_course(course.root, tmp_path / "course")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    with new_tab(browser) as tab:
        yield tab


def test_a_page_has_marks_messages_tests_and_comments(tab, course):
    page = tab.show(page_of(course, "marked"))

    assert rows(page, ".marks") == [
        "average 2.67 / 4",
        "centred 3 / 3",
        "largest 1 / 3",
        "Why centre? 3.5 / 5",
        "Total 10.17 / 15",
    ]
    assert "Zoë <i>Example (marked)" in tab.text
    average = page.inner_text("#exercise-1")
    assert "dropping the signs" in average and "Nearly." in average
    assert page.locator(".task h3").all_inner_texts() == [
        "largest",
        "Why centre?",
        "average",
        "centred",
    ]
    assert page.inner_text("#question-1 .asked") == "Why do centred values sum to 0?"
    assert "correct values from average" in page.inner_text("#exercise-2")
    assert "A marker set this mark. The tests gave 0." in page.inner_text("#exercise-3")
    assert page.inner_text("#question-1 .answer") == "They cancel."
    assert page.text_content("#question-1 .comment math") == "n>0"
    assert page.inner_text("#question-1 .comment").endswith("? <q>")
    assert "Still to be marked" not in tab.text


def test_each_tests_points_add_up_and_the_failing_call_can_be_pasted(tab, course):
    page = tab.show(page_of(course, "marked"))

    shown = re.findall(r"([\d.]+) / ([\d.]+)", page.inner_text("#exercise-1 .tests"))
    totals = [sum(map(float, column)) for column in zip(*shown, strict=True)]
    assert totals == pytest.approx([2.67, 4], abs=0.02)
    scope = {"np": np, "average": lambda values: min(values)}
    assert eval(page.inner_text("#exercise-1 .paste"), scope) < 0


def test_an_answer_shows_its_maths_and_pictures_and_the_items_earned_and_missed(tab, changed):
    answer = r"$$\begin{aligned}" + "a+" * 80 + r"b&=0\end{aligned}$$ ![](proof.png)"
    folder = submit(changed, "drawn", own_work(changed, why_centre=answer))
    Image.new("RGB", (900, 20)).save(folder / "proof.png")
    grade_assignment(changed, "tiny", jobs=1)
    write_rubric(changed, "- 3 pt: Sums the *values*\n- 2 pt: Concludes\n\nA private note.")
    give(changed, "drawn", [0], adjustment=-1)
    tab.page.set_viewport_size({"width": 390, "height": 800})

    page = tab.show(fresh_page(changed, "drawn"))

    assert rows(page, ".rubric") == [
        "✓ Sums the values 3 / 3",
        "✗ Concludes 0 / 2",
        "The marker's adjustment −1",
    ]
    assert "private" not in page.content()
    assert page.locator(".answer mtd").count() == 2
    assert page.locator(".answer img").evaluate("image => image.naturalWidth") == 900
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.url.endswith("#question-1")


def test_an_open_review_holds_a_page_back(tab, changed):
    code = "def largest(values):\n    import absent_library\n    return absent_library.top(values)"
    regrade(changed, "right", largest=code)

    assert write_feedback(changed, "tiny", ["right"]).written == []
    assert not page_of(changed, "right").exists()

    page = tab.show(fresh_page(changed, "right", partial=True))
    notice = page.inner_text("#exercise-3 .notice")
    assert notice.startswith("A person will decide this mark.") and "absent_library" in notice


def test_a_replaced_answer_is_still_to_be_marked_and_has_no_old_mark_or_comment(tab, changed):
    regrade(changed, "marked", average=NO_SIGNS, why_centre="Another go.")
    with pytest.raises(RegretlabError, match="--partial writes one"):
        regretlab(changed, "feedback tiny --student marked")

    regretlab(changed, "feedback tiny --student marked --partial")

    page = tab.show(page_of(changed, "marked"))
    assert rows(page, ".marks")[2:] == [
        "largest so far 3 / 3",
        "Why centre? awaits marking / 5",
        "Total 8.67 / 15",
    ]
    assert "Still to be marked: 2 answers" in tab.text and "Another go." in tab.text
    assert page.locator(".comment .prose").all_inner_texts() == ["Nearly."]
    assert "A marker set" not in tab.text and not page.locator("#question-1 .bad").count()


def test_a_partial_page_adds_up_while_a_mark_waits_for_its_rubric(tab, changed):
    set_mark(changed, "tiny", "right", "why_centre", 3, items=[Applied("Cancels", 3)])
    (changed.solutions / "marking" / "tiny.md").write_text("## why_centre\n- 5 pt: Cancels")

    table = rows(tab.show(fresh_page(changed, "right", partial=True)), ".marks")

    assert table[-2:] == ["Why centre? so far 3 / 5", "Total 13 / 15"]


def test_a_comment_with_no_points_goes_with_the_wrong_code(tab, changed):
    regrade(changed, "marked", largest=SMALLEST)

    page = tab.show(fresh_page(changed, "marked"))

    assert rows(page, ".marks")[0] == "average 4 / 4"
    assert "Nearly." not in tab.text and "Still to be marked" not in tab.text


@pytest.mark.parametrize(
    ("command", "student"),
    [
        ("mark tiny right why_centre 4", "right"),
        ("extend tiny late --days 5", "late"),
        ("extend tiny marked --excuse", "marked"),
        ("due tiny 2026-01-13 12:00", "late"),
    ],
)
def test_a_page_is_removed_when_its_standing_changes_and_no_other(changed, command, student):
    before = set(changed.root.glob("feedback/*/tiny/*.html"))

    regretlab(changed, command)

    assert before - set(changed.root.glob("feedback/*/tiny/*.html")) == {page_of(changed, student)}


def test_early_feedback_says_who_could_still_use_it(changed):
    write_one = "feedback tiny --student right"
    assert "could still use" not in regretlab(changed, write_one)

    today = datetime.now(UTC).date()
    regretlab(changed, f"due tiny {today - timedelta(days=2)} 12:00")
    regretlab(changed, "extend tiny blank --days 4")
    assert "could still use:\nblank has an extension until" in regretlab(changed, write_one)

    regretlab(changed, f"due tiny {today + timedelta(days=2)} 12:00")
    assert "could still use:\ntiny is not due until" in regretlab(changed, write_one)


def test_a_page_gives_times_in_the_courses_zone(tab, changed):
    write(changed, "regretlab.toml", '[term]\ntimezone = "America/New_York"')

    tab.show(fresh_page(changed, "late"))

    assert "submitted 12 Jan 2026, 04:00 EST" in tab.text
    assert "due date was 10 Jan 2026, 19:00 EST" in tab.text


def test_a_partner_gets_a_page_that_cannot_replace_the_senders_in_the_exchange(tab, changed):
    write(changed, "groups.csv", "student,group\nmarked,pair\nquiet,pair")
    regretlab(changed, "groups tiny groups.csv")

    pages = [fresh_page(changed, student) for student in ("marked", "quiet")]

    assert rows(tab.show(pages[1]), "tfoot") == ["Total 10.17 / 15"]
    assert "quiet, with marked" in tab.text
    assert len({page.with_name("submission_secret.txt").read_text() for page in pages}) == 2


def test_the_agents_curve_is_drawn_beside_the_references(tab, course):
    page = tab.show(page_of(course, "marked"))

    yours, reference = (
        page.locator(f"polyline.{name}").evaluate("line => line.getBBox().height")
        for name in ("yours", "reference")
    )

    assert yours > 100 and reference == 0
    loss = results(course, "marked")["exercises"][2]["curves"][0]["yours"][-1]
    assert f"loss is {round(loss, 2):g} and the reference's is 0" in page.inner_text("figcaption")


def test_an_unmarked_answer_awaits_marking_and_a_blank_one_does_not(tab, course):
    assert "Why centre? awaits marking / 5" in rows(tab.show(page_of(course, "right")), ".marks")
    assert "Still to be marked: 1 answer, worth 5 of the 15 points." in tab.text

    assert "Why centre? 0 / 5" in rows(tab.show(page_of(course, "blank")), ".marks")
    assert "No answer was found." in tab.text


def test_a_late_penalty_is_shown_until_an_extension_lifts_it(tab, changed):
    table = rows(tab.show(page_of(changed, "late")), ".marks")
    assert table[-2:] == ["Late penalty −8.67", "Total 0 / 15"]
    assert "due date was 11 Jan 2026, 00:00 UTC. Late by 2 started days" in tab.text
    with gradebook(changed) as book:
        book.find_submission("tiny", "late").extension = timedelta(days=2)
        book.db.commit()

    assert rows(tab.show(fresh_page(changed, "late")), ".marks")[-1] == "Total 8.67 / 15"
    assert "due date" not in tab.text


def test_an_ungraded_page_gives_the_cause_unless_it_is_the_graders_fault(tab, course):
    tab.show(page_of(course, "broken"))
    assert "has not been graded" in tab.text and "is a PDF" in tab.text
    assert "/ 15" not in tab.text

    assert "SUITE DETAIL" in results(course, "unlucky")["notes"][0]
    tab.show(page_of(course, "unlucky"))
    assert "a fault of its own" in tab.text


def assert_keeps_the_secrets(course, student):
    page = page_of(course, student).read_text()
    text = re.sub(r"\s|<[^>]*>", "", page)  # highlighting splits code into many elements
    record = results(course, student)
    secrets = [record["submission_hash"], record["suite_hash"], course.seed, MODEL_ANSWER]
    secrets += [path.read_text() for path in course.root.glob("feedback/*/*/*_secret.txt")]
    secrets += ["SUITE DETAIL", "test_secret_name", "test_average.py", *SOLUTIONS.values()]
    for path in [*course.suites.rglob("*.py"), *course.solutions.glob("*.py")]:
        secrets += re.findall(r"^ +((?:yield|return|for|assert) .{15,})", path.read_text(), re.M)
    secrets += [(course.solutions / "marking" / "tiny.md").read_text().strip().splitlines()[-1]]
    assert [s for s in secrets if s in page or re.sub(r"\s", "", s) in text] == []


def test_no_page_shows_a_suite_a_solution_a_scheme_or_a_hash(course):
    for student in set(course.students("tiny")) - {"undated"}:  # whose mark waits
        assert_keeps_the_secrets(course, student)


def nbgrader_api(course):
    config = load_config(course)
    return NbGraderAPI(course_directory(config), config=config)


def test_nbgraders_own_feedback_shows_none_either(changed):
    api = nbgrader_api(changed)
    assert api.autograde("tiny", "unlucky")["success"]
    page_of(changed, "marked").unlink()

    assert api.generate_feedback("tiny", "marked")["success"]
    assert api.generate_feedback("tiny", "unlucky")["success"]
    assert "has not been graded" in page_of(changed, "unlucky").read_text()

    assert "dropping the signs" in page_of(changed, "marked").read_text()
    for student in ("marked", "unlucky"):
        assert_keeps_the_secrets(changed, student)


def test_a_mistake_comes_before_larger_losses_for_blanks(tab, changed):
    notebook = released(changed)
    cell(notebook, "largest")["source"] = SMALLEST
    submit(changed, "begun", notebook)
    grade_assignment(changed, "tiny", jobs=1, students=["begun"])
    write_feedback(changed, "tiny", ["begun"])

    titles = tab.show(page_of(changed, "begun")).locator(".task h3").all_inner_texts()

    assert titles == ["largest", "Why centre?", "average", "centred"]


def test_markup_is_text_and_nothing_is_loaded(tab, course):
    own, report = page_of(course, MARKUP), course.root / "reports" / "tiny.html"
    for path, texts in ((own, ["", "thrown ", "answered "]), (report, [""])):
        page = tab.show(path)
        assert all(f"{text}{MARKUP}" in tab.text for text in texts)
        assert page.locator("img, script").count() == 0
        assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
    assert (len(tab.requests), tab.complaints) == (2, [])


def test_the_policy_would_stop_markup_that_slipped_through(tab, course, tmp_path):
    forged = tmp_path / "forged.html"
    planted = f"<main>{MARKUP}<script>window.ran=1</script><style>main {{display:none}}</style>"
    forged.write_text(page_of(course, "right").read_text().replace("<main>", planted))

    page = tab.show(forged)

    assert page.evaluate("window.ran") is None
    assert page.is_visible("main")


def test_the_pages_fit_a_phone(browser, course):
    with new_tab(browser, viewport={"width": 360, "height": 640}) as tab:
        for path in (page_of(course, MARKUP), course.root / "reports" / "tiny.html"):
            assert tab.show(path).evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", ["tiny", "tiny (1)"])
def test_nbgrader_delivers_the_page_whatever_the_notebook_is_called(tiny, tmp_path, name):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    for folder in (exchange, home):
        folder.mkdir()
    with tiny.config_file.open("a") as settings:
        for key, folder in (("root", exchange), ("cache", home), ("assignment_dir", home)):
            settings.write(f"c.Exchange.{key} = {str(folder)!r}\n")
    api, config = nbgrader_api(tiny), load_config(tiny)

    def as_student(step):
        step(course_directory(config, "tiny"), api.authenticator, config=config).start()

    assert api.release_assignment("tiny")["success"]
    as_student(ExchangeFetchAssignment)
    (home / "tiny" / "tiny.ipynb").unlink()
    (home / "tiny" / f"{name}.ipynb").write_text(json.dumps(own_work(tiny)))
    as_student(ExchangeSubmit)
    assert api.collect("tiny")["success"]
    grade_assignment(tiny, "tiny", jobs=1)

    (standing,) = write_feedback(tiny, "tiny").written
    page = page_of(tiny, standing.student)
    assert api.release_feedback("tiny")["success"]
    as_student(ExchangeFetchFeedback)

    (fetched,) = home.glob("tiny/feedback/*/*")
    assert (fetched.name, fetched.read_bytes()) == (f"{name}.html", page.read_bytes())


@pytest.mark.slow
def test_each_notebook_has_its_own_page_and_the_assignments_total(tab, tiny):
    first = nbformat.read(tiny.source("tiny") / "tiny.ipynb", 4)
    second = nbformat.v4.new_notebook(cells=first.cells[-3:-1], metadata=first.metadata)
    del first.cells[-3:-1]
    nbformat.write(first, tiny.source("tiny") / "tiny.ipynb")
    nbformat.write(second, tiny.source("tiny") / "essay.ipynb")
    build(tiny, "tiny", "landlock")
    folder = submit(tiny, "s1", solved(tiny))
    (folder / "essay.ipynb").write_text(json.dumps(solved(tiny, notebook="essay")))
    grade_assignment(tiny, "tiny", jobs=1)

    code, essay = fresh_page(tiny, "s1"), page_of(tiny, "s1", "essay")

    everything = "All notebooks of tiny, so far 10 / 15"
    assert rows(tab.show(code), "tfoot") == ["Total 10 / 10", everything]
    assert rows(tab.show(essay), "tfoot") == ["Total 0 / 5", everything]


def test_the_report_ranks_exercises_and_names_who_made_each_mistake(tab, course):
    page = tab.show(course.root / "reports" / "tiny.html")

    assert page.locator(".figures dd").all_inner_texts() == ["8", "6", "3", "3"]
    assert rows(page, "#exercises tbody") == [
        "centred Centres any numbers. (1 failed) 67% 4 1",
        "largest Loses nothing over fifty rounds. (1 failed) 72% 4 1",  # with a marker's 1 point
        "average Averages negative numbers. (2 failed) 72% 3 1",
    ]
    common, unnamed, rare = rows(page, "#mistakes tbody")
    assert common == "average: dropping the signs. late, Zoë <i>Example (marked) 2"
    assert rare == "largest: the smallest entry. Zoë <i>Example (marked) 1"
    assert unnamed.startswith("centred: ") and unnamed.endswith(f"unnamed {MARKUP} 1")
    assert rows(page, "#questions tbody") == ["Why centre? 4 1 3.5 / 5"]
    assert "late files 8.67 −8.67 so far 0" in rows(page, "#students tbody")
    bars = [" ".join(bar.split()) for bar in page.locator("rect title").all_text_contents()]
    assert bars == ["0 to 1: 2 students", "7 to 8: 1 student", "10 to 11: 3 students"]


def test_the_report_counts_an_override_and_links_to_the_work(tab, course):
    page = tab.show(course.root / "reports" / "tiny.html")

    assert "Zoë <i>Example (marked) files 5.67 +4.5 10.17" in rows(page, "#students tbody")
    for address in page.eval_on_selector_all("a", "all => all.map(each => each.pathname)"):
        assert Path(unquote(address)).exists()
    page.locator("#mistakes tr", has_text="smallest").get_by_role("link").click()
    assert "np.argmin" in page.inner_text("#largest")


def test_the_report_lists_what_needs_a_person(tab, changed):
    submit(changed, "new", own_work(changed, why_centre="Mine."))
    submit(changed, "right", released(changed), timestamp=LATE)
    shutil.rmtree(changed.submitted("blank", "tiny"))

    page = tab.show(write_report(changed, "tiny"))

    expected = {
        "not-graded": "The work is new, or has changed. new",
        "after-feedback (the mark stands)": "Version 2 came after .* right",
        "unreadable": "tiny.ipynb is a PDF.* broken",
        "error": ".*SUITE DETAIL.* unlucky",
        "time-unknown": ".* holds '<b>last night', .* undated",
        "unmarked": "why_centre: .* late, right, undated",
    }
    shown = {
        card.locator("h3").inner_text(): " ".join(card.locator("table").inner_text().split())
        for card in page.locator("#concerns .card").all()
    }
    assert list(shown) == [each.heading for each in standings(changed, "tiny").waiting]
    assert shown.keys() == expected.keys()
    assert [text for key, text in shown.items() if not re.fullmatch(expected[key], text)] == []
    assert "regretlab accept tiny --waiting time-unknown --as on-time" in tab.text
    assert "blank no submission" in rows(page, "#students tbody")


def test_a_changed_suite_is_one_row_of_the_report_and_holds_feedback_back(tab, changed):
    with (changed.suites / "tiny" / "test_average.py").open("a") as suite:
        suite.write("# edited\n")

    page = tab.show(write_report(changed, "tiny"))
    done = run(changed, "regretlab", "feedback", "tiny", "--student", "right", check=False)

    assert page.locator(".waiting:has-text('out-of-date') tr").count() == 1
    assert done.returncode and "regretlab grade tiny" in done.stdout


def test_before_grading_there_is_an_empty_report_and_no_feedback(tab, tiny, monkeypatch, capsys):
    monkeypatch.chdir(tiny.root)

    pages.report("tiny")

    assert "reports/tiny.html" in capsys.readouterr().out
    tab.show(tiny.root / "reports" / "tiny.html")
    assert "No submission has a mark yet." in tab.text
    with pytest.raises(RegretlabError, match="Nobody has handed in work in tiny"):
        pages.feedback("tiny", None)
    assert not (tiny.root / "feedback").exists()
