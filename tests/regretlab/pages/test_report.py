"""The class report, where one student or one group could crowd it."""

from regretlab.grading.batch import grade_assignment
from regretlab.pages.report import write_report
from support.browser import chromium, new_tab
from support.courses import solved, submit
from support.term import regretlab, write
from support.tiny_master import SOLUTIONS


def needing(library, names):
    return {n: f"def {n}(values):\n    import {library}\n    return {library}.f()" for n in names}


def test_a_student_with_many_doubts_takes_one_row_and_partners_are_set_apart(tiny):
    submit(tiny, "ana", solved(tiny, **needing("absent", SOLUTIONS)))
    submit(tiny, "bo", solved(tiny, **needing("missing", ["largest"])))
    write(tiny, "class.csv", "id\nana\nbo\nkim")
    write(tiny, "groups.csv", "student,group\nbo,pair\nkim,pair")
    regretlab(tiny, "roster class.csv")
    regretlab(tiny, "groups tiny groups.csv")
    grade_assignment(tiny, "tiny", jobs=1)

    with chromium() as browser, new_tab(browser) as tab:
        page = tab.show(write_report(tiny, "tiny"))
        reviews = page.locator(".waiting:has(h3:text-is('review')) tr")

        assert reviews.locator("td + td").all_inner_texts() == ["ana", "bo, kim"]
        assert reviews.first.text_content().count("absent") == 3
        assert "bo with kim" in page.locator("#students th").all_inner_texts()
