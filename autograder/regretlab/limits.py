"""What one submission may use. A course overrides these under [limits] in regretlab.toml."""

from dataclasses import dataclass

from regretkit.intake.sizes import MB as MB
from regretkit.intake.sizes import Sizes

DEFAULT_LIBRARIES = ("numpy", "scipy", "matplotlib", "tqdm")


@dataclass(frozen=True)
class Limits(Sizes):
    cell_cpu_seconds: float = 5
    exercise_cpu_seconds: float = 20
    submission_cpu_seconds: float = 120
    sleep_seconds: float = 5
    wall_seconds: float = 90
    memory_mb: float = 1024
    output_mb: float = 50
    reply_mb: float = 4
    threads: float = 64

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 1e9:
                raise ValueError(f"set {name} to a positive number")
