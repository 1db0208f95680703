"""An assignment's standings, kept between a marker's requests and renewed as the record changes."""

from regretlab.course import Course
from regretlab.desk.queue import alias
from regretlab.record import backups
from regretlab.record.marks import Mark
from regretlab.record.opening import read
from regretlab.record.standing import Standing
from regretlab.record.tasks import Task, find_task
from regretlab.record.versions import shelves_folder


class Class:
    """Hold the marks' lock to make or use one."""

    def __init__(self, course: Course, name: str) -> None:
        self.record, self.name = read(course), name
        self.assignment = self.record[name]
        self._state = self._outside_the_log()
        self._copied_for: set[Task] = set()
        self.standings = self.record.standings(name)
        works = (each for each in self.standings.works if each.marks and not each.excused)
        self.works = {s.owner: s for s in sorted(works, key=lambda s: alias(name, s.owner))}

    def renewed(self) -> "Class":
        """A new mark costs only its own student's standing."""
        record, since = self.record, self.record.log.last_row
        if self._state != self._outside_the_log() or not record.log.catch_up():
            return Class(record.course, self.name)
        marked = record.gradebook.decisions("id > ? and assignment = ?", since, self.name)
        for each in record.standings(self.name, {getattr(d, "owner", "") for d in marked}).works:
            if each.owner in self.works:
                self.works[each.owner] = each
        return self

    def task(self, name: str) -> Task:
        return find_task(self.assignment.tasks, self.name, name)

    def marks(self, task: Task) -> dict[str, Mark]:
        place = self.assignment.tasks.index(task)
        return {owner: standing.marks[place] for owner, standing in self.works.items()}

    def keep_copy_before_groups(self, task: Task) -> None:
        """One for all of a question's groups: one for each would push out the older copies."""
        if task not in self._copied_for:
            record = self.record
            backups.keep(record.course, record.gradebook.file, f"marking groups in {task.name}")
            self._copied_for.add(task)

    def who(self, owner: str) -> str:
        standing, students = self.works[owner], self.record.people.students
        team = sorted([standing.student, *standing.partners])
        return " with ".join(Standing(self.name, each, students[each].name).who for each in team)

    def _outside_the_log(self) -> list[object]:
        course = self.record.course
        paths = shelves_folder(course, self.name), course.release(self.name)
        changed = [
            p.stat().st_mtime_ns for p in (*paths, self.assignment.scheme.path) if p.exists()
        ]
        database = self.record.gradebook.file
        return [changed, database.exists() and database.stat().st_ino]
