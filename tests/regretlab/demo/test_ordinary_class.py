"""When in doubt the record waits, so an ordinary class must give it no cause for doubt."""

from datetime import timedelta

import pytest

from regretlab.demo.students import Generator
from regretlab.record.opening import standings
from regretlab.record.waits import Reason
from support.lms import DUE, write_zip
from support.term import regretlab, write


def test_a_generated_class_of_200_waits_only_for_its_written_answers(tiny):
    """Some are late, some wrong, and ten more hand in nothing."""
    generator, students = Generator(tiny, "tiny"), [f"s{number:03}" for number in range(210)]
    sheet = ["Student,ID,SIS User ID,SIS Login ID,Section,Tiny (71)", "    Points Possible,,,,,15"]
    sheet += [f'"Generated, {id_}",{100 + n},{n},{id_},A,' for n, id_ in enumerate(students)]
    download, times = {}, ["student,submitted_at"]
    for n, student in enumerate(students[:200]):
        is_late = n % 10 == 0
        files = generator.notebooks(generator.honest(student, wrong=0.2), student)
        name = f"generated{student}{'_LATE' * is_late}_{100 + n}_{5000 + n}_tiny.ipynb"
        download[name] = files["tiny.ipynb"]
        times.append(f"{student},{DUE + timedelta(hours=30 if is_late else -n)}")
    write_zip(tiny.root / "download.zip", download)
    write(tiny, "sheet.csv", "\n".join(sheet))
    write(tiny, "times.csv", "\n".join(times))
    rules = '[term]\ntimezone = "Europe/Berlin"\n[late]\npercent_per_day = 10\nfree_days = 1'
    write(tiny, "regretlab.toml", rules)

    regretlab(tiny, "roster sheet.csv")
    regretlab(tiny, f"due tiny {DUE}")
    regretlab(tiny, "import tiny download.zip --sheet sheet.csv --times times.csv")
    regretlab(tiny, "grade tiny --jobs 1")

    found = standings(tiny, "tiny")
    assert [(w.reason, w.everyone) for w in found.waiting] == [(Reason.UNMARKED, students[:200])]
    late = [each for each in found.works if each.late]
    assert [each.student for each in late] == students[:200:10]
    assert [each.penalty for each in late] == pytest.approx([each.earned / 10 for each in late])
