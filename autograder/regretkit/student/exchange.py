"""What nbgrader's Submit would refuse, before the server sees anything."""

from pathlib import Path

_USUAL_LIMIT = 100_000_000  # bytes, for a file and for the folder


def submit_problems(folder: Path) -> list[str]:
    """Each completes "Not ready:". It counts hidden files too, such as Jupyter's checkpoints."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    sizes = {path.relative_to(folder): path.stat().st_size for path in files}
    if (total := sum(sizes.values())) <= _USUAL_LIMIT or not (limits := _limits()):
        return []
    largest, (per_file, in_all) = max(sizes, key=sizes.__getitem__), limits
    if total > in_all:
        spare = sum(size for path, size in sizes.items() if ".ipynb_checkpoints" in path.parts)
        remedy = f"Its largest file is {largest}."
        if total - spare <= in_all:
            remedy = "Save, run `!rm -r .ipynb_checkpoints`, and submit before you save again."
        said = f"this folder has {total / 1e6:.0f} MB, and nbgrader's Submit takes"
        return [f"{said} {in_all / 1e6:.0f}. {remedy}"]
    if sizes[largest] > per_file:
        return [f"nbgrader's Submit leaves out {largest}, as it is over {per_file / 1e6:.0f} MB."]
    return []


def _limits() -> tuple[int, int] | None:
    """For a file and for the folder. None without nbgrader, as then the work goes another way."""
    try:
        from nbgrader.apps import NbGrader
        from nbgrader.coursedir import CourseDirectory
    except ImportError:
        return None
    app = NbGrader()
    app.load_config_file()
    course = CourseDirectory(config=app.config)
    return 1000 * course.max_file_size, 1000 * course.max_dir_size
