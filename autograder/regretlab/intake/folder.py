"""One student's files, as a grading job gets them."""

import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from regretkit.intake.folder import Allowance, Refused, file_name, first_bytes, read_folder
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE
from regretlab.files import digest
from regretlab.limits import Limits
from regretlab.result.record import ExerciseResult


@dataclass
class Submission:
    """Everything a grading job needs to know about one student's work."""

    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    refusal: str = ""
    passes: list[ExerciseResult] = field(default_factory=list)  # of their last work, on this suite

    @property
    def hash(self) -> str:
        remarks = "\n".join([self.refusal, *self.notes]).encode()
        return digest([*self.files.items(), ("", remarks)])

    @property
    def timestamp(self) -> str:
        return self.files.get(TIMESTAMP_FILE, b"")[:100].decode("utf-8-sig", "replace").strip()


def read_submission(folder: Path, student: str, limits: Limits) -> Submission:
    submission = Submission(student)
    try:
        if folder.is_symlink() or not folder.is_dir():
            raise Refused("The submission is a link or a file, where a folder must be.")
        notes = submission.notes
        submission.files = read_folder(folder, Allowance(limits, notes), notes)
    except Refused as refusal:
        return Submission(student, _receipt(folder), refusal=str(refusal))
    except OSError as error:
        name = file_name(Path(error.filename or folder).name)
        cause = f"{name} could not be read: {error.strerror}."
        return Submission(student, _receipt(folder), refusal=cause)
    return submission


def _receipt(folder: Path) -> dict[str, bytes]:
    """When a refused submission came, and which one it was: its result still records both."""
    files = {}
    for name in () if folder.is_symlink() else (TIMESTAMP_FILE, SECRET_FILE):
        with suppress(OSError):
            if stat.S_ISREG((folder / name).lstat().st_mode):
                files[name] = first_bytes(folder / name, 1000)
    return files
