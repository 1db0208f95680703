"""The limits on what is handed in. The server's own limits add to these."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Sizes:
    file_mb: float = 100
    submission_mb: float = 200
    files: float = 1000
    cells: float = 1000
    cell_kb: float = 200
    disk_mb: float = 32  # the student's own files may fill half of the sandbox's folder
