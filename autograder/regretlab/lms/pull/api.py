"""What `pull` reads from Canvas's API, and no more of each answer than it needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from canvasapi.exceptions import CanvasException, Forbidden, ResourceDoesNotExist, Unauthorized
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from msgspec import Struct
from requests import JSONDecodeError

from regretlab.errors import RegretlabError
from regretlab.lms.pull.session import CanvasSettings, Session

Kind = TypeVar("Kind")


class Named(Struct):
    id: int | None = None
    name: str | None = None


class User(Struct):
    id: int
    sortable_name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None


class Group(Struct):
    id: int
    name: str
    group_category_id: int | None = None
    users: list[Named] = []


class CanvasAssignment(Struct):
    id: int
    name: str
    due_at: datetime | None = None
    only_visible_to_overrides: bool | None = None  # then `due_at` is nobody's
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None


class Attachment(Struct):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class Attempt(Struct):
    submitted_at: datetime | None = None
    submission_type: str | None = None
    late: bool = False
    late_policy_status: str | None = None  # if a teacher has set one
    seconds_late: float | None = None
    group: Named | None = None  # marking the last attempt makes this their present one
    body: str | None = None
    url: str | None = None
    attachments: list[Attachment] = []

    @property
    def group_number(self) -> str:
        """Empty if it has no group, which Canvas may give as one with no id."""
        return str(self.group.id) if self.group and self.group.id else ""


class CanvasSubmission(Attempt, kw_only=True):
    """The last attempt, with the rest."""

    user_id: int
    cached_due_date: datetime | None = None
    excused: bool | None = None
    submission_history: list[Attempt] = []
    user: User | None = None


class _LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False
    late_submission_deduction: float = 0


class CanvasCourse:
    def __init__(self, settings: CanvasSettings, say: Callable[[str], None]) -> None:
        self.session, self._settings = Session(settings.site, say), settings
        self._requester = Requester(settings.site, "")  # the session alone has the token
        self._requester._session = self.session
        self._path = f"courses/{settings.course}"

    def name(self) -> str:
        with self._explained(f"course {self._settings.course}"):
            return (
                msgspec.convert(self._requester.request("GET", self._path).json(), Named).name or ""
            )

    def assignments(self) -> list[CanvasAssignment]:
        """Left to itself, Canvas gives a teacher the latest of everyone's due dates."""
        return self._list(CanvasAssignment, "assignments", override_assignment_dates=False)

    def students(self) -> list[User]:
        """Without the test student, and those who are inactive or have finished."""
        return self._list(User, "users", enrollment_type=["student"], include=["email"])

    def submissions(self, assignment: CanvasAssignment) -> list[CanvasSubmission]:
        """One for each student to whom it is assigned."""
        include = ["submission_history", "group", "user"]
        return self._list(
            CanvasSubmission, f"assignments/{assignment.id}/submissions", include=include
        )

    def groups(self, assignment: CanvasAssignment) -> list[Group]:
        found = (
            self._list(Group, "groups", include=["users"]) if assignment.group_category_id else []
        )
        return [each for each in found if each.group_category_id == assignment.group_category_id]

    def deducts_for_lateness(self) -> bool | None:
        """None if the token may not see that."""
        with self._explained("the late policy"), suppress(ResourceDoesNotExist):
            try:
                answer = self._requester.request("GET", f"{self._path}/late_policy").json()
            except (Forbidden, Unauthorized):
                return None
            policy = msgspec.convert(answer, dict[str, _LatePolicy])["late_policy"]
            return policy.late_submission_deduction_enabled and policy.late_submission_deduction > 0
        return False

    def _list(self, kind: type[Kind], path: str, **options: Any) -> list[Kind]:
        """canvasapi's own classes try each field as a date, which takes seconds for a class."""

        def convert(_: Requester, fields: dict[str, Any]) -> Kind:
            return msgspec.convert(fields, kind, strict=False)

        with self._explained(f"the course's {path.rpartition('/')[2]}"):
            url, query = f"{self._path}/{path}", combine_kwargs(**options)
            return list(PaginatedList(convert, self._requester, "GET", url, _kwargs=query))

    @contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        site, settings = self._settings.site, "Check [canvas] in regretlab.toml."
        try:
            yield
        except (Forbidden, Unauthorized):
            raise RegretlabError(f"The token may not read {what}. Use a teacher's.") from None
        except ResourceDoesNotExist:
            raise RegretlabError(f"{site} does not have {what}. {settings}") from None
        except (CanvasException, JSONDecodeError, msgspec.ValidationError):
            raise RegretlabError(f"{site} did not give {what} as Canvas does. {settings}") from None
