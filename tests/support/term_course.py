"""A real course for the term's state machine: its files, commands, clock and graded notebooks."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta

import msgspec

from regretlab.classroom.collecting import configured_exchange
from regretlab.commands import term
from regretlab.grading.batch import grade_assignment
from regretlab.intake.folder import Submission
from regretlab.record.opening import refresh
from regretlab.result.record import Result
from regretlab.result.store import Graded
from regretlab.server.collector import Collector
from regretlab.server.inbound import inbound_names
from support.courses import copy_course, released, solved
from support.grading import worker_for
from support.lms import write_zip
from support.term import copy_tiny
from support.term_model import ASSIGNMENTS, CODE, STUDENTS, TESTS_GIVE, WRITTEN, ZONE, Work

CODES = {
    "right": "def average(values):\n    return float(np.mean(values))  # right",
    "half": "def average(values):\n    return np.abs(values).mean()  # half",
    "wrong": "def average(values):\n    return -123.0  # wrong",
}
_LEFT_OUT = ("centred", "largest", "experiment")
_TOKEN = "PLACEHOLDER"
_LOST_IN_A_RESET = ("submitted", "autograded", "feedback", "record", "worked", ".regretlab")
_CELL = """from submitted_assignment s join assignment a on a.id = s.assignment_id
    join submitted_notebook n on n.assignment_id = s.id join {table} row on row.notebook_id = n.id
    join base_cell c on c.id = row.cell_id"""


def stamp(time):
    return f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"


class Clock:
    """No two readings are equal, as with a real one."""

    def __init__(self):
        self.time = None

    def __call__(self):
        self.time += timedelta(microseconds=1)
        return self.time


class School:
    """Made once, and reset for each term. The caller changes to its folder and sets its clock."""

    def __init__(self, tiny, folder):
        self.folder, self.clock = folder, Clock()
        self.course = course = copy_course(tiny.root, folder / "course")
        self._keep_one_exercise()
        for name in ASSIGNMENTS:
            copy_tiny(course, name)
        for place in (course.source("tiny"), course.release("tiny"), course.suites / "tiny"):
            shutil.rmtree(place)
        (course.root / "gradebook.db").unlink()
        shutil.rmtree(course.backups, ignore_errors=True)
        with course.config_file.open("a") as config:
            config.write(f"c.Exchange.root = {str(folder / 'exchange')!r}\n")
            # A folder's owner and time of arrival are the machine's, and not this term's.
            config.write("c.ExchangeCollect.check_owner = c.SafeCollect.check_time = False\n")
        self.exchange = configured_exchange(course)
        self.inbound = self.exchange.folder / "inbound"
        strict = (course.suites / "hw1" / "test_average.py").read_text()
        self._suites = {"strict": strict, "lenient": strict.replace("-rng.random", "rng.random")}
        blank = next(c for c in released(course, "hw1")["cells"] if c["id"] == WRITTEN)["source"]
        self._notebooks = {
            (code, bool(words)): solved(course, "hw1", average=source, why_centre=words or blank)
            for code, source in CODES.items()
            for words in (f"They cancel, {_TOKEN}.", "")
        }
        self._results = dict(self._grade_the_pool())
        self._files, self._works = {}, {}

    def _keep_one_exercise(self):
        for folder in (self.course.source("tiny"), self.course.release("tiny")):
            notebook = json.loads((folder / "tiny.ipynb").read_text())
            notebook["cells"] = [c for c in notebook["cells"] if not c["id"].endswith(_LEFT_OUT)]
            (folder / "tiny.ipynb").write_text(json.dumps(notebook))
        for name in _LEFT_OUT:
            (self.course.suites / "tiny" / f"test_{name}.py").unlink(missing_ok=True)

    def _grade_the_pool(self):
        """In the real sandbox. Later results are these, with another token and other names."""
        for suite in self._suites:
            self.set_suite("hw1", suite)
            with worker_for(self.course, assignment="hw1") as worker:
                for key, notebook in self._notebooks.items():
                    files = {"hw1.ipynb": json.dumps(notebook).encode()}
                    graded = worker.grade(Submission("student", files))
                    scores = [each.score for each in graded.result.exercises]
                    assert scores == [TESTS_GIVE[suite][key[0]]]
                    yield (suite, *key), graded

    def enrol(self):
        """Load the roster, and keep the course as it then is for `reset`."""
        self.inbound.mkdir(parents=True)
        roster = self._sheet(
            "student_id,email", [(each, f"{each}@example.edu") for each in STUDENTS]
        )
        term.roster(roster)
        refresh(self.course, *ASSIGNMENTS)
        shutil.copytree(self.course.root, self.folder / "start")

    def reset(self):
        root, start = self.course.root, self.folder / "start"
        for name in _LOST_IN_A_RESET:
            shutil.rmtree(root / name, ignore_errors=True)
            if (start / name).exists():
                shutil.copytree(start / name, root / name)
        shutil.copy(start / "gradebook.db", root)
        shutil.rmtree(self.inbound)
        self.inbound.mkdir()
        self._files, self._works = {}, {}

    # The instructor's files

    def set_rules(self, percent_per_day, free_days):
        late = f"[late]\npercent_per_day = {percent_per_day}\nfree_days = {free_days}\n"
        text = f'[term]\ntimezone = "{ZONE}"\n{late if percent_per_day else ""}'
        (self.course.root / "regretlab.toml").write_text(text)

    def set_suite(self, name, suite):
        (self.course.suites / name / "test_average.py").write_text(self._suites[suite])

    @staticmethod
    def rubric(points):
        return "- {} pt: The sum is n times the mean.\n- {} pt: So it cancels.".format(*points)

    def set_rubric(self, name, points):
        path = self.course.solutions / "marking" / f"{name}.md"
        path.write_text(f"## {WRITTEN}\n\n{self.rubric(points)}\n")

    def groups_sheet(self, groups):
        return self._sheet("student,group", groups.items())

    def times_sheet(self, times):
        rows = [(student, f"{time.isoformat()}Z") for student, time in times.items()]
        return self._sheet("student,submitted_at", rows, "times.csv")

    def _sheet(self, header, rows, name="sheet.csv"):
        text = io.StringIO()
        csv.writer(text).writerows([header.split(","), *rows])
        (self.folder / name).write_text(text.getvalue())
        return self.folder / name

    # Students' work

    def file(self, work: Work):
        if work not in self._files:
            notebook = self._notebooks[work.code, bool(work.words)]
            notebook = notebook | {"metadata": notebook["metadata"] | {"saved": work.number}}
            self._files[work] = json.dumps(notebook).replace(_TOKEN, work.words).encode()
            self._works[self._files[work]] = work
        return self._files[work]

    def in_folder(self, name, owner):
        """The work that is there, and the text of its timestamp."""
        folder = self.course.submitted(owner, name)
        if not folder.exists():
            return None, ""
        time = folder / "timestamp.txt"
        work = self._works[(folder / f"{name}.ipynb").read_bytes()]
        return work, time.read_text() if time.exists() else ""

    def put_in_folder(self, name, owner, work, time):
        folder = self.course.submitted(owner, name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.ipynb").write_bytes(self.file(work))
        (folder / "timestamp.txt").unlink(missing_ok=True)
        if time:
            (folder / "timestamp.txt").write_text(stamp(time))

    def submit(self, name, version):
        """What `nbgrader submit` leaves in the exchange."""
        folder = self.inbound / f"{version.owner}+{name}+{stamp(version.stamp)}+random"
        folder.mkdir()
        (folder / f"{name}.ipynb").write_bytes(self.file(version.work))
        (folder / "timestamp.txt").write_text(stamp(version.stamp))
        (folder / "submission_secret.txt").write_text(f"secret of {folder.name}")
        folder.chmod(0o777)

    def collect(self, name, update):
        names = [each for each in inbound_names(self.exchange) if f"+{name}+" in each]
        Collector(self.course, self.exchange, name, lambda level, line: None).collect(names, update)

    def canvas_download(self, name, uploads):
        files = {}
        for each in uploads:
            user = f"{each.owner}_{'LATE_' * each.late}{101 + STUDENTS.index(each.owner)}"
            files[f"{user}_{each.serial}_{name}.ipynb"] = self.file(each.work)
        rows = [(each.title(), 101 + n, "", each, "A") for n, each in enumerate(STUDENTS)]
        sheet = self._sheet("Student,ID,SIS User ID,SIS Login ID,Section", rows)
        return write_zip(self.folder / "submissions.zip", files), sheet

    def moodle_download(self, name, uploads):
        """Its times are in UTC."""
        files, rows, times = {}, [], {each.owner: each.stamp for each in uploads}
        for each in uploads:
            folder = f"{each.owner.title()}_{11 + STUDENTS.index(each.owner)}_assignsubmission_file"
            files[f"{folder}/{name}.ipynb"] = self.file(each.work)
        for n, each in enumerate(STUDENTS):
            sent = f"{times[each]:%A, %d %B %Y, %I:%M %p}" if each in times else "-"
            who = f"Participant {11 + n}", each.title(), f"{each}@example.edu"
            status = "Submitted" if each in times else "No submission"
            rows.append((*who, status, "", "9.00", "Yes", sent, "-"))
        header = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
            "Last modified (submission),Last modified (grade)"
        )
        return write_zip(self.folder / "moodle.zip", files), self._sheet(header, rows)

    def grade(self, name):
        """Returns the (owner, work) that reached the grader."""
        text, sent = (self.course.suites / name / "test_average.py").read_text(), []
        suite = next(suite for suite, source in self._suites.items() if source == text)

        def replay(submission):
            work = self._works[submission.files[f"{name}.ipynb"]]
            sent.append((submission.student, work))
            graded = self._results[suite, work.code, bool(work.words)]

            def renamed(text):
                return text.replace("hw1", name).replace(_TOKEN, work.words)

            result = msgspec.convert(json.loads(renamed(graded.result.to_json())), Result)
            result.student, result.timestamp = submission.student, submission.timestamp
            result.submission_hash = submission.hash
            files = {renamed(n): renamed(f.decode()).encode() for n, f in graded.files.items()}
            return Graded(result, files)

        @contextmanager
        def graders(setup, submissions):
            yield map(replay, submissions)

        grade_assignment(self.course, name, graders=graders)
        return sent

    # nbgrader's tables

    def sql(self, statement, *values, file=None):
        with closing(sqlite3.connect(file or self.course.root / "gradebook.db")) as book, book:
            return book.execute(statement, values).fetchall()

    def row(self, table, column, name, owner, task):
        """The id of a grade or comment, and what is in one of its columns."""
        cell = f"check_{task}" if (table, task) == ("grade", CODE) else task
        query = f"select row.id, row.{column} {_CELL.format(table=table)} "
        query += "where a.name = ? and s.student_id = ? and c.name = ?"
        return next(iter(self.sql(query, name, owner, cell)), (None, None))

    def nbgrader_scores(self):
        """(Score after the penalty, whether it needs a marker), by (assignment, owner)."""
        score = "sum(coalesce(manual_score, auto_score, 0) + coalesce(extra_credit, 0))"
        rows = self.sql(
            f"select a.name, s.student_id, {score} - coalesce(late_submission_penalty, 0), "
            f"max(needs_manual_grade) {_CELL.format(table='grade')} group by n.id"
        )
        return {(name, owner): (round(score, 2), bool(flag)) for name, owner, score, flag in rows}
