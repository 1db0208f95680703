import json
import os
import stat
import zipfile

import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.record.waits import Reason
from support.courses import cell, released, results, solved, submit
from support.term import waits

USES_MODULE = "from {} import best\ndef largest(values):\n    return best(values)"
MODULE = "import numpy as np\ndef best(values):\n    return int(np.argmax(values))"


def said(result):
    return " ".join(result.notes)


@pytest.mark.parametrize(
    "name",
    [
        "tiny (1).ipynb",
        "TINY.IPYNB",
        "hw/tiny/tiny.ipynb",
        "tiny.ipynb.txt",
        "tiny.json",
        "tiny.txt",
        "tiny",
        "Zoë, 李明 的作业.ipynb",
    ],
)
def test_a_notebook_is_found_by_content(grade, notebook, zipped, name):
    clutter = {
        "__MACOSX/._tiny.ipynb": b"\0\5\26\7",
        "._tiny.ipynb": b"\0\5\26\7",
        ".ipynb_checkpoints/tiny-checkpoint.ipynb": {**notebook, "cells": notebook["cells"][:5]},
    }
    files = {name: notebook, **clutter}
    for given, path in ((files, name), ({"work.zip": zipped(files)}, f"work.zip/{name}")):
        result = grade(files=given)
        assert (result.score, result.notes) == (8, [f"{path} was graded as tiny.ipynb."])


@pytest.mark.parametrize("name", ["tiny.ipynb", "tiny.txt"])
def test_data_beside_a_notebook_is_not_taken_for_one(grade, notebook, name):
    cell(notebook, "largest")["source"] = (
        "import json\nfrom mine import best\nopen('notes.txt').close()\n"
        "ONE = len(json.load(open('results.json'))['cells'])\n"
        "def largest(values):\n    return ONE * best(values)"
    )
    data = {"results.json": {"cells": [{"cell_type": "wall"}]}, "notes.txt": "{1, 2}"}
    result = grade(files={name: notebook, "mine-2.py": MODULE} | data)
    assert (result.score, result.elsewhere, result.review) == (8, {}, [])
    assert not any(each in said(result) for each in data)


def test_a_notebook_without_its_suffix_yields_only_to_work_that_has_it(
    grade, notebook, tiny_original
):
    assert grade(files={"a.ipynb": notebook, "tiny.json": solved(tiny_original)}).score == 8
    in_notepad = json.dumps(notebook).encode("utf-16")
    result = grade(released(tiny_original), {"tiny.txt": in_notepad, "copy": notebook})
    assert (result.score, result.elsewhere, len(result.notes)) == (8, {}, 1)


def test_a_zip_with_windows_separators_keeps_its_folders(grade, notebook, zipped):
    cell(notebook, "largest")["source"] = USES_MODULE.format("mine")
    archive = zipped({"hw\\": "", "hw\\tiny.ipynb": notebook, "hw\\mine.py": MODULE})
    assert grade(files={"hw.ZIP": archive}).score == 8


def test_two_different_notebooks_with_wrong_names_need_a_person(grade, notebook, tiny_original):
    result = grade(files={"a.ipynb": notebook, "b.ipynb": solved(tiny_original)})
    assert (result.status, result.score) == ("unreadable", None)
    assert "a.ipynb and b.ipynb differ" in said(result)


def test_copies_are_resolved_where_that_is_safe(grade, notebook, tiny_original):
    assert grade(files={"a.ipynb": notebook, "b.ipynb": notebook}).score == 8
    result = grade(notebook, {"tiny (1).ipynb": solved(tiny_original)})
    assert (result.score, "not the other copies" in said(result)) == (8, True)
    result = grade(released(tiny_original), {"tiny (1).ipynb": notebook})
    assert (result.score, "tiny (1).ipynb was graded" in said(result)) == (8, True)


@pytest.mark.parametrize("name", ["tiny.ipynb", "hw/Tiny.ipynb"])
def test_an_old_copy_does_not_stand_in_for_a_damaged_main_file(grade, notebook, name):
    result = grade(files={name: b'{"cells": [', "old.ipynb": notebook})
    assert (result.status, result.notes[0].split(":")[0]) == (
        "unreadable",
        f"{name} is cut short or damaged",
    )


def test_a_damaged_extra_notebook_is_only_noted(grade, notebook):
    result = grade(notebook, {"Untitled.ipynb": b""})
    assert (result.score, "Not graded: Untitled.ipynb is empty" in said(result)) == (8, True)


def test_stray_modules_and_an_edited_kit_have_no_effect(grade, notebook):
    broken = "raise SystemExit"
    strays = ["numpy.py", "random.py", "conftest.py", "sitecustomize.py", "test_public.py"]
    strays += ["numpy/__init__.py", "regretkit/__init__.py", "regretkit.py", "public_cases.json"]
    result = grade(notebook, dict.fromkeys(strays, broken))
    assert result.exercises == grade(notebook).exercises
    assert "numpy.py was ignored" in said(result)


@pytest.mark.parametrize("path", ["helpers.py", "lib/helpers.py", "solutions.py", "größe.py"])
def test_a_students_own_module_is_importable(grade, notebook, path):
    module = path.removesuffix(".py").replace("/", ".")
    cell(notebook, "largest")["source"] = USES_MODULE.format(module)
    assert grade(notebook, {path: MODULE}).score == 8
    assert grade(notebook).score == 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [{"cell_type": "co', "is cut short"),
        (b"", "is empty"),
        (b"\xef\xbb\xbf<!DOCTYPE html><html>", "is an HTML page"),
        (b"%PDF-1.7\n\xe2\xe3", "is a PDF"),
        (b"PK\x03\x04\xff\xfe", "is a zip"),
        ('{"cells": ["é"]}'.encode("cp1252"), "is not UTF-8"),
        (b'{\n<<<<<<< HEAD\n"cells": []', "merge conflict"),
        (b'{"worksheets": []}', "not a notebook in format 4"),
        (b"[" * 100_000, "is not a notebook"),
        (b"def average(values): ...", "is not a notebook"),
        (b'{"cells": []}', "Is it the wrong one?"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_notebook_gets_a_message_and_no_mark(grade, content, cause):
    result = grade(content)
    assert (result.status, result.score) == ("unreadable", None)
    assert {exercise.score for exercise in result.exercises} == {None}
    assert cause in result.notes[0]


def test_a_submission_without_a_notebook_says_what_it_has(grade, notebook, zipped):
    assert "There is only tiny.pdf." in said(grade(files={"tiny.pdf": b"%PDF"}))
    nested = zipped({"inner.zip": zipped({"tiny.ipynb": notebook})})
    assert "inner.zip is a zip inside a.zip" in said(grade(files={"a.zip": nested}))
    files = {"tiny.ipynb": notebook}
    for archive in (zipped(files)[:-30], zipped(files, zipfile.ZIP_BZIP2)):
        result = grade(files={"a.zip": archive})
        assert (result.status, "a.zip is damaged" in said(result)) == ("unreadable", True)


def test_links_and_fifos_are_never_opened(grade_folder, notebook, tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "submitted"
    outside.mkdir(), folder.mkdir()
    (outside / "tiny.ipynb").write_text(json.dumps(notebook))
    (folder / "tiny.ipynb").symlink_to(outside / "tiny.ipynb")
    (folder / "work").symlink_to(outside)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "timestamp.txt")
    (tmp_path / "link").symlink_to(outside)

    result = grade_folder(folder)

    assert result.status == "unreadable"
    assert said(result).count("is a link or a special file") == 4
    assert grade_folder(tmp_path / "link").status == "refused"


def test_zip_entries_that_point_outside_are_ignored(grade, notebook, zipped, tmp_path):
    link = zipfile.ZipInfo("helpers.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = ["../up.py", "a/../../up.py", "..\\up.py", str(tmp_path / "absolute.py"), link]
    result = grade(files={"a.zip": zipped({"tiny.ipynb": notebook} | dict.fromkeys(escapes, "x"))})
    assert (result.score, said(result).count("points outside it")) == (8, 4)  # two are alike
    assert not list(tmp_path.iterdir())


def test_zip_names_that_no_disk_can_hold_are_noted(grade, notebook, zipped):
    names = ["x" * 300, "y" * 60_000, "data", "data/inside"]
    result = grade(files={"a.zip": zipped({"tiny.ipynb": notebook} | dict.fromkeys(names, "x"))})
    assert (result.score, len(result.notes)) == (8, 5)
    assert len(said(result)) < 1000


def test_a_file_name_cannot_steer_a_terminal(grade, notebook):
    result = grade(files={"a\x1b[2J\n\udcff.ipynb": notebook})
    assert (result.score, result.notes) == (8, ["a?[2J??.ipynb was graded as tiny.ipynb."])


def test_odd_student_names_missing_receipts_and_superseded_results(tiny, notebook):
    students = ["Zoë O'Neil, Jr", "李 明"]
    for student in students:
        submit(tiny, student, notebook, timestamp=None)
    grade_assignment(tiny, "tiny", jobs=1)
    assert waits(tiny).keys() <= {Reason.UNMARKED}
    assert [results(tiny, student)["score"] for student in students] == [8, 8]

    submit(tiny, students[0], b"<html>")
    submit(tiny, students[1], {"cells": [{}] * 1001})
    grade_assignment(tiny, "tiny", jobs=1)

    for student, status in zip(students, ["unreadable", "refused"], strict=True):
        record = results(tiny, student)
        assert (record["status"], record["score"]) == (status, None)
        assert record["superseded"]["score"] == 8
