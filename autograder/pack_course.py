"""The build hook that puts the course in the wheel, for `regretlab init`.

It goes in as one zip: the sandbox may list installed packages, and should see no file names.
"""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # such an install reads the checkout itself
            return
        root = Path(self.root)
        files = runpy.run_path(str(root / "autograder/regretlab/files.py"))
        self._folder = tempfile.TemporaryDirectory()
        path = Path(self._folder.name, "course.zip")
        path.write_bytes(files["zipped"](files["packaged_files"](root)))
        build_data["force_include"][str(path)] = "regretlab/course.zip"
