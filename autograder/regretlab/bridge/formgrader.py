"""A Jupyter server extension that loads after the formgrader, and puts the record behind it.

It wraps each of the formgrader's handlers. In a course that is not ours they work as they did.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader
from jinja2.utils import htmlsafe_json_dumps
from jupyter_server.auth.identity import LegacyIdentityProvider, PasswordIdentityProvider
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.server_extensions.formgrader.base import BaseHandler, check_notebook_dir
from tornado import web

from regretlab.bridge.gradebook import CourseGradebook
from regretlab.bridge.lists import Lists
from regretlab.bridge.marking import boxes, decisions, work_of
from regretlab.course import Course, marks_locked
from regretlab.errors import RegretlabError
from regretlab.record.gradebook import FORMGRADER
from regretlab.record.opening import changing
from regretlab.record.standing import Standing
from regretlab.record.tasks import Overtaken

_SCRIPT = Path(__file__).with_suffix(".js")


class _Handler(BaseHandler):
    page: dict[str, Any] = {}  # for the script

    @cached_property
    def course(self) -> Course:
        return Course(Path(self.coursedir.root).resolve())

    @cached_property
    def gradebook(self) -> Gradebook:
        """One for each request: nbgrader's lasts, and so shows rows that have since changed."""
        return CourseGradebook(self.course, self.db_url, self.coursedir.course_id)

    @property
    def api(self) -> Lists:
        self.coursedir.parent.load_config_file()
        parent, level = self.coursedir.parent, self.log.level
        return Lists(self.coursedir, self.authenticator, parent=parent, log_level=level)

    def on_finish(self) -> None:
        if "gradebook" in vars(self):
            self.gradebook.close()

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")

    def render(self, name: str, **values: Any) -> str:
        return self._scripted(super().render(name, **values | {"default_timezone": ""}))

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        if not isinstance(error, (RegretlabError, MissingEntry)):
            return super().write_error(status_code, **details)
        self.set_status(409)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        return self.write(str(error))

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, RegretlabError):
            super().log_exception(kind, error, traceback)

    def _scripted(self, html: str) -> str:
        page = htmlsafe_json_dumps({"zone": str(self.course.zone), **self.page})
        script = f"<script>const regretlab = {page};\n{_SCRIPT.read_text('utf-8')}</script>"
        before, end, after = html.rpartition("</body>")
        return f"{before}{script}{end}{after}" if end else html


class _MarkingPage(_Handler):
    @web.authenticated
    @check_notebook_dir
    def get(self, submission_id: str) -> None:
        notebook = self.gradebook.find_submission_notebook_by_id(submission_id)
        with changing(self.course) as change:
            change.touch(notebook.assignment.name, [notebook.student.id])
        self.page = _shown(work_of(change.record, notebook), notebook.name)
        self.gradebook.db.expire_all()
        super().get(submission_id)

    def write(self, html: str) -> None:
        super().write(self._scripted(html) if self.page and self.get_status() == 200 else html)


class _Box(_Handler):
    @web.authenticated
    @check_notebook_dir
    def put(self, id_: str) -> None:
        book, is_grade = self.gradebook, isinstance(self, apihandlers.GradeHandler)
        row = book.find_grade_by_id(id_) if is_grade else book.find_comment_by_id(id_)
        box, notebook = row.name if is_grade else f"{row.name}-comment", row.notebook
        shared = type(self.identity_provider) in (PasswordIdentityProvider, LegacyIdentityProvider)
        with changing(self.course) as change:
            for each in decisions(change.record, notebook, box, self.get_json_body()):
                each.by = FORMGRADER if shared else self.current_user.username
                change.decide(each)
        book.db.expire_all()
        shown = _shown(work_of(change.record, notebook), notebook.name)
        self.write(json.dumps(row.to_dict() | shown))


class _Form(_Handler):
    """Saving one replaces all of a row. So does adding a name that is there already."""

    @web.authenticated
    @check_notebook_dir
    def put(self, name: str) -> None:
        is_student = isinstance(self, apihandlers.StudentHandler)
        seen = self.get_json_body().get("seen")  # a script sends none
        with marks_locked(self.course):
            shown = self.api.seen_student if is_student else self.api.seen_assignment
            if seen not in (None, shown(name.strip())):
                raise Overtaken(f"{name} is there already, or has changed meanwhile. Reload.")
            super().put(name)


_WRAPPERS = {
    apihandlers.AssignmentHandler: _Form,
    apihandlers.StudentHandler: _Form,
    handlers.SubmissionHandler: _MarkingPage,
    apihandlers.GradeHandler: _Box,
    apihandlers.CommentHandler: _Box,
}


def _shown(standing: Standing, notebook: str) -> dict[str, Any]:
    waits = [f"It waits: {wait.reason}." for wait in standing.doubts if not wait.task]
    summary = " ".join(
        [f"This work: {standing.summary}.", standing.working, *waits, *standing.listed]
    )
    return {"summary": summary, "boxes": boxes(standing, notebook)}


def _wrapped(stock: Any) -> type:
    ours = type(stock.__name__, (_WRAPPERS.get(stock, _Handler), stock), {})

    def choose(_: type, application: Any, *arguments: Any, **settings: Any) -> Any:
        """One server can show several courses."""
        config = application.settings["nbgrader_formgrader"].config
        is_ours = "regretlab" in str(config.GenerateAssignment.get("exporter_class"))
        return (ours if is_ours else stock)(application, *arguments, **settings)

    return type(stock.__name__, (stock,), {"__new__": choose})


class _Templates(FileSystemLoader):
    """They put ids into HTML and scripts as they are."""

    def get_source(self, environment: Any, template: str) -> Any:
        source, *rest = super().get_source(environment, template)
        for name in ("student_id", "assignment_id", "notebook_id"):
            source = source.replace(f'"{{{{ {name} }}}}";', f"{{{{ {name}|urlencode|tojson }}}};")
            source = source.replace(f"{{{{ {name} }}}}", f"{{{{ {name}|escape }}}}")
        return source, *rest


def _load_jupyter_server_extension(server: Any) -> None:
    if not (environment := server.web_app.settings.get("nbgrader_jinja2_env")):
        return
    environment.loader = _Templates(environment.loader.searchpath)
    for host in server.web_app.default_router.rules:
        for rule in getattr(host.target, "rules", ()):
            if isinstance(rule.target, type) and issubclass(rule.target, BaseHandler):
                rule.target = _wrapped(rule.target)
