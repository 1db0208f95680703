"""The settings that `nbgrader collect` would use."""

from dataclasses import dataclass
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect
from traitlets import Bool, TraitError

from regretlab.classroom.config import course_directory, load_config
from regretlab.classroom.exchange import exchange_folder
from regretlab.course import Course
from regretlab.errors import RegretlabError


@dataclass(frozen=True)
class Exchange:
    """`folder` is this course's part of the exchange."""

    folder: Path
    check_owner: bool
    check_time: bool
    before_duedate: bool


class CollectSettings(ExchangeCollect):
    check_time = Bool(
        True, help="Whether to cross-check a submission's timestamp with the file system's clock."
    ).tag(config=True)

    @classmethod
    def section_names(cls) -> list[str]:
        return [*super().section_names(), "SafeCollect"]

    def settings(self) -> Exchange:
        if not self.coursedir.course_id:
            raise RegretlabError("The course has no id. Set c.CourseDirectory.course_id.")
        folder = Path(self.coursedir.root, self.root, self.coursedir.course_id)
        return Exchange(folder, self.check_owner, self.check_time, self.before_duedate)


def configured_exchange(course: Course) -> Exchange | None:
    """None under another exchange, such as ngshare."""
    config = load_config(course)
    try:
        exchange = CollectSettings(coursedir=course_directory(config), config=config).settings()
    except TraitError as error:
        raise RegretlabError(f"nbgrader_config.py: {error} Mend it.") from None
    return exchange if exchange_folder(config) else None
