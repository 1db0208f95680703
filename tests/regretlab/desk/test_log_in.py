"""The desk needs its log-in whatever Jupyter's settings say, and the report's links work there."""

import re
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from regretlab.grading.batch import grade_assignment
from regretlab.pages.report import write_report
from support.browser import PATIENCE, chromium, jupyter_server, new_tab
from support.courses import solved, submit
from support.marking import desk_server

expect.set_options(timeout=PATIENCE * 1000)
PRIVATE = ("", "evidence?assignment=tiny&student=ana", "api/assignments")
OPEN_TO_OTHER_SITES = """
c.ServerApp.allow_origin = "*"
c.ServerApp.allow_credentials = True
c.ServerApp.disable_check_xsrf = True
c.ServerApp.allow_unauthenticated_access = True
c.ServerApp.tornado_settings = {"headers": {"Access-Control-Allow-Origin": "*"}}
"""
NO_LOG_IN = """
c.ServerApp.token = c.IdentityProvider.token = c.ServerApp.password = ""
"""
ELSEWHERE = """
c.ServerApp.default_url = "/lab"
c.ServerApp.base_url = "/mine/"
c.ServerApp.root_dir = "/"
c.ServerApp.password_required = True
c.ServerApp.authorizer_class = "jupyter_server.auth.AllowAllAuthorizer"
"""


def get(address, client=requests, **options):
    return client.get(address, allow_redirects=False, timeout=PATIENCE, **options)


def assert_guarded(base, token):
    for path in PRIVATE:
        assert get(base + path).status_code in (302, 403)
    with requests.Session() as marker:
        page = marker.get(base, params={"token": token}, timeout=PATIENCE)
        assert "Marking desk" in page.text
        assert not [name for name in page.headers if name.startswith("Access-Control")]
        listing, other_page = f"{base}api/assignments", {"Origin": "http://127.0.0.1:1"}
        assert get(listing, marker).ok
        assert not get(listing, marker, headers=other_page).ok
        unsigned = marker.post(f"{base}api/none", json={}, timeout=PATIENCE)
        signed = marker.post(f"{base}api/none", data={"_xsrf": marker.cookies["_xsrf"]})
        assert (unsigned.status_code, signed.status_code) == (403, 404)


def test_the_desks_own_server_ignores_jupyters_settings(tiny, monkeypatch):
    (home := tiny.state / "jupyter").mkdir()
    (home / "jupyter_server_config.py").write_text(NO_LOG_IN + OPEN_TO_OTHER_SITES + ELSEWHERE)
    (home / "empty").touch()
    monkeypatch.setenv("JUPYTER_TOKEN", "known")
    monkeypatch.setenv("JUPYTER_TOKEN_FILE", str(home / "empty"))
    with desk_server(tiny) as desk:
        token = re.fullmatch("token=([0-9a-f]{48})", urlsplit(desk.address).query)[1]
        assert_guarded(desk.base, token)
        files = desk.base.replace("desk/", "api/contents")
        assert get(files, params={"token": token}).status_code == 403


@pytest.mark.slow
def test_a_server_with_no_log_in_has_no_desk_and_lends_none_to_the_desks_own(tiny, monkeypatch):
    (tiny.root / "open.py").write_text(NO_LOG_IN)
    home = tiny.state / "jupyter"
    runtime = f"--ServerApp.cookie_secret_file={home}/jupyter_cookie_secret"  # as by default
    with (
        jupyter_server(tiny.root, home, "--config=open.py", runtime) as (address, _),
        desk_server(tiny) as desk,
    ):
        for path in PRIVATE:
            reply = get(f"{address}/desk/{path}")
            assert reply.status_code == 403 and "Run `regretlab desk`" in reply.text
        cookies = get(f"{address}/api/me", headers={"Host": urlsplit(desk.base).netloc}).cookies
        assert cookies
        assert get(f"{desk.base}api/assignments", cookies=dict(cookies)).status_code == 403


@pytest.mark.slow
def test_in_a_lax_server_the_desk_is_guarded_and_the_reports_links_work(tiny, tmp_path):
    submit(tiny, "ana", solved(tiny, why_centre="They cancel."))
    grade_assignment(tiny, "tiny", jobs=1)
    write_report(tiny, "tiny")
    (tiny.root / "lax.py").write_text(OPEN_TO_OTHER_SITES)
    with jupyter_server(tiny.root, tmp_path / "lax", "--config=lax.py") as (address, token):
        assert_guarded(f"{address}/desk/", token)

    options = [f"--ServerApp.root_dir={tmp_path}", "--ServerApp.base_url=/a/"]
    with (
        jupyter_server(tiny.root, tmp_path / "home", *options) as (address, token),
        chromium() as browser,
        new_tab(browser) as tab,
    ):
        page, files = tab.page, f"{address}/a/files/course"
        for path in ("reports/tiny.html", "reports/tiny/ana.html", "submitted/ana/tiny/"):
            assert get(f"{files}/{path}").status_code == 302  # to log in
        page.goto(f"{address}/a/lab/tree/course/reports/tiny.html?token={token}")
        viewer = page.frame_locator(".jp-HTMLViewer iframe")
        viewer.locator("#students").get_by_role("link", name="ana").click()
        expect(viewer.locator("body")).to_contain_text("They cancel.")

        for link, shown in (("ana", "They cancel."), ("files", "tiny.ipynb")):
            page.goto(f"{files}/reports/tiny.html")
            page.locator("#students").get_by_role("link", name=link).click()
            expect(page.locator("body")).to_contain_text(shown)
