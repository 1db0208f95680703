import shutil
import stat
import zipfile
from datetime import timedelta

import pytest

from regretlab.errors import RegretlabError
from regretlab.files import tree
from regretlab.lms import download
from regretlab.lms.importing import import_download
from regretlab.record.opening import read, standings
from regretlab.record.versions import submission
from support.courses import gradebook, run
from support.lms import (
    CANVAS,
    DUE,
    GERMAN,
    MOODLE,
    set_due,
    snapshot,
    write_sheet,
    write_zip,
)
from support.term import write

ANA = "núñezana_101_9001_tiny.ipynb"
TWO_IN_MOODLE = {
    "Ana Núñez_11_assignsubmission_file/tiny.ipynb": "ana",
    "Wei Li_12_assignsubmission_file/tiny.ipynb": "wei",
}


@pytest.fixture
def bring(tiny, tmp_path):
    def bring(entries, sheet=None, timezone=None, assignment="tiny"):
        archive = write_zip(tmp_path / "download.zip", entries)
        sheet = sheet and write_sheet(tmp_path / "sheet.csv", sheet)
        return import_download(tiny, assignment, archive, sheet, timezone)

    return bring


def placed(course, assignment="tiny"):
    return {s: tree(course.submitted(s, assignment)) for s in course.students(assignment)}


def kept(course, owner):
    """The files of each of their versions."""
    return [submission(course, v).files for v in read(course)["tiny"].shelf(owner).versions]


def add_assignment(course, name):
    course.source(name).mkdir()
    shutil.copy(course.source("tiny") / "tiny.ipynb", course.source(name) / f"{name}.ipynb")


def test_canvas_files_go_to_their_owners_and_the_rest_is_reported(tiny, bring):
    report = bring(
        {
            ANA: "ana",
            "núñezana_101_9002_2026_03_helpers.py": "helpers",
            "liwei_LATE_103_9003_tiny-1.ipynb": "first",
            "liwei_104_9004_Ana_11_assignsubmission_file_tiny.ipynb": "second",
            "bo_102_text.html": "typed",
            "anon_Xy3zQ_9005_tiny.ipynb": "hidden",
            "notes.txt": "stray",
            f"__MACOSX/._{ANA}": "",
        }
    )

    assert placed(tiny) == {
        "núñezana_101": {"tiny.ipynb": b"ana", "2026_03_helpers.py": b"helpers"},
        "liwei_103": {"tiny-1.ipynb": b"first"},
        "liwei_104": {"Ana_11_assignsubmission_file_tiny.ipynb": b"second"},
        "bo_102": {"text.html": b"typed"},
    }
    assert [name for name, _ in report.unplaced] == ["anon_Xy3zQ_9005_tiny.ipynb", "notes.txt"]
    assert "anonymous grading" in report.unplaced[0][1]
    assert report.late == ["liwei_103"]
    assert "bo (102) handed in no notebook, only text.html." in report.notes


@pytest.mark.parametrize(
    "name",
    [
        "Ana Núñez_11_assignsubmission_file/tiny.ipynb",
        "Ana Núñez_11_assignsubmission_file_/tiny.ipynb",
        "Ana Núñez_11_assignsubmission_file_tiny.ipynb",
        "zipped again\\Ana Nu\u0301n\u0303ez_11_assignsubmission_file\\tiny.ipynb",
    ],
)
def test_each_of_moodles_layouts_gives_the_same_submission(tiny, bring, name):
    assert bring({name: "ana"}).unplaced == []
    assert placed(tiny) == {"ana-núñez_11": {"tiny.ipynb": b"ana"}}


def test_importing_again_changes_nothing_and_keeps_a_repair(tiny, bring):
    bring({ANA: "broken"}, CANVAS)
    (tiny.submitted("ana", "tiny") / "tiny.ipynb").write_text("repaired")
    before = snapshot(tiny.root / "submitted")

    assert bring({ANA: "broken"}, CANVAS).unchanged == ["ana"]
    assert bring({ANA: "broken"}).unchanged == ["ana"]
    assert snapshot(tiny.root / "submitted") == before
    assert kept(tiny, "ana") == [{"tiny.ipynb": b"broken"}, {"tiny.ipynb": b"repaired"}]


def test_every_replaced_submission_is_kept(tiny, bring):
    bring({ANA: "one", "núñezana_101_9002_old.py": "old"})
    assert bring({"married_101_9003_tiny.ipynb": "two"}).replaced == ["núñezana_101"]
    assert bring({"married_101_9004_tiny.ipynb": "three"}).replaced == ["núñezana_101"]

    assert placed(tiny) == {"núñezana_101": {"tiny.ipynb": b"three"}}
    assert kept(tiny, "núñezana_101")[:2] == [
        {"tiny.ipynb": b"one", "old.py": b"old"},
        {"tiny.ipynb": b"two"},
    ]


def test_a_student_already_in_the_gradebook_keeps_their_id_and_name(tiny, bring):
    with gradebook(tiny) as book:
        book.add_student("s1", lms_user_id="101", last_name="As registered")
        book.add_student("WLI")

    bring({ANA: "", "liwei_103_1_a.ipynb": "", "bo_102_2_a.ipynb": ""}, CANVAS.replace("Bo", "<b>"))

    with gradebook(tiny) as book:
        names = {each.id: (each.last_name, each.first_name) for each in book.students}
    assert names == {"s1": ("As registered", "Ana"), "WLI": ("Li", "Wei"), "bo": ("=1+1", "‹b›")}
    assert tiny.students("tiny") == ["WLI", "bo", "s1"]


def test_namesakes_stay_themselves_when_moodle_numbers_them_afresh(tiny, bring):
    add_assignment(tiny, "second")
    entry = "Wei Li_{}_assignsubmission_file/work.ipynb".format
    bring({entry(12): "wli", entry(13): "wli2"}, MOODLE)
    renumbered = MOODLE.replace("pant 12", "pant 23").replace("pant 13", "pant 22")

    bring({entry(23): "wli", entry(22): "wli2"}, renumbered, assignment="second")

    expected = {f"{who}@example.edu": {"work.ipynb": who.encode()} for who in ("wli", "wli2")}
    assert placed(tiny) == placed(tiny, "second") == expected


def test_a_shared_address_or_a_groups_number_does_not_merge_students(tiny, bring):
    entries = {
        f"{who}_assignsubmission_file/tiny.ipynb": who
        for who in ("Wei Li_12", "Wei Li_13", "Group A_11")
    }

    report = bring(entries, MOODLE.replace("wli2@", "wli@"))

    assert tiny.students("tiny") == ["group-a_11", "wei-li_12", "wei-li_13"]
    assert "Group A (11) has no row in sheet.csv." in report.notes


@pytest.mark.parametrize("sheet", [MOODLE, GERMAN], ids=["English", "German"])
def test_moodles_times_are_added_in_utc_and_not_forgotten(tiny, bring, sheet):
    set_due(tiny)
    write(tiny, "regretlab.toml", "[late]\npercent_per_day = 10")
    bring(TWO_IN_MOODLE)
    assert "Give --timezone" in bring(TWO_IN_MOODLE, sheet).notes[0]
    assert [each.time for each in standings(tiny, "tiny").works] == [None, None]

    for zone in ("America/New_York", "Europe/Berlin"):  # the first is a slip
        assert len(bring(TWO_IN_MOODLE, sheet, zone).retimed) == 2
    assert len(bring(TWO_IN_MOODLE).unchanged) == 2

    assert {each.owner: each.time for each in standings(tiny, "tiny").works} == {
        "ana-núñez_11": DUE - timedelta(minutes=1),
        "wei-li_12": DUE + timedelta(minutes=1),
    }


def test_canvas_lateness_follows_the_due_date_and_cannot_be_forged(tiny, bring):
    late = {"bo_LATE_102_1_tiny.ipynb": "", "bo_LATE_102_2_Timestamp.TXT": "2020-01-01"}
    for due in (DUE, DUE + timedelta(days=1)):
        set_due(tiny, due)
        report = bring(late)
        assert placed(tiny) == {"bo_102": {"tiny.ipynb": b""}}
        assert standings(tiny, "tiny").of("bo_102").late
    assert [name for name, _ in report.unplaced] == ["bo_LATE_102_2_Timestamp.TXT"]

    bring({name.replace("LATE_", ""): text for name, text in late.items()})  # after an extension

    assert not standings(tiny, "tiny").of("bo_102").late


def test_no_entry_leaves_its_owners_folder(tiny, bring, tmp_path):
    folder = "Wei Li_12_assignsubmission_file"
    link = zipfile.ZipInfo(f"{folder}/link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    hostile = [
        f"{folder}/../../../escaped.txt",
        f"{folder}\\..\\..\\escaped.txt",
        f"{folder}_../escaped.txt",
        f"{tmp_path}/{folder}/escaped.txt",
        f"{folder}/{'x' * 300}",
        f"{folder}/tiny.ipynb/inside",
        link,
    ]
    entries = {f"{folder}/tiny.ipynb": "wei", ".._14_assignsubmission_file/a.ipynb": "dots"}

    report = bring(entries | dict.fromkeys(hostile, "../elsewhere"))

    assert placed(tiny) == {"wei-li_12": {"tiny.ipynb": b"wei"}, "student_14": {"a.ipynb": b"dots"}}
    assert len(report.unplaced) == len(hostile)
    assert not list(tmp_path.rglob("escaped.txt"))


def test_files_with_one_name_are_all_kept_with_one_note(tiny, bring):
    report = bring({f"ana_101_{n}_tiny.ipynb": str(n) for n in range(1, 901)})
    numbered = {f"tiny ({n}).ipynb": str(n).encode() for n in range(2, 901)}
    assert placed(tiny) == {"ana_101": {"tiny.ipynb": b"1", **numbered}}
    assert len(report.notes) == 1


def test_work_past_a_limit_leaves_a_note_in_place_of_the_older_work(tiny, bring):
    (tiny.root / "regretlab.toml").write_text("[limits]\nfile_mb = 0.001")
    bring({ANA: "small"})

    again = ANA.replace("9001", "9002")
    report = bring(
        {again: "x" * 2000, "bo_102_1_tiny.ipynb": "bo", "bo_102_2_film.mp4": "x" * 2000}
    )

    assert list(placed(tiny)["núñezana_101"]) == ["NOT_IMPORTED.txt"]
    assert placed(tiny)["bo_102"] == {"tiny.ipynb": b"bo"}
    assert ["limit of 0.001 MB" in reason for _, reason in report.unplaced] == [True, True]
    assert kept(tiny, "núñezana_101")[0] == {"tiny.ipynb": b"small"}


def patch_entry(content, offset, value, find=bytes.rindex):
    """Overwrite a field of one of the zip's central directory records: the last, by default."""
    start = find(content, b"PK\x01\x02") + offset
    return content[:start] + value + content[start + len(value) :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[:-30], "damaged or not a zip"),
        (lambda content: b"<html>Please log in</html>", "damaged or not a zip"),
        (lambda content: content[:-6] + b"\0\0\0\x7f\0\0", "damaged"),  # points before the start
        (lambda content: patch_entry(content, 32, b"\xff\0", bytes.index), "cut short"),
        (lambda content: patch_entry(content, 16, b"\0\0\0\0"), "Bad CRC"),
        (lambda content: patch_entry(content, 24, b"\0\0\0\0"), "Bad CRC"),  # claims no size
        (lambda content: patch_entry(content, 24, b"\xfe\xff\xff\xff"), "4096 MB unpacked"),
        (lambda content: patch_entry(content, 8, b"\1\0"), "encrypted"),
        (lambda content: patch_entry(content, 10, b"\x0c\0"), "unusual way"),
        (lambda content: patch_entry(content, 46, b"\xff"), "not in UTF-8"),
    ],
)
def test_a_bad_zip_changes_nothing(tiny, bring, tmp_path, spoil, cause):
    bring({ANA: "earlier"})
    archive = write_zip(tmp_path / "bad.zip", {ANA: "later", "bo_102_1_tiny.ipynb": "x" * 9999})
    archive.write_bytes(spoil(archive.read_bytes()))
    before = snapshot(tiny.root)

    with pytest.raises(RegretlabError, match=cause):
        import_download(tiny, "tiny", archive)

    assert snapshot(tiny.root) == before


def test_an_ascii_locale_is_refused_before_any_name_is_written(tiny, tmp_path):
    archive = write_zip(tmp_path / "download.zip", {ANA: ""})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    done = run(tiny, "regretlab", "import", "tiny", archive, check=False, env=ascii_only)

    assert "need a UTF-8 locale" in done.stderr
    assert not (tiny.root / "submitted").exists()


def test_files_that_do_not_belong_together_change_nothing(tiny, bring, monkeypatch):
    add_assignment(tiny, "second")
    monkeypatch.setattr(download, "MAX_ENTRIES", 2)
    before = snapshot(tiny.root)
    numeric_date = MOODLE.replace("Friday, 6 March 2026,", "06/03/2026")
    for arguments, cause in [
        (({},), "has no files"),
        (({"tiny.ipynb": ""},), "not one that a Canvas or Moodle"),
        (({"a": "", "b": "", "c": ""},), "limit of 2 entries"),
        (({"bo_102_1_second-1.ipynb": ""},), "notebooks of second"),
        (({ANA: ""}, MOODLE), "is from Canvas, but sheet.csv is from Moodle"),
        (({ANA: ""}, CANVAS, "UTC"), "--timezone is for"),
        ((TWO_IN_MOODLE, MOODLE.replace("pant 1", "pant 2")), "Nobody in download.zip"),
        ((TWO_IN_MOODLE, MOODLE, "Berlin"), "Did you mean 'Europe/Berlin'"),
        ((TWO_IN_MOODLE, numeric_date, "UTC"), "line 2: '06/03/2026 3:59 PM'"),
    ]:
        with pytest.raises(RegretlabError, match=cause):
            bring(*arguments)
        assert snapshot(tiny.root) == before
