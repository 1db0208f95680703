import pytest

from support.courses import copy_course, solved, submit
from support.marking import set_mark
from support.term import regretlab, write


@pytest.fixture(scope="module")
def term_original(tiny_original, tmp_path_factory):
    """ana has 14 less a tenth for a late day, with bo, who sent nothing. cy is unmarked."""
    course = copy_course(tiny_original.root, tmp_path_factory.mktemp("bridge") / "course")
    rules = '[term]\ntimezone = "America/New_York"\n[late]\npercent_per_day = 10\n'
    write(course, "regretlab.toml", rules)
    with course.config_file.open("a") as config:
        config.write("c.Exchange.root = c.CourseDirectory.root + '/exchange'\n")
    (course.root / "exchange").mkdir()
    regretlab(course, "due tiny 2026-01-09 23:59")
    submit(course, "ana", solved(course, why_centre="By ana."))
    submit(course, "cy", solved(course, why_centre="By cy."), timestamp="2026-01-09 12:00:00 UTC")
    write(course, "groups.csv", "student,group\nana,pair\nbo,pair\n")
    regretlab(course, "groups tiny groups.csv")
    regretlab(course, "grade tiny --jobs 1")
    set_mark(course, "tiny", "ana", "why_centre", 4)
    return course


@pytest.fixture
def term(term_original, tmp_path):
    return copy_course(term_original.root, tmp_path / "term")
