import io
import json
import stat
import zipfile
from dataclasses import replace

import pytest
from IPython.core import inputtransformer2

from regretkit.intake.archives import with_zips_opened
from regretkit.intake.folder import Refused
from regretkit.reading.cells import read_cells
from regretkit.reading.layout import notebook_layouts
from regretkit.reading.matching import match_cells
from regretkit.reading.program import program
from regretlab.files import write_tree
from regretlab.intake.folder import read_submission
from regretlab.limits import MB, Limits
from support.courses import cell, code_cell

SMALL = replace(Limits(), file_mb=1, submission_mb=2, files=10)
PAST_A_LIMIT = {
    "limit of 1 MB for a file": {"tiny.ipynb": bytes(MB + 1)},
    "limit of 2 MB in all": {name: bytes(MB) for name in "abc"},
    "limit of 10 files": {f"data/{number}": b"" for number in range(11)},
}


def refusal(result):
    assert (result.status, result.score) == ("refused", None)
    return result.notes[0]


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_folder_past_a_limit_is_refused_and_keeps_its_timestamp(tmp_path, limit):
    write_tree(tmp_path, PAST_A_LIMIT[limit] | {"timestamp.txt": b"2026-01-10"})
    submission = read_submission(tmp_path, "s1", SMALL)
    assert limit in submission.refusal
    assert submission.files == {"timestamp.txt": b"2026-01-10"}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_zip_is_held_to_the_limits_by_its_inflated_size(zipped, limit):
    with pytest.raises(Refused, match=limit):
        with_zips_opened({"a.zip": zipped(PAST_A_LIMIT[limit])}, SMALL, [])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ({"attachments": {"a.jpg": {"image/jpeg": "A" * MB}}, "source": ""}, "pasted pictures"),
        ({"source": f"![](data:image/png;base64,{'A' * MB})"}, "pasted pictures"),
        ({"outputs": [{"text": '"attachments": ' + "1" * MB}], "source": ""}, "saved outputs"),
    ],
)
def test_a_notebook_that_is_too_large_is_told_what_fills_it(tmp_path, zipped, cell, cause):
    files = {"tiny.ipynb": json.dumps({"cells": [code_cell("x = 1"), cell]}).encode()}
    write_tree(tmp_path, files)
    assert f"Most of it is {cause}" in read_submission(tmp_path, "s1", SMALL).refusal
    with pytest.raises(Refused, match=cause):
        with_zips_opened({"a.zip": zipped(files)}, SMALL, [])


def test_a_submission_that_is_too_large_is_told_its_largest_files(tmp_path):
    write_tree(tmp_path, {"a.txt": b"a", **{f"{n}.jpg": bytes(MB) for n in range(3)}})
    assert "2.jpg (1 MB), 1.jpg (1 MB)" in read_submission(tmp_path, "s1", SMALL).refusal


def test_zips_share_one_allowance(zipped):
    with pytest.raises(Refused, match="2 MB in all"):
        with_zips_opened({f"{name}.zip": zipped({"x": bytes(MB)}) for name in "abc"}, SMALL, [])


def test_a_submission_exactly_at_the_limits_is_read(tmp_path, zipped):
    files = {"a": bytes(MB), "b": bytes(MB)} | {str(number): b"" for number in range(8)}
    write_tree(tmp_path, files)
    assert read_submission(tmp_path, "s1", SMALL).files == files
    assert len(with_zips_opened({"a.zip": zipped(files)}, SMALL, [])) == 10


def test_an_enormous_file_is_judged_without_being_read(tmp_path):
    with (tmp_path / "video.mp4").open("wb") as sparse:
        sparse.truncate(2**36)
    submission = read_submission(tmp_path, "s1", Limits())
    assert (submission.files, submission.refusal) == ({}, "")
    assert "video.mp4 is larger than the limit of 100 MB" in submission.notes[0]


@pytest.mark.parametrize("clutter", [".git/{}", "__MACOSX/._{}", "._{}", "0/__pycache__/{}"])
@pytest.mark.parametrize("count", [10, 11])
def test_a_zip_and_its_folder_count_only_the_files_that_are_read(tmp_path, zipped, clutter, count):
    own = {f"{number}/data": b"" for number in range(count)}
    files = own | {clutter.format(number): bytes(MB // 4) for number in range(11)}
    write_tree(tmp_path, files)
    folders = {"hw/": b""} | {f"hw/{number}/": b"" for number in range(count)}
    archive = {"a.zip": zipped(folders | {f"hw/{name}": files[name] for name in files})}

    submission = read_submission(tmp_path, "s1", SMALL)

    if count > SMALL.files:
        with pytest.raises(Refused, match="10 files") as refused:
            with_zips_opened(archive, SMALL, [])
        assert submission.refusal == str(refused.value)
    else:
        assert submission.files == own
        assert with_zips_opened(archive, SMALL, []).keys() == {f"a.zip/hw/{name}" for name in own}


def test_a_zipped_environment_is_ignored_with_its_links(grade, notebook, zipped):
    link = zipfile.ZipInfo(".venv/bin/python")
    link.external_attr = stat.S_IFLNK << 16
    clutter = {f".venv/lib/{number}.py": b"" for number in range(1001)} | {link: "/usr/bin/python"}
    result = grade(files={"a.zip": zipped({"tiny.ipynb": notebook} | clutter)})
    assert (result.score, result.notes) == (8, ["a.zip/tiny.ipynb was graded as tiny.ipynb."])


def test_countless_ignored_entries_are_refused_unparsed(tmp_path, zipped, monkeypatch):
    files = {f".{number}": b"" for number in range(21)}
    archive = zipped(files)
    write_tree(tmp_path, files)
    monkeypatch.setattr("regretkit.intake.folder.MAX_ENTRIES", 20)
    monkeypatch.delattr(zipfile, "ZipFile")
    assert "20 entries" in read_submission(tmp_path, "s1", SMALL).refusal
    with pytest.raises(Refused, match="20 entries"):
        with_zips_opened({"a.zip": archive}, SMALL, [])


@pytest.mark.parametrize("lie", [{"file_size": 10}, {"compress_size": 10 * MB}])
def test_a_zip_bomb_that_lies_about_its_sizes_yields_nothing(lie):
    content, notes = io.BytesIO(), []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tiny.ipynb", bytes(MB))
        for field, value in lie.items():
            setattr(archive.infolist()[0], field, value)
    assert with_zips_opened({"a.zip": content.getvalue()}, SMALL, notes) == {}
    assert "a.zip is damaged" in notes[0]


def test_too_many_cells_or_notebooks_are_refused(grade, notebook):
    notebook["cells"] += [code_cell("")] * (1000 - len(notebook["cells"]))
    assert grade(notebook).score == 8
    notebook["cells"].append(code_cell(""))
    assert refusal(grade(notebook)) == "tiny.ipynb has 1001 cells, above the limit of 1000."
    assert "limit of 50 notebooks" in refusal(grade(files={f"{n}.ipynb": {} for n in range(51)}))


@pytest.mark.parametrize("kind", ["code", "markdown", "raw"])
def test_a_long_cell_is_refused(grade, notebook, kind):
    notebook["cells"].insert(0, {"cell_type": kind, "source": "#" * 200 * 1024})
    assert grade(notebook).score == 8
    notebook["cells"][0]["source"] += "#"
    assert refusal(grade(notebook)) == "Cell 1 of tiny.ipynb is above the limit of 200 kB."


def test_many_long_cells_are_refused(grade, notebook):
    notebook["cells"] += [code_cell("#" * 200 * 1024)] * 5
    assert "limit of 1000 kB in all" in refusal(grade(notebook))


def test_a_flood_of_saved_outputs_is_dropped_and_costs_no_mark(grade, notebook):
    cell(notebook, "experiment")["outputs"] = [{"output_type": "stream", "text": "1\n"}] * 501
    result = grade(notebook)
    assert result.score == 8
    assert "limit of 500 outputs" in result.notes[0]


def test_a_picture_pasted_into_text_does_not_count_unless_the_text_would_run(grade, notebook):
    picture = f"![proof](data:image/png;base64,{'a+' * MB})"
    cell(notebook, "why_centre")["source"] = picture
    assert grade(notebook).score == 8
    cell(notebook, "largest").update(cell_type="raw", source=f"def largest(v): {picture}")
    assert "limit of 200 kB" in refusal(grade(notebook))


@pytest.mark.parametrize(
    "source",
    ["x = !ls\n" * 400, "x = !ls\n" * 25_000, "a" * 100_000 + " b?", "!\n" + "'\\" * 50_000],
    ids=["many magics", "long cell", "slow help pattern", "slow string pattern"],
)
def test_ipython_reads_a_bounded_amount(tiny_original, notebook, monkeypatch, source):
    (layout,), read = notebook_layouts(tiny_original.release("tiny")), []
    tokenise = inputtransformer2.make_tokens_by_line
    monkeypatch.setattr(
        inputtransformer2,
        "make_tokens_by_line",
        lambda lines: read.append(len(lines)) or tokenise(lines),
    )
    notebook["cells"] += [code_cell(source)] * 4

    code = program(layout, match_cells(layout, read_cells(json.dumps(notebook).encode())))

    assert sum(read) < 20_000
    assert "past the limit on cells with IPython's" in code.notes[0]
    assert code.answer("largest")


@pytest.mark.parametrize("value", [b"[],", b'"ab",'])
def test_a_small_zip_of_countless_json_values_is_refused_unparsed(grade, zipped, value):
    copy = b'{"cells": [], "metadata": [' + value * 1_600_000 + b"0]}"
    result = grade(files={"a.zip": zipped({"a.ipynb": copy, "b.ipynb": copy})})
    assert "lines and values" in refusal(result)


def test_commas_inside_a_saved_output_are_not_values(grade, notebook):
    text = '[1, \\"2"], ' * 1_100_000
    cell(notebook, "experiment")["outputs"] = [{"output_type": "stream", "text": text}]
    assert grade(notebook).score == 8
