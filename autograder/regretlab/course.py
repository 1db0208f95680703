"""A course folder: where things are, its secret seed, and the lock that one writer holds."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from importlib import metadata
from pathlib import Path

from filelock import FileLock, Timeout

from regretkit.intake.folder import SECRET_FILE as SECRET_FILE
from regretkit.intake.folder import TIMESTAMP_FILE as TIMESTAMP_FILE
from regretlab.errors import RegretlabError, nearest
from regretlab.files import write_whole
from regretlab.limits import DEFAULT_LIBRARIES, Limits
from regretlab.settings import SETTINGS_FILE, Table, read_table
from regretlab.times import time_zone

ENGINE = Path(__file__).resolve().parent
KIT = ENGINE.parent / "regretkit"
_STATE = ".regretlab"


def version() -> str:
    return metadata.version("regretlab")


@dataclass
class _Nbgrader:
    unconfined: list[str] = field(default_factory=list)


@dataclass
class _Server:
    libraries: list[str] = field(default_factory=lambda: list(DEFAULT_LIBRARIES))


@dataclass
class TermRules:
    timezone: str = ""  # UTC
    accept_after_feedback: bool = False  # for a course that lets students revise


@dataclass(frozen=True)
class Course:
    root: Path
    drafts: Path | None = None  # stands for autograder/built/, until a build has passed its gate

    @classmethod
    def here(cls, upgrading: bool = False) -> "Course":
        course = cls(Path.cwd().resolve())
        if not (course.config_file.is_file() and course.suites.is_dir()):
            raise RegretlabError(
                f"{course.root} is not a course folder. Change to one, or make one with "
                "`regretlab init DIR`, which also adopts an nbgrader course."
            )
        if course.upgrade_journal.exists() and not upgrading:
            raise RegretlabError("An upgrade is unfinished. Run `regretlab upgrade` to finish it.")
        return course

    @property
    def upgrade_journal(self) -> Path:
        return self.root / _STATE / "upgrade.json"

    @property
    def config_file(self) -> Path:
        return self.root / "nbgrader_config.py"

    @property
    def suites(self) -> Path:
        return self.root / "autograder" / "suites"

    @property
    def subject(self) -> Path:
        """The course's public code: simulators, plots and checkers."""
        return self.root / "autograder" / "subject"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def state(self) -> Path:
        """The private folder for the seed, the lock and caches."""
        folder = self.root / _STATE
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def backups(self) -> Path:
        return self.root / _STATE / "backups"

    @property
    def record(self) -> Path:
        """Versions and results. It is not hidden, so that no way of copying a course misses it."""
        return self.root / "record"

    def make_record(self) -> None:
        """It holds students' work and the seed, so neither git nor another user may see it."""
        if not (self.record / ".gitignore").exists():
            self.record.mkdir(exist_ok=True)
            self.record.chmod(0o700)
            write_whole(self.record / ".gitignore", "*\n")

    @property
    def term_rules(self) -> TermRules:
        return self.settings("term", TermRules) or TermRules()

    @property
    def zone(self) -> tzinfo:
        try:
            return time_zone(self.term_rules.timezone or "UTC")
        except RegretlabError as error:
            raise RegretlabError(f"{SETTINGS_FILE}, [term]: {error}") from None

    @property
    def limits(self) -> Limits:
        return self.settings("limits", Limits) or Limits()

    @property
    def libraries(self) -> list[str]:
        """What students are promised that their answers may import."""
        return (self.settings("server", _Server) or _Server()).libraries

    def settings(self, table: str, kind: type[Table]) -> Table | None:
        """One table of regretlab.toml, or None if it is absent."""
        return read_table(self.root / SETTINGS_FILE, table, kind)

    def is_unconfined(self, assignment: str) -> bool:
        """Whether the instructor has taken it out of the sandbox, by name."""
        return assignment in (self.settings("nbgrader", _Nbgrader) or _Nbgrader()).unconfined

    @property
    def seed(self) -> str:
        """A record that was put here from elsewhere brings its own, until `keep_seed`."""
        path = self.root / _STATE / "seed"
        if not path.with_name("seed.kept").exists() and (self.record / "seed").exists():
            path = self.record / "seed"
        if not path.exists():
            with FileLock(self.state / "seed.lock"):
                if not path.exists():
                    write_whole(path, secrets.token_hex(16) + "\n", durable=True)
        if seed := path.read_text().strip():
            return seed
        raise RegretlabError(f"{path} is empty. Restore it, or delete it to draw a new seed.")

    def keep_seed(self) -> None:
        seed = self.seed + "\n"
        for path in (self.state / "seed", self.record / "seed"):
            if not (path.exists() and path.read_text() == seed):
                write_whole(path, seed, durable=True)
        (self.state / "seed.kept").touch()

    def source(self, assignment: str) -> Path:
        return self.root / "source" / assignment

    def built(self, assignment: str) -> Path:
        return (self.drafts or self.root / "autograder" / "built") / assignment

    def with_release_in(self, folder: Path) -> "Course":
        """What a draft of a release keeps back lies beside it."""
        is_draft = folder.resolve() != self.release(folder.name).resolve()
        return Course(self.root, folder.parent / ".built" if is_draft else None)

    def import_roots(self, assignment: str) -> list[Path]:
        """The folders that its suite and reference import from."""
        return [self.root, self.suites.parent, self.source(assignment), self.built(assignment)]

    def release(self, assignment: str) -> Path:
        return self.root / "release" / assignment

    def submitted(self, student: str, assignment: str) -> Path:
        return self.root / "submitted" / student / assignment

    def autograded(self, student: str, assignment: str) -> Path:
        return self.root / "autograded" / student / assignment

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob("source/[!.]*/[!.]*.ipynb")})

    def assignment(self, name: str) -> str:
        """`name` as an assignment of this course; tab completion's `source/ps1/` is accepted."""
        if Path(name).name not in self.assignments():
            known = ", ".join(self.assignments()) or "none yet"
            guess = nearest(Path(name).name, self.assignments())
            raise RegretlabError(
                f"There is no assignment {name!r}.{guess} This course has: {known}."
            )
        return Path(name).name

    def released(self, name: str) -> str:
        """As `assignment`, for one that must have been built."""
        assignment = self.assignment(name)
        if not any(self.release(assignment).glob("[!.]*.ipynb")):
            raise RegretlabError(
                f"{assignment} has no release. Run `regretlab build {assignment}`."
            )
        return assignment

    def students(self, assignment: str) -> list[str]:
        """Everyone with a submission of this assignment."""
        return sorted(path.parent.name for path in self.root.glob(f"submitted/[!.]*/{assignment}"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only regretlab process that writes to this course. The lock is re-entrant."""
        lock = FileLock(self.state / "course.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another regretlab command in this course...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


@contextmanager
def marks_locked(course: Course) -> Iterator[None]:
    """Held briefly, by whoever changes a mark or an answer, so that marking goes on mid-batch."""
    with FileLock(course.state / "marks.lock", is_singleton=True).acquire(poll_interval=0.005):
        yield
