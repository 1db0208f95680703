"""The course's rules for marks: what lateness costs, and what each assignment weighs."""

from dataclasses import dataclass, field
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, Struct
from traitlets.config import Config

from regretlab.classroom.config import late_plugin
from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.plurals import counted


@dataclass
class LateRules:
    percent_per_day: Annotated[float, Meta(ge=0, le=100)] | None = None
    free_days: Annotated[int, Meta(ge=0)] = 0


Weight = Annotated[float, Meta(ge=0, le=1e9)]


class Group(Struct, forbid_unknown_fields=True):
    """Its members share its weight, by their points. With none, they keep their own."""

    of: list[str]  # names, in which * stands for anything
    weight: Weight | None = None
    drop_lowest: Annotated[int, Meta(ge=0)] = 0


@dataclass
class TotalRules:
    """With no weights at all, each assignment or exam weighs its points."""

    weights: dict[str, Weight] = field(default_factory=dict)
    drop_lowest: Annotated[int, Meta(ge=0)] = 0  # of those that are in no group
    groups: dict[str, Group] = field(default_factory=dict)

    def group_of(self, name: str) -> str:
        """Empty if it is in none."""
        found = [g for g, own in self.groups.items() if any(fnmatchcase(name, n) for n in own.of)]
        if len(found) > 1:
            problem = f"{name} is in the groups {found[0]} and {found[1]}"
        elif found and self.groups[found[0]].weight is not None and self.weights.get(name):
            problem = f"{name} has a weight of its own, and a share in that of {found[0]}"
        else:
            return found[0] if found else ""
        raise RegretlabError(f"regretlab.toml, [totals]: {problem}. Keep one.")

    def weight(self, name: str, points: float) -> float | None:
        """Within its group, if that has a weight. None if others have one, and it has none."""
        if (group := self.groups.get(self.group_of(name))) and group.weight is not None:
            return self.weights.get(name, points if group.weight else 0)
        is_weighted = self.weights or any(g.weight is not None for g in self.groups.values())
        return self.weights.get(name) if is_weighted else points

    def counts(self, assignment: str) -> bool:
        return bool(self.weight(assignment, 1))


class Policy:
    """`ours` says whether [late] sets the penalty, rather than nbgrader's own plugin."""

    def __init__(self, course: Course, config: Config) -> None:
        rules = course.settings("late", LateRules) or LateRules()
        self.ours, self.free_days = rules.percent_per_day is not None, rules.free_days
        self._percent = rules.percent_per_day or 0
        self._plugin = late_plugin(config)
        self.penalises = bool(self._percent or self._plugin)
        if self._plugin and (self.ours or self.free_days):
            raise RegretlabError(
                "Late work is penalised twice: under [late] in regretlab.toml, and by the late-"
                "submission setting in nbgrader_config.py. Remove one of them."
            )
        if self.free_days and not self.ours:
            raise RegretlabError("regretlab.toml, [late]: free_days needs a percent_per_day too.")

    def penalties(
        self, student: str, earned: dict[str, float], late: timedelta, days: int
    ) -> dict[str, float]:
        """By notebook, as `earned` is. `days` are the started days that were not free."""
        if not self._plugin:
            share = min(100, days * self._percent) / 100
            return {name: round(score * share, 6) for name, score in earned.items()}
        ask, seconds = self._plugin.late_submission_penalty, late.total_seconds()
        return {
            name: min(max(ask(student, score, seconds) or 0.0, 0.0), score)
            for name, score in earned.items()
        }

    def working(self, earned: float, penalty: float, days: int, free: int, left: int) -> str:
        """`left` is how many free days remain after this work."""
        text = f"Late by {counted(days, 'started day')}"
        if free:
            text += f", less {counted(free, 'free day')} ({left} left)"
        if not (penalty or (self._percent and days > free)):
            return f"{text}: no penalty."
        earned, penalty = round(earned, 2), round(penalty, 2)
        if not self.ours:
            return (
                f"{text}: the course's late policy takes {penalty:g} of {counted(earned, 'point')}."
            )
        charged = f"{min(100, (days - free) * self._percent):g}%"
        rate = f"{counted(days - free, 'day')} at {self._percent:g}%"
        return (
            f"{text}: {rate} takes {charged} of {counted(earned, 'point')}, which is {penalty:g}."
        )
