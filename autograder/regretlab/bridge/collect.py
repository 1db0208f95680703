"""`nbgrader collect` and the formgrader's Collect button, routed through the safe collector."""

from pathlib import Path

from regretlab.classroom.collecting import CollectSettings
from regretlab.classroom.exchange import names_for
from regretlab.course import Course
from regretlab.errors import RegretlabError


class SafeCollect(CollectSettings):
    def start(self) -> None:
        try:
            super().start()
        except (RegretlabError, OSError) as error:
            self.fail(str(error))

    def init_src(self) -> None:
        """The collector finds the submissions itself."""

    def copy_files(self) -> None:
        # Imported late: every nbgrader command loads this class, on Windows too.
        from regretlab.server.collector import Collector
        from regretlab.server.inbound import inbound_names

        course = Course(Path(self.coursedir.root).resolve())
        exchange, assignment = self.settings(), self.coursedir.assignment_id
        names = names_for(inbound_names(exchange), assignment, self.coursedir.student_id or "*")
        if not names:
            self.log.warning("There are no submissions of %s to collect.", assignment)
        collector = Collector(course, exchange, assignment, self.log.log)
        collector.collect(names, replace=self.update or self.before_duedate)
