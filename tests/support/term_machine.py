"""A state machine that plays a term on a real course, and on the model in term_model.py.

A step is one action: a command, a change to a file, or a student's hand-in. The checks run after
each. A rule may take a few steps, such as an import and `grade`.

The engine is asked only what a person would see before acting: which version is on the screen, and
what waits. Arrival times in the exchange are the machine's, so `time-disputed` is not played.
"""

import csv
import io
import re
import shutil
from collections import Counter
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from regretlab.commands import backups, disputes, lms, pages, term, versions
from regretlab.desk import marking as desk
from regretlab.errors import RegretlabError
from regretlab.lms import plain
from regretlab.record import store
from regretlab.record.backups import copies
from regretlab.record.opening import read, refresh
from regretlab.record.totals import Totals
from regretlab.record.waits import REMEDIES, Reason, Status
from support import term_model as model
from support.term_course import CODES, stamp
from support.term_model import (
    ABSENT,
    ASSIGNMENTS,
    CODE,
    EXCUSED,
    FINAL,
    SECOND_ID,
    SO_FAR,
    STUDENTS,
    WAITS,
    WRITTEN,
    Mark,
    Version,
    Work,
)

START = model.utc(datetime(2026, 10, 29, 12))  # the clocks go back on 1 November
DUE_DATES = [datetime(2026, 10, 29, 23, 59) + timedelta(days=days) for days in (0, 2, 3, 5)]
GROUPS = [
    {},
    {"ana": "red", "bo": "red"},
    {"ana": "red", "bo": "red", "cy": "blue", "dee": "blue"},
    {"ana": "red", "cy": "red"},
    {"bo": "red", "cy": "red", "dee": "red"},
]
LATE_RULES = [(10, 1), (25, 2), (10, 0), (0, 0)]
_TOKEN = re.compile(r"words[0-9]+x")
_FIGURE = re.compile(r'"label">(Mark|Mark so far)</p>\s*<p class="total">([0-9.]+) ')

assignments = st.sampled_from(ASSIGNMENTS)
students = st.sampled_from(STUDENTS)
owners = st.sampled_from([*STUDENTS, SECOND_ID])
tasks = st.sampled_from([WRITTEN, CODE])
points = st.sampled_from([3, 1, 2, 4, 0, None])
picks = st.sampled_from(range(12))
usually = st.sampled_from([True, True, True, False])
drafts = st.tuples(
    st.sampled_from(list(CODES)),
    st.sampled_from(["new words", "new words", "same words", "no words", "again", "partner's"]),
)


def pick(options, number):
    return options[number % len(options)]


def outcome(standing):
    """In the model's words."""
    reasons = {wait.reason for wait in standing.held_by}
    if standing.excused:
        return EXCUSED
    if standing.score() is not None:
        assert not reasons
        return FINAL, round(standing.score(), 2)
    if reasons == {Reason.UNMARKED}:
        return SO_FAR, round(standing.score(partial=True), 2)
    assert reasons or standing.status is Status.ABSENT
    return WAITS if reasons else ABSENT


def rows_of(text):
    return csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))


def number(cell):
    return round(float(cell), 2) if cell else None


class TermMachine(RuleBasedStateMachine):
    def __init__(self, school, tally: Counter):
        super().__init__()
        self.school, self.course, self.tally = school, school.course, tally
        self.model, self.desk = model.Term(START), desk.Desk(school.course)
        self.numbers, self.story = count(1), []
        self.written = {
            (name, owner): [] for name in ASSIGNMENTS for owner in [*STUDENTS, SECOND_ID]
        }
        self.exchange = {name: [] for name in ASSIGNMENTS}
        self.downloads = {name: [] for name in ASSIGNMENTS}
        self.unkept = set()  # assignments with a change in submitted/ that no command has seen
        self.uncopied = set()  # those with any change since nbgrader's rows and the pages were made
        self.log, self.decided_by_row, self.last_save = [], {}, None
        self.found, self.outcomes = {}, {}  # as of the last step
        school.reset()

    @contextmanager
    def step(self, what, *details, refreshes=(), by_hand=()):
        self.model.now += timedelta(minutes=1)
        self.school.clock.time = self.model.now
        self.story.append(f"{self.model.now:%d %H:%M} {what} {' '.join(map(str, details))}")
        try:
            with redirect_stdout(io.StringIO()):
                yield
            for name in refreshes:
                self.model.keep(name)
                self.unkept.discard(name)
            self.uncopied = self.uncopied - set(refreshes) | set(by_hand)
            self.check(named=[*refreshes, *details[:1]])
        except Exception as error:
            error.add_note("\n".join(["The term so far, in UTC:", *self.story]))
            raise
        self.tally.update(["steps", f"step: {what}"])

    @initialize(
        late=st.sampled_from(LATE_RULES),
        sites=st.permutations(["Canvas", "Moodle"]),
        dues=st.tuples(st.sampled_from(DUE_DATES[:2]), st.sampled_from([*DUE_DATES[1:], None])),
        days_gone=st.sampled_from([2.46, 0, 1, 3.48, 4]),
        classes=st.dictionaries(assignments, st.dictionaries(students, drafts, min_size=2)),
    )
    def start(self, late, sites, dues, days_gone, classes):
        self.model.now += timedelta(minutes=round(days_gone * 24 * 60))
        self.sites = dict(zip(ASSIGNMENTS, sites, strict=True))
        for name in ASSIGNMENTS:
            self.school.set_suite(name, self.model.suite[name])
            self.school.set_rubric(name, self.model.rubric[name])
        self.change_the_late_rule(late)
        for name, due in zip(ASSIGNMENTS, dues, strict=True):
            if due:
                self.move_the_due_date(name, due)
        for name, uploads in classes.items():
            self.upload_to_the_lms(name, uploads, with_times=True, then_import=True)
            self.mark_all_that_is_unmarked(name, 3)

    # Work comes and goes

    def write(self, name, owner, draft):
        """What a student has ready to hand in."""
        (code, kind), own = draft, self.written[name, owner]
        others = [each for each in self.model.owners(name, owner) if each != owner]
        shared = [work for each in others for work in self.written[name, each][-1:]]
        if kind == "again" and own:
            work = own[max(len(own) - 2, 0)]
        elif kind == "partner's" and shared:
            work = shared[0]
        else:
            serial = next(self.numbers)
            words = own[-1].words if kind == "same words" and own else f"words{serial}x"
            work = Work(serial, code, "" if kind == "no words" else words)
        own.append(work)
        return work

    def version_in_folder(self, name, owner):
        work, time = self.school.in_folder(name, owner)
        return self.versions_like(name, owner, work, time)[-1] if work else None

    def put_in_folder(self, name, owner, work, time, repairs=None):
        there = self.version_in_folder(name, owner)
        self.school.put_in_folder(name, owner, work, time)
        self.model.put_in_folder(name, owner, work, time, there, repairs)

    def versions_like(self, name, owner, work, time):
        own = self.model.own(name, owner)
        return [v for v in own if v.work == work and (stamp(v.stamp) if v.stamp else "") == time]

    @contextmanager
    def in_submitted(self, what, name, *details):
        """Of two changes between commands only the second is seen, so a command comes between."""
        if name in self.unkept:
            self.grade(name)
        with self.step(what, name, *details, by_hand=ASSIGNMENTS):
            yield
            self.unkept.add(name)

    @rule(
        name=assignments,
        owner=owners,
        draft=drafts,
        time=st.sampled_from(["now", "as it was", "none"]),
        then_grade=usually,
    )
    def copy_into_folder(self, name, owner, draft, time, then_grade):
        work = self.write(name, owner, draft)
        if any(each.work == work for each in self.model.own(name, owner)):
            time = "now"
        with self.in_submitted("copy in", name, owner, work, time):
            there = self.version_in_folder(name, owner)
            repairs = there if time == "as it was" and there and there.stamp else None
            when = repairs.stamp if repairs else None if time == "none" else self.model.now
            self.put_in_folder(name, owner, work, when, repairs)
        if then_grade:
            self.grade(name)

    @rule(name=assignments, wrong=students, right=students, draft=drafts, returned=st.booleans())
    def misfile_and_move(self, name, wrong, right, draft, returned):
        if wrong == right:
            return
        work = self.write(name, right, draft)
        with self.in_submitted("misfile", name, wrong, work):
            self.put_in_folder(name, wrong, work, self.model.now)
        self.grade(name)
        if returned:
            self.return_feedback(name, partial=False)
        with self.in_submitted("move", name, wrong, right):
            shutil.rmtree(self.course.submitted(wrong, name))
            self.model.remove_folder(name, wrong, work)
            self.put_in_folder(name, right, work, self.model.now)

    @rule(name=assignments, which=picks, put_back=st.booleans())
    def remove_a_folder(self, name, which, put_back):
        if not (present := self.course.students(name)):
            return
        owner, aside = pick(present, which), self.school.folder / "aside"
        shutil.rmtree(aside, ignore_errors=True)
        with self.in_submitted("remove", name, owner):
            version = self.version_in_folder(name, owner)
            self.course.submitted(owner, name).rename(aside)
            self.model.remove_folder(name, owner, version.work)
        if put_back:
            with self.in_submitted("put back", name, owner):
                aside.rename(self.course.submitted(owner, name))
                self.model.put_back(name, version)

    @rule(name=assignments, owner=owners, draft=drafts, then_collect=usually)
    def submit_to_the_exchange(self, name, owner, draft, then_collect):
        work = self.write(name, owner, draft)
        with self.step("submit", name, owner, work, by_hand=ASSIGNMENTS):
            version = Version(owner, work, "exchange", self.model.now, self.model.now)
            self.school.submit(name, version)
            self.exchange[name].append(version)
            self.model.uncollected[name].append(version)
        if then_collect:
            self.collect(name, update=True)
            self.grade(name)

    @rule(name=assignments, update=usually)
    def collect(self, name, update):
        staying = [] if update else self.course.students(name)
        with self.step("collect", name, "--update" * update, refreshes=[name]):
            self.school.collect(name, update)
            self.model.bring(name, [v for v in self.exchange[name] if v.owner not in staying])

    @rule(
        name=assignments,
        uploads=st.dictionaries(students, drafts, min_size=1),
        with_times=usually,
        then_import=usually,
    )
    def upload_to_the_lms(self, name, uploads, with_times, then_import):
        site, downloads = self.sites[name], self.downloads[name]
        latest, now = dict(downloads[-1]) if downloads else {}, self.model.now
        for student, draft in uploads.items():
            self.model.now = now = now + timedelta(minutes=1)
            version = Version(student, self.write(name, student, draft), site, now, now)
            if site == "Canvas":
                due = self.model.due_for(name, student)
                version.serial, version.late = 1000 + next(self.numbers), bool(due and now > due)
            latest[student] = version, now
        downloads.append(latest)
        if then_import:
            self.import_a_download(name, len(downloads) - 1, with_times)
            self.grade(name)

    @rule(name=assignments, which=picks, with_times=usually)
    def import_a_download(self, name, which, with_times):
        if not self.downloads[name]:
            return
        download, site = pick(self.downloads[name], which), self.sites[name]
        uploads, times = [version for version, _ in download.values()], None
        told = [
            (v.owner, v.work, f"{at:%d %H:%M}", v.serial, v.late) for v, at in download.values()
        ]
        with self.step(f"import from {site}", name, told, with_times, refreshes=[name]):
            if site == "Moodle":
                lms.import_(name, *self.school.moodle_download(name, uploads), timezone="UTC")
            else:
                if with_times:
                    times = self.school.times_sheet({v.owner: at for v, at in download.values()})
                lms.import_(name, *self.school.canvas_download(name, uploads), times)
                for version, time in download.values():
                    if version not in self.model.versions[name]:
                        version.stamp = time if with_times else None
                    if with_times:
                        self.model.list_time(version, time)
            self.model.bring(name, uploads)
            self.model.imported[name] = self.model.now

    @rule(name=assignments, student=students, first=drafts, second=drafts, with_times=usually)
    def import_two_downloads_in_the_wrong_order(self, name, student, first, second, with_times):
        self.upload_to_the_lms(name, {student: first}, with_times, then_import=False)
        self.upload_to_the_lms(name, {student: second}, with_times, then_import=True)
        self.import_a_download(name, -2, with_times)

    @rule(name=assignments)
    def grade(self, name):
        with self.step("grade", name, refreshes=[name]):
            for owner, work in self.school.grade(name):
                self.model.graded[name, owner, work] = self.model.suite[name]
        reasons = {wait.reason for each in self.standings(name) for wait in each.held_by}
        assert reasons.isdisjoint([Reason.NOT_GRADED, Reason.OUT_OF_DATE]), "\n".join(self.story)

    # Marking

    def standings(self, name):
        return [self.found[name].students[each] for each in STUDENTS]

    def modelled(self, name, version):
        return self.model.own(name, version.owner)[version.number - 1]

    def markable(self, name, which):
        """A standing that has marks, those with an unmarked answer first, and its version."""
        marked = [each for each in self.standings(name) if each.marks and not each.excused]
        marked = [each for each in marked if which % 3 and outcome(each)[0] != FINAL] or marked
        standing = pick(marked, which // 3) if marked else None
        return standing, standing and self.modelled(name, standing.version)

    def mark(self, name, version, task, **judgement):
        mark = Mark(version.work.answer(task), self.model.tests_give(name, version, task))
        self.model.mark(name, version.owner, task, replace(mark, **judgement))

    def comment(self):
        return f"comment{next(self.numbers)}x"

    @rule(name=assignments, which=picks, task=tasks, given=points, commented=st.booleans())
    def mark_by_command(self, name, which, task, given, commented):
        standing, version = self.markable(name, which)
        if not standing:
            return
        comment = {"comment": self.comment()} if commented else {}
        with self.step("mark", name, standing.student, task, given, comment):
            typed = "auto" if given is None else str(given)
            disputes.mark(name, standing.student, task, typed, **comment)
            self.mark(name, version, task, points=given, **comment)

    @rule(name=assignments, given=st.sampled_from([5, 3, 1]))
    def mark_all_that_is_unmarked(self, name, given):
        for student in STUDENTS:
            standing = self.found[name].students[student]
            if any(wait.reason is Reason.UNMARKED for wait in standing.held_by):
                with self.step("mark", name, student, WRITTEN, given):
                    disputes.mark(name, student, WRITTEN, str(given))
                    self.mark(name, self.modelled(name, standing.version), WRITTEN, points=given)

    @rule(
        name=assignments,
        which=picks,
        items=st.sampled_from([(0,), (1,), (0, 1), ()]),
        commented=st.booleans(),
    )
    def mark_at_the_desk(self, name, which, items, commented):
        if name in self.unkept:  # the desk learns of a change in submitted/ from the next command
            self.grade(name)
        standing, version = self.markable(name, which)
        if not standing:
            return
        page = {"assignment": name, "task": WRITTEN, "page": "tab", "marker": "Sam"}
        comment, action = self.comment() if commented else "", f"save{next(self.numbers)}"
        with self.step("mark at the desk", name, version.owner, items, comment):
            self.desk.question(desk.Request(**page))
            shown = self.desk.show(desk.Show(**page, student=version.owner, alone=True))
            pile, rubric = shown["pile"], shown["rubric"]["version"]
            assert "".join(_TOKEN.findall(pile["answer"])) == version.work.words
            draft = {"items": list(items), "adjustment": None, "comment": comment}
            self.desk.save(
                desk.Save(**page, **draft, action=action, seen=pile["seen"], rubric=rubric)
            )
            given = self.model.worth(name, items)
            judgement = {"points": given, "items": items, "comment": comment, "action": action}
            self.mark(name, version, WRITTEN, **judgement)
            self.last_save = desk.Undo(**page, action=action), version

    @rule()
    def undo_at_the_desk(self):
        if not self.last_save:
            return
        (request, version), self.last_save = self.last_save, None
        place = request.assignment, version.owner, WRITTEN
        marks = [each[-1] for each in self.model.decided.marks if each[:3] == place]
        shown = [s for s in self.standings(request.assignment) if s.marks and not s.excused]
        stands = marks and marks[-1].action == request.action
        stands = stands and version in [self.modelled(s.assignment, s.version) for s in shown]
        with self.step("undo", request.assignment, request.action):
            try:
                self.desk.undo(request)
                self.model.undo(request.action)
            except RegretlabError:
                assert not stands

    @rule(name=assignments, which=picks, task=tasks, given=st.one_of(points, st.just("comment")))
    def mark_in_nbgraders_rows(self, name, which, task, given):
        """For the answer that the formgrader shows, which is the one in autograded/."""
        if not (rows := sorted(o for n, o in self.school.nbgrader_scores() if n == name)):
            return
        owner = pick(rows, which)
        table, column, field = "grade", "manual_score", "points"
        if given == "comment":
            table, column, field, given = "comment", "manual_comment", "comment", self.comment()
        row, before = self.school.row(table, column, name, owner, task)
        shown = (self.course.autograded(owner, name) / f"{name}.ipynb").read_text()
        code = [each for each in CODES if f"# {each}" in shown]
        answer = "".join(code if task == CODE else set(_TOKEN.findall(shown)))
        mark = Mark(answer, self.school.row("grade", "auto_score", name, owner, task)[1])
        with self.step("mark in nbgrader", name, owner, task, given, by_hand=[name]):
            self.school.sql(f"update {table} set {column} = ? where id = ?", given, row)
            if given != before:
                self.model.mark(name, owner, task, replace(mark, **{field: given}))

    @rule(name=assignments, rubric=st.sampled_from(model.RUBRICS), at_the_desk=st.booleans())
    def edit_the_rubric(self, name, rubric, at_the_desk):
        if not at_the_desk:
            with self.step("edit the rubric's file", name, rubric, by_hand=[name]):
                self.school.set_rubric(name, rubric)
                self.model.rubric[name] = rubric
            return
        page = {"assignment": name, "task": WRITTEN, "page": "tab", "marker": "Sam"}
        with self.step("edit the rubric at the desk", name, rubric, refreshes=[name]):
            self.desk.question(desk.Request(**page))
            seen, source = self.desk.show(desk.Show(**page)), self.school.rubric(rubric)
            self.desk.revise(
                desk.Revise(**page, rubric=seen["rubric"]["version"], source=source, apply=True)
            )
            self.model.rubric[name] = rubric
            self.model.follow_the_rubric(name)

    @rule(name=assignments, then_grade=usually)
    def change_the_suite(self, name, then_grade):
        suite = next(each for each in model.TESTS_GIVE if each != self.model.suite[name])
        with self.step("change the suite", name, suite, by_hand=ASSIGNMENTS):
            self.school.set_suite(name, suite)
            self.model.suite[name] = suite
        if then_grade:
            self.grade(name)

    # People and times

    @rule(name=assignments, groups=st.sampled_from(GROUPS))
    def regroup(self, name, groups):
        with self.step("groups", name, groups, refreshes=[name]):
            term.groups(name, self.school.groups_sheet(groups) if groups else None, not groups)
            self.model.decided.groups[name] = groups

    @rule()
    def join_or_split_the_second_id(self):
        if self.model.decided.second_ids:
            with self.step("split", refreshes=ASSIGNMENTS):
                term.roster(split=SECOND_ID)
                self.model.decided.second_ids = {}
        elif any(SECOND_ID in self.course.students(name) for name in ASSIGNMENTS):
            with self.step("merge", refreshes=ASSIGNMENTS):
                term.roster(merge=(SECOND_ID, model.ITS_STUDENT))
                self.model.decided.second_ids = {SECOND_ID: model.ITS_STUDENT}

    @rule(name=assignments, student=students, given=st.sampled_from([1, 2, 0, "until", "excuse"]))
    def extend(self, name, student, given):
        how = {"days": given}
        if given == "excuse":
            given, how = EXCUSED, {"excuse": True}
        elif given == "until":
            given = self.model.decided.due.get(name, START) + timedelta(hours=30)
            how = {"until": f"{given} UTC"}
        with self.step("extend", name, student, how):
            term.extend(name, student, **how)
            self.model.decided.extensions[name, student] = given

    @rule(name=assignments, due=st.sampled_from(DUE_DATES))
    def move_the_due_date(self, name, due):
        with self.step("due", name, f"{model.utc(due):%d %H:%M}", refreshes=[name]):
            versions.due(name, [f"{due:%Y-%m-%d %H:%M}"])
            self.model.decided.due[name] = model.utc(due)

    @rule(late=st.sampled_from(LATE_RULES))
    def change_the_late_rule(self, late):
        with self.step("change the late rule", late, by_hand=ASSIGNMENTS):
            self.school.set_rules(*late)
            self.model.percent_per_day, self.model.free_days = late

    def dated_by_a_list(self, name, owner):
        there, own = self.version_in_folder(name, owner), self.model.own(name, owner)
        uploads = [v for v in own if v.route == self.sites[name] and not v.withdrawn]
        if there and there.route == "folder" and uploads:
            return max(uploads, key=lambda v: v.serial or v.stamp)
        return there

    @rule(name=assignments, which=picks, hours=st.sampled_from([1, 13, 30]), listed=st.booleans())
    def correct_a_time(self, name, which, hours, listed):
        if not (sent := [each for each in self.standings(name) if each.version]):
            return
        standing, time = pick(sent, which), self.model.now - timedelta(hours=hours, seconds=30)
        student = standing.student
        with self.step("correct a time", name, student, time, listed, refreshes=[name]):
            if listed:
                ids = [
                    student,
                    *(o for o, s in self.model.decided.second_ids.items() if s == student),
                ]
                corrected = [v for v in (self.dated_by_a_list(name, each) for each in ids) if v]
                lms.import_(name, times=self.school.times_sheet({student: time}))
            else:
                corrected = [self.modelled(name, standing.version)]
                versions.accept(name, student, time=f"{time} UTC")
                self.see_to_the_others(name)
            for version in corrected:
                if listed:
                    self.model.list_time(version, time)
                else:
                    self.model.decided.times[version] = time, True

    @rule(days=st.sampled_from([0, 0, 1]), minutes=st.sampled_from([-40, 0, -600]))
    def let_time_pass(self, days, minutes):
        """To about the hour at which work is due, since a day begins there."""
        today = model.clock_time(self.model.now).replace(hour=23, minute=59)
        time = model.utc(today + timedelta(days=days, minutes=minutes))
        self.model.now = max(time, self.model.now + timedelta(hours=1))
        # A due date that passes can put free days in doubt, and only a command renews the copies.
        with self.step("let time pass", by_hand=ASSIGNMENTS if self.model.free_days else ()):
            pass

    # Returning, choosing and going back

    @rule(name=assignments, partial=st.booleans())
    def return_feedback(self, name, partial):
        if not self.found[name].works:
            return
        with self.step("feedback", name, "--partial" * partial, refreshes=[name]):
            try:
                pages.feedback(name, partial=partial)
            except RegretlabError:
                assert not any(outcome(each)[0] in (FINAL, SO_FAR) for each in self.standings(name))
            for each in self.found[name].students.values():
                written = self.course.feedback(each.student, name).exists()
                assert written or outcome(each)[0] not in (FINAL, SO_FAR), each.student
                if written:
                    work = self.modelled(name, each.version).work
                    self.model.pages[name, each.student].append((self.model.now, work))

    @rule(name=assignments)
    def write_solutions(self, name):
        with self.step("solutions", name, refreshes=[name]):
            term.solutions(name, early=True)
            self.model.solutions.setdefault(name, self.model.now)

    @rule(name=assignments, which=picks, version=picks)
    def accept_a_version(self, name, which, version):
        if not (sent := [each for each in self.standings(name) if each.work.versions]):
            return
        standing = pick(sent, which)
        place = version % len(standing.work.versions)
        chosen = self.modelled(name, standing.work.versions[place])
        with self.step("accept", name, standing.student, chosen, refreshes=[name]):
            versions.accept(name, standing.student, place + 1)
            self.see_to_the_others(name)
            self.model.accept(name, standing.student, chosen)

    def see_to_the_others(self, name):
        """A command about one student leaves what was changed by hand for anyone else."""
        if name in self.uncopied:
            refresh(self.course, name)

    @rule(which=picks, choice=picks, for_all=st.booleans())
    def settle_a_wait(self, which, choice, for_all):
        everyone = [
            each for name in ASSIGNMENTS for each in self.standings(name) if not each.excused
        ]
        waits = [(s, w) for s in everyone for w in s.waits if REMEDIES[w.reason][1]]
        if not waits:
            return
        standing, wait = pick(waits, which)
        name, reason = standing.assignment, wait.reason
        choice, student = pick(list(REMEDIES[reason][1]), choice), standing.student
        stranger = self.found[name].students.get(SECOND_ID)  # the model has no marks for one
        for_all = for_all and not (stranger and reason in {w.reason for w in stranger.waits})
        waits = [(s, w) for s, w in waits if (s.assignment, w.reason) == (name, reason)]
        waits = [(s, w) for s, w in waits if for_all or s.student == student]
        waits = [(s, w) for s, w in waits if w.holds] or waits
        waits = {
            (s.owner or s.student, w.task, s.student * (choice == "ignore")): (s, w)
            for s, w in waits
        }
        who = None if for_all else student
        with self.step(f"settle {reason}", name, who, choice, refreshes=[name]):
            versions.accept(name, who, waiting=reason, as_=choice)
            self.see_to_the_others(name)
            for each, wait in waits.values():
                self.settle(name, each, wait, choice)

    def settle(self, name, standing, wait, choice):
        """What the manual says that each choice means, for the versions that the wait names."""
        term, student = self.model, standing.student
        version = standing.version and self.modelled(name, standing.version)
        if choice == "ignore":
            term.ignore_missing_work(name, student, wait.reason)
        elif wait.task:
            task = wait.task.partition("/")[2]
            if choice == "new":
                term.follow_the_rubric(name, version.owner)
            elif choice == "keep":
                term.keep_mark(name, version, task)
            else:
                self.mark(name, version, task, points=None)
        elif choice == "on-time":
            term.decided.times[version] = model.ON_TIME, False
        elif choice == "alone":
            team, groups = term.team(name, student), term.decided.groups[name]
            term.decided.groups[name] = {s: g for s, g in groups.items() if s not in team}
        elif choice == "gone":
            for each in term.own(name, version.owner):
                each.withdrawn = True
        elif choice in ("old", "new"):
            chosen = standing.work.rivals[wait.reason][choice == "new"]
            term.accept(name, student, chosen and self.modelled(name, chosen), version.owner)
        else:
            term.accept(name, student, version)

    @rule(which=picks)
    def restore(self, which):
        copy = pick(copies(self.course)[::-1], which)
        file = self.course.backups / copy.name / "gradebook.db"
        [(row,)] = self.school.sql("select max(id) from regretlab_decisions", file=file)
        when, decided = self.decided_by_row[max(n for n in self.decided_by_row if n <= row)]
        with self.step("restore", f"to {when:%d %H:%M}", refreshes=ASSIGNMENTS):
            backups.restore(copy.name)
            self.model.decided = decided.copy()

    # After every step

    def check(self, named):
        record, before = read(self.course), self.outcomes
        self.found = {name: record.standings(name) for name in ASSIGNMENTS}
        self.outcomes = {
            (name, each.student): outcome(each)
            for name in ASSIGNMENTS
            for each in self.standings(name)
        }
        self.check_against_the_model()
        self.check_the_exports(record)
        moved = [key[0] for key, found in self.outcomes.items() if before.get(key) != found]
        self.check_the_desk([name for name in ASSIGNMENTS if name in named + moved])
        self.check_nbgraders_rows()
        self.check_the_pages()
        self.check_that_no_version_is_lost(record)
        self.check_that_the_log_only_grows()

    def check_against_the_model(self):
        for (name, student), found in self.outcomes.items():
            allowed, standing = self.model.allowed(name, student), self.found[name].of(student)
            assert found in allowed, (
                f"{name}, {student}: {found} is not in {allowed}. {standing.waits} "
                f"Counts: {standing.version and self.modelled(name, standing.version)}"
            )
            self.tally[f"{found[0]}{'' if len(allowed) == 1 else ', of several allowed'}"] += 1
            self.tally.update(f"wait: {wait.reason}" for wait in standing.held_by)
            if found[0] in (FINAL, SO_FAR):
                version = self.modelled(name, standing.version)
                assert version in self.model.counting(name, student).versions, (name, student)
                comments = {mark.task.name: mark.given.comment for mark in standing.marks}
                for task in (CODE, WRITTEN):
                    assert comments[task] == self.model.given(name, version, task)[1], student
                self.tally["with a penalty"] += bool(standing.penalty)
                self.tally["with a free day"] += bool(standing.free_days)

    def final(self, name, student):
        kind, score = self.outcomes[name, student]
        return score if kind == FINAL else None

    def check_the_exports(self, record):
        for row in rows_of(plain.by_assignment(record, list(self.found.values()), False)):
            if (key := (row["assignment"], row["student_id"])) in self.outcomes:
                assert number(row["score"]) == self.final(*key), row
                kind = self.outcomes[key][0]
                assert kind == "excused" or bool(row["waiting"]) == (kind in ("waits", SO_FAR)), row
        for row in rows_of(plain.by_student(record, Totals(record), False)):
            if (student := row["student_id"]) in STUDENTS:
                own = {name: self.outcomes[name, student] for name in ASSIGNMENTS}
                total = self.model.total(student, own)
                assert (number(row["total"]), number(row["max_total"])) == total, (row, total)

    def check_the_desk(self, names):
        """What its list of answers shows. It stays open, so what it remembers is checked too."""
        for name in names:
            if name in self.uncopied or not self.found[name].works:
                continue
            piles = self.desk.everyone(desk.Request(assignment=name, task=WRITTEN))["piles"]
            marks = {
                s.owner: s.marks[-1] for s in self.found[name].works if s.marks and not s.excused
            }
            assert sum(len(pile["who"]) for pile in piles) == len(marks), (name, piles)
            for pile in piles:
                mark = marks[pile["student"]]
                assert pile["waits"] == bool(mark.waits), (name, pile)
                assert mark.waits or pile["points"] == mark.given.points, (name, pile)
                self.tally["answers at the desk"] += 1

    def check_nbgraders_rows(self):
        for (name, owner), (score, flagged) in self.school.nbgrader_scores().items():
            if name in self.uncopied:
                continue
            works = [each for each in self.found[name].works if each.owner == owner]
            assert works, f"nbgrader has marks for {owner}, whose {name} does not count."
            if (name, works[0].student) in self.outcomes and not works[0].excused:
                final = self.final(name, works[0].student)
                assert (None if flagged else score) == final, (name, owner, score, flagged)
                self.tally["nbgrader's rows"] += 1

    def check_the_pages(self):
        for (name, student), (kind, score) in self.outcomes.items():
            page = self.course.feedback(student, name) / f"{name}.html"
            if name in self.uncopied or not page.exists():
                continue
            text, owners = page.read_text(), self.model.owners(name, student)
            theirs = [v for owner in owners for v in self.model.own(name, owner) if not v.withdrawn]
            assert set(_TOKEN.findall(text)) <= {each.work.words for each in theirs}, page
            label, figure = _FIGURE.search(text).groups()
            if kind in (FINAL, SO_FAR):
                assert (label == "Mark", float(figure)) == (kind == FINAL, score), page
            elif kind != "excused" and "out-of-date" not in self.found[name].of(student).reasons:
                assert (kind, label) == ("waits", "Mark so far"), page
            self.tally["pages"] += 1

    def check_that_no_version_is_lost(self, record):
        for name in set(ASSIGNMENTS) - self.unkept:
            for owner in {each.owner for each in self.model.versions[name]}:
                kept = (each.files[f"{name}.ipynb"] for each in record[name].shelf(owner).versions)
                handed_in = [self.school.file(each.work) for each in self.model.own(name, owner)]
                assert [store.fetch(self.course, each) for each in kept] == handed_in, (name, owner)

    def check_that_the_log_only_grows(self):
        log = self.school.sql("select id, entry from regretlab_decisions order by id")
        assert log[: len(self.log)] == self.log
        if len(log) > len(self.log):
            self.decided_by_row[log[-1][0]] = self.model.now, self.model.decided.copy()
        self.log = log
