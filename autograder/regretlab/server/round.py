"""Take one assignment's new submissions through collection, receipts and grading."""

from logging import INFO, WARNING

from regretkit.reading.layout import notebook_layouts
from regretlab.classroom.collecting import Exchange
from regretlab.classroom.exchange import Entry
from regretlab.course import Course
from regretlab.grading.batch import grade_assignment
from regretlab.grading.setup import Setup
from regretlab.grading.workers import local_graders
from regretlab.record.standing import Record
from regretlab.record.versions import Version, submission
from regretlab.record.waits import Reason
from regretlab.server.collector import Arrival, Collector, Log, plain
from regretlab.server.inbound import feedback_folder, inbound_folder, read_address
from regretlab.server.receipts import Receipt, State, deliver
from regretlab.server.register import Register, open_register

_PROGRESS_EVERY = 50


class Round:
    """Every step may be repeated, so a round that is cut short is simply run again."""

    def __init__(
        self, course: Course, exchange: Exchange, assignment: str, jobs: int | None, log: Log
    ) -> None:
        self._course, self._exchange, self._assignment = course, exchange, assignment
        self._jobs, self._log, self._limits = jobs, log, course.limits
        self.refused: list[str] = []
        self.grader_errors: list[str] = []

    def run(self, names: list[str]) -> None:
        with self._course.locked():
            collector = Collector(self._course, self._exchange, self._assignment, self._log)
            collection = collector.collect(names, replace=True)
            for name, cause in collection.refused.items():
                self._send(name, self._refusal(name, cause))
                self.refused.append(name)
            if not collection.collected:
                return
            record, assignment = collection.record, collection.record[self._assignment]
            counted = {
                a: v for a, v in collection.collected if v == assignment.shelf(v.owner).in_inbox
            }
            passed_over = [each for each, _ in collection.collected if each not in counted]
            with open_register(self._course, self._assignment) as register:
                self._answer_passed_over(passed_over, register, record)
                self._answer_counted(counted, register, record)
            with open_register(self._course, self._assignment) as register:
                self._grade(sorted({version.owner for _, version in collection.collected}))
                for one in counted:
                    register[one.entry.name].graded = True

    def _answer_passed_over(self, them: list[Arrival], register: Register, record: Record) -> None:
        for one in them:
            self._send(one.entry.name, self._receipt(one, "passed over", register, record))
            register[one.entry.name].answered = register[one.entry.name].graded = True
            self._say(INFO, f"passed over {one.entry.name}: another submission counts.")

    def _answer_counted(
        self, them: dict[Arrival, Version], register: Register, record: Record
    ) -> None:
        waiting = {one.entry.student: one for one in them if not register[one.entry.name].answered}
        if not waiting:
            return
        receipts = {}
        # At once, so that the receipt waits neither for the queue nor for a broken suite.
        for student, one in waiting.items():
            receipts[student] = self._receipt(one, "unchecked", register, record)
            receipts[student].list_files(submission(self._course, them[one]))
            if not self._send(one.entry.name, receipts[student]):
                self._say(WARNING, f"{student} gets no receipt: there is no secret or no notebook.")
        setup = Setup.of(self._course, self._assignment, "landlock")
        submissions = (submission(self._course, them[one]) for one in waiting.values())
        layouts = notebook_layouts(setup.handout)
        with local_graders(self._jobs, public_only=True)(setup, submissions) as outcomes:
            for done, graded in enumerate(outcomes, start=1):
                student = graded.result.student
                if graded.result.status == "error":
                    self._say(WARNING, f"no public results for {student}: {graded.result.notes[0]}")
                receipts[student].add_public_run(graded.result, layouts)
                self._send(waiting[student].entry.name, receipts.pop(student))
                register[waiting[student].entry.name].answered = True
                self._progress("ran the public tests of", done, len(waiting))

    def _grade(self, students: list[str]) -> None:
        def progress(done: int, total: int) -> None:
            if done < total:  # the last line waits until the results are in their folders
                self._progress("graded", done, total)

        summary = grade_assignment(
            self._course,
            self._assignment,
            students=students,
            jobs=self._jobs,
            progress=progress,
        )
        if summary.graded:
            self._progress("graded", len(summary.graded), len(summary.graded))
        self.grader_errors += summary.errors
        found = summary.record.standings(self._assignment, students)
        for student, standing in found.students.items():
            for wait in (each for each in standing.waits if each.reason is not Reason.UNMARKED):
                self._say(WARNING, f"{student} needs a person ({wait.reason}): {wait.detail}")

    def _refusal(self, name: str, cause: str) -> Receipt:
        """With only what its folder's name says, since it may be another student's name."""
        zone = self._course.zone
        entry = Entry.parse(name, self._assignment, zone)
        student, time = (entry.student, entry.claimed) if entry else ("", None)
        return Receipt(self._assignment, "refused", student, time, zone=zone, notes=[cause])

    def _receipt(self, one: Arrival, state: State, register: Register, record: Record) -> Receipt:
        entry = one.entry
        return Receipt(
            self._assignment,
            state,
            entry.student,
            one.time,
            record[self._assignment].due_for(record.people.main(entry.student)),
            record.zone,
            redated=bool(one.doubted),
            notes=register[entry.name].notes,
        )

    def _send(self, name: str, receipt: Receipt) -> bool:
        """Whether the submission says where its feedback goes."""
        with inbound_folder(self._exchange) as inbound, feedback_folder(self._exchange) as feedback:
            address = read_address(inbound, name, self._limits)
            deliver(feedback, address, receipt)
        return bool(address.notebooks)

    def _progress(self, verb: str, done: int, total: int) -> None:
        if done == total or done % _PROGRESS_EVERY == 0:
            self._say(INFO, f"{verb} {done} of {total}.")

    def _say(self, level: int, line: str) -> None:
        self._log(level, plain(f"{self._assignment}: {line}"))
