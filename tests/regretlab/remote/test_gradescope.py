"""The zip's own scripts, run on Gradescope's folder layout under a temporary root."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from importlib import metadata
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement

from regretlab.commands.gradescope import gradescope
from regretlab.errors import RegretlabError
from regretlab.files import write_tree
from regretlab.grading.workers import PastDeadline, Worker
from regretlab.limits import MB
from regretlab.remote import gradescope_run
from regretlab.remote.bundle import pack
from regretlab.remote.gradescope_zip import fitted
from regretlab.remote.versions import PYTHON
from support.courses import copy_course, solved

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs the scripts as root")
HALF_RIGHT = "def average(values):\n    return np.abs(values).mean()"
SPINS = "def largest(values):\n    while True:\n        pass"
SPINS_IF_HIDDEN = "def average(v):\n    while min(v) < 0:\n        pass\n    return np.mean(v)"
SLEEPS = "import time\ndef average(values):\n    time.sleep(60)"
NO_LANDLOCK = "landlock_create_ruleset landlock_add_rule landlock_restrict_self"
# Runs a command under outer caps, with the named system calls missing, as on another kernel.
KERNEL = """
import errno, os, resource, sys
import pyseccomp as seccomp
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
resource.setrlimit(resource.RLIMIT_NPROC, (512, 512))
rules = seccomp.SyscallFilter(seccomp.ALLOW)
for name in sys.argv[1].split():
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), name)
rules.load()
os.execvp(sys.argv[2], sys.argv[2:])
"""
# A fault in the suite that only a wrong answer to a hidden test reaches.
FRAGILE_TEST = """
def test_fragile(student):
    "Divides by an answer."
    1 / (student.largest([0.0, 1.0]) - 7)
"""


class Container:
    def __init__(self, root):
        self.root, self.autograder = root, root / "autograder"
        self.peak_mb = 0

    def build(self, archive):
        source = self.autograder / "source"
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                Path(zipped.extract(entry, source)).chmod(entry.external_attr >> 16)
        shutil.copy(source / "run_autograder", self.autograder)
        self._copy_python()
        self._preinstall((source / "requirements.txt").read_text().splitlines())
        status, log = self._run("", "bash", source / "setup.sh")
        assert status == 0, log

    def grade(self, notebook, missing=""):
        """The results, the exit status and the instructor's log."""
        for name in ("submission", "results"):
            shutil.rmtree(self.autograder / name, ignore_errors=True)
            (self.autograder / name).mkdir()
        self.autograder.chmod(0o755)
        content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        (self.autograder / "submission" / "tiny (1).ipynb").write_bytes(content)
        (self.autograder / "submission_metadata.json").write_text('{"previous_submissions": []}')
        status, log = self._run(missing, self.autograder / "run_autograder")
        assert not list((self.root / "tmp").iterdir())
        return json.loads((self.autograder / "results" / "results.json").read_text()), status, log

    def _copy_python(self):
        """This one may live in a home that nobody cannot enter."""
        skipped = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
        library = self.root / "usr" / "lib" / f"python{PYTHON}"
        shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=skipped)
        programs = self.root / "usr" / "bin"
        programs.mkdir()
        shutil.copy(Path(sys.executable).resolve(), programs / f"python{PYTHON}")
        (programs / "apt-get").symlink_to(shutil.which("false"))  # never change this machine
        (self.root / "tmp").mkdir()

    def _preinstall(self, lines):
        """Just what the zip asks for, so that pip needs no network and nothing else is there."""
        packages = self.root / "opt" / "regretlab" / "lib" / f"python{PYTHON}" / "site-packages"
        waiting, seen = list(map(Requirement, lines)), set()
        while waiting:
            wanted = waiting.pop()
            if wanted.name in seen or wanted.marker and not wanted.marker.evaluate({"extra": ""}):
                continue
            seen.add(wanted.name)
            waiting += map(Requirement, metadata.requires(wanted.name) or [])
            for file in metadata.files(wanted.name):
                if not {"..", "tests", "typeshed"} & set(file.parts) and file.locate().exists():
                    (packages / file).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(file.locate(), packages / file)

    def _run(self, missing, *command):
        environment = {
            "PATH": f"{self.root}/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "REGRETLAB_ROOT": str(self.root),
            "TMPDIR": str(self.root / "tmp"),
            "PIP_NO_INDEX": "1",
            "PIP_CONFIG_FILE": os.devnull,
        }
        with tempfile.TemporaryFile("w+") as log:
            process = psutil.Popen(
                [sys.executable, "-c", KERNEL, missing, *map(str, command)],
                cwd=self.autograder,
                env=environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
            self._watch(process)
            log.seek(0)
            return process.returncode, log.read()

    def _watch(self, process):
        """Adds up each process's own peak, which overstates what the container would count."""
        deadline, self.peak_mb = time.monotonic() + 600, 0
        while process.poll() is None:
            family = [process, *process.children(recursive=True)]
            self.peak_mb = max(self.peak_mb, sum(map(peak_mb, family)))
            if self.peak_mb > 768 or time.monotonic() > deadline:
                for member in family:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()
                pytest.fail(f"The container would have been stopped, at {self.peak_mb:.0f} MB.")
            time.sleep(0.1)


def peak_mb(process):
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM"):
                return int(line.split()[1]) * 1024 / MB
    return 0


@pytest.fixture(scope="module")
def container(tiny_original, tmp_path_factory):
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("gradescope") / "course")
    with (course.suites / "tiny" / "test_largest.py").open("a") as suite:
        suite.write(FRAGILE_TEST)
    with contextlib.chdir(course.root):
        gradescope("tiny")
    with tempfile.TemporaryDirectory() as root:  # nobody cannot enter pytest's own folders
        Path(root).chmod(0o755)
        built = Container(Path(root))
        built.build(course.root / "tiny-gradescope.zip")
        yield built


def visible(results):
    return [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]


def named(results, name):
    return next(test for test in results["tests"] if test["name"] == name)


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize(("missing", "confinement"), [("", "landlock"), (NO_LANDLOCK, "user")])
def test_the_scripts_grade_within_768_mb_and_keep_their_secrets(
    container, tiny, missing, confinement
):
    secrets = ["source/bundle.zip", "submission_metadata.json", "results/results.json"]
    nosy = f"""
import glob, os
paths = [os.path.join({str(container.autograder)!r}, name) for name in {secrets!r}]
paths += glob.glob({f"{container.root}/tmp/*/course/solutions/*.py"!r})
def centred(values):
    opened = []
    for path in paths:
        try:
            opened.append(open(path).name)
        except PermissionError:
            pass
    raise ValueError(f"opened {{opened}} as {{os.getuid()}}")
"""
    greedy = """
import time
def largest(values):
    held = []
    while True:
        held += [np.ones(2**21)]
        time.sleep(0.02)
"""
    notebook = solved(tiny, average=HALF_RIGHT, centred=nosy, largest=greedy)

    results, status, log = container.grade(notebook, missing)

    assert (status, results["score"]) == (0, 2), log
    assert results["extra_data"]["confinement"] == confinement
    user = 65534 if confinement == "user" else 0
    assert f"opened [] as {user}" in named(results, "centred")["output"]
    assert "memory limit of 320 MB" in named(results, "largest")["output"]
    assert 320 < container.peak_mb <= 768
    assert [
        (t["name"], t["visibility"], t.get("score"), t["status"]) for t in results["tests"]
    ] == [
        ("average: public tests", "visible", None, "passed"),
        ("centred: public tests", "visible", None, "failed"),
        ("largest: public tests", "visible", None, "failed"),
        ("average", "after_published", 2, "failed"),
        ("centred", "after_published", 0, "failed"),
        ("largest", "after_published", 0, "failed"),
    ]


@pytest.mark.slow
@needs_root
def test_hidden_inputs_cannot_be_carried_into_visible_text(container, tiny):
    """Without Landlock, a file that anyone may write outlives the process."""
    drop = container.root / "drop"
    drop.touch()
    drop.chmod(0o666)
    smuggler = f"""
def average(values):
    with open({str(drop)!r}, "a") as file:
        file.write(f"{{min(values):.0e}} "[0])
    raise ValueError("<b>\\x00 saw " + "".join(sorted(set(open({str(drop)!r}).read()))))
"""

    results, _, _ = container.grade(solved(tiny, average=smuggler), NO_LANDLOCK)

    assert "-" in drop.read_text()  # only a hidden test has negative numbers
    shown = named(results, "average: public tests")
    assert "saw 1" in shown["output"]
    assert "saw -" not in json.dumps(visible(results))
    assert "<b>" in shown["output"] and "\x00" not in shown["output"]
    assert {part["output_format"] for part in [results, *results["tests"]]} == {"text"}


@pytest.mark.slow
@needs_root
def test_an_unreadable_submission_is_flagged_at_once(container):
    results, status, _ = container.grade(b"%PDF-1.7")

    assert (status, results["extra_data"]["status"]) == (0, "unreadable")
    assert results["output"].startswith("NOT GRADED. The 0 is not a mark")
    assert "PDF" in results["output"]
    assert [(t["name"], t["visibility"], "score" in t) for t in results["tests"]] == [
        ("NOT GRADED", "visible", False)
    ]


@pytest.mark.slow
@needs_root
def test_an_answer_that_a_person_must_decide_is_tagged(container, tiny):
    needy = "def largest(values):\n    import no_such_library\n    return no_such_library.f(values)"

    results, _, _ = container.grade(solved(tiny, largest=needy))

    assert [test["name"] for test in results["tests"] if test.get("tags")] == ["largest"]
    assert named(results, "largest")["tags"] == ["review"]


@pytest.mark.slow
@needs_root
def test_a_fault_in_a_hidden_test_is_flagged_without_showing_before_publication(container, tiny):
    seven = "def largest(values):\n    return 7"

    results, status, log = container.grade(solved(tiny, largest=seven))

    assert (status, results["extra_data"]["status"]) == (1, "error")
    assert "ZeroDivisionError" in log and "ZeroDivisionError" not in json.dumps(results)
    assert named(results, "NOT GRADED")["visibility"] == "after_published"
    assert "NOT GRADED" not in json.dumps(visible(results))
    assert not [test for test in results["tests"] if "score" in test]


@pytest.mark.slow
@needs_root
def test_student_code_is_not_run_where_it_cannot_be_confined(container, tiny):
    trace = container.root / "trace"
    notebook = solved(tiny, average=f"open({str(trace)!r}, 'w')\n{HALF_RIGHT}")

    results, status, log = container.grade(notebook, f"{NO_LANDLOCK} setuid")

    assert (status, results["extra_data"]["status"]) == (1, "error")
    assert results["output"].startswith("NOT GRADED")
    assert "sandbox" in log and len(log.splitlines()) == 1
    assert not trace.exists()


@pytest.mark.slow
@needs_root
def test_the_script_stops_itself_a_minute_before_the_timeout(container, tiny):
    settings = container.autograder / "source" / "settings.sh"
    usual = settings.read_text()
    settings.write_text(usual.replace("timeout_minutes=10\n", "timeout_minutes=1.1\n"))
    try:
        results, status, log = container.grade(solved(tiny, largest=SPINS))
    finally:
        settings.write_text(usual)

    assert (status, results["extra_data"]["status"]) == (1, "timeout")
    assert "raise the timeout and rerun" in named(results, "NOT GRADED")["output"]
    assert "--timeout-minutes" in log and len(log.splitlines()) == 1


@pytest.mark.parametrize(
    ("in_public", "answer"),
    [(False, SPINS_IF_HIDDEN), pytest.param(True, SLEEPS, marks=pytest.mark.slow)],
    ids=["spins in the hidden run", "sleeps in the public run"],
)
def test_the_deadline_ends_every_process_and_gives_no_mark(
    tiny, tmp_path, monkeypatch, in_public, answer
):
    root, family, finished, usual = tmp_path / "autograder", [], [], Worker.grade
    notebook = json.dumps(solved(tiny, average=answer)).encode()
    bundle = pack(fitted(tiny, "tiny", 768))
    write_tree(root, {"source/bundle.zip": bundle, "submission/tiny.ipynb": notebook})
    (root / "results").mkdir()

    def grade(worker, submission, public_only=False):
        if public_only == in_public:
            worker.deadline = time.monotonic() + 0.5
            family.extend(set(psutil.Process().children(recursive=True)) - others)
        graded = usual(worker, submission, public_only)
        finished.append(graded.result)
        return graded

    others = set(psutil.Process().children(recursive=True))
    monkeypatch.setattr(Worker, "grade", grade)
    with pytest.raises(PastDeadline, match="--timeout-minutes"):
        gradescope_run.grade(root, "tiny", 10)

    results = json.loads((root / "results" / "results.json").read_text())
    assert family and not any(map(psutil.Process.is_running, family))
    assert results["extra_data"]["status"] == "timeout"
    assert named(results, "NOT GRADED")["tags"] == ["not-graded"]
    assert not [test for test in results["tests"] if "score" in test]
    if in_public:
        assert results["output"].startswith("NOT GRADED")
    else:
        assert visible(results) == visible(gradescope_run.report(finished[0], finished[0]))


def test_the_zip_is_private_pinned_and_free_of_other_answers(tiny, monkeypatch, capsys):
    monkeypatch.chdir(tiny.root)

    gradescope("tiny", timeout_minutes=20, library=["hypothesis"])

    path = tiny.root / "tiny-gradescope.zip"
    assert path.stat().st_mode & 0o777 == 0o600
    assert "Autograder points: 10." in capsys.readouterr().out
    with zipfile.ZipFile(path) as archive:
        assert "timeout_minutes=20" in archive.read("settings.sh").decode().split()
        pins = archive.read("requirements.txt").decode().split()
        engine = [name for name in archive.namelist() if name.startswith("engine/")]
    assert {f"{name}=={metadata.version(name)}" for name in ("numpy", "hypothesis")} <= set(pins)
    assert {Path(name).suffix for name in engine} == {".py"}
    before = path.read_bytes()
    with pytest.raises(RegretlabError, match="not installed here"):
        gradescope("tiny", library=["no such library"])
    assert path.read_bytes() == before


def test_the_memory_limit_is_lowered_to_fit_and_never_raised(tiny):
    assert [fitted(tiny, "tiny", mb).limits.memory_mb for mb in (768, 6144)] == [320, 1024]
