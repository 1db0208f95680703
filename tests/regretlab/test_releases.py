"""A clone holds releases without their copies of the kit, and no route hands one out like that."""

import subprocess
import zipfile

import pytest

from regretlab.authoring.init import init_course
from regretlab.course import KIT
from regretlab.files import packaged_files, tree
from regretlab.releases import complete_releases
from support.courses import CHECKOUT, clone_real_course, run

NAME = "ps1_bandits"
COPIES = {"regretkit/student/status.py", "subject/sim/bandits.py", "subject/plots/style.py"}


@pytest.fixture
def clone(tmp_path):
    course = clone_real_course(tmp_path / "clone")
    assert not COPIES & tree(course.release(NAME)).keys()
    return course


def test_nbgrader_releases_a_whole_folder_from_a_new_clone(clone, tmp_path):
    (exchange := tmp_path / "exchange").mkdir()
    run(clone, "nbgrader", "release_assignment", NAME, f"--Exchange.root={exchange}")
    assert tree(exchange / "regretlab/outbound" / NAME).keys() > COPIES


def test_a_handout_from_a_new_clone_is_whole_and_has_no_other_subject_code(clone):
    run(clone, "regretlab", "handout", NAME)
    names = zipfile.ZipFile(clone.root / "handout" / f"{NAME}.zip").namelist()
    assert set(names) > {f"{NAME}/{name}" for name in COPIES}
    assert f"{NAME}/subject/sim/linear.py" not in names


def test_a_course_keeps_its_copies_in_git_and_our_package_does_not(tmp_path):
    course = init_course(tmp_path / "course", lambda line: None)
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    assert (
        set(subprocess.check_output(listing, cwd=course.release(NAME), text=True).split()) > COPIES
    )
    kit = tree(course.release(NAME) / KIT.name)
    assert kit.pop("manifest.json") and kit == tree(KIT)
    assert not {f"release/{NAME}/{name}" for name in COPIES} & packaged_files(CHECKOUT).keys()


def test_a_courses_release_keeps_the_kit_that_it_was_built_with(tiny):
    (tiny.release("tiny") / "regretkit/progress.py").write_text("# as it was then")
    before = tree(tiny.release("tiny"))
    complete_releases(tiny)
    assert tree(tiny.release("tiny")) == before


def test_the_kits_own_checkout_follows_the_kit(clone, monkeypatch):
    complete_releases(clone)
    whole = tree(clone.release(NAME))
    (clone.release(NAME) / "regretkit/from_before_a_pull.py").touch()
    (clone.release(NAME) / "subject/sim/bandits.py").write_text("")
    (kit := clone.root / "autograder/regretkit").symlink_to(KIT)
    monkeypatch.setattr("regretlab.releases.KIT", kit)
    complete_releases(clone)
    assert tree(clone.release(NAME)) == whole


def test_a_damaged_release_is_named_and_the_others_are_completed(clone, capsys):
    (clone.release("ch1_bandits") / "handout.json").write_text("<<<<<<< HEAD")
    complete_releases(clone)
    assert "regretlab build ch1_bandits" in capsys.readouterr().err
    assert tree(clone.release(NAME)).keys() > COPIES
