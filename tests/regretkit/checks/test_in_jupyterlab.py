"""The single notebook in a real JupyterLab, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from regretlab.authoring.build import build
from regretlab.authoring.handout import write_handout
from support.browser import PATIENCE, chromium, jupyter_server, new_tab
from support.ordinary import empty_course, write_master
from support.questions import master, posed
from support.student import answered, laptop, save
from support.theorems import BOUND_PROOF

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE * 1000)


def menu(page, title, item):
    page.get_by_role("menuitem", name=title, exact=True).click()
    page.locator(".lm-Menu-item", has_text=item).first.click()


def test_status_and_validate_follow_the_students_edits(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", laptop(tmp_path / "site")["PYTHONPATH"])
    (folder := tmp_path / "empty").mkdir()
    notebook = json.loads(write_handout(tiny, "tiny")[1].read_bytes())
    save(folder / "my work.ipynb", answered(notebook, tiny))
    with (
        jupyter_server(folder, tmp_path / "home") as (address, token),
        chromium() as browser,
        new_tab(browser, viewport={"width": 1200, "height": 2000}) as tab,
    ):
        page = tab.page
        page.goto(f"{address}/lab/tree/my work.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        said = page.locator(".jp-CodeCell").last.locator(".jp-OutputArea")

        menu(page, "Run", "Run All Cells")
        expect(said).to_contain_text("ready to submit")
        assert page.locator(".jp-InputPlaceholder").count() == 1

        page.locator(".jp-CodeCell .cm-content", has_text="def largest").fill(
            "def largest(values): return values.argmin()"
        )
        menu(page, "Run", "Run All Cells")
        expect(said).to_contain_text("Not ready: the code of largest that last ran here")

        with page.expect_response(lambda response: response.request.method == "PUT"):
            menu(page, "File", "Save Notebook")
        menu(page, "Run", "Run All Cells")
        expect(said).to_contain_text("Not finished: in the saved file, 2 of 3")
        verdict = said.inner_text().partition("✗ largest")[2].splitlines()[0].strip()

        page.get_by_text("Validate", exact=True).click()
        dialog = page.locator(".jp-Dialog")
        expect(dialog).to_contain_text(f"largest: {verdict}")
        page.screenshot(path=tmp_path / "validate.png")
        assert "Traceback" not in dialog.inner_text() and "average" not in dialog.inner_text()


def test_a_proof_is_typeset_with_its_ticks_and_its_counterexample(tmp_path, monkeypatch):
    course = empty_course(tmp_path / "course")
    write_master(course, master())
    build(course, "lab", "landlock")
    monkeypatch.setenv("PYTHONPATH", laptop(tmp_path / "site")["PYTHONPATH"])
    (folder := tmp_path / "empty").mkdir()
    notebook = json.loads(write_handout(course, "lab")[1].read_bytes())
    slip = posed(course, "prove_bound").cell(BOUND_PROOF.replace("l1(D)", "l1(D) / 2"))
    save(folder / "lab.ipynb", answered(notebook, course, "lab", prove_bound=slip))
    with (
        jupyter_server(folder, tmp_path / "home") as (address, token),
        chromium() as browser,
        new_tab(browser, viewport={"width": 1200, "height": 4200}) as tab,
    ):
        page = tab.page
        page.goto(f"{address}/lab/tree/lab.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        menu(page, "Run", "Run All Cells")
        said = page.locator(".jp-CodeCell").last.locator(".jp-OutputArea")

        expect(said).to_contain_text("The step to line 5 is false. With D = ")
        expect(said.locator("table mjx-container")).to_have_count(7)
        page.screenshot(path=tmp_path / "proof.png")
        assert said.locator("td:last-child").all_inner_texts() == ["", *"✓✓✓✗✓✓"]
        assert page.locator("mjx-merror").count() == 0
