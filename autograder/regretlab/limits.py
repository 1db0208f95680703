"""What one submission may use. A course overrides these under [limits] in regretlab.toml."""

from dataclasses import dataclass

MB = 2**20
DEFAULT_LIBRARIES = ("numpy", "scipy", "matplotlib", "tqdm")


@dataclass(frozen=True)
class Limits:
    cell_cpu_seconds: float = 5
    exercise_cpu_seconds: float = 20
    submission_cpu_seconds: float = 120
    sleep_seconds: float = 5
    wall_seconds: float = 90
    memory_mb: float = 1024
    output_mb: float = 50
    reply_mb: float = 4
    disk_mb: float = 32
    threads: float = 64
    file_mb: float = 100
    submission_mb: float = 200
    files: float = 1000
    cells: float = 1000
    cell_kb: float = 200

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 1e9:
                raise ValueError(f"set {name} to a positive number")
