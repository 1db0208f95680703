"""What git takes of a course."""

import re
import subprocess

# Anything but the course's own material and settings.
PERSONAL = re.compile(
    r"^(?!(source|release|solutions|autograder)/"
    r"|(\.gitignore|\.regretlab-origin\.json|nbgrader_config\.py|regretlab\.toml)$)"
)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Kim", "-c", "user.email=kim@example.edu", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def staged(course):
    """By `git add -A`."""
    git(course.root, "init")
    git(course.root, "add", "-A")
    return set(git(course.root, "ls-files", "-z").split("\0")) - {""}
