import pytest

from regretkit.intake.renamed import with_names_restored

FIGURES = [f"plot-{number}.png" for number in range(10, 40)]


@pytest.mark.parametrize(
    ("code", "sent", "read_as"),
    [
        ("import mine", ["mine-1.py", "mine (2).py"], {"mine.py": "mine (2).py"}),
        ("import mine", ["mine.py", "mine-2.py"], {}),
        ("import other", ["mine-2.py"], {}),
        ("import mine", ["mine-2.py", *FIGURES], {"mine.py": "mine-2.py"}),
        ("import mine  # sent as mine-2.py", ["mine-2.py"], {"mine.py": "mine-2.py"}),
        ("![](proof.png)", ["proof-1.png"], {"proof.png": "proof-1.png"}),
        ("![](proof.png) ![](proof-2.png)", ["proof-2.png"], {}),
    ],
)
def test_the_last_copy_takes_a_name_that_is_asked_for_and_missing(code, sent, read_as):
    files, notes = {"n.ipynb": code.encode()} | {name: b"# %d" % len(name) for name in sent}, []
    restored = with_names_restored(files, notes)
    added = {name: restored[name] for name in restored.keys() - files.keys()}
    assert added == {name: files[copy] for name, copy in read_as.items()}
    assert len(notes) == len(read_as)
    assert all(name in restored for name in sent if name in code)
