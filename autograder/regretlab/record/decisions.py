"""What a person or their LMS settled. Each is a row of the log, which is only ever added to."""

from datetime import datetime
from typing import Final, Literal

import msgspec
from msgspec import UNSET, UnsetType

Lms = Literal["Canvas", "Moodle"]
CANVAS: Final = "Canvas"  # also who is logged for what it settled
MOODLE: Final = "Moodle"


class Decision(msgspec.Struct, kw_only=True, tag_field="kind", tag=str.lower, omit_defaults=True):
    assignment: str = ""  # empty for the whole course
    by: str = ""
    at: datetime = datetime.min
    why: str = ""
    id: int = 0  # its row, once it is stored


class Item(msgspec.Struct, frozen=True):
    """A line of a rubric."""

    text: str  # Markdown
    points: float
    key: str  # its identity
    parent: int | None = None  # for a partial credit, the place of the item that it stands for


class Applied(msgspec.Struct, frozen=True):
    """A rubric item as it stood when it was applied. `text` is Markdown."""

    text: str
    points: float
    key: str = ""


class Marked(Decision, kw_only=True):
    """A mark, comment or extra credit, for one answer of one owner. What is UNSET stays."""

    owner: str = ""
    notebook: str = ""
    task: str = ""
    answer: str = ""  # its fingerprint
    work: str = ""  # for a mark from before there were versions: the content that it was given on
    auto: float | None = None  # what the tests gave at the time
    out_of: float | None = None
    points: float | None | UnsetType = UNSET  # None takes the mark away
    extra: float | None | UnsetType = UNSET
    comment: str | None | UnsetType = UNSET
    assigned: list[str] | UnsetType = UNSET  # the loose pieces that are the answer, by id
    items: list[Applied] = []
    adjustment: float = 0.0  # as it was typed
    offered: list[str] = []  # the key of each item that the rubric had
    edition: int = 0  # how many of the task's rubrics the log had
    action: str = ""  # those that share one were made together, and are undone together

    @property
    def is_itemised(self) -> bool:
        """Whether it says which items were earned, if only none. If not, it is points alone."""
        has_none = bool(self.offered) and not self.adjustment and self.points is not None
        return bool(self.items) or has_none


class Itemised(Decision, kw_only=True):
    """The items that a task's rubric had. Its editions count from 1."""

    task: str
    out_of: float
    items: list[Item]
    became: dict[str, str] = {}  # the new keys of the items that a person said were reworded


class Revised(Decision, kw_only=True):
    """The marks that were given by earlier editions of the rubric follow this one."""

    task: str
    edition: int
    only: list[str] = []  # owners; with none, everyone


class Extended(Decision, kw_only=True):
    """With no days, time or excuse, it takes an extension back."""

    student: str = ""
    days: float = 0  # below 0 if the LMS has them due before the class
    until: datetime | None = None
    excused: bool = False
    from_lms: bool = False
    doubt: str = ""  # why the LMS may have excused them


class Grouped(Decision, kw_only=True):
    """Each student's group. It replaces the assignment's earlier groups."""

    groups: dict[str, str]
    moved: dict[str, tuple[str, str]] = {}  # whom an import took from one group to another


class Enrolled(Decision, kw_only=True):
    added: dict[str, list[str]] = {}  # with their logins and addresses
    dropped: list[str] = []
    is_roster: bool = False  # from now on, anyone else is a stranger


class Merged(Decision, kw_only=True):
    """`other` is a second id of `student`; or of nobody, if that is empty."""

    other: str
    student: str = ""


class Removed(Decision, kw_only=True):
    """By `nbgrader db student remove`."""

    student: str


class Timed(Decision, kw_only=True):
    """The time at which a version was handed in. None says only that it was on time."""

    owner: str
    moment: str
    time: datetime | None = None
    overrules_lms: bool = False  # even Canvas's word that it was on time


class Accepted(Decision, kw_only=True):
    """Of the versions that were `seen`, this one counts; or none, if `version` is empty."""

    owner: str
    version: str = ""
    seen: list[str]
    over: str = ""  # the version that had feedback, if an earlier release let this one replace it


class Settled(Decision, kw_only=True):
    """The mark stands in spite of this doubt. With `listed`, the doubt stays on the list."""

    student: str
    reason: str
    task: str = ""
    about: str = ""
    listed: bool = False


class Returned(Decision, kw_only=True):
    """A student's feedback was written."""

    student: str
    page: str  # a fingerprint of what it says
    work: str = ""  # the content that it marks; empty if the page has no mark
    result: str = ""  # the stored result behind it
    zipped: bool = False


class Published(Decision, kw_only=True):
    """The worked solutions were written."""


class Released(Decision, kw_only=True):
    """The assignment's tasks, each with the fields of a `Task`."""

    tasks: list[tuple[str, str, float, str, str]]


class Due(Decision, kw_only=True):
    """nbgrader keeps the date that counts. With no time, missing work is 0 though none is set."""

    time: datetime | None = None


class Undated(Decision, kw_only=True):
    """The due date was taken away."""


class Collecting(Decision, kw_only=True):
    """Whether work that was on time is preferred to later work."""

    before_duedate: bool


class Account(msgspec.Struct, omit_defaults=True):
    """Who someone is in the LMS."""

    lms: Lms
    id: str
    name: str
    handles: list[str] = []
    sent: bool = False  # whether the download had work of theirs
    listed: bool | None = None  # whether the sheet has them, if there was a sheet
    group: bool = False  # the id is a group's
    attachments: dict[int, str] = {}  # Canvas's files by their numbers, which rise with time
    team: str = ""  # their group in the LMS, all of whom get what is sent to it
    clock: str | None = None  # when they last handed in, as Moodle's worksheet showed it

    @property
    def is_canvas_user(self) -> bool:
        return self.lms == CANVAS and not self.group


class InCanvas(msgspec.Struct, omit_defaults=True):
    """An assignment as Canvas has it."""

    number: str
    marks_groups: bool | None = None  # whether one member's mark becomes the whole group's
    deducts: bool = False  # for lateness, from any mark that it is given


class Importing(Decision, kw_only=True):
    """An import began. It has work for `owners`, and brings these accounts up to date."""

    name: str
    downloaded: datetime = datetime.max  # by its file's date
    owners: list[str] = []
    accounts: dict[str, Account] = {}
    lacking: dict[str, str] = {}  # who has work by the sheet, from when, and none in the zip
    unplaced: list[str] = []  # entries of the zip that could be anyone's
    in_canvas: InCanvas | None = None
    worksheet: str = ""  # a fingerprint of that file and its date
    usual: datetime | None = None  # the class's due date in it


class Imported(Decision, kw_only=True):
    """The work of these owners is in."""

    owners: list[str]
    unfetched: dict[str, datetime] = {}  # but for an upload of this time, which Canvas withheld


class Printed(Decision, kw_only=True):
    """A quiz's papers were written. `assignment` is the quiz's name."""

    on: list[str]
    asked: list[str]  # each as ASSIGNMENT/TASK
    is_mended: bool = False  # the key to papers that were written before has changed


class Recorded(Decision, kw_only=True):
    """Marks that were given elsewhere. `assignment` is the exam's name. Others' marks stay."""

    out_of: float
    marks: dict[str, float | None]  # by student; None excuses them


class Reversed(Decision, kw_only=True):
    """These rows no longer count. A reversal can itself be reversed."""

    rows: list[int]


# What has happened in the world, which no restore takes back.
EVENTS = (Returned, Published, Released, Importing, Imported, Itemised, Printed)
_decoder: msgspec.json.Decoder[Decision] = msgspec.json.Decoder(
    Marked | Extended | Grouped | Enrolled | Merged | Removed | Timed | Accepted | Settled
    | Returned | Published | Released | Due | Undated | Collecting | Importing | Imported
    | Itemised | Revised | Printed | Recorded | Reversed
)  # fmt: skip


def decode(row: int, entry: str) -> Decision:
    decision = _decoder.decode(entry)
    decision.id = row
    return decision
