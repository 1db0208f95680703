"""Phone photos, from the hand-in to the feedback that goes back."""

import base64
import json
import re
import tracemalloc

import pytest

from regretlab.grading.batch import grade_assignment
from regretlab.limits import MB
from regretlab.lms.importing import import_download
from support.courses import cell, results, solved
from support.lms import write_zip
from support.pictures import opened, photo
from support.term import regretlab

pytestmark = pytest.mark.slow


def with_photos(course, photos):
    notebook = solved(course, why_centre="".join(f"![](attachment:{n}.jpg)" for n in photos))
    cell(notebook, "why_centre")["attachments"] = {
        f"{name}.jpg": {"image/jpeg": base64.b64encode(content).decode()}
        for name, content in photos.items()
    }
    return json.dumps(notebook)


def from_canvas(course, notebooks):
    entries = {f"s_{n}_{n}_tiny.ipynb": each for n, each in enumerate(notebooks, start=1)}
    import_download(course, "tiny", write_zip(course.root / "all.zip", entries), None, None, None)
    grade_assignment(course, "tiny", jobs=1)


def test_three_large_photos_are_accepted_and_come_back_small_and_upright(tiny):
    options = {"size": (3000, 4000), "grain": 90, "sideways": True, "quality": 100}
    photos = {seed: photo(seed=seed, **options) for seed in range(3)}
    assert min(map(len, photos.values())) > 14 * MB

    from_canvas(tiny, [with_photos(tiny, photos)])
    regretlab(tiny, "feedback tiny")

    assert results(tiny, "s_1")["score"] == 10
    page = (tiny.feedback("s_1", "tiny") / "tiny.html").read_text()
    shown = map(opened, re.findall(r'<img src="(data:image/jpeg[^"]+)"', page))
    assert [each.size for each in shown] == [(1500, 2000)] * 3 and len(page) < 5 * MB


def test_the_zips_memory_does_not_grow_with_the_class(tiny):
    notebook = with_photos(tiny, {"page": photo(grain=90)})

    def peak(students):
        from_canvas(tiny, [notebook] * students)
        tracemalloc.start()
        regretlab(tiny, "feedback tiny --zip")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most, (tiny.root / "feedback-tiny.zip").stat().st_size

    peak(1)  # the imports and templates
    (few, small), (many, large) = peak(2), peak(12)
    assert many - few < (large - small) / 4
