"""Time that student code may use. CPU time decides marks, so the machine's load does not."""

from dataclasses import dataclass

from regretlab.limits import Limits

_MANY_TRIPS = 1000


@dataclass
class Budget:
    """The time for one statement or one exercise, across however many processes it takes.

    A `ration` is a lower limit, for when the submission is running out of time.
    """

    what: str
    cpu_limit: float
    limits: Limits
    ration: float | None = None
    cpu: float = 0.0
    asleep: float = 0.0
    waited: float = 0.0
    trips: int = 0  # to a function or an environment of the test's
    reads: int = 0  # those of them that only read an attribute

    @property
    def went_on_reading(self) -> bool:
        """Whether it ran out of time in trips that would cost nothing in a notebook."""
        return bool(self.overrun) and self.reads > max(self.trips / 4, _MANY_TRIPS)

    @property
    def used(self) -> float:
        return self.cpu + self.asleep

    @property
    def overrun(self) -> str:
        """The limit that has been passed, as the end of a sentence; empty if none has."""
        limits = self.limits
        if self.ration is not None and self.used > self.ration:
            return (
                f"could not finish: the submission has a limit of "
                f"{limits.submission_cpu_seconds:g} s of CPU time in all."
            )
        if self.cpu > self.cpu_limit:
            trips = "Each use of the test's function or environment is a slow trip. "
            return (
                f"passed the limit of {self.cpu_limit:g} s of CPU time for one {self.what}. "
                f"{trips * (self.trips > _MANY_TRIPS)}"
                "Is there a loop that never ends?"
            )
        if self.asleep > limits.sleep_seconds:
            return f"passed the limit of {limits.sleep_seconds:g} s of sleeping or waiting."
        if self.waited > limits.wall_seconds:
            return f"passed the limit of {limits.wall_seconds:g} s of wall time."
        return ""


class TimeAllowance:
    """A submission's time for one kind of work, so that no kind can use up another's.

    Past `plenty`, each piece of work still gets `least`, which is enough for any quick one.
    """

    def __init__(self, what: str, each: float, plenty: float, least: float, limits: Limits) -> None:
        self._what, self._each, self._plenty, self._least = what, each, plenty, least
        self._limits = limits
        self.spent = 0.0

    @property
    def empty(self) -> bool:
        return self.spent > self._limits.submission_cpu_seconds

    def budget(self, rationed: bool = True) -> Budget:
        ration = max(self._plenty - self.spent, self._least) if rationed else None
        return Budget(self._what, self._each, self._limits, ration)

    def charge(self, budget: Budget, killed: bool = False) -> None:
        """A child's death is never free, so there is a bound on how often one is replaced."""
        self.spent += max(budget.used, self._least) if killed else budget.used


class Allowances:
    def __init__(self, limits: Limits) -> None:
        total, cell = limits.submission_cpu_seconds, limits.cell_cpu_seconds
        exercise = limits.exercise_cpu_seconds
        self.answers = TimeAllowance("exercise", exercise, total, exercise / 10, limits)
        self.needed = TimeAllowance("statement", cell, total / 2, cell / 20, limits)
        self.scratch = TimeAllowance("statement", cell, total / 8, cell / 20, limits)
