"""Look at the exchange again and again, and start a round for whatever is new in it."""

import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR, INFO, WARNING

from filelock import FileLock, Timeout

from regretlab.classroom.collecting import Exchange, configured_exchange
from regretlab.classroom.exchange import names_for
from regretlab.course import Course
from regretlab.errors import ConfinementError, RegretlabError
from regretlab.plurals import counted
from regretlab.sandbox.proof import why_unavailable
from regretlab.server.collector import Log, plain
from regretlab.server.inbound import inbound_names
from regretlab.server.register import read_register
from regretlab.server.round import Round

# A refusal or a fault may be the instructor's to put right, so each is tried again after this.
RETRY_SECONDS = 60


class Watcher:
    def __init__(self, course: Course, jobs: int | None, log: Log) -> None:
        self._course, self._jobs, self._log = course, jobs, log
        self._resting: dict[tuple[str, str], float] = {}  # (assignment, name): until when
        self._warned: set[str] = set()
        self._faults: list[str] = []

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """Be this course's only watcher."""
        if reason := why_unavailable():
            raise ConfinementError(
                f"Student code cannot be confined here: {reason}. Receipts would give the hidden "
                "suites away, so watch needs Linux 5.13 or later with Landlock and libseccomp."
            )
        try:
            lock = FileLock(self._course.state / "watch.lock").acquire(timeout=0)
        except Timeout:
            raise RegretlabError("This course is being watched already. Stop that first.") from None
        with lock:
            root = self._course.root
            if all(folder.stat().st_mode & stat.S_IXOTH for folder in (root, *root.parents)):
                self._say(WARNING, f"Other users can enter {root}. Close it with chmod 700.")
            yield

    def keep_watching(self, interval: float) -> None:
        self._say(INFO, f"Watching {self._exchange().folder}.")
        reported: list[str] = []
        while True:
            faults = self.look()
            for fault in faults:
                if fault not in reported:
                    self._log(ERROR, fault)
            reported = faults
            time.sleep(interval)

    def look(self) -> list[str]:
        """Deal with everything new. Returns the faults, of which none holds up other work."""
        self._faults = []
        now = time.monotonic()
        self._resting = {key: until for key, until in self._resting.items() if until > now}
        with self._surviving(""):
            exchange = self._exchange()
            names = inbound_names(exchange)
            strays = set(names)
            for assignment in self._course.assignments():
                theirs = names_for(names, assignment)
                strays.difference_update(theirs)
                with self._surviving(f"{assignment}: "):
                    self._serve(exchange, assignment, theirs)
            for name in sorted(strays):
                self._say(WARNING, f"Ignored {name}: it names no assignment that regretlab grades.")
        return self._faults

    def _exchange(self) -> Exchange:
        if exchange := configured_exchange(self._course):
            return exchange
        raise RegretlabError(
            "watch reads only nbgrader's own exchange, and this course has another. Run "
            "`nbgrader collect --update` and `regretlab grade` on a timer."
        )

    def _serve(self, exchange: Exchange, assignment: str, names: list[str]) -> None:
        register = read_register(self._course, assignment)
        new = [
            name
            for name in names
            if not (name in register and register[name].graded)
            and (assignment, name) not in self._resting
        ]
        if not new:
            return
        try:
            self._course.released(assignment)
            this_round = Round(self._course, exchange, assignment, self._jobs, self._say)
            this_round.run(new)
        except (RegretlabError, OSError):
            self._rest(assignment, new)
            raise
        self._rest(assignment, this_round.refused)
        if errors := this_round.grader_errors:
            raise RegretlabError(
                f"The grader failed on {counted(len(errors), 'submission')}, left with no mark: "
                f"{errors[0]} Then run `regretlab grade {assignment}`."
            )

    def _rest(self, assignment: str, names: list[str]) -> None:
        until = time.monotonic() + RETRY_SECONDS
        self._resting |= {(assignment, name): until for name in names}

    @contextmanager
    def _surviving(self, prefix: str) -> Iterator[None]:
        try:
            yield
        except (RegretlabError, OSError) as error:
            self._faults.append(plain(f"{prefix}{error}"))

    def _say(self, level: int, line: str) -> None:
        """A warning about a folder that stays in the exchange is given once."""
        if line not in self._warned:
            self._log(level, plain(line))
        if level == WARNING:
            self._warned.add(line)
