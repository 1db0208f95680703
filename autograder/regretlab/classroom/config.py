"""Read a course's nbgrader settings, as nbgrader's own commands do.

nbgrader is slow to import, so only what needs one of its objects imports it.
"""

import re
import sys
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jupyter_core.paths import jupyter_config_path, jupyter_data_dir
from traitlets import TraitError
from traitlets.config import Config
from traitlets.config.loader import ConfigFileNotFound, PyFileConfigLoader

from regretlab.course import Course
from regretlab.errors import RegretlabError
from regretlab.files import digest

FIXED_FOLDERS = ("source", "release", "submitted", "autograded", "feedback")
_reading = ContextVar("reading the machine's config", default=False)


def own_config(course: Course) -> Config:
    """As the instructor wrote it."""
    # The config may name a plugin in the course folder. Last, so that it hides no library.
    if str(course.root) not in sys.path:
        sys.path.append(str(course.root))
    config = machine_config()
    config.merge(_read(str(course.root)))
    return config


def load_config(course: Course) -> Config:
    config = own_config(course)
    config.CourseDirectory.root = nbgrader_root(course.root)
    for name in FIXED_FOLDERS:
        if config.CourseDirectory.get(f"{name}_directory", name) != name:
            raise RegretlabError(f"regretlab needs {name}/. Unset {name}_directory in the config.")
    return config


def machine_config() -> Config:
    """What the machine and the user set for every course, such as another exchange."""
    config = Config()
    if not _reading.get():  # one of those files may call `configure`, which calls this
        token = _reading.set(True)
        try:
            for folder in reversed(jupyter_config_path()):
                config.merge(_read(folder))
        finally:
            _reading.reset(token)
    return config


def _read(folder: str) -> Config:
    try:
        # A whole path, since traitlets expands $NAME in a folder that it searches.
        return PyFileConfigLoader(str(Path(folder, "nbgrader_config.py").absolute())).load_config()
    except ConfigFileNotFound:
        return Config()
    except Exception as error:  # the file is the instructor's own Python
        problem = f"{type(error).__name__}: {error}"
        raise RegretlabError(f"nbgrader_config.py in {folder}: {problem}. Mend it.") from None


def nbgrader_root(root: Path) -> str:
    """nbgrader puts this path into globs and a URL. Where it would be misread, give a link."""
    if not re.search(r"[][*?%]", str(root)):
        return str(root)
    link = Path(jupyter_data_dir(), "regretlab", digest([(str(root), b"")])[:16])
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(root, target_is_directory=True)
    return str(link)


def gradebook_file(config: Config) -> Path:
    url = config.CourseDirectory.get("db_url")
    if not url:
        return Path(config.CourseDirectory.root, "gradebook.db").resolve()
    if not (named := re.fullmatch(r"sqlite(?:\+\w+)?:///([^?]+).*", url)):
        raise RegretlabError(
            "regretlab keeps its log in an SQLite gradebook. Copy your database's tables to "
            "gradebook.db, and unset db_url in nbgrader_config.py."
        )
    return Path(unquote(named[1])).resolve()


def course_directory(config: Config, assignment: str = "") -> Any:
    from nbgrader.coursedir import CourseDirectory

    return CourseDirectory(config=config, assignment_id=assignment)


def late_plugin(config: Config) -> Any:
    """None unless the config sets one of nbgrader's late penalties."""
    sections = ("AssignLatePenalties", "LateSubmissionPlugin")
    if not any(config[name] for name in sections if name in config):
        return None
    from nbgrader.plugins import LateSubmissionPlugin
    from nbgrader.preprocessors import AssignLatePenalties

    try:
        step = AssignLatePenalties(config=config)
        step.init_plugin()
    except TraitError as error:
        raise RegretlabError(f"nbgrader_config.py: {error} Mend it.") from None
    plugin = step.plugin_inst
    return (
        None if type(plugin) is LateSubmissionPlugin and plugin.penalty_method == "none" else plugin
    )
