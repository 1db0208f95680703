"""gradescope."""

from typing import Annotated

import typer

from regretlab.commands.options import Assignment


def gradescope(
    assignment: Assignment,
    container_mb: Annotated[
        int, typer.Option(min=768, help="The memory that you give the autograder on Gradescope.")
    ] = 768,
    timeout_minutes: Annotated[
        int, typer.Option(min=2, max=40, help="The timeout that you give it on Gradescope.")
    ] = 10,
    library: Annotated[
        list[str] | None, typer.Option(help="Another installed library that the assignment needs.")
    ] = None,
) -> None:
    """Write the autograder zip to upload to Gradescope."""
    from regretkit.reading.layout import notebook_layouts
    from regretlab.course import Course
    from regretlab.files import write_whole
    from regretlab.record.opening import refresh
    from regretlab.remote.gradescope_zip import autograder_zip, fitted

    course = Course.here()
    assignment = course.released(assignment)
    path = course.root / f"{assignment}-gradescope.zip"
    with course.locked():
        refresh(course)  # an earlier release kept the history of its cells elsewhere
        setup = fitted(course, assignment, container_mb)
        layouts = notebook_layouts(setup.handout)
        # Made in the private folder, so that other users can never open it.
        draft = course.state / path.name
        write_whole(draft, autograder_zip(setup, timeout_minutes, library or []))
        draft.chmod(0o600)
        draft.replace(path)
    tasks = [task for layout in layouts for task in layout.tasks]
    points = sum(task.points for task in tasks if task.by_machine)
    print(f"Wrote {path.name}. It holds the answers and the seed, so give it only to Gradescope.")
    print(f"Autograder points: {points:g}. Student code may use {setup.limits.memory_mb:g} MB.")
    if written := sum(task.points for task in tasks if not task.by_machine):
        print(f"Written answers are worth {written:g} more; enable manual grading for them.")
