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
_PLAIN = "regretlab.bridge.plain"
_STOCK = "nbgrader.preprocessors"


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
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "results.json"]
    c.CourseDirectory.ignore.append(f"*{BESIDE}")
    # Another exchange, such as ngshare, brings a collector of its own.
    if "collect" not in c.ExchangeFactory and "collect" not in machine_config().ExchangeFactory:
        c.ExchangeFactory.collect = "regretlab.bridge.collect.SafeCollect"
    # These outrank c.ExchangeFactory, wherever that is set, and wrap the classes that it names.
    for user in (c.NbGrader, c.NbGraderAPI):
        user.ExchangeFactory.collect = "regretlab.bridge.exchange.Collect"
        user.ExchangeFactory.release_feedback = "regretlab.bridge.exchange.ReleaseFeedback"
    c.GenerateAssignment.preprocessors = [
        f"{_STOCK}.IncludeHeaderFooter",
        f"{_PLAIN}.InstantiatePlainTests",
        f"{_OURS}.FillPointsTable",
        f"{_STOCK}.LockCells",
        f"{_STOCK}.ClearSolutions",
        f"{_OURS}.KeepAnswersPrivate",
        f"{_STOCK}.ClearOutput",
        f"{_STOCK}.CheckCellMetadata",
        f"{_PLAIN}.SavePlainTests",
        f"{_STOCK}.ClearHiddenTests",
        f"{_STOCK}.ClearMarkScheme",
        f"{_STOCK}.ComputeChecksums",
        f"{_OURS}.ShipKit",
        "regretlab.bridge.cells.SaveCellsKeepingMarks",
    ]
    c.GenerateAssignment.exporter_class = "regretlab.bridge.converters.KeepLastRelease"
    c.GenerateFeedback.exporter_class = "regretlab.bridge.converters.FeedbackAsRegretlab"
    c.Autograde.exporter_class = "regretlab.bridge.converters.GradeAsRegretlab"
    c.Autograde.sanitize_preprocessors = [f"{_OURS}.GradeInSandbox"]
    c.Autograde.autograde_preprocessors = [f"{_PLAIN}.ExecutePlain"]
    c.HTMLExporter.preprocessors = [f"{_OURS}.EscapeNames"]
    c.ExportApp.plugin_class = "regretlab.bridge.export_plugin.CsvExport"


def _gradebook(course: Course, *arguments: Any) -> Any:
    from regretlab.bridge.gradebook import CourseGradebook

    return CourseGradebook(course, *arguments)
