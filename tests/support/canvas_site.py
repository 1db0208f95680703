"""A stand-in for one Canvas course on loopback, modelled on Canvas's source, not on a live site.

Drive it as a teacher and students would; it works out the JSON, the zip and the gradebook.
Times are naive UTC.
"""

import csv
import io
import itertools
import json
import re
import select
import threading
import zipfile
from collections import defaultdict, namedtuple
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, quote_plus, urlencode, urlsplit

TEST_STUDENT = 999999
CURRENT = ("active", "invited")
NO_PENALTIES = {
    "missing_submission_deduction_enabled": False,
    "missing_submission_deduction": 100.0,
    "late_submission_deduction_enabled": False,
    "late_submission_deduction": 0.0,
    "late_submission_interval": "day",
    "late_submission_minimum_percent_enabled": False,
    "late_submission_minimum_percent": 0.0,
}

Request = namedtuple("Request", "method host path authorization")
Student = namedtuple("Student", "id sortable_name name login sis_id email state")
Upload = namedtuple("Upload", "id name sent_as content group")
Reply = namedtuple("Reply", "status body headers")


def as_json(value, status=200, headers=()):
    kind = {"Content-Type": "application/json; charset=utf-8"}
    return Reply(status, json.dumps(value).encode(), kind | dict(headers))


def error(code, message, challenge=False, **more):
    headers = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'} if challenge else {}
    return as_json({**more, "errors": [{"message": message}]}, code, headers)


THROTTLED = {"Content-Type": "text/plain; charset=utf-8", "X-Rate-Limit-Remaining": "0.0"}
NOT_FOUND = error(404, "The specified resource does not exist.")
FAULTS = {
    "403-rate": Reply(403, b"403 Forbidden (Rate Limit Exceeded)\n", THROTTLED),
    "429-rate": Reply(429, b"429 Too Many Requests (Rate Limit Exceeded)\n", THROTTLED),
    "500": error(500, "An error occurred."),
    "expired": error(401, "Expired access token.", challenge=True),
    "html": Reply(200, b"<!DOCTYPE html><title>Log in</title>", {"Content-Type": "text/html"}),
    "hang": None,
    "cut": None,
}


def stamp(time):
    return time and f"{time:%Y-%m-%dT%H:%M:%SZ}"


def read(upload):
    return upload.content() if callable(upload.content) else upload.content


@dataclass
class Attempt:
    number: int | None = None
    at: datetime | None = None
    kind: str | None = None
    files: list = field(default_factory=list)
    body: str | None = None
    url: str | None = None
    group: str | None = None
    excused: bool | None = None
    status: str | None = None
    seconds_late: int | None = None


class Assignment:
    def __init__(self, site, id, name, due, points, groups, individually):
        self.site, self.id, self.name, self.due, self.points = site, id, name, due, points
        self.individually, self.anonymous, self.published = individually, False, True
        self.group_set = None if groups is None else next(site.ids)
        self.group_ids = {group: next(site.ids) for group in groups or {}}
        self.group_of = {user: group for group in groups or {} for user in groups[group]}
        self.overrides, self.unassigned = {}, set()
        self.attempts = defaultdict(lambda: [Attempt()])

    def submit(self, user, files, at):
        """`files` maps a name to bytes, or to a function that gives them."""
        group, uploads = self.group_of.get(user), []
        folder = self.site.folders[(self.group_ids[group],) if group else user]
        for sent_as, content in files.items():
            stem, ending = re.fullmatch(r"(?s)(.*?)((?:\.[A-Za-z][A-Za-z0-9]*)*)", sent_as).groups()
            names = (f"{stem}-{n}{ending}" if n else sent_as for n in itertools.count())
            name = next(name for name in names if name not in folder)
            folder.add(name)
            uploads.append(Upload(next(self.site.ids), name, sent_as, content, group))
        self.site.uploads.update({upload.id: upload for upload in uploads})
        self._hand_in(user, at, kind="online_upload", files=uploads)

    def submit_text(self, user, body, at):
        self._hand_in(user, at, kind="online_text_entry", body=body)

    def submit_url(self, user, url, at):
        """Canvas attaches a picture of the page."""
        picture = Upload(next(self.site.ids), "websnappr.png", "websnappr.png", b"\x89PNG", None)
        self.site.uploads[picture.id] = picture
        self._hand_in(user, at, kind="online_url", url=url, files=[picture])

    def _hand_in(self, user, at, **work):
        group = self.group_of.get(user)
        for member in self.members(group) if group else [user]:
            last = self.attempts[member][-1]
            new = Attempt((last.number or 0) + 1, at, group=group, excused=last.excused, **work)
            older = [old for old in self.attempts[member] if old.at and stamp(old.at) != stamp(at)]
            self.attempts[member] = [*older, new]

    def override(self, user, due):
        self.overrides[user] = due

    def excuse(self, user, excused=True):
        """Like any marking, this also records the group that the student is in now."""
        self._change(user, excused=excused, group=self.group_of.get(user))
        if excused:
            self._change(user, status=None, seconds_late=None)

    def set_status(self, user, status, seconds_late=None):
        self._change(user, status=status, seconds_late=seconds_late)
        if status:
            self._change(user, excused=False)

    def _change(self, user, **changes):
        self.attempts[user][-1] = replace(self.attempts[user][-1], **changes)

    def unassign(self, user):
        self.unassigned.add(user)

    def move(self, user, group):
        """To a group, which may be new, or with None out of any."""
        if group and group not in self.group_ids:
            self.group_ids[group] = next(self.site.ids)
        self.group_of[user] = group

    def members(self, group):
        return [user for user, theirs in self.group_of.items() if theirs == group]

    def assigned(self, *states):
        return [each for each in self.site.roster(states) if each.id not in self.unassigned]

    def lateness(self, user, attempt):
        """Old attempts too are judged by the date that the student has now."""
        due = self.overrides.get(user, self.due)
        then = attempt.at or datetime.now(UTC).replace(tzinfo=None)
        seconds = max(0, int((then - due).total_seconds())) if due else 0
        state = attempt.status or (seconds and ("late" if attempt.at else "missing"))
        return {
            "cached_due_date": stamp(due),
            "seconds_late": (attempt.seconds_late or 0) if attempt.status == "late" else seconds,
            "late": state == "late" and not attempt.excused,
            "missing": state == "missing" and not attempt.excused,
        }

    def json(self, query):
        dates = [self.due]
        if query.get("override_assignment_dates") != ["false"]:
            dates += self.overrides.values()  # a teacher is shown the most lenient
        return {
            "id": self.id,
            "course_id": self.site.course_id,
            "name": self.name,
            "due_at": None if None in dates else stamp(max(dates)),
            "has_overrides": bool(self.overrides or self.unassigned),
            "only_visible_to_overrides": bool(self.unassigned),
            "points_possible": None if self.points is None else float(self.points),
            "group_category_id": self.group_set,
            "grade_group_students_individually": self.individually,
            "anonymous_grading": self.anonymous,
            "anonymize_students": self.anonymous,
            "submission_types": ["online_upload", "online_text_entry", "online_url"],
            "published": self.published,
        }

    def submission_json(self, student, include):
        history = [self._attempt_json(student.id, a, include) for a in self.attempts[student.id]]
        row = dict(history[-1])
        if "submission_history" in include:
            row["submission_history"] = history
        if "user" in include and not self.anonymous:
            row["user"] = self.site.user_json(student)
        return row

    def _attempt_json(self, user, attempt, include):
        state = "graded" if attempt.excused else "submitted" if attempt.at else "unsubmitted"
        row = {
            "id": self.id * 10**7 + user,
            "assignment_id": self.id,
            "user_id": user,
            "attempt": attempt.number,
            "submitted_at": stamp(attempt.at),
            "submission_type": attempt.kind,
            "workflow_state": state,
            "body": attempt.body,
            "url": attempt.url,
            "score": None,
            "excused": attempt.excused,
            "late_policy_status": attempt.status,
            **self.lateness(user, attempt),
        }
        present = self.group_of.get(user)
        if "group" in include:
            group = attempt.group or (None if self.site.older else present)
            row["group"] = {"id": self.group_ids.get(group), "name": group}
        if shown := [
            file for file in attempt.files if file.group in (None, attempt.group, present)
        ]:
            row["attachments"] = [self.site.upload_json(file, row["id"]) for file in shown]
        return row

    def _zipped(self):
        """Whose work is in the zip, and under what name: one member stands for a whole group."""
        students = self.assigned(*CURRENT, "inactive")
        if self.individually or not any(self.group_of.values()):
            return [(each.id, each.sortable_name) for each in students]

        def rank(student):
            last = self.attempts[student.id][-1]
            return bool(last.excused), not last.at, student.state != "active"

        chosen = {}
        for each in sorted(students, key=rank):
            group = self.group_of.get(each.id)
            chosen.setdefault(group or each.id, (each.id, group or each.name))
        return chosen.values()

    def zip(self):
        """What Download Submissions gives."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for user, name in self._zipped():
                last = self.attempts[user][-1]
                name = re.sub(r"\W", "", re.sub(r"_(\d+)_", r"\1", name).lower())
                late = "LATE_" if self.lateness(user, last)["late"] else ""
                start = f"{late}anon_a{user:x}" if self.anonymous else f"{name}_{late}{user}"
                if last.kind == "online_upload":
                    for file in last.files:
                        safe = re.sub(r'[\0/\\:*?"<>|]+', "_", file.name)
                        archive.writestr(f"{start}_{file.id}_{safe}", read(file))
                elif last.kind:
                    page = f"<html><body>{last.body or last.url}</body></html>"
                    archive.writestr(f"{start}_{'link' if last.url else 'text'}.html", page)
        return buffer.getvalue()

    def cell(self, user):
        return "N/A" if user in self.unassigned else "EX" if self.attempts[user][-1].excused else ""


class CanvasSite:
    token, course_id = "7~made-up-token", 42
    name, time_zone = "Online Learning", "America/New_York"
    per_page = 100  # the most that a page holds, whatever is asked for
    late_policy = None  # or the fields that differ from NO_PENALTIES
    withheld = ()  # any of "login_id", "sis_user_id", "email", "late_policy", "submissions"
    older = False  # refuses with 401, names no group before a hand-in, puts verifiers in URLs

    def __init__(self):
        self.students, self.assignments, self.uploads = {}, {}, {}
        self.folders, self.ids = defaultdict(set), itertools.count(5001)
        self.requests, self.faults = [], []
        self.lock, self.closed = threading.Lock(), threading.Event()
        self.enrol(TEST_STUDENT, "Student, Test", login="5f3c9a1e" * 5)

    def __enter__(self):
        self.servers = [Server(self, self.answer), Server(self, self.answer_from_store)]
        self.url = f"http://127.0.0.1:{self.servers[0].server_port}"
        self.files_url = f"http://localhost:{self.servers[1].server_port}"
        return self

    def __exit__(self, *_):
        self.closed.set()
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def enrol(self, id, sortable_name, login=None, sis_id=None, email=None, state="active"):
        """`state` is active, invited, inactive or completed. Enrol again to change it."""
        name = " ".join(reversed(sortable_name.split(", ", 1)))
        self.students[id] = Student(id, sortable_name, name, login, sis_id, email, state)

    def assignment(self, name, due=None, points=15, groups=None, individually=False):
        id = 71 + len(self.assignments)
        self.assignments[id] = Assignment(self, id, name, due, points, groups, individually)
        return self.assignments[id]

    def fail(self, kind, times=1, after=0, path=""):
        """Of the requests to either server with `path` in theirs, pass `after`, then spoil `times`.

        A download is two requests: one with "/download" in it, then one with "/stored/".
        """
        assert kind in FAULTS, kind
        turns = itertools.chain([None] * after, itertools.repeat(kind, times))
        self.faults.append((path, turns))

    def roster(self, states):
        found = [each for each in self.students.values() if each.state in states]
        return sorted(found, key=lambda each: (each.sortable_name.casefold(), each.id))

    def gradebook_csv(self):
        """The gradebook's export, before anything is marked."""
        columns = self.assignments.values()
        sheet = csv.writer(text := io.StringIO(), lineterminator="\n")
        who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        sheet.writerow([*who, *(f"{a.name} ({a.id})" for a in columns), "Current Score"])
        points = ["" if a.points is None else f"{a.points:.2f}" for a in columns]
        sheet.writerow(["    Points Possible", "", "", "", "", *points, "(read only)"])
        for each in sorted(self.roster(CURRENT), key=lambda each: each.id == TEST_STUDENT):
            who = [each.sortable_name, each.id, each.sis_id, each.login, self.name]
            sheet.writerow([*who, *(a.cell(each.id) for a in columns), ""])
        return text.getvalue()

    def user_json(self, student, private=("login_id", "sis_user_id")):
        known = {"sis_user_id": student.sis_id, "email": student.email}
        known |= {"login_id": student.login} if student.login else {}
        row = {"id": student.id, "name": student.name, "sortable_name": student.sortable_name}
        return row | {k: v for k, v in known.items() if k in private and k not in self.withheld}

    def roster_json(self, student, include):
        private = ["login_id", "sis_user_id", *({"email"} & set(include))]
        row = self.user_json(student, () if student.state == "invited" else private)
        if "enrollments" in include:
            kind = "StudentViewEnrollment" if student.id == TEST_STUDENT else "StudentEnrollment"
            row["enrollments"] = [{"type": kind, "enrollment_state": student.state}]
        return row

    def group_json(self, assignment, name, include):
        members = [self.students[user] for user in assignment.members(name)]
        row = {"id": assignment.group_ids[name], "name": name, "members_count": len(members)}
        row["group_category_id"] = assignment.group_set
        if "users" in include:
            row["users"] = [self.user_json(each) for each in members]
        return row

    def upload_json(self, upload, submission):
        proof = f"verifier=v{upload.id}" if self.older else f"location=submission_{submission}"
        return {
            "id": upload.id,
            "display_name": upload.name,
            "filename": quote_plus(upload.sent_as),
            "size": len(read(upload)),
            "url": f"{self.url}/files/{upload.id}/download?download_frd=1&{proof}",
            "locked_for_user": False,
        }

    def page(self, path, query, items, render):
        """Pages are named by bookmarks and there is no last link, which a client must allow."""
        size = max(1, min(int(query.get("per_page", [10])[-1]), self.per_page))
        mark = re.fullmatch(r"bookmark:(\d+)", query.get("page", [""])[-1])
        start = int(mark[1]) if mark else 0
        starts = {"current": start, "next": start + size, "first": 0}
        if start + size >= len(items):
            del starts["next"]
        links = []
        for rel, at in starts.items():
            again = urlencode(query | {"page": f"bookmark:{at}", "per_page": size}, doseq=True)
            links.append(f'<{self.url}{path}?{again}>; rel="{rel}"')
        rows = [row for item in items[start : start + size] if (row := render(item))]
        return as_json(rows, headers={"Link": ",".join(links), "X-Rate-Limit-Remaining": "700.0"})

    def answer(self, path, query, authorization):
        if authorization not in (None, f"Bearer {self.token}"):
            return error(401, "Invalid access token.", challenge=True)
        match [int(part) if part.isdecimal() else part for part in path.strip("/").split("/")]:
            case ["login"]:
                return FAULTS["html"]
            case ["files", id, "download"] if id in self.uploads:
                allowed = authorization or (self.older and query.get("verifier") == [f"v{id}"])
                stored = f"{self.files_url}/stored/{id}/{quote(self.uploads[id].name, '')}"
                there = f"{stored}?signature=s{id}" if allowed else f"{self.url}/login"
                return Reply(302, b"", {"Location": there})
            case ["api", *_] if not authorization:
                return error(401, "user authorization required", True, status="unauthenticated")
            case ["api", "v1", "courses", self.course_id, *rest]:
                return self.answer_for_course(rest, path, query)
        return NOT_FOUND

    def answer_for_course(self, parts, path, query):
        include = query.get("include[]", [])
        match parts:
            case [*_, "late_policy" | "submissions" as what] if what in self.withheld:
                refusal = "user not authorized to perform that action"
                return error(401 if self.older else 403, refusal, status="unauthorized")
            case []:
                course = {"id": self.course_id, "name": self.name, "time_zone": self.time_zone}
                return as_json(course)
            case ["late_policy"] if self.late_policy is not None:
                return as_json({"late_policy": {"id": 1} | NO_PENALTIES | self.late_policy})
            case ["users" | "search_users"]:
                kinds = query.get("enrollment_type[]") or query.get("enrollment_type", [])
                wanted = "student_view" in kinds or "test_student" in include
                found = [
                    each
                    for each in self.roster(query.get("enrollment_state[]", CURRENT))
                    if not kinds
                    or ("student_view" if each.id == TEST_STUDENT else "student") in kinds
                ]

                def render(each):  # after paging, so a page that is not the last can be short
                    return (wanted or each.id != TEST_STUDENT) and self.roster_json(each, include)

                return self.page(path, query, found, render)
            case ["groups"]:
                found = [(a, name) for a in self.assignments.values() for name in a.group_ids]
                return self.page(path, query, found, lambda it: self.group_json(*it, include))
            case ["assignments"]:
                term = query.get("search_term", [""])[-1].lower()
                if 0 < len(term) < 3:
                    return error(400, "3 or more characters is required")
                found = [a for a in self.assignments.values() if term in a.name.lower()]
                return self.page(path, query, found, lambda a: a.json(query))
            case ["assignments", id] if id in self.assignments:
                return as_json(self.assignments[id].json(query))
            case ["assignments", id, "submissions"] if a := self.assignments.get(id):
                found = sorted(a.assigned(*CURRENT))
                return self.page(path, query, found, lambda each: a.submission_json(each, include))
        return NOT_FOUND

    def answer_from_store(self, path, query, authorization):
        found = re.fullmatch(r"/stored/(\d+)/[^/]*", path)
        upload = found and self.uploads.get(int(found[1]))
        if not upload or query.get("signature") != [f"s{upload.id}"]:
            return Reply(403, b"Access denied", {"Content-Type": "text/plain"})
        return Reply(200, read(upload), {"Content-Type": "application/octet-stream"})


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, site, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.site, self.answer = site, answer
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):  # whatever the method
            return self.respond
        raise AttributeError(name)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def respond(self):
        site, url = self.server.site, urlsplit(self.path)
        authorization = self.headers["Authorization"]
        with site.lock:
            site.requests.append(
                Request(self.command, self.headers["Host"], self.path, authorization)
            )
            due = (next(turns, None) for path, turns in site.faults if path in self.path)
            fault = next(filter(None, due), None)
        if fault == "hang" or site.closed.is_set():
            while not site.closed.is_set() and not select.select([self.rfile], [], [], 0.02)[0]:
                pass
            self.close_connection = True
            return
        if self.command != "GET":
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = Reply(405, b"", {"Allow": "GET", "Connection": "close"})
        else:
            query = parse_qs(url.query)
            reply = FAULTS.get(fault) or self.server.answer(url.path, query, authorization)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if fault == "cut" else reply.body)
        self.close_connection |= fault == "cut"
