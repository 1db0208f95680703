"""What each release offered is still on offer."""

import importlib
import inspect
import json
import re

import pytest
import typer
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from regretlab.bridge.hooks import configure
from regretlab.cli import app
from regretlab.course import Course
from support.courses import CHECKOUT
from support.released import FIRST, SECOND, unpack

pytestmark = pytest.mark.xdist_group("surfaces")
LIMITS = (
    "cell_cpu_seconds exercise_cpu_seconds submission_cpu_seconds sleep_seconds wall_seconds "
    "memory_mb output_mb reply_mb disk_mb threads file_mb submission_mb files cells cell_kb"
)
IN_NO_MANUAL_OR_COURSE = ("regretkit.checks.saved.Standing", "regretkit.checks.chance.allowance")
PLUGINS = (
    "collect.SafeCollect preprocessors.GradeInSandbox preprocessors.EscapeNames "
    "export_plugin.CsvExport"
)


@pytest.fixture(scope="module", params=[FIRST, SECOND])
def recorded(request, tmp_path_factory):
    return unpack(request.param, tmp_path_factory.mktemp("recorded"))


def test_every_command_and_flag_is_still_offered(recorded):
    then = json.loads((recorded / "surface.json").read_bytes())["commands"]
    now = typer.main.get_command(app).commands
    assert len(then) in (13, 25)
    for name, flags in then.items():
        assert set(flags) <= {flag for each in now[name].params for flag in each.opts}, name


def test_every_public_name_keeps_its_parameters(recorded):
    for module, names in json.loads((recorded / "surface.json").read_bytes())["modules"].items():
        module = re.sub(r"^regretkit\.(sim|plots)", r"subject.\1", module)  # as `upgrade` has it
        for name, parameters in names.items():
            if f"{module}.{name}" in IN_NO_MANUAL_OR_COURSE:
                continue
            value = getattr(importlib.import_module(module), name)
            if parameters:
                now = list(inspect.signature(value).parameters)
                assert now[: len(parameters)] == parameters, f"{module}.{name}"


def test_every_exercise_keeps_its_signature_and_its_points(recorded):
    def tasks(root, assignment):
        master = root / "source" / assignment / f"{assignment}.ipynb"
        found = {}
        for each in json.loads(master.read_bytes())["cells"]:
            meta, source = each["metadata"].get("nbgrader", {}), "".join(each["source"])
            if meta.get("grade") and meta.get("solution"):
                continue  # the questions are the course's own, and `upgrade` guards those in use
            if meta.get("grade"):
                found[meta["grade_id"]] = meta["points"]
            elif meta.get("solution"):
                signature = source[source.index(f"def {meta['grade_id']}(") :].split(":\n")[0]
                found[meta["grade_id"]] = signature
        return found

    shipped = [path.name for path in recorded.glob("course/source/ps*")]
    assert shipped
    for assignment in shipped:
        assert tasks(CHECKOUT, assignment) == tasks(recorded / "course", assignment)


def test_every_limit_can_still_be_set(tmp_path):
    chosen = {name: 100 + index for index, name in enumerate(LIMITS.split())}
    lines = [f"{name} = {value}" for name, value in chosen.items()]
    (tmp_path / "regretlab.toml").write_text("\n".join(["[limits]", *lines]))
    assert {name: getattr(Course(tmp_path).limits, name) for name in chosen} == chosen


@pytest.mark.parametrize("name", PLUGINS.split())
def test_nbgrader_still_finds_each_plugin(name):
    config = Config()
    configure(config)
    assert f"regretlab.bridge.{name}" in str(config)
    assert inspect.isclass(import_item(f"regretlab.bridge.{name}"))
