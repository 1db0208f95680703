"""The manual's JupyterHub recipe, with a real hub, its proxy, and a Unix account for each."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
import requests
from msgspec import UNSET

from regretlab.course import ENGINE
from regretlab.record.decisions import Marked
from regretlab.record.opening import read
from support import system
from support.browser import chromium, new_tab
from support.courses import BIN, copy_course, gradebook, results, solved
from support.machine import mount, ran_inside, unshared, wait_for
from support.marker import Marker
from support.marking import mark_of

pytestmark = pytest.mark.slow
HUB, EXCHANGE = "http://127.0.0.1:8000", Path("/srv/nbgrader/exchange")
ACCOUNTS = {"instructor": 61001, "ana": 61002, "tam": 61003, "uma": 61004}
PASSWORD = secrets.token_hex()
PATH = f"{BIN}:{os.defpath}"
NBGRADER = f'c.Exchange.root = "{EXCHANGE}"\nc.CourseDirectory.course_id = "regretlab"\n'
CONFIG = """
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.api_tokens = {tokens}
c.JupyterHub.authenticator_class = "dummy"  # these accounts have no Unix passwords
c.DummyAuthenticator.password = "{password}"
c.Authenticator.allowed_users = {names}
c.ConfigurableHTTPProxy.command = {proxy}
c.Spawner.cmd = ["{bin}/jupyterhub-singleuser"]
c.Spawner.environment = {{"PATH": "{path}"}}
c.Spawner.http_timeout = 300
c.JupyterHub.load_roles = [
    {{"name": "marker", "users": ["tam", "uma"], "scopes": ["access:servers!user=instructor"]}}
]

def in_own_environment(spawner):
    if spawner.user.name == "instructor":
        spawner.cmd = ["{bin}/jupyterhub-singleuser"]
        spawner.notebook_dir = "~/course"

c.Spawner.pre_spawn_hook = in_own_environment
"""


class Person:
    def __init__(self, name):
        self.name, self.home, self.token = name, Path("/srv/home", name), secrets.token_hex()

    def web(self, method, path, **options):
        headers = {"Authorization": f"token {self.token}"}
        options = {"headers": headers, "timeout": 300, "allow_redirects": False, **options}
        return requests.request(method, HUB + path, **options)

    def server(self, method, path, owner=None, **options):
        """A request that a page would send to this person's own server, or to `owner`'s."""
        reply = self.web(method, f"/user/{owner or self.name}/{path}", **options)
        assert reply.ok, reply.text
        return reply

    def at_the_desk(self, tab):
        marker = Marker(tab, f"{HUB}/user/instructor/desk/", name="")
        tab.page.get_by_label("Username").fill(self.name)
        tab.page.get_by_label("Password").fill(PASSWORD)
        tab.page.get_by_role("button", name="Sign in").click()
        tab.page.get_by_role("button", name="Authorize").click()
        tab.page.wait_for_selector("body[aria-busy=false]")
        return marker

    def assignment_list(self, action, **form):
        form = {"course_id": "regretlab", "assignment_id": "tiny", **form}
        assert self.server("POST", f"assignments/{action}", data=form).json()["success"]

    def shell(self, command, folder="."):
        return subprocess.run(
            command.split(),
            cwd=self.home / folder,
            env={"PATH": PATH, "HOME": str(self.home)},
            user=ACCOUNTS[self.name],
            group=ACCOUNTS[self.name],
            extra_groups=[],
            capture_output=True,
            text=True,
            timeout=600,
        )

    def teach(self, command):
        done = self.shell(command, "course")
        assert done.returncode == 0, done.stderr


def open_to_all(paths):
    """Python may lie in a closed home. Cover that with an open folder that holds only these."""
    held = {path: os.open(path, os.O_PATH) for path in sorted(paths)}
    for path, descriptor in held.items():
        for parent in reversed(path.parents):
            if parent.exists() and not parent.stat().st_mode & 0o001:
                mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", parent)
        if not path.exists():
            path.mkdir(parents=True)
            mount("--bind", f"/proc/{os.getpid()}/fd/{descriptor}", path)


def close_to_students(folder):
    """All share this environment, so its regretlab is made the instructor's alone."""
    held = {path: os.open(path, os.O_PATH) for path in folder.iterdir() if path.is_dir()}
    mount("-t", "tmpfs", "-o", f"mode=700,uid={ACCOUNTS['instructor']}", "tmpfs", folder)
    for path, descriptor in held.items():
        path.mkdir()
        mount("--bind", f"/proc/{os.getpid()}/fd/{descriptor}", path)


def set_up_machine(original, people):
    os.umask(0o022)
    mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/srv")
    course = copy_course(original.root, people["instructor"].home / "course")
    for name, entry in (
        ("passwd", "{0}:x:{1}:{1}::/srv/home/{0}:/bin/sh"),
        ("group", "{0}:x:{1}:"),
    ):
        lines = "".join(entry.format(*account) + "\n" for account in ACCOUNTS.items())
        Path("/srv", name).write_text(lines + Path("/etc", name).read_text())
        mount("--bind", f"/srv/{name}", f"/etc/{name}")
    (EXCHANGE / "regretlab").mkdir(parents=True)
    EXCHANGE.chmod(0o1777)
    shutil.chown(EXCHANGE / "regretlab", "instructor")
    for person in people.values():
        (person.home / ".jupyter").mkdir(parents=True)
        (person.home / ".jupyter" / "nbgrader_config.py").write_text(NBGRADER)
    # The formgrader looks for the course where the server starts, which is the home folder.
    with (people["instructor"].home / ".jupyter" / "nbgrader_config.py").open("a") as config:
        config.write(f"c.CourseDirectory.root = {str(course.root)!r}\n")
    for name, person in people.items():
        subprocess.run(["chown", "-R", f"{name}:", person.home], check=True)
        person.home.chmod(0o700)
    open_to_all({Path(sys.base_prefix), Path(sys.prefix), ENGINE.parent})
    close_to_students(ENGINE.parent)
    return course


def start_hub(people):
    modules = [system.ROOT / "usr/share/nodejs", Path("/usr/share/nodejs")]
    environment = system.environment() | {"NODE_PATH": os.pathsep.join(map(str, modules))}
    node = shutil.which("node", path=environment["PATH"])
    proxy = system.place("usr/share/nodejs/configurable-http-proxy/bin/configurable-http-proxy")
    Path("/srv/hub").mkdir()
    Path("/srv/hub/jupyterhub_config.py").write_text(
        CONFIG.format(
            tokens={person.token: name for name, person in people.items()},
            names=set(people),
            proxy=[node, str(proxy)],
            password=PASSWORD,
            bin=BIN,
            path=PATH,
        )
    )
    hub = subprocess.Popen([BIN / "jupyterhub"], cwd="/srv/hub", env=environment)

    def account(person):
        assert hub.poll() is None
        with suppress(requests.ConnectionError):
            reply = person.web("GET", f"/hub/api/users/{person.name}")
            return reply.ok and reply.json()

    owners = [people["instructor"], people["ana"]]
    for person in owners:
        wait_for(partial(account, person))
        assert person.web("POST", f"/hub/api/users/{person.name}/server").ok
    wait_for(lambda: all(account(person)["server"] for person in owners))


def mark_together(course, tam, uma):
    def logged():
        return [(m.by, m.points) for m in read(course).log.everything if isinstance(m, Marked)]

    tam.open("why_centre", "ana")
    uma.open("why_centre", "ana")
    tam.press("f")
    uma.press("0", "Escape").stopped("marked by tam")
    assert logged() == [("tam", 5)]

    uma.press("0", "Escape")  # now that she has seen his mark
    tam.press("1", "Escape").stopped("marked by uma")
    tam.press("c").page.keyboard.type("Nearly")
    tam.press("Control+Enter")
    assert logged() == [("tam", 5), ("uma", 0), ("tam", UNSET)]
    assert mark_of(course, "ana", "why_centre").given.comment == "Nearly"


def test_from_fetch_to_feedback_on_a_hub(request, tmp_path):
    unshared("--net")
    if not system.IS_DEBIAN:
        pytest.skip("the hub's proxy comes from Debian")
    system.unpack("node-configurable-http-proxy")
    with chromium():  # it may have to be fetched, and there is no network inside
        pass
    if ran_inside(request, tmp_path):
        return
    people = {name: Person(name) for name in ACCOUNTS}
    instructor, ana, tam, uma = people.values()
    course = set_up_machine(request.getfixturevalue("tiny_original"), people)
    instructor.teach("nbgrader release_assignment tiny")
    start_hub(people)

    def feedback():
        ana.assignment_list("fetch_feedback")
        [page] = ana.home.glob("tiny/feedback/*/tiny.html")
        return page.read_text()

    ana.assignment_list("fetch")
    work = {"type": "file", "format": "text", "content": json.dumps(solved(course))}
    ana.server("PUT", "api/contents/tiny/tiny.ipynb", json=work)
    ana.assignment_list("submit")
    instructor.teach("regretlab watch --once --jobs 1")
    assert feedback().count("passes 1 of 1") == 3
    result = results(course, "ana")
    assert (result["score"], result["confinement"]) == (10, "landlock")

    for closed in (course.root, ENGINE, EXCHANGE / "regretlab" / "inbound"):
        assert "Permission denied" in ana.shell(f"ls {closed}").stderr
    assert ana.web("GET", "/user/ana/desk").status_code == 404
    for path in ("desk/", "desk/api/assignments", "api/contents"):
        assert ana.web("GET", f"/user/instructor/{path}").status_code in (302, 403)  # to log in

    assert "<html" in instructor.server("GET", "desk/").text
    with chromium() as browser, new_tab(browser) as one, new_tab(browser) as other:
        mark_together(course, tam.at_the_desk(one), uma.at_the_desk(other))

    with gradebook(course) as book:
        grade = book.find_grade("why_centre", "tiny", "tiny", "ana").id
    tam.server("PUT", f"formgrader/api/grade/{grade}", "instructor", json={"manual_score": 4.5})
    given = mark_of(course, "ana", "why_centre").given
    assert (given.points, given.changed_by) == (4.5, "tam")

    instructor.teach("regretlab feedback tiny")
    instructor.teach("nbgrader release_feedback tiny")
    assert "Nearly" in feedback()
