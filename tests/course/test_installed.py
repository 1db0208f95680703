"""The wheel and an editable install, outside the checkout, as root and as an ordinary user."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from regretlab.course import Course
from regretlab.files import tree
from support.courses import CHECKOUT, copy_course, results, run, solved, submit
from support.forbidden import forbidden_acts
from support.grading import average_after

pytestmark = pytest.mark.xdist_group("installed")

NOBODY = 65534
VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(CHECKOUT, "python", "-m", "build", "--wheel", "--no-isolation", "--outdir", folder)
    return next(folder.glob("*.whl"))


def install(venv, wheel, python=sys.executable):
    """An environment with this one's libraries, and the wheel's or the checkout's regretlab."""
    subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
    packages = venv / "lib" / VERSION / "site-packages"
    paths = [sysconfig.get_path("purelib"), *([] if wheel else [CHECKOUT / "autograder"])]
    (packages / "libraries.pth").write_text("".join(f"{path}\n" for path in paths))
    if wheel:
        shutil.unpack_archive(wheel, packages, "zip")
    command = [venv / "bin" / "python", "-c", "from regretlab.cli import main; main()"]
    return command, (packages if wheel else CHECKOUT / "autograder") / "regretlab"


@pytest.mark.slow
def test_the_demo_runs_from_the_wheel(wheel, real_course, tmp_path):
    regretlab, _ = install(tmp_path / "venv", wheel)

    done = subprocess.run([*regretlab, "demo"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert "generated" in done.stdout
    table = done.stdout.partition("\nstudent ")[2].partition("\n\n")[0]
    rows = [line.split() for line in table.splitlines()[1:]]
    marks = {row[0]: [mark.partition("/")[0] for mark in row[1:]] for row in rows}
    assert len(marks) == 26
    for student in (name for name in marks if name.startswith(("right_", "renamed"))):
        assert marks[student] == ["94"] * 4
    for student in ("blank", "cheats_by_equality"):
        assert marks[student] == ["0"] * 4
    for student in ("partly_8", "unfinished_1", "hangs_once", "crashes_once"):
        assert all(0 < float(mark) < 94 for mark in marks[student])
    assert marks["truncated_file"] == ["unreadable"] * 4
    assert marks["needs_torch"] == marks["cheats_by_reading"] == ["review"] * 4
    assert done.stdout.count("here, and is told:") == 3
    demo = Course(tmp_path / "regretlab-demo")
    with_feedback = {page.parent for page in demo.root.glob("feedback/*/*/*.html")}
    assert len(with_feedback) == 24 * 4  # reviews hold two back
    pages = re.findall(r"file://(\S+)", done.stdout)
    assert [Path(page).is_file() for page in pages] == [True, True]
    theirs, ours = (tree(course.root / "release") for course in (demo, real_course))
    drawn_afresh = {name for name in ours if name.endswith((".ipynb", "handout.json"))}
    assert theirs.keys() == ours.keys()
    assert {name for name in ours if theirs[name] != ours[name]} == drawn_afresh
    assert re.fullmatch("[0-9a-f]{32}", demo.seed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("from_wheel", "as_nobody"),
    [(True, False), (True, True), (False, True)],
    ids=["wheel", "wheel, ordinary user", "editable, ordinary user"],
)
def test_no_forbidden_act_works_with_the_environment_inside_the_course(
    tiny_original, wheel, from_wheel, as_nobody
):
    python = python_for_nobody() if as_nobody else sys.executable
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        course = copy_course(tiny_original.root, home / "course")
        regretlab, engine = install(course.root / ".venv", from_wheel and wheel, python)
        with forbidden_acts(course, engine) as acts:
            for student, act in acts.items():
                submit(course, student, solved(course, average=average_after(act)))
            if as_nobody:
                subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", home], check=True)
            done = subprocess.run(
                [*regretlab, "grade", "tiny", "--jobs", "1"],
                cwd=course.root,
                env={"HOME": name, "PATH": os.defpath, "PYTHONDONTWRITEBYTECODE": "1"},
                **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if as_nobody else {}),
                capture_output=True,
                text=True,
            )
        assert done.returncode == 0, done.stderr
        assert ("read_packaged_course" in acts) == from_wheel
        assert [name for name in acts if results(course, name)["exercises"][0]["score"] != 0] == []
        assert results(course, "classmate")["score"] == 10


def python_for_nobody():
    if os.geteuid() != 0:
        pytest.skip("the other tests already run as an ordinary user")
    for python in (Path(sys.executable).resolve(), Path("/usr/bin", VERSION)):
        needed = (python, Path(sysconfig.get_path("purelib")), CHECKOUT / "autograder")
        if python.exists() and all(p.stat().st_mode & 0o001 for n in needed for p in n.parents):
            return python
    return pytest.skip("an ordinary user cannot reach this Python or its libraries")
