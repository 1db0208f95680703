"""A real ngshare server, configured for the whole machine as on Kubernetes."""

import json
import shutil
import socket
import subprocess
import sys
from datetime import timedelta

import pytest
import requests

from regretlab import times
from regretlab.record.opening import standings
from support.courses import results, run, solved, submit
from support.term import regretlab, scores, write

pytestmark = pytest.mark.slow
# Each apart, and without its own pins: the exchange asks for an old jupyter-core, and the server
# loses assignments under SQLAlchemy 2.
PACKAGES = {
    "server": ["ngshare==0.6.0", "sqlalchemy==1.4.54", "alembic==1.13.3", "jupyterhub==5.2.1"],
    "library": ["ngshare_exchange==0.5.3"],
}
NAMES = {"first_name": "A", "last_name": "N", "email": ""}
# ngshare asks the hub whose each token is. Here a token is its owner's name.
SERVER = """
import socket, sys
from ngshare.ngshare import HTTPServer, IOLoop, MyApplication, MyRequestHandler
MyRequestHandler.user_for_token = lambda handler, token: {"name": token}
server = HTTPServer(MyApplication("/api/", "sqlite:///db", "files", False, ["teacher"], False))
listening = socket.socket(fileno=int(sys.argv[1]))
listening.setblocking(False)
server.add_socket(listening)
IOLoop.current().start()
"""


@pytest.fixture
def machine(tmp_path):
    """The environment of a user's pod, with the course made on the server."""
    library, settings = tmp_path / "library", tmp_path / "etc"
    for folder, packages in PACKAGES.items():
        run(tmp_path, "pip", "install", "--no-deps", "--no-compile", "--target", folder, *packages)
    hub = dict.fromkeys(["API_TOKEN", "CLIENT_ID", "SERVICE_PREFIX", "API_URL"], "/unused/")
    environment = {"PYTHONPATH": "server", **{f"JUPYTERHUB_{k}": v for k, v in hub.items()}}
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url, descriptor = f"http://127.0.0.1:{listening.getsockname()[1]}/api", listening.fileno()
        command = [sys.executable, "-c", SERVER, str(descriptor)]
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, pass_fds=[descriptor])
    try:
        for path, form in (
            ("course/regretlab", {"instructors": '["teacher"]'}),
            *((f"student/regretlab/{name}", NAMES) for name in ("abe", "ana", "cy")),
        ):
            teacher = {"Authorization": "token teacher"}
            reply = requests.post(f"{url}/{path}", form, headers=teacher, timeout=300)
            assert reply.json()["success"]
        settings.mkdir()
        (settings / "nbgrader_config.py").write_text(
            f"import ngshare_exchange\nngshare_exchange.configureExchange(get_config(), {url!r})\n"
            "c.CourseDirectory.course_id = 'regretlab'\n"
        )
        yield {"PYTHONPATH": str(library), "JUPYTER_CONFIG_PATH": str(settings)}
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def as_user(tiny, tmp_path, machine):
    def as_user(name, command, **options):
        (home := tmp_path / name).mkdir(exist_ok=True)
        user = {"JUPYTERHUB_USER": name, "JUPYTERHUB_API_TOKEN": name, "HOME": str(home)}
        folder = tiny if name == "teacher" else home
        return run(folder, *command.split(), env=machine | user, **options)

    return as_user


def test_from_release_to_feedback_through_ngshare(tiny, tmp_path, as_user):
    home = tmp_path / "ana"
    as_user("teacher", "nbgrader release_assignment tiny")
    as_user("ana", "nbgrader fetch_assignment tiny")
    assert (home / "tiny" / "regretkit" / "__init__.py").is_file()
    (home / "tiny" / "tiny.ipynb").write_text(json.dumps(solved(tiny)))
    as_user("ana", "nbgrader submit tiny")
    as_user("teacher", "nbgrader collect tiny")
    as_user("teacher", "regretlab grade tiny --jobs 1")
    as_user("teacher", "regretlab mark tiny ana why_centre 4 --comment Nearly")
    as_user("teacher", "regretlab feedback tiny")
    as_user("teacher", "nbgrader release_feedback tiny")
    as_user("ana", "nbgrader fetch_feedback tiny")

    assert results(tiny, "ana")["score"] == 10
    [page] = home.glob("tiny/feedback/*/tiny.html")
    assert "Nearly" in page.read_text()
    assert "regretlab export tiny" in as_user("teacher", "regretlab overview").stdout
    refusal = as_user("teacher", "regretlab watch --once", check=False)
    assert "Run `nbgrader collect --update` and `regretlab grade` on a timer" in refusal.stderr


def test_a_mailed_file_and_a_partner_who_sent_nothing(tiny, tmp_path, as_user):
    def hand_in(student, **answers):
        (tmp_path / student / "tiny").mkdir(parents=True, exist_ok=True)
        (tmp_path / student / "tiny/tiny.ipynb").write_text(json.dumps(solved(tiny, **answers)))
        as_user(student, "nbgrader submit tiny")

    def collect():
        as_user("teacher", "nbgrader collect tiny --update")
        regretlab(tiny, "grade tiny --jobs 1")
        return standings(tiny, "tiny").of("cy")

    write(tiny, "regretlab.toml", '[term]\ntimezone = "America/New_York"\n')
    write(tiny, "groups.csv", "student,group\nabe,pair\nana,pair\n")
    regretlab(tiny, "groups tiny groups.csv")
    as_user("teacher", "nbgrader release_assignment tiny")
    hand_in("ana")
    hand_in("cy", largest="def largest(values):\n    return -1")
    assert abs(collect().time - times.now()) < timedelta(minutes=30)  # ngshare names no zone

    shutil.rmtree(tiny.submitted("cy", "tiny"))
    submit(tiny, "cy", solved(tiny, why_centre="Mailed."), timestamp=None)
    after = collect()
    assert (after.earned, len(after.work.versions)) == (10, 2)
    assert "Mailed." in (tiny.submitted("cy", "tiny") / "tiny.ipynb").read_text()

    regretlab(tiny, "mark tiny cy why_centre 4 --comment Posted")
    regretlab(tiny, "mark tiny ana why_centre 5 --comment Together")
    assert scores(tiny) == {"abe": 15, "ana": 15, "cy": 14}
    regretlab(tiny, "feedback tiny")
    assert "feedback/abe/tiny" in as_user("teacher", "nbgrader release_feedback tiny").stderr
    for student, comment in (("ana", "Together"), ("cy", "Posted")):
        as_user(student, "nbgrader fetch_feedback tiny")
        [page] = (tmp_path / student).glob("tiny/feedback/*/tiny.html")
        assert comment in page.read_text()

    hand_in("cy", why_centre="Sent later.")
    assert len(collect().work.versions) == 3
