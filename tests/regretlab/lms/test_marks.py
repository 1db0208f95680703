import io

import openpyxl
import pytest

from regretlab.errors import RegretlabError
from regretlab.lms.lists.marks import read_marks
from regretlab.record.opening import read
from support.term import regretlab, write

ROSTER = """student_id,last_name,first_name,email,canvas_user_id,SIS User ID
ana,Núñez,Ana,ana@example.edu,101,0070001
bo,Chen,Bo,bo@example.edu,102,0070002
ito,Ito,Max,ito@example.edu,105,0070005
wli,Li,Wei,wli@example.edu,103,0070003
wli2,Li,Wei,wli2@example.edu,104,0070004
"""
GRADESCOPE = """First Name,Last Name,SID,Email,Sections,Total Score,Max Points,Status,\
Submission ID,Lateness (H:M:S),1: Regret (10.0 pts)
Ana,Núñez,0070001,ana@example.edu,,17.5,20.0,Graded,9001,00:00:00,9.0
Bo,Chen,0070002,bo@example.edu,,0.0,20.0,Graded,9002,00:00:00,0.0
Wei,Li,0070003,wli@example.edu,,6.0,20.0,Ungraded,9003,00:00:00,6.0
Wei,Li,0070004,wli2@example.edu,,,20.0,Missing
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Tiny (71),Final (72),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,15.00,20.00,(read only)
"Núñez, Ana",101,0070001,ana,A,3.00,17.50,85.00
"Chen, Bo",102,0070002,bo,A,4.00,0.00,11.00
"Li, Wei",103,0070003,wli,B,7.00,,70.00
"Student, Test",999,,0a1b2c,A,1.00,20.00,5.00
"""
# Each gives Ana 17.5 and Bo 0, and nobody else a mark.
SHEETS = {
    "plain": "student,mark\nana,17.5\nbo,0\nwli,\n",
    "title and totals": "Final exam\n\nLogin;Score;Room\nANA;17,5;A\nbo;0;B\n\nMean;8,75\nMax;18\n",
    "named column": "email\tMidterm\tFinal\nana@example.edu\t1\t17.5\nbo@example.edu\t2\t0\n",
    "parts and a total": "id,Q1,Q2,Total (out of 20)\nana,9,8.5,17.5\nbo,0,0,0\nwli,,,absent\n",
    "other words": "Nummer;Vorname;Final\n#0070001;Mark;17,5\n#0070002;Bo;0\n#0070003;Wei;-\n",
    "zeros lost": "SID,points\n70001.0,17.500\n70002,0\n",
    "names alone": 'Name,Mark\n"nunez, ana",17.5\nBo Chen,0\n',
    "fractions": "student,mark\nana,17.5/20\nbo,0 / 20\nana,87.5%\nteacher,\n",
    "percentages": "student,Score (%)\nana,87.5\nbo,0\n",
    "points and percentages": "student,Total,Percent\nana,17.5,88\nbo,0,0\n",
    "longer title": "student,Final exam [20 pts]\nana,17.5\nstudent,Final exam [20 pts]\nbo,0\n",
    "two lines of titles": "ID,Name,Final,,\n,,Q1,Q2,Total\nana,,9,8.5,17.5\nbo,,0,0,0\n",
    "Gradescope": GRADESCOPE,
    "Gradescope, whole course": "Name,SID,Email,Quiz,Quiz - Max Points,Final,Final - Max Points\n"
    "Ana Núñez,,ana@example.edu,1.0,5.0,17.5,20.0\nBo Chen,,bo@example.edu,2.0,5.0,0.0,20.0\n",
    "Canvas": CANVAS,
    "Moodle's grades": "First name,Last name,ID number,Email address,Quiz: Final (Real),"
    "Course total (Real)\nAna,Núñez,,ana@example.edu,17.50,3\nBo,Chen,,bo@example.edu,0.00,4\n"
    "Wei,Li,,wli@example.edu,-,-\n",
    "Moodle's attempts": "Last name,First name,Email address,State,Grade/20.00,Q. 1 /4.00\n"
    "Núñez,Ana,ana@example.edu,Finished,17.50,4\nChen,Bo,bo@example.edu,Finished,0.00,0\n"
    "Li,Wei,wli@example.edu,In progress,-,-\nOverall average,,,,8.75,2\n",
}
REFUSED = {
    "student,mark\nana,1\nanna,2\n": "line 3: There is no student 'anna'. Did you mean 'ana'",
    "student,mark\nana,21\nbo,-1\n": r"line 2: 21 is not between 0 and 20.\n.*line 3: -1 is not",
    "student,mark\nana,B+\n": "line 2: 'B.' is not a mark",
    "student,mark\nana,#REF!\n": "line 2: '#REF!' is not a mark",
    "student,mark\nana,4/5\n": "line 2: '4/5' is not a mark out of 20",
    "student,mark\nana,3,5\n": "line 2: there are more cells",
    "student,mark\nana,1\nana@example.edu,2\n": "line 3: ana has another mark on line 2",
    "student,mark\nana,1\n,2\n": "line 3: it names no student",
    "name,mark\nWei Li,2\n": "line 2: it could be wli or wli2",
    "student,name,mark\nana,Bo Chen,2\n": "line 2: it could be ana or bo",
    "student,name,mark\nana,,1\nbo2,Bo Chen,2\n": "line 3: There is no student 'bo2'",
    "student,mark,score\nana,1,2\n": "--column, out of: 'mark', 'score'",
    "student,tiny\nana,1\n": "--column, out of: 'tiny'",
    "student,room,mark\nana,1,\n": "has no marks in 'mark'",
    "student,mark /25\nana,1\n": "is out of 25, and not 20",
    "student,Midterm exam,Final exam,Total\nana,1,2,3\n": "'Final exam', 'Total'",
    "student,Earned,Total\nana,1,20\n": "out of: 'Earned', 'Total'",
    "student,Score,Adjusted score\nana,1,2\n": "out of: 'Score', 'Adjusted score'",
    "student,Exam,Final grade\nana,1,2\n": "out of: 'Exam', 'Final grade'",
    "student,Seat\nana,1\n": "--column, out of: 'Seat'",
    "student,Final room,Punkte\nana,1,2\n": "out of: 'Final room', 'Punkte'",
    "student,Total (25)\nana,1\n": "is out of 25, and not 20",
    "student,mark\nMax points,25\nana,1\n": "is out of 25, and not 20",
    "student,tiny,Exam,Total\nana,1,2,3\n": "out of: 'tiny', 'Exam', 'Total'",
    "ana,1\nbo,2\n": "no column called 'student'",
    GRADESCOPE.replace("20.0", "40.0"): "is out of 40, and not 20",
    CANVAS.replace("Final (72)", "Exam 2 (72)"): r"out of: 'Tiny \(71\)', 'Exam 2 \(72\)'\.",
}


@pytest.fixture(scope="module")
def marks_in(course):
    write(course, "class.csv", ROSTER)
    regretlab(course, "roster class.csv")
    record = read(course)

    def marks_in(content, out_of=20, column=None, file="marks.csv"):
        (path := course.root / file).write_bytes(content)
        return read_marks(record, "final", path, out_of, column)

    return marks_in


@pytest.mark.parametrize("text", SHEETS.values(), ids=SHEETS)
def test_a_sheet_is_read_as_it_was_saved(marks_in, text):
    for encoding in ("utf-8-sig", "utf-16"):
        assert marks_in(text.encode(encoding)).given == {"ana": 17.5, "bo": 0}


def test_a_student_called_max_is_no_summary(marks_in):
    marks = marks_in(b"First name,Last name,Mark,Note\nMax,Ito,3,maximum\nMax,,20,\nBo,Chen,1,\n")
    assert (marks.given, marks.passed_over) == ({"ito": 3, "bo": 1}, ["Max"])


def test_a_workbook_is_read(marks_in):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Final"], [], ["SID", "Mark"], [70001, 50 / 3], [70002, None], [70003, "EX"]):
        book.active.append(row)
    book.save(file)
    marks = marks_in(file.getvalue(), file="marks.xlsx")
    assert (marks.given, marks.blank) == ({"ana": 16.666667, "wli": None}, {"bo"})


def test_a_workbook_that_hides_percentages_or_more_marks_is_refused(marks_in):
    def read_book():
        book.save(file := io.BytesIO())
        return marks_in(file.getvalue(), file="marks.xlsx")

    book = openpyxl.Workbook()
    for row in (["student", "mark"], ["ana", 0.85], ["bo", 12]):
        book.active.append(row)
    book.create_sheet("Notes").append(["Marked on Monday"])
    assert read_book().given == {"ana": 0.85, "bo": 12}
    for shown in ("0%", "0.0%", "# ?/?", "# ??/20"):
        book.active["B2"].number_format = shown
        with pytest.raises(RegretlabError, match="a workbook holds as 0.85"):
            read_book()
    book.copy_worksheet(book.active).title = "Section B"
    with pytest.raises(RegretlabError, match="could be meant: 'Sheet', 'Section B'"):
        read_book()


@pytest.mark.parametrize("text, message", REFUSED.items())
def test_a_doubtful_sheet_is_refused_with_its_cause(marks_in, text, message):
    with pytest.raises(RegretlabError, match=message):
        marks_in(text.encode())


def test_a_sheet_may_give_the_maximum_and_the_instructor_the_column(marks_in):
    marks = marks_in(CANVAS.encode(), out_of=None, column="tiny")
    assert (marks.out_of, marks.given) == (15, {"ana": 3, "bo": 4, "wli": 7})
    with pytest.raises(RegretlabError, match="Give --out-of"):
        marks_in(SHEETS["plain"].encode(), out_of=None)
