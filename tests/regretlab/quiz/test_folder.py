import shutil
import zipfile
from random import Random

import pypdfium2
import pytest

from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.grading.kinds import kind_of
from regretlab.pages.templating import render
from regretlab.questions.posed import keep_questions
from regretlab.questions.quizzed import Edit, Quizzed
from regretlab.quiz.papers import Paper, Quiz
from regretlab.record.gradebook import Student
from support.browser import chromium, new_tab
from support.courses import copy_course, solved, submit
from support.git import git
from support.questions import CELLS
from support.quizzes import ask_about_code, key_of, papers_of, quiz_of, save_key
from support.term import exported, regretlab, scores, waits, write

pytestmark = pytest.mark.xdist_group("quiz")
ROSTER = "student,last_name,first_name\nana,Núñez,Ana\nbo,Chen,Bo\ncy,=1+1,Cy\ndee,Åberg,Dee\n"


def hand_in(course, student, name=None):
    own = f"{name or student}_sum"
    code = f"def average(values):\n    {own} = values.sum() + 1 - 1\n    return {own} / len(values)"
    submit(course, student, solved(course, average=code))


@pytest.fixture(scope="module")
def written(course):
    """Dee has handed in nothing."""
    ask_about_code(course)
    write(course, "class.csv", ROSTER)
    regretlab(course, "roster class.csv")
    for student in ("ana", "bo", "cy"):
        hand_in(course, student)
    regretlab(course, "quiz quiz1 --on tiny")
    return course


@pytest.fixture
def quizzed(written, tmp_path):
    return copy_course(written.root, tmp_path / "course")


def files_of(course):
    return tree(course.root / "quizzes" / "quiz1")


def test_each_paper_has_its_own_students_code_and_no_bank_or_spare_has_any(written):
    for paper in quiz_of(written).papers:
        names = {name for name in ("ana", "bo", "cy") if f"{name}_sum" in repr(paper)}
        assert names == {paper.student} - {"dee", ""}
    with zipfile.ZipFile(written.root / "quizzes/quiz1/canvas.zip") as archive:
        banks = b"".join([files_of(written)["moodle.xml"], *map(archive.read, archive.namelist())])
    assert b"midrange" in banks and b"_sum" not in banks and b"def average" not in banks
    assert all(len(set(map(repr, bank))) >= 20 for bank in quiz_of(written).banks)


def test_the_key_is_in_the_order_of_the_papers(written):
    page, rows = files_of(written)["papers.html"].decode(), key_of(written)
    assert [row["student"] for row in rows] == ["cy", "dee", "bo", "ana", "", "", ""]
    places = [page.index(row["paper"]) for row in rows]
    assert places == sorted(places)
    assert rows[3]["box 1"] == papers_of(written)["ana"].questions[0].key


def test_git_ignores_a_quiz(quizzed):
    git(quizzed.root, "init")
    assert "quizzes/quiz1" not in git(quizzed.root, "status", "--porcelain", "-uall")


def test_the_same_course_gives_the_same_files_and_a_late_joiner_changes_no_other_paper(quizzed):
    before, papers = files_of(quizzed), papers_of(quizzed)
    shutil.rmtree(quizzed.root / "quizzes")
    regretlab(quizzed, "quiz quiz1 --on tiny")
    assert files_of(quizzed) == before
    regretlab(quizzed, "roster --add abe")
    regretlab(quizzed, "quiz quiz1 --on tiny --redo")
    assert {s: p for s, p in papers_of(quizzed).items() if s != "abe"} == papers


def test_a_resubmission_changes_no_printed_paper_and_marks_in_the_key_are_never_lost(quizzed):
    papers, rows = papers_of(quizzed), key_of(quizzed)
    rows[3]["mark"] = "2"
    rows[4] |= {"student": "dee", "mark": "1"}
    save_key(quizzed, rows)
    hand_in(quizzed, "ana", "later")
    regretlab(quizzed, "quiz quiz1 --on tiny")
    assert (papers_of(quizzed), key_of(quizzed)) == (papers, rows)

    regretlab(quizzed, "roster --add eve")
    assert "New: eve, on page 4." in regretlab(quizzed, "quiz quiz1 --on tiny")
    assert papers_of(quizzed)["ana"] == papers["ana"]
    assert [row for row in key_of(quizzed) if row["student"] != "eve"] == rows
    regretlab(quizzed, "quiz quiz1 --on tiny --redo")
    assert "later_sum" in repr(papers_of(quizzed)["ana"])
    assert [row["mark"] for row in key_of(quizzed)] == [*[""] * 5, "1", "", ""]
    regretlab(quizzed, "record quiz1 quizzes/quiz1/key-earlier-2.csv")
    assert scores(quizzed, "quiz1")["ana"] == 2
    with pytest.raises(RegretlabError, match="has marks, for the papers as they are"):
        regretlab(quizzed, "quiz quiz1 --on tiny --redo")


def test_a_mended_key_reaches_the_papers_that_read_the_same(tiny):
    def release(**cells):
        kinds = {"cost": "number", "why_log": "choice"}
        posed = [kind_of(k).posed(n, (CELLS | cells)[n], Random(0)) for n, k in kinds.items()]
        keep_questions(tiny, "tiny", "tiny", posed)
        said = regretlab(tiny, "quiz quiz1 --on tiny --ask cost --ask why_log")
        return said, [paper.questions for paper in quiz_of(tiny).papers]

    _, before = release()
    write(tiny, "marks.csv", "student,mark\nana,1\nbo,2\ncy,EX\n")
    regretlab(tiny, "roster marks.csv")
    regretlab(tiny, "record quiz1 marks.csv --out-of 2")
    swapped = CELLS["why_log"].replace("[x]", "[ ]").replace("[ ] The gap", "[x] The gap")
    said, after = release(cost=CELLS["cost"].replace("0.2875", "0.575"), why_log=swapped)
    assert "The key to box 1 has changed on 3 papers" in said
    assert waits(tiny, "quiz1") == {"key-changed": ["ana", "bo"]}
    regretlab(tiny, "accept quiz1 ana --waiting key-changed")
    assert scores(tiny, "quiz1") == {"ana": 1, "bo": None, "cy": None}
    rows = [(row["score"], row["waiting"]) for row in exported(tiny, "quiz1 --by-question")]
    assert rows == [("1", ""), ("", "key-changed"), ("", "")]
    regretlab(tiny, "record quiz1 marks.csv")
    for (cost, why), (new_cost, new_why) in zip(before, after[:3], strict=True):
        assert (new_cost.text, new_cost.right) == (cost.text, 2 * cost.right)
        assert new_why.options == why.options and why.options[int(new_why.right)] == "The gap"
    assert key_of(tiny)[3]["box 1"] == after[0][0].key
    said, last = release(cost=CELLS["cost"].replace("Find", "Halve"), why_log=swapped)
    assert "Box 1 has an earlier wording on 6 papers" in said and last == after
    assert not waits(tiny, "quiz1")


def test_other_questions_need_redo(quizzed):
    ask_about_code(quizzed, "QUIZ = {}")
    with pytest.raises(RegretlabError, match="give --redo"):
        regretlab(quizzed, "quiz quiz1 --on tiny --ask largest")
    with pytest.raises(RegretlabError, match="no short question"):
        regretlab(quizzed, "quiz quiz2 --on tiny")
    assert sorted(path.name for path in (quizzed.root / "quizzes").iterdir()) == ["quiz1"]


def test_partners_share_code_unless_they_handed_in_different_work(quizzed):
    write(quizzed, "groups.csv", "student,group\nana,red\ndee,red\nbo,blue\ncy,blue\n")
    regretlab(quizzed, "groups tiny groups.csv")
    regretlab(quizzed, "quiz quiz1 --on tiny --redo")
    papers = papers_of(quizzed)
    assert "ana_sum" in repr(papers["dee"]) and papers["dee"].questions != papers["ana"].questions
    assert "_sum" not in repr([papers["bo"], papers["cy"]])


def test_the_key_with_marks_in_it_is_recorded_as_it_is(quizzed):
    rows = key_of(quizzed)
    assert "regretlab record quiz1 quizzes/quiz1/key.csv" in regretlab(quizzed, "overview")
    rows[0]["mark"], rows[3]["mark"] = "0", "1.5"
    rows[4] |= {"student": "dee", "mark": "2"}  # she sat a spare
    save_key(quizzed, rows)
    with pytest.raises(RegretlabError, match="is the key of quiz1"):
        regretlab(quizzed, "record quiz2 quizzes/quiz1/key.csv --out-of 2")
    with pytest.raises(RegretlabError, match="is out of 2, and not 20"):
        regretlab(quizzed, "record quiz1 quizzes/quiz1/key.csv --out-of 20")
    regretlab(quizzed, "record quiz1 quizzes/quiz1/key.csv --out-of 2")
    assert [row["quiz1"] for row in exported(quizzed, "--totals")] == ["1.5", "", "0", "2"]


def test_a_folder_of_the_instructors_own_is_left_alone(quizzed):
    (quizzed.root / "quizzes" / "old").mkdir()
    write(quizzed, "quizzes/old/key.csv", "mine")
    with pytest.raises(RegretlabError, match="files of your own"):
        regretlab(quizzed, "quiz old --on tiny")


def test_the_fullest_sheet_prints_on_one_page_and_code_stays_text(tmp_path):
    line = "x = '</pre><script>document.title = 1</script><b>$y$ `z`</b>' + " + "w" * 15
    code = Quizzed(
        text="Which?",
        code="\n".join([line] * 16),
        given="a = 1\n" * 6,
        edits=[Edit(1, 9, 10, "<i>")] * 4,
    )
    wide = "$$" + "+".join(["x_1"] * 40) + "$$ THE END"
    prose = Quizzed(text="Some more words. " * 60 + wide, options=["An option. " * 12] * 4)
    sheets = [
        (
            Student("ana", "<img src=x>" + "Long " * 20),
            Paper("ana", [*[prose] * 4, code, code], "#1"),
        ),
        (Student(""), Paper("", [Quizzed(text="Brief.")] * 6, "#2")),
    ]
    path = tmp_path / "papers.html"
    path.write_text(render("quiz/papers.html", quiz=Quiz("quiz1", [], []), sheets=sheets))
    with chromium() as browser, new_tab(browser) as tab:
        page = tab.show(path)
        assert line in tab.text and page.title() == "quiz1"
        assert not tab.complaints and tab.requests == [path.as_uri()]
        boxes = page.locator(".sheet").evaluate_all(
            "all => all.map(s => s.querySelector('.boxes').offsetTop - s.offsetTop)"
        )
        assert abs(boxes[0] - boxes[1]) <= 1
        for size in ("A4", "Letter"):
            first, _ = pypdfium2.PdfDocument(page.pdf(format=size))
            text = first.get_textpage().get_text_range()
            assert text.count("THE END") == 4 and text.count("Which?") == 2
