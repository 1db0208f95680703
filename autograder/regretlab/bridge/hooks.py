"""The settings that route nbgrader's own commands through regretlab."""

import os
import sys
import sysconfig
from functools import partial
from pathlib import Path
from typing import Any

from regretlab.classroom.config import machine_config, nbgrader_root
from regretlab.course import Course
from regretlab.files import BESIDE
from regretlab.releases import complete_releases

_OURS = "regretlab.bridge.preprocessors"
# nbgrader's own, by name: it is slow to import, and every command reads the config.
_STOCK_STEPS = [
    f"nbgrader.preprocessors.{name}"
    for name in (
        *("IncludeHeaderFooter", "InstantiateTests", "LockCells", "ClearSolutions", "ClearOutput"),
        *("CheckCellMetadata", "ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums"),
    )
]


def configure(c: Any) -> None:
    # nbgrader runs `alembic` by name, and systemd and cron activate no environment.
    if (scripts := sysconfig.get_path("scripts")) not in os.get_exec_path():
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])
    if "root" in c.CourseDirectory:
        c.CourseDirectory.root = nbgrader_root(Path(c.CourseDirectory.root))
    # In a new clone no release has its kit yet, and release_assignment would not notice.
    course = Course(Path(c.CourseDirectory.get("root", ".")).resolve())
    complete_releases(course)
    if commands := sys.modules.get("nbgrader.apps.dbapp"):  # `nbgrader db` has no plugins
        vars(commands)["Gradebook"] = partial(_gradebook, course)
    # autograde copies a student's files into autograded/, where a results.json would pass as ours.
    ignored = [".*", "*.pyc", "__pycache__", "feedback", "results.json", f"*{BESIDE}"]
    c.CourseDirectory.ignore = list(dict.fromkeys([*_own(c.CourseDirectory, "ignore"), *ignored]))
    # Another exchange, such as ngshare, brings a collector of its own.
    if "collect" not in c.ExchangeFactory and "collect" not in machine_config().ExchangeFactory:
        c.ExchangeFactory.collect = "regretlab.bridge.collect.SafeCollect"
    # These outrank c.ExchangeFactory, wherever that is set, and wrap the classes that it names.
    for user in (c.NbGrader, c.NbGraderAPI):
        user.ExchangeFactory.collect = "regretlab.bridge.exchange.Collect"
        user.ExchangeFactory.release_feedback = "regretlab.bridge.exchange.ReleaseFeedback"
    own_steps = _own(c.GenerateAssignment, "preprocessors")
    c.GenerateAssignment.preprocessors = _with_our_steps(own_steps or _STOCK_STEPS)
    c.GenerateAssignment.exporter_class = "regretlab.bridge.converters.KeepLastRelease"
    c.GenerateFeedback.exporter_class = "regretlab.bridge.converters.FeedbackAsRegretlab"
    c.Autograde.exporter_class = "regretlab.bridge.converters.GradeAsRegretlab"
    c.Autograde.sanitize_preprocessors = [f"{_OURS}.GradeInSandbox"]
    c.Autograde.autograde_preprocessors = []
    c.HTMLExporter.preprocessors = [f"{_OURS}.EscapeNames"]
    if "plugin_class" not in c.ExportApp:
        c.ExportApp.plugin_class = "regretlab.bridge.export_plugin.CsvExport"


def _own(section: Any, name: str) -> list[Any]:
    """A list that the config has already set, or added to."""
    value = section.get(name, [])
    return list(value if isinstance(value, (list, tuple)) else value.get_value([]))


def _with_our_steps(steps: list[Any]) -> list[Any]:
    """Ours keep back what is secret before nbgrader clears it. The gradebook is filled last."""
    names = [getattr(step, "__name__", step).rpartition(".")[2] for step in steps]
    if "KeepBack" in names:  # the machine's config has called `configure` too
        return steps
    clearing = [at for at, name in enumerate(names) if name in ("LockCells", "ClearSolutions")]
    first = min(clearing, default=0)
    rest = [
        step for step, name in zip(steps[first:], names[first:], strict=True) if name != "SaveCells"
    ]
    cleared = names.index("ClearSolutions") + 1 - first if "ClearSolutions" in names else 0
    rest.insert(cleared, f"{_OURS}.Complete")
    return [
        *steps[:first],
        f"{_OURS}.UpdateMetadata",
        f"{_OURS}.KeepBack",
        *rest,
        f"{_OURS}.KeepAnswersPrivate",
    ]


def _gradebook(course: Course, *arguments: Any) -> Any:
    from regretlab.bridge.gradebook import CourseGradebook

    return CourseGradebook(course, *arguments)
