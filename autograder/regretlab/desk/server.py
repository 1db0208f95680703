"""The desk's addresses in a Jupyter server, which supplies the log-in and the XSRF check."""

import asyncio
import gc
import os
import re
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from jupyter_core.application import JupyterApp
from jupyter_core.paths import jupyter_runtime_dir
from jupyter_server.auth import Authorizer, authorized
from jupyter_server.auth.identity import LegacyIdentityProvider, PasswordIdentityProvider
from jupyter_server.base.handlers import APIHandler, AuthenticatedFileHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_escape, url_path_join
from tornado import web

from regretkit.intake.folder import file_name
from regretlab.course import Course
from regretlab.desk import assembly, pieces
from regretlab.desk.marking import READING, WRITING, Desk
from regretlab.errors import RegretlabError
from regretlab.files import digest
from regretlab.pages.evidence import evidence_page
from regretlab.record.opening import read
from regretlab.record.tasks import Overtaken, Refused

_NO_LOG_IN = (
    "The desk needs a log-in, and this Jupyter server has none. Run `regretlab desk` in the course "
    "folder, or give this server a token or a password."
)
_TAKEN_FROM_JUPYTER = ("certfile", "keyfile", "browser")


class _Handler(JupyterHandler):
    """Only for those who have logged in, and for no other site, whatever the server allows."""

    auth_resource = "contents"  # whoever may change the course's files may mark
    allow_origin, allow_origin_pat, allow_credentials = "", None, False

    def initialize(self, desk: Desk) -> None:
        self.desk = desk

    async def prepare(self) -> None:  # type: ignore[override]
        if not self.identity_provider.auth_enabled:  # Jupyter would make up a user for anyone
            self.set_status(403)
            self.set_header("Content-Type", "text/plain; charset=UTF-8")
            raise web.Finish(_NO_LOG_IN)
        await super().prepare()
        unchecked = self.settings.get("disable_check_xsrf") and not self.token_authenticated
        if unchecked and self.request.method == "POST":
            web.RequestHandler.check_xsrf_cookie(self)

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.clear_header("Access-Control-Allow-Origin")  # the server's own headers may hold it
        self.set_header("Cache-Control", "no-store")

    @property
    def account(self) -> str:
        """Empty where all markers share one token or password, and so must give their names."""
        shared = type(self.identity_provider) in (PasswordIdentityProvider, LegacyIdentityProvider)
        return "" if shared else str(self.current_user.username)


class _Page(_Handler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        if self.get_argument("token", None):  # the cookie is set, so keep it out of the history
            self.redirect(self.request.path)
            return
        settings = {
            "base": url_path_join(self.base_url, "desk/"),
            "xsrf": self.xsrf_token.decode(),
            "account": self.account,
            "course": _tag(self.desk.course),
        }
        self.finish(assembly.page(self.desk.course.root.name, settings))

    @property
    def content_security_policy(self) -> str:
        return assembly.policy()


class _Evidence(_Handler):
    """The same page as `regretlab explain` writes. It has a policy of its own."""

    @web.authenticated
    @authorized
    async def get(self) -> None:
        course, student = self.desk.course, self.get_argument("student")

        def page() -> str:
            assignment = course.released(self.get_argument("assignment"))
            record = read(course)
            standing = record.standing(assignment, student)
            if not standing.owner:
                raise RegretlabError(f"No work of {student!r} counts in {assignment}.")
            return evidence_page(record, standing)

        try:
            self.finish(await asyncio.to_thread(page))
        except RegretlabError as error:
            raise web.HTTPError(404, "%s", error) from None


class _File(_Handler):
    """A student's own file, which the browser saves and never shows."""

    @web.authenticated
    @authorized
    async def get(self) -> None:
        course = self.desk.course
        place = [self.get_argument(key) for key in ("task", "student", "piece")]
        try:
            assignment = course.released(self.get_argument("assignment"))
            name, content = await asyncio.to_thread(pieces.download, course, assignment, *place)
        except RegretlabError as error:
            raise web.HTTPError(404, "%s", error) from None
        self.set_header("Content-Type", "application/octet-stream")
        self.set_attachment_header(name)
        self.finish(content)


class _Lull:
    """Does a job once a second has passed with no request."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job = job
        self._timer: asyncio.TimerHandle | None = None

    def put_off(self) -> None:
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(1, loop.run_in_executor, None, self._job)


class _Api(_Handler, APIHandler):
    """A reply of 400 or 409 is final. After any other failure, the page sends a save again."""

    def initialize(self, desk: Desk, lull: _Lull) -> None:  # type: ignore[override]
        self.desk, self.lull = desk, lull

    @web.authenticated
    @authorized
    async def get(self, name: str) -> None:
        if name == "assignments":
            await self._reply(lambda: {"assignments": self.desk.assignments()})
        else:
            arguments = {key: self.get_argument(key) for key in self.request.arguments}
            await self._call(READING.get(name), msgspec.json.encode(arguments))

    @web.authenticated
    @authorized
    async def post(self, name: str) -> None:
        await self._call(WRITING.get(name), self.request.body)
        self.lull.put_off()

    async def _call(self, method: Callable[..., Any] | None, body: bytes) -> None:
        if method is None:
            raise web.HTTPError(404)

        def work() -> Any:
            request = msgspec.json.decode(body, type=get_type_hints(method)["request"])
            request.marker = self.account or request.marker.strip()
            request.assignment = self.desk.course.released(request.assignment)
            return method(self.desk, request)

        await self._reply(work)

    async def _reply(self, work: Callable[[], Any]) -> None:
        try:
            reply = await asyncio.to_thread(work)
        except (RegretlabError, OSError, msgspec.DecodeError) as error:
            refused = isinstance(error, (Refused, msgspec.DecodeError))
            self.set_status(409 if isinstance(error, Overtaken) else 400 if refused else 503)
            reply = {"message": str(error)}
        self.finish(msgspec.json.encode(reply, enc_hook=str))  # Markup is a kind of str


class _Report(AuthenticatedFileHandler):
    """The class report and what it links to, at the addresses that Jupyter gives those files.

    Jupyter hides where a click in a file came from, and then refuses it for not saying. It does so
    because a file may hold scripts. Here none can run, so the log-in is enough.
    """

    @property
    def content_security_policy(self) -> str:
        return "frame-ancestors 'self'; sandbox allow-same-origin"

    def check_xsrf_cookie(self) -> None:
        pass


class _Inbox(_Report):
    """A browser lists a folder on its own disk, and Jupyter does not."""

    @web.authenticated
    @authorized
    def get(self, path: str) -> None:  # type: ignore[override]
        root = Path(self.root)
        if not ((folder := (root / path).resolve()).is_relative_to(root) and folder.is_dir()):
            raise web.HTTPError(404)
        names = sorted(file_name(each.name) for each in folder.iterdir())
        self.set_header("Content-Type", "text/plain; charset=UTF-8")
        self.finish("\n".join([f"In Jupyter's file browser, {path} holds:", "", *names]))


class _DeskOnly(Authorizer):
    """The address that `regretlab desk` prints lets people mark, and not run code or read files."""

    def is_authorized(self, handler: Any, user: Any, action: str, resource: str) -> bool:
        return isinstance(handler, _Handler)


class DeskServer(ServerApp):
    def load_config_file(self, suppress_errors: bool = True) -> None:  # type: ignore[override]
        """The user's settings are for their notebooks, and may switch the log-in off."""
        theirs = JupyterApp(config_file_name=self.config_file_name)
        theirs.load_config_file()
        for name in theirs.config.ServerApp.keys() & _TAKEN_FROM_JUPYTER:
            setattr(self, name, theirs.config.ServerApp[name])


def serve(course: Course, ip: str, port: int, open_browser: bool) -> None:
    """A Jupyter server with the desk and nothing else, and a new token."""
    for name in ("JUPYTER_TOKEN", "JUPYTER_TOKEN_FILE"):
        os.environ.pop(name, None)
    server = DeskServer.instance(
        # With Jupyter's own secret, a log-in to any other server of this user would count here.
        cookie_secret_file=str(Path(jupyter_runtime_dir(), f"regretlab_{_tag(course)}_secret")),
        allow_unauthenticated_access=False,
        root_dir=str(course.root),
        default_url="/desk/",
        jpserver_extensions={"regretlab.desk": True},
        authorizer_class=_DeskOnly,
        reraise_server_extension_failures=True,
        allow_root=True,  # no code can be run here
    )
    options = [f"--ip={ip}", f"--port={port}", "--log-level=ERROR"]
    server.initialize([*options, f"--ServerApp.open_browser={open_browser}"], find_extensions=False)
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGTERM))  # Jupyter would ask, unseen
    server.log.addFilter(lambda record: "To access the server" not in str(record.msg))
    server.io_loop.add_callback(
        lambda: print(f"The desk is at {server.public_url}\nStop it with Ctrl-C.", flush=True)
    )
    gc.freeze()  # or collections would search the libraries while a marker waits
    gc.set_threshold(50_000)  # and what one request leaves is collected before it counts as old
    server.start()


def _tag(course: Course) -> str:
    return digest([(str(course.root), b"")])[:12]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """The course is the formgrader's, or else the folder that the server shows or started in."""
    from nbgrader.apps.baseapp import NbGrader

    nbgrader = NbGrader()
    nbgrader.load_config_file()
    named = nbgrader.config.CourseDirectory.get("root")
    courses = (Course(Path(root).resolve()) for root in (server.root_dir, named, ".") if root)
    course = next(
        (c for c in courses if os.access(c.config_file, os.R_OK) and c.suites.is_dir()), None
    )
    if course is None:
        server.log.info("The marking desk is off: %s is not a course folder.", server.root_dir)
        return
    base, shared = url_path_join(server.base_url, "desk"), {"desk": Desk(course)}
    server.web_app.add_handlers(
        ".*$",
        [
            (f"{base}/?", _Page, shared),
            (f"{base}/evidence", _Evidence, shared),
            (f"{base}/file", _File, shared),
            (rf"{base}/api/(\w+)", _Api, {**shared, "lull": _Lull(shared["desk"].keep_latest)}),
            *_report_routes(server, course),
        ],
    )


def _report_routes(server: ServerApp, course: Course) -> list[Any]:
    root = Path(server.root_dir).resolve()
    if not course.root.is_relative_to(root):
        return []
    folders = map(url_escape, course.root.relative_to(root).parts)
    files = re.escape(url_path_join(server.base_url, "files", *folders))
    return [
        (rf"{files}/reports/(.+\.html)", _Report, {"path": str(course.root / "reports")}),
        (rf"{files}/(submitted/[^/]+/[^/]+/)", _Inbox, {"path": str(course.root)}),
    ]
