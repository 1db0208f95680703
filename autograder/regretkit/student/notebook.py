"""check() and ready(), which judge the answers that are defined in this kernel."""

import os
import sys
from typing import Any

from regretkit.reading.layout import Task, assignment_folder, handout_layouts
from regretkit.student.kinds import kind_named
from regretkit.student.kinds.exercise import live_report
from regretkit.student.running import GRADING_FLAG


def check(function: Any) -> None:
    """Run an exercise's public tests on your answer, and say what is wrong first."""
    if GRADING_FLAG not in os.environ:
        task = _task_of(function, sys._getframe(1).f_code.co_names)
        kind_named(task.kind).check(task.name, function)


def ready(*functions: Any) -> bool:
    """Whether these answers pass their public tests. If not, say which are awaited."""
    if GRADING_FLAG in os.environ:
        return False
    mentioned, waiting = sys._getframe(1).f_code.co_names, []
    for answer in functions:
        report = live_report(name := _task_of(answer, mentioned).name, answer)
        if report.message:
            waiting.append(f"{name} ({'its check fails' if report.attempted else 'not attempted'})")
    if waiting:
        print(f"This experiment waits for {', '.join(waiting)}.")
    return not waiting


def _task_of(answer: Any, mentioned: tuple[str, ...]) -> Task:
    """A decorated or aliased answer has another __name__, so go by the notebook's variable.

    Two variables may hold one value, so those that the caller has `mentioned` come first.
    """
    folder, live = assignment_folder(), vars(sys.modules["__main__"])
    tasks = {t.name: t for layout in handout_layouts(folder) for t in layout.tasks if t.by_machine}
    if not tasks:
        raise FileNotFoundError(
            f"The checks are not in {folder}. Keep the notebook in the folder it came in."
        )
    own_name = getattr(answer, "__name__", repr(answer))
    holding = (n for n in (*mentioned, *tasks) if n in tasks and n in live and live[n] is answer)
    if (name := next(holding, own_name)) not in tasks:
        raise ValueError(f"{own_name} is not an exercise. Pass one of: {', '.join(tasks)}.")
    return tasks[name]
